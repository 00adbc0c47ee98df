use crate::{Arithmetic, Cwi, Error, Method, limits};

/// A method and its settings. [`Options::new`] gives those of the method's paper, and
/// [`Options::tuned`] those that suit a space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The method.
    pub method: Method,
    /// Whether the mean vector is removed from the rows that the method sums.
    pub center: bool,
    /// Whether `wug` adds evidence from known words that are spelled alike.
    pub spelling: bool,
    /// How CWI is computed.
    pub cwi: Cwi,
    /// How quantised tables are scanned.
    pub arithmetic: Arithmetic,
    /// word2vec's subsampling threshold, for the random and self-information filters.
    pub sample: f32,
    /// The self-information that a word must exceed in `sum-self`.
    pub self_threshold: f32,
    /// The CWI that a word must exceed to be summed.
    pub cwi_threshold: f32,
    /// The highest learning rate.
    pub alpha: f32,
    /// The lowest learning rate.
    pub min_alpha: f32,
    /// How sharply the rate follows CWI: β in equation 3.
    pub beta: f32,
    /// How much the rate favours high CWI: κ in equation 3.
    pub kappa: f32,
    /// The steps over which Nonce2Vec's rate falls by a factor of e.
    pub lambda: f32,
    /// Negatives in each step.
    pub negatives: u32,
    /// Words on each side of the slot that steps are taken for.
    pub window: u32,
    /// How much Nonce2Vec's window shrinks after each sentence.
    pub window_decay: u32,
    /// Nonce2Vec's subsampling threshold, in multiples of the item's known tokens.
    pub n2v_sample: f32,
    /// What Nonce2Vec divides its keep probabilities by after each sentence.
    pub sample_decay: f32,
    /// Passes of skip-gram steps over the sentences.
    pub epochs: u32,
}

impl Options {
    /// The usual settings of `method`.
    pub const fn new(method: Method) -> Self {
        let plain = matches!(method, Method::Word2vec);
        Self {
            method,
            center: false,
            spelling: true,
            cwi: Cwi::Exact,
            arithmetic: if matches!(method, Method::Wug) {
                Arithmetic::Quickest
            } else {
                Arithmetic::Float
            },
            sample: 1e-3,
            self_threshold: 22.0,
            cwi_threshold: 0.0,
            alpha: if plain { 0.025 } else { 1.0 },
            min_alpha: 1e-4,
            beta: 1000.0,
            kappa: 1.0,
            lambda: 70.0,
            negatives: if plain { 5 } else { 3 },
            window: if plain { 5 } else { 15 },
            window_decay: 5,
            n2v_sample: 10_000.0,
            sample_decay: 1.9,
            epochs: if plain { 5 } else { 1 },
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let positive = |value: f32| value > 0.0 && value.is_finite();
        let require = |holds: bool, rule| if holds { Ok(()) } else { Err(Error::BadOption(rule)) };
        require(positive(self.sample) && positive(self.n2v_sample), "sample must be above 0")?;
        require(positive(self.sample_decay), "sample-decay must be above 0")?;
        require(positive(self.alpha), "alpha must be above 0")?;
        require((0.0..=self.alpha).contains(&self.min_alpha), "min-alpha must be from 0 to alpha")?;
        require(positive(self.beta) && positive(self.lambda), "beta and lambda must be above 0")?;
        require((0.01..=30.0).contains(&self.kappa), "kappa must be from 0.01 to 30")?;
        let finite = self.self_threshold.is_finite() && self.cwi_threshold.is_finite();
        require(finite, "a threshold must be a number")?;
        require(self.negatives as usize <= limits::NEGATIVES, "negative must be at most 32")?;
        require(self.window > 0, "window must be at least 1")?;
        require((1..=1000).contains(&self.epochs), "epochs must be from 1 to 1000")
    }
}
