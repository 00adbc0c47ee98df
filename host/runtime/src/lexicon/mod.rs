//! The words that have been learned in one space, and their file.
//!
//! Nothing here learns. What needs a learner, such as merging, is in `editing`.

mod carry;
mod entry;
mod family;
mod file;
mod from_text;
mod lock;
mod notes;
mod origin;
mod records;
mod sentences;
mod summary;
mod taught;
mod version_1;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use wug_core::neighbours::learned_similarity;
use wug_core::{Casing, Meaning, OutputRow, Overlay, cosine};

pub(crate) use self::carry::CarryMap;
pub use self::entry::Entry;
pub(crate) use self::family::{Arrival, Family, families, relatives};
pub use self::file::LockedLexicon;
pub(crate) use self::from_text::{FromText, Induced};
pub(crate) use self::notes::{Change, Notes, Tombstones};
pub(crate) use self::origin::{Former, Inherited, Origin, Pooled, Sum};
pub(crate) use self::records::Records;
pub(crate) use self::sentences::{Contribution, Sentences};
pub use self::summary::Summary;
pub(crate) use self::taught::{Taught, needs_lexicon};
use crate::error::require;
use crate::{Result, Space, text};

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
#[derive(Clone, Debug)]
pub struct Lexicon {
    fingerprint: u64,
    dimensions: usize,
    entries: Vec<Entry>,
    overlay: BTreeMap<OutputRow, Vec<f32>>,
    /// The position of each entry by its word, and by each of its other forms.
    words: HashMap<String, u32>,
    forms: HashMap<String, u32>,
    /// The words that have been taught.
    taught: BTreeSet<String>,
    pub(crate) notes: Notes,
}

/// Two lexicons are equal if they hold the same, whatever has been taken back from them.
impl PartialEq for Lexicon {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
            && self.entries == other.entries
            && self.overlay == other.overlay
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
        Self {
            fingerprint,
            dimensions,
            entries: Vec::new(),
            overlay: BTreeMap::new(),
            words: HashMap::default(),
            forms: HashMap::default(),
            taught: BTreeSet::new(),
            notes: Notes::default(),
        }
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
        self.taught.iter().filter_map(|word| self.named(word))
    }

    /// The index among [`Lexicon::entries`] of the entry that [`Lexicon::get`] gives.
    pub fn position(&self, word: &str) -> Option<u32> {
        let find = |casing| self.spelled(&text::spelled(word, casing)?);
        find(Casing::Cased).or_else(|| find(Casing::Lower))
    }

    /// How many texts each word keeps when it next changes, if that was ever said.
    pub fn sentences_kept(&self) -> Option<usize> {
        self.notes.sentences_kept
    }

    /// Sets that, as [`Learner::with_sentences_kept`](crate::Learner::with_sentences_kept) does.
    pub fn set_sentences_kept(&mut self, most: Option<usize>) {
        self.notes.sentences_kept = most;
    }

    /// Keeps only the entries that `keep` accepts. Unlike forgotten ones, the others may come back in
    /// a merge.
    pub fn retain(&mut self, mut keep: impl FnMut(&Entry) -> bool) {
        let refused = (0..).zip(&self.entries).filter(|(_, entry)| !keep(entry));
        self.remove(&refused.map(|(position, _)| position).collect());
    }

    /// Adds `entry`, in place of any of the same word. Its output row starts at zero.
    pub fn insert(&mut self, entry: Entry) {
        let replaces = Vec::from_iter(self.named(&entry.word));
        self.revise([Revision { entry, replaces }]);
    }

    /// Puts each entry where the first that it replaces was, or else at the end. One that was
    /// taught nothing takes on what they were, so that no way of learning can lose a teaching.
    pub(crate) fn revise(&mut self, revisions: impl IntoIterator<Item = Revision>) {
        let mut absorbed = HashSet::default();
        for Revision { mut entry, mut replaces } in revisions {
            // No two entries may have one word.
            replaces.extend(self.named(&entry.word));
            if !entry.is_taught() {
                replaces.iter().for_each(|&position| entry.inherit_teaching(self.entry(position)));
            }
            replaces.iter().for_each(|&position| self.unlist(position));

            let end = self.entries.len() as u32;
            let position = replaces.iter().copied().min().unwrap_or(end);
            absorbed.extend(replaces);
            absorbed.remove(&position);

            self.notes.affirm(&entry);
            self.words.insert(entry.word.clone(), position);
            self.forms.extend(entry.forms().iter().map(|form| (form.clone(), position)));
            self.taught.extend(entry.is_taught().then(|| entry.word.clone()));
            match self.entries.get_mut(position as usize) {
                Some(old) => *old = entry,
                None => self.entries.push(entry),
            }
        }
        self.remove(&absorbed);
    }

    /// Adds an entry, or puts it in place of an earlier state of itself, whose output row it keeps.
    pub(crate) fn amend(&mut self, position: Option<u32>, entry: Entry) {
        let row = position.and_then(|at| self.overlay.remove_entry(&OutputRow::Learned(at)));
        self.revise([Revision { entry, replaces: Vec::from_iter(position) }]);
        self.amend_overlay(row);
    }

    /// Has the word's vector follow from its teaching again, when that is next honoured.
    pub(crate) fn retake_teaching(&mut self, position: u32) {
        self.entries[position as usize].taught.iter_mut().for_each(|taught| taught.stale = true);
    }

    /// Gives a taught word the vector and the confidence that follow from its teaching.
    pub(crate) fn conclude_taught(
        &mut self,
        position: u32,
        vector: Vec<f32>,
        confidence: Option<f32>,
    ) {
        let entry = &mut self.entries[position as usize];
        entry.vector = vector;
        entry.confidence = confidence;
        entry.taught.iter_mut().for_each(|taught| taught.stale = false);
        if entry.teaching().is_empty() {
            entry.taught = None;
            self.taught.remove(&entry.word);
        }
    }

    /// Takes an entry that is about to be replaced out of the indexes and the overlay.
    fn unlist(&mut self, position: u32) {
        let entry = &self.entries[position as usize];
        self.words.remove(&entry.word);
        self.taught.remove(&entry.word);
        for form in entry.forms() {
            if self.forms.get(form) == Some(&position) {
                self.forms.remove(form);
            }
        }
        self.overlay.remove(&OutputRow::Learned(position));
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
            index.retain(|_, position| {
                moved[*position as usize].map(|new| *position = new).is_some()
            });
        }
        self.taught.retain(|word| self.words.contains_key(word));
        self.notes.stale.retain(|word, _| self.words.contains_key(word));
        for (row, values) in self.overlay.split_off(&OutputRow::Learned(0)) {
            if let OutputRow::Learned(old) = row
                && let Some(&Some(new)) = moved.get(old as usize)
            {
                self.overlay.insert(OutputRow::Learned(new), values);
            }
        }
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

    /// Each word, and how near it is to `vector`.
    pub(crate) fn similarities(&self, vector: &[f32]) -> impl Iterator<Item = (&str, f32)> {
        self.entries.iter().filter(|entry| entry.has_vector()).map(|entry| {
            (&*entry.word, learned_similarity(cosine(vector, &entry.vector), entry.confidence))
        })
    }

    pub(crate) fn output_row(&self, row: OutputRow) -> Option<&Vec<f32>> {
        self.overlay.get(&row)
    }

    /// The changed output rows of the space's own words.
    pub(crate) fn space_output_rows(&self) -> impl Iterator<Item = (u32, &Vec<f32>)> {
        self.overlay.iter().map_while(|(row, values)| match row {
            OutputRow::Space(row) => Some((*row, values)),
            _ => None,
        })
    }

    /// The overlay, for a learner to change without touching the lexicon.
    pub(crate) fn draft_overlay(&self) -> DraftOverlay<'_> {
        DraftOverlay { lexicon: self, changed: HashMap::default() }
    }

    pub(crate) fn amend_overlay(&mut self, rows: impl IntoIterator<Item = (OutputRow, Vec<f32>)>) {
        self.overlay.extend(rows);
    }

    /// Whether every vector has the lexicon's length, which a file need not ensure.
    fn is_sound(&self) -> bool {
        let vectors = self.entries.iter().map(|entry| &entry.vector);
        let evidence = self.entries.iter().flat_map(|entry| entry.origin.all_evidence());
        let mut all = vectors.chain(evidence).chain(self.overlay.values());
        let mut inductions = self.entries.iter().filter_map(|entry| entry.origin.induced());
        all.all(|values| values.len() == self.dimensions)
            && inductions.all(|induced| induced.dimensions() == self.dimensions)
            && self.entries.iter().all(|entry| entry.untaught_vector().len() == self.dimensions)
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

pub(crate) type ChangedRows = HashMap<OutputRow, Vec<f32>>;

pub(crate) struct DraftOverlay<'a> {
    lexicon: &'a Lexicon,
    pub changed: ChangedRows,
}

impl Overlay for DraftOverlay<'_> {
    fn get(&self, row: OutputRow) -> Option<&[f32]> {
        self.changed.get(&row).or_else(|| self.lexicon.output_row(row)).map(Vec::as_slice)
    }

    fn put(&mut self, row: OutputRow, values: &[f32]) {
        self.changed.insert(row, values.to_vec());
    }
}
