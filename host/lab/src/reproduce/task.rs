//! The benchmarks and protocols that the report has a score for.

use std::fmt;

use self::Task::*;
use crate::eval::Measure::{self, MedianRank, Mrr, Spearman};

/// A benchmark under one protocol. The numbers are sentences for each word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

pub(super) const CHIMERAS: [Task; 3] = [Chimera(2), Chimera(4), Chimera(6)];
pub(super) const ALL_CHIMERAS: [Task; 3] = [AllChimeras(2), AllChimeras(4), AllChimeras(6)];
pub(super) const NATURAL: [Task; 2] = [Natural(1), Natural(4)];

/// Those of a published row.
pub(super) const ONE_SHOT: [Task; 4] = [Definitions, Chimera(2), Chimera(4), Chimera(6)];
pub(super) const INCREMENTAL: [Task; 4] =
    [DefinitionsInTurn, ChimeraInTurn(2), ChimeraInTurn(4), ChimeraInTurn(6)];

impl Task {
    /// The first is the one that claims are tested by.
    pub fn measures(self) -> &'static [Measure] {
        match self {
            Definitions | DefinitionsInTurn | Natural(_) => &[MedianRank, Mrr],
            _ => &[Spearman],
        }
    }

    /// The same benchmark, incremental.
    pub fn in_turn(self) -> Option<Self> {
        ONE_SHOT.iter().position(|&task| task == self).map(|at| INCREMENTAL[at])
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Definitions => write!(f, "definitions"),
            DefinitionsInTurn => write!(f, "incremental definitions"),
            Chimera(length) => write!(f, "chimera L{length}"),
            ChimeraInTurn(length) => write!(f, "incremental chimera L{length}"),
            AllChimeras(length) => write!(f, "all chimeras L{length}"),
            Natural(length) => write!(f, "natural-{length}"),
            Crw(count) => write!(f, "CRW from {count}"),
            Men => write!(f, "MEN"),
        }
    }
}

/// A figure that can be given for each method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Column(pub Task, pub Measure);

pub(super) fn columns(tasks: &[Task]) -> Vec<Column> {
    tasks.iter().flat_map(|&task| task.measures().iter().map(move |&by| Column(task, by))).collect()
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(task, Spearman) => write!(f, "{task}"),
            Self(task, measure) => write!(f, "{task}, {}", measure.name()),
        }
    }
}
