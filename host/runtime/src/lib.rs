//! Using a word space: open it, learn new words in it, keep them, and search.
//!
//! This is all that a program needs to learn words. The `wug` crate adds the making and the judging
//! of spaces.
//!
//! ```
//! use wug_runtime::{Learner, Lexicon, Method, Options, Space};
//!
//! let space = Space::built_in()?;
//! let mut lexicon = Lexicon::new(&space);
//! let learner = Learner::new(&space, Options::new(Method::Wug))?;
//! learner.learn_into(&mut lexicon, "zorp", &["She played the zorp in a string quartet."])?;
//! let near = space.near(&lexicon, "zorp", 10)?;
//! assert!(near.neighbours.iter().any(|neighbour| neighbour.word == "violin"));
//! # Ok::<(), wug_runtime::Error>(())
//! ```

mod error;
mod info;
mod labels;
mod language_model;
mod learn;
mod lexicon;
pub mod limits;
mod near;
mod passage;
mod read;
mod search;
mod space;
mod study;
mod terms;
mod unused;
mod upkeep;

#[doc(hidden)]
pub mod files;
#[cfg(feature = "download")]
#[doc(hidden)]
pub mod http;
#[doc(hidden)]
pub mod matrix;
#[doc(hidden)]
pub mod progress;
#[doc(hidden)]
pub mod text;

pub use error::{Error, Result};
pub use files::read_words;
pub use info::{Info, Part};
pub use labels::{Choice, Columns, Command, Example, Examples, Labels, Matched, Picked, Slot};
pub use language_model::MaskedModel;
pub use learn::{ContextWord, Guess, Learned, Learner, SentenceReport, Substitute};
pub use lexicon::{Entry, Lexicon};
pub use near::Near;
pub use progress::show_progress;
pub use read::{OtherSense, PassedOver, ReadOptions, Reading, Reason, read_terms};
pub use search::{Among, Index, Neighbour};
pub use space::Space;
pub use upkeep::{Answer, LeftBehind, Listened, Migration, Reread, Shown, WordSense};
pub use wug_core::{Arithmetic, Cwi, Encoding, Method, NoLabel, Options, TableKind, Task};

/// Shared by wug's own crates, like everything hidden from these docs. Any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::labels::{CompiledSize, compiled_rows, recompiled};
    pub use crate::language_model::{activation, context2vec, linear};
    pub use crate::learn::{Inferred, TrigramIndex};
    pub use crate::lexicon::{LockedLexicon, Remembered, Summary};
    pub use crate::passage::Passage;
    pub use crate::space::{Draft, Section, Vocabulary, decoded, decoded_rows, map, vectors};
    pub use crate::unused::unused_options;
}
