//! Decides which words of a text to learn.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::census::{self, Census, unknown_id};
use super::passes::Text;
use super::phrases::{Chooser, Counts, is_term};
use super::{ReadOptions, Reading};
use crate::lexicon::{families, relatives};
use crate::terms::{Kind, Reason, Vocabulary};
use crate::{Learner, Lexicon, Result, text};

/// A word that is worth learning.
pub(super) struct Wanted {
    /// Those in the text or the lexicon, the commonest first.
    pub spellings: Vec<String>,
    /// The positions of the lexicon's entries of it.
    pub entries: Vec<u32>,
    /// Whether a person named it.
    pub is_named: bool,
}

impl Learner {
    /// The first pass, and the words that it shows to be wanted, the commonest first.
    pub(super) fn choose_words(
        &self,
        lexicon: &Lexicon,
        text: &mut Text,
        options: &ReadOptions,
        reading: &mut Reading,
    ) -> Result<Vec<Wanted>> {
        let casing = self.space().view().casing();
        let listed = options.terms.iter().map(|term| text::checked_word(term, casing));
        let listed = listed.collect::<Result<Vec<_>>>()?;
        let named = self.named_terms(lexicon, &listed);
        let mut vocabulary = Vocabulary::new(self.space(), self.inflects());
        (0..).zip(&named).for_each(|(number, term)| vocabulary.add(term, Kind::Term(number), true));
        let census = census::count(text, &vocabulary, &named, options.phrases, reading)?;

        let counts = self.candidates(lexicon, census, reading);
        let is_found = |term: &str| {
            counts.contains_key(term)
                || relatives(self.space(), term).any(|form| counts.contains_key(&*form))
        };
        let missing: Vec<&String> = listed.iter().filter(|term| !is_found(term)).collect();
        reading.pass_over(Reason::NotFound, missing.len() as u64, missing);
        Ok(self.wanted(lexicon, counts, &named, options, reading))
    }

    /// The terms that were listed, with their forms, and those that a person gave the lexicon, sorted.
    fn named_terms(&self, lexicon: &Lexicon, listed: &[String]) -> Vec<String> {
        let given = lexicon.entries().iter().filter(|entry| !entry.origin.is_only_read());
        let mut named = Vec::from_iter(given.flat_map(|entry| entry.spellings()).map(String::from));
        let forms = listed.iter().flat_map(|term| text::inflections(term));
        named.extend(forms.filter(|_| self.inflects()).map(|form| form.as_str().into()));
        named.retain(|spelling| self.space().view().find(spelling).is_none());
        named.extend_from_slice(listed);
        named.sort_unstable();
        named.dedup();
        named
    }

    /// The new words and phrases of a census. The rest of it goes into `reading`.
    fn candidates(&self, lexicon: &Lexicon, census: Census, reading: &mut Reading) -> Counts {
        let mut found = Vec::from_iter(census.unknown.select(|_, _| true));
        // Of two spellings with one id, the commoner comes later and stays.
        found.par_sort_unstable_by_key(|(hash, word)| (word.tally.count, *hash));
        let unknown = &found.iter().map(|(hash, word)| (unknown_id(*hash), word)).collect();
        let runs = &census.runs;
        let chooser = Chooser { space: self.space(), rows: &census.rows, unknown, runs };
        let (mut counts, parts) = chooser.choose(lexicon);

        let mut forms = Counts::default();
        for (_, word) in found {
            // "sous-vide" is "sous vide", if that is a phrase.
            let spaced = word.spelling.replace('-', " ");
            let is_phrase = word.spelling.contains('-')
                && lexicon.spelled(&word.spelling).is_none()
                && (counts.contains_key(&*spaced) || lexicon.spelled(&spaced).is_some());
            let count = word.tally.count.into();
            if is_phrase {
                *counts.entry(spaced.into()).or_default() += count;
            } else if let Kind::Form(_) = word.kind {
                forms.insert(word.spelling, count);
            } else if !word.is_compound() || is_term(&word) {
                *counts.entry(word.spelling).or_default() += count;
            }
        }

        let parts = parts.iter().filter(|part| lexicon.spelled(part).is_none());
        let parts: Counts = parts.filter_map(|part| counts.remove_entry(part)).collect();
        for (reason, passed) in [(Reason::Inflection, forms), (Reason::PartOfPhrase, parts)] {
            let count = passed.len() as u64;
            reading.pass_over(
                reason,
                count,
                by_falling_count(passed).into_iter().map(|(word, _)| word),
            );
        }
        reading.unknown = counts.len();
        counts
    }

    fn wanted(
        &self,
        lexicon: &Lexicon,
        mut counts: Counts,
        named: &[String],
        options: &ReadOptions,
        reading: &mut Reading,
    ) -> Vec<Wanted> {
        let method = self.options().method;
        counts.retain(|word, _| {
            let own = lexicon.named(word).map(|position| lexicon.entry(position));
            own.is_none_or(|own| own.method == method || own.is_bare())
        });
        reading.kept = reading.unknown - counts.len();
        // An earlier text may have made a term of what this one would not.
        let read = lexicon.entries().iter().filter(|entry| entry.origin.from_text.is_some());
        for spelling in read.filter(|entry| entry.method == method).flat_map(|one| one.spellings())
        {
            counts.entry(spelling.into()).or_default();
        }

        let counts = by_falling_count(counts);
        let arrivals: Vec<_> = counts.iter().map(|(word, _)| self.arrival(word)).collect();
        let is_named = |word: &str| named.binary_search_by(|one| one.as_str().cmp(word)).is_ok();
        let families = families(self.space(), lexicon, &arrivals);
        let has_name =
            |arrivals: &[usize]| arrivals.iter().any(|&index| is_named(&counts[index].0));
        let reserved = families.iter().filter(|family| has_name(&family.arrivals)).count();
        let mut room = options.max_words.saturating_sub(reserved);

        let mut wanted = Vec::new();
        for family in families {
            let members = family.arrivals.iter().map(|&index| &counts[index]);
            let count: u64 = members.clone().map(|(_, count)| count).sum();
            let spellings: Vec<String> = members.map(|(word, _)| word.to_string()).collect();
            let is_named = has_name(&family.arrivals);
            if !is_named && count < options.min_count && family.entries.is_empty() {
                reading.pass_over(Reason::Rare, 1, &spellings[..1]);
            } else if !is_named && room == 0 {
                reading.over_limit += usize::from(count > 0);
            } else {
                room -= usize::from(!is_named);
                wanted.push(Wanted { spellings, entries: family.entries, is_named });
            }
        }
        wanted
    }
}

/// Words of equal count come in the order of their spellings.
fn by_falling_count(counts: Counts) -> Vec<(Box<str>, u64)> {
    let mut words = Vec::from_iter(counts);
    words.par_sort_unstable_by(|(a, one), (b, other)| (Reverse(one), a).cmp(&(Reverse(other), b)));
    words
}
