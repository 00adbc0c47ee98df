//! BERT and DistilBERT as a source of substitutes: the next step that Liu et al. name.

mod config;
mod hub;
mod transformer;
mod weights;
mod word_pieces;

use std::path::Path;

use wug_core::Neighbour;
use wug_core::internal::{Best, softmax};

use self::config::Config;
use self::transformer::{Masked, Transformer};
use self::word_pieces::WordPieces;
use super::{SUBSTITUTES, Slot, window_around};
use crate::{Error, Result, Space};

/// The most pieces of a sentence that are read, since attention costs their square.
const LONGEST_SENTENCE: usize = 126;

/// Flattens the probabilities, or the first few substitutes would be all that counted. It was chosen
/// on the training definitions.
const TEMPERATURE: f32 = 3.0;

pub(super) struct Model {
    pieces: WordPieces,
    transformer: Transformer,
    identity: u64,
}

impl Model {
    pub fn open(name: &Path) -> Result<Self> {
        let folder = hub::folder(name)?;
        let config = Config::read(&folder)?;
        let pieces = WordPieces::read(&folder)?;
        let transformer = weights::read(&folder, &config)?;
        if pieces.spellings().len() > config.vocabulary {
            let cause = format!("it lists more than the model's {} pieces", config.vocabulary);
            return Err(Error::content(&folder.join(hub::VOCABULARY), cause));
        }
        Ok(Self { pieces, transformer, identity: weights::identity(&folder)? })
    }

    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// For each piece, the space's row if it is a whole word that the space knows.
    pub fn rows_in(&self, space: &Space) -> Vec<Option<u32>> {
        let is_word = |piece: &str| piece.chars().all(char::is_alphanumeric);
        let row = |piece: &String| is_word(piece).then(|| space.find(piece)).flatten();
        self.pieces.spellings().iter().map(row).collect()
    }

    /// For each slot, the likeliest rows that it allows, and their weights.
    pub fn substitutes(&self, slots: &[Slot<'_>], rows: &[Option<u32>]) -> Vec<Vec<Neighbour>> {
        let sentences: Vec<Masked> = slots.iter().map(|slot| self.masked(slot)).collect();
        let logits = self.transformer.logits(&sentences);
        let likeliest = |(slot, logits): (&Slot<'_>, &[f32])| {
            let mut found = [Neighbour::default(); SUBSTITUTES];
            let mut best = Best::new(&mut found);
            let allow = |piece| rows[piece as usize].is_some_and(|row| slot.allows(row));
            best.offer(0, &logits[..rows.len()], &allow);
            let mut found = best.finish().to_vec();
            let mut shares: Vec<f32> =
                found.iter().map(|piece| piece.similarity / TEMPERATURE).collect();
            softmax(&mut shares);
            for (found, share) in found.iter_mut().zip(shares) {
                found.row = rows[found.row as usize].unwrap_or(0);
                found.similarity = share;
            }
            found
        };
        slots.iter().zip(logits.chunks_exact(logits.len() / slots.len())).map(likeliest).collect()
    }

    /// The sentence as it was written, with every slot masked.
    fn masked(&self, slot: &Slot<'_>) -> Masked {
        let text = &slot.passage.text;
        let marks = self.pieces.marks;
        let mut pieces = Vec::new();
        let mut first = None;
        let mut done = 0;
        for token in slot.passage.tokens.iter().filter(|token| token.is_slot()) {
            self.pieces.split(&text[done..token.span().start], &mut pieces);
            first.get_or_insert(pieces.len());
            pieces.push(marks.mask);
            done = token.span().end;
        }
        self.pieces.split(&text[done..], &mut pieces);
        // Or a slot near the end would be taken for the missing full stop.
        if text.trim_end().ends_with(|last: char| last.is_alphanumeric() || last == '_') {
            self.pieces.split(".", &mut pieces);
        }
        let first = first.unwrap_or(0);
        let room = self.transformer.longest() - 2;
        let window = window_around(first, pieces.len(), room.min(LONGEST_SENTENCE));
        Masked {
            position: 1 + first - window.start,
            pieces: [&[marks.start], &pieces[window], &[marks.end]].concat(),
        }
    }
}
