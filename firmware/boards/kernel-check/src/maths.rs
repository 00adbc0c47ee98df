//! The functions that learning calls, from each library that offers them.

use core::hint::black_box;

use micromath::F32Ext;
use semihosting::println;
use wug_core::kernel::{exp, sqrt};

use crate::count;

const POINTS: u32 = 2000;

/// The largest relative error that leaves CWI, a difference near 1e-4, two good digits.
const HARMLESS: f64 = 1e-6;

type Function = fn(f32) -> f32;

struct Result {
    instructions: f32,
    error: f64,
}

fn measure(function: Function, exact: fn(f64) -> f64, from: f32, to: f32) -> Result {
    let points = (1..=POINTS).map(|point| from + (to - from) * point as f32 / POINTS as f32);
    let cost = |function: Function| {
        count(|| points.clone().for_each(|x| _ = black_box(black_box(function)(x))))
    };
    let error = |x| (f64::from(function(x)) / exact(x.into()) - 1.0).abs();
    Result {
        instructions: (cost(function) - cost(|x| x)) / POINTS as f32,
        error: points.clone().map(error).fold(0.0, f64::max),
    }
}

pub fn micromath_has_nothing_both_harmless_and_cheaper() {
    let race = |name: &str, exact, from, to, [used, libm, micromath]: [Function; 3]| {
        let results = [used, libm, micromath].map(|function| measure(function, exact, from, to));
        for (source, result) in ["wug", "libm", "micromath"].into_iter().zip(&results) {
            let Result { instructions, error } = result;
            println!("  {:4}  {:9}  {:3.0}  {:.1e}", name, source, instructions, error);
        }
        let [used, _, micromath] = results;
        assert!(used.error <= HARMLESS);
        assert!(micromath.error > HARMLESS || micromath.instructions > used.instructions);
    };
    println!("instructions for each call, and the largest relative error");
    race("exp", libm::exp, -60.0, 0.0, [exp, libm::expf, F32Ext::exp]);
    race("ln", libm::log, 0.0, 0.999, [libm::logf, libm::logf, F32Ext::ln]);
    race("sqrt", libm::sqrt, 0.0, 400.0, [sqrt, libm::sqrtf, F32Ext::sqrt]);
}
