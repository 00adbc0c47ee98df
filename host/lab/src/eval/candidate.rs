//! What a benchmark scores: one of wug's methods, or a researcher's own.

use std::sync::Arc;

use wug_core::{Random, kernel::dot};
use wug_runtime::{Error, Inferred, Learner, Lexicon, Method, Options, Passage, Result, Space};

use super::items::Item;
use super::lines::{SLOT, UNKNOWN_MARK};

type OwnMethod = dyn Fn(&str, &[String]) -> Result<Option<Vec<f32>>> + Send + Sync;

/// A way to give a new word a vector in a space. Any `&Learner` is one.
#[derive(Clone)]
pub struct Candidate {
    /// Beside an own method, it only gives the space and the seed.
    pub(crate) learner: Learner,
    own: Option<Arc<OwnMethod>>,
}

impl From<&Learner> for Candidate {
    fn from(learner: &Learner) -> Self {
        Self { learner: learner.clone(), own: None }
    }
}

impl Candidate {
    /// A method of your own. `seed` decides the benchmark's shuffles and samples.
    ///
    /// `method` gets the word, or a chimera's id, and the sentences with `___` in its place. It
    /// gives a vector in `space`, or `None` to skip the item.
    pub fn own(
        space: &Space,
        seed: u64,
        method: impl Fn(&str, &[String]) -> Result<Option<Vec<f32>>> + Send + Sync + 'static,
    ) -> Result<Self> {
        let learner = Learner::new(space, Options::new(Method::Sum))?.with_seed(seed);
        Ok(Self { learner, own: Some(Arc::new(method)) })
    }

    /// Vectors that were made elsewhere, each under its word or its chimera's id.
    pub fn from_vectors(space: &Space, seed: u64, vectors: Space) -> Result<Self> {
        Self::own(space, seed, move |name, _| Ok(vectors.vector(name)))
    }

    pub(crate) fn space(&self) -> &Space {
        self.learner.space()
    }

    /// Which of wug's methods it is, if any.
    pub(crate) fn method(&self) -> Option<Method> {
        self.own.is_none().then_some(self.learner.options().method)
    }

    /// A vector for `item` from these sentences, if they give one, and what one of wug's methods
    /// would keep of it.
    pub(super) fn learn(
        &self,
        Item { name, word, .. }: &Item,
        passages: &mut [Passage],
        lexicon: &Lexicon,
        random: &mut Random,
    ) -> Result<Option<(Vec<f32>, Option<Inferred>)>> {
        if passages.is_empty() {
            return Ok(None);
        }
        let Some(own) = &self.own else {
            let inferred = unless_unlearnable(self.learner.infer(word, passages, lexicon, random))?;
            return Ok(inferred.map(|it| (it.entry.vector.clone(), Some(it))));
        };

        let sentences: Vec<_> = passages.iter().map(|passage| self.blanked(passage)).collect();
        let Some(vector) = own(name, &sentences)? else { return Ok(None) };
        let fault = |cause| format!("the vector for \"{name}\" {cause}");
        let (found, wanted) = (vector.len(), lexicon.dimensions());
        if found != wanted {
            let cause = format!("has {found} dimensions, but the space has {wanted}");
            Err(Error::WrongSpace(fault(cause)))
        } else if !dot(&vector, &vector).is_finite() {
            Err(Error::Diverged(fault("holds a value that is too large, or not a number".into())))
        } else {
            Ok(Some((vector, None)))
        }
    }

    /// The sentence without the words whose rows the benchmark hides.
    fn blanked(&self, Passage { text, tokens, .. }: &Passage) -> String {
        let mut sentence = text.clone();
        for token in tokens.iter().rev() {
            if token.is_slot() {
                sentence.replace_range(token.span(), SLOT);
            } else if !token.is_known() && self.space().find(&text[token.span()]).is_some() {
                sentence.replace_range(token.span(), UNKNOWN_MARK);
            }
        }
        sentence
    }
}

/// `None` in place of an error that only means this item cannot be learned.
pub(crate) fn unless_unlearnable<T>(result: Result<T>) -> Result<Option<T>> {
    use wug_core::Error::{NoContext, NoSlot};
    match result {
        Err(Error::Core(NoContext | NoSlot) | Error::NoContext(_)) => Ok(None),
        result => result.map(Some),
    }
}
