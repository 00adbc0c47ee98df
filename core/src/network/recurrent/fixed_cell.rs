//! The recurrent unit's step in fixed point, for a chip without an FPU.

use crate::kernel::{TANH_LIMIT, Unpacked, tanh_ratio};

/// The bits after the point: of a gate's input, and of what `tanh` gives.
const INPUT_BITS: i32 = 16;
const UNIT_BITS: i32 = 15;
const ONE: i32 = 1 << UNIT_BITS;

/// Inputs are held within 1,024.
const MOST_BITS: u32 = 26;

/// `tanh` at each sixteenth, until it reaches one.
const STEP_BITS: i32 = 4;
static TANH: [u16; 81] = {
    let mut table = [ONE as u16; 81];
    let mut at = 0;
    while at as f32 <= TANH_LIMIT * (1 << STEP_BITS) as f32 {
        table[at] = (tanh_ratio(at as f32 / (1 << STEP_BITS) as f32) * ONE as f32 + 0.5) as u16;
        at += 1;
    }
    table
};

/// From the nearest entry `t`, by the series `t + d (1 - t²) (1 - t d)` in the distance `d`.
#[inline(never)]
fn tanh(input: i32) -> i32 {
    const BETWEEN_BITS: i32 = INPUT_BITS - STEP_BITS;
    let nearest = (input.abs() + (1 << (BETWEEN_BITS - 1))) >> BETWEEN_BITS;
    let size = TANH.get(nearest as usize).map_or(ONE, |&entry| {
        let entry = i32::from(entry);
        let distance = input.abs() - (nearest << BETWEEN_BITS);
        let slope = ONE - ((entry * entry) >> UNIT_BITS);
        let bent = distance - ((((entry * distance) >> UNIT_BITS) * distance) >> INPUT_BITS);
        entry + ((slope * bent + (1 << (INPUT_BITS - 1))) >> INPUT_BITS)
    });
    if input < 0 { -size } else { size }
}

#[inline(never)]
fn fixed(value: f32) -> i32 {
    Unpacked::of(value).fixed(INPUT_BITS, MOST_BITS)
}

/// `value` times the gate of these two inputs: `σ(x) = (1 + tanh(x / 2)) / 2`.
#[inline(never)]
fn gated(value: i32, given: f32, recalled: f32) -> i32 {
    let twice_gate = ONE + tanh((fixed(given) + fixed(recalled)) >> 1);
    // In two parts, each of which fits 32 bits.
    let high = (value >> 13) * twice_gate;
    let low = (value & 0x1FFF) * twice_gate;
    (high + (low >> 13) + 4) >> (UNIT_BITS + 1 - 13)
}

/// [`step`](super::step), which leaves `gates` as they are.
pub(super) fn step(gates: &[f32], recalled: &[f32], state: &mut [f32]) {
    let units = state.len();
    let Some((gates, recalled)) = gates.get(..3 * units).zip(recalled.get(..3 * units)) else {
        return;
    };
    for reset in 0..units {
        let update = units + reset;
        let candidate = units + update;
        let kept = gated(fixed(recalled[candidate]), gates[reset], recalled[reset]);
        let new = tanh(fixed(gates[candidate]) + kept) << (INPUT_BITS - UNIT_BITS);
        let old = fixed(state[reset]);
        let moved = old + gated(new - old, gates[update], recalled[update]);
        state[reset] = Unpacked::whole(moved, -INPUT_BITS).added_to(0.0);
    }
}
