//! An application's labels, from a few examples of each, and the one that fits a word or a request.
//!
//! An example and a question are both made into a short record. A label's score is a kernel ridge
//! regression over the examples nearest to the question, solved when it is asked. Nothing is trained,
//! so a chip can add an example at any time, and gives the labels that a host would.

mod compiled;
mod pick;
mod record;
pub(crate) mod requests;
mod scorer;
mod wording;

pub use self::compiled::CompiledLabels;
pub use self::pick::Sense;
use self::requests::Outline;
use self::scorer::Scorer;
pub use self::wording::Wording;
use crate::network::Encoder;
use crate::text::case;
use crate::{Arithmetic, Method, ModelId, Space};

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

    /// The tag of the section that its labels are compiled into.
    pub const fn tag(self) -> [u8; 4] {
        [*b"LBPK", *b"LBMT", *b"LBTH"][self as usize]
    }
}

/// One example of a label.
#[derive(Clone, Copy, Debug)]
pub struct Example<'e> {
    /// The label's number.
    pub label: u16,
    /// As it was written. It is empty if it was not kept, or not asked for.
    pub text: &'e str,
    /// What the space made of it.
    pub record: &'e [u8],
}

/// One task's labels, numbered from zero: in a host's memory, a space, or a chip's flash.
///
/// No visitor uses the store or the lexicon, so the two may share a buffer.
pub trait LabelStore {
    /// Passes each example to `visit`, in the same order each time. Its text need only be there
    /// `with_text`.
    fn examples(&self, with_text: bool, visit: &mut dyn FnMut(Example<'_>));

    /// Passes the name of a label to `take`.
    fn name(&self, label: u16, take: &mut dyn FnMut(&str));

    /// Passes `visit` each thing's `slot:value`, and a wording of it.
    fn things(&self, visit: &mut dyn FnMut(&str, &str));

    /// A store with memory to spare keeps what `parse` makes of the example at `place`, until its
    /// examples or things change.
    fn outline(&self, _place: usize, _parse: &mut dyn FnMut() -> Outline) -> Option<&Outline> {
        None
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
    name.chars().map(case::folded)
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
            Task::Pick => record::words(dimensions) * size_of::<u32>(),
            Task::Match => record::words(dimensions + units) * size_of::<u32>(),
            Task::Things => 0,
        }
    }

    /// The floats of scratch that describing or picking for a word needs.
    pub fn scratch_len(&self) -> usize {
        let reading = Encoder::of(self.space, self.arithmetic).map_or(0, |one| one.scratch_len());
        let describing = self.values() + reading.max(self.space.dimensions());
        describing.max(Scorer::scratch_len(self.values()))
    }

    /// How many values a record has.
    fn values(&self) -> usize {
        self.space.dimensions() + self.states
    }
}
