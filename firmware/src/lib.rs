//! wug on a microcontroller: a [`Service`] that learns words sent over a serial line, and keeps
//! them in flash through any power cut.
//!
//! It needs neither `std`, a heap nor an executor. A board supplies a space, a range of NOR flash
//! and [`Memory`], then passes on the bytes that it receives.
//!
//! ```
//! use embedded_storage::nor_flash::NorFlash;
//! use wug_firmware::{Error, Memory, Service};
//!
//! fn serve(
//!     space: &'static [u8], // from `include_space!`
//!     flash: impl NorFlash,
//!     // Request bytes, request words, floats, Nonce2Vec's rows, learned words.
//!     memory: &'static mut Memory<2048, 128, 7168, 48, 160>,
//!     mut read: impl FnMut() -> u8,
//!     mut write: impl FnMut(&[u8]),
//! ) -> Result<(), Error> {
//!     let mut service = Service::new(space, flash, 0xE_0000..0x10_0000, memory)?;
//!     loop {
//!         service.receive(&[read()], &mut write);
//!     }
//! }
//! ```
#![no_std]

#[cfg(test)]
extern crate std;

/// Logs through defmt, if that feature is on.
macro_rules! log {
    ($level:ident, $($message:tt)*) => {{
        #[cfg(feature = "defmt")]
        defmt::$level!($($message)*);
    }};
}

mod error;
mod lexicon;
pub mod limits;
// The bytes on the wire are promised, in docs/firmware.md. These types serve wug's own crates.
#[doc(hidden)]
pub mod protocol;
mod service;
mod terminal;
mod text;

pub use error::Error;
pub use service::{Gauges, Memory, Service};

/// Whether the `wug` method is built. Behind a constant that is false, what only that method needs is
/// left out of the program.
const HAS_NETWORK: bool = wug_core::internal::HAS_NETWORK;

/// The bytes of the space in a file, aligned so that they can be read in place.
#[macro_export]
macro_rules! include_space {
    ($path:expr) => {{
        #[repr(C, align(4))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static SPACE: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        // Otherwise the compiler spends its time on folding a megabyte of constants.
        ::core::hint::black_box(&SPACE.0)
    }};
}
