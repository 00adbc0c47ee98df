//! The neighbours of a word or a vector, among a space's words and a lexicon's.

use serde::Serialize;
use wug_core::Casing;
use wug_core::text::inflection::bases;

use crate::search::{Among, Neighbour, Query};
use crate::{Error, Lexicon, Result, Space, text};

/// Close spellings offered for an unknown word.
const SUGGESTIONS: usize = 5;

/// A known word with its neighbours.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Near {
    /// The word, as the space or the lexicon spells it.
    pub word: String,
    /// Its vector.
    pub vector: Vec<f32>,
    /// Its neighbours, nearest first.
    pub neighbours: Vec<Neighbour>,
}

impl Near {
    /// One that was found elsewhere, such as on a chip.
    pub fn new(word: String, vector: Vec<f32>, neighbours: Vec<Neighbour>) -> Self {
        Self { word, vector, neighbours }
    }
}

impl Space {
    /// The `count` words nearest to `vector`, other than `except`.
    ///
    /// A word in `lexicon` takes the place of the space's word of the same spelling.
    pub fn nearest(
        &self,
        lexicon: &Lexicon,
        vector: &[f32],
        except: &str,
        count: usize,
    ) -> Result<Vec<Neighbour>> {
        self.nearest_among(lexicon, vector, except, count, Among::All)
    }

    /// [`Space::nearest`], kept to known or to learned words.
    pub fn nearest_among(
        &self,
        lexicon: &Lexicon,
        vector: &[f32],
        except: &str,
        count: usize,
        among: Among,
    ) -> Result<Vec<Neighbour>> {
        let lexicon = lexicon.in_space(self)?;
        let query = Query { vector, except, count, among };
        let is_learned = |word: &str| lexicon.named(word).is_some();
        self.nearest_beside(&query, lexicon.similarities(vector), &is_learned)
    }

    /// The vector of `word` and its `count` neighbours. A regular inflection that is not known
    /// stands for its base. For an unknown word, the error suggests close spellings.
    ///
    /// ```
    /// let space = wug_runtime::Space::built_in()?;
    /// let near = space.near(&wug_runtime::Lexicon::new(&space), "violin", 5)?;
    /// assert!(near.neighbours.iter().any(|neighbour| neighbour.word == "cello"));
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn near(&self, lexicon: &Lexicon, word: &str, count: usize) -> Result<Near> {
        self.near_among(lexicon, word, count, Among::All)
    }

    /// [`Space::near`], with neighbours that are all known or all learned.
    pub fn near_among(
        &self,
        lexicon: &Lexicon,
        word: &str,
        count: usize,
        among: Among,
    ) -> Result<Near> {
        let lexicon = lexicon.in_space(self)?;
        let of_base = || bases(word.trim()).find_map(|base| self.look_up(&lexicon, &base));
        let Some(mut near) = self.look_up(&lexicon, word).or_else(of_base) else {
            let word = text::checked_word(word, Casing::Cased)?;
            return Err(self.unknown_word(&lexicon, &word));
        };
        near.neighbours = self.nearest_among(&lexicon, &near.vector, &near.word, count, among)?;
        Ok(near)
    }

    pub(crate) fn unknown_word(&self, lexicon: &Lexicon, word: &str) -> Error {
        Error::UnknownWord { word: word.into(), close: self.close_spellings(lexicon, word) }
    }

    /// A word of the lexicon or else of the space, with no neighbours yet.
    fn look_up(&self, lexicon: &Lexicon, word: &str) -> Option<Near> {
        if let Some(entry) = lexicon.get(word).filter(|entry| entry.has_vector()) {
            return Some(Near::new(entry.word.clone(), entry.vector.clone(), Vec::new()));
        }
        let row = self.find(word)?;
        Some(Near::new(self.view().word(row).into(), self.row_vector(row), Vec::new()))
    }

    /// The known words fewest edits away, and of those the most frequent.
    fn close_spellings(&self, lexicon: &Lexicon, word: &str) -> Vec<String> {
        let view = self.view();
        let word = word.to_lowercase();
        let length = word.chars().count();
        let most = (length / 3).clamp(1, 3);

        let learned = lexicon.entries().iter().filter(|entry| entry.has_vector());
        let mut close: Vec<_> = learned
            .map(|entry| entry.word.as_str())
            .chain((0..view.words() as u32).map(|row| view.word(row)))
            .filter(|known| known.chars().count().abs_diff(length) <= most)
            .map(|known| (strsim::osa_distance(&word, &known.to_lowercase()), known))
            .filter(|(edits, _)| *edits <= most)
            .collect();
        close.sort_by_key(|(edits, _)| *edits);
        close.dedup();
        close.into_iter().take(SUGGESTIONS).map(|(_, known)| known.into()).collect()
    }
}
