//! Text corpora of any size, in bounded memory.

mod chunks;
mod counting;
mod encoded;

use std::path::{Path, PathBuf};

use wug_core::Casing;
use wug_core::internal::{Spelling, fold, words};

pub(crate) use self::chunks::{Chunk, fold_chunks};
pub(crate) use self::counting::{Counts, count_words};
pub(crate) use self::encoded::{EncodedCorpus, UNKNOWN};
use crate::error::require;
use crate::{Error, Result, text};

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
        let (line, buffer) = (text::composed(line), &mut Spelling::new());
        let each = |word: &str| fold(word, self.casing, buffer).map_or((), &mut visit);
        if self.tokenised {
            line.split_whitespace().for_each(each)
        } else {
            words(&line).for_each(each)
        }
    }
}

/// The paths of a corpus that will be read more than once, which rules out pipes.
pub(crate) fn rereadable(corpus: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    require!(!corpus.is_empty(), "name at least one corpus file");
    let check = |path: &Path| match path.metadata().map_err(Error::io(path))?.is_file() {
        true => Ok(path.into()),
        false => Err(Error::content(
            path,
            "a corpus must be files, not a folder or a pipe: it is read twice",
        )),
    };
    corpus.iter().map(|path| check(path.as_ref())).collect()
}
