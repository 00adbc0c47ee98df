//! Neural language models, and the second-order contexts of Liu et al. 2019 that they give.

pub mod activation;
pub mod context2vec;
pub mod linear;
#[cfg_attr(not(feature = "mlm"), path = "masked/absent.rs")]
mod masked;
mod masked_model;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;
use wug_core::{Method, Neighbour, Token};
use xxhash_rust::xxh3::xxh3_64;

use self::context2vec::{Context2vec, Stored};
pub use self::masked_model::MaskedModel;
use crate::passage::{Guess, Passage, Source};
use crate::progress::ProgressBar;
use crate::{Error, Result, Space, text};

/// The substitutes of one slot: N in the paper.
pub(crate) const SUBSTITUTES: usize = 20;

/// Sentences that go through a model together.
const BATCH_SENTENCES: usize = 32;

/// A sentence's first slot.
struct Slot<'a> {
    passage: &'a Passage,
    position: usize,
    /// The word being learned, in lower case.
    word: String,
    space: &'a Space,
    hidden: &'a HiddenRows,
}

impl Slot<'_> {
    /// The text up to the slot.
    #[cfg(feature = "mlm")]
    fn before(&self) -> &str {
        &self.passage.text[..self.passage.tokens[self.position].span().start]
    }

    /// Whether the word at `row` may be a substitute.
    fn allows(&self, row: u32) -> bool {
        !self.hidden.rows.contains(&row) && self.space.view().word(row).to_lowercase() != self.word
    }
}

/// At most `most` of `length` places, with `position` as near their middle as may be.
fn window_around(position: usize, length: usize, most: usize) -> Range<usize> {
    let start = position.saturating_sub(most / 2).min(length.saturating_sub(most));
    start..length.min(start + most)
}

/// Rows that are never substitutes.
#[derive(Debug, Default)]
pub struct HiddenRows {
    rows: HashSet<u32>,
    digest: u64,
}

impl HiddenRows {
    /// Whether `row` is one.
    pub fn contains(&self, row: &u32) -> bool {
        self.rows.contains(row)
    }

    /// Hides these rows.
    pub fn new(rows: impl IntoIterator<Item = u32>) -> Self {
        let rows: HashSet<u32> = rows.into_iter().collect();
        Self { digest: rows.iter().fold(0, |all, row| all ^ xxh3_64(&row.to_le_bytes())), rows }
    }
}

enum Kind {
    Contexts(Context2vec),
    Substitutes(Context2vec),
    /// As Liu et al.'s code chooses and weights them, which is not quite as their paper says.
    LiuCode(Context2vec),
    Masked(MaskedModel, masked::Candidates),
    /// A masked model's own guesses, for the method `wug`.
    Predictions(MaskedModel),
}

/// A language model, ready to guess in one space.
pub struct Guesser {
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

    /// This guesser as Liu et al.'s code has it, if it gives context2vec's substitutes.
    pub fn as_in_liu_code(&self) -> Result<Option<Self>> {
        let Kind::Substitutes(_) = self.kind else { return Ok(None) };
        let kind = Kind::LiuCode(Context2vec::new(&self.space)?);
        Ok(Some(Self { space: self.space.clone(), kind }))
    }

    /// A masked model's own guesses for the method `wug`, and its substitutes for any other.
    pub fn masked(space: &Space, model: &MaskedModel, method: Method) -> Self {
        let kind = match method {
            Method::Wug => Kind::Predictions(model.clone()),
            _ => Kind::Masked(model.clone(), model.model.candidates_in(space)),
        };
        Self { kind, space: space.clone() }
    }

    /// The error for `mlm-substitutes` without a model.
    pub fn no_masked_model() -> Error {
        let build =
            if cfg!(feature = "mlm") { "" } else { "build wug with its feature `mlm`, then " };
        Error::BadOption(format!(
            "mlm-substitutes needs a masked language model: {build}give --mlm a model's folder or \
             Hugging Face name, such as FacebookAI/roberta-base"
        ))
    }

    /// Gives this model's guess to each passage that has a slot for its word.
    pub fn guess<'a>(
        &self,
        passages: impl Iterator<Item = (&'a str, &'a mut Passage)>,
        hidden: &HiddenRows,
        bar: Option<&ProgressBar>,
    ) -> Result<()> {
        let model = match &self.kind {
            Kind::Contexts(_) => 0,
            Kind::Substitutes(_) => 1,
            Kind::LiuCode(_) => 2,
            Kind::Masked(model, _) => model.identity(),
            Kind::Predictions(model) => !model.identity(),
        };
        let source = (model, hidden.digest);
        let mut due = Vec::new();
        for (word, passage) in passages {
            if !recall(passage, source)
                && let Some(position) = passage.tokens.iter().position(Token::is_slot)
            {
                due.push((word, position, passage));
            }
        }
        bar.inspect(|bar| bar.set_length(due.len() as u64));
        due.par_chunks_mut(BATCH_SENTENCES).try_for_each(|batch| {
            let slots = batch.iter().map(|&(word, position, ref passage)| Slot {
                passage,
                position,
                word: word.to_lowercase(),
                space: &self.space,
                hidden,
            });
            let guesses = self.guesses(source, &slots.collect::<Vec<_>>())?;
            for ((.., passage), guess) in batch.iter_mut().zip(guesses) {
                passage.other_guesses.extend(passage.guess.replace(Arc::new(guess)));
            }
            bar.inspect(|bar| bar.inc(batch.len() as u64));
            Ok(())
        })
    }

    fn guesses(&self, source: Source, slots: &[Slot<'_>]) -> Result<Vec<Guess>> {
        let found = match &self.kind {
            Kind::Contexts(model) => {
                let guess = |vector| Guess { source, vector, ..Guess::default() };
                return Ok(model.contexts(slots)?.into_iter().map(guess).collect());
            }
            Kind::Predictions(masked) => {
                let guess = |predictions| Guess { source, predictions, ..Guess::default() };
                return Ok(masked.model.predictions(slots)?.into_iter().map(guess).collect());
            }
            Kind::Substitutes(model) => model.substitutes(slots, |_| true)?,
            Kind::LiuCode(model) => {
                let mut found = model.substitutes(slots, |word| !text::is_stop_word(word))?;
                for substitute in found.iter_mut().flatten() {
                    substitute.similarity = (substitute.similarity + 1.0) / 2.0;
                }
                found
            }
            Kind::Masked(masked, candidates) => masked.model.substitutes(slots, candidates)?,
        };
        Ok(found.iter().map(|found| self.centroid(source, found)).collect())
    }

    /// Equations 1 and 2 of Liu et al.: the substitutes' vectors, weighted by normalised fitness.
    fn centroid(&self, source: Source, found: &[Neighbour]) -> Guess {
        // A cosine below zero would turn the weights inside out.
        let fitness = |substitute: &Neighbour| substitute.similarity.max(f32::EPSILON);
        let total: f32 = found.iter().map(fitness).sum();
        let substitutes: Vec<_> =
            found.iter().map(|substitute| (substitute.row, fitness(substitute) / total)).collect();
        let mut vector = vec![0.0; self.space.view().dimensions()];
        for &(row, weight) in &substitutes {
            self.space.view().meaning().add(row, weight, &mut vector);
        }
        Guess { source, vector, substitutes, predictions: Vec::new() }
    }
}

/// Whether `passage` has had a guess from `source`, which then becomes its current one.
fn recall(passage: &mut Passage, source: Source) -> bool {
    let Some(current) = &mut passage.guess else { return false };
    if let Some(other) = passage.other_guesses.iter_mut().find(|other| other.source == source) {
        std::mem::swap(current, other);
    }
    current.source == source
}
