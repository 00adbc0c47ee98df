//! An application's labels, from a few examples of each, and the one that fits a word.
//!
//! An example and a question are both made into a short record. A label's score is a kernel ridge
//! regression over the examples nearest to the question, solved when it is asked. Nothing is trained,
//! so a chip can add an example at any time, and gives the labels that a host would.

mod chooser;
mod compiled;
mod picking;
mod record;
mod scale;
mod store;
mod wording;

pub(crate) use self::chooser::{Chooser, NEAREST_OF_A_LABEL};
pub use self::compiled::{CompiledHeader, CompiledLabels};
pub use self::picking::Sense;
use self::record::Layout;
pub(crate) use self::record::holds_word;
pub(crate) use self::scale::{is_synonym, synonym_cosine};
pub use self::store::{Example, LabelStore};
pub use self::wording::Wording;
pub(crate) use self::wording::word_weight;
use crate::network::Encoder;
use crate::text::case;
use crate::{Arithmetic, Error, Method, ModelId, Space};

/// Changes whenever the records of one space would.
const RECORD_VERSION: u64 = 1;

/// What is to be labelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Task {
    /// A word. Its examples are words, or sentences with a slot.
    Pick,
    /// A request. Its examples are requests.
    Match,
    /// The values of a request's slots. A label is `slot:value`, and its examples are its wordings.
    Things,
}

impl Task {
    /// The probability that a label needs, unless the caller asks for another.
    pub const fn default_threshold(self) -> f32 {
        match self {
            Self::Pick => 0.75,
            Self::Match | Self::Things => 0.5,
        }
    }

    /// The name that commands and reports use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Pick => "pick",
            Self::Match => "match",
            Self::Things => "things",
        }
    }
}

/// Whether two names are one label's, which they are if they differ only in case.
#[inline(never)]
pub fn is_same_label(first: &str, second: &str) -> bool {
    folded_label(first).eq(folded_label(second))
}

/// Whether a label's name is `slot:value`, as each of [`Task::Things`] must be.
pub fn is_thing_name(name: &str) -> bool {
    name.bytes().position(|byte| byte == b':').is_some_and(|at| at > 0 && at + 1 < name.len())
}

/// The letters that all the spellings of a label's name share.
pub fn folded_label(name: &str) -> impl Iterator<Item = char> {
    name.chars().map(|letter| if letter == 'ς' { 'σ' } else { case::lower(letter) })
}

/// Makes and compares the records of one task in one space.
#[derive(Clone, Copy)]
pub struct Labeller<'a> {
    space: &'a Space<'a>,
    task: Task,
    arithmetic: Arithmetic,
    /// How many states a request has. Only the recurrent network gives any.
    states: usize,
}

impl<'a> Labeller<'a> {
    /// Any space will do. One with the recurrent network also reads the order of a request's words.
    pub fn new(space: &'a Space<'a>, task: Task, arithmetic: Arithmetic) -> Self {
        let states = match (task, Encoder::of(space, arithmetic)) {
            (Task::Match, Ok(encoder)) => encoder.states_len(),
            _ => 0,
        };
        Self { space, task, arithmetic, states }
    }

    /// Names all that a record depends on. Records compare only under one identity. Things have
    /// none, and so serve in any space.
    pub fn model(&self) -> ModelId {
        if self.task == Task::Things {
            return ModelId::UNRECORDED;
        }
        ModelId::of(self.space, Method::Wug)
            .mixed_with(RECORD_VERSION << 32 | (self.states as u64) << 1 | self.task as u64)
    }

    /// The bytes of a record. A thing has none.
    pub fn record_len(&self) -> usize {
        Self::record_len_of(self.task, self.space.dimensions(), self.states)
    }

    /// The same in a space of so many `dimensions`, whose recurrent network has so many `units`.
    pub fn record_len_of(task: Task, dimensions: usize, units: usize) -> usize {
        match task {
            Task::Pick => Layout { values: dimensions }.bytes(),
            Task::Match => Layout { values: dimensions + units }.bytes(),
            Task::Things => 0,
        }
    }

    /// The floats of scratch that describing or picking for a word needs.
    pub fn scratch_len(&self) -> usize {
        let reading = self.encoder().map_or(0, |one| one.scratch_len());
        let describing = self.layout().values + reading.max(self.space.dimensions());
        describing.max(Chooser::scratch_len(self.layout()))
    }

    /// The labels that were compiled into the space for this task, if any were.
    ///
    /// [`Error::OtherModel`] if the space has changed since.
    pub fn compiled(&self) -> Result<Option<CompiledLabels<'a>>, Error> {
        let Some(labels) = CompiledLabels::of(self.space, self.task)? else { return Ok(None) };
        if labels.model() == self.model() { Ok(Some(labels)) } else { Err(Error::OtherModel) }
    }

    pub(crate) fn space(&self) -> &'a Space<'a> {
        self.space
    }

    pub(crate) fn encoder(&self) -> Result<Encoder<'a>, Error> {
        Encoder::of(self.space, self.arithmetic)
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout { values: self.space.dimensions() + self.states }
    }
}
