use core::hint::black_box;

use semihosting::println;
use wug_core::kernel::{
    BLOCK_ROWS, GroupLevels, IntegerKernels, Native, Portable, Queries, add_rows_in, add_scaled,
    dot, softmax,
};
use wug_core::{Arithmetic, Encoding, Random, Table};

use crate::{HELIUM, count};

const ROWS: usize = 16 * BLOCK_ROWS + 3;
const MOST_DIMENSIONS: usize = 200;

/// Room for a table of the largest shape.
type Storage = [u32; ROWS * MOST_DIMENSIONS + 64];

fn random_values<const N: usize>(random: &mut Random) -> [f32; N] {
    core::array::from_fn(|_| 2.0 * random.unit() - 1.0)
}

fn table<'s>(encoding: Encoding, values: &[f32], width: usize, into: &'s mut Storage) -> Table<'s> {
    into.fill(0);
    let length = encoding.table_bytes(values.len() / width, width) as usize;
    let bytes = &mut bytemuck::cast_slice_mut(into)[..length];
    encoding.write_table(values, width, bytes);
    Table::parse(bytes).unwrap()
}

/// Calls `visit(first_row, scores)` for each block of `table`.
fn scan(table: Table<'_>, query: &[f32], mode: Arithmetic, mut visit: impl FnMut(usize, &[f32])) {
    let mut storage = [0.0; MOST_DIMENSIONS];
    let mut scores = [0.0; BLOCK_ROWS];
    let mut queries = Queries::new(table, 1, mode, &mut &mut storage[..]).unwrap();
    queries.set(0, query);
    for first in (0..table.rows()).step_by(BLOCK_ROWS) {
        let rows = queries.score(first, &mut scores);
        visit(first, &scores[..rows]);
    }
}

pub fn integer_kernels_equal_the_portable_ones() {
    let random = &mut Random::new(1);
    for round in 0..50 {
        // The first rounds take the extremes, where a sum would overflow if it could.
        let extreme = [(0x8080_8080, -i16::MAX), (u32::MAX, i16::MAX)].get(round);
        let codes = [(); 1024].map(|()| extreme.map_or(random.bits() as u32, |both| both.0));
        let levels = [(); 208].map(|()| extreme.map_or(random.bits() as i16, |both| both.1));
        compare::<4>(&codes, &levels);
        compare::<8>(&codes, &levels);
    }
}

fn compare<const BITS: usize>(codes: &[u32; 1024], levels: &[i16; 208]) {
    #[repr(align(4))]
    struct Aligned([[i16; 8]; 26]);
    let plain = Aligned(*levels.as_chunks().0.first_chunk().unwrap());
    let arranged = Aligned(plain.0.map(Native::arrange::<BITS>));
    let group = GroupLevels(*levels.first_chunk().unwrap());
    let codes = codes.as_ptr().cast::<u8>();
    // SAFETY: everything is aligned, and no call reads past the 4,096 bytes of codes.
    unsafe {
        for length in 0..=plain.0.len() {
            let expected = Portable::dot::<BITS>(codes, &plain.0[..length], -7);
            assert_eq!(Native::dot::<BITS>(codes, &arranged.0[..length], -7), expected);
        }
        for (column, stride, rows, fours) in [
            (0, 4, 8, 0),
            (0, 4, 64, 1),
            (0, 8, 48, 2),
            (1, 8, 8, 1),
            (1, 60, 64, 4),
            (0, 44, 24, 11),
        ] {
            let top = codes.add(column * BITS / 2);
            let mut expected = [[0.5; 4]; 12];
            let mut found = expected;
            let sums = &mut expected[..fours];
            Portable::add_columns::<BITS>(top, stride, rows, &group, 5, 0.3, sums);
            Native::add_columns::<BITS>(top, stride, rows, &group, 5, 0.3, &mut found[..fours]);
            assert_eq!(found, expected);
        }
    }
}

pub fn half_precision_widens_as_in_software() {
    let storage = &mut [0; _];
    for high in 0..=255 {
        let values: [f32; 256] = core::array::from_fn(|low| {
            let value = half::f16::from_le_bytes([low as u8, high]);
            if value.is_finite() { value.to_f32() } else { 0.0 }
        });
        let mut read = [0.0; 256];
        table(Encoding::F16, &values, values.len(), storage).read(0, &mut read);
        assert_eq!(read, values);
    }
}

fn plain_dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn slice_kernels_match_plain_loops() {
    let random = &mut Random::new(4);
    for length in 0..70 {
        let (a, b): ([f32; 72], [f32; 72]) = (random_values(random), random_values(random));
        assert!((dot(&a[..length], &b) - plain_dot(&a[..length], &b)).abs() <= 1e-5);
        let mut sum = a;
        add_scaled(&mut sum, -2.0, &b[..length]);
        for (at, sum) in sum.into_iter().enumerate() {
            assert_eq!(sum, if at < length { a[at] - 2.0 * b[at] } else { a[at] });
        }
    }
}

/// The emulated boards bring their own `memmove` and `memset`.
pub fn bytes_are_moved_and_filled_at_any_alignment() {
    let before: [u8; 24] = core::array::from_fn(|at| at as u8);
    for case in 0..6 * 6 * 14 {
        let (from, to, length) = black_box((case % 6, case / 6 % 6, case / 36));
        let mut moved = before;
        let mut filled = before;
        moved.copy_within(from..from + length, to);
        filled[to..to + length].fill(from as u8 * 50);
        for at in 0..before.len() {
            let inside = (to..to + length).contains(&at);
            assert_eq!(moved[at], before[if inside { at - to + from } else { at }]);
            assert_eq!(filled[at], if inside { from as u8 * 50 } else { before[at] });
        }
    }
}

pub fn scans_match_the_portable_ones() {
    let random = &mut Random::new(2);
    let storage = &mut [0; _];
    let values: [f32; ROWS * MOST_DIMENSIONS] = random_values(random);
    let query: [f32; MOST_DIMENSIONS] = random_values(random);
    for &encoding in Encoding::ALL {
        for width in [1, 3, 8, 17, 32, 48, 64, 101, MOST_DIMENSIONS] {
            let table = table(encoding, &values[..ROWS * width], width, storage);
            for (mode, tolerance) in [(Arithmetic::Float, 2e-5), (Arithmetic::Integer, 5e-4)] {
                let mut checked = 0;
                scan(table, &query[..width], mode, |first, scores| {
                    for (row, score) in (first as u32..).zip(scores) {
                        let decoded = &mut [0.0; MOST_DIMENSIONS][..width];
                        table.read(row, decoded);
                        assert!((score - plain_dot(decoded, &query)).abs() <= tolerance);
                        checked += 1;
                    }
                });
                assert_eq!(checked, ROWS);
            }
        }
    }
}

pub fn several_queries_score_as_each_does_alone() {
    const QUERIES: usize = 3;
    let random = &mut Random::new(5);
    let storage = &mut [0; _];
    let rows = 2 * BLOCK_ROWS + 3;
    let values: [f32; 3 * BLOCK_ROWS * MOST_DIMENSIONS] = random_values(random);
    for width in [1, 8, 17, 64, 128, 129] {
        let table = table(Encoding::I4, &values[..rows * width], width, storage);
        let room = &mut [0.0; QUERIES * MOST_DIMENSIONS];
        let mut queries =
            Queries::new(table, QUERIES, Arithmetic::Integer, &mut &mut room[..]).unwrap();
        let vectors = values.chunks(width).take(QUERIES).enumerate();
        vectors.clone().for_each(|(index, vector)| queries.set(index, vector));
        for (index, vector) in vectors {
            scan(table, vector, Arithmetic::Integer, |first, alone| {
                let mut scores = [0.0; QUERIES * BLOCK_ROWS];
                let scored = queries.score(first, &mut scores);
                assert_eq!(&scores[index * BLOCK_ROWS..][..scored], alone);
            });
        }
    }
}

pub fn the_softmax_matches_f64() {
    let random = &mut Random::new(6);
    for length in 1..70 {
        let reach = [0.0, 1.0, 20.0, 200.0][length % 4];
        let logits = &random_values::<70>(random).map(|value| reach * value)[..length];
        let found = &mut [0.0; 70][..length];
        found.copy_from_slice(logits);
        softmax(found);
        let weight = |&logit: &f32| libm::exp(logit.into());
        let mass: f64 = logits.iter().map(weight).sum();
        for (logit, &found) in logits.iter().zip(&*found) {
            let expected = weight(logit) / mass;
            assert!((f64::from(found) - expected).abs() <= 1e-5 * expected + 1e-20);
        }
    }
}

/// A recurrent reader's product with its state, with the rounding and the scaling around it.
pub fn a_layer_keeps_to_its_budget() {
    const INPUTS: usize = 64;
    const OUTPUTS: usize = 192;
    let values: [f32; INPUTS * OUTPUTS] = random_values(&mut Random::new(7));
    let storage = &mut [0; _];
    let table = table(Encoding::I8, &values, OUTPUTS, storage);
    let mut sums = [0.0; OUTPUTS];
    let spent = count(|| add_rows_in(Arithmetic::Integer, &table, 0, &values[..INPUTS], &mut sums));
    let mut expected = [0.0; OUTPUTS];
    table.add_all(&values[..INPUTS], &mut expected);
    assert!(sums.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 5e-4));

    let each = spent / (INPUTS * OUTPUTS) as f32;
    let budget = if HELIUM { 0.9 } else { 1.97 };
    println!("instructions for each multiply-add of a layer  {:.2} ({})", each, budget);
    assert!(each <= budget);
}

pub fn scans_keep_to_their_budgets() {
    let random = &mut Random::new(3);
    let storage = &mut [0; _];
    let values: [f32; ROWS * MOST_DIMENSIONS] = random_values(random);
    println!("instructions for each element of a scan (budget)");
    for (encoding, budgets) in [
        (Encoding::F32, [2.4, 2.0]),
        (Encoding::F16, [3.0, 2.8]),
        (Encoding::I8, if HELIUM { [1.0, 0.8] } else { [2.0, 1.7] }),
        (Encoding::I4, if HELIUM { [1.05, 0.8] } else { [2.0, 1.7] }),
    ] {
        for (width, budget) in [64, 128].into_iter().zip(budgets) {
            let table = table(encoding, &values[..ROWS * width], width, storage);
            let query = &values[..width];
            let spent = count(|| scan(table, query, Arithmetic::Integer, |_, s| _ = black_box(s)));
            let each = spent / (ROWS * width) as f32;
            println!("  {:3} x {:3}  {:.2} ({})", encoding.name(), width, each, budget);
            assert!(each <= budget);
        }
    }
}
