//! Neural language models, and the second-order contexts of Liu et al. 2019 that they give.

pub(crate) mod activation;
pub(crate) mod context2vec;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;
use wug_core::{Method, Neighbour, Token};
use xxhash_rust::xxh3::xxh3_64;

use self::context2vec::{Context2vec, Stored};
use crate::learn::Passage;
use crate::{Error, Result, Space};

/// The substitutes of one slot: N in the paper.
const SUBSTITUTES: usize = 20;

/// Sentences that go through a model together.
const BATCH_SENTENCES: usize = 64;

/// What a language model made of one sentence.
pub(crate) struct Guess {
    /// Stands for the model and the hidden rows, so that another learner does not reuse the guess.
    source: (u64, u64),
    /// The substitutes' centroid, not centred; or context2vec's context vector.
    pub vector: Vec<f32>,
    /// Rows, best first, with weights that sum to one.
    pub substitutes: Vec<(u32, f32)>,
}

/// A sentence's first slot.
struct Slot<'a> {
    passage: &'a Passage,
    position: usize,
}

impl Slot<'_> {
    /// At most `most` tokens, with the slot as near their middle as the sentence allows.
    fn window(&self, most: usize) -> Range<usize> {
        window_around(self.position, self.passage.tokens.len(), most)
    }
}

fn window_around(position: usize, length: usize, most: usize) -> Range<usize> {
    let start = position.saturating_sub(most / 2).min(length.saturating_sub(most));
    start..length.min(start + most)
}

/// Rows that are never substitutes.
#[derive(Debug, Default)]
pub(crate) struct HiddenRows {
    rows: HashSet<u32>,
    digest: u64,
}

impl HiddenRows {
    pub fn contains(&self, row: &u32) -> bool {
        self.rows.contains(row)
    }

    pub fn new(rows: impl IntoIterator<Item = u32>) -> Self {
        let rows: HashSet<u32> = rows.into_iter().collect();
        Self { digest: rows.iter().fold(0, |all, row| all ^ xxh3_64(&row.to_le_bytes())), rows }
    }
}

enum Kind {
    Contexts(Context2vec),
    Substitutes(Context2vec),
}

/// A language model, ready to guess in one space.
pub(crate) struct Guesser {
    kind: Kind,
    /// The space that its vectors lie in.
    pub space: Space,
}

impl std::fmt::Debug for Guesser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Guesser").finish_non_exhaustive()
    }
}

impl Guesser {
    /// Whether `space` holds the model of `method`, found without loading it.
    pub fn is_stored(space: &Space, method: Method) -> bool {
        method != Method::MlmSubstitutes && Stored::of(space).is_ok()
    }

    /// The model of `method`, if it is one that spaces hold.
    pub fn stored(space: &Space, method: Method) -> Result<Option<Self>> {
        Ok(match method {
            Method::Context2vec => {
                let model = Context2vec::new(space)?;
                Some(Self { space: model.target_space()?, kind: Kind::Contexts(model) })
            }
            Method::Substitutes | Method::SubstitutesIsf => {
                let kind = Kind::Substitutes(Context2vec::new(space)?);
                Some(Self { space: space.clone(), kind })
            }
            _ => None,
        })
    }

    pub fn no_masked_model() -> Error {
        Error::request("mlm-substitutes needs a masked language model")
    }

    /// Gives a guess to each passage that has a slot, unless it has this one's already.
    pub fn guess(&self, word: &str, hidden: &HiddenRows, passages: &mut [Passage]) -> Result<()> {
        let model = match self.kind {
            Kind::Contexts(_) => 0,
            Kind::Substitutes(_) => 1,
        };
        let source = (model, hidden.digest);
        let is_due = |passage: &&mut Passage| {
            passage.guess.as_ref().is_none_or(|guess| guess.source != source) && passage.has_slot()
        };
        let mut due: Vec<&mut Passage> = passages.iter_mut().filter(is_due).collect();
        if due.is_empty() {
            return Ok(());
        }
        let word = word.to_lowercase();
        let allow =
            |row| !hidden.rows.contains(&row) && self.space.view().word(row).to_lowercase() != word;
        due.par_chunks_mut(BATCH_SENTENCES).try_for_each(|batch| {
            let slots = batch.iter().filter_map(|passage| {
                Some(Slot { passage, position: passage.tokens.iter().position(Token::is_slot)? })
            });
            let slots: Vec<Slot<'_>> = slots.collect();
            let centroids = |found: Vec<Vec<Neighbour>>| {
                found.iter().map(|found| self.centroid(source, found)).collect()
            };
            let guesses: Vec<Guess> = match &self.kind {
                Kind::Contexts(model) => {
                    let guess = |vector| Guess { source, vector, substitutes: Vec::new() };
                    model.contexts(&slots)?.into_iter().map(guess).collect()
                }
                Kind::Substitutes(model) => centroids(model.substitutes(&slots, &allow)?),
            };
            for (passage, guess) in batch.iter_mut().zip(guesses) {
                passage.guess = Some(Arc::new(guess));
            }
            Ok(())
        })
    }

    /// Equations 1 and 2 of Liu et al.: the substitutes' vectors, weighted by normalised fitness.
    fn centroid(&self, source: (u64, u64), found: &[Neighbour]) -> Guess {
        // A cosine below zero would turn the weights inside out.
        let fitness = |substitute: &Neighbour| substitute.similarity.max(f32::EPSILON);
        let total: f32 = found.iter().map(fitness).sum();
        let substitutes: Vec<_> =
            found.iter().map(|substitute| (substitute.row, fitness(substitute) / total)).collect();
        let mut vector = vec![0.0; self.space.view().dimensions()];
        for &(row, weight) in &substitutes {
            self.space.view().meaning().add(row, weight, &mut vector);
        }
        Guess { source, vector, substitutes }
    }
}
