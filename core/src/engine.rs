//! A word's life, over any store: how it is taught, taken back and merged.
//!
//! A word is the sentences that it keeps, and what it was taught. Taking either back leaves a
//! [tombstone](Tombstones), so merging is commutative, associative and idempotent.

use crate::network::forms::is_form;
use crate::teaching::{Correction, Teaching, mask_digits};
use crate::text::{Spelling, words};
use crate::word::{Fact, SentenceHash, TombstoneList, Tombstones};
use crate::{Error, Meaning};

/// One word, as its store holds it.
pub trait Record {
    /// What holds its tombstones.
    type List: TombstoneList;

    /// Its spelling.
    fn word(&self) -> &str;

    /// What it was taught.
    fn teaching(&self) -> Teaching<'_>;

    /// Replaces that. [`Error::TeachingFull`] if there is no room.
    fn set_teaching(&mut self, teaching: Teaching<'_>) -> Result<(), Error>;

    /// What was taken back from it.
    fn tombstones(&self) -> &Tombstones<Self::List>;

    /// The same, to change.
    fn tombstones_mut(&mut self) -> &mut Tombstones<Self::List>;

    /// The hash of one of its sentences, counted from the smallest.
    fn hash(&self, index: usize) -> Option<SentenceHash>;

    /// The hash from which it has had no room to count sentences, if there is one.
    fn uncounted(&self) -> Option<SentenceHash>;

    /// The text of one of its sentences, if that was kept.
    fn text(&self, hash: SentenceHash) -> Option<&str>;

    /// Drops all of its sentences.
    fn clear(&mut self);
}

/// Gets, puts and lists records. One record is open at a time.
pub trait WordStore {
    /// Its own failures, and the core's.
    type Error: From<Error>;
    /// Its records.
    type Record: Record;

    /// How many places [`WordStore::peek`] takes.
    fn places(&self) -> u32;

    /// Shows `visit` the word at a place, if there is one.
    fn peek(&mut self, place: u32, visit: Peek<'_>) -> Result<(), Self::Error>;

    /// Opens the record of `word` or of another of its forms, and says whether there was one. A word
    /// that is new or was forgotten gets an empty record, with any tombstones that it left.
    fn get(&mut self, word: &str) -> Result<bool, Self::Error>;

    /// The open record.
    fn record(&mut self) -> &mut Self::Record;

    /// Stores the open record with the vector that follows from it. Of a word with no sentence and
    /// no teaching, only the tombstones stay.
    fn put(&mut self) -> Result<(), Self::Error>;

    /// [`Meaning::read`] for the open record, with the store's words.
    fn read_meaning(&mut self, typed: &str, said: Correction) -> Result<Meaning, Self::Error>;

    /// The hash under which the open record has this sentence.
    fn find_sentence(&mut self, text: &str) -> Option<SentenceHash>;

    /// Takes a sentence and its evidence out of the open record. `text` is empty if it is not at hand.
    fn take_out(&mut self, hash: SentenceHash, text: &str) -> Result<(), Self::Error>;

    /// The same for the sentences that have no hash, as in the oldest formats.
    fn take_out_unnamed(&mut self);
}

/// Takes a word and its teaching.
pub type Peek<'p> = &'p mut dyn FnMut(&str, Teaching<'_>);

/// Changes the words of a store.
pub struct Engine<'e, S> {
    store: &'e mut S,
    room: &'e mut [u8],
}

impl<'e, S: WordStore> Engine<'e, S> {
    /// `room` must hold the longest teaching, and a sentence that is to be forgotten.
    pub fn new(store: &'e mut S, room: &'e mut [u8]) -> Self {
        Self { store, room }
    }

    /// Says what `word` means or does not, or takes that back: everything, if `typed` is empty.
    ///
    /// Returns `false` if there was nothing to take back.
    pub fn teach(&mut self, word: &str, said: Correction, typed: &str) -> Result<bool, S::Error> {
        self.store.get(word)?;
        // What is stored can be taken back even if its words are no longer known.
        let teaching = self.store.record().teaching();
        let is_typed = |one: &&str| said != Correction::Means && one.eq_ignore_ascii_case(typed);
        let stored = teaching.ruled_out().chain(teaching.meaning()).find(is_typed);
        let meaning = match stored.and_then(Meaning::from_stored) {
            Some(meaning) => meaning,
            None if said == Correction::Undo && typed.is_empty() => Meaning::default(),
            None => self.store.read_meaning(typed, said)?,
        };
        self.correct(said, meaning.as_str())
    }

    #[inline(never)]
    fn correct(&mut self, said: Correction, meaning: &str) -> Result<bool, S::Error> {
        let record = self.store.record();
        let old = record.teaching();
        let new = old.corrected(said, meaning, self.room)?;
        if new == old && said == Correction::Undo {
            return Ok(false);
        }
        if new != old {
            let replaced = old.meaning().filter(|_| said == Correction::Means);
            let replaced = replaced.map(|meaning| Fact::meaning(meaning, true));
            // A correction outranks a meaning that was given once.
            let rank = replaced.map_or(0, |fact| record.tombstones().count(fact).saturating_add(2));
            replace_teaching(record, new)?;
            if said != Correction::Undo {
                record
                    .tombstones_mut()
                    .affirm(Fact::meaning(meaning, said == Correction::Means), rank);
            }
        }
        self.store.put().map(|()| true)
    }

    /// Removes `word` with its sentences and teaching, and says whether it was there.
    ///
    /// A word that was taught to mean it takes on its meaning, or else keeps the vector that it has.
    pub fn forget(&mut self, word: &str) -> Result<bool, S::Error> {
        if !self.store.get(word)? {
            return Ok(false);
        }
        if cfg!(feature = "teaching") {
            self.pass_on_meaning()?;
            self.store.get(word)?;
        }

        let record = self.store.record();
        replace_teaching(record, Teaching::NONE)?;
        let mut index = 0;
        while let Some(hash) = record.hash(index) {
            record.tombstones_mut().take_back(Fact::sentence(hash));
            index += 1;
        }
        let uncounted = record.uncounted();
        record.tombstones_mut().take_back_the_rest(uncounted);
        record.clear();
        self.store.put().map(|()| true)
    }

    fn pass_on_meaning(&mut self) -> Result<(), S::Error> {
        let record = self.store.record();
        let meaning = record.teaching().meaning().and_then(Meaning::from_stored);
        let Some((meaning, own)) = meaning.zip(Meaning::from_stored(record.word())) else {
            return Ok(());
        };
        for place in 0..self.store.places() {
            if self.get_if(place, &|_, teaching| teaching.meaning() == Some(own.as_str()))? {
                self.correct(Correction::Means, meaning.as_str())?;
            }
        }
        Ok(())
    }

    /// Takes a sentence back from `word`, and from every other word that was heard in it, so that its
    /// text is nowhere. Says whether `word` had it.
    pub fn forget_sentence(&mut self, word: &str, typed: &str) -> Result<bool, S::Error> {
        self.store.get(word)?;
        let Some(hash) = self.find_sentence(typed) else { return Ok(false) };
        // What was typed may have a blank where the others have the word.
        let kept = self.store.record().text(hash).unwrap_or_default();
        let copy = self.room.split_off_mut(..kept.len()).unwrap_or_default();
        copy.iter_mut().zip(kept.bytes()).for_each(|(place, byte)| *place = byte);
        let kept = str::from_utf8(copy).unwrap_or_default();
        self.take_back(hash, if kept.is_empty() { typed } else { kept })?;

        for text in [typed, kept] {
            for place in 0..self.store.places() {
                if self.get_if(place, &|other, _| holds(text, other))?
                    && let Some(hash) = self.find_sentence(text)
                {
                    self.take_back(hash, text)?;
                }
            }
        }
        Ok(true)
    }

    /// A sentence that was listened to is stored with its numbers masked.
    fn find_sentence(&mut self, text: &str) -> Option<SentenceHash> {
        self.store.find_sentence(text).or_else(|| {
            let masked = cfg!(feature = "teaching").then(|| mask_digits(text, self.room))??;
            self.store.find_sentence(masked)
        })
    }

    fn take_back(&mut self, hash: SentenceHash, text: &str) -> Result<(), S::Error> {
        self.store.record().tombstones_mut().take_back(Fact::sentence(hash));
        self.store.take_out(hash, text)?;
        self.store.put()
    }

    /// Joins what another copy of `word` was taught, and drops all that has been taken back. The
    /// store must have that copy's tombstones.
    pub fn merge(&mut self, word: &str, teaching: Teaching<'_>) -> Result<(), S::Error> {
        self.store.get(word)?;
        let record = self.store.record();
        let own = record.teaching();
        let merged = own.merged(teaching, &|fact| record.tombstones().count(fact), self.room)?;
        if merged != own {
            record.set_teaching(merged)?;
        }

        if record.tombstones().is_taken_back(Fact::UNNAMED) {
            self.store.take_out_unnamed();
        }
        let mut index = 0;
        while let Some(hash) = self.store.record().hash(index) {
            match self.store.record().tombstones().is_taken_back(Fact::sentence(hash)) {
                true => self.store.take_out(hash, "")?,
                false => index += 1,
            }
        }
        self.store.put()
    }

    /// Opens the word at a place, if it is `wanted`.
    #[inline(never)]
    fn get_if(
        &mut self,
        place: u32,
        wanted: &dyn Fn(&str, Teaching<'_>) -> bool,
    ) -> Result<bool, S::Error> {
        let mut found = Spelling::new();
        self.store.peek(place, &mut |word, teaching| {
            if wanted(word, teaching) {
                // No store has a longer word.
                let _ = found.push_str(word);
            }
        })?;
        Ok(!found.is_empty() && self.store.get(&found)?)
    }
}

/// Whether `word`, in any form, is written out in `text`.
fn holds(text: &str, word: &str) -> bool {
    SentenceHash::of(word, text) != SentenceHash::of("", text)
        || cfg!(feature = "inflections") && words(text).any(|written| is_form(written, word))
}

/// Takes back each fact of the old teaching that the new one lacks.
#[inline(never)]
fn replace_teaching(record: &mut impl Record, new: Teaching<'_>) -> Result<(), Error> {
    let mut index = 0;
    while cfg!(feature = "teaching")
        && let Some(fact) = record.teaching().fact(index)
    {
        if new.facts().all(|kept| kept != fact) {
            record.tombstones_mut().take_back(fact);
        }
        index += 1;
    }
    record.set_teaching(new)
}
