//! Versions 2 and 3 of the file: a header, then records, of which a later one replaces an earlier.
//!
//! The header says where the records end. A writer appends first and moves that end afterwards, so
//! what a killed writer leaves lies beyond it, while a file that was cut short is found out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use wug_core::neighbours::learned_similarity;
use wug_core::{Method, OutputRow, cosine};
use xxhash_rust::xxh3::xxh3_64;

use super::{Entry, FromText, Lexicon, Notes, Origin, Taught};
use crate::passage::Prediction;
use crate::{Error, Result};

pub(super) const MAGIC: [u8; 8] = *b"\x89WUGLEX\n";
pub(super) const VERSION: u32 = 3;

/// A record starts with the length of the rest, and the checksum of the rest.
const FRAME_BYTES: usize = size_of::<u32>() + size_of::<u64>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Header {
    magic: [u8; 8],
    version: u32,
    /// Of the fields that follow.
    checksum: u64,
    fingerprint: u64,
    dimensions: u64,
    /// Where the records end, from the start of the file.
    length: u64,
}

impl Header {
    const CHECKED_FROM: usize = std::mem::offset_of!(Self, fingerprint);

    /// The header of `lexicon`, when its records take so many bytes.
    pub fn of(lexicon: &Lexicon, record_bytes: usize) -> Self {
        let mut header = Self {
            magic: MAGIC,
            version: VERSION,
            checksum: 0,
            fingerprint: lexicon.fingerprint,
            dimensions: lexicon.dimensions as u64,
            length: (size_of::<Self>() + record_bytes) as u64,
        };
        header.checksum = xxh3_64(&header.bytes()[Self::CHECKED_FROM..]);
        header
    }

    pub fn parse(file: &[u8]) -> Option<Self> {
        let header: Self = bytemuck::pod_read_unaligned(file.get(..size_of::<Self>())?);
        (header.checksum == xxh3_64(&header.bytes()[Self::CHECKED_FROM..])).then_some(header)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

/// The start of a record, in postcard: what is needed of every word to learn another.
#[derive(Serialize, Deserialize)]
enum Head<'a> {
    /// A [`Tail`] follows.
    Word { word: &'a str, forms: Vec<&'a str>, vector: &'a [u8] },
    /// The changed output row of one of the space's words.
    OutputRow { row: u32, values: &'a [u8] },
    /// A word that was taught, and the text of its teaching. A [`Tail`] follows, and then the
    /// rest of its [`Taught`].
    Taught { word: &'a str, forms: Vec<&'a str>, vector: &'a [u8], teaching: &'a str },
    /// The lexicon's [`Notes`] follow. Version 2 has none.
    Notes,
}

#[derive(Serialize, Deserialize)]
struct Tail<'a> {
    method: Method,
    sentences: u64,
    confidence: Option<f32>,
    origin: Cow<'a, Origin>,
    output_row: Option<Cow<'a, [f32]>>,
}

/// Marks a masked model's predictions, which end a record. A [`FromText`] starts with 0 or 1.
const PREDICTIONS: u8 = 2;

/// A part at the end of some records, which takes no bytes in the others.
struct Extra<T>(Option<T>);

impl<T: Serialize> Serialize for Extra<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(part) => part.serialize(serializer),
            None => serializer.serialize_unit(),
        }
    }
}

/// Gives `origin` the parts that `rest` holds.
fn decode_extras(mut rest: &[u8], origin: &mut Origin) -> Option<()> {
    if rest.first().is_some_and(|&mark| mark != PREDICTIONS) {
        let from_text: FromText;
        (from_text, rest) = postcard::take_from_bytes(rest).ok()?;
        origin.from_text = Some(from_text);
    }
    let Some(rest) = rest.strip_prefix(&[PREDICTIONS]) else { return Some(()) };
    let lists: Vec<Vec<Prediction>> = postcard::from_bytes(rest).ok()?;
    let is_sound = lists.len() == origin.predictions().count()
        && lists.iter().flatten().all(|one| one.log_probability.abs() < 1e3);
    let contributions =
        origin.sentences.held_mut().iter_mut().filter_map(|held| held.contribution.as_mut());
    contributions.zip(lists).for_each(|(contribution, list)| contribution.predictions = list);
    is_sound.then_some(())
}

/// The latest record of one word, checked but not decoded.
pub(crate) struct WordRecord<'a> {
    pub word: &'a str,
    pub teaching: Option<&'a str>,
    vector: &'a [u8],
    tail: &'a [u8],
    pub(super) whole: &'a [u8],
}

pub(super) struct Decoded {
    pub entry: Entry,
    output_row: Option<Vec<f32>>,
    /// How often its meaning had changed, in version 2.
    changes: u32,
}

impl WordRecord<'_> {
    /// Reads only the fields that a [`Tail`] starts with.
    fn confidence(&self) -> Option<f32> {
        let (_, _, confidence): (Method, u64, _) = postcard::from_bytes(self.tail).ok()?;
        confidence
    }

    pub(super) fn decode(&self) -> Option<Decoded> {
        let (tail, mut rest) = postcard::take_from_bytes::<Tail<'_>>(self.tail).ok()?;
        let mut taught = None;
        let mut changes = 0;
        if let Some(text) = self.teaching {
            let untaught;
            ((changes, untaught), rest) = postcard::take_from_bytes(rest).ok()?;
            taught = Some(Box::new(Taught { text: text.into(), untaught, stale: false }));
        }
        let mut origin = tail.origin.into_owned();
        decode_extras(rest, &mut origin)?;
        let entry = Entry {
            word: self.word.into(),
            method: tail.method,
            sentences: tail.sentences,
            vector: floats(self.vector).collect(),
            confidence: tail.confidence,
            origin,
            taught,
        };
        Some(Decoded { entry, output_row: tail.output_row.map(Cow::into_owned), changes })
    }
}

/// An index of a file's records, which borrows their bytes.
#[derive(Default)]
pub(crate) struct Records<'a> {
    fingerprint: u64,
    dimensions: usize,
    /// In the order of each word's first record.
    words: Vec<WordRecord<'a>>,
    positions: HashMap<&'a str, u32>,
    forms: HashMap<&'a str, u32>,
    output_rows: BTreeMap<u32, &'a [u8]>,
    /// The latest record of notes.
    pub(super) notes: &'a [u8],
    /// The bytes of all the records, and of those that later ones have replaced.
    pub(super) bytes: usize,
    pub(super) stale_bytes: usize,
}

impl<'a> Records<'a> {
    /// Checks every record of a file, and decodes none.
    pub(super) fn parse(file: &'a [u8]) -> Option<Self> {
        let header = Header::parse(file)?;
        let mut rest = file.get(size_of::<Header>()..header.length.try_into().ok()?)?;
        let mut records = Self {
            fingerprint: header.fingerprint,
            dimensions: header.dimensions.try_into().ok()?,
            bytes: rest.len(),
            ..Self::default()
        };
        // Each record has a vector, and most have as much again of evidence.
        let likely_words = rest.len() / records.dimensions.saturating_mul(8).saturating_add(64);
        records.words.reserve(likely_words);
        records.positions.reserve(likely_words);

        while !rest.is_empty() {
            let length = u32::from_le_bytes(*rest.first_chunk()?) as usize;
            records.add(rest.split_off(..length.checked_add(FRAME_BYTES)?)?)?;
        }
        Some(records)
    }

    fn add(&mut self, whole: &'a [u8]) -> Option<()> {
        let (frame, body) = whole.split_at(FRAME_BYTES);
        if frame[size_of::<u32>()..] != xxh3_64(body).to_le_bytes() {
            return None;
        }
        let (head, tail) = postcard::take_from_bytes(body).ok()?;
        let (Head::Word { vector: values, .. }
        | Head::Taught { vector: values, .. }
        | Head::OutputRow { values, .. }) = head
        else {
            self.stale_bytes += std::mem::replace(&mut self.notes, whole).len();
            return Some(());
        };
        if Some(values.len()) != self.dimensions.checked_mul(size_of::<f32>()) {
            return None;
        }

        let teaching = if let Head::Taught { teaching, .. } = head { Some(teaching) } else { None };
        match head {
            Head::Word { word, forms, vector } | Head::Taught { word, forms, vector, .. } => {
                let position = *self.positions.entry(word).or_insert(self.words.len() as u32);
                self.forms.extend(forms.into_iter().map(|form| (form, position)));
                let record = WordRecord { word, teaching, vector, tail, whole };
                match self.words.get_mut(position as usize) {
                    Some(old) => self.stale_bytes += std::mem::replace(old, record).whole.len(),
                    None => self.words.push(record),
                }
            }
            Head::OutputRow { row, values } => {
                if self.output_rows.insert(row, values).is_some() {
                    self.stale_bytes += whole.len();
                }
            }
            Head::Notes => {}
        }
        Some(())
    }

    pub fn words(&self) -> &[WordRecord<'a>] {
        &self.words
    }

    /// The position of the record whose own word is spelled just so.
    pub fn named(&self, word: &str) -> Option<u32> {
        self.positions.get(word).copied()
    }

    pub fn has_coordinates_of(&self, lexicon: &Lexicon) -> bool {
        self.fingerprint == lexicon.fingerprint && self.dimensions == lexicon.dimensions
    }

    pub(super) fn output_rows(&self) -> &BTreeMap<u32, &'a [u8]> {
        &self.output_rows
    }

    /// How near each word is to `query`, unless it has no vector.
    pub fn similarities(&self, query: &[f32]) -> impl Iterator<Item = Option<f32>> {
        let mut vector: Vec<f32> = Vec::new();
        self.words.iter().map(move |record| {
            // The bytes are not aligned for floats.
            vector.resize(self.dimensions, 0.0);
            bytemuck::cast_slice_mut(&mut vector).copy_from_slice(record.vector);
            let has_vector = record.teaching.is_none() || vector.iter().any(|&value| value != 0.0);
            has_vector.then(|| learned_similarity(cosine(query, &vector), record.confidence()))
        })
    }

    pub fn notes(&self) -> Option<Notes> {
        let Some(body) = self.notes.get(FRAME_BYTES..) else { return Some(Notes::default()) };
        postcard::from_bytes(body).ok().map(|(_, notes): (Head<'_>, Notes)| notes)
    }

    /// A lexicon of the words at `positions` alone, unless one is damaged.
    pub(super) fn excerpt(&self, positions: &[u32]) -> Option<Lexicon> {
        let mut lexicon = Lexicon::for_coordinates(self.fingerprint, self.dimensions);
        lexicon.entries.reserve(positions.len());
        lexicon.words.reserve(positions.len());
        let mut notes = self.notes()?;
        for (new, &old) in (0..).zip(positions) {
            let Decoded { entry, output_row, changes } = self.words[old as usize].decode()?;
            notes.rank(&entry, changes);
            lexicon.insert(entry);
            lexicon.amend_overlay(output_row.map(|values| (OutputRow::Learned(new), values)));
        }
        for (&row, values) in &self.output_rows {
            lexicon.amend_overlay([(OutputRow::Space(row), floats(values).collect())]);
        }
        lexicon.notes = notes;
        lexicon.is_sound().then_some(lexicon)
    }
}

impl wug_core::Lexicon for Records<'_> {
    fn find(&self, word: &str) -> Option<u32> {
        self.named(word).or_else(|| self.forms.get(word).copied())
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        let stored = self.words.get(index as usize).map_or(&[][..], |record| record.vector);
        vector.iter_mut().zip(floats(stored)).for_each(|(value, stored)| *value = stored);
    }
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))
}

/// The record of the entry at `position`.
pub(super) fn word_record(lexicon: &Lexicon, position: u32) -> Result<Vec<u8>> {
    let entry = lexicon.entry(position);
    let word = &entry.word;
    let forms = entry.forms().iter().map(String::as_str).collect();
    let vector = bytemuck::cast_slice(&entry.vector);
    let tail = Tail {
        method: entry.method,
        sentences: entry.sentences,
        confidence: entry.confidence,
        origin: Cow::Borrowed(&entry.origin),
        output_row: lexicon.output_row(OutputRow::Learned(position)).map(Cow::from),
    };
    let predictions = || (PREDICTIONS, Vec::from_iter(entry.origin.predictions()));
    let last =
        (Extra(entry.origin.from_text.as_ref()), Extra(entry.is_predicted().then(predictions)));
    match &entry.taught {
        Some(taught) => {
            let head = Head::Taught { word, forms, vector, teaching: &taught.text };
            framed(&(head, tail, 0_u32, &taught.untaught, last))
        }
        None => framed(&(Head::Word { word, forms, vector }, tail, last)),
    }
}

/// The record of the notes, which is empty if they are.
pub(super) fn notes_record(notes: &Notes) -> Result<Vec<u8>> {
    if *notes == Notes::default() { Ok(Vec::new()) } else { framed(&(Head::Notes, notes)) }
}

pub(super) fn output_row_record(row: u32, values: &[f32]) -> Result<Vec<u8>> {
    framed(&Head::OutputRow { row, values: bytemuck::cast_slice(values) })
}

fn framed(body: &impl Serialize) -> Result<Vec<u8>> {
    let mut record = postcard::to_extend(body, vec![0; FRAME_BYTES]).map_err(Error::request)?;
    let (frame, body) = record.split_at_mut(FRAME_BYTES);
    let length = u32::try_from(body.len())
        .map_err(|_| Error::OverLimit("a word's sentences are over the limit of 4 GiB".into()))?;

    let (length_bytes, checksum_bytes) = frame.split_at_mut(size_of::<u32>());
    length_bytes.copy_from_slice(&length.to_le_bytes());
    checksum_bytes.copy_from_slice(&xxh3_64(body).to_le_bytes());
    Ok(record)
}
