//! A linear layer in eight-bit integers, whose weights are rounded and laid out once.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod amx;
mod kernel;
#[cfg(target_arch = "aarch64")]
mod neon;
mod rounding;
#[cfg(target_arch = "x86_64")]
mod x86;

use rayon::prelude::*;
use wug_core::kernel::Isa;
use wug_core::with_simd;

use self::kernel::{BAND, Block, DEPTH, Kernel, PANEL, Sums, Tile};
use self::rounding::{Scale, restore_weights, round_inputs, round_weights};

pub(super) struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    /// Panel after panel.
    weights: Vec<Block>,
    panels: Vec<Panel>,
}

/// What turns the integer sums of a panel's outputs into their values.
#[derive(Clone, Default)]
struct Panel {
    /// What one unit of an output's weights is worth, and their sum in those units.
    steps: [f32; PANEL],
    totals: [i32; PANEL],
    bias: [f32; PANEL],
}

impl Dense {
    /// `read` fills in the weights of the output with this number.
    pub fn new<E: Send>(
        inputs: usize,
        bias: &[f32],
        read: impl Fn(usize, &mut [f32]) -> Result<(), E> + Sync,
    ) -> Result<Self, E> {
        let blocks = inputs.div_ceil(DEPTH);
        let mut panels = vec![Panel::default(); bias.len().div_ceil(PANEL)];
        let mut weights = vec![Block::ZERO; panels.len() * blocks];
        let each = weights.par_chunks_mut(blocks).zip(&mut panels).zip(bias.par_chunks(PANEL));
        each.enumerate().try_for_each(|(number, ((weights, panel), bias))| {
            let mut row = vec![[0.0; DEPTH]; blocks];
            panel.bias[..bias.len()].copy_from_slice(bias);
            for column in 0..bias.len() {
                let (values, padding) = row.as_flattened_mut().split_at_mut(inputs);
                padding.fill(0.0);
                read(number * PANEL + column, values)?;
                (panel.steps[column], panel.totals[column]) =
                    round_weights(&mut row, column, weights);
            }
            Ok(())
        })?;
        Ok(Self { inputs, outputs: bias.len(), weights, panels })
    }

    /// One output's weights, as they were rounded.
    pub fn weights_of(&self, output: usize) -> Vec<f32> {
        let (number, column) = (output / PANEL, output % PANEL);
        let step = self.panels[number].steps[column];
        let blocks = self.weights_of_panel(number).iter();
        let mut weights = Vec::from_iter(blocks.map(|block| restore_weights(block, column, step)))
            .into_flattened();
        weights.truncate(self.inputs);
        weights
    }

    /// None, past the last.
    fn weights_of_panel(&self, number: usize) -> &[Block] {
        self.weights.chunks(self.inputs.div_ceil(DEPTH)).nth(number).unwrap_or_default()
    }

    /// The outputs of the rows that lie end to end in `rows`. No row affects another's.
    pub fn forward(&self, rows: &[f32]) -> Vec<f32> {
        self.forward_with(Isa::best(), Kernel::best(), rows)
    }

    fn forward_with(&self, isa: Isa, kernel: Kernel, rows: &[f32]) -> Vec<f32> {
        let (codes, scales) = round_inputs(isa, rows, self.inputs);
        let mut outputs = vec![0.0; scales.len() * self.outputs];
        let multiply = kernel.start();
        let mut sums = Sums([[0; PANEL]; BAND]);
        with_simd!(isa, |s: S| {
            for (number, panel) in self.panels.iter().enumerate() {
                let weights = self.weights_of_panel(number);
                let next: &[u8] = bytemuck::cast_slice(self.weights_of_panel(number + 1));
                let bands = codes.chunks(weights.len()).zip(scales.chunks(BAND));
                let mut shares = next.chunks(next.len().div_ceil(bands.len().max(1)).max(1));
                for ((codes, scales), outputs) in bands.zip(outputs.chunks_mut(BAND * self.outputs))
                {
                    let ahead = shares.next().unwrap_or_default();
                    multiply(&Tile { codes, rows: scales.len(), weights, ahead }, &mut sums);
                    let rows = outputs.chunks_mut(self.outputs);
                    for ((scale, sums), row) in scales.iter().zip(&sums.0).zip(rows) {
                        panel.write(scale, sums, &mut row[number * PANEL..]);
                    }
                }
            }
            outputs
        })
    }
}

impl Panel {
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
                    for kernel in Kernel::available() {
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
