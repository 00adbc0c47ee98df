//! One learned word: what its sentences say, and what a person taught beside that.

use serde::{Deserialize, Serialize};
use wug_core::{Fact, Method, Teaching};

use super::Origin;
use crate::{Space, limits};

/// A word with so many sentences, and less confidence than this, has no everyday equivalent.
const TELLING_SENTENCES: u64 = 8;
const LEAST_CONFIDENCE: f32 = 0.5;

/// One learned word.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Entry {
    /// The word, cased as its space's words are.
    pub word: String,
    /// How it was learned.
    pub method: Method,
    /// How many sentences it was learned from. Under `wug` and `bag`, a repeat does not count.
    pub sentences: u64,
    /// Its vector.
    pub vector: Vec<f32>,
    /// From 0 to 1, for the methods that give one.
    pub confidence: Option<f32>,
    pub(crate) origin: Origin,
    pub(crate) taught: Option<Box<Taught>>,
    /// Its skip-gram output row, once it has been the context of another word's steps.
    pub(crate) output_row: Option<Vec<f32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Taught {
    /// A stored [`Teaching`].
    pub text: String,
    /// The vector and the confidence that the word's sentences give alone. A device does not send
    /// them under `wug`.
    pub untaught: Option<(Vec<f32>, Option<f32>)>,
    /// Whether the entry's vector has yet to follow from all this.
    #[serde(skip)]
    pub stale: bool,
}

/// Whether a stored teaching has a word that only a lexicon can know, whose vector may change.
pub(crate) fn needs_lexicon(space: &Space, teaching: &str) -> bool {
    teaching.split_whitespace().any(|word| space.view().find(word).is_none())
}

impl Entry {
    /// The sentences whose text the lexicon keeps, in no useful order.
    pub fn kept_sentences(&self) -> impl Iterator<Item = &str> {
        self.origin.sentences.texts()
    }

    /// The name of the document in which one of its [kept sentences](Self::kept_sentences) was read.
    pub fn document_of(&self, sentence: &str) -> Option<&str> {
        let mut held = self.origin.sentences.held().iter();
        let hash = held.find(|held| held.text.as_deref() == Some(sentence))?.hash;
        let mut documents = self.origin.from_text.as_ref()?.documents.iter();
        documents.find(|(own, _)| *own == hash).map(|(_, name)| &**name)
    }

    /// The other spellings that it was learned under, such as its plural.
    pub fn forms(&self) -> &[String] {
        &self.origin.forms
    }

    /// Whether it was mapped from another space, for want of sentences to learn it again from.
    pub fn is_carried_over(&self) -> bool {
        self.origin.carried_over
    }

    /// Whether its guesses are a masked model's.
    pub fn is_predicted(&self) -> bool {
        self.origin.sentences.contributions().any(|one| !one.predictions.is_empty())
    }

    /// Whether it was read in many sentences, and yet no known word is likely to mean the same. Its
    /// neighbours among the learned words then say more than its guesses do.
    pub fn lacks_equivalent(&self) -> bool {
        self.origin.induced().is_some()
            && self.sentences >= TELLING_SENTENCES
            && self.confidence.is_some_and(|confidence| confidence < LEAST_CONFIDENCE)
    }

    /// What a person said that the word means. Its vector is then that meaning's.
    pub fn meaning(&self) -> Option<&str> {
        self.teaching().meaning()
    }

    /// What a person said that it does not mean.
    pub fn ruled_out(&self) -> impl Iterator<Item = &str> {
        self.teaching().ruled_out()
    }

    /// Whether a person said either.
    pub fn is_taught(&self) -> bool {
        self.taught.is_some()
    }

    /// What was taught, as a device stores it.
    pub fn teaching(&self) -> Teaching<'_> {
        Teaching::from_stored(self.taught.as_ref().map_or("", |taught| &taught.text))
    }

    /// False for a new word of which it is known only what it does not mean. Its vector is zero.
    pub fn has_vector(&self) -> bool {
        !self.is_taught() || self.vector.iter().any(|&value| value != 0.0)
    }

    /// A word that has no sentences, and is there only to be taught.
    pub(crate) fn bare(space: &Space, word: String) -> Self {
        let method = Method::default_for(space.view());
        let origin = Origin { spelling: method == Method::Wug, ..Origin::default() };
        let vector = vec![0.0; space.view().dimensions()];
        Self { word, method, vector, origin, ..Self::default() }
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.sentences == 0 && self.origin.sentences.is_empty()
    }

    /// The word, and then its other forms.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.word).chain(&self.origin.forms).map(String::as_str)
    }

    /// Whether it rests on sentences that have no hash, as a word of a version 1 file does.
    pub(crate) fn has_unnamed(&self) -> bool {
        self.origin.unnamed() > 0 || self.sentences > 0 && self.origin.sentences.is_empty()
    }

    /// Its sentences, and each thing that it was taught.
    pub(crate) fn facts(&self) -> impl Iterator<Item = Fact> {
        let sentences = self.origin.sentences.hashes.iter().map(|&hash| Fact::sentence(hash));
        sentences.chain(self.teaching().facts()).chain(self.has_unnamed().then_some(Fact::UNNAMED))
    }

    /// Whether it has heard all that `other` has, as far as can be told.
    pub(crate) fn has_heard_all_of(&self, other: &Self) -> bool {
        let own = &self.origin.sentences;
        other.origin.sentences.hashes.iter().all(|&hash| own.has(hash) || own.is_uncounted(hash))
            && (!other.has_unnamed() || self.sentences >= other.sentences)
    }

    /// The vector and the confidence that the word's sentences give alone.
    pub(crate) fn untaught_vector(&self) -> (&Vec<f32>, Option<f32>) {
        let untaught = self.taught.as_ref().and_then(|taught| taught.untaught.as_ref());
        untaught.map_or((&self.vector, self.confidence), |(vector, sure)| (vector, *sure))
    }

    /// The entry as its sentences alone would make it.
    pub(crate) fn untaught(&self) -> Self {
        let (vector, confidence) = self.untaught_vector();
        Self { vector: vector.clone(), confidence, taught: None, ..self.clone() }
    }

    /// Replaces any earlier teaching. The vector follows when the lexicon is next
    /// [brought up to date](super::Lexicon::honour_teaching).
    pub(crate) fn set_teaching(&mut self, text: &str) {
        let untaught = match self.taught.take() {
            Some(earlier) => earlier.untaught,
            None => Some((self.vector.clone(), self.confidence)),
        };
        self.taught = Some(Taught { text: text.into(), untaught, stale: true }.into());
    }

    /// Takes on what was taught about an entry whose place this one takes, or that joins it.
    pub(crate) fn inherit_teaching(&mut self, earlier: &Self) {
        if !earlier.is_taught() {
            return;
        }
        let mut teaching = earlier.teaching();
        let room = &mut [0; 2 * limits::TEACHING_BYTES];
        if self.is_taught() && self.teaching() != teaching {
            teaching = self.teaching().merged(teaching, &|_| 1, room).unwrap_or(teaching);
        }
        self.set_teaching(teaching.stored());
        // It is kept if a word of the meaning has been forgotten.
        let has_its_meaning = earlier.meaning().is_some() && earlier.meaning() == self.meaning();
        if has_its_meaning && earlier.vector.len() == self.vector.len() {
            self.vector.clone_from(&earlier.vector);
            self.confidence = earlier.confidence;
        }
    }

    /// Whether each of its vectors and sums has this length.
    pub(super) fn has_dimensions(&self, dimensions: usize) -> bool {
        let Origin { inherited, total, sentences, .. } = &self.origin;
        let sums = inherited.iter().map(|one| &one.sum).chain(total).map(|sum| &sum.evidence);
        let evidence = sums.chain(sentences.contributions().map(|one| &one.evidence));
        let vectors = [&self.vector, self.untaught_vector().0].into_iter().chain(&self.output_row);
        vectors.chain(evidence).all(|values| values.len() == dimensions)
            && self.origin.induced().is_none_or(|induced| induced.direction.len() == dimensions)
    }
}
