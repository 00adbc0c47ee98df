//! Has the core make the record of an example or a word, from all that is known of it.

use wug_core::{Labeller, Meaning, MeantTokens, Sense, Task, Teaching, Token, Unmarked, Wording};

use crate::lexicon::relatives;
use crate::{Entry, Error, Guess, Learner, Lexicon, Result, limits, require, text};

/// A longer example for `pick` is taken for a sentence that lacks its slot.
const TERM_WORDS: usize = 3;

pub(super) fn labeller(learner: &Learner, task: Task) -> Labeller<'_> {
    Labeller::new(learner.space().view(), task, learner.options().arithmetic)
}

/// The words that are known. It changes no lexicon.
#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    pub learner: &'a Learner,
    pub lexicon: &'a Lexicon,
}

impl Known<'_> {
    pub fn tokens(&self, text: &str) -> Result<Vec<Token>> {
        let most = limits::SENTENCE_WORDS;
        let tokens = MeantTokens::new(self.learner.space().view(), self, "", text);
        let tokens: Vec<_> = tokens.take(most + 1).collect();
        require!(tokens.len() <= most, OverLimit, "{}", wug_core::Error::SentenceTooLong);
        Ok(tokens)
    }

    /// `None` for an example that has no known word.
    pub fn example(self, task: Task, label: &str, text: &str) -> Result<Option<Vec<u8>>> {
        let buffer = &mut Unmarked::new();
        let text = wug_core::unmarked(text, buffer)?;
        let tokens = &mut self.tokens(text)?;
        if task == Task::Things {
            require!(wug_core::is_thing_name(label), "expected slot:value, not \"{label}\"");
            Ok(Some(Vec::new()))
        } else if task == Task::Match {
            let labeller = labeller(self.learner, task);
            let mut record = vec![0; labeller.record_len()];
            let scratch = &mut vec![0.0; labeller.request_scratch_len(tokens.len())];
            labeller.describe_request(self.lexicon, text, tokens, scratch, &mut record)?;
            Ok(Some(record))
        } else if tokens.iter().any(Token::is_slot) {
            // The slot serves as the word to learn, since it is spelled like no other.
            match self.word("___", &[text]) {
                Err(Error::NoContext(_) | Error::Core(wug_core::Error::NoContext)) => Ok(None),
                heard => Ok(Some(heard?.0)),
            }
        } else {
            let rule = "an example for pick is a word, or a sentence with ___ in the word's place";
            require!(text.split(' ').count() <= TERM_WORDS, NoSlot, "{rule}");
            self.term(text)
        }
    }

    /// The record of `word`, and its guesses.
    pub fn word(self, word: &str, sentences: &[&str]) -> Result<(Vec<u8>, Vec<Guess>)> {
        let Self { learner, lexicon } = self;
        let space = learner.space();
        let unknown = || space.unknown_word(lexicon, word);
        let relative = || relatives(space, word).find_map(|relative| lexicon.get(&relative));
        let stored = lexicon.get(word).or_else(relative);
        let is_settled = |entry: &&Entry| sentences.is_empty() || entry.meaning().is_some();
        let mut draft = Lexicon::new(space);
        let (entry, guesses) = match stored.filter(is_settled).filter(|entry| entry.has_vector()) {
            Some(entry) => {
                let maker = learner.made(entry).then_some(learner);
                (entry, lexicon.stored_guesses(space, entry, maker)?)
            }
            None if sentences.is_empty() => {
                return Ok((self.term(word)?.ok_or_else(unknown)?, vec![]));
            }
            None => {
                stored.into_iter().for_each(|entry| draft.insert(entry.clone()));
                let learned = learner.learn_in(&mut draft, word, sentences)?;
                (draft.get(&learned.word).ok_or_else(unknown)?, learned.guesses)
            }
        };
        let mut wording = Wording::default();
        if entry.is_taught() {
            return Ok((self.record(Sense::Vector(&entry.vector), &wording)?, guesses));
        }

        let view = space.view();
        let kept: Vec<_> = entry.kept_sentences().collect();
        // A word that keeps no text is still heard in the sentences at hand.
        let texts = if kept.is_empty() { sentences } else { &kept };
        for text in texts.iter().take(limits::EVIDENCE_SENTENCES) {
            let text = &text::composed(text);
            let tokens = &mut MeantTokens::new(view, lexicon, &entry.word, text);
            wording.add_sentence(view, text, tokens);
        }
        let in_core = |it: &Guess| Some(wug_core::Guess::new(view.find(&it.word)?, it.probability));
        let rows: Vec<_> = guesses.iter().filter_map(in_core).collect();
        let row = view.find(&entry.word);
        let sense = match entry.origin.sum().filter(|_| !rows.is_empty()) {
            Some(sum) => Sense::Guessed { evidence: &sum.evidence, guesses: &rows, row },
            None => Sense::Vector(&entry.vector),
        };
        Ok((self.record(sense, &wording)?, guesses))
    }

    /// The record of a word or a term by itself, if all of it is known. The space's sense comes first.
    fn term(self, term: &str) -> Result<Option<Vec<u8>>> {
        let view = self.learner.space().view();
        let row = self.learner.space().find(term);
        let mut vector = vec![0.0; view.dimensions()];
        if row.is_none() {
            let Ok(meaning) = Meaning::read(view, self.lexicon, "", term) else { return Ok(None) };
            let scratch = &mut vec![0.0; 2 * vector.len()];
            let teaching = Teaching::from_stored(meaning.as_str());
            teaching.apply(view, self.lexicon, scratch, &mut vector)?;
        }
        self.record(row.map_or(Sense::Vector(&vector), Sense::Row), &Wording::default()).map(Some)
    }

    fn record(self, sense: Sense<'_>, wording: &Wording) -> Result<Vec<u8>> {
        let labeller = labeller(self.learner, Task::Pick);
        let mut record = vec![0; labeller.record_len()];
        let scratch = &mut vec![0.0; labeller.scratch_len()];
        labeller.describe_word(sense, wording, scratch, &mut record)?;
        Ok(record)
    }
}

/// The lexicon without the phrases that were only read and whose words all have vectors. Those say
/// more than the phrase's own, and examples have them too.
impl wug_core::Lexicon for Known<'_> {
    fn find(&self, word: &str) -> Option<u32> {
        let position = wug_core::Lexicon::find(self.lexicon, word)?;
        let entry = self.lexicon.entry(position);
        let is_only_read = !entry.is_taught()
            && entry.origin.from_text.as_ref().is_some_and(|read| !read.thorough);
        let find = |part: &str| self.learner.space().find(part).or(self.lexicon.spelled(part));
        let is_plain =
            word.contains([' ', '-']) && word.split([' ', '-']).all(|it| find(it).is_some());
        (!is_only_read || !is_plain).then_some(position)
    }

    fn meaning(&self, index: u32) -> Option<Meaning> {
        wug_core::Lexicon::meaning(self.lexicon, index)
    }

    fn confidence(&self, index: u32) -> Option<f32> {
        self.lexicon.entry(index).confidence
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        wug_core::Lexicon::read(self.lexicon, index, vector);
    }
}
