//! The words that the masked model or the network puts forward, with what each says of them.

use foldhash::HashMap;
use wug_core::RuledOut;
use wug_core::network::guesses::GUESSES;
use wug_core::text::inflection::share_base;

use crate::learn::conclusion::Question;
use crate::passage::Prediction;
use crate::{Learner, Result};

/// The network's log probability for a word that it never guesses, and the least for any.
const LEAST: f32 = -14.0;

/// The same for a word that the space lacks, on which it has no opinion: that of a fair guess.
const NO_OPINION: f32 = -7.0;

/// A model that was surer than this of a wrong word is not as sure of its next.
const LEAST_LEFT: f32 = 0.05;

/// What the model's log probability loses for a word that its sentence holds. Fitting would rule
/// such words out, but a definition may name the meaning.
const ECHO_PENALTY: f32 = 2.5;

const MIDDLING_RANK: f32 = 3000.0;

pub(super) const FEATURES: usize = 10;
pub(super) type Features = [f32; FEATURES];

#[derive(Clone, Default)]
pub(super) struct Candidate {
    pub word: String,
    pub row: Option<u32>,
    /// Its log probabilities: the model's mean over the sentences, and the network's.
    pub model: f32,
    pub network: f32,
    /// The shares of the sentences where it was predicted in two pieces, and not at all.
    split: f32,
    unpredicted: f32,
    /// The log of its rank among the space's words, less that of a middling one.
    rarity: f32,
}

impl Candidate {
    /// `more` is the log of the number of sentences. The last two are for no candidate at all.
    pub fn features(&self, more: f32) -> Features {
        let Self { model, network, split, unpredicted, rarity, .. } = *self;
        // The network counts for more where the model could not say the word in one piece.
        let awkward = (network - NO_OPINION) * split.max(unpredicted);
        [model, model * more, network, awkward, split, split * model, unpredicted, rarity, 0.0, 0.0]
    }
}

/// What the model says of each word that it predicted, and of any other.
fn pooled(sentences: &[Vec<Prediction>]) -> (HashMap<&str, Candidate>, Candidate) {
    let share = (sentences.len() as f32).recip();
    let floor = |sentence: &[Prediction]| sentence.last().map_or(0.0, |last| last.log_probability);
    let model = share * sentences.iter().map(|sentence| floor(sentence)).sum::<f32>();
    let other = Candidate { model, unpredicted: 1.0, ..Candidate::default() };

    let mut predicted = HashMap::default();
    for sentence in sentences {
        for Prediction { word, log_probability, is_split } in sentence {
            let candidate = predicted.entry(word.as_str()).or_insert_with(|| other.clone());
            candidate.model += share * (log_probability - floor(sentence));
            candidate.unpredicted -= share;
            candidate.split += if *is_split { share } else { 0.0 };
        }
    }
    (predicted, other)
}

impl Learner {
    /// The network's best words and the model's, and the vector that the network gives alone.
    pub(super) fn put_forward(
        &self,
        question: &Question<'_>,
    ) -> Result<(Vec<Candidate>, Vec<f32>)> {
        let view = self.space.view();
        let (mut predicted, mut other) = pooled(&question.summed.predictions);
        let own = self.ask_network(question, GUESSES, &|_| true)?;

        let ruled_out = RuledOut::new(view, question.teaching);
        let is_ruled_out = |word: &str| match view.find(word) {
            Some(row) => ruled_out.contains(row),
            None => question.teaching.ruled_out().any(|wrong| share_base(wrong, word)),
        };
        // The other words share the probability of those that are ruled out.
        let wrong = predicted.extract_if(|word, _| is_ruled_out(word));
        let left = 1.0 - wrong.map(|(_, wrong)| f64::from(wrong.model.exp())).sum::<f64>() as f32;
        for candidate in predicted.values_mut().chain([&mut other]) {
            candidate.model = (candidate.model - left.max(LEAST_LEFT).ln()).min(0.0);
        }

        let mut likeliest = Vec::from_iter(&predicted);
        likeliest.sort_by(|(a, one), (b, other)| other.model.total_cmp(&one.model).then(a.cmp(b)));
        let likeliest = likeliest.into_iter().map(|(&word, _)| (word, view.find(word)));
        let is_new = |&(_, row): &(&str, _)| own.guesses.iter().all(|own| Some(own.row) != row);
        let added: Vec<_> = likeliest.filter(is_new).take(GUESSES - 1).collect();

        // With its own first guess among them, the network's probabilities are of all words.
        let first = own.guesses.first().map(|guess| guess.row);
        let asked: Vec<u32> = added.iter().filter_map(|&(_, row)| row).chain(first).collect();
        let scored = self.ask_network(question, GUESSES, &|row| asked.contains(&row))?.guesses;

        let own_rows = &question.summed.own_rows;
        let candidate = |(word, row): (&str, Option<u32>)| {
            let guess = own.guesses.iter().chain(&scored).find(|guess| Some(guess.row) == row);
            let unscored = if row.is_some() { LEAST } else { NO_OPINION };
            let said = predicted.get(word).unwrap_or(&other);
            let holding = own_rows.iter().filter(|rows| row.is_some_and(|row| rows.contains(&row)));
            Candidate {
                word: word.into(),
                row,
                network: guess.map_or(unscored, |guess| guess.probability.ln().max(LEAST)),
                model: said.model - ECHO_PENALTY * holding.count() as f32 / own_rows.len() as f32,
                rarity: (row.map_or(view.words() as f32, |row| row as f32) + 1.0).ln()
                    - MIDDLING_RANK.ln(),
                ..*said
            }
        };
        let guessed = own.guesses.iter().map(|guess| (view.word(guess.row), Some(guess.row)));
        let candidates = guessed.chain(added).map(candidate).collect();
        Ok((candidates, own.vector))
    }
}
