//! Which of an application's labels a request asks for, with which values, or why none.
//!
//! ```text
//! tokens -> phrase -> clauses -> nearest labels -> their examples, word by word -> slots
//! ```
//!
//! A label answers only if the clause's mood is one that its examples show, and fitted weights find
//! that it explains the clause's words and is not their opposite.

mod answer;
mod clauses;
mod commands;
mod describe;
mod features;
mod focus;
mod grammar;
mod markup;
mod matcher;
mod numbers;
mod phrase;
mod sameness;
mod slots;
mod tally;
mod things;
mod weigh;
mod weights;

pub use self::answer::{Finding, NoLabel};
pub use self::features::{Features, Weights};
pub use self::markup::{Marked, Unmarked, marked, unmarked};
pub use self::matcher::Matcher;
pub use self::sameness::signs;
