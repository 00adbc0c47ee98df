//! From received bytes to sent bytes.

#[cfg(feature = "labels")]
mod labels;
mod requests;
#[cfg(feature = "teaching")]
mod teaching;

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use self::requests::Replies;
use crate::protocol::{self, FRAME_BYTES, FrameError, NO_ID, Received, Receiver, Reply};
use crate::terminal::{self, Terminal};
use crate::{Device, Error, Memory, Storage};

/// Measurements that a board can offer, which the service then adds to its replies.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Gauges {
    instructions: fn() -> u32,
    peak_stack: fn() -> u32,
}

impl Gauges {
    /// Takes a wrapping count of instructions, and the most bytes that the stack has held.
    pub const fn new(instructions: fn() -> u32, peak_stack: fn() -> u32) -> Self {
        Self { instructions, peak_stack }
    }
}

/// Answers the frames of `wug device`, and lines typed at a terminal, on one serial line.
pub struct Service<'a, F: NorFlash, const WORDS: usize> {
    receiver: Receiver<&'a mut [u8]>,
    responder: Responder<'a, F>,
}

/// All of a service but the request that it is answering.
struct Responder<'a, F> {
    device: Device<'a, F>,
    request_bytes: u16,
    /// Only a board that has gauges has this.
    peak_stack: Option<fn() -> u32>,
}

impl<'a, F: NorFlash, const WORDS: usize> Service<'a, F, WORDS> {
    /// Starts a device, as [`Device::new`] does.
    // Not inlined, so that the copies that it makes leave the stack.
    #[inline(never)]
    pub fn new<const B: usize, const T: usize, const N: usize, const O: usize>(
        space: &'a [u8],
        flash: F,
        pages: Range<u32>,
        memory: &'a mut Memory<B, T, N, O, WORDS>,
    ) -> Result<Self, Error> {
        let (request, buffers) = memory.split();
        let device = Device::start(space, flash, pages, buffers)?;
        let responder = Responder { device, request_bytes: B as u16, peak_stack: None };
        Ok(Self { receiver: Receiver::new(request), responder })
    }

    /// The device, for an application to call between requests.
    pub fn device(&mut self) -> &mut Device<'a, F> {
        &mut self.responder.device
    }

    /// Adds instruction counts and the stack's peak to the replies.
    pub fn measure_with(&mut self, gauges: Gauges) {
        self.responder.device.instructions = gauges.instructions;
        self.responder.peak_stack = Some(gauges.peak_stack);
    }

    /// Takes in `bytes`, and passes to `send` the answer to each request that they complete.
    pub fn receive(&mut self, bytes: &[u8], send: &mut dyn FnMut(&[u8])) {
        for &byte in bytes {
            match self.receiver.push(byte) {
                Received::Nothing => {}
                Received::Typed(byte) => send(&[byte]),
                Received::RubbedOut => send(b"\x08 \x08"),
                Received::Line(line) => self.responder.answer_line(line, send),
                Received::Frame(frame) => self.responder.answer_frame(frame, send),
            }
        }
    }
}

impl<F: Storage> Responder<'_, F> {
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

fn send_frame(id: u16, reply: &Reply<'_>, send: &mut dyn FnMut(&[u8])) {
    // Only a wide space's words need the longest frame, and the stack that it takes.
    const USUAL_DIMENSIONS: usize = 128;
    match reply {
        Reply::Entry(entry) if entry.vector.len() > USUAL_DIMENSIONS => {
            send_within::<{ 2 * FRAME_BYTES }>(id, reply, send);
        }
        _ => send_within::<{ 2 * protocol::frame_bytes(USUAL_DIMENSIONS) }>(id, reply, send),
    }
}

// Not inlined, so that its buffer is on the stack only while a frame is sent.
#[inline(never)]
fn send_within<const BYTES: usize>(id: u16, reply: &Reply<'_>, send: &mut dyn FnMut(&[u8])) {
    // Every reply fits; were one not to, the host would miss it in the count.
    send(protocol::encode(id, reply, &mut [0; BYTES]).unwrap_or_default());
}

#[inline(never)]
fn refuse(error: Error, reply: Replies<'_>) {
    log!(warn, "refused: {}", error);
    error.with_message(&mut |message| reply(&Reply::Refused { reason: error.reason(), message }));
}
