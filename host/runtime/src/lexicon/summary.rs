//! A word as a device or a version 1 file has it, and merging with such words, which needs no space.

use serde::Deserialize;
use wug_core::{Method, ModelId, SentenceHash};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Entry, Former, Inherited, Lexicon, Origin, Sum, Taught};
use crate::limits::EVIDENCE_SENTENCES;

/// A word whose evidence is one sum, with as much as is known of its sentences.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The word.
    pub word: String,
    /// How it was learned.
    pub method: Method,
    /// What made its evidence.
    pub model: ModelId,
    /// How many sentences it was learned from. With `evidence`, how many that is the sum of.
    pub sentences: u64,
    /// Its vector.
    pub vector: Vec<f32>,
    /// From 0 to 1, for the methods that give one.
    pub confidence: Option<f32>,
    /// The summed evidence under `wug`. Under another method, a taught word's vector untaught.
    pub evidence: Option<Vec<f32>>,
    /// Whether its spelling was used.
    pub spelling: bool,
    /// Whether the mean vector was removed from the rows that were summed.
    pub center: bool,
    /// The hashes of some or all of its sentences, smallest first, each with its text if that was kept.
    pub heard: Vec<(SentenceHash, Option<String>)>,
    /// What it was taught, as that is stored.
    pub teaching: String,
}

impl Summary {
    /// A word with no vector, no sentence and no teaching.
    pub fn new(word: String, method: Method) -> Self {
        Self { word, method, ..Self::default() }
    }

    /// What its sentences gave, under a method that adds up.
    fn pool(&self) -> Option<Inherited> {
        // Under `bag`, the vector is the sum.
        let bag = (self.method == Method::Bag).then_some(&self.vector);
        let evidence = self.evidence.as_ref().or(bag).filter(|_| self.method.adds_up())?.clone();
        (self.sentences > 0).then(|| Inherited {
            identity: xxh3_64_with_seed(bytemuck::cast_slice(&evidence), self.sentences),
            sum: Sum { sentences: self.sentences, evidence },
            covers: self.heard.iter().take(self.sentences as usize).map(|one| one.0).collect(),
        })
    }
}

impl Entry {
    /// The entry that a device's record stands for.
    pub fn from_summary(summary: Summary) -> Self {
        let Summary { method, model, sentences, spelling, center, .. } = summary;
        let mut origin = Origin { model, spelling, center, ..Origin::default() };
        for (hash, text) in &summary.heard {
            match text {
                Some(text) => origin.sentences.hear(*hash, text, None),
                None => origin.sentences.count_in(*hash),
            }
        }
        match summary.pool() {
            Some(pool) if (origin.sentences.texts().count() as u64) < sentences => {
                origin.inherited.push(pool);
            }
            pool => origin.total = pool.map(|pool| pool.sum).filter(|_| method == Method::Wug),
        }

        let Summary { word, vector, confidence, evidence, teaching: text, .. } = summary;
        let untaught = evidence.filter(|_| method != Method::Wug).map(|vector| (vector, None));
        let taught = (!text.is_empty()).then(|| Taught { text, untaught, stale: false }.into());
        Self { word, method, sentences, vector, confidence, origin, taught, output_row: None }
    }

    /// The record that a device would have of the word, with the sentences that its sum is of.
    pub fn summary(&self) -> Summary {
        let origin = &self.origin;
        let sum = origin.sum().filter(|_| self.method == Method::Wug);
        let untaught = self.taught.as_ref().filter(|_| self.method != Method::Wug);
        let untaught = untaught.map(|_| self.untaught_vector().0.clone());
        let hashes = origin.sentences.hashes.iter().take(EVIDENCE_SENTENCES);
        let counts = |&&hash: &&SentenceHash| {
            let is_inherited = origin.inherited.iter().any(|sum| sum.has(hash));
            !self.method.adds_up() || origin.sentences.get(hash).is_some() || is_inherited
        };
        let with_text = |&hash| (hash, origin.sentences.text(hash).map(String::from));
        let in_sum = self.sentences.min(origin.unnamed() + hashes.len() as u64);
        Summary {
            word: self.word.clone(),
            method: self.method,
            model: origin.masked_model.map_or(origin.model, |id| origin.model.mixed_with(id)),
            sentences: match sum {
                Some(sum) => sum.sentences,
                None if origin.sentences.is_empty() => self.sentences,
                None => in_sum,
            },
            vector: self.vector.clone(),
            confidence: self.confidence,
            evidence: sum.map(|sum| sum.evidence.clone()).or(untaught),
            spelling: origin.spelling,
            center: origin.center,
            heard: hashes.filter(counts).map(with_text).collect(),
            teaching: self.teaching().stored().into(),
        }
    }

    /// The record to keep of the word as it leaves the space of `lexicon`.
    pub(crate) fn as_former(&self, lexicon: &Lexicon) -> Former {
        let Summary { model, sentences, vector, confidence, evidence, .. } = self.summary();
        Former { space: lexicon.fingerprint, model, vector, confidence, sentences, evidence }
    }

    /// The word as `former` has it.
    pub(crate) fn restored(&self, former: &Former) -> Self {
        let Former { model, vector, confidence, sentences, evidence, .. } = former.clone();
        let summary = Summary { model, vector, confidence, sentences, evidence, ..self.summary() };
        Self::from_summary(summary)
    }

    /// Drops the texts past `most`, and keeps what they gave as one sum.
    pub(crate) fn keep_texts(&mut self, most: usize) {
        if self.kept_sentences().count() > most {
            let pool = self.summary().pool().filter(|_| self.origin.unnamed() == 0);
            self.origin.add_inherited(pool);
        }
        self.origin.sentences.most_texts = most;
        self.origin.sentences.trim();
    }

    /// The untaught word with the sentences of `other` too, whose sum is the best that two sums can
    /// give. `None` unless their evidence adds up.
    pub(crate) fn pooled_with(&self, other: &Self) -> Option<Self> {
        let models = [self.origin.model, other.origin.model];
        let is_alike = models[0] == models[1] || models.contains(&ModelId::UNRECORDED);
        if self.method != other.method || !is_alike || self.is_bare() {
            return None;
        }
        let mut theirs = other.summary().pool()?;
        // Sentences that it cannot name may be any of ours that it lacks.
        let shared = theirs.covers.iter().filter(|&&hash| self.origin.sentences.has(hash)).count();
        let ours_alone = self.sentences.saturating_sub(shared as u64);
        theirs.sum.keep(theirs.covers.len() as u64 + theirs.unnamed().saturating_sub(ours_alone));

        let mut entry = self.untaught();
        let origin = &mut entry.origin;
        origin.model = models[0].max(models[1]);
        origin.sentences.merge(other.origin.sentences.clone());
        origin.sentences.most_texts = self.origin.sentences.most_texts;
        origin.sentences.trim();

        // Without the space, only the two sums have evidence to give.
        let mut sums = Origin::default();
        sums.sentences.hashes.clone_from(&origin.sentences.hashes);
        sums.add_inherited(self.summary().pool().into_iter().chain([theirs.clone()]));
        let total = sums.pool(self.vector.len()).sum;
        origin.add_inherited([theirs]);
        entry.sentences = origin.count();
        match self.method {
            Method::Wug => origin.total = Some(total),
            _ => entry.vector = total.evidence,
        }
        Some(entry)
    }
}

/// A word of version 1, which kept no sentences.
#[derive(Deserialize)]
struct OldWord {
    word: String,
    method: Method,
    sentences: u64,
    vector: Vec<f32>,
    confidence: Option<f32>,
    /// With whether its spelling was used.
    evidence: Option<(Vec<f32>, bool)>,
}

/// Version 1 has a checksum after its version, and then the whole lexicon in postcard.
pub(super) fn decode_version_1(after_version: &[u8]) -> Option<Lexicon> {
    let (checksum, body) = after_version.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) != xxh3_64(body) {
        return None;
    }
    let (fingerprint, dimensions, words, rows): (_, _, Vec<OldWord>, _) =
        postcard::from_bytes(body).ok()?;
    let mut lexicon = Lexicon::for_coordinates(fingerprint, dimensions);
    for OldWord { word, method, sentences, vector, confidence, evidence } in words {
        let (evidence, spelling) = evidence.map_or((None, false), |(sum, used)| (Some(sum), used));
        let new = Summary::new(word, method);
        let summary = Summary { sentences, vector, confidence, evidence, spelling, ..new };
        lexicon.insert(Entry::from_summary(summary));
    }
    lexicon.set_output_rows(rows);
    Some(lexicon).filter(Lexicon::is_sound)
}
