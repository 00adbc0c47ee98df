//! Says what a word means, or does not, and takes that back.

use wug_core::{Correction, Meaning, MeantTokens};

use crate::error::require;
use crate::lexicon::{Arrival, Revision, Taught, families};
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
        self.say(space, word, meaning, |meaning| Correction::Means(meaning))
    }

    /// Says that `word` does not mean `meaning`. That, its inflections and its rare near-synonyms
    /// are no longer guesses, and the word's vector moves away. At most [`limits::RULED_OUT`]
    /// meanings can be ruled out for a word.
    pub fn rule_out(&mut self, space: &Space, word: &str, meaning: &str) -> Result<&Entry> {
        self.say(space, word, meaning, |meaning| Correction::Not(meaning))
    }

    /// Takes back what was said of one `meaning` of `word`, or else all that it was taught, and says
    /// whether there was any. The word is then what its sentences make it, or goes if it has none.
    pub fn unteach(&mut self, space: &Space, word: &str, meaning: Option<&str>) -> Result<bool> {
        self.bring_into(space)?;
        let word = text::checked_word(word, space.view().casing())?;
        let Some(position) = self.position_to_teach(space, &word) else { return Ok(false) };
        let entry = self.entry(position);
        let said = meaning.map(|typed| self.meaning_to_undo(space, entry, typed)).transpose()?;
        let correction = said.as_ref().map_or(Correction::UndoAll, Correction::Undo);
        let taught = corrected(entry, correction)?;
        if taught.text == entry.teaching().stored() {
            return Ok(false);
        }

        let mut entry = entry.clone();
        entry.set_taught(&taught);
        self.put_taught(space, entry, vec![position])?;
        Ok(true)
    }

    fn say(
        &mut self,
        space: &Space,
        word: &str,
        meaning: &str,
        correction: fn(&Meaning) -> Correction<'_>,
    ) -> Result<&Entry> {
        self.bring_into(space)?;
        let word = text::checked_word(word, space.view().casing())?;
        require!(
            word.contains(char::is_alphanumeric),
            "\"{word}\" has no letter, so it is no word"
        );
        let position = self.position_to_teach(space, &word);
        let mut entry = match position {
            Some(position) => self.entry(position).clone(),
            None => Entry::bare(space, word.clone()),
        };
        // A masked model's guess can be ruled out even if the space lacks it.
        let guess =
            entry.origin.predictions().flatten().find(|one| one.word.eq_ignore_ascii_case(meaning));
        let guess = guess.and_then(|guess| Meaning::from_stored(&guess.word));
        let guess = guess.filter(|guess| matches!(correction(guess), Correction::Not(_)));
        let meaning =
            self.read_meaning(space, &entry.word, meaning).or_else(|cause| guess.ok_or(cause))?;
        entry.set_taught(&corrected(&entry, correction(&meaning))?);
        if entry.spellings().all(|spelling| spelling != word) {
            entry.origin.forms.push(word.clone());
        }

        self.put_taught(space, entry, Vec::from_iter(position))?;
        self.get(&word).ok_or_else(|| Error::request("the word was not stored"))
    }

    fn put_taught(&mut self, space: &Space, entry: Entry, replaces: Vec<u32>) -> Result<()> {
        if entry.teaching().is_empty() && entry.is_bare() {
            self.forget(&entry.word);
        } else if let [position] = replaces[..] {
            self.replace_taught(position, entry);
        } else {
            self.revise([Revision { entry, replaces }]);
        }
        self.honour_teaching(space)
    }

    /// The entry of `word` or else of one of its regular forms, which would be learned as one word.
    fn position_to_teach(&self, space: &Space, word: &str) -> Option<u32> {
        self.spelled(word).or_else(|| {
            let bare = Entry::bare(space, word.into());
            let arrival = Arrival { has_sentences: true, ..Arrival::of(&bare) };
            families(space, self, &[arrival]).first()?.entries.first().copied()
        })
    }

    fn read_meaning(&self, space: &Space, word: &str, typed: &str) -> Result<Meaning> {
        let typed = text::composed(typed);
        Meaning::read(space.view(), self, word, &typed).map_err(|cause| match cause {
            wug_core::Error::UnknownMeaning => {
                let mut tokens = MeantTokens::new(space.view(), self, word, &typed);
                match tokens.find(|token| !token.is_known() && !token.is_slot()) {
                    Some(token) => space.unknown_word(self, &typed[token.span()]),
                    None => Error::request(cause),
                }
            }
            wug_core::Error::MeaningTooLong => Error::OverLimit(cause.to_string()),
            wug_core::Error::OwnMeaning => {
                Error::Request(format!("\"{word}\" cannot be explained by itself"))
            }
            other => other.into(),
        })
    }

    /// A meaning as it is stored, which may no longer be known, or else as it would be.
    fn meaning_to_undo(&self, space: &Space, entry: &Entry, typed: &str) -> Result<Meaning> {
        let spelled = text::checked_word(typed, space.view().casing())?;
        let stored = entry.ruled_out().chain(entry.meaning()).find(|&stored| stored == spelled);
        match stored.and_then(Meaning::from_stored) {
            Some(meaning) => Ok(meaning),
            None => self.read_meaning(space, &entry.word, typed),
        }
    }
}

fn corrected(entry: &Entry, correction: Correction<'_>) -> Result<Taught> {
    let room = &mut [0; limits::TEACHING_BYTES];
    let teaching = entry.teaching().corrected(correction, room).map_err(|_| {
        Error::OverLimit(format!(
            "\"{}\" has {} meanings ruled out, which is the limit: say what it means, or undo one",
            entry.word,
            limits::RULED_OUT
        ))
    })?;
    let earlier = entry.taught.as_ref().map_or(0, |taught| taught.changes);
    let changes = earlier.saturating_add((teaching.meaning() != entry.meaning()).into());
    Ok(Taught { text: teaching.stored().into(), changes, ..Taught::default() })
}
