//! wug's built-in English space. `wug_runtime::Space::built_in` opens it.
#![no_std]

#[repr(C, align(64))]
struct Aligned<Bytes: ?Sized>(Bytes);

static ALIGNED: &Aligned<[u8]> = &Aligned(*include_bytes!("english.wug"));

/// The bytes of `english.wug`, aligned so that `wug_core::Space::open` reads them in place.
pub static SPACE: &[u8] = &ALIGNED.0;
