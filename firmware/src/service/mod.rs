//! From received bytes to sent bytes.

mod context;
mod device;
mod draft;
mod learning;
mod memory;
mod neighbours;
mod relearning;
mod requests;

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;
pub use memory::Memory;
use wug_core::Space;

pub use self::device::Gauges;
use self::device::{Device, Replies};
use crate::lexicon::FlashLexicon;
use crate::protocol::{self, FRAME_BYTES, FrameError, NO_ID, Received, Receiver, Reply};
use crate::terminal::{self, Terminal};
use crate::{Error, limits};

/// Room for the longest message of an [`Error`].
const MESSAGE_BYTES: usize = 128;

/// Answers the frames of `wug device`, and lines typed at a terminal, on one serial line.
pub struct Service<'a, F: NorFlash, const WORDS: usize> {
    receiver: Receiver<&'a mut [u8]>,
    device: Device<'a, F>,
}

impl<'a, F: NorFlash, const WORDS: usize> Service<'a, F, WORDS> {
    /// Checks `space` against its checksums, and keeps the lexicon in the `pages` of `flash`.
    ///
    /// Words that another space or network made are learned again from their sentences before this
    /// returns. Whatever those pages hold that is not a lexicon is erased.
    pub fn new<const B: usize, const T: usize, const N: usize, const O: usize>(
        space: &'a [u8],
        flash: F,
        pages: Range<u32>,
        memory: &'a mut Memory<B, T, N, O, WORDS>,
    ) -> Result<Self, Error> {
        let space = Space::open(space)?;
        space.verify()?;
        let dimensions = space.dimensions();
        let overlay_rows = O.min(N / 2 / dimensions);
        let mut scratch = &mut memory.floats[..];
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
        // Both lengths are within their capacities.
        let _ = memory.tokens.resize_default(T);
        let _ = memory.overlay.resize(overlay_rows, None);
        memory.overlay.fill(None);

        let mut device = Device {
            lexicon: FlashLexicon::new(flash, pages, dimensions, &mut memory.lexicon)?,
            space,
            tokens: &mut memory.tokens,
            vector,
            evidence,
            overlay_rows: &mut memory.overlay,
            overlay_values,
            scratch,
            request_bytes: B as u16,
            gauges: None,
        };
        device.relearn_stale_words();
        Ok(Self { receiver: Receiver::new(&mut memory.request), device })
    }

    /// Adds instruction counts and the stack's peak to the replies.
    pub fn measure_with(&mut self, gauges: Gauges) {
        self.device.gauges = Some(gauges);
    }

    /// Takes in `bytes`, and passes to `send` the answer to each request that they complete.
    pub fn receive(&mut self, bytes: &[u8], send: &mut dyn FnMut(&[u8])) {
        for &byte in bytes {
            match self.receiver.push(byte) {
                Received::Nothing => {}
                Received::Typed(byte) => send(&[byte]),
                Received::RubbedOut => send(b"\x08 \x08"),
                Received::Line(line) => self.device.answer_line(line, send),
                Received::Frame(frame) => self.device.answer_frame(frame, send),
            }
        }
    }
}

impl<F: NorFlash> Device<'_, F> {
    fn answer_frame(&mut self, frame: Option<&mut [u8]>, send: &mut dyn FnMut(&[u8])) {
        let (id, request) = match frame.map(protocol::decode) {
            Some(Ok((id, request))) => (id, Ok(request)),
            Some(Err(FrameError::Unknown(id))) => (id, Err(Error::Unsupported)),
            Some(Err(FrameError::Version(_))) => (NO_ID, Err(Error::Version)),
            Some(Err(FrameError::Damaged)) => (NO_ID, Err(Error::Damaged)),
            None => (NO_ID, Err(Error::TooLong(self.request_bytes))),
        };
        let mut replies = 0;
        let mut reply = |reply: &Reply<'_>| {
            replies += 1;
            send_frame(id, reply, send);
        };
        match request.and_then(|request| self.answer(&request, &mut reply)) {
            Ok(()) => send_frame(id, &Reply::Done { replies }, send),
            Err(error) => refuse(error, &mut reply),
        }
    }

    fn answer_line(&mut self, line: Option<&[u8]>, send: &mut dyn FnMut(&[u8])) {
        let mut terminal = Terminal::start(send);
        let request = line.map(terminal::parse);
        if let Some(Ok(request)) = &request {
            terminal.expect(request);
        }

        let mut reply = |reply: &Reply<'_>| terminal.show(reply);
        match &request {
            Some(Ok(request)) => match self.answer(request, &mut reply) {
                Ok(()) => reply(&Reply::Done { replies: 0 }),
                Err(error) => refuse(error, &mut reply),
            },
            Some(Err(advice)) => terminal.advise(advice),
            None => refuse(Error::TooLong(self.request_bytes), &mut reply),
        }
        terminal.prompt();
    }
}

// Not inlined, so that its buffer is on the stack only while a frame is sent.
#[inline(never)]
fn send_frame(id: u16, reply: &Reply<'_>, send: &mut dyn FnMut(&[u8])) {
    // Every reply fits; were one not to, the host would miss it in the count.
    send(protocol::encode(id, reply, &mut [0; 2 * FRAME_BYTES]).unwrap_or_default());
}

#[inline(never)]
fn refuse(error: Error, reply: Replies<'_>) {
    log!(warn, "refused: {}", error);
    let mut message = heapless::String::<MESSAGE_BYTES>::new();
    // A message that overflows is sent as far as it got.
    error.describe(&mut |c| _ = message.push(c));
    reply(&Reply::Refused { reason: error.reason(), message: &message });
}
