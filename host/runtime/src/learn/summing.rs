//! Makes an entry of a word's origin, under the methods whose evidence adds up.
//!
//! The entry is a function of the sentences that the origin holds, summed in the order of their
//! hashes. That is why the order in which they came, their repeats and merges cannot matter.
//! On its way here, an origin's `forms` are all of the word's spellings.

use wug_core::kernel::dot;
use wug_core::network::input::centred_direction;
use wug_core::{ModelId, NoLexicon, WordState, cosine};

use super::conclusion::Question;
use super::{Guess, Handling, Learner, Summed, context_for};
use crate::error::require;
use crate::lexicon::{Contribution, Origin, Pooled, Sentences, Sum};
use crate::{Entry, Result, limits};

/// How many of a sentence's words are remembered when its text is not: those that its evidence
/// points at most, and so gives away in any case.
const OWN_ROWS_WITHOUT_TEXT: usize = 4;

/// The cosine from which two conclusions of one sum are taken to be by one network.
const SAME_CONCLUSION: f32 = 0.9995;

pub(crate) struct Made {
    pub entry: Entry,
    pub guesses: Vec<Guess>,
}

impl Entry {
    /// Its origin without the evidence that another `maker` found, unless that would lose any.
    pub(super) fn to_read_again(&self, maker: &str) -> Result<Origin> {
        require!(
            self.origin.has_all_texts(),
            WrongModel,
            "\"{}\" was learned with another {maker}, and too few of its sentences were kept to \
             learn it again: use that one, or forget the word",
            self.word
        );
        let mut origin = self.origin.clone();
        origin.sentences.drop_contributions();
        Ok(origin)
    }
}

impl Learner {
    /// Whether this learner takes an inflection for its base.
    pub(crate) fn inflects(&self) -> bool {
        matches!(self.handling, Handling::Network) && self.options.spelling
    }

    /// An origin with no sentences yet, for a word that will take the place of `earlier`.
    pub(crate) fn new_origin<'a>(
        &self,
        spellings: Vec<String>,
        earlier: impl Iterator<Item = &'a Entry>,
    ) -> Origin {
        let own_bound = earlier
            .filter(|entry| !entry.is_bare())
            .map(|entry| entry.origin.sentences.most_texts())
            .max();
        let most_texts = self.sentences_kept.or(own_bound).unwrap_or(limits::EVIDENCE_SENTENCES);
        Origin {
            model: self.model,
            masked_model: self.masked_model,
            spelling: self.inflects(),
            center: self.options.center,
            forms: spellings,
            sentences: Sentences::new(most_texts),
            ..Origin::default()
        }
    }

    /// Whether the evidence of `entry` is by this learner's method, space and network.
    pub(crate) fn made(&self, entry: &Entry) -> bool {
        if entry.origin.model != ModelId::UNRECORDED || entry.method != self.options.method {
            return entry.origin.model == self.model;
        }
        // No model was recorded, but only the same one concludes the same vector from the sum.
        let Some(sum) = entry.origin.sum() else { return true };
        let state = WordState::resume(self.model, sum.sentences, sum.evidence.clone());
        let summed = Summed::new(&entry.word, state, entry.origin.spelling);
        self.ask_network(&Question::untaught(&summed), 0, &|_| true)
            .is_ok_and(|again| cosine(&again.vector, entry.untaught_vector()) >= SAME_CONCLUSION)
    }

    /// Adds what `entry` was learned from to `origin`. If other models made its evidence, its
    /// sentences are to be read again, so it is refused unless they were all kept.
    pub(crate) fn add_entry(&self, origin: &mut Origin, entry: &Entry) -> Result<()> {
        if entry.is_bare() {
            origin.forms.extend(entry.spellings().map(String::from));
            return Ok(());
        }
        let Origin { masked_model, sentences, .. } = &entry.origin;
        let mut added = if entry.method != self.options.method {
            entry.to_read_again("method")?
        } else if !self.made(entry) {
            entry.to_read_again("network")?
        } else if *masked_model != origin.masked_model && !sentences.is_empty() {
            entry.to_read_again("choice of masked model")?
        } else {
            entry.origin.clone()
        };
        added.forms.push(entry.word.clone());
        origin.merge(added);
        Ok(())
    }

    /// The entry of a word that has heard `origin`'s sentences on top of those of `earlier`.
    pub(crate) fn refine<'a>(
        &self,
        mut origin: Origin,
        earlier: impl Iterator<Item = &'a Entry>,
        guesses: usize,
    ) -> Result<Made> {
        let most_texts = origin.sentences.most_texts();
        for entry in earlier {
            self.add_entry(&mut origin, entry)?;
        }
        origin.sentences.set_most_texts(most_texts);
        self.make_entry(origin, guesses)
    }

    /// `entry`, once this learner's masked model has read the sentences that it kept.
    pub(crate) fn make_entry_again(&self, entry: &Entry) -> Result<Entry> {
        let mut origin = entry.origin.clone();
        if !self.made(entry) {
            require!(origin.has_all_texts(), WrongModel, "another network learned it");
        }
        for held in origin.sentences.held_mut() {
            held.contribution.take_if(|_| held.text.is_some());
            // Two models' predictions are never pooled.
            let stale =
                held.contribution.as_mut().filter(|_| origin.masked_model != self.masked_model);
            stale.into_iter().for_each(|contribution| contribution.predictions.clear());
        }
        origin.masked_model = self.masked_model;
        origin.forms.push(entry.word.clone());
        Ok(self.make_entry(origin, 0)?.entry)
    }

    /// The entry that `origin` makes, with at most so many guesses.
    pub(crate) fn make_entry(&self, mut origin: Origin, guesses: usize) -> Result<Made> {
        origin.order_forms();
        origin.model = self.model;
        self.read_held(&mut origin)?;

        let Pooled { sum, covers, .. } = origin.pool(self.space.view().dimensions());
        let state = WordState::resume(self.model, sum.sentences, sum.evidence);
        let word = origin.forms.remove(0);
        let mut summed = Summed::new(&word, state, origin.spelling);
        for held in origin.sentences.used() {
            let Some(contribution) = &held.contribution else { continue };
            summed.note(contribution);
            if !covers.iter().any(|covered| covered.is_same(held.hash)) {
                summed.state.merge(&WordState::resume(self.model, 1, &contribution.evidence))?;
            }
        }

        let mut conclusion = self.conclude(&summed, guesses)?;
        let state = summed.state;
        if let Some(induced) = origin.induced() {
            self.add_induced(induced, state.sentences(), &mut conclusion.vector);
        }
        let total = Sum { sentences: state.sentences(), evidence: state.into_evidence() };
        // Under `bag` the vector is the sum.
        origin.total = matches!(self.handling, Handling::Network).then_some(total);
        origin.sentences.trim();
        let entry = Entry {
            word,
            method: self.options.method,
            sentences: origin.count(),
            vector: conclusion.vector,
            confidence: conclusion.confidence,
            origin,
            taught: None,
        };
        Ok(Made { entry, guesses: conclusion.guesses })
    }

    /// Gives a contribution to each of the sentences in use that has only its text.
    fn read_held(&self, origin: &mut Origin) -> Result<()> {
        let mut places = Vec::new();
        let mut passages = Vec::new();
        for (place, held) in origin.sentences.used().iter().enumerate() {
            // Older files have a masked model's part in the evidence, and no predictions.
            let is_old =
                |old: &Contribution| self.uses_masked_model() && old.predictions.is_empty();
            if let Some(text) = &held.text
                && held.contribution.as_ref().is_none_or(is_old)
            {
                places.push(place);
                passages.push(context_for(&self.space, &NoLexicon, &origin.forms, text)?);
            }
        }
        let contributions = self.contributions(&NoLexicon, &origin.forms[0], &mut passages)?;

        let most_texts = origin.sentences.most_texts();
        let used = origin.sentences.used_mut();
        for (place, contribution) in places.into_iter().zip(contributions) {
            used[place].contribution = contribution;
        }
        for held in used.iter_mut().skip(most_texts) {
            held.contribution
                .iter_mut()
                .for_each(|contribution| self.narrow_own_rows(contribution));
        }
        Ok(())
    }

    /// A list of all of a sentence's words would be much like its text.
    fn narrow_own_rows(&self, contribution: &mut Contribution) {
        let kept = if let Handling::Network = self.handling { OWN_ROWS_WITHOUT_TEXT } else { 0 };
        if contribution.own_rows.len() <= kept {
            return;
        }
        let mut direction = vec![0.0; contribution.evidence.len()];
        let mut scored = Vec::new();
        for &row in &contribution.own_rows {
            centred_direction(self.space.view(), row, &mut direction);
            scored.push((dot(&direction, &contribution.evidence), row));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        contribution.own_rows = scored.into_iter().take(kept).map(|(_, row)| row).collect();
        contribution.own_rows.sort_unstable();
    }
}
