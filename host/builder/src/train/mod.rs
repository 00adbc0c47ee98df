//! Trains skip-gram and CBOW with negative sampling over one vocabulary.

mod counting;
mod kernel;
mod options;
mod shared_rows;

use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use foldhash::HashMap;
use rayon::prelude::*;
use wug_core::kernel::Isa;
use wug_core::learn::keep_probability;
use wug_core::space::negative_weight;
use wug_core::{Encoding, Random, TableKind};
use wug_runtime::space::{Draft, Section};
use wug_runtime::{Error, Result, Space, files, progress, require};

use self::kernel::Network;
pub use self::options::{Model, TrainOptions};
use self::shared_rows::SharedRows;
use crate::corpus::EncodedCorpus;
use crate::sampler::Sampler;

/// Words that are trained at one learning rate, and in one call of the kernel.
const BATCH_WORDS: usize = 4096;

/// The last learning rate, as a share of the first.
const FINAL_RATE: f32 = 1e-4;

/// A value this large means that training diverged.
const LARGEST_VALUE: f32 = 1e6;

/// Ends a training run early, from another thread.
#[derive(Default)]
pub struct Stop {
    training: AtomicBool,
    asked: AtomicBool,
}

impl Stop {
    /// Asks the run to stop. False if it has nothing to keep yet, or was asked before.
    pub fn ask(&self) -> bool {
        !self.asked.swap(true, Relaxed) && self.training.load(Relaxed)
    }
}

/// Trains a space on text files with a sentence on each line: plain, gzip or xz.
///
/// It runs on rayon's threads. Memory depends on the vocabulary alone; a temporary file takes about
/// two bytes for each word of the corpus.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// std::fs::write(path("corpus.txt"), "The cat sat.\nThe dog sat.\n".repeat(50))?;
/// let mut options = wug_build::TrainOptions::default();
/// options.dimensions = 16;
/// assert_eq!(wug_build::train(&[path("corpus.txt")], &options)?.info().words, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn train(corpus: &[impl AsRef<Path>], options: &TrainOptions) -> Result<Space> {
    Ok(train_until(corpus, options, &Stop::default())?.0)
}

/// [`train`], and how far it had come if `stop` cut it short.
pub fn train_until(
    corpus: &[impl AsRef<Path>],
    options: &TrainOptions,
    stop: &Stop,
) -> Result<(Space, Option<String>)> {
    options.check()?;
    run(&files::rereadable(corpus)?, options, stop)
}

/// Not generic, so that it is compiled here, and optimised even where its caller is not.
fn run(paths: &[PathBuf], options: &TrainOptions, stop: &Stop) -> Result<(Space, Option<String>)> {
    let vocabulary = counting::count_words(paths, options)?;
    let rows: HashMap<&str, u32> = vocabulary.words.iter().map(|word| &**word).zip(0..).collect();
    let corpus = EncodedCorpus::new(paths, move |line, codes| {
        options.for_each_word(line, |word| codes.extend(rows.get(word)))
    })?;
    let tokens = vocabulary.meta.tokens;
    let sample = if options.sample > 0.0 { options.sample } else { 1.0 };
    let keep = |&count: &u64| keep_probability(count as f32 / tokens as f32, sample);
    let keep = Vec::from_iter(vocabulary.counts.iter().map(keep));
    let negatives = &Sampler::new(vocabulary.counts.iter().copied().map(negative_weight));
    let (dimensions, epochs) = (options.dimensions, options.epochs_for(tokens));
    let total = tokens * u64::from(epochs);
    let is_stopped = || stop.asked.load(Relaxed);
    stop.training.store(true, Relaxed);

    let mut sections = Vec::new();
    let mut cut = None;
    let models =
        [(Model::SkipGram, "skip-gram", options.alpha), (Model::Cbow, "CBOW", options.cbow_alpha)];
    let models =
        models.into_iter().filter(|wanted| [wanted.0, Model::Both].contains(&options.model));
    // The first model's inputs are the space's meanings.
    for ((model, label, alpha), kinds) in models.zip(TableKind::ALL.chunks(2)) {
        let random = &mut Random::stream(options.seed, model as u64);
        let no_memory = |cause| Error::request(format!("no memory for the tables: {cause}"));
        let start = || (2.0 * random.unit() - 1.0) / dimensions as f32;
        let inputs = SharedRows::new(keep.len(), dimensions, start).map_err(no_memory)?;
        let outputs = SharedRows::new(keep.len(), dimensions, || 0.0).map_err(no_memory)?;
        let network = Network { model, options, inputs, outputs, negatives };

        let bar = progress::bar(label, total);
        let read = AtomicU64::new(0);
        let advance = |words: u64| {
            bar.inc(words);
            alpha * (1.0 - read.fetch_add(words, Relaxed) as f32 / total as f32).max(FINAL_RATE)
        };
        let mut order: Vec<usize> = (0..corpus.pieces()).collect();
        for _ in (0..epochs).take_while(|_| !is_stopped()) {
            random.shuffle(&mut order);
            let seed = random.bits();
            let next = AtomicUsize::new(0);
            (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
                while !is_stopped()
                    && let Some(&piece) = order.get(next.fetch_add(1, Relaxed))
                {
                    let random = &mut Random::stream(seed, piece as u64);
                    train_on(&network, corpus.piece(piece)?.sentences(), &keep, random, advance);
                }
                Ok::<_, Error>(())
            })?;
        }

        for (kind, rows) in kinds.iter().zip([network.inputs, network.outputs]) {
            let values = rows.into_values(dimensions);
            let is_bounded = values.iter().all(|value| value.abs() < LARGEST_VALUE);
            require!(is_bounded, Diverged, "{label} diverged: lower its alpha");
            sections.push(Section::table(kind.tag(), Encoding::F32, &values, dimensions));
        }
        let percent = 100 * read.into_inner() / total;
        if is_stopped() && percent < 100 {
            cut = Some(format!("at {percent}% of {label}'s training"));
            break;
        }
    }
    let mut note = options.note(tokens);
    note.extend(cut.iter().map(|cut| format!("\nInterrupted {cut}.")));
    Ok((Draft { note, vocabulary, sections, mean: None }.build()?, cut))
}

/// `keep` has each word's chance to survive subsampling. `advance` is told how many words were read,
/// and answers with the learning rate.
fn train_on<'a>(
    network: &Network<'_>,
    sentences: impl Iterator<Item = &'a [u32]>,
    keep: &[f32],
    random: &mut Random,
    advance: impl Fn(u64) -> f32,
) {
    let mut sentences = sentences.flat_map(|sentence| sentence.chunks(BATCH_WORDS)).peekable();
    let (mut words, mut ends) = (Vec::new(), Vec::new());
    let mut read = 0;
    while let Some(sentence) = sentences.next() {
        let mut end = words.len();
        words.resize(end + sentence.len(), 0);
        // Without a branch, which would be a coin toss for the predictor.
        for &row in sentence {
            words[end] = row;
            end += usize::from(random.unit() < keep[row as usize]);
        }
        words.truncate(end);
        ends.push(end);
        read += sentence.len() as u64;
        if read >= BATCH_WORDS as u64 || sentences.peek().is_none() {
            network.train(Isa::best(), &words, &ends, advance(take(&mut read)), random);
            words.clear();
            ends.clear();
        }
    }
}
