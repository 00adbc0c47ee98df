//! A linear layer in eight-bit integers, whose weights are rounded and laid out once.
//!
//! A few of a transformer's activations are a hundred times the rest, which would round to nothing
//! beside them. So inputs and weights alike first go through a Hadamard transform, which keeps their
//! products and spreads each value over its block (Ashkboos et al. 2024).

mod kernel;

use bytemuck::Zeroable;
use rayon::prelude::*;
use wug_core::kernel::{Isa, ROUNDER, Simd};
use wug_core::with_simd;

use self::kernel::{BAND, Block, DEPTH, MOST_CODE, PANEL, Sums, Tile};

pub(super) struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    panels: Vec<Panel>,
}

/// Some outputs' weights, and what turns their integer sums into values.
#[derive(Default)]
struct Panel {
    weights: Vec<Block>,
    /// What one unit of an output's weights is worth, and their sum in those units.
    steps: [f32; PANEL],
    totals: [i32; PANEL],
    bias: [f32; PANEL],
}

/// A row's code stands for `step * (code - zero)`.
struct Scale {
    step: f32,
    zero: i32,
}

impl Dense {
    /// `read` fills in the weights of the output with this number.
    pub fn new<E: Send>(
        inputs: usize,
        bias: &[f32],
        read: impl Fn(usize, &mut [f32]) -> Result<(), E> + Sync,
    ) -> Result<Self, E> {
        let panel = |(number, bias): (usize, &[f32])| {
            let weights = vec![Block::zeroed(); inputs.div_ceil(DEPTH)];
            let mut panel = Panel { weights, ..Panel::default() };
            panel.bias[..bias.len()].copy_from_slice(bias);
            let mut row = vec![0.0; inputs];
            for column in 0..bias.len() {
                read(number * PANEL + column, &mut row)?;
                panel.set(column, &row);
            }
            Ok(panel)
        };
        let panels = bias.par_chunks(PANEL).enumerate().map(panel).collect::<Result<_, E>>()?;
        Ok(Self { inputs, outputs: bias.len(), panels })
    }

    /// One output's weights, as they were rounded.
    pub fn weights_of(&self, output: usize) -> Vec<f32> {
        let (panel, column) = (&self.panels[output / PANEL], output % PANEL);
        let quads = panel.weights.iter().flat_map(|block| block.0[column..].iter().step_by(PANEL));
        let bytes = quads.flat_map(|quad| quad.to_ne_bytes());
        let spread = Vec::from_iter(bytes.map(|byte| f32::from(byte as i8) * panel.steps[column]));
        with_simd!(|s: S| transform(s, &spread).0.as_flattened()[..self.inputs].to_vec())
    }

    /// The outputs of the rows that lie end to end in `rows`. No row affects another's.
    pub fn forward(&self, rows: &[f32]) -> Vec<f32> {
        let best = kernel::available().next().expect("the portable one is always there");
        self.forward_with(Isa::best(), best, rows)
    }

    fn forward_with(
        &self,
        isa: Isa,
        multiply: impl Fn(&Tile, &mut Sums),
        rows: &[f32],
    ) -> Vec<f32> {
        let blocks = self.inputs.div_ceil(DEPTH);
        let mut codes = vec![Block::zeroed(); (rows.len() / self.inputs).div_ceil(BAND) * blocks];
        let mut scales = Vec::new();
        let mut sums = Sums([[0; PANEL]; BAND]);
        with_simd!(isa, |s: S| {
            for (number, row) in rows.chunks_exact(self.inputs).enumerate() {
                let (row, below, above) = transform(s, row);
                // One step is spare, since both ends may round outwards.
                let step = step_of(below + above, MOST_CODE - 1);
                let zero = (below / step).round() as i32;
                for (values, block) in row.iter().zip(&mut codes[number / BAND * blocks..]) {
                    block.0.as_chunks_mut().0[number % BAND] = rounded(values, step, zero);
                }
                scales.push(Scale { step, zero });
            }
            let mut outputs = vec![0.0; scales.len() * self.outputs];
            for (number, panel @ Panel { weights, .. }) in self.panels.iter().enumerate() {
                let next = self.panels.get(number + 1).map(|next| &next.weights[..]);
                let next: &[u8] = bytemuck::cast_slice(next.unwrap_or_default());
                let bands = codes.chunks(blocks).zip(scales.chunks(BAND));
                let mut shares = next.chunks(next.len().div_ceil(bands.len().max(1)).max(1));
                let mut rows = outputs.chunks_mut(self.outputs);
                for (codes, scales) in bands {
                    let ahead = shares.next().unwrap_or_default();
                    multiply(&Tile { codes, rows: scales.len(), weights, ahead }, &mut sums);
                    for ((scale, sums), row) in scales.iter().zip(&sums.0).zip(&mut rows) {
                        panel.write(scale, sums, &mut row[number * PANEL..]);
                    }
                }
            }
            outputs
        })
    }
}

impl Panel {
    /// Rounds one output's weights.
    fn set(&mut self, column: usize, weights: &[f32]) {
        with_simd!(|s: S| {
            let (row, below, above) = transform(s, weights);
            let step = step_of(below.max(above), i8::MAX as u8);
            self.steps[column] = step / DEPTH as f32;
            for (values, block) in row.iter().zip(&mut self.weights) {
                let quads = rounded(values, step, 0);
                let bytes: [i8; DEPTH] = bytemuck::cast(quads);
                self.totals[column] += bytes.into_iter().map(i32::from).fold(0, i32::wrapping_add);
                for (line, quad) in block.0.as_chunks_mut::<PANEL>().0.iter_mut().zip(quads) {
                    line[column] = quad;
                }
            }
        });
    }

    /// Writes as many of one row's outputs as there is room for.
    #[inline(always)]
    fn write(&self, row: &Scale, sums: &[i32; PANEL], outputs: &mut [f32]) {
        let mut values = self.bias;
        for (at, value) in values.iter_mut().enumerate() {
            let sum = sums[at].wrapping_sub(row.zero.wrapping_mul(self.totals[at]));
            *value += sum as f32 * row.step * self.steps[at];
        }
        match outputs.first_chunk_mut() {
            Some(whole) => *whole = values,
            None => outputs.copy_from_slice(&values[..outputs.len()]),
        }
    }
}

/// The transform of `row` padded to whole blocks, and how far that reaches below zero and above. It is
/// unscaled: done twice, it multiplies by [`DEPTH`].
#[inline(always)]
fn transform<S: Simd>(s: S, row: &[f32]) -> (Vec<[f32; DEPTH]>, f32, f32) {
    let mut blocks = vec![[0.0; DEPTH]; row.len().div_ceil(DEPTH)];
    blocks.as_flattened_mut()[..row.len()].copy_from_slice(row);
    let [zero, mut lowest, mut highest] = [s.splat(0.0); 3];
    for block in &mut blocks {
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
        for lanes in values.chunks_exact(S::LANES) {
            lowest = s.min(lowest, s.read(lanes));
            highest = s.max(highest, s.read(lanes));
        }
        *block = values;
    }
    (blocks, s.largest(s.sub(zero, lowest)), s.largest(highest))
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

#[cfg(test)]
mod tests {
    use wug_core::Random;
    use wug_core::kernel::dot;

    use super::*;

    fn numbers(random: &mut Random, count: usize) -> Vec<f32> {
        (0..count).map(|_| 2.0 * random.unit() - 1.0).collect()
    }

    fn layer(weights: &[f32], bias: &[f32]) -> Dense {
        let inputs = weights.len() / bias.len();
        let read = |output: usize, row: &mut [f32]| {
            row.copy_from_slice(&weights[output * inputs..][..inputs]);
            Ok::<_, ()>(())
        };
        Dense::new(inputs, bias, read).unwrap()
    }

    /// The root of the mean square of the differences.
    fn error(found: &[f32], plain: &[f32]) -> f32 {
        assert_eq!(found.len(), plain.len());
        let squares = found.iter().zip(plain).map(|(a, b)| (a - b).powi(2));
        (squares.sum::<f32>() / plain.len().max(1) as f32).sqrt()
    }

    fn plain_product(weights: &[f32], bias: &[f32], rows: &[f32]) -> Vec<f32> {
        let inputs = weights.len() / bias.len();
        let outputs = |row| weights.chunks(inputs).zip(bias).map(move |(own, b)| b + dot(own, row));
        rows.chunks(inputs).flat_map(outputs).collect()
    }

    #[test]
    fn every_path_gives_the_same_and_is_near_a_product_of_floats() {
        let random = &mut Random::new(1);
        for (inputs, outputs) in [(5, 9), (64, 32), (65, 33), (200, 70)] {
            let weights = numbers(random, outputs * inputs);
            let bias = numbers(random, outputs);
            let layer = layer(&weights, &bias);
            let restored: Vec<f32> = (0..outputs).flat_map(|at| layer.weights_of(at)).collect();
            assert!(error(&restored, &weights) < 0.005);

            for count in [0, 1, 16, 17, 33, 70] {
                let rows = numbers(random, count * inputs);
                let found = layer.forward(&rows);
                let typical = (inputs as f32).sqrt() / 3.0;
                assert!(error(&found, &plain_product(&weights, &bias, &rows)) < 0.02 * typical);
                for isa in Isa::available() {
                    for kernel in kernel::available() {
                        assert_eq!(layer.forward_with(isa, kernel, &rows), found);
                    }
                }
            }
        }
    }

    #[test]
    fn one_huge_input_does_not_drown_the_others() {
        let random = &mut Random::new(2);
        let bias = [0.0; 64];
        let mut weights = numbers(random, bias.len() * 256);
        weights.iter_mut().step_by(256).for_each(|weight| *weight = 0.0);
        let mut row = numbers(random, 256);
        row[0] = 100.0;
        // Rounded as it stands, each of the others would be off by up to 0.4, and a sum by 2.
        let found = layer(&weights, &bias).forward(&row);
        assert!(error(&found, &plain_product(&weights, &bias, &row)) < 0.8);
        assert_eq!(layer(&weights, &bias).forward(&[0.0; 256]), bias);
    }
}
