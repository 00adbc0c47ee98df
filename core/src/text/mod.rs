//! From raw text to the rows of a space.

mod case;
mod spelling;
mod tokens;

pub use spelling::{Spelling, fold, words};
pub use tokens::{Token, Tokens};
