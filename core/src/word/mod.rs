//! What is kept of a learned word, the same on a host, on a chip and in C.

mod hash;
mod model;
mod sentences;
mod state;

pub use self::model::ModelId;
pub use self::sentences::{Place, SentenceHash};
pub use self::state::WordState;
