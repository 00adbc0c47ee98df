//! Makes an entry of a word's origin, under the methods whose evidence adds up: `wug` and `bag`.
//!
//! The entry is a function of the sentences that the origin holds, summed in the order of their
//! hashes. That is why the order in which they came, their repeats and merges cannot matter.
//! On its way here, an origin's `forms` are all of the word's spellings.

use wug_core::kernel::{add_scaled, dot, normalise, scale};
use wug_core::network::input::centred_direction;
use wug_core::{ModelId, NoLexicon, cosine};

use super::{Evidence, Guess, Learner};
use crate::lexicon::{Contribution, Origin, Sentences};
use crate::limits::EVIDENCE_SENTENCES;
use crate::{Entry, Lexicon, Passage, Result, require};

/// How many of a sentence's words are remembered when its text is not: those that its evidence
/// points at most, and so gives away in any case.
const OWN_ROWS_WITHOUT_TEXT: usize = 4;

/// The cosine from which two conclusions of one sum are taken to be by one network.
const SAME_CONCLUSION: f32 = 0.9995;

/// `bag` adds little to an induced vector, which holds much the same sum.
const BAG_SHARE: f32 = 0.25;

/// The rows whose lengths stand for the space's.
const TYPICAL_ROWS: usize = 64;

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

/// Puts the shortest spelling first. It is the base, if the base has been seen.
fn order(spellings: &mut Vec<String>) {
    spellings.sort_by(|a, b| a.len().cmp(&b.len()).then(a.cmp(b)));
    spellings.dedup();
}

impl Learner {
    /// An origin with no sentences yet, for a word that will take the place of `earlier`.
    pub(crate) fn new_origin<'a>(
        &self,
        spellings: Vec<String>,
        earlier: impl Iterator<Item = &'a Entry>,
    ) -> Origin {
        let learned = earlier.filter(|entry| !entry.is_bare());
        let bound = learned.map(|entry| entry.origin.sentences.most_texts).max();
        Origin {
            model: self.model,
            masked_model: self.masked_model,
            spelling: self.inflects(),
            center: self.options.center,
            forms: spellings,
            sentences: Sentences::new(self.sentences_kept.or(bound).unwrap_or(EVIDENCE_SENTENCES)),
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
        let evidence = Evidence::new(&entry.word, sum.clone(), entry.origin.spelling);
        self.ask_core(&evidence, 0, &|_| true)
            .is_ok_and(|again| cosine(&again.vector, entry.untaught_vector().0) >= SAME_CONCLUSION)
    }

    /// Adds what `entry` was learned from to `origin`. If other models made its evidence, its
    /// sentences are to be read again, so it is refused unless they were all kept.
    pub(crate) fn add_entry(&self, origin: &mut Origin, entry: &Entry) -> Result<()> {
        origin.forms.extend(entry.spellings().map(String::from));
        if entry.is_bare() {
            return Ok(());
        }
        let Origin { masked_model, sentences, .. } = &entry.origin;
        origin.merge(if entry.method != self.options.method {
            entry.to_read_again("method")?
        } else if !self.made(entry) {
            entry.to_read_again("network")?
        } else if *masked_model != origin.masked_model && !sentences.is_empty() {
            entry.to_read_again("choice of masked model")?
        } else {
            entry.origin.clone()
        });
        Ok(())
    }

    /// What some entries of one word were learned from, together, with their own settings.
    pub(crate) fn joint_origin(&self, entries: &[&Entry]) -> Result<Origin> {
        let learned = entries.iter().filter(|entry| !entry.is_bare());
        let heard = learned.clone().filter(|entry| !entry.origin.sentences.is_empty());
        let models = heard.map(|entry| entry.origin.masked_model.filter(|_| self.made(entry)));
        let mut origin = Origin {
            // Unless all agree, they are read again by the network alone.
            masked_model: models.reduce(|one, other| one.filter(|_| one == other)).flatten(),
            spelling: learned.clone().all(|entry| entry.origin.spelling),
            center: learned.clone().all(|entry| entry.origin.center),
            sentences: Sentences::new(0),
            ..Origin::default()
        };
        entries.iter().try_for_each(|entry| self.add_entry(&mut origin, entry))?;
        Ok(origin)
    }

    pub(crate) fn make_entry(&self, origin: Origin) -> Result<Entry> {
        Ok(self.entry_and_guesses(origin, 0)?.0)
    }

    /// [`Learner::make_entry`], except that a word that was read waits for the rest of its lexicon.
    pub(crate) fn make_entry_or_defer(&self, origin: Origin) -> Result<Entry> {
        let waits = origin.from_text.is_some() && origin.sentences.texts().next().is_some();
        if waits { Ok(self.pending(origin)) } else { self.make_entry(origin) }
    }

    /// An entry of a word that was read. It has no vector until the lexicon's are induced.
    pub(crate) fn pending(&self, mut origin: Origin) -> Entry {
        order(&mut origin.forms);
        origin.total = None;
        let from_text = origin.from_text.get_or_insert_default();
        from_text.induced = None;
        from_text.pending = true;
        let kept = || origin.sentences.held.iter().take(origin.sentences.most_texts);
        from_text.documents.retain(|(hash, _)| kept().any(|held| held.hash == *hash));
        self.entry_of(origin, vec![0.0; self.space.view().dimensions()])
    }

    fn entry_of(&self, mut origin: Origin, vector: Vec<f32>) -> Entry {
        origin.model = self.model;
        let word = origin.forms.remove(0);
        let method = self.options.method;
        Entry { word, method, sentences: origin.count(), vector, origin, ..Entry::default() }
    }

    /// The entry that `origin` makes, with at most so many guesses.
    pub(super) fn entry_and_guesses(
        &self,
        mut origin: Origin,
        guesses: usize,
    ) -> Result<(Entry, Vec<Guess>)> {
        order(&mut origin.forms);
        self.read_held(&mut origin)?;
        let inherited = origin.pool(self.space.view().dimensions());
        let mut sum = inherited.sum.clone();
        let own = origin.sentences.used().iter().filter(|held| !inherited.has(held.hash));
        own.flat_map(|held| &held.contribution).for_each(|one| sum.add(1, &one.evidence));
        let evidence = Evidence::of(&self.space, &origin.forms[0], &origin, sum)?;
        let conclusion = self.conclude(&evidence, guesses)?;
        let mut vector = conclusion.vector;
        if let Some(induced) = origin.induced() {
            normalise(&mut vector);
            scale(&mut vector, self.share_beside_induced(evidence.sum.sentences));
            add_scaled(&mut vector, 1.0, &induced.meaning());
            self.give_typical_length(&mut vector);
        }
        // Under `bag` the vector is the sum.
        origin.total = self.runs_network().then_some(evidence.sum);
        origin.sentences.trim();
        let entry = Entry { confidence: conclusion.confidence, ..self.entry_of(origin, vector) };
        Ok((entry, conclusion.guesses))
    }

    /// Gives a contribution to each of the sentences in use that has only its text.
    fn read_held(&self, Origin { sentences, forms, .. }: &mut Origin) -> Result<()> {
        // Older files have a masked model's part in the evidence, and no predictions.
        let is_old = |old: &Contribution| self.uses_masked_model() && old.predictions.is_empty();
        let mut places = Vec::new();
        let mut passages = Vec::new();
        for held in sentences.held.iter_mut().take(EVIDENCE_SENTENCES) {
            if let Some(text) = &held.text
                && held.contribution.as_ref().is_none_or(is_old)
            {
                passages.push(Passage::in_any_form(&self.space, &NoLexicon, forms, text)?);
                places.push(&mut held.contribution);
            }
        }
        let contributions = self.contributions(&Lexicon::default(), &forms[0], &mut passages)?;
        places.into_iter().zip(contributions).for_each(|(place, found)| *place = found);

        // A list of all of a sentence's words would be much like its text.
        let kept = if self.runs_network() { OWN_ROWS_WITHOUT_TEXT } else { 0 };
        let textless = sentences.held.iter_mut().skip(sentences.most_texts);
        for Contribution { evidence, own_rows, .. } in textless.flat_map(|it| &mut it.contribution)
        {
            let mut direction = vec![0.0; evidence.len()];
            let mut scored = Vec::from_iter(own_rows.iter().map(|&row| {
                centred_direction(self.space.view(), row, &mut direction);
                (dot(&direction, evidence), row)
            }));
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            *own_rows = scored.into_iter().take(kept).map(|(_, row)| row).collect();
            own_rows.sort_unstable();
        }
        Ok(())
    }

    /// The weight of this learner's own vector beside an induced one, which gains more from each
    /// further sentence.
    pub(crate) fn share_beside_induced(&self, sentences: u64) -> f32 {
        let share = if self.runs_network() { 1.0 } else { BAG_SHARE };
        share * (0.4 + 0.9 / (sentences.max(1) as f32).sqrt())
    }

    pub(crate) fn give_typical_length(&self, vector: &mut [f32]) {
        let norms = self.space.view().inverse_norms();
        let sample = norms.iter().step_by(norms.len().div_ceil(TYPICAL_ROWS));
        let mean = sample.clone().sum::<f32>() / sample.len() as f32;
        normalise(vector);
        scale(vector, if mean > 0.0 { mean.recip() } else { 1.0 });
    }
}
