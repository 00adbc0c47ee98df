//! How often each word is a target and a negative, and which words are held out as neither.

use wug_core::Random;
use wug_runtime::{Result, Space, require};

use super::settings::Settings;
use crate::sampler::Sampler;

/// A word is a target at most about this often in an epoch, so that common words do not drown out
/// the kind that is new.
const MOST_OCCURRENCES: f32 = 250.0;

/// Words that are rarer than this in their space are taught to be equally likely.
const FEWEST_OCCURRENCES: f32 = 20.0;

/// One in so many of the target words is kept from the network, up to a limit.
const HELD_OUT_SHARE: usize = 20;
const MOST_HELD_OUT: usize = 1500;

const FEWEST_TARGET_WORDS: usize = 4;

pub(in crate::fit) struct Sampling {
    /// For each row, the probability that one of its occurrences is a target.
    pub keep_probabilities: Vec<f32>,
    /// The targets that an epoch gives, on average.
    pub targets_each_epoch: u64,
    /// The rows that the network never meets as a target or as a negative, just as it will never
    /// have met a new word.
    pub held_out: Vec<u32>,
    negatives: Sampler,
}

impl Sampling {
    /// For a text in which each row of `space` occurs `counts` times.
    pub fn new(
        space: &Space,
        counts: &[u64],
        settings: &Settings<'_>,
        random: &mut Random,
    ) -> Result<Self> {
        let mut keep_probabilities = keep_probabilities(space, counts, settings);
        let kept = |(keep, &count): (&f32, &u64)| f64::from(*keep) * count as f64;
        let mut as_target: Vec<f64> = keep_probabilities.iter().zip(counts).map(kept).collect();

        let held_out = hold_out(&as_target, random)?;
        for &row in &held_out {
            keep_probabilities[row as usize] = 0.0;
            as_target[row as usize] = 0.0;
        }

        let weight = |(row, &times): (u32, &f64)| negative_weight(times, space.view().count(row));
        Ok(Self {
            keep_probabilities,
            targets_each_epoch: (as_target.iter().sum::<f64>() as u64).max(1),
            held_out,
            negatives: Sampler::new((0..).zip(&as_target).map(weight)),
        })
    }

    /// Zero for a code that is not a row.
    pub fn keep_probability(&self, row: u32) -> f32 {
        self.keep_probabilities.get(row as usize).copied().unwrap_or(0.0)
    }

    /// Draws `count` negatives, or as many as there are words.
    pub fn negatives(&self, count: usize, random: &mut Random) -> Vec<u32> {
        let count = count.min(self.keep_probabilities.len());
        (0..count).map(|_| self.negatives.draw(random)).collect()
    }
}

/// How often to draw as a negative a word that is a target so many `times`, and has this `count` in
/// its space. A softmax learns the ratio of the two as the word's prior, so that then follows the
/// space's counts, whatever text it is fitted on. A word that is no target must be no negative.
pub(in crate::fit) fn negative_weight(times: f64, count: u64) -> f64 {
    times / f64::from((count as f32).clamp(FEWEST_OCCURRENCES, MOST_OCCURRENCES))
}

/// How often a word is a target at most, in an epoch of so many `tokens`. A slice of the space's
/// corpus gives a slice of the targets, in the same proportions.
pub(in crate::fit) fn most_occurrences(space: &Space, tokens: u64) -> f32 {
    MOST_OCCURRENCES * (tokens as f32 / space.view().meta().tokens as f32).clamp(0.05, 1.0)
}

fn keep_probabilities(space: &Space, counts: &[u64], settings: &Settings<'_>) -> Vec<f32> {
    let excluded = settings.excluded.rows(space);
    let most = most_occurrences(space, counts.iter().sum());
    let keep_probability = |(row, &count): (u32, &u64)| {
        let may_be_target = count >= settings.min_count && !excluded.contains(&row);
        if may_be_target { (most / count as f32).min(1.0) } else { 0.0 }
    };
    (0..).zip(counts).map(keep_probability).collect()
}

/// Draws rows without replacement, each in proportion to how often it would be a target.
fn hold_out(as_target: &[f64], random: &mut Random) -> Result<Vec<u32>> {
    let mut rows: Vec<u32> =
        (0..as_target.len() as u32).filter(|&row| as_target[row as usize] > 0.0).collect();
    require!(
        rows.len() >= FEWEST_TARGET_WORDS,
        TooLittleText,
        "the corpus holds only {} of the space's words that may be targets",
        rows.len()
    );

    // The shortest exponential waiting times are such a draw.
    let wait = |rate: &f64| -f64::from(1.0 - random.unit()).ln() / rate;
    let waits: Vec<f64> = as_target.iter().map(wait).collect();
    rows.sort_by(|&a, &b| waits[a as usize].total_cmp(&waits[b as usize]));
    rows.truncate(rows.len().div_ceil(HELD_OUT_SHARE).min(MOST_HELD_OUT));
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::fit::options::FitOptions;

    #[test]
    fn the_negatives_are_the_targets_and_neither_held_out_nor_excluded_words() {
        let words: Vec<String> = (0..60).map(|row| format!("w{row}")).collect();
        let space = Space::from_vectors(&words, vec![1.0; 60], None).unwrap();
        let options = FitOptions { exclude: vec!["W7".into()], ..FitOptions::default() };
        let settings = Settings::new(&options).unwrap();
        let random = &mut Random::new(1);
        let sampling = Sampling::new(&space, &[30; 60], &settings, random).unwrap();
        assert_eq!(sampling.held_out.len(), 3);
        assert!(!sampling.held_out.contains(&7));

        let expected: BTreeSet<u32> =
            (0..60).filter(|row| *row != 7 && !sampling.held_out.contains(row)).collect();
        let targets = (0..60).filter(|&row| sampling.keep_probability(row) > 0.0);
        let negatives = (0..300).flat_map(|_| sampling.negatives(60, random));
        assert_eq!(targets.collect::<BTreeSet<_>>(), expected);
        assert_eq!(negatives.collect::<BTreeSet<_>>(), expected);
    }
}
