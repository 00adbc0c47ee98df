//! What the boards that QEMU emulates share: flash in a file, a stack gauge, logs and panics.
#![no_std]

#[cfg(target_abi = "eabihf")]
#[path = "../../copying.rs"]
mod copying;
mod files;
mod stack;

use core::fmt::Write;

#[cfg(feature = "logs")]
use defmt_semihosting as _;
pub use files::FileFlash;
use semihosting::sys::arm_compat::sys_writec;
use wug_firmware::{Error, Memory, Method, Service};

/// The memory of the boards with 48 KiB of RAM.
pub type LargeMemory = Memory<2048, 128, 7168, 48, 160>;

/// A board's serial port and instruction counter.
pub trait Wiring {
    /// Sleeps until a byte arrives.
    fn read() -> u8;
    /// Sends a byte.
    fn write(byte: u8);
    /// A wrapping count, true under `-icount shift=0`.
    fn instructions() -> u32;
}

/// Serves for ever, with the lexicon in all of `flash`.
pub fn serve<
    Board: Wiring,
    const PAGE: usize,
    const B: usize,
    const T: usize,
    const N: usize,
    const O: usize,
    const W: usize,
>(
    _: Board,
    space: &[u8],
    flash: FileFlash<PAGE>,
    memory: &mut Memory<B, T, N, O, W>,
) -> ! {
    stack::paint();
    let pages = flash.range();
    let mut service = Service::new(space, flash, pages, memory);
    let service = service.as_mut().unwrap_or_else(|&mut error| stop_for(error));
    if let Some(method) = option_env!("WUG_METHOD").and_then(Method::from_name) {
        service.device().set_default_method(method);
    }
    service.measure_with(Board::instructions, stack::peak);
    let waits = files::Waits::open();
    loop {
        let byte = Board::read();
        let mut received = Some(Board::instructions());
        service.receive(&[byte], &mut |bytes| {
            if let Some(received) = received.take() {
                waits.note(Board::instructions().wrapping_sub(received));
            }
            bytes.iter().copied().for_each(Board::write);
        });
    }
}

/// A device register.
#[derive(Clone, Copy)]
pub struct Register<T>(*mut T);

impl<T> Register<T> {
    /// # Safety
    /// `address` must be a register of this width, and no access to it may change memory.
    pub const unsafe fn at(address: usize) -> Self {
        Self(address as *mut T)
    }

    /// Reads it.
    pub fn get(self) -> T {
        // SAFETY: promised to `at`.
        unsafe { self.0.read_volatile() }
    }

    /// Writes it.
    pub fn set(self, value: T) {
        // SAFETY: promised to `at`.
        unsafe { self.0.write_volatile(value) }
    }
}

/// Names a board's registers. The addresses must meet the terms of [`Register::at`].
#[macro_export]
macro_rules! registers {
    (unsafe { $($name:ident: $width:ty = $address:expr;)* }) => {$(
        // SAFETY: vouched for where the macro is used.
        const $name: $crate::Register<$width> = unsafe { $crate::Register::at($address) };
    )*};
}

/// QEMU's standard error.
struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        text.bytes().for_each(sys_writec);
        Ok(())
    }
}

/// Ends QEMU with the error's message.
pub fn stop_for(error: Error) -> ! {
    error.describe(&mut |c| sys_writec(c as u8));
    stop("")
}

/// Ends QEMU with a line on its standard error.
fn stop(cause: &str) -> ! {
    cause.bytes().chain(*b"\n").for_each(sys_writec);
    semihosting::process::exit(1)
}

// Messages and their places take 7 KiB of flash, so they are left out unless asked for.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    if cfg!(feature = "panic-messages") {
        let _ = writeln!(Console, "{info}");
    }
    stop("the firmware panicked")
}
