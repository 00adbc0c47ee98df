//! The learners that the report scores.

use super::published::{kabbach_has, liu_has};
use super::{Paper, Plan};
use crate::{Error, Learner, Method, Options, Result};

/// A method with its settings: a row of the report.
#[derive(Clone)]
pub(super) struct Entrant {
    pub name: String,
    pub learner: Learner,
}

impl Entrant {
    pub fn method(&self) -> Method {
        self.learner.options().method
    }

    pub fn is_centred(&self) -> bool {
        self.learner.options().center
    }

    /// Whether the word's spelling counts, which chimeras have none of.
    pub fn uses_spelling(&self) -> bool {
        false
    }

    /// Whether one sentence takes many milliseconds.
    pub fn is_costly(&self) -> bool {
        self.method().uses_cwi() || self.method() == Method::MlmSubstitutes
    }
}

/// Every entrant that the space allows, as it is and centred, and what each other method lacks.
///
/// Those that share a language model come together, as a sentence keeps only one model's reading.
pub(super) fn entrants(plan: &Plan) -> Result<(Vec<Entrant>, Vec<String>)> {
    let is_wanted = |method: &&Method| match plan.only {
        Some(Paper::Kabbach) => kabbach_has(**method),
        Some(Paper::Liu) => liu_has(**method),
        None => true,
    };
    let centrings: &[bool] = if plan.only.is_none() { &[false, true] } else { &[false] };
    let (mut entrants, mut missing) = (Vec::new(), Vec::new());
    for &method in Method::ALL.iter().filter(is_wanted) {
        let enter = |&center: &bool| {
            let mut options = Options::new(method);
            options.center = center;
            let learner = Learner::new(&plan.space, options)?.with_seed(plan.seed);
            Ok(Entrant { name: method.name().into(), learner })
        };
        match centrings.iter().map(enter).collect::<Result<Vec<_>>>() {
            Ok(entered) => entrants.extend(entered),
            Err(Error::Content { cause, .. }) => missing.push(format!("`{method}`: {cause}.")),
            Err(error) => missing.push(format!("`{method}`: {error}.")),
        }
    }
    Ok((entrants, missing))
}
