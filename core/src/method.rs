//! The methods, their names, and what each needs.

macro_rules! methods {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A way to turn contexts into a vector.
        // The order is part of the device protocol: add new methods at the end.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Method {
            $($(#[$doc])* $variant,)*
        }

        impl Method {
            /// Every method.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name on the command line.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

methods! {
    /// The sum of the context's vectors.
    Sum = "sum",
    /// The sum of the words that survive word2vec's random subsampling.
    SumRandom = "sum-random",
    /// The sum of the words that are rare enough.
    SumSelf = "sum-self",
    /// The sum of the words whose CWI is positive.
    SumCwi = "sum-cwi",
    /// Nonce2Vec as Herbelot and Baroni 2017 have it.
    N2v = "n2v",
    /// Nonce2Vec, started from the words whose CWI is positive.
    N2vCwiInit = "n2v-cwi-init",
    /// Nonce2Vec with each word's learning rate set by its CWI.
    N2vCwiAlpha = "n2v-cwi-alpha",
    /// Centred vectors, weighted towards rare words. It needs nothing fitted.
    Bag = "bag",
    /// The mean of the words that are not stop words.
    Additive = "additive",
    /// `additive`, weighted by inverse sentence frequency.
    Isf = "isf",
    /// Ordinary skip-gram steps from a random start.
    Word2vec = "word2vec",
    /// The context mean times a fitted matrix (Khodak et al. 2018).
    ALaCarte = "a-la-carte",
    /// A BiLSTM's context vector, among that model's own target vectors (Melamud et al. 2016).
    Context2vec = "context2vec",
    /// The centroid of the words that context2vec would put in the slot (Liu et al. 2019).
    Substitutes = "substitutes",
    /// The mean of `substitutes` and `isf`.
    SubstitutesIsf = "substitutes-isf",
    /// `substitutes`, from a masked language model.
    MlmSubstitutes = "mlm-substitutes",
    /// A small fitted network over the sentence, with evidence from spelling.
    #[default]
    Wug = "wug",
}

impl Method {
    /// The method with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|method| method.name().eq_ignore_ascii_case(name))
    }

    /// Whether the method computes CI and CWI.
    pub const fn uses_cwi(self) -> bool {
        matches!(self, Self::SumCwi | Self::N2vCwiInit | Self::N2vCwiAlpha)
    }

    /// Whether the method takes skip-gram steps, and so needs that model's output table.
    pub const fn takes_steps(self) -> bool {
        matches!(self, Self::N2v | Self::N2vCwiInit | Self::N2vCwiAlpha | Self::Word2vec)
    }

    /// Whether the method's result depends on the seed.
    pub const fn draws_at_random(self) -> bool {
        self.takes_steps() || matches!(self, Self::SumRandom)
    }

    /// Whether the method needs to know where in a sentence the word stands.
    pub const fn needs_slot(self) -> bool {
        self.runs_language_model()
            || matches!(self, Self::N2v | Self::N2vCwiInit | Self::Word2vec | Self::Wug)
    }

    /// Whether the method runs a neural language model, which only a host can do.
    pub const fn runs_language_model(self) -> bool {
        use Method::*;
        matches!(self, Context2vec | Substitutes | SubstitutesIsf | MlmSubstitutes)
    }

    /// Whether what the method learns from each sentence adds up, so that a word can be refined
    /// and merged.
    pub const fn adds_up(self) -> bool {
        matches!(self, Self::Bag | Self::Wug)
    }
}

impl core::fmt::Display for Method {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(self.name())
    }
}
