//! The parts that both networks are made of.

use crate::space::format::Tag;
use crate::{Error, Space, Table};

/// The table with this tag, which must have the rows and columns that are given.
pub(super) fn shaped_table<'a>(
    space: &Space<'a>,
    tag: Tag,
    rows: Option<usize>,
    columns: Option<usize>,
) -> Result<Table<'a>, Error> {
    let fits = |table: &Table<'_>| {
        rows.is_none_or(|rows| rows == table.rows())
            && columns.is_none_or(|columns| columns == table.dimensions())
    };
    space.tagged_table(tag).filter(fits).ok_or(Error::Damaged(tag))
}

/// Takes `length` floats from the front of `scratch`.
pub(crate) fn take<'s>(scratch: &mut &'s mut [f32], length: usize) -> Result<&'s mut [f32], Error> {
    scratch.split_off_mut(..length).ok_or(Error::Scratch)
}

fn rectified(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// Rectifies a layer. Its last unit is always one, which gives the next layer its biases.
pub fn activate(units: &mut [f32]) {
    units.iter_mut().for_each(|unit| *unit = rectified(*unit));
    if let Some(last) = units.last_mut() {
        *last = 1.0;
    }
}

/// Activates a residual layer: the rectified `units`, on top of the layer `below`.
pub fn activate_residual(units: &mut [f32], below: &[f32]) {
    units.iter_mut().zip(below).for_each(|(unit, below)| *unit = rectified(*unit) + below);
    activate(units);
}
