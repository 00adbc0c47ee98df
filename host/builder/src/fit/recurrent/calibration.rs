//! Fits the readout and the confidence on sentences that the network never met. They go through
//! the core and the stored weights, just as a user's will.

use std::collections::BTreeMap;

use bytemuck::{Zeroable, bytes_of};
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;
use wug_core::kernel::{add_scaled, sigmoid};
use wug_core::network::guesses::{
    AGREEMENT_FEATURES, GUESSES, GUESSING, Guesser, Restraints, TOPIC, Tuning,
};
use wug_core::network::{Readout, Spelled};
use wug_core::{Arithmetic, Method, Neighbour, Options, OwnWords, Random, Token};
use wug_runtime::space::Section;
use wug_runtime::{Learner, Result, Space, TrigramIndex};

use super::layers::{CHIP_UNITS, Size};
use super::readout::{FittedReadout, HELD_OUT_SENTENCES, HeldOut, MISLEADING, fit_readout};
use super::text::{Example, Target, tokens};

/// What a word's logit loses for standing in the sentence.
const ECHO_PENALTY: f32 = 5.0;

/// A chip's network names a definition's answer less firmly, and would lose it to that.
const CHIP_ECHO_PENALTY: f32 = 3.5;

/// The weight of the evidence in a vector, against the guesses' mean.
const EVIDENCE_WEIGHT: f32 = 0.4;

/// The same for rare words, whose guesses are mostly rivals. It was chosen on training sentences.
const RARE_EVIDENCE_WEIGHT: f32 = 30.0;

/// The weight of the topic in a rare word's vector. It was chosen on those sentences, the training
/// definitions and MEN's words.
const RARE_TOPIC_WEIGHT: f32 = 0.2;

/// A user's sentences about a word are more alike than those from all over a corpus, so they are
/// discounted by at least this power of their number.
const LEAST_OVERLAP: f32 = 0.35;

/// The words that the readout is fitted on.
const READOUT_WORDS: usize = 2000;

/// The trials of the confidence that have one sentence, and the most with each larger count.
const SINGLE_TRIALS: usize = 4000;
const SEVERAL_TRIALS: usize = 400;
const SEVERAL: [usize; 3] = [2, 4, 8];

/// A first guess is good if it is the word, or one of so many nearest to it: its forms and synonyms.
const SYNONYMS: usize = 2;

const NEWTON_STEPS: usize = 20;

/// Keeps the weights finite when every trial came out the same.
const RIDGE: f32 = 0.1;

struct Outcome {
    features: [f32; AGREEMENT_FEATURES],
    is_good: bool,
}

/// A held-out sentence, with its target as the slot.
struct Occurrence {
    row: u32,
    tokens: Vec<Token>,
    evidence: Vec<f32>,
}

/// Sentences that are learned from together.
struct Trial<'a> {
    /// The word that the first of them is about.
    row: u32,
    sentences: &'a [Occurrence],
    spelled_as: u32,
}

/// The sections of the readout and the guesser, for the network that `space` has.
pub(super) fn calibrate(
    space: &Space,
    size: Size,
    priors: &[u8],
    examples: &[Example],
    rare_words: bool,
    random: &mut Random,
) -> Result<Vec<Section<'static>>> {
    let evidence_weight = if rare_words { RARE_EVIDENCE_WEIGHT } else { EVIDENCE_WEIGHT };
    let echo_penalty = if size.units <= CHIP_UNITS { CHIP_ECHO_PENALTY } else { ECHO_PENALTY };
    let mut tuning = Tuning { echo_penalty, evidence_weight, ..Tuning::zeroed() };
    let guessing = |tuning: &Tuning| Section::bytes(GUESSING, [bytes_of(tuning), priors].concat());
    let prior = vec![0.0; size.dimensions];
    let blank = FittedReadout { readout: Readout::zeroed(), prior };
    let space = space.with_sections(vec![blank.section(), guessing(&tuning)])?;

    let slots = examples.iter().flat_map(|one| one.targets.iter().map(move |target| (one, target)));
    let mut by_word = BTreeMap::<u32, Vec<_>>::new();
    slots.clone().for_each(|slot| by_word.entry(slot.1.row()).or_default().push(slot));
    let mut words: Vec<_> = by_word.into_values().collect();
    random.shuffle(&mut words);

    let learner = Learner::new(&space, Options::new(Method::Wug))?;
    let singles = occurrences(&learner, slots.take(SINGLE_TRIALS).collect())?;
    let read =
        |slots: Vec<_>| occurrences(&learner, slots.into_iter().take(HELD_OUT_SENTENCES).collect());
    let mut words: Vec<_> =
        words.into_iter().take(READOUT_WORDS).map(read).collect::<Result<_>>()?;
    words.retain(|own| !own.is_empty());

    let held_out = |own: &Vec<Occurrence>| HeldOut {
        row: own[0].row,
        evidence: own.iter().flat_map(|one| &one.evidence).copied().collect(),
    };
    let mut readout = fit_readout(&space, &Vec::from_iter(words.iter().map(held_out)), random)?;
    readout.readout.overlap = readout.readout.overlap.max(LEAST_OVERLAP);
    let space = space.with_sections(vec![readout.section()])?;

    let trials = trials(&singles, &words, random);
    let index = TrigramIndex::new(&space);
    for (weights, index) in tuning.confidence.iter_mut().zip([None, Some(&index)]) {
        *weights = logistic_regression(&outcomes(&space, &trials, index)?);
    }
    let topic = rare_words.then(|| Section::floats(TOPIC, &[RARE_TOPIC_WEIGHT]));
    Ok([readout.section(), guessing(&tuning)].into_iter().chain(topic).collect())
}

/// Those of the `slots` that give any evidence.
fn occurrences(learner: &Learner, slots: Vec<(&Example, &Target)>) -> Result<Vec<Occurrence>> {
    let read = |(example, target): (&Example, &Target)| {
        let mut tokens = tokens(&example.words, target.at);
        let evidence = learner.evidence(&mut tokens)?;
        Ok(evidence.map(|evidence| Occurrence { row: target.row(), tokens, evidence }))
    };
    slots.into_par_iter().map(read).filter_map(Result::transpose).collect()
}

fn trials<'a>(
    occurrences: &'a [Occurrence],
    words: &'a [Vec<Occurrence>],
    random: &mut Random,
) -> Vec<Trial<'a>> {
    let mut groups: Vec<&[Occurrence]> = occurrences.chunks(1).collect();
    for count in SEVERAL {
        let together = words.iter().flat_map(|own| own.chunks_exact(count).take(2));
        groups.extend(together.take(SEVERAL_TRIALS));
        // Sentences about different words stand for those that say nothing of any.
        let apart = occurrences.rchunks_exact(count).take(SEVERAL_TRIALS / 4);
        groups.extend(apart);
    }
    let trial = |sentences: &'a [Occurrence]| {
        let row = sentences[0].row;
        let other = words[random.below(words.len() as u32) as usize][0].row;
        Trial { row, sentences, spelled_as: if random.unit() < MISLEADING { other } else { row } }
    };
    groups.into_iter().map(trial).collect()
}

/// How each trial came out: with spelling, if there is an `index` of it.
fn outcomes(
    space: &Space,
    trials: &[Trial<'_>],
    index: Option<&TrigramIndex>,
) -> Result<Vec<Outcome>> {
    let truths: Vec<f32> = trials.iter().flat_map(|trial| space.row_vector(trial.row)).collect();
    let synonyms = space.nearest_rows(&truths, 1 + SYNONYMS, &|_| true)?;
    let outcome = |(trial, synonyms): (&Trial<'_>, Vec<Neighbour>)| {
        let (first, features) = trial.guess(space, index)?;
        Ok(Outcome { features, is_good: synonyms.iter().any(|near| near.row == first) })
    };
    trials.par_iter().zip(synonyms).map(outcome).collect()
}

impl Trial<'_> {
    /// The first guess, and what the confidence is computed from.
    fn guess(
        &self,
        space: &Space,
        index: Option<&TrigramIndex>,
    ) -> Result<(u32, [f32; AGREEMENT_FEATURES])> {
        let view = space.view();
        let mut evidence = vec![0.0; view.dimensions()];
        let mut rows = vec![0; self.sentences.iter().map(|one| one.tokens.len()).sum()];
        let mut own_words = OwnWords::new(&mut rows);
        for sentence in self.sentences {
            add_scaled(&mut evidence, 1.0, &sentence.evidence);
            own_words.add_sentence(sentence.tokens.iter().copied());
        }

        let (readout, prior, _) = Readout::of(view)?;
        let guesser = Guesser::of(view, Arithmetic::Float)?;
        let count = self.sentences.len() as u64;
        let mut scratch = vec![0.0; guesser.scratch_len() + Readout::scratch_len(evidence.len())];
        readout.combine(prior, count, &mut evidence);
        if let Some(index) = index {
            let word = view.word(self.spelled_as);
            let mut lookalikes = index.shortlist(&Spelled::new(word)).into_iter();
            readout.add_spelling(view, word, Some(&mut lookalikes), &mut scratch, &mut evidence)?;
        }

        let restraints = Restraints {
            own_words: &own_words,
            effective: readout.effective_sentences(count),
            own_row: index.map(|_| self.spelled_as),
            allow: &|_| true,
        };
        let mut room = [Neighbour::default(); GUESSES];
        let judged = guesser.judge(&mut evidence, &restraints, &mut scratch, &mut room)?;
        Ok((judged.guesses.first().map_or(0, |first| first.row), judged.features))
    }
}

/// The weights whose product with the features is the log-odds of a good outcome, by Newton's method.
fn logistic_regression(outcomes: &[Outcome]) -> [f32; AGREEMENT_FEATURES] {
    let mut weights = SVector::<f32, AGREEMENT_FEATURES>::zeros();
    for _ in 0..NEWTON_STEPS {
        let mut gradient = weights * RIDGE;
        let mut hessian = SMatrix::from_diagonal_element(RIDGE);
        for &Outcome { features, is_good } in outcomes {
            let features = SVector::from(features);
            let probability = sigmoid(weights.dot(&features));
            gradient += features * (probability - f32::from(is_good));
            hessian += features * features.transpose() * (probability * (1.0 - probability));
        }
        if let Some(hessian) = hessian.cholesky() {
            weights -= hessian.solve(&gradient);
        }
    }
    weights.into()
}
