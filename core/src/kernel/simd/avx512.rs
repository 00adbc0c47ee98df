use core::arch::x86_64::*;

use super::{Simd, cpu_has, intrinsics};
use crate::table::I4_MIDDLE;

/// AVX-512 F and BW, with all of [`Avx2`](super::Avx2).
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    pub(in crate::kernel) fn detect() -> Option<Self> {
        cpu_has!("avx512f", "avx512bw", "avx2", "fma", "f16c").then_some(Self(()))
    }
}

#[inline(always)]
fn first_lanes(count: usize) -> __mmask16 {
    ((1u32 << count.min(16)) - 1) as __mmask16
}

impl Simd for Avx512 {
    type V = __m512;
    const LANES: usize = 16;
    const TILE_REGISTERS: usize = 6;

    #[inline]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512bw,avx2,fma,f16c")]
        fn with_features<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the token exists only where these features were detected.
        unsafe { with_features(work) }
    }

    intrinsics! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn div(a: __m512, b: __m512) -> __m512 { _mm512_div_ps(a, b) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn min(a: __m512, b: __m512) -> __m512 { _mm512_min_ps(a, b) }
        fn sum(a: __m512) -> f32 { _mm512_reduce_add_ps(a) }
        fn largest(a: __m512) -> f32 { _mm512_reduce_max_ps(a) }
        fn low_bits_to_exponent(a: __m512) -> __m512 {
            _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(a)))
        }
        fn zip(a: __m512, b: __m512) -> (__m512, __m512) {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            (_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b))
        }
        fn sum_quads(registers: [__m512; 4]) -> __m512 {
            let [a, b, c, d] = registers;
            let ab = _mm512_add_ps(_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
            let cd = _mm512_add_ps(_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
            _mm512_add_ps(_mm512_shuffle_ps::<0x44>(ab, cd), _mm512_shuffle_ps::<0xEE>(ab, cd))
        }
        fn prefetch(address: *const u8) -> () { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
        // A masked load waits for an earlier store to finish, so whole registers go unmasked.
        fn read_or(values: &[f32], fill: f32) -> __m512 {
            if values.len() >= 16 {
                return _mm512_loadu_ps(values.as_ptr());
            }
            _mm512_mask_loadu_ps(_mm512_set1_ps(fill), first_lanes(values.len()), values.as_ptr())
        }
        fn write(values: &mut [f32], a: __m512) -> () {
            if values.len() >= 16 {
                return _mm512_storeu_ps(values.as_mut_ptr(), a);
            }
            _mm512_mask_storeu_ps(values.as_mut_ptr(), first_lanes(values.len()), a)
        }
    }

    intrinsics! {
        unsafe:
        fn load_quad(from: *const f32) -> __m512 { _mm512_broadcast_f32x4(_mm_loadu_ps(from)) }
        fn load(from: *const f32) -> __m512 { _mm512_loadu_ps(from) }
        fn store(to: *mut f32, a: __m512) -> () { _mm512_storeu_ps(to, a) }
        fn load_f16(from: *const u16) -> __m512 { _mm512_cvtph_ps(_mm256_loadu_si256(from.cast())) }
        fn load_i8(from: *const i8) -> __m512 {
            _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(from.cast())))
        }
        fn load_i4(row: *const u8, at: usize) -> __m512 {
            let lane = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let levels = _mm512_sub_ps(_mm512_cvtepi32_ps(lane), _mm512_set1_ps(I4_MIDDLE));
            let words = _mm512_zextsi128_si512(_mm_loadl_epi64(row.add(at / 2).cast()));
            let spread = _mm512_permutexvar_epi32(_mm512_srli_epi32::<3>(lane), words);
            let shifts = _mm512_and_si512(_mm512_slli_epi32::<2>(lane), _mm512_set1_epi32(31));
            // The permute reads only each index's low four bits, so no mask is needed.
            _mm512_permutexvar_ps(_mm512_srlv_epi32(spread, shifts), levels)
        }
    }
}
