//! Which word gives way in a full lexicon.

use super::Device;
use super::state::{Name, copy_name};
use crate::lexicon::Record;
use crate::{Error, Storage, WhenFull};

/// The less useful word is the lesser.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Usefulness {
    is_of_this_space: bool,
    sentences: u32,
    confidence: f32,
}

impl<F: Storage> Device<'_, F> {
    /// Chooses what a full lexicon does, until the next start.
    pub fn set_when_full(&mut self, when_full: WhenFull) {
        self.when_full = when_full;
    }

    /// The slot of the word that gives way, whose spelling is left in `dropped`.
    ///
    /// The newcomer's record replaces it in one write, so nothing is lost unless that is stored.
    #[inline(never)]
    pub(super) fn slot_to_reuse(&mut self, dropped: &mut Name) -> Result<Option<u16>, Error> {
        if self.when_full == WhenFull::Refuse {
            return Ok(None);
        }
        let mut least: Option<(u16, Usefulness)> = None;
        for slot in self.lexicon.slots() {
            let Some(Record { entry, history }) = self.lexicon.get(slot)? else { continue };
            let usefulness = Usefulness {
                is_of_this_space: entry.space == self.space.fingerprint(),
                sentences: entry.sentences,
                confidence: entry.confidence.unwrap_or(0.0),
            };
            if history.teaching.is_empty() && least.is_none_or(|(_, least)| usefulness < least) {
                least = Some((slot, usefulness));
                copy_name(dropped, entry.word)?;
            }
        }
        if least.is_some() {
            self.overlay_rows.fill(None);
        }
        Ok(least.map(|(slot, _)| slot))
    }
}
