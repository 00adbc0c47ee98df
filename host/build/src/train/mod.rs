//! Trains skip-gram and CBOW with negative sampling over one vocabulary.

mod kernel;
mod stop;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use foldhash::HashMap;
use rayon::prelude::*;
use wug_core::internal::{Isa, keep_probability, negative_weight};
use wug_core::{Casing, Encoding, Random, TableKind};
use wug_runtime::internal::{Draft, Section, Vocabulary};
use wug_runtime::{Error, Result, Space, limits, progress, require, text};

use self::kernel::{Network, SharedRows, Train};
pub use self::stop::Stop;
use crate::corpus::{EncodedCorpus, Splitting, count_words};
use crate::sampler::Sampler;

/// Words that are trained at one learning rate, and in one call of the kernel.
const BATCH_WORDS: usize = 4096;

/// The last learning rate, as a share of the first.
const FINAL_RATE: f32 = 1e-4;

/// A small corpus is passed over until this many words are read. With much less training, the
/// vectors all still point one way.
const ENOUGH_WORDS: u64 = 25_000_000;

/// Which word2vec models a space holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Model {
    /// Skip-gram for meaning and CBOW for informativeness, as in Kabbach et al.
    #[default]
    Both,
    /// Skip-gram for both.
    SkipGram,
    /// CBOW for both.
    Cbow,
}

/// The settings of [`train`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The length of a vector.
    pub dimensions: usize,
    /// Passes over the corpus, for each model. `None` is 5, or up to 50 for a small corpus.
    pub epochs: Option<u32>,
    /// Words that occur less often get no vector.
    pub min_count: u64,
    /// The most words of context on each side.
    pub window: usize,
    /// Negatives for each position.
    pub negatives: usize,
    /// word2vec's subsampling threshold, or zero to keep every word.
    pub sample: f32,
    /// Skip-gram's first learning rate.
    pub alpha: f32,
    /// CBOW's first learning rate.
    pub cbow_alpha: f32,
    /// The models to train.
    pub model: Model,
    /// Whether to split at white space alone, rather than at everything but letters and digits.
    pub tokenised: bool,
    /// Whether words keep their capitals.
    pub cased: bool,
    /// Words that get no vector and are no context.
    pub exclude: Vec<String>,
    /// Whom the space's note credits for the corpus.
    pub credit: String,
    /// With one thread, a seed gives the same space every time.
    pub seed: u64,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            dimensions: 200,
            epochs: None,
            min_count: 5,
            window: 5,
            negatives: 5,
            sample: 1e-4,
            alpha: 0.025,
            cbow_alpha: 0.05,
            model: Model::Both,
            tokenised: false,
            cased: false,
            exclude: Vec::new(),
            credit: String::new(),
            seed: 1,
        }
    }
}

impl TrainOptions {
    fn check(&self) -> Result<()> {
        let ranges = [
            ("dim", self.dimensions, limits::DIMENSIONS),
            ("window", self.window, limits::WINDOW),
            ("negative", self.negatives, limits::NEGATIVES),
            ("epochs", self.epochs.unwrap_or(1) as usize, 10_000),
        ];
        for (name, value, most) in ranges {
            require!(
                (1..=most).contains(&value),
                BadOption,
                "{name} must be from 1 to {most}, not {value}"
            );
        }
        require!((0.0..=1.0).contains(&self.sample), BadOption, "sample must be from 0 to 1");
        let sound = |alpha: f32| alpha > 0.0 && alpha <= 1.0;
        require!(
            sound(self.alpha) && sound(self.cbow_alpha),
            BadOption,
            "alpha must be above 0 and at most 1"
        );
        Ok(())
    }

    fn epochs_for(&self, tokens: u64) -> u32 {
        self.epochs.unwrap_or((ENOUGH_WORDS / tokens.max(1)).clamp(5, 50) as u32)
    }

    fn note(&self, vocabulary: &Vocabulary) -> String {
        let Self { min_count, window, negatives, sample, alpha, credit, .. } = self;
        let tokens = vocabulary.meta.tokens;
        let epochs = self.epochs_for(tokens);
        let note = format!(
            "Trained on {tokens} tokens: {epochs} epochs, minimum count {min_count}, window {window}, \
             {negatives} negatives, sample {sample}, rate {alpha}. {credit}"
        );
        note.trim_end().into()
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
    let paths = &wug_runtime::files::rereadable(corpus)?;
    let casing = if options.cased { Casing::Cased } else { Casing::Lower };
    let splitting = Splitting { tokenised: options.tokenised, casing };
    let excluded = options.exclude.iter().filter_map(|word| text::spelled(word, casing)).collect();
    let vocabulary = count_words(paths, splitting, options.min_count, &excluded)?;
    let trainer = Trainer::new(paths, splitting, &vocabulary, options)?;

    let first = if options.model == Model::Cbow { Model::Cbow } else { Model::SkipGram };
    let mut models = vec![(first, [TableKind::Meaning, TableKind::SkipGramOutput])];
    if options.model == Model::Both {
        models.push((Model::Cbow, [TableKind::CbowInput, TableKind::CbowOutput]));
    }
    let (mut sections, mut cut) = (Vec::new(), None);
    stop.begin_training();
    for (model, kinds) in models {
        let tables;
        (tables, cut) = trainer.train(model, kinds, stop)?;
        sections.extend(tables);
        if cut.is_some() {
            break;
        }
    }
    let mut note = options.note(&vocabulary);
    note.extend(cut.iter().map(|cut| format!("\nInterrupted {cut}.")));
    Ok((Draft { note, vocabulary, sections, mean: None }.build()?, cut))
}

struct Trainer<'a> {
    options: &'a TrainOptions,
    corpus: EncodedCorpus,
    tokens: u64,
    /// For each word, its chance of surviving subsampling.
    keep: Vec<f32>,
    negatives: Sampler,
}

impl<'a> Trainer<'a> {
    fn new(
        paths: &[PathBuf],
        splitting: Splitting,
        vocabulary: &Vocabulary,
        options: &'a TrainOptions,
    ) -> Result<Self> {
        let rows: HashMap<&str, u32> =
            vocabulary.words.iter().map(String::as_str).zip(0..).collect();
        let encode = |line: &str, codes: &mut Vec<u32>| {
            splitting.for_each_word(line, |word| codes.extend(rows.get(word)))
        };
        let (tokens, counts) = (vocabulary.meta.tokens, &vocabulary.counts);
        let sample = if options.sample > 0.0 { options.sample } else { 1.0 };
        Ok(Self {
            options,
            corpus: EncodedCorpus::new(paths, encode)?,
            tokens,
            keep: counts
                .iter()
                .map(|&count| keep_probability(count as f32 / tokens as f32, sample))
                .collect(),
            negatives: Sampler::new(counts.iter().map(|&count| negative_weight(count))),
        })
    }

    fn train(
        &self,
        model: Model,
        kinds: [TableKind; 2],
        stop: &Stop,
    ) -> Result<([Section<'static>; 2], Option<String>)> {
        let TrainOptions { dimensions, window, negatives, seed, .. } = *self.options;
        let epochs = self.options.epochs_for(self.tokens);
        let (label, alpha) = match model {
            Model::Cbow => ("CBOW", self.options.cbow_alpha),
            _ => ("skip-gram", self.options.alpha),
        };
        let random = &mut Random::stream(seed, model as u64);
        let no_memory = |cause| Error::request(format!("no memory for the tables: {cause}"));
        let start = || (2.0 * random.unit() - 1.0) / dimensions as f32;
        let network = Network {
            model,
            inputs: SharedRows::new(self.keep.len(), dimensions, start).map_err(no_memory)?,
            outputs: SharedRows::new(self.keep.len(), dimensions, || 0.0).map_err(no_memory)?,
            negatives: &self.negatives,
            negative_count: negatives,
            window,
        };
        let total = self.tokens * u64::from(epochs);
        let (bar, read) = (progress::bar(label, total), AtomicU64::new(0));
        let advance = |words: u64| {
            bar.inc(words);
            alpha * (1.0 - read.fetch_add(words, Relaxed) as f32 / total as f32).max(FINAL_RATE)
        };
        let mut order: Vec<usize> = (0..self.corpus.pieces()).collect();
        let mut cut = None;
        for _ in 0..epochs {
            random.shuffle(&mut order);
            let (epoch_seed, next) = (random.bits(), AtomicUsize::new(0));
            (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
                while !stop.is_asked()
                    && let Some(&piece) = order.get(next.fetch_add(1, Relaxed))
                {
                    self.train_piece(
                        &network,
                        piece,
                        &mut Random::stream(epoch_seed, piece as u64),
                        &advance,
                    )?;
                }
                Ok::<_, Error>(())
            })?;
            if next.into_inner() < order.len() {
                let share = 100 * read.load(Relaxed) / total;
                cut = Some(format!("at {share}% of {label}'s training"));
                break;
            }
        }
        let section = |kind: TableKind, rows: SharedRows| {
            let values = rows.into_values(dimensions);
            require!(
                values.iter().all(|value| value.abs() < 1e6),
                Diverged,
                "{label} diverged: lower its alpha"
            );
            Ok(Section::table(kind.tag(), Encoding::F32, &values, dimensions))
        };
        Ok(([section(kinds[0], network.inputs)?, section(kinds[1], network.outputs)?], cut))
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
        let (mut words, mut ends, mut read) = (Vec::new(), Vec::new(), 0);
        while let Some(sentence) = sentences.next() {
            let mut end = words.len();
            words.resize(end + sentence.len(), 0);
            // Without a branch, which would be a coin toss for the predictor.
            for &row in sentence {
                words[end] = row;
                end += usize::from(random.unit() < self.keep[row as usize]);
            }
            words.truncate(end);
            ends.push(end);
            read += sentence.len() as u64;
            if read >= BATCH_WORDS as u64 || sentences.peek().is_none() {
                let rate = advance(std::mem::take(&mut read));
                Isa::best().run(Train { network, words: &words, ends: &ends, rate, random });
                words.clear();
                ends.clear();
            }
        }
        Ok(())
    }
}
