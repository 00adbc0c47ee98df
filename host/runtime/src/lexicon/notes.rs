//! What a lexicon holds beside its words.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wug_core::text::inflection::{bases, inflections};
use wug_core::{Fact, Tombstone, tombstone_name};

use super::Entry;

pub(crate) type Tombstones = wug_core::Tombstones<Vec<Tombstone>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Notes {
    /// By the [`tombstone_name`] of each spelling.
    pub tombstones: BTreeMap<String, Vec<u8>>,
    /// How many texts a word keeps, if that was ever said.
    pub sentences_kept: Option<usize>,
    /// The words that changed when their space was not at hand.
    pub stale: BTreeMap<String, Change>,
}

/// What a word's vector has yet to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Change {
    Teaching,
    Sentences,
}

impl Notes {
    /// Those of the word in any of its forms, since copies may keep it under different ones.
    pub fn tombstones(&self, entry: &Entry) -> Tombstones {
        let mut all = Tombstones::default();
        let mut add = |word: &str| {
            let stored = self.tombstones.get(tombstone_name(word).as_str());
            all.join(stored.map_or(&[], |bytes| as_tombstones(bytes)));
        };
        for word in entry.spellings().filter(|_| !self.tombstones.is_empty()) {
            add(word);
            let relatives = bases(word).chain(inflections(word));
            relatives.filter(|_| entry.origin.spelling).for_each(|relative| add(&relative));
        }
        all
    }

    pub fn keep(&mut self, entry: &Entry, tombstones: &Tombstones) {
        entry.spellings().for_each(|word| self.join(&tombstone_name(word), &tombstones.0));
    }

    pub fn join(&mut self, name: &str, tombstones: &[Tombstone]) {
        if tombstones.is_empty() {
            return;
        }
        let stored = self.tombstones.entry(name.into()).or_default();
        let mut joined = wug_core::Tombstones(as_tombstones(stored).to_vec());
        joined.join(tombstones);
        *stored = bytemuck::cast_slice(&joined.0).to_vec();
    }

    pub fn join_all(&mut self, other: &Self) {
        other.tombstones.iter().for_each(|(name, bytes)| self.join(name, as_tombstones(bytes)));
    }

    /// Makes all that `entry` holds count again, if it was ever taken back.
    pub fn affirm(&mut self, entry: &Entry) {
        let mut tombstones = self.tombstones(entry);
        if !tombstones.0.is_empty() {
            entry.facts().for_each(|fact| tombstones.affirm(fact, 1));
            self.keep(entry, &tombstones);
        }
    }

    /// Ranks the meaning of a word of version 2, which counted how often that had changed.
    pub(super) fn rank(&mut self, entry: &Entry, changes: u32) {
        let mut tombstones = Tombstones::default();
        let rank = (2 * changes.clamp(1, 1000) - 1) as u16;
        entry.meaning().inspect(|meaning| tombstones.affirm(Fact::meaning(meaning, true), rank));
        self.keep(entry, &tombstones);
    }

    pub fn mark_stale(&mut self, word: &str, change: Change) {
        let stale = self.stale.entry(word.into()).or_insert(change);
        *stale = change.max(*stale);
    }
}

fn as_tombstones(bytes: &[u8]) -> &[Tombstone] {
    bytemuck::try_cast_slice(bytes).unwrap_or_default()
}
