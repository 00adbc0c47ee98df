//! From running text to its sentences, words and terms, with what is no word set aside.

mod junk;
mod mending;
mod scan;
mod sentences;
mod vocabulary;

pub use self::junk::Reason;
pub(crate) use self::mending::{mended, paragraphs};
pub(crate) use self::scan::{Scan, Word};
pub(crate) use self::sentences::sentences;
pub(crate) use self::vocabulary::{Kind, Vocabulary};
