//! What matching finds.

use core::ops::Range;

use super::features::Features;

/// Why a request has no label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum NoLabel {
    /// It forbids the action, or takes it back.
    Negated,
    /// It asks, and the label's examples do not.
    Question,
    /// It reports, and the label's examples do not.
    Statement,
    /// It has words that the label does not account for.
    Unexplained,
    /// No label is likely enough.
    Unsure,
    /// It holds several commands.
    Several,
}

impl NoLabel {
    /// The name that reports show.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Negated => "negated",
            Self::Question => "question",
            Self::Statement => "statement",
            Self::Unexplained => "unexplained",
            Self::Unsure => "unsure",
            Self::Several => "several",
        }
    }
}

/// A part of the answer to a request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Finding<'f> {
    /// A word that neither the space nor the lexicon knows, numbers aside.
    Unknown(&'f str),
    /// The label of something to be done. Its slots follow.
    Command(&'f str),
    /// A slot of the last command. If there was none, it is of the likeliest label, and asking for
    /// its value may make the request clear.
    Slot {
        /// Its name.
        slot: &'f str,
        /// A thing's value, or a number in digits. There is none for words that must be asked about.
        value: Option<&'f str>,
        /// The bytes of the request that say it.
        span: Range<usize>,
    },
    /// The next likeliest value of the last slot, which has none.
    Likely(&'f str),
    /// The labels that were weighed for one clause, with the evidence for each. Weights are
    /// fitted on these.
    Weighed {
        /// Their numbers.
        labels: &'f [u16],
        /// The evidence for each, in that order.
        features: &'f [Features],
    },
}

pub(super) type Report<'r> = &'r mut dyn FnMut(Finding<'_>);
