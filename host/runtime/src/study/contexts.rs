//! Describes a word by the company that it keeps in a corpus.

use wug_core::TableKind;
use wug_core::kernel::{add_scaled, normalise, scale};
use wug_core::network::input::centred_direction;
use wug_core::space::bag_weight;

use super::corpus::{Corpus, EDGE, Kind, WINDOW};
use super::rows::{Share, add_rows};
use crate::Space;
use crate::matrix::{row, row_mut};

/// A description has this many parts, each as long as a vector: the topic, the words just before,
/// the words just after, and the known words that stand between the same neighbours.
pub(super) const PARTS: usize = 4;

/// The commonest words of the corpus serve as context, which bounds memory.
pub(super) const CONTEXT_WORDS: usize = 32_768;

/// The length of the second and third parts, beside the others.
const NEIGHBOUR_LENGTH: f32 = 0.5;

/// A neighbour of few known words says little of what stands beside it: as if it had so many more.
const PEER_SHRINKAGE: f32 = 3.0;

/// Left and right, as steps through the tokens.
const SIDES: [isize; 2] = [-1, 1];

/// What each word of context gives. All tables have a row for each such word, by its id.
pub(super) struct Contexts<'a> {
    corpus: &'a Corpus,
    dimensions: usize,
    /// Centred directions.
    pub meanings: Vec<f32>,
    /// The directions of the words that each is found with: skip-gram's output rows, or its meaning.
    pub topics: Vec<f32>,
    /// The topic of the corpus as a whole, which says nothing of any one word.
    background: Vec<f32>,
    words: Vec<ContextWord>,
    /// For each side, the weighted sum of the anchors that have the word there, less `mean_peer`.
    peers: [Vec<f32>; 2],
    mean_peer: Vec<f32>,
    /// The ids of the words in `peers` end here.
    anchors_end: u32,
}

#[derive(Clone, Copy, Default)]
struct ContextWord {
    /// One over its chance of being any word's context.
    rarity: f32,
    /// Its weight in a topic. It is zero until the word has a vector.
    weight: f32,
    /// The summed weights in its rows of `peers`.
    peer_weights: [f32; 2],
}

/// Adds up a weight for each word of context.
pub(super) struct Tally {
    weights: Vec<f32>,
    ids: Vec<u32>,
    shares: [Vec<Share>; 2],
}

impl Tally {
    pub fn new() -> Self {
        Self { weights: vec![0.0; CONTEXT_WORDS], ids: Vec::new(), shares: Default::default() }
    }

    fn add(&mut self, id: u32, weight: f32) {
        if let Some(sum) = self.weights.get_mut(id as usize) {
            self.ids.extend((*sum == 0.0).then_some(id));
            *sum += weight;
        }
    }

    /// Two empty lists, which are to be put back so that their memory is used again.
    fn take_shares(&mut self) -> [Vec<Share>; 2] {
        self.shares.iter_mut().for_each(Vec::clear);
        std::mem::take(&mut self.shares)
    }

    fn drain(&mut self) -> impl Iterator<Item = (usize, f32)> {
        self.ids.drain(..).map(|id| (id as usize, std::mem::take(&mut self.weights[id as usize])))
    }
}

impl<'a> Contexts<'a> {
    /// `anchors` are ids of known words, in order: all of them up to the last.
    pub fn new(space: &Space, corpus: &'a Corpus, anchors: &[u32]) -> Self {
        let view = space.view();
        let dimensions = view.dimensions();
        let count = corpus.kinds.len().min(CONTEXT_WORDS);
        let smoothed = |count: u32| (count.max(1) as f32).powf(0.75);
        let total: f32 = corpus.counts.iter().map(|&count| smoothed(count)).sum();
        let word = |&count: &u32| ContextWord {
            rarity: total / smoothed(count),
            ..ContextWord::default()
        };
        let mut contexts = Self {
            corpus,
            dimensions,
            meanings: vec![0.0; count * dimensions],
            topics: vec![0.0; count * dimensions],
            background: vec![0.0; dimensions],
            words: corpus.counts[..count].iter().map(word).collect(),
            peers: SIDES.map(|_| vec![0.0; count * dimensions]),
            mean_peer: vec![0.0; dimensions],
            anchors_end: anchors.last().map_or(0, |last| last + 1),
        };
        contexts.read_known_words(space);
        contexts.gather_peers(anchors);
        contexts
    }

    fn read_known_words(&mut self, space: &Space) {
        let view = space.view();
        let outputs =
            view.table(TableKind::SkipGramOutput).filter(|table| table.rows() == view.words());
        let kinds = self.corpus.kinds[..self.words.len()].iter().enumerate();
        let known: Vec<(usize, u32)> =
            kinds.filter_map(|(id, kind)| Some((id, kind.row()?))).collect();

        // Output rows share a direction that is far longer than what tells them apart.
        let mut mean_output = vec![0.0; self.dimensions];
        if let Some(table) = outputs {
            let rows = (0..table.rows()).step_by(table.rows().div_ceil(2000));
            let share = (rows.len() as f32).recip();
            rows.for_each(|row| table.add(row as u32, share, &mut mean_output));
        }

        let mut total = f32::EPSILON;
        for (id, known_row) in known {
            let meaning = row_mut(&mut self.meanings, id, self.dimensions);
            let topic = row_mut(&mut self.topics, id, self.dimensions);
            centred_direction(view, known_row, meaning);
            topic.copy_from_slice(meaning);
            if let Some(table) = outputs {
                table.read(known_row, topic);
                add_scaled(topic, -1.0, &mean_output);
                normalise(topic);
            }
            let word = &mut self.words[id];
            word.weight = bag_weight(view.frequency(known_row));
            add_scaled(&mut self.background, word.weight / word.rarity, topic);
            total += word.weight / word.rarity;
        }
        scale(&mut self.background, total.recip());
    }

    fn gather_peers(&mut self, anchors: &[u32]) {
        let tally = &mut Tally::new();
        let mut total = f32::EPSILON;
        for &anchor in anchors {
            let meaning = row(&self.meanings, anchor as usize, self.dimensions);
            for (side, step) in SIDES.into_iter().enumerate() {
                tally_neighbours(self.corpus, anchor, step, tally);
                let mut own = 0.0;
                for (id, count) in tally.drain() {
                    add_scaled(
                        row_mut(&mut self.peers[side], id, self.dimensions),
                        count.sqrt(),
                        meaning,
                    );
                    self.words[id].peer_weights[side] += count.sqrt();
                    own += count.sqrt();
                }
                add_scaled(&mut self.mean_peer, own, meaning);
                total += own;
            }
        }
        scale(&mut self.mean_peer, total.recip());
        for (side, table) in self.peers.iter_mut().enumerate() {
            for (sum, word) in table.chunks_exact_mut(self.dimensions).zip(&self.words) {
                add_scaled(sum, -word.peer_weights[side], &self.mean_peer);
            }
        }
    }

    /// Whether the word with this id is common enough to be context.
    pub fn has(&self, id: u32) -> bool {
        (id as usize) < self.words.len()
    }

    /// Makes a learned word context, as far as its directions are to be trusted.
    pub fn add_learned(&mut self, id: u32, meaning: &[f32], topic: &[f32], trust: f32) {
        add_scaled(row_mut(&mut self.meanings, id as usize, self.dimensions), trust, meaning);
        row_mut(&mut self.topics, id as usize, self.dimensions).copy_from_slice(topic);
        self.words[id as usize].weight = trust;
    }

    /// Fills `description`, which is zero and has [`PARTS`] parts.
    pub fn describe(&self, id: u32, tally: &mut Tally, description: &mut [f32]) {
        let (topic, rest) = description.split_at_mut(self.dimensions);
        let (neighbours, peers) = rest.split_at_mut(2 * self.dimensions);
        self.add_topic(id, tally, topic);
        normalise(topic);

        // An anchor is among its neighbours' peers, and must be described as if it were not.
        let is_anchor = id < self.anchors_end && self.corpus.kinds[id as usize].row().is_some();
        let mut own_share = 0.0;
        for (side, sum) in neighbours.chunks_exact_mut(self.dimensions).enumerate() {
            tally_neighbours(self.corpus, id, SIDES[side], tally);
            let [mut plain, mut among_peers] = tally.take_shares();
            for (other, count) in tally.drain() {
                let weight = (count * count.sqrt()).sqrt();
                let own = if is_anchor { count.sqrt() } else { 0.0 };
                let share = weight / (self.words[other].peer_weights[side] - own + PEER_SHRINKAGE);
                plain.push(Share { row: other, weight });
                among_peers.push(Share { row: other, weight: share });
                own_share += share * own;
            }
            add_rows(sum, &plain, &self.meanings);
            add_rows(peers, &among_peers, &self.peers[side]);
            tally.shares = [plain, among_peers];
            normalise(sum);
            scale(sum, NEIGHBOUR_LENGTH);
        }
        if is_anchor {
            add_scaled(peers, -own_share, row(&self.meanings, id as usize, self.dimensions));
            add_scaled(peers, own_share, &self.mean_peer);
        }
        normalise(peers);
    }

    /// Each word in the window counts by how much oftener it is there than chance would have it.
    fn add_topic(&self, id: u32, tally: &mut Tally, topic: &mut [f32]) {
        let tokens = &self.corpus.tokens;
        let nearness: [f32; WINDOW] =
            std::array::from_fn(|index| (index as f32 + 1.0).sqrt().recip());
        let mut total = 0.0;
        for &place in self.corpus.places(id) {
            for step in SIDES {
                let mut at = place as usize;
                for weight in nearness {
                    at = at.wrapping_add_signed(step);
                    match tokens[at] {
                        EDGE => break,
                        other if other == id => continue,
                        other => tally.add(other, weight),
                    }
                    total += weight;
                }
            }
        }

        let [mut shares, spare] = tally.take_shares();
        for (other, count) in tally.drain() {
            let word = self.words[other];
            if word.weight > 0.0 {
                let surprise = (1.0 + count / total * word.rarity).ln();
                let weight = surprise * count.min(count.sqrt()) * word.weight;
                shares.push(Share { row: other, weight });
            }
        }
        add_rows(topic, &shares, &self.topics);
        let used: f32 = shares.iter().map(|share| share.weight).sum();
        tally.shares = [shares, spare];
        add_scaled(topic, -used, &self.background);
    }
}

fn tally_neighbours(corpus: &Corpus, id: u32, step: isize, tally: &mut Tally) {
    for &place in corpus.places(id) {
        let other = corpus.tokens[(place as usize).wrapping_add_signed(step)];
        if other != id {
            tally.add(other, 1.0);
        }
    }
}

impl Kind {
    pub fn row(self) -> Option<u32> {
        if let Self::Known(row) = self { Some(row) } else { None }
    }
}
