//! What a person taught about a word, beside what its sentences say.

use serde::{Deserialize, Serialize};
use wug_core::{Method, Teaching};

use super::Entry;
use crate::{Space, limits};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Taught {
    /// A stored [`Teaching`].
    pub text: String,
    /// What the word's sentences give alone. A device does not send it under `wug`.
    pub untaught: Option<Untaught>,
    /// Whether the entry's vector has yet to follow from all this.
    #[serde(skip)]
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Untaught {
    pub vector: Vec<f32>,
    pub confidence: Option<f32>,
}

impl Taught {
    pub fn teaching(&self) -> Teaching<'_> {
        Teaching::from_stored(&self.text)
    }

    /// The teachings of two forms of a word as one.
    fn merged(&self, other: &Self) -> Self {
        let room = &mut [0; 2 * limits::TEACHING_BYTES];
        let merged = self.teaching().merged(other.teaching(), &|_| 1, room);
        Self { text: merged.unwrap_or(self.teaching()).stored().into(), ..Self::default() }
    }
}

/// Whether a stored teaching has a word that only a lexicon can know, whose vector may change.
pub(crate) fn needs_lexicon(space: &Space, teaching: &str) -> bool {
    teaching.split_whitespace().any(|word| space.view().find(word).is_none())
}

impl Entry {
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

    /// False for a new word of which it is known only what it does not mean. Its vector is zero.
    pub fn has_vector(&self) -> bool {
        !self.is_taught() || self.vector.iter().any(|&value| value != 0.0)
    }

    /// What was taught, as a device stores it.
    pub fn teaching(&self) -> Teaching<'_> {
        self.taught.as_ref().map_or(Teaching::NONE, |taught| taught.teaching())
    }

    /// A word that has no sentences, and is there only to be taught.
    pub(crate) fn bare(space: &Space, word: String) -> Self {
        let method = Method::default_for(space.view());
        let mut entry = Self::new(word, method, 0, vec![0.0; space.view().dimensions()]);
        entry.origin.spelling = method == Method::Wug;
        entry
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.sentences == 0 && self.origin.sentences.is_empty()
    }

    /// The vector that the word's sentences give alone.
    pub(crate) fn untaught_vector(&self) -> &[f32] {
        let untaught = self.taught.as_ref().and_then(|taught| taught.untaught.as_ref());
        untaught.map_or(&self.vector, |untaught| &untaught.vector)
    }

    /// The entry as its sentences alone would make it.
    pub(crate) fn untaught(&self) -> Self {
        let mut entry = self.clone();
        if let Some(untaught) = entry.taught.take().and_then(|taught| taught.untaught) {
            entry.vector = untaught.vector;
            entry.confidence = untaught.confidence;
        }
        entry
    }

    /// Puts `taught` in place of any earlier teaching. The vector follows when the lexicon is next
    /// [brought up to date](super::Lexicon::honour_teaching).
    pub(crate) fn set_taught(&mut self, taught: &Taught) {
        let untaught = match self.taught.take() {
            Some(earlier) => earlier.untaught,
            None => Some(Untaught { vector: self.vector.clone(), confidence: self.confidence }),
        };
        self.taught = Some(Taught { untaught, stale: true, ..taught.clone() }.into());
    }

    /// Takes on what was taught about an entry whose place this one takes, or that joins it.
    pub(crate) fn inherit_teaching(&mut self, earlier: &Self) {
        let Some(taught) = earlier.taught.as_deref() else { return };
        let merged = self.taught.as_ref().filter(|own| own.text != taught.text);
        let merged = merged.map(|own| own.merged(taught));
        self.set_taught(merged.as_ref().unwrap_or(taught));
        // It is kept if a word of the meaning has been forgotten.
        let has_its_meaning = earlier.meaning().is_some() && earlier.meaning() == self.meaning();
        if has_its_meaning && earlier.vector.len() == self.vector.len() {
            self.vector.clone_from(&earlier.vector);
            self.confidence = earlier.confidence;
        }
    }
}
