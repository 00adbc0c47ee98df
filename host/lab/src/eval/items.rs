//! A benchmark's words, and the two protocols for learning them: one-shot and incremental.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use wug_core::NoLexicon;
use wug_runtime::{Error, Learner, Lexicon, Method, Passage, Result, Space, progress};

use super::{Candidate, EvalOptions};

/// A word and its sentences. An item with no sentences is skipped.
#[derive(Clone)]
pub(crate) struct Item {
    /// Empty for a chimera, which has no spelling.
    pub word: String,
    /// The word, or a chimera's id.
    pub name: String,
    pub passages: Vec<Passage>,
    /// The words that people compared a chimera with, and their ratings.
    pub probes: Vec<(String, f64)>,
}

impl Item {
    pub fn new(word: &str, passages: Vec<Passage>) -> Self {
        Self { word: word.into(), name: word.into(), passages, probes: Vec::new() }
    }

    /// Reads sentences separated by `@@`.
    pub fn parse(space: &Space, word: &str, sentences: &str) -> Result<Self> {
        let sentences = sentences.split("@@").map(str::trim).filter(|text| !text.is_empty());
        let passages = sentences.map(|sentence| Passage::new(space, &NoLexicon, word, sentence));
        Ok(Self::new(word, passages.collect::<Result<_>>()?))
    }
}

/// The sentences that have been through a learner, by word and text, so that each CWI and each pass
/// of a language model is computed once, however many items, files and methods share the sentence.
#[derive(Default)]
pub(crate) struct Prepared(BTreeMap<[String; 2], [Passage; 1]>);

fn key(item: &Item, passage: &Passage) -> [String; 2] {
    [item.word.clone(), passage.text.clone()]
}

impl Prepared {
    /// Does for the sentences of `items` whatever `learner` needs and has not been done.
    fn update(&mut self, learner: &Learner, items: &[Item]) -> Result<()> {
        // In order, so that a model's batches are the same each time.
        let mut own = BTreeMap::new();
        for item in items {
            for passage in &item.passages {
                let kept = self.0.remove(&key(item, passage));
                own.entry(key(item, passage)).or_insert(kept.unwrap_or_else(|| [passage.clone()]));
            }
        }
        learner.guess_together(own.iter_mut().map(|([word, _], one)| (&**word, &mut one[..])))?;
        let bar = progress::bar("reading", own.len() as u64);
        let each = own.par_iter_mut().inspect(|_| bar.inc(1));
        each.try_for_each(|([word, _], one)| learner.prepare(word, one))?;
        self.0.extend(own);
        Ok(())
    }

    /// The sentences of `item`, in which the words of `lexicon` are known.
    fn passages(&self, item: &Item, lexicon: &Lexicon) -> Vec<Passage> {
        let prepared = item.passages.iter().flat_map(|passage| self.0[&key(item, passage)].clone());
        let mut passages = Vec::from_iter(prepared);
        let has_words = !lexicon.entries().is_empty();
        for Passage { text, tokens, .. } in passages.iter_mut().filter(|_| has_words) {
            for token in tokens.iter_mut().filter(|token| !token.is_slot()) {
                token.set_learned(lexicon.position(&text[token.span()]));
            }
        }
        passages
    }
}

/// The items that were learned, each with its vector, in the order of learning.
pub(super) type Run = Vec<(usize, Vec<f32>)>;

/// Learns `items` once for each seed or shuffle that `options` ask for.
pub(super) fn learn(
    candidate: &Candidate,
    items: &[Item],
    options: &EvalOptions,
    prepared: &mut Prepared,
) -> Result<Vec<Run>> {
    let learner = &candidate.learner;
    let mut lexicon = match &options.lexicon {
        Some(lexicon) => lexicon.in_space(learner.space())?.into_owned(),
        None => Lexicon::new(learner.space()),
    };
    let words: HashSet<&String> = items.iter().map(|item| &item.word).collect();
    lexicon.retain(|entry| !words.contains(&entry.word));
    prepared.update(learner, items)?;

    // An item's random draws depend on its index and the run alone, so that whatever differs between
    // a one-shot run and a shuffle is the effect of the words learned before.
    let attempt = |run: u64, index: usize, lexicon: &Lexicon| {
        let passages = &mut prepared.passages(&items[index], lexicon);
        let random = &mut learner.random(run << 32 | index as u64);
        candidate.learn(&items[index], passages, lexicon, random)
    };
    let one_shot = |run: u64| {
        let alone = |index| Ok(attempt(run, index, &lexicon)?.map(|(vector, _)| (index, vector)));
        (0..items.len()).into_par_iter().map(alone).filter_map(Result::transpose).collect()
    };
    let in_turn = |shuffle: u64| {
        let mut lexicon = lexicon.clone();
        let mut order = Vec::from_iter(0..items.len());
        let mut run = Run::new();
        learner.random(!shuffle).shuffle(&mut order);
        for index in order {
            let (vector, inferred) = match attempt(shuffle, index, &lexicon) {
                Ok(Some(learned)) => learned,
                Ok(None) => continue,
                // The snowball at its worst. A zero vector ranks last, where skipping would flatter.
                Err(Error::Core(wug_core::Error::Diverged)) => {
                    (vec![0.0; lexicon.dimensions()], None)
                }
                Err(error) => return Err(error),
            };
            run.push((index, vector));
            inferred.into_iter().for_each(|inferred| inferred.store(&mut lexicon));
            if items[index].word.is_empty() {
                // Nothing can name a chimera, so all that lasts of it is in the overlay.
                lexicon.retain(|entry| !entry.word.is_empty());
            }
        }
        Ok(run)
    };
    let seeds = options.seeds.filter(|_| candidate.method().is_none_or(Method::draws_at_random));
    match options.shuffles {
        Some(shuffles) => (0..shuffles as u64).into_par_iter().map(in_turn).collect(),
        None => (0..seeds.unwrap_or(1) as u64).map(one_shot).collect(),
    }
}
