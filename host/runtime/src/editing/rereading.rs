//! Has a masked model read a lexicon's words again, and makes those fit for a device.

use rayon::prelude::*;
use serde::Serialize;
use wug_core::Method;

use super::Learners;
use crate::error::require;
use crate::lexicon::Revision;
use crate::{Entry, Error, Learner, Lexicon, Result, Space, progress};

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
        let read = |entry| {
            bar.inc(1);
            match self.read_again(lexicon, entry) {
                Err(Error::NoContext(_) | Error::NoSlot(_) | Error::WrongModel(_)) => Ok(None),
                Err(Error::Core(wug_core::Error::NoContext)) => Ok(None),
                read => read,
            }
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

    fn read_again(&self, lexicon: &Lexicon, entry: &Entry) -> Result<Option<Entry>> {
        let texts: Vec<&str> = entry.kept_sentences().collect();
        if texts.is_empty() {
            return Ok(None);
        }
        if entry.method == Method::Wug && self.options().method == Method::Wug {
            return self.make_entry_again(entry).map(Some);
        }
        if (texts.len() as u64) < entry.sentences || !entry.forms().is_empty() {
            return Ok(None);
        }
        let mut alone = Lexicon::for_coordinates(lexicon.fingerprint(), lexicon.dimensions());
        let learner = self.clone().with_sentences_kept(entry.origin.sentences.most_texts());
        let word = learner.learn_in(&mut alone, &entry.word, &texts)?.word;
        Ok(alone.get(&word).cloned())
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
            let learner = learners.of(entry)?;
            let Some(summed) = learner.stored_sum(entry)? else { return Ok(entry.clone()) };
            let mut summary = entry.summary();
            summary.model = entry.origin.model;
            summary.evidence = Some(learner.imitating_evidence(summed)?);
            Ok(Entry::from_summary(summary))
        };
        let entries = self.entries().par_iter().filter(|entry| entry.is_predicted()).map(imitate);
        let mut lexicon = self.clone();
        entries.collect::<Result<Vec<_>>>()?.into_iter().for_each(|entry| lexicon.insert(entry));
        Ok(lexicon)
    }
}
