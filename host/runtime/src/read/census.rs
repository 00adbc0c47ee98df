//! The first pass: counts a text's new words, its runs of words and its junk, in bounded memory.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard};

use foldhash::HashMap;
use foldhash::fast::FixedState;
use wug_core::text::{Spelling, fold};

use super::passes::{Sentence, Text};
use super::report::EXAMPLES;
use super::{Reading, lock};
use crate::terms::{Kind, Reason, Vocabulary, Word};
use crate::{Result, Space, limits, text};

/// The parts of a table that threads lock apart.
const SHARDS: usize = 256;

/// The most characters of an example of junk.
const EXAMPLE_CHARS: usize = 40;

/// Words after which a run is likely to be a noun.
const INTRODUCERS: [&str; 6] = ["each", "this", "of", "with", "for", "your"];

/// These do that too, and a run before them is likely to end in a verb.
const ARTICLES: [&str; 3] = ["the", "a", "an"];

/// The commonest words of a space, such as "new" and "first", qualify anything, and so start no
/// phrase but a name.
const GENERAL_ROWS: u32 = 400;

/// A word's id is its row, or else a hash of its spelling with this bit set.
pub(super) const UNKNOWN: u32 = 1 << 31;

/// Ends a run of two words.
pub(super) const NO_WORD: u32 = u32::MAX;

/// How often something was found, and where.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub count: u32,
    /// After an article or the like.
    pub introduced: u32,
    /// With a capital on each word.
    pub capitalised: u32,
    /// Before an article.
    pub takes_object: u32,
    /// Each sentence sets one bit, by its words. A line that is repeated, as a footer is, sets one.
    pub sentences: u32,
}

/// A word or compound that the space lacks.
#[derive(Clone, Default)]
pub(super) struct Unknown {
    pub spelling: Box<str>,
    pub kind: Kind,
    /// It has sentences only for a phrase.
    pub tally: Tally,
}

impl Unknown {
    /// Whether it is known words with hyphens between them.
    pub fn is_compound(&self) -> bool {
        self.kind == Kind::New && self.tally.sentences != 0
    }
}

/// A table that all threads add to. Past [`limits::COUNTED_WORDS`] it forgets the rarest.
pub(super) struct Table<K, V>(Vec<Mutex<HashMap<K, V>>>);

impl<K: Copy + Hash + Eq, V: Clone + Default> Table<K, V> {
    fn new() -> Self {
        Self((0..SHARDS).map(|_| Mutex::default()).collect())
    }

    fn shard(&self, key: &K) -> MutexGuard<'_, HashMap<K, V>> {
        lock(&self.0[FixedState::default().hash_one(key) as usize % SHARDS])
    }

    fn update(&self, key: K, count: fn(&V) -> u32, change: impl FnOnce(&mut V)) {
        let mut shard = self.shard(&key);
        change(shard.entry(key).or_default());
        if shard.len() > limits::COUNTED_WORDS / SHARDS {
            let mut counts: Vec<u32> = shard.values().map(count).collect();
            let median = *counts.select_nth_unstable(shard.len() / 2).1;
            shard.retain(|_, value| count(value) > median);
        }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.shard(key).get(key).cloned()
    }

    pub fn select(&self, is_wanted: impl Fn(&K, &V) -> bool) -> HashMap<K, V> {
        let mut selected = HashMap::default();
        for shard in self.0.iter().map(lock) {
            let wanted = shard.iter().filter(|(key, value)| is_wanted(key, value));
            selected.extend(wanted.map(|(&key, value)| (key, value.clone())));
        }
        selected
    }
}

pub(super) struct Census {
    /// By the hashes of their spellings.
    pub unknown: Table<u64, Unknown>,
    /// Two or three ids of words with only spaces between them, of which none is a stop word.
    pub runs: Table<[u32; 3], Tally>,
    /// The count of each row.
    pub rows: Vec<u64>,
}

/// What one thread counts.
#[derive(Default)]
struct Local {
    tokens: u64,
    rows: Vec<u64>,
    junk: BTreeMap<Reason, Junk>,
    links: Vec<Link>,
}

#[derive(Default)]
struct Junk {
    count: u64,
    /// By their hashes, of which the smallest stay, so that the choice ignores order.
    examples: BTreeMap<u64, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Content,
    Stop,
    Introducer,
    Article,
}

/// A word, as a part of a run.
struct Link {
    id: u32,
    role: Role,
    /// Whether only a space parts it from the word before.
    follows: bool,
    capitalised: bool,
}

pub(super) fn unknown_id(hash: u64) -> u32 {
    (hash as u32 | UNKNOWN).min(NO_WORD - 1)
}

/// The role of each row.
fn roles(space: &Space) -> Vec<Role> {
    let mut roles = vec![Role::Content; space.view().words()];
    let stops = text::stop_words().map(|word| (word, Role::Stop));
    let introducers = INTRODUCERS.map(|word| (word, Role::Introducer));
    for (word, role) in stops.chain(introducers).chain(ARTICLES.map(|word| (word, Role::Article))) {
        let capitalised = word[..1].to_uppercase() + &word[1..];
        for row in [word, &capitalised].into_iter().filter_map(|word| space.view().find(word)) {
            roles[row as usize] = role;
        }
    }
    roles
}

struct Counter<'a> {
    space: &'a Space,
    /// By the numbers that the vocabulary gives them.
    terms: &'a [String],
    roles: Vec<Role>,
    finds_phrases: bool,
    census: Census,
}

/// Counts `text`, in which `vocabulary` finds `terms`. The tokens and the junk go into `reading`.
pub(super) fn count(
    text: &mut Text,
    vocabulary: &Vocabulary<'_>,
    terms: &[String],
    finds_phrases: bool,
    reading: &mut Reading,
) -> Result<Census> {
    let space = vocabulary.space;
    let rows = vec![0; space.view().words()];
    let census = Census { unknown: Table::new(), runs: Table::new(), rows };
    let counter = Counter { space, terms, roles: roles(space), finds_phrases, census };
    let (locals, codes) =
        text.fold("counting", vocabulary, |local, sentence| counter.add(local, &sentence))?;

    let mut census = counter.census;
    let mut junk: BTreeMap<Reason, Junk> = BTreeMap::new();
    for local in locals {
        reading.tokens += local.tokens;
        census.rows.iter_mut().zip(local.rows).for_each(|(count, more)| *count += more);
        for (reason, more) in local.junk {
            junk.entry(reason).or_default().count += more.count;
            junk.entry(reason).or_default().examples.extend(more.examples);
        }
    }
    for (reason, Junk { count, examples }) in junk {
        reading.pass_over(reason, count, examples.into_values());
    }
    reading.pass_over(Reason::TerminalCode, codes, None::<String>);
    Ok(census)
}

impl Counter<'_> {
    fn add(&self, local: &mut Local, &Sentence { text, scan, .. }: &Sentence<'_>) {
        local.tokens += scan.words.len() as u64;
        local.rows.resize(self.roles.len(), 0);
        // Numbers are left out, since they are what varies in a footer.
        let words = scan
            .words
            .iter()
            .filter(|word| !text[word.span.clone()].bytes().any(|byte| byte.is_ascii_digit()));
        let bit = 1 << (words.fold(0, |sum: u64, word| sum.wrapping_add(word.hash)) >> 59);

        local.links.clear();
        let mut phrases = scan.phrases.iter().peekable();
        let mut index = 0;
        let mut last_end = 0;
        while let Some(word) = scan.words.get(index) {
            let Some(phrase) = phrases.next_if(|phrase| phrase.words.start == index) else {
                let follows = text.get(last_end..word.span.start) == Some(" ");
                let link = self.add_word(local, word, &text[word.span.clone()], follows);
                local.links.push(link);
                last_end = word.span.end;
                index += 1;
                continue;
            };
            if matches!(phrase.kind, Kind::Term(_))
                || phrase.kind == Kind::New && self.finds_phrases
            {
                self.add_unknown(&text[scan.span(&phrase.words)], phrase.kind, Some(bit));
            }
            local.links.push(Link {
                id: NO_WORD,
                role: Role::Stop,
                follows: false,
                capitalised: false,
            });
            index = phrase.words.end;
        }
        if self.finds_phrases {
            (0..local.links.len()).for_each(|start| self.add_runs(&local.links, start, bit));
        }
    }

    fn add_word(&self, local: &mut Local, word: &Word, written: &str, follows: bool) -> Link {
        let (id, mut role) = match word.kind {
            Kind::Known(row) => {
                local.rows[row as usize] += 1;
                (row, self.roles[row as usize])
            }
            Kind::Junk(reason) => {
                let junk = local.junk.entry(reason).or_default();
                junk.count += 1;
                junk.examples.insert(word.hash, written.chars().take(EXAMPLE_CHARS).collect());
                (junk.examples.len() > EXAMPLES).then(|| junk.examples.pop_last());
                (NO_WORD, Role::Stop)
            }
            Kind::Number => (NO_WORD, Role::Stop),
            kind => (unknown_id(self.add_unknown(written, kind, None)), Role::Content),
        };
        if role == Role::Content && (written.len() < 2 || !written.starts_with(char::is_alphabetic))
        {
            role = Role::Stop;
        }
        // "See Section" is no name: a common word has its capital for starting a sentence.
        let capitalised =
            written.starts_with(char::is_uppercase) && (follows || id >= GENERAL_ROWS);
        Link { id, role, follows, capitalised }
    }

    /// Counts a word, or a phrase in the sentence of this bit, and returns its spelling's hash.
    fn add_unknown(&self, written: &str, kind: Kind, phrase_bit: Option<u32>) -> u64 {
        let buffer = &mut Spelling::new();
        let spelling = match kind {
            Kind::Term(number) => Some(&*self.terms[number as usize]),
            _ => fold(written, self.space.view().casing(), buffer),
        };
        let Some(spelling) = spelling else { return 0 };
        let hash = xxhash_rust::xxh3::xxh3_64(spelling.as_bytes());
        let add = |unknown: &mut Unknown| {
            if unknown.tally.count == 0 {
                unknown.spelling = spelling.into();
            }
            // "Zorps" is a form where "ZorPs" is not, and which came first must not decide.
            if kind == Kind::New || unknown.tally.count == 0 {
                unknown.kind = kind;
            }
            unknown.tally.count = unknown.tally.count.saturating_add(1);
            unknown.tally.sentences |= phrase_bit.unwrap_or(0);
        };
        self.census.unknown.update(hash, |unknown| unknown.tally.count, add);
        hash
    }

    /// Counts the runs that begin at `start`.
    fn add_runs(&self, links: &[Link], start: usize, bit: u32) {
        let first = &links[start];
        let mut key = [first.id, NO_WORD, NO_WORD];
        let mut capitalised = first.capitalised;
        for (length, link) in (1..3).zip(&links[start + 1..]) {
            capitalised &= link.capitalised;
            let is_run = first.role == Role::Content && link.role == Role::Content && link.follows;
            if !is_run || first.id < GENERAL_ROWS && !capitalised {
                return;
            }
            key[length] = link.id;
            let before = start.checked_sub(1).map(|before| links[before].role);
            let introduced = matches!(before, Some(Role::Introducer | Role::Article));
            let after = links.get(start + 2).filter(|after| length == 1 && after.follows);
            let takes_object = after.is_some_and(|after| after.role == Role::Article);
            let add = |run: &mut Tally| {
                run.count = run.count.saturating_add(1);
                run.introduced = run.introduced.saturating_add(introduced.into());
                run.capitalised = run.capitalised.saturating_add(capitalised.into());
                run.takes_object = run.takes_object.saturating_add(takes_object.into());
                run.sentences |= bit;
            };
            self.census.runs.update(key, |run| run.count, add);
        }
    }
}
