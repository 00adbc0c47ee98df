//! Decides which words of a text to learn, and which runs of words it repeats enough to be terms.

use std::cmp::Reverse;
use std::sync::Mutex;

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::census::{Census, NO_WORD, Run, UNKNOWN, unknown_id};
use super::passes::{Text, Wanted};
use super::table::Tally;
use super::{ReadOptions, Reading, Reason};
use crate::lexicon::{Family, FromText, families, relatives};
use crate::{Learner, Lexicon, Result, text};

/// The least count of a phrase of new words, of one that has some, and of one of known words.
const NEW_COUNT: u32 = 2;
const MIXED_COUNT: u32 = 4;
const KNOWN_COUNT: u32 = 6;

/// A phrase is at least this share of the mean count of its words.
const COHESION: f64 = 0.08;

type Counts = HashMap<Box<str>, u64>;

impl Learner {
    /// The first pass, and the words that it shows to be wanted, the commonest first.
    pub(super) fn choose_words(
        &self,
        lexicon: &Lexicon,
        text: &Text,
        options: &ReadOptions,
        reading: &mut Reading,
    ) -> Result<Vec<Wanted>> {
        let space = self.space();
        let spelled = |term: &String| text::checked_word(term, space.view().casing());
        let listed = options.terms.iter().map(spelled).collect::<Result<Vec<_>>>()?;
        let named = self.named_terms(lexicon, &listed);
        let mut census = Census::new(space, &named, options.phrases);
        census.count(text, self.inflects(), reading)?;
        let mut counts = candidates(census, lexicon, reading);

        let has = |word: &str| counts.contains_key(word);
        let is_found = |term: &str| has(term) || relatives(space, term).any(|form| has(&form));
        let missing: Vec<&String> = listed.iter().filter(|term| !is_found(term)).collect();
        reading.pass_over(Reason::NotFound, missing.len() as u64, missing);

        reading.unknown = counts.len();
        let method = self.options().method;
        for entry in lexicon.entries().iter().filter(|one| one.method != method && !one.is_bare()) {
            reading.kept += usize::from(counts.remove(&*entry.word).is_some());
        }
        // An earlier text may have made a term of what this one would not.
        let read = lexicon.entries().iter().filter(|entry| entry.origin.from_text.is_some());
        for spelling in read.filter(|one| one.method == method).flat_map(|one| one.spellings()) {
            counts.entry(spelling.into()).or_default();
        }

        let counts = by_falling_count(counts);
        let arrivals: Vec<_> = counts.iter().map(|(word, _)| self.arrival(word)).collect();
        let families = families(space, lexicon, &arrivals);
        let is_named =
            |&index: &usize| named.binary_search_by(|one| (**one).cmp(&counts[index].0)).is_ok();
        let reserved =
            families.iter().filter(|family| family.arrivals.iter().any(is_named)).count();
        let mut room = options.max_words.saturating_sub(reserved);
        let mut wanted = Vec::new();
        for Family { arrivals, entries } in families {
            let count: u64 = arrivals.iter().map(|&index| counts[index].1).sum();
            let spellings = Vec::from_iter(arrivals.iter().map(|&at| counts[at].0.to_string()));
            let is_named = arrivals.iter().any(is_named);
            if !is_named && count < options.min_count && entries.is_empty() {
                reading.pass_over(Reason::Rare, 1, &spellings[..1]);
            } else if !is_named && room == 0 {
                reading.over_limit += usize::from(count > 0);
            } else {
                room -= usize::from(!is_named);
                let earlier = entries.iter().map(|&position| lexicon.entry(position));
                let heard = (self.new_origin(Vec::new(), earlier).sentences, FromText::default());
                wanted.push(Wanted { spellings, entries, is_named, heard: Mutex::new(heard) });
            }
        }
        Ok(wanted)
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
}

/// Words of equal count come in the order of their spellings.
fn by_falling_count(counts: Counts) -> Vec<(Box<str>, u64)> {
    let mut words = Vec::from_iter(counts);
    words.par_sort_unstable_by(|(a, one), (b, other)| (Reverse(one), a).cmp(&(Reverse(other), b)));
    words
}

/// The new words and phrases of a census. The rest of it goes into `reading`.
fn candidates(census: Census<'_>, lexicon: &Lexicon, reading: &mut Reading) -> Counts {
    let mut unknown = census.unknown.finish(|_, _| true);
    // Of two spellings with one id, the commoner comes first, and is found.
    unknown.par_sort_unstable_by_key(|&(hash, tally, _)| {
        (unknown_id(hash), Reverse((tally.count, hash)))
    });
    let (mut counts, parts) = Phrases { census: &census, unknown: &unknown }.choose(lexicon);

    let mut forms = Counts::default();
    for (_, tally, word) in unknown {
        // "sous-vide" is "sous vide", if that is a phrase.
        let spaced = (word.contains('-') && lexicon.spelled(&word).is_none())
            .then(|| word.replace('-', " "));
        let is_phrase =
            |spaced: &String| counts.contains_key(&**spaced) || lexicon.spelled(spaced).is_some();
        if let Some(spaced) = spaced.filter(is_phrase) {
            *counts.entry(spaced.into()).or_default() += u64::from(tally.count);
        } else if tally.marked == tally.count {
            forms.insert(word, tally.count.into());
        } else if tally.sentences == 0 || is_term(&word, &tally) {
            *counts.entry(word).or_default() += u64::from(tally.count);
        }
    }

    let parts = parts.iter().filter(|part| lexicon.spelled(part).is_none());
    let parts: Counts = parts.filter_map(|part| counts.remove_entry(part)).collect();
    for (reason, passed) in [(Reason::Inflection, forms), (Reason::PartOfPhrase, parts)] {
        let passed = by_falling_count(passed).into_iter();
        reading.pass_over(reason, passed.len() as u64, passed.map(|(word, _)| word));
    }
    counts
}

/// Whether known words with hyphens between them are a term, unlike "ten-minute" and "so-called".
fn is_term(compound: &str, tally: &Tally) -> bool {
    let first = compound.split('-').next().unwrap_or_default();
    tally.is_repeated(KNOWN_COUNT)
        && first.starts_with(char::is_alphabetic)
        && (first.len() == 1 || !text::is_stop_word(first))
}

/// What is this often in something longer is only a part of that.
fn is_most(part: u32, whole: impl Into<u64>) -> bool {
    f64::from(part) >= 0.8 * whole.into() as f64
}

fn ids(run: &Run) -> &[u32] {
    if run[2] == NO_WORD { &run[..2] } else { run }
}

struct Phrases<'a> {
    census: &'a Census<'a>,
    /// In the order of their ids.
    unknown: &'a [(u64, Tally, Box<str>)],
}

impl<'a> Phrases<'a> {
    /// The phrases of the text, with those that `lexicon` has however rare they are there, and the
    /// new words that are hardly found outside them.
    fn choose(&self, lexicon: &Lexicon) -> (Counts, Vec<Box<str>>) {
        let found = self.census.runs.finish(|run, tally| self.is_phrase(run, tally));
        let mut chosen = HashMap::from_iter(found.iter().map(|&(run, tally, ())| (run, tally)));
        for &([first, second, third], tally, ()) in found.iter().filter(|one| one.0[2] != NO_WORD) {
            for pair in [[first, second, NO_WORD], [second, third, NO_WORD]] {
                if chosen.get(&pair).is_some_and(|own| is_most(tally.count, own.count)) {
                    chosen.remove(&pair);
                }
            }
        }
        let held = lexicon.entries().iter().flat_map(|entry| entry.spellings());
        chosen.extend(held.filter_map(|spelling| self.run_of(spelling)));

        let mut counts = Counts::default();
        let mut parts = Vec::new();
        for (run, &Tally { count, .. }) in &chosen {
            let Some(words) = self.words(run) else { continue };
            if ids(run).iter().all(|&id| id >= UNKNOWN) {
                let nested = words.iter().filter(|&&(_, all)| is_most(count, all));
                parts.extend(nested.map(|&(spelling, _)| spelling.into()));
            }
            let phrase = words.iter().map(|&(word, _)| word).collect::<Vec<_>>().join(" ");
            // Its plural comes too, and its singular unless that is rare, as "united state" is.
            let plurals = text::inflections(&phrase).map(|plural| (plural, 0));
            for (form, least) in plurals.chain(text::bases(&phrase).map(|one| (one, count / 5))) {
                let found = self.run_of(&form).filter(|(_, own)| own.count >= least);
                counts.extend(found.map(|(_, own)| (form.as_str().into(), own.count.into())));
            }
            counts.insert(phrase.into(), count.into());
        }
        (counts, parts)
    }

    fn is_phrase(&self, run: &Run, tally: &Tally) -> bool {
        let new = ids(run).iter().filter(|&&id| id >= UNKNOWN).count();
        let is_all_new = new == ids(run).len();
        let least = match new {
            0 => KNOWN_COUNT,
            _ if is_all_new => NEW_COUNT,
            _ => MIXED_COUNT,
        };
        if !tally.is_repeated(least) || run[0] == run[1] || run[1] == run[2] {
            return false;
        }
        let Some(words) = self.words(run) else { return false };
        let is_code = words.iter().any(|(spelling, _)| spelling.contains(['_', '.', ':']));
        let total: u64 = words.iter().map(|&(_, count)| count).sum();
        let cohesion = f64::from(tally.count) * words.len() as f64 / total as f64;
        let is_name = is_most(tally.marked, tally.count);
        let is_noun = 3 * u64::from(tally.introduced) >= tally.count.into()
            && 5 * u64::from(tally.takes_object) < tally.count.into()
            && !words[words.len() - 1].0.ends_with("ed");
        !is_code && (is_all_new && cohesion >= 0.5 || cohesion >= COHESION && (is_name || is_noun))
    }

    /// Each word's spelling and count, unless one has been forgotten.
    fn words(&self, run: &Run) -> Option<Vec<(&'a str, u64)>> {
        let word = |&id: &u32| {
            if let Some(&count) = self.census.rows.get(id as usize) {
                return Some((self.census.space.view().word(id), count));
            }
            let first = self.unknown.partition_point(|word| unknown_id(word.0) < id);
            let (hash, tally, spelling) = self.unknown.get(first)?;
            (unknown_id(*hash) == id).then_some((&**spelling, tally.count.into()))
        };
        ids(run).iter().map(word).collect()
    }

    fn run_of(&self, phrase: &str) -> Option<(Run, Tally)> {
        let mut words = phrase.contains(' ').then(|| phrase.split(' '))?;
        let view = self.census.space.view();
        let id = |word: &str| view.find(word).unwrap_or(unknown_id(xxh3_64(word.as_bytes())));
        let run = std::array::from_fn(|_| words.next().map_or(NO_WORD, id));
        Some((run, self.census.runs.get(run).filter(|_| words.next().is_none())?))
    }
}
