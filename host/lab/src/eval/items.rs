//! A benchmark's words, and the two protocols for learning them: one-shot and incremental.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use wug_core::NoLexicon;
use wug_runtime::{Error, Learner, Lexicon, Method, Passage, Result, Space, progress};

use super::EvalOptions;
use super::candidate::{Attempt, Candidate};

/// A word and its sentences. A chimera has no word, and an item with no sentences is skipped.
#[derive(Clone)]
pub(crate) struct Item {
    pub word: String,
    /// The word, or a chimera's id.
    pub name: String,
    pub passages: Vec<Passage>,
}

impl Item {
    /// Reads sentences separated by `@@`.
    pub fn new(space: &Space, name: &str, word: String, sentences: &str) -> Result<Self, String> {
        let sentences = sentences.split("@@").map(str::trim).filter(|text| !text.is_empty());
        let passages = sentences.map(|sentence| Passage::new(space, &NoLexicon, &word, sentence));
        let passages = passages.collect::<Result<_>>().map_err(|cause| cause.to_string())?;
        Ok(Self { word, name: name.into(), passages })
    }

    /// Learns the word, with the words of `lexicon` as context.
    ///
    /// An item's random draws depend on its `index` and the `run` alone, so that whatever differs
    /// between a one-shot run and a shuffle is the effect of the words learned before.
    fn learn(
        &self,
        candidate: &Candidate,
        lexicon: &Lexicon,
        run: u64,
        index: usize,
    ) -> Result<Option<Attempt>> {
        let mut passages = self.passages.clone();
        if !lexicon.entries().is_empty() {
            for Passage { text, tokens, .. } in &mut passages {
                for token in tokens.iter_mut().filter(|token| !token.is_slot()) {
                    token.set_learned(lexicon.position(&text[token.span()]));
                }
            }
        }
        let random = &mut candidate.learner.random(run << 32 | index as u64);
        candidate.learn(&self.name, &self.word, &mut passages, lexicon, random)
    }
}

/// The sentences that have been through a learner, so that each CWI and each pass of a language
/// model is computed once, however many items, files and methods share the sentence.
#[derive(Default)]
pub(crate) struct Prepared(HashMap<(String, String), Passage>);

impl Prepared {
    /// Does for the sentences of `items` whatever `learner` needs and has not been done.
    fn update(&mut self, learner: &Learner, items: &mut [Item]) -> Result<()> {
        let key = |word: &str, passage: &Passage| (word.to_owned(), passage.text.clone());
        let mut distinct = HashMap::default();
        for Item { word, passages, .. } in &*items {
            for passage in passages {
                let key = key(word, passage);
                let kept = self.0.get(&key).unwrap_or(passage);
                distinct.entry(key).or_insert_with(|| [kept.clone()]);
            }
        }
        // In order, so that a model's batches are the same each time.
        let mut distinct = Vec::from_iter(distinct);
        distinct.sort_unstable_by(|a, b| a.0.cmp(&b.0));

        learner.guess_together(distinct.iter_mut().map(|(key, one)| (&*key.0, &mut one[..])))?;
        let bar = progress::bar("reading", distinct.len() as u64);
        distinct.par_iter_mut().try_for_each(|((word, _), one)| {
            bar.inc(1);
            learner.prepare(word, one)
        })?;
        self.0.extend(distinct.into_iter().map(|(key, [passage])| (key, passage)));
        for Item { word, passages, .. } in items {
            passages.iter_mut().for_each(|passage| *passage = self.0[&key(word, passage)].clone());
        }
        Ok(())
    }
}

/// The items that were learned, each with its vector, in the order of learning.
pub(super) type Run = Vec<(usize, Vec<f32>)>;

/// Learns `items` once for each seed or shuffle that `options` ask for.
pub(super) fn learn(
    candidate: &Candidate,
    items: &mut [Item],
    options: &EvalOptions,
    prepared: &mut Prepared,
) -> Result<Vec<Run>> {
    let learner = &candidate.learner;
    prepared.update(learner, items)?;
    let items = &*items;
    let mut lexicon = match &options.lexicon {
        Some(lexicon) => lexicon.in_space(learner.space())?.into_owned(),
        None => Lexicon::new(learner.space()),
    };
    let words: HashSet<&str> = items.iter().map(|item| item.word.as_str()).collect();
    lexicon.retain(|entry| !words.contains(entry.word.as_str()));

    if let Some(shuffles) = options.shuffles {
        let in_turn = |run| learn_in_turn(candidate, items, lexicon.clone(), run as u64);
        return (0..shuffles).into_par_iter().map(in_turn).collect();
    }
    let one_shot = |run: usize| {
        let alone = |(index, item): (usize, &Item)| {
            let attempt = item.learn(candidate, &lexicon, run as u64, index)?;
            Ok(attempt.map(|attempt| (index, attempt.vector)))
        };
        items.par_iter().enumerate().map(alone).filter_map(Result::transpose).collect()
    };
    let seeds = options.seeds.filter(|_| candidate.method().is_none_or(Method::draws_at_random));
    (0..seeds.unwrap_or(1)).map(one_shot).collect()
}

fn learn_in_turn(
    candidate: &Candidate,
    items: &[Item],
    mut lexicon: Lexicon,
    shuffle: u64,
) -> Result<Run> {
    let mut order = Vec::from_iter(0..items.len());
    let mut run = Run::new();
    candidate.learner.random(!shuffle).shuffle(&mut order);
    for index in order {
        match items[index].learn(candidate, &lexicon, shuffle, index) {
            Ok(Some(Attempt { vector, inferred })) => {
                run.push((index, vector));
                inferred.into_iter().for_each(|inferred| inferred.store(&mut lexicon));
                if items[index].word.is_empty() {
                    // Nothing can name a chimera, so all that lasts of it is in the overlay.
                    lexicon.retain(|entry| !entry.word.is_empty());
                }
            }
            Ok(None) => {}
            // The snowball at its worst. A zero vector ranks last, where skipping would flatter.
            Err(Error::Core(wug_core::Error::Diverged)) => {
                run.push((index, vec![0.0; lexicon.dimensions()]));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(run)
}
