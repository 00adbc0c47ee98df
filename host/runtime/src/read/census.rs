//! The first pass: counts a text's new words, its runs of words and its junk, in bounded memory.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use wug_core::text::Spelling;
use xxhash_rust::xxh3::xxh3_64;

use super::report::{EXAMPLES, Reason};
use crate::files::fold_chunks;
use crate::terms::{Glossary, Scan, Sense, mended, paragraphs};
use crate::{Result, Space, limits, text};

/// What a thread gathers before it hands it over.
const THREAD_ITEMS: usize = 1_000_000;

/// The most characters of an example of junk.
const EXAMPLE_CHARS: usize = 40;

/// Words after which a run is likely to be a noun.
const INTRODUCERS: [&str; 6] = ["each", "this", "of", "with", "for", "your"];

/// These do that too, and a run before them is likely to end in a verb.
const ARTICLES: [&str; 3] = ["the", "a", "an"];

/// The commonest words of a space, such as "new" and "first", qualify anything, and so start no
/// phrase but a name.
const GENERAL_ROWS: u32 = 400;

/// Names a word in a run: its row, or a hash of its spelling with this bit set.
pub(super) const UNKNOWN: u32 = 1 << 31;

/// Ends a run of two words.
pub(super) const NO_WORD: u32 = u32::MAX;

pub(super) type Counts = HashMap<Box<str>, u64>;

/// How two or three words with only spaces between them, and no stop word, were found.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub count: u32,
    /// After an article or the like.
    pub introduced: u32,
    /// With a capital on each word.
    pub capitalised: u32,
    /// Before an article.
    pub takes_object: u32,
}

#[derive(Default)]
pub(super) struct JunkFound {
    pub count: u64,
    /// By their hashes, of which the smallest stay, so that the choice ignores order.
    pub examples: BTreeMap<u64, String>,
}

#[derive(Default)]
pub(super) struct Census {
    pub tokens: u64,
    /// New words, and the terms that were looked for.
    pub words: Counts,
    /// Regular forms of known words.
    pub forms: Counts,
    /// Known words with hyphens between them.
    pub compounds: Counts,
    pub rows: Vec<u32>,
    pub runs: HashMap<[u32; 3], Run>,
    pub junk: BTreeMap<Reason, JunkFound>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Content,
    Stop,
    Introducer,
    Article,
}

pub(super) struct Counter<'a> {
    space: &'a Space,
    glossary: &'a Glossary<'a>,
    /// By the numbers that `glossary` gives them.
    terms: &'a [String],
    /// For each row. It is empty if runs are not counted.
    roles: Vec<Role>,
}

/// A word of the run that is being read.
#[derive(Clone, Copy)]
struct Link {
    id: u32,
    introduced: bool,
    capitalised: bool,
}

pub(super) fn unknown_id(spelling: &str) -> u32 {
    (xxh3_64(spelling.as_bytes()) as u32 | UNKNOWN).min(NO_WORD - 1)
}

impl<'a> Counter<'a> {
    pub fn new(
        space: &'a Space,
        glossary: &'a Glossary<'a>,
        terms: &'a [String],
        finds_phrases: bool,
    ) -> Self {
        let mut roles = vec![Role::Content; if finds_phrases { space.view().words() } else { 0 }];
        let stops = text::stop_words().map(|word| (word, Role::Stop));
        let introducers = INTRODUCERS.map(|word| (word, Role::Introducer));
        let articles = ARTICLES.map(|word| (word, Role::Article));
        for (word, role) in stops.chain(introducers).chain(articles) {
            let capitalised = word[..1].to_uppercase() + &word[1..];
            for row in [word, &capitalised].into_iter().filter_map(|word| space.view().find(word)) {
                roles.get_mut(row as usize).into_iter().for_each(|own| *own = role);
            }
        }
        Self { space, glossary, terms, roles }
    }

    pub fn count(&self, paths: &[PathBuf], wrapped: bool) -> Result<Census> {
        let all = Mutex::new(Census::default());
        let remainders = fold_chunks(paths, "counting", |own: &mut Census, chunk| {
            own.rows.resize(self.roles.len(), 0);
            let codes = chunk.text().matches('\u{1B}').count() as u64;
            own.junk.entry(Reason::TerminalCode).or_default().count += codes;
            let scan = &mut Scan::default();
            paragraphs(self.space, chunk.text(), wrapped, |paragraph| {
                let paragraph = mended(paragraph);
                self.glossary.scan(&paragraph, scan);
                self.count_scanned(&paragraph, scan, own);
            });
            if own.words.len() + own.forms.len() + own.compounds.len() + own.runs.len()
                > THREAD_ITEMS
            {
                all.lock().unwrap_or_else(PoisonError::into_inner).absorb(std::mem::take(own));
            }
            Ok(())
        })?;
        let mut all = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        remainders.into_iter().for_each(|own| all.absorb(own));
        Ok(all)
    }

    fn count_scanned(&self, text: &str, scan: &Scan, census: &mut Census) {
        census.tokens += scan.words.len() as u64;
        let buffer = &mut Spelling::new();
        let mut next = 0;
        for phrase in &scan.phrases {
            self.count_words(text, scan, next..phrase.words.start, census);
            next = phrase.words.end;
            match phrase.sense {
                Sense::Term(number) => count(&mut census.words, &self.terms[number as usize]),
                Sense::New if !self.roles.is_empty() => {
                    let spelling = self.glossary.spelled(&text[scan.span(&phrase.words)], buffer);
                    spelling
                        .into_iter()
                        .for_each(|spelling| count(&mut census.compounds, spelling));
                }
                _ => {}
            }
        }
        self.count_words(text, scan, next..scan.words.len(), census);
    }

    fn count_words(
        &self,
        text: &str,
        scan: &Scan,
        words: std::ops::Range<usize>,
        census: &mut Census,
    ) {
        let buffer = &mut Spelling::new();
        let mut last: [Option<Link>; 2] = [None; 2];
        let mut last_end = 0;
        let mut introduced = false;
        for word in &scan.words[words] {
            let written = &text[word.span.clone()];
            let (id, role) =
                match word.sense {
                    Sense::Known(row) => {
                        census
                            .rows
                            .get_mut(row as usize)
                            .into_iter()
                            .for_each(|own| *own = own.saturating_add(1));
                        (row, self.roles.get(row as usize).copied().unwrap_or(Role::Stop))
                    }
                    Sense::Junk(junk) => {
                        census.junk.entry(Reason::of(junk)).or_default().add(written);
                        (NO_WORD, Role::Stop)
                    }
                    Sense::Number => (NO_WORD, Role::Stop),
                    Sense::Term(number) => {
                        self.count_spelling(&mut census.words, Some(&self.terms[number as usize]))
                    }
                    Sense::Form(_) => self
                        .count_spelling(&mut census.forms, self.glossary.spelled(written, buffer)),
                    Sense::New => self
                        .count_spelling(&mut census.words, self.glossary.spelled(written, buffer)),
                };

            let follows_word = text.get(last_end..word.span.start) == Some(" ");
            if !follows_word {
                last = [None; 2];
            }
            last_end = word.span.end;
            let is_content = role == Role::Content
                && written.len() > 1
                && written.starts_with(char::is_alphabetic);
            // "See Section" is no name: a common word has its capital for starting a sentence.
            let capitalised =
                written.starts_with(char::is_uppercase) && (follows_word || id >= GENERAL_ROWS);
            let link = Link { id, introduced, capitalised };
            introduced = matches!(role, Role::Introducer | Role::Article);
            if let (Role::Article, [Some(first), Some(second)]) = (role, last)
                && let Some(run) = census.runs.get_mut(&[first.id, second.id, NO_WORD])
                && (first.id >= GENERAL_ROWS || first.capitalised && second.capitalised)
            {
                run.takes_object = run.takes_object.saturating_add(1);
            }
            if let (true, Some(second)) = (is_content, last[1]) {
                census.count_run(&[second, link]);
                last[0].into_iter().for_each(|first| census.count_run(&[first, second, link]));
            }
            last = if is_content { [last[1], Some(link)] } else { [None; 2] };
        }
    }

    fn count_spelling(&self, counts: &mut Counts, spelling: Option<&str>) -> (u32, Role) {
        let Some(spelling) = spelling else { return (NO_WORD, Role::Stop) };
        count(counts, spelling);
        (unknown_id(spelling), if self.roles.is_empty() { Role::Stop } else { Role::Content })
    }
}

fn count(counts: &mut Counts, spelling: &str) {
    match counts.get_mut(spelling) {
        Some(count) => *count += 1,
        None => _ = counts.insert(spelling.into(), 1),
    }
}

impl Census {
    fn count_run(&mut self, links: &[Link]) {
        let key = std::array::from_fn(|index| links.get(index).map_or(NO_WORD, |link| link.id));
        let capitalised = links.iter().all(|link| link.capitalised);
        if key[0] < GENERAL_ROWS && !capitalised {
            return;
        }
        let found = Run {
            count: 1,
            introduced: links[0].introduced.into(),
            capitalised: capitalised.into(),
            takes_object: 0,
        };
        self.runs.entry(key).or_default().add(found);
    }

    fn absorb(&mut self, other: Self) {
        self.tokens += other.tokens;
        for (own, more) in [
            (&mut self.words, other.words),
            (&mut self.forms, other.forms),
            (&mut self.compounds, other.compounds),
        ] {
            add_all(own, more, |count, more| *count += more, |&count| count);
        }
        add_all(&mut self.runs, other.runs, Run::add, |run| run.count.into());

        self.rows.resize(self.rows.len().max(other.rows.len()), 0);
        self.rows
            .iter_mut()
            .zip(other.rows)
            .for_each(|(own, more)| *own = own.saturating_add(more));
        for (reason, more) in other.junk {
            let own = self.junk.entry(reason).or_default();
            own.count += more.count;
            own.examples.extend(more.examples);
            own.trim();
        }
    }
}

/// Past [`limits::COUNTED_WORDS`], the rarest are forgotten.
fn add_all<K: Hash + Eq, V: Default>(
    own: &mut HashMap<K, V>,
    mut more: HashMap<K, V>,
    add: fn(&mut V, V),
    count: fn(&V) -> u64,
) {
    if more.len() > own.len() {
        std::mem::swap(own, &mut more);
    }
    own.reserve(more.len() / 2);
    for (key, value) in more {
        add(own.entry(key).or_default(), value);
    }
    if own.len() > limits::COUNTED_WORDS {
        for floor in 1.. {
            own.retain(|_, value| count(value) > floor);
            if own.len() <= limits::COUNTED_WORDS / 2 {
                break;
            }
        }
    }
}

impl Run {
    fn add(&mut self, more: Self) {
        self.count = self.count.saturating_add(more.count);
        self.introduced = self.introduced.saturating_add(more.introduced);
        self.takes_object = self.takes_object.saturating_add(more.takes_object);
        self.capitalised = self.capitalised.saturating_add(more.capitalised);
    }
}

impl JunkFound {
    fn add(&mut self, written: &str) {
        self.count += 1;
        let hash = xxh3_64(written.as_bytes());
        let largest = self.examples.last_key_value().map_or(0, |(&largest, _)| largest);
        if self.examples.len() < EXAMPLES || hash < largest {
            self.examples
                .entry(hash)
                .or_insert_with(|| written.chars().take(EXAMPLE_CHARS).collect());
            self.trim();
        }
    }

    fn trim(&mut self) {
        while self.examples.len() > EXAMPLES {
            self.examples.pop_last();
        }
    }
}
