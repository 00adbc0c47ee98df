//! Runs on QEMU's `mps2-an386`, or with `helium` on its `mps3-an547`: the core's own checks of its
//! kernels, and their budgets. QEMU's exit status says whether all held.
#![no_std]
#![no_main]

mod budgets;
#[path = "../../../../core/src/kernel/checks.rs"]
mod checks;
mod spelling;

use cortex_m::peripheral::syst::SystClkSource;
use wug_core::{Arithmetic, Encoding, Random, Table, kernel};
use wug_emulated as _;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut timer = cortex_m::Peripherals::take().unwrap().SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(budgets::TICK_MASK);
    timer.enable_counter();

    checks::ALL.into_iter().for_each(|check| check());
    bytes_are_moved_and_filled_at_any_alignment();
    spelling::the_candidates_hold_every_lookalike();
    budgets::a_layer_keeps_to_its_budget();
    budgets::scans_keep_to_their_budgets();
    semihosting::process::exit(0)
}

/// The emulated boards bring their own `memmove` and `memset`.
fn bytes_are_moved_and_filled_at_any_alignment() {
    let before: [u8; 24] = core::array::from_fn(|at| at as u8);
    for case in 0..6 * 6 * 14 {
        let (from, to, length) = core::hint::black_box((case % 6, case / 6 % 6, case / 36));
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
