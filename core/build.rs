//! Finds the Cortex-M targets that have both the DSP extension and an FPU, which stable Rust does
//! not show as `cfg(target_feature)`.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(cortex_m_dsp)");
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let has_both = match env::var("TARGET").unwrap_or_default().as_str() {
        "thumbv7em-none-eabihf" => true,
        // The extension is optional in Armv8-M, so the build must name a CPU that has it.
        "thumbv8m.main-none-eabihf" => flags.contains("target-cpu=cortex-m33"),
        _ => false,
    };
    if has_both {
        println!("cargo::rustc-cfg=cortex_m_dsp");
    }
}
