//! What learning a word yields.

use serde::{Serialize, Serializer};
use wug_core::Method;

use crate::language_model::SUBSTITUTES;
use crate::{Entry, Lexicon, Passage, Space};

/// A learned word, and how each sentence was used.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Learned {
    /// The word, cased as the space's words are.
    pub word: String,
    /// The method.
    #[serde(serialize_with = "method_name")]
    pub method: Method,
    /// The known words that it may mean, likeliest first. Only `wug` guesses.
    pub guesses: Vec<Guess>,
    /// The word's vector.
    pub vector: Vec<f32>,
    /// From 0 to 1, for the methods that give one.
    pub confidence: Option<f32>,
    /// The sentences, in the order given.
    pub sentences: Vec<SentenceReport>,
    /// What a person said that it means, which is then its only guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    /// What a person said that it does not mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ruled_out: Vec<String>,
}

/// A known word that a new one may mean.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// The word, as the space spells it. A masked model may name one that the space lacks.
    pub word: String,
    /// Its share of all the words that could be meant, from 0 to 1.
    pub probability: f32,
}

/// How one sentence was used.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SentenceReport {
    /// The sentence, with its accents composed.
    pub text: String,
    /// Its context informativeness, if that was computed.
    pub ci: Option<f32>,
    /// Its known words, in order.
    pub context: Vec<ContextWord>,
    /// Its words that neither the space nor the lexicon knows.
    pub unknown: Vec<String>,
    /// The words that a language model would put in its slot, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub substitutes: Vec<Substitute>,
}

/// A word that could stand in a sentence's slot.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Substitute {
    /// The word, as the space spells it.
    pub word: String,
    /// Its share of the sentence's vector or, under `wug`, its probability in the masked model.
    pub weight: f32,
}

/// How one word of context was used.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContextWord {
    /// The word, as the space or the lexicon spells it.
    pub word: String,
    /// Its informativeness, if that was computed.
    pub cwi: Option<f32>,
    /// Its weight in the method's sum, or its learning rate.
    pub weight: f32,
    /// Where it starts and ends in its sentence's text, in characters. A device does not say.
    pub span: Option<(usize, usize)>,
}

/// Writes a method as the command line names it.
fn method_name<S: Serializer>(method: &Method, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(method.name())
}

impl Learned {
    /// A word with no guess but its meaning, such as one that a device learned.
    pub fn reported(entry: Entry, sentences: Vec<SentenceReport>) -> Self {
        let meaning = entry.meaning().map(String::from);
        let ruled_out = entry.ruled_out().map(String::from).collect();
        let guesses = Vec::from_iter(meaning.clone().map(|meaning| Guess::new(meaning, 1.0)));
        let Entry { word, method, vector, confidence, .. } = entry;
        Self { word, method, guesses, vector, confidence, sentences, meaning, ruled_out }
    }
}

impl Guess {
    /// A word and its probability.
    pub fn new(word: String, probability: f32) -> Self {
        Self { word, probability }
    }
}

impl ContextWord {
    /// A word whose place in its sentence is not known.
    pub fn new(word: String, cwi: Option<f32>, weight: f32) -> Self {
        Self { word, cwi, weight, span: None }
    }
}

impl SentenceReport {
    /// The start of a report that a device sends piece by piece.
    pub fn with_ci(ci: Option<f32>) -> Self {
        Self { ci, ..Self::default() }
    }

    /// The report on a sentence that has been learned from.
    pub fn new(space: &Space, lexicon: &Lexicon, passage: &Passage) -> Self {
        let view = space.view();
        let mut report = Self { text: passage.text.clone(), ..Self::with_ci(passage.ci) };
        if let Some(guess) = &passage.guess {
            let known = guess.substitutes.iter().map(|&(row, share)| (view.word(row), share));
            let predicted =
                guess.predictions.iter().map(|it| (&*it.word, it.log_probability.exp()));
            let named = |(word, weight): (&str, f32)| Substitute { word: word.into(), weight };
            report.substitutes = known.chain(predicted).take(SUBSTITUTES).map(named).collect();
        }

        let mut bytes = 0;
        let mut characters = 0;
        let mut advance_to = |end: usize| {
            characters += passage.text[std::mem::replace(&mut bytes, end)..end].chars().count();
            characters
        };
        for token in passage.tokens.iter().filter(|token| !token.is_slot()) {
            let learned = token.learned().map(|index| lexicon.entry(index).word.as_str());
            match learned.or(token.row().map(|row| view.word(row))) {
                Some(word) => report.context.push(ContextWord {
                    word: word.into(),
                    cwi: passage.ci.map(|_| token.cwi()),
                    weight: token.weight(),
                    span: Some((advance_to(token.span().start), advance_to(token.span().end))),
                }),
                None => report.unknown.push(passage.text[token.span()].into()),
            }
        }
        report
    }
}
