//! Each method's recipe, and the one match that finds it.

mod a_la_carte;
mod nonce2vec;
mod sums;
mod word2vec;
mod wug;

pub use self::wug::{Among, Conclusion, Heard};
use super::Setting;
use super::recipe::{Code, Recipe};
use crate::{Method, ModelId, Space};

/// Whether the papers' sums and `a-la-carte` are built. Release 1 had no feature for them, so every
/// build that it could name has them.
const BASELINES: bool =
    cfg!(any(feature = "baselines", feature = "pooling", not(feature = "recurrent")));

const NOT_BUILT: Recipe = Recipe::of(Code::NotBuilt);

/// The code of these is the host's. A masked model is no part of the space, and context2vec is.
const MASKED_MODEL: Recipe =
    Recipe { needs_slot: true, ..Recipe::of(Code::LanguageModel) }.reading(&[Setting::Center]);
const CONTEXT2VEC: Recipe = Recipe { fitted_sections: Some(*b"C2"), ..MASKED_MODEL };

impl Method {
    pub(super) const fn recipe(self) -> &'static Recipe {
        match self {
            Self::Sum
            | Self::SumRandom
            | Self::SumSelf
            | Self::Additive
            | Self::Isf
            | Self::ALaCarte
                if !BASELINES =>
            {
                &NOT_BUILT
            }
            Self::Sum => &sums::SUM,
            Self::SumRandom => &sums::SUM_RANDOM,
            Self::SumSelf => &sums::SUM_SELF,
            Self::SumCwi => &sums::SUM_CWI,
            Self::N2v => &nonce2vec::N2V,
            Self::N2vCwiInit => &nonce2vec::CWI_INIT,
            Self::N2vCwiAlpha => &nonce2vec::CWI_ALPHA,
            Self::Bag => &sums::BAG,
            Self::Additive => &sums::ADDITIVE,
            Self::Isf => &sums::ISF,
            Self::Word2vec => &word2vec::RECIPE,
            Self::ALaCarte => &a_la_carte::RECIPE,
            Self::Context2vec | Self::Substitutes | Self::SubstitutesIsf => &CONTEXT2VEC,
            Self::MlmSubstitutes => &MASKED_MODEL,
            Self::Wug => &wug::RECIPE,
        }
    }

    /// The best method that `space` has the tables for.
    pub fn default_for(space: &Space<'_>) -> Self {
        if wug::is_fitted(space) { Self::Wug } else { Self::Bag }
    }

    /// Whether the method computes CI and CWI.
    pub const fn uses_cwi(self) -> bool {
        self.recipe().uses_cwi
    }

    /// Whether the method takes skip-gram steps, and so needs that model's output table.
    pub const fn takes_steps(self) -> bool {
        self.recipe().takes_steps
    }

    /// Whether the method's result depends on the seed.
    pub const fn draws_at_random(self) -> bool {
        self.recipe().draws_at_random
    }

    /// Whether the method needs to know where in a sentence the word stands.
    pub const fn needs_slot(self) -> bool {
        self.recipe().needs_slot
    }

    /// Whether the method runs a neural language model, which only a host can do.
    pub const fn runs_language_model(self) -> bool {
        matches!(self.recipe().code, Code::LanguageModel)
    }

    /// Whether what the method learns from each sentence adds up, so that a word's
    /// [`WordState`](crate::WordState) can be refined and merged.
    pub const fn adds_up(self) -> bool {
        self.recipe().adds_up
    }

    /// Whether `setting` has any effect on the method.
    pub const fn uses(self, setting: Setting) -> bool {
        self.recipe().settings.contains(setting)
    }
}

impl ModelId {
    /// The model that `method` is in `space`: the two of them, and all that was fitted for it.
    pub fn of(space: &Space<'_>, method: Method) -> Self {
        Self::from_parts(space, method, method.recipe().fitted_sections)
    }
}
