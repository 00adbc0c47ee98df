//! A board in memory, whose flash outlives it and can lose power at any byte.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use wug::{Method, Space};
use wug_firmware::protocol::{self, History, Kept, Reason, Received, Receiver, Reply, Request};
use wug_firmware::{Error, Memory, Service};

pub const FLASH_BYTES: usize = 5 * 1024;

/// Clones share the cells and the power.
#[derive(Clone)]
pub struct Flash {
    cells: Rc<RefCell<wug_tests::Flash>>,
    /// The bytes that can still be written or erased.
    pub power: Rc<Cell<usize>>,
}

impl Flash {
    pub fn new() -> Self {
        Self::holding(vec![0; FLASH_BYTES])
    }

    pub fn holding(cells: Vec<u8>) -> Self {
        let cells = Rc::new(RefCell::new(wug_tests::Flash(cells)));
        Self { cells, power: Rc::new(Cell::new(usize::MAX)) }
    }

    pub fn cells(&self) -> Vec<u8> {
        self.cells.borrow().0.clone()
    }

    /// Changes `length` cells from `offset`, for as long as the power lasts.
    fn change(
        &self,
        offset: u32,
        length: usize,
        new: impl Fn(usize, u8) -> u8,
    ) -> Result<(), NorFlashErrorKind> {
        let cells = &mut self.cells.borrow_mut().0[offset as usize..][..length];
        for (at, cell) in cells.iter_mut().enumerate() {
            self.power.set(self.power.get().checked_sub(1).ok_or(NorFlashErrorKind::Other)?);
            *cell = new(at, *cell);
        }
        Ok(())
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = wug_tests::Flash::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.cells.borrow_mut().read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        FLASH_BYTES
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = wug_tests::Flash::WRITE_SIZE;
    const ERASE_SIZE: usize = wug_tests::Flash::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.change(from, (to - from) as usize, |_, _| 0xFF)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_write(self, offset, bytes.len())?;
        self.change(offset, bytes.len(), |at, cell| cell & bytes[at])
    }
}

/// A learned word, as a board shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub word: String,
    pub space: u64,
    pub model: u64,
    pub method: Method,
    pub sentences: u32,
    pub vector: Vec<f32>,
    /// One for each hash, and empty where the text was not kept.
    pub texts: Vec<String>,
}

pub struct Board(pub Service<'static, Flash, 4>);

impl Board {
    pub fn start(space: &'static [u8], flash: &Flash, flash_bytes: u32) -> Result<Self, Error> {
        let memory = Box::leak(Box::new(Memory::<256, 24, 1024, 8, 4>::new()));
        Service::new(space, flash.clone(), 0..flash_bytes, memory).map(Self)
    }

    pub fn on(space: &'static Space, flash: &Flash) -> Self {
        Self::start(space.view().bytes(), flash, FLASH_BYTES as u32).unwrap()
    }

    pub fn send(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut sent = Vec::new();
        self.0.receive(bytes, &mut |bytes| sent.extend(bytes));
        sent
    }

    pub fn typed(&mut self, text: &str) -> String {
        String::from_utf8(self.send(text.as_bytes())).unwrap()
    }

    /// Sends `bytes`, and passes on each reply with its id.
    pub fn replies(&mut self, bytes: &[u8], mut visit: impl FnMut(u16, Reply<'_>)) {
        let mut receiver = Receiver::new([0; protocol::FRAME_BYTES]);
        for byte in self.send(bytes) {
            if let Received::Frame(frame) = receiver.push(byte) {
                let (id, reply) = protocol::decode(frame.unwrap()).unwrap();
                visit(id, reply);
            }
        }
    }

    /// The id of the last frame that `bytes` are answered with, and the refusal in it if any.
    pub fn ending(&mut self, bytes: &[u8]) -> (u16, Option<Reason>) {
        let mut last = None;
        self.replies(bytes, |id, reply| match reply {
            Reply::Done(_) => last = Some((id, None)),
            Reply::Refused(reason, _) => last = Some((id, Some(reason))),
            _ => {}
        });
        last.unwrap()
    }

    pub fn words(&mut self) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        self.replies(&frame(&Request::Show(None)), |_, reply| match reply {
            Reply::Entry(entry) => words.push(Word {
                word: entry.word.into(),
                space: entry.space,
                model: 0,
                method: entry.method,
                sentences: entry.sentences,
                vector: entry.vector.iter().collect(),
                texts: Vec::new(),
            }),
            Reply::History(History { model, sentences, .. }) => {
                let word = words.last_mut().unwrap();
                word.model = model;
                let mut kept = Kept::default();
                kept.read(sentences, 0);
                word.texts = kept.sentences().map(|sentence| sentence.text.into()).collect();
            }
            other => assert!(matches!(other, Reply::Done(_)), "{other:?}"),
        });
        words
    }
}

pub fn frame(request: &Request<'_>) -> Vec<u8> {
    let mut frame = Vec::new();
    protocol::encode(9, request, &mut [0; 4096], &mut |bytes| frame.extend(bytes));
    frame
}
