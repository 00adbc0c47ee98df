//! Gives the words that were read their vectors, after any change to the set of them.

use rayon::prelude::*;
use wug_core::Method;

use super::Learners;
use crate::induction::{InducedWord, OtherSense, induce};
use crate::lexicon::Sentences;
use crate::{Entry, Error, Learner, Lexicon, Result, Space, progress};

/// The sentences of each word that a masked model reads.
const MASKED_SENTENCES: usize = 4;

/// What came of learning a lexicon's words together.
#[derive(Default)]
pub(crate) struct Remarks {
    /// The known words that its sentences use in another sense.
    pub other_senses: Vec<OtherSense>,
    /// The words that were removed, since their sentences said nothing of them.
    pub dropped: Vec<String>,
}

impl Lexicon {
    /// Learns all the words that were read from all of their sentences. `reader` is needed only if
    /// it has a masked model.
    pub(crate) fn induce_read_words(
        &mut self,
        space: &Space,
        reader: Option<&Learner>,
    ) -> Result<Remarks> {
        let was_read = |entry: &&Entry| entry.origin.from_text.is_some();
        let learners = Learners::new(space, self.entries().iter().filter(was_read));
        let mut remarks = Remarks::default();
        for method in [Method::Bag, Method::Wug] {
            let learner_of = |entry| {
                let entry =
                    Some(entry).filter(|entry| was_read(entry) && entry.method == method)?;
                let reader = reader.filter(|reader| reader.has_masked_model_of(entry));
                reader.or_else(|| learners.of(entry).ok()).filter(|learner| learner.made(entry))
            };
            let learners: Vec<Option<&Learner>> = self.entries().iter().map(learner_of).collect();
            if learners.iter().all(Option::is_none) {
                continue;
            }
            let induced = induce(space, self.entries(), &learners)?;
            remarks.other_senses = induced.other_senses;
            let bar = progress::bar("finishing", learners.len() as u64);
            let work = self.entries_to_induce().par_iter_mut().zip(learners).zip(induced.words);
            work.try_for_each(|((entry, learner), word)| {
                bar.inc(1);
                learner.map_or(Ok(()), |learner| learner.finish(entry, word))
            })?;
        }
        let is_empty = |entry: &&Entry| {
            !entry.is_taught() && entry.origin.from_text.as_ref().is_some_and(|read| read.pending)
        };
        let empty = self.entries().iter().filter(is_empty);
        remarks.dropped = empty.map(|entry| entry.word.clone()).collect();
        self.retain(|entry| !is_empty(&entry));
        Ok(remarks)
    }
}

impl Learner {
    /// Makes `entry` what `word` says, with the evidence of its sentences if that has to be kept.
    fn finish(&self, entry: &mut Entry, word: Option<InducedWord>) -> Result<()> {
        let (induced, shift) = word.map(|word| (word.induced, word.shift)).unzip();
        let keeps_evidence = induced.is_none() || entry.origin.keeps_evidence();
        let earlier = (keeps_evidence || entry.is_taught()).then(|| entry.clone());
        let Some(from_text) = &mut entry.origin.from_text else { return Ok(()) };
        let had_evidence = entry.origin.total.is_some();
        if !from_text.pending && from_text.induced == induced && had_evidence == keeps_evidence {
            return Ok(());
        }
        from_text.induced = induced;
        from_text.pending = false;
        entry.taught = None;

        if !keeps_evidence {
            self.make_induced(entry, shift.flatten().as_deref());
        } else if let Err(cause) = self.conclude_from_evidence(entry) {
            earlier.into_iter().for_each(|earlier| *entry = earlier);
            let is_silent = matches!(cause, Error::Core(wug_core::Error::NoContext));
            return if is_silent { Ok(()) } else { Err(cause) };
        }
        earlier.iter().for_each(|earlier| entry.inherit_teaching(earlier));
        Ok(())
    }

    fn conclude_from_evidence(&self, entry: &mut Entry) -> Result<()> {
        let mut origin = std::mem::take(&mut entry.origin);
        origin.forms.push(entry.word.clone());
        if origin.masked_model.is_none() || !origin.has_all_texts() {
            *entry = self.make_entry(origin, 0)?.entry;
            return Ok(());
        }
        let none = Sentences::new(origin.sentences.most_texts());
        let all = std::mem::replace(&mut origin.sentences, none);
        for held in all.held().iter().take(MASKED_SENTENCES) {
            let text = held.text.as_deref().unwrap_or_default();
            origin.sentences.hear(held.hash, text, held.contribution.clone());
        }
        *entry = self.make_entry(origin, 0)?.entry;
        entry.origin.sentences.merge(all);
        entry.origin.sentences.trim();
        entry.sentences = entry.origin.count();
        Ok(())
    }
}
