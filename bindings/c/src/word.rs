//! A word that is learned over time, in a state that the caller keeps.

use core::ffi::{c_char, c_void};

use wug_core::{Method, ModelId, RunningSum, SentenceHash, WordState};

use crate::lesson::{Guess, Lesson, Outputs};
use crate::memory::{Arena, fill, input, output, store, text};
use crate::space::{Space, view};
use crate::status::{
    Result, Status, WUG_BAD_ARGUMENT, WUG_NO_CONTEXT, WUG_OTHER_MODEL, require, status,
};

/// The length of a `wug_word`'s `hashes`.
pub const WUG_WORD_HASHES: usize = 32;

/// Ends hashes that are short: three bytes each, after a byte for their number. A state without it
/// has a whole hash for each of up to 32 sentences, and zeros after those.
const SHORT_HASHES: u64 = 1;

/// A word's state under the method `wug`, beside its evidence. It starts as all zeros, holds no
/// pointer, and may be stored as it is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Word {
    /// The `wug_space_model` that made the evidence.
    pub model: u64,
    /// How many sentences counted.
    pub sentences: u64,
    /// Which they were, in a form that is wug's own.
    pub hashes: [u64; WUG_WORD_HASHES],
}

impl Word {
    fn running_sum(&self) -> RunningSum {
        let mut sum = RunningSum::default();
        sum.sentences = self.sentences.try_into().unwrap_or(u32::MAX);
        let bytes: &[u8] = bytemuck::cast_slice(&self.hashes);
        if self.hashes[WUG_WORD_HASHES - 1] == SHORT_HASHES {
            let hashes = bytes[1..].as_chunks().0.iter().take(bytes[0].into());
            hashes.for_each(|&short| sum.note(SentenceHash::from_short(short)));
        } else {
            let hashes = self.hashes.iter().filter(|&&bits| bits != 0);
            hashes.for_each(|&bits| sum.note(SentenceHash::from_bits(bits)));
        }
        sum
    }

    fn of(model: ModelId, sum: &RunningSum) -> Self {
        let mut hashes = [0; WUG_WORD_HASHES];
        hashes[WUG_WORD_HASHES - 1] = SHORT_HASHES;
        let count = [sum.hashes().len() as u8];
        let short = count.iter().chain(sum.hashes().as_flattened());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut hashes);
        bytes.iter_mut().zip(short).for_each(|(place, &byte)| *place = byte);
        Self { model: model.to_bits(), sentences: sum.sentences.into(), hashes }
    }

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
/// A sentence that the word has had before adds nothing. Past 64 sentences, the word rests on a
/// sample of 64, as on a host.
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
        let kept = &input(state, 1)?[0];
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let hash = lesson.hash(text(sentence)?, arena);
        let mut reading = lesson.read_all(&[sentence], arena)?;
        let spare = arena.filled(0.0, dimensions)?;
        let new = lesson.learn(&mut reading, arena, spare)?;
        let mut total = WordState::new(new.model(), spare);
        if kept.sentences > 0 {
            total.merge(&kept.resume(&lesson, evidence)?)?;
        }

        let total = total.into_evidence();
        let mut sum = kept.running_sum();
        sum.add(hash, new.evidence(), total);
        fill(output(evidence, dimensions)?, total.iter().copied());
        store(state, Word::of(new.model(), &sum));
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
