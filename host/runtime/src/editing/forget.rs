//! Takes words and sentences back.

use crate::{Lexicon, Result, Space, text};

impl Lexicon {
    /// Removes `word`, with all that it was taught, and says whether it was there. A merge with an
    /// older copy does not bring it back.
    pub fn forget(&mut self, word: &str) -> bool {
        self.forget_each([word]) > 0
    }

    /// Removes many words in one pass, and says how many entries that was.
    pub fn forget_each(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
        let own = |word: &str| Some(self.get(word)?.word.clone());
        let words: Vec<String> = words.into_iter().filter_map(|word| own(word.as_ref())).collect();
        let before = self.entries().len();
        // Only a teaching that is over its limit could fail, and the room is twice that.
        let _ = self.edit(None, 0, |engine| {
            words.iter().try_for_each(|word| engine.forget(word).map(drop))
        });
        before - self.entries().len()
    }

    /// Makes `word` what its other sentences would have taught, and says whether it had this one.
    /// So does each other word that was heard in it. One that has no other goes, unless it was taught.
    ///
    /// Case and spacing do not matter. It works by the sentence's hash, so also where no text is kept.
    pub fn forget_sentence(&mut self, space: &Space, word: &str, sentence: &str) -> Result<bool> {
        self.bring_into(space)?;
        let Some(entry) = self.get(word) else { return Ok(false) };
        let word = entry.word.clone();
        let sentence = text::composed(sentence);
        let longest = entry.kept_sentences().map(str::len).fold(sentence.len(), usize::max);
        self.edit(Some(space), 2 * longest, |engine| engine.forget_sentence(&word, &sentence))
    }
}
