//! Reading files as users save them, and writing them so that nothing is lost.

mod chunks;
mod foreign;
mod reading;
pub mod temporary;
mod writing;

pub use self::chunks::{Chunk, fold_chunks, rereadable};
pub use self::foreign::{foreign_format, not_text};
pub(crate) use self::reading::read_whole;
pub use self::reading::{
    Line, Lines, NOT_UTF8, Reader, decode, for_each_line, for_each_line_of, open, read_words,
    unpack,
};
pub use self::writing::{
    check_outputs, check_writable, is_same_file, replace, replace_private, resolve,
};

const BUFFER_BYTES: usize = 1 << 16;
