//! Held-out words, tried as if they were new: from one sentence, and from several.

use rayon::prelude::*;
use wug_core::Random;
use wug_core::kernel::add_scaled;
use wug_core::network::{Lookalike, Spelled};
use wug_runtime::{Space, TrigramIndex};

use crate::fit::training::Batch;

/// The numbers of sentences that a word is tried with.
const SENTENCE_COUNTS: [usize; 6] = [1, 1, 1, 2, 4, 8];

/// The sentences that all of a word's trials take.
pub(in crate::fit::recurrent) const HELD_OUT_SENTENCES: usize = 17;

/// A batch has so many shards, of so many draws.
const SHARDS: usize = 2;
const SHARD_DRAWS: usize = 24;

/// The share of trials in which a word has another's spelling: most new words are not like old ones.
pub(in crate::fit::recurrent) const MISLEADING: f32 = 0.8;

/// A word, in sentences that the network never met.
pub(in crate::fit::recurrent) struct HeldOut {
    pub row: u32,
    /// The evidence of each of up to [`HELD_OUT_SENTENCES`] of its sentences, end to end.
    pub evidence: Vec<f32>,
}

pub(super) struct Trial {
    /// The word's place among those held out.
    pub word: usize,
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

pub(super) struct Trials {
    pub all: Vec<Trial>,
    /// For each held-out word.
    pub lookalikes: Vec<Vec<Lookalike>>,
    /// Their rows, in order. Only they are answers here, so among any others the prior would learn
    /// to tell the two kinds apart.
    pub choices: Vec<u32>,
    /// For each row of the space, the log of its number of trials.
    pub offsets: Vec<f32>,
}

impl Trials {
    pub fn new(space: &Space, held_out: &[HeldOut]) -> Self {
        let view = space.view();
        let index = TrigramIndex::new(space);
        let lookalikes = |held: &HeldOut| {
            let spelled = Spelled::new(view.word(held.row));
            let rows = index.shortlist(&spelled).into_iter();
            rows.filter_map(|row| spelled.compare(view, row)).collect()
        };

        let mut all = Vec::new();
        let mut offsets = vec![0.0; view.words()];
        for (word, held) in held_out.iter().enumerate() {
            let own = trials_of(word, held, view.dimensions());
            offsets[held.row as usize] = (own.len() as f32).ln();
            all.extend(own);
        }
        let mut choices: Vec<u32> = held_out.iter().map(|held| held.row).collect();
        choices.sort_unstable();
        Self { all, lookalikes: held_out.par_iter().map(lookalikes).collect(), choices, offsets }
    }

    /// The draws in an epoch.
    pub fn each_epoch(&self) -> u64 {
        self.all.len().next_multiple_of(SHARDS * SHARD_DRAWS) as u64
    }

    pub fn epoch(&self, random: &mut Random) -> Vec<Batch<Vec<Draw>>> {
        let targets = (SHARDS * SHARD_DRAWS) as u64;
        let mut shard = || (0..SHARD_DRAWS).map(|_| self.draw(random)).collect();
        let batch = |_| Batch { shards: (0..SHARDS).map(|_| shard()).collect(), targets };
        (0..self.each_epoch() / targets).map(batch).collect()
    }

    fn draw(&self, random: &mut Random) -> Draw {
        let trial = random.below(self.all.len() as u32) as usize;
        let other = random.below(self.all.len() as u32) as usize;
        let speller = if random.unit() < MISLEADING { other } else { trial };
        Draw { trial, spelled_as: self.all[speller].word }
    }
}

/// As many trials as the word has sentences for. No two share a sentence.
fn trials_of(word: usize, held: &HeldOut, dimensions: usize) -> Vec<Trial> {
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
