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

    fn joins_inflection(self, other: Self) -> bool {
        self.inflects && other.inflects && (self.has_sentences || other.has_sentences)
    }
}

/// Arrivals and entries, all of one method, that are one word.
#[derive(Default)]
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
    let numbered = arrivals.iter().enumerate();
    let spellings =
        numbered.flat_map(|(index, one)| one.spellings().map(move |word| (word, index)));
    let mut search = Search {
        lexicon,
        arrivals,
        by_spelling: spellings.collect(),
        placed_arrivals: vec![false; arrivals.len()],
        placed_entries: HashSet::default(),
        family: Family::default(),
        pending: Vec::new(),
    };

    let mut families = Vec::new();
    for first in 0..arrivals.len() {
        if !search.placed_arrivals[first] {
            families.push(search.family_of(space, first));
        }
    }
    families
}

struct Search<'a> {
    lexicon: &'a Lexicon,
    arrivals: &'a [Arrival<'a>],
    by_spelling: HashMap<&'a str, usize>,
    placed_arrivals: Vec<bool>,
    placed_entries: HashSet<u32>,
    family: Family,
    /// Members whose own relatives have not been looked for.
    pending: Vec<Member<'a>>,
}

struct Member<'a> {
    word: Arrival<'a>,
    is_entry: bool,
}

impl<'a> Search<'a> {
    fn family_of(&mut self, space: &Space, first: usize) -> Family {
        self.place_arrival(first);
        while let Some(member) = self.pending.pop() {
            for spelling in member.word.spellings() {
                self.take(&member, spelling, |_| true);
                if member.word.inflects {
                    for relative in relatives(space, spelling) {
                        self.take(&member, &relative, |other| member.word.joins_inflection(other));
                    }
                }
            }
        }
        std::mem::take(&mut self.family)
    }

    /// Adds to the family of `member` whatever has this spelling, if it `joins`.
    fn take(&mut self, member: &Member<'a>, spelling: &str, joins: impl Fn(Arrival<'a>) -> bool) {
        let joins = |other: Arrival<'a>| other.method == member.word.method && joins(other);
        if let Some(&index) = self.by_spelling.get(spelling)
            && !self.placed_arrivals[index]
            && joins(self.arrivals[index])
        {
            self.place_arrival(index);
        }
        // Entries that the lexicon has apart are joined only through an arrival.
        if let Some(position) = self.lexicon.spelled(spelling).filter(|_| !member.is_entry) {
            let word = Arrival::of(self.lexicon.entry(position));
            if joins(word) && self.placed_entries.insert(position) {
                self.family.entries.push(position);
                self.pending.push(Member { word, is_entry: true });
            }
        }
    }

    fn place_arrival(&mut self, index: usize) {
        self.placed_arrivals[index] = true;
        self.family.arrivals.push(index);
        self.pending.push(Member { word: self.arrivals[index], is_entry: false });
    }
}
