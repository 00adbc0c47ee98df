//! What training is asked for.

use wug_runtime::space::Vocabulary;
use wug_runtime::{Result, limits, require};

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
    pub(super) fn check(&self) -> Result<()> {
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

    pub(super) fn epochs_for(&self, tokens: u64) -> u32 {
        self.epochs.unwrap_or((ENOUGH_WORDS / tokens.max(1)).clamp(5, 50) as u32)
    }

    pub(super) fn note(&self, vocabulary: &Vocabulary) -> String {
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
