//! The caller's pointers, as Rust values.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::slice;

use crate::status::{Refusal, Result, WUG_BAD_ARGUMENT, WUG_NO_MEMORY, WUG_NOT_UTF8, require};

/// # Safety
/// `text` is null, or ends in a zero byte and lives for `'a`.
pub unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    require(!text.is_null(), WUG_BAD_ARGUMENT)?;
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Refusal(WUG_NOT_UTF8))
}

/// # Safety
/// `first` is null, or points at `count` values that live for `'a`.
pub unsafe fn input<'a, T>(first: *const T, count: usize) -> Result<&'a [T]> {
    require(!first.is_null() && first.is_aligned(), WUG_BAD_ARGUMENT)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { slice::from_raw_parts(first, count) })
}

/// Room for `count` values, which C need not have initialised.
///
/// # Safety
/// `first` is null, or points at room that nothing else uses for `'a`.
pub unsafe fn output<'a, T>(first: *mut T, count: usize) -> Result<&'a mut [MaybeUninit<T>]> {
    require(!first.is_null() && first.is_aligned(), WUG_BAD_ARGUMENT)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { slice::from_raw_parts_mut(first.cast(), count) })
}

/// Stores `value`, unless `place` is null.
///
/// # Safety
/// `place` is null or writable.
pub unsafe fn store<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller's promise.
        unsafe { place.write(value) };
    }
}

/// The start of `room`, filled with as many of `values` as fit.
pub fn fill<T>(room: &mut [MaybeUninit<T>], values: impl Iterator<Item = T>) -> &mut [T] {
    let count = room.iter_mut().zip(values).map(|(place, value)| place.write(value)).count();
    // SAFETY: so many values have just been written.
    unsafe { slice::from_raw_parts_mut(room.as_mut_ptr().cast(), count) }
}

/// Working memory of any alignment, handed out from the front.
pub struct Arena<'a>(&'a mut [MaybeUninit<u8>]);

impl<'a> Arena<'a> {
    /// # Safety
    /// As for [`output`].
    pub unsafe fn new(memory: *mut c_void, bytes: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { output(memory.cast(), bytes) }.map(Self)
    }

    /// The most that [`Arena::room`] takes for `count` values.
    pub fn bytes_for<T>(count: usize) -> usize {
        count.saturating_mul(size_of::<T>()).saturating_add(align_of::<T>())
    }

    pub fn left(&self) -> usize {
        self.0.len()
    }

    /// As many of `count` bytes as are left, which stay in the arena.
    pub fn borrowed_bytes(&mut self, count: usize) -> &mut [u8] {
        fill(self.0, core::iter::repeat_n(0, count))
    }

    pub fn room<T>(&mut self, count: usize) -> Result<&'a mut [MaybeUninit<T>]> {
        let skip = self.0.as_ptr().align_offset(align_of::<T>());
        let end = count.saturating_mul(size_of::<T>()).saturating_add(skip);
        let split = core::mem::take(&mut self.0).split_at_mut_checked(end);
        let (taken, rest) = split.ok_or(Refusal(WUG_NO_MEMORY))?;
        self.0 = rest;
        // SAFETY: the bytes are aligned, are enough for `count` values, and have left the arena.
        Ok(unsafe { slice::from_raw_parts_mut(taken[skip..].as_mut_ptr().cast(), count) })
    }

    pub fn filled<T: Clone>(&mut self, value: T, count: usize) -> Result<&'a mut [T]> {
        Ok(fill(self.room(count)?, core::iter::repeat(value)))
    }
}
