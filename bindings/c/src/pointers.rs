//! The caller's pointers, as Rust values.
//!
//! A pointer to one value arrives as an optional reference. What it points at is plain data, which
//! may be overwritten whatever it holds.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::slice;

use crate::status::*;

/// UTF-8 that ends in a zero byte.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub const NULL: Self = Self(core::ptr::null());

    pub const fn of(text: &'static CStr) -> Self {
        Self(text.as_ptr())
    }

    pub fn get(&self) -> Result<&str> {
        require(!self.0.is_null(), WUG_BAD_ARGUMENT)?;
        // SAFETY: it is static, or came from the caller, who promises that it lasts for the call.
        unsafe { CStr::from_ptr(self.0) }.to_str().or(Err(Refusal(WUG_NOT_UTF8)))
    }

    pub fn optional(&self) -> Result<Option<&str>> {
        (!self.0.is_null()).then(|| self.get()).transpose()
    }
}

/// As many whole characters of `text` as fit before a zero byte.
pub fn c_text<const BYTES: usize>(text: &str) -> [c_char; BYTES] {
    let end = (0..BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let mut copy = [0; BYTES];
    copy.iter_mut().zip(&text.as_bytes()[..end]).for_each(|(place, &byte)| *place = byte as c_char);
    copy
}

/// What a pointer that may not be null points at.
pub fn given<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(Refusal(WUG_BAD_ARGUMENT))
}

/// Stores `value`, if it is wanted.
pub fn store<T>(place: Option<&mut T>, value: T) {
    if let Some(place) = place {
        *place = value;
    }
}

/// # Safety
/// `first` is null, or points at `count` values that live for `'a`.
pub unsafe fn input<'a, T>(first: *const T, count: usize) -> Result<&'a [T]> {
    require(count == 0 || !first.is_null() && first.is_aligned(), WUG_BAD_ARGUMENT)?;
    // SAFETY: the caller's promise.
    Ok(if count == 0 { &[] } else { unsafe { slice::from_raw_parts(first, count) } })
}

/// Room for `count` values, which C need not have initialised.
///
/// # Safety
/// `first` is null, or points at room that nothing else uses for `'a`.
pub unsafe fn output<'a, T>(first: *mut T, count: usize) -> Result<&'a mut [MaybeUninit<T>]> {
    require(count == 0 || !first.is_null() && first.is_aligned(), WUG_BAD_ARGUMENT)?;
    // SAFETY: the caller's promise.
    Ok(if count == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(first.cast(), count) } })
}

/// The start of `room`, filled with as many of `values` as fit.
pub fn fill<T>(room: &mut [MaybeUninit<T>], values: impl Iterator<Item = T>) -> &mut [T] {
    let count = room.iter_mut().zip(values).map(|(place, value)| place.write(value)).count();
    // SAFETY: so many values have just been written.
    unsafe { slice::from_raw_parts_mut(room.as_mut_ptr().cast(), count) }
}

/// A caller's array, whose count is its room and becomes the number that were put in it.
pub struct List<'l, T> {
    pub room: &'l mut [MaybeUninit<T>],
    count: Option<&'l mut usize>,
}

impl<'l, T> List<'l, T> {
    /// # Safety
    /// As for [`output`].
    pub unsafe fn new(first: *mut T, count: Option<&'l mut usize>) -> Result<Self> {
        // SAFETY: the caller's promise.
        let room = unsafe { output(first, count.as_deref().copied().unwrap_or(0)) }?;
        Ok(Self { room, count })
    }

    pub fn fill(self, values: impl Iterator<Item = T>) {
        store(self.count, fill(self.room, values).len());
    }

    /// Empties it, and gives what adds values while there is room, less the first `skip`.
    pub fn adder(mut self, mut skip: usize) -> impl FnMut(T) {
        store(self.count.as_deref_mut(), 0);
        move |value| match self.count.as_deref_mut() {
            _ if skip > 0 => skip -= 1,
            Some(count) if *count < self.room.len() => {
                self.room[*count].write(value);
                *count += 1;
            }
            _ => {}
        }
    }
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
