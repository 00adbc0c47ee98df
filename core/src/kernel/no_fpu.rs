//! Kernels over floats for a chip without an FPU, in integers.
//!
//! The compiler's routines unpack, round and pack at every operation, and attend to cases that a
//! vector never holds. Here a value stays [`Unpacked`] from the first factor to the last sum.

use super::integer::{TWICE_MIDDLE, code};

const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const IMPLIED_BIT: u32 = 1 << FRACTION_BITS;

/// An `f32`'s exponent field, less the power of two that its mantissa's last bit is worth.
const BIAS: i32 = 127 + FRACTION_BITS as i32;

/// `mantissa * 2^exponent`, with a mantissa of at most 2^30.
///
/// Subnormal floats count as zero. Infinities and NaNs count as 2^128 or more, so the square of a
/// vector that holds one is infinite.
#[derive(Clone, Copy)]
pub(crate) struct Unpacked {
    mantissa: i32,
    exponent: i32,
}

impl Unpacked {
    /// Its exponent is below any other, so a sum with it loses no bits.
    pub const ZERO: Self = Self { mantissa: 0, exponent: -1000 };

    #[inline(always)]
    pub fn of(value: f32) -> Self {
        let bits = value.to_bits();
        let field = (bits << 1 >> (FRACTION_BITS + 1)) as i32;
        if field == 0 {
            return Self::ZERO;
        }
        let size = (bits % IMPLIED_BIT + IMPLIED_BIT) as i32;
        Self { mantissa: if (bits as i32) < 0 { -size } else { size }, exponent: field - BIAS }
    }

    /// `units * 2^exponent`.
    #[inline(always)]
    pub fn whole(mut units: i32, mut exponent: i32) -> Self {
        while units.unsigned_abs() >> f32::MANTISSA_DIGITS != 0 {
            units >>= 2;
            exponent += 2;
        }
        Self { mantissa: units, exponent }
    }

    /// The product of two values of 24 bits, as [`Self::of`], [`Self::whole`] and
    /// [`Self::shortened`] give them. It is taken in parts, since a Cortex-M0 has no long product.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        const LOW_BITS: i32 = 9;
        let high = |value: Self| value.mantissa >> LOW_BITS;
        let low = |value: Self| value.mantissa & ((1 << LOW_BITS) - 1);
        let across = high(self) * low(other) + low(self) * high(other);
        Self {
            mantissa: high(self) * high(other) + (across >> LOW_BITS),
            exponent: self.exponent + other.exponent + 2 * LOW_BITS,
        }
    }

    /// A product, cut back to 24 bits.
    #[inline(always)]
    pub fn shortened(self) -> Self {
        Self { mantissa: self.mantissa >> 6, exponent: self.exponent + 6 }
    }

    /// The sum, whose mantissa may be as large as both together.
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let gap = self.exponent - other.exponent;
        if gap >= 0 {
            Self { mantissa: self.mantissa + shifted_down(other.mantissa, gap), ..self }
        } else {
            Self { mantissa: other.mantissa + shifted_down(self.mantissa, -gap), ..other }
        }
    }

    /// `self + value`, rounded once.
    #[inline(never)]
    pub fn added_to(self, value: f32) -> f32 {
        let Self { mantissa, exponent } = Self::of(value);
        self.plus(Self { mantissa: mantissa << 5, exponent: exponent - 5 }).packed()
    }

    /// The nearest float.
    #[inline(always)]
    pub fn packed(self) -> f32 {
        let mut size = self.mantissa.unsigned_abs();
        if size == 0 {
            return 0.0;
        }
        // With its top bit set, the size has eight bits more than a float keeps.
        let mut field = self.exponent + BIAS + 8;
        while size >> 27 == 0 {
            size <<= 4;
            field -= 4;
        }
        while size as i32 > 0 {
            size <<= 1;
            field -= 1;
        }

        // The implied bit adds one to the field, and a carry out of the rounding another.
        let bits = match field {
            1..255 => (((field - 1) as u32) << FRACTION_BITS) + (((size >> 7) + 1) >> 1),
            ..1 => 0,
            _ => f32::INFINITY.to_bits(),
        };
        f32::from_bits(bits | (self.mantissa as u32 >> 31 << 31))
    }

    /// The nearest multiple of `2^-bits`, as a count of those, held within 2^`most_bits`.
    #[inline(always)]
    pub fn fixed(self, bits: i32, most_bits: u32) -> i32 {
        let most = 1 << most_bits;
        let gap = -bits - self.exponent;
        let units = if gap > 0 {
            (shifted_down(self.mantissa, gap - 1) + 1) >> 1
        } else if self.mantissa.abs() <= shifted_down(most, -gap) {
            self.mantissa.wrapping_shl(-gap as u32)
        } else {
            self.mantissa.signum().wrapping_shl(most_bits)
        };
        units.max(-most).min(most)
    }
}

#[inline(always)]
fn shifted_down(mantissa: i32, bits: i32) -> i32 {
    if bits < 31 { mantissa >> bits } else { 0 }
}

/// `a * b`.
#[inline(never)]
pub(super) fn product(a: Unpacked, b: f32) -> f32 {
    a.times(Unpacked::of(b)).packed()
}

/// `a * b + c`.
#[inline(never)]
pub(super) fn mul_add(a: f32, b: f32, c: f32) -> f32 {
    Unpacked::of(a).times(Unpacked::of(b)).added_to(c)
}

/// The dot product of `a` and `b`.
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = Unpacked::ZERO;
    for at in 0..a.len().min(b.len()) {
        sum = sum.plus(Unpacked::of(a[at]).times(Unpacked::of(b[at])));
        if sum.mantissa.unsigned_abs() >> 30 != 0 {
            sum = Unpacked { mantissa: sum.mantissa >> 1, exponent: sum.exponent + 1 };
        }
    }
    sum.added_to(0.0)
}

/// `vector *= factor`.
pub(super) fn scale(vector: &mut [f32], factor: f32) {
    let factor = Unpacked::of(factor);
    for value in vector {
        *value = product(factor, *value);
    }
}

/// `target = own * target + weight * values`.
pub(super) fn blend(target: &mut [f32], own: f32, weight: f32, values: &[f32]) {
    let length = target.len().min(values.len());
    if own != 1.0 {
        scale(&mut target[..length], own);
    }
    let weight = Unpacked::of(weight);
    for at in 0..length {
        target[at] = weight.times(Unpacked::of(values[at])).added_to(target[at]);
    }
}

/// `sum += weight * row`, for a row of an i8 or four-bit table without its scale.
///
/// # Safety
/// `row` must have a code for each value of `sum`.
pub(super) unsafe fn add_codes(bits: usize, row: *const u8, weight: f32, sum: &mut [f32]) {
    let weight = Unpacked::of(weight);
    for (at, sum) in sum.iter_mut().enumerate() {
        // SAFETY: passed on from the caller.
        let twice = unsafe {
            if bits == 4 { 2 * code::<4>(row, at) - TWICE_MIDDLE } else { 2 * code::<8>(row, at) }
        };
        let mantissa = (weight.mantissa >> 2) * twice;
        *sum = Unpacked { mantissa, exponent: weight.exponent + 1 }.added_to(*sum);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    /// Of either sign and any size from 2^-30 to 2^30, or now and then zero.
    fn any_float(random: &mut Random) -> f32 {
        let size = 2f32.powi(random.below(61) as i32 - 30) * (random.below(20).min(1) as f32);
        (2.0 * random.unit() - 1.0) * size
    }

    #[test]
    fn a_product_and_a_sum_are_rounded_as_one() {
        let random = &mut Random::new(1);
        for _ in 0..100_000 {
            let [a, b, c] = [(); 3].map(|()| any_float(random));
            let exact = f64::from(a) * f64::from(b);
            for c in [c, 0.0, -1.001 * a * b] {
                let found = f64::from(mul_add(a, b, c));
                let sum = exact + f64::from(c);
                let allowed = 6e-8 * sum.abs() + 1.2e-8 * exact.abs().max(c.abs().into());
                assert!((found - sum).abs() <= allowed, "{a} * {b} + {c} is not {found}");
            }
        }
    }

    #[test]
    fn what_is_not_finite_shows_in_a_square() {
        for value in [f32::NAN, f32::INFINITY, f32::MIN, 2e19] {
            assert_eq!(dot(&[1.0, value], &[1.0, value]), f32::INFINITY);
        }
        assert_eq!(dot(&[1e-30, 0.0], &[1e-30, 1e30]), 0.0);
    }

    #[test]
    fn fixed_point_rounds_and_saturates() {
        let random = &mut Random::new(2);
        for _ in 0..100_000 {
            let value = any_float(random);
            let exact = (f64::from(value) * 65_536.0).clamp(-67_108_864.0, 67_108_864.0);
            assert!((f64::from(Unpacked::of(value).fixed(16, 26)) - exact).abs() <= 0.5, "{value}");

            let units = random.bits() as i32 >> random.below(32);
            let found = f64::from(Unpacked::whole(units, -3).packed());
            assert!((8.0 * found - f64::from(units)).abs() <= 3e-7 * f64::from(units).abs());
        }
    }
}
