//! What the core knows of the methods that run a language model. Their code is the host's.

use crate::learn::recipe::{Code, Recipe};
use crate::learn::setting::{Setting, Settings};

/// A masked model, which is no part of the space.
pub(super) const MASKED: Recipe = Recipe {
    needs_slot: true,
    settings: Settings::of(&[Setting::Center]),
    ..Recipe::of(Code::LanguageModel)
};

/// The space's context2vec network.
pub(super) const CONTEXT2VEC: Recipe = Recipe { fitted_sections: Some(*b"C2"), ..MASKED };
