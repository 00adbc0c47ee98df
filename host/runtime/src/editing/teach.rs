//! Says what a word means, or does not, and takes that back.

use wug_core::Correction;

use crate::error::require;
use crate::{Entry, Error, Lexicon, Result, Space, limits, text};

impl Lexicon {
    /// Says that `word` means `meaning`: a word or a few, each known to the space or this lexicon.
    ///
    /// It holds at once, whatever the word's sentences say now or later, and also for a word that
    /// the space knows. If it fails, the lexicon is unchanged.
    ///
    /// ```
    /// # use wug_runtime::{Lexicon, Space};
    /// let space = Space::built_in()?;
    /// let mut lexicon = Lexicon::new(&space);
    /// lexicon.teach(&space, "gloop", "heater")?;
    /// assert_eq!(space.near(&lexicon, "gloop", 1)?.neighbours[0].word, "heater");
    /// assert!(lexicon.unteach(&space, "gloop", None)? && lexicon.entries().is_empty());
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn teach(&mut self, space: &Space, word: &str, meaning: &str) -> Result<&Entry> {
        self.say(space, word, Correction::Means, meaning)
    }

    /// Says that `word` does not mean `meaning`. That and its inflections
    /// are no longer guesses, and the word's vector moves away. At most [`limits::RULED_OUT`]
    /// meanings can be ruled out for a word.
    pub fn rule_out(&mut self, space: &Space, word: &str, meaning: &str) -> Result<&Entry> {
        self.say(space, word, Correction::Not, meaning)
    }

    /// Takes back what was said of one `meaning` of `word`, or else all that it was taught, and says
    /// whether there was any. The word is then what its sentences make it, or goes if it has none.
    pub fn unteach(&mut self, space: &Space, word: &str, meaning: Option<&str>) -> Result<bool> {
        let meaning = meaning.map(|typed| text::checked_word(typed, space.view().casing()));
        self.correct(space, word, Correction::Undo, &meaning.transpose()?.unwrap_or_default())
    }

    fn say(&mut self, space: &Space, word: &str, said: Correction, typed: &str) -> Result<&Entry> {
        self.correct(space, word, said, &text::composed(typed))?;
        let word = text::checked_word(word, space.view().casing())?;
        self.get(&word).ok_or_else(|| Error::request("the word was not stored"))
    }

    fn correct(
        &mut self,
        space: &Space,
        word: &str,
        said: Correction,
        typed: &str,
    ) -> Result<bool> {
        self.bring_into(space)?;
        let word = text::checked_word(word, space.view().casing())?;
        require!(
            word.contains(char::is_alphanumeric),
            "\"{word}\" has no letter, so it is no word"
        );
        match self.edit(Some(space), 0, |engine| engine.teach(&word, said, typed)) {
            Err(Error::Core(wug_core::Error::TeachingFull)) => Err(Error::OverLimit(format!(
                "\"{word}\" has {} meanings ruled out, which is the limit: say what it means, or undo one",
                limits::RULED_OUT
            ))),
            taught => taught,
        }
    }
}
