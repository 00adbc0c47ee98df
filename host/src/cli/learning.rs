//! The flags that choose a method and its settings.

use std::cell::OnceCell;
use std::path::PathBuf;

use clap::builder::TypedValueParser;
use wug_core::Setting;
use wug_runtime::unused_options;

use super::one_of;
use super::output::warn;
use crate::{Arithmetic, Cwi, Learner, MaskedModel, Method, Options, Result, Space};

pub(super) fn method_parser() -> impl TypedValueParser<Value = Method> {
    one_of(Vec::from_iter(Method::ALL.iter().map(|&method| (method.name(), method))))
}

const ARITHMETIC: [(&str, Arithmetic); 2] =
    [("float", Arithmetic::Float), ("integer", Arithmetic::Integer)];

/// Declares the flags that each override one field of [`Options`].
macro_rules! hyperparameters {
    ($($(#[$attribute:meta])* $name:ident: $kind:ty,)*) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = "Hyperparameters (the default is the space's tuned value, else the paper's, shown here)")]
        struct Hyperparameters {
            $(
                $(#[$attribute])*
                #[arg(long, value_name = "X", allow_negative_numbers = true)]
                $name: Option<$kind>,
            )*
        }

        impl Hyperparameters {
            fn apply(&self, options: &mut Options) {
                $(options.$name = self.$name.unwrap_or(options.$name);)*
            }

            /// Whether the flag was given, even if with its default value.
            fn has(&self, setting: Setting) -> bool {
                let field = setting.name().replace('-', "_");
                [$(self.$name.map(|_| stringify!($name))),*].contains(&Some(&field))
            }
        }
    };
}

hyperparameters! {
    /// The subsampling threshold of sum-random, sum-self and word2vec [0.001]
    sample: f32,
    /// The self-information that sum-self asks for [22]
    self_threshold: f32,
    /// The CWI that a word needs to be summed [0]
    cwi_threshold: f32,
    /// The highest learning rate [1; word2vec 0.025]
    alpha: f32,
    /// The lowest learning rate [0.0001]
    min_alpha: f32,
    /// How sharply the rate follows CWI [1000]
    beta: f32,
    /// How much the rate favours high CWI [1]
    kappa: f32,
    /// The steps over which n2v's rate falls by a factor of e [70]
    lambda: f32,
    /// Negatives in each step [3; word2vec 5]
    #[arg(alias = "negative")]
    negatives: u32,
    /// Words on each side that steps are taken for [15; word2vec 5]
    window: u32,
    /// How much n2v's window shrinks after each sentence [5]
    window_decay: u32,
    /// n2v's subsampling threshold, in multiples of the item's tokens [10000]
    n2v_sample: f32,
    /// What n2v divides its keep probabilities by after each sentence [1.9]
    sample_decay: f32,
    /// Passes of steps over the sentences [1; word2vec 5]
    epochs: u32,
}

// The flags that a device takes too.
#[derive(clap::Args)]
pub(super) struct Switches {
    /// Compute CWI exactly, or to first order
    #[arg(long, value_parser = one_of([("exact", Cwi::Exact), ("fast", Cwi::Fast)]), default_value = "exact")]
    pub cwi: Cwi,
    /// Remove the mean vector from the rows that the method sums
    #[arg(long, alias = "centre")]
    pub center: bool,
    /// Keep the wug method to context, without evidence from words spelled alike
    #[arg(long)]
    pub no_spelling: bool,
    /// Seeds the methods that draw at random
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(clap::Args)]
pub(super) struct LearningArgs {
    /// How to learn [default: wug if the space has it, else bag]
    #[arg(long, value_name = "M", value_parser = method_parser(), ignore_case = true)]
    method: Option<Method>,
    /// A masked language model, whose guesses then lead: a folder or a Hugging Face name, such as
    /// FacebookAI/roberta-base
    #[arg(long, value_name = "MODEL")]
    mlm: Option<PathBuf>,
    /// Choose and weight substitutes as Liu et al.'s code does, not as their paper says
    #[arg(long)]
    liu_code: bool,
    /// Start from the paper's hyperparameters, not from those that were tuned for the space
    #[arg(long)]
    untuned: bool,
    /// That model, once it has been loaded.
    #[arg(skip)]
    masked_model: OnceCell<MaskedModel>,
    #[command(flatten)]
    switches: Switches,
    /// Scan quantised tables in floats, or in integers as a chip does [default: float, but
    /// for wug whichever is quicker]
    #[arg(long, value_parser = one_of(ARITHMETIC))]
    arithmetic: Option<Arithmetic>,
    #[command(flatten)]
    hyperparameters: Hyperparameters,
}

impl LearningArgs {
    /// The learner that the flags describe. A flag that it has no use for gets a warning.
    pub fn learner(&self, space: &Space) -> Result<Learner> {
        let method = self.method(space);
        let learner = self.learner_by(space, method)?;
        warn_of_unused(&[method], &self.unused_by(method));
        Ok(learner)
    }

    pub fn seed(&self) -> u64 {
        self.switches.seed
    }

    pub fn method(&self, space: &Space) -> Method {
        self.method.unwrap_or_else(|| match Method::default_for(space.view()) {
            Method::Bag if self.mlm.is_some() => Method::MlmSubstitutes,
            usual => usual,
        })
    }

    /// A learner with every setting of these flags but the method.
    pub fn learner_by(&self, space: &Space, method: Method) -> Result<Learner> {
        let usual =
            if self.untuned { Options::new(method) } else { Options::tuned(space.view(), method) };
        let mut learner = Learner::new(space, self.applied_to(usual))?.with_seed(self.seed());
        if self.liu_code {
            learner = learner.with_liu_code()?;
        }
        let Some(name) = &self.mlm else { return Ok(learner) };
        let model = self.masked_model.get().cloned().map_or_else(|| MaskedModel::open(name), Ok)?;
        Ok(learner.with_masked_model(self.masked_model.get_or_init(|| model)))
    }

    /// The flags, without their dashes, that were given and that `method` does not read.
    pub fn unused_by(&self, method: Method) -> Vec<&'static str> {
        let options = self.applied_to(Options::new(method));
        let mut unused = unused_options(&options, self.switches.seed, self.mlm.is_some());
        if self.liu_code && !matches!(method, Method::Substitutes | Method::SubstitutesIsf) {
            unused.push("liu-code");
        }
        for &setting in Setting::ALL {
            let is_ignored = self.hyperparameters.has(setting) && !method.uses(setting);
            if is_ignored && !unused.contains(&setting.name()) {
                unused.push(setting.name());
            }
        }
        unused
    }

    fn applied_to(&self, mut options: Options) -> Options {
        options.spelling = !self.switches.no_spelling;
        options.center = self.switches.center;
        options.cwi = self.switches.cwi;
        options.arithmetic = self.arithmetic.unwrap_or(options.arithmetic);
        self.hyperparameters.apply(&mut options);
        options
    }
}

pub(super) fn warn_of_unused(methods: &[Method], flags: &[&str]) {
    let methods: Vec<_> = methods.iter().map(|method| method.name()).collect();
    for flag in flags {
        warn(&format!("--{flag} has no effect on the method {}", methods.join(" or ")));
    }
}
