//! Finds which spellings are one word, such as "zorp" and "zorps".
//!
//! A family is all that a chain of inflections connects, so the order of learning cannot change it.

use foldhash::{HashMap, HashSet};
use wug_core::Method;
use wug_core::text::Spelling;

use super::{Entry, Lexicon};
use crate::Space;
use crate::text::{bases, inflections};

/// A word on its way into a lexicon.
#[derive(Clone, Copy)]
pub(crate) struct Arrival<'a> {
    pub word: &'a str,
    pub forms: &'a [String],
    pub method: Method,
    /// Whether it may join words that are spelled otherwise.
    pub inflects: bool,
    /// Two words without sentences stay apart, so that a version 1 file merges with its copy.
    pub has_sentences: bool,
}

impl<'a> Arrival<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        Self {
            word: &entry.word,
            forms: entry.forms(),
            method: entry.method,
            inflects: entry.origin.spelling,
            has_sentences: !entry.origin.sentences.is_empty(),
        }
    }

    fn spellings(self) -> impl Iterator<Item = &'a str> {
        std::iter::once(self.word).chain(self.forms.iter().map(String::as_str))
    }

    /// Whether it is one word with `other`, which has one of its spellings or a relative of one.
    fn joins(self, other: Self, is_relative: bool) -> bool {
        let inflects = other.inflects && (self.has_sentences || other.has_sentences);
        self.method == other.method && (inflects || !is_relative)
    }
}

/// Arrivals and entries, all of one method, that are one word.
pub(crate) struct Family {
    /// Indexes of arrivals.
    pub arrivals: Vec<usize>,
    /// Positions in the lexicon.
    pub entries: Vec<u32>,
}

/// The bases and inflections of `word`. An inflection that the space knows is a word of its own.
pub(crate) fn relatives<'a>(space: &'a Space, word: &'a str) -> impl Iterator<Item = Spelling> {
    let is_new = |word: &str| space.view().find(word).is_none();
    let bases = bases(word).filter(move |_| is_new(word));
    bases.chain(inflections(word).filter(move |inflection| is_new(inflection)))
}

/// Sorts `arrivals` into families, in the order of each one's first.
pub(crate) fn families(space: &Space, lexicon: &Lexicon, arrivals: &[Arrival<'_>]) -> Vec<Family> {
    let mut by_spelling = HashMap::default();
    for (index, arrival) in arrivals.iter().enumerate() {
        by_spelling.extend(arrival.spellings().map(|spelling| (spelling, index)));
    }
    let mut placed_arrivals = HashSet::default();
    let mut placed_entries = HashSet::default();
    let mut families = Vec::new();
    for first in 0..arrivals.len() {
        if !placed_arrivals.insert(first) {
            continue;
        }
        let mut family = Family { arrivals: vec![first], entries: Vec::new() };
        // The members whose own relatives have not been looked for, and whether each is an entry.
        let mut pending = vec![(arrivals[first], false)];
        while let Some((member, is_entry)) = pending.pop() {
            let mut take = |spelling: &str, is_relative: bool| {
                if let Some(&index) = by_spelling.get(spelling)
                    && member.joins(arrivals[index], is_relative)
                    && placed_arrivals.insert(index)
                {
                    family.arrivals.push(index);
                    pending.push((arrivals[index], false));
                }
                // Entries that the lexicon has apart are joined only through an arrival.
                if let Some(position) = lexicon.spelled(spelling).filter(|_| !is_entry)
                    && let entry = Arrival::of(lexicon.entry(position))
                    && member.joins(entry, is_relative)
                    && placed_entries.insert(position)
                {
                    family.entries.push(position);
                    pending.push((entry, true));
                }
            };
            for spelling in member.spellings() {
                take(spelling, false);
                if member.inflects {
                    relatives(space, spelling).for_each(|relative| take(&relative, true));
                }
            }
        }
        families.push(family);
    }
    families
}
