//! Draws from a fixed distribution in constant time, by Walker's alias method.

use wug_core::Random;

pub(crate) struct Sampler {
    /// For each outcome: its share of its own column in 32 bits, and who has the rest.
    columns: Vec<(u32, u32)>,
}

impl Sampler {
    /// Outcome `i` comes in proportion to `weights[i]`.
    pub fn new(weights: impl Iterator<Item = f64>) -> Self {
        let mut heights: Vec<f64> = weights.collect();
        let scale = heights.len() as f64 / heights.iter().sum::<f64>();
        heights.iter_mut().for_each(|height| *height *= scale);
        let mut columns: Vec<_> = (0..heights.len() as u32).map(|own| (u32::MAX, own)).collect();
        let (mut short, mut tall): (Vec<usize>, Vec<usize>) =
            (0..heights.len()).partition(|&at| heights[at] < 1.0);
        while let (Some(filled), Some(&donor)) = (short.pop(), tall.last()) {
            columns[filled] = ((heights[filled] * f64::from(u32::MAX)) as u32, donor as u32);
            heights[donor] -= 1.0 - heights[filled];
            if heights[donor] < 1.0 {
                short.extend(tall.pop());
            }
        }
        Self { columns }
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> u32 {
        let bits = random.bits();
        let column = ((bits >> 32) * self.columns.len() as u64) >> 32;
        let (share, alias) = self.columns[column as usize];
        std::hint::select_unpredictable((bits as u32) < share, column as u32, alias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_weights() {
        let weights = [5.0, 0.0, 1.0, 3.5, 0.5];
        let (sampler, random) = (Sampler::new(weights.into_iter()), &mut Random::new(1));
        let mut drawn = [0.0; 5];
        (0..100_000).for_each(|_| drawn[sampler.draw(random) as usize] += 1e-4);
        assert_eq!(drawn[1], 0.0);
        assert!(
            drawn.iter().zip(weights).all(|(drawn, weight)| (drawn - weight).abs() < 0.06),
            "{drawn:?}"
        );
    }
}
