//! Float kernels for a Cortex-M with an FPU, which load eight values in one instruction.
//!
//! The compiler refuses `sreg` operands on these targets, so floats pass through core registers.

use core::arch::asm;

use crate::{Encoding, Table};

/// Runs `$body` `$turns` times, between `$before` and `$after`. They may use `s0` to `s17`.
macro_rules! float_loop {
    ($turns:expr, [$($before:literal),*], [$($body:literal),*], [$($after:literal),*], $($operand:tt)*) => {
        asm!(
            $($before,)*
            "cmp {turns}, #0",
            "beq 3f",
            "2:",
            $($body,)*
            "subs {turns}, #1",
            "bne 2b",
            "3:",
            $($after,)*
            turns = inout(reg) $turns => _,
            $($operand)*,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
            out("d5") _, out("d6") _, out("d7") _, out("d8") _,
            options(nostack),
        )
    };
}

/// The dot product of `a` and `b`.
#[inline(never)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let length = a.len().min(b.len());
    let mut sum = 0.0f32;
    // SAFETY: each turn reads eight floats that both slices have.
    unsafe {
        float_loop!(
            length / 8,
            ["vmov s16, {sum}"],
            [
                "vldm {a}!, {{s0-s7}}", "vldm {b}!, {{s8-s15}}",
                "vfma.f32 s16, s0, s8", "vfma.f32 s16, s1, s9",
                "vfma.f32 s16, s2, s10", "vfma.f32 s16, s3, s11",
                "vfma.f32 s16, s4, s12", "vfma.f32 s16, s5, s13",
                "vfma.f32 s16, s6, s14", "vfma.f32 s16, s7, s15"
            ],
            ["vmov {sum}, s16"],
            a = inout(reg) a.as_ptr() => _,
            b = inout(reg) b.as_ptr() => _,
            sum = inout(reg) sum
        );
    }
    (length / 8 * 8..length).fold(sum, |sum, at| sum + a[at] * b[at])
}

/// Multiplies the whole eights of `vector` by `factor`, and returns the rest.
#[inline(always)]
pub fn scale_eights(vector: &mut [f32], factor: f32) -> &mut [f32] {
    let (eights, rest) = vector.as_chunks_mut::<8>();
    // SAFETY: each turn reads and writes one of the eights.
    unsafe {
        float_loop!(
            eights.len(),
            ["vmov s16, {factor}"],
            [
                "vldm {vector}, {{s0-s7}}",
                "vmul.f32 s0, s0, s16", "vmul.f32 s1, s1, s16",
                "vmul.f32 s2, s2, s16", "vmul.f32 s3, s3, s16",
                "vmul.f32 s4, s4, s16", "vmul.f32 s5, s5, s16",
                "vmul.f32 s6, s6, s16", "vmul.f32 s7, s7, s16",
                "vstm {vector}!, {{s0-s7}}"
            ],
            [],
            vector = inout(reg) eights.as_mut_ptr() => _,
            factor = in(reg) factor
        );
    }
    rest
}

/// `target = own * target + weight * values`.
#[inline(never)]
pub fn blend(target: &mut [f32], own: f32, weight: f32, values: &[f32]) {
    let length = target.len().min(values.len());
    // SAFETY: each turn reads and writes eight floats that both slices have.
    unsafe {
        float_loop!(
            length / 8,
            ["vmov s16, s17, {own}, {weight}"],
            [
                "vldm {target}, {{s0-s7}}", "vldm {values}!, {{s8-s15}}",
                "vmul.f32 s0, s0, s16", "vfma.f32 s0, s8, s17",
                "vmul.f32 s1, s1, s16", "vfma.f32 s1, s9, s17",
                "vmul.f32 s2, s2, s16", "vfma.f32 s2, s10, s17",
                "vmul.f32 s3, s3, s16", "vfma.f32 s3, s11, s17",
                "vmul.f32 s4, s4, s16", "vfma.f32 s4, s12, s17",
                "vmul.f32 s5, s5, s16", "vfma.f32 s5, s13, s17",
                "vmul.f32 s6, s6, s16", "vfma.f32 s6, s14, s17",
                "vmul.f32 s7, s7, s16", "vfma.f32 s7, s15, s17",
                "vstm {target}!, {{s0-s7}}"
            ],
            [],
            target = inout(reg) target.as_mut_ptr() => _,
            values = inout(reg) values.as_ptr() => _,
            own = in(reg) own,
            weight = in(reg) weight
        );
    }
    (length / 8 * 8..length).for_each(|at| target[at] = own * target[at] + weight * values[at]);
}

/// `sum += weight * row`, for a row of a four-bit table without its scale.
///
/// # Safety
/// `row` must have a code for each value of `sum`.
#[inline(always)]
pub unsafe fn add_nibbles(row: *const u8, weight: f32, sum: &mut [[f32; 4]]) {
    // SAFETY: each turn reads four codes, and changes four values of `sum`.
    unsafe {
        float_loop!(
            sum.len(),
            ["vmov s8, s9, {a}, {b}"],
            [
                "ldrb {b}, [{row}], #1", "and {a}, {b}, #15", "lsr {b}, #4", "vmov s0, s1, {a}, {b}",
                "ldrb {b}, [{row}], #1", "and {a}, {b}, #15", "lsr {b}, #4", "vmov s2, s3, {a}, {b}",
                "vldm {sum}, {{s4-s7}}",
                "vcvt.f32.s32 s0, s0", "vsub.f32 s0, s0, s9", "vfma.f32 s4, s0, s8",
                "vcvt.f32.s32 s1, s1", "vsub.f32 s1, s1, s9", "vfma.f32 s5, s1, s8",
                "vcvt.f32.s32 s2, s2", "vsub.f32 s2, s2, s9", "vfma.f32 s6, s2, s8",
                "vcvt.f32.s32 s3, s3", "vsub.f32 s3, s3, s9", "vfma.f32 s7, s3, s8",
                "vstm {sum}!, {{s4-s7}}"
            ],
            [],
            row = inout(reg) row => _,
            sum = inout(reg) sum.as_mut_ptr() => _,
            a = inout(reg) weight => _,
            b = inout(reg) crate::table::I4_MIDDLE => _
        );
    }
}

/// Applies one instruction of the FPU to `$value`.
macro_rules! in_the_fpu {
    ($instruction:literal, $value:expr) => {{
        let result: f32;
        // SAFETY: only the named registers change.
        unsafe {
            asm!("vmov s0, {0}", $instruction, "vmov {1}, s0", in(reg) $value,
                lateout(reg) result, out("s0") _, options(pure, nomem, nostack));
        }
        result
    }};
}

/// Widens a half-precision float.
#[inline(always)]
pub fn widen(half: u16) -> f32 {
    in_the_fpu!("vcvtb.f32.f16 s0, s0", u32::from(half))
}

/// The square root, which every target rounds alike.
pub fn sqrt(value: f32) -> f32 {
    in_the_fpu!("vsqrt.f32 s0, s0", value)
}

/// `scores[i] = table[first + i] · query`.
///
/// # Safety
/// The table must be of floats and have the rows, and they be as long as the query.
pub unsafe fn dots(table: &Table<'_>, first: usize, query: &[f32], scores: &mut [f32]) {
    let mut row = table.row_start(first);
    for score in scores {
        // SAFETY: passed on from the caller. Rows are aligned to four.
        *score = unsafe {
            match table.encoding() {
                Encoding::F16 => dot_f16(row.cast(), query),
                _ => dot(core::slice::from_raw_parts(row.cast(), query.len()), query),
            }
        };
        row = row.wrapping_add(table.stride());
    }
}

/// # Safety
/// `codes` must be aligned to four, and have an element for each of the query's.
#[inline(always)]
unsafe fn dot_f16(mut codes: *const u16, query: &[f32]) -> f32 {
    let (whole, tail) = query.as_chunks::<8>();
    let mut sum = 0.0f32;
    // SAFETY: passed on from the caller.
    unsafe {
        float_loop!(
            whole.len(),
            ["vmov s0, {sum}"],
            [
                "vldm {codes}!, {{s4-s7}}", "vldm {query}!, {{s8-s15}}",
                "vcvtb.f32.f16 s1, s4", "vcvtt.f32.f16 s2, s4",
                "vfma.f32 s0, s1, s8", "vfma.f32 s0, s2, s9",
                "vcvtb.f32.f16 s1, s5", "vcvtt.f32.f16 s2, s5",
                "vfma.f32 s0, s1, s10", "vfma.f32 s0, s2, s11",
                "vcvtb.f32.f16 s1, s6", "vcvtt.f32.f16 s2, s6",
                "vfma.f32 s0, s1, s12", "vfma.f32 s0, s2, s13",
                "vcvtb.f32.f16 s1, s7", "vcvtt.f32.f16 s2, s7",
                "vfma.f32 s0, s1, s14", "vfma.f32 s0, s2, s15"
            ],
            ["vmov {sum}, s0"],
            codes = inout(reg) codes,
            query = inout(reg) whole.as_ptr() => _,
            sum = inout(reg) sum
        );
        (0..tail.len()).fold(sum, |sum, at| sum + widen(*codes.add(at)) * tail[at])
    }
}
