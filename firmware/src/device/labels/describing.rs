//! From a word or a request to the core's record of it, which is left at the front of the scratch.

use wug_core::text::{Spelling, fold};
use wug_core::{
    Arithmetic, Labeller, Meaning, MeantTokens, Method, Sense, Space, Task, Teaching, Token,
    Unmarked, Wording, unmarked,
};

use crate::device::context::Context;
use crate::device::editor::sentence_hash;
use crate::device::state::has_current_evidence;
use crate::device::{Device, Learned, Settings};
use crate::lexicon::Record;
use crate::protocol::{Kept, KeptSentence};
use crate::{Error, Storage};

/// A longer example for `pick` is taken for a sentence that lacks its slot.
const TERM_WORDS: usize = 3;

/// As many guesses as say what a word is.
const GUESSES: u8 = 10;

/// What stands for the word of an example sentence.
const BLANK: &str = "___";

pub(super) fn labeller<'s>(space: &'s Space<'s>, task: Task) -> Labeller<'s> {
    Labeller::new(space, task, Arithmetic::Integer)
}

/// The record at the front of `scratch`, and the rest.
pub(super) fn split_record<'s>(
    labeller: &Labeller<'_>,
    scratch: &'s mut [f32],
) -> Result<(&'s mut [u8], &'s mut [f32]), Error> {
    let parts = scratch.split_at_mut_checked(labeller.record_len() / size_of::<f32>());
    let (record, rest) = parts.ok_or(wug_core::Error::Scratch)?;
    Ok((bytemuck::cast_slice_mut(record), rest))
}

impl<F: Storage> Device<'_, F> {
    /// Describes an example. [`Error::UnknownExample`] if it is empty, or is for `pick` and has no
    /// word that is known.
    pub(super) fn describe_example(&mut self, task: Task, text: &str) -> Result<(), Error> {
        let described = match task {
            _ if text.is_empty() => Err(Error::UnknownWord),
            Task::Match => self.describe_request(text),
            Task::Things => Ok(()),
            _ if self.tokens(text)?.iter().any(Token::is_slot) => {
                self.describe_word(BLANK, &[text], false)
            }
            _ if text.split_ascii_whitespace().count() > TERM_WORDS => Err(Error::BadExample),
            _ => self.describe_term(text),
        };
        described.map_err(|error| match error {
            Error::UnknownWord | Error::Core(wug_core::Error::NoContext) => Error::UnknownExample,
            other => other,
        })
    }

    #[inline(never)]
    fn describe_request(&mut self, example: &str) -> Result<(), Error> {
        let buffer = &mut Unmarked::new();
        let text = unmarked(example, buffer).or(Err(Error::TooLarge))?;
        let length = self.tokens(text)?.len();
        let context = Context::new(&mut self.lexicon, &self.space);
        let labeller = labeller(&self.space, Task::Match);
        let (record, scratch) = split_record(&labeller, self.scratch)?;
        labeller.describe_request(&context, text, &mut self.tokens[..length], scratch, record)?;
        context.finish()
    }

    /// Describes a word from what the lexicon has of it, and from `texts`.
    #[inline(never)]
    pub(super) fn describe_word(
        &mut self,
        word: &str,
        texts: &[&str],
        spelling: bool,
    ) -> Result<(), Error> {
        let learned = &mut Learned::default();
        let slot = self.name(word, true, &mut learned.word)?;
        let stored = match slot {
            Some(slot) => self.lexicon.get(slot)?.filter(Record::has_vector),
            None => None,
        };
        let stored = stored.filter(|record| record.entry.space == self.space.fingerprint());
        let teaching = Teaching::from_stored(stored.map_or("", |record| record.history.teaching));
        let is_taught = !teaching.is_empty();
        let texts = if teaching.meaning().is_some() { &[] } else { texts };
        let adds_up = stored.is_some_and(|record| has_current_evidence(&self.space, &record));

        match stored {
            None if texts.is_empty() => return self.describe_term(word),
            Some(record) if texts.is_empty() && (is_taught || !adds_up) => {
                record.entry.vector.copy_to(self.vector);
            }
            _ => {
                let method = adds_up.then_some(Method::Wug);
                let settings = Settings {
                    method,
                    spelling,
                    guesses: GUESSES,
                    dry_run: true,
                    ..Settings::default()
                };
                self.learn_into(word, texts, &settings, learned)?;
            }
        }

        let mut wording = Wording::default();
        if !is_taught {
            let slot = slot.filter(|_| adds_up || texts.is_empty());
            self.add_wording(learned.word(), slot, texts, &mut wording)?;
        }
        let guesses = learned.guesses();
        let sense = match is_taught || guesses.is_empty() {
            true => Sense::Vector(self.vector),
            false => Sense::Guessed {
                evidence: self.evidence,
                guesses,
                row: self.space.find(learned.word()),
            },
        };
        write_record(&self.space, sense, &wording, self.scratch)
    }

    /// Adds the sentences of the word in `slot` and those of `texts`, each once.
    #[inline(never)]
    fn add_wording(
        &mut self,
        word: &str,
        slot: Option<u16>,
        texts: &[&str],
        wording: &mut Wording,
    ) -> Result<(), Error> {
        let mut kept = Kept::default();
        if let Some(slot) = slot
            && let Some(record) = self.lexicon.get(slot)?
        {
            kept.read(record.history.sentences, 0);
        }
        for text in texts {
            let hash = sentence_hash(word, text, self.scratch);
            kept.sum.note(hash);
            kept.texts.add(KeptSentence { hash, text });
        }

        let context = Context::new(&mut self.lexicon, &self.space);
        for KeptSentence { text, .. } in (0..).map_while(|index| kept.sentence(index)) {
            let tokens = &mut MeantTokens::new(&self.space, &context, word, text);
            wording.add_sentence(&self.space, text, tokens);
        }
        context.finish()
    }

    /// Describes a word or a term by itself, if all of it is known. The space's sense comes first.
    #[inline(never)]
    fn describe_term(&mut self, term: &str) -> Result<(), Error> {
        let space = &self.space;
        let row = fold(term.trim_ascii(), space.casing(), &mut Spelling::new())
            .and_then(|term| space.find(term));
        if row.is_none() {
            let context = Context::new(&mut self.lexicon, space);
            let applied = Meaning::read(space, &context, "", term).and_then(|meaning| {
                Teaching::from_stored(meaning.as_str()).apply(
                    space,
                    &context,
                    self.scratch,
                    self.vector,
                )
            });
            context.finish()?;
            applied.or(Err(Error::UnknownWord))?;
        }
        let sense = row.map_or(Sense::Vector(self.vector), Sense::Row);
        write_record(space, sense, &Wording::default(), self.scratch)
    }
}

#[inline(never)]
fn write_record(
    space: &Space<'_>,
    sense: Sense<'_>,
    wording: &Wording,
    scratch: &mut [f32],
) -> Result<(), Error> {
    let labeller = labeller(space, Task::Pick);
    let (record, scratch) = split_record(&labeller, scratch)?;
    Ok(labeller.describe_word(sense, wording, scratch, record)?)
}
