//! The chance that the first guess of a word that was read is the word or a synonym.

use std::sync::LazyLock;

use wug_core::cosine;
use wug_core::kernel::{dot, sigmoid};
use wug_core::network::input::centred_direction;
use wug_core::text::inflection::share_base;
use wug_core::text::words;

use super::corpus::Corpus;
use crate::{Entry, Guess, Learned, Space};

/// What each feature adds to the log-odds. `bench/reading/confidence.py --fit` prints these two.
const WEIGHTS: [f32; 13] = [-4.0, 0.3, 4.0, 0.3, 0.3, -2.0, -1.0, -0.3, 3.0, 0.0, 0.0, 0.0, 0.0];
const BY_COUNT: [f32; 2] = [-3.3, 0.7];

/// Whether each checked word's features go to standard error, for the fit.
static IS_TRACED: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("WUG_TRACE_CONFIDENCE").is_some());

/// What speaks for or against a word's first guess.
pub(super) struct Check<'a> {
    pub id: u32,
    pub entry: &'a Entry,
    pub first: &'a Guess,
    /// The confidence that one sentence would have with the same guesses.
    pub agreement: f32,
    /// What the word's contexts say, without its spelling.
    pub context: &'a [f32],
    pub network: Option<&'a Learned>,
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
        let Self { id, entry, first, agreement, context, network } = *self;
        // An error message is a kind of message, but "message" is no synonym of it.
        let is_part = words(&entry.word).any(|part| share_base(part, &first.word));
        let Some(row) = space.view().find(&first.word).filter(|_| !is_part) else { return 0.0 };
        let mut direction = vec![0.0; context.len()];
        centred_direction(space.view(), row, &mut direction);

        // A guess that the text itself uses is another word, unless it is used in the same way.
        let guess_id = corpus.first_row + row;
        let uses = corpus.counts[guess_id as usize] as f32;
        let descriptions = corpus.describe(&[id, guess_id]);
        let (own, other) = descriptions.split_at(descriptions.len() / 2);

        let [is_read, network_cosine, network_chance, network_confidence] =
            network.map_or([0.0; 4], |network| {
                let same = network.guesses.iter().find(|guess| guess.word == first.word);
                let chance = same.map_or(0.0, |guess| guess.probability);
                let confidence = network.confidence.unwrap_or(0.5);
                [1.0, cosine(&network.vector, &direction), logit(chance), logit(confidence)]
            });
        let features = [
            1.0,
            log_count(entry),
            cosine(context, &direction),
            logit(first.probability),
            logit(agreement),
            corpus.share_near(id, guess_id),
            uses.min(1.0),
            uses.ln_1p(),
            if uses > 0.0 { cosine(own, other) } else { 0.0 },
            is_read,
            network_cosine,
            network_chance,
            network_confidence,
        ];
        let confidence = sigmoid(dot(&WEIGHTS, &features));
        if *IS_TRACED {
            eprintln!("{}", serde_json::json!([entry.word, first.word, confidence, features]));
        }
        confidence
    }
}
