//! Splits the bytes of one serial line into frames and typed lines.

use super::frame::MARK;

const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7F;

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

/// Gathers bytes in `Buffer`. A zero ends whatever came before it, so no fault outlives one.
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
        let previous = core::mem::replace(&mut self.previous, byte);
        match byte {
            0 => {
                let in_frame = core::mem::take(&mut self.in_frame);
                let frame = self.take();
                if in_frame { Received::Frame(frame) } else { Received::Nothing }
            }
            _ if self.in_frame => {
                self.keep(byte);
                Received::Nothing
            }
            MARK if previous == 0 => {
                self.in_frame = true;
                Received::Nothing
            }
            b'\n' if previous == b'\r' => Received::Nothing,
            b'\r' | b'\n' => Received::Line(self.take().map(|line| &*line)),
            BACKSPACE | DELETE => self.rub_out(),
            _ if byte.is_ascii_control() && byte != b'\t' => Received::Nothing,
            _ => {
                self.keep(byte);
                Received::Typed(byte)
            }
        }
    }

    fn keep(&mut self, byte: u8) {
        if let Some(place) = self.buffer.as_mut().get_mut(self.length) {
            *place = byte;
        }
        self.length = self.length.saturating_add(1);
    }

    fn take(&mut self) -> Option<&mut [u8]> {
        self.buffer.as_mut().get_mut(..core::mem::take(&mut self.length))
    }

    fn rub_out(&mut self) -> Received<'_> {
        let starts_character = |byte: &u8| byte & 0xC0 != 0x80;
        let line = self.buffer.as_mut().get(..self.length).unwrap_or_default();
        let Some(start) = line.iter().rposition(starts_character) else {
            return Received::Nothing;
        };
        self.length = start;
        Received::RubbedOut
    }
}
