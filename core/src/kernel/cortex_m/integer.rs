//! Integer kernels for the DSP extension.
//!
//! `smlad` multiplies two pairs of 16-bit values and adds both products in one instruction, so the
//! integer kernels spread codes into the two halves of a register. Registers are named where an
//! instruction loads several at once.

use core::arch::asm;

use crate::kernel::integer::{Group, GroupLevels, IntegerKernels};

/// The kernels of this file, which a CPU with Helium falls back on.
#[derive(Clone, Copy)]
#[cfg(helium)]
pub(super) struct Dsp;
#[cfg(not(helium))]
use crate::kernel::Portable as Dsp;

/// The low four bits of each half of a register.
pub(super) const NIBBLES: u32 = 0x000F_000F;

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

/// Adds two rows of four-bit codes, times the pair of levels in `$weights`.
#[rustfmt::skip]
macro_rules! two_rows_i4 {
    ($weights:literal) => { concat!(
        "pkhbt r11, r11, r12, lsl #16\n",
        "and r12, lr, r11\n",
        "smlad r4, r12, ", $weights, ", r4\n",
        "and r12, lr, r11, lsr #4\n",
        "smlad r5, r12, ", $weights, ", r5\n",
        "and r12, lr, r11, lsr #8\n",
        "smlad r8, r12, ", $weights, ", r8\n",
        "and r12, lr, r11, lsr #12\n",
        "smlad r9, r12, ", $weights, ", r9"
    ) };
}

/// The same for signed bytes.
#[rustfmt::skip]
macro_rules! two_rows_i8 {
    ($weights:literal) => { concat!(
        "pkhtb lr, r12, r11, asr #16\n",
        "pkhbt r11, r11, r12, lsl #16\n",
        "sxtb16 r12, r11\n",
        "smlad r4, r12, ", $weights, ", r4\n",
        "sxtb16 r12, r11, ror #8\n",
        "smlad r5, r12, ", $weights, ", r5\n",
        "sxtb16 r12, lr\n",
        "smlad r8, r12, ", $weights, ", r8\n",
        "sxtb16 r12, lr, ror #8\n",
        "smlad r9, r12, ", $weights, ", r9"
    ) };
}

/// For each four of `$sums`, goes down a group, eight rows a turn. `$load` reads four codes, and
/// `$step` adds the two rows to the products.
///
/// It takes every register, and borrows `r6` and `r7`, which cannot be operands:
///
/// | `r0` row | `r1`, `r6` one and three strides | `r2` levels | `r3` sums |
/// |---|---|---|---|
/// | `r4`, `r5`, `r8`, `r9` products | `r10`, `r7` weights | `r11`, `r12`, `lr` codes | `s8` to `s13` start, unit, end, top and levels |
macro_rules! columns_loop {
    ($group:ident, $sums:ident, $load:literal, $step:ident, $($operand:tt)*) => {
        asm!(
            "push {{r6, r7}}",
            "add r6, r1, r1, lsl #1",
            "vmov s8, s9, r4, r4",
            "vmov s10, s11, r5, r8",
            "vmov s12, s13, r0, r2",
            "b 4f",
            "2:",
            "vmov r4, r5, s8, s9",
            "vmov r8, r9, s8, s9",
            "3:",
            twice!(
                "ldrd r10, r7, [r2], #8",
                concat!($load, " r11, [r0]"),
                concat!($load, " r12, [r0, r1]"),
                $step!("r10"),
                concat!($load, " r11, [r0, r1, lsl #1]"),
                concat!($load, " r12, [r0, r6]"),
                $step!("r7"),
                "add r0, r0, r1, lsl #2"
            ),
            "tst r2, #{level_bytes} - 1",
            "bne 3b",
            "vmov s0, s1, r4, r5",
            "vmov s2, s3, r8, r9",
            "vldm r3, {{s4-s7}}",
            "vcvt.f32.s32 s0, s0", "vmla.f32 s4, s0, s10",
            "vcvt.f32.s32 s1, s1", "vmla.f32 s5, s1, s10",
            "vcvt.f32.s32 s2, s2", "vmla.f32 s6, s2, s10",
            "vcvt.f32.s32 s3, s3", "vmla.f32 s7, s3, s10",
            "vstm r3!, {{s4-s7}}",
            "vmov r0, r2, s12, s13",
            "add r0, #{four_codes}",
            "vmov s12, r0",
            "4:",
            "vmov r8, s11",
            "cmp r3, r8",
            "bne 2b",
            "pop {{r6, r7}}",
            level_bytes = const size_of::<GroupLevels>(),
            four_codes = const BITS / 2,
            inout("r0") $group.top => _,
            in("r1") $group.stride,
            inout("r2") $group.levels.as_ptr() => _,
            inout("r3") $sums.start => _,
            inout("r4") $group.rounding.start => _,
            inout("r5") $group.rounding.unit => _,
            inout("r8") $sums.end => _,
            out("r9") _,
            out("r10") _,
            out("r11") _,
            out("r12") _,
            $($operand)*,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _,
            out("d6") _,
        )
    };
}

const _: () = assert!(size_of::<GroupLevels>() == align_of::<GroupLevels>());

impl IntegerKernels for Dsp {
    #[inline(always)]
    fn arrange<const BITS: usize>(self, levels: &mut [[i16; 8]]) {
        for eight in levels {
            // Each level sits beside the one whose code lies 16 bits further on.
            let [a, b, c, d, e, f, g, h] = *eight;
            *eight = if BITS == 4 { [a, e, b, f, c, g, d, h] } else { [a, c, b, d, e, g, f, h] };
        }
    }

    #[inline(always)]
    unsafe fn dot<const BITS: usize>(self, row: *const u8, levels: &[[i16; 8]], start: i32) -> i32 {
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
    unsafe fn add_columns<const BITS: usize>(self, group: &Group<'_>, sums: &mut [[f32; 4]]) {
        let sums = sums.as_mut_ptr_range();
        // SAFETY: for each four sums, the loops read four codes from each row, as the caller allows.
        unsafe {
            if BITS == 4 {
                columns_loop!(group, sums, "ldrh", two_rows_i4, in("lr") NIBBLES)
            } else {
                columns_loop!(group, sums, "ldr", two_rows_i8, out("lr") _)
            }
        }
    }
}
