//! What a method's file says about it.

use super::setting::Setting::{self, *};
use super::setting::Settings;
use super::{Learner, SkipGram, Workspace};
use crate::{Error, Sentence, TableKind};

/// Behind a constant that is false, a method's code is left out of the program.
pub(super) const NONCE2VEC: bool = cfg!(feature = "nonce2vec");

/// What a method needs, and its code.
pub(super) struct Recipe {
    /// It must know where in a sentence the word stands.
    pub needs_slot: bool,
    /// Its sentences are measured first.
    pub uses_cwi: bool,
    /// It changes skip-gram output rows.
    pub takes_steps: bool,
    /// Its result depends on the seed.
    pub draws_at_random: bool,
    /// Its result for many sentences is the sum of those for each.
    pub adds_up: bool,
    /// How the tags of the sections that were fitted for it begin.
    pub fitted_sections: Option<[u8; 2]>,
    /// The options that it reads.
    pub settings: Settings,
    pub code: Code,
}

impl Recipe {
    /// A method that needs nothing but the meaning table, and reads no option.
    pub const fn of(code: Code) -> Self {
        Self {
            needs_slot: false,
            uses_cwi: false,
            takes_steps: false,
            draws_at_random: false,
            adds_up: false,
            fitted_sections: None,
            settings: Settings::of(&[]),
            code,
        }
    }

    /// A method that takes skip-gram steps around the slot.
    pub const fn stepping(learn: Learn) -> Self {
        let check =
            |learner: &Learner<'_>| learner.space.require(TableKind::SkipGramOutput).map(drop);
        let code = Code::Core(Routines { check, ..Routines::summing(learn) }).with_nonce2vec();
        Self { needs_slot: true, takes_steps: true, ..Self::of(code) }
            .reading(&[Alpha, MinAlpha, Negatives, Epochs])
            .drawing_at_random()
    }

    /// The same, reading these options too.
    pub const fn reading(self, settings: &[Setting]) -> Self {
        Self { settings: self.settings.with(settings), ..self }
    }

    pub const fn drawing_at_random(self) -> Self {
        Self { draws_at_random: true, ..self }
    }

    /// The same, for a method that chooses words by their CWI.
    pub const fn with_cwi(self) -> Self {
        Self { uses_cwi: true, code: self.code.with_nonce2vec(), ..self }.reading(&[
            Cwi,
            Arithmetic,
            CwiThreshold,
        ])
    }
}

/// Where a method's code is.
pub(super) enum Code {
    Core(Routines),
    /// Behind a feature that this build lacks.
    NotBuilt,
    /// In the host, which runs a language model for it.
    LanguageModel,
}

impl Code {
    /// A method that sums rows of the meaning table.
    pub const fn summing(learn: Learn) -> Self {
        Self::Core(Routines::summing(learn))
    }

    /// This code, if the feature `nonce2vec` is on.
    const fn with_nonce2vec(self) -> Self {
        if NONCE2VEC { self } else { Self::NotBuilt }
    }
}

/// Learns from checked sentences, into a vector of zeros.
type Learn =
    fn(&Learner<'_>, &mut [Sentence<'_>], &mut Workspace<'_>, &mut [f32]) -> Result<(), Error>;

pub(super) struct Routines {
    /// Refuses a space that lacks the method's tables.
    pub check: fn(&Learner<'_>) -> Result<(), Error>,
    /// The floats of scratch, measuring aside.
    pub scratch_len: fn(&Learner<'_>) -> usize,
    pub learn: Learn,
}

impl Routines {
    pub const fn summing(learn: Learn) -> Self {
        Self {
            check: |_| Ok(()),
            scratch_len: |learner| SkipGram::scratch_len(learner.space),
            learn,
        }
    }
}
