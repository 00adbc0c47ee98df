//! A word that is learned over time, in a state that the caller keeps.

use core::ffi::{c_char, c_void};

use wug_core::{Method, ModelId, Place, SentenceHash, WordState};

use crate::lesson::{Guess, Lesson, Outputs};
use crate::memory::{Arena, fill, input, output, store, text};
use crate::space::{Space, view};
use crate::status::{
    Result, Status, WUG_BAD_ARGUMENT, WUG_NO_CONTEXT, WUG_OTHER_MODEL, require, status,
};

/// The most sentences whose hashes a `wug_word` holds.
pub const WUG_WORD_HASHES: usize = 32;

/// A word's state under the method `wug`, beside its evidence. It starts as all zeros, holds no
/// pointer, and may be stored as it is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Word {
    /// The `wug_space_model` that made the evidence.
    pub model: u64,
    /// How many sentences counted.
    pub sentences: u64,
    /// The smallest of their hashes, in ascending order.
    pub hashes: [u64; WUG_WORD_HASHES],
}

impl Word {
    /// The state that this and `evidence` stand for, if the lesson's model made it.
    ///
    /// # Safety
    /// `evidence` is as for [`input`].
    unsafe fn resume<'e>(
        &self,
        lesson: &Lesson<'_>,
        evidence: *const f32,
    ) -> Result<WordState<&'e [f32]>> {
        let model = ModelId::from_bits(self.model);
        require(model == lesson.learner.model(), WUG_OTHER_MODEL)?;
        // SAFETY: the caller's promise.
        Ok(WordState::resume(model, self.sentences, unsafe {
            input(evidence, lesson.dimensions())
        }?))
    }
}

/// Names the space together with its `wug` network, or is 0 if the space is not open. Evidence means
/// something only under the same model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_space_model(space: *const Space) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { view(space) }.map_or(0, |view| ModelId::of(view, Method::Wug).to_bits())
}

/// Adds a sentence to `state` and to its `evidence`, of `dimensions` floats. A refused call changes
/// neither.
///
/// A sentence that the word has had before adds nothing. So that this holds however many it has had,
/// a word with `WUG_WORD_HASHES` sentences takes only one whose hash is among the smallest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_word_add(
    space: *const Space,
    flags: u32,
    word: *const c_char,
    sentence: *const c_char,
    memory: *mut c_void,
    memory_bytes: usize,
    state: *mut Word,
    evidence: *mut f32,
    dimensions: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let lesson = Lesson::by(view(space)?, Method::Wug, flags, word)?;
        require(dimensions == lesson.dimensions(), WUG_BAD_ARGUMENT)?;
        let mut kept = input(state, 1)?[0];
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let hash = lesson.hash(text(sentence)?, arena);
        let mut reading = lesson.read_all(&[sentence], arena)?;
        let spare = arena.filled(0.0, dimensions)?;
        let mut sum = lesson.learn(&mut reading, arena, spare)?;
        if kept.sentences > 0 {
            sum.merge(&kept.resume(&lesson, evidence)?)?;
        }

        let held = &kept.hashes[..kept.sentences.min(WUG_WORD_HASHES as u64) as usize];
        let place = hash.place_among(held, WUG_WORD_HASHES, |&bits| SentenceHash::from_bits(bits));
        let Place::New(index) = place else { return Ok(()) };
        kept.hashes.copy_within(index..WUG_WORD_HASHES - 1, index + 1);
        kept.hashes[index] = hash.to_bits();
        kept.model = sum.model().to_bits();
        kept.sentences = sum.sentences();

        fill(output(evidence, dimensions)?, sum.evidence().iter().copied());
        store(state, kept);
        Ok(())
    })
}

/// Gives a word's vector, confidence and guesses from its state, as `wug_learn_guesses` does.
///
/// `sentences` are any of the word's that are still at hand, and may be null if there are none. They
/// add no evidence, but their own words are held back among the guesses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_word_guess(
    space: *const Space,
    flags: u32,
    word: *const c_char,
    sentences: *const *const c_char,
    sentence_count: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    state: *const Word,
    evidence: *const f32,
    vector: *mut f32,
    dimensions: usize,
    confidence: *mut f32,
    guesses: *mut Guess,
    guess_count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let lesson = Lesson::by(view(space)?, Method::Wug, flags, word)?;
        let outputs = Outputs::new(&lesson, vector, dimensions, confidence, guesses, guess_count)?;
        let kept = &input(state, 1)?[0];
        require(kept.sentences > 0, WUG_NO_CONTEXT)?;
        let state = kept.resume(&lesson, evidence)?;

        let texts = if sentence_count == 0 { &[] } else { input(sentences, sentence_count)? };
        let arena = &mut Arena::new(memory, memory_bytes)?;
        lesson.conclude(&state, &mut lesson.read_all(texts, arena)?, outputs)
    })
}
