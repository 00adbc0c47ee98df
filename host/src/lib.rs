//! Learn what a new word means from as little as one sentence.

mod corpus;
mod error;
mod files;
pub mod limits;
mod progress;
mod sampler;
mod space;
mod text;
mod train;

#[doc(hidden)]
pub mod cli;

pub use error::{Error, Result};
pub use files::read_words;
pub use progress::show_progress;
pub use space::Space;
pub use train::{Model, TrainOptions, train};
pub use wug_core::{Arithmetic, Cwi, Encoding, Method, Options};
