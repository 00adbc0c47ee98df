//! Other tools' vector files, in and out.

mod binary;
mod counts;
mod fasttext;
mod import;
mod lines;
mod rows;
mod source;
mod text;

pub use self::import::{ImportOptions, import};
