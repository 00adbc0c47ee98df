//! The public kernels against plain `f64` arithmetic. A host runs these on each of its instruction
//! sets, and `firmware/boards/kernel-check` on a Cortex-M, so they need no allocator.

use crate::kernel::{BLOCK_ROWS, Queries, add_rows_in, add_scaled, dot, scale, softmax};
use crate::{Arithmetic, Encoding, Random, Table};

pub const ALL: [fn(); 6] = [
    encodings_keep_values_to_their_precision,
    half_precision_widens_as_in_software,
    slice_kernels_match_f64,
    the_softmax_matches_f64,
    scans_match_f64_for_any_number_of_queries,
    row_sums_match_f64_and_stop_at_the_table_end,
];

pub const DIMENSIONS: [usize; 12] = [1, 3, 8, 17, 48, 64, 100, 113, 128, 129, 200, 301];
const LONGEST: usize = 1030;

/// More than a block, and more than the rows whose weights are rounded together.
pub const ROWS: usize = BLOCK_ROWS + 71;

/// A host needs enough for several tiles of each width.
const MOST_QUERIES: usize = if BLOCK_ROWS > 32 { 25 } else { 3 };

const ARITHMETICS: [Arithmetic; 3] = [Arithmetic::Float, Arithmetic::Integer, Arithmetic::Quickest];

/// Values within one, which `seed` names. They are a unit times 16-bit levels, the largest among
/// them in every group. So rounding loses nothing, and integers can be held to the floats' tolerance.
pub fn values(seed: usize) -> [f32; LONGEST] {
    let random = &mut Random::new(seed as u64);
    let mut level =
        |at| if at % 64 == 0 { 32_767.0 } else { random.below(65_535) as f32 - 32_767.0 };
    core::array::from_fn(|at| level(at) * 3e-5)
}

#[track_caller]
pub fn assert_near(found: f32, expected: f64, tolerance: f64) {
    assert!((f64::from(found) - expected).abs() <= tolerance, "{found} is not {expected}");
}

/// A table, and its values as the format's definition decodes them.
pub struct Sample {
    words: [u32; 100_000],
    encoding: Encoding,
    rows: usize,
    dimensions: usize,
}

impl Sample {
    /// Each row holds the [`values`] of its number.
    // Not inlined, or each caller's stack would hold a second copy.
    #[inline(never)]
    pub fn new(encoding: Encoding, rows: usize, dimensions: usize) -> Self {
        let mut sample = Self { words: [0; _], encoding, rows, dimensions };
        (0..rows).for_each(|row| sample.write(row, &values(row)[1..=dimensions]));
        sample
    }

    fn write(&mut self, row: usize, values: &[f32]) {
        let bytes = bytemuck::cast_slice_mut(&mut self.words);
        self.encoding.write_rows(values, row, [self.rows, self.dimensions], bytes);
    }

    pub fn table(&self) -> Table<'_> {
        let length = self.encoding.table_bytes(self.rows, self.dimensions) as usize;
        Table::parse(&bytemuck::cast_slice(&self.words)[..length]).unwrap()
    }

    /// Where a row starts, in words. The scales start where a row past the last would.
    fn start(&self, row: usize) -> usize {
        16 + row * (self.dimensions * self.encoding.bits()).div_ceil(32)
    }

    fn scale(&self, row: usize) -> f32 {
        let bits = self.words[self.start(self.rows) + row / 2] >> (row % 2 * 16) << 16;
        if self.encoding.bits() > 8 { 1.0 } else { f32::from_bits(bits) }
    }

    pub fn value(&self, row: usize, at: usize) -> f64 {
        let bit = at * self.encoding.bits();
        let bits = self.words[self.start(row) + bit / 32] >> (bit % 32);
        let unscaled = match self.encoding.bits() {
            32 => f32::from_bits(bits),
            16 => half::f16::from_bits(bits as u16).to_f32(),
            8 => f32::from(bits as i8),
            _ => (bits & 15) as f32 - 7.5,
        };
        (unscaled * self.scale(row)).into()
    }

    pub fn product(&self, row: usize, vector: &[f32]) -> f64 {
        (0..self.dimensions).map(|at| self.value(row, at) * f64::from(vector[at])).sum()
    }
}

/// Gives `check` a table of each encoding and width, the vector for each number, and a tolerance.
fn for_each_sample(check: impl Fn(&Sample, fn(usize) -> [f32; LONGEST], f64)) {
    for &encoding in Encoding::ALL {
        for dimensions in DIMENSIONS {
            check(&Sample::new(encoding, ROWS, dimensions), |number| values(ROWS + number), 1e-5);
        }
    }
    // The largest codes against the largest levels, where a sum would overflow if it could.
    for (encoding, codes) in [(Encoding::I8, 0x8080_8080), (Encoding::I4, u32::MAX)] {
        let mut sample = Sample::new(encoding, ROWS, 301);
        let rows = sample.start(0)..sample.start(ROWS);
        sample.words[rows].fill(codes);
        check(&sample, |_| [1.0; _], 1e-3);
    }
}

fn encodings_keep_values_to_their_precision() {
    for (&encoding, tolerance) in Encoding::ALL.iter().zip([0.0, 5e-4, 4e-3, 0.2]) {
        for dimensions in DIMENSIONS {
            let sample = Sample::new(encoding, 20, dimensions);
            for row in 0..20 {
                let read = &mut [f32::NAN; LONGEST][..dimensions];
                sample.table().read(row as u32, read);
                for (at, &source) in values(row)[1..=dimensions].iter().enumerate() {
                    assert_near(read[at], sample.value(row, at), 0.0);
                    assert_near(source, sample.value(row, at), tolerance);
                }
            }
        }
    }
}

fn half_precision_widens_as_in_software() {
    let mut sample = Sample::new(Encoding::F16, 1, 256);
    for high in 0..=255 {
        let values: [f32; 256] = core::array::from_fn(|low| {
            let value = half::f16::from_le_bytes([low as u8, high]);
            if value.is_finite() { value.to_f32() } else { 0.0 }
        });
        let mut read = [0.0; 256];
        sample.write(0, &values);
        sample.table().read(0, &mut read);
        assert_eq!(read, values);
    }
}

fn slice_kernels_match_f64() {
    let [a, b] = [values(1), values(2)];
    for length in 0..140 {
        let product = (0..length).map(|at| f64::from(a[at]) * f64::from(b[at])).sum();
        assert_near(dot(&a[..length], &b), product, 1e-5);
        let mut sum = a;
        scale(&mut sum[..length], 0.5);
        add_scaled(&mut sum, -2.0, &b[..length]);
        let expected = |at: usize| if at < length { 0.5 * a[at] - 2.0 * b[at] } else { a[at] };
        assert!((0..160).all(|at| sum[at] == expected(at)));
    }
}

fn the_softmax_matches_f64() {
    for length in 1..70 {
        let reach = [0.0, 1.0, 20.0, 200.0][length % 4];
        let logits = values(length).map(|value| reach * value);
        let mut found = logits;
        softmax(&mut found[1..=length]);
        let weight = |at: usize| libm::exp(logits[at].into());
        let mass: f64 = (1..=length).map(weight).sum();
        for (at, &found) in (1..).zip(&found[1..=length]) {
            assert_near(found, weight(at) / mass, 1e-5 * weight(at) / mass + 1e-20);
        }
    }
}

/// Scores every row against `count` queries that `set` makes, and visits each query, row and score.
pub fn scan(
    table: Table<'_>,
    arithmetic: Arithmetic,
    count: usize,
    set: impl Fn(&mut Queries<'_>),
    mut visit: impl FnMut(usize, usize, f32),
) {
    let storage = &mut [f32::NAN; (MOST_QUERIES + 4) * LONGEST];
    let scores = &mut [f32::NAN; 2 * MOST_QUERIES * BLOCK_ROWS][..count * BLOCK_ROWS];
    let mut queries = Queries::new(table, count, arithmetic, &mut &mut storage[..]).unwrap();
    set(&mut queries);
    for first in (0..table.rows()).step_by(BLOCK_ROWS) {
        let rows = queries.score(first, scores);
        assert_eq!(rows, BLOCK_ROWS.min(table.rows() - first));
        for (query, scores) in scores.chunks(BLOCK_ROWS).enumerate() {
            (0..rows).for_each(|at| visit(query, first + at, scores[at]));
        }
    }
}

fn scans_match_f64_for_any_number_of_queries() {
    for_each_sample(|sample, vector, tolerance| {
        let vectors: [_; MOST_QUERIES] = core::array::from_fn(vector);
        let set =
            |all: &mut Queries<'_>| (0..MOST_QUERIES).for_each(|at| all.set(at, &vectors[at]));
        let expected: [[f64; ROWS]; _] =
            vectors.map(|vector| core::array::from_fn(|row| sample.product(row, &vector)));
        for arithmetic in ARITHMETICS {
            // Integers give a query the same scores in any company.
            let is_exact = arithmetic == Arithmetic::Integer && sample.encoding.bits() <= 8;
            let mut alone = [None; ROWS];
            for count in (1..MOST_QUERIES.min(14)).chain([MOST_QUERIES]) {
                scan(sample.table(), arithmetic, count, set, |query, row, score| {
                    assert_near(score, expected[query][row], 3.0 * tolerance);
                    assert!(!is_exact || query > 0 || score == *alone[row].get_or_insert(score));
                });
            }
        }
    });
}

fn row_sums_match_f64_and_stop_at_the_table_end() {
    for_each_sample(|sample, vector, tolerance| {
        let start = vector(0);
        let parts = [(3, 0), (3, 1), (1, 4), (0, 21), (3, 64), (ROWS - 37, 45), (3, ROWS)];
        for (first, count) in parts {
            // It is a weight times its row's scale that is rounded.
            let rows = first..ROWS.min(first + count);
            let mut weights = vector(1);
            for (weight, row) in weights.iter_mut().zip(rows.clone()) {
                *weight *= sample.scale(0) / sample.scale(row);
            }
            let mut sums = [start; 3];
            for (sum, arithmetic) in sums.iter_mut().zip(ARITHMETICS) {
                add_rows_in(arithmetic, &sample.table(), first, &weights[..count], sum);
            }
            for at in 0..sample.dimensions + 4 {
                let term = |row| sample.value(row, at) * f64::from(weights[row - first]);
                let added = if at < sample.dimensions { rows.clone().map(term).sum() } else { 0.0 };
                let expected = f64::from(start[at]) + added;
                let tolerance = tolerance * (1 + count / 64) as f64;
                sums.iter().for_each(|sum| assert_near(sum[at], expected, tolerance));
            }
        }
    });
}
