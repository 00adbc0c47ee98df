//! What every request works on.

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::{Spelling, encoder, fold};
use wug_core::{Method, ModelId, OutputRow, Space, Token};

use crate::lexicon::{FlashLexicon, Record};
use crate::protocol::Reply;
use crate::{Error, limits};

/// Takes the parts of an answer.
pub(super) type Replies<'r> = &'r mut dyn FnMut(&Reply<'_>);

/// Measurements that a board can offer, which the service then adds to its replies.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Gauges {
    instructions: fn() -> u32,
    pub(super) peak_stack: fn() -> u32,
}

impl Gauges {
    /// Takes a wrapping count of instructions, and the most bytes that the stack has held.
    pub const fn new(instructions: fn() -> u32, peak_stack: fn() -> u32) -> Self {
        Self { instructions, peak_stack }
    }
}

pub(super) struct Device<'a, F> {
    pub space: Space<'a>,
    pub lexicon: FlashLexicon<'a, F>,
    pub tokens: &'a mut [Token],
    pub vector: &'a mut [f32],
    /// What the sentences gave, from which `vector` is concluded.
    pub evidence: &'a mut [f32],
    pub overlay_rows: &'a mut [Option<(OutputRow, u16)>],
    pub overlay_values: &'a mut [f32],
    pub scratch: &'a mut [f32],
    pub request_bytes: u16,
    pub gauges: Option<Gauges>,
}

impl<F: NorFlash> Device<'_, F> {
    /// The board's count of instructions, or zero.
    pub fn instructions(&self) -> u32 {
        self.gauges.map_or(0, |gauges| (gauges.instructions)())
    }

    /// The slot of a learned word: as it is typed, since another space may have cased it
    /// differently, or else as this one spells it.
    #[inline(never)]
    pub fn slot_of(&mut self, word: &str) -> Result<u16, Error> {
        if let Some(slot) = self.lexicon.find(word)? {
            return Ok(slot);
        }
        let buffer = &mut Spelling::new();
        self.lexicon.find(spell(&self.space, word, buffer)?)?.ok_or(Error::UnknownWord)
    }
}

/// Whether `space` holds the model that made `record`, so that more sentences may be added to it.
pub(super) fn is_current(space: &Space<'_>, record: &Record<'_>) -> bool {
    let method = record.entry.method;
    let is_same_model = match ModelId::from_bits(record.history.model) {
        // Only the first network was ever stored without its identity.
        ModelId::UNRECORDED => {
            method != Method::Wug || encoder::version(space) == encoder::pooling::VERSION
        }
        model => model == ModelId::of(space, method),
    };
    is_same_model && record.entry.space == space.fingerprint()
}

/// The spelling under which `word` is stored.
pub(super) fn spell<'w>(
    space: &Space<'_>,
    word: &'w str,
    buffer: &'w mut Spelling,
) -> Result<&'w str, Error> {
    let word = fold(word.trim_ascii(), space.casing(), buffer).ok_or(Error::BadWord)?;
    let sound =
        (1..=limits::WORD_BYTES).contains(&word.len()) && !word.chars().any(char::is_control);
    sound.then_some(word).ok_or(Error::BadWord)
}
