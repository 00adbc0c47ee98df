//! Induces the vectors of the words that were read from all of their kept sentences together.
//!
//! The known words of those sentences are *anchors*: a map from contexts to meanings is fitted on
//! them, as in à la carte (Khodak et al. 2018), and then gives the meanings of the new words. In a
//! second round the new words are context too. The result is a function of the set of words and the
//! set of sentences, so neither the order of reading nor how it was shared out can change it.

mod confidence;
mod corpus;
mod regression;
mod ridge;
mod spelling;

use std::cmp::Reverse;

use rayon::prelude::*;
use wug_core::Method;
use wug_core::kernel::{add_scaled, normalise};

use self::confidence::{Check, by_count};
use self::corpus::Corpus;
pub use self::regression::OtherSense;
use self::regression::{BATCH, Regression};
use self::spelling::Parts;
use crate::lexicon::Induced;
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
const CONTEXT_COUNT: u32 = 3;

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

/// A lexicon's word, and its learner unless it is only context.
struct Member<'a> {
    position: usize,
    entry: &'a Entry,
    learner: Option<&'a Learner>,
}

struct Induction<'a> {
    space: &'a Space,
    /// The commonest first. Their indexes are their ids.
    members: Vec<Member<'a>>,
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
    let member = |(position, entry)| Member { position, entry, learner: learners[position] };
    let mut members: Vec<Member<'_>> = entries.iter().enumerate().map(member).collect();
    members
        .par_sort_unstable_by_key(|member| (Reverse(member.entry.sentences), &member.entry.word));
    let subjects = || (0..).zip(&members).filter(|(_, member)| member.learner.is_some());

    let inflects = subjects().all(|(_, member)| member.entry.origin.spelling);
    let mut vocabulary = Vocabulary::new(space, inflects);
    for (id, Member { entry, learner, .. }) in (0..).zip(&members) {
        entry.spellings().for_each(|one| vocabulary.add(one, Kind::Term(id), learner.is_none()));
    }
    let texts = subjects().flat_map(|(_, member)| member.texts()).collect();
    let corpus = Corpus::new(&vocabulary, members.len() as u32, texts);
    let Some(first) = Regression::fit(&corpus) else {
        return Ok(InducedWords { words: vec![None; entries.len()], other_senses: Vec::new() });
    };
    let cost = |(_, member): (u32, &Member<'_>)| {
        member.texts().take(NETWORK_SENTENCES).count() + WORD_COST
    };
    let is_small = subjects().map(cost).sum::<usize>() <= NETWORK_BUDGET;
    let ids: Vec<u32> = subjects().map(|(id, _)| id).collect();

    let parts = Parts::new(space);
    let mut induction = Induction { space, members, corpus, parts, learned: Default::default() };
    induction.make_context(&first);
    let regression = Regression::fit(&induction.corpus).unwrap_or(first);

    let bar = progress::bar("learning", ids.len() as u64);
    let mut words = vec![None; entries.len()];
    let batches = ids.par_chunks(BATCH).map(|ids| {
        let contexts = regression.predict(&induction.corpus, ids);
        let contexts = contexts.par_chunks_exact(space.view().dimensions()).zip(ids);
        let word = |(context, &id): (&[f32], &u32)| -> Result<Option<InducedWord>> {
            let shift = regression.topic_shift(&induction.corpus, id, context);
            Ok(induction.word(id, context, is_small)?.map(|induced| InducedWord { induced, shift }))
        };
        contexts.map(word).inspect(|_| bar.inc(1)).collect::<Result<Vec<_>>>()
    });
    for (induced, &id) in batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().zip(&ids) {
        words[induction.members[id as usize].position] = induced;
    }
    Ok(InducedWords { words, other_senses: regression.other_senses(space, &induction.corpus)? })
}

impl<'a> Member<'a> {
    fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entry.kept_sentences().take(self.entry.origin.sentences.most_texts())
    }
}

impl Induction<'_> {
    /// Makes context of the commoner words that are being learned, and of the lexicon's others.
    fn make_context(&mut self, regression: &Regression) {
        let corpus = &self.corpus;
        let is_context = |&(_, id): &(usize, u32)| {
            let is_sure = |member: &Member<'_>| {
                member.learner.is_none() || corpus.counts[id as usize] >= CONTEXT_COUNT
            };
            self.members.get(id as usize).is_some_and(is_sure)
        };
        let ranked = corpus.ranked.iter().copied().enumerate();
        let (ranks, ids): (Vec<usize>, Vec<u32>) = ranked.filter(is_context).unzip();
        let contexts: Vec<f32> =
            ids.par_chunks(BATCH).flat_map_iter(|ids| regression.predict(corpus, ids)).collect();
        let contexts = contexts.par_chunks_exact(corpus.dimensions).zip(&ids);
        let meanings: Vec<_> =
            contexts.map(|(context, &id)| self.with_spelling(id, context)).collect();

        for ((rank, id), mut meaning) in ranks.into_iter().zip(ids).zip(meanings) {
            let Member { entry, learner, .. } = self.members[id as usize];
            let count = self.corpus.counts[id as usize] as f32;
            let mut weight = count / (count + 3.0);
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
        let entry = self.members[id as usize].entry;
        let mut meaning = context.to_vec();
        if entry.origin.spelling {
            let weight = 0.5 + 1.5 / (self.corpus.counts[id as usize].max(1) as f32).sqrt();
            // A phrase is much what its words are, however common it is.
            let weight = if entry.word.contains(' ') { weight.max(1.2) } else { weight };
            let learned = |part: &str| Some(self.corpus.direction(*self.learned.get(part)?));
            add_scaled(&mut meaning, weight, &self.parts.of(&entry.word, learned));
        }
        meaning
    }

    /// A word's vector and confidence, given what its contexts say.
    fn word(&self, id: u32, context: &[f32], is_small: bool) -> Result<Option<Induced>> {
        let member = &self.members[id as usize];
        let Member { entry, learner: Some(learner), .. } = *member else { return Ok(None) };
        if self.corpus.counts[id as usize] == 0 {
            return Ok(None);
        }
        let mut meaning = self.with_spelling(id, context);
        let origin = &entry.origin;
        let mut network = None;
        if (is_small || !origin.is_only_read()) && !origin.keeps_evidence() {
            let texts: Vec<&str> = member.texts().take(NETWORK_SENTENCES).collect();
            let learner = learner.adjusted(|options| options.spelling = origin.spelling);
            // It fails if it can read none of them, and the contexts then stand alone.
            network = learner.learn(&entry.word, &texts).ok();
        }
        if let Some(Learned { vector, .. }) = &mut network {
            normalise(vector);
            add_scaled(&mut meaning, learner.share_beside_induced(entry.sentences), vector);
        }
        let Some(mut induced) = Induced::new(&meaning, by_count(entry)) else { return Ok(None) };

        if entry.method == Method::Wug && (id < CHECKED_WORDS || network.is_some()) {
            let conclusion = learner.conclude_induced(&entry.word, &induced)?;
            if let Some((first, agreement)) = conclusion.guesses.first().zip(conclusion.confidence)
            {
                let network = network.and_then(|learned| learned.confidence);
                let check = Check { id, entry, guess: &first.word, agreement, context, network };
                induced.confidence = check.confidence(self.space, &self.corpus);
            }
        }
        Ok(Some(induced))
    }
}
