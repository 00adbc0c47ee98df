//! One step of a gated recurrent unit (Cho et al. 2014), between its matrix products.

use crate::kernel::{Isa, Job, Simd, sigmoid_lanes, tanh_lanes};

/// Moves `state` on by one word.
///
/// `gates` is what the word gives, and `recalled` what the state gives: each holds the reset gates,
/// the update gates and the candidates. `gates` is left activated, which training needs.
pub fn step(gates: &mut [f32], recalled: &[f32], state: &mut [f32]) {
    Isa::best().run(Step { gates, recalled, state });
}

struct Step<'a> {
    gates: &'a mut [f32],
    recalled: &'a [f32],
    state: &'a mut [f32],
}

impl Job for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let units = self.state.len();
        let Some((gates, candidates)) = self.gates.split_at_mut_checked(2 * units) else { return };
        let Some((to_gates, to_candidates)) = self.recalled.split_at_checked(2 * units) else {
            return;
        };
        for (gate, recalled) in gates.chunks_mut(S::LANES).zip(to_gates.chunks(S::LANES)) {
            s.write(gate, sigmoid_lanes(s, s.add(s.read(gate), s.read(recalled))));
        }

        let (resets, updates) = gates.split_at(units);
        let gates = resets.chunks(S::LANES).zip(updates.chunks(S::LANES));
        let candidates = candidates.chunks_mut(S::LANES).zip(to_candidates.chunks(S::LANES));
        for (state, ((reset, update), (candidate, recalled))) in
            self.state.chunks_mut(S::LANES).zip(gates.zip(candidates))
        {
            let new = tanh_lanes(s, s.mul_add(s.read(reset), s.read(recalled), s.read(candidate)));
            let old = s.read(state);
            s.write(candidate, new);
            s.write(state, s.mul_add(s.read(update), s.sub(new, old), old));
        }
    }
}
