//! What fitting the `wug` method needs, whichever network gives its evidence.

mod loss;
mod outcomes;
mod readout;
mod sampling;
mod settings;
mod targets;
mod teacher;
mod text;

pub(super) use self::loss::{Answer, sampled_softmax, squared_error};
pub(super) use self::outcomes::{Outcome, logistic_regression, words_ahead};
pub(super) use self::readout::{FittedReadout, HELD_OUT_SENTENCES, HeldOut, fit_readout};
pub(super) use self::sampling::{Sampling, most_occurrences, negative_weight};
pub(super) use self::settings::Settings;
pub(super) use self::targets::Targets;
pub(super) use self::teacher::Teacher;
pub(super) use self::text::Text;

/// Whether a section is one of the `wug` method's, under either network.
pub(super) fn is_of_a_network(tag: [u8; 4]) -> bool {
    tag.starts_with(b"WG")
}
