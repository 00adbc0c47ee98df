//! Other tools' vector files, in and out.

mod binary;
mod charset;
mod counts;
mod export;
mod fasttext;
mod import;
mod listing;
mod model;
mod source;
mod text;

pub use self::export::{ExportOptions, Exported, Format, export};
#[cfg(feature = "clap")]
pub(crate) use self::import::encodings;
pub use self::import::{ImportOptions, import, import_with_remarks};
