//! A softmax's exponentials on a Cortex-M with an FPU, in one pass.
//!
//! It does not look for the largest logit first, but raises the shift when it meets a larger one,
//! which among thousands is seldom.

use core::arch::asm;
use core::f32::consts::LOG2_E;

use crate::kernel::exp::{BIASED_ROUNDER, Exponentials, LN_2_HIGH, LN_2_LOW, RANGE, SERIES, exp};

/// What the loop loads once, into `s4` to `s8`, and then at each turn, into `s9` to `s15`.
static CONSTANTS: [f32; 12] = {
    let [a, b, c, d, e, f, g] = SERIES;
    [LOG2_E, BIASED_ROUNDER, LN_2_HIGH, LN_2_LOW, a, b, c, d, e, f, g, BIASED_ROUNDER]
};

/// Replaces each logit `x` with `e^(x - shift)`, for a shift of at least `floor`.
pub fn exponentiate(logits: &mut [f32], floor: f32) -> Exponentials {
    // Adding zero turns a negative zero, which would put a zero out of range, into a positive one.
    let mut sums = Exponentials { shift: floor + 0.0, mass: 0.0, energy: 0.0 };
    let mut done = 0;
    loop {
        done += exponentiate_in_range(logits.get_mut(done..).unwrap_or_default(), &mut sums);
        let Some((weights, [logit, ..])) = logits.split_at_mut_checked(done) else { return sums };
        if *logit > sums.shift {
            let drop = sums.shift - *logit;
            let factor = exp(drop);
            crate::kernel::scale(weights, factor);
            sums.mass *= factor;
            sums.energy = sums.energy * factor + if done > 0 { drop * sums.mass } else { 0.0 };
            sums.shift = *logit + 0.0;
        } else {
            // It is too far below the shift to count.
            *logit = 0.0;
            done += 1;
        }
    }
}

/// Takes in logits for as long as they lie within [`RANGE`] below the shift, and says how many.
#[inline(always)]
fn exponentiate_in_range(logits: &mut [f32], sums: &mut Exponentials) -> usize {
    let all = logits.as_mut_ptr_range();
    let mut next = all.start;
    // SAFETY: the loop stays within `logits`, and `sums` is three floats in order.
    unsafe {
        asm!(
            "vldm {sums}, {{s0-s2}}",
            "vldm {constants}!, {{s4-s8}}",
            "b 3f",
            // `s3` is the shift less the logit. The steps are those of `exp_lanes`.
            "2:",
            "vldm {constants}, {{s9-s15}}",
            "vfms.f32 s15, s3, s4",
            "vmov {bits}, s15",
            "vsub.f32 s15, s15, s5",
            "vmov.f32 s16, s3",
            "vfnma.f32 s16, s15, s6",
            "vfms.f32 s16, s15, s7",
            "vfma.f32 s9, s8, s16",
            "vfma.f32 s10, s9, s16",
            "vfma.f32 s11, s10, s16",
            "vfma.f32 s12, s11, s16",
            "vfma.f32 s13, s12, s16",
            "vfma.f32 s14, s13, s16",
            "lsls {bits}, #23",
            "vmov s15, {bits}",
            "vmul.f32 s14, s14, s15",
            "vstm {next}!, {{s14}}",
            "vadd.f32 s1, s1, s14",
            "vfms.f32 s2, s14, s3",
            "3:",
            "cmp {next}, {end}",
            "beq 4f",
            "vldr s3, [{next}]",
            "vsub.f32 s3, s0, s3",
            // As bits, anything negative is out of range too.
            "vmov {bits}, s3",
            "cmp {bits}, {range}",
            "bls 2b",
            "4:",
            "vstm {sums}, {{s0-s2}}",
            sums = in(reg) sums,
            constants = inout(reg) CONSTANTS.as_ptr() => _,
            next = inout(reg) next,
            end = in(reg) all.end,
            range = in(reg) RANGE.to_bits(),
            bits = out(reg) _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
            out("d5") _, out("d6") _, out("d7") _, out("d8") _,
            options(nostack),
        );
        next.offset_from_unsigned(all.start)
    }
}
