//! A table of rows in one of four encodings, read in place.

use half::f16;

use crate::limits;

/// Bytes before the rows, so that they start on a cache line.
const HEADER_BYTES: usize = 64;

/// Zero bytes at the end, so that a kernel may load a whole register from the last row's tail.
const PADDING_BYTES: usize = 64;

/// A four-bit level `k` stands for `k - I4_MIDDLE`, so that all sixteen are used symmetrically.
pub(crate) const I4_MIDDLE: f32 = 7.5;

/// A row's scale, which is stored as the top half of an `f32`.
#[inline(always)]
pub(crate) fn scale_of(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// How a table stores its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
// A table then has no padding, which a chip would copy byte by byte.
#[repr(u32)]
pub enum Encoding {
    /// Single precision.
    #[default]
    F32,
    /// Half precision.
    F16,
    /// Signed bytes, with a scale for each row.
    I8,
    /// Sixteen levels, with a scale for each row.
    I4,
}

impl Encoding {
    /// Every encoding, widest first.
    pub const ALL: &[Self] = &[Self::F32, Self::F16, Self::I8, Self::I4];

    /// Bits for each value: each encoding has half of the one before.
    pub const fn bits(self) -> usize {
        32 >> self as u32
    }

    /// The name that reports show.
    pub const fn name(self) -> &'static str {
        ["f32", "f16", "i8", "i4"][self as usize]
    }

    pub(crate) const fn is_scaled(self) -> bool {
        matches!(self, Self::I8 | Self::I4)
    }

    /// Bytes from one row to the next: rows start on four-byte boundaries.
    const fn stride(self, dimensions: usize) -> usize {
        (dimensions * self.bits()).div_ceil(32) * 4
    }

    /// The size of a table of this shape.
    pub const fn table_bytes(self, rows: usize, dimensions: usize) -> u64 {
        let row = self.stride(dimensions) + if self.is_scaled() { 2 } else { 0 };
        (HEADER_BYTES + PADDING_BYTES) as u64 + rows as u64 * row as u64
    }

    /// Writes the rows in `values` as a table into `bytes`, which are zero and of `table_bytes`.
    pub fn write_table(self, values: &[f32], dimensions: usize, bytes: &mut [u8]) {
        self.write_rows(values, 0, [values.len() / dimensions, dimensions], bytes);
    }

    /// [`Encoding::write_table`] for only some rows, from `first` on, of a table of this shape.
    pub fn write_rows(self, values: &[f32], first: usize, shape: [usize; 2], bytes: &mut [u8]) {
        let [rows, dimensions] = shape;
        let (header, body) = bytes.split_at_mut(HEADER_BYTES);
        for (place, field) in header.chunks_exact_mut(4).zip([self.bits(), rows, dimensions]) {
            place.copy_from_slice(&(field as u32).to_le_bytes());
        }
        let (codes, scales) = body.split_at_mut(rows * self.stride(dimensions));
        let codes = codes.chunks_exact_mut(self.stride(dimensions)).enumerate().skip(first);
        for (values, (row, codes)) in values.chunks_exact(dimensions).zip(codes) {
            if let Some(scale) = self.encode_row(values, codes) {
                scales[2 * row..2 * row + 2].copy_from_slice(&scale.to_le_bytes());
            }
        }
    }

    fn encode_row(self, values: &[f32], codes: &mut [u8]) -> Option<u16> {
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        match self {
            Self::F32 => codes.copy_from_slice(bytemuck::cast_slice(values)),
            Self::F16 => {
                let limit = f16::MAX.to_f32();
                for (code, value) in codes.chunks_exact_mut(2).zip(values) {
                    code.copy_from_slice(&f16::from_f32(value.clamp(-limit, limit)).to_le_bytes());
                }
            }
            Self::I8 => {
                let scale = scale_at_least(largest / 127.0);
                for (code, value) in codes.iter_mut().zip(values) {
                    *code = libm::roundf(value / scale_of(scale)) as i8 as u8;
                }
                return Some(scale);
            }
            Self::I4 => {
                let scale = best_i4_scale(values, largest);
                for (at, &value) in values.iter().enumerate() {
                    codes[at / 2] |= i4_level(value, scale_of(scale)) << (at % 2 * 4);
                }
                return Some(scale);
            }
        }
        None
    }
}

fn scale_at_least(scale: f32) -> u16 {
    scale.to_bits().div_ceil(1 << 16) as u16
}

pub(crate) fn i4_level(value: f32, scale: f32) -> u8 {
    ((value / scale + I4_MIDDLE + 0.5) as u8).min(15)
}

/// With so few levels it pays to clip the largest values, so a range of scales is tried.
fn best_i4_scale(values: &[f32], largest: f32) -> u16 {
    let error = |scale: f32| -> f32 {
        let miss = |&value| (f32::from(i4_level(value, scale)) - I4_MIDDLE) * scale - value;
        values.iter().map(miss).map(|miss| miss * miss).sum()
    };
    let scales = (10..=20).map(|step| scale_at_least(largest / I4_MIDDLE * step as f32 / 20.0));
    let scored = scales.map(|scale| (error(scale_of(scale)), scale));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, scale)| scale)
}

/// Rows of equal length. In a space, row `i` belongs to word `i`; a table may stop early.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    encoding: Encoding,
    rows: usize,
    dimensions: usize,
    stride: usize,
    /// The rows and all that follows them, padding included. The kernels' safety rests on that.
    codes: &'a [u8],
    scales: &'a [u16],
}

impl<'a> Table<'a> {
    /// Checks a table's shape against its bytes.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (header, codes) = bytes.split_at_checked(HEADER_BYTES)?;
        let header: &[u32] = bytemuck::try_cast_slice(header).ok()?;
        let &[bits, rows, dimensions] = header.first_chunk()?;
        let (rows, dimensions) = (rows as usize, dimensions as usize);
        let encoding = *Encoding::ALL.iter().find(|encoding| encoding.bits() == bits as usize)?;
        let fits = (1..=limits::DIMENSIONS).contains(&dimensions)
            && rows > 0
            && encoding.table_bytes(rows, dimensions) == bytes.len() as u64;
        let stride = fits.then(|| encoding.stride(dimensions))?;
        let scales = codes.get(rows * stride..codes.len() - PADDING_BYTES)?;
        let scales = bytemuck::try_cast_slice(scales).ok()?;
        Some(Self { encoding, rows, dimensions, stride, codes, scales })
    }

    /// How the values are stored.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The length of a row.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub(crate) fn row_start(&self, row: usize) -> *const u8 {
        self.codes.as_ptr().wrapping_add(row * self.stride)
    }

    /// The scales of the rows from `first`. A table of floats has none.
    #[inline(always)]
    pub(crate) fn scales_from(&self, first: usize) -> &'a [u16] {
        self.scales.get(first..).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn scale(&self, row: usize) -> f32 {
        self.scales.get(row).map_or(1.0, |&bits| scale_of(bits))
    }
}
