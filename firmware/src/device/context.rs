//! The learned words, as context for the core.

use core::cell::{Cell, RefCell};

use wug_core::{Lexicon, Space};

use crate::lexicon::FlashLexicon;
use crate::{Error, Storage};

/// Lends the flash lexicon to the core, whose look-ups cannot fail, and remembers if one did.
/// Words of another space are hidden.
pub(super) struct Context<'l, 'a, F> {
    lexicon: RefCell<&'l mut FlashLexicon<'a, F>>,
    space: &'l Space<'a>,
    outcome: Cell<Result<(), Error>>,
}

impl<'l, 'a, F: Storage> Context<'l, 'a, F> {
    pub fn new(lexicon: &'l mut FlashLexicon<'a, F>, space: &'l Space<'a>) -> Self {
        Self { lexicon: RefCell::new(lexicon), space, outcome: Cell::new(Ok(())) }
    }

    pub fn finish(&self) -> Result<(), Error> {
        self.outcome.get()
    }

    /// Lends the label in `slot` to `take`, if there is one.
    #[cfg(feature = "labels")]
    #[inline(never)]
    pub fn label(&self, slot: u16, take: &mut dyn FnMut(crate::lexicon::StoredLabel<'_>)) {
        if let Some(label) = self.note(self.lexicon.borrow_mut().label(slot)) {
            take(label);
        }
    }

    fn note<T>(&self, found: Result<Option<T>, Error>) -> Option<T> {
        found.inspect_err(|&error| self.outcome.set(Err(error))).ok().flatten()
    }
}

impl<F: Storage> Lexicon for Context<'_, '_, F> {
    fn find(&self, word: &str) -> Option<u32> {
        let mut lexicon = self.lexicon.borrow_mut();
        let slot = self.note(lexicon.find(word))?;
        let record = self.note(lexicon.get(slot))?;
        (record.entry.space == self.space.fingerprint() && record.has_vector())
            .then_some(slot.into())
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        match self.note(self.lexicon.borrow_mut().get(index as u16)) {
            Some(record) => record.entry.vector.copy_to(vector),
            None => vector.fill(0.0),
        }
    }

    #[cfg(feature = "teaching")]
    fn meaning(&self, index: u32) -> Option<wug_core::Meaning> {
        let mut lexicon = self.lexicon.borrow_mut();
        let teaching = self.note(lexicon.get(index as u16))?.history.teaching;
        wug_core::Meaning::from_stored(wug_core::Teaching::from_stored(teaching).meaning()?)
    }

    #[cfg(feature = "labels")]
    fn confidence(&self, index: u32) -> Option<f32> {
        self.note(self.lexicon.borrow_mut().get(index as u16))?.entry.confidence
    }
}
