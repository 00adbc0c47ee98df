//! A stored word learned again from its sentences: in a new space, or without one of them.

use wug_core::space::carry::CarryMap;
use wug_core::text::Spelling;
use wug_core::{Method, ModelId, Space, Table, Teaching, WordState};

use super::draft::{Copies, Draft, Measures, detach};
use super::state::{copy_name, is_current, spell};
use super::{Device, forms};
use crate::lexicon::{Kept, Record};
use crate::protocol::{Entry, Floats};
use crate::{Error, Storage, limits};

fn carry_map<'s>(space: &Space<'s>, entry: &Entry<'_>) -> Option<CarryMap<'s>> {
    CarryMap::of(space, entry.space, entry.vector.len())
}

fn multiply(vector: Floats<'_>, matrix: &Table<'_>, product: &mut [f32]) {
    product.fill(0.0);
    for (row, value) in (0..).zip(vector.iter()) {
        matrix.add(row, value, product);
    }
}

impl<F: Storage> Device<'_, F> {
    /// Learns again each word that another model made. Each is one record, so after a power cut the
    /// next start goes on where this one stopped.
    pub(super) fn relearn_stale_words(&mut self) {
        // Requests report a flash that fails. Other errors leave only that word as it was.
        if self.lexicon.open().is_err() {
            return;
        }
        for slot in self.lexicon.slots() {
            if let Err(Error::Flash | Error::Full(_)) = self.relearn_if_stale(slot) {
                break;
            }
        }
    }

    #[inline(never)]
    pub(crate) fn relearn_if_stale(&mut self, slot: u16) -> Result<(), Error> {
        if self.lexicon.get(slot)?.is_none_or(|record| is_current(&self.space, &record)) {
            return Ok(());
        }
        let mut copies = Copies::EMPTY;
        let spelling = &mut Spelling::new();
        let mut draft = self.reopen(slot, &mut copies)?;
        let respelled = spell(&self.space, draft.word, spelling)?;
        if self.lexicon.find(respelled)?.is_none() {
            draft.word = respelled;
        }

        let has_text = draft.kept.sentences().iter().any(|kept| !kept.text.is_empty());
        let mut is_known = !has_text && self.carry(slot, &mut draft)?;
        is_known = is_known || self.hear_again(&mut draft).is_ok();
        if !is_known {
            // The new space may lack the word's method.
            draft.options = self.draft("", self.default_method).options;
            let heard = self.hear_again(&mut draft);
            // What was taught is text, and holds in any space.
            if heard == Err(Error::Flash)
                || heard.is_err() && !self.carry(slot, &mut draft)? && draft.teaching.is_empty()
            {
                heard?;
            }
        }

        match self.conclude(&mut draft, &mut []) {
            Err(cause @ Error::Core(wug_core::Error::UnknownMeaning)) => {
                // The new space lacks a word of its meaning, but still has a place for it.
                let Record { entry, .. } = self.lexicon.get(slot)?.ok_or(Error::Flash)?;
                let map = carry_map(&self.space, &entry).ok_or(cause)?;
                multiply(entry.vector, &map.vectors, self.vector);
                draft.confidence = entry.confidence;
            }
            concluded => _ = concluded?,
        }
        self.store(slot, &draft)
    }

    /// Makes the draft's evidence from what is stored, if the space has a map from the word's own.
    fn carry(&mut self, slot: u16, draft: &mut Draft<'_>) -> Result<bool, Error> {
        let Record { entry, .. } = self.lexicon.get(slot)?.ok_or(Error::Flash)?;
        let Some(map) = carry_map(&self.space, &entry) else { return Ok(false) };
        let matrix = if entry.method == Method::Wug { &map.evidence } else { &map.vectors };
        multiply(
            entry.evidence.map_or(entry.vector, |evidence| evidence.sum),
            matrix,
            self.evidence,
        );
        draft.options.method = entry.method;
        draft.sentences = entry.sentences;
        Ok(true)
    }

    /// Takes a sentence back from `word`. A word with no other, and no teaching, is forgotten.
    #[inline(never)]
    pub fn forget_sentence(&mut self, word: &str, text: &str) -> Result<(), Error> {
        let slot = self.slot_of(word)?;
        let mut copies = Copies::EMPTY;
        let mut draft = self.reopen(slot, &mut copies)?;
        let hash = forms::sentence_hash(draft.word, text, self.scratch);
        let gone = draft.kept.remove(hash).ok_or(Error::UnknownSentence)?;
        let texts = draft.kept.sentences().iter().filter(|kept| !kept.text.is_empty()).count();
        let has_every_text = texts + 1 >= draft.sentences as usize;
        if has_every_text && texts == 0 {
            draft.sentences = 0;
            if draft.is_empty() {
                return self.forget_slot(slot);
            }
        } else if has_every_text {
            self.hear_again(&mut draft)?;
        } else if crate::HAS_NETWORK {
            self.subtract(slot, &mut draft, if gone.text.is_empty() { text } else { gone.text })?;
        } else {
            return Err(Error::SentencesNotKept);
        }
        self.conclude(&mut draft, &mut [])?;
        self.store(slot, &draft)
    }

    /// The draft of the word in `slot`, without its evidence.
    pub(super) fn reopen<'t>(
        &mut self,
        slot: u16,
        copies: &'t mut Copies,
    ) -> Result<Draft<'t>, Error> {
        let record = self.lexicon.get(slot)?.ok_or(Error::UnknownWord)?;
        copy_name(&mut copies.word, record.entry.word)?;
        let history = detach(&record.history, &mut copies.history);
        let method = record.entry.method;
        let sentences = record.entry.sentences;
        let spelling = record.entry.evidence.is_none_or(|evidence| evidence.spelling);

        let mut draft = self.draft(&copies.word, method);
        draft.options.cwi = history.cwi;
        draft.options.center = history.center;
        draft.options.spelling = spelling;
        draft.sentences = sentences;
        draft.teaching = Teaching::from_stored(history.teaching);
        draft.kept.resume(&history);
        Ok(draft)
    }

    /// Makes the draft's evidence from its kept texts alone. The other hashes are dropped, so that
    /// their sentences can be heard again.
    fn hear_again(&mut self, draft: &mut Draft<'_>) -> Result<(), Error> {
        let mut texts = heapless::Vec::<&str, { limits::KEPT_SENTENCES }>::new();
        let mut with_text = Kept::new(limits::KEPT_SENTENCES);
        for &sentence in draft.kept.sentences().iter().filter(|kept| !kept.text.is_empty()) {
            // Both have the capacity of the list that they come from.
            let _ = texts.push(sentence.text);
            with_text.insert(sentence);
        }
        self.evidence.fill(0.0);
        draft.sentences = 0;
        draft.confidence = None;
        draft.kept = Kept::new(limits::KEPT_SENTENCES);

        // Together they may be more words than a request holds.
        let batch = if draft.options.method.adds_up() { 1 } else { limits::SENTENCES };
        let mut outcome = Err(Error::SentencesNotKept);
        for texts in texts.chunks(batch) {
            outcome = match self.hear(draft, texts, &mut Measures::new()) {
                Err(Error::Flash) => return Err(Error::Flash),
                heard => outcome.or(heard),
            };
        }
        // A text that says nothing in this space may say something in the next.
        draft.kept = with_text;
        outcome
    }

    /// Makes the draft's evidence from the stored sum, less what `text` gives.
    fn subtract(&mut self, slot: u16, draft: &mut Draft<'_>, text: &str) -> Result<(), Error> {
        let method = draft.options.method;
        let mut alone = self.draft(draft.word, method);
        match self.hear(&mut alone, &[text], &mut Measures::new()) {
            // Then it never counted.
            Err(Error::Core(wug_core::Error::NoContext)) => {}
            heard => heard?,
        }

        let record = self.lexicon.get(slot)?.filter(|record| is_current(&self.space, record));
        let evidence =
            record.and_then(|record| record.entry.evidence).filter(|_| method == Method::Wug);
        evidence.ok_or(Error::SentencesNotKept)?.sum.copy_to(self.vector);
        let model = ModelId::of(&self.space, method);
        let mut state = WordState::resume(model, draft.sentences.into(), &mut *self.vector);
        state.remove(&WordState::resume(model, alone.sentences.into(), &*self.evidence))?;
        draft.sentences = state.sentences() as u32;
        core::mem::swap(&mut self.vector, &mut self.evidence);
        Ok(())
    }
}
