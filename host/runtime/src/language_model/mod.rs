//! Neural language models, and the second-order contexts of Liu et al. 2019 that they give.

pub mod activation;
pub mod context2vec;
#[cfg(feature = "mlm")]
mod masked;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;
use wug_core::{Method, Neighbour, Token};
use xxhash_rust::xxh3::xxh3_64;

use self::context2vec::{Context2vec, Stored};
use crate::passage::{Guess, Passage, Source};
use crate::progress::ProgressBar;
use crate::{Error, Result, Space, text};

/// The substitutes of one slot: N in the paper.
pub(crate) const SUBSTITUTES: usize = 20;

/// Sentences that go through a model together.
const BATCH_SENTENCES: usize = 32;

/// A model's way from slots to its guess for each.
type Guessing = Box<dyn Fn(&[Slot<'_>]) -> Result<Vec<Guess>> + Send + Sync>;

/// Makes a model ready for a space and a method.
type Preparing = dyn Fn(&Space, Method) -> Guessing + Send + Sync;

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

/// BERT, DistilBERT, RoBERTa or ModernBERT, for
/// [`Learner::with_masked_model`](crate::Learner::with_masked_model). Cloning one is cheap.
///
/// ```no_run
/// use wug_runtime::{Learner, MaskedModel, Method, Options, Space};
///
/// let model = MaskedModel::open("FacebookAI/roberta-base")?;
/// let learner = Learner::new(&Space::built_in()?, Options::new(Method::Wug))?;
/// let learned = learner.with_masked_model(&model).learn("zorp", &["She played the zorp."])?;
/// # Ok::<(), wug_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct MaskedModel {
    guessing: Arc<Preparing>,
    name: Arc<Path>,
    identity: u64,
}

impl MaskedModel {
    /// Loads a model from its folder, or by its Hugging Face name, which downloads it once.
    ///
    /// It fails unless the crate was built with the `mlm` feature.
    pub fn open(model: impl AsRef<Path>) -> Result<Self> {
        let _name = model.as_ref();
        #[cfg(feature = "mlm")]
        return masked::open(_name);
        #[cfg(not(feature = "mlm"))]
        Err(Error::request(
            "this wug was built without masked language models: build it again with its feature `mlm`",
        ))
    }

    /// A hash of the weights, the same wherever they were loaded from.
    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }
}

impl std::fmt::Debug for MaskedModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "MaskedModel({})", self.name.display())
    }
}

/// A language model, ready to guess in one space.
pub struct Guesser {
    /// Tells its guesses from other models': one of its constants, or a hash of a masked model.
    model: u64,
    guessing: Guessing,
    /// The space that its vectors lie in.
    pub space: Space,
}

impl std::fmt::Debug for Guesser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Guesser").finish_non_exhaustive()
    }
}

impl Guesser {
    const CONTEXTS: u64 = 0;
    const SUBSTITUTES: u64 = 1;
    const LIU_CODE: u64 = 2;

    /// Whether `space` holds the model of `method`, found without loading it.
    pub fn is_stored(space: &Space, method: Method) -> bool {
        method != Method::MlmSubstitutes && Stored::of(space.view()).is_ok()
    }

    /// The model of `method`, if it is one that spaces hold.
    pub fn stored(space: &Space, method: Method) -> Result<Option<Self>> {
        if matches!(method, Method::Substitutes | Method::SubstitutesIsf) {
            let model = Context2vec::new(space)?;
            let guessing: Guessing =
                Box::new(move |slots| Ok(centroids(slots, model.substitutes(slots, |_| true)?)));
            return Ok(Some(Self { model: Self::SUBSTITUTES, guessing, space: space.clone() }));
        }
        let Method::Context2vec = method else { return Ok(None) };
        let model = Context2vec::new(space)?;
        let space = model.target_space()?;
        let guess = |vector| Guess { vector, ..Guess::default() };
        let guessing: Guessing =
            Box::new(move |slots| Ok(model.contexts(slots)?.into_iter().map(guess).collect()));
        Ok(Some(Self { model: Self::CONTEXTS, guessing, space }))
    }

    /// This guesser as Liu et al.'s code has it, if it gives context2vec's substitutes. That chooses
    /// and weights them not quite as their paper says.
    pub fn as_in_liu_code(&self) -> Result<Option<Self>> {
        let Self::SUBSTITUTES = self.model else { return Ok(None) };
        let model = Context2vec::new(&self.space)?;
        let guessing: Guessing = Box::new(move |slots| {
            let mut found = model.substitutes(slots, |word| !text::is_stop_word(word))?;
            found
                .iter_mut()
                .flatten()
                .for_each(|one| one.similarity = (one.similarity + 1.0) / 2.0);
            Ok(centroids(slots, found))
        });
        Ok(Some(Self { model: Self::LIU_CODE, guessing, space: self.space.clone() }))
    }

    /// A masked model's own guesses for the method `wug`, and its substitutes for any other.
    pub fn masked(space: &Space, masked: &MaskedModel, method: Method) -> Self {
        let model = if method == Method::Wug { !masked.identity } else { masked.identity };
        Self { model, guessing: (masked.guessing)(space, method), space: space.clone() }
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
        let source = (self.model, hidden.digest);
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
            let guesses = (self.guessing)(&Vec::from_iter(slots))?;
            for ((.., passage), guess) in batch.iter_mut().zip(guesses) {
                let earlier = passage.guess.replace(Arc::new(Guess { source, ..guess }));
                passage.other_guesses.extend(earlier);
            }
            bar.inspect(|bar| bar.inc(batch.len() as u64));
            Ok(())
        })
    }
}

/// Equations 1 and 2 of Liu et al.: each slot's substitutes' vectors, weighted by normalised fitness.
fn centroids(slots: &[Slot<'_>], found: Vec<Vec<Neighbour>>) -> Vec<Guess> {
    // A cosine below zero would turn the weights inside out.
    let fitness = |substitute: &Neighbour| substitute.similarity.max(f32::EPSILON);
    let centroid = |(slot, found): (&Slot<'_>, Vec<Neighbour>)| {
        let meaning = slot.space.view().meaning();
        let total: f32 = found.iter().map(fitness).sum();
        let substitutes = Vec::from_iter(found.iter().map(|one| (one.row, fitness(one) / total)));
        let mut vector = vec![0.0; meaning.dimensions()];
        substitutes.iter().for_each(|&(row, weight)| meaning.add(row, weight, &mut vector));
        Guess { vector, substitutes, ..Guess::default() }
    };
    slots.iter().zip(found).map(centroid).collect()
}

/// Whether `passage` has had a guess from `source`, which then becomes its current one.
fn recall(passage: &mut Passage, source: Source) -> bool {
    let Some(current) = &mut passage.guess else { return false };
    if let Some(other) = passage.other_guesses.iter_mut().find(|other| other.source == source) {
        std::mem::swap(current, other);
    }
    current.source == source
}
