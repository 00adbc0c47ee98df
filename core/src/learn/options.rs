//! A method's options, and names for them, so that a space can say which were tuned.

use crate::space::format::Tag;
use crate::{Arithmetic, Cwi, Error, Method, Space, limits};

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
        let is_network = matches!(method, Method::Wug);
        let plain = matches!(method, Method::Word2vec);
        Self {
            method,
            center: false,
            spelling: true,
            cwi: Cwi::Exact,
            arithmetic: if is_network { Arithmetic::Quickest } else { Arithmetic::Float },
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

    /// The settings that were tuned for `method` in `space`, and its paper's for the rest.
    pub fn tuned(space: &Space<'_>, method: Method) -> Self {
        let mut options = Self::new(method);
        let (records, _) = space.section(Setting::TUNED).unwrap_or_default().as_chunks::<6>();
        for &[_, setting, ref value @ ..] in records.iter().filter(|one| one[0] == method as u8) {
            if let Some(&setting) = Setting::ALL.get(usize::from(setting)) {
                options.set(setting, f32::from_le_bytes(*value));
            }
        }
        options
    }

    /// The settings that were changed from [`Options::new`]'s, but which the method does not read.
    pub fn unused(&self) -> impl Iterator<Item = Setting> + use<> {
        let options = *self;
        let mut usual = Self::new(self.method);
        // That asks for nothing in particular, and may be left from another method's settings.
        if options.arithmetic == Arithmetic::Quickest {
            usual.arithmetic = Arithmetic::Quickest;
        }
        Setting::ALL.iter().copied().filter(move |&setting| {
            setting.differs(&options, &usual) && !options.method.uses(setting)
        })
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

macro_rules! settings {
    (
        switches { $($switch:ident: $switch_field:ident = $switch_name:literal,)* }
        numbers { $($number:ident: $field:ident = $name:literal,)* }
    ) => {
        /// A field of [`Options`], other than the method.
        // Spaces store the order: add new settings at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("[`Options::", stringify!($switch_field), "`].")] $switch,)*
            $(#[doc = concat!("[`Options::", stringify!($field), "`].")] $number,)*
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Self] = &[$(Self::$switch,)* $(Self::$number),*];

            /// The flag that changes it on the command line, without the dashes before it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$switch => $switch_name,)*
                    $(Self::$number => $name,)*
                }
            }

            fn differs(self, options: &Options, other: &Options) -> bool {
                // This stops compiling when a new field has no setting.
                let Options { method: _, $($switch_field,)* $($field),* } = options;
                match self {
                    $(Self::$switch => *$switch_field != other.$switch_field,)*
                    $(Self::$number => *$field != other.$field,)*
                }
            }
        }

        impl Options {
            /// Changes a setting that is a number. Any other stays as it is.
            pub fn set(&mut self, setting: Setting, value: f32) {
                match setting {
                    $(Setting::$number => self.$field = value as _,)*
                    _ => {}
                }
            }
        }
    };
}

settings! {
    switches {
        Center: center = "center",
        Spelling: spelling = "no-spelling",
        Cwi: cwi = "cwi",
        Arithmetic: arithmetic = "arithmetic",
    }
    numbers {
        Sample: sample = "sample",
        SelfThreshold: self_threshold = "self-threshold",
        CwiThreshold: cwi_threshold = "cwi-threshold",
        Alpha: alpha = "alpha",
        MinAlpha: min_alpha = "min-alpha",
        Beta: beta = "beta",
        Kappa: kappa = "kappa",
        Lambda: lambda = "lambda",
        Negatives: negatives = "negatives",
        Window: window = "window",
        WindowDecay: window_decay = "window-decay",
        N2vSample: n2v_sample = "n2v-sample",
        SampleDecay: sample_decay = "sample-decay",
        Epochs: epochs = "epochs",
    }
}

impl Setting {
    /// The section of a space that holds its tuned settings, each as a [`Setting::record`].
    pub const TUNED: Tag = *b"TUNE";

    /// The method's place in [`Method::ALL`], the setting's in [`Setting::ALL`], and the value.
    pub fn record(self, method: Method, value: f32) -> [u8; 6] {
        let [a, b, c, d] = value.to_le_bytes();
        [method as u8, self as u8, a, b, c, d]
    }
}

impl Method {
    /// Whether `setting` has any effect on the method.
    pub const fn uses(self, setting: Setting) -> bool {
        use Setting::*;
        let decays = matches!(self, Self::N2v | Self::N2vCwiInit);
        match setting {
            Center => !matches!(self, Self::Bag | Self::Word2vec | Self::Wug),
            Spelling => matches!(self, Self::Wug),
            Arithmetic => matches!(self, Self::Wug) || self.uses_cwi(),
            Cwi | CwiThreshold => self.uses_cwi(),
            Sample => matches!(self, Self::SumRandom | Self::SumSelf | Self::N2v | Self::Word2vec),
            SelfThreshold => matches!(self, Self::SumSelf),
            Alpha | MinAlpha | Negatives | Epochs => self.takes_steps(),
            Beta | Kappa => matches!(self, Self::N2vCwiAlpha),
            Window => decays || matches!(self, Self::Word2vec),
            Lambda | WindowDecay | N2vSample | SampleDecay => decays,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changes_that_the_method_ignores_are_unused() {
        let mut options = Options::new(Method::Wug);
        assert_eq!(options.unused().next(), None);

        options.spelling = false;
        options.center = true;
        options.window = 2;
        assert!(options.unused().eq([Setting::Center, Setting::Window]));

        options.method = Method::N2v;
        assert!(options.unused().eq([Setting::Spelling]));
    }
}
