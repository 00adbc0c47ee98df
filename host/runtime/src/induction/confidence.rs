//! The chance that the first guess of a word that was read is the word or a synonym.

use std::sync::LazyLock;

use wug_core::cosine;
use wug_core::kernel::{dot, sigmoid};
use wug_core::network::input::centred_direction;
use wug_core::text::inflection::share_base;
use wug_core::text::words;

use super::corpus::Corpus;
use crate::{Entry, Space};

/// What each feature adds to the log-odds. `bench/reading/confidence.py --fit` prints these two.
const WEIGHTS: [f32; 8] = [-3.02, 0.43, 7.25, 0.58, -2.02, 1.45, -0.46, 0.6];
const BY_COUNT: [f32; 2] = [-3.62, 0.91];

/// So many last letters in common make a rhyme.
const RHYME: usize = 5;

/// Whether each checked word's features go to standard error, for the fit.
static IS_TRACED: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("WUG_TRACE_CONFIDENCE").is_some());

/// What speaks for or against a word's first guess.
pub(super) struct Check<'a> {
    pub id: u32,
    pub entry: &'a Entry,
    pub guess: &'a str,
    /// The confidence that one sentence would have with the same guesses.
    pub agreement: f32,
    /// What the word's contexts say, without its spelling.
    pub context: &'a [f32],
    /// The network's confidence, if it read the word.
    pub network: Option<f32>,
}

fn logit(chance: f32) -> f32 {
    let chance = chance.clamp(0.001, 0.999);
    (chance / (1.0 - chance)).ln()
}

fn log_count(entry: &Entry) -> f32 {
    (entry.sentences.clamp(1, 64) as f32).ln()
}

/// For a word whose guesses were not looked at.
pub(super) fn by_count(entry: &Entry) -> f32 {
    sigmoid(dot(&BY_COUNT, &[1.0, log_count(entry)]))
}

impl Check<'_> {
    pub fn confidence(&self, space: &Space, corpus: &Corpus) -> f32 {
        let Self { id, entry, guess, agreement, context, network } = *self;
        // Spelling suggests such guesses, but "message" is no synonym of "error message", nor
        // "encrypted" of "unencrypted", nor "litigation" of "mitigation".
        let is_part = entry.word.contains(guess)
            || words(&entry.word).any(|part| share_base(part, guess))
            || entry.word.bytes().rev().take(RHYME).eq(guess.bytes().rev().take(RHYME));
        let Some(row) = space.view().find(guess).filter(|_| !is_part) else { return 0.0 };
        let mut direction = vec![0.0; context.len()];
        centred_direction(space.view(), row, &mut direction);

        // A guess that the text itself uses is another word, unless it is used in the same way.
        let guess_id = corpus.first_row + row;
        let uses = (corpus.counts[guess_id as usize] as f32).ln_1p();
        let descriptions = corpus.describe(&[id, guess_id]);
        let (own, other) = descriptions.split_at(descriptions.len() / 2);
        let features = [
            1.0,
            log_count(entry),
            cosine(context, &direction),
            logit(agreement),
            uses,
            if uses > 0.0 { uses * cosine(own, other) } else { 0.0 },
            f32::from(network.is_some()),
            network.map_or(0.0, logit),
        ];
        let confidence = sigmoid(dot(&WEIGHTS, &features));
        if *IS_TRACED {
            eprintln!("{}", serde_json::json!([entry.word, guess, confidence, features]));
        }
        confidence
    }
}
