//! Nearest neighbours among a space's words and a lexicon's.

use serde::Serialize;
use wug_core::{Casing, Lexicon as _, cosine};

use crate::{Error, Lexicon, Result, Space, text};

/// Close spellings offered for an unknown word.
const SUGGESTIONS: usize = 5;

/// A word, and its cosine with a query.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// The word.
    pub word: String,
    /// The cosine.
    pub similarity: f32,
}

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

impl Neighbour {
    #[doc(hidden)]
    pub fn new(word: String, similarity: f32) -> Self {
        Self { word, similarity }
    }
}

impl Near {
    #[doc(hidden)]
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
        lexicon.check(self)?;
        let view = self.view();
        let allow = |row| view.word(row) != except && lexicon.find(view.word(row)).is_none();
        if vector.len() != view.dimensions() {
            return Err(wug_core::Error::Dimensions.into());
        }
        let rows = self.nearest_rows(vector, count, &allow)?.concat();

        let mut found: Vec<_> =
            rows.iter().map(|found| (view.word(found.row), found.similarity)).collect();
        let learned = lexicon.entries().iter().filter(|entry| entry.word != except);
        found.extend(learned.map(|entry| (entry.word.as_str(), cosine(vector, &entry.vector))));
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let named = |(word, similarity): (&str, f32)| Neighbour { word: word.into(), similarity };
        Ok(found.into_iter().take(count).map(named).collect())
    }

    /// The vector of `word` and its `count` neighbours. For an unknown word, the error suggests
    /// close spellings.
    ///
    /// ```
    /// let space = wug_runtime::Space::built_in()?;
    /// let near = space.near(&wug_runtime::Lexicon::new(&space), "violin", 5)?;
    /// assert!(near.neighbours.iter().any(|neighbour| neighbour.word == "cello"));
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn near(&self, lexicon: &Lexicon, word: &str, count: usize) -> Result<Near> {
        let (word, vector) = match (lexicon.get(word), self.find(word)) {
            (Some(entry), _) => (entry.word.clone(), entry.vector.clone()),
            (None, Some(row)) => (self.view().word(row).into(), self.row_vector(row)),
            (None, None) => {
                let word = text::checked_word(word, Casing::Cased)?;
                return Err(Error::UnknownWord {
                    close: self.close_spellings(lexicon, &word),
                    word,
                });
            }
        };
        Ok(Near { neighbours: self.nearest(lexicon, &vector, &word, count)?, word, vector })
    }

    /// The known words fewest edits away, and of those the most frequent.
    fn close_spellings(&self, lexicon: &Lexicon, word: &str) -> Vec<String> {
        let (view, word) = (self.view(), word.to_lowercase());
        let length = word.chars().count();
        let most = (length / 3).clamp(1, 3);
        let learned = lexicon.entries().iter().map(|entry| entry.word.as_str());
        let mut close: Vec<_> = learned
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
