//! From a word's contexts to its meaning, by a map that is fitted on the text's known words.

use rayon::prelude::*;
use wug_core::kernel::{add_scaled, normalise, scale};

use super::contexts::{Contexts, PARTS, Tally};
use super::corpus::Corpus;
use super::ridge::{Cholesky, Ridge};
use crate::matrix::{Matrix, row, row_mut};

const RIDGE: f32 = 3.0;

/// With so many anchors for each dimension, the map counts as much as the plain topic.
const EVEN_ANCHORS: f32 = 15.0;

/// A map that would be trusted less is not fitted. Nor is one in more dimensions, for its cost.
const LEAST_TRUST: f32 = 0.03;
const MOST_DIMENSIONS: usize = 512;

/// The length of the topic's share, where there is no map.
const TOPIC_LENGTH: f32 = 1.3;

/// Words that one thread takes at a time. It is fixed, so that threads do not change the sums.
const BATCH: usize = 256;

pub(super) struct Predictor<'a> {
    corpus: &'a Corpus,
    dimensions: usize,
    map: Option<Map>,
    /// From 0 to 1.
    pub trust: f32,
}

struct Map {
    ridge: Ridge,
    /// Regression shrinks most what is hardest to predict, which is what tells near words apart.
    /// This matrix stretches that back.
    sharpening: Vec<f32>,
    /// The direction of the text's words as a whole.
    field: Vec<f32>,
}

impl<'a> Predictor<'a> {
    pub fn fit(
        corpus: &'a Corpus,
        contexts: &Contexts<'_>,
        anchors: &[u32],
        dimensions: usize,
    ) -> Self {
        let evidence = (anchors.len() as f32 / (EVEN_ANCHORS * dimensions as f32)).powi(2);
        let trust = evidence / (evidence + 1.0);
        if trust < LEAST_TRUST || dimensions > MOST_DIMENSIONS {
            return Self { corpus, dimensions, map: None, trust: 0.0 };
        }

        let mut inputs = vec![0.0; anchors.len() * PARTS * dimensions];
        let batches =
            anchors.par_chunks(BATCH).zip(inputs.par_chunks_mut(BATCH * PARTS * dimensions));
        batches.for_each(|(ids, descriptions)| describe(contexts, ids, descriptions));
        let targets = rows_of(&contexts.meanings, anchors, dimensions);
        let weights: Vec<f32> = anchors.iter().map(|&id| anchor_weight(corpus, id)).collect();
        let ridge = Ridge::fit(inputs, targets, &weights, RIDGE);

        let mut sharpening = vec![0.0; dimensions * dimensions];
        sharpening.iter_mut().step_by(dimensions + 1).for_each(|diagonal| *diagonal = 1.0);
        let variance =
            ridge.explained.iter().step_by(dimensions + 1).sum::<f32>() / dimensions as f32;
        Cholesky::new(ridge.explained.clone(), dimensions, 2.0 * variance + 1e-6)
            .solve(&mut sharpening);
        let mut field = ridge.target_mean.clone();
        normalise(&mut field);
        Self { corpus, dimensions, map: Some(Map { ridge, sharpening, field }), trust }
    }

    /// The centred meanings of some words, end to end. Each is of at most about unit length, and
    /// shorter where there is less to go on. An anchor's is what its contexts alone would say.
    pub fn predict(&self, contexts: &Contexts<'_>, ids: &[u32]) -> Vec<f32> {
        let mut meanings = vec![0.0; ids.len() * self.dimensions];
        let batches = ids.par_chunks(BATCH).zip(meanings.par_chunks_mut(BATCH * self.dimensions));
        batches.for_each(|(ids, meanings)| self.predict_batch(contexts, ids, meanings));
        meanings
    }

    fn predict_batch(&self, contexts: &Contexts<'_>, ids: &[u32], meanings: &mut [f32]) {
        let width = PARTS * self.dimensions;
        let mut descriptions = vec![0.0; ids.len() * width];
        describe(contexts, ids, &mut descriptions);
        if let Some(map) = &self.map {
            self.apply(map, contexts, ids, &descriptions, meanings);
        }
        for (index, &id) in ids.iter().enumerate() {
            let count = self.corpus.counts[id as usize] as f32;
            let topic = &row(&descriptions, index, width)[..self.dimensions];
            let length = TOPIC_LENGTH * (1.0 - self.trust) * count / (count + 1.0);
            add_scaled(row_mut(meanings, index, self.dimensions), length, topic);
        }
    }

    fn apply(
        &self,
        map: &Map,
        contexts: &Contexts<'_>,
        ids: &[u32],
        descriptions: &[f32],
        meanings: &mut [f32],
    ) {
        let dimensions = self.dimensions;
        let mut plain = map.ridge.predict(descriptions);
        for (index, &id) in ids.iter().enumerate() {
            if self.corpus.kinds[id as usize].row().is_some() {
                let input = row(descriptions, index, PARTS * dimensions);
                let target = row(&contexts.meanings, id as usize, dimensions);
                let predicted = row_mut(&mut plain, index, dimensions);
                map.ridge.leave_out(input, target, anchor_weight(self.corpus, id), predicted);
            }
        }
        Matrix::new(&plain, dimensions).multiply(
            Matrix::new(&map.sharpening, dimensions),
            meanings,
            false,
        );

        let pairs = meanings.chunks_exact_mut(dimensions).zip(plain.chunks_exact_mut(dimensions));
        for ((meaning, plain), &id) in pairs.zip(ids) {
            // Sharpening a rare word's meaning would sharpen its noise. It leans on the field instead.
            let count = self.corpus.counts[id as usize] as f32;
            normalise(meaning);
            normalise(plain);
            add_scaled(meaning, 4.0 / count, plain);
            normalise(meaning);
            add_scaled(meaning, 0.2 + 0.4 / count.sqrt(), &map.field);
            normalise(meaning);
            scale(meaning, self.trust);
        }
    }
}

fn describe(contexts: &Contexts<'_>, ids: &[u32], descriptions: &mut [f32]) {
    let tally = &mut Tally::new();
    let width = descriptions.len() / ids.len();
    for (&id, description) in ids.iter().zip(descriptions.chunks_exact_mut(width)) {
        contexts.describe(id, tally, description);
    }
}

fn anchor_weight(corpus: &Corpus, id: u32) -> f32 {
    (corpus.counts[id as usize] as f32).ln_1p()
}

/// Some rows of a table, end to end.
pub(super) fn rows_of(table: &[f32], ids: &[u32], width: usize) -> Vec<f32> {
    ids.iter().flat_map(|&id| row(table, id as usize, width)).copied().collect()
}
