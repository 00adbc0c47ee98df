//! Finding a word by its spelling or its forms, and the words nearest to it.

use core::cell::{Cell, RefCell};

use wug_core::neighbours::{Best, learned_similarity, offer_grouped, scan_cosines};
use wug_core::network::forms::{KnownBase, learned_relative};
use wug_core::text::{Spelling, fold};
use wug_core::{Arithmetic, Casing, Lexicon, Neighbour, Space, cosine};

use crate::lexicon::{FlashLexicon, Record};
use crate::{Among, Device, Error, INFLECTIONS, Result, Storage, limits};

/// A word or a label, in the memory of whoever holds it.
pub(super) type Name = heapless::String<{ limits::WORD_BYTES }>;

/// The spelling under which `word` is stored.
pub(super) fn spell<'w>(
    space: &Space<'_>,
    word: &'w str,
    buffer: &'w mut Spelling,
) -> Result<&'w str> {
    checked(fold(word.trim_ascii(), space.casing(), buffer).ok_or(Error::BadWord)?)
}

/// `text`, if it can be a [`Name`].
pub(super) fn checked(text: &str) -> Result<&str> {
    let sound =
        (1..=limits::WORD_BYTES).contains(&text.len()) && !text.chars().any(char::is_control);
    sound.then_some(text).ok_or(Error::BadWord)
}

/// Makes `name` a copy of `text`.
#[inline(never)]
pub(super) fn copy_name(name: &mut Name, text: &str) -> Result<()> {
    name.clear();
    name.push_str(text).or(Err(Error::BadWord))
}

/// Lends the flash lexicon to the core, whose look-ups cannot fail, and remembers if one did.
/// Words of another space are hidden.
pub(super) struct Context<'l, 'a, F> {
    lexicon: RefCell<&'l mut FlashLexicon<'a, F>>,
    space: &'l Space<'a>,
    outcome: Cell<Result<()>>,
}

impl<'l, 'a, F: Storage> Context<'l, 'a, F> {
    pub fn new(lexicon: &'l mut FlashLexicon<'a, F>, space: &'l Space<'a>) -> Self {
        Self { lexicon: RefCell::new(lexicon), space, outcome: Cell::new(Ok(())) }
    }

    pub fn finish(&self) -> Result<()> {
        self.outcome.get()
    }

    /// Lends the label in `slot` to `take`, if there is one.
    #[cfg(feature = "labels")]
    #[inline(never)]
    pub fn label(&self, slot: u16, take: &mut dyn FnMut(crate::lexicon::StoredLabel<'_>)) {
        if let Some(label) = self.note(self.lexicon.borrow_mut().label(slot)) {
            take(label);
        }
    }

    fn note<T>(&self, found: Result<Option<T>>) -> Option<T> {
        found.inspect_err(|&error| self.outcome.set(Err(error))).ok().flatten()
    }
}

impl<F: Storage> Lexicon for Context<'_, '_, F> {
    fn find(&self, word: &str) -> Option<u32> {
        let mut lexicon = self.lexicon.borrow_mut();
        let slot = self.note(lexicon.find(word))?;
        self.note(lexicon.get(slot))?.is_usable_in(self.space).then_some(slot.into())
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        match self.note(self.lexicon.borrow_mut().get(index as u16)) {
            Some(record) => record.entry.vector.copy_to(vector),
            None => vector.fill(0.0),
        }
    }

    #[cfg(feature = "teaching")]
    fn meaning(&self, index: u32) -> Option<wug_core::Meaning> {
        let mut lexicon = self.lexicon.borrow_mut();
        wug_core::Meaning::from_stored(self.note(lexicon.get(index as u16))?.teaching().meaning()?)
    }

    #[cfg(feature = "labels")]
    fn confidence(&self, index: u32) -> Option<f32> {
        self.note(self.lexicon.borrow_mut().get(index as u16))?.entry.confidence
    }
}

impl<F: Storage> Device<'_, F> {
    /// The slot of a learned word: as it is typed, since another space may have cased it
    /// differently, or else as this one spells it, or else in another form.
    #[inline(never)]
    pub(super) fn slot_of(&mut self, word: &str) -> Result<u16> {
        self.lexicon.open()?;
        if let Some(slot) = self.lexicon.find(word)? {
            return Ok(slot);
        }
        let buffer = &mut Spelling::new();
        let word = spell(&self.space, word, buffer)?;
        self.slot_of_any_form(word)?.ok_or(Error::UnknownWord)
    }

    /// The slot of the word with this spelling, or else of a base or an inflection of it.
    fn slot_of_any_form(&mut self, word: &str) -> Result<Option<u16>> {
        let own = self.lexicon.find(word)?;
        if !INFLECTIONS || own.is_some() {
            return Ok(own);
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        let relative = learned_relative(&self.space, &context, word);
        context.finish().map(|()| relative.map(|slot| slot as u16))
    }

    /// Puts the spelling that `word` is to be kept under in `name`, and returns its slot if it has
    /// one. If it `inflects`, that may be the slot of another of its forms.
    #[inline(never)]
    pub(super) fn name(
        &mut self,
        word: &str,
        inflects: bool,
        name: &mut Name,
    ) -> Result<Option<u16>> {
        copy_name(name, spell(&self.space, word, &mut Spelling::new())?)?;
        let own = self.lexicon.find(name)?;
        if !INFLECTIONS || !inflects || own.is_some() {
            return Ok(own);
        }

        let slot = self.slot_of_any_form(name)?;
        let Some(Record { entry, history }) = self.lexicon.get(slot)? else { return Ok(None) };
        if history.teaching.is_empty() && entry.evidence.is_none_or(|evidence| !evidence.spelling) {
            return Ok(None);
        }
        if entry.word.len() < name.len() {
            copy_name(name, entry.word)?;
        }
        Ok(slot)
    }

    /// The vector of a word of the lexicon, or else of the space. An inflection that neither has
    /// stands for its base.
    pub fn vector(&mut self, word: &str) -> Result<&[f32]> {
        self.load_vector(word, &mut Spelling::new())?;
        Ok(self.vector)
    }

    /// Passes `visit` the words nearest to `word`, best first and each with its cosine: `count` of
    /// them, but no more than [`limits::NEIGHBOURS`].
    pub fn near(
        &mut self,
        word: &str,
        among: Among,
        count: usize,
        visit: &mut dyn FnMut(&str, f32),
    ) -> Result<()> {
        let spelling = &mut Spelling::new();
        self.load_vector(word, spelling)?;
        self.search(spelling, among, count, visit).map(drop)
    }

    /// Puts the vector of `word` in `self.vector`, and the spelling that has it in `found`.
    #[inline(never)]
    pub(crate) fn load_vector(&mut self, word: &str, found: &mut Spelling) -> Result<()> {
        self.lexicon.open()?;
        let buffer = &mut Spelling::new();
        let mut refusal = Error::UnknownWord;
        for casing in [self.space.casing(), Casing::Lower] {
            let word = fold(word.trim_ascii(), casing, buffer).ok_or(Error::BadWord)?;
            let mut row = self.space.find(word);
            let mut slot = self.lexicon.find(word)?;
            if INFLECTIONS && casing == Casing::Lower && row.is_none() {
                slot = self.slot_of_any_form(word)?;
                row = KnownBase::of(&self.space, word, &|_| true).map(|base| base.row);
            }

            let learned = self.lexicon.get(slot)?.filter(Record::has_vector);
            let spelling = match (learned, row) {
                (Some(Record { entry, .. }), _) if entry.space == self.space.fingerprint() => {
                    entry.vector.copy_to(self.vector);
                    entry.word
                }
                (_, Some(row)) => {
                    self.space.meaning().read(row, self.vector);
                    self.space.word(row)
                }
                (Some(_), None) => {
                    refusal = Error::OtherSpace;
                    continue;
                }
                (None, None) => continue,
            };
            return found.push_str(spelling).or(Err(Error::BadWord));
        }
        Err(refusal)
    }

    /// Passes on the words nearest to `self.vector`, but for `word`, and returns the instructions
    /// that finding them took.
    #[inline(never)]
    pub(crate) fn search(
        &mut self,
        word: &str,
        among: Among,
        count: usize,
        visit: &mut dyn FnMut(&str, f32),
    ) -> Result<u32> {
        let mut found = [Neighbour::default(); limits::NEIGHBOURS];
        let mut best = Best::new(&mut found[..limits::NEIGHBOURS.min(count)]);
        let start = (self.instructions)();
        if count > 0 && among != Among::Learned {
            self.search_space(word, &mut best)?;
        }
        if count > 0 && among != Among::Known {
            self.search_lexicon(word, &mut best)?;
        }
        let spent = self.instructions_since(start);

        for &Neighbour { row, similarity, .. } in &*best.finish() {
            let word = match row.checked_sub(self.space.words() as u32) {
                Some(slot) => self.lexicon.word(slot as u16)?.entry.word,
                None => self.space.word(row),
            };
            visit(word, similarity);
        }
        Ok(spent)
    }

    fn search_space(&mut self, word: &str, best: &mut Best<'_>) -> Result<()> {
        let space = &self.space;
        let context = Context::new(&mut self.lexicon, space);
        // A learned word takes the place of the space's word of that spelling.
        let allow = |row| {
            let other = space.word(row);
            other != word && context.find(other).is_none()
        };
        let Self { vector, scratch, .. } = self;
        if !(cfg!(feature = "groups") && offer_grouped(space, vector, &allow, scratch, best)?) {
            let visit = &mut |_, first, cosines: &[f32]| best.offer(first, cosines, &allow);
            scan_cosines(space, vector, 0..space.words(), Arithmetic::Integer, scratch, visit)?;
        }
        context.finish()
    }

    /// Offers each learned word as the row that is its slot past the space's last.
    fn search_lexicon(&mut self, word: &str, best: &mut Best<'_>) -> Result<()> {
        let other = &mut self.scratch[..self.vector.len()];
        for slot in self.lexicon.slots() {
            if let Some(record @ Record { entry, .. }) = self.lexicon.get(slot)?
                && entry.word != word
                && record.is_usable_in(&self.space)
            {
                entry.vector.copy_to(other);
                let row = self.space.words() as u32 + u32::from(slot);
                let similarity = learned_similarity(cosine(self.vector, other), entry.confidence);
                best.offer(row, &[similarity], &|_| true);
            }
        }
        Ok(())
    }
}
