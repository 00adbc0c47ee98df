//! Power cuts at the write and erase sizes of real chips.

use super::chip::Shaped;
use super::*;

/// The nRF52840 and the emulated boards with 48 KiB of RAM; the micro:bit; the RP2350 under embassy;
/// then an STM32L4 and the widest write that a lexicon takes.
const BOARDS: [(usize, usize); 5] = [(4, 4096), (4, 1024), (1, 4096), (8, 2048), (32, 2048)];

const BOARD_PAGES: usize = 4;

/// Records of a board's size, so that few fill a page.
const WIDE: usize = 48;

struct Board {
    write: usize,
    page: usize,
}

impl Board {
    fn erased(&self) -> RefCell<Chip> {
        Chip::holding(std::vec![0xFF; BOARD_PAGES * self.page])
    }

    fn boot<'c, T>(
        &self,
        chip: &'c RefCell<Chip>,
        work: impl FnOnce(&mut FlashLexicon<'_, Shaped<'c>>) -> T,
    ) -> T {
        Shaped { chip, write: self.write, page: self.page }.boot(WIDE, 16, work)
    }

    /// Cuts the power at each step of `change`, in each way. The word `next` is then learned.
    fn cut_everywhere(&self, before: &[u8], held: &Contents, change: &Change, next: &Change) {
        let after = change.applied_to(held);
        for (step, tear) in (0..).flat_map(|step| TEARS.map(|tear| (step, tear))) {
            let chip = Chip::holding(before.into());
            chip.borrow_mut().cut = Some((step, tear));
            if self.boot(&chip, |lexicon| change.make_wide(lexicon, WIDE)).is_ok() {
                return;
            }
            assert!(chip.borrow().dead);

            let place = format!("{} {} {change:?} {step} {tear:?}", self.write, self.page);
            let expected = self.boot(&chip, |lexicon| {
                let found = contents(lexicon).unwrap();
                assert!(found == *held || found == after, "{place}");
                next.make_wide(lexicon, WIDE).unwrap();
                next.applied_to(&found)
            });
            assert_eq!(self.boot(&chip, contents).unwrap(), expected, "{place}");
        }
    }
}

#[test]
fn no_board_loses_an_acknowledged_change_to_a_cut_at_any_step() {
    for (write, page) in BOARDS {
        let board = Board { write, page };
        let chip = board.erased();
        let capacity = u32::from(board.boot(&chip, |lexicon| lexicon.capacity));
        let random = &mut Random::new(4);
        let mut held = Contents::new();
        let mut round = 0;
        let mut apply = |change: Change| {
            let before = chip.borrow().cells.clone();
            board.cut_everywhere(&before, &held, &change, &Change::Learn(word(0), -1.0));
            board.boot(&chip, |lexicon| change.make_wide(lexicon, WIDE)).unwrap();
            held = change.applied_to(&held);
        };

        (0..capacity).for_each(|number| apply(learn(number)));
        while chip.borrow().erases < 2 * BOARD_PAGES {
            let chosen = word(1 + random.below(capacity - 1));
            round += 1;
            if round % 3 == 0 {
                apply(Change::Forget(chosen.clone()));
            }
            apply(Change::Learn(chosen, round as f32));
        }
        apply(Change::Wipe);
    }
}

#[test]
fn the_next_record_cannot_complete_a_header_that_lacks_its_last_byte() {
    let board = Board { write: 1, page: 4096 };
    let chip = board.erased();
    board.boot(&chip, |lexicon| learn(1).make_wide(lexicon, WIDE)).unwrap();
    // Three marks and a unit come before the first header.
    let mut torn = chip.borrow().cells.clone();
    torn[3 * 8 + 1 + 7..board.page].fill(0xFF);

    // One record in 256 starts with the byte that is missing.
    for number in 0..1500 {
        let chip = Chip::holding(torn.clone());
        board.boot(&chip, |lexicon| learn(number).make(lexicon)).unwrap();
        let found = board.boot(&chip, contents).unwrap();
        assert_eq!(found, [(word(number), number as f32)].into());
    }
}
