//! The benchmarks and protocols that the report has a score for.

use std::fmt;

use crate::eval::Measure;

/// The sentences of a chimera in each of its conditions.
pub(super) const LENGTHS: [usize; 3] = [2, 4, 6];

/// A benchmark under one protocol. The numbers are sentences for each word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    Definitions,
    DefinitionsInTurn,
    /// The 110 items that both papers use.
    Chimera(usize),
    ChimeraInTurn(usize),
    AllChimeras(usize),
    Natural(usize),
    Crw(usize),
    Men,
}

impl Task {
    pub fn measure(self) -> Measure {
        match self {
            Self::Definitions | Self::DefinitionsInTurn | Self::Natural(_) => Measure::MedianRank,
            _ => Measure::Spearman,
        }
    }

    /// The benchmark's name, for what does not depend on CRW's number of contexts.
    pub fn benchmark(self) -> String {
        if matches!(self, Self::Crw(_)) { "CRW".into() } else { self.to_string() }
    }

    /// The same benchmark, incremental.
    pub fn in_turn(self) -> Option<Self> {
        match self {
            Self::Definitions => Some(Self::DefinitionsInTurn),
            Self::Chimera(length) => Some(Self::ChimeraInTurn(length)),
            _ => None,
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Definitions => write!(f, "definitions"),
            Self::DefinitionsInTurn => write!(f, "incremental definitions"),
            Self::Chimera(length) => write!(f, "chimera L{length}"),
            Self::ChimeraInTurn(length) => write!(f, "incremental chimera L{length}"),
            Self::AllChimeras(length) => write!(f, "all chimeras L{length}"),
            Self::Natural(length) => write!(f, "natural-{length}"),
            Self::Crw(count) => write!(f, "CRW from {count}"),
            Self::Men => write!(f, "MEN"),
        }
    }
}
