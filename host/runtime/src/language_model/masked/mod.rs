//! BERT and its kin, as a source of guesses, and of substitutes: the next step that Liu et al. name.

mod config;
mod dense;
mod hub;
mod tokeniser;
mod transformer;
mod weights;

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use wug_core::kernel::softmax;
use wug_core::neighbours::Best;
use wug_core::{Method, Neighbour};

use self::config::Config;
use self::tokeniser::{Spelling, Tokeniser};
use self::transformer::{Masked, Transformer};
use super::{Guessing, MaskedModel, SUBSTITUTES, Slot, centroids, window_around};
use crate::matrix::row;
use crate::passage::{Guess, Prediction};
use crate::{Result, Space, text};

/// Flattens the substitutes' probabilities, or the first few would be all that counted. It was chosen
/// on the training definitions.
const TEMPERATURE: f32 = 3.0;

/// The predictions that are kept of a sentence. Those far down matter when it is one of several.
const KEPT: usize = 100;

/// How many pieces are tried for a lone mask, and for each of two.
const TRIED_ALONE: usize = 2 * KEPT;
const TRIED_IN_PAIRS: usize = 40;

/// A word that the space lacks may be a mere fragment, or two that do not belong together. It must
/// be this long, and a second piece must have this probability.
const SHORTEST_UNKNOWN: usize = 4;
const LIKELY_ENDING: f32 = 0.5;

struct Model {
    tokeniser: Tokeniser,
    transformer: Transformer,
    /// The most pieces of a sentence that it reads, between its two marks.
    room: usize,
}

/// A piece that is a whole word of a space. Several may spell one, as "Dog" and "dog" do.
struct Candidate {
    row: u32,
    piece: usize,
    is_spaced: bool,
}

/// A piece's text and probability.
type Piece<'a> = (&'a str, f32);

pub(super) fn open(name: &Path) -> Result<MaskedModel> {
    let folder = hub::folder(name)?;
    let config = Config::read(&folder)?;
    let (tokeniser, weights) = rayon::join(
        || Tokeniser::read(&folder, config.vocabulary),
        || weights::read(&folder, &config),
    );
    let (tokeniser, (transformer, identity)) = (tokeniser?, weights?);
    let model = Arc::new(Model { tokeniser, transformer, room: config.longest() - 2 });
    let guessing = Arc::new(move |space: &Space, method: Method| -> Guessing {
        let model = model.clone();
        if method == Method::Wug {
            return Box::new(move |slots| model.predictions(slots));
        }
        let candidates = model.candidates(space);
        Box::new(move |slots| model.substitutes(slots, &candidates))
    });
    Ok(MaskedModel { guessing, name: name.into(), identity })
}

impl Slot<'_> {
    /// The text up to the slot.
    fn before(&self) -> &str {
        &self.passage.text[..self.passage.tokens[self.position].span().start]
    }
}

impl Model {
    /// For each sentence, and each number of `masks` in its first slot, each mask's logits.
    fn logits(&self, slots: &[Slot<'_>], masks: &[usize]) -> Result<Vec<f32>> {
        let Tokeniser { start, end, mask, .. } = self.tokeniser;
        let mut batch = Vec::new();
        for Slot { passage, .. } in slots {
            let text = &passage.text;
            let mut pieces = Vec::new();
            let mut first = None;
            let mut done = 0;
            for token in passage.tokens.iter().filter(|token| token.is_slot()) {
                // A mask stands for its word's space too.
                pieces.extend(self.tokeniser.split(text[done..token.span().start].trim_end())?);
                first.get_or_insert(pieces.len());
                pieces.push(mask);
                done = token.span().end;
            }
            // Without a full stop, a slot near the end would be taken for the missing one.
            let is_open = text.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == '_');
            let rest = [text[done..].trim_end(), if is_open { "." } else { "" }].concat();
            pieces.extend(self.tokeniser.split(&rest)?);

            let first = first.unwrap_or(0);
            batch.extend(masks.iter().map(|&masks| {
                let window = window_around(first, pieces.len(), self.room + 1 - masks);
                let (before, after) =
                    (&pieces[window.start..first], &pieces[first + 1..window.end]);
                let pieces = [&[start], before, &vec![mask; masks], after, &[end]].concat();
                Masked { pieces, wanted: 1 + before.len()..1 + before.len() + masks }
            }));
        }
        Ok(self.transformer.logits(&batch))
    }

    fn candidates(&self, space: &Space) -> Vec<Candidate> {
        let candidate = |piece: usize| {
            let &Spelling { ref text, is_spaced } = self.tokeniser.spelling(piece as u32)?;
            let row = (is_spaced || self.tokeniser.tells_spaces).then(|| space.find(text))??;
            Some(Candidate { row, piece, is_spaced })
        };
        (0..self.transformer.pieces.outputs).filter_map(candidate).collect()
    }

    /// For each slot, the likeliest rows that it allows, and their weights.
    fn substitutes(&self, slots: &[Slot<'_>], all: &[Candidate]) -> Result<Vec<Guess>> {
        let likeliest = |(slot, logits): (&Slot<'_>, &[f32])| {
            // Anywhere else, a piece with no space before it is likely to be only part of a word.
            let opens_sentence = slot.before().trim().is_empty();
            let mut scores = vec![f32::NEG_INFINITY; slot.space.view().words()];
            for one in all.iter().filter(|one| one.is_spaced || opens_sentence) {
                let (score, logit) = (&mut scores[one.row as usize], logits[one.piece]);
                *score = if score.is_finite() { either(*score, logit) } else { logit };
            }
            let mut found = highest(&scores, SUBSTITUTES, |row| slot.allows(row));
            let mut weights =
                Vec::from_iter(found.iter().map(|word| word.similarity / TEMPERATURE));
            softmax(&mut weights);
            found.iter_mut().zip(weights).for_each(|(word, weight)| word.similarity = weight);
            found
        };
        let logits = self.logits(slots, &[1])?;
        let each = slots.iter().zip(logits.chunks(self.transformer.pieces.outputs));
        Ok(centroids(slots, each.map(likeliest).collect()))
    }

    /// For each slot, the likeliest words that it allows, best first, whether its space has them or not.
    ///
    /// One mask stands for one piece, and "chisel" is two. So a sentence is also read with two masks
    /// in its slot, and the likeliest pieces of those are joined.
    fn predictions(&self, slots: &[Slot<'_>]) -> Result<Vec<Guess>> {
        let vocabulary = self.transformer.pieces.outputs;
        let predict = |(slot, logits): (&Slot<'_>, &mut [f32])| {
            logits.chunks_exact_mut(vocabulary).for_each(softmax);
            let likeliest = |mask: usize, count, fits: &dyn Fn(&Spelling) -> bool| {
                let fitting = |piece| self.tokeniser.spelling(piece).filter(|one| fits(one));
                let found =
                    highest(row(logits, mask, vocabulary), count, |at| fitting(at).is_some());
                let piece = |one: Neighbour| Some((&*fitting(one.row)?.text, one.similarity));
                Vec::from_iter(found.into_iter().filter_map(piece))
            };
            // After a quotation mark, say, RoBERTa starts a word with no space.
            let is_bare = !slot.before().ends_with(char::is_whitespace);
            let starts = |one: &Spelling| one.is_spaced || is_bare && self.tokeniser.tells_spaces;
            let wholes = likeliest(0, TRIED_ALONE, &starts).into_iter();
            let mut words =
                Vec::from_iter(wholes.filter_map(|whole| spell(slot, whole, ("", 1.0))));
            let endings = likeliest(2, TRIED_IN_PAIRS, &|one| !one.is_spaced);
            for first in likeliest(1, TRIED_IN_PAIRS, &starts) {
                words.extend(endings.iter().filter_map(|&ending| spell(slot, first, ending)));
            }
            Guess { predictions: best_of(words), ..Guess::default() }
        };
        let mut logits = self.logits(slots, &[1, 2])?;
        Ok(slots.iter().zip(logits.chunks_exact_mut(3 * vocabulary)).map(predict).collect())
    }
}

/// The word that a piece and its ending spell, if it may be a guess.
fn spell(
    slot: &Slot<'_>,
    first: Piece<'_>,
    (ending, probability): Piece<'_>,
) -> Option<Prediction> {
    let written = [first.0, ending].concat();
    let word = match slot.space.find(&written) {
        Some(row) => slot.allows(row).then(|| slot.space.view().word(row).into())?,
        None => {
            let is_whole = probability > LIKELY_ENDING
                && written.chars().count() >= SHORTEST_UNKNOWN
                && written.chars().all(char::is_alphabetic)
                && written.to_lowercase() != slot.word;
            is_whole.then(|| text::spelled(&written, slot.space.view().casing()))??
        }
    };
    // Two pieces of a word are far from independent: this is halfway to their being one event.
    let (a, b) = (first.1.ln(), probability.ln());
    let log_probability = a.min(b) + 0.5 * a.max(b);
    let is_split = !ending.is_empty();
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

/// The logit whose probability is the sum of those of `a` and `b`.
fn either(a: f32, b: f32) -> f32 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

/// The places of the `count` highest `scores` that `allow` accepts, best first.
fn highest(scores: &[f32], count: usize, allow: impl Fn(u32) -> bool) -> Vec<Neighbour> {
    let mut found = vec![Neighbour::default(); count];
    let mut best = Best::new(&mut found);
    best.offer(0, scores, &allow);
    best.finish().to_vec()
}
