//! Integer kernels for a Cortex-M with the DSP extension and an FPU: the M4F, M7 and M33.
//!
//! `smlad` multiplies two pairs of 16-bit values and adds both products in one instruction, so the
//! integer kernels spread codes into the two halves of a register. Registers are named where an
//! instruction loads several at once.

use core::arch::asm;

use super::integer::{GROUP_ROWS, GroupLevels, IntegerKernels};

/// The kernels of this file.
pub struct CortexM;

/// The low four bits of each half of a register.
const NIBBLES: u32 = 0x000F_000F;

/// Repeats lines of assembly. `.rept` would hide their size from the compiler's branch ranges.
macro_rules! twice {
    ($($line:expr),*) => { concat!($($line, "\n",)* $($line, "\n",)*) };
}

/// Runs `$step`, which takes in eight elements, over `$levels`: four steps a turn, then singly.
macro_rules! dot_loop {
    ($row:ident, $levels:ident, $start:ident, [$($step:literal),*], $($operand:tt)*) => {{
        let mut sum = $start;
        asm!(
            "subs {left}, #4",
            "blo 3f",
            "2:",
            twice!(twice!("ldm {levels}!, {{r0-r3}}", $($step),*)),
            "subs {left}, #4",
            "bhs 2b",
            "3:",
            "adds {left}, #4",
            "beq 5f",
            "4:",
            "ldm {levels}!, {{r0-r3}}", $($step,)*
            "subs {left}, #1",
            "bne 4b",
            "5:",
            row = inout(reg) $row => _,
            levels = inout(reg) $levels.as_ptr() => _,
            left = inout(reg) $levels.len() => _,
            sum = inout(reg) sum,
            codes = out(reg) _,
            pair = out(reg) _,
            $($operand)*,
            out("r0") _, out("r1") _, out("r2") _, out("r3") _,
            options(pure, readonly, nostack),
        );
        sum
    }};
}

/// Runs `$step`, which adds two rows to the sums `a` to `d`, over a group: four steps a turn.
macro_rules! columns_loop {
    ($top:ident, $stride:ident, $levels:ident, $start:ident, [$($step:literal),*], $($operand:tt)*) => {{
        let mut sums = [$start, $start, $start, $start];
        asm!(
            "2:",
            twice!(twice!(
                "ldr {weights}, [{levels}], #4",
                $($step,)*
                "add {row}, {row}, {stride}, lsl #1"
            )),
            "subs {turns}, #1",
            "bne 2b",
            turns = inout(reg) GROUP_ROWS / 8 => _,
            row = inout(reg) $top => _,
            stride = in(reg) $stride,
            levels = inout(reg) $levels.0.as_ptr() => _,
            a = inout(reg) sums[0],
            b = inout(reg) sums[1],
            c = inout(reg) sums[2],
            d = inout(reg) sums[3],
            weights = out(reg) _,
            codes = out(reg) _,
            pair = out(reg) _,
            $($operand)*,
            options(pure, readonly, nostack),
        );
        sums
    }};
}

impl IntegerKernels for CortexM {
    #[inline(always)]
    fn arrange<const BITS: usize>([a, b, c, d, e, f, g, h]: [i16; 8]) -> [i16; 8] {
        // Each level sits beside the one whose code lies 16 bits further on.
        if BITS == 4 { [a, e, b, f, c, g, d, h] } else { [a, c, b, d, e, g, f, h] }
    }

    #[inline(always)]
    unsafe fn dot<const BITS: usize>(row: *const u8, levels: &[[i16; 8]], start: i32) -> i32 {
        // SAFETY: the loops read eight codes for each eight levels, as the caller allows.
        unsafe {
            if BITS == 4 {
                dot_loop!(
                    row,
                    levels,
                    start,
                    [
                        "ldr {codes}, [{row}], #4",
                        "and {pair}, {nibbles}, {codes}",
                        "smlad {sum}, {pair}, r0, {sum}",
                        "and {pair}, {nibbles}, {codes}, lsr #4",
                        "smlad {sum}, {pair}, r1, {sum}",
                        "and {pair}, {nibbles}, {codes}, lsr #8",
                        "smlad {sum}, {pair}, r2, {sum}",
                        "and {pair}, {nibbles}, {codes}, lsr #12",
                        "smlad {sum}, {pair}, r3, {sum}"
                    ],
                    nibbles = in(reg) NIBBLES
                )
            } else {
                dot_loop!(
                    row,
                    levels,
                    start,
                    [
                        "ldrd {codes}, {more}, [{row}], #8",
                        "sxtb16 {pair}, {codes}",
                        "smlad {sum}, {pair}, r0, {sum}",
                        "sxtb16 {pair}, {codes}, ror #8",
                        "smlad {sum}, {pair}, r1, {sum}",
                        "sxtb16 {pair}, {more}",
                        "smlad {sum}, {pair}, r2, {sum}",
                        "sxtb16 {pair}, {more}, ror #8",
                        "smlad {sum}, {pair}, r3, {sum}"
                    ],
                    more = out(reg) _
                )
            }
        }
    }

    #[inline(always)]
    unsafe fn columns<const BITS: usize>(
        top: *const u8,
        stride: usize,
        levels: &GroupLevels,
        start: i32,
    ) -> [i32; 4] {
        // SAFETY: the loops read four codes from each row of the group, as the caller allows.
        unsafe {
            if BITS == 4 {
                columns_loop!(
                    top,
                    stride,
                    levels,
                    start,
                    [
                        "ldrh {codes}, [{row}]",
                        "ldrh {pair}, [{row}, {stride}]",
                        "pkhbt {codes}, {codes}, {pair}, lsl #16",
                        "and {pair}, {nibbles}, {codes}",
                        "smlad {a}, {pair}, {weights}, {a}",
                        "and {pair}, {nibbles}, {codes}, lsr #4",
                        "smlad {b}, {pair}, {weights}, {b}",
                        "and {pair}, {nibbles}, {codes}, lsr #8",
                        "smlad {c}, {pair}, {weights}, {c}",
                        "and {pair}, {nibbles}, {codes}, lsr #12",
                        "smlad {d}, {pair}, {weights}, {d}"
                    ],
                    nibbles = in(reg) NIBBLES
                )
            } else {
                columns_loop!(
                    top,
                    stride,
                    levels,
                    start,
                    [
                        "ldr {codes}, [{row}]",
                        "ldr {pair}, [{row}, {stride}]",
                        "pkhtb {more}, {pair}, {codes}, asr #16",
                        "pkhbt {codes}, {codes}, {pair}, lsl #16",
                        "sxtb16 {pair}, {codes}",
                        "smlad {a}, {pair}, {weights}, {a}",
                        "sxtb16 {pair}, {codes}, ror #8",
                        "smlad {b}, {pair}, {weights}, {b}",
                        "sxtb16 {pair}, {more}",
                        "smlad {c}, {pair}, {weights}, {c}",
                        "sxtb16 {pair}, {more}, ror #8",
                        "smlad {d}, {pair}, {weights}, {d}"
                    ],
                    more = out(reg) _
                )
            }
        }
    }
}
