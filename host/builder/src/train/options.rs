//! What training is asked for.

use wug_core::Casing;
use wug_core::text::{Spelling, fold, words};
use wug_runtime::{Result, limits, require, text};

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

/// The settings of [`train`](super::train).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct TrainOptions {
    /// The length of a vector.
    #[cfg_attr(feature = "clap", arg(long = "dim", default_value_t = USUAL.dimensions))]
    pub dimensions: usize,
    /// Passes over the corpus, for each model. Without a number, 5, or up to 50 for a small corpus.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub epochs: Option<u32>,
    /// Words that occur less often get no vector.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = USUAL.min_count))]
    pub min_count: u64,
    /// The most words of context on each side.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = USUAL.window))]
    pub window: usize,
    /// Negatives for each position.
    #[cfg_attr(feature = "clap", arg(long = "negative", default_value_t = USUAL.negatives))]
    pub negatives: usize,
    /// word2vec's subsampling threshold, or zero to keep every word.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = USUAL.sample))]
    pub sample: f32,
    /// Skip-gram's first learning rate.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = USUAL.alpha))]
    pub alpha: f32,
    /// CBOW's first learning rate.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub cbow_alpha: f32,
    /// The models to train.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub model: Model,
    /// Whether to split at white space alone, rather than at everything but letters and digits.
    #[cfg_attr(feature = "clap", arg(long, alias = "tokenized"))]
    pub tokenised: bool,
    /// Whether words keep their capitals.
    #[cfg_attr(feature = "clap", arg(long))]
    pub cased: bool,
    /// Words that get no vector and are no context.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub exclude: Vec<String>,
    /// Whom the space's note credits for the corpus.
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", default_value = ""))]
    pub credit: String,
    /// With one thread, a seed gives the same space every time.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = USUAL.seed))]
    pub seed: u64,
}

const USUAL: TrainOptions = TrainOptions {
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
};

impl Default for TrainOptions {
    fn default() -> Self {
        USUAL
    }
}

impl TrainOptions {
    pub(super) fn check(&self) -> Result<()> {
        let ranges = [
            ("dim", self.dimensions, limits::DIMENSIONS),
            ("window", self.window, limits::WINDOW),
            ("negative", self.negatives, limits::NEGATIVES),
            ("epochs", self.epochs.unwrap_or(1) as usize, 10_000),
        ];
        for (name, value, most) in ranges {
            let is_within = (1..=most).contains(&value);
            require!(is_within, BadOption, "{name} must be from 1 to {most}, not {value}");
        }
        require!((0.0..=1.0).contains(&self.sample), BadOption, "sample must be from 0 to 1");
        let are_sound = [self.alpha, self.cbow_alpha].iter().all(|&rate| rate > 0.0 && rate <= 1.0);
        require!(are_sound, BadOption, "alpha must be above 0 and at most 1");
        Ok(())
    }

    pub(super) fn casing(&self) -> Casing {
        if self.cased { Casing::Cased } else { Casing::Lower }
    }

    /// Calls `visit` with each word of `line`. Words over the limit on length are passed over.
    #[inline]
    pub(super) fn for_each_word(&self, line: &str, mut visit: impl FnMut(&str)) {
        let line = text::composed(line);
        let buffer = &mut Spelling::new();
        let each = |word: &str| fold(word, self.casing(), buffer).map_or((), &mut visit);
        if self.tokenised {
            line.split_whitespace().for_each(each)
        } else {
            words(&line).for_each(each)
        }
    }

    pub(super) fn epochs_for(&self, tokens: u64) -> u32 {
        self.epochs.unwrap_or((ENOUGH_WORDS / tokens.max(1)).clamp(5, 50) as u32)
    }

    pub(super) fn note(&self, tokens: u64) -> String {
        let Self { min_count, window, negatives, sample, alpha, credit, .. } = self;
        let epochs = self.epochs_for(tokens);
        let note = format!(
            "Trained on {tokens} tokens: {epochs} epochs, minimum count {min_count}, window {window}, \
             {negatives} negatives, sample {sample}, rate {alpha}. {credit}"
        );
        note.trim_end().into()
    }
}
