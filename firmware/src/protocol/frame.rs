//! A message on the wire: `00 FE`, the COBS of its body and the body's CRC-32, then `00`.
//!
//! The body is postcard: the version, an id that replies repeat, and the message.

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};
use serde::{Deserialize, Serialize};

use super::VERSION;
use crate::limits;

/// After a zero, starts a frame. UTF-8 never holds it, so typed text can share the line.
pub(super) const MARK: u8 = 0xFE;

/// The longest frame that a device sends.
pub const FRAME_BYTES: usize = frame_bytes(limits::DIMENSIONS);

/// The same in a space of so many dimensions: an entry's two vectors, word, small fields and CRC.
pub(crate) const fn frame_bytes(dimensions: usize) -> usize {
    cobs::max_encoding_length(2 * 4 * dimensions + limits::WORD_BYTES + 40) + 3
}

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

/// Writes `message` as a frame into the first half of `buffer`, working in the second half.
///
/// Returns `None` if it does not fit.
pub fn encode<'b>(id: u16, message: &impl Serialize, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
    let (frame, body) = buffer.split_at_mut(buffer.len() / 2);
    let length = postcard::to_slice(&(VERSION, id, message), body).ok()?.len();
    let (message, rest) = body.split_at_mut(length);
    *rest.first_chunk_mut()? = CRC.checksum(message).to_le_bytes();
    let (start, rest) = frame.split_first_chunk_mut()?;
    *start = [0, MARK];
    let length = cobs::try_encode(&body[..length + 4], rest).ok()?;
    *rest.get_mut(length)? = 0;
    frame.get(..length + 3)
}

/// Reads the id and message of a frame that a [`Receiver`](super::Receiver) gathered.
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
