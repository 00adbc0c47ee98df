//! Tiles of a quantised table against queries that are its kind of codes too, on x86. Their sums are
//! exact, and take a half or a quarter of the multiplications that floats do.

use core::arch::x86_64::*;
use core::arch::x86_64::{_mm256_castps_si256 as bits_256, _mm512_castps_si512 as bits_512};

use super::simd::{cpu_has, intrinsics};
use super::tile::{self, Block, Product};
use super::{Avx2, Avx512, I4_MIDDLE, Isa, Simd};
use crate::{Encoding, Table};

/// An instruction set for bytes that this CPU has.
#[derive(Clone, Copy)]
pub(super) enum ByteKernel {
    Vnni(Avx512),
    Avx2(Avx2),
}

impl ByteKernel {
    /// The best, if rows of `source` can be queries of `table`.
    pub fn of(table: &Table<'_>, source: &Table<'_>) -> Option<Self> {
        let kernel = match Isa::best() {
            Isa::Avx512(s) if cpu_has!("avx512vnni") => Self::Vnni(s),
            Isa::Baseline(_) => return None,
            _ => Self::Avx2(Avx2::detect()?),
        };
        (table.encoding().is_scaled() && table.encoding() == source.encoding()).then_some(kernel)
    }

    /// [`tile::set`] for the `values` of a row with this encoding and scale.
    pub fn set(
        self,
        storage: &mut [f32],
        place: [usize; 2],
        encoding: Encoding,
        scale: f32,
        values: &[f32],
    ) {
        // Twice a four-bit code's distance from the middle is whole. The table's codes are
        // multiplied as they are with `middle` added.
        let (unit, middle) = match (encoding, self) {
            (Encoding::I4, _) => (0.5 * scale, I4_MIDDLE),
            (_, Self::Vnni(_)) => (scale, 128.0),
            (_, Self::Avx2(_)) => (scale, 0.0),
        };
        let level = |value: &f32| (value / unit) as i8;
        let total: f32 = values.iter().map(|value| f32::from(level(value))).sum();
        let lane =
            |four: &[f32]| bytemuck::cast([0, 1, 2, 3].map(|at| four.get(at).map_or(0, level)));
        tile::set(storage, place, [-middle * total, unit], values.chunks(4).map(lane));
    }

    /// # Safety
    /// As for [`Block::multiply_floats`], and the table must be one that [`ByteKernel::of`] took.
    pub unsafe fn multiply(self, block: Block<'_>) {
        #[target_feature(enable = "avx512f,avx512bw,avx512vnni,avx2,fma,f16c")]
        fn with_vnni(work: impl FnOnce()) {
            work()
        }
        macro_rules! multiply {
            ($s:ident) => {
                match block.table.encoding() {
                    Encoding::I4 => block.multiply($s, Bytes::<4>),
                    _ => block.multiply($s, Bytes::<8>),
                }
            };
        }
        // SAFETY: passed on from the caller. The features were detected.
        unsafe {
            match self {
                Self::Vnni(s) => with_vnni(
                    #[inline(always)]
                    move || multiply!(s),
                ),
                Self::Avx2(s) => s.enter(
                    #[inline(always)]
                    move || multiply!(s),
                ),
            }
        }
    }
}

/// Lanes hold four bytes, into which four-bit codes are spread. Only a [`ByteKernel`] makes one.
#[derive(Clone, Copy)]
struct Bytes<const BITS: usize>;

impl<const BITS: usize> Product<Avx512> for Bytes<BITS> {
    const BITS: usize = BITS;
    const PER_LANE: usize = 4;

    intrinsics! {
        unsafe:
        fn decode(row: *const u8, lane: usize) -> __m512 {
            let pairs = _mm512_cvtepu8_epi16(_mm256_loadu_si256(row.add(2 * lane).cast()));
            let spread = _mm512_or_si512(pairs, _mm512_slli_epi16::<4>(pairs));
            _mm512_castsi512_ps(_mm512_and_si512(spread, _mm512_set1_epi8(15)))
        }
    }

    intrinsics! {
        fn add(row: __m512, queries: __m512, sum: __m512) -> __m512 {
            let sign = _mm512_set1_epi8(if BITS == 8 { i8::MIN } else { 0 });
            let unsigned = _mm512_xor_si512(bits_512(row), sign);
            _mm512_castsi512_ps(_mm512_dpbusd_epi32(bits_512(sum), unsigned, bits_512(queries)))
        }
        fn floats(sum: __m512) -> __m512 { _mm512_cvtepi32_ps(bits_512(sum)) }
    }
}

/// Sums of four-bit codes have 16 bits until they are finished, so a product takes no widening.
impl<const BITS: usize> Product<Avx2> for Bytes<BITS> {
    const BITS: usize = BITS;
    const PER_LANE: usize = 4;
    const REGISTERS: usize = 2;

    intrinsics! {
        unsafe:
        fn decode(row: *const u8, lane: usize) -> __m256 {
            let pairs = _mm256_cvtepu8_epi16(_mm_loadu_si128(row.add(2 * lane).cast()));
            let spread = _mm256_or_si256(pairs, _mm256_slli_epi16::<4>(pairs));
            _mm256_castsi256_ps(_mm256_and_si256(spread, _mm256_set1_epi8(15)))
        }
    }

    intrinsics! {
        fn add(row: __m256, queries: __m256, sum: __m256) -> __m256 {
            let (row, queries, sum) = (bits_256(row), bits_256(queries), bits_256(sum));
            if BITS == 4 {
                return _mm256_castsi256_ps(_mm256_add_epi16(sum, _mm256_maddubs_epi16(row, queries)));
            }
            // Two products of unsigned codes could saturate, so the row's signs move to the queries.
            let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(row), _mm256_sign_epi8(queries, row));
            _mm256_castsi256_ps(_mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))))
        }
        fn floats(sum: __m256) -> __m256 {
            let widened = _mm256_madd_epi16(bits_256(sum), _mm256_set1_epi16(1));
            _mm256_cvtepi32_ps(if BITS == 4 { widened } else { bits_256(sum) })
        }
    }
}
