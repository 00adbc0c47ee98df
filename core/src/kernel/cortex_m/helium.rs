//! Integer kernels for a Cortex-M with Helium (MVE): the M55 and M85.
//!
//! A vector holds eight 16-bit values, and `vmlava` adds their products with eight more to an even
//! register. `wls` and `le` loop without a branch's cost, counting in `lr`.

use core::arch::asm;

use super::integer::Dsp;
use crate::kernel::Portable;
use crate::kernel::integer::{Group, IntegerKernels};

/// Runs `$step`, which takes in sixteen elements, over `$levels`, and `$last` for an odd eight.
macro_rules! dot_loop {
    ($row:ident, $levels:ident, $start:ident, [$($before:literal),*], [$($step:literal),*], [$($last:literal),*]) => {{
        let mut sum = $start;
        asm!(
            $($before,)*
            "lsrs lr, {eights}, #1",
            "wls lr, lr, 3f",
            "2:",
            $($step,)*
            "le lr, 2b",
            "3:",
            "tst {eights}, #1",
            "beq 4f",
            $($last,)*
            "4:",
            row = inout(reg) $row => _,
            levels = inout(reg) $levels.as_ptr() => _,
            eights = in(reg) $levels.len(),
            inout("r0") sum,
            out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
            out("d5") _, out("d6") _, out("d7") _, out("d8") _, out("d9") _,
            options(pure, readonly, nostack),
        );
        sum
    }};
}

/// Adds one row's codes at `$offset`, times the level, to the products in `$products`.
#[rustfmt::skip]
macro_rules! four_columns {
    ($products:literal, $offset:literal) => { concat!(
        "vldrb.s32 q4, [{row}, #", $offset, "]\n",
        "vmla.s32 ", $products, ", q4, {level}"
    ) };
}

/// Adds `$products`, times the unit, to the next four sums.
#[rustfmt::skip]
macro_rules! four_sums {
    ($products:literal) => { concat!(
        "vcvt.f32.s32 ", $products, ", ", $products, "\n",
        "vmul.f32 ", $products, ", ", $products, ", {unit}\n",
        "vldrw.u32 q4, [{sums}]\n",
        "vadd.f32 q4, q4, ", $products, "\n",
        "vstrw.32 q4, [{sums}], #16"
    ) };
}

impl IntegerKernels for Portable {
    #[inline(always)]
    unsafe fn dot<const BITS: usize>(self, row: *const u8, levels: &[[i16; 8]], start: i32) -> i32 {
        // SAFETY: the loops read eight codes for each eight levels, as the caller allows.
        unsafe {
            if BITS == 4 {
                dot_loop!(
                    row,
                    levels,
                    start,
                    ["vmov.i16 q4, #15"],
                    [
                        // The even levels go with the bytes' low halves, and the odd with the high.
                        "vldrb.u16 q0, [{row}], #8",
                        "vand q1, q0, q4",
                        "vld20.16 {{q2, q3}}, [{levels}]",
                        "vshr.u16 q0, q0, #4",
                        "vld21.16 {{q2, q3}}, [{levels}]!",
                        "vmlava.s16 r0, q1, q2",
                        "vmlava.s16 r0, q0, q3"
                    ],
                    [
                        // Each byte's high half moves to the upper of its lane's two values.
                        "vldrb.u32 q0, [{row}]",
                        "vsli.32 q0, q0, #12",
                        "vand q0, q0, q4",
                        "vldrh.u16 q1, [{levels}]",
                        "vmlava.s16 r0, q0, q1"
                    ]
                )
            } else {
                dot_loop!(
                    row,
                    levels,
                    start,
                    [],
                    [
                        "vldrb.s16 q0, [{row}], #8",
                        "vldrh.u16 q1, [{levels}], #16",
                        "vmlava.s16 r0, q0, q1",
                        "vldrb.s16 q0, [{row}], #8",
                        "vldrh.u16 q1, [{levels}], #16",
                        "vmlava.s16 r0, q0, q1"
                    ],
                    ["vldrb.s16 q0, [{row}]", "vldrh.u16 q1, [{levels}]", "vmlava.s16 r0, q0, q1"]
                )
            }
        }
    }

    /// Bytes go sixteen columns at a time. The rest, and four-bit codes, go as on a Cortex-M33.
    #[inline(always)]
    unsafe fn add_columns<const BITS: usize>(self, group: &Group<'_>, sums: &mut [[f32; 4]]) {
        let Group { mut top, stride, levels, rounding } = *group;
        let (sixteens, rest) =
            if BITS == 8 { sums.as_chunks_mut::<4>() } else { (&mut [][..], sums) };
        for sums in sixteens {
            // SAFETY: the loop reads sixteen codes from each row, as the caller allows.
            unsafe {
                asm!(
                    "vdup.32 q0, {level}",
                    "vdup.32 q1, {level}",
                    "vdup.32 q2, {level}",
                    "vdup.32 q3, {level}",
                    "dls lr, lr",
                    "2:",
                    "ldrsh {level}, [{levels}], #2",
                    four_columns!("q0", 0),
                    four_columns!("q1", 4),
                    four_columns!("q2", 8),
                    four_columns!("q3", 12),
                    "add {row}, {stride}",
                    "le lr, 2b",
                    four_sums!("q0"),
                    four_sums!("q1"),
                    four_sums!("q2"),
                    four_sums!("q3"),
                    row = inout(reg) top => _,
                    stride = in(reg) stride,
                    levels = inout(reg) levels.as_ptr() => _,
                    level = inout(reg) rounding.start => _,
                    unit = in(reg) rounding.unit,
                    sums = inout(reg) sums.as_mut_ptr() => _,
                    inout("lr") levels.len() => _,
                    out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
                    out("d5") _, out("d6") _, out("d7") _, out("d8") _, out("d9") _,
                    options(nostack),
                );
            }
            top = top.wrapping_add(16);
        }
        // SAFETY: passed on from the caller, for the columns that are left.
        unsafe { Dsp.add_columns::<BITS>(&Group { top, ..*group }, rest) }
    }
}
