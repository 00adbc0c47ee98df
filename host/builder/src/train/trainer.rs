//! One model's epochs over the corpus, on every thread.

use std::mem::take;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use foldhash::HashMap;
use rayon::prelude::*;
use wug_core::kernel::Isa;
use wug_core::learn::keep_probability;
use wug_core::space::negative_weight;
use wug_core::{Encoding, Random, TableKind};
use wug_runtime::space::{Section, Vocabulary};
use wug_runtime::{Error, Result, progress, require};

use super::kernel::{Network, Train};
use super::options::{Model, TrainOptions};
use super::shared_rows::SharedRows;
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

pub(super) struct Trainer<'a> {
    options: &'a TrainOptions,
    stop: &'a Stop,
    corpus: EncodedCorpus,
    tokens: u64,
    /// For each word, the probability that it survives subsampling.
    keep_probabilities: Vec<f32>,
    negatives: Sampler,
}

impl<'a> Trainer<'a> {
    pub fn new(
        paths: &[PathBuf],
        vocabulary: &Vocabulary,
        options: &'a TrainOptions,
        stop: &'a Stop,
    ) -> Result<Self> {
        let rows: HashMap<&str, u32> =
            vocabulary.words.iter().map(|word| &**word).zip(0..).collect();
        let corpus = EncodedCorpus::new(paths, |line, codes| {
            options.for_each_word(line, |word| codes.extend(rows.get(word)))
        })?;
        let tokens = vocabulary.meta.tokens;
        let sample = if options.sample > 0.0 { options.sample } else { 1.0 };
        let keep = |&count: &u64| keep_probability(count as f32 / tokens as f32, sample);
        let keep_probabilities = vocabulary.counts.iter().map(keep).collect();
        let negatives = Sampler::new(vocabulary.counts.iter().copied().map(negative_weight));
        stop.training.store(true, Relaxed);
        Ok(Self { options, stop, corpus, tokens, keep_probabilities, negatives })
    }

    /// Trains `model`, and adds its inputs and outputs to `tables` as these two `kinds`. If it was
    /// cut short, it says how far it had come.
    pub fn train(
        &self,
        model: Model,
        kinds: &[TableKind],
        tables: &mut Vec<Section<'_>>,
    ) -> Result<Option<String>> {
        let TrainOptions { dimensions, window, negatives, seed, .. } = *self.options;
        let label = if model == Model::Cbow { "CBOW" } else { "skip-gram" };
        let alpha = if model == Model::Cbow { self.options.cbow_alpha } else { self.options.alpha };
        let random = &mut Random::stream(seed, model as u64);
        let words = self.keep_probabilities.len();
        let no_memory = |cause| Error::request(format!("no memory for the tables: {cause}"));
        let start = || (2.0 * random.unit() - 1.0) / dimensions as f32;
        let network = Network {
            model,
            inputs: SharedRows::new(words, dimensions, start).map_err(no_memory)?,
            outputs: SharedRows::new(words, dimensions, || 0.0).map_err(no_memory)?,
            negatives: &self.negatives,
            negative_count: negatives,
            window,
        };

        let epochs = self.options.epochs_for(self.tokens);
        let total = self.tokens * u64::from(epochs);
        let bar = progress::bar(label, total);
        let read = AtomicU64::new(0);
        let advance = |words: u64| {
            bar.inc(words);
            alpha * (1.0 - read.fetch_add(words, Relaxed) as f32 / total as f32).max(FINAL_RATE)
        };
        let is_stopped = || self.stop.asked.load(Relaxed);
        let mut order: Vec<usize> = (0..self.corpus.pieces()).collect();
        for _ in (0..epochs).take_while(|_| !is_stopped()) {
            random.shuffle(&mut order);
            let seed = random.bits();
            let next = AtomicUsize::new(0);
            (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
                while !is_stopped()
                    && let Some(&piece) = order.get(next.fetch_add(1, Relaxed))
                {
                    let random = &mut Random::stream(seed, piece as u64);
                    self.train_piece(&network, piece, random, &advance)?;
                }
                Ok::<_, Error>(())
            })?;
        }

        for (kind, rows) in kinds.iter().zip([network.inputs, network.outputs]) {
            let values = rows.into_values(dimensions);
            let is_bounded = values.iter().all(|value| value.abs() < LARGEST_VALUE);
            require!(is_bounded, Diverged, "{label} diverged: lower its alpha");
            tables.push(Section::table(kind.tag(), Encoding::F32, &values, dimensions));
        }
        let percent = 100 * read.into_inner() / total;
        Ok((is_stopped() && percent < 100).then(|| format!("at {percent}% of {label}'s training")))
    }

    /// `advance` is told how many words were read, and answers with the learning rate.
    fn train_piece(
        &self,
        network: &Network<'_>,
        piece: usize,
        random: &mut Random,
        advance: &(impl Fn(u64) -> f32 + Sync),
    ) -> Result<()> {
        let piece = self.corpus.piece(piece)?;
        let mut sentences =
            piece.sentences().flat_map(|sentence| sentence.chunks(BATCH_WORDS)).peekable();
        let mut words = Vec::new();
        let mut ends = Vec::new();
        let mut read = 0;
        while let Some(sentence) = sentences.next() {
            let mut end = words.len();
            words.resize(end + sentence.len(), 0);
            // Without a branch, which would be a coin toss for the predictor.
            for &row in sentence {
                words[end] = row;
                end += usize::from(random.unit() < self.keep_probabilities[row as usize]);
            }
            words.truncate(end);
            ends.push(end);
            read += sentence.len() as u64;
            if read >= BATCH_WORDS as u64 || sentences.peek().is_none() {
                let rate = advance(take(&mut read));
                Isa::best().run(Train { network, words: &words, ends: &ends, rate, random });
                words.clear();
                ends.clear();
            }
        }
        Ok(())
    }
}
