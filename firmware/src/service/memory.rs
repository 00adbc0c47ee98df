use heapless::Vec;
use wug_core::{OutputRow, Token};

use crate::lexicon::Buffers;

/// All the RAM that a [`Service`](crate::Service) uses, but for its stack.
///
/// - `REQUEST_BYTES` is the longest request or typed line.
/// - `REQUEST_WORDS` is the most words in one request's sentences, at 28 bytes each.
/// - `FLOATS` hold two vectors, Nonce2Vec's changed rows (at most half of them) and scratch.
/// - `OVERLAY_ROWS` is the most changed rows.
/// - `WORDS` is the most words in the lexicon, if the flash has room, at 8 bytes each.
pub struct Memory<
    const REQUEST_BYTES: usize,
    const REQUEST_WORDS: usize,
    const FLOATS: usize,
    const OVERLAY_ROWS: usize,
    const WORDS: usize,
> {
    pub(super) request: [u8; REQUEST_BYTES],
    pub(super) tokens: Vec<Token, REQUEST_WORDS>,
    pub(super) floats: [f32; FLOATS],
    pub(super) overlay: Vec<Option<(OutputRow, u16)>, OVERLAY_ROWS>,
    pub(super) lexicon: Buffers<WORDS>,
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
            lexicon: Buffers::new(),
        }
    }
}
