//! BERT and its kin, as a source of guesses, and of substitutes: the next step that Liu et al. name.

mod attention;
mod candidates;
mod cloze;
mod config;
mod dense;
mod folder;
mod hub;
mod names;
mod predicting;
mod tokeniser;
mod transformer;
mod weights;

use std::path::Path;

use wug_core::Neighbour;
use wug_core::neighbours::Best;

pub(super) use self::candidates::Candidates;
use self::cloze::Cloze;
use self::config::Config;
use self::tokeniser::Tokeniser;
use self::transformer::Transformer;
use super::Slot;
use crate::{Result, Space};

pub(super) struct Model {
    tokeniser: Tokeniser,
    transformer: Transformer,
    /// The most pieces of a sentence that it reads.
    room: usize,
    identity: u64,
}

impl Model {
    pub fn open(name: &Path) -> Result<Self> {
        let folder = hub::folder(name)?;
        let config = Config::read(&folder)?;
        let (tokeniser, weights) = rayon::join(
            || Tokeniser::read(&folder, config.vocabulary),
            || weights::read(&folder, &config),
        );
        let (tokeniser, (transformer, identity)) = (tokeniser?, weights?);
        Ok(Self { tokeniser, transformer, room: config.longest() - 2, identity })
    }

    pub fn identity(&self) -> u64 {
        self.identity
    }

    pub fn candidates_in(&self, space: &Space) -> Candidates {
        Candidates::new(&self.tokeniser, self.transformer.vocabulary(), space)
    }

    /// For each slot, the likeliest rows that it allows, and their weights.
    pub fn substitutes(
        &self,
        slots: &[Slot<'_>],
        candidates: &Candidates,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let sentences: Vec<_> = self.clozes(slots)?.iter().map(|one| one.with_masks(1)).collect();
        let logits = self.transformer.logits(&sentences);
        let each = slots.iter().zip(logits.chunks_exact(self.transformer.vocabulary()));
        Ok(each.map(|(slot, logits)| candidates.likeliest(slot, logits)).collect())
    }

    fn clozes(&self, slots: &[Slot<'_>]) -> Result<Vec<Cloze>> {
        slots.iter().map(|slot| Cloze::new(&self.tokeniser, slot, self.room)).collect()
    }
}

/// The logit whose probability is the sum of those of `a` and `b`.
fn either(a: f32, b: f32) -> f32 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

/// The places of the `count` highest `scores` that `allow` accepts, best first.
fn highest(scores: &[f32], count: usize, allow: impl Fn(u32) -> bool) -> Vec<Neighbour> {
    let mut found = vec![Neighbour::default(); count];
    let mut best = Best::new(&mut found);
    best.offer(0, scores, &allow);
    best.finish().to_vec()
}
