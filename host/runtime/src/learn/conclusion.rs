//! From a word's summed evidence and its teaching to its guesses, its vector and its confidence.

use std::iter::once;

use wug_core::kernel::{normalise, scale};
use wug_core::learn::Among;
use wug_core::network::forms::KnownBase;
use wug_core::{Heard, Method, NoLexicon, Options, OwnWords, Teaching, Token};

use super::{Guess, Learner};
use crate::lexicon::{Contribution, Induced, Origin, Sum, needs_lexicon};
use crate::passage::Prediction;
use crate::terms::confidence;
use crate::{Entry, Error, Lexicon, Passage, Result, Space};

/// How many guesses a user is shown.
pub(super) const GUESSES: usize = 10;

/// The length of the evidence that an induced vector's guesses are drawn from.
const GUESSING_LENGTH: f32 = 40.0;

/// The longest chain of words, each the meaning of the one before, that is followed.
const CHAIN: usize = 4;

/// All that a word's conclusion follows from.
#[derive(Clone)]
pub(crate) struct Evidence<'a> {
    word: &'a str,
    pub sum: Sum,
    /// For each sentence, the rows of its own words, which are held back among the guesses.
    pub own_rows: Vec<Vec<u32>>,
    /// For each sentence that a masked model read, what it would put in the slot.
    pub predictions: Vec<Vec<Prediction>>,
    spelling: bool,
    /// Whether the word is taken for the known one that it is an inflection of.
    inflects: bool,
    /// Whether it was read in running text, whose guesses deserve less confidence.
    is_read: bool,
    pub teaching: Teaching<'a>,
    /// It may have words of the teaching's meanings.
    pub lexicon: &'a dyn wug_core::Lexicon,
}

impl<'a> Evidence<'a> {
    /// That of an untaught word, with nothing known of its sentences.
    pub fn new(word: &'a str, sum: Sum, spelling: bool) -> Self {
        Self {
            word,
            sum,
            own_rows: Vec::new(),
            predictions: Vec::new(),
            spelling,
            inflects: false,
            is_read: false,
            teaching: Teaching::NONE,
            lexicon: &NoLexicon,
        }
    }

    /// That of a word with this `origin`, whose sentences add up to `sum`.
    pub fn of(space: &Space, word: &'a str, origin: &Origin, sum: Sum) -> Result<Self> {
        let mut evidence = Self::new(word, sum, origin.spelling);
        evidence.is_read = origin.from_text.is_some();
        let spellings = Vec::from_iter(once(word).chain(origin.forms.iter().map(String::as_str)));
        for held in origin.sentences.used() {
            if let Some(contribution) = &held.contribution {
                evidence.note(contribution);
            } else if let Some(text) = &held.text {
                let rows = Passage::in_any_form(space, &NoLexicon, &spellings, text)?.rows();
                evidence.own_rows.extend((!rows.is_empty()).then_some(rows));
            }
        }
        Ok(evidence)
    }

    pub fn add(&mut self, contribution: &Contribution) {
        self.sum.add(1, &contribution.evidence);
        self.note(contribution);
    }

    fn note(&mut self, Contribution { own_rows, predictions, .. }: &Contribution) {
        self.own_rows.push(own_rows.clone());
        self.predictions.extend((!predictions.is_empty()).then(|| predictions.clone()));
    }
}

pub(crate) struct Conclusion<G = Guess> {
    pub vector: Vec<f32>,
    pub confidence: Option<f32>,
    pub guesses: Vec<G>,
}

impl Learner {
    /// Concludes with at most so many guesses. Asking for none may save a scan of the space.
    pub(crate) fn conclude(&self, evidence: &Evidence<'_>, guesses: usize) -> Result<Conclusion> {
        if evidence.sum.sentences == 0 {
            return Err(wug_core::Error::NoContext.into());
        } else if !evidence.sum.evidence.iter().all(|value| value.is_finite()) {
            return Err(wug_core::Error::Diverged.into());
        }
        let view = self.space.view();
        let inflects = self.runs_network()
            && evidence.spelling
            && evidence.teaching.is_empty()
            && KnownBase::of(view, evidence.word, &|row| !self.hidden.contains(&row)).is_some();
        if !inflects && !evidence.predictions.is_empty() {
            return self.conclude_mixed(evidence, guesses);
        }

        let evidence = &Evidence { inflects, ..evidence.clone() };
        let mut found = self.ask_core(evidence, guesses.max(evidence.is_read.into()), &|_| true)?;
        if let Some(first) = found.guesses.first().filter(|_| evidence.is_read) {
            let guess = view.word(first.row);
            let lowered =
                |sure| confidence::alone(evidence.word, guess, evidence.sum.sentences, sure);
            found.confidence = found.confidence.map(lowered);
        }
        let named = |one: &wug_core::Guess| Guess::new(view.word(one.row).into(), one.probability);
        let guesses = found.guesses.iter().map(named).collect();
        Ok(Conclusion { vector: found.vector, confidence: found.confidence, guesses })
    }

    /// What the core concludes, with no masked model, and so many guesses among the rows allowed.
    pub(crate) fn ask_core(
        &self,
        evidence: &Evidence<'_>,
        guesses: usize,
        allow: &dyn Fn(u32) -> bool,
    ) -> Result<Conclusion<wug_core::Guess>> {
        let Evidence { word, sum, own_rows, .. } = evidence;
        let mut options = self.options;
        options.spelling = evidence.spelling;
        let core = wug_core::Learner::new(self.space.view(), evidence.lexicon, options)?;

        let mut room = vec![0; own_rows.iter().map(Vec::len).sum()];
        let mut own_words = OwnWords::new(&mut room);
        for rows in own_rows {
            own_words.add_sentence(rows.iter().map(|&row| Token::known(row)));
        }
        let heard = Heard::new(word, &sum.evidence, sum.sentences, &own_words);
        let heard = heard.taught(evidence.teaching).inflecting(evidence.inflects);
        let is_shown = |row: &u32| !self.hidden.contains(row);
        let lookalikes = self.lookalikes.of(&self.space, options.spelling.then_some(word));
        let lookalikes = &mut lookalikes.filter(is_shown);
        let allow = &|row| allow(row) && is_shown(&row);
        let among = Among { lookalikes: Some(lookalikes), guesses: allow };

        let scratch = &mut vec![0.0; core.scratch_len(0)];
        let mut vector = vec![0.0; self.space.view().dimensions()];
        let guesses = &mut vec![wug_core::Guess::default(); guesses];
        let found = core.guess_among(&heard, among, scratch, &mut vector, guesses)?;
        Ok(Conclusion { vector, confidence: found.confidence, guesses: found.guesses.to_vec() })
    }

    /// What the stored evidence of `entry`, if it has any, comes to under `teaching`.
    pub(crate) fn conclude_entry(
        &self,
        entry: &Entry,
        teaching: Teaching<'_>,
        lexicon: &Lexicon,
    ) -> Result<Option<Conclusion>> {
        let Some(sum) = entry.origin.sum() else { return Ok(None) };
        let evidence = Evidence::of(&self.space, &entry.word, &entry.origin, sum.clone())?;
        self.conclude(&Evidence { teaching, lexicon, ..evidence }, GUESSES).map(Some)
    }

    /// The guesses that an induced vector points at, and how well they agree.
    pub(crate) fn conclude_induced(&self, word: &str, induced: &Induced) -> Result<Conclusion> {
        let mut evidence = induced.meaning();
        normalise(&mut evidence);
        scale(&mut evidence, GUESSING_LENGTH);
        self.conclude(&Evidence::new(word, Sum { sentences: 1, evidence }, false), GUESSES)
    }
}

impl Lexicon {
    /// Brings the taught words up to date, after a change to them or to the words of their meanings.
    pub(crate) fn honour_teaching(&mut self, space: &Space) -> Result<()> {
        for _ in 0..CHAIN {
            let is_due = |&position: &u32| {
                let taught = self.entry(position).taught.as_ref();
                taught.is_some_and(|taught| taught.stale || needs_lexicon(space, &taught.text))
            };
            let mut has_moved = false;
            for position in Vec::from_iter(self.taught_positions().filter(is_due)) {
                let conclusion = self.taught_conclusion(space, self.entry(position))?;
                let entry = &mut self.entries[position as usize];
                has_moved |= conclusion.vector != entry.vector;
                entry.vector = conclusion.vector;
                entry.confidence = conclusion.confidence;
                entry.taught.take_if(|taught| taught.text.is_empty());
                entry.taught.iter_mut().for_each(|taught| taught.stale = false);
            }
            if !has_moved {
                break;
            }
        }
        Ok(())
    }

    /// The guesses of a stored word. An untaught one has none without the `maker` of its evidence.
    pub(crate) fn stored_guesses(
        &self,
        space: &Space,
        entry: &Entry,
        maker: Option<&Learner>,
    ) -> Result<Vec<Guess>> {
        if entry.is_taught() {
            return Ok(self.taught_conclusion(space, entry)?.guesses);
        }
        let Some(maker) = maker.filter(|_| entry.method.adds_up()) else { return Ok(Vec::new()) };
        if let Some(conclusion) = maker.conclude_entry(entry, Teaching::NONE, self)? {
            return Ok(conclusion.guesses);
        }
        let Some(induced) = entry.origin.induced() else { return Ok(Vec::new()) };
        Ok(maker.conclude_induced(&entry.word, induced)?.guesses)
    }

    pub(crate) fn taught_conclusion(&self, space: &Space, entry: &Entry) -> Result<Conclusion> {
        let teaching = entry.teaching();
        let has_own_vector = entry.taught.as_ref().is_none_or(|taught| taught.untaught.is_some());
        let is_as_learned = teaching.is_empty() && has_own_vector;
        if teaching.meaning().is_none()
            && !is_as_learned
            && entry.method == Method::Wug
            && let Ok(learner) = Learner::new(space, Options::new(Method::Wug))
            && (!has_own_vector || learner.made(entry))
            && let Some(conclusion) = learner.conclude_entry(entry, teaching, self)?
        {
            return Ok(conclusion);
        }

        // Any other word is taught from its vector, which `bag` takes as it is.
        let (vector, confidence) = entry.untaught_vector();
        let sum = Sum { sentences: (!entry.is_bare()).into(), evidence: vector.clone() };
        let evidence =
            Evidence { teaching, lexicon: self, ..Evidence::new(&entry.word, sum, false) };
        let bag = Learner::new(space, Options::new(Method::Bag))?;
        let vector = match bag.ask_core(&evidence, 0, &|_| true) {
            // Once a word of its meaning is no longer known, its vector is all that is left.
            Err(Error::Core(wug_core::Error::UnknownMeaning)) => entry.vector.clone(),
            found => found?.vector,
        };
        let guess = teaching.meaning().map(|meaning| Guess::new(meaning.into(), 1.0));
        let confidence = guess.as_ref().map(|guess| guess.probability).or(confidence);
        Ok(Conclusion { vector, confidence, guesses: Vec::from_iter(guess) })
    }
}
