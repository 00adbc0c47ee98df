//! The loop that trains every model: its schedule, its threads and its checkpoints.

#[cfg(test)]
pub(super) mod check;
mod checkpoint;
mod model;
mod optimiser;
#[cfg(test)]
mod tests;

use std::time::Instant;

use rayon::prelude::*;
use wug_runtime::{Result, progress, require};

pub(super) use self::checkpoint::{Checkpoint, Progress};
pub(super) use self::model::{Gradient, Model, Part, RowGradients, Table, Weights};
use self::optimiser::Optimiser;

/// A round of a tiny corpus may be empty by chance, but so many in a row mean that all will be.
const MOST_EMPTY_ROUNDS: u64 = 1000;

/// What one step learns from.
pub(super) struct Batch<S> {
    pub shards: Vec<S>,
    /// How many predictions the shards ask for.
    pub targets: u64,
}

/// How long a run is, and its learning rate on the way.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    /// The predictions to learn from in all.
    pub targets: u64,
    /// The highest learning rate.
    pub rate: f32,
    /// The share of the run over which the rate rises. It then falls in a line to zero.
    pub warm_up: f32,
}

impl Schedule {
    /// The rate of a step over `targets` more, when so many are `done`.
    fn rate(&self, done: u64, targets: u64) -> f32 {
        let share = |targets| targets as f32 / self.targets as f32;
        let rising = share(done + targets) / self.warm_up;
        let falling = 1.0 - share(done);
        self.rate * rising.min(falling)
    }
}

/// Trains `model` to the end of its schedule, from where its checkpoint left off.
///
/// `round` gives the batches of the round with that number. Checkpoints fall between rounds, so a
/// run resumes exactly if the batches depend on the number alone.
pub(super) fn train<M: Model>(
    model: &mut M,
    schedule: &Schedule,
    checkpoint: Option<Checkpoint<'_>>,
    mut round: impl FnMut(u64) -> Result<Vec<Batch<M::Shard>>>,
) -> Result<Progress> {
    let mut optimiser = Optimiser::new(model.weights());
    let mut progress = match checkpoint {
        Some(checkpoint) => checkpoint.load(M::NAME, optimiser.arrays(model.weights()))?,
        None => Progress::default(),
    };
    let bar = progress::bar(M::NAME, schedule.targets).with_position(progress.targets);
    bar.reset_eta();

    let mut workers = Workers { scratches: Vec::new(), gradients: Vec::new() };
    let mut saved = Instant::now();
    let mut empty_rounds = 0;
    while progress.targets < schedule.targets {
        let start = progress.targets;
        let mut loss = 0.0;
        for batch in round(progress.rounds)?.iter().filter(|batch| batch.targets > 0) {
            if progress.targets >= schedule.targets {
                break;
            }
            loss += workers.add_gradients(model, &batch.shards);
            require!(loss.is_finite(), Diverged, "{} diverged: lower --alpha", M::NAME);
            let rate = schedule.rate(progress.targets, batch.targets);
            progress.steps += 1;
            optimiser.step(model.weights(), &mut workers.gradients, progress.steps, rate);
            model.constrain();

            progress.targets += batch.targets;
            progress.loss = loss / (progress.targets - start) as f64;
            bar.set_position(progress.targets);
            bar.set_message(format!("loss {:.3}", progress.loss));
        }
        progress.rounds += 1;
        empty_rounds = if progress.targets == start { empty_rounds + 1 } else { 0 };
        let has_text = empty_rounds < MOST_EMPTY_ROUNDS;
        require!(has_text, TooLittleText, "the corpus has no sentence to learn from");

        if let Some(checkpoint) = checkpoint
            && (saved.elapsed() >= checkpoint.interval || progress.targets >= schedule.targets)
        {
            checkpoint.save(progress, optimiser.arrays(model.weights()))?;
            saved = Instant::now();
        }
    }
    Ok(progress)
}

/// What each thread keeps between steps.
struct Workers<M: Model> {
    scratches: Vec<M::Scratch>,
    gradients: Vec<Gradient>,
}

impl<M: Model> Workers<M> {
    /// Deals the shards out, and returns their loss. The number of threads changes only the order of
    /// additions.
    fn add_gradients(&mut self, model: &mut M, shards: &[M::Shard]) -> f64 {
        let threads = rayon::current_num_threads().min(shards.len()).max(self.gradients.len());
        self.scratches.resize_with(threads, M::Scratch::default);
        self.gradients.resize_with(threads, || Gradient::zeros(&model.weights()));
        let work = |(index, (scratch, gradient)): (usize, (&mut _, &mut _))| {
            let own = shards.iter().skip(index).step_by(threads);
            own.map(|shard| model.add_gradient(shard, scratch, gradient)).sum()
        };
        let each = self.scratches.par_iter_mut().zip(&mut self.gradients).enumerate();
        each.map(work).collect::<Vec<f64>>().iter().sum()
    }
}
