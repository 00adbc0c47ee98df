//! Fits the readout and the confidence on sentences that the network never met. They go through
//! the core and the stored weights, just as a user's will.

use std::collections::BTreeMap;

use bytemuck::{Zeroable, bytes_of};
use rayon::prelude::*;
use wug_core::kernel::add_scaled;
use wug_core::network::guesses::{
    AGREEMENT_FEATURES, GUESSES, GUESSING, Guesser, Restraints, Tuning,
};
use wug_core::network::{Readout, Spelled};
use wug_core::{Arithmetic, Method, Neighbour, Options, OwnWords, Random, Token};
use wug_runtime::space::Section;
use wug_runtime::{Learner, Result, Space, TrigramIndex};

use super::codes::tokens;
use super::example::Example;
use super::size::Size;
use crate::fit::encoder::{
    FittedReadout, HELD_OUT_SENTENCES, HeldOut, Outcome, Targets, fit_readout, logistic_regression,
    words_ahead,
};

/// What a word's logit loses for standing in the sentence.
const ECHO_PENALTY: f32 = 5.0;

/// A chip's network names a definition's answer less firmly, and would lose it to that.
const CHIP_ECHO_PENALTY: f32 = 3.5;

/// The weight of the evidence in a vector, against the guesses' mean.
const EVIDENCE_WEIGHT: f32 = 0.4;

/// The same for rare words, which the guesses seldom name.
const RARE_EVIDENCE_WEIGHT: f32 = 3.0;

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

/// The share of trials in which a word has another's spelling: most new words are not like old ones.
const MISLEADING: f32 = 0.8;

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
    sentences: Vec<&'a Occurrence>,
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
    let targets = &Targets::of(space);
    let evidence_weight = if rare_words { RARE_EVIDENCE_WEIGHT } else { EVIDENCE_WEIGHT };
    let echo_penalty = if size.is_for_chip() { CHIP_ECHO_PENALTY } else { ECHO_PENALTY };
    let mut tuning = Tuning { echo_penalty, evidence_weight, ..Tuning::zeroed() };
    let guessing = |tuning: &Tuning| Section::bytes(GUESSING, [bytes_of(tuning), priors].concat());
    let prior = vec![0.0; targets.dimensions];
    let blank = FittedReadout { readout: Readout::zeroed(), prior, lean: 0.0 };
    let space = space.with_sections(vec![blank.section(), guessing(&tuning)])?;

    let occurrences = occurrences(&space, examples)?;
    let mut by_word: BTreeMap<u32, Vec<&Occurrence>> = BTreeMap::new();
    for occurrence in &occurrences {
        by_word.entry(occurrence.row).or_default().push(occurrence);
    }
    let mut words: Vec<Vec<&Occurrence>> = by_word.into_values().collect();
    random.shuffle(&mut words);

    let held_out: Vec<_> = words.iter().take(READOUT_WORDS).map(|own| held(&space, own)).collect();
    let mut readout = fit_readout(&space, targets, &held_out, MISLEADING, random)?;
    readout.readout.overlap = readout.readout.overlap.max(LEAST_OVERLAP);
    let space = space.with_sections(vec![readout.section()])?;

    let trials = trials(&occurrences, &words, random);
    let index = TrigramIndex::new(&space);
    for (weights, index) in tuning.confidence.iter_mut().zip([None, Some(&index)]) {
        *weights = logistic_regression(&outcomes(&space, targets, &trials, index)?);
    }
    Ok(vec![readout.section(), guessing(&tuning)])
}

fn occurrences(space: &Space, examples: &[Example]) -> Result<Vec<Occurrence>> {
    let slots = examples.par_iter().flat_map_iter(|example| {
        example.targets.iter().map(|target| (target.row(), tokens(&example.words, target.at)))
    });
    let learner = Learner::new(space, Options::new(Method::Wug))?;
    let read = |(row, mut tokens): (u32, Vec<Token>)| {
        Ok(learner.evidence(&mut tokens)?.map(|evidence| Occurrence { row, tokens, evidence }))
    };
    slots.map(read).filter_map(Result::transpose).collect()
}

fn held<'a>(space: &'a Space, occurrences: &[&Occurrence]) -> HeldOut<'a> {
    let row = occurrences[0].row;
    let evidence = occurrences.iter().take(HELD_OUT_SENTENCES).flat_map(|one| &one.evidence);
    // The prior is apart from the evidence here, so every word counts alike.
    HeldOut { word: space.view().word(row), row, count: 1, evidence: evidence.copied().collect() }
}

fn trials<'a>(
    occurrences: &'a [Occurrence],
    words: &[Vec<&'a Occurrence>],
    random: &mut Random,
) -> Vec<Trial<'a>> {
    let mut groups: Vec<Vec<&Occurrence>> =
        occurrences.iter().take(SINGLE_TRIALS).map(|one| vec![one]).collect();
    for count in SEVERAL {
        let together = words.iter().flat_map(|own| own.chunks_exact(count).take(2));
        groups.extend(together.take(SEVERAL_TRIALS).map(<[_]>::to_vec));
        // Sentences about different words stand for those that say nothing of any.
        let apart = occurrences.rchunks_exact(count).take(SEVERAL_TRIALS / 4);
        groups.extend(apart.map(|sentences| sentences.iter().collect()));
    }
    let trial = |sentences: Vec<&'a Occurrence>| {
        let row = sentences[0].row;
        let other = words[random.below(words.len() as u32) as usize][0].row;
        Trial { row, sentences, spelled_as: if random.unit() < MISLEADING { other } else { row } }
    };
    groups.into_iter().map(trial).collect()
}

/// How each trial came out: with spelling, if there is an `index` of it.
fn outcomes(
    space: &Space,
    targets: &Targets,
    trials: &[Trial<'_>],
    index: Option<&TrigramIndex>,
) -> Result<Vec<Outcome<AGREEMENT_FEATURES>>> {
    let judge = |trials: &[Trial<'_>]| {
        let guessed = trials.iter().map(|trial| trial.guess(space, index));
        let (first_guesses, features): (Vec<u32>, Vec<_>) = guessed.collect::<Result<_>>()?;
        let truths: Vec<u32> = trials.iter().map(|trial| trial.row).collect();
        let ahead = words_ahead(targets, &first_guesses, &targets.gather(&truths));
        let outcome = |(features, ahead)| Outcome { features, is_good: ahead <= SYNONYMS };
        Ok(features.into_iter().zip(ahead).map(outcome).collect::<Vec<_>>())
    };
    let blocks: Vec<_> = trials.par_chunks(256).map(judge).collect::<Result<_>>()?;
    Ok(blocks.into_iter().flatten().collect())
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
        for sentence in &self.sentences {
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
            worth: readout.worth(count),
            own_row: index.map(|_| self.spelled_as),
            allow: &|_| true,
        };
        let mut room = [Neighbour::default(); GUESSES];
        let judged = guesser.judge(&mut evidence, &restraints, &mut scratch, &mut room)?;
        Ok((judged.guesses.first().map_or(0, |first| first.row), judged.features))
    }
}
