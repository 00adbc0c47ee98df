//! What is done to a lexicon with a space and its learners: adding, teaching, merging, moving and forgetting.

mod adding;
mod editor;
mod forget;
mod inducing;
mod listen;
mod merge;
mod migrate;
mod opening;
mod rereading;
mod senses;
mod show;
mod teach;

use foldhash::HashMap;
use wug_core::{Method, Options};

pub use self::adding::Answer;
pub use self::listen::Listened;
pub use self::migrate::{LeftBehind, Migration};
pub use self::rereading::Reread;
pub use self::senses::WordSense;
pub use self::show::Shown;
use crate::{Entry, Error, Learner, Result, Space};

/// A learner for each way in which some entries were learned, or why the space has none.
struct Learners(HashMap<(Method, bool), Result<Learner, String>>);

impl Learners {
    fn new<'a>(space: &Space, entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut learners = HashMap::default();
        for entry in entries {
            learners
                .entry((entry.method, entry.origin.center))
                .or_insert_with(|| learner_of(space, entry).map_err(|cause| cause.to_string()));
        }
        Self(learners)
    }

    /// The learner of one of the entries.
    fn of(&self, entry: &Entry) -> Result<&Learner> {
        self.0[&(entry.method, entry.origin.center)].as_ref().map_err(Error::request)
    }
}

/// A learner by the method of `entry`. A lexicon does not record hyperparameters.
fn learner_of(space: &Space, entry: &Entry) -> Result<Learner> {
    let mut options = Options::tuned(space.view(), entry.method);
    options.center = entry.origin.center;
    Learner::new(space, options)
}
