//! Text corpora of any size, in bounded memory.

mod counting;
mod encoded;

use wug_core::Casing;
use wug_core::text::{Spelling, fold, words};
use wug_runtime::text;

pub(crate) use self::counting::count_words;
pub(crate) use self::encoded::{EncodedCorpus, Piece, UNKNOWN};

/// How a line of a corpus becomes the words of a new space.
#[derive(Clone, Copy)]
pub(crate) struct Splitting {
    /// Split at white space alone, rather than at everything but letters and digits.
    pub tokenised: bool,
    pub casing: Casing,
}

impl Splitting {
    /// Calls `visit` with each word of `line`. Words over the limit on length are passed over.
    #[inline]
    pub fn for_each_word(self, line: &str, mut visit: impl FnMut(&str)) {
        let line = text::composed(line);
        let buffer = &mut Spelling::new();
        let each = |word: &str| fold(word, self.casing, buffer).map_or((), &mut visit);
        if self.tokenised {
            line.split_whitespace().for_each(each)
        } else {
            words(&line).for_each(each)
        }
    }
}
