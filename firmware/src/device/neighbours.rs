//! A word's vector, and the nearest words among the space's and the lexicon's.

use wug_core::neighbours::{Best, learned_similarity, offer_grouped, scan_cosines};
use wug_core::network::forms::KnownBase;
use wug_core::text::{Spelling, fold};
use wug_core::{Arithmetic, Casing, Lexicon, Neighbour, cosine};

use super::Device;
use super::context::Context;
use crate::lexicon::Record;
use crate::{Among, Error, INFLECTIONS, Storage, limits};

impl<F: Storage> Device<'_, F> {
    /// The vector of a word of the lexicon, or else of the space. An inflection that neither has
    /// stands for its base.
    pub fn vector(&mut self, word: &str) -> Result<&[f32], Error> {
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
    ) -> Result<(), Error> {
        let spelling = &mut Spelling::new();
        self.load_vector(word, spelling)?;
        self.neighbours(spelling, among, count, visit).map(drop)
    }

    /// Puts the vector of `word` in `self.vector`, and the spelling that has it in `found`.
    #[inline(never)]
    pub(crate) fn load_vector(&mut self, word: &str, found: &mut Spelling) -> Result<(), Error> {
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

            let spelling = if let Some(slot) = slot
                && let Some(Record { entry, .. }) =
                    self.lexicon.get(slot)?.filter(Record::has_vector)
                && entry.space == self.space.fingerprint()
            {
                entry.vector.copy_to(self.vector);
                entry.word
            } else if let Some(row) = row {
                self.space.meaning().read(row, self.vector);
                self.space.word(row)
            } else {
                if let Some(slot) = slot
                    && self.lexicon.get(slot)?.is_some_and(|record| record.has_vector())
                {
                    refusal = Error::OtherSpace;
                }
                continue;
            };
            return found.push_str(spelling).or(Err(Error::BadWord));
        }
        Err(refusal)
    }

    /// Passes on the words nearest to `self.vector`, but for `word`, and returns the instructions
    /// that finding them took.
    #[inline(never)]
    pub(crate) fn neighbours(
        &mut self,
        word: &str,
        among: Among,
        count: usize,
        visit: &mut dyn FnMut(&str, f32),
    ) -> Result<u32, Error> {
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
                Some(slot) => self.lexicon.get(slot as u16)?.ok_or(Error::Flash)?.entry.word,
                None => self.space.word(row),
            };
            visit(word, similarity);
        }
        Ok(spent)
    }

    fn search_space(&mut self, word: &str, best: &mut Best<'_>) -> Result<(), Error> {
        let space = &self.space;
        let context = Context::new(&mut self.lexicon, space);
        // A learned word takes the place of the space's word of that spelling.
        let allow = |row| {
            let other = space.word(row);
            other != word && context.find(other).is_none()
        };
        if cfg!(feature = "groups")
            && offer_grouped(space, self.vector, &allow, self.scratch, best)?
        {
            return context.finish();
        }
        let visit = &mut |_, first, cosines: &[f32]| best.offer(first, cosines, &allow);
        let rows = 0..space.words();
        scan_cosines(space, self.vector, rows, Arithmetic::Integer, self.scratch, visit)?;
        context.finish()
    }

    /// Offers each learned word as the row that is its slot past the space's last.
    fn search_lexicon(&mut self, word: &str, best: &mut Best<'_>) -> Result<(), Error> {
        let other = &mut self.scratch[..self.vector.len()];
        for slot in self.lexicon.slots() {
            if let Some(Record { entry, .. }) = self.lexicon.get(slot)?.filter(Record::has_vector)
                && entry.word != word
                && entry.space == self.space.fingerprint()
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
