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
const PARTS: usize = 3;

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
const SENTENCE_BATCH: usize = 2048;

/// Words that one thread takes at a time. It is fixed, so that threads do not change the sums.
pub(super) const BATCH: usize = 256;

/// A word is named by an *id*: an entry's index, or `first_row` more than a row of the space.
pub(super) struct Corpus {
    pub first_row: u32,
    pub dimensions: usize,
    /// By id.
    counts: Vec<u32>,
    places: Vec<Vec<Range<u32>>>,
    /// The ids of the words of context, the commonest first. A word's *rank* is its index here.
    pub ranked: Vec<u32>,
    /// Each token's rank. The first and the last are edges.
    pub tokens: Vec<u32>,
    /// By rank: a centred direction and a weight.
    directions: Vec<f32>,
    weights: Vec<f32>,
    /// The sum of all the [`smoothed`] counts.
    total: f32,
}

/// A token near a word of a batch.
struct Companion {
    rank: u16,
    word: u8,
    /// Negative before the word.
    distance: i8,
}

/// The ids of some sentences' words, and each phrase's id with its place among them.
type Encoded = (Vec<u32>, Vec<(u32, Range<usize>)>);

impl Corpus {
    /// `vocabulary` numbers `first_row` entries by their indexes.
    pub fn new(vocabulary: &Vocabulary<'_>, first_row: u32, texts: Vec<&str>) -> Self {
        let view = vocabulary.space.view();
        let mut counts = vec![0; first_row as usize + view.words()];
        let mut places = vec![Vec::new(); counts.len()];
        let mut tokens = vec![EDGE];
        for (ids, phrases) in encode(vocabulary, first_row, texts) {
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
        let total = ranked.iter().map(|&id| smoothed(counts[id as usize] as f32)).sum();
        ranked.truncate(CONTEXT_WORDS);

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
        let rank = |id: u32| ranks.get(id as usize).copied().unwrap_or(id);
        tokens.par_iter_mut().for_each(|token| *token = rank(*token));
        Self { first_row, dimensions, counts, places, ranked, tokens, directions, weights, total }
    }

    pub fn count(&self, id: u32) -> f32 {
        self.counts[id as usize] as f32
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

    /// The descriptions of some words, which come commonest first, end to end.
    pub fn describe(&self, ids: &[u32]) -> Vec<f32> {
        let mut descriptions = vec![0.0; ids.len() * PARTS * self.dimensions];
        // Common words share much of their company. Rare ones do not, and gain more from the cache.
        let size = ids.first().map_or(0, |&id| self.count(id) as usize).clamp(8, BATCH);
        let batches = descriptions.par_chunks_mut(size * PARTS * self.dimensions);
        batches.zip(ids.par_chunks(size)).for_each(|(parts, ids)| self.describe_batch(ids, parts));
        descriptions
    }

    fn describe_batch(&self, ids: &[u32], parts: &mut [f32]) {
        let nearness = |distance: i8| NEARNESS[usize::from(distance.unsigned_abs() - 1)];
        let mut totals = [0.0; BATCH];
        let mut company = Vec::new();
        for (word, &id) in (0..=u8::MAX).zip(ids) {
            self.company(id).for_each(|(rank, distance)| {
                totals[usize::from(word)] += nearness(distance);
                if self.weights.get(rank as usize).is_some_and(|&weight| weight > 0.0) {
                    company.push(Companion { rank: rank as u16, word, distance });
                }
            });
        }
        // Each direction is then fetched from memory once for the whole batch.
        company.sort_by_key(|companion| companion.rank);
        for group in company.chunk_by(|a, b| (a.rank, a.word) == (b.rank, b.word)) {
            let (rank, word) = (usize::from(group[0].rank), usize::from(group[0].word));
            if self.ranked[rank] == ids[word] {
                continue;
            }
            // It counts by how much oftener it is there than chance would have it.
            let count: f32 = group.iter().map(|companion| nearness(companion.distance)).sum();
            let chance = smoothed(self.count(self.ranked[rank])) / self.total;
            let surprise = (1.0 + count / totals[word] / chance).ln();
            let at = |own| smoothed(group.iter().filter(|one| one.distance == own).count() as f32);
            let weights = [surprise * count.min(count.sqrt()) * self.weights[rank], at(-1), at(1)];
            for (part, weight) in (PARTS * word..).zip(weights).filter(|part| part.1 > 0.0) {
                add_scaled(row_mut(parts, part, self.dimensions), weight, self.direction(rank));
            }
        }
        for (index, part) in parts.chunks_exact_mut(self.dimensions).enumerate() {
            normalise(part);
            scale(part, if index % PARTS == 0 { 1.0 } else { NEIGHBOUR_LENGTH });
        }
    }

    /// The rank and the distance of each token that is near a word.
    fn company(&self, id: u32) -> impl Iterator<Item = (u32, i8)> {
        let reach = NEARNESS.len() as i8;
        let is_inside = |&rank: &u32| rank != EDGE;
        self.places[id as usize].iter().flat_map(move |place| {
            let before = self.tokens[..place.start as usize].iter().rev().copied();
            let after = self.tokens[place.end as usize..].iter().copied().take_while(is_inside);
            before.take_while(is_inside).zip((-reach..0).rev()).chain(after.zip(1..reach + 1))
        })
    }
}

/// A count to the power of three quarters.
fn smoothed(count: f32) -> f32 {
    (count * count.sqrt()).sqrt()
}

/// Each distinct text once, in an order that follows from the set of them.
fn encode(vocabulary: &Vocabulary<'_>, first_row: u32, texts: Vec<&str>) -> Vec<Encoded> {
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
        let (mut ids, mut phrases) = Encoded::default();
        let mut scan = Scan::new(vocabulary);
        for (_, text) in texts {
            scan.read(text);
            let place = |words: &Range<usize>| ids.len() + words.start..ids.len() + words.end;
            phrases
                .extend(scan.phrases.iter().map(|phrase| (id(phrase.kind), place(&phrase.words))));
            ids.extend(scan.words.iter().map(|word| id(word.kind)).chain([EDGE]));
        }
        (ids, phrases)
    };
    texts.par_chunks(SENTENCE_BATCH).map(batch).collect()
}
