//! Opening a space, and finding words in it.

use core::ffi::{c_char, c_void};
use core::iter::repeat;

use wug_core::cosine;
use wug_core::neighbours::Best;

use crate::memory::{Arena, fill, input, output, store, text};
use crate::options::with_flags;
use crate::status::{
    Refusal, Result, Status, WUG_BAD_ARGUMENT, WUG_NOT_A_SPACE, WUG_UNKNOWN_WORD, require, status,
};

/// An open space. It points into the space's bytes, may be copied, and needs no closing.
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

/// # Safety
/// `space` is null, zeroed, or has been given to [`wug_space_open`] with bytes that still live.
pub unsafe fn view<'a>(space: *const Space) -> Result<&'a wug_core::Space<'a>> {
    require(!space.is_null(), WUG_BAD_ARGUMENT)?;
    // SAFETY: the mark comes first and is always set.
    require(unsafe { *space.cast::<usize>() } == OPEN, WUG_NOT_A_SPACE)?;
    // SAFETY: the mark is written only with the view.
    Ok(unsafe { &(*space.cast::<Opened>()).view })
}

/// A word of a space, and its cosine with a vector.
#[repr(C)]
pub struct Neighbour {
    /// The word's row.
    pub row: u32,
    /// The cosine.
    pub similarity: f32,
}

impl Neighbour {
    fn of(found: &wug_core::Neighbour) -> Self {
        Self { row: found.row, similarity: found.similarity }
    }
}

/// Opens the `.wug` file in `bytes`, and checks every byte against its checksums.
///
/// The bytes must be aligned to four, and stay unchanged for as long as `space` is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_open(
    space: *mut Space,
    bytes: *const c_void,
    length: usize,
) -> Status {
    status(|| {
        require(!space.is_null(), WUG_BAD_ARGUMENT)?;
        // SAFETY: the caller's promise, and `Opened` fits a `Space`.
        unsafe {
            store(space.cast(), 0_usize);
            let view = wug_core::Space::open(input(bytes.cast(), length)?)?;
            view.verify()?;
            store(space.cast(), Opened { mark: OPEN, view });
        }
        Ok(())
    })
}

/// Checks every byte again, for a device that runs for long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_verify(space: *const Space) -> Status {
    // SAFETY: the caller's promise.
    status(|| Ok(unsafe { view(space) }?.verify()?))
}

/// The number of words, or 0 if the space is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_words(space: *const Space) -> usize {
    // SAFETY: the caller's promise.
    unsafe { view(space) }.map_or(0, |view| view.words())
}

/// The length of a vector, or 0 if the space is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_dimensions(space: *const Space) -> usize {
    // SAFETY: the caller's promise.
    unsafe { view(space) }.map_or(0, |view| view.dimensions())
}

/// Store this beside learned vectors: they mean something only under the same fingerprint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_fingerprint(space: *const Space) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { view(space) }.map_or(0, |view| view.fingerprint())
}

/// Finds the row of the word with exactly this spelling. `row` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_find(
    space: *const Space,
    word: *const c_char,
    row: *mut u32,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        store(row, view(space)?.find(text(word)?).ok_or(Refusal(WUG_UNKNOWN_WORD))?);
        Ok(())
    })
}

/// The word at `row`, which does NOT end in a zero byte: print it with "%.*s". Without such a row,
/// its length is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_word(
    space: *const Space,
    row: u32,
    length: *mut usize,
) -> *const c_char {
    // SAFETY: the caller's promise.
    unsafe {
        let word = view(space).map_or("", |view| view.word(row));
        store(length, word.len());
        if word.is_empty() { c"".as_ptr() } else { word.as_ptr().cast() }
    }
}

/// Copies the vector of the word at `row`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_vector(
    space: *const Space,
    row: u32,
    vector: *mut f32,
    dimensions: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller's promise.
        let view = unsafe { view(space) }?;
        // SAFETY: the caller's promise.
        let vector = unsafe { output(vector, dimensions) }?;
        let sound = (row as usize) < view.words() && dimensions == view.dimensions();
        require(sound, WUG_BAD_ARGUMENT)?;
        view.meaning().read(row, fill(vector, repeat(0.0)));
        Ok(())
    })
}

/// The bytes of memory that `wug_nearest` needs to find `count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_nearest_memory(space: *const Space, count: usize) -> usize {
    // SAFETY: the caller's promise.
    let floats = unsafe { view(space) }.map_or(0, |view| view.nearest_scratch_len());
    Arena::bytes_for::<f32>(floats).saturating_add(Arena::bytes_for::<wug_core::Neighbour>(count))
}

/// Finds the words nearest to `vector`, best first. `*count` is the room in `found`, and becomes the
/// number found.
///
/// `flags` may hold `WUG_INTEGER`, which also searches only the nearest groups of a space that has
/// them, and then misses about one neighbour in a hundred.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_nearest(
    space: *const Space,
    flags: u32,
    vector: *const f32,
    dimensions: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    found: *mut Neighbour,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let found = output(found, input(count, 1)?[0])?;
        let view = view(space)?;
        let vector = input(vector, dimensions)?;
        let mut arena = Arena::new(memory, memory_bytes)?;

        let arithmetic = with_flags(wug_core::Method::Bag, flags)?.arithmetic;
        let scratch = arena.filled(0.0, view.nearest_scratch_len())?;
        let best = arena.filled(wug_core::Neighbour::default(), found.len())?;
        let best = match arithmetic {
            wug_core::Arithmetic::Integer => view.nearest_quickly(vector, &|_| true, scratch, best),
            _ => view.nearest(vector, &|_| true, arithmetic, scratch, best),
        }?;
        store(count, fill(found, best.iter().map(Neighbour::of)).len());
        Ok(())
    })
}

/// `wug_nearest` among `rows` alone. It reads only those, and needs no more memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_nearest_among(
    space: *const Space,
    vector: *const f32,
    dimensions: usize,
    rows: *const u32,
    row_count: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    found: *mut Neighbour,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let found = output(found, input(count, 1)?[0])?;
        let view = view(space)?;
        let vector = input(vector, dimensions)?;
        let rows = if row_count == 0 { &[] } else { input(rows, row_count)? };
        let exist = rows.iter().all(|&row| (row as usize) < view.words());
        require(exist && dimensions == view.dimensions(), WUG_BAD_ARGUMENT)?;

        let mut arena = Arena::new(memory, memory_bytes)?;
        let other = arena.filled(0.0, dimensions)?;
        let mut best = Best::new(arena.filled(wug_core::Neighbour::default(), found.len())?);
        for (index, &row) in rows.iter().enumerate() {
            view.meaning().read(row, other);
            best.offer(row, &[cosine(vector, other)], &|row| !rows[..index].contains(&row));
        }
        store(count, fill(found, best.finish().iter().map(Neighbour::of)).len());
        Ok(())
    })
}

/// The cosine of two vectors, or 0 if either is null or all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_cosine(
    first: *const f32,
    second: *const f32,
    dimensions: usize,
) -> f32 {
    // SAFETY: the caller's promise.
    match unsafe { (input(first, dimensions), input(second, dimensions)) } {
        (Ok(first), Ok(second)) => cosine(first, second),
        _ => 0.0,
    }
}
