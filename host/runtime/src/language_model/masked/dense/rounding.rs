//! From floats to the bytes that the kernels multiply.
//!
//! A few of a transformer's activations are a hundred times the rest, which would round to nothing
//! beside them. So inputs and weights alike first go through a Hadamard transform, which keeps their
//! products and spreads each value over its block (Ashkboos et al. 2024).

use wug_core::kernel::{Isa, ROUNDER, Simd};
use wug_core::with_simd;

use super::kernel::{BAND, Block, DEPTH, MOST_CODE, PANEL};

/// The transform, unscaled: done twice, it multiplies by [`DEPTH`].
#[inline(always)]
fn hadamard<S: Simd>(s: S, block: &mut [f32; DEPTH]) {
    let mut values = *block;
    for _ in 0..DEPTH.ilog2() {
        let before = values;
        for register in 0..DEPTH / 2 / S::LANES {
            let at = register * S::LANES;
            let (a, b) = (s.read(&before[at..]), s.read(&before[DEPTH / 2 + at..]));
            let (low, high) = s.zip(s.add(a, b), s.sub(a, b));
            s.write(&mut values[2 * at..], low);
            s.write(&mut values[2 * at + S::LANES..], high);
        }
    }
    *block = values;
}

/// Transforms `row`, and returns how far it then reaches below zero and above.
#[inline(always)]
fn spread<S: Simd>(s: S, row: &mut [[f32; DEPTH]]) -> (f32, f32) {
    let zero = s.splat(0.0);
    let (mut lowest, mut highest) = (zero, zero);
    for block in row {
        hadamard(s, block);
        for lanes in block.chunks_exact(S::LANES) {
            lowest = s.min(lowest, s.read(lanes));
            highest = s.max(highest, s.read(lanes));
        }
    }
    (s.largest(s.sub(zero, lowest)), s.largest(highest))
}

/// The step that divides `range` so many times. Its inverse is finite.
#[inline(always)]
fn step_of(range: f32, steps: u8) -> f32 {
    (range / f32::from(steps)).max(f32::MIN_POSITIVE)
}

/// Each value as a whole number of steps from `zero`, four to an integer.
#[inline(always)]
fn rounded(block: &[f32; DEPTH], step: f32, zero: i32) -> [i32; DEPTH / 4] {
    let (factor, offset) = (step.recip(), ROUNDER + zero as f32);
    let mut bytes = [0; DEPTH];
    for (byte, value) in bytes.iter_mut().zip(block) {
        *byte = (value * factor + offset).to_bits() as u8;
    }
    bytemuck::cast(bytes)
}

/// Makes `row` one column of a panel's `weights`, and gives its step and the sum of its bytes.
pub(super) fn round_weights(
    row: &mut [[f32; DEPTH]],
    column: usize,
    weights: &mut [Block],
) -> (f32, i32) {
    with_simd!(|s: S| {
        let (below, above) = spread(s, row);
        let step = step_of(below.max(above), i8::MAX as u8);
        let mut total = 0;
        for (values, block) in row.iter().zip(weights) {
            let quads = rounded(values, step, 0);
            let bytes: [i8; DEPTH] = bytemuck::cast(quads);
            total += bytes.into_iter().map(i32::from).fold(0, i32::wrapping_add);
            for (line, quad) in block.0.as_chunks_mut::<PANEL>().0.iter_mut().zip(quads) {
                line[column] = quad;
            }
        }
        (step / DEPTH as f32, total)
    })
}

/// Undoes [`round_weights`] for one block.
pub(super) fn restore_weights(block: &Block, column: usize, step: f32) -> [f32; DEPTH] {
    let quads: [i32; DEPTH / 4] = std::array::from_fn(|line| block.0[line * PANEL + column]);
    let mut values = bytemuck::cast::<_, [i8; DEPTH]>(quads).map(|byte| f32::from(byte) * step);
    let block = &mut values;
    with_simd!(|s: S| hadamard(s, block));
    values
}

/// A row's code stands for `step * (code - zero)`.
pub(super) struct Scale {
    pub step: f32,
    pub zero: i32,
}

/// The codes of `rows`, band after band, and each row's scale.
pub(super) fn round_inputs(isa: Isa, rows: &[f32], width: usize) -> (Vec<Block>, Vec<Scale>) {
    let blocks = width.div_ceil(DEPTH);
    let mut codes = vec![Block::ZERO; (rows.len() / width).div_ceil(BAND) * blocks];
    let mut scales = Vec::new();
    let mut row = vec![[0.0; DEPTH]; blocks];
    with_simd!(isa, |s: S| {
        for (number, given) in rows.chunks_exact(width).enumerate() {
            let (values, padding) = row.as_flattened_mut().split_at_mut(width);
            values.copy_from_slice(given);
            padding.fill(0.0);
            let (below, above) = spread(s, &mut row);
            // One step is spare, since both ends may round outwards.
            let step = step_of(below + above, MOST_CODE - 1);
            let zero = (below / step).round() as i32;
            for (values, block) in row.iter().zip(&mut codes[number / BAND * blocks..]) {
                block.0.as_chunks_mut().0[number % BAND] = rounded(values, step, zero);
            }
            scales.push(Scale { step, zero });
        }
        (codes, scales)
    })
}
