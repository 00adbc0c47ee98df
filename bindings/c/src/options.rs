//! How to learn and search.

use core::ffi::c_char;

use wug_core::{Arithmetic, Cwi, Method};

use crate::memory::text;
use crate::status::{Refusal, Result, WUG_BAD_ARGUMENT, WUG_UNKNOWN_METHOD, require};

/// Keeps the method `wug` to context: no evidence from words spelled alike, and no inflection
/// taken for its base.
pub const WUG_NO_SPELLING: u32 = 1;
/// Removes the mean vector from the rows that a method sums.
pub const WUG_CENTER: u32 = 2;
/// Computes CWI to first order.
pub const WUG_FAST_CWI: u32 = 4;
/// Scans quantised tables in integers, which is much cheaper on a microcontroller.
pub const WUG_INTEGER: u32 = 8;
/// Leaves a lexicon as it is.
pub const WUG_DRY_RUN: u32 = 16;

/// How to learn. All zeros, or a null pointer in its place, gives the space's best method.
#[repr(C)]
pub struct Options {
    /// A name that `wug learn --method` takes, or null.
    pub method: *const c_char,
    /// Any of `WUG_NO_SPELLING`, `WUG_CENTER`, `WUG_FAST_CWI` and `WUG_INTEGER`. A lexicon always
    /// works in integers, and also takes `WUG_DRY_RUN`.
    pub flags: u32,
    /// Seeds the methods that draw at random.
    pub seed: u32,
}

/// The method of this name, or none if it is null.
///
/// # Safety
/// `name` is as for [`text`].
pub unsafe fn method_named(name: *const c_char) -> Result<Option<Method>> {
    if name.is_null() {
        return Ok(None);
    }
    // SAFETY: the caller's promise.
    let method = Method::from_name(unsafe { text(name) }?);
    // Their stop list is the host's.
    let method = method.filter(|method| !matches!(method, Method::Additive | Method::Isf));
    method.map(Some).ok_or(Refusal(WUG_UNKNOWN_METHOD))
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
