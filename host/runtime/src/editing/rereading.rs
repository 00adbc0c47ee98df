//! Has a masked model read a lexicon's words again, and makes those fit for a device.

use rayon::prelude::*;
use serde::Serialize;
use wug_core::Method;
use wug_core::network::guesses::GUESSES;

use super::Learners;
use crate::learn::Evidence;
use crate::lexicon::Revision;
use crate::{Entry, Error, Learner, Lexicon, Result, Space, Summary, progress, require};

/// The steps towards a masked model's guesses, and the first one's size for one sentence. They
/// shrink to nothing.
const STEPS: usize = 200;
const RATE: f32 = 8.0;

/// What came of reading a lexicon again.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reread {
    /// The words that the model read.
    pub words: Vec<String>,
    /// Those that are as they were, for want of their sentences.
    pub unread: Vec<String>,
}

impl Learner {
    /// Learns each word of `lexicon` again from its kept sentences, with this learner's masked model.
    ///
    /// What was taught stays, as does the evidence of sentences that were not kept. A word of
    /// another method is learned afresh, and so only if all of its sentences were kept.
    ///
    /// ```no_run
    /// # use wug_runtime::{Learner, Lexicon, MaskedModel, Method, Options, Space};
    /// let space = Space::built_in()?;
    /// let model = MaskedModel::open("FacebookAI/roberta-base")?;
    /// let learner = Learner::new(&space, Options::new(Method::Wug))?.with_masked_model(&model);
    /// Lexicon::update("words.lex", &space, |lexicon| learner.reread(lexicon))?;
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn reread(&self, lexicon: &mut Lexicon) -> Result<Reread> {
        require!(self.uses_masked_model(), BadOption, "reading again needs a masked model");
        lexicon.bring_into(self.space())?;
        let bar = progress::bar("reading", lexicon.entries().len() as u64);
        let read = |entry| match self.read_again(entry).inspect(|_| bar.inc(1)) {
            Err(Error::NoContext(_) | Error::NoSlot(_)) => Ok(None),
            Err(Error::Core(wug_core::Error::NoContext)) => Ok(None),
            read => read,
        };
        let entries = lexicon.entries().par_iter().map(read).collect::<Result<Vec<_>>>()?;

        let mut reread = Reread::default();
        let mut revisions = Vec::new();
        for ((position, old), new) in (0..).zip(lexicon.entries()).zip(entries) {
            let list = if new.is_some() { &mut reread.words } else { &mut reread.unread };
            list.extend((!old.is_bare()).then(|| old.word.clone()));
            revisions.extend(new.map(|entry| Revision { entry, replaces: vec![position] }));
        }
        lexicon.revise(revisions);
        lexicon.honour_teaching(self.space())?;
        Ok(reread)
    }

    fn read_again(&self, entry: &Entry) -> Result<Option<Entry>> {
        let kept = entry.kept_sentences().count() as u64;
        if entry.method != Method::Wug || self.options.method != Method::Wug {
            let is_whole = kept >= entry.sentences.max(1) && entry.forms().is_empty();
            let alone = &mut Lexicon::new(&self.space);
            return is_whole.then(|| self.learn_afresh(alone, entry)).transpose();
        } else if kept == 0 || !self.made(entry) && !entry.origin.has_all_texts() {
            return Ok(None);
        }
        let mut origin = entry.origin.clone();
        for held in &mut origin.sentences.held {
            held.contribution.take_if(|_| held.text.is_some());
            // Two models' predictions are never pooled.
            if origin.masked_model != self.masked_model {
                held.contribution.iter_mut().for_each(|stale| stale.predictions.clear());
            }
        }
        origin.masked_model = self.masked_model;
        origin.forms.push(entry.word.clone());
        self.make_entry(origin).map(Some)
    }

    /// The entry that the kept sentences of `old` make in `context`, where it is stored.
    pub(super) fn learn_afresh(&self, context: &mut Lexicon, old: &Entry) -> Result<Entry> {
        let learner = self.clone().with_sentences_kept(old.origin.sentences.most_texts);
        let learned =
            learner.learn_in(context, &old.word, &Vec::from_iter(old.kept_sentences()))?;
        Ok(context.get(&learned.word).unwrap_or(old).clone())
    }
}

impl Lexicon {
    /// The words as a device should be given them.
    ///
    /// A device learns again by itself whatever a masked model read. Here such a word keeps its
    /// vector, and has evidence from which the device's own network makes the model's guesses.
    pub fn for_device(&self, space: &Space) -> Result<Self> {
        self.check(space)?;
        let learners = Learners::new(space, self.entries().iter().filter(|one| one.is_predicted()));
        let imitate = |entry: &Entry| {
            let Some(sum) = entry.origin.sum() else { return Ok(entry.clone()) };
            let evidence = Evidence::of(space, &entry.word, &entry.origin, sum.clone())?;
            let evidence = Some(imitation(learners.of(entry)?, evidence)?);
            let model = entry.origin.model;
            Ok(Entry::from_summary(Summary { model, evidence, ..entry.summary() }))
        };
        let entries = self.entries().par_iter().filter(|entry| entry.is_predicted()).map(imitate);
        let mut lexicon = self.clone();
        entries.collect::<Result<Vec<_>>>()?.into_iter().for_each(|entry| lexicon.insert(entry));
        Ok(lexicon)
    }
}

/// Moves `evidence` down the cross-entropy between its guesses with a masked model and without.
fn imitation(learner: &Learner, mut evidence: Evidence<'_>) -> Result<Vec<f32>> {
    let view = learner.space.view();
    let mixed = learner.conclude(&evidence, GUESSES)?.guesses;
    let mut wanted: Vec<(u32, f32)> =
        mixed.iter().filter_map(|one| Some((view.find(&one.word)?, one.probability))).collect();
    // No evidence brings up a word that the network never guesses.
    let is_wanted = |row| wanted.iter().any(|&(own, _)| own == row);
    let possible = learner.ask_core(&evidence, GUESSES, &is_wanted)?.guesses;
    wanted.retain(|&(row, share)| share > 0.0 && possible.iter().any(|guess| guess.row == row));

    for step in (1..=STEPS).rev().filter(|_| !wanted.is_empty()) {
        let rate = RATE * (evidence.sum.sentences as f32).sqrt() * step as f32 / STEPS as f32;
        let guessed = learner.ask_core(&evidence, GUESSES, &|_| true)?.guesses;
        let unwanted = guessed.iter().map(|guess| (guess.row, -guess.probability));
        for (row, share) in wanted.iter().copied().chain(unwanted) {
            let weight = rate * share * view.inverse_norms()[row as usize];
            view.meaning().add(row, weight, &mut evidence.sum.evidence);
        }
    }
    Ok(evidence.sum.evidence)
}
