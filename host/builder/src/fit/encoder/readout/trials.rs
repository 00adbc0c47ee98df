//! Held-out words, tried as if they were new: from one sentence, and from several.

use rayon::prelude::*;
use wug_core::Random;
use wug_core::kernel::add_scaled;
use wug_core::network::{Lookalike, Spelled};
use wug_runtime::{Space, TrigramIndex};

use crate::fit::encoder::sampling::negative_weight;
use crate::fit::training::Batch;
use crate::sampler::Sampler;

/// The numbers of sentences that a word is tried with.
const SENTENCE_COUNTS: [usize; 6] = [1, 1, 1, 2, 4, 8];

/// The sentences that all of a word's trials take.
pub(in crate::fit) const HELD_OUT_SENTENCES: usize = 17;

/// A batch has so many shards, of so many draws.
const SHARDS: usize = 2;
const SHARD_DRAWS: usize = 24;

const NEGATIVES: usize = 4095;

/// A word that the network never had as a target.
pub(in crate::fit) struct HeldOut<'a> {
    pub word: &'a str,
    /// Its row among the targets.
    pub row: u32,
    /// Its count in the space that the targets come from.
    pub count: u64,
    /// The evidence of each of up to [`HELD_OUT_SENTENCES`] of its sentences, end to end.
    pub evidence: Vec<f32>,
}

pub(super) struct Trial {
    /// The word's place among those held out.
    pub word: usize,
    /// Its row among the targets.
    pub row: u32,
    pub sentences: u64,
    /// Their summed evidence.
    pub context: Vec<f32>,
}

/// A trial, by its place, and the held-out word whose spelling it is given.
pub(super) struct Draw {
    pub trial: usize,
    pub spelled_as: usize,
}

pub(super) struct Shard {
    pub draws: Vec<Draw>,
    pub negatives: Vec<u32>,
}

pub(super) struct Trials {
    pub all: Vec<Trial>,
    /// For each held-out word.
    pub lookalikes: Vec<Vec<Lookalike>>,
    /// Draws a trial, whose word is then a negative. Only held-out words are targets here, so
    /// against any other negatives the prior would learn to tell the two kinds apart.
    negatives: Sampler,
    misleading: f32,
}

impl Trials {
    pub fn new(space: &Space, held_out: &[HeldOut<'_>], misleading: f32) -> Self {
        let index = TrigramIndex::new(space);
        let lookalikes = |held: &HeldOut<'_>| {
            let spelled = Spelled::new(held.word);
            let rows = index.shortlist(&spelled).into_iter();
            rows.filter_map(|row| spelled.compare(space.view(), row)).collect()
        };

        let dimensions = space.view().dimensions();
        let words = held_out.iter().enumerate();
        let all: Vec<_> =
            words.flat_map(|(word, held)| trials_of(word, held, dimensions)).collect();
        let weights = all.iter().map(|trial| negative_weight(1.0, held_out[trial.word].count));
        Self {
            lookalikes: held_out.par_iter().map(lookalikes).collect(),
            negatives: Sampler::new(weights),
            all,
            misleading,
        }
    }

    /// The draws in an epoch.
    pub fn each_epoch(&self) -> u64 {
        self.all.len().next_multiple_of(SHARDS * SHARD_DRAWS) as u64
    }

    pub fn epoch(&self, random: &mut Random) -> Vec<Batch<Shard>> {
        let targets = (SHARDS * SHARD_DRAWS) as u64;
        let mut shards = || (0..SHARDS).map(|_| self.shard(random)).collect();
        (0..self.each_epoch() / targets).map(|_| Batch { shards: shards(), targets }).collect()
    }

    fn shard(&self, random: &mut Random) -> Shard {
        let draws = (0..SHARD_DRAWS).map(|_| self.draw(random)).collect();
        let negative = |_| self.all[self.negatives.draw(random) as usize].row;
        Shard { draws, negatives: (0..NEGATIVES.min(self.all.len())).map(negative).collect() }
    }

    fn draw(&self, random: &mut Random) -> Draw {
        let trial = random.below(self.all.len() as u32) as usize;
        let other = random.below(self.all.len() as u32) as usize;
        let speller = if random.unit() < self.misleading { other } else { trial };
        Draw { trial, spelled_as: self.all[speller].word }
    }
}

/// As many trials as the word has sentences for. No two share a sentence.
fn trials_of(word: usize, held: &HeldOut<'_>, dimensions: usize) -> Vec<Trial> {
    let mut sentences = held.evidence.chunks_exact(dimensions);
    let mut trials = Vec::new();
    for count in SENTENCE_COUNTS {
        if count > sentences.len() {
            break;
        }
        let mut context = vec![0.0; dimensions];
        for evidence in sentences.by_ref().take(count) {
            add_scaled(&mut context, 1.0, evidence);
        }
        trials.push(Trial { word, row: held.row, sentences: count as u64, context });
    }
    trials
}
