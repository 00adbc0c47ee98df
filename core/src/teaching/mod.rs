//! What a person has taught about a word, and which words of an utterance are new.

mod listening;
mod meaning;
mod meant;
mod ruling_out;
mod stored;
#[cfg(test)]
mod tests;

pub use self::listening::{is_new_word, mask_digits};
pub use self::meant::MeantTokens;
pub use self::ruling_out::RuledOut;
pub use self::stored::{Correction, Teaching};
