//! How each encoding's elements become registers.

use super::Simd;

pub(super) trait Codec {
    /// The size of an element.
    const BITS: usize;

    /// Loads `S::LANES` unscaled elements from `at`.
    ///
    /// # Safety
    /// `row` must start a row of a table in this encoding, and `at` be a multiple of `S::LANES`
    /// below its dimensions. A load may pass the row's end: a table is padded for that.
    unsafe fn load<S: Simd>(simd: S, row: *const u8, at: usize) -> S::V;
}

macro_rules! codec {
    ($name:ident, |$simd:ident, $row:ident, $at:ident| $load:expr) => {
        pub(super) struct $name;

        impl Codec for $name {
            const BITS: usize = crate::Encoding::$name.bits();

            #[inline(always)]
            unsafe fn load<S: Simd>($simd: S, $row: *const u8, $at: usize) -> S::V {
                // SAFETY: the load starts inside the row and ends inside the padded table.
                unsafe { $load }
            }
        }
    };
}

codec!(F32, |simd, row, at| simd.load(row.cast::<f32>().add(at)));
codec!(F16, |simd, row, at| simd.load_f16(row.cast::<u16>().add(at)));
codec!(I8, |simd, row, at| simd.load_i8(row.cast::<i8>().add(at)));
codec!(I4, |simd, row, at| simd.load_i4(row, at));

/// Evaluates `$body` with `$codec` naming the codec of `$encoding`.
macro_rules! with_codec {
    ($encoding:expr, $codec:ident => $body:expr) => {
        match $encoding {
            $crate::Encoding::F32 => with_codec!(@F32, $codec, $body),
            $crate::Encoding::F16 => with_codec!(@F16, $codec, $body),
            $crate::Encoding::I8 => with_codec!(@I8, $codec, $body),
            $crate::Encoding::I4 => with_codec!(@I4, $codec, $body),
        }
    };
    (@$name:ident, $codec:ident, $body:expr) => {{
        type $codec = $crate::kernel::codec::$name;
        $body
    }};
}
pub(super) use with_codec;
