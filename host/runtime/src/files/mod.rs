//! Reading files as users save them, and writing them so that nothing is lost.

mod chunks;
mod counts;
mod foreign;
mod identity;
mod reading;
pub mod temporary;
mod writing;

pub use self::chunks::{Chunk, fold_chunks, rereadable};
pub use self::counts::{Counts, Tally};
pub use self::foreign::not_text;
pub use self::identity::{is_same_file, resolve};
pub use self::reading::{
    NOT_UTF8, Reader, decode, for_each_line, for_each_line_of, open, read_words, unpack,
};
pub use self::writing::{check_outputs, check_writable, replace, replace_private};

const BUFFER_BYTES: usize = 1 << 16;
