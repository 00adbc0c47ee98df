//! wug for C: the caller's memory, status codes and no allocation.
//!
//! `include/wug.h` describes each function, type and constant.
#![cfg_attr(target_os = "none", no_std)]
// Every function asks the same of its pointers, and the header says it once.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod labels;
mod lesson;
mod lexicon;
mod pointers;
mod space;
mod status;

// No input is known to reach this. A trap leaves the choice to the firmware's fault handler.
#[cfg(target_os = "none")]
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        #[cfg(target_arch = "arm")]
        // SAFETY: the instruction only raises a fault.
        unsafe {
            core::arch::asm!("udf #0");
        }
        #[cfg(target_arch = "riscv32")]
        // SAFETY: the instruction only raises a fault.
        unsafe {
            core::arch::asm!("unimp");
        }
    }
}
