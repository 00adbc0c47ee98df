//! What reading found, and what it passed over.

use serde::Serialize;
use wug_core::cosine;

use super::{OtherSense, Reason};
use crate::{Entry, Lexicon, Neighbour, Result, Space};

/// The most examples that are given of one reason.
pub(super) const EXAMPLES: usize = 20;

/// What reading found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The words read, repeats included.
    pub tokens: u64,
    /// The distinct words and terms that the space lacks. Numbers and junk do not count.
    pub unknown: usize,
    /// Those that were added to the lexicon.
    pub learned: usize,
    /// Those that the lexicon had, and that the text gave more sentences.
    pub refined: usize,
    /// Those that were left as they are, since another method or model made their evidence.
    pub kept: usize,
    /// Those that were common enough, but beyond `max_words`.
    pub over_limit: usize,
    /// What was not learned, for each reason that there was.
    pub passed_over: Vec<PassedOver>,
    /// Known words that the lexicon's sentences use in another sense, the clearest first.
    pub other_senses: Vec<OtherSense>,
}

/// All that was passed over for one reason.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// Why.
    pub reason: Reason,
    /// How many there were: occurrences of what is no word, and otherwise distinct words.
    pub count: u64,
    /// Up to twenty of them. Words come commonest first.
    pub examples: Vec<String>,
}

impl Reading {
    /// Notes so many things that were passed over, of which some are `examples`.
    pub(super) fn pass_over(
        &mut self,
        reason: Reason,
        count: u64,
        examples: impl IntoIterator<Item = impl Into<String>>,
    ) {
        if count == 0 {
            return;
        }
        let place = self.passed_over.partition_point(|passed| passed.reason < reason);
        if self.passed_over.get(place).is_none_or(|passed| passed.reason != reason) {
            self.passed_over.insert(place, PassedOver { reason, count: 0, examples: Vec::new() });
        }
        let passed = &mut self.passed_over[place];
        passed.count += count;
        let room = EXAMPLES - passed.examples.len();
        passed.examples.extend(examples.into_iter().take(room).map(Into::into));
    }
}

impl Space {
    /// The `count` neighbours that say most of an entry of `lexicon`. If it
    /// [lacks an equivalent](Entry::lacks_equivalent) they are the lexicon's own terms, and of
    /// those the ones that have several sentences are preferred.
    pub fn telling_neighbours(
        &self,
        lexicon: &Lexicon,
        entry: &Entry,
        count: usize,
    ) -> Result<Vec<Neighbour>> {
        const SEVERAL: u64 = 4;
        let count = if entry.has_vector() { count } else { 0 };
        if !entry.lacks_equivalent() || lexicon.entries().len() < 2 {
            return self.nearest(lexicon, &entry.vector, &entry.word, count);
        }
        let others =
            lexicon.entries().iter().filter(|one| one.word != entry.word && one.has_vector());
        let mut near = Vec::from_iter(others.map(|one| (one, cosine(&entry.vector, &one.vector))));
        if count < near.len() {
            let is_rare = |one: &Entry| one.sentences < SEVERAL;
            near.select_nth_unstable_by(count, |a, b| {
                is_rare(a.0).cmp(&is_rare(b.0)).then(b.1.total_cmp(&a.1))
            });
        }
        near.truncate(count);
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(near.into_iter().map(|(one, cosine)| Neighbour::new(one.word.clone(), cosine)).collect())
    }
}
