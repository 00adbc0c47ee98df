//! One step of a gated recurrent unit (Cho et al. 2014), between its matrix products.

use super::fixed_cell;
use crate::kernel::{CHIP, NO_FPU, Simd, add_scaled, quick_tanh, scale, sigmoid_lanes, tanh_lanes};
use crate::with_simd;

/// Moves `state` on by one word.
///
/// `gates` is what the word gives, and `recalled` what the state gives: each holds the reset gates,
/// the update gates and the candidates. `gates` is left activated, which training needs.
pub fn step(gates: &mut [f32], recalled: &[f32], state: &mut [f32]) {
    if NO_FPU {
        return fixed_cell::step(gates, recalled, state);
    }
    if CHIP {
        return step_on_a_chip(gates, recalled, state);
    }
    with_simd!(|s: S| {
        let units = state.len();
        let Some((gates, candidates)) = gates.split_at_mut_checked(2 * units) else { return };
        let Some((to_gates, to_candidates)) = recalled.split_at_checked(2 * units) else { return };
        for (gate, recalled) in gates.chunks_mut(S::LANES).zip(to_gates.chunks(S::LANES)) {
            let opened = sigmoid_lanes(s, s.add(s.read(gate), s.read(recalled)));
            s.write(gate, opened);
        }
        for at in (0..units).step_by(S::LANES) {
            let [reset, update] = [s.read(&gates[at..]), s.read(&gates[units + at..])];
            let input = s.mul_add(reset, s.read(&to_candidates[at..]), s.read(&candidates[at..]));
            let new = tanh_lanes(s, input);
            let old = s.read(&state[at..]);
            s.write(&mut candidates[at..units], new);
            s.write(&mut state[at..], s.mul_add(update, s.sub(new, old), old));
        }
    });
}

/// [`step`] by the quicker `tanh`, where nothing needs the gates afterwards.
fn step_on_a_chip(gates: &mut [f32], recalled: &[f32], state: &mut [f32]) {
    let units = state.len();
    let Some((gates, candidates)) = gates.split_at_mut_checked(2 * units) else { return };
    let Some(to_candidates) = recalled.get(2 * units..3 * units) else { return };
    let Some(candidates) = candidates.get_mut(..units) else { return };

    // Each gate is left as 2σ(x) - 1, which is tanh(x / 2).
    add_scaled(gates, 1.0, recalled);
    scale(gates, 0.5);
    quick_tanh(gates);
    let (resets, updates) = gates.split_at(units);
    for unit in 0..units {
        candidates[unit] += (0.5 + 0.5 * resets[unit]) * to_candidates[unit];
    }
    quick_tanh(candidates);
    for unit in 0..units {
        state[unit] += (0.5 + 0.5 * updates[unit]) * (candidates[unit] - state[unit]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn a_chip_takes_the_same_step_with_or_without_an_fpu() {
        let mut random = Random::new(1);
        for reach in [0.1, 1.0, 2.0, 4.0] {
            let mut gates = [0.0; 3 * 370].map(|_| reach * (6.0 * random.unit() - 3.0));
            let recalled = gates.map(|_| reach * (2.0 * random.unit() - 1.0));
            // A saturated gate of each kind.
            gates.iter_mut().step_by(101).for_each(|gate| *gate *= 1e9);
            let mut state = [0.0; 370].map(|_| 2.0 * random.unit() - 1.0);
            let mut in_floats = state;
            let mut in_fixed_point = state;

            step_on_a_chip(&mut gates.clone(), &recalled, &mut in_floats);
            fixed_cell::step(&gates, &recalled, &mut in_fixed_point);
            step(&mut gates, &recalled, &mut state);
            for found in [in_floats, in_fixed_point] {
                assert!(state.iter().zip(found).all(|(exact, quick)| (exact - quick).abs() < 2e-4));
            }
        }
    }
}
