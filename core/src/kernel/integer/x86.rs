//! The two products that the `wug` method spends its time in, with AVX2 or AVX-512: a scan of
//! four-bit rows, and a sum of rows of bytes. One instruction multiplies pairs of 16-bit values and
//! adds each pair into a lane.

use core::arch::x86_64::*;

use super::{Group, IntegerKernels, Query};
use crate::Table;
use crate::kernel::simd::{MAX_LANES, intrinsics};
use crate::kernel::{Avx2, Avx512, Portable};

/// The columns that are summed at a time: a cache line, and a table's padding.
const LINE: usize = 64;

/// How far ahead a scan asks for memory, in bytes.
const PREFETCH_DISTANCE: usize = 2048;

/// Operations on a register whose lanes are each a sum, or a pair of 16-bit values.
pub trait Pairs: Copy {
    type I: Copy;
    const WORDS: usize = size_of::<Self::I>() / size_of::<u32>();

    fn broadcast(self, word: i32) -> Self::I;
    /// The four bits from `shift` of each value.
    fn nibbles(self, words: Self::I, shift: i32) -> Self::I;
    fn add_products(self, a: Self::I, b: Self::I, sums: Self::I) -> Self::I;
    /// The sum of each register's lanes.
    fn totals(self, sums: [Self::I; 4]) -> [i32; 4];
    /// Puts the columns of [`Pairs::zip_rows`] in order.
    fn in_order(self, low: Self::I, high: Self::I) -> [Self::I; 2];

    /// Loads `count` lanes, and zeros after them.
    ///
    /// # Safety
    /// They must be readable.
    unsafe fn load_words(self, from: *const u8, count: usize) -> Self::I;
    /// Pairs two registers' worth of the bytes of two rows, column by column.
    ///
    /// # Safety
    /// They must be readable.
    unsafe fn zip_rows(self, upper: *const u8, lower: *const u8) -> [Self::I; 2];
}

impl Pairs for Avx2 {
    type I = __m256i;

    intrinsics! {
        fn broadcast(word: i32) -> __m256i { _mm256_set1_epi32(word) }
        fn nibbles(words: __m256i, shift: i32) -> __m256i {
            _mm256_and_si256(_mm256_srl_epi16(words, _mm_cvtsi32_si128(shift)), _mm256_set1_epi16(15))
        }
        fn add_products(a: __m256i, b: __m256i, sums: __m256i) -> __m256i {
            _mm256_add_epi32(sums, _mm256_madd_epi16(a, b))
        }
        fn totals(sums: [__m256i; 4]) -> [i32; 4] {
            let [a, b, c, d] = sums;
            let quads = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, d));
            let [low, high]: [__m128i; 2] = bytemuck::cast(quads);
            bytemuck::cast(_mm_add_epi32(low, high))
        }
        fn in_order(low: __m256i, high: __m256i) -> [__m256i; 2] {
            [_mm256_permute2x128_si256::<0x20>(low, high), _mm256_permute2x128_si256::<0x31>(low, high)]
        }
    }

    intrinsics! {
        unsafe:
        fn load_words(from: *const u8, count: usize) -> __m256i {
            let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            _mm256_maskload_epi32(from.cast(), _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), lanes))
        }
        fn zip_rows(upper: *const u8, lower: *const u8) -> [__m256i; 2] {
            let upper = _mm256_cvtepi8_epi16(_mm_loadu_si128(upper.cast()));
            let lower = _mm256_cvtepi8_epi16(_mm_loadu_si128(lower.cast()));
            [_mm256_unpacklo_epi16(upper, lower), _mm256_unpackhi_epi16(upper, lower)]
        }
    }
}

impl Pairs for Avx512 {
    type I = __m512i;

    intrinsics! {
        fn broadcast(word: i32) -> __m512i { _mm512_set1_epi32(word) }
        fn nibbles(words: __m512i, shift: i32) -> __m512i {
            _mm512_and_si512(_mm512_srl_epi16(words, _mm_cvtsi32_si128(shift)), _mm512_set1_epi16(15))
        }
        fn add_products(a: __m512i, b: __m512i, sums: __m512i) -> __m512i {
            _mm512_add_epi32(sums, _mm512_madd_epi16(a, b))
        }
        fn totals(sums: [__m512i; 4]) -> [i32; 4] {
            let [a, b, c, d] = sums;
            let ab = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let cd = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            let quads = _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd));
            let halves = _mm256_add_epi32(_mm512_castsi512_si256(quads), _mm512_extracti64x4_epi64::<1>(quads));
            let [low, high]: [__m128i; 2] = bytemuck::cast(halves);
            bytemuck::cast(_mm_add_epi32(low, high))
        }
        fn in_order(low: __m512i, high: __m512i) -> [__m512i; 2] {
            let first = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
            let second = _mm512_add_epi64(first, _mm512_set1_epi64(4));
            [_mm512_permutex2var_epi64(low, first, high), _mm512_permutex2var_epi64(low, second, high)]
        }
    }

    intrinsics! {
        unsafe:
        fn load_words(from: *const u8, count: usize) -> __m512i {
            _mm512_maskz_loadu_epi32(((1u32 << count) - 1) as u16, from.cast())
        }
        fn zip_rows(upper: *const u8, lower: *const u8) -> [__m512i; 2] {
            let upper = _mm512_cvtepi8_epi16(_mm256_loadu_si256(upper.cast()));
            let lower = _mm512_cvtepi8_epi16(_mm256_loadu_si256(lower.cast()));
            [_mm512_unpacklo_epi16(upper, lower), _mm512_unpackhi_epi16(upper, lower)]
        }
    }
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
    let whole = levels.len() / S::WORDS;
    // A macro, so that the length of the whole registers is a constant and their loads need no mask.
    macro_rules! add_register {
        ($number:expr, $words:expr) => {
            let at = $number * size_of::<S::I>();
            for line in (0..N * size_of::<S::I>()).step_by(LINE) {
                let ahead = rows[0].wrapping_add(PREFETCH_DISTANCE + N * at + line);
                _mm_prefetch::<_MM_HINT_T1>(ahead.cast());
            }
            for plane in 0..4 {
                let pairs = s.load_words(
                    levels.as_ptr().cast::<u8>().add(4 * (at + plane * $words)),
                    $words,
                );
                for row in 0..N {
                    let codes =
                        s.nibbles(s.load_words(rows[row].add(at), $words), 4 * plane as i32);
                    sums[row] = s.add_products(codes, pairs, sums[row]);
                }
            }
        };
    }
    // SAFETY: each row has a word of codes for each eight levels, and each plane a pair.
    unsafe {
        for number in 0..whole {
            add_register!(number, S::WORDS);
        }
        if !levels.len().is_multiple_of(S::WORDS) {
            add_register!(whole, levels.len() % S::WORDS);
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
            let mut plain = [[0; 8]; MAX_LANES];
            plain[..levels.len()].copy_from_slice(levels);
            for (at, &level) in plain[..levels.len()].as_flattened().iter().enumerate() {
                levels.as_flattened_mut()[at % 4 * values + at / 4] = level;
            }
        }
    }

    #[inline(always)]
    unsafe fn dot<const BITS: usize>(self, row: *const u8, levels: &[[i16; 8]], start: i32) -> i32 {
        // SAFETY: passed on from the caller.
        unsafe {
            match BITS {
                4 => start + products(self, [row], levels)[0],
                _ => Portable.dot::<BITS>(row, levels, start),
            }
        }
    }

    #[inline(always)]
    unsafe fn dots<const BITS: usize>(
        self,
        table: &Table<'_>,
        first: usize,
        query: Query<'_>,
        scores: &mut [f32],
    ) {
        let Query { rounding, levels } = query;
        let scales = table.scales_from(first);
        let count = scores.len().min(scales.len());
        // Four rows share each load of the levels, and the summing of their lanes.
        let shared = if BITS == 4 { count / 4 * 4 } else { 0 };
        let sums: &mut [i32] = bytemuck::cast_slice_mut(&mut scores[..count]);
        for (number, four) in sums[..shared].as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let rows = [0, 1, 2, 3].map(|offset| table.row_start(first + 4 * number + offset));
            // SAFETY: a row with a scale is in the table.
            *four = unsafe { products(self, rows, levels) };
        }
        for (at, sum) in sums.iter_mut().enumerate().skip(shared) {
            // SAFETY: as above.
            *sum = unsafe { self.dot::<BITS>(table.row_start(first + at), levels, 0) };
        }
        // In a loop of its own, which vectorises.
        for (score, &scale) in scores.iter_mut().zip(scales) {
            *score = rounding.score(rounding.start + score.to_bits() as i32, scale);
        }
    }

    #[inline(always)]
    unsafe fn add_columns<const BITS: usize>(self, group: &Group<'_>, sums: &mut [[f32; 4]]) {
        if BITS == 4 {
            // SAFETY: passed on from the caller.
            return unsafe { Portable.add_columns::<BITS>(group, sums) };
        }
        let parts = LINE / (2 * S::WORDS);
        for (number, sums) in sums.as_flattened_mut().chunks_mut(LINE).enumerate() {
            let mut products = [[self.broadcast(0); 2]; 4];
            let mut line = group.top.wrapping_add(number * LINE);
            for &pair in group.levels.as_chunks::<2>().0 {
                let pair = self.broadcast(bytemuck::cast(pair));
                for (part, [low, high]) in products[..parts].iter_mut().enumerate() {
                    let upper = line.wrapping_add(part * 2 * S::WORDS);
                    // SAFETY: each line starts within a row, and a table is padded by one.
                    let codes = unsafe { self.zip_rows(upper, upper.add(group.stride)) };
                    *low = self.add_products(codes[0], pair, *low);
                    *high = self.add_products(codes[1], pair, *high);
                }
                line = line.wrapping_add(2 * group.stride);
            }
            let mut ordered = products;
            for (ordered, [low, high]) in ordered[..parts].iter_mut().zip(products) {
                *ordered = self.in_order(low, high);
            }
            // SAFETY: those parts are a line's worth of integers.
            let columns: [i32; LINE] = unsafe { core::mem::transmute_copy(&ordered) };
            for (sum, column) in sums.iter_mut().zip(columns) {
                *sum += column as f32 * group.rounding.unit;
            }
        }
    }
}
