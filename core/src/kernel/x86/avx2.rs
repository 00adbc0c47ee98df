use core::arch::x86_64::*;
use core::arch::x86_64::{_mm256_castps_si256 as bits, _mm256_castsi256_ps as from_bits};

use super::Pairs;
use crate::kernel::simd::{Simd, intrinsics};
use crate::kernel::tile::Product;
use crate::table::I4_MIDDLE;

/// AVX2, with FMA and F16C.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(pub(super) ());

type V = __m256;
type I = __m256i;

impl Simd for Avx2 {
    type V = V;
    const TILE_REGISTERS: usize = 3;

    #[inline]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn with_features<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the token exists only where these features were detected.
        unsafe { with_features(work) }
    }

    intrinsics! {
        fn splat(value: f32) -> V { _mm256_set1_ps(value) }
        fn splat_quad(values: &[f32; 4]) -> V { _mm256_loadu2_m128(values.as_ptr(), values.as_ptr()) }
        fn add(a: V, b: V) -> V { _mm256_add_ps(a, b) }
        fn sub(a: V, b: V) -> V { _mm256_sub_ps(a, b) }
        fn mul(a: V, b: V) -> V { _mm256_mul_ps(a, b) }
        fn div(a: V, b: V) -> V { _mm256_div_ps(a, b) }
        fn mul_add(a: V, b: V, c: V) -> V { _mm256_fmadd_ps(a, b, c) }
        fn max(a: V, b: V) -> V { _mm256_max_ps(a, b) }
        fn min(a: V, b: V) -> V { _mm256_min_ps(a, b) }
        fn sum(a: V) -> f32 {
            let four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        }
        fn largest(a: V) -> f32 {
            let four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a));
            let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
        }
        fn low_bits_to_exponent(a: V) -> V { from_bits(_mm256_slli_epi32::<23>(bits(a))) }
        fn zip(a: V, b: V) -> (V, V) {
            let (low, high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            (_mm256_permute2f128_ps::<0x20>(low, high), _mm256_permute2f128_ps::<0x31>(low, high))
        }
        fn sum_quads(r: [V; 4]) -> V {
            let ab = _mm256_add_ps(_mm256_unpacklo_ps(r[0], r[1]), _mm256_unpackhi_ps(r[0], r[1]));
            let cd = _mm256_add_ps(_mm256_unpacklo_ps(r[2], r[3]), _mm256_unpackhi_ps(r[2], r[3]));
            _mm256_add_ps(_mm256_shuffle_ps::<0x44>(ab, cd), _mm256_shuffle_ps::<0xEE>(ab, cd))
        }
    }

    #[inline(always)]
    unsafe fn load<const BITS: usize>(self, row: *const u8, at: usize) -> V {
        // SAFETY: `self` proves the instruction set, and the caller vouches for the memory.
        unsafe {
            let from = row.add(at * BITS / 8);
            match BITS {
                32 => _mm256_loadu_ps(from.cast()),
                16 => _mm256_cvtph_ps(_mm_loadu_si128(from.cast())),
                8 => _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(from.cast()))),
                _ => {
                    let shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
                    let shifted = _mm256_srlv_epi32(self.broadcast(*from.cast()), shifts);
                    let levels = _mm256_and_si256(shifted, self.broadcast(15));
                    self.sub(_mm256_cvtepi32_ps(levels), self.splat(I4_MIDDLE))
                }
            }
        }
    }
}

impl Pairs for Avx2 {
    type I = I;
    type Half = [u8; 16];

    intrinsics! {
        fn broadcast(word: i32) -> I { _mm256_set1_epi32(word) }
        fn words(words: &[u32]) -> I {
            let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            let mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(words.len() as i32), lanes);
            _mm256_maskload_epi32(words.as_ptr().cast(), mask)
        }
        fn nibbles(words: I, shift: i32) -> I {
            _mm256_and_si256(_mm256_srl_epi16(words, _mm_cvtsi32_si128(shift)), _mm256_set1_epi16(15))
        }
        fn add_products(a: I, b: I, sums: I) -> I { _mm256_add_epi32(sums, _mm256_madd_epi16(a, b)) }
        fn totals(r: [I; 4]) -> [i32; 4] {
            let quads = _mm256_hadd_epi32(_mm256_hadd_epi32(r[0], r[1]), _mm256_hadd_epi32(r[2], r[3]));
            let [low, high]: [__m128i; 2] = bytemuck::cast(quads);
            bytemuck::cast(_mm_add_epi32(low, high))
        }
        fn zip_rows(upper: &[u8; 16], lower: &[u8; 16]) -> [I; 2] {
            let upper = _mm256_cvtepi8_epi16(bytemuck::cast(*upper));
            let lower = _mm256_cvtepi8_epi16(bytemuck::cast(*lower));
            [_mm256_unpacklo_epi16(upper, lower), _mm256_unpackhi_epi16(upper, lower)]
        }
    }
}

/// Sums of four-bit codes have 16 bits until they are finished, so a product takes no widening.
impl<const BITS: usize> Product<BITS, 4> for Avx2 {
    const REGISTERS: usize = 2;

    #[inline(always)]
    unsafe fn decode(self, row: *const u8, lane: usize) -> V {
        // SAFETY: `self` proves the instruction set, and the caller vouches for the memory.
        unsafe {
            let pairs = _mm256_cvtepu8_epi16(_mm_loadu_si128(row.add(2 * lane).cast()));
            let spread = _mm256_or_si256(pairs, _mm256_slli_epi16::<4>(pairs));
            from_bits(_mm256_and_si256(spread, _mm256_set1_epi8(15)))
        }
    }

    intrinsics! {
        fn accumulate(row: V, queries: V, sum: V) -> V {
            let (row, queries, sum) = (bits(row), bits(queries), bits(sum));
            if BITS == 4 {
                return from_bits(_mm256_add_epi16(sum, _mm256_maddubs_epi16(row, queries)));
            }
            // Two products of unsigned codes could saturate, so the row's signs move to the queries.
            let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(row), _mm256_sign_epi8(queries, row));
            from_bits(_mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))))
        }
        fn floats(sum: V) -> V {
            let widened = _mm256_madd_epi16(bits(sum), _mm256_set1_epi16(1));
            _mm256_cvtepi32_ps(if BITS == 4 { widened } else { bits(sum) })
        }
    }
}
