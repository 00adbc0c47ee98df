//! What the host does for each method, around the core's part of it.

use wug_core::Method;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(super) enum Handling {
    /// A network reads each sentence apart, and the evidence adds up and is then concluded. So that
    /// order cannot matter, its context is the space's words alone.
    Network,
    /// Each sentence gives a vector apart, and the vectors add up.
    Bag,
    /// The core reads all the sentences together.
    Core,
    /// The mean of what a language model makes of each sentence, mixed with so much of `isf`.
    LanguageModel { model: Model, isf_share: f32 },
}

/// Where a method's language model comes from, and what it gives.
#[derive(Clone, Copy, Debug)]
pub(super) enum Model {
    /// The space's context2vec, whose vectors lie among its own.
    Contexts,
    /// The space's context2vec, which names substitutes.
    Substitutes,
    /// A masked model that the caller gives.
    Masked,
}

impl Handling {
    pub fn of(method: Method) -> Result<Self> {
        let language_model = |model, isf_share| Self::LanguageModel { model, isf_share };
        Ok(match method {
            Method::Context2vec => language_model(Model::Contexts, 0.0),
            Method::Substitutes => language_model(Model::Substitutes, 0.0),
            Method::SubstitutesIsf => language_model(Model::Substitutes, 0.5),
            Method::MlmSubstitutes => language_model(Model::Masked, 0.0),
            _ if method.runs_language_model() => {
                return Err(Error::BadOption(format!("this wug has no model for {method}")));
            }
            _ if !method.adds_up() => Self::Core,
            _ if method.needs_slot() => Self::Network,
            _ => Self::Bag,
        })
    }

    pub fn takes_masked_model(self) -> bool {
        matches!(self, Self::Network | Self::LanguageModel { model: Model::Masked, .. })
    }
}
