//! The typed interface in the shipped chip space, over the flash of the boards with 48 KiB of RAM.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use wug::{Learner, Method, Options, Space};
use wug_firmware::{Among, Device, Error, Geometry, Learned, Memory, Settings, Storage};

pub const PAGE: usize = 4096;
pub const PAGES: usize = 32;

pub static SPACE: LazyLock<Space> = LazyLock::new(|| {
    Space::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware/spaces/english-768k.wug"))
        .unwrap()
});

pub type Chip = Device<'static, Pages>;

/// Clones share the cells, and a count of each page's erases.
#[derive(Clone)]
pub struct Pages {
    cells: Rc<RefCell<Vec<u8>>>,
    pub erases: Rc<RefCell<[usize; PAGES]>>,
}

impl Pages {
    pub fn new() -> Self {
        Self::holding(&[])
    }

    /// Erased, but for its first cells.
    pub fn holding(first: &[u8]) -> Self {
        let mut cells = first.to_vec();
        cells.resize(PAGES * PAGE, 0xFF);
        Self { cells: Rc::new(cells.into()), erases: Rc::default() }
    }

    pub fn cells(&self) -> Vec<u8> {
        self.cells.borrow().clone()
    }

    /// Powers up a device that has room for `WORDS`.
    pub fn boot<const WORDS: usize>(&self) -> Chip {
        self.boot_in::<WORDS>(&SPACE)
    }

    pub fn boot_in<const WORDS: usize>(&self, space: &'static Space) -> Chip {
        let memory = Box::leak(Box::new(Memory::<0, 128, 7168, 48, WORDS>::new()));
        Device::new(space.view().bytes(), self.clone(), 0..(PAGES * PAGE) as u32, memory).unwrap()
    }
}

impl Storage for Pages {
    fn geometry(&self) -> Geometry {
        Geometry { read: 1, write: 4, page: PAGE, capacity: PAGES * PAGE }
    }

    fn read_at(&mut self, address: u32, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.copy_from_slice(&self.cells.borrow()[address as usize..][..bytes.len()]);
        Ok(())
    }

    fn write_at(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        let cells = &mut self.cells.borrow_mut()[address as usize..];
        cells.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok(())
    }

    fn erase_page(&mut self, address: u32) -> Result<(), Error> {
        self.erases.borrow_mut()[address as usize / PAGE] += 1;
        self.cells.borrow_mut()[address as usize..][..PAGE].fill(0xFF);
        Ok(())
    }
}

pub fn learn(chip: &mut Chip, word: &str, sentence: &str) -> Learned {
    chip.learn(word, &[sentence], &Settings::default()).unwrap()
}

pub fn guesses(learned: &Learned) -> Vec<&'static str> {
    learned.guesses().iter().map(|guess| SPACE.view().word(guess.row)).collect()
}

pub fn words(chip: &mut Chip) -> Vec<String> {
    let mut words = Vec::new();
    chip.words(&mut |word| words.push(word.word().into())).unwrap();
    words
}

pub fn near(chip: &mut Chip, word: &str, among: Among) -> Vec<String> {
    let mut words = Vec::new();
    chip.near(word, among, 3, &mut |word, _| words.push(word.into())).unwrap();
    words
}

/// Learns as the chip does.
pub fn host_learner() -> Learner {
    let mut options = Options::new(Method::Wug);
    options.arithmetic = wug::Arithmetic::Integer;
    Learner::new(&SPACE, options).unwrap()
}
