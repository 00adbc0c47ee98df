//! What every call works on.

use core::ops::Range;

use wug_core::text::{Spelling, fold};
use wug_core::{Method, ModelId, OutputRow, Space, Token, network};

use super::context::Context;
use super::{Buffers, Memory};
use crate::lexicon::{FlashLexicon, Record};
use crate::{Error, INFLECTIONS, Storage, limits};

/// A word or a label, in the memory of whoever holds it.
pub(super) type Name = heapless::String<{ limits::WORD_BYTES }>;

/// A space, and the words and labels that are kept in flash beside it.
///
/// A change is safe from any power cut once its call has returned. A call that is refused changes
/// nothing.
pub struct Device<'a, F> {
    pub(crate) space: Space<'a>,
    pub(crate) default_method: Method,
    pub(crate) lexicon: FlashLexicon<'a, F>,
    pub(crate) tokens: &'a mut [Token],
    pub(crate) vector: &'a mut [f32],
    /// What the sentences gave, from which `vector` is concluded.
    pub(super) evidence: &'a mut [f32],
    pub(crate) overlay_rows: &'a mut [Option<(OutputRow, u16)>],
    pub(super) overlay_values: &'a mut [f32],
    pub(super) scratch: &'a mut [f32],
    /// A wrapping count of instructions, on a board that has one.
    pub(crate) instructions: fn() -> u32,
    #[cfg(feature = "teaching")]
    pub(super) when_full: crate::WhenFull,
}

impl<'a, F: Storage> Device<'a, F> {
    /// Checks `space` against its checksums, and keeps the lexicon in the `pages` of `flash`.
    ///
    /// Words and labels that another space or network made are learned again from their texts before
    /// this returns. Whatever those pages hold that is not a lexicon is erased.
    pub fn new<const B: usize, const T: usize, const N: usize, const O: usize, const W: usize>(
        space: &'a [u8],
        flash: F,
        pages: Range<u32>,
        memory: &'a mut Memory<B, T, N, O, W>,
    ) -> Result<Self, Error> {
        Self::start(space, flash, pages, memory.split().1)
    }

    pub(crate) fn start(
        space: &'a [u8],
        flash: F,
        pages: Range<u32>,
        buffers: Buffers<'a>,
    ) -> Result<Self, Error> {
        let mut device = Self::checked(space, flash, pages, buffers);
        device.iter_mut().for_each(Self::relearn_stale_records);
        device
    }

    // Not inlined, so that its copies of the space have left the stack before any word is learned.
    #[inline(never)]
    fn checked(
        space: &'a [u8],
        flash: F,
        pages: Range<u32>,
        buffers: Buffers<'a>,
    ) -> Result<Self, Error> {
        let space = Space::open(space)?;
        space.verify()?;
        Self::assembled(space, flash, pages, buffers)
    }

    /// [`Device::new`] for a space that is open, and memory whose sizes are not constants.
    pub fn with_buffers(
        space: Space<'a>,
        flash: F,
        pages: Range<u32>,
        buffers: Buffers<'a>,
    ) -> Result<Self, Error> {
        let mut device = Self::assembled(space, flash, pages, buffers)?;
        device.relearn_stale_records();
        Ok(device)
    }

    fn assembled(
        space: Space<'a>,
        flash: F,
        pages: Range<u32>,
        buffers: Buffers<'a>,
    ) -> Result<Self, Error> {
        let Buffers { tokens, floats: mut scratch, overlay, record, slots } = buffers;
        let dimensions = space.dimensions();
        let overlay_rows = overlay.len().min(scratch.len() / 2 / dimensions);
        let mut take = |length| scratch.split_off_mut(..length).ok_or(Error::SpaceTooWide);
        let vector = take(dimensions)?;
        let evidence = take(dimensions)?;
        let overlay_values = take(overlay_rows * dimensions)?;
        if dimensions > limits::DIMENSIONS || scratch.len() < space.nearest_scratch_len() {
            return Err(Error::SpaceTooWide);
        }
        log!(
            info,
            "the space has {=usize} words of {=usize} dimensions",
            space.words(),
            dimensions
        );
        overlay.fill(None);

        Ok(Self {
            lexicon: FlashLexicon::new(flash, pages, dimensions, record, slots)?,
            default_method: Method::default_for(&space),
            space,
            tokens,
            vector,
            evidence,
            overlay_rows: &mut overlay[..overlay_rows],
            overlay_values,
            scratch,
            instructions: || 0,
            #[cfg(feature = "teaching")]
            when_full: crate::WhenFull::Refuse,
        })
    }

    /// The space, which names the rows of guesses.
    pub fn space(&self) -> &Space<'a> {
        &self.space
    }

    /// Chooses the method for calls that name none. It starts as `wug` if the space has that, or else
    /// `bag`.
    pub fn set_default_method(&mut self, method: Method) {
        self.default_method = method;
    }

    /// The most words and labels that the flash holds, together.
    pub fn capacity(&self) -> usize {
        self.lexicon.capacity().into()
    }

    /// The instructions since the count was `start`.
    pub(crate) fn instructions_since(&self, start: u32) -> u32 {
        (self.instructions)().wrapping_sub(start)
    }

    /// The slot of a learned word: as it is typed, since another space may have cased it
    /// differently, or else as this one spells it, or else in another form.
    #[inline(never)]
    pub(crate) fn slot_of(&mut self, word: &str) -> Result<u16, Error> {
        self.lexicon.open()?;
        if let Some(slot) = self.lexicon.find(word)? {
            return Ok(slot);
        }
        let buffer = &mut Spelling::new();
        let word = spell(&self.space, word, buffer)?;
        self.slot_of_any_form(word)?.ok_or(Error::UnknownWord)
    }

    /// The slot of the word with this spelling, or else of a base or an inflection of it.
    pub(super) fn slot_of_any_form(&mut self, word: &str) -> Result<Option<u16>, Error> {
        let own = self.lexicon.find(word)?;
        if !INFLECTIONS || own.is_some() {
            return Ok(own);
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        let relative = network::forms::learned_relative(&self.space, &context, word);
        context.finish().map(|()| relative.map(|slot| slot as u16))
    }
}

/// Whether `space` holds the model that made `record`, so that more sentences may be added to it.
pub(super) fn is_current(space: &Space<'_>, record: &Record<'_>) -> bool {
    let method = record.entry.method;
    let is_same_model = match ModelId::from_bits(record.history.model) {
        // Only the first network was ever stored without its identity.
        ModelId::UNRECORDED => {
            method != Method::Wug || network::version(space) == network::pooling::VERSION
        }
        model => model == ModelId::of(space, method),
    };
    is_same_model && record.entry.space == space.fingerprint()
}

/// Whether `record` has evidence that `wug` in `space` can add to.
pub(super) fn has_current_evidence(space: &Space<'_>, record: &Record<'_>) -> bool {
    record.entry.method == Method::Wug
        && record.entry.evidence.is_some()
        && is_current(space, record)
}

/// The spelling under which `word` is stored.
pub(super) fn spell<'w>(
    space: &Space<'_>,
    word: &'w str,
    buffer: &'w mut Spelling,
) -> Result<&'w str, Error> {
    checked(fold(word.trim_ascii(), space.casing(), buffer).ok_or(Error::BadWord)?)
}

/// `text`, if it can be a [`Name`].
pub(super) fn checked(text: &str) -> Result<&str, Error> {
    let sound =
        (1..=limits::WORD_BYTES).contains(&text.len()) && !text.chars().any(char::is_control);
    sound.then_some(text).ok_or(Error::BadWord)
}

/// Makes `name` a copy of `text`.
#[inline(never)]
pub(super) fn copy_name(name: &mut Name, text: &str) -> Result<(), Error> {
    name.clear();
    name.push_str(text).or(Err(Error::BadWord))
}
