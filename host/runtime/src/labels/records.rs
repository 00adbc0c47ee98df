//! Has the core make the record of a request or a word.

use wug_core::{Labeller, Meaning, MeantTokens, Sense, Task, Teaching, Token, Unmarked, Wording};

use super::examples::Example;
use super::hearing::hear;
use crate::error::require;
use crate::{Error, Learner, Lexicon, Result, Space, limits};

/// Marks an example's slot, and is the word that is learned from it: it is spelled like no other.
const SLOT: &str = "___";

/// A longer example for `pick` is taken for a sentence that lacks its slot.
const TERM_WORDS: usize = 3;

pub(super) fn labeller(learner: &Learner, task: Task) -> Labeller<'_> {
    Labeller::new(learner.space().view(), task, learner.options().arithmetic)
}

/// A lexicon without the phrases that were only read and whose words all have vectors. Those say
/// more than the phrase's own, and examples have them too.
pub(super) struct WithoutPlainPhrases<'a> {
    pub space: &'a Space,
    pub lexicon: &'a Lexicon,
}

impl wug_core::Lexicon for WithoutPlainPhrases<'_> {
    fn find(&self, word: &str) -> Option<u32> {
        let position = wug_core::Lexicon::find(self.lexicon, word)?;
        let entry = self.lexicon.entry(position);
        let is_only_read = !entry.is_taught()
            && entry.origin.from_text.as_ref().is_some_and(|read| !read.thorough);
        let has_vector =
            |part: &str| self.space.find(part).or(self.lexicon.spelled(part)).is_some();
        let is_plain =
            is_only_read && word.contains([' ', '-']) && word.split([' ', '-']).all(has_vector);
        (!is_plain).then_some(position)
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

pub(super) fn meant_tokens(space: &Space, lexicon: &Lexicon, text: &str) -> Result<Vec<Token>> {
    let most = limits::SENTENCE_WORDS;
    let lexicon = &WithoutPlainPhrases { space, lexicon };
    let tokens = MeantTokens::new(space.view(), lexicon, "", text).take(most + 1);
    let tokens: Vec<Token> = tokens.collect();
    require!(tokens.len() <= most, OverLimit, "{}", wug_core::Error::SentenceTooLong);
    Ok(tokens)
}

/// `None` for an example that has no known word.
pub(super) fn example_record(
    learner: &Learner,
    task: Task,
    lexicon: &Lexicon,
    Example { label, text, .. }: &Example,
) -> Result<Option<Vec<u8>>> {
    let buffer = &mut Unmarked::new();
    let text = wug_core::unmarked(text, buffer)?;
    let tokens = &mut meant_tokens(learner.space(), lexicon, text)?;
    let labeller = labeller(learner, task);
    let mut record = vec![0; labeller.record_len()];
    match task {
        Task::Things => {
            require!(wug_core::is_thing_name(label), "expected slot:value, not \"{label}\"")
        }
        Task::Match => {
            let scratch = &mut vec![0.0; labeller.request_scratch_len(tokens.len())];
            labeller.describe_request(lexicon, text, tokens, scratch, &mut record)?;
        }
        _ if tokens.iter().any(Token::is_slot) => match hear(learner, lexicon, SLOT, &[text]) {
            Err(Error::NoContext(_) | Error::Core(wug_core::Error::NoContext)) => return Ok(None),
            heard => record = heard?.record,
        },
        _ => {
            let rule = "an example for pick is a word, or a sentence with ___ in the word's place";
            require!(text.split(' ').count() <= TERM_WORDS, NoSlot, "{rule}");
            return term_record(learner, lexicon, text);
        }
    }
    Ok(Some(record))
}

pub(super) fn word_record(
    learner: &Learner,
    sense: Sense<'_>,
    wording: &Wording,
) -> Result<Vec<u8>> {
    let labeller = labeller(learner, Task::Pick);
    let mut record = vec![0; labeller.record_len()];
    labeller.describe_word(sense, wording, &mut vec![0.0; labeller.scratch_len()], &mut record)?;
    Ok(record)
}

/// The record of a word or a term by itself, if all of it is known. The space's sense comes first.
pub(super) fn term_record(
    learner: &Learner,
    lexicon: &Lexicon,
    term: &str,
) -> Result<Option<Vec<u8>>> {
    let space = learner.space();
    let record = |sense| word_record(learner, sense, &Wording::default()).map(Some);
    if let Some(row) = space.find(term) {
        return record(Sense::Row(row));
    }

    let Ok(meaning) = Meaning::read(space.view(), lexicon, "", term) else { return Ok(None) };
    let mut vector = vec![0.0; space.view().dimensions()];
    let scratch = &mut vec![0.0; 2 * vector.len()];
    Teaching::from_stored(meaning.as_str()).apply(space.view(), lexicon, scratch, &mut vector)?;
    record(Sense::Vector(&vector))
}
