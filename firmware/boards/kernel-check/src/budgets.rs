//! The instructions that the two products take, for each multiply-add.

use cortex_m::peripheral::SYST;
use semihosting::println;
use wug_core::kernel::{BLOCK_ROWS, Queries, add_rows_in};
use wug_core::{Arithmetic, Encoding};

use crate::checks::{Sample, values};

/// The build is for a Cortex-M55. Only the Helium kernels keep to its budgets.
const HELIUM: bool = cfg!(feature = "helium");

/// Under `-icount shift=0` an instruction takes a nanosecond, and the clock runs at 32 or 25 MHz.
const INSTRUCTIONS_PER_TICK: f32 = 1000.0 / if HELIUM { 32.0 } else { 25.0 };
pub const TICK_MASK: u32 = 0x00FF_FFFF;

/// Holds `work` on a table of this shape to its `budget`.
fn hold(name: &str, [rows, width]: [usize; 2], budget: f32, work: impl FnOnce()) {
    let start = SYST::get_current();
    work();
    let ticks = start.wrapping_sub(SYST::get_current()) & TICK_MASK;
    let each = ticks as f32 * INSTRUCTIONS_PER_TICK / (rows * width) as f32;
    println!("{:5} {:3} x {:3}  {:.2} instructions (budget {})", name, rows, width, each, budget);
    assert!(each <= budget);
}

/// A recurrent reader's product with its state, with the rounding and the scaling around it.
pub fn a_layer_keeps_to_its_budget() {
    let sample = Sample::new(Encoding::I8, 64, 192);
    let table = sample.table();
    let weights = &values(7)[..64];
    let sums = &mut [0.0; 192];
    let budget = if HELIUM { 0.9 } else { 1.97 };
    hold("layer", [64, 192], budget, || add_rows_in(Arithmetic::Integer, &table, 0, weights, sums));
    core::hint::black_box(sums);
}

pub fn scans_keep_to_their_budgets() {
    const ROWS: usize = 16 * BLOCK_ROWS + 3;
    let vector = &values(3);
    let storage = &mut [0.0; 200];
    let scores = &mut [0.0; BLOCK_ROWS];
    for (encoding, budgets) in [
        (Encoding::F32, [2.4, 2.0]),
        (Encoding::F16, [3.0, 2.8]),
        (Encoding::I8, if HELIUM { [1.0, 0.8] } else { [2.0, 1.7] }),
        (Encoding::I4, if HELIUM { [1.05, 0.8] } else { [2.0, 1.7] }),
    ] {
        for (width, budget) in [64, 128].into_iter().zip(budgets) {
            let sample = Sample::new(encoding, ROWS, width);
            let table = sample.table();
            hold(encoding.name(), [ROWS, width], budget, || {
                let mut query =
                    Queries::new(table, 1, Arithmetic::Integer, &mut &mut storage[..]).unwrap();
                query.set(0, vector);
                for first in (0..ROWS).step_by(BLOCK_ROWS) {
                    query.score(first, core::hint::black_box(scores));
                }
            });
        }
    }
}
