//! From a word's contexts to its meaning, by a map that is fitted on the text's known words.

use rayon::prelude::*;
use serde::Serialize;
use wug_core::cosine;
use wug_core::kernel::{add_scaled, normalise, scale};

use super::corpus::Corpus;
use super::ridge::Ridge;
use crate::{Result, Space, text};

/// Sentences with fewer distinct known words say nothing together that they do not say apart.
const LEAST_ANCHORS: usize = 150;
const MOST_ANCHORS: usize = 8000;

/// The fit's cost grows with the cube of the dimensions.
const MOST_DIMENSIONS: usize = 1024;

const RIDGE: f32 = 10.0;

/// With so many anchors, a meaning has half of its full length.
const HALF_ANCHORS: f32 = 300.0;

/// With so many, a word's vector is as much its plain topic, of this length, as what the map gives.
const TOPIC_ANCHORS: f32 = 1000.0;
const TOPIC_LENGTH: f32 = 1.5;

/// A known word is judged for its sense from this count on, if the text uses it so many times as
/// often as the space's corpus did.
const JUDGED_COUNT: f32 = 12.0;
const JUDGED_EXCESS: f32 = 3.0;

/// It has another sense if its contexts suit it under this share as well as the median word's do.
const OTHER_SENSE_FIT: f32 = 0.4;

/// The most known words that are found in another sense, and the neighbours shown for each.
const OTHER_SENSES: usize = 100;
const NEIGHBOURS: usize = 3;

/// A known word, and what the text makes of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OtherSense {
    /// The word.
    pub word: String,
    /// The known words that its contexts suit best.
    pub near: Vec<String>,
}

pub(super) struct Regression {
    /// Each anchor's rank and id.
    anchors: Vec<(usize, u32)>,
    ridge: Ridge,
    /// The direction of the text's words as a whole.
    field: Vec<f32>,
}

impl Regression {
    /// `None` if there is too little text.
    pub fn fit(corpus: &Corpus) -> Option<Self> {
        let ranked = corpus.ranked.iter().copied().enumerate();
        let anchors =
            Vec::from_iter(ranked.filter(|&(_, id)| id >= corpus.first_row).take(MOST_ANCHORS));
        if anchors.len() < LEAST_ANCHORS || corpus.dimensions > MOST_DIMENSIONS {
            return None;
        }
        let ids = Vec::from_iter(anchors.iter().map(|&(_, id)| id));
        let targets = anchors.iter().flat_map(|&(rank, _)| corpus.direction(rank)).copied();
        let weights = Vec::from_iter(ids.iter().map(|&id| corpus.count(id).ln_1p()));
        let ridge = Ridge::fit(corpus.describe(&ids), targets.collect(), &weights, RIDGE);
        let mut field = ridge.target_mean.clone();
        normalise(&mut field);
        Some(Self { anchors, ridge, field })
    }

    /// The centred meanings of some words, end to end.
    pub fn predict(&self, corpus: &Corpus, ids: &[u32]) -> Vec<f32> {
        let mut meanings = self.ridge.predict(&mut corpus.describe(ids));
        for (meaning, &id) in meanings.chunks_exact_mut(corpus.dimensions).zip(ids) {
            self.finish(meaning, corpus.count(id));
        }
        meanings
    }

    /// What puts a word's plain topic in the place of its `meaning`, as far as the map had too few
    /// anchors. The topic makes poor guesses, but serves `match` better than such a map does.
    pub fn topic_shift(&self, corpus: &Corpus, id: u32, meaning: &[f32]) -> Option<Vec<f32>> {
        let share = (1.0 + (self.anchors.len() as f32 / TOPIC_ANCHORS).powi(3)).recip();
        let mut shift = (share > 0.05).then(|| corpus.describe(&[id]))?;
        shift.truncate(corpus.dimensions);
        add_scaled(&mut shift, -1.0, &self.ridge.input_mean[..corpus.dimensions]);
        normalise(&mut shift);
        let count = corpus.count(id);
        scale(&mut shift, share * TOPIC_LENGTH * count / (count + 1.0));
        add_scaled(&mut shift, -share, meaning);
        Some(shift)
    }

    /// The rarer a word is, the more it is taken to be like the text's others.
    fn finish(&self, meaning: &mut [f32], count: f32) {
        normalise(meaning);
        add_scaled(meaning, 0.2 + 0.4 / count.max(1.0).sqrt(), &self.field);
        normalise(meaning);
        let anchors = self.anchors.len() as f32;
        scale(meaning, anchors / (anchors + HALF_ANCHORS));
    }

    /// The known words whose contexts do not suit their vectors, the clearest first.
    pub fn other_senses(&self, space: &Space, corpus: &Corpus) -> Result<Vec<OtherSense>> {
        let view = space.view();
        let judge = |&(rank, id): &(usize, u32)| {
            let row = id - corpus.first_row;
            let word = view.word(row);
            let count = corpus.count(id);
            let expected = view.frequency(row) * corpus.tokens.len() as f32;
            let is_judged = count >= JUDGED_COUNT.max(JUDGED_EXCESS * expected)
                && word.len() > 2
                && word.chars().all(char::is_alphabetic)
                && !text::is_stop_word(word);
            is_judged.then(|| {
                let own = corpus.direction(rank);
                let mut used =
                    self.ridge.predict_left_out(corpus.describe(&[id]), own, count.ln_1p());
                self.finish(&mut used, count);
                Usage { row, count, fit: cosine(own, &used), used }
            })
        };
        let mut usages: Vec<Usage> = self.anchors.par_iter().filter_map(judge).collect();
        usages.sort_by(|a, b| a.fit.total_cmp(&b.fit));
        let bar = usages.get(usages.len() / 2).map_or(0.0, |median| OTHER_SENSE_FIT * median.fit);
        usages.retain(|usage| usage.fit < bar);
        let clearness = |usage: &Usage| (bar - usage.fit) * usage.count.sqrt();
        usages.sort_by(|a, b| clearness(b).total_cmp(&clearness(a)));

        let sense = |usage: &Usage| {
            let is_content =
                |word: &str| word.starts_with(char::is_alphabetic) && !text::is_stop_word(word);
            let allow = |row| row != usage.row && is_content(view.word(row));
            let nearest = space.nearest_rows(&usage.used, NEIGHBOURS, &allow)?.concat();
            let near = nearest.iter().map(|found| view.word(found.row).into()).collect();
            Ok(OtherSense { word: view.word(usage.row).into(), near })
        };
        usages.par_iter().take(OTHER_SENSES).map(sense).collect()
    }
}

/// How the text uses a known word.
struct Usage {
    row: u32,
    count: f32,
    /// What its contexts alone would say that it means, and the cosine of that with its vector.
    used: Vec<f32>,
    fit: f32,
}
