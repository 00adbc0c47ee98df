//! Words and labels as C strings, and lists of them in the caller's memory.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use crate::memory::{input, output, store, text};
use crate::status::{Result, WUG_TOO_LONG, require};

/// The room for a word or a label of a lexicon, with its zero byte.
pub const WUG_NAME_BYTES: usize = 49;

const _: () = assert!(WUG_NAME_BYTES == wug_firmware::limits::WORD_BYTES + 1);

/// A neighbour with its cosine, or a label with its probability.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scored {
    /// The word or the label. A longer word of the space is cut short.
    pub name: [c_char; WUG_NAME_BYTES],
    /// The cosine or the probability.
    pub score: f32,
}

/// As many whole characters of `text` as fit before a zero byte.
pub fn c_text<const BYTES: usize>(text: &str) -> [c_char; BYTES] {
    let end = (0..BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let mut copy = [0; BYTES];
    copy.iter_mut().zip(&text.as_bytes()[..end]).for_each(|(place, &byte)| *place = byte as c_char);
    copy
}

/// A caller's array, whose count is its room and becomes the number that were put in it.
pub struct List<'l, T> {
    room: &'l mut [MaybeUninit<T>],
    length: usize,
    count: *mut usize,
}

impl<T> List<'_, T> {
    /// # Safety
    /// `count` is null, or it and room for so many at `first` are valid while this is used.
    pub unsafe fn new(first: *mut T, count: *mut usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let room = if count.is_null() { 0 } else { input(count, 1)?[0] };
            let room = if room == 0 { &mut [] } else { output(first, room)? };
            store(count, 0);
            Ok(Self { room, length: 0, count })
        }
    }

    pub fn room(&self) -> usize {
        self.room.len()
    }

    /// Adds `value`, if there is room.
    pub fn push(&mut self, value: T) {
        if let Some(place) = self.room.get_mut(self.length) {
            place.write(value);
            self.length += 1;
            // SAFETY: promised to `new`.
            unsafe { store(self.count, self.length) };
        }
    }
}

/// A caller's sentences.
pub struct Texts<'t> {
    texts: [&'t str; wug_firmware::limits::SENTENCES],
    count: usize,
}

impl<'t> Texts<'t> {
    /// # Safety
    /// Unless `count` is 0, `first` is as for [`input`], and each of those as for [`text`].
    pub unsafe fn new(first: *const *const c_char, count: usize) -> Result<Self> {
        let mut texts = [""; wug_firmware::limits::SENTENCES];
        require(count <= texts.len(), WUG_TOO_LONG)?;
        if count > 0 {
            // SAFETY: the caller's promise.
            for (place, &raw) in texts.iter_mut().zip(unsafe { input(first, count) }?) {
                // SAFETY: the caller's promise.
                *place = unsafe { text(raw) }?;
            }
        }
        Ok(Self { texts, count })
    }

    pub fn all(&self) -> &[&'t str] {
        &self.texts[..self.count]
    }
}
