//! What a person has taught about a word, and which words of an utterance are new.

mod meaning;
mod meant;
mod ruling_out;
mod stored;
#[cfg(test)]
mod tests;

pub use self::meant::{MeantTokens, is_new_word};
pub use self::ruling_out::RuledOut;
pub use self::stored::{Correction, Teaching};
