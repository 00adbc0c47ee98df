//! Vectors laid out for a scan over a table, and the choice between floats and integers.

use super::integer::{self, RoundedQuery};
use super::tile::{self, Block};
use super::{BLOCK_ROWS, CHIP, Isa, on_a_line, rows, with_bits};
use crate::{Encoding, Error, Table, with_simd};

/// How a scan multiplies an i8 or four-bit table. Other encodings always use floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Arithmetic {
    /// In `f32`.
    #[default]
    Float,
    /// The query is rounded to 16 bits and multiplied in integers: the cheaper way on a chip.
    Integer,
    /// In `f32`, or with the query rounded to 16 bits where that is quicker, as on x86 with AVX2.
    Quickest,
}

impl Arithmetic {
    /// Whether a product with `table` is in integers. `is_quicker` says if x86 has a kernel for it.
    #[inline(always)]
    fn rounds(self, table: &Table<'_>, is_quicker: bool) -> bool {
        match self {
            Self::Float => false,
            Self::Integer => table.encoding().is_scaled(),
            Self::Quickest => is_quicker && !matches!(Isa::best(), Isa::Baseline(_)),
        }
    }
}

/// `sum += Σ weights[i] * table[first + i]`, with the weights rounded if `arithmetic` says so.
pub fn add_rows_in(
    arithmetic: Arithmetic,
    table: &Table<'_>,
    first: usize,
    weights: &[f32],
    sum: &mut [f32],
) {
    match arithmetic.rounds(table, table.encoding() == Encoding::I8) {
        true => integer::add_rows(table, first, weights, sum),
        false => rows::add_rows(table, first, weights, sum),
    }
}

/// How the queries lie in their storage.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// End to end.
    Floats,
    /// End to end, each rounded.
    Levels,
    /// Interleaved.
    Tiles,
    /// Interleaved, as the codes of quantised rows.
    #[cfg(target_arch = "x86_64")]
    Bytes,
}

impl Layout {
    /// The layout of `count` queries, and the floats that it takes.
    fn of(table: &Table<'_>, count: usize, arithmetic: Arithmetic) -> (Self, usize) {
        if arithmetic.rounds(table, count == 1 && table.encoding() == Encoding::I4) {
            (Self::Levels, count.saturating_mul(integer::query_len(table)))
        } else if tile::suits(table, count) {
            (Self::Tiles, tile::storage_len(table, count))
        } else {
            (Self::Floats, count.saturating_mul(table.dimensions()))
        }
    }
}

/// Vectors that are scored together against one table.
pub struct Queries<'a> {
    table: Table<'a>,
    count: usize,
    layout: Layout,
    storage: &'a mut [f32],
}

impl<'a> Queries<'a> {
    /// The floats of storage that `count` queries need.
    pub fn storage_len(table: &Table<'_>, count: usize, arithmetic: Arithmetic) -> usize {
        Layout::of(table, count, arithmetic).1
    }

    /// Takes room for `count` queries from the front of `scratch`.
    pub fn new<'s: 'a>(
        table: Table<'a>,
        count: usize,
        arithmetic: Arithmetic,
        scratch: &mut &'s mut [f32],
    ) -> Result<Self, Error> {
        let (layout, length) = Layout::of(&table, count, arithmetic);
        let mut storage = scratch.split_off_mut(..length).ok_or(Error::Scratch)?;
        if !CHIP && layout == Layout::Tiles {
            storage = on_a_line(storage);
            storage.fill(0.0);
        }
        Ok(Self { table, count, layout, storage })
    }

    /// Makes `rows` of `source` the queries, in place of any call of [`Queries::set`].
    /// `vector` is scratch for one row.
    #[inline(always)]
    pub(crate) fn set_rows(
        &mut self,
        source: &Table<'_>,
        rows: impl Iterator<Item = u32>,
        vector: &mut [f32],
    ) {
        for (index, row) in (0..self.count).zip(rows) {
            source.read(row, vector);
            #[cfg(target_arch = "x86_64")]
            if let (Layout::Tiles | Layout::Bytes, encoding) = (self.layout, source.encoding())
                && encoding.is_scaled()
                && encoding == self.table.encoding()
            {
                let scale = source.scale(row as usize);
                super::x86::set_bytes(self.storage, [index, self.count], encoding, scale, vector);
                self.layout = Layout::Bytes;
                continue;
            }
            self.set(index, vector);
        }
    }

    /// Makes `vector` the query at `index`.
    pub fn set(&mut self, index: usize, vector: &[f32]) {
        let Self { table, count, layout, storage } = self;
        let vector = &vector[..vector.len().min(table.dimensions())];
        match layout {
            _ if index >= *count => {}
            Layout::Levels => RoundedQuery::write(table, storage, index, vector),
            Layout::Tiles if !CHIP => {
                tile::set(storage, [index, *count], [0.0, 1.0], vector.iter().copied());
            }
            _ => storage[index * table.dimensions()..][..vector.len()].copy_from_slice(vector),
        }
    }

    /// Scores the block of rows from `first`, and returns how many rows it has.
    ///
    /// Query `q` against row `first + i` lands in `scores[q * BLOCK_ROWS + i]`.
    pub fn score(&self, first: usize, scores: &mut [f32]) -> usize {
        let (table, count, queries) = (&self.table, self.count, &*self.storage);
        let rows = table.rows().saturating_sub(first).min(BLOCK_ROWS);
        match self.layout {
            Layout::Tiles if !CHIP => with_bits!(table.encoding(), BITS => {
                let block = Block::<BITS, 1> { table: *table, first, queries, count, scores };
                // SAFETY: the layout was chosen for this table, and the storage made for it.
                with_simd!(|s: S| unsafe { block.multiply(s) })
            }),
            #[cfg(target_arch = "x86_64")]
            Layout::Bytes => with_bits!(table.encoding(), BITS => {
                let block = Block::<BITS, 4> { table: *table, first, queries, count, scores };
                // SAFETY: as above.
                with_simd!(|s: S| unsafe { block.multiply(s) })
            }, I8 I4),
            #[cfg(all(cortex_m_dsp, not(helium), feature = "nonce2vec"))]
            // SAFETY: the table suits, and has the rows.
            Layout::Levels if super::cortex_m::queries::suits(table, count) => unsafe {
                super::cortex_m::queries::dots(table, first, rows, queries, scores)
            },
            layout => {
                for index in 0..count {
                    let scores = scores.get_mut(index * BLOCK_ROWS..).unwrap_or_default();
                    let room = scores.len().min(rows);
                    let scores = &mut scores[..room];
                    if layout == Layout::Floats {
                        rows::dots(table, first, &queries[index * table.dimensions()..], scores);
                    } else if let Some(query) = RoundedQuery::read(table, queries, index) {
                        query.dots(first, scores);
                    }
                }
            }
        }
        rows
    }

    /// The quickest way to score chosen rows for the first query, if it is in integers and the table
    /// has four bits.
    #[inline(always)]
    pub(crate) fn row_scorer(&self) -> Option<RoundedQuery<'_>> {
        let suits = self.layout == Layout::Levels && self.table.encoding() == Encoding::I4;
        RoundedQuery::read(&self.table, self.storage, 0).filter(|_| suits)
    }
}
