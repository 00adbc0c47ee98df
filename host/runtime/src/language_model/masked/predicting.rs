//! The words that a model predicts for a slot, whether a space has them or not.
//!
//! One mask stands for one piece, and "chisel" is two. So a sentence is also read with two masks in
//! its slot, and the likeliest pieces of those are joined.

use foldhash::HashMap;
use wug_core::kernel::softmax;

use super::tokeniser::Spelling;
use super::{Model, either, highest};
use crate::language_model::Slot;
use crate::passage::Prediction;
use crate::{Result, text};

/// The predictions that are kept of a sentence. Those far down matter when it is one of several.
const KEPT: usize = 100;

/// How many pieces are tried for a lone mask, and for each of two.
const TRIED_ALONE: usize = 2 * KEPT;
const TRIED_IN_PAIRS: usize = 40;

/// A word that the space lacks may be a mere fragment, or two that do not belong together. It must
/// be this long, and a second piece must have this probability.
const SHORTEST_UNKNOWN: usize = 4;
const LIKELY_ENDING: f32 = 0.5;

struct Piece<'a> {
    text: &'a str,
    probability: f32,
}

impl Model {
    /// For each slot, the likeliest words that it allows, best first.
    pub fn predictions(&self, slots: &[Slot<'_>]) -> Result<Vec<Vec<Prediction>>> {
        let clozes = self.clozes(slots)?;
        let both = clozes.iter().flat_map(|cloze| [cloze.with_masks(1), cloze.with_masks(2)]);
        let mut logits = self.transformer.logits(&Vec::from_iter(both));
        let vocabulary = self.transformer.vocabulary();

        let predict = |(slot, logits): (&Slot<'_>, &mut [f32])| {
            logits.chunks_exact_mut(vocabulary).for_each(softmax);
            let at_mask = |mask: usize| &logits[mask * vocabulary..][..vocabulary];
            // After a quotation mark, say, RoBERTa starts a word with no space.
            let is_bare = !slot.before().ends_with(char::is_whitespace);
            let starts = |one: &Spelling| one.is_spaced || is_bare && self.tokeniser.tells_spaces;

            let wholes = self.likeliest(at_mask(0), TRIED_ALONE, starts);
            let mut words = Vec::from_iter(wholes.iter().filter_map(|one| spell(slot, one, None)));
            let endings = self.likeliest(at_mask(2), TRIED_IN_PAIRS, |one| !one.is_spaced);
            for first in self.likeliest(at_mask(1), TRIED_IN_PAIRS, starts) {
                words.extend(endings.iter().filter_map(|ending| spell(slot, &first, Some(ending))));
            }
            best_of(words)
        };
        Ok(slots.iter().zip(logits.chunks_exact_mut(3 * vocabulary)).map(predict).collect())
    }

    fn likeliest(
        &self,
        probabilities: &[f32],
        count: usize,
        fits: impl Fn(&Spelling) -> bool,
    ) -> Vec<Piece<'_>> {
        let spelling = |piece| self.tokeniser.spelling(piece);
        let found = highest(probabilities, count, |piece| spelling(piece).is_some_and(&fits));
        let piece = |row, probability| Some(Piece { text: &spelling(row)?.text, probability });
        found.iter().filter_map(|found| piece(found.row, found.similarity)).collect()
    }
}

/// The word that one or two pieces spell, if it may be a guess.
fn spell(slot: &Slot<'_>, first: &Piece<'_>, ending: Option<&Piece<'_>>) -> Option<Prediction> {
    let Piece { text: rest, probability } = ending.unwrap_or(&Piece { text: "", probability: 1.0 });
    let written = [first.text, rest].concat();
    let word = match slot.space.find(&written) {
        Some(row) => slot.allows(row).then(|| slot.space.view().word(row).into())?,
        None => {
            let is_whole = *probability > LIKELY_ENDING
                && written.chars().count() >= SHORTEST_UNKNOWN
                && written.chars().all(char::is_alphabetic)
                && written.to_lowercase() != slot.word;
            is_whole.then(|| text::spelled(&written, slot.space.view().casing()))??
        }
    };
    // Two pieces of a word are far from independent: this is halfway to their being one event.
    let (a, b) = (first.probability.ln(), probability.ln());
    let log_probability = a.min(b) + 0.5 * a.max(b);
    let is_split = ending.is_some();
    (!text::is_stop_word(&word)).then_some(Prediction { word, log_probability, is_split })
}

/// The likeliest words, each once. "Dog" and "dog" add up, but not "do" and "g" after them.
fn best_of(predictions: Vec<Prediction>) -> Vec<Prediction> {
    let mut by_word: HashMap<String, Prediction> = HashMap::default();
    for new in predictions {
        match by_word.get_mut(&new.word) {
            None => _ = by_word.insert(new.word.clone(), new),
            Some(held) if held.is_split == new.is_split => {
                held.log_probability = either(held.log_probability, new.log_probability).min(0.0);
            }
            Some(_) => {}
        }
    }
    let mut best: Vec<Prediction> = by_word.into_values().collect();
    best.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability).then(a.word.cmp(&b.word)));
    best.truncate(KEPT);
    best
}
