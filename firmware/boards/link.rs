//! Every board's build script: links with the `memory.x` in the board's folder.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=memory.x");
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    // cortex-m-rt's script includes `memory.x` itself.
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "riscv32") {
        println!("cargo::rustc-link-arg=-Tmemory.x");
    }
    for argument in ["-Tlink.x", "-Tdefmt.x", "--nmagic"] {
        println!("cargo::rustc-link-arg={argument}");
    }
}
