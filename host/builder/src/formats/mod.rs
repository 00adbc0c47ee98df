//! Other tools' vector files, in and out.

mod binary;
mod charset;
mod counts;
mod export;
mod fasttext;
mod import;
mod lines;
mod listing;
mod model;
mod others;
mod source;
mod text;

pub use self::export::{ExportOptions, Exported, Format, export};
pub use self::import::import_with_remarks;
pub use self::import::{ImportOptions, import};
pub use self::model::companions;
