//! Learning a word, and the informativeness of its context.

use core::ffi::{c_char, c_void};

use wug_core::{Method, Token};

use crate::lesson::{Guess, Lesson, Outputs};
use crate::memory::{Arena, fill, input, output, store, text};
use crate::options::Options;
use crate::space::{Space, view};
use crate::status::{Status, WUG_NO_MEMORY, WUG_NO_SLOT, require, status};

/// A known word of a sentence.
#[repr(C)]
pub struct ContextWord {
    /// The word's row.
    pub row: u32,
    /// Its informativeness.
    pub cwi: f32,
}

/// The bytes of memory that any call which learns or guesses needs for sentences of `words` words in
/// all, or 0 if it would refuse the space or the options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_learn_memory(
    space: *const Space,
    options: *const Options,
    words: usize,
) -> usize {
    // SAFETY: the caller's promise.
    unsafe { Lesson::new(space, options, c"".as_ptr()) }.map_or(0, |lesson| lesson.memory(words))
}

/// Learns `word` from sentences that each hold it, or `___` in its place, and guesses its meaning.
///
/// `*guess_count` is the room in `guesses`, and becomes the number found: at most 20, likeliest
/// first, and none from a method other than `wug`. Both may be null.
///
/// `confidence` may be null. It gets a number from 0 to 1, or NaN from a method that gives none.
///
/// Under `wug` and `bag`, a sentence that repeats another or has no known word does not count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_learn_guesses(
    space: *const Space,
    options: *const Options,
    word: *const c_char,
    sentences: *const *const c_char,
    sentence_count: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    vector: *mut f32,
    dimensions: usize,
    confidence: *mut f32,
    guesses: *mut Guess,
    guess_count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let lesson = Lesson::new(space, options, word)?;
        let arena = &mut Arena::new(memory, memory_bytes)?;
        require(sentence_count > 0 || !lesson.needs_slot(), WUG_NO_SLOT)?;
        let mut reading = lesson.read_all(input(sentences, sentence_count)?, arena)?;
        let outputs = Outputs::new(&lesson, vector, dimensions, confidence, guesses, guess_count)?;

        let state = lesson.learn(&mut reading, arena, outputs.vector)?;
        lesson.conclude(&state, &mut reading, outputs)
    })
}

/// Measures how informative `sentence` (`ci`, which may be null) and each of its known words are
/// about `word`. `*count` is the room in `words`, and becomes the number of known words.
///
/// It needs the memory of the method "sum-cwi".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_informativeness(
    space: *const Space,
    flags: u32,
    word: *const c_char,
    sentence: *const c_char,
    memory: *mut c_void,
    memory_bytes: usize,
    ci: *mut f32,
    words: *mut ContextWord,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let lesson = Lesson::by(view(space)?, Method::SumCwi, flags, word)?;
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let mut sentence = lesson.read(text(sentence)?, arena)?;
        let scratch = arena.filled(0.0, lesson.learner.scratch_len(sentence.tokens.len()))?;
        lesson.learner.measure(&mut sentence, scratch)?;
        let describe = |token: &Token| Some(ContextWord { row: token.row()?, cwi: token.cwi() });
        let known = || sentence.tokens.iter().filter_map(describe);
        let words = output(words, input(count, 1)?[0])?;
        require(known().count() <= words.len(), WUG_NO_MEMORY)?;
        store(count, fill(words, known()).len());
        store(ci, sentence.ci.unwrap_or(0.0));
        Ok(())
    })
}
