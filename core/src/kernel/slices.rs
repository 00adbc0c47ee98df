//! Kernels over plain `f32` slices. Where lengths differ, the shorter one counts.

// A Cortex-M has its own.
#![cfg_attr(cortex_m_dsp, allow(unused_imports))]

use super::{NO_FPU, Simd, no_fpu};
use crate::with_simd;

/// The dot product of `a` and `b`.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    if NO_FPU {
        return no_fpu::dot(a, b);
    }
    #[cfg(cortex_m_dsp)]
    return super::cortex_m::float::dot(a, b);
    #[cfg(not(cortex_m_dsp))]
    with_simd!(|s: S| {
        let length = a.len().min(b.len());
        let (a, a_tail) = a[..length].as_chunks::<{ 4 * S::LANES }>();
        let (b, b_tail) = b[..length].as_chunks::<{ 4 * S::LANES }>();
        let mut sums = [s.splat(0.0); 4];
        for (a, b) in a.iter().zip(b) {
            for (index, sum) in sums.iter_mut().enumerate() {
                let at = index * S::LANES;
                *sum = s.mul_add(s.read(&a[at..]), s.read(&b[at..]), *sum);
            }
        }
        let mut sum = s.add(s.add(sums[0], sums[1]), s.add(sums[2], sums[3]));
        for (a, b) in a_tail.chunks(S::LANES).zip(b_tail.chunks(S::LANES)) {
            sum = s.mul_add(s.read(a), s.read(b), sum);
        }
        s.sum(sum)
    })
}

/// `target = own * target + weight * values`.
fn blend(target: &mut [f32], own: f32, weight: f32, values: &[f32]) {
    if NO_FPU {
        return no_fpu::blend(target, own, weight, values);
    }
    #[cfg(cortex_m_dsp)]
    super::cortex_m::float::blend(target, own, weight, values);
    #[cfg(not(cortex_m_dsp))]
    with_simd!(|s: S| {
        let length = target.len().min(values.len());
        let (target, target_tail) = target[..length].as_chunks_mut::<{ S::LANES }>();
        let (values, values_tail) = values[..length].as_chunks::<{ S::LANES }>();
        let own = s.splat(own);
        let weight = s.splat(weight);
        for (target, values) in target.iter_mut().zip(values) {
            let kept = s.mul(own, s.read(target));
            s.write(target, s.mul_add(weight, s.read(values), kept));
        }
        if !target_tail.is_empty() {
            let kept = s.mul(own, s.read(target_tail));
            s.write(target_tail, s.mul_add(weight, s.read(values_tail), kept));
        }
    });
}

/// The square root, which every target rounds alike.
pub fn sqrt(value: f32) -> f32 {
    #[cfg(cortex_m_dsp)]
    return super::cortex_m::float::sqrt(value);
    #[cfg(not(cortex_m_dsp))]
    libm::sqrtf(value)
}

/// `sum += weight * values`.
pub fn add_scaled(sum: &mut [f32], weight: f32, values: &[f32]) {
    blend(sum, 1.0, weight, values);
}

/// `part = (whole - part) * scale`.
pub(crate) fn scaled_difference(whole: &[f32], part: &mut [f32], scale: f32) {
    blend(part, -scale, scale, whole);
}

/// `vector *= factor`.
pub fn scale(vector: &mut [f32], factor: f32) {
    if NO_FPU {
        return no_fpu::scale(vector, factor);
    }
    #[cfg(cortex_m_dsp)]
    let vector = super::cortex_m::float::scale_eights(vector, factor);
    for value in vector {
        *value *= factor;
    }
}

/// Scales `vector` to unit length and returns the length it had. A zero vector stays zero.
pub fn normalise(vector: &mut [f32]) -> f32 {
    let length = sqrt(dot(vector, vector));
    if length > 0.0 {
        scale(vector, length.recip());
    }
    length
}
