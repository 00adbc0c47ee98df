//! The lexicon on a flash that loses power at a chosen step.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

use embedded_storage::nor_flash::{
    ErrorType, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use wug_core::{Method, Random};

use super::*;
use crate::protocol::{Evidence, Floats};

const PAGE: usize = 320;
const PAGES: usize = 5;
const DIMENSIONS: usize = 4;
const SPACE: u64 = 0x0123_4567_89AB_CDEF;
const CAPACITY: u16 = 6;

/// What a cut leaves of the step that it interrupts.
#[derive(Clone, Copy, Debug)]
enum Tear {
    Nothing,
    Start,
    End,
    ScatteredBits,
    Everything,
}

#[derive(Clone)]
struct Chip {
    cells: Vec<u8>,
    /// The writes and erases until the power fails, and how it will.
    cut: Option<(usize, Tear)>,
    dead: bool,
    /// Whether writes report success and do nothing.
    worn_out: bool,
    steps: usize,
    erases: usize,
}

impl Chip {
    fn holding(cells: Vec<u8>) -> RefCell<Self> {
        RefCell::new(Self { cells, cut: None, dead: false, worn_out: false, steps: 0, erases: 0 })
    }

    fn erased() -> RefCell<Self> {
        Self::holding(vec![0xFF; PAGES * PAGE])
    }

    /// Moves the cells from `offset` to their `targets`, as far as the power lasts.
    fn step(&mut self, offset: usize, targets: &[u8]) -> Result<(), NorFlashErrorKind> {
        if self.dead {
            return Err(NorFlashErrorKind::Other);
        }
        let tear = self.cut.filter(|cut| cut.0 == self.steps).map(|cut| cut.1);
        let random = &mut Random::new(self.steps as u64);
        let split = random.below(targets.len() as u32) as usize;
        for (at, (cell, target)) in self.cells[offset..].iter_mut().zip(targets).enumerate() {
            let reached = match tear {
                None | Some(Tear::Everything) => 0xFF,
                Some(Tear::Start) if at <= split => 0xFF,
                Some(Tear::End) if at >= split => 0xFF,
                Some(Tear::ScatteredBits) => random.bits() as u8,
                Some(_) => 0,
            };
            *cell = *cell & !reached | target & reached;
        }
        (self.steps, self.dead) = (self.steps + 1, tear.is_some());
        if self.dead { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

struct Flash<'c>(&'c RefCell<Chip>);

impl ErrorType for Flash<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash<'_> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(&self.0.borrow().cells[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        PAGES * PAGE
    }
}

impl NorFlash for Flash<'_> {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).unwrap();
        self.0.borrow_mut().erases += 1;
        self.0.borrow_mut().step(from as usize, &vec![0xFF; (to - from) as usize])
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).unwrap();
        let chip = &mut *self.0.borrow_mut();
        let cells = chip.cells[offset as usize..].iter().zip(bytes);
        let targets: Vec<u8> = cells.map(|(cell, byte)| cell & byte).collect();
        if chip.worn_out { Ok(()) } else { chip.step(offset as usize, &targets) }
    }
}

type Lexicon<'a> = FlashLexicon<'a, Flash<'a>, 8>;

/// Each word with the sum of its vector.
type Contents = BTreeMap<String, f32>;

/// Powers the chip up, and lends its lexicon.
fn boot<T>(chip: &RefCell<Chip>, space: u64, work: impl FnOnce(&mut Lexicon<'_>) -> T) -> T {
    chip.borrow_mut().dead = false;
    let (buffers, range) = (&mut Buffers::new(), 0..(PAGES * PAGE) as u32);
    work(&mut FlashLexicon::new(Flash(chip), range, space, DIMENSIONS, buffers).unwrap())
}

fn contents(lexicon: &mut Lexicon<'_>) -> Result<Contents, Error> {
    assert_ne!(lexicon.open()?, LexiconState::Unreadable);
    let mut found = Contents::new();
    for slot in lexicon.slots() {
        if let Some(entry) = lexicon.get(slot)? {
            assert!(found.insert(entry.word.into(), entry.vector.iter().sum()).is_none());
        }
    }
    Ok(found)
}

#[derive(Clone, Debug)]
enum Change {
    Learn(String, f32),
    Forget(String),
    Wipe,
}

impl Change {
    fn make(&self, lexicon: &mut Lexicon<'_>) -> Result<(), Error> {
        let (word, value) = match self {
            Self::Wipe => return lexicon.wipe(),
            Self::Learn(word, value) => (word, Some([*value, 0.0, 0.0, 0.0])),
            Self::Forget(word) => (word, None),
        };
        lexicon.require_ready()?;
        let entry = value.as_ref().map(|vector| Entry {
            space: lexicon.space,
            word,
            method: Method::Wug,
            sentences: u32::MAX,
            confidence: Some(0.5),
            vector: Floats::new(vector),
            evidence: Some(Evidence { sum: Floats::new(vector), spelling: true }),
        });
        let slot = lexicon.slot_for(word)?;
        lexicon.set(slot, entry)
    }

    fn applied_to(&self, contents: &Contents) -> Contents {
        let mut contents = contents.clone();
        match self {
            Self::Learn(word, value) => _ = contents.insert(word.clone(), *value),
            Self::Forget(word) => _ = contents.remove(word),
            Self::Wipe => contents.clear(),
        }
        contents
    }
}

/// Words of the greatest length, which test the capacity hardest.
fn word(number: u32) -> String {
    format!("{number:0>width$}", width = limits::WORD_BYTES)
}

fn learn(number: u32) -> Change {
    Change::Learn(word(number), number as f32)
}

/// Fills the lexicon, relearns and replaces words until it has been compacted often, then wipes it.
fn script() -> Vec<Change> {
    let random = &mut Random::new(5);
    let mut held: Vec<u32> = (0..CAPACITY.into()).collect();
    let mut script: Vec<_> = held.iter().copied().map(learn).collect();
    for round in 100..124 {
        let chosen = &mut held[random.below(CAPACITY.into()) as usize];
        if round % 3 == 0 {
            script.push(Change::Forget(word(std::mem::replace(chosen, round))));
        }
        script.push(Change::Learn(word(*chosen), round as f32));
    }
    script.extend([Change::Wipe, learn(1)]);
    script
}

/// Runs the script through cuts at these steps, checks after each, and returns the chip.
fn run_with_cuts(steps: &[usize], tear: Tear) -> Chip {
    let (chip, script) = (Chip::erased(), script());
    let (mut acknowledged, mut done) = (Contents::new(), 0);
    for step in steps.iter().map(Some).chain([None]) {
        chip.borrow_mut().cut = step.map(|&step| (step, tear));
        let outcome = boot(&chip, SPACE, |lexicon| {
            let found = contents(lexicon)?;
            let interrupted = script.get(done).map(|change| change.applied_to(&acknowledged));
            assert!(
                found == acknowledged || Some(&found) == interrupted.as_ref(),
                "{steps:?} {tear:?}"
            );
            for change in &script[done..] {
                change.make(lexicon)?;
                (acknowledged, done) = (change.applied_to(&acknowledged), done + 1);
                assert_eq!(contents(lexicon)?, acknowledged, "{steps:?} {tear:?}");
            }
            Ok::<_, Error>(())
        });
        assert!(outcome.is_ok() || chip.borrow().dead, "{outcome:?} {steps:?} {tear:?}");
    }
    assert_eq!(done, script.len());
    chip.into_inner()
}

const TEARS: [Tear; 5] =
    [Tear::Nothing, Tear::Start, Tear::End, Tear::ScatteredBits, Tear::Everything];

#[test]
fn no_acknowledged_change_is_lost_to_a_cut_at_any_step() {
    let whole = run_with_cuts(&[], Tear::Nothing);
    assert!(whole.erases > 5 * PAGES, "the run must compact every page several times");
    for (step, tear) in (0..whole.steps).flat_map(|step| TEARS.map(|tear| (step, tear))) {
        run_with_cuts(&[step], tear);
    }
}

#[test]
fn nor_to_a_second_cut_during_the_recovery() {
    let random = &mut Random::new(9);
    for step in 0..run_with_cuts(&[], Tear::Nothing).steps {
        for tear in TEARS {
            run_with_cuts(&[step, step + 1 + random.below(8) as usize], tear);
        }
    }
}

#[test]
fn a_full_lexicon_refuses_new_words_and_still_changes_old_ones() {
    boot(&Chip::erased(), SPACE, |lexicon| {
        (0..CAPACITY.into()).for_each(|number| learn(number).make(lexicon).unwrap());
        let before = contents(lexicon).unwrap();
        assert_eq!(learn(9).make(lexicon), Err(Error::Full(CAPACITY)));
        assert_eq!(contents(lexicon).unwrap(), before);
        Change::Forget(word(2)).make(lexicon).unwrap();
        assert_eq!(learn(9).make(lexicon), Ok(()));
    });
}

#[test]
fn another_spaces_lexicon_is_detected_and_kept() {
    let chip = Chip::erased();
    boot(&chip, SPACE, |lexicon| learn(1).make(lexicon)).unwrap();
    let before = chip.borrow().cells.clone();
    assert_eq!(boot(&chip, 7, |lexicon| learn(2).make(lexicon)), Err(Error::OtherSpace));
    assert_eq!(boot(&chip, 7, contents).unwrap().len(), 1);
    assert_eq!(chip.borrow().cells, before);

    boot(&chip, SPACE, |lexicon| Change::Forget(word(1)).make(lexicon)).unwrap();
    assert_eq!(boot(&chip, 7, |lexicon| learn(2).make(lexicon)), Ok(()));
}

#[test]
fn what_other_firmware_left_in_the_flash_is_cleared() {
    let random = &mut Random::new(3);
    let chip = Chip::holding((0..PAGES * PAGE).map(|_| random.bits() as u8).collect());
    boot(&chip, SPACE, |lexicon| learn(1).make(lexicon)).unwrap();
    assert_eq!(boot(&chip, SPACE, contents).unwrap(), [(word(1), 1.0)].into());
}

#[test]
fn a_write_that_did_not_take_is_not_acknowledged() {
    let chip = Chip::erased();
    boot(&chip, SPACE, |lexicon| learn(1).make(lexicon)).unwrap();
    chip.borrow_mut().worn_out = true;
    assert_eq!(boot(&chip, SPACE, |lexicon| learn(2).make(lexicon)), Err(Error::Flash));
}

#[test]
fn the_first_format_is_still_written_and_read() {
    let chip = Chip::erased();
    for change in [Change::Learn("wug".into(), 1.5), learn(1), Change::Forget(word(1))] {
        boot(&chip, SPACE, |lexicon| change.make(lexicon)).unwrap();
    }
    let stored = include_bytes!("format-1.flash");
    assert_eq!(chip.borrow().cells, stored);
    let read = boot(&Chip::holding(stored.into()), SPACE, contents);
    assert_eq!(read.unwrap(), [("wug".to_string(), 1.5)].into());
}

#[test]
fn a_newer_format_is_kept_until_it_is_wiped() {
    let chip = Chip::erased();
    boot(&chip, SPACE, |lexicon| {
        lexicon.open().unwrap();
        block_on(lexicon.map.store_item(lexicon.record, &0, &&[2u8, 0][..])).unwrap();
    });
    let before = chip.borrow().cells.clone();
    boot(&chip, SPACE, |lexicon| {
        assert_eq!(learn(1).make(lexicon), Err(Error::Unreadable));
        assert_eq!(chip.borrow().cells, before);
        lexicon.wipe().unwrap();
        assert_eq!(learn(1).make(lexicon), Ok(()));
    });
}
