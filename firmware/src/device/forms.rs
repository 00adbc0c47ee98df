//! An inflection of a learned word is that word.

use wug_core::SentenceHash;
use wug_core::network::forms;

use super::Device;
use super::context::Context;
use crate::{Error, INFLECTIONS, Storage};

impl<F: Storage> Device<'_, F> {
    /// The slot of the word with this spelling, or else of a base or an inflection of it.
    pub(super) fn slot_of_any_form(&mut self, word: &str) -> Result<Option<u16>, Error> {
        let own = self.lexicon.find(word)?;
        if !INFLECTIONS || own.is_some() {
            return Ok(own);
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        let relative = forms::learned_relative(&self.space, &context, word);
        context.finish().map(|()| relative.map(|slot| slot as u16))
    }
}

/// The hash of a sentence about `word`. `scratch` is overwritten.
pub(super) fn sentence_hash(word: &str, text: &str, scratch: &mut [f32]) -> SentenceHash {
    match INFLECTIONS {
        true => forms::sentence_hash(word, text, bytemuck::cast_slice_mut(scratch)),
        false => SentenceHash::of(word, text),
    }
}
