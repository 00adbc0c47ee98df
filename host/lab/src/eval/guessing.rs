//! What a learner makes of the slot in each of many sentences.

use rayon::prelude::*;
use wug_core::NoLexicon;
use wug_runtime::{Lexicon, Passage, Result, progress};

use super::candidate::{Candidate, unless_unlearnable};
use super::lines::SLOT;

/// The guesses and the neighbours that are looked at.
pub(super) const TOP: usize = 5;

#[derive(Default)]
pub(super) struct Reply {
    pub guesses: Vec<String>,
    pub nearest: Vec<String>,
    pub confidence: Option<f32>,
    vector: Vec<f32>,
}

impl Reply {
    /// The guesses, or the nearest words under a method that makes none.
    pub fn leading(&self) -> &[String] {
        if self.guesses.is_empty() { &self.nearest } else { &self.guesses }
    }
}

/// A reply for each sentence. It is empty if the method can use nothing there.
pub(super) fn replies(candidate: &Candidate, sentences: &[&str]) -> Result<Vec<Reply>> {
    let bar = progress::bar("guessing", sentences.len() as u64);
    let reply = |sentence: &&str| {
        bar.inc(1);
        Ok(reply(candidate, sentence)?.unwrap_or_default())
    };
    let mut replies: Vec<Reply> = sentences.par_iter().map(reply).collect::<Result<_>>()?;

    // All the vectors share each pass over the space.
    let space = candidate.space();
    let vectors: Vec<f32> = replies.iter().flat_map(|reply| &reply.vector).copied().collect();
    let answered = replies.iter_mut().filter(|reply| !reply.vector.is_empty());
    for (reply, rows) in answered.zip(space.nearest_rows(&vectors, TOP, &|_| true)?) {
        reply.nearest = rows.iter().map(|near| space.view().word(near.row).into()).collect();
    }
    Ok(replies)
}

/// The word that is learned is the slot itself, which is spelled like no other.
fn reply(candidate: &Candidate, sentence: &str) -> Result<Option<Reply>> {
    let learner = &candidate.learner;
    if candidate.method().is_none() {
        let passage = Passage::new(learner.space(), &NoLexicon, SLOT, sentence)?;
        let empty = Lexicon::new(learner.space());
        let attempt =
            candidate.learn(SLOT, SLOT, &mut [passage], &empty, &mut learner.random(0))?;
        return Ok(attempt.map(|attempt| Reply { vector: attempt.vector, ..Reply::default() }));
    }
    Ok(unless_unlearnable(learner.learn(SLOT, &[sentence]))?.map(|learned| Reply {
        guesses: learned.guesses.into_iter().take(TOP).map(|guess| guess.word).collect(),
        nearest: Vec::new(),
        confidence: learned.confidence,
        vector: learned.vector,
    }))
}
