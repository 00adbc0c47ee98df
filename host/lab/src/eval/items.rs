//! A benchmark's words, and the two protocols for learning them: one-shot and incremental.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use wug_core::NoLexicon;
use wug_runtime::{Error, Inferred, Learner, Lexicon, Passage, Result, Space, progress};

use super::EvalOptions;

/// A word and its sentences. A chimera has no word, and an item with no sentences is skipped.
#[derive(Clone)]
pub(crate) struct Item {
    pub word: String,
    pub passages: Vec<Passage>,
}

impl Item {
    /// Reads sentences separated by `@@`.
    pub fn new(space: &Space, word: String, sentences: &str) -> Result<Self, String> {
        let sentences = sentences.split("@@").map(str::trim).filter(|text| !text.is_empty());
        let passages = sentences.map(|sentence| Passage::new(space, &NoLexicon, &word, sentence));
        let passages = passages.collect::<Result<_>>().map_err(|cause| cause.to_string())?;
        Ok(Self { word, passages })
    }

    /// Learns the word, with the words of `lexicon` as context.
    ///
    /// An item's random draws depend on its `index` alone, so that whatever differs between a
    /// one-shot run and a shuffle is the effect of the words learned before.
    fn learn(&self, learner: &Learner, lexicon: &Lexicon, index: usize) -> Result<Inferred> {
        if self.passages.is_empty() {
            return Err(wug_core::Error::NoContext.into());
        }
        let mut passages = self.passages.clone();
        if !lexicon.entries().is_empty() {
            for Passage { text, tokens, .. } in &mut passages {
                for token in tokens.iter_mut().filter(|token| !token.is_slot()) {
                    token.set_learned(lexicon.position(&text[token.span()]));
                }
            }
        }
        learner.infer(&self.word, &mut passages, lexicon, &mut learner.random(index as u64))
    }
}

/// `None` in place of an error that only means this item cannot be learned.
pub(crate) fn unless_unlearnable<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Core(wug_core::Error::NoContext | wug_core::Error::NoSlot)) => Ok(None),
        result => result.map(Some),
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
        let mut taken = HashSet::default();
        let mut distinct = Vec::new();
        for Item { word, passages } in &*items {
            let fresh = passages.iter().filter(|passage| taken.insert(key(word, passage)));
            let kept =
                |passage| self.0.remove(&key(word, passage)).unwrap_or_else(|| passage.clone());
            distinct.push(Item { word: word.clone(), passages: fresh.map(kept).collect() });
        }
        learner
            .guess_together(distinct.iter_mut().map(|item| (&*item.word, &mut *item.passages)))?;
        let bar = progress::bar("reading", distinct.len() as u64);
        distinct.par_iter_mut().try_for_each(|item| {
            bar.inc(1);
            learner.prepare(&item.word, &mut item.passages)
        })?;
        for Item { word, passages } in distinct {
            self.0.extend(passages.into_iter().map(|passage| (key(&word, &passage), passage)));
        }
        for Item { word, passages } in items {
            passages.iter_mut().for_each(|passage| *passage = self.0[&key(word, passage)].clone());
        }
        Ok(())
    }
}

/// The items that were learned, each with its vector, in the order of learning.
pub(super) type Run = Vec<(usize, Vec<f32>)>;

/// Learns `items` one-shot, or once for each shuffle that `options` ask for.
pub(super) fn learn(
    learner: &Learner,
    items: &mut [Item],
    options: &EvalOptions,
    prepared: &mut Prepared,
) -> Result<Vec<Run>> {
    prepared.update(learner, items)?;
    let items = &*items;
    let mut lexicon = match &options.lexicon {
        Some(lexicon) => lexicon.in_space(learner.space())?.into_owned(),
        None => Lexicon::new(learner.space()),
    };
    let words: HashSet<&str> = items.iter().map(|item| item.word.as_str()).collect();
    lexicon.retain(|entry| !words.contains(entry.word.as_str()));
    let Some(shuffles) = options.shuffles else {
        let alone = |(index, item): (usize, &Item)| {
            let inferred = item.learn(learner, &lexicon, index);
            Ok(unless_unlearnable(inferred)?.map(|inferred| (index, inferred.entry.vector)))
        };
        let run = items.par_iter().enumerate().map(alone).filter_map(Result::transpose);
        return Ok(vec![run.collect::<Result<_>>()?]);
    };
    let in_turn = |shuffle| learn_in_turn(learner, items, lexicon.clone(), shuffle as u64);
    (0..shuffles).into_par_iter().map(in_turn).collect()
}

fn learn_in_turn(
    learner: &Learner,
    items: &[Item],
    mut lexicon: Lexicon,
    shuffle: u64,
) -> Result<Run> {
    let mut order = Vec::from_iter(0..items.len());
    let mut run = Run::new();
    learner.random(!shuffle).shuffle(&mut order);
    for index in order {
        let item = &items[index];
        match unless_unlearnable(item.learn(learner, &lexicon, index)) {
            Ok(Some(inferred)) => {
                run.push((index, inferred.entry.vector.clone()));
                inferred.store(&mut lexicon);
                if item.word.is_empty() {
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
