//! What is kept of a learned word, the same on a host, on a chip and in C.

mod hash;
mod model;
mod running_sum;
mod sentences;
mod state;
mod tombstones;

pub use self::model::ModelId;
pub use self::running_sum::RunningSum;
pub use self::sentences::{Place, SentenceHash};
pub use self::state::WordState;
pub use self::tombstones::{Fact, Tombstone, TombstoneList, Tombstones, tombstone_name};
