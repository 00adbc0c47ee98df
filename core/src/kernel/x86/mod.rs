//! AVX2 and AVX-512, and the products in integers that are written for both.
//!
//! The `wug` method spends its time in two of those: a scan of four-bit rows, and a sum of rows of
//! bytes. One instruction multiplies pairs of 16-bit values, and adds each pair into a lane.

mod avx2;
mod avx512;

use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
use core::slice::from_raw_parts;

pub use self::avx2::Avx2;
pub use self::avx512::Avx512;
use super::integer::{Group, IntegerKernels, RoundedQuery};
use super::tile::{self, Product};
use super::{Isa, LINE, Portable};
use crate::Encoding;
use crate::table::I4_MIDDLE;

/// How far ahead a scan asks for memory, in bytes.
const PREFETCH_DISTANCE: usize = 2048;

/// The widest of the two that this CPU has. Without `std`, only the build's flags can say.
#[inline(always)]
pub(super) fn widest() -> Option<Isa> {
    #[cfg(any(feature = "std", test))]
    use std::arch::is_x86_feature_detected as has;
    #[cfg(not(any(feature = "std", test)))]
    macro_rules! has {
        ($feature:tt) => {
            cfg!(target_feature = $feature)
        };
    }
    // AVX-512 implies the other three.
    if has!("avx512vnni") && has!("avx512bw") {
        return Some(Isa::Avx512(Avx512(Avx2(()))));
    }
    (has!("avx2") && has!("fma") && has!("f16c")).then_some(Isa::Avx2(Avx2(())))
}

#[inline(always)]
pub(super) fn prefetch(address: *const u8) {
    // SAFETY: every x86-64 has SSE, and the address need not be valid.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
}

/// [`tile::set`] in bytes, for the `values` of a quantised row with this encoding and scale. Sums of
/// those are exact, and take a half or a quarter of the multiplications that floats do.
pub(super) fn set_bytes(
    storage: &mut [f32],
    place: [usize; 2],
    encoding: Encoding,
    scale: f32,
    values: &[f32],
) {
    // Twice a four-bit code's distance from the middle is whole. The table's codes are multiplied
    // as they are with `middle` added.
    let (unit, middle) = match (encoding, Isa::best()) {
        (Encoding::I4, _) => (0.5 * scale, I4_MIDDLE),
        (_, Isa::Avx512(_)) => (scale, 128.0),
        _ => (scale, 0.0),
    };
    let level = |value: &f32| (value / unit) as i8;
    let total: f32 = values.iter().map(|value| f32::from(level(value))).sum();
    let lane = |four: &[f32]| bytemuck::cast([0, 1, 2, 3].map(|at| four.get(at).map_or(0, level)));
    tile::set(storage, place, [-middle * total, unit], values.chunks(4).map(lane));
}

// It has no tiles, so this is only there to be named by `with_simd`.
impl<const BITS: usize> Product<BITS, 4> for Portable {}

/// Operations on a register whose lanes are each a sum, or a pair of 16-bit values.
pub trait Pairs: Copy {
    type I: Copy;
    /// The bytes that widen to a register of 16-bit values.
    type Half;
    const WORDS: usize = size_of::<Self::I>() / size_of::<u32>();

    fn broadcast(self, word: i32) -> Self::I;
    /// Loads as many `words` as there are, and zeros after them.
    fn words(self, words: &[u32]) -> Self::I;
    /// The four bits from `shift` of each value.
    fn nibbles(self, words: Self::I, shift: i32) -> Self::I;
    fn add_products(self, a: Self::I, b: Self::I, sums: Self::I) -> Self::I;
    /// The sum of each register's lanes.
    fn totals(self, sums: [Self::I; 4]) -> [i32; 4];
    /// Pairs the bytes of two rows, column by column. The registers take four columns in turn.
    fn zip_rows(self, upper: &Self::Half, lower: &Self::Half) -> [Self::I; 2];
}

/// The product of each of `N` rows of four-bit codes with arranged levels.
///
/// # Safety
/// As for [`IntegerKernels::dot`].
#[inline(always)]
unsafe fn products<S: Pairs, const N: usize>(
    s: S,
    rows: [*const u8; N],
    levels: &[[i16; 8]],
) -> [i32; 4] {
    let mut sums = [s.broadcast(0); 4];
    // A macro, so that the length of the whole registers is a constant and their loads need no mask.
    macro_rules! add_register {
        ($at:expr, $words:expr) => {
            let planes = levels.as_ptr().add($at).cast::<u32>();
            for (sum, row) in sums.iter_mut().zip(rows) {
                prefetch(row.wrapping_add(4 * $at + PREFETCH_DISTANCE));
                let codes = s.words(from_raw_parts(row.add(4 * $at).cast(), $words));
                for plane in 0..4 {
                    let pairs = s.words(from_raw_parts(planes.add(plane * $words), $words));
                    *sum = s.add_products(s.nibbles(codes, 4 * plane as i32), pairs, *sum);
                }
            }
        };
    }
    let (whole, rest) = (levels.len() / S::WORDS, levels.len() % S::WORDS);
    // SAFETY: each row has a word of codes for each eight levels, and each plane a pair.
    unsafe {
        for number in 0..whole {
            add_register!(number * S::WORDS, S::WORDS);
        }
        if rest > 0 {
            add_register!(whole * S::WORDS, rest);
        }
    }
    s.totals(sums)
}

impl<S: Pairs> IntegerKernels for S {
    /// The levels that meet one register of codes are in four planes: one for each nibble of a value.
    #[inline(always)]
    fn arrange<const BITS: usize>(self, levels: &mut [[i16; 8]]) {
        for levels in levels.chunks_mut(S::WORDS).filter(|_| BITS == 4) {
            let values = 2 * levels.len();
            let mut plain = [[0; 8]; LINE];
            plain[..levels.len()].copy_from_slice(levels);
            for (at, &level) in plain[..levels.len()].as_flattened().iter().enumerate() {
                levels.as_flattened_mut()[at % 4 * values + at / 4] = level;
            }
        }
    }

    #[inline(always)]
    unsafe fn dot<const BITS: usize>(self, row: *const u8, levels: &[[i16; 8]], start: i32) -> i32 {
        assert!(BITS == 4, "`dots` leaves bytes to the plain code");
        // SAFETY: passed on from the caller.
        start + unsafe { products(self, [row], levels)[0] }
    }

    /// Four rows share each load of the levels, and the summing of their lanes.
    #[inline(always)]
    unsafe fn dots<const BITS: usize>(self, query: RoundedQuery, first: usize, scores: &mut [f32]) {
        if BITS == 8 {
            // SAFETY: passed on from the caller.
            return unsafe { Portable.dots::<BITS>(query, first, scores) };
        }
        let RoundedQuery { table, rounding, levels } = query;
        let count = scores.len().min(table.rows().saturating_sub(first));
        let (fours, rest) = scores[..count].as_chunks_mut::<4>();
        for (number, four) in fours.iter_mut().enumerate() {
            let rows = [0, 1, 2, 3].map(|at| table.row_start(first + 4 * number + at));
            // SAFETY: the rows are in the table.
            *four = bytemuck::cast(unsafe { products(self, rows, levels) });
        }
        for (row, sum) in (first + count / 4 * 4..).zip(rest) {
            // SAFETY: as above.
            *sum = bytemuck::cast(unsafe { self.dot::<4>(table.row_start(row), levels, 0) });
        }
        // In a loop of its own, which vectorises.
        for (score, &scale) in scores.iter_mut().zip(table.scales_from(first)) {
            *score = rounding.score(rounding.start + score.to_bits() as i32, scale);
        }
    }

    #[inline(always)]
    unsafe fn add_columns<const BITS: usize>(self, group: &Group<'_>, sums: &mut [[f32; 4]]) {
        if BITS == 4 {
            // SAFETY: passed on from the caller.
            return unsafe { Portable.add_columns::<BITS>(group, sums) };
        }
        // A cache line of each row at a time, which is some parts of two registers each.
        let quads = S::WORDS / 4;
        for (number, sums) in sums.chunks_mut(16).enumerate() {
            let mut products = [[self.broadcast(0); 2]; 4];
            let mut line = group.top.wrapping_add(64 * number);
            for &pair in group.levels.as_chunks::<2>().0 {
                let pair = self.broadcast(bytemuck::cast(pair));
                for (part, [low, high]) in products[..8 / quads].iter_mut().enumerate() {
                    let upper = line.wrapping_add(part * 2 * S::WORDS);
                    // SAFETY: each line starts within a row, and a table is padded by one.
                    let codes =
                        unsafe { self.zip_rows(&*upper.cast(), &*upper.add(group.stride).cast()) };
                    *low = self.add_products(codes[0], pair, *low);
                    *high = self.add_products(codes[1], pair, *high);
                }
                line = line.wrapping_add(2 * group.stride);
            }
            // SAFETY: those parts are a line's worth of integers.
            let products: [[i32; 4]; 16] = unsafe { core::mem::transmute_copy(&products) };
            for (at, sums) in sums.iter_mut().enumerate() {
                let register = at / (2 * quads) * 2 + at % 2;
                let products = products[register * quads + at / 2 % quads];
                *sums = [0, 1, 2, 3].map(|at| sums[at] + products[at] as f32 * group.rounding.unit);
            }
        }
    }
}
