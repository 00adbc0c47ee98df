//! Trains the pooling network: weighted means of a sentence, and the words beside its slot, go
//! through two hidden layers.

mod examples;
mod imitation;
mod model;
mod network;
mod parameters;
mod plan;
#[cfg(test)]
mod tests;
mod transplant;

use std::path::PathBuf;

use bytemuck::cast_slice;
use rayon::prelude::*;
use wug_core::Random;
use wug_runtime::space::{Section, decoded};
use wug_runtime::{Result, Space};
use xxhash_rust::xxh3::xxh3_64;

use self::examples::{Examples, Windows};
use self::model::Pooling;
use self::parameters::Parts;
pub(crate) use self::parameters::Size;
use self::plan::Plan;
use super::encoder::{
    FittedReadout, HELD_OUT_SENTENCES, HeldOut, Sampling, Settings, Targets, Text, fit_readout,
};
use super::map::Map;
use super::options::FitOptions;
use super::training;
use crate::corpus::EncodedCorpus;

/// The share of the readout's trials in which a word has another's spelling.
const MISLEADING: f32 = 0.25;

/// A network of the size that the corpus can fill.
pub(super) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
) -> Result<Vec<Section<'static>>> {
    let task = Task { space, source: space, targets: Targets::of(space), size: None, start: None };
    task.run(paths, options)
}

/// A space that `map` pruned from `parent`, and the size of network that it has room for.
pub(crate) struct Pruned<'a> {
    pub parent: &'a Space,
    pub space: &'a Space,
    pub map: &'a Map,
    pub size: Size,
}

impl Pruned<'_> {
    /// A network made without a corpus: the parent's own if that fits, or else one that imitates it.
    /// A recurrent network makes nothing of made-up sentences, so in its place comes an untrained
    /// one, which sums the context.
    pub fn carry_over(&self) -> Result<Vec<Section<'static>>> {
        let weights = match transplant::transplanted(self.parent, self.map, self.size) {
            Some(weights) => weights,
            None if Size::of(self.parent).is_none() => {
                self.size.bag_weights(self.space, &mut Random::new(0))
            }
            None => imitation::imitate(self.parent, self.space, self.map, self.size)?,
        };
        let mut sections = self.size.sections(&weights);
        sections.push(FittedReadout::carried_over(self.parent, self.space, self.map)?.section());
        Ok(sections)
    }

    /// A network that reads the pruned space's words, and learns to predict all of the parent's.
    pub fn refit(&self, paths: &[PathBuf], options: &FitOptions) -> Result<Vec<Section<'static>>> {
        let vectors = self.map.apply(decoded(&self.parent.view().meaning()));
        let task = Task {
            space: self.space,
            source: self.parent,
            targets: Targets::new(vectors, self.map.to),
            size: Some(self.size),
            start: transplant::transplanted(self.parent, self.map, self.size),
        };
        task.run(paths, options)
    }
}

/// A fit on a corpus.
struct Task<'a> {
    /// The space that gets the network, whose words it reads.
    space: &'a Space,
    /// The space whose words it predicts.
    source: &'a Space,
    /// Those words, in the coordinates of `space`.
    targets: Targets,
    size: Option<Size>,
    start: Option<Vec<f32>>,
}

impl Task<'_> {
    fn run(mut self, paths: &[PathBuf], options: &FitOptions) -> Result<Vec<Section<'static>>> {
        let settings = Settings::new(options)?;
        let ablated = Parts::named(&options.ablate)?;
        let random = &mut Random::new(settings.seed);

        let corpus = EncodedCorpus::for_space(paths, self.source)?;
        let text = Text::new(corpus, self.targets.rows())?;
        let sampling = Sampling::new(self.source, &text.counts, &settings, random)?;
        let plan = Plan::new(&settings, sampling.targets_each_epoch, self.start.is_some());

        let view = self.space.view();
        let size =
            self.size.unwrap_or(Size::with_units(plan.units, view.dimensions(), view.words()));
        let weights = self.start.take().unwrap_or_else(|| size.bag_weights(self.space, random));
        let mut model = Pooling::new(self.space, size, weights);
        model.ablate(ablated);

        let windows = Windows::new(self.source, self.space);
        let examples = Examples {
            text: &text,
            sampling: &sampling,
            targets: &self.targets,
            windows: &windows,
            batch: plan.batch,
            echo_penalty: settings.echo_penalty,
            seed: settings.seed,
        };
        let checkpoint = settings.checkpoint(self.identity(&model, &plan, &examples));
        training::train(&mut model, &plan.schedule, checkpoint, |round| examples.round(round))?;

        let held_out = self.held_out(&model, &examples, random)?;
        let mut sections = size.sections(&model.weights);
        sections
            .push(fit_readout(self.space, &self.targets, &held_out, MISLEADING, random)?.section());
        Ok(sections)
    }

    /// The untrained `model`'s weights stand for its size and its start.
    fn identity(&self, model: &Pooling<'_>, plan: &Plan, examples: &Examples<'_>) -> u64 {
        training::identity(&[
            self.space.view().fingerprint(),
            self.source.view().fingerprint(),
            xxh3_64(cast_slice(&model.weights)),
            xxh3_64(cast_slice(&model.rate_factors)),
            xxh3_64(cast_slice(&examples.sampling.keep_probabilities)),
            examples.text.digest,
            examples.seed,
            examples.echo_penalty.to_bits().into(),
            plan.batch as u64,
            plan.schedule.targets,
            plan.schedule.rate.to_bits().into(),
        ])
    }

    /// What the trained `model` makes of the words that were kept from it.
    fn held_out(
        &self,
        model: &Pooling<'_>,
        examples: &Examples<'_>,
        random: &mut Random,
    ) -> Result<Vec<HeldOut<'_>>> {
        let rows = &examples.sampling.held_out;
        let window = |sentence: &[u32], position| examples.windows.around(sentence, position);
        let windows = examples.text.occurrences(rows, HELD_OUT_SENTENCES, random, window)?;

        let view = self.source.view();
        let held_out = rows.par_iter().zip(windows).map(|(&row, windows)| HeldOut {
            word: view.word(row),
            row,
            count: view.count(row),
            evidence: model.evidence(&windows),
        });
        Ok(held_out.collect())
    }
}
