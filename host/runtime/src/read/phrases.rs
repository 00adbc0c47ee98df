//! Chooses the runs of words that a text repeats often enough to be terms.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::census::{NO_WORD, Table, Tally, UNKNOWN, Unknown, unknown_id};
use crate::{Lexicon, Space, text};

/// The least count of a phrase of new words, of one that has some, and of one of known words.
const NEW_COUNT: u32 = 2;
const MIXED_COUNT: u32 = 4;
const KNOWN_COUNT: u32 = 6;

/// A phrase is at least this share of the mean count of its words.
const COHESION: f64 = 0.08;

pub(super) type Counts = HashMap<Box<str>, u64>;

pub(super) struct Chooser<'a> {
    pub space: &'a Space,
    pub rows: &'a [u64],
    pub unknown: &'a HashMap<u32, &'a Unknown>,
    pub runs: &'a Table<[u32; 3], Tally>,
}

/// What is this often in something longer is only a part of that.
fn is_most(part: u32, whole: impl Into<u64>) -> bool {
    f64::from(part) >= 0.8 * whole.into() as f64
}

/// Whether it was found so often, and in more than one or two lines that the text repeats.
fn is_repeated(tally: &Tally, least: u32) -> bool {
    tally.count >= least && tally.sentences.count_ones() >= least / 2
}

fn ids(key: &[u32; 3]) -> &[u32] {
    if key[2] == NO_WORD { &key[..2] } else { key }
}

/// Whether known words with hyphens between them are a term, unlike "ten-minute" and "so-called".
pub(super) fn is_term(compound: &Unknown) -> bool {
    let first = compound.spelling.split('-').next().unwrap_or_default();
    is_repeated(&compound.tally, KNOWN_COUNT)
        && first.starts_with(char::is_alphabetic)
        && (first.len() == 1 || !text::is_stop_word(first))
}

impl<'a> Chooser<'a> {
    /// The phrases of the text, with those that `lexicon` has however rare they are there, and the
    /// new words that are hardly found outside them.
    pub fn choose(&self, lexicon: &Lexicon) -> (Counts, Vec<Box<str>>) {
        let mut chosen = self.runs.select(|key, run| self.is_phrase(key, run));
        for ([first, second, third], run) in chosen.clone() {
            for pair in [[first, second, NO_WORD], [second, third, NO_WORD]] {
                let is_nested = |own: &Tally| is_most(run.count, own.count);
                if third != NO_WORD && chosen.get(&pair).is_some_and(is_nested) {
                    chosen.remove(&pair);
                }
            }
        }
        let held = lexicon.entries().iter().flat_map(|entry| entry.spellings());
        chosen.extend(held.filter_map(|spelling| self.run_of(spelling)));

        let mut counts = Counts::default();
        let mut parts = Vec::new();
        for (key, run) in &chosen {
            let Some(words) = self.words(key) else { continue };
            if ids(key).iter().all(|&id| id >= UNKNOWN) {
                let nested = words.iter().filter(|&&(_, count)| is_most(run.count, count));
                parts.extend(nested.map(|&(spelling, _)| spelling.into()));
            }
            let phrase = words.iter().map(|&(word, _)| word).collect::<Vec<_>>().join(" ");
            // Its plural comes too, and its singular unless that is rare, as "united state" is.
            let plurals = text::inflections(&phrase).map(|plural| (plural, 0));
            for (form, least) in plurals.chain(text::bases(&phrase).map(|one| (one, run.count / 5)))
            {
                let found = self.run_of(&form).filter(|(_, own)| own.count >= least);
                counts.extend(found.map(|(_, own)| (form.as_str().into(), own.count.into())));
            }
            counts.insert(phrase.into(), run.count.into());
        }
        (counts, parts)
    }

    fn is_phrase(&self, key: &[u32; 3], run: &Tally) -> bool {
        let new = ids(key).iter().filter(|&&id| id >= UNKNOWN).count();
        let is_all_new = new == ids(key).len();
        let least = match new {
            0 => KNOWN_COUNT,
            _ if is_all_new => NEW_COUNT,
            _ => MIXED_COUNT,
        };
        if !is_repeated(run, least) || key[0] == key[1] || key[1] == key[2] {
            return false;
        }
        let Some(words) = self.words(key) else { return false };
        // Identifiers side by side are code.
        if words.iter().any(|(spelling, _)| spelling.contains(['_', '.', ':'])) {
            return false;
        }

        let total: u64 = words.iter().map(|&(_, count)| count).sum();
        let cohesion = f64::from(run.count) * words.len() as f64 / total as f64;
        let is_name = is_most(run.capitalised, run.count);
        let is_noun = 3 * u64::from(run.introduced) >= run.count.into();
        let is_verbal = 5 * u64::from(run.takes_object) >= run.count.into()
            || words.last().is_some_and(|(last, _)| last.ends_with("ed"));
        is_all_new && cohesion >= 0.5 || cohesion >= COHESION && (is_name || is_noun && !is_verbal)
    }

    /// Each word's spelling and count, unless one has been forgotten.
    fn words(&self, key: &[u32; 3]) -> Option<Vec<(&'a str, u64)>> {
        let word = |&id: &u32| match self.rows.get(id as usize) {
            Some(&count) => Some((self.space.view().word(id), count)),
            None => self.unknown.get(&id).map(|word| (&*word.spelling, word.tally.count.into())),
        };
        ids(key).iter().map(word).collect()
    }

    fn run_of(&self, phrase: &str) -> Option<([u32; 3], Tally)> {
        let mut words = phrase.contains(' ').then(|| phrase.split(' '))?;
        let id = |word: &str| {
            self.space.view().find(word).unwrap_or_else(|| unknown_id(xxh3_64(word.as_bytes())))
        };
        let key = std::array::from_fn(|_| words.next().map_or(NO_WORD, id));
        Some((key, self.runs.get(&key).filter(|_| words.next().is_none())?))
    }
}
