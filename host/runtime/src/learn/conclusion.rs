//! From a word's summed evidence to its guesses, its vector and its confidence.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use wug_core::learn::Among;
use wug_core::network::Spelled;
use wug_core::network::forms::KnownBase;
use wug_core::{Heard, NoLexicon, OwnWords, Teaching, Token, WordState};

use super::{Guess, Handling, Learner, TrigramIndex};
use crate::Result;
use crate::lexicon::Contribution;
use crate::passage::Prediction;

/// How many guesses a user is shown.
pub(crate) const GUESSES: usize = 10;

/// Words whose lookalikes are found by a scan before an index is worth building.
const SCANS: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Lookalikes {
    scans: AtomicUsize,
    index: OnceLock<TrigramIndex>,
}

/// All that a word's conclusion follows from.
pub(crate) struct Summed<'a> {
    pub word: &'a str,
    pub state: WordState<Vec<f32>>,
    /// For each sentence, the rows of its own words, which are held back among the guesses.
    pub own_rows: Vec<Vec<u32>>,
    /// For each sentence that a masked model read, what it would put in the slot.
    pub predictions: Vec<Vec<Prediction>>,
    pub spelling: bool,
}

impl<'a> Summed<'a> {
    /// Evidence with nothing known of its sentences.
    pub fn new(word: &'a str, state: WordState<Vec<f32>>, spelling: bool) -> Self {
        Self { word, state, own_rows: Vec::new(), predictions: Vec::new(), spelling }
    }

    /// Takes in all of a sentence's contribution but its evidence.
    pub fn note(&mut self, contribution: &Contribution) {
        self.own_rows.push(contribution.own_rows.clone());
        if !contribution.predictions.is_empty() {
            self.predictions.push(contribution.predictions.clone());
        }
    }
}

/// Summed, and what the word was taught, whose meanings may have words of `lexicon`.
pub(super) struct Question<'a> {
    pub summed: &'a Summed<'a>,
    pub teaching: Teaching<'a>,
    pub lexicon: &'a dyn wug_core::Lexicon,
}

impl<'a> Question<'a> {
    pub fn untaught(summed: &'a Summed<'a>) -> Self {
        Self { summed, teaching: Teaching::NONE, lexicon: &NoLexicon }
    }
}

pub(crate) struct Conclusion<G = Guess> {
    pub vector: Vec<f32>,
    pub confidence: Option<f32>,
    pub guesses: Vec<G>,
}

impl Learner {
    /// Concludes with at most so many guesses. Asking for none may save a scan of the space.
    pub(crate) fn conclude(&self, summed: &Summed<'_>, guesses: usize) -> Result<Conclusion> {
        self.answer(&Question::untaught(summed), guesses)
    }

    /// The same for a word that may have been taught.
    pub(super) fn answer(&self, question: &Question<'_>, guesses: usize) -> Result<Conclusion> {
        let Question { summed, teaching, .. } = question;
        if summed.state.sentences() == 0 {
            return Err(wug_core::Error::NoContext.into());
        }
        let view = self.space.view();
        let inflects = matches!(self.handling, Handling::Network) && summed.spelling;
        let is_shown = |row| !self.hidden.contains(&row);
        let has_base = inflects
            && teaching.is_empty()
            && KnownBase::of(view, summed.word, &is_shown).is_some();
        if !has_base && !summed.predictions.is_empty() {
            return self.conclude_mixed(question, guesses);
        }

        let Conclusion { vector, confidence, guesses } =
            self.ask_core(question, has_base, guesses, &|_| true)?;
        let named =
            |guess: &wug_core::Guess| Guess::new(view.word(guess.row).into(), guess.probability);
        Ok(Conclusion { vector, confidence, guesses: guesses.iter().map(named).collect() })
    }

    /// What the core concludes from the evidence, with so many guesses among the rows allowed.
    pub(super) fn ask_network(
        &self,
        question: &Question<'_>,
        guesses: usize,
        allow: &dyn Fn(u32) -> bool,
    ) -> Result<Conclusion<wug_core::Guess>> {
        self.ask_core(question, false, guesses, allow)
    }

    fn ask_core(
        &self,
        &Question { summed, teaching, lexicon }: &Question<'_>,
        inflects: bool,
        guesses: usize,
        allow: &dyn Fn(u32) -> bool,
    ) -> Result<Conclusion<wug_core::Guess>> {
        let Summed { word, state, own_rows, spelling, .. } = summed;
        let view = self.space.view();
        let mut options = self.options;
        options.spelling = *spelling;
        let core = wug_core::Learner::new(view, lexicon, options)?;

        let mut room = vec![0; own_rows.iter().map(Vec::len).sum()];
        let mut own_words = OwnWords::new(&mut room);
        for rows in own_rows {
            own_words.add_sentence(rows.iter().map(|&row| Token::known(row)));
        }
        let heard = Heard::new(word, state.evidence(), state.sentences(), &own_words);
        let heard = heard.taught(teaching).inflecting(inflects);
        let is_shown = |row: &u32| !self.hidden.contains(row);
        let mut lookalikes = self.lookalike_rows(word, *spelling).filter(is_shown);
        let allow = |row| allow(row) && is_shown(&row);
        let among = Among { lookalikes: Some(&mut lookalikes), guesses: &allow };

        let mut scratch = vec![0.0; core.scratch_len(0)];
        let mut vector = vec![0.0; view.dimensions()];
        let mut guesses = vec![wug_core::Guess::default(); guesses];
        let found = core.guess_among(&heard, among, &mut scratch, &mut vector, &mut guesses)?;
        Ok(Conclusion { vector, confidence: found.confidence, guesses: found.guesses.to_vec() })
    }

    fn lookalike_rows(&self, word: &str, spelling: bool) -> Box<dyn Iterator<Item = u32>> {
        let Lookalikes { scans, index } = &*self.lookalikes;
        if !spelling || scans.fetch_add(1, Relaxed) < SCANS {
            return Box::new(0..self.space.view().words() as u32);
        }
        let index = index.get_or_init(|| TrigramIndex::new(&self.space));
        Box::new(index.shortlist(&Spelled::new(word)).into_iter())
    }
}
