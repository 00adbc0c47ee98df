//! Learning, listening and teaching, into a lexicon.

use core::ffi::c_char;

use wug_firmware::Settings;

use super::named::{List, Texts, WUG_NAME_BYTES, c_text};
use super::{Lexicon, with_device};
use crate::lesson::{Guess, WUG_MAX_GUESSES};
use crate::memory::{store, text};
use crate::options::{Options, WUG_DRY_RUN, method_named, with_flags};
use crate::status::{Refusal, Result, Status, WUG_OK};

/// What a word now seems to mean.
#[repr(C)]
pub struct Learned {
    /// `WUG_OK`, or why `wug_lexicon_listen` could not learn this word.
    pub status: Status,
    /// The spelling that it is kept under: the shortest of its forms that have been learned.
    pub word: [c_char; WUG_NAME_BYTES],
    /// The word that gave way in a full lexicon, or an empty string.
    pub dropped: [c_char; WUG_NAME_BYTES],
    /// How many sentences it rests on.
    pub sentences: u32,
    /// The chance that the first guess is right or close, or NaN from a method that gives none.
    pub confidence: f32,
    /// How many of `guesses` there are.
    pub guess_count: u32,
    /// The likeliest words of the space, best first.
    pub guesses: [Guess; WUG_MAX_GUESSES],
}

impl Learned {
    fn of(learned: &wug_firmware::Learned) -> Self {
        let guess = |index| {
            let guess = learned.guesses().get(index).copied().unwrap_or_default();
            Guess::of(&guess)
        };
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

    fn refused(word: &str, error: wug_firmware::Error) -> Self {
        Self { status: Refusal::from(error).0, word: c_text(word), ..Self::of(&Default::default()) }
    }
}

/// # Safety
/// `options` is null or sound.
pub(super) unsafe fn settings(options: *const Options) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.guesses = WUG_MAX_GUESSES as u8;
    // SAFETY: the caller's promise.
    let Some(options) = (unsafe { options.as_ref() }) else { return Ok(settings) };
    let flagged = with_flags(wug_core::Method::Bag, options.flags & !WUG_DRY_RUN)?;
    // SAFETY: the caller's promise.
    settings.method = unsafe { method_named(options.method) }?;
    settings.cwi = flagged.cwi;
    settings.center = flagged.center;
    settings.spelling = flagged.spelling;
    settings.seed = options.seed.into();
    settings.dry_run = options.flags & WUG_DRY_RUN != 0;
    Ok(settings)
}

/// # Safety
/// `place` is null or writable.
unsafe fn report(
    outcome: core::result::Result<wug_firmware::Learned, wug_firmware::Error>,
    place: *mut Learned,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { store(place, Learned::of(&outcome?)) };
    Ok(())
}

/// Learns `word` from sentences that each hold it, or `___` in its place, and keeps it. The methods
/// `wug` and `bag` add to what the word has heard before. `options` and `learned` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_learn(
    lexicon: *mut Lexicon,
    options: *const Options,
    word: *const c_char,
    sentences: *const *const c_char,
    sentence_count: usize,
    learned: *mut Learned,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            let texts = Texts::new(sentences, sentence_count)?;
            report(device.learn(text(word)?, texts.all(), &settings(options)?), learned)
        })
    }
}

/// What a word of the lexicon may mean, from all that it has heard and been taught.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_guess(
    lexicon: *mut Lexicon,
    word: *const c_char,
    learned: *mut Learned,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { with_device(lexicon, |device| report(device.guess(text(word)?), learned)) }
}

/// Learns or refines each word of `utterance` that the space lacks. Numbers, lone letters and regular
/// inflections of known words are passed over.
///
/// `*count` is the room in `words`, and becomes the number reported; words past the room are still
/// learned. Both may be null. A word that cannot be learned has its own `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_listen(
    lexicon: *mut Lexicon,
    options: *const Options,
    utterance: *const c_char,
    words: *mut Learned,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            let mut list = List::new(words, count)?;
            Ok(device.listen(text(utterance)?, &settings(options)?, &mut |word, outcome| {
                list.push(outcome.map_or_else(|error| Learned::refused(word, error), Learned::of));
            })?)
        })
    }
}

/// Says that `word` means `meaning`: a word or a few, each known to the space or the lexicon. It
/// outlasts later sentences, and overrides a word of the space. `learned` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_teach(
    lexicon: *mut Lexicon,
    word: *const c_char,
    meaning: *const c_char,
    learned: *mut Learned,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| report(device.teach(text(word)?, text(meaning)?), learned))
    }
}

/// Says that `word` does not mean `meaning`. `learned` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_rule_out(
    lexicon: *mut Lexicon,
    word: *const c_char,
    meaning: *const c_char,
    learned: *mut Learned,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| report(device.rule_out(text(word)?, text(meaning)?), learned))
    }
}

/// Takes back what was said of one `meaning` of `word` or, if that is null, all that it was taught.
/// `learned` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_lexicon_unteach(
    lexicon: *mut Lexicon,
    word: *const c_char,
    meaning: *const c_char,
    learned: *mut Learned,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            let meaning = if meaning.is_null() { None } else { Some(text(meaning)?) };
            report(device.unteach(text(word)?, meaning), learned)
        })
    }
}
