//! What a person says: that a word means something or does not, and utterances with new words.

use wug_core::engine::Engine;
use wug_core::network::forms::is_form;
use wug_core::text::{Spelling, fold};
use wug_core::{
    Casing, Correction, MeantTokens, NoLexicon, Token, Tokens, is_new_word, mask_digits,
};

use super::editor::{Editor, Lookup};
use super::finding::Context;
use super::reading::fill;
use crate::{Device, Error, Learned, Listener, Result, Settings, Storage, WhenFull, limits};

impl<F: Storage> Device<'_, F> {
    /// Says that `word` means `meaning`: a word or a few, each known to the space or the lexicon.
    ///
    /// It holds at once, whatever the word's sentences say now or later, and also for a word that
    /// the space knows.
    pub fn teach(&mut self, word: &str, meaning: &str) -> Result<Learned> {
        self.correct(word, Correction::Means, meaning)
    }

    /// Says that `word` does not mean `meaning`. That is no longer a guess, and the word's vector
    /// moves away from it.
    pub fn rule_out(&mut self, word: &str, meaning: &str) -> Result<Learned> {
        self.correct(word, Correction::Not, meaning)
    }

    /// Takes back what was said of one `meaning` of `word`, or else all that it was taught. The word
    /// is then what its sentences make it, or goes if it has none.
    pub fn unteach(&mut self, word: &str, meaning: Option<&str>) -> Result<Learned> {
        match meaning {
            Some("") => Err(wug_core::Error::UnknownMeaning.into()),
            _ => self.correct(word, Correction::Undo, meaning.unwrap_or_default()),
        }
    }

    #[inline(never)]
    pub(crate) fn correct(&mut self, word: &str, said: Correction, typed: &str) -> Result<Learned> {
        let mut learned = Learned::default();
        let editor = &mut Editor::new(self, &mut learned, Lookup::AnyForm);
        editor.guesses = limits::GUESSES;
        match Engine::new(editor, &mut [0; limits::TEACHING_BYTES]).teach(word, said, typed)? {
            true => Ok(learned),
            false => Err(Error::NotTaught),
        }
    }

    /// Chooses what a full lexicon does, until the next start.
    pub fn set_when_full(&mut self, when_full: WhenFull) {
        self.when_full = when_full;
    }

    /// The words of `text`, as [`MeantTokens`] reads them with this lexicon.
    #[inline(never)]
    pub fn tokens(&mut self, text: &str) -> Result<&[Token]> {
        self.lexicon.open()?;
        let context = Context::new(&mut self.lexicon, &self.space);
        let tokens = &mut MeantTokens::new(&self.space, &context, "", text);
        let too_many = Error::TooManyWords(self.tokens.len() as u16);
        let tokens = fill(&mut &mut *self.tokens, tokens).ok_or(too_many)?;
        context.finish().map(|()| &*tokens)
    }

    /// Learns or refines each word of `utterance` that the space lacks, with none named first.
    ///
    /// Numbers, lone letters and regular inflections of known words are passed over. A word that
    /// cannot be learned, as in a full lexicon, does not stop the others. Runs of four or more
    /// digits are masked in what is stored.
    pub fn listen(
        &mut self,
        utterance: &str,
        settings: &Settings,
        listener: Listener<'_>,
    ) -> Result<()> {
        self.lexicon.open()?;
        let room = &mut [0; limits::MASKED_BYTES];
        let too_long = Error::TooLong(limits::MASKED_BYTES as u16);
        let utterance = mask_digits(utterance, room).ok_or(too_long)?;
        let space = self.space;
        let tokens = || Tokens::new(&space, &NoLexicon, "", utterance);
        for (index, token) in tokens().enumerate() {
            if token.is_slot() {
                return Err(Error::Blank);
            } else if index == self.tokens.len() {
                return Err(Error::TooManyWords(index as u16));
            }
        }

        let said = |token: &Token| utterance.get(token.span()).unwrap_or_default();
        for (index, token) in tokens().enumerate() {
            let word = said(&token);
            let is_repeated =
                |earlier: Token| earlier.row().is_none() && is_same(said(&earlier), word);
            if !is_new_word(&space, utterance, &token) || tokens().take(index).any(is_repeated) {
                continue;
            }
            let learned = &mut Learned::default();
            match self.refine(word, utterance, settings, learned) {
                Err(Error::Flash) => return Err(Error::Flash),
                outcome => listener(word, outcome.map(|()| &*learned)),
            }
        }
        Ok(())
    }

    /// Learns `word`, unless that would replace what other sentences gave it.
    fn refine(
        &mut self,
        word: &str,
        utterance: &str,
        settings: &Settings,
        learned: &mut Learned,
    ) -> Result<()> {
        let method = settings.method.unwrap_or(self.default_method);
        let slot = self.name(word, false, &mut learned.word)?;
        if let Some(record) = self.lexicon.get(slot)?
            && record.entry.sentences > 0
            && record.entry.space == self.space.fingerprint()
            && (!method.adds_up() || record.entry.method != method)
        {
            return Err(wug_core::Error::OtherModel.into());
        }
        self.learn_into(word, &[utterance], settings, learned)
    }
}

#[inline(never)]
fn is_same(first: &str, second: &str) -> bool {
    fold(second, Casing::Lower, &mut Spelling::new()).is_some_and(|second| is_form(first, second))
}
