//! Learn what a new word means from as little as one sentence.
//!
//! A [`Space`] holds the known words and never changes. A [`Learner`] gives a new word a vector in
//! it, and a [`Lexicon`] keeps those. Spaces come from [`train`], [`import`], [`fit`] and [`prune`].
//!
//! A program that only learns words can depend on `wug-runtime` instead, which builds sooner.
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

pub mod cli;
pub mod device;

#[doc(inline)]
pub use wug_build::{
    ExportOptions, Exported, FitOptions, Format, ImportOptions, Model, PruneOptions, ReviewFormat,
    ReviewOptions, TrainOptions, carry, carry_all, export, fit, import, prune, review, train,
};
#[doc(inline)]
pub use wug_lab::eval;
#[doc(inline)]
pub use wug_runtime::{
    Among, Answer, Arithmetic, Choice, Columns, Command, ContextWord, Cwi, Encoding, Entry, Error,
    Example, Examples, Guess, Info, Labels, Learned, Learner, LeftBehind, Lexicon, Listened,
    MaskedModel, Matched, Method, Migration, Near, Neighbour, NoLabel, Options, OtherSense, Part,
    PassedOver, Picked, ReadOptions, Reading, Reason, Reread, Result, SentenceReport, Shown, Slot,
    Space, Substitute, TableKind, Task, WordSense, limits, read_terms, read_words, show_progress,
};
