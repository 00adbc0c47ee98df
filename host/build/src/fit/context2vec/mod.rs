//! Trains context2vec (Melamud et al. 2016) over a space's words.

mod checkpoint;
mod model;
mod optimiser;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use wug_core::Random;
use wug_core::internal::{add_scaled, format};
use wug_runtime::internal::Section;
use wug_runtime::internal::context2vec::network::{FIRST_WORD, Network, OTHER_WORD};
use wug_runtime::internal::context2vec::{MOST_UNITS, sections};
use wug_runtime::{Result, Space, files, progress, require};
use xxhash_rust::xxh3::xxh3_64;

use self::checkpoint::Progress;
use self::model::{Example, Gradient, Model};
use self::optimiser::Optimiser;
use self::text::Text;
use crate::FitOptions;

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(120);

/// The share of the run over which the learning rate rises. It then falls to zero.
const WARM_UP: f32 = 0.02;

/// The sentences that go through the network together. Fewer waste its products; more, memory.
const SHARD_SENTENCES: (usize, usize) = (8, 64);

/// Starts the line of the space's note that describes the model.
const NOTE_START: &str = "context2vec: ";

/// [`FitOptions`], checked and with the defaults filled in.
struct Settings {
    units: usize,
    batch: usize,
    alpha: f32,
    epochs: u32,
}

impl Settings {
    fn new(options: &FitOptions) -> Result<Self> {
        let (units, batch) = (options.units.unwrap_or(128), options.batch.unwrap_or(128));
        let (alpha, epochs) = (options.alpha.unwrap_or(2e-3), options.epochs.unwrap_or(1));
        let ranges = [
            ("units", units, MOST_UNITS),
            ("batch", batch, 4096),
            ("epochs", epochs as usize, 10_000),
        ];
        for (name, value, most) in ranges {
            require!(
                (1..=most).contains(&value),
                BadOption,
                "{name} must be from 1 to {most}, not {value}"
            );
        }
        require!(alpha > 0.0 && alpha <= 1.0, BadOption, "alpha must be above 0 and at most 1");
        require!(options.train_words != Some(0), BadOption, "train-words must be at least 1");
        Ok(Self { units, batch, alpha, epochs })
    }
}

struct Run {
    settings: Settings,
    text: Text,
    /// The words to train on in all.
    length: u64,
    /// Stands for all that decides the result, so that only this run resumes its checkpoint.
    identity: u64,
    model: Model,
    optimiser: Optimiser,
    progress: Progress,
}

pub(super) fn fit(
    space: &Space,
    paths: &[PathBuf],
    options: &FitOptions,
) -> Result<Vec<Section<'static>>> {
    let checkpoint = options.checkpoint.as_deref();
    checkpoint.map(files::check_writable).transpose()?;
    let mut run = Run::new(space, paths, options)?;
    checkpoint.map(|path| run.resume(path)).transpose()?;
    let (bar, mut saved) = (progress::bar("context2vec", run.length), Instant::now());
    bar.set_position(run.progress.words);
    bar.reset_eta();
    while !run.is_done() {
        run.train_round(&|words| bar.set_position(words))?;
        bar.set_message(format!("loss {:.3}", run.progress.loss));
        if saved.elapsed() >= CHECKPOINT_INTERVAL || run.is_done() {
            checkpoint.map(|path| run.save(path)).transpose()?;
            saved = Instant::now();
        }
    }
    let note = run.note(space, options);
    let mut sections = run.finish();
    sections.push(Section::bytes(format::NOTE, note.into_bytes()));
    Ok(sections)
}

impl Run {
    fn new(space: &Space, paths: &[PathBuf], options: &FitOptions) -> Result<Self> {
        let settings = Settings::new(options)?;
        let text = Text::new(space, paths, options)?;
        let length = options.train_words.unwrap_or(text.words * u64::from(settings.epochs));
        let mut model =
            Model::random(settings.units, text.vocabulary, &mut Random::new(options.seed));
        if !options.from_scratch {
            model.start_from(space);
        }
        let identity = xxh3_64(bytemuck::cast_slice(&[
            space.view().fingerprint(),
            text.digest,
            text.vocabulary as u64,
            length,
            options.seed,
            options.from_scratch.into(),
            settings.units as u64,
            settings.batch as u64,
            settings.alpha.to_bits().into(),
        ]));
        let (optimiser, progress) = (Optimiser::new(&model), Progress::default());
        Ok(Self { settings, text, length, identity, model, optimiser, progress })
    }

    fn is_done(&self) -> bool {
        self.progress.words >= self.length
    }

    /// Every array that changes as the run goes on.
    fn parts(&mut self) -> Vec<&mut [f32]> {
        let mut parts = self.model.network.parts();
        parts.extend([&mut self.model.inputs[..], &mut self.model.targets]);
        parts.extend(self.optimiser.parts());
        parts
    }

    fn save(&mut self, path: &Path) -> Result<()> {
        checkpoint::save(path, self.identity, self.progress, &self.parts())
    }

    fn resume(&mut self, path: &Path) -> Result<()> {
        let saved = checkpoint::load(path, self.identity, &mut self.parts())?;
        self.progress = saved.unwrap_or_default();
        Ok(())
    }

    fn train_round(&mut self, report: &dyn Fn(u64)) -> Result<()> {
        let (start, mut loss) = (self.progress.words, 0.0);
        for batch in self.text.batches(self.progress.rounds, self.settings.batch)? {
            if self.is_done() {
                break;
            }
            loss += self.step(&batch);
            require!(loss.is_finite(), Diverged, "context2vec diverged: lower --alpha");
            self.progress.loss = loss / (self.progress.words - start) as f64;
            report(self.progress.words);
        }
        self.progress.rounds += 1;
        Ok(())
    }

    /// Learns from one batch, and returns its loss. Threads change only the order of additions.
    fn step(&mut self, batch: &[Example]) -> f64 {
        let (threads, (fewest, most)) = (rayon::current_num_threads(), SHARD_SENTENCES);
        // Each shard keeps two threads busy, one for each LSTM.
        let shard = (2 * batch.len()).div_ceil(threads).clamp(fewest, most);
        let (mut total, mut words, mut loss) = (None::<Network>, Vec::new(), 0.0);
        for wave in batch.chunks(shard * threads) {
            let gradients: Vec<Gradient> =
                wave.par_chunks(shard).map(|shard| self.model.gradient(shard)).collect();
            for mut gradient in gradients {
                if let Some(total) = &mut total {
                    let parts = total.parts().into_iter().zip(gradient.network.parts());
                    parts.for_each(|(total, part)| add_scaled(total, 1.0, part));
                }
                total.get_or_insert(gradient.network);
                words.push(gradient.words);
                loss += gradient.loss;
            }
        }
        let count: u64 = batch.iter().map(|example| example.contests.len() as u64).sum();
        let share = |words| words as f32 / self.length as f32;
        let rising = share(self.progress.words + count) / WARM_UP;
        let rate = self.settings.alpha * rising.min(1.0 - share(self.progress.words));
        self.progress.words += count;
        self.progress.steps += 1;
        if let Some(total) = total {
            self.optimiser.step(&mut self.model, total, &words, self.progress.steps, rate);
        }
        loss
    }

    /// The space's note, with a line on this model in place of any earlier one's.
    fn note(&self, space: &Space, options: &FitOptions) -> String {
        let Settings { units, batch, alpha, .. } = self.settings;
        let Progress { words, loss, .. } = self.progress;
        let start = if options.from_scratch { "random vectors" } else { "the space's vectors" };
        let own = format!(
            "{NOTE_START}{units} units, from {start}, trained on {words} words in batches of \
             {batch} sentences at rate {alpha}, to a loss of {loss:.3}."
        );
        let note = space.note();
        let others = note.lines().filter(|line| !line.starts_with(NOTE_START));
        others.chain([own.as_str()]).collect::<Vec<_>>().join("\n")
    }

    fn finish(self) -> Vec<Section<'static>> {
        let Model { mut network, mut inputs, mut targets } = self.model;
        let (units, width) = (network.units(), network.width());
        // An excluded word reads as any unknown one does, and is no substitute.
        for &row in &self.text.excluded {
            let other = OTHER_WORD as usize * units;
            inputs.copy_within(other..other + units, (FIRST_WORD + row) as usize * units);
            targets[row as usize * width..][..width].fill(0.0);
        }
        sections(&mut network, &inputs, &mut targets)
    }
}
