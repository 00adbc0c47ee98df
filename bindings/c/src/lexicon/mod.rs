//! The firmware's typed interface, over the caller's flash functions.

mod commands;
mod flash;
mod labels;
mod learning;
mod named;
mod words;

use core::ffi::c_void;
use core::mem::MaybeUninit;

use wug_core::{OutputRow, TableKind, Token};
use wug_firmware::{Buffers, Device, RecordBuffer, Slot, WhenFull, floats_needed};

use self::flash::Flash;
use crate::memory::{Arena, input, store};
use crate::space::{Space, view};
use crate::status::{Refusal, Result, Status, WUG_BAD_ARGUMENT, WUG_NO_MEMORY, require, status};

/// The changed rows that Nonce2Vec keeps between calls.
const OVERLAY_ROWS: usize = 48;

type HeldRow = Option<(OutputRow, u16)>;

/// Words and labels in flash, and the memory that they are worked on in. It needs no closing. One
/// thread at a time may use it.
pub struct Lexicon(Device<'static, Flash>);

/// Runs `call` on the device behind `lexicon`.
///
/// # Safety
/// `lexicon` is null or came from [`wug_lexicon_open`], and nothing else is using it.
unsafe fn with_device(
    lexicon: *mut Lexicon,
    call: impl FnOnce(&mut Device<'static, Flash>) -> Result<()>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| call(&mut unsafe { lexicon.as_mut() }.ok_or(Refusal(WUG_BAD_ARGUMENT))?.0))
}

fn overlay_rows(view: &wug_core::Space<'_>) -> usize {
    if view.table(TableKind::SkipGramOutput).is_some() { OVERLAY_ROWS } else { 0 }
}

fn floats(view: &wug_core::Space<'_>, capacity: usize, request_words: usize) -> usize {
    floats_needed(view, request_words, capacity, overlay_rows(view))
}

/// The bytes of memory that `wug_lexicon_open` needs for the space's best method, or 0 if the space
/// is not open. Exact CWI needs more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_memory(
    space: *const Space,
    capacity: u16,
    request_words: u16,
) -> usize {
    // SAFETY: the caller's promise.
    unsafe { view(space) }.map_or(0, |view| {
        Arena::bytes_for::<Lexicon>(1)
            + Arena::bytes_for::<RecordBuffer>(1)
            + Arena::bytes_for::<Slot>(capacity.into())
            + Arena::bytes_for::<Token>(request_words.into())
            + Arena::bytes_for::<HeldRow>(overlay_rows(view))
            + Arena::bytes_for::<f32>(floats(view, capacity.into(), request_words.into()))
    })
}

/// Opens the lexicon in `flash`, with room for `capacity` words and labels if the flash has, and for
/// calls whose sentences hold `request_words` words in all.
///
/// `memory` and the space's bytes belong to the lexicon for as long as it is used. Words that another
/// space or network made are first learned again from their sentences. Pages that never held a
/// lexicon are erased.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_open(
    lexicon: *mut *mut Lexicon,
    space: *const Space,
    flash: *const Flash,
    capacity: u16,
    request_words: u16,
    memory: *mut c_void,
    memory_bytes: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        require(!lexicon.is_null(), WUG_BAD_ARGUMENT)?;
        store(lexicon, core::ptr::null_mut());
        let view = *view(space)?;
        let flash = input(flash, 1)?[0];
        let pages = flash.range()?;

        let arena = &mut Arena::new(memory, memory_bytes)?;
        let place: &mut MaybeUninit<Lexicon> = &mut arena.room(1)?[0];
        let record = arena.room(1)?[0].write(RecordBuffer::EMPTY);
        let slots = arena.filled(Slot::EMPTY, capacity.into())?;
        let tokens = arena.filled(Token::UNKNOWN, request_words.into())?;
        let overlay = arena.filled(None, overlay_rows(&view))?;
        // The arena is now aligned for floats.
        let left = arena.left() / size_of::<f32>();
        require(left >= floats(&view, capacity.into(), request_words.into()), WUG_NO_MEMORY)?;
        let floats = arena.filled(0.0, left)?;

        let buffers = Buffers { tokens, floats, overlay, record, slots };
        store(lexicon, place.write(Lexicon(Device::with_buffers(view, flash, pages, buffers)?)));
        Ok(())
    })
}

/// The most words and labels that the lexicon holds, together, or 0 if it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_capacity(lexicon: *const Lexicon) -> usize {
    // SAFETY: the caller's promise.
    unsafe { lexicon.as_ref() }.map_or(0, |lexicon| lexicon.0.capacity())
}

/// If `make_room` is not 0, a new word in a full lexicon takes the place of the least useful one that
/// was not taught. Otherwise, as after opening, it is refused with `WUG_FULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_make_room(lexicon: *mut Lexicon, make_room: i32) -> Status {
    let when_full = if make_room != 0 { WhenFull::DropLeastUseful } else { WhenFull::Refuse };
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            device.set_when_full(when_full);
            Ok(())
        })
    }
}
