//! From a word's evidence and teaching to its vector and guesses.

use wug_core::engine::Record as _;
use wug_core::{
    Heard, Learner, Method, NoLexicon, OwnWords, SentenceHash, Teaching, Token, Tokens,
};

use super::Device;
use super::context::Context;
use super::draft::{Draft, options_of};
use super::editor::Editor;
use super::relearning::{carry_map, multiply};
use crate::lexicon::Record;
use crate::{Error, HAS_NETWORK, Storage, TEACHING};

impl<F: Storage> Editor<'_, '_, F> {
    /// Makes the device's vector, and the guesses and the confidence of `self.learned`.
    pub fn conclude(&mut self) -> Result<(), Error> {
        self.learned.guess_count = 0;
        self.learned.confidence = None;
        if !TEACHING && !self.draft.teaching.is_empty() {
            return Err(Error::Unsupported);
        }
        let guessed = self.guess();

        // Once a word of its meaning is no longer known, its vector is all that is left.
        if TEACHING
            && guessed == Err(wug_core::Error::UnknownMeaning.into())
            && let Some(slot) = self.draft.slot
            && let Device { lexicon, space, vector, .. } = self.device
            && let Some(Record { entry, .. }) = lexicon.get(slot)?
        {
            match carry_map(space, &entry) {
                _ if entry.space == space.fingerprint() => entry.vector.copy_to(vector),
                Some(map) => multiply(entry.vector, &map.vectors, vector),
                None => return guessed,
            }
            self.learned.confidence = entry.confidence;
            return Ok(());
        }
        guessed
    }

    #[inline(never)]
    fn guess(&mut self) -> Result<(), Error> {
        let Draft { word, options, kept, .. } = &self.draft;
        let Device { lexicon, space, evidence, vector, scratch, tokens, .. } = self.device;
        let teaching = if TEACHING { self.draft.teaching() } else { Teaching::NONE };
        let has_guesses = HAS_NETWORK && options.method == Method::Wug && kept.sum.sentences > 0;
        if teaching.is_empty() && !has_guesses {
            vector.copy_from_slice(evidence);
            return Ok(());
        }
        let context = Context::new(lexicon, space);
        let options = if has_guesses { *options } else { options_of(Method::Bag) };
        let learner = Learner::with_usual_numbers(space, &context, options)?;
        let needed = learner.scratch_len(0).max(2 * vector.len());
        let (scratch, spare) =
            scratch.split_at_mut_checked(needed).ok_or(wug_core::Error::Scratch)?;

        let mut own_words = OwnWords::new(bytemuck::cast_slice_mut(spare));
        for &short in kept.sum.hashes() {
            // The request's own sentences are tokens already.
            let mut rest = &**tokens;
            let fresh = self.learned.measures.iter().find_map(|measured| {
                rest.split_off(..measured.tokens.into()).filter(|_| measured.hash == short)
            });
            let text = kept.texts.get(SentenceHash::from_short(short)).text;
            let tokens: &mut dyn Iterator<Item = Token> = match fresh {
                Some(tokens) => &mut tokens.iter().copied(),
                None if text.is_empty() => continue,
                None => &mut Tokens::new(space, &NoLexicon, word, text),
            };
            own_words.add_sentence(tokens);
        }

        let heard = Heard::new(word, evidence, kept.sum.sentences.into(), &own_words);
        let heard = heard.taught(teaching).inflecting(options.spelling);
        let guesses = self.learned.guesses.get_mut(..self.guesses).unwrap_or_default();
        let conclusion = learner.guess(&heard, scratch, vector, guesses);
        context.finish()?;
        let conclusion = conclusion?;
        self.learned.confidence = conclusion.confidence;
        self.learned.guess_count = conclusion.guesses.len();
        Ok(())
    }
}
