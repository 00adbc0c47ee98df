//! From tokens to a vector.

mod options;
mod papers;
mod steps;
mod wug;

pub use self::options::{Options, Setting};
pub use self::papers::keep_probability;
pub use self::steps::{SkipGram, decayed_rate};
pub use self::wug::{Among, Conclusion, Heard};
use crate::{
    Error, Lexicon, Method, ModelId, Overlay, Random, Sentence, Space, TableKind, Token, WordState,
    informativeness, limits, network,
};

/// Behind a constant that is false, a method's code is left out of the program.
const NONCE2VEC: bool = cfg!(feature = "nonce2vec");

impl Method {
    /// The best method that `space` has the tables for.
    pub fn default_for(space: &Space<'_>) -> Self {
        if space.section(network::READOUT).is_some() { Self::Wug } else { Self::Bag }
    }
}

/// What a learner changes as it works.
#[non_exhaustive]
pub struct Workspace<'w> {
    /// Takes the output rows that skip-gram steps change.
    pub overlay: &'w mut dyn Overlay,
    /// Decides subsampling and negatives.
    pub random: &'w mut Random,
    /// At least [`Learner::scratch_len`] floats, of any value.
    pub scratch: &'w mut [f32],
}

impl<'w> Workspace<'w> {
    /// Gathers the caller's memory.
    pub fn new(
        overlay: &'w mut dyn Overlay,
        random: &'w mut Random,
        scratch: &'w mut [f32],
    ) -> Self {
        Self { overlay, random, scratch }
    }
}

/// Learns words in one space by one method.
#[derive(Clone, Copy)]
pub struct Learner<'a> {
    space: &'a Space<'a>,
    lexicon: &'a dyn Lexicon,
    options: Options,
}

impl<'a> Learner<'a> {
    /// Checks the options, and that the space has the tables which their method needs.
    pub fn new(
        space: &'a Space<'a>,
        lexicon: &'a dyn Lexicon,
        options: Options,
    ) -> Result<Self, Error> {
        options.check()?;
        Self::with_usual_numbers(space, lexicon, options)
    }

    /// [`Learner::new`] for options whose numbers are all [`Options::new`]'s, which need no check.
    pub fn with_usual_numbers(
        space: &'a Space<'a>,
        lexicon: &'a dyn Lexicon,
        options: Options,
    ) -> Result<Self, Error> {
        let learner = Self { space, lexicon, options };
        match options.method {
            Method::Wug if network::IS_BUILT => learner.check_network()?,
            method if method.runs_language_model() => return Err(Error::HostOnly(method)),
            method if !papers::is_built(method) => return Err(Error::NotBuilt(method)),
            method if method.takes_steps() => _ = space.require(TableKind::SkipGramOutput)?,
            Method::ALaCarte => _ = learner.fitted_matrix()?,
            _ => {}
        }
        if NONCE2VEC && options.method.uses_cwi() {
            informativeness::check(space)?;
        }
        Ok(learner)
    }

    /// The model whose evidence this learner gives.
    pub fn model(&self) -> ModelId {
        ModelId::of(self.space, self.options.method)
    }

    /// The floats of scratch needed when the longest sentence has `words` words.
    pub fn scratch_len(&self, words: usize) -> usize {
        let Options { method, cwi, arithmetic, .. } = self.options;
        let needed = match method {
            Method::Wug if network::IS_BUILT => self.network_scratch_len(),
            _ if NONCE2VEC && method.uses_cwi() => {
                informativeness::scratch_len(self.space, words, cwi, arithmetic)
            }
            _ => 0,
        };
        needed.max(2 * self.space.dimensions())
    }

    /// Gives `sentence` its CI and each token its CWI, unless it has them.
    pub fn measure(&self, sentence: &mut Sentence<'_>, scratch: &mut [f32]) -> Result<(), Error> {
        if sentence.ci.is_some() {
            return Ok(());
        }
        let Options { cwi, arithmetic, .. } = self.options;
        informativeness::measure(self.space, sentence, cwi, arithmetic, scratch)
    }

    /// Learns a word from `sentences` into `vector`, and records each token's weight.
    ///
    /// [`Method::Wug`] gives evidence, which points the right way and adds up over calls.
    /// [`Learner::guess`] finishes it.
    pub fn learn(
        &self,
        sentences: &mut [Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        let method = self.options.method;
        self.check(sentences, vector)?;
        if NONCE2VEC && method.uses_cwi() {
            sentences.iter_mut().try_for_each(|one| self.measure(one, workspace.scratch))?;
        }

        vector.fill(0.0);
        if network::IS_BUILT && method == Method::Wug {
            self.encode(sentences, workspace, vector)?;
        } else if NONCE2VEC && method.takes_steps() {
            self.take_steps(sentences, workspace, vector)?;
        } else {
            self.sum(sentences, workspace, vector)?;
        }
        if crate::kernel::dot(vector, vector).is_finite() { Ok(()) } else { Err(Error::Diverged) }
    }

    /// Adds one sentence to a word's state, and says whether it counted: see [`WordState::add`].
    ///
    /// `spare` is as long as a vector, and is overwritten.
    pub fn refine<S: AsRef<[f32]> + AsMut<[f32]>>(
        &self,
        state: &mut WordState<S>,
        sentence: &mut Sentence<'_>,
        workspace: &mut Workspace<'_>,
        spare: &mut [f32],
    ) -> Result<bool, Error> {
        match self.learn(core::slice::from_mut(sentence), workspace, spare) {
            Ok(()) => state.add(self.model(), sentence.tokens, spare),
            Err(Error::NoSlot | Error::NoContext) => Ok(false),
            Err(error) => Err(error),
        }
    }

    // Its frame would else stay on a chip's stack while the network runs.
    #[inline(never)]
    fn check(&self, sentences: &[Sentence<'_>], vector: &[f32]) -> Result<(), Error> {
        if vector.len() != self.space.dimensions() {
            Err(Error::Dimensions)
        } else if sentences.iter().any(|sentence| sentence.tokens.len() > limits::SENTENCE_WORDS) {
            Err(Error::SentenceTooLong)
        } else if self.options.method.needs_slot() && !sentences.iter().any(Sentence::has_slot) {
            Err(Error::NoSlot)
        } else if !tokens(sentences).any(Token::is_known) {
            Err(Error::NoContext)
        } else {
            Ok(())
        }
    }
}

fn tokens<'s>(sentences: &'s [Sentence<'_>]) -> impl Iterator<Item = &'s Token> {
    sentences.iter().flat_map(|sentence| &*sentence.tokens)
}

/// Gives every known word the weight that `weigh` says, and the others none.
fn set_weights(sentences: &mut [Sentence<'_>], weigh: &mut dyn FnMut(&Token) -> f32) {
    for token in sentences.iter_mut().flat_map(|sentence| &mut *sentence.tokens) {
        token.weight = if token.is_known() { weigh(token) } else { 0.0 };
    }
}
