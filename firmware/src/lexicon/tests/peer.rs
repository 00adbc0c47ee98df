//! The log beside sequential-storage, which wrote release 1's flash. They take turns on one chip.

use embassy_futures::block_on;
use embedded_storage::nor_flash::{ErrorType, NorFlashErrorKind};
use embedded_storage_async::nor_flash as asynchronous;
use sequential_storage::cache::{Cache, Uncached};
use sequential_storage::map::{MapConfig, MapStorage};

use super::*;

const VISIBLE: u32 = PAGE as u32 - 3 * 8;

/// The pages without their marks, end to end.
struct Visible<'c>(Pages<Flash<'c>>);

impl Visible<'_> {
    fn locate(&self, offset: u32) -> u32 {
        self.0.addresses(offset / VISIBLE).start + offset % VISIBLE
    }
}

impl ErrorType for Visible<'_> {
    type Error = NorFlashErrorKind;
}

impl asynchronous::ReadNorFlash for Visible<'_> {
    const READ_SIZE: usize = 1;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.0.flash.read_at(self.locate(offset), bytes).or(Err(NorFlashErrorKind::Other))
    }

    fn capacity(&self) -> usize {
        PAGES * VISIBLE as usize
    }
}

impl asynchronous::NorFlash for Visible<'_> {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = VISIBLE as usize;

    async fn erase(&mut self, from: u32, _: u32) -> Result<(), Self::Error> {
        self.0.renew(from / VISIBLE).or(Err(NorFlashErrorKind::Other))
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0.flash.write_at(self.locate(offset), bytes).or(Err(NorFlashErrorKind::Other))
    }
}

type Map<'c> = MapStorage<u16, Visible<'c>, Cache<Uncached, Uncached, Uncached, u16>>;

fn peer(chip: &RefCell<Chip>) -> Option<Map<'_>> {
    chip.borrow_mut().dead = false;
    let mut pages = Pages::new(Flash(chip), 0..(PAGES * PAGE) as u32)?;
    pages.recover().ok()?;
    let config = MapConfig::new(0..PAGES as u32 * VISIBLE);
    Some(MapStorage::new(Visible(pages), config, Cache::new(Uncached, Uncached, Uncached)))
}

fn contents_by_peer(chip: &RefCell<Chip>) -> Contents {
    let mut map = peer(chip).unwrap();
    let mut found = Contents::new();
    for slot in 0..CAPACITY {
        let buffer = &mut [0; PAGE];
        let bytes: Option<&[u8]> = block_on(map.fetch_item(buffer, &slot)).unwrap();
        if let Some(Record { entry, .. }) = bytes.and_then(|bytes| Record::read(bytes).unwrap()) {
            found.insert(entry.word.into(), entry.vector.iter().sum());
        }
    }
    found
}

#[test]
fn each_reads_what_the_other_wrote_through_any_cuts() {
    let random = &mut Random::new(2);
    let chip = Chip::erased();
    let mut held = Contents::new();
    let mut cuts = 0;
    for round in 0..5000 {
        let slot = random.below(CAPACITY.into()) as u16;
        let word = word(slot.into());
        let vector = [round as f32, 0.0, 0.0, 0.0];
        let record = Record { entry: entry(&word, &vector), history: History::UNRECORDED };
        let forgets = random.below(4) == 0;
        let change = if forgets {
            Change::Forget(word.clone())
        } else {
            Change::Learn(word.clone(), vector[0])
        };

        let step = chip.borrow().steps + random.below(30) as usize;
        chip.borrow_mut().cut = Some((step, TEARS[random.below(5) as usize]));
        let is_done = if random.below(2) == 0 {
            let bytes = &mut [0; PAGE];
            let length = if forgets {
                Record::write_none(bytes)
            } else {
                record.write(&Kept::default(), false, bytes)
            };
            let value = &bytes[..length.unwrap()];
            peer(&chip).is_some_and(|mut map| {
                block_on(map.store_item(&mut [0; PAGE], &slot, &value)).is_ok()
            })
        } else {
            let make = |lexicon: &mut Lexicon<'_, '_>| {
                lexicon.open()?;
                if forgets {
                    lexicon.clear(slot)
                } else {
                    lexicon.set(slot, record, &Kept::default())
                }
            };
            boot(&chip, make).is_ok()
        };
        assert!(is_done || chip.borrow().dead, "round {round}");
        cuts += usize::from(!is_done);
        chip.borrow_mut().cut = None;

        // Each reads a copy, so that the next round meets what the cut left.
        let copy = || Chip::holding(chip.borrow().cells.clone());
        let found = boot(&copy(), contents).unwrap();
        assert_eq!(contents_by_peer(&copy()), found, "round {round}");
        assert!(found == change.applied_to(&held) || (!is_done && found == held), "round {round}");
        held = found;
    }
    assert!(cuts > 300, "{cuts}");
}
