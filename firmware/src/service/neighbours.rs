//! The nearest words among the space's and the lexicon's.

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::{Best, offer_grouped, scan_cosines};
use wug_core::{Arithmetic, Lexicon, Neighbour, cosine};

use super::context::Context;
use super::device::{Device, Replies};
use crate::lexicon::Record;
use crate::protocol::Reply;
use crate::{Error, limits};

impl<F: NorFlash> Device<'_, F> {
    /// Sends the words nearest to `self.vector`, but for `word`, then what the request cost.
    #[inline(never)]
    pub fn send_neighbours(
        &mut self,
        word: &str,
        count: u8,
        learning: u32,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let mut found = [Neighbour::default(); limits::NEIGHBOURS];
        let mut best = Best::new(&mut found[..limits::NEIGHBOURS.min(count.into())]);
        let start = self.instructions();
        if count > 0 {
            self.search_space(word, &mut best)?;
            self.search_lexicon(word, &mut best)?;
        }
        let search = self.instructions().wrapping_sub(start);

        for &Neighbour { row, similarity, .. } in &*best.finish() {
            let word = match row.checked_sub(self.space.words() as u32) {
                Some(slot) => self.lexicon.get(slot as u16)?.ok_or(Error::Flash)?.entry.word,
                None => self.space.word(row),
            };
            reply(&Reply::Neighbour { word, similarity });
        }
        if self.gauges.is_some() {
            reply(&Reply::Instructions { learning, search });
        }
        Ok(())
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
            if let Some(Record { entry, .. }) = self.lexicon.get(slot)?
                && entry.word != word
                && entry.space == self.space.fingerprint()
            {
                entry.vector.copy_to(other);
                let row = self.space.words() as u32 + u32::from(slot);
                best.offer(row, &[cosine(self.vector, other)], &|_| true);
            }
        }
        Ok(())
    }
}
