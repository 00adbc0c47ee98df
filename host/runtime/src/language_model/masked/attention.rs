//! Attention within one sentence, in floats.

use std::ops::Range;

use wug_core::kernel::{Isa, Job, Simd, softmax};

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
    /// Adds to `mixed` what the `asking` pieces gather. `sentence` has each piece's queries, keys
    /// and values, each `width` long.
    pub fn gather(
        &self,
        sentence: &mut [f32],
        width: usize,
        asking: Range<usize>,
        mixed: &mut Vec<f32>,
    ) {
        let start = mixed.len();
        mixed.resize(start + asking.len() * width, 0.0);
        let mixed = &mut mixed[start..];
        Isa::best().run(Gather { attention: self, sentence, width, asking, mixed });
    }
}

struct Gather<'a> {
    attention: &'a Attention,
    sentence: &'a mut [f32],
    width: usize,
    asking: Range<usize>,
    mixed: &'a mut [f32],
}

impl Job for Gather<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self { attention: Attention { heads, reach, turns }, sentence, width, .. } = self;
        let size = width / heads;
        for (piece, turn) in sentence.chunks_exact_mut(3 * width).zip(turns.chunks_exact(size)) {
            let (cosines, sines) = turn.split_at(size / 2);
            for head in piece[..2 * width].chunks_exact_mut(size) {
                let (xs, ys) = head.split_at_mut(size / 2);
                for ((x, y), (cos, sin)) in xs.iter_mut().zip(ys).zip(cosines.iter().zip(sines)) {
                    (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
                }
            }
        }

        let pieces: Vec<&[f32]> = sentence.chunks_exact(3 * width).collect();
        let mut shares = vec![0.0; pieces.len()];
        let scale = (size as f32).sqrt().recip();
        let whole = size - size % S::LANES;
        for start in (0..width).step_by(size) {
            for (own, mixed) in self.asking.clone().zip(self.mixed.chunks_exact_mut(width)) {
                let last = own.saturating_add(*reach).min(pieces.len() - 1);
                let seen = &pieces[own.saturating_sub(*reach)..=last];
                let shares = &mut shares[..seen.len()];
                let query = &pieces[own][start..start + size];
                for (share, other) in shares.iter_mut().zip(seen) {
                    let key = &other[width + start..][..size];
                    let mut sum = s.splat(0.0);
                    for (a, b) in query.chunks_exact(S::LANES).zip(key.chunks_exact(S::LANES)) {
                        sum = s.mul_add(s.read(a), s.read(b), sum);
                    }
                    if whole < size {
                        sum = s.mul_add(s.read(&query[whole..]), s.read(&key[whole..]), sum);
                    }
                    *share = scale * s.sum(sum);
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
    }
}
