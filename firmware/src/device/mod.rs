//! The typed interface: all that a chip can do, over any NOR flash.

mod context;
mod draft;
mod editor;
#[cfg(feature = "teaching")]
mod eviction;
mod guessing;
#[cfg(feature = "labels")]
mod labels;
mod learning;
#[cfg(feature = "teaching")]
mod listening;
mod memory;
mod neighbours;
mod reading;
mod relearning;
mod state;
#[cfg(feature = "teaching")]
mod teaching;
mod words;

#[cfg(feature = "labels")]
pub use self::labels::{Choice, Question};
pub use self::learning::{Learned, Settings};
#[cfg(feature = "teaching")]
pub use self::listening::Listener;
pub use self::memory::{Buffers, Memory, floats_needed};
pub(crate) use self::reading::Measured;
pub use self::state::Device;
pub use self::words::Word;
