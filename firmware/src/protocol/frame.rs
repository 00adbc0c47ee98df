//! A message on the wire: `00 FE`, the COBS of its body and the body's CRC-32, then `00`.
//!
//! The body is postcard: the version, an id that replies repeat, and the message.

use core::mem::{replace, take};

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};
use serde::{Deserialize, Serialize};

use super::VERSION;
use crate::limits;

/// After a zero, starts a frame. UTF-8 never holds it, so typed text can share the line.
const MARK: u8 = 0xFE;

const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7F;

/// The longest body that a device sends: an entry's two vectors, word and small fields, and the CRC.
pub(crate) const BODY_BYTES: usize = 2 * 4 * limits::DIMENSIONS + limits::WORD_BYTES + 40;

/// The longest frame that a device sends.
pub const FRAME_BYTES: usize = cobs::max_encoding_length(BODY_BYTES) + 3;

const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// Why a frame holds no message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameError {
    /// Its COBS or CRC is wrong.
    Damaged,
    /// It is whole, and in this other version.
    Version(u8),
    /// It is whole and has this id, but its message is not one that this build knows.
    Unknown(u16),
}

/// Passes `message` to `send` as a frame, or nothing if its body does not fit `room`.
pub fn encode(id: u16, message: &impl Serialize, room: &mut [u8], send: &mut dyn FnMut(&[u8])) {
    let Ok(body) = postcard::to_slice(&(VERSION, id, message), room) else { return };
    let crc = CRC.checksum(body).to_le_bytes();
    let length = body.len() + crc.len();
    let Some(body) = room.get_mut(..length) else { return };
    body.last_chunk_mut().into_iter().for_each(|place| *place = crc);

    // The `cobs` crate would need a second buffer, for which the smallest chips have no stack.
    send(&[0, MARK]);
    for mut run in body.split(|&byte| byte == 0) {
        while let Some(block) = run.split_off(..254) {
            send(&[0xFF]);
            send(block);
        }
        send(&[run.len() as u8 + 1]);
        send(run);
    }
    send(&[0]);
}

/// Reads the id and message of a frame that a [`Receiver`] gathered.
pub fn decode<'f, M: Deserialize<'f>>(frame: &'f mut [u8]) -> Result<(u16, M), FrameError> {
    let length = cobs::decode_in_place(frame).map_err(|_| FrameError::Damaged)?;
    let checked = frame[..length].split_last_chunk();
    let checked = checked.filter(|(body, crc)| CRC.checksum(body).to_le_bytes() == **crc);
    let (&version, body) =
        checked.and_then(|(body, _)| body.split_first()).ok_or(FrameError::Damaged)?;
    if version != VERSION {
        return Err(FrameError::Version(version));
    }
    let (id, message) = postcard::take_from_bytes(body).map_err(|_| FrameError::Damaged)?;
    Ok((id, postcard::from_bytes(message).map_err(|_| FrameError::Unknown(id))?))
}

/// What one more byte came to.
#[derive(Debug, PartialEq, Eq)]
pub enum Received<'b> {
    /// Nothing yet.
    Nothing,
    /// Part of a typed character, which a terminal expects to see again.
    Typed(u8),
    /// The last typed character was taken back.
    RubbedOut,
    /// A typed line, or `None` if it overflowed the buffer.
    Line(Option<&'b [u8]>),
    /// A frame's COBS, or `None` if it overflowed the buffer.
    Frame(Option<&'b mut [u8]>),
}

/// Splits the bytes of one serial line into frames and typed lines. A zero ends whatever came before
/// it, so no fault outlives one.
pub struct Receiver<Buffer> {
    buffer: Buffer,
    /// The bytes gathered, those that did not fit included.
    length: usize,
    in_frame: bool,
    previous: u8,
}

impl<Buffer: AsMut<[u8]>> Receiver<Buffer> {
    /// Takes frames and lines as long as `buffer`.
    pub fn new(buffer: Buffer) -> Self {
        Self { buffer, length: 0, in_frame: false, previous: b'\n' }
    }

    /// Takes in the next byte.
    pub fn push(&mut self, byte: u8) -> Received<'_> {
        let previous = replace(&mut self.previous, byte);
        let buffer = self.buffer.as_mut();
        if byte == 0 {
            let frame = buffer.get_mut(..take(&mut self.length));
            return if take(&mut self.in_frame) {
                Received::Frame(frame)
            } else {
                Received::Nothing
            };
        }
        let received = match byte {
            _ if self.in_frame => Received::Nothing,
            MARK if previous == 0 => {
                self.in_frame = true;
                return Received::Nothing;
            }
            b'\n' if previous == b'\r' => return Received::Nothing,
            b'\r' | b'\n' => return Received::Line(buffer.get(..take(&mut self.length))),
            BACKSPACE | DELETE => {
                let line = buffer.get(..self.length).unwrap_or_default();
                let last_character = line.iter().rposition(|byte| byte & 0xC0 != 0x80);
                self.length = last_character.unwrap_or(self.length);
                return last_character.map_or(Received::Nothing, |_| Received::RubbedOut);
            }
            _ if byte.is_ascii_control() && byte != b'\t' => return Received::Nothing,
            _ => Received::Typed(byte),
        };
        if let Some(place) = buffer.get_mut(self.length) {
            *place = byte;
        }
        self.length = self.length.saturating_add(1);
        received
    }
}
