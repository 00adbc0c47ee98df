//! The lexicon on a flash that loses power at a chosen step.

mod boards;
mod chip;
mod formats;
mod peer;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::vec::Vec;

use wug_core::{Method, Random};

use self::chip::{Chip, Flash, PAGE, PAGES, TEARS, Tear};
use super::*;
use crate::protocol::{Entry, Evidence, Floats, History};

const DIMENSIONS: usize = 4;
const SPACE: u64 = 0x0123_4567_89AB_CDEF;
const CAPACITY: u16 = 6;

type Lexicon<'a, 'c> = FlashLexicon<'a, Flash<'c>>;

/// Each word with the sum of its vector.
type Contents = BTreeMap<String, f32>;

/// Powers the chip up, and lends its lexicon.
fn boot<'c, T>(chip: &'c RefCell<Chip>, work: impl FnOnce(&mut Lexicon<'_, 'c>) -> T) -> T {
    chip.borrow_mut().dead = false;
    let all = 0..(PAGES * PAGE) as u32;
    let mut buffer = RecordBuffer::EMPTY;
    let mut slots = [Slot::EMPTY; 8];
    work(&mut FlashLexicon::new(Flash(chip), all, DIMENSIONS, &mut buffer, &mut slots).unwrap())
}

fn contents<F: Storage>(lexicon: &mut FlashLexicon<'_, F>) -> Result<Contents, Error> {
    lexicon.open()?;
    let mut found = Contents::new();
    for slot in lexicon.slots() {
        if let Some(Record { entry, .. }) = lexicon.get(slot)? {
            assert!(found.insert(entry.word.into(), entry.vector.iter().sum()).is_none());
        }
    }
    Ok(found)
}

fn slot_for(lexicon: &mut FlashLexicon<'_, impl Storage>, word: &str) -> Result<u16, Error> {
    lexicon.find(word)?.map_or_else(|| lexicon.free_slot(), Ok)
}

#[derive(Clone, Debug)]
enum Change {
    Learn(String, f32),
    Forget(String),
    EraseForgotten,
    Wipe,
}

fn entry<'a>(word: &'a str, vector: &'a [f32]) -> Entry<'a> {
    Entry {
        space: SPACE,
        word,
        method: Method::Wug,
        sentences: u32::MAX,
        confidence: Some(0.5),
        vector: Floats::new(vector),
        evidence: Some(Evidence { sum: Floats::new(vector), spelling: true }),
    }
}

impl Change {
    fn make(&self, lexicon: &mut FlashLexicon<'_, impl Storage>) -> Result<(), Error> {
        self.make_wide(lexicon, DIMENSIONS)
    }

    fn make_wide(
        &self,
        lexicon: &mut FlashLexicon<'_, impl Storage>,
        dimensions: usize,
    ) -> Result<(), Error> {
        match self {
            Self::Wipe => lexicon.wipe(),
            Self::EraseForgotten => {
                lexicon.has_forgotten = true;
                lexicon.open().and_then(|()| lexicon.erase_forgotten())
            }
            Self::Learn(word, value) => {
                lexicon.open()?;
                let slot = slot_for(lexicon, word)?;
                let mut vector = std::vec![0.0; dimensions];
                vector[0] = *value;
                let record = Record { entry: entry(word, &vector), history: History::UNRECORDED };
                lexicon.set(slot, record, &Kept::default())
            }
            Self::Forget(word) => {
                lexicon.open()?;
                let slot = slot_for(lexicon, word)?;
                lexicon.clear(slot)
            }
        }
    }

    fn applied_to(&self, contents: &Contents) -> Contents {
        let mut contents = contents.clone();
        match self {
            Self::Learn(word, value) => _ = contents.insert(word.clone(), *value),
            Self::Forget(word) => _ = contents.remove(word),
            Self::Wipe => contents.clear(),
            Self::EraseForgotten => {}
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
    script.extend([Change::EraseForgotten, Change::Wipe, learn(1)]);
    script
}

/// Runs the script through cuts at these steps, checks after each, and returns the chip.
fn run_with_cuts(steps: &[usize], tear: Tear) -> Chip {
    let chip = Chip::erased();
    let script = script();
    let mut acknowledged = Contents::new();
    let mut done = 0;
    for step in steps.iter().map(Some).chain([None]) {
        chip.borrow_mut().cut = step.map(|&step| (step, tear));
        let outcome = boot(&chip, |lexicon| {
            let found = contents(lexicon)?;
            let interrupted = script.get(done).map(|change| change.applied_to(&acknowledged));
            assert!(
                found == acknowledged || Some(&found) == interrupted.as_ref(),
                "{steps:?} {tear:?}"
            );
            for change in &script[done..] {
                change.make(lexicon)?;
                acknowledged = change.applied_to(&acknowledged);
                done += 1;
                assert_eq!(contents(lexicon)?, acknowledged, "{steps:?} {tear:?}");
            }
            Ok::<_, Error>(())
        });
        assert!(outcome.is_ok() || chip.borrow().dead, "{outcome:?} {steps:?} {tear:?}");
    }
    assert_eq!(done, script.len());
    chip.into_inner()
}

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
    boot(&Chip::erased(), |lexicon| {
        (0..CAPACITY.into()).for_each(|number| learn(number).make(lexicon).unwrap());
        let before = contents(lexicon).unwrap();
        assert_eq!(learn(9).make(lexicon), Err(Error::Full(CAPACITY)));
        assert_eq!(contents(lexicon).unwrap(), before);
        Change::Forget(word(2)).make(lexicon).unwrap();
        assert_eq!(learn(9).make(lexicon), Ok(()));
    });
}

#[test]
fn what_other_firmware_left_in_the_flash_is_cleared() {
    let random = &mut Random::new(3);
    let chip = Chip::holding((0..PAGES * PAGE).map(|_| random.bits() as u8).collect());
    boot(&chip, |lexicon| learn(1).make(lexicon)).unwrap();
    assert_eq!(boot(&chip, contents).unwrap(), [(word(1), 1.0)].into());
}

#[test]
fn a_write_that_did_not_take_is_not_acknowledged() {
    let chip = Chip::erased();
    boot(&chip, |lexicon| learn(1).make(lexicon)).unwrap();
    chip.borrow_mut().worn_out = true;
    assert_eq!(boot(&chip, |lexicon| learn(2).make(lexicon)), Err(Error::Flash));
}

#[test]
fn a_flash_that_longer_records_have_filled_can_still_forget() {
    let chip = Chip::erased();
    boot(&chip, |lexicon| {
        lexicon.open().unwrap();
        // As a wider space would have written them: each leaves no room in its page.
        lexicon.share = PAGE;
        let vector = [1.0; 25];
        let mut fill = |slot: u16| {
            let word = word(slot.into());
            let record = Record { entry: entry(&word, &vector), history: History::UNRECORDED };
            lexicon.set(slot, record, &Kept::default())
        };
        (0..4).try_for_each(&mut fill).unwrap();
        assert_eq!(fill(4), Err(Error::Full(4)));
        Change::Forget(word(2)).make(lexicon).unwrap();
    });
    assert!(boot(&chip, contents).unwrap().into_keys().eq([0, 1, 3].map(word)));
}
