//! Attention within one sentence, in floats.

use std::ops::Range;

use wug_core::kernel::{Simd, softmax};
use wug_core::with_simd;

pub(super) struct Attention {
    pub heads: usize,
    /// How many pieces to either side a piece sees.
    pub reach: usize,
    /// The [`turns`] of rotary positions, or none.
    pub turns: Vec<f32>,
}

/// For each position, the cosines and then the sines of the angles that it turns a head of this
/// `size` by (Su et al. 2021).
pub(super) fn turns(base: f32, size: usize, positions: usize) -> Vec<f32> {
    let rates = (0..size / 2).map(|pair| base.powf(-2.0 * pair as f32 / size as f32));
    let angles = |position: usize| rates.clone().map(move |rate| rate * position as f32);
    (0..positions).flat_map(|at| angles(at).map(f32::cos).chain(angles(at).map(f32::sin))).collect()
}

impl Attention {
    /// What the `asking` pieces gather. `sentence` has each piece's queries, keys and values, each
    /// `width` long.
    pub fn gather(&self, sentence: &mut [f32], width: usize, asking: Range<usize>) -> Vec<f32> {
        let size = width / self.heads;
        with_simd!(|s: S| {
            self.turn(sentence, width);
            let pieces: Vec<&[f32]> = sentence.chunks_exact(3 * width).collect();
            let mut mixed = vec![0.0; asking.len() * width];
            let mut shares = vec![0.0; pieces.len()];
            let scale = (size as f32).sqrt().recip();
            for start in (0..width).step_by(size) {
                for (own, mixed) in asking.clone().zip(mixed.chunks_exact_mut(width)) {
                    let last = own.saturating_add(self.reach).min(pieces.len() - 1);
                    let seen = &pieces[own.saturating_sub(self.reach)..=last];
                    let shares = &mut shares[..seen.len()];
                    let query = &pieces[own][start..start + size];
                    for (share, other) in shares.iter_mut().zip(seen) {
                        *share = scale * short_dot(s, query, &other[width + start..][..size]);
                    }
                    softmax(shares);
                    let lanes = mixed[start..start + size].chunks_mut(S::LANES);
                    for (at, lanes) in (2 * width + start..).step_by(S::LANES).zip(lanes) {
                        let mut sum = s.splat(0.0);
                        for (&share, other) in shares.iter().zip(seen) {
                            sum = s.mul_add(s.splat(share), s.read(&other[at..]), sum);
                        }
                        s.write(lanes, sum);
                    }
                }
            }
            mixed
        })
    }

    /// Turns each query and key by its position.
    #[inline(always)]
    fn turn(&self, sentence: &mut [f32], width: usize) {
        let size = width / self.heads;
        for (piece, turn) in sentence.chunks_exact_mut(3 * width).zip(self.turns.chunks_exact(size))
        {
            let (cosines, sines) = turn.split_at(size / 2);
            for head in piece[..2 * width].chunks_exact_mut(size) {
                let (xs, ys) = head.split_at_mut(size / 2);
                for ((x, y), (cos, sin)) in xs.iter_mut().zip(ys).zip(cosines.iter().zip(sines)) {
                    (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
                }
            }
        }
    }
}

/// A head's product is too short to be worth a call of the core's.
#[inline(always)]
fn short_dot<S: Simd>(s: S, a: &[f32], b: &[f32]) -> f32 {
    let mut sum = s.splat(0.0);
    for (a, b) in a.chunks(S::LANES).zip(b.chunks(S::LANES)) {
        sum = s.mul_add(s.read(a), s.read(b), sum);
    }
    s.sum(sum)
}
