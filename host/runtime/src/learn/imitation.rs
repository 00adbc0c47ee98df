//! Evidence from which the network alone guesses what a masked model did. A chip keeps no other.

use wug_core::WordState;
use wug_core::network::guesses::GUESSES;

use super::conclusion::Question;
use super::{Learner, Summed};
use crate::Result;

const STEPS: usize = 200;

/// The first step's size, for one sentence. They shrink to nothing.
const RATE: f32 = 8.0;

impl Learner {
    /// Moves the evidence of `summed` down the cross-entropy between the two kinds of guesses.
    pub(crate) fn imitating_evidence(&self, mut summed: Summed<'_>) -> Result<Vec<f32>> {
        let view = self.space.view();
        let ask = |summed: &Summed<'_>, allow: &dyn Fn(u32) -> bool| {
            self.ask_network(&Question::untaught(summed), GUESSES, allow)
                .map(|answer| answer.guesses)
        };
        let mixed = self.conclude(&summed, GUESSES)?.guesses;
        let mut wanted: Vec<(u32, f32)> =
            mixed.iter().filter_map(|one| Some((view.find(&one.word)?, one.probability))).collect();
        // No evidence brings up a word that the network never guesses.
        let possible = ask(&summed, &|row| wanted.iter().any(|&(own, _)| own == row))?;
        wanted.retain(|&(row, _)| possible.iter().any(|guess| guess.row == row));
        let wanted_mass: f32 = wanted.iter().map(|(_, probability)| probability).sum();

        let (model, sentences) = (summed.state.model(), summed.state.sentences());
        let mut evidence = summed.state.evidence().to_vec();
        for step in (1..=STEPS).rev().filter(|_| wanted_mass > 0.0) {
            let rate = RATE * (sentences as f32).sqrt() * step as f32 / STEPS as f32;
            let guessed = ask(&summed, &|_| true)?;
            let unwanted = guessed.iter().map(|guess| (guess.row, -guess.probability));
            for (row, share) in wanted.iter().copied().chain(unwanted) {
                let weight = rate * share * view.inverse_norms()[row as usize];
                view.meaning().add(row, weight, &mut evidence);
            }
            summed.state = WordState::resume(model, sentences, evidence.clone());
        }
        Ok(evidence)
    }
}
