use heapless::Vec;
use wug_core::{Learner, Method, NoLexicon, Options, OutputRow, Space, Token};

use crate::lexicon::{RecordBuffer, Slot};
use crate::limits;

/// All the RAM that a [`Device`](crate::Device) or a [`Service`](crate::Service) uses, but for its stack.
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

impl<
    const REQUEST_BYTES: usize,
    const REQUEST_WORDS: usize,
    const FLOATS: usize,
    const OVERLAY_ROWS: usize,
    const WORDS: usize,
> Memory<REQUEST_BYTES, REQUEST_WORDS, FLOATS, OVERLAY_ROWS, WORDS>
{
    /// Memory for a `static`. It is all zeros, so it takes no flash.
    #[allow(clippy::new_without_default, reason = "`default` would build it on the stack")]
    pub const fn new() -> Self {
        const { assert!(REQUEST_BYTES <= 0xFFFF && REQUEST_WORDS <= 0xFFFF && WORDS <= 0xFFFF) };
        Self {
            request: [0; REQUEST_BYTES],
            tokens: Vec::new(),
            floats: [0.0; FLOATS],
            overlay: Vec::new(),
            record: RecordBuffer::EMPTY,
            slots: [Slot::EMPTY; WORDS],
        }
    }

    /// The room for a request, and the rest.
    pub(crate) fn split(&mut self) -> (&mut [u8], Buffers<'_>) {
        let Self { request, tokens, floats, overlay, record, slots } = self;
        // Both lengths are their capacities.
        let _ = tokens.resize_default(REQUEST_WORDS);
        let _ = overlay.resize(OVERLAY_ROWS, None);
        (request, Buffers { tokens, floats, overlay, record, slots })
    }
}

/// The floats that a device needs for the best method of `space`, for so many of each.
pub fn floats_needed(
    space: &Space<'_>,
    request_words: usize,
    slots: usize,
    overlay_rows: usize,
) -> usize {
    let dimensions = space.dimensions();
    let mut options = Options::new(Method::default_for(space));
    options.arithmetic = wug_core::Arithmetic::Integer;
    let learner = Learner::new(space, &NoLexicon, options);
    let learning = learner.map_or(0, |learner| learner.scratch_len(request_words));
    // A word takes two bytes or more, and its row one float.
    let own_words = request_words + limits::TEXT_BYTES / 2;
    let scratch = (learning.max(2 * dimensions) + own_words).max(space.nearest_scratch_len());
    #[cfg(feature = "labels")]
    let scratch = scratch.max(super::labels::floats_needed(space, request_words, slots));
    #[cfg(not(feature = "labels"))]
    let _ = slots;

    // The changed rows get at most half.
    let overlay = overlay_rows * dimensions;
    overlay + overlay.max(2 * dimensions + scratch)
}
