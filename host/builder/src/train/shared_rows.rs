//! The tables that every thread trains at once: the one place where wug has a data race.
//!
//! Threads read and write the same rows without locks, as word2vec's do ("Hogwild!", Niu et al.
//! 2011). Rust's memory model leaves that undefined. Relaxed atomics would define it, but Rust has
//! none as wide as a vector register, and training is several times slower without those.
//!
//! So the race is confined to [`Row::load`] and [`Row::store`], and kept where a compiler has no
//! way to turn it into anything but a stale value or a lost update, which are only a little noise:
//!
//! - No reference to the memory exists while threads train, so nothing claims that it is unshared.
//! - Every bit pattern is an `f32`, and a processor never tears an aligned one.
//! - What is loaded goes only into arithmetic, never into an index, a length or a pointer.
//!
//! With one thread there is no race.
#![allow(unsafe_code)]

use std::io;
use std::marker::PhantomData;

use memmap2::{MmapMut, MmapRaw};
use wug_core::kernel::Simd;

/// Floats in a cache line. Rows are padded to whole lines with zeros, which stay zero.
pub(super) const LINE: usize = 16;

/// Rows of floats that every thread reads and writes.
pub(super) struct SharedRows {
    memory: MmapRaw,
    rows: usize,
    /// The floats in a row, with its padding: a whole number of registers.
    pub width: usize,
}

impl SharedRows {
    pub fn new(rows: usize, dimensions: usize, mut value: impl FnMut() -> f32) -> io::Result<Self> {
        let width = dimensions.next_multiple_of(LINE);
        let mut memory = MmapMut::map_anon(rows * width * size_of::<f32>())?;
        // Rows are met at random, so small pages would miss the TLB on most. It is only advice.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        for row in bytemuck::cast_slice_mut::<u8, f32>(&mut memory).chunks_exact_mut(width) {
            row[..dimensions].fill_with(&mut value);
        }
        Ok(Self { memory: memory.into(), rows, width })
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> Row<'_> {
        assert!((row as usize) < self.rows);
        let start = self.memory.as_mut_ptr().cast::<f32>().wrapping_add(row as usize * self.width);
        Row { start, memory: PhantomData }
    }

    /// The rows without their padding, end to end.
    pub fn into_values(self, dimensions: usize) -> Vec<f32> {
        // SAFETY: the mapping holds this many floats, and owning it means that no thread writes.
        let all = unsafe { std::slice::from_raw_parts(self.row(0).start, self.rows * self.width) };
        all.chunks_exact(self.width).map(|row| &row[..dimensions]).collect::<Vec<_>>().concat()
    }
}

/// A row that other threads may be changing.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    start: *mut f32,
    memory: PhantomData<&'a SharedRows>,
}

impl<'a> Row<'a> {
    /// A thread's own floats, to be treated as one more row.
    #[inline(always)]
    pub fn own(values: &'a mut [f32]) -> Self {
        Self { start: values.as_mut_ptr(), memory: PhantomData }
    }

    /// # Safety
    /// The row must hold a whole register from `column`.
    #[inline(always)]
    pub unsafe fn load<S: Simd>(self, _: S, column: usize) -> S::V {
        // SAFETY: the caller keeps it within the row. For the race, see the top of this file.
        unsafe { self.start.add(column).cast::<S::V>().read_unaligned() }
    }

    /// # Safety
    /// The row must hold a whole register from `column`.
    #[inline(always)]
    pub unsafe fn store<S: Simd>(self, _: S, column: usize, values: S::V) {
        // SAFETY: the caller keeps it within the row. For the race, see the top of this file.
        unsafe { self.start.add(column).cast::<S::V>().write_unaligned(values) }
    }

    #[inline(always)]
    pub fn prefetch<S: Simd>(self, s: S, column: usize) {
        s.prefetch(self.start.wrapping_add(column).cast());
    }
}
