//! The firmware's typed interface, over the caller's flash functions.

use core::ffi::{c_char, c_void};

use wug_core::TableKind;
use wug_firmware::protocol::Lesson;
use wug_firmware::{
    Among, Buffers, Device, Error, Geometry, RecordBuffer, Slot, Storage, WhenFull, floats_needed,
};

use crate::lesson::{Guess, HeldRow, Options, WUG_MAX_GUESSES, WUG_MAX_SENTENCES};
use crate::pointers::{Arena, List, Text, c_text, fill, given, input, output, store};
use crate::space::{Space, Token, view};
use crate::status::*;

/// The changed rows that Nonce2Vec keeps between calls.
const OVERLAY_ROWS: usize = 48;

pub const WUG_AMONG_ALL: u32 = 0;
pub const WUG_AMONG_KNOWN: u32 = 1;
pub const WUG_AMONG_LEARNED: u32 = 2;

pub const WUG_NAME_BYTES: usize = 49;
pub const WUG_MEANING_BYTES: usize = 65;

const _: () = assert!(WUG_NAME_BYTES == wug_firmware::limits::WORD_BYTES + 1);
const _: () = assert!(WUG_MEANING_BYTES == wug_core::limits::MEANING_BYTES + 1);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Flash {
    pub context: *mut c_void,
    pub read: Option<unsafe extern "C" fn(*mut c_void, u32, *mut u8, usize) -> i32>,
    pub write: Option<unsafe extern "C" fn(*mut c_void, u32, *const u8, usize) -> i32>,
    pub erase: Option<unsafe extern "C" fn(*mut c_void, u32) -> i32>,
    pub start: u32,
    pub pages: u32,
    pub page_bytes: u32,
    pub write_bytes: u32,
}

fn succeeded(code: i32) -> Result<(), Error> {
    if code == 0 { Ok(()) } else { Err(Error::Flash) }
}

impl Storage for Flash {
    fn geometry(&self) -> Geometry {
        let page = self.page_bytes as usize;
        let capacity = page * self.pages as usize;
        Geometry { read: 1, write: self.write_bytes as usize, page, capacity }
    }

    fn read_at(&mut self, at: u32, bytes: &mut [u8]) -> Result<(), Error> {
        let read = self.read.ok_or(Error::Flash)?;
        // SAFETY: the function is the caller's, and the bytes are valid for their length.
        succeeded(unsafe { read(self.context, self.start + at, bytes.as_mut_ptr(), bytes.len()) })
    }

    fn write_at(&mut self, at: u32, bytes: &[u8]) -> Result<(), Error> {
        let write = self.write.ok_or(Error::Flash)?;
        // SAFETY: the function is the caller's, and the bytes are valid for their length.
        succeeded(unsafe { write(self.context, self.start + at, bytes.as_ptr(), bytes.len()) })
    }

    fn erase_page(&mut self, at: u32) -> Result<(), Error> {
        // SAFETY: the function is the caller's.
        succeeded(unsafe { self.erase.ok_or(Error::Flash)?(self.context, self.start + at) })
    }
}

pub struct Lexicon(Device<'static, Flash>);

pub fn device(lexicon: Option<&mut Lexicon>) -> Result<&mut Device<'static, Flash>> {
    Ok(&mut given(lexicon)?.0)
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scored {
    pub name: [c_char; WUG_NAME_BYTES],
    pub score: f32,
}

#[repr(C)]
pub struct Entry {
    pub word: [c_char; WUG_NAME_BYTES],
    pub meaning: [c_char; WUG_MEANING_BYTES],
    pub sentences: u32,
    pub confidence: f32,
}

#[repr(C)]
pub struct Learned {
    pub status: Status,
    pub word: [c_char; WUG_NAME_BYTES],
    pub dropped: [c_char; WUG_NAME_BYTES],
    pub sentences: u32,
    pub confidence: f32,
    pub guess_count: u32,
    pub guesses: [Guess; WUG_MAX_GUESSES],
}

impl Learned {
    fn of(learned: &wug_firmware::Learned) -> Self {
        let guess = |index| Guess::of(&learned.guesses().get(index).copied().unwrap_or_default());
        Self {
            status: WUG_OK,
            word: c_text(learned.word()),
            dropped: c_text(learned.dropped().unwrap_or_default()),
            sentences: learned.sentences(),
            confidence: learned.confidence().unwrap_or(f32::NAN),
            guess_count: learned.guesses().len() as u32,
            guesses: core::array::from_fn(guess),
        }
    }
}

fn report(learned: wug_firmware::Learned, place: Option<&mut Learned>) -> Result<()> {
    store(place, Learned::of(&learned));
    Ok(())
}

pub fn lesson(texts: &[Text]) -> Result<Lesson<'_>> {
    require(texts.len() <= WUG_MAX_SENTENCES, WUG_TOO_LONG)?;
    texts.iter().map(Text::get).collect()
}

fn overlay_rows(view: &wug_core::Space<'_>) -> usize {
    if view.table(TableKind::SkipGramOutput).is_some() { OVERLAY_ROWS } else { 0 }
}

fn floats(view: &wug_core::Space<'_>, capacity: u16, request_words: u16) -> usize {
    floats_needed(view, request_words.into(), capacity.into(), overlay_rows(view))
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_memory(
    space: Option<&Space>,
    capacity: u16,
    request_words: u16,
) -> usize {
    view(space).map_or(0, |view| {
        Arena::bytes_for::<Lexicon>(1)
            + Arena::bytes_for::<RecordBuffer>(1)
            + Arena::bytes_for::<Slot>(capacity.into())
            + Arena::bytes_for::<wug_core::Token>(request_words.into())
            + Arena::bytes_for::<HeldRow>(overlay_rows(view))
            + Arena::bytes_for::<f32>(floats(view, capacity, request_words))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_open(
    lexicon: Option<&mut *mut Lexicon>,
    space: Option<&Space>,
    flash: Option<&Flash>,
    capacity: u16,
    request_words: u16,
    memory: *mut c_void,
    memory_bytes: usize,
) -> Status {
    status(|| {
        let lexicon = given(lexicon)?;
        *lexicon = core::ptr::null_mut();
        let view = view(space)?;
        let flash @ Flash { read, write, erase, .. } = *given(flash)?;
        require(read.is_some() && write.is_some() && erase.is_some(), WUG_BAD_ARGUMENT)?;
        let length = flash.pages.checked_mul(flash.page_bytes);
        let length = length.filter(|&length| flash.start.checked_add(length).is_some());
        let pages = 0..length.ok_or(Refusal(WUG_BAD_FLASH))?;

        // SAFETY: the caller's promise.
        let arena = &mut unsafe { Arena::new(memory, memory_bytes) }?;
        let place = &mut arena.room(1)?[0];
        let record = arena.room(1)?[0].write(RecordBuffer::EMPTY);
        let slots = arena.filled(Slot::EMPTY, capacity.into())?;
        let tokens = arena.filled(wug_core::Token::UNKNOWN, request_words.into())?;
        let overlay = arena.filled(None, overlay_rows(view))?;
        // The arena is now aligned for floats.
        let left = arena.left() / size_of::<f32>();
        require(left >= floats(view, capacity, request_words), WUG_NO_MEMORY)?;
        let floats = arena.filled(0.0, left)?;

        let buffers = Buffers { tokens, floats, overlay, record, slots };
        *lexicon = place.write(Lexicon(Device::with_buffers(view, flash, pages, buffers)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_capacity(lexicon: Option<&Lexicon>) -> usize {
    lexicon.map_or(0, |lexicon| lexicon.0.capacity())
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_make_room(lexicon: Option<&mut Lexicon>, make_room: i32) -> Status {
    let when_full = if make_room != 0 { WhenFull::DropLeastUseful } else { WhenFull::Refuse };
    status(|| device(lexicon).map(|device| device.set_when_full(when_full)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_learn(
    lexicon: Option<&mut Lexicon>,
    options: Option<&Options>,
    word: Text,
    sentences: *const Text,
    sentence_count: usize,
    learned: Option<&mut Learned>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let texts = lesson(input(sentences, sentence_count)?)?;
        let settings = options.unwrap_or(&Options::USUAL).settings()?;
        report(device(lexicon)?.learn(word.get()?, &texts, &settings)?, learned)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_guess(
    lexicon: Option<&mut Lexicon>,
    word: Text,
    learned: Option<&mut Learned>,
) -> Status {
    status(|| report(device(lexicon)?.guess(word.get()?)?, learned))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_listen(
    lexicon: Option<&mut Lexicon>,
    options: Option<&Options>,
    utterance: Text,
    words: *mut Learned,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let mut add = List::new(words, count)?.adder(0);
        let settings = options.unwrap_or(&Options::USUAL).settings()?;
        Ok(device(lexicon)?.listen(utterance.get()?, &settings, &mut |word, outcome| {
            add(outcome.map(Learned::of).unwrap_or_else(|error| {
                let status = Refusal::from(error).0;
                Learned { status, word: c_text(word), ..Learned::of(&Default::default()) }
            }));
        })?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_teach(
    lexicon: Option<&mut Lexicon>,
    word: Text,
    meaning: Text,
    learned: Option<&mut Learned>,
) -> Status {
    status(|| report(device(lexicon)?.teach(word.get()?, meaning.get()?)?, learned))
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_rule_out(
    lexicon: Option<&mut Lexicon>,
    word: Text,
    meaning: Text,
    learned: Option<&mut Learned>,
) -> Status {
    status(|| report(device(lexicon)?.rule_out(word.get()?, meaning.get()?)?, learned))
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_unteach(
    lexicon: Option<&mut Lexicon>,
    word: Text,
    meaning: Text,
    learned: Option<&mut Learned>,
) -> Status {
    status(|| report(device(lexicon)?.unteach(word.get()?, meaning.optional()?)?, learned))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_words(
    lexicon: Option<&mut Lexicon>,
    skip: usize,
    entries: *mut Entry,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let mut add = List::new(entries, count)?.adder(skip);
        Ok(device(lexicon)?.words(&mut |word| {
            let meaning = c_text(word.meaning().unwrap_or_default());
            let confidence = word.confidence().unwrap_or(f32::NAN);
            add(Entry {
                word: c_text(word.word()),
                meaning,
                sentences: word.sentences(),
                confidence,
            });
        })?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_vector(
    lexicon: Option<&mut Lexicon>,
    word: Text,
    vector: *mut f32,
    dimensions: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let device = device(lexicon)?;
        require(dimensions == device.space().dimensions(), WUG_BAD_ARGUMENT)?;
        fill(output(vector, dimensions)?, device.vector(word.get()?)?.iter().copied());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_near(
    lexicon: Option<&mut Lexicon>,
    word: Text,
    among: u32,
    found: *mut Scored,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let among = match among {
            WUG_AMONG_ALL => Among::All,
            WUG_AMONG_KNOWN => Among::Known,
            WUG_AMONG_LEARNED => Among::Learned,
            _ => return Err(Refusal(WUG_BAD_ARGUMENT)),
        };
        let list = List::new(found, count)?;
        let room = list.room.len();
        let mut add = list.adder(0);
        let visit = &mut |word: &str, score| add(Scored { name: c_text(word), score });
        Ok(device(lexicon)?.near(word.get()?, among, room, visit)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_tokenise(
    lexicon: Option<&mut Lexicon>,
    utterance: Text,
    tokens: *mut Token,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let found = &mut device(lexicon)?.tokens(utterance.get()?)?.iter().copied();
        Token::copy_all(found, tokens, given(count)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_forget(lexicon: Option<&mut Lexicon>, word: Text) -> Status {
    status(|| Ok(device(lexicon)?.forget(word.get()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_forget_sentence(
    lexicon: Option<&mut Lexicon>,
    word: Text,
    sentence: Text,
) -> Status {
    status(|| Ok(device(lexicon)?.forget_sentence(word.get()?, sentence.get()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_lexicon_forget_all(lexicon: Option<&mut Lexicon>) -> Status {
    status(|| Ok(device(lexicon)?.forget_all()?))
}
