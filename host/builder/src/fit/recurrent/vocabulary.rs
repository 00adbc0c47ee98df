//! Which words are targets and guesses, and how often.

use wug_core::network::guesses::{LOG_PRIOR_STEP, NAMED_ONLY, NEVER};
use wug_core::text::Mark;
use wug_runtime::{Result, Space, require, text};

use super::text::Text;
use crate::fit::options::{Excluded, FitOptions};

/// In a fit for rare words, a word is a target at most about this often in an epoch, so that common
/// words do not drown out the kind that is new.
const MOST_OCCURRENCES: f64 = 250.0;

/// There, words that are rarer than this in their space are taught to be equally likely.
const FEWEST_OCCURRENCES: f64 = 20.0;

/// A word that is commoner than this is a target less often than it occurs.
const SUBSAMPLING: f32 = 1e-4;

/// A word that is commoner than this is a function word, if it is among the commonest twentieth.
const FUNCTION_WORD: f32 = 2e-3;

/// In the prior, the space's own counts weigh as much as this many words of the corpus.
const SMOOTHING_WORDS: f64 = 2e6;

/// What a word's log prior gains for each standard deviation in the log length of its vector.
/// Skip-gram gives "kettle" a longer one than "thing", and people coin words for what is specific.
const SPECIFIC_GAIN: f32 = 0.3;

/// Lengths that differ by less than this share, as normalised vectors do, mean nothing.
const LEAST_DEVIATION: f32 = 0.05;

const FEWEST_TARGET_WORDS: usize = 4;

/// For each row.
#[derive(Default)]
pub(super) struct Vocabulary {
    /// The probability that one of its occurrences is a target.
    pub keep_probabilities: Vec<f32>,
    /// How often it is a target in an epoch.
    pub as_target: Vec<f64>,
    /// How often it is drawn as a negative. Where that is as often, the evidence is what a sentence
    /// adds to the prior. For rare words the evidence holds the prior, so that it ranks well alone.
    pub as_negative: Vec<f64>,
    /// How likely a new word is to mean it, before any sentence.
    priors: Vec<f64>,
    /// Tells the text from another.
    pub digest: u64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    in_text: u64,
    as_answer: u64,
    by_apostrophe: u64,
}

impl Vocabulary {
    pub fn new(space: &Space, text: &Text, options: &FitOptions) -> Result<Self> {
        let view = space.view();
        let (tallies, digest) = tally(text, view.words())?;
        let total = tallies.iter().map(|tally| tally.in_text).sum::<u64>() as f64;
        let excluded = Excluded::new(&options.exclude).rows(space);
        // A slice of the space's corpus gives a slice of the targets, in the same proportions.
        let most = MOST_OCCURRENCES * (total / view.meta().tokens.max(1) as f64).clamp(0.05, 1.0);

        let mut vocabulary = Self { digest, ..Self::default() };
        for (row, tally) in (0..).zip(&tallies) {
            let smoothed = tally.in_text as f64 + SMOOTHING_WORDS * f64::from(view.frequency(row));
            let frequency = (smoothed / (total + SMOOTHING_WORDS)).max(1e-12);
            let keep = match options.rare_words {
                true => (most / tally.in_text as f64).min(1.0),
                false => (f64::from(SUBSAMPLING) / frequency).sqrt().min(1.0),
            };
            let is_meaning = could_be_meant(space, row, tally);
            let is_target = is_meaning
                && tally.in_text + tally.as_answer >= options.min_count.unwrap_or(1).max(1)
                && !excluded.contains(&row);

            let times = keep * tally.in_text as f64 + tally.as_answer as f64;
            // A softmax learns targets over negatives as a prior, which so follows the space's counts.
            let count = view.count(row) as f64;
            let (as_negative, prior) = match options.rare_words {
                true => (times / count.clamp(FEWEST_OCCURRENCES, MOST_OCCURRENCES), 1.0),
                false => (times, frequency * keep),
            };
            vocabulary.keep_probabilities.push(if is_target { keep as f32 } else { 0.0 });
            vocabulary.as_target.push(if is_target { times } else { 0.0 });
            vocabulary.as_negative.push(if is_target { as_negative } else { 0.0 });
            vocabulary.priors.push(if is_meaning { prior } else { 0.0 });
        }

        if !options.rare_words {
            favour_specific_words(space, &mut vocabulary.priors);
        }

        let targets = vocabulary.as_target.iter().filter(|&&times| times > 0.0).count();
        require!(
            targets >= FEWEST_TARGET_WORDS,
            TooLittleText,
            "the corpus holds only {targets} of the space's words that may be targets"
        );
        Ok(vocabulary)
    }

    pub fn targets_each_epoch(&self) -> u64 {
        (self.as_target.iter().sum::<f64>() as u64).max(1)
    }

    /// Each word's prior as a space stores it, with the `biases` that training found, when only so
    /// many `candidates` are scanned.
    pub fn stored_priors(&self, biases: &[f32], candidates: usize) -> Vec<u8> {
        let biased =
            self.priors.iter().zip(biases).map(|(prior, bias)| prior * f64::from(bias.exp()));
        let priors: Vec<f64> = biased.collect();
        let mut falling: Vec<f64> = priors.iter().copied().filter(|&prior| prior > 0.0).collect();
        falling.sort_by(|a, b| b.total_cmp(a));
        let least = falling[..candidates.min(falling.len())].last().copied().unwrap_or(1.0);
        let stored = |&prior: &f64| match prior {
            0.0 => NEVER,
            _ if prior < least => NAMED_ONLY,
            _ => {
                let steps = (prior / least).ln() as f32 / LOG_PRIOR_STEP;
                (NAMED_ONLY + 1).saturating_add(steps.round() as u8)
            }
        };
        priors.iter().map(stored).collect()
    }
}

fn favour_specific_words(space: &Space, priors: &mut [f64]) {
    let log_length = |inverse: &f32| -inverse.max(f32::MIN_POSITIVE).ln();
    let log_lengths: Vec<f32> = space.view().inverse_norms().iter().map(log_length).collect();
    let total: f64 = priors.iter().sum();
    let mean_of = |value: &dyn Fn(f32) -> f32| {
        let terms = priors.iter().zip(&log_lengths);
        (terms.map(|(prior, &length)| prior * f64::from(value(length))).sum::<f64>() / total) as f32
    };
    let mean = mean_of(&|length| length);
    let deviation = mean_of(&|length| (length - mean).powi(2)).sqrt().max(LEAST_DEVIATION);

    for (prior, length) in priors.iter_mut().zip(log_lengths) {
        let deviations = ((length - mean) / deviation).clamp(-3.0, 2.0);
        *prior *= f64::from((SPECIFIC_GAIN * deviations).exp());
    }
}

/// Each row's tally, and a hash of the text.
fn tally(text: &Text, rows: usize) -> Result<(Vec<Tally>, u64)> {
    let mut digest = 0u64;
    let mut tallies = vec![Tally::default(); rows];
    text.for_each_line(0..text.corpus.pieces(), |line| {
        digest = digest.rotate_left(1).wrapping_add(line.hash());
        if let Some(slot) = line.slot {
            tallies[slot.row() as usize].as_answer += 1;
            return;
        }
        for word in line.words {
            let Some(row) = word.row else { continue };
            let sides = [word.marks.before(), word.marks.after()];
            tallies[row as usize].in_text += 1;
            tallies[row as usize].by_apostrophe += u64::from(sides.contains(&Mark::Apostrophe));
        }
    })?;
    Ok((tallies, digest))
}

/// Nobody coins a word for "the", for a number, or for half of "didn't".
fn could_be_meant(space: &Space, row: u32, tally: &Tally) -> bool {
    let view = space.view();
    let word = view.word(row);
    let is_common = view.frequency(row) > FUNCTION_WORD && (row as usize) < view.words() / 20;
    let is_fragment = word.len() == 1 || 3 * tally.by_apostrophe > 2 * tally.in_text;
    word.contains(char::is_alphabetic) && !(is_common || is_fragment || text::is_stop_word(word))
}
