//! What a learner makes of the slot in each of many sentences.

use rayon::prelude::*;
use wug_runtime::{Error, Learned, Learner, Result, progress};

use super::items::unless_unlearnable;

/// Marks the slot, and is also the word that is learned: it is spelled like no other.
pub(super) const SLOT: &str = "___";

/// The guesses and the neighbours that are looked at.
pub(super) const TOP: usize = 5;

pub(super) struct Reply {
    pub guesses: Vec<String>,
    pub nearest: Vec<String>,
    pub confidence: Option<f32>,
}

/// A reply for each sentence. It is empty if the method can use nothing there.
pub(super) fn replies(
    learner: &Learner,
    name: &'static str,
    sentences: &[&str],
) -> Result<Vec<Reply>> {
    let bar = progress::bar(name, sentences.len() as u64);
    let learn = |sentence: &&str| {
        bar.inc(1);
        match learner.learn(SLOT, &[sentence]) {
            Err(Error::NoContext(_)) => Ok(None),
            learned => unless_unlearnable(learned),
        }
    };
    let learned: Vec<Option<Learned>> = sentences.par_iter().map(learn).collect::<Result<_>>()?;

    // All the vectors share each pass over the space.
    let space = learner.space();
    let vectors = learned.iter().flatten().flat_map(|learned| learned.vector.iter().copied());
    let mut found = space.nearest_rows(&vectors.collect::<Vec<_>>(), TOP, &|_| true)?.into_iter();

    let reply = |learned: Option<Learned>| {
        let rows = learned.as_ref().and_then(|_| found.next()).unwrap_or_default();
        let guesses = learned.iter().flat_map(|learned| &learned.guesses).take(TOP);
        Reply {
            guesses: guesses.map(|guess| guess.word.clone()).collect(),
            nearest: rows.iter().map(|near| space.view().word(near.row).into()).collect(),
            confidence: learned.and_then(|learned| learned.confidence),
        }
    };
    Ok(learned.into_iter().map(reply).collect())
}
