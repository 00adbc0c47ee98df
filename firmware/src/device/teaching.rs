//! What a person says that a word means, or does not.

use wug_core::Correction;
use wug_core::engine::Engine;

use super::editor::{Editor, Lookup};
use super::{Device, Learned};
use crate::{Error, Storage, limits};

impl<F: Storage> Device<'_, F> {
    /// Says that `word` means `meaning`: a word or a few, each known to the space or the lexicon.
    ///
    /// It holds at once, whatever the word's sentences say now or later, and also for a word that
    /// the space knows.
    pub fn teach(&mut self, word: &str, meaning: &str) -> Result<Learned, Error> {
        self.correct(word, Correction::Means, meaning)
    }

    /// Says that `word` does not mean `meaning`. That is no longer a guess, and the word's vector
    /// moves away from it.
    pub fn rule_out(&mut self, word: &str, meaning: &str) -> Result<Learned, Error> {
        self.correct(word, Correction::Not, meaning)
    }

    /// Takes back what was said of one `meaning` of `word`, or else all that it was taught. The word
    /// is then what its sentences make it, or goes if it has none.
    pub fn unteach(&mut self, word: &str, meaning: Option<&str>) -> Result<Learned, Error> {
        match meaning {
            Some("") => Err(wug_core::Error::UnknownMeaning.into()),
            _ => self.correct(word, Correction::Undo, meaning.unwrap_or_default()),
        }
    }

    #[inline(never)]
    pub(crate) fn correct(
        &mut self,
        word: &str,
        said: Correction,
        typed: &str,
    ) -> Result<Learned, Error> {
        let mut learned = Learned::default();
        let editor = &mut Editor::new(self, &mut learned, Lookup::AnyForm);
        editor.guesses = limits::GUESSES;
        match Engine::new(editor, &mut [0; limits::TEACHING_BYTES]).teach(word, said, typed)? {
            true => Ok(learned),
            false => Err(Error::NotTaught),
        }
    }
}
