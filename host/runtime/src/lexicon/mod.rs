//! The words that have been learned in one space, and their file.
//!
//! Nothing here learns. What needs a learner, such as merging, is in `editing`. The types that
//! derive `Serialize` are stored as they are declared: a change needs a new version of the file.

mod entry;
mod family;
mod file;
mod from_text;
mod notes;
mod origin;
mod records;
mod sentences;
mod summary;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use wug_core::neighbours::learned_similarity;
use wug_core::{Casing, Meaning, OutputRow, Tombstone, cosine};

pub use self::entry::Entry;
use self::entry::Taught;
pub(crate) use self::entry::needs_lexicon;
pub(crate) use self::family::{Arrival, Family, families, relatives};
pub use self::file::LockedLexicon;
pub(crate) use self::from_text::{FromText, Induced};
pub(crate) use self::notes::{Change, Notes, Tombstones};
pub(crate) use self::origin::{Former, Inherited, Origin, Sum};
pub(crate) use self::records::Records;
pub(crate) use self::sentences::{Contribution, Sentences};
pub use self::summary::Summary;
use crate::{Result, Space, require, text};

/// Learned words with their sentences, and the output rows that Nonce2Vec changed in learning them.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// use wug_runtime::{Learner, Lexicon, Method, Options, Space};
///
/// let space = Space::built_in()?;
/// let learner = Learner::new(&space, Options::new(Method::Wug))?;
/// for sentence in ["She played the zorp.", "A zorp has four strings.", "She played the zorp."] {
///     Lexicon::update(path("words.lex"), &space, |lexicon| {
///         learner.learn_into(lexicon, "zorp", &[sentence])
///     })?;
/// }
/// assert_eq!(Lexicon::open_for(path("words.lex"), &space)?.entries()[0].sentences, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Lexicon {
    fingerprint: u64,
    dimensions: usize,
    /// The indexes follow a change of word, form or teaching only through [`Lexicon::revise`].
    pub(crate) entries: Vec<Entry>,
    /// Those of the space's own words. A learned word's is in its entry.
    pub(crate) output_rows: BTreeMap<u32, Vec<f32>>,
    pub(crate) notes: Notes,
    /// The position of each entry by its word, and by each of its other forms.
    words: HashMap<String, u32>,
    forms: HashMap<String, u32>,
    ever_taught: BTreeSet<String>,
}

/// Two lexicons are equal if they hold the same, whatever has been taken back from them.
impl PartialEq for Lexicon {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
            && self.entries == other.entries
            && self.output_rows == other.output_rows
    }
}

/// An entry, and the positions of those whose place it takes.
pub(crate) struct Revision {
    pub entry: Entry,
    pub replaces: Vec<u32>,
}

impl Lexicon {
    /// An empty lexicon for `space`.
    pub fn new(space: &Space) -> Self {
        Self::for_coordinates(space.view().fingerprint(), space.view().dimensions())
    }

    /// An empty lexicon for a space that is not at hand, such as a device's.
    pub fn for_coordinates(fingerprint: u64, dimensions: usize) -> Self {
        Self { fingerprint, dimensions, ..Self::default() }
    }

    /// The fingerprint of the space that the words were learned in.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The words, in the order in which they were first learned.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry of `word`, or of which it is one of the [forms](Entry::forms), however its accents
    /// are composed: as written, or else in lower case.
    pub fn get(&self, word: &str) -> Option<&Entry> {
        Some(self.entry(self.position(word)?))
    }

    /// The index among [`Lexicon::entries`] of the entry that [`Lexicon::get`] gives.
    pub fn position(&self, word: &str) -> Option<u32> {
        let find = |casing| self.spelled(&text::spelled(word, casing)?);
        find(Casing::Cased).or_else(|| find(Casing::Lower))
    }

    pub(crate) fn entry(&self, position: u32) -> &Entry {
        &self.entries[position as usize]
    }

    /// The position of the entry whose own word is spelled just so.
    pub(crate) fn named(&self, word: &str) -> Option<u32> {
        self.words.get(word).copied()
    }

    /// The same, or else that of the entry which has this form.
    pub(crate) fn spelled(&self, word: &str) -> Option<u32> {
        self.words.get(word).or_else(|| self.forms.get(word)).copied()
    }

    pub(crate) fn taught_positions(&self) -> impl Iterator<Item = u32> {
        let positions = self.ever_taught.iter().filter_map(|word| self.named(word));
        positions.filter(|&position| self.entry(position).is_taught())
    }

    /// How many texts each word keeps when it next changes, if that was ever said.
    pub fn sentences_kept(&self) -> Option<usize> {
        self.notes.sentences_kept
    }

    /// Sets that, as [`Learner::with_sentences_kept`](crate::Learner::with_sentences_kept) does.
    pub fn set_sentences_kept(&mut self, most: Option<usize>) {
        self.notes.sentences_kept = most;
    }

    /// What has been taken back from the word of `entry`, which this lexicon need not have.
    pub fn tombstones(&self, entry: &Entry) -> Vec<Tombstone> {
        self.notes.tombstones(entry).0
    }

    /// Adds what a device has taken back from the word whose [`wug_core::tombstone_name`] is `name`.
    pub fn add_tombstones(&mut self, name: &str, tombstones: &[Tombstone]) {
        self.notes.join(name, tombstones);
    }

    /// Whether the vector of `entry` has yet to follow from a change that was made without the space.
    pub fn is_stale(&self, entry: &Entry) -> bool {
        self.notes.stale.contains_key(&entry.word)
    }

    /// Keeps only the entries that `keep` accepts. Unlike forgotten ones, the others may come back in
    /// a merge.
    pub fn retain(&mut self, mut keep: impl FnMut(&Entry) -> bool) {
        let refused = (0..).zip(&self.entries).filter(|(_, entry)| !keep(entry));
        self.remove(&refused.map(|(position, _)| position).collect());
    }

    /// Adds `entry`, in place of any of the same word.
    pub fn insert(&mut self, entry: Entry) {
        self.revise([Revision { entry, replaces: Vec::new() }]);
    }

    /// Puts each entry where the first that it replaces was, or else at the end. One that was
    /// taught nothing takes on what they were, so that no way of learning can lose a teaching.
    pub(crate) fn revise(&mut self, revisions: impl IntoIterator<Item = Revision>) {
        let mut absorbed = HashSet::default();
        for Revision { mut entry, mut replaces } in revisions {
            // No two entries may have one word.
            replaces.extend(self.named(&entry.word));
            let inherits = !entry.is_taught();
            for &position in &replaces {
                let old = &self.entries[position as usize];
                if inherits {
                    entry.inherit_teaching(old);
                }
                self.words.remove(&old.word);
                for form in old.forms() {
                    if self.forms.get(form) == Some(&position) {
                        self.forms.remove(form);
                    }
                }
            }

            let position = replaces.iter().copied().min().unwrap_or(self.entries.len() as u32);
            absorbed.extend(replaces);
            absorbed.remove(&position);
            self.notes.affirm(&entry);
            self.words.insert(entry.word.clone(), position);
            self.forms.extend(entry.forms().iter().map(|form| (form.clone(), position)));
            self.ever_taught.extend(entry.is_taught().then(|| entry.word.clone()));
            match self.entries.get_mut(position as usize) {
                Some(old) => *old = entry,
                None => self.entries.push(entry),
            }
        }
        self.remove(&absorbed);
    }

    pub(crate) fn remove(&mut self, gone: &HashSet<u32>) {
        if gone.is_empty() {
            return;
        }
        let mut free = 0..;
        let positions = 0..self.entries.len() as u32;
        let moved: Vec<Option<u32>> =
            positions.map(|old| if gone.contains(&old) { None } else { free.next() }).collect();

        let mut stays = moved.iter().map(Option::is_some);
        self.entries.retain(|_| stays.next().unwrap_or(false));
        for index in [&mut self.words, &mut self.forms] {
            index.retain(|_, at| moved[*at as usize].map(|new| *at = new).is_some());
        }
        self.notes.stale.retain(|word, _| self.words.contains_key(word));
    }

    /// Whether the words lie among those of `space`.
    pub(crate) fn is_of(&self, space: &Space) -> bool {
        let view = space.view();
        self.fingerprint == view.fingerprint() && self.dimensions == view.dimensions()
    }

    /// Refuses a space other than the one that the words were learned in.
    pub(crate) fn check(&self, space: &Space) -> Result<()> {
        require!(
            self.is_of(space),
            WrongSpace,
            "the lexicon was learned in another space (fingerprint {:016x}, not {:016x}): \
             pass that one with --space, or move the words with `wug lexicon migrate`",
            self.fingerprint,
            space.view().fingerprint()
        );
        Ok(())
    }

    /// Whether every vector has the lexicon's length, which a file need not ensure.
    fn is_sound(&self) -> bool {
        self.entries.iter().all(|entry| entry.has_dimensions(self.dimensions))
            && self.output_rows.values().all(|row| row.len() == self.dimensions)
    }

    /// Each word, and how near it is to `vector`.
    pub(crate) fn similarities(&self, vector: &[f32]) -> impl Iterator<Item = (&str, f32)> {
        self.entries.iter().filter(|entry| entry.has_vector()).map(|entry| {
            (&*entry.word, learned_similarity(cosine(vector, &entry.vector), entry.confidence))
        })
    }

    pub(crate) fn output_row(&self, row: OutputRow) -> Option<&Vec<f32>> {
        match row {
            OutputRow::Space(row) => self.output_rows.get(&row),
            OutputRow::Learned(index) => self.entries.get(index as usize)?.output_row.as_ref(),
        }
    }

    pub(crate) fn set_output_rows(&mut self, rows: BTreeMap<OutputRow, Vec<f32>>) {
        for (row, values) in rows {
            match row {
                OutputRow::Space(row) => _ = self.output_rows.insert(row, values),
                OutputRow::Learned(index) => {
                    if let Some(entry) = self.entries.get_mut(index as usize) {
                        entry.output_row = Some(values);
                    }
                }
            }
        }
    }
}

impl wug_core::Lexicon for Lexicon {
    fn find(&self, word: &str) -> Option<u32> {
        self.spelled(word).filter(|&position| self.entry(position).has_vector())
    }

    fn meaning(&self, index: u32) -> Option<Meaning> {
        Meaning::from_stored(self.entries.get(index as usize)?.meaning()?)
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        let stored = self.entries.get(index as usize).map_or(&[][..], |entry| &entry.vector);
        vector.iter_mut().zip(stored).for_each(|(value, stored)| *value = *stored);
    }
}
