use core::arch::x86_64::*;
use core::arch::x86_64::{_mm512_castps_si512 as bits, _mm512_castsi512_ps as from_bits};

use super::{Avx2, Pairs};
use crate::kernel::simd::{Simd, intrinsics};
use crate::kernel::tile::Product;
use crate::table::I4_MIDDLE;

/// AVX-512 with BW and VNNI, and all of [`Avx2`].
#[derive(Clone, Copy, Debug)]
pub struct Avx512(pub(in crate::kernel) Avx2);

type V = __m512;
type I = __m512i;

#[inline(always)]
fn first_lanes(count: usize) -> __mmask16 {
    ((1u32 << count.min(16)) - 1) as __mmask16
}

impl Simd for Avx512 {
    type V = V;
    const TILE_REGISTERS: usize = 6;

    #[inline]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512bw,avx512vnni")]
        fn with_features<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the token exists only where these features were detected.
        unsafe { with_features(work) }
    }

    intrinsics! {
        fn splat(value: f32) -> V { _mm512_set1_ps(value) }
        fn splat_quad(values: &[f32; 4]) -> V { _mm512_broadcast_f32x4(_mm_loadu_ps(values.as_ptr())) }
        fn add(a: V, b: V) -> V { _mm512_add_ps(a, b) }
        fn sub(a: V, b: V) -> V { _mm512_sub_ps(a, b) }
        fn mul(a: V, b: V) -> V { _mm512_mul_ps(a, b) }
        fn div(a: V, b: V) -> V { _mm512_div_ps(a, b) }
        fn mul_add(a: V, b: V, c: V) -> V { _mm512_fmadd_ps(a, b, c) }
        fn max(a: V, b: V) -> V { _mm512_max_ps(a, b) }
        fn min(a: V, b: V) -> V { _mm512_min_ps(a, b) }
        fn sum(a: V) -> f32 { _mm512_reduce_add_ps(a) }
        fn largest(a: V) -> f32 { _mm512_reduce_max_ps(a) }
        fn low_bits_to_exponent(a: V) -> V { from_bits(_mm512_slli_epi32::<23>(bits(a))) }
        fn zip(a: V, b: V) -> (V, V) {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            (_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b))
        }
        fn sum_quads(r: [V; 4]) -> V {
            let ab = _mm512_add_ps(_mm512_unpacklo_ps(r[0], r[1]), _mm512_unpackhi_ps(r[0], r[1]));
            let cd = _mm512_add_ps(_mm512_unpacklo_ps(r[2], r[3]), _mm512_unpackhi_ps(r[2], r[3]));
            _mm512_add_ps(_mm512_shuffle_ps::<0x44>(ab, cd), _mm512_shuffle_ps::<0xEE>(ab, cd))
        }
        // A masked load waits for an earlier store to finish, so whole registers go unmasked.
        fn read_or(values: &[f32], fill: f32) -> V {
            match values.len() {
                16.. => _mm512_loadu_ps(values.as_ptr()),
                few => _mm512_mask_loadu_ps(_mm512_set1_ps(fill), first_lanes(few), values.as_ptr()),
            }
        }
        fn write(values: &mut [f32], a: V) -> () {
            match values.len() {
                16.. => _mm512_storeu_ps(values.as_mut_ptr(), a),
                few => _mm512_mask_storeu_ps(values.as_mut_ptr(), first_lanes(few), a),
            }
        }
    }

    #[inline(always)]
    unsafe fn load<const BITS: usize>(self, row: *const u8, at: usize) -> V {
        // SAFETY: `self` proves the instruction set, and the caller vouches for the memory.
        unsafe {
            let from = row.add(at * BITS / 8);
            match BITS {
                32 => _mm512_loadu_ps(from.cast()),
                16 => _mm512_cvtph_ps(_mm256_loadu_si256(from.cast())),
                8 => _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(from.cast()))),
                _ => {
                    let lane =
                        _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
                    let levels = self.sub(_mm512_cvtepi32_ps(lane), self.splat(I4_MIDDLE));
                    let words = _mm512_zextsi128_si512(_mm_loadl_epi64(from.cast()));
                    let spread = _mm512_permutexvar_epi32(_mm512_srli_epi32::<3>(lane), words);
                    let shifts = _mm512_and_si512(_mm512_slli_epi32::<2>(lane), self.broadcast(31));
                    // The permute reads only each index's low four bits, so no mask is needed.
                    _mm512_permutexvar_ps(_mm512_srlv_epi32(spread, shifts), levels)
                }
            }
        }
    }
}

impl Pairs for Avx512 {
    type I = I;
    type Half = [u8; 32];

    intrinsics! {
        fn broadcast(word: i32) -> I { _mm512_set1_epi32(word) }
        fn words(words: &[u32]) -> I { _mm512_maskz_loadu_epi32(first_lanes(words.len()), words.as_ptr().cast()) }
        fn nibbles(words: I, shift: i32) -> I {
            _mm512_and_si512(_mm512_srl_epi16(words, _mm_cvtsi32_si128(shift)), _mm512_set1_epi16(15))
        }
        fn add_products(a: I, b: I, sums: I) -> I { _mm512_add_epi32(sums, _mm512_madd_epi16(a, b)) }
        fn totals(r: [I; 4]) -> [i32; 4] {
            let ab = _mm512_add_epi32(_mm512_unpacklo_epi32(r[0], r[1]), _mm512_unpackhi_epi32(r[0], r[1]));
            let cd = _mm512_add_epi32(_mm512_unpacklo_epi32(r[2], r[3]), _mm512_unpackhi_epi32(r[2], r[3]));
            let quads = _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd));
            let halves = _mm256_add_epi32(_mm512_castsi512_si256(quads), _mm512_extracti64x4_epi64::<1>(quads));
            let [low, high]: [__m128i; 2] = bytemuck::cast(halves);
            bytemuck::cast(_mm_add_epi32(low, high))
        }
        fn zip_rows(upper: &[u8; 32], lower: &[u8; 32]) -> [I; 2] {
            let upper = _mm512_cvtepi8_epi16(bytemuck::cast(*upper));
            let lower = _mm512_cvtepi8_epi16(bytemuck::cast(*lower));
            [_mm512_unpacklo_epi16(upper, lower), _mm512_unpackhi_epi16(upper, lower)]
        }
    }
}

impl<const BITS: usize> Product<BITS, 4> for Avx512 {
    #[inline(always)]
    unsafe fn decode(self, row: *const u8, lane: usize) -> V {
        // SAFETY: `self` proves the instruction set, and the caller vouches for the memory.
        unsafe {
            let pairs = _mm512_cvtepu8_epi16(_mm256_loadu_si256(row.add(2 * lane).cast()));
            let spread = _mm512_or_si512(pairs, _mm512_slli_epi16::<4>(pairs));
            from_bits(_mm512_and_si512(spread, _mm512_set1_epi8(15)))
        }
    }

    intrinsics! {
        fn accumulate(row: V, queries: V, sum: V) -> V {
            let unsigned = _mm512_xor_si512(bits(row), _mm512_set1_epi8(if BITS == 8 { i8::MIN } else { 0 }));
            from_bits(_mm512_dpbusd_epi32(bits(sum), unsigned, bits(queries)))
        }
        fn floats(sum: V) -> V { _mm512_cvtepi32_ps(bits(sum)) }
    }
}
