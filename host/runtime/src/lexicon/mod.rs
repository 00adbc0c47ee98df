//! The words that have been learned in one space.

mod file;
mod merge;

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use wug_core::{Casing, Method, OutputRow, Overlay};

use crate::error::require;
use crate::{Result, Space, text};

/// One learned word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The word, cased as its space's words are.
    pub word: String,
    /// How it was learned.
    pub method: Method,
    /// How many sentences it was learned from.
    pub sentences: u64,
    /// Its vector.
    pub vector: Vec<f32>,
    /// From 0 to 1, for the methods that give one.
    pub confidence: Option<f32>,
    #[doc(hidden)]
    pub evidence: Option<Evidence>,
}

/// The running state of a word that `wug` learned. Its vector follows from this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Evidence {
    /// Over all of its sentences.
    pub sum: Vec<f32>,
    pub spelling: bool,
}

impl Entry {
    #[doc(hidden)]
    pub fn new(word: String, method: Method, sentences: u64, vector: Vec<f32>) -> Self {
        Self { word, method, sentences, vector, confidence: None, evidence: None }
    }

    /// What more sentences would add to, if the word was learned by `method` and that has a sum.
    #[doc(hidden)]
    pub fn running_sum(&self, method: Method) -> Option<&[f32]> {
        match self.method {
            own if own != method => None,
            Method::Bag => Some(&self.vector),
            _ => Some(&self.evidence.as_ref()?.sum),
        }
    }
}

/// Learned words, and the output rows that Nonce2Vec changed in learning them.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// use wug_runtime::{Learner, Lexicon, Method, Options, Space};
///
/// let space = Space::built_in()?;
/// let learner = Learner::new(&space, Options::new(Method::Wug))?;
/// for sentence in ["She played the zorp.", "A zorp has four strings."] {
///     Lexicon::update(path("words.lex"), &space, |lexicon| {
///         learner.learn_into(lexicon, "zorp", &[sentence])
///     })?;
/// }
/// assert_eq!(Lexicon::open_for(path("words.lex"), &space)?.entries()[0].sentences, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lexicon {
    fingerprint: u64,
    dimensions: usize,
    entries: Vec<Entry>,
    overlay: BTreeMap<OutputRow, Vec<f32>>,
    index: HashMap<String, u32>,
}

impl Lexicon {
    /// An empty lexicon for `space`.
    pub fn new(space: &Space) -> Self {
        Self::for_coordinates(space.view().fingerprint(), space.view().dimensions())
    }

    #[doc(hidden)]
    pub fn for_coordinates(fingerprint: u64, dimensions: usize) -> Self {
        Self {
            fingerprint,
            dimensions,
            entries: Vec::new(),
            overlay: BTreeMap::new(),
            index: HashMap::default(),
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

    /// The entry of `word`, however its accents are composed: as written, or else in lower case.
    pub fn get(&self, word: &str) -> Option<&Entry> {
        self.entries.get(self.position(word)? as usize)
    }

    #[doc(hidden)]
    pub fn exactly(&self, word: &str) -> Option<&Entry> {
        self.entries.get(*self.index.get(word)? as usize)
    }

    #[doc(hidden)]
    pub fn position(&self, word: &str) -> Option<u32> {
        let find = |casing| self.index.get(&text::spelled(word, casing)?).copied();
        find(Casing::Cased).or_else(|| find(Casing::Lower))
    }

    /// Removes `word`, and says whether it was there.
    pub fn forget(&mut self, word: &str) -> bool {
        let Some(gone) = self.position(word).map(|index| self.entries[index as usize].word.clone())
        else {
            return false;
        };
        self.retain(|entry| entry.word != gone);
        true
    }

    /// Keeps only the entries that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&Entry) -> bool) {
        for (old, entry) in (0..).zip(std::mem::take(&mut self.entries)) {
            let output = self.overlay.remove(&OutputRow::Learned(old));
            if keep(&entry) {
                let new = OutputRow::Learned(self.entries.len() as u32);
                self.overlay.extend(output.map(|output| (new, output)));
                self.entries.push(entry);
            }
        }
        self.reindex();
    }

    /// Adds `entry`, in place of any of the same spelling. Its output row starts at zero.
    #[doc(hidden)]
    pub fn insert(&mut self, entry: Entry) {
        match self.index.get(&entry.word) {
            Some(&index) => {
                self.overlay.remove(&OutputRow::Learned(index));
                self.entries[index as usize] = entry;
            }
            None => {
                self.index.insert(entry.word.clone(), self.entries.len() as u32);
                self.entries.push(entry);
            }
        }
    }

    /// Refuses a space other than the one that the words were learned in.
    #[doc(hidden)]
    pub fn check(&self, space: &Space) -> Result<()> {
        let view = space.view();
        require!(
            self.fingerprint == view.fingerprint() && self.dimensions == view.dimensions(),
            WrongSpace,
            "the lexicon was learned in another space (fingerprint {:016x}, not {:016x}): \
             pass that one with --space, or start a new lexicon",
            self.fingerprint,
            view.fingerprint()
        );
        Ok(())
    }

    /// The overlay, for a learner to change without touching the lexicon.
    #[doc(hidden)]
    pub fn draft_overlay(&self) -> DraftOverlay<'_> {
        DraftOverlay { lexicon: self, changed: HashMap::default() }
    }

    #[doc(hidden)]
    pub fn amend_overlay(&mut self, changed: ChangedRows) {
        self.overlay.extend(changed);
    }

    fn reindex(&mut self) {
        self.index = self.entries.iter().map(|entry| entry.word.clone()).zip(0..).collect();
    }
}

impl wug_core::Lexicon for Lexicon {
    fn find(&self, word: &str) -> Option<u32> {
        self.index.get(word).copied()
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        let stored = self.entries.get(index as usize).map_or(&[][..], |entry| &entry.vector);
        vector.iter_mut().zip(stored).for_each(|(value, stored)| *value = *stored);
    }
}

#[doc(hidden)]
pub type ChangedRows = HashMap<OutputRow, Vec<f32>>;

#[doc(hidden)]
pub struct DraftOverlay<'a> {
    lexicon: &'a Lexicon,
    pub changed: ChangedRows,
}

impl Overlay for DraftOverlay<'_> {
    fn get(&self, row: OutputRow) -> Option<&[f32]> {
        self.changed.get(&row).or_else(|| self.lexicon.overlay.get(&row)).map(Vec::as_slice)
    }

    fn put(&mut self, row: OutputRow, values: &[f32]) {
        self.changed.insert(row, values.to_vec());
    }
}
