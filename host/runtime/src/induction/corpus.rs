//! The sentences that a lexicon keeps, as numbers, and the company that each word keeps in them.

use std::ops::Range;

use rayon::prelude::*;
use wug_core::kernel::{add_scaled, normalise, scale};
use wug_core::network::input::centred_direction;
use wug_core::space::bag_weight;
use xxhash_rust::xxh3::xxh3_64;

use crate::matrix::{row, row_mut};
use crate::terms::{Kind, Scan, Vocabulary};

/// A description has this many parts, each as long as a vector: the words near a word, those just
/// before it, and those just after.
pub(super) const PARTS: usize = 3;

/// The length of the last two parts, beside the first.
const NEIGHBOUR_LENGTH: f32 = 0.7;

/// The weight of a word at each distance: one over its root.
const NEARNESS: [f32; 5] = [1.0, 0.707, 0.577, 0.5, 0.447];

/// The commonest words serve as context, which bounds memory.
const CONTEXT_WORDS: usize = 32_768;

/// The end of a sentence, and any word that is not context: as words, and as ranks.
const EDGE: u32 = u32::MAX;
const GAP: u32 = EDGE - 1;

/// The most places that are looked at of an entry, and of a known word.
const ENTRY_PLACES: usize = 512;
const KNOWN_PLACES: usize = 96;

/// The most tokens. Sentences come in the order of their hashes, so the first are a fair sample.
const MOST_TOKENS: usize = 1 << 30;

/// Sentences that one thread takes at a time.
const BATCH: usize = 2048;

/// A word is named by an *id*: an entry's index, or `first_row` more than a row of the space.
pub(super) struct Corpus {
    pub first_row: u32,
    pub dimensions: usize,
    /// By id.
    pub counts: Vec<u32>,
    places: Vec<Vec<Range<u32>>>,
    /// The ids of the words of context, the commonest first. A word's *rank* is its index here.
    pub ranked: Vec<u32>,
    /// Each token's rank. The first and the last are edges.
    pub tokens: Vec<u32>,
    /// By rank: a centred direction, a weight, and one over the chance of being any word's context.
    directions: Vec<f32>,
    weights: Vec<f32>,
    rarities: Vec<f32>,
}

/// The ids of some sentences' words, and each phrase's id with its place among them.
#[derive(Default)]
struct Batch {
    ids: Vec<u32>,
    phrases: Vec<(u32, Range<usize>)>,
}

impl Corpus {
    /// `vocabulary` numbers `first_row` entries by their indexes.
    pub fn new(vocabulary: &Vocabulary<'_>, first_row: u32, texts: Vec<&str>) -> Self {
        let view = vocabulary.space.view();
        let mut counts = vec![0; first_row as usize + view.words()];
        let mut places = vec![Vec::new(); counts.len()];
        let mut tokens = vec![EDGE];
        for Batch { ids, phrases } in encode(vocabulary, first_row, texts) {
            let words = ids.iter().enumerate().map(|(at, &id)| (id, at..at + 1));
            for (id, place) in words.chain(phrases).filter(|&(id, _)| id < GAP) {
                counts[id as usize] += 1;
                let most = if id < first_row { ENTRY_PLACES } else { KNOWN_PLACES };
                if counts[id as usize] as usize <= most {
                    let offset = |at| (tokens.len() + at) as u32;
                    places[id as usize].push(offset(place.start)..offset(place.end));
                }
            }
            tokens.extend(ids);
            if tokens.len() > MOST_TOKENS {
                break;
            }
        }

        let mut ranked =
            Vec::from_iter((0..counts.len() as u32).filter(|&id| counts[id as usize] > 0));
        ranked.sort_by_key(|&id| std::cmp::Reverse(counts[id as usize]));
        let smoothed = |&id: &u32| (counts[id as usize] as f32).powf(0.75);
        let total: f32 = ranked.iter().map(smoothed).sum();
        ranked.truncate(CONTEXT_WORDS);
        let rarities = ranked.iter().map(|id| total / smoothed(id)).collect();

        let dimensions = view.dimensions();
        let mut ranks = vec![GAP; counts.len()];
        let mut directions = vec![0.0; ranked.len() * dimensions];
        let mut weights = vec![0.0; ranked.len()];
        for (rank, &id) in ranked.iter().enumerate() {
            ranks[id as usize] = rank as u32;
            if let Some(known) = id.checked_sub(first_row) {
                centred_direction(view, known, row_mut(&mut directions, rank, dimensions));
                weights[rank] = bag_weight(view.frequency(known));
            }
        }
        tokens
            .par_iter_mut()
            .for_each(|token| *token = *ranks.get(*token as usize).unwrap_or(token));
        Self {
            first_row,
            dimensions,
            counts,
            places,
            ranked,
            tokens,
            directions,
            weights,
            rarities,
        }
    }

    pub fn direction(&self, rank: usize) -> &[f32] {
        row(&self.directions, rank, self.dimensions)
    }

    /// Makes context of an entry, with a weight from 0 to 1.
    pub fn set_direction(&mut self, rank: usize, vector: &[f32], weight: f32) {
        let direction = row_mut(&mut self.directions, rank, self.dimensions);
        direction.copy_from_slice(vector);
        normalise(direction);
        scale(direction, weight);
        self.weights[rank] = 1.0;
    }

    /// The descriptions of some words, end to end.
    pub fn describe(&self, ids: &[u32]) -> Vec<f32> {
        let mut descriptions = vec![0.0; ids.len() * PARTS * self.dimensions];
        let mut tally = vec![0.0_f32; self.ranked.len()];
        let mut found = Vec::new();
        for (index, part) in descriptions.chunks_exact_mut(self.dimensions).enumerate() {
            let id = ids[index / PARTS];
            let (before, after) = [(NEARNESS.len(), NEARNESS.len()), (1, 0), (0, 1)][index % PARTS];
            let mut total: f32 = 0.0;
            self.company(id, before, after).for_each(|(rank, nearness)| {
                total += nearness;
                if self.weights.get(rank).is_some_and(|&weight| weight > 0.0) {
                    found.extend((tally[rank] == 0.0).then_some(rank));
                    tally[rank] += nearness;
                }
            });
            for rank in found.drain(..) {
                let count: f32 = std::mem::take(&mut tally[rank]);
                let weight = if self.ranked[rank] == id {
                    continue;
                } else if before == after {
                    // It counts by how much oftener it is there than chance would have it.
                    let surprise = (1.0 + count / total * self.rarities[rank]).ln();
                    surprise * count.min(count.sqrt()) * self.weights[rank]
                } else {
                    (count * count.sqrt()).sqrt()
                };
                add_scaled(part, weight, self.direction(rank));
            }
            normalise(part);
            scale(part, if before == after { 1.0 } else { NEIGHBOUR_LENGTH });
        }
        descriptions
    }

    /// The rank and the nearness of each token up to so far before and after a word.
    fn company(&self, id: u32, before: usize, after: usize) -> impl Iterator<Item = (usize, f32)> {
        let is_inside = |&&rank: &&u32| rank != EDGE;
        self.places[id as usize].iter().flat_map(move |place| {
            let left = self.tokens[..place.start as usize].iter().rev().take(before);
            let right = self.tokens[place.end as usize..].iter().take(after);
            let left = left.take_while(is_inside).zip(NEARNESS);
            left.chain(right.take_while(is_inside).zip(NEARNESS))
                .map(|(&rank, nearness)| (rank as usize, nearness))
        })
    }
}

/// Each distinct text once, in an order that follows from the set of them.
fn encode(vocabulary: &Vocabulary<'_>, first_row: u32, texts: Vec<&str>) -> Vec<Batch> {
    let mut texts: Vec<_> =
        texts.into_par_iter().map(|text| (xxh3_64(text.as_bytes()), text)).collect();
    texts.par_sort_unstable_by_key(|&(hash, _)| hash);
    texts.dedup_by_key(|&mut (hash, _)| hash);

    let id = |kind| match kind {
        Kind::Known(row) | Kind::Form(row) => first_row + row,
        Kind::Term(index) => index,
        Kind::New | Kind::Number | Kind::Junk(_) => GAP,
    };
    let batch = |texts: &[(u64, &str)]| {
        let mut batch = Batch::default();
        let mut scan = Scan::default();
        for (_, text) in texts {
            scan.read(vocabulary, text);
            let start = batch.ids.len();
            for phrase in &scan.phrases {
                batch
                    .phrases
                    .push((id(phrase.kind), start + phrase.words.start..start + phrase.words.end));
            }
            batch.ids.extend(scan.words.iter().map(|word| id(word.kind)).chain([EDGE]));
        }
        batch
    };
    texts.par_chunks(BATCH).map(batch).collect()
}
