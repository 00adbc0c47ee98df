//! How to learn and search.

use core::ffi::c_char;

use wug_core::{Arithmetic, Cwi, Method};

use crate::status::{Result, WUG_BAD_ARGUMENT, require};

/// Keeps the method `wug` to context, without evidence from words spelled alike.
pub const WUG_NO_SPELLING: u32 = 1;
/// Removes the mean vector from the rows that a method sums.
pub const WUG_CENTER: u32 = 2;
/// Computes CWI to first order.
pub const WUG_FAST_CWI: u32 = 4;
/// Scans quantised tables in integers, which is much cheaper on a microcontroller.
pub const WUG_INTEGER: u32 = 8;

/// How to learn. All zeros, or a null pointer in its place, gives the space's best method.
#[repr(C)]
pub struct Options {
    /// A name that `wug learn --method` takes, or null.
    pub method: *const c_char,
    /// Any of `WUG_NO_SPELLING`, `WUG_CENTER`, `WUG_FAST_CWI` and `WUG_INTEGER`.
    pub flags: u32,
    /// Seeds the methods that draw at random.
    pub seed: u32,
}

pub fn with_flags(method: Method, flags: u32) -> Result<wug_core::Options> {
    require(flags < 2 * WUG_INTEGER, WUG_BAD_ARGUMENT)?;
    let has = |flag: u32| flags & flag != 0;

    let mut options = wug_core::Options::new(method);
    options.spelling = !has(WUG_NO_SPELLING);
    options.center = has(WUG_CENTER);
    options.cwi = if has(WUG_FAST_CWI) { Cwi::Fast } else { Cwi::Exact };
    options.arithmetic = if has(WUG_INTEGER) { Arithmetic::Integer } else { Arithmetic::Float };
    Ok(options)
}
