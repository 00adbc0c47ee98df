//! The typed interface: all that a chip can do, over any NOR flash.

#[cfg(feature = "labels")]
mod choosing;
mod editor;
#[cfg(feature = "labels")]
mod examples;
mod finding;
mod reading;
#[cfg(feature = "teaching")]
mod teaching;
mod words;

use core::ops::Range;

use heapless::Vec;
use wug_core::{Learner, Method, NoLexicon, OutputRow, Space, Token};

#[cfg(feature = "labels")]
pub use self::choosing::Choice;
pub(crate) use self::reading::Measured;
pub use self::words::{Learned, Listener, Word};
use crate::lexicon::{FlashLexicon, RecordBuffer, Slot};
use crate::{Error, Result, Settings, Storage, WhenFull, limits};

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
    evidence: &'a mut [f32],
    pub(crate) overlay_rows: &'a mut [Option<(OutputRow, u16)>],
    overlay_values: &'a mut [f32],
    scratch: &'a mut [f32],
    when_full: WhenFull,
    // A service sets these.
    pub(crate) request_bytes: u16,
    pub(crate) instructions: fn() -> u32,
    pub(crate) peak_stack: Option<fn() -> u32>,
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
    ) -> Result<Self> {
        Self::with_buffers(&verified(space)?, flash, pages, memory.split().1)
    }

    /// [`Device::new`] for a space that is open, and memory whose sizes are not constants.
    pub fn with_buffers(
        space: &Space<'a>,
        flash: F,
        pages: Range<u32>,
        Buffers { tokens, floats: mut scratch, overlay, record, slots }: Buffers<'a>,
    ) -> Result<Self> {
        let dimensions = space.dimensions();
        log!(info, "the space has {=usize} words of {=usize} values", space.words(), dimensions);
        let overlay_rows = overlay.len().min(scratch.len() / 2 / dimensions);
        let mut take = |length| scratch.split_off_mut(..length).ok_or(Error::SpaceTooWide);
        let vector = take(dimensions)?;
        let evidence = take(dimensions)?;
        let overlay_values = take(overlay_rows * dimensions)?;
        if dimensions > limits::DIMENSIONS || scratch.len() < space.nearest_scratch_len() {
            return Err(Error::SpaceTooWide);
        }
        overlay.fill(None);

        let mut device = Self {
            lexicon: FlashLexicon::new(flash, pages, dimensions, record, slots)?,
            default_method: Method::default_for(space),
            space: *space,
            tokens,
            vector,
            evidence,
            overlay_rows: &mut overlay[..overlay_rows],
            overlay_values,
            scratch,
            when_full: WhenFull::Refuse,
            request_bytes: 0,
            instructions: || 0,
            peak_stack: None,
        };
        device.relearn_stale_records();
        Ok(device)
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
        self.lexicon.capacity.into()
    }

    pub(crate) fn instructions_since(&self, start: u32) -> u32 {
        (self.instructions)().wrapping_sub(start)
    }
}

// Not inlined, so that its copies of the space have left the stack before any word is learned.
#[inline(never)]
pub(crate) fn verified(bytes: &[u8]) -> Result<Space<'_>> {
    let space = Space::open(bytes)?;
    space.verify()?;
    Ok(space)
}

/// All the RAM that a [`Device`] or a [`Service`](crate::Service) uses, but for its stack.
///
/// - `REQUEST_BYTES` is the longest request or typed line. A bare device needs none.
/// - `REQUEST_WORDS` is the most words in one request's sentences, at 28 bytes each.
/// - `FLOATS` hold two vectors, Nonce2Vec's changed rows (at most half of them) and scratch.
/// - `OVERLAY_ROWS` is the most changed rows.
/// - `WORDS` is the most words and labels in the lexicon, if the flash has room, at 8 bytes each.
pub struct Memory<
    const REQUEST_BYTES: usize,
    const REQUEST_WORDS: usize,
    const FLOATS: usize,
    const OVERLAY_ROWS: usize,
    const WORDS: usize,
> {
    request: [u8; REQUEST_BYTES],
    tokens: Vec<Token, REQUEST_WORDS>,
    floats: [f32; FLOATS],
    overlay: Vec<Option<(OutputRow, u16)>, OVERLAY_ROWS>,
    record: RecordBuffer,
    slots: [Slot; WORDS],
}

/// A device's share of a [`Memory`], or the same from elsewhere.
#[allow(missing_docs, reason = "the fields are those of `Memory`")]
pub struct Buffers<'a> {
    pub tokens: &'a mut [Token],
    pub floats: &'a mut [f32],
    pub overlay: &'a mut [Option<(OutputRow, u16)>],
    pub record: &'a mut RecordBuffer,
    pub slots: &'a mut [Slot],
}

impl<const B: usize, const T: usize, const N: usize, const O: usize, const W: usize>
    Memory<B, T, N, O, W>
{
    /// Memory for a `static`. It is all zeros, so it takes no flash.
    #[allow(clippy::new_without_default, reason = "`default` would build it on the stack")]
    pub const fn new() -> Self {
        const { assert!(B <= 0xFFFF && T <= 0xFFFF && W <= 0xFFFF) };
        Self {
            request: [0; B],
            tokens: Vec::new(),
            floats: [0.0; N],
            overlay: Vec::new(),
            record: RecordBuffer::EMPTY,
            slots: [Slot::EMPTY; W],
        }
    }

    /// The room for a request, and the rest.
    pub(crate) fn split(&mut self) -> (&mut [u8], Buffers<'_>) {
        let Self { request, tokens, floats, overlay, record, slots } = self;
        // Both lengths are their capacities.
        let _ = tokens.resize_default(T);
        let _ = overlay.resize(O, None);
        (request, Buffers { tokens, floats, overlay, record, slots })
    }
}

/// The floats that a device needs for the best method of `space`, for so many of each.
pub fn floats_needed(space: &Space<'_>, words: usize, _slots: usize, overlay_rows: usize) -> usize {
    let dimensions = space.dimensions();
    let options = Settings::default().options(Method::default_for(space));
    let learning = Learner::new(space, &NoLexicon, options).map_or(0, |it| it.scratch_len(words));
    // A word takes two bytes or more, and its row one float.
    let own_words = words + limits::TEXT_BYTES / 2;
    let scratch = (learning.max(2 * dimensions) + own_words).max(space.nearest_scratch_len());
    #[cfg(feature = "labels")]
    let scratch = scratch.max(choosing::floats_needed(space, words, _slots));

    // The changed rows get at most half.
    let overlay = overlay_rows * dimensions;
    overlay + overlay.max(2 * dimensions + scratch)
}
