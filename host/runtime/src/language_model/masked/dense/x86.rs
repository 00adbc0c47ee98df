//! The kernels for AVX-512 and AVX2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::kernel::{Sums, Tile, in_registers};

#[inline(always)]
pub(super) fn prefetch(line: &[u8; 64]) {
    // SAFETY: every x86-64 has SSE.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) }
}

#[target_feature(enable = "avx512f,avx512vnni")]
pub(super) fn avx512_vnni(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| _mm512_dpbusd_epi32(sums, codes, weights);
    // SAFETY: the register is of integers.
    unsafe { in_registers::<_, 8, 2>(tile, sums, |quad| _mm512_set1_epi32(quad), add_products) }
}

#[target_feature(enable = "avx2,avxvnni")]
pub(super) fn avx_vnni(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| _mm256_dpbusd_avx_epi32(sums, codes, weights);
    // SAFETY: the register is of integers.
    unsafe { in_registers::<_, 4, 2>(tile, sums, |quad| _mm256_set1_epi32(quad), add_products) }
}

#[target_feature(enable = "avx2")]
pub(super) fn avx2(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sums, codes, weights| {
        let pairs = _mm256_maddubs_epi16(codes, weights);
        _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
    };
    // SAFETY: the register is of integers.
    unsafe { in_registers::<_, 4, 2>(tile, sums, |quad| _mm256_set1_epi32(quad), add_products) }
}
