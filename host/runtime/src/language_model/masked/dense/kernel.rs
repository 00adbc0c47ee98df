//! The product of a band of rows with a panel of weights. Every kernel gives the same exact sums.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};

/// The rows in a band, the outputs in a panel, and the inputs in a block of either.
pub(super) const BAND: usize = 32;
pub(super) const PANEL: usize = 32;
pub(super) const DEPTH: usize = 64;

/// Inputs have seven bits. They are then the same signed or unsigned, and two products with weights
/// fit the 16 bits that AVX2 and older NEON sum them in.
pub(super) const MOST_CODE: u8 = 127;

/// Instructions multiply the bytes of an integer, a quad, with those of another.
const QUADS: usize = DEPTH / 4;

/// A band's block is row after row. A panel's has each output's first quad, then each one's second.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [i32; QUADS * PANEL]);

impl Block {
    pub const ZERO: Self = Self([0; QUADS * PANEL]);
}

#[repr(C, align(64))]
pub(super) struct Sums(pub [[i32; PANEL]; BAND]);

pub(super) struct Tile<'a> {
    pub codes: &'a [Block],
    /// Those of the band's rows whose sums are wanted.
    pub rows: usize,
    pub weights: &'a [Block],
    /// Weights to bring into the cache meanwhile. One sentence waits mostly for memory.
    pub ahead: &'a [u8],
}

impl Tile<'_> {
    /// A function that has fetched all that is ahead once it is called for each block, `passes` times.
    #[inline(always)]
    pub fn fetcher(&self, passes: usize) -> impl FnMut() {
        let mut lines = self.ahead.as_chunks::<64>().0.iter();
        let pace = lines.len().div_ceil((passes * self.weights.len()).max(1));
        move || {
            for _line in lines.by_ref().take(pace) {
                #[cfg(target_arch = "x86_64")]
                super::x86::prefetch(_line);
            }
        }
    }
}

/// A kernel that this CPU can run, on a thread that has just called `prepare`.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    prepare: unsafe fn(),
    multiply: unsafe fn(&Tile<'_>, &mut Sums),
}

impl Kernel {
    /// Fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let plain = |multiply| Some(Self { prepare: || (), multiply });
        #[cfg(target_arch = "x86_64")]
        let kernels = {
            use super::x86;
            let has_avx2 = is_x86_feature_detected!("avx2");
            let has_vnni = is_x86_feature_detected!("avx512vnni");
            [
                #[cfg(target_os = "linux")]
                (has_vnni && *crate::matrix::tiles::AVAILABLE).then_some(Self {
                    prepare: crate::matrix::tiles::lay_out,
                    multiply: super::amx::multiply,
                }),
                plain(x86::avx512_vnni).filter(|_| has_vnni),
                plain(x86::avx_vnni).filter(|_| has_avx2 && is_x86_feature_detected!("avxvnni")),
                plain(x86::avx2).filter(|_| has_avx2),
            ]
        };
        #[cfg(target_arch = "aarch64")]
        let kernels = [
            plain(super::neon::dot_product)
                .filter(|_| std::arch::is_aarch64_feature_detected!("dotprod")),
            plain(super::neon::widening)
                .filter(|_| std::arch::is_aarch64_feature_detected!("neon")),
        ];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let kernels = [];
        kernels.into_iter().chain([plain(portable)]).flatten()
    }

    pub fn best() -> Self {
        Self::available().next().expect("the portable one is always there")
    }

    /// The kernel as a function, for one product on this thread.
    pub fn start(self) -> impl Fn(&Tile<'_>, &mut Sums) {
        // SAFETY: `available` found the instructions.
        unsafe { (self.prepare)() };
        // SAFETY: as above, and the thread has been prepared.
        move |tile, sums| unsafe { (self.multiply)(tile, sums) }
    }
}

/// Multiplies with the sums of `ROWS` rows in `REGISTERS` registers each. `add_products` takes sums,
/// a quad of codes in every lane, and weights.
///
/// # Safety
/// `V` must be nothing but lanes of `i32`.
#[inline(always)]
pub(super) unsafe fn in_registers<V: Copy, const ROWS: usize, const REGISTERS: usize>(
    tile: &Tile<'_>,
    sums: &mut Sums,
    splat: impl Fn(i32) -> V,
    add_products: impl Fn(V, V, V) -> V,
) {
    let outputs = size_of::<[V; REGISTERS]>() / size_of::<i32>();
    let groups = tile.rows.min(BAND).div_ceil(ROWS);
    let mut fetch = tile.fetcher(groups * PANEL / outputs);
    for (group, sums) in sums.0.as_chunks_mut::<ROWS>().0.iter_mut().enumerate().take(groups) {
        for first in (0..PANEL / outputs).map(|part| part * outputs) {
            let mut held = [[splat(0); REGISTERS]; ROWS];
            for (codes, weights) in tile.codes.iter().zip(tile.weights) {
                fetch();
                let codes = &codes.0.as_chunks::<QUADS>().0.as_chunks::<ROWS>().0[group];
                for (quad, line) in weights.0.as_chunks::<PANEL>().0.iter().enumerate() {
                    let line = line[first..first + outputs].as_ptr();
                    // SAFETY: the slice is as long as the registers, which any integers are valid for.
                    let weights = unsafe { line.cast::<[V; REGISTERS]>().read_unaligned() };
                    for row in 0..ROWS {
                        let codes = splat(codes[row][quad]);
                        for at in 0..REGISTERS {
                            held[row][at] = add_products(held[row][at], codes, weights[at]);
                        }
                    }
                }
            }
            for row in 0..ROWS {
                let sums = sums[row][first..first + outputs].as_mut_ptr();
                // SAFETY: the slice is as long as the registers.
                unsafe { sums.cast::<[V; REGISTERS]>().write_unaligned(held[row]) };
            }
        }
    }
}

fn portable(tile: &Tile<'_>, sums: &mut Sums) {
    let add_products = |sum: i32, codes: i32, weights: i32| {
        let pairs = codes.to_ne_bytes().into_iter().zip(weights.to_ne_bytes());
        let products = pairs.map(|(code, weight)| i32::from(code) * i32::from(weight as i8));
        products.fold(sum, i32::wrapping_add)
    };
    // SAFETY: a register is one `i32`.
    unsafe { in_registers::<i32, 1, PANEL>(tile, sums, |quad| quad, add_products) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_exact_sums_up_to_the_largest_codes() {
        let mixed = |at: usize| (at.wrapping_mul(2_654_435_761) >> 11) as u8;
        type Byte<'a> = &'a dyn Fn(usize) -> u8;
        let cases: [(Byte<'_>, Byte<'_>); 3] = [
            (&|at| mixed(at) % (MOST_CODE + 1), &|at| mixed(at + 77_777)),
            (&|_| MOST_CODE, &|_| 127),
            (&|_| MOST_CODE, &|_| -127_i8 as u8),
        ];
        for (code, weight) in cases {
            let [codes, weights] = [code, weight].map(|byte| {
                let mut blocks = [Block::ZERO; 3];
                let bytes = bytemuck::bytes_of_mut(&mut blocks).iter_mut();
                bytes.enumerate().for_each(|(at, own)| *own = byte(at));
                blocks
            });
            let product = |row: usize, output: usize, input: usize| {
                let (block, at) = (input / DEPTH * size_of::<Block>(), input % DEPTH);
                let weight = weight(block + (at / 4 * PANEL + output) * 4 + at % 4) as i8;
                i32::from(code(block + row * DEPTH + at)) * i32::from(weight)
            };
            let sum = |row, output| (0..3 * DEPTH).map(|at| product(row, output, at)).sum::<i32>();
            let plain: [[i32; PANEL]; BAND] =
                std::array::from_fn(|row| std::array::from_fn(|output| sum(row, output)));

            for kernel in Kernel::available() {
                for rows in 1..=BAND {
                    let tile = Tile { codes: &codes, rows, weights: &weights, ahead: &[0; 999] };
                    let mut sums = Sums([[7; PANEL]; BAND]);
                    kernel.start()(&tile, &mut sums);
                    assert_eq!(sums.0[..rows], plain[..rows]);
                }
            }
        }
    }
}
