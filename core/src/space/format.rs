//! The layout of a `.wug` file, shared by the reader here and the host's writer.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh32::xxh32;

/// A section's name.
pub type Tag = [u8; 4];

/// Starts every space. The line endings show a transfer that rewrote them.
pub const MAGIC: [u8; 8] = *b"\x89WUG\r\n\x1a\n";
/// The format that this build writes.
pub const VERSION: u32 = 1;
/// Sections start on multiples of this, and are padded with zeros to the next.
pub const ALIGNMENT: usize = 64;
/// Where the bytes that [`Header::checksum`] covers begin. They end with the directory's padding.
pub const CHECKED_FROM: usize = 16;

/// Names the header and directory in errors.
pub const HEAD: Tag = *b"HEAD";
/// One [`Meta`].
pub const META: Tag = *b"META";
/// Every word's UTF-8, end to end.
pub const TEXT: Tag = *b"TEXT";
/// [`Packed`]: where each word ends in [`TEXT`].
pub const ENDS: Tag = *b"ENDS";
/// [`Packed`]: an open-addressed index. A slot holds a row plus one, or zero if it is free.
pub const INDEX: Tag = *b"INDX";
/// [`Packed`]: each word's count.
pub const COUNTS: Tag = *b"FREQ";
/// [`Packed`], optional: the sentences that hold each word.
pub const SENTENCES: Tag = *b"SENT";
/// [`Packed`], with the skip-gram output table: the running total of its rows' negative weights.
pub const DRAWS: Tag = *b"DRAW";
/// `f32`s: one over the length of each meaning row, or zero for a zero row.
pub const INVERSE_NORMS: Tag = *b"NORM";
/// `f32`s: the mean meaning row.
pub const MEAN: Tag = *b"MEAN";
/// `f32`s, optional: what a sum of rows is centred on, where that is not [`MEAN`].
pub const CENTRE: Tag = *b"CNTR";
/// A table in a pruned space: row `k` is where the parent's dimension `k` goes.
pub const PROJECTION: Tag = *b"PROJ";
/// A table, optional: the direction of each group of words.
pub const GROUP_CENTRES: Tag = *b"GRPC";
/// With that table: each group's size as a `u32`, then each word's group as a byte.
pub const GROUP_MEMBERS: Tag = *b"GRPM";
/// A table: the matrix of à la carte, which a context mean multiplies from the left.
pub const A_LA_CARTE: Tag = *b"ALCM";
/// UTF-8, optional: how the space was made, and whom to credit.
pub const NOTE: Tag = *b"NOTE";

/// The first bytes of a space. The directory's entries follow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Header {
    /// [`MAGIC`].
    pub magic: [u8; 8],
    /// [`VERSION`].
    pub version: u32,
    /// Of the rest of the header and the directory.
    pub checksum: u32,
    /// Of the whole space, in bytes.
    pub length: u64,
    /// Entries in the directory.
    pub sections: u32,
}

/// One entry of the directory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Entry {
    /// The section's name.
    pub tag: Tag,
    /// Of the section and its padding.
    pub checksum: u32,
    /// From the start of the space.
    pub offset: u64,
    /// Without the padding.
    pub length: u64,
}

/// What a space knows of its corpus and its origin.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Meta {
    /// Occurrences of the words that the space had before any pruning.
    pub tokens: u64,
    /// Sentences in the corpus.
    pub sentences: u64,
    /// A hash of the words and the meaning table.
    pub fingerprint: u64,
    /// The fingerprint of the space that this one was pruned from, or zero.
    pub parent: u64,
    /// [`CASED`] and [`ESTIMATED_COUNTS`].
    pub flags: u32,
}

/// The words keep their capitals.
pub const CASED: u32 = 1;
/// The counts follow from row order, not from a corpus.
pub const ESTIMATED_COUNTS: u32 = 2;

/// The checksum of the header or of a section.
pub fn checksum(bytes: &[u8]) -> u32 {
    xxh32(bytes, 0)
}

/// The slots of an index in which to look for `word`, in order.
pub fn probes(word: &str, slots: usize) -> impl Iterator<Item = usize> + use<> {
    let home = ((u64::from(checksum(word.as_bytes())) * slots as u64) >> 32) as usize;
    (home..slots).chain(0..home)
}

/// Unsigned integers of one to eight bytes each, after a byte that gives that width.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    pub(super) width: usize,
    pub(super) len: usize,
    pub(super) bytes: &'a [u8],
}

impl<'a> Packed<'a> {
    /// The bytes that each value takes when the largest is `largest`.
    pub fn width_for(largest: u64) -> usize {
        (largest | 1).ilog2() as usize / 8 + 1
    }

    pub(super) fn parse(section: &'a [u8]) -> Option<Self> {
        let (&width, bytes) = section.split_first()?;
        let width = usize::from(width);
        let is_sound = (1..=8).contains(&width) && bytes.len() % width == 0;
        is_sound.then(|| Self { width, len: bytes.len() / width, bytes })
    }

    /// The value at `index`, or zero past the end.
    #[inline]
    pub(super) fn get(&self, index: usize) -> u64 {
        if index >= self.len {
            return 0;
        }
        // Most values are narrow, and one load with the next value's bytes masked off is quickest.
        if self.width <= 4
            && let Some(&[a, b, c, d, ..]) = self.bytes.get(index * self.width..)
        {
            return (u32::from_le_bytes([a, b, c, d]) & u32::MAX >> (32 - 8 * self.width)).into();
        }
        let bytes = self.bytes.get(index * self.width..(index + 1) * self.width);
        bytes.unwrap_or_default().iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }
}
