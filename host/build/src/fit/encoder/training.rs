//! The training loop.

use rayon::prelude::*;
use wug_core::Random;
use wug_core::internal::add_scaled;
use wug_runtime::{Result, progress, require};

use super::network::{Inputs, Pass, Window};
use super::objective::Goal;
use super::optimiser::Adam;
use super::parameters::Size;

/// Windows that go through the network together: few enough for their activations to stay in cache.
pub(super) const SHARD: usize = 256;

/// The share of the steps over which the rate rises. It then falls in a line to zero.
const WARM_UP: f32 = 0.04;

pub(super) struct Schedule {
    pub examples: u64,
    pub batch: usize,
    pub rate: f32,
    /// The parts, by their place in `Parts::NAMES`, that are held at zero.
    pub ablated: Vec<usize>,
}

/// Trains a network from `weights`. `next` gives that many windows, and what they should yield.
pub(super) fn train<'a>(
    size: Size,
    mut weights: Vec<f32>,
    inputs: &Inputs,
    schedule: &Schedule,
    random: &mut Random,
    mut next: impl FnMut(usize, &mut Random) -> Result<(Vec<Window>, Goal<'a>)>,
) -> Result<Vec<f32>> {
    let steps = schedule.examples.div_ceil(schedule.batch as u64);
    let mut adam = Adam::new(weights.len());
    let threads = rayon::current_num_threads().min(schedule.batch.div_ceil(SHARD));
    let mut workers: Vec<_> =
        (0..threads).map(|_| (Pass::default(), vec![0.0; weights.len()])).collect();
    let bar = progress::bar("fitting wug", steps);
    for step in 0..steps {
        let (windows, goal) = next(schedule.batch, random)?;
        let parts = size.split(&weights);
        let work = |(worker, (pass, gradients)): (usize, &mut (Pass, Vec<f32>))| {
            let mut total = 0.0;
            for (shard, windows) in windows.chunks(SHARD).enumerate().skip(worker).step_by(threads)
            {
                let (loss, changes) =
                    goal.loss(shard * SHARD, &pass.forward(size, &parts, inputs, windows));
                pass.backward(size, &parts, &changes, &mut size.split_mut(gradients));
                total += loss;
            }
            total
        };
        let loss = workers.par_iter_mut().enumerate().map(work).sum::<f32>() / windows.len() as f32;
        require!(loss.is_finite(), Diverged, "fitting diverged: lower --alpha");
        if let [(_, all), others @ ..] = &mut workers[..] {
            for (_, gradients) in others {
                add_scaled(all, 1.0, gradients);
                gradients.fill(0.0);
            }
            let done = (step as f32 + 0.5) / steps as f32;
            adam.step_network(
                size,
                &mut weights,
                all,
                schedule.rate * (done / WARM_UP).min(1.0 - done),
            );
        }
        schedule
            .ablated
            .iter()
            .for_each(|&part| size.split_mut(&mut weights).into_array()[part].fill(0.0));
        bar.set_message(format!("loss {loss:.2}"));
        bar.inc(1);
    }
    Ok(weights)
}
