//! From tokens to a vector.

mod evidence;
mod method;
mod n2v;
mod options;
mod step;
mod sums;

use core::ops::Range;

pub use method::Method;
pub use n2v::decayed_rate;
pub use options::Options;
pub use step::SkipGram;
pub use sums::{bag_weight, keep_probability};

use crate::encoder::{Encoder, Readout};
use crate::space::format;
use crate::{
    Error, Lexicon, Overlay, Random, Space, Table, TableKind, Token, informativeness, limits,
};

// Behind a constant that is false, a method's code is left out of the program.
const ENCODER: bool = cfg!(feature = "encoder");
const NONCE2VEC: bool = cfg!(feature = "nonce2vec");

/// One sentence's tokens, and its CI once that has been measured.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sentence<'t> {
    /// The words, in order. A learner writes each one's CWI and weight here.
    pub tokens: &'t mut [Token],
    /// The context informativeness. While it is `Some`, it and the CWIs are not measured again.
    pub ci: Option<f32>,
}

impl<'t> Sentence<'t> {
    /// A sentence that has not been measured.
    pub fn new(tokens: &'t mut [Token]) -> Self {
        Self { tokens, ci: None }
    }

    /// Whether the word being learned stands anywhere in it.
    pub fn has_slot(&self) -> bool {
        self.tokens.iter().any(Token::is_slot)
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
        if options.method.runs_language_model() {
            return Err(Error::HostOnly(options.method));
        }
        let learner = Self { space, lexicon, options };
        if NONCE2VEC && options.method.takes_steps() {
            space.require(TableKind::SkipGramOutput)?;
        }
        if NONCE2VEC && options.method.uses_cwi() {
            informativeness::check(space)?;
        }
        if options.method == Method::ALaCarte {
            learner.a_la_carte_matrix()?;
        }
        if learner.encodes() {
            learner.encoder()?;
        }
        let built = match options.method {
            Method::Wug => ENCODER,
            method => NONCE2VEC || !(method.uses_cwi() || method.takes_steps()),
        };
        if built { Ok(learner) } else { Err(Error::NotBuilt(options.method)) }
    }

    /// The floats of scratch needed when the longest sentence has `words` words.
    pub fn scratch_len(&self, words: usize) -> usize {
        let Options { method, cwi, arithmetic, .. } = self.options;
        if let (Method::Wug, Ok(encoder)) = (method, self.encoder()) {
            return encoder.scratch_len().max(Readout::scratch_len(self.space.dimensions()));
        }
        let measuring = informativeness::scratch_len(self.space, words, cwi, arithmetic);
        let stepping = SkipGram::scratch_len(self.space);
        if method.uses_cwi() { measuring.max(stepping) } else { stepping }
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
    /// [`Learner::conclude`] finishes it.
    pub fn learn(
        &self,
        sentences: &mut [Sentence<'_>],
        workspace: &mut Workspace<'_>,
        vector: &mut [f32],
    ) -> Result<(), Error> {
        self.check(sentences, vector)?;
        let method = self.options.method;
        if NONCE2VEC && method.uses_cwi() {
            sentences
                .iter_mut()
                .try_for_each(|sentence| self.measure(sentence, workspace.scratch))?;
        }
        vector.fill(0.0);
        if self.encodes() {
            self.add_evidence(sentences, workspace.scratch, vector)?;
        } else if NONCE2VEC && method.takes_steps() {
            self.learn_by_steps(sentences, workspace, vector)?;
        } else {
            self.learn_by_sum(sentences, workspace, vector)?;
        }
        if crate::kernel::dot(vector, vector).is_finite() { Ok(()) } else { Err(Error::Diverged) }
    }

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

    fn encodes(&self) -> bool {
        ENCODER && self.options.method == Method::Wug
    }

    fn encoder(&self) -> Result<Encoder<'a>, Error> {
        Encoder::of(self.space, self.options.arithmetic)
    }

    fn a_la_carte_matrix(&self) -> Result<Table<'a>, Error> {
        let matrix = self.space.tagged_table(format::A_LA_CARTE);
        matrix.ok_or(Error::NotFitted(Method::ALaCarte))
    }

    /// A learned word that the corpus lacks counts as rare as a word can be.
    fn frequency(&self, token: &Token) -> f32 {
        token.row().map_or(0.0, |row| self.space.frequency(row))
    }
}

/// The positions within `reach` of `slot`, in a sentence of `length` words.
pub fn slot_window(slot: usize, reach: usize, length: usize) -> Range<usize> {
    slot.saturating_sub(reach)..length.min(slot.saturating_add(reach).saturating_add(1))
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
