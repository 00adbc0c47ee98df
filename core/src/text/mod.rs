//! From raw text to the rows of a space.

pub(crate) mod case;
mod classes;
pub mod inflection;
mod marks;
mod spelling;
mod tokens;

pub use marks::{Mark, Marks};
pub(crate) use spelling::is_word_char;
pub use spelling::{Spelling, fold, words};
pub(crate) use tokens::outline;
pub use tokens::{Token, Tokens};
