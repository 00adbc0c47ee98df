//! The loop that trains every model: its schedule, its threads and its checkpoints.

#[cfg(test)]
pub(super) mod check;
mod checkpoint;
mod model;
mod optimiser;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use rayon::prelude::*;
use wug_runtime::{Result, progress, require};

pub(super) use self::checkpoint::{Checkpoint, Progress};
pub(super) use self::model::{Gradient, Model, Part, RowGradients, Table};
use self::optimiser::Optimiser;

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(120);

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
    round: impl FnMut(u64) -> Result<Vec<Batch<M::Shard>>>,
) -> Result<Progress> {
    Run::new(model, *schedule).finish(checkpoint, CHECKPOINT_INTERVAL, round)
}

/// What one thread keeps between steps.
struct Worker<M: Model> {
    scratch: M::Scratch,
    gradient: Gradient,
}

struct Run<'a, M: Model> {
    model: &'a mut M,
    schedule: Schedule,
    optimiser: Optimiser,
    progress: Progress,
    workers: Vec<Worker<M>>,
}

impl<'a, M: Model> Run<'a, M> {
    fn new(model: &'a mut M, schedule: Schedule) -> Self {
        let optimiser = Optimiser::new(model);
        Self { model, schedule, optimiser, progress: Progress::default(), workers: Vec::new() }
    }

    fn finish(
        mut self,
        checkpoint: Option<Checkpoint<'_>>,
        interval: Duration,
        mut round: impl FnMut(u64) -> Result<Vec<Batch<M::Shard>>>,
    ) -> Result<Progress> {
        if let Some(checkpoint) = checkpoint {
            self.progress = checkpoint.load(self.model, &mut self.optimiser)?.unwrap_or_default();
        }
        let bar = progress::bar(M::NAME, self.schedule.targets);
        bar.set_position(self.progress.targets);
        bar.reset_eta();

        let mut saved = Instant::now();
        let mut empty_rounds = 0;
        while !self.is_done() {
            let steps = self.progress.steps;
            self.train_round(&round(self.progress.rounds)?, |progress| {
                bar.set_position(progress.targets);
                bar.set_message(format!("loss {:.3}", progress.loss));
            })?;
            empty_rounds = if self.progress.steps == steps { empty_rounds + 1 } else { 0 };
            require!(
                empty_rounds < MOST_EMPTY_ROUNDS,
                TooLittleText,
                "the corpus has no sentence to learn from"
            );

            if let Some(checkpoint) = checkpoint
                && (saved.elapsed() >= interval || self.is_done())
            {
                checkpoint.save(self.progress, self.model, &mut self.optimiser)?;
                saved = Instant::now();
            }
        }
        Ok(self.progress)
    }

    fn is_done(&self) -> bool {
        self.progress.targets >= self.schedule.targets
    }

    fn train_round(
        &mut self,
        batches: &[Batch<M::Shard>],
        report: impl Fn(&Progress),
    ) -> Result<()> {
        let start = self.progress.targets;
        let mut loss = 0.0;
        for batch in batches.iter().filter(|batch| batch.targets > 0) {
            if self.is_done() {
                break;
            }
            loss += self.add_gradients(&batch.shards);
            require!(loss.is_finite(), Diverged, "{} diverged: lower --alpha", M::NAME);
            self.step(batch.targets);

            self.progress.loss = loss / (self.progress.targets - start) as f64;
            report(&self.progress);
        }
        self.progress.rounds += 1;
        Ok(())
    }

    /// Deals the shards out to the workers, and returns their loss. The number of threads changes
    /// only the order of additions.
    fn add_gradients(&mut self, shards: &[M::Shard]) -> f64 {
        let threads = rayon::current_num_threads().min(shards.len());
        while self.workers.len() < threads {
            let gradient = Gradient::zeros(self.model);
            self.workers.push(Worker { scratch: M::Scratch::default(), gradient });
        }
        let model = &*self.model;
        let work = |(index, Worker { scratch, gradient }): (usize, &mut Worker<M>)| {
            let own = shards.iter().skip(index).step_by(threads);
            own.map(|shard| model.add_gradient(shard, scratch, gradient)).sum()
        };
        let losses: Vec<f64> =
            self.workers[..threads].par_iter_mut().enumerate().map(work).collect();
        losses.iter().sum()
    }

    fn step(&mut self, targets: u64) {
        let rate = self.schedule.rate(self.progress.targets, targets);
        self.progress.targets += targets;
        self.progress.steps += 1;

        let mut gradients: Vec<&mut Gradient> =
            self.workers.iter_mut().map(|worker| &mut worker.gradient).collect();
        self.optimiser.step(self.model, &mut gradients, self.progress.steps, rate);
        self.model.constrain();
    }
}
