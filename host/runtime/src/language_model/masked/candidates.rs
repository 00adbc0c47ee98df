//! The pieces that are whole words of a space, and the likeliest of those words for a slot.

use wug_core::Neighbour;
use wug_core::kernel::softmax;

use super::tokeniser::Tokeniser;
use super::{either, highest};
use crate::Space;
use crate::language_model::{SUBSTITUTES, Slot};

/// Flattens the probabilities, or the first few substitutes would be all that counted. It was chosen
/// on the training definitions.
const TEMPERATURE: f32 = 3.0;

struct Candidate {
    row: u32,
    piece: u32,
    is_spaced: bool,
}

/// In the order of their rows. Several pieces may spell one word, as "Dog" and "dog" do.
pub(in crate::language_model) struct Candidates(Vec<Candidate>);

impl Candidates {
    pub(super) fn new(tokeniser: &Tokeniser, pieces: usize, space: &Space) -> Self {
        let candidate = |piece| {
            let spelling = tokeniser.spelling(piece)?;
            let may_start_word = spelling.is_spaced || tokeniser.tells_spaces;
            let row = may_start_word.then(|| space.find(&spelling.text))??;
            Some(Candidate { row, piece, is_spaced: spelling.is_spaced })
        };
        let mut candidates: Vec<Candidate> = (0..pieces as u32).filter_map(candidate).collect();
        candidates.sort_by_key(|candidate| candidate.row);
        Self(candidates)
    }

    /// The likeliest rows that `slot` allows, and their weights, given every piece's logit.
    pub(super) fn likeliest(&self, slot: &Slot<'_>, logits: &[f32]) -> Vec<Neighbour> {
        // Anywhere else, a piece with no space before it is likely to be only part of a word.
        let opens_sentence = slot.before().trim().is_empty();

        let mut rows = Vec::new();
        let mut scores = Vec::new();
        for spellings in self.0.chunk_by(|a, b| a.row == b.row) {
            let fitting = spellings.iter().filter(|each| each.is_spaced || opens_sentence);
            let logit = fitting.map(|each| logits[each.piece as usize]).reduce(either);
            if let Some(logit) = logit {
                rows.push(spellings[0].row);
                scores.push(logit / TEMPERATURE);
            }
        }

        let mut found = highest(&scores, SUBSTITUTES, |place| slot.allows(rows[place as usize]));
        let mut weights: Vec<f32> = found.iter().map(|word| word.similarity).collect();
        softmax(&mut weights);
        for (word, weight) in found.iter_mut().zip(weights) {
            word.row = rows[word.row as usize];
            word.similarity = weight;
        }
        found
    }
}
