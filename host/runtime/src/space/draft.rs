//! Writes the `.wug` format.

use std::borrow::Cow;

use bytemuck::bytes_of;
use memmap2::MmapMut;
use wug_core::kernel::dot;
use wug_core::space::format::{self, ALIGNMENT, Entry, Header, MAGIC, Meta, Packed, Tag, VERSION};
use wug_core::space::{bag_weight, negative_weight};
use wug_core::{Encoding, Table, TableKind};

use super::Space;
use crate::error::require;
use crate::limits::SPACE_WORDS;
use crate::{Error, Result};

/// One tagged part of a space.
pub struct Section<'a> {
    /// Its name.
    pub tag: Tag,
    /// What it holds, without padding.
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> Section<'a> {
    /// A section of these bytes.
    pub fn bytes(tag: Tag, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { tag, bytes: bytes.into() }
    }

    /// A table of the rows in `values`.
    pub fn table(tag: Tag, encoding: Encoding, values: &[f32], dimensions: usize) -> Self {
        let length = encoding.table_bytes(values.len() / dimensions, dimensions);
        let mut bytes = vec![0; length as usize];
        encoding.write_table(values, dimensions, &mut bytes);
        Self::bytes(tag, bytes)
    }

    /// [`Section::table`] for values that are not needed again, which are freed as it is written.
    pub(super) fn drained(tag: Tag, encoding: Encoding, values: Vec<f32>, width: usize) -> Self {
        let shape = [values.len() / width, width];
        let mut bytes = vec![0; encoding.table_bytes(shape[0], width) as usize];
        drain(values, width, |at, part| encoding.write_rows(part, at / width, shape, &mut bytes));
        Self::bytes(tag, bytes)
    }

    /// A section of plain floats.
    pub fn floats(tag: Tag, values: &[f32]) -> Self {
        Self::bytes(tag, bytemuck::cast_slice(values).to_vec())
    }

    fn running_totals(tag: Tag, values: impl Iterator<Item = u64>) -> Self {
        let mut totals = Vec::from_iter(values);
        (1..totals.len()).for_each(|at| totals[at] += totals[at - 1]);
        Self::packed(tag, &totals)
    }

    fn packed(tag: Tag, values: &[u64]) -> Self {
        let width = Packed::width_for(values.iter().copied().max().unwrap_or(0));
        let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width));
        Self::bytes(tag, [width as u8].into_iter().chain(bytes).collect::<Vec<_>>())
    }
}

/// Hands over `items` in parts, from the end, each a multiple of `unit` and with its start. Every
/// part is freed before the next, so that a copy of a large table does not double the memory used.
fn drain<T>(mut items: Vec<T>, unit: usize, mut take: impl FnMut(usize, &[T])) {
    const PARTS: usize = 32;
    let part = items.len().div_ceil(PARTS).next_multiple_of(unit);
    while !items.is_empty() {
        let start = items.len().saturating_sub(part);
        take(start, &items[start..]);
        items.truncate(start);
        items.shrink_to_fit();
    }
}

/// Distinct words by falling count.
#[derive(Default)]
pub struct Vocabulary {
    /// Their spellings.
    pub words: Vec<String>,
    /// How often each occurs.
    pub counts: Vec<u64>,
    /// For each word, the sentences that hold it, if they were counted.
    pub sentence_counts: Option<Vec<u64>>,
    /// The corpus's totals and flags. The fingerprint is filled in when the space is built.
    pub meta: Meta,
}

impl Vocabulary {
    /// Some of a space's words, in rising order of row, with its corpus's totals.
    pub fn of(space: &Space, rows: impl Iterator<Item = u32> + Clone) -> Self {
        let view = space.view();
        Self {
            words: rows.clone().map(|row| view.word(row).into()).collect(),
            counts: rows.clone().map(|row| view.count(row)).collect(),
            sentence_counts: rows.map(|row| view.stored_sentence_count(row)).collect(),
            meta: view.meta(),
        }
    }

    /// Slots in the index of so many words: a quarter stay free, so that misses end quickly.
    pub fn index_slots(words: usize) -> usize {
        words + words / 3 + 1
    }

    fn sections(&self) -> Vec<Section<'static>> {
        let mut index = vec![0; Self::index_slots(self.words.len())];
        for (row, word) in (1..).zip(&self.words) {
            if let Some(free) = format::probes(word, index.len()).find(|&slot| index[slot] == 0) {
                index[free] = row;
            }
        }
        let mut sections = vec![
            Section::bytes(format::TEXT, self.words.concat().into_bytes()),
            Section::running_totals(format::ENDS, self.words.iter().map(|word| word.len() as u64)),
            Section::packed(format::INDEX, &index),
            Section::packed(format::COUNTS, &self.counts),
        ];
        let sentences = self.sentence_counts.as_ref();
        sections.extend(sentences.map(|counts| Section::packed(format::SENTENCES, counts)));
        sections
    }

    /// The running total of the first rows' negative weights, scaled to fit 32 bits.
    fn draws(&self, rows: usize) -> Section<'static> {
        let weights = self.counts.iter().take(rows).map(|&count| negative_weight(count.max(1)));
        let scale = f64::from(u32::MAX) / weights.clone().sum::<f64>();
        Section::running_totals(format::DRAWS, weights.map(|weight| (weight * scale) as u64))
    }
}

/// A space before its derived sections (index, norms, fingerprint) are worked out.
pub struct Draft<'a> {
    /// Its words.
    pub vocabulary: Vocabulary,
    /// The meaning table, and any other tables and fitted models.
    pub sections: Vec<Section<'a>>,
    /// The mean vector, where it is not that of the meaning table's own rows.
    pub mean: Option<Vec<f32>>,
    /// How it was made, and whom to credit.
    pub note: String,
}

impl Draft<'_> {
    /// The finished space.
    pub fn build(self) -> Result<Space> {
        let Self { vocabulary, mut sections, mean, note } = self;
        let words = vocabulary.words.len();
        let fits = words <= SPACE_WORDS;
        require!(fits, OverLimit, "{words} words are over the limit of {SPACE_WORDS}");
        let section = |kind: TableKind| sections.iter().find(|section| section.tag == kind.tag());
        let table = |kind| Table::parse(&section(kind)?.bytes);
        let meaning = table(TableKind::Meaning).filter(|meaning| meaning.rows() == words);
        let meaning =
            meaning.ok_or_else(|| Error::request("a space needs one vector for each word"))?;
        let (inverse_norms, own_mean) = norms_and_mean(&meaning, &vocabulary)?;

        let mut derived = vocabulary.sections();
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        let identifying = derived[..2].iter().chain(section(TableKind::Meaning));
        identifying.for_each(|part| hash.update(&part.bytes));
        let meta = Meta { fingerprint: hash.digest(), ..vocabulary.meta };
        derived.push(Section::bytes(format::META, bytes_of(&meta).to_vec()));
        derived.push(Section::floats(format::INVERSE_NORMS, &inverse_norms));
        derived.push(Section::floats(format::MEAN, &mean.unwrap_or(own_mean)));
        derived.push(Section::bytes(format::NOTE, note.into_bytes()));
        derived.extend(table(TableKind::SkipGramOutput).map(|rows| vocabulary.draws(rows.rows())));
        sections.splice(0..0, derived);
        assemble(sections)
    }
}

fn norms_and_mean(meaning: &Table<'_>, vocabulary: &Vocabulary) -> Result<(Vec<f32>, Vec<f32>)> {
    let mut vector = vec![0.0; meaning.dimensions()];
    let mut sum = vec![0.0; meaning.dimensions()];
    // Published vectors come without counts and with a long tail of junk, which would drag a plain
    // mean far from ordinary words. There each row weighs what it does in an average bag.
    let weigh = |count: u64| {
        let frequency = count as f32 / vocabulary.meta.tokens.max(1) as f32;
        let estimated = vocabulary.meta.flags & format::ESTIMATED_COUNTS != 0;
        if estimated { f64::from(frequency * bag_weight(frequency)) } else { 1.0 }
    };
    let total: f64 = vocabulary.counts.iter().map(|&count| weigh(count)).sum();
    let mut inverse_norms = Vec::with_capacity(meaning.rows());
    for (row, weight) in (0..).zip(vocabulary.counts.iter().map(|&count| weigh(count))) {
        meaning.read(row, &mut vector);
        let norm = dot(&vector, &vector).sqrt();
        require!(norm.is_finite(), "the vector of word {} has no finite length", row + 1);
        inverse_norms.push(if norm > 0.0 { norm.recip() } else { 0.0 });
        sum.iter_mut().zip(&vector).for_each(|(sum, &value)| *sum += weight * f64::from(value));
    }
    Ok((inverse_norms, sum.iter().map(|sum| (sum / total) as f32).collect()))
}

/// Lays out a header, a directory and `sections`.
pub(super) fn assemble(sections: Vec<Section<'_>>) -> Result<Space> {
    let head =
        (size_of::<Header>() + sections.len() * size_of::<Entry>()).next_multiple_of(ALIGNMENT);
    let padded = |section: &Section<'_>| section.bytes.len().next_multiple_of(ALIGNMENT);
    let length = head + sections.iter().map(padded).sum::<usize>();
    let mut memory = MmapMut::map_anon(length).map_err(|cause| {
        Error::request(format!("no memory for a space of {length} bytes: {cause}"))
    })?;

    let mut directory = Vec::new();
    let mut offset = head;
    for section in sections {
        let place = &mut memory[offset..][..padded(&section)];
        let length = section.bytes.len() as u64;
        let mut copy = |start, part: &[u8]| place[start..][..part.len()].copy_from_slice(part);
        match section.bytes {
            Cow::Borrowed(bytes) => copy(0, bytes),
            Cow::Owned(bytes) => drain(bytes, ALIGNMENT, copy),
        }
        let checksum = format::checksum(place);
        directory.push(Entry { tag: section.tag, checksum, offset: offset as u64, length });
        offset += place.len();
    }

    let (length, sections) = (length as u64, directory.len() as u32);
    let mut header = Header { magic: MAGIC, version: VERSION, checksum: 0, length, sections };
    let bytes = [bytes_of(&header), bytemuck::cast_slice(&directory)].concat();
    memory[..bytes.len()].copy_from_slice(&bytes);
    header.checksum = format::checksum(&memory[format::CHECKED_FROM..head]);
    memory[..size_of::<Header>()].copy_from_slice(bytes_of(&header));
    Ok(Space::over(memory)?)
}
