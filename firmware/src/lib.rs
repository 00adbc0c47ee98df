//! wug on a microcontroller: a [`Device`] that learns words, is taught them, acts on them, and keeps
//! them in flash through any power cut.
//!
//! It needs neither `std`, a heap nor an executor. A board supplies a space, a range of NOR flash
//! and [`Memory`]. An application then calls the device itself, or a [`Service`] answers for it on a
//! serial line:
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

mod device;
mod error;
mod lexicon;
pub mod limits;
pub mod protocol;
mod service;
mod terminal;
mod text;

#[cfg(feature = "labels")]
pub use device::Choice;
pub use device::{Buffers, Device, Learned, Listener, Memory, Word, floats_needed};
pub use error::Error;
pub use lexicon::{Geometry, RecordBuffer, Slot, Storage};
pub use protocol::{Among, Question, Settings, WhenFull};
pub use service::Service;
pub use wug_core::{Finding, Guess, Method, NoLabel, Space, Task, Token};

type Result<T, E = Error> = core::result::Result<T, E>;

// Behind a constant that is false, what only a feature needs is left out of the program.
const INFLECTIONS: bool = cfg!(feature = "inflections");
const TEACHING: bool = cfg!(feature = "teaching");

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
