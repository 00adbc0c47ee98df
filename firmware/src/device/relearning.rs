//! Stored words, learned again under a new space or network.

use wug_core::engine::WordStore;
use wug_core::space::carry::CarryMap;
use wug_core::text::Spelling;
use wug_core::{Learner, Method, NoLexicon, Space, Table};

use super::draft::options_of;
use super::editor::{Editor, Lookup};
use super::state::{copy_name, is_current, spell};
use super::{Device, Learned};
use crate::protocol::{Entry, Floats};
use crate::{Error, Storage};

pub(super) fn carry_map<'s>(space: &Space<'s>, entry: &Entry<'_>) -> Option<CarryMap<'s>> {
    CarryMap::of(space, entry.space, entry.vector.len())
}

#[inline(never)]
pub(super) fn multiply(vector: Floats<'_>, matrix: &Table<'_>, product: &mut [f32]) {
    product.fill(0.0);
    for (row, value) in (0..).zip(vector.iter()) {
        matrix.add(row, value, product);
    }
}

impl<F: Storage> Device<'_, F> {
    /// Learns again each word that another model made, and then each label. Each is one record, so
    /// after a power cut the next start goes on where this one stopped.
    pub(super) fn relearn_stale_records(&mut self) {
        // Requests report a flash that fails. Other errors leave only that record as it was.
        if self.lexicon.open().is_err() {
            return;
        }
        for slot in self.lexicon.slots() {
            if let Err(Error::Flash | Error::Full(_)) = self.relearn_if_stale(slot) {
                return;
            }
        }
        #[cfg(feature = "labels")]
        self.lexicon.slots().for_each(|slot| _ = self.describe_again_if_stale(slot));
    }

    #[inline(never)]
    pub(super) fn relearn_if_stale(&mut self, slot: u16) -> Result<(), Error> {
        if self.lexicon.get(slot)?.is_none_or(|record| is_current(&self.space, &record)) {
            return Ok(());
        }
        let learned = &mut Learned::default();
        let editor = &mut Editor::new(self, learned, Lookup::Stored);
        editor.respell(slot)?;
        editor.load(slot)?;

        let Device { space, default_method, .. } = editor.device;
        let options = &mut editor.draft.options;
        let has_method = Learner::with_usual_numbers(space, &NoLexicon, *options).is_ok();
        if !has_method {
            *options = options_of(*default_method);
        }
        let keeps_the_rest = has_method && options.method.adds_up() && editor.carry(slot)?;
        if let Err(cause) = editor.read_again(keeps_the_rest) {
            editor.load(slot)?;
            // What was taught is text, and holds in any space.
            if cause == Error::Flash || !editor.carry(slot)? && editor.draft.teaching.is_empty() {
                return Err(cause);
            }
        }
        editor.put()
    }
}

impl<F: Storage> Editor<'_, '_, F> {
    /// Spells the draft as this space would spell the word in `slot`, unless another is spelled so.
    #[inline(never)]
    fn respell(&mut self, slot: u16) -> Result<(), Error> {
        let Device { lexicon, space, .. } = self.device;
        let word = &mut self.draft.word;
        copy_name(word, lexicon.get(slot)?.ok_or(Error::Flash)?.entry.word)?;
        let stored = word.clone();
        let buffer = &mut Spelling::new();
        let respelled = spell(space, &stored, buffer)?;
        if lexicon.find(respelled)?.is_none() { copy_name(word, respelled) } else { Ok(()) }
    }

    /// Makes the evidence from what is stored, if the space has a map from the word's own.
    #[inline(never)]
    fn carry(&mut self, slot: u16) -> Result<bool, Error> {
        let Device { lexicon, space, evidence, .. } = self.device;
        let record = lexicon.get(slot)?.ok_or(Error::Flash)?;
        let Some(map) = carry_map(space, &record.entry) else { return Ok(false) };
        let matrix = if record.entry.method == Method::Wug { &map.evidence } else { &map.vectors };
        multiply(record.evidence().unwrap_or(record.entry.vector), matrix, evidence);
        self.draft.is_current = true;
        Ok(true)
    }
}
