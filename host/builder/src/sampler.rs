//! Draws from a fixed distribution in constant time, by Walker's alias method.

use wug_core::Random;

pub(crate) struct Sampler {
    /// One for each outcome, all equally likely.
    columns: Vec<Column>,
}

#[derive(Clone, Copy)]
struct Column {
    /// How much of the column is its own outcome's, in 32 bits.
    share: u32,
    /// The outcome that has the rest.
    alias: u32,
}

impl Sampler {
    /// Outcome `i` comes in proportion to `weights[i]`.
    pub fn new(weights: impl Iterator<Item = f64>) -> Self {
        let mut heights: Vec<f64> = weights.collect();
        let scale = heights.len() as f64 / heights.iter().sum::<f64>();
        heights.iter_mut().for_each(|height| *height *= scale);

        let whole = |own| Column { share: u32::MAX, alias: own };
        let mut columns: Vec<Column> = (0..heights.len() as u32).map(whole).collect();
        let (mut short, mut tall): (Vec<usize>, Vec<usize>) =
            (0..heights.len()).partition(|&at| heights[at] < 1.0);
        while let Some(filled) = short.pop()
            && let Some(&donor) = tall.last()
        {
            let share = (heights[filled] * f64::from(u32::MAX)) as u32;
            columns[filled] = Column { share, alias: donor as u32 };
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
        let Column { share, alias } = self.columns[column as usize];
        std::hint::select_unpredictable((bits as u32) < share, column as u32, alias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_weights() {
        let weights = [5.0, 0.0, 1.0, 3.5, 0.5];
        let sampler = Sampler::new(weights.into_iter());
        let random = &mut Random::new(1);
        let mut drawn = [0.0; 5];
        (0..100_000).for_each(|_| drawn[sampler.draw(random) as usize] += 1e-4);
        assert_eq!(drawn[1], 0.0);
        assert!(
            drawn.iter().zip(weights).all(|(drawn, weight)| (drawn - weight).abs() < 0.06),
            "{drawn:?}"
        );
    }
}
