//! The `wug` method's encoder: a network that reads a sentence and says what belongs in its slot.
//!
//! Its output is evidence: the dot product with a word's unit vector is that word's log-odds of
//! filling the slot. So the evidence of several sentences adds up, in any order.
//!
//! A space names its network's version. Each is a module, and only this file tells them apart.

pub mod forms;
pub mod guesses;
pub mod input;
mod layers;
mod lookalikes;
pub mod pooling;
mod readout;
pub mod recurrent;

pub(crate) use layers::take;
pub use layers::{activate, activate_residual};
pub use lookalikes::{LOOKALIKE_FEATURES, Lookalike, Spelled, for_each_trigram};
pub use readout::{CONFIDENCE_FEATURES, FULL_LEAN, READOUT, Readout, SPELLING_HEADS};

use self::input::REACH;
use self::pooling::Pooling;
use self::recurrent::Recurrent;
use crate::sentence::slot_window;
use crate::space::format::Tag;
use crate::{Arithmetic, Error, Lexicon, Method, Space, Token};

/// A `u32`: the network's version. A space without it has the first.
pub const VERSION: Tag = *b"WGVN";

/// The version of the network that `space` has, or would have.
pub fn version(space: &Space<'_>) -> u32 {
    let stored = space.section(VERSION).and_then(|bytes| bytes.first_chunk());
    stored.map_or(pooling::VERSION, |bytes| u32::from_le_bytes(*bytes))
}

/// A space's fitted network.
#[derive(Clone, Copy)]
pub(crate) enum Encoder<'a> {
    Pooling(Pooling<'a>),
    Recurrent(Recurrent<'a>),
}

// Behind a constant that is false, a network's code is left out of the program.
pub(crate) const POOLING: bool = cfg!(feature = "pooling");
pub(crate) const RECURRENT: bool = cfg!(feature = "recurrent");

impl<'a> Encoder<'a> {
    pub fn of(space: &'a Space<'a>, arithmetic: Arithmetic) -> Result<Self, Error> {
        Readout::of(space)?;
        match version(space) {
            pooling::VERSION if POOLING => Pooling::of(space, arithmetic).map(Self::Pooling),
            recurrent::VERSION if RECURRENT => {
                Recurrent::of(space, arithmetic).map(Self::Recurrent)
            }
            pooling::VERSION | recurrent::VERSION => Err(Error::NotBuilt(Method::Wug)),
            newer => Err(Error::Version(newer)),
        }
    }

    pub fn scratch_len(&self) -> usize {
        match self {
            Self::Pooling(network) if POOLING => network.scratch_len(),
            Self::Recurrent(network) if RECURRENT => network.scratch_len(),
            _ => 0,
        }
    }

    /// How many values [`Encoder::add_states`] gives. The pooling network has none.
    pub fn states_len(&self) -> usize {
        match self {
            Self::Recurrent(network) if RECURRENT => network.units,
            _ => 0,
        }
    }

    /// Adds to `sums` the network's states after each of a whole sentence's words.
    pub fn add_states(
        &self,
        lexicon: &dyn Lexicon,
        tokens: &[Token],
        scratch: &mut [f32],
        sums: &mut [f32],
    ) -> Result<(), Error> {
        match self {
            Self::Recurrent(network) if RECURRENT => {
                network.add_states(lexicon, tokens, scratch, sums)
            }
            _ => Ok(()),
        }
    }

    /// Adds a sentence's evidence to `evidence`: the mean over its slots, since they share words.
    /// Each token's weight becomes how much of it was copied.
    pub fn add_sentence(
        &self,
        tokens: &mut [Token],
        scratch: &mut [f32],
        evidence: &mut [f32],
    ) -> Result<(), Error> {
        let scratch = scratch.get_mut(..self.scratch_len()).ok_or(Error::Scratch)?;
        let share = (tokens.iter().filter(|token| token.is_slot()).count() as f32).recip();
        tokens.iter_mut().for_each(|token| token.weight = 0.0);

        for slot in 0..tokens.len() {
            if tokens[slot].is_slot() {
                let window = slot_window(slot, REACH, tokens.len());
                let slot = slot - window.start;
                let window = &mut tokens[window];
                scratch.fill(0.0);
                match self {
                    Self::Pooling(network) if POOLING => {
                        network.add_slot(window, slot, share, scratch, evidence)
                    }
                    Self::Recurrent(network) if RECURRENT => {
                        network.add_slot(window, slot, share, scratch, evidence)
                    }
                    _ => Err(Error::NotBuilt(Method::Wug)),
                }?;
            }
        }
        Ok(())
    }
}

/// Whether either of the `wug` method's networks is built.
pub const IS_BUILT: bool = POOLING || RECURRENT;
