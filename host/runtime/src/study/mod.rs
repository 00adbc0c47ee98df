//! Learns the words that were read from all of their kept sentences together.
//!
//! The known words of those sentences are *anchors*: a map from contexts to meanings is fitted on
//! them, and then gives the meanings of the new words. In a second pass the new words are context too.
//! The result is a function of the set of words and the set of sentences, so neither the order of
//! reading nor how it was shared out can change it.

mod contexts;
mod corpus;
mod parts;
mod predictor;
mod ridge;
mod rows;

use foldhash::HashMap;
use rayon::prelude::*;
use wug_core::cosine;
use wug_core::kernel::{add_scaled, normalise};

use self::contexts::{CONTEXT_WORDS, Contexts};
use self::corpus::{Corpus, Kind};
use self::parts::Parts;
use self::predictor::{Predictor, rows_of};
use self::ridge::Ridge;
use crate::lexicon::Studied;
use crate::matrix::row;
use crate::terms::Glossary;
use crate::{Entry, Space, text};

/// Sentences with fewer distinct known words say nothing together that they do not say apart.
const LEAST_ANCHORS: usize = 150;
const MOST_ANCHORS: usize = 8000;

/// A new word is context in the second pass from this count on.
const CONTEXT_COUNT: u32 = 3;

/// A known word is judged for its sense from this count on, if the text uses it so many times as
/// often as the space's corpus did.
const JUDGED_COUNT: u32 = 12;
const JUDGED_EXCESS: f32 = 3.0;

/// It has another sense if its contexts suit it under this share as well as the median word's do.
const OTHER_SENSE_FIT: f32 = 0.4;

/// A lexicon's word, and whether it is to be learned or is only context.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub entry: &'a Entry,
    pub is_subject: bool,
}

#[derive(Default)]
pub(crate) struct Study {
    /// For each member, what was learned of it. It is empty if there was too little text.
    pub words: Vec<Option<Studied>>,
    /// Whether there were anchors enough for the map to stand without the network.
    pub stands_alone: bool,
    /// The clearest first.
    pub other_senses: Vec<Misfit>,
}

/// A known word whose contexts do not suit its vector.
pub(crate) struct Misfit {
    pub row: u32,
    /// What they suit.
    pub direction: Vec<f32>,
}

struct Student<'a> {
    space: &'a Space,
    members: &'a [Member<'a>],
    corpus: &'a Corpus,
    anchors: Vec<u32>,
    parts: Parts<'a>,
    dimensions: usize,
}

/// `members` are in the order of their words. If `inflects`, a form of a known word stands for it.
pub(crate) fn study(space: &Space, members: &[Member<'_>], inflects: bool) -> Study {
    let mut glossary = Glossary::new(space, inflects);
    let mut texts = Vec::new();
    for (index, &Member { entry, is_subject }) in (0..).zip(members) {
        let add = if is_subject { Glossary::add } else { Glossary::add_loosely };
        entry.spellings().for_each(|spelling| add(&mut glossary, spelling, index));
        let kept = entry.kept_sentences().take(entry.origin.sentences.most_texts());
        texts.extend(kept.filter(|_| is_subject));
    }
    let entries: Vec<&Entry> = members.iter().map(|member| member.entry).collect();
    let corpus = &Corpus::new(space, &glossary, &entries, texts);

    let kinds = (0..).zip(&corpus.kinds).take(CONTEXT_WORDS);
    let known = kinds.filter(|(_, kind)| kind.row().is_some());
    let anchors: Vec<u32> = known.map(|(id, _)| id).take(MOST_ANCHORS).collect();
    if anchors.len() < LEAST_ANCHORS {
        return Study::default();
    }
    let dimensions = space.view().dimensions();
    Student { space, members, corpus, anchors, parts: Parts::new(space), dimensions }.study()
}

impl Student<'_> {
    fn study(&self) -> Study {
        let mut contexts = Contexts::new(self.space, self.corpus, &self.anchors);
        let is_subject = |&id: &u32| self.member(id).is_some_and(|member| member.is_subject);
        let subjects: Vec<u32> = (0..self.corpus.kinds.len() as u32).filter(is_subject).collect();
        let common =
            subjects.partition_point(|&id| contexts.has(id) && self.count(id) >= CONTEXT_COUNT);

        let first = Predictor::fit(self.corpus, &contexts, &self.anchors, self.dimensions);
        let meanings = self.meanings(&first, &contexts, &subjects[..common], &HashMap::default());
        let learned = self.add_to_contexts(&mut contexts, &subjects[..common], meanings);
        let second = Predictor::fit(self.corpus, &contexts, &self.anchors, self.dimensions);
        let meanings = self.meanings(&second, &contexts, &subjects, &learned);

        let mut words = vec![None; self.members.len()];
        let rows = meanings.par_chunks_exact(self.dimensions).zip(&subjects);
        let studied: Vec<_> = rows
            .map(|(meaning, &id)| Studied::new(meaning, confidence(self.count(id), second.trust)))
            .collect();
        for (&id, studied) in subjects.iter().zip(studied) {
            if let Kind::Entry(index) = self.corpus.kinds[id as usize] {
                words[index] = studied;
            }
        }
        Study {
            words,
            stands_alone: second.trust >= 0.5,
            other_senses: self.misfits(&second, &contexts),
        }
    }

    fn member(&self, id: u32) -> Option<Member<'_>> {
        let Kind::Entry(index) = self.corpus.kinds[id as usize] else { return None };
        Some(self.members[index])
    }

    fn count(&self, id: u32) -> u32 {
        self.corpus.counts[id as usize]
    }

    /// From contexts, and from spelling, which counts for less as they grow.
    fn meanings(
        &self,
        predictor: &Predictor<'_>,
        contexts: &Contexts<'_>,
        ids: &[u32],
        learned: &HashMap<&str, u32>,
    ) -> Vec<f32> {
        let mut meanings = predictor.predict(contexts, ids);
        let learned = |part: &str| {
            Some(row(&contexts.meanings, *learned.get(part)? as usize, self.dimensions))
        };
        meanings.par_chunks_exact_mut(self.dimensions).zip(ids).for_each(|(meaning, &id)| {
            if let Some(Member { entry, .. }) =
                self.member(id).filter(|member| member.entry.origin.spelling)
            {
                let weight = 0.5 + 1.5 / (self.count(id) as f32).sqrt();
                // A phrase is much what its words are, however common it is.
                let weight = if entry.word.contains(' ') { weight.max(1.2) } else { weight };
                add_scaled(meaning, weight, &self.parts.of(&entry.word, learned));
            }
        });
        meanings
    }

    /// Makes context of the words that were just learned, and of those that the lexicon had before.
    /// Returns their ids.
    fn add_to_contexts(
        &self,
        contexts: &mut Contexts<'_>,
        subjects: &[u32],
        mut meanings: Vec<f32>,
    ) -> HashMap<&str, u32> {
        let mut ids = subjects.to_vec();
        for id in (0..self.corpus.kinds.len() as u32).take_while(|&id| contexts.has(id)) {
            if let Some(member) = self.member(id).filter(|member| !member.is_subject) {
                ids.push(id);
                let mean = self.space.view().mean();
                meanings
                    .extend(member.entry.vector.iter().zip(mean).map(|(value, mean)| value - mean));
            }
        }
        meanings.chunks_exact_mut(self.dimensions).for_each(|meaning| _ = normalise(meaning));

        let of_anchors = |table| rows_of(table, &self.anchors, self.dimensions);
        let weights = vec![1.0; self.anchors.len()];
        let to_topic =
            Ridge::fit(of_anchors(&contexts.meanings), of_anchors(&contexts.topics), &weights, 1.0);
        let mut topics = to_topic.predict(&meanings);
        let mut learned = HashMap::default();
        for (index, (topic, &id)) in topics.chunks_exact_mut(self.dimensions).zip(&ids).enumerate()
        {
            add_scaled(topic, 1.0, &to_topic.target_mean);
            normalise(topic);
            let count = self.count(id) as f32;
            let trust = if index < subjects.len() { count / (count + 3.0) } else { 1.0 };
            contexts.add_learned(id, row(&meanings, index, self.dimensions), topic, trust);
            learned.extend(self.member(id).map(|member| (member.entry.word.as_str(), id)));
        }
        learned
    }

    fn misfits(&self, predictor: &Predictor<'_>, contexts: &Contexts<'_>) -> Vec<Misfit> {
        let view = self.space.view();
        let known_row = |id: u32| self.corpus.kinds[id as usize].row().unwrap_or(0);
        let is_judged = |&id: &u32| {
            let word = view.word(known_row(id));
            let expected = view.frequency(known_row(id)) * self.corpus.tokens.len() as f32;
            self.count(id) >= JUDGED_COUNT
                && self.count(id) as f32 >= JUDGED_EXCESS * expected
                && word.len() > 2
                && word.chars().all(char::is_alphabetic)
                && !text::is_stop_word(word)
        };
        let judged: Vec<u32> = self.anchors.iter().copied().filter(is_judged).collect();
        let directions = predictor.predict(contexts, &judged);
        let fit = |(index, &id): (usize, &u32)| {
            let own = row(&contexts.meanings, id as usize, self.dimensions);
            (cosine(own, row(&directions, index, self.dimensions)), index)
        };
        let mut fits: Vec<(f32, usize)> = judged.iter().enumerate().map(fit).collect();
        fits.sort_by(|a, b| a.0.total_cmp(&b.0));

        let bar = fits.get(fits.len() / 2).map_or(0.0, |median| OTHER_SENSE_FIT * median.0);
        fits.retain(|&(fit, _)| fit < bar);
        let clearness =
            |&(fit, index): &(f32, usize)| (bar - fit) * (self.count(judged[index]) as f32).sqrt();
        fits.sort_by(|a, b| clearness(b).total_cmp(&clearness(a)));
        let misfit = |(_, index)| Misfit {
            row: known_row(judged[index]),
            direction: row(&directions, index, self.dimensions).to_vec(),
        };
        fits.into_iter().map(misfit).collect()
    }
}

/// The share of hidden words of this count whose true vector is among the nearest 1/150 of the
/// space, in the kernel's documentation.
fn confidence(count: u32, trust: f32) -> f32 {
    0.92 * trust * count as f32 / (count as f32 + 3.7)
}
