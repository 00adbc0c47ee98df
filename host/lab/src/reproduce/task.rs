//! The benchmarks and protocols that the report has a score for.

use std::fmt;

use crate::eval::Measure::{self, MedianRank, Mrr, Spearman};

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
    Kinds,
}

/// A figure that can be given for each method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Column {
    pub task: Task,
    pub measure: Measure,
}

/// The five figures of a published row.
pub(super) const ONE_SHOT: [Column; 5] = [
    Task::Definitions.by(MedianRank),
    Task::Definitions.by(Mrr),
    Task::Chimera(2).by(Spearman),
    Task::Chimera(4).by(Spearman),
    Task::Chimera(6).by(Spearman),
];

pub(super) const INCREMENTAL: [Column; 5] = [
    Task::DefinitionsInTurn.by(MedianRank),
    Task::DefinitionsInTurn.by(Mrr),
    Task::ChimeraInTurn(2).by(Spearman),
    Task::ChimeraInTurn(4).by(Spearman),
    Task::ChimeraInTurn(6).by(Spearman),
];

impl Task {
    pub const fn by(self, measure: Measure) -> Column {
        Column { task: self, measure }
    }

    pub fn measure(self) -> Measure {
        match self {
            Self::Definitions | Self::DefinitionsInTurn | Self::Natural(_) => MedianRank,
            _ => Spearman,
        }
    }

    pub fn is_incremental(self) -> bool {
        matches!(self, Self::DefinitionsInTurn | Self::ChimeraInTurn(_))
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
            Self::Kinds => write!(f, "kinds"),
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.measure {
            Spearman => write!(f, "{}", self.task),
            measure => write!(f, "{}, {}", self.task, measure.name()),
        }
    }
}
