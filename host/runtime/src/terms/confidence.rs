//! The chance that the first guess of a word that was read is the word or a synonym.
//!
//! `bench/reading.py fit` prints the weights: what each feature adds to the log-odds.

use std::sync::LazyLock;

use wug_core::kernel::{dot, sigmoid};
use wug_core::text::inflection::share_base;
use wug_core::text::words;

const BY_COUNT: [f32; 2] = [-3.62, 0.91];
const TOGETHER: [f32; 8] = [-3.02, 0.43, 7.25, 0.58, -2.02, 1.45, -0.46, 0.6];
const ALONE: [f32; 3] = [0.18, -0.74, 1.29];

/// So many last letters in common make a rhyme.
const RHYME: usize = 5;

/// Whether each word's features go to standard error, for the fit.
static IS_TRACED: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("WUG_TRACE_CONFIDENCE").is_some());

/// For a word whose guesses were not looked at.
pub(crate) fn by_count(sentences: u64) -> f32 {
    sigmoid(dot(&BY_COUNT, &[1.0, log_count(sentences)]))
}

/// For a word that was learned together with the rest of its text.
pub(crate) fn together(word: &str, guess: &str, features: [f32; 8]) -> f32 {
    checked(word, guess, sigmoid(dot(&TOGETHER, &features)), &features)
}

/// For a word that was learned from its own sentences, by a learner that takes them for everyday
/// ones and is so `sure`. In a field's texts, many sentences agree on the same wrong guess.
pub(crate) fn alone(word: &str, guess: &str, sentences: u64, sure: f32) -> f32 {
    let features = [1.0, log_count(sentences), logit(sure)];
    checked(word, guess, sigmoid(dot(&ALONE, &features)).min(sure), &features)
}

pub(crate) fn logit(chance: f32) -> f32 {
    let chance = chance.clamp(0.001, 0.999);
    (chance / (1.0 - chance)).ln()
}

pub(crate) fn log_count(sentences: u64) -> f32 {
    (sentences.clamp(1, 64) as f32).ln()
}

fn checked(word: &str, guess: &str, confidence: f32, features: &[f32]) -> f32 {
    // Spelling suggests such guesses, but "message" is no synonym of "error message", nor
    // "encrypted" of "unencrypted", nor "litigation" of "mitigation".
    if word.contains(guess)
        || words(word).any(|part| share_base(part, guess))
        || word.bytes().rev().take(RHYME).eq(guess.bytes().rev().take(RHYME))
    {
        return 0.0;
    }
    if *IS_TRACED {
        eprintln!("{}", serde_json::json!([word, guess, confidence, features]));
    }
    confidence
}
