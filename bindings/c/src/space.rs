//! Opening a space, and finding words in it.

use core::ffi::{c_char, c_void};
use core::iter::repeat;

use wug_core::neighbours::Best;
use wug_core::{MeantTokens, NoLexicon, cosine};

use crate::lesson::WUG_INTEGER;
use crate::pointers::{Arena, List, Text, fill, given, input, output, store};
use crate::status::*;

#[repr(C)]
pub struct Space {
    opaque: [usize; 64],
}

#[repr(C)]
struct Opened {
    mark: usize,
    view: wug_core::Space<'static>,
}

/// Tells an open space from a zeroed one, or one that failed to open.
const OPEN: usize = 0x7775_6721;

const _: () = assert!(size_of::<Opened>() <= size_of::<Space>());
const _: () = assert!(align_of::<Opened>() <= align_of::<Space>());

pub fn view(space: Option<&Space>) -> Result<&wug_core::Space<'static>> {
    let space = given(space)?;
    require(space.opaque[0] == OPEN, WUG_NOT_A_SPACE)?;
    // SAFETY: the mark is written only with the view, whose bytes the caller keeps.
    Ok(unsafe { &(*(&raw const *space).cast::<Opened>()).view })
}

#[repr(C)]
pub struct Neighbour {
    pub row: u32,
    pub similarity: f32,
}

impl Neighbour {
    fn of(found: &wug_core::Neighbour) -> Self {
        Self { row: found.row, similarity: found.similarity }
    }
}

pub const WUG_TOKEN_UNKNOWN: u32 = 0;
pub const WUG_TOKEN_KNOWN: u32 = 1;
pub const WUG_TOKEN_LEARNED: u32 = 2;
pub const WUG_TOKEN_BLANK: u32 = 3;

#[repr(C)]
pub struct Token {
    pub start: u32,
    pub length: u32,
    pub kind: u32,
    pub row: u32,
}

impl Token {
    fn of(token: &wug_core::Token) -> Self {
        let kind = match (token.learned(), token.row()) {
            _ if token.is_slot() => WUG_TOKEN_BLANK,
            (Some(_), _) => WUG_TOKEN_LEARNED,
            (_, Some(_)) => WUG_TOKEN_KNOWN,
            _ => WUG_TOKEN_UNKNOWN,
        };
        let [start, length] = [token.span().start, token.span().len()].map(|bytes| bytes as u32);
        Self { start, length, kind, row: token.row().unwrap_or(0) }
    }

    /// Fills the room for `count`, which becomes the number of all the tokens.
    ///
    /// # Safety
    /// As for [`output`].
    pub(crate) unsafe fn copy_all(
        tokens: &mut dyn Iterator<Item = wug_core::Token>,
        first: *mut Self,
        count: &mut usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let room = unsafe { output(first, *count) }?;
        let copied = fill(room, (&mut *tokens).map(|token| Self::of(&token))).len();
        *count = copied + tokens.count();
        require(*count == copied, WUG_NO_MEMORY)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_open(
    space: Option<&mut Space>,
    bytes: *const c_void,
    length: usize,
) -> Status {
    // SAFETY: the caller's promise, and `Opened` fits a `Space`.
    status(|| unsafe {
        let space = given(space)?;
        space.opaque[0] = 0;
        require(!bytes.is_null(), WUG_BAD_ARGUMENT)?;
        let view = wug_core::Space::open(input(bytes.cast(), length)?)?;
        view.verify()?;
        (&raw mut *space).cast::<Opened>().write(Opened { mark: OPEN, view });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_space_verify(space: Option<&Space>) -> Status {
    status(|| Ok(view(space)?.verify()?))
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_space_words(space: Option<&Space>) -> usize {
    view(space).map_or(0, |view| view.words())
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_space_dimensions(space: Option<&Space>) -> usize {
    view(space).map_or(0, |view| view.dimensions())
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_space_fingerprint(space: Option<&Space>) -> u64 {
    view(space).map_or(0, |view| view.fingerprint())
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_space_find(
    space: Option<&Space>,
    word: Text,
    row: Option<&mut u32>,
) -> Status {
    status(|| {
        let found = view(space)?.find(word.get()?);
        found.map(|found| store(row, found)).ok_or(Refusal(WUG_UNKNOWN_WORD))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_space_word(
    space: Option<&Space>,
    row: u32,
    length: Option<&mut usize>,
) -> *const c_char {
    let word = view(space).map_or("", |view| view.word(row));
    store(length, word.len());
    if word.is_empty() { c"".as_ptr() } else { word.as_ptr().cast() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_vector(
    space: Option<&Space>,
    row: u32,
    vector: *mut f32,
    dimensions: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let view = view(space)?;
        let is_sound = (row as usize) < view.words() && dimensions == view.dimensions();
        require(is_sound, WUG_BAD_ARGUMENT)?;
        view.meaning().read(row, fill(output(vector, dimensions)?, repeat(0.0)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_nearest_memory(space: Option<&Space>, count: usize) -> usize {
    let floats = view(space).map_or(0, |view| view.nearest_scratch_len());
    Arena::bytes_for::<f32>(floats).saturating_add(Arena::bytes_for::<wug_core::Neighbour>(count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_nearest(
    space: Option<&Space>,
    flags: u32,
    vector: *const f32,
    dimensions: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    found: *mut Neighbour,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let found = List::new(found, Some(given(count)?))?;
        let view = view(space)?;
        let vector = input(vector, dimensions)?;
        require(flags < 2 * WUG_INTEGER, WUG_BAD_ARGUMENT)?;

        let mut arena = Arena::new(memory, memory_bytes)?;
        let scratch = arena.filled(0.0, view.nearest_scratch_len())?;
        let best = arena.filled(wug_core::Neighbour::default(), found.room.len())?;
        let best = match flags & WUG_INTEGER {
            0 => view.nearest(vector, &|_| true, wug_core::Arithmetic::Float, scratch, best),
            _ => view.nearest_quickly(vector, &|_| true, scratch, best),
        };
        best.map(|best| found.fill(best.iter().map(Neighbour::of))).map_err(Refusal::from)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_nearest_among(
    space: Option<&Space>,
    vector: *const f32,
    dimensions: usize,
    rows: *const u32,
    row_count: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    found: *mut Neighbour,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let found = List::new(found, Some(given(count)?))?;
        let view = view(space)?;
        let vector = input(vector, dimensions)?;
        let rows = input(rows, row_count)?;
        let exist = rows.iter().all(|&row| (row as usize) < view.words());
        require(exist && dimensions == view.dimensions(), WUG_BAD_ARGUMENT)?;

        let mut arena = Arena::new(memory, memory_bytes)?;
        let other = arena.filled(0.0, dimensions)?;
        let mut best = Best::new(arena.filled(wug_core::Neighbour::default(), found.room.len())?);
        for (index, &row) in rows.iter().enumerate() {
            view.meaning().read(row, other);
            best.offer(row, &[cosine(vector, other)], &|row| !rows[..index].contains(&row));
        }
        found.fill(best.finish().iter().map(Neighbour::of));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_cosine(first: *const f32, second: *const f32, length: usize) -> f32 {
    // SAFETY: the caller's promise.
    match unsafe { (input(first, length), input(second, length)) } {
        (Ok(first), Ok(second)) => cosine(first, second),
        _ => 0.0,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_tokenise(
    space: Option<&Space>,
    utterance: Text,
    tokens: *mut Token,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let found = &mut MeantTokens::new(view(space)?, &NoLexicon, "", utterance.get()?);
        Token::copy_all(found, tokens, given(count)?)
    })
}
