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

mod editing;
mod error;
mod induction;
mod info;
pub mod labels;
pub mod language_model;
mod learn;
mod lexicon;
pub mod limits;
mod near;
mod passage;
mod read;
mod search;
pub mod space;
mod terms;

pub mod files;
#[cfg(feature = "download")]
pub mod http;
pub mod matrix;
pub mod progress;
pub mod text;

pub use editing::{Answer, LeftBehind, Listened, Migration, Reread, Shown, WordSense, corrections};
pub use error::{Error, Result};
pub use files::read_words;
pub use info::{Info, Part};
pub use labels::{Choice, Columns, Command, Example, Examples, Labels, Matched, Picked, Slot};
pub use language_model::MaskedModel;
pub use learn::{ContextWord, Guess, Learned, Learner, SentenceReport, Substitute};
pub use learn::{Inferred, TrigramIndex, unused_options};
pub use lexicon::{Entry, Lexicon, LockedLexicon, Summary};
pub use near::Near;
pub use passage::Passage;
pub use progress::show_progress;
pub use read::{DOCUMENT_MARK, OtherSense, PassedOver, ReadOptions, Reading, Reason, read_terms};
pub use search::{Among, Neighbour};
pub use space::Space;
pub use wug_core::{Arithmetic, Cwi, Encoding, Method, NoLabel, Options, TableKind, Task};
