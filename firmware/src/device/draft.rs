//! A word of the flash while it is being changed.

use wug_core::{
    Arithmetic, Method, Options, RunningSum, SentenceHash, Space, Teaching, Tombstones, engine,
};

use super::state::{Name, is_current};
use crate::lexicon::Record;
use crate::limits;
use crate::protocol::{Kept, TombstoneList};

pub(super) struct Draft {
    pub word: Name,
    pub options: Options,
    pub seed: u64,
    pub kept: Kept,
    pub teaching: heapless::String<{ limits::TEACHING_BYTES }>,
    /// Where it is stored, or its tombstones are.
    pub slot: Option<u16>,
    /// Whether the device's buffer holds its evidence under this space's model.
    pub is_current: bool,
    /// Whether it differs from what is stored.
    pub is_changed: bool,
    /// Whether it has lost a text that older records of it still hold.
    pub has_forgotten: bool,
}

impl Draft {
    #[inline(always)]
    pub fn new(method: Method) -> Self {
        Self {
            word: Name::new(),
            options: options_of(method),
            seed: 0,
            kept: Kept::default(),
            teaching: heapless::String::new(),
            slot: None,
            is_current: true,
            is_changed: false,
            has_forgotten: false,
        }
    }

    /// Becomes `record` in all but its spelling, and gives `evidence` what its sentences gave.
    #[inline(never)]
    pub fn resume(
        &mut self,
        record: &Record<'_>,
        space: &Space<'_>,
        default_method: Method,
        evidence: &mut [f32],
    ) {
        let Record { entry, history } = record;
        self.kept.clear();
        self.kept.read(history.sentences, entry.sentences);
        self.teaching.clear();
        // No record has a longer one.
        let _ = self.teaching.push_str(history.teaching);

        let is_bare = entry.sentences == 0;
        self.options = options_of(if is_bare { default_method } else { entry.method });
        self.options.cwi = history.cwi;
        self.options.center = history.center;
        self.options.spelling = entry.evidence.is_none_or(|evidence| evidence.spelling);

        let is_usable = is_current(space, record);
        let sum = record.evidence().filter(|_| is_usable && !is_bare);
        evidence.fill(0.0);
        sum.inspect(|sum| sum.copy_to(evidence));
        self.is_current = sum.is_some() || is_bare;
        self.is_changed = !is_usable || entry.word != self.word.as_str();
        self.has_forgotten = false;
    }

    /// Whether there is neither a sentence nor a teaching to make the word of.
    pub fn is_empty(&self) -> bool {
        self.kept.sum.sentences == 0 && self.teaching.is_empty()
    }
}

pub(super) fn options_of(method: Method) -> Options {
    let mut options = Options::new(method);
    options.arithmetic = Arithmetic::Integer;
    options
}

impl engine::Record for Draft {
    type List = TombstoneList;

    fn word(&self) -> &str {
        &self.word
    }

    fn teaching(&self) -> Teaching<'_> {
        Teaching::from_stored(&self.teaching)
    }

    fn set_teaching(&mut self, teaching: Teaching<'_>) -> Result<(), wug_core::Error> {
        self.is_changed = true;
        self.teaching.clear();
        self.teaching.push_str(teaching.stored()).or(Err(wug_core::Error::TeachingFull))
    }

    fn tombstones(&self) -> &Tombstones<TombstoneList> {
        &self.kept.tombstones
    }

    fn tombstones_mut(&mut self) -> &mut Tombstones<TombstoneList> {
        &mut self.kept.tombstones
    }

    fn hash(&self, index: usize) -> Option<SentenceHash> {
        self.kept.sum.hashes().get(index).copied().map(SentenceHash::from_short)
    }

    fn uncounted(&self) -> Option<SentenceHash> {
        let last = self.kept.sum.hashes().last().filter(|_| self.kept.has_overflowed());
        last.copied().map(SentenceHash::from_short)
    }

    fn text(&self, hash: SentenceHash) -> Option<&str> {
        Some(self.kept.texts.get(hash).text).filter(|text| !text.is_empty())
    }

    fn clear(&mut self) {
        self.kept.sum = RunningSum::default();
        self.is_current = true;
        self.has_forgotten = true;
    }
}
