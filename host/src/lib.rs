//! Learn what a new word means from as little as one sentence.
//!
//! A [`Space`] holds the known words and never changes. A [`Learner`] gives a new word a vector in
//! it, and a [`Lexicon`] keeps those. Spaces come from [`train`], [`import`], [`fit`] and [`prune`].
//!
//! ```
//! use wug::{Learner, Lexicon, Method, Options, Space};
//!
//! let space = Space::built_in()?;
//! let mut lexicon = Lexicon::new(&space);
//! let learner = Learner::new(&space, Options::new(Method::Wug))?;
//! learner.learn_into(&mut lexicon, "zorp", &["She played the zorp in a string quartet."])?;
//! let near = space.near(&lexicon, "zorp", 10)?;
//! assert!(near.neighbours.iter().any(|neighbour| neighbour.word == "violin"));
//! # Ok::<(), wug::Error>(())
//! ```

mod corpus;
mod error;
pub mod eval;
mod fetch;
mod files;
mod fit;
mod formats;
mod info;
mod language_model;
mod learn;
mod lexicon;
pub mod limits;
mod matrix;
mod near;
mod progress;
mod prune;
mod read;
mod reproduce;
mod sampler;
mod search;
mod space;
mod text;
mod train;

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod device;

pub use error::{Error, Result};
pub use files::read_words;
pub use fit::{FitOptions, fit};
pub use formats::{ExportOptions, Exported, Format, ImportOptions, export, import};
pub use info::{Info, Part};
pub use language_model::MaskedModel;
pub use learn::{ContextWord, Learned, Learner, SentenceReport, Substitute};
pub use lexicon::{Entry, Lexicon};
pub use near::{Near, Neighbour};
pub use progress::show_progress;
pub use prune::{PruneOptions, prune};
pub use read::{ReadOptions, Reading};
pub use search::Index;
pub use space::Space;
pub use train::{Model, TrainOptions, train};
pub use wug_core::{Arithmetic, Cwi, Encoding, Method, Options, TableKind};
