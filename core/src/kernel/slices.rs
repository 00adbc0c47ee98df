//! Kernels over plain `f32` slices. Where lengths differ, the shorter one counts.

#[cfg(cortex_m_dsp)]
pub use super::cortex_m::float::{blend, dot, sqrt};
use super::{LINE, NO_FPU, no_fpu};
#[cfg(not(cortex_m_dsp))]
use crate::{kernel::Simd, with_simd};

/// The dot product of `a` and `b`.
#[cfg(not(cortex_m_dsp))]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    if NO_FPU {
        return no_fpu::dot(a, b);
    }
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
#[cfg(not(cortex_m_dsp))]
pub fn blend(target: &mut [f32], own: f32, weight: f32, values: &[f32]) {
    if NO_FPU {
        return no_fpu::blend(target, own, weight, values);
    }
    with_simd!(|s: S| {
        let length = target.len().min(values.len());
        let (target, target_tail) = target[..length].as_chunks_mut::<{ S::LANES }>();
        let (values, values_tail) = values[..length].as_chunks::<{ S::LANES }>();
        let (own, weight) = (s.splat(own), s.splat(weight));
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
#[cfg(not(cortex_m_dsp))]
pub fn sqrt(value: f32) -> f32 {
    libm::sqrtf(value)
}

/// `sum += weight * values`.
pub fn add_scaled(sum: &mut [f32], weight: f32, values: &[f32]) {
    blend(sum, 1.0, weight, values);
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

/// `floats` from their first cache line on. A register that straddles two is much slower to store.
#[inline(always)]
pub fn on_a_line(floats: &mut [f32]) -> &mut [f32] {
    let start = floats.as_ptr().align_offset(LINE * size_of::<f32>());
    floats.get_mut(start..).unwrap_or_default()
}
