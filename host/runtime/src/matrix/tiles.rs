//! Matrix products on Intel's AMX tiles. Factors are rounded to bfloat16, and summed in `f32`.

use std::arch::asm;
use std::arch::x86_64::*;
use std::array::from_fn;
use std::sync::LazyLock;

use super::Matrix;

/// The rows of a tile, and the sums or the pairs of factors in each.
const SIDE: usize = 16;

/// A product is made in squares of two tiles by two, which go this far into the factors at a time.
const BLOCK: usize = 2 * SIDE;

/// The rows of the left factor that are packed at a time, so that they stay in the cache.
const STRIP: usize = 4 * BLOCK;

type Tile = [__m512i; SIDE];

/// A right factor, packed. There is one only if the CPU has tiles.
pub(super) struct Packed(Vec<[Tile; 2]>);

impl Packed {
    pub fn new(b: Matrix<'_>) -> Option<Self> {
        let mut tiles = Vec::new();
        let is_worthwhile = b.rows > 0 && b.columns >= BLOCK;
        // SAFETY: the features were detected.
        (is_worthwhile && *AVAILABLE).then(|| unsafe { pack(b.transposed(), true, &mut tiles) })?;
        Some(Self(tiles))
    }

    /// [`Matrix::multiply`], where the factor has so many `columns`.
    pub fn multiply(&self, a: Matrix<'_>, columns: usize, product: &mut [f32], accumulate: bool) {
        assert!(self.0.len() == a.columns.div_ceil(BLOCK) * columns.div_ceil(BLOCK));
        let mut left = Vec::new();
        for (first, product) in (0..).step_by(STRIP).zip(product.chunks_mut(STRIP * columns)) {
            // SAFETY: `self` proves the features.
            unsafe {
                pack(a.some_rows(first, STRIP), false, &mut left);
                multiply(&left, &self.0, columns, product, accumulate);
            }
        }
    }
}

/// Whether the CPU has tiles. Linux lets a process use them once it has asked.
static AVAILABLE: LazyLock<bool> = LazyLock::new(|| {
    const ARCH_PRCTL: isize = 158;
    const REQUEST_PERMISSION: usize = 0x1023;
    const TILE_DATA: usize = 18;
    if !is_x86_feature_detected!("avx512bf16") {
        return false;
    }
    let status: isize;
    // SAFETY: this system call touches no memory, and fails on a CPU without tiles.
    unsafe {
        asm!("syscall", inout("rax") ARCH_PRCTL => status, in("rdi") REQUEST_PERMISSION,
            in("rsi") TILE_DATA, out("rcx") _, out("r11") _, options(nostack));
    }
    status == 0
});

/// Gives this thread eight whole tiles, if there are any.
pub(crate) fn lay_out() -> bool {
    let mut layout = [0u8; 64];
    layout[0] = 1;
    layout[16..32].iter_mut().step_by(2).for_each(|row_bytes| *row_bytes = 64);
    layout[48..56].fill(SIDE as u8);
    if *AVAILABLE {
        // SAFETY: the layout is a valid one.
        unsafe { asm!("ldtilecfg [{}]", in(reg) &layout, options(nostack)) };
    }
    *AVAILABLE
}

/// # Safety
/// Tiles must be [`AVAILABLE`].
#[target_feature(enable = "avx512f")]
unsafe fn multiply(
    left: &[[Tile; 2]],
    right: &[[Tile; 2]],
    columns: usize,
    product: &mut [f32],
    accumulate: bool,
) {
    lay_out();
    let depth = right.len() / columns.div_ceil(BLOCK);
    for (rows, left) in product.chunks_mut(BLOCK * columns).zip(left.chunks(depth)) {
        for (first, right) in (0..).step_by(BLOCK).zip(right.chunks(depth)) {
            let width = BLOCK.min(columns - first);
            if width == BLOCK && rows.len() == BLOCK * columns {
                // SAFETY: the tiles are laid out, and the square lies within the product.
                unsafe { square(left, right, &mut rows[first..], columns, accumulate) };
                continue;
            }
            let mut sums = [0.0; BLOCK * BLOCK];
            // SAFETY: the tiles are laid out, and `sums` is a whole square.
            unsafe { square(left, right, &mut sums, BLOCK, false) };
            for (row, sums) in rows.chunks_mut(columns).zip(sums.chunks(BLOCK)) {
                for (value, sum) in row[first..][..width].iter_mut().zip(sums) {
                    *value = if accumulate { *value + sum } else { *sum };
                }
            }
        }
    }
    // SAFETY: nothing is kept in the tiles.
    unsafe { asm!("tilerelease", options(nostack)) };
}

/// # Safety
/// The tiles must be laid out, and `sums` hold a square whose rows are `step` apart.
#[inline(always)]
unsafe fn square(a: &[[Tile; 2]], b: &[[Tile; 2]], sums: &mut [f32], step: usize, add: bool) {
    let top = sums.as_mut_ptr();
    let bottom = top.wrapping_add(SIDE * step);
    // SAFETY: passed on from the caller. The compiler keeps nothing of its own in tiles.
    unsafe {
        if add {
            asm!("tileloadd tmm0, [{0} + {2} * 4]", "tileloadd tmm1, [{0} + {2} * 4 + 64]",
                "tileloadd tmm2, [{1} + {2} * 4]", "tileloadd tmm3, [{1} + {2} * 4 + 64]",
                in(reg) top, in(reg) bottom, in(reg) step, options(nostack));
        } else {
            asm!("tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3");
        }
        for (a, b) in a.iter().zip(b) {
            asm!("tileloadd tmm4, [{0} + {2}]", "tileloaddt1 tmm6, [{1} + {2}]",
                "tdpbf16ps tmm0, tmm4, tmm6",
                "tileloaddt1 tmm7, [{1} + {2} + 1024]", "tdpbf16ps tmm1, tmm4, tmm7",
                "tileloadd tmm5, [{0} + {2} + 1024]", "tdpbf16ps tmm2, tmm5, tmm6",
                "tdpbf16ps tmm3, tmm5, tmm7",
                in(reg) a, in(reg) b, in(reg) 64usize, options(nostack));
        }
        store_square(top, step);
    }
}

/// # Safety
/// The tiles must be laid out, and `top` have room for a square whose rows are `step` apart.
#[inline(always)]
pub(crate) unsafe fn store_square(top: *mut f32, step: usize) {
    // SAFETY: passed on from the caller.
    unsafe {
        asm!("tilestored [{0} + {2} * 4], tmm0", "tilestored [{0} + {2} * 4 + 64], tmm1",
            "tilestored [{1} + {2} * 4], tmm2", "tilestored [{1} + {2} * 4 + 64], tmm3",
            in(reg) top, in(reg) top.add(SIDE * step), in(reg) step, options(nostack));
    }
}

/// Cuts `matrix` into tiles, padded with zeros, that hold pairs of neighbours in a row. A tile's own
/// rows are the matrix's, or its pairs of columns if it is to be `turned`.
#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pack(matrix: Matrix<'_>, turned: bool, tiles: &mut Vec<[Tile; 2]>) {
    let lies_turned = matrix.column_step != 1;
    let stored = if lies_turned { matrix.transposed() } else { matrix };
    let read = |row: usize, column: usize| {
        let count = if row < stored.rows { stored.columns.saturating_sub(column) } else { 0 };
        let start = stored.values.as_ptr().wrapping_add(row * stored.row_step + column);
        _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(2 * BLOCK).cast());
        // SAFETY: only the values that the row has are read.
        unsafe { _mm512_maskz_loadu_ps(((1u32 << count.min(SIDE)) - 1) as u16, start) }
    };
    // SAFETY: both types are 64 plain bytes.
    let rounded = |a, b| unsafe { std::mem::transmute::<_, __m512i>(_mm512_cvtne2ps_pbh(b, a)) };
    let zipping = bytemuck::cast(from_fn::<u16, BLOCK, _>(|at| (at / 2 + at % 2 * SIDE) as u16));

    let depth = matrix.columns.div_ceil(BLOCK);
    let height = matrix.rows.div_ceil(BLOCK);
    tiles.resize(height * depth, [[_mm512_setzero_si512(); SIDE]; 2]);
    for index in 0..tiles.len() {
        // In the order in which the values lie.
        let across = if lies_turned { index / height } else { index % depth };
        let down = if lies_turned { index % height } else { index / depth };
        let column = across * BLOCK;
        for (row, tile) in (down * BLOCK..).step_by(SIDE).zip(&mut tiles[down * depth + across]) {
            for (at, line) in tile.iter_mut().enumerate() {
                *line = if lies_turned {
                    let halves =
                        rounded(read(column + 2 * at, row), read(column + 2 * at + 1, row));
                    _mm512_permutexvar_epi16(zipping, halves)
                } else {
                    rounded(read(row + at, column), read(row + at, column + SIDE))
                };
            }
            if turned != lies_turned {
                transpose(tile);
            }
        }
    }
}

/// Four perfect shuffles of 256 values transpose them.
#[target_feature(enable = "avx512f")]
fn transpose(tile: &mut Tile) {
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    for _ in 0..4 {
        let old = *tile;
        for at in 0..SIDE / 2 {
            tile[2 * at] = _mm512_permutex2var_epi32(old[at], low, old[at + SIDE / 2]);
            tile[2 * at + 1] = _mm512_permutex2var_epi32(old[at], high, old[at + SIDE / 2]);
        }
    }
}
