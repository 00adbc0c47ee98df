//! Other tools' vector files, in and out.

mod counts;
mod export;
mod fasttext;
mod import;
mod model;
mod source;
mod word2vec;

pub use self::export::{ExportOptions, Exported, Format, export};
#[cfg(feature = "clap")]
pub(crate) use self::import::encodings;
pub use self::import::{ImportOptions, import, import_with_remarks};
