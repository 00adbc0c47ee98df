//! Says what a word means, or does not, and takes that back, or takes back words and sentences.

use wug_core::Correction;

use crate::{Entry, Error, Lexicon, Result, Space, limits, require, text};

/// What a person's answer says of each meaning in it: "a heater, not a lamp" teaches heater and
/// rules out lamp. One that denies nothing is a single meaning.
pub fn corrections(answer: &str) -> Vec<(Correction, String)> {
    let mut found = Vec::new();
    for clause in answer.split([',', ';', '.', '!']) {
        let mut said = Correction::Means;
        let mut meaning = Vec::new();
        // The last word ends the last meaning.
        for (index, word) in clause.split_whitespace().chain(["but"]).enumerate() {
            let next = match &*word.to_lowercase().replace(['\'', '’'], "") {
                "but" => Correction::Means,
                "not" | "nor" | "neither" | "isnt" => Correction::Not,
                "no" if index == 0 => Correction::Not,
                "or" if said == Correction::Not => said,
                "no" | "it" | "its" | "is" | "a" | "an" | "the" if meaning.is_empty() => continue,
                _ => {
                    meaning.push(word);
                    continue;
                }
            };
            found.extend((!meaning.is_empty()).then(|| (said, meaning.join(" "))));
            meaning.clear();
            said = next;
        }
    }
    let denies = found.iter().any(|(said, _)| *said == Correction::Not);
    if denies { found } else { vec![(Correction::Means, answer.into())] }
}

impl Lexicon {
    /// Says that `word` means `meaning`: a word or a few, each known to the space or this lexicon.
    /// What it denies, as "not a lamp" does, is [ruled out](Lexicon::rule_out) instead.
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
        let corrections = corrections(meaning);
        let mut before = (corrections.len() > 1).then(|| self.clone());
        for (said, meaning) in corrections {
            let corrected = self.correct(space, word, said, &meaning);
            corrected.inspect_err(|_| before.take().into_iter().for_each(|old| *self = old))?;
        }
        self.corrected(space, word)
    }

    /// Says that `word` does not mean `meaning`. That and its inflections
    /// are no longer guesses, and the word's vector moves away. At most [`limits::RULED_OUT`]
    /// meanings can be ruled out for a word.
    pub fn rule_out(&mut self, space: &Space, word: &str, meaning: &str) -> Result<&Entry> {
        self.correct(space, word, Correction::Not, meaning)?;
        self.corrected(space, word)
    }

    /// Takes back what was said of one `meaning` of `word`, or else all that it was taught, and says
    /// whether there was any. The word is then what its sentences make it, or goes if it has none.
    pub fn unteach(&mut self, space: &Space, word: &str, meaning: Option<&str>) -> Result<bool> {
        let meaning = meaning.map(|typed| text::checked_word(typed, space.view().casing()));
        self.correct(space, word, Correction::Undo, &meaning.transpose()?.unwrap_or_default())
    }

    fn corrected(&self, space: &Space, word: &str) -> Result<&Entry> {
        let word = text::checked_word(word, space.view().casing())?;
        self.get(&word).ok_or_else(|| Error::request("the word was not stored"))
    }

    fn correct(&mut self, space: &Space, word: &str, said: Correction, text: &str) -> Result<bool> {
        self.bring_into(space)?;
        let word = text::checked_word(word, space.view().casing())?;
        require!(
            word.contains(char::is_alphanumeric),
            "\"{word}\" has no letter, so it is no word"
        );
        match self.edit(Some(space), 0, |engine| engine.teach(&word, said, &text::composed(text))) {
            Err(Error::Core(wug_core::Error::TeachingFull)) => Err(Error::OverLimit(format!(
                "\"{word}\" has {} meanings ruled out, which is the limit: say what it means, or undo one",
                limits::RULED_OUT
            ))),
            taught => taught,
        }
    }

    /// Removes `word`, with all that it was taught, and says whether it was there. A merge with an
    /// older copy does not bring it back.
    pub fn forget(&mut self, word: &str) -> bool {
        self.forget_each([word]) > 0
    }

    /// Removes many words in one pass, and says how many entries that was.
    pub fn forget_each(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
        let entries = words.into_iter().filter_map(|word| self.get(word.as_ref()));
        let mut words = Vec::from_iter(entries.map(|entry| entry.word.clone())).into_iter();
        let before = self.entries.len();
        // Only a teaching that is over its limit could fail, and the room is twice that.
        let _ = self.edit(None, 0, |engine| words.try_for_each(|it| engine.forget(&it).map(drop)));
        before - self.entries.len()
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
