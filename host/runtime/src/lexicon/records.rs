//! The bytes of a lexicon's file: a header, then records, of which a later one replaces an earlier.
//!
//! The header says where the records end. A writer appends first and moves that end afterwards, so
//! what a killed writer leaves lies beyond it, while a file that was cut short is found out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use postcard::{from_bytes, take_from_bytes};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wug_core::neighbours::learned_similarity;
use wug_core::{Method, SentenceHash, cosine};
use xxhash_rust::xxh3::xxh3_64;

use super::{Entry, FromText, Induced, Lexicon, Notes, Origin, Taught, needs_lexicon};
use crate::passage::Prediction;
use crate::{Error, Result, Space};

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
    /// The header of `lexicon`, when its records take so many bytes.
    pub fn bytes_of(lexicon: &Lexicon, record_bytes: usize) -> Vec<u8> {
        let header = Self {
            magic: MAGIC,
            version: VERSION,
            checksum: 0,
            fingerprint: lexicon.fingerprint,
            dimensions: lexicon.dimensions as u64,
            length: (size_of::<Self>() + record_bytes) as u64,
        };
        bytemuck::bytes_of(&Self { checksum: header.hash(), ..header }).to_vec()
    }

    pub fn parse(file: &[u8]) -> Option<Self> {
        let header: Self = bytemuck::pod_read_unaligned(file.get(..size_of::<Self>())?);
        (header.checksum == header.hash()).then_some(header)
    }

    fn hash(&self) -> u64 {
        xxh3_64(&bytemuck::bytes_of(self)[std::mem::offset_of!(Self, fingerprint)..])
    }
}

/// The start of a record, in postcard: what is needed of every word to learn another.
#[derive(Serialize, Deserialize)]
enum Head<'a> {
    /// A [`Tail`] follows, and any [`Extra`]s.
    Word { word: &'a str, forms: Vec<&'a str>, vector: &'a [u8] },
    /// The changed output row of one of the space's words.
    OutputRow { row: u32, values: &'a [u8] },
    /// A word that was taught. The rest of its [`Taught`] comes between the tail and the extras.
    Taught { word: &'a str, forms: Vec<&'a str>, vector: &'a [u8], teaching: &'a str },
    /// Version 2 has none.
    Notes(Cow<'a, Notes>),
}

/// An entry's method, sentences, confidence, origin and output row.
type Tail = (Method, u64, Option<f32>, Origin, Option<Vec<f32>>);

/// A part at the end of some records, which takes no bytes in the others. It may only gain variants.
#[derive(Serialize, Deserialize)]
enum Extra {
    Read(Option<Induced>),
    ReadThoroughly(Option<Induced>),
    /// A masked model's, for each sentence that has a contribution.
    Predictions(Vec<Vec<Prediction>>),
    ReadInDocuments(bool, Option<Induced>, Vec<(SentenceHash, String)>),
}

impl Extra {
    fn all_of(entry: &Entry) -> impl Iterator<Item = Self> {
        let read = entry.origin.from_text.clone().map(|read| {
            let named = read.documents.iter().map(|(hash, name)| (*hash, name.to_string()));
            match (read.documents.is_empty(), read.thorough) {
                (true, false) => Self::Read(read.induced),
                (true, true) => Self::ReadThoroughly(read.induced),
                (false, thorough) => Self::ReadInDocuments(thorough, read.induced, named.collect()),
            }
        });
        let lists = entry.origin.sentences.contributions().map(|one| one.predictions.clone());
        read.into_iter().chain(entry.is_predicted().then(|| Self::Predictions(lists.collect())))
    }

    /// `None` if it is not sound.
    fn add_to(self, origin: &mut Origin) -> Option<()> {
        let (thorough, induced, documents) = match self {
            Self::Read(induced) => (false, induced, Vec::new()),
            Self::ReadThoroughly(induced) => (true, induced, Vec::new()),
            Self::ReadInDocuments(thorough, induced, documents) => (thorough, induced, documents),
            Self::Predictions(lists) => {
                let is_sound = lists.len() == origin.sentences.contributions().count()
                    && lists.iter().flatten().all(|one| one.log_probability.abs() < 1e3);
                let held = origin.sentences.held.iter_mut();
                let contributions = held.filter_map(|held| held.contribution.as_mut());
                contributions.zip(lists).for_each(|(one, list)| one.predictions = list);
                return is_sound.then_some(());
            }
        };
        let documents = documents.into_iter().map(|(hash, name)| (hash, name.into())).collect();
        origin.from_text = Some(FromText { thorough, induced, pending: false, documents });
        Some(())
    }
}

/// The latest record of one word, checked but not decoded.
struct WordRecord<'a> {
    word: &'a str,
    teaching: Option<&'a str>,
    vector: &'a [u8],
    tail: &'a [u8],
    whole: &'a [u8],
}

impl WordRecord<'_> {
    /// As [`Entry::has_vector`].
    fn has_vector(&self) -> bool {
        self.teaching.is_none() || floats(self.vector).any(|value| value != 0.0)
    }

    /// The entry, and how often its meaning had changed in version 2.
    fn decode(&self) -> Option<(Entry, u32)> {
        let (tail, mut rest) = take_from_bytes::<Tail>(self.tail).ok()?;
        let (method, sentences, confidence, mut origin, output_row) = tail;
        let mut taught = None;
        let mut changes = 0;
        if let Some(text) = self.teaching {
            let untaught;
            ((changes, untaught), rest) = take_from_bytes(rest).ok()?;
            taught = Some(Box::new(Taught { text: text.into(), untaught, stale: false }));
        }
        while !rest.is_empty() {
            let extra: Extra;
            (extra, rest) = take_from_bytes(rest).ok()?;
            extra.add_to(&mut origin)?;
        }
        let word = self.word.into();
        let vector = floats(self.vector).collect();
        let entry =
            Entry { word, method, sentences, vector, confidence, origin, taught, output_row };
        Some((entry, changes))
    }

    /// Whether this record would give away nothing that `entry`, which replaces it, has lost.
    fn is_within(&self, entry: &Entry) -> bool {
        let stays = |text: &str| entry.kept_sentences().any(|kept| kept == text);
        self.word == entry.word
            && self.decode().is_some_and(|(old, _)| {
                old.kept_sentences().all(stays) && entry.has_heard_all_of(&old)
            })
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
    /// The latest record of each output row and, under `None`, of the notes.
    others: BTreeMap<Option<u32>, &'a [u8]>,
    /// Of all the records, with those that later ones have replaced.
    pub(super) bytes: usize,
}

/// All the records that a file is to hold. Those that it has already are borrowed.
pub(super) struct Update<'a> {
    pub records: Vec<Cow<'a, [u8]>>,
    /// Whether a word, a sentence or its text has gone, which an old record would still hold.
    pub erases: bool,
}

impl<'a> Records<'a> {
    /// Checks every record of a file of version 2 or 3, and decodes no word.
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
            records.add(rest.split_off(..record_length(rest)?)?)?;
        }
        Some(records)
    }

    fn add(&mut self, whole: &'a [u8]) -> Option<()> {
        let (frame, body) = whole.split_at(FRAME_BYTES);
        if frame[size_of::<u32>()..] != xxh3_64(body).to_le_bytes() {
            return None;
        }
        let length = self.dimensions.checked_mul(size_of::<f32>())?;
        let (head, tail) = take_from_bytes(body).ok()?;
        let teaching = if let Head::Taught { teaching, .. } = head { Some(teaching) } else { None };
        match head {
            Head::Word { word, forms, vector } | Head::Taught { word, forms, vector, .. }
                if vector.len() == length =>
            {
                let position = *self.positions.entry(word).or_insert(self.words.len() as u32);
                self.forms.extend(forms.into_iter().map(|form| (form, position)));
                let record = WordRecord { word, teaching, vector, tail, whole };
                match self.words.get_mut(position as usize) {
                    Some(old) => *old = record,
                    None => self.words.push(record),
                }
            }
            Head::OutputRow { row, values } if values.len() == length => {
                self.others.insert(Some(row), whole);
            }
            Head::Notes(_) => _ = self.others.insert(None, whole),
            _ => return None,
        }
        Some(())
    }

    pub(super) fn every_position(&self) -> Vec<u32> {
        (0..self.words.len() as u32).collect()
    }

    /// As [`Lexicon::named`].
    pub fn named(&self, word: &str) -> Option<u32> {
        self.positions.get(word).copied()
    }

    /// As [`Lexicon::spelled`].
    pub fn spelled(&self, word: &str) -> Option<u32> {
        self.named(word).or_else(|| self.forms.get(word).copied())
    }

    /// Whether some words can change in `space` while the others stay as they are. A meaning that
    /// is a learned word would have to follow that word.
    pub fn are_independent(&self, space: &Space) -> bool {
        let mut teachings = self.words.iter().filter_map(|record| record.teaching);
        Lexicon::for_coordinates(self.fingerprint, self.dimensions).is_of(space)
            && !teachings.any(|teaching| needs_lexicon(space, teaching))
    }

    /// As [`Lexicon::similarities`], without the words at some positions, in ascending order.
    pub fn similarities(&self, query: &[f32], but: &[u32]) -> impl Iterator<Item = (&str, f32)> {
        let mut vector = vec![0.0_f32; query.len()];
        let others = (0..).zip(&self.words).filter(|(at, _)| but.binary_search(at).is_err());
        others.filter(|(_, record)| record.has_vector()).map(move |(_, record)| {
            // The bytes are not aligned for floats.
            bytemuck::cast_slice_mut(&mut vector).copy_from_slice(record.vector);
            let start: Option<(Method, u64, Option<f32>)> = from_bytes(record.tail).ok();
            let confidence = start.and_then(|(.., confidence)| confidence);
            (record.word, learned_similarity(cosine(query, &vector), confidence))
        })
    }

    /// A lexicon of the words at `positions` alone, unless one is damaged.
    pub(super) fn excerpt(&self, positions: &[u32]) -> Option<Lexicon> {
        let mut lexicon = Lexicon::for_coordinates(self.fingerprint, self.dimensions);
        let mut notes = Notes::default();
        for whole in self.others.values() {
            match from_bytes(&whole[FRAME_BYTES..]).ok()? {
                Head::OutputRow { row, values } => {
                    lexicon.output_rows.insert(row, floats(values).collect());
                }
                Head::Notes(stored) => notes = stored.into_owned(),
                _ => return None,
            }
        }
        lexicon.entries.reserve(positions.len());
        lexicon.words.reserve(positions.len());
        for &position in positions {
            let (entry, changes) = self.words[position as usize].decode()?;
            notes.rank(&entry, changes);
            lexicon.insert(entry);
        }
        Some(Lexicon { notes, ..lexicon }).filter(Lexicon::is_sound)
    }

    /// The file once `excerpt` has replaced the words at `positions`, and all that is no word.
    pub(super) fn updated(&self, positions: &[u32], excerpt: &Lexicon) -> Result<Update<'a>> {
        let mut records = Vec::from_iter(self.words.iter().map(|old| Cow::from(old.whole)));
        let mut erases =
            (self.fingerprint, self.dimensions) != (excerpt.fingerprint, excerpt.dimensions);
        let mut positions = positions.iter().map(|&position| position as usize);
        let fresh: Vec<_> = excerpt.entries.par_iter().map(word_record).collect::<Result<_>>()?;
        for (entry, record) in excerpt.entries.iter().zip(fresh) {
            match positions.next() {
                Some(at) if records[at] == record => {}
                Some(at) => {
                    erases = erases || !self.words[at].is_within(entry);
                    records[at] = record.into();
                }
                None => records.push(record.into()),
            }
        }
        erases |= positions.len() > 0;
        positions.for_each(|gone| records[gone] = Cow::default());

        let rows = excerpt.output_rows.iter().map(|(&row, values)| {
            (Some(row), Head::OutputRow { row, values: bytemuck::cast_slice(values) })
        });
        let notes = Some(&excerpt.notes).filter(|&notes| *notes != Notes::default());
        let mut others = self.others.clone();
        for (key, head) in rows.chain(notes.map(|it| (None, Head::Notes(Cow::Borrowed(it))))) {
            let record = framed(&head, [].into_iter())?;
            let same = others.remove(&key).filter(|&old| old == record);
            records.push(same.map_or(record.into(), Cow::from));
        }
        Ok(Update { records, erases: erases || !others.is_empty() })
    }
}

impl wug_core::Lexicon for Records<'_> {
    fn find(&self, word: &str) -> Option<u32> {
        self.spelled(word).filter(|&position| self.words[position as usize].has_vector())
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        let stored = floats(self.words[index as usize].vector);
        vector.iter_mut().zip(stored).for_each(|(value, stored)| *value = stored);
    }
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))
}

fn record_length(record: &[u8]) -> Option<usize> {
    (u32::from_le_bytes(*record.first_chunk()?) as usize).checked_add(FRAME_BYTES)
}

/// The words in as much of a file as was written.
pub(super) fn words_so_far(file: &[u8]) -> impl Iterator<Item = &str> {
    let first = file.get(size_of::<Header>()..);
    let starts = std::iter::successors(first, |rest| rest.get(record_length(rest)?..));
    starts.filter_map(|record| match from_bytes(record.get(FRAME_BYTES..)?).ok()? {
        Head::Word { word, .. } | Head::Taught { word, .. } => Some(word),
        _ => None,
    })
}

fn word_record(entry: &Entry) -> Result<Vec<u8>> {
    let Entry { word, method, sentences, confidence, origin, output_row, .. } = entry;
    let forms = entry.forms().iter().map(String::as_str).collect();
    let vector = bytemuck::cast_slice(&entry.vector);
    let tail = (method, sentences, confidence, origin, output_row);
    match entry.taught.as_deref() {
        Some(Taught { text, untaught, .. }) => {
            let head = Head::Taught { word, forms, vector, teaching: text };
            framed(&(head, tail, 0_u32, untaught), Extra::all_of(entry))
        }
        None => framed(&(Head::Word { word, forms, vector }, tail), Extra::all_of(entry)),
    }
}

fn framed(start: &impl Serialize, mut extras: impl Iterator<Item = Extra>) -> Result<Vec<u8>> {
    let mut record = postcard::to_extend(start, vec![0; FRAME_BYTES])
        .and_then(|start| extras.try_fold(start, |all, extra| postcard::to_extend(&extra, all)))
        .map_err(Error::request)?;
    let (frame, body) = record.split_at_mut(FRAME_BYTES);
    let length = u32::try_from(body.len())
        .map_err(|_| Error::OverLimit("a word's sentences are over the limit of 4 GiB".into()))?;
    frame.copy_from_slice(&[&length.to_le_bytes()[..], &xxh3_64(body).to_le_bytes()].concat());
    Ok(record)
}
