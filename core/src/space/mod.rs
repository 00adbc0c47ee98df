//! A checked view of a `.wug` file.

pub mod carry;
pub mod format;

use self::format::{ALIGNMENT, Entry, HEAD, Header, Meta, Packed, Tag};
use crate::Error::{Damaged, Truncated};
use crate::kernel::Words;
use crate::{Error, Random, Table, TableKind};

/// How the text of a space's corpus was cased.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Casing {
    /// Every word is in lower case.
    Lower,
    /// Words keep their capitals.
    Cased,
}

/// How often a word of this count is drawn as a negative, relative to others: `count^0.75`.
pub fn negative_weight(count: u64) -> f64 {
    libm::pow(count as f64, 0.75)
}

/// The weight that `bag` gives a word of this frequency: half, at one in a thousand.
pub fn bag_weight(frequency: f32) -> f32 {
    const HALF_WEIGHT: f32 = 1e-3;
    HALF_WEIGHT / (HALF_WEIGHT + frequency)
}

/// Words by falling frequency, with their counts and tables. A word's position is its row.
#[derive(Clone, Copy)]
pub struct Space<'a> {
    bytes: &'a [u8],
    directory: &'a [Entry],
    meta: &'a Meta,
    text: &'a [u8],
    ends: Packed<'a>,
    index: Packed<'a>,
    counts: Packed<'a>,
    meaning: Table<'a>,
    inverse_norms: &'a [f32],
    mean: &'a [f32],
}

impl<'a> Space<'a> {
    /// Opens the space that `bytes` start with, reading only its headers.
    ///
    /// `bytes` must be aligned to four. Damage inside a section gives wrong answers but no panic;
    /// [`Space::verify`] finds it.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let (bytes, directory) = checked_head(bytes)?;
        // A section that is absent reads as empty, which only the text may be.
        let section = |tag| section(bytes, directory, tag).unwrap_or_default();
        let tag = TableKind::Meaning.tag();
        let meaning = Table::parse(section(tag)).ok_or(Damaged(tag))?;
        let words = meaning.rows();
        let packed = |tag| Packed::parse(section(tag)).filter(|values| values.len >= words);
        let floats = |tag, count| {
            bytemuck::try_cast_slice::<u8, f32>(section(tag)).ok().filter(|all| all.len() == count)
        };
        let space = Self {
            bytes,
            directory,
            meta: bytemuck::try_from_bytes(section(format::META)).or(Err(Damaged(format::META)))?,
            text: self::section(bytes, directory, format::TEXT).ok_or(Damaged(format::TEXT))?,
            ends: packed(format::ENDS).ok_or(Damaged(format::ENDS))?,
            index: packed(format::INDEX).ok_or(Damaged(format::INDEX))?,
            counts: packed(format::COUNTS).ok_or(Damaged(format::COUNTS))?,
            meaning,
            inverse_norms: floats(format::INVERSE_NORMS, words)
                .ok_or(Damaged(format::INVERSE_NORMS))?,
            mean: floats(format::MEAN, meaning.dimensions()).ok_or(Damaged(format::MEAN))?,
        };
        for &kind in TableKind::ALL {
            let partner = match kind {
                TableKind::Meaning | TableKind::SkipGramOutput => Some(meaning),
                TableKind::CbowInput => space.table(TableKind::CbowOutput),
                TableKind::CbowOutput => space.table(TableKind::CbowInput),
            };
            let sound = space.table(kind).zip(partner).is_some_and(|(table, partner)| {
                table.rows() <= words && table.dimensions() == partner.dimensions()
            });
            if !sound && space.section(kind.tag()).is_some() {
                return Err(Damaged(kind.tag()));
            }
        }
        Ok(space)
    }

    /// Checks every section against its checksum, which reads the whole space.
    pub fn verify(&self) -> Result<(), Error> {
        self.directory.iter().try_for_each(|entry| self.verify_section(entry))
    }

    /// Checks one section of the [directory](Space::directory), so that threads can share the work.
    pub fn verify_section(&self, entry: &Entry) -> Result<(), Error> {
        let is_sound = padded(self.bytes, entry).map(format::checksum) == Some(entry.checksum);
        if is_sound { Ok(()) } else { Err(Damaged(entry.tag)) }
    }

    /// The whole space, as it is stored.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The number of words.
    pub fn words(&self) -> usize {
        self.meaning.rows()
    }

    /// The length of a word's vector.
    pub fn dimensions(&self) -> usize {
        self.meaning.dimensions()
    }

    /// The word at `row`, or `""` if there is none.
    pub fn word(&self, row: u32) -> &'a str {
        str::from_utf8(self.word_bytes(row as usize)).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn word_bytes(&self, row: usize) -> &'a [u8] {
        let start = row.checked_sub(1).map_or(0, |before| self.ends.get(before));
        self.text.get(start as usize..self.ends.get(row) as usize).unwrap_or_default()
    }

    /// Every word's bytes.
    pub(crate) fn text(&self) -> Words<'a> {
        Words { text: self.text, ends: self.ends.bytes, width: self.ends.width }
    }

    /// The row of the word with exactly this spelling.
    pub fn find(&self, word: &str) -> Option<u32> {
        format::probes(word, self.index.len)
            .map_while(|slot| (self.index.get(slot) as usize).checked_sub(1))
            .find(|&row| row < self.words() && self.word_bytes(row) == word.as_bytes())
            .map(|row| row as u32)
    }

    /// How often the word at `row` occurs in the corpus.
    pub fn count(&self, row: u32) -> u64 {
        self.counts.get(row as usize)
    }

    /// The share of the corpus that is the word at `row`.
    pub fn frequency(&self, row: u32) -> f32 {
        self.count(row) as f32 / self.meta.tokens.max(1) as f32
    }

    /// The share of the corpus's sentences that hold the word at `row`.
    pub(crate) fn sentence_share(&self, row: u32) -> f32 {
        let sentences = self.meta.sentences.max(1) as f32;
        if let Some(count) = self.stored_sentence_count(row) {
            return count.max(1) as f32 / sentences;
        }
        // As if occurrences fell at random. This is 1 - e^-x, accurate for small x too.
        let expected = self.count(row).max(1) as f32 / sentences;
        let grown = expected * (1.0 + expected * (0.5 + expected / 6.0));
        grown / (1.0 + grown)
    }

    /// How the corpus was cased.
    pub fn casing(&self) -> Casing {
        if self.meta.flags & format::CASED == 0 { Casing::Lower } else { Casing::Cased }
    }

    /// Identifies the coordinates: a vector means something only under the same fingerprint.
    pub fn fingerprint(&self) -> u64 {
        self.meta.fingerprint
    }

    /// The fingerprint of the space that this one was pruned from.
    pub fn parent(&self) -> Option<u64> {
        Some(self.meta.parent).filter(|&parent| parent != 0)
    }

    /// Every word's vector.
    pub fn meaning(&self) -> Table<'a> {
        self.meaning
    }

    /// The mean of the words' vectors.
    pub fn mean(&self) -> &'a [f32] {
        self.mean
    }

    /// What `bag` takes from each row of its sum. Trained rows have a mean of zero, but those of
    /// running text still share a direction.
    pub fn centre(&self) -> &'a [f32] {
        let stored = self.section(format::CENTRE).map(bytemuck::try_cast_slice);
        stored.and_then(Result::ok).filter(|own| own.len() == self.mean.len()).unwrap_or(self.mean)
    }

    /// A table, if the space has it.
    pub fn table(&self, kind: TableKind) -> Option<Table<'a>> {
        self.tagged_table(kind.tag())
    }

    pub(crate) fn require(&self, kind: TableKind) -> Result<Table<'a>, Error> {
        self.table(kind).ok_or(Error::MissingTable(kind))
    }

    /// Draws a row of the skip-gram output table by [`negative_weight`].
    pub(crate) fn draw_negative(&self, random: &mut Random) -> Option<u32> {
        let totals = Packed::parse(self.section(format::DRAWS)?)?;
        let mut low = 0;
        let mut high = totals.len.checked_sub(1)?;
        let point = u64::from(random.below(totals.get(high) as u32));
        while low < high {
            let middle = low.midpoint(high);
            if totals.get(middle) > point { high = middle } else { low = middle + 1 }
        }
        Some(low as u32)
    }

    /// The directory, whose checksums stand for the sections without their being read.
    pub fn directory(&self) -> &'a [Entry] {
        self.directory
    }

    /// The `META` section.
    pub fn meta(&self) -> Meta {
        *self.meta
    }

    /// The tag of each section.
    pub fn tags(&self) -> impl Iterator<Item = Tag> + use<'a> {
        self.directory.iter().map(|entry| entry.tag)
    }

    /// The bytes of a section.
    pub fn section(&self, tag: Tag) -> Option<&'a [u8]> {
        section(self.bytes, self.directory, tag)
    }

    /// A section that is a table.
    pub fn tagged_table(&self, tag: Tag) -> Option<Table<'a>> {
        Table::parse(self.section(tag)?)
    }

    /// One over the length of each meaning row.
    pub fn inverse_norms(&self) -> &'a [f32] {
        self.inverse_norms
    }

    /// In how many of the corpus's sentences a word stood, if that was stored.
    pub fn stored_sentence_count(&self, row: u32) -> Option<u64> {
        Some(Packed::parse(self.section(format::SENTENCES)?)?.get(row as usize))
    }
}

/// The space that `bytes` start with, and its directory, whose sections all lie within it.
fn checked_head(bytes: &[u8]) -> Result<(&[u8], &[Entry]), Error> {
    if bytes.is_empty() || bytes.iter().zip(format::MAGIC).any(|(byte, magic)| *byte != magic) {
        return Err(Error::NotASpace);
    }
    let (header, rest) = bytes.split_at_checked(size_of::<Header>()).ok_or(Truncated)?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if header.version != format::VERSION {
        return Err(Error::Version(header.version));
    }
    let directory = (header.sections as usize).checked_mul(size_of::<Entry>());
    let directory = directory.and_then(|length| rest.get(..length)).ok_or(Truncated)?;
    let end = (size_of::<Header>() + directory.len()).next_multiple_of(ALIGNMENT);
    if format::checksum(bytes.get(format::CHECKED_FROM..end).ok_or(Truncated)?) != header.checksum {
        return Err(Damaged(HEAD));
    }
    // A flash partition may be longer than the space in it.
    let length = usize::try_from(header.length).map_err(|_| Truncated)?;
    let bytes = bytes.get(..length).ok_or(Truncated)?;
    if !bytes.as_ptr().cast::<u32>().is_aligned() {
        return Err(Error::Misaligned);
    }
    let directory: &[Entry] = bytemuck::try_cast_slice(directory).map_err(|_| Damaged(HEAD))?;
    let astray = directory.iter().find(|entry| padded(bytes, entry).is_none());
    astray.map_or(Ok((bytes, directory)), |entry| Err(Damaged(entry.tag)))
}

fn section<'a>(bytes: &'a [u8], directory: &[Entry], tag: Tag) -> Option<&'a [u8]> {
    let entry = directory.iter().find(|entry| entry.tag == tag)?;
    padded(bytes, entry)?.get(..entry.length as usize)
}

fn padded<'a>(bytes: &'a [u8], entry: &Entry) -> Option<&'a [u8]> {
    let offset = usize::try_from(entry.offset).ok().filter(|offset| offset % ALIGNMENT == 0)?;
    let length = usize::try_from(entry.length).ok()?.checked_next_multiple_of(ALIGNMENT)?;
    bytes.get(offset..)?.get(..length)
}
