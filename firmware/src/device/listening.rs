//! Finds the new words of what was said, and learns them from it.

use wug_core::network::forms::is_form;
use wug_core::text::{Spelling, fold};
use wug_core::{Casing, NoLexicon, Token, Tokens, is_new_word, mask_digits};

use super::{Device, Learned, Settings};
use crate::{Error, Storage, limits};

/// Takes a new word as it was said, with what was learned or why nothing was.
pub type Listener<'l> = &'l mut dyn FnMut(&str, Result<&Learned, Error>);

impl<F: Storage> Device<'_, F> {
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
    ) -> Result<(), Error> {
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
    ) -> Result<(), Error> {
        let method = settings.method.unwrap_or(self.default_method);
        if let Some(slot) = self.name(word, false, &mut learned.word)?
            && let Some(record) = self.lexicon.get(slot)?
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
