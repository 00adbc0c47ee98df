//! What a device keeps of a word's sentences, and its bytes.

use serde::{Deserialize, Serialize};
use wug_core::{RunningSum, SentenceHash, Tombstone, Tombstones};

use crate::limits;

/// What holds a word's tombstones on a device: enough to forget it with all its sentences.
pub type TombstoneList = heapless::Vec<Tombstone, { limits::KEPT_SENTENCES + 8 }>;

/// The bytes of a sentence beside its text.
const HEAD_BYTES: usize = 9;

/// A sentence whose one byte is not UTF-8.
const TRAILER: [u8; 10] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 0xFF];

/// The texts yield to the hashes only down to so many bytes.
const LEAST_TEXT_BYTES: usize = 64;

/// One of a word's sentences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeptSentence<'a> {
    /// What tells it from the others.
    pub hash: SentenceHash,
    /// Its text, which is empty if there was no room for it.
    pub text: &'a str,
}

/// A word's sentences, as they are stored and sent.
///
/// Each is its hash, a byte for its length, and its text. A trailer may follow: ten bytes that mark
/// it, a count, that many short hashes of sentences without text, and the word's tombstones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentences<'a>(pub &'a [u8]);

impl<'a> Sentences<'a> {
    #[inline(never)]
    fn pop(&mut self) -> Option<KeptSentence<'a>> {
        let (&[hash @ .., length], rest) = self.0.split_first_chunk::<HEAD_BYTES>()?;
        let (text, rest) = rest.split_at_checked(length.into())?;
        let text = str::from_utf8(text).ok()?;
        self.0 = rest;
        Some(KeptSentence { hash: SentenceHash::from_bits(u64::from_le_bytes(hash)), text })
    }

    /// Each sentence that has a text.
    pub fn texts(mut self) -> impl Iterator<Item = KeptSentence<'a>> {
        core::iter::from_fn(move || self.pop()).filter(|one| !one.text.is_empty())
    }
}

/// The texts of some sentences: no more than one request holds, so that all can be read again.
#[derive(Clone, Debug, Default)]
pub struct Texts(heapless::Vec<u8, { limits::TEXT_BYTES }>);

impl Texts {
    /// The sentence with this hash, whose text is empty if it is not here.
    #[inline(never)]
    pub fn get(&self, hash: SentenceHash) -> KeptSentence<'_> {
        let found = Sentences(&self.0).texts().find(|one| one.hash.is_same(hash));
        found.unwrap_or(KeptSentence { hash, text: "" })
    }

    /// Adds a text, if it is new and there is room.
    #[inline(never)]
    pub fn add(&mut self, sentence: KeptSentence<'_>) {
        let held = self.0.len();
        if !sentence.text.is_empty()
            && self.get(sentence.hash).text.is_empty()
            && Sentences(&self.0).texts().count() < limits::SENTENCES
            && self.0.resize(held + HEAD_BYTES + sentence.text.len(), 0).is_ok()
            && write_sentence(sentence, &mut self.0.get_mut(held..).unwrap_or_default()).is_none()
        {
            self.0.truncate(held);
        }
    }
}

/// [`Sentences`], open for change.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    /// Which sentences the word's evidence is made of.
    pub sum: RunningSum,
    /// The texts of some of those. Any others are never written.
    pub texts: Texts,
    /// What was taken back from the word.
    pub tombstones: Tombstones<TombstoneList>,
}

impl Kept {
    pub(crate) fn clear(&mut self) {
        self.sum = RunningSum::default();
        self.texts.0.clear();
        self.tombstones.0.clear();
    }

    /// Takes in the stored `sentences` of a word whose evidence is made of `count`.
    #[inline(never)]
    pub fn read(&mut self, mut sentences: Sentences<'_>, count: u32) {
        self.sum.sentences = count;
        while let Some(sentence) = sentences.pop() {
            self.note(sentence);
        }
        let Some([count, rest @ ..]) = sentences.0.strip_prefix(&TRAILER) else { return };
        let (hashes, tombstones) =
            rest.split_at_checked(3 * usize::from(*count)).unwrap_or_default();
        for &short in hashes.as_chunks().0 {
            self.sum.note(SentenceHash::from_short(short));
        }
        self.tombstones.join(bytemuck::try_cast_slice(tombstones).unwrap_or_default());
    }

    /// The sentences, from the smallest hash.
    pub fn sentences(&self) -> impl Iterator<Item = KeptSentence<'_>> {
        self.sum.hashes().iter().map(|&short| self.texts.get(SentenceHash::from_short(short)))
    }

    /// Names a sentence that the sum holds already, and keeps its text if there is room.
    pub fn note(&mut self, sentence: KeptSentence<'_>) {
        self.sum.note(sentence.hash);
        self.texts.add(sentence);
    }

    /// How many of the sentences in the sum have no text.
    pub fn without_text(&self) -> u32 {
        let texts = Sentences(&self.texts.0).texts().filter(|one| self.sum.has(one.hash));
        self.sum.sentences.saturating_sub(texts.count() as u32)
    }

    /// Whether the word may have had sentences with larger hashes than its last.
    pub fn has_overflowed(&self) -> bool {
        let named = self.sum.hashes().len();
        named == limits::KEPT_SENTENCES || self.sum.sentences as usize > named
    }

    /// Fills the front of `room`, and says how far. The texts stop at about `budget` bytes in all.
    ///
    /// Hashes come first, since without them a repeat would count again.
    #[inline(never)]
    pub fn write(&self, room: &mut [u8], budget: usize) -> usize {
        let whole = room.len();
        let hashes = self.sum.hashes();
        let left = whole.saturating_sub(TRAILER.len() + 1 + size_of_val(hashes));
        let share = if hashes.is_empty() { left } else { left / 2 };
        let tombstones = &self.tombstones.0[..];
        let tombstones = tombstones.get(..share / size_of::<Tombstone>()).unwrap_or(tombstones);
        let left = left - size_of_val(tombstones);
        let mut spare = left.min(budget.saturating_sub(whole - left).max(LEAST_TEXT_BYTES));

        let mut rest = room;
        let mut bare = heapless::Vec::<[u8; 3], { limits::KEPT_SENTENCES }>::new();
        for sentence in self.sentences() {
            let cost = HEAD_BYTES - 3 + sentence.text.len();
            if sentence.text.is_empty() || cost > spare {
                // It has the capacity of the hashes.
                let _ = bare.push(sentence.hash.short());
            } else if write_sentence(sentence, &mut rest).is_some() {
                spare -= cost;
            }
        }
        if !bare.is_empty() || !tombstones.is_empty() {
            bare.truncate(rest.len().saturating_sub(TRAILER.len() + 1) / 3);
            let count = [bare.len() as u8];
            let tombstones = bytemuck::cast_slice(tombstones);
            write_parts(&[&TRAILER, &count, bare.as_flattened(), tombstones], &mut rest);
        }
        whole - rest.len()
    }
}

fn write_sentence(sentence: KeptSentence<'_>, room: &mut &mut [u8]) -> Option<()> {
    let text = sentence.text.as_bytes();
    write_parts(
        &[&sentence.hash.to_bits().to_le_bytes(), &[text.len().try_into().ok()?], text],
        room,
    )
}

/// Fills the front of `room` with each part, for as long as they fit.
#[inline(never)]
pub(crate) fn write_parts(parts: &[&[u8]], room: &mut &mut [u8]) -> Option<()> {
    for part in parts {
        room.split_off_mut(..part.len())?.copy_from_slice(part);
    }
    Some(())
}
