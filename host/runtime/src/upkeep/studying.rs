//! Gives the words that were read their vectors, after any change to the set of them.

use rayon::prelude::*;
use wug_core::Method;

use super::Learners;
use crate::lexicon::Studied;
use crate::study::{Member, Misfit, study};
use crate::{Entry, Error, Learner, Lexicon, Result, Space, progress};

/// The network reads every word of a lexicon that costs it no more than so many sentences.
const NETWORK_BUDGET: usize = 16_000;

/// A word's guesses cost about as much as so many sentences.
const WORD_COST: usize = 5;

/// What came of studying a lexicon.
#[derive(Default)]
pub(crate) struct Findings {
    /// The known words that its sentences use in another sense.
    pub misfits: Vec<Misfit>,
    /// The words that were removed, since their sentences said nothing of them.
    pub dropped: Vec<String>,
}

impl Lexicon {
    /// Learns all the words that were read from all of their sentences. `reader` is needed only if
    /// it has a masked model.
    pub(crate) fn study(&mut self, space: &Space, reader: Option<&Learner>) -> Result<Findings> {
        let was_read = |entry: &&Entry| entry.origin.from_text.is_some();
        let learners = Learners::new(space, self.entries().iter().filter(was_read));
        let learner_of = |entry: &Entry| {
            let reader = reader.filter(|reader| reader.has_masked_model_of(entry));
            let learner = reader.or_else(|| learners.of(entry).ok());
            learner.filter(|learner| learner.made(entry))
        };

        let mut findings = Findings::default();
        for method in [Method::Bag, Method::Wug] {
            let learner_of = |entry: &Entry| {
                (was_read(&entry) && entry.method == method).then(|| learner_of(entry))?
            };
            let by_position: Vec<Option<&Learner>> =
                self.entries().iter().map(learner_of).collect();
            if by_position.iter().any(Option::is_some) {
                findings.misfits = self.study_subjects(space, &by_position)?;
            }
        }
        let is_empty = |entry: &&Entry| {
            !entry.is_taught() && entry.origin.from_text.as_ref().is_some_and(|read| read.pending)
        };
        findings
            .dropped
            .extend(self.entries().iter().filter(is_empty).map(|entry| entry.word.clone()));
        self.retain(|entry| !is_empty(&entry));
        Ok(findings)
    }

    /// `learners` has one for each entry that is to be learned.
    fn study_subjects(
        &mut self,
        space: &Space,
        learners: &[Option<&Learner>],
    ) -> Result<Vec<Misfit>> {
        let entries = self.entries();
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.par_sort_unstable_by_key(|&position| &entries[position].word);
        let member = |&position: &usize| Member {
            entry: &entries[position],
            is_subject: learners[position].is_some(),
        };
        let members: Vec<Member<'_>> = order.iter().map(member).collect();
        let subjects =
            || members.iter().filter(|member| member.is_subject).map(|member| member.entry);

        let found = study(space, &members, subjects().all(|entry| entry.origin.spelling));
        let cost: usize =
            subjects().map(|entry| entry.origin.sentences.used().len() + WORD_COST).sum();
        let is_thorough = cost <= NETWORK_BUDGET || !found.stands_alone;
        let mut by_position = vec![None; entries.len()];
        for (position, studied) in order.into_iter().zip(found.words) {
            by_position[position] = studied;
        }

        let bar = progress::bar("learning", entries.len() as u64);
        let work = self.entries_to_study().par_iter_mut().zip(learners).zip(by_position);
        work.try_for_each(|((entry, learner), studied)| {
            bar.inc(1);
            learner.map_or(Ok(()), |learner| learner.finish(entry, studied, is_thorough))
        })?;
        Ok(found.other_senses)
    }
}

impl Learner {
    /// Makes `entry` what `studied` says, with what the network says if `is_thorough` or if it must.
    fn finish(&self, entry: &mut Entry, studied: Option<Studied>, is_thorough: bool) -> Result<()> {
        let origin = &entry.origin;
        let Some(from_text) = &origin.from_text else { return Ok(()) };
        let needs_network = is_thorough
            || from_text.thorough
            || studied.is_none()
            || origin.masked_model.is_some()
            || !origin.has_all_texts()
            || origin.sentences.most_texts() < origin.sentences.used().len();
        let had_network = origin.total.is_some();
        if !from_text.pending && from_text.studied == studied && had_network == needs_network {
            return Ok(());
        }

        let earlier = (needs_network || entry.is_taught()).then(|| entry.clone());
        entry.taught = None;
        if let Some(from_text) = &mut entry.origin.from_text {
            from_text.studied = studied;
            from_text.pending = false;
        }
        let Some(earlier) = earlier else {
            self.settle_by_study(entry);
            return Ok(());
        };
        if needs_network {
            let mut origin = std::mem::take(&mut entry.origin);
            origin.forms.push(entry.word.clone());
            match self.settle(origin, 0) {
                Ok(settled) => *entry = settled.entry,
                Err(cause) => {
                    *entry = earlier;
                    let is_silent = matches!(cause, Error::Core(wug_core::Error::NoContext));
                    return if is_silent { Ok(()) } else { Err(cause) };
                }
            }
        } else {
            self.settle_by_study(entry);
        }
        entry.inherit_teaching(&earlier);
        Ok(())
    }
}
