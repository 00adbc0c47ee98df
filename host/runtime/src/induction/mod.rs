//! Induces the vectors of the words that were read from all of their kept sentences together.
//!
//! The known words of those sentences are *anchors*: a map from contexts to meanings is fitted on
//! them, as in à la carte (Khodak et al. 2018), and then gives the meanings of the new words. In a
//! second round the new words are context too. The result is a function of the set of words and the
//! set of sentences, so neither the order of reading nor how it was shared out can change it.

mod corpus;
mod regression;
mod ridge;
mod spelling;

use std::cmp::Reverse;

use rayon::prelude::*;
use wug_core::kernel::{add_scaled, normalise};
use wug_core::network::input::centred_direction;
use wug_core::{Method, cosine};

use self::corpus::{BATCH, Corpus};
pub use self::regression::OtherSense;
use self::regression::Regression;
use self::spelling::Parts;
use crate::lexicon::Induced;
use crate::terms::confidence::{self, log_count, logit};
use crate::terms::{Kind, Vocabulary};
use crate::{Entry, Learned, Learner, Result, Space, progress};

/// The sentences of each word that the network reads.
const NETWORK_SENTENCES: usize = 8;

/// It reads every word of a lexicon that costs it no more than so many sentences, where a word's
/// guesses cost as much as `WORD_COST`.
const NETWORK_BUDGET: usize = 16_000;
const WORD_COST: usize = 5;

/// So many of the commonest words have their guesses checked against the text, which takes a scan
/// of the space. The confidence of the rest is that of their count.
const CHECKED_WORDS: u32 = 3000;

/// A new word is context in the second round from this count on.
const CONTEXT_COUNT: f32 = 3.0;

pub(crate) struct InducedWords {
    /// For each entry. All are `None` if there was too little text.
    pub words: Vec<Option<InducedWord>>,
    /// The clearest first.
    pub other_senses: Vec<OtherSense>,
}

#[derive(Clone)]
pub(crate) struct InducedWord {
    pub induced: Induced,
    /// What its vector has besides the meaning that its guesses come from.
    pub shift: Option<Vec<f32>>,
}

struct Induction<'a> {
    space: &'a Space,
    /// The lexicon's words, each with its learner unless it is only context. The commonest come
    /// first, and their indexes are their ids.
    members: Vec<(&'a Entry, Option<&'a Learner>)>,
    corpus: Corpus,
    parts: Parts<'a>,
    /// The ranks of the members that are context, by their words.
    learned: foldhash::HashMap<&'a str, usize>,
}

/// `learners` has one for each entry that is to be learned.
pub(crate) fn induce(
    space: &Space,
    entries: &[Entry],
    learners: &[Option<&Learner>],
) -> Result<InducedWords> {
    let mut positions = Vec::from_iter(0..entries.len());
    positions.par_sort_unstable_by_key(|&at| (Reverse(entries[at].sentences), &entries[at].word));
    let members = Vec::from_iter(positions.iter().map(|&at| (&entries[at], learners[at])));
    let subjects = (0_u32..).zip(&members).filter(|(_, member)| member.1.is_some());
    let (ids, subjects): (Vec<_>, Vec<_>) = subjects.map(|(id, member)| (id, member.0)).unzip();

    let mut vocabulary = Vocabulary::new(space, subjects.iter().all(|entry| entry.origin.spelling));
    for (id, (entry, learner)) in (0..).zip(&members) {
        entry.spellings().for_each(|one| vocabulary.add(one, Kind::Term(id), learner.is_none()));
    }
    let all_texts = subjects.par_iter().flat_map_iter(|entry| texts(entry)).collect();
    let corpus = Corpus::new(&vocabulary, members.len() as u32, all_texts);
    let mut words = vec![None; entries.len()];
    let Some(first) = Regression::fit(&corpus) else {
        return Ok(InducedWords { words, other_senses: Vec::new() });
    };
    let parts = Parts::new(space);
    let mut induction = Induction { space, members, corpus, parts, learned: Default::default() };
    induction.make_context(&first);
    let corpus = &induction.corpus;
    let regression = Regression::fit(corpus).unwrap_or(first);

    let cost = |entry: &&Entry| texts(entry).take(NETWORK_SENTENCES).count() + WORD_COST;
    let is_small = subjects.iter().take(NETWORK_BUDGET).map(cost).sum::<usize>() <= NETWORK_BUDGET;
    let bar = progress::bar("learning", ids.len() as u64);
    // Batches are handed out one by one, since those of the commonest words take far longer.
    let batches = ids.par_chunks(BATCH).with_max_len(1).map(|ids| {
        let word = |(context, &id): (&[f32], &u32)| {
            let shift = regression.topic_shift(corpus, id, context);
            Ok(induction.word(id, context, is_small)?.map(|induced| InducedWord { induced, shift }))
        };
        let contexts = regression.predict(corpus, ids);
        let contexts = contexts.par_chunks_exact(corpus.dimensions).zip(ids);
        contexts.map(word).inspect(|_| bar.inc(1)).collect::<Result<Vec<_>>>()
    });
    for (induced, &id) in batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().zip(&ids) {
        words[positions[id as usize]] = induced;
    }
    Ok(InducedWords { words, other_senses: regression.other_senses(space, corpus)? })
}

fn texts(entry: &Entry) -> impl Iterator<Item = &str> {
    entry.kept_sentences().take(entry.origin.sentences.most_texts())
}

impl Induction<'_> {
    /// Makes context of the commoner words that are being learned, and of the lexicon's others.
    fn make_context(&mut self, regression: &Regression) {
        let corpus = &self.corpus;
        let is_context = |&(_, id): &(usize, u32)| {
            let learner = self.members.get(id as usize).map(|member| member.1);
            learner.is_some_and(|learner| learner.is_none() || corpus.count(id) >= CONTEXT_COUNT)
        };
        let ranked = corpus.ranked.iter().copied().enumerate();
        let (ranks, ids): (Vec<usize>, Vec<u32>) = ranked.filter(is_context).unzip();
        let meanings = ids.par_chunks(BATCH).flat_map_iter(|ids| {
            let contexts = regression.predict(corpus, ids);
            let contexts = contexts.chunks_exact(corpus.dimensions).zip(ids);
            Vec::from_iter(contexts.map(|(context, &id)| self.with_spelling(id, context)))
        });
        let meanings: Vec<_> = meanings.collect();

        for ((rank, id), mut meaning) in ranks.into_iter().zip(ids).zip(meanings) {
            let (entry, learner) = self.members[id as usize];
            let mut weight = self.corpus.count(id) / (self.corpus.count(id) + 3.0);
            if learner.is_none() {
                meaning.clone_from(&entry.vector);
                add_scaled(&mut meaning, -1.0, self.space.view().mean());
                weight = 1.0;
            }
            self.corpus.set_direction(rank, &meaning, weight);
            self.learned.insert(&entry.word, rank);
        }
    }

    /// Adds spelling to what a word's contexts say. It counts for less as they grow.
    fn with_spelling(&self, id: u32, context: &[f32]) -> Vec<f32> {
        let entry = self.members[id as usize].0;
        let mut meaning = context.to_vec();
        if entry.origin.spelling {
            let weight = 0.5 + 1.5 / self.corpus.count(id).max(1.0).sqrt();
            // A phrase is much what its words are, however common it is.
            let weight = if entry.word.contains(' ') { weight.max(1.2) } else { weight };
            let learned = |part: &str| Some(self.corpus.direction(*self.learned.get(part)?));
            add_scaled(&mut meaning, weight, &self.parts.of(&entry.word, learned));
        }
        meaning
    }

    /// A word's vector and confidence, given what its contexts say.
    fn word(&self, id: u32, context: &[f32], is_small: bool) -> Result<Option<Induced>> {
        let (entry, learner) = self.members[id as usize];
        let is_heard = self.corpus.count(id) > 0.0;
        let Some(learner) = learner.filter(|_| is_heard) else { return Ok(None) };
        let Entry { word, origin, sentences, .. } = entry;
        let mut meaning = self.with_spelling(id, context);
        let mut network = None;
        if (is_small || !origin.is_only_read()) && !origin.keeps_evidence() {
            let learner = learner.adjusted(|options| options.spelling = origin.spelling);
            let texts = Vec::from_iter(texts(entry).take(NETWORK_SENTENCES));
            // It fails if it can read none of them, and the contexts then stand alone.
            network = learner.learn(word, &texts).ok();
        }
        if let Some(Learned { vector, .. }) = &mut network {
            normalise(vector);
            add_scaled(&mut meaning, learner.share_beside_induced(*sentences), vector);
        }
        let mut induced = Induced::new(&meaning, confidence::by_count(*sentences));

        // `agreement` is the confidence that one sentence would have with the same guesses.
        if let Some(induced) = induced.as_mut().filter(|_| entry.method == Method::Wug)
            && (id < CHECKED_WORDS || network.is_some())
            && let conclusion = learner.conclude_induced(word, induced)?
            && let Some((first, agreement)) = conclusion.guesses.first().zip(conclusion.confidence)
            && let Some(row) = self.space.view().find(&first.word)
        {
            let mut direction = vec![0.0; context.len()];
            centred_direction(self.space.view(), row, &mut direction);
            let fit = cosine(context, &direction);
            // A guess that the text itself uses is another word, unless it is used in the same way.
            let guess = self.corpus.first_row + row;
            let uses = self.corpus.count(guess).ln_1p();
            let both = self.corpus.describe(&[id, guess]);
            let (own, other) = both.split_at(both.len() / 2);
            let alike = if uses > 0.0 { uses * cosine(own, other) } else { 0.0 };
            let network = network.and_then(|learned| learned.confidence);
            let (is_read, sure) = network.map_or((0.0, 0.0), |sure| (1.0, logit(sure)));
            let count = log_count(*sentences);
            let features = [1.0, count, fit, logit(agreement), uses, alike, is_read, sure];
            induced.confidence = confidence::together(word, &first.word, features);
        }
        Ok(induced)
    }
}
