//! Other tools' vector files, in and out.

mod binary;
mod counts;
mod export;
mod fasttext;
mod import;
mod lines;
mod listing;
mod source;
mod text;

pub use self::export::{ExportOptions, Exported, Format, export};
pub use self::import::import_with_remarks;
pub use self::import::{ImportOptions, import};
