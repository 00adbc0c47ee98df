//! The first pass: counts a text's new words, its runs of words and its junk.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use wug_core::text::{Spelling, fold};
use xxhash_rust::xxh3::xxh3_64;

use super::Reading;
use super::passes::Text;
use super::report::EXAMPLES;
use super::table::{Table, Tally};
use crate::terms::{Kind, Reason, Scan, Vocabulary, Word};
use crate::{Result, Space, text};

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

/// The ids of two or three words with only spaces between them, of which none is a stop word.
pub(super) type Run = [u32; 3];

/// Ends a run of two words.
pub(super) const NO_WORD: u32 = u32::MAX;

pub(super) fn unknown_id(hash: u64) -> u32 {
    (hash as u32 | UNKNOWN).min(NO_WORD - 1)
}

pub(super) struct Census<'a> {
    pub space: &'a Space,
    /// The words and compounds that the space lacks, by the hashes of their spellings.
    pub unknown: Table<u64, Box<str>>,
    pub runs: Table<Run, ()>,
    /// The count and the role of each row.
    pub rows: Vec<u64>,
    roles: Vec<Role>,
    /// By the numbers that the vocabulary gives them.
    terms: &'a [String],
    finds_phrases: bool,
}

/// What one thread counts.
#[derive(Default)]
struct Local {
    tokens: u64,
    rows: Vec<u64>,
    junk: Junk,
}

/// Counts, with examples by their hashes. The smallest stay, so that the choice ignores order.
type Junk = BTreeMap<Reason, (u64, BTreeMap<u64, String>)>;

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Stop,
    Introducer,
    Article,
    Content,
}

/// A word, as a part of a run.
#[derive(Default)]
struct Link {
    id: u32,
    role: Role,
    /// Whether only a space parts it from the word before.
    follows: bool,
    capitalised: bool,
}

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

impl<'a> Census<'a> {
    pub fn new(space: &'a Space, terms: &'a [String], finds_phrases: bool) -> Self {
        let rows = vec![0; space.view().words()];
        let roles = roles(space);
        Self { space, unknown: Table::new(), runs: Table::new(), rows, roles, terms, finds_phrases }
    }

    /// Counts `text`. The tokens and the junk go into `reading`.
    pub fn count(&mut self, text: &Text, inflects: bool, reading: &mut Reading) -> Result<()> {
        let mut vocabulary = Vocabulary::new(self.space, inflects);
        for (number, term) in (0..).zip(self.terms) {
            vocabulary.add(term, Kind::Term(number), true);
        }
        let add = |local: &mut _, text: &str, scan: &Scan<'_>, _: &_| self.add(local, text, scan);
        let mut junk = Junk::new();
        for local in text.fold("counting", &vocabulary, add)? {
            reading.tokens += local.tokens;
            self.rows.iter_mut().zip(local.rows).for_each(|(count, more)| *count += more);
            for (reason, (count, examples)) in local.junk {
                junk.entry(reason).or_default().0 += count;
                junk.entry(reason).or_default().1.extend(examples);
            }
        }
        for (reason, (count, examples)) in junk {
            reading.pass_over(reason, count, examples.into_values());
        }
        reading.pass_over(Reason::TerminalCode, text.terminal_codes.load(Relaxed), None::<String>);
        Ok(())
    }

    fn add(&self, local: &mut Local, text: &str, scan: &Scan<'_>) {
        local.tokens += scan.words.len() as u64;
        local.rows.resize(self.rows.len(), 0);
        // Numbers are left out, since they are what varies in a footer.
        let is_word = |word: &&Word| !text[word.span.clone()].bytes().any(|c| c.is_ascii_digit());
        let words = scan.words.iter().filter(is_word);
        let bit = 1 << (words.fold(0, |sum: u64, word| sum.wrapping_add(word.hash)) >> 59);

        let mut links = Vec::with_capacity(scan.words.len());
        let mut phrases = scan.phrases.iter().peekable();
        let mut index = 0;
        let mut last_end = 0;
        while let Some(word) = scan.words.get(index) {
            let Some(phrase) = phrases.next_if(|phrase| phrase.words.start == index) else {
                let follows = text.get(last_end..word.span.start) == Some(" ");
                links.push(self.add_word(local, word, &text[word.span.clone()], follows));
                last_end = word.span.end;
                index += 1;
                continue;
            };
            let is_compound = phrase.kind == Kind::New && self.finds_phrases;
            if is_compound || matches!(phrase.kind, Kind::Term(_)) {
                let sentences = if is_compound { bit } else { 0 };
                self.add_unknown(&text[scan.span(&phrase.words)], phrase.kind, sentences);
            }
            links.push(Link::default());
            index = phrase.words.end;
        }
        if self.finds_phrases {
            (0..links.len()).for_each(|start| self.add_runs(&links, start, bit));
        }
    }

    fn add_word(&self, local: &mut Local, word: &Word, written: &str, follows: bool) -> Link {
        let (id, role) = match word.kind {
            Kind::Known(row) => {
                local.rows[row as usize] += 1;
                (row, self.roles[row as usize])
            }
            Kind::Junk(reason) => {
                let (count, examples) = local.junk.entry(reason).or_default();
                *count += 1;
                examples.insert(word.hash, written.chars().take(EXAMPLE_CHARS).collect());
                (examples.len() > EXAMPLES).then(|| examples.pop_last());
                return Link::default();
            }
            Kind::Number => return Link::default(),
            kind => (unknown_id(self.add_unknown(written, kind, 0)), Role::Content),
        };
        let is_slight = written.len() < 2 || !written.starts_with(char::is_alphabetic);
        let role = if role == Role::Content && is_slight { Role::Stop } else { role };
        // "See Section" is no name: a common word has its capital for starting a sentence.
        let capitalised =
            written.starts_with(char::is_uppercase) && (follows || id >= GENERAL_ROWS);
        Link { id, role, follows, capitalised }
    }

    /// Counts a word, or a compound in these `sentences`, and returns its spelling's hash.
    fn add_unknown(&self, written: &str, kind: Kind, sentences: u32) -> u64 {
        let buffer = &mut Spelling::new();
        let spelling = match kind {
            Kind::Term(number) => Some(&*self.terms[number as usize]),
            _ => fold(written, self.space.view().casing(), buffer),
        };
        let Some(spelling) = spelling else { return 0 };
        let hash = xxh3_64(spelling.as_bytes());
        let marked = matches!(kind, Kind::Form(_)).into();
        let tally = Tally { count: 1, marked, sentences, ..Tally::default() };
        self.unknown.add(hash, tally, spelling.into());
        hash
    }

    /// Counts the runs that begin at `start`.
    fn add_runs(&self, links: &[Link], start: usize, sentences: u32) {
        let first = &links[start];
        let mut run = [first.id, NO_WORD, NO_WORD];
        let mut capitalised = first.capitalised;
        for (last, link) in (1..3).zip(&links[start + 1..]) {
            capitalised &= link.capitalised;
            let is_run = first.role == Role::Content && link.role == Role::Content && link.follows;
            if !is_run || first.id < GENERAL_ROWS && !capitalised {
                return;
            }
            run[last] = link.id;
            let before = links[..start].last().map(|before| before.role);
            let introduced = matches!(before, Some(Role::Introducer | Role::Article)).into();
            let after = links.get(start + 2).filter(|after| last == 1 && after.follows);
            let takes_object = after.is_some_and(|after| after.role == Role::Article).into();
            let marked = capitalised.into();
            self.runs.add(run, Tally { count: 1, marked, introduced, takes_object, sentences }, ());
        }
    }
}
