//! Dot products in integers, for chips without a floating-point unit.

use crate::{Encoding, Table};

/// Rounds `vector` to `levels` and returns what one level is worth.
pub(super) fn quantise(vector: &[f32], levels: &mut [i16]) -> f32 {
    // The widest range whose dot product with any row stays inside an `i32`.
    let range = (i32::MAX as usize / 128 / vector.len().max(1)).min(i16::MAX as usize) as f32;
    let largest = vector.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let to_levels = if largest > 0.0 { range / largest } else { 0.0 };
    levels.fill(0);
    for (level, value) in levels.iter_mut().zip(vector) {
        *level = (value * to_levels + 0.5f32.copysign(*value)) as i16;
    }
    largest / range
}

/// `scores[i] = table[first + i] · levels * unit`, for an i8 or four-bit table.
pub(super) fn dots(table: &Table<'_>, first: usize, levels: &[i16], unit: f32, scores: &mut [f32]) {
    for (row, score) in (first..table.rows()).zip(scores) {
        let codes = table.row_codes(row);
        let sum = match table.encoding() {
            Encoding::I4 => doubled_dot_i4(codes, levels) as f32 * 0.5,
            _ => dot_i8(codes, levels) as f32,
        };
        *score = sum * (unit * table.scale(row));
    }
}

fn dot_i8(codes: &[u8], levels: &[i16]) -> i32 {
    codes.iter().zip(levels).map(|(&code, &level)| i32::from(code as i8) * i32::from(level)).sum()
}

/// Twice the dot product, since four-bit values lie halfway between integers.
fn doubled_dot_i4(codes: &[u8], levels: &[i16]) -> i32 {
    let term = |code: u8, level: i16| (2 * i32::from(code) - 15) * i32::from(level);
    let pairs = codes.iter().zip(levels.as_chunks::<2>().0);
    pairs.map(|(pair, [low, high])| term(pair & 15, *low) + term(pair >> 4, *high)).sum()
}
