//! The options that were given to a method which does not read them.

use wug_core::{Method, Options, Setting};

/// The command's flags, without their dashes, for whatever was changed from its default to no effect.
pub fn unused_options(options: &Options, seed: u64, has_masked_model: bool) -> Vec<&'static str> {
    let method = options.method;
    let mut unused: Vec<_> = options.unused().map(Setting::name).collect();
    if seed != 0 && !method.draws_at_random() {
        unused.push("seed");
    }
    if has_masked_model && !matches!(method, Method::MlmSubstitutes | Method::Wug) {
        unused.push("mlm");
    }
    unused
}
