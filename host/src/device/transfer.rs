//! Whole lexicons, to and from a device. Either way it is a merge.

use wug_core::Method;
use wug_firmware::limits;
use wug_firmware::protocol::{
    self, Evidence, Floats, History, Kept, KeptSentence, Request, Sentences,
};
use wug_runtime::{Summary, require};

use super::Device;
use crate::{Entry, Error, Lexicon, Result};

/// The most bytes of a frame that stores a word, beside its spelling, vectors and sentences.
const FRAMING_BYTES: usize = 64;

impl Device {
    /// The device's lexicon: the first of [`Device::pull_all`] that has a word.
    pub fn pull(&mut self) -> Result<Lexicon> {
        let mut lexicons = self.pull_all()?;
        let first = lexicons.iter().position(|lexicon| !lexicon.entries().is_empty());
        Ok(lexicons.swap_remove(first.unwrap_or(0)))
    }

    /// The device's words, in a lexicon for each space that any was learned in.
    ///
    /// That of the device's own space comes first. The others hold words that had no sentence to be
    /// learned again from.
    pub fn pull_all(&mut self) -> Result<Vec<Lexicon>> {
        let info = self.info()?;
        let mut lexicons =
            vec![Lexicon::for_coordinates(info.fingerprint, info.dimensions as usize)];
        for word in self.ask(&Request::Show(None))?.words {
            let dimensions = word.summary.vector.len();
            if lexicons.iter().all(|lexicon| lexicon.fingerprint() != word.space) {
                lexicons.push(Lexicon::for_coordinates(word.space, dimensions));
            }
            let is_its_own = |lexicon: &&mut Lexicon| {
                lexicon.fingerprint() == word.space && lexicon.dimensions() == dimensions
            };
            let lexicon = self.expect(lexicons.iter_mut().find(is_its_own))?;
            let name = wug_core::tombstone_name(&word.summary.word);
            lexicon.insert(Entry::from_summary(word.summary));
            lexicon.add_tombstones(&name, &word.tombstones);
        }

        // Older firmware has no tombstones, and refuses the request.
        for word in self.ask(&Request::Show(Some(""))).unwrap_or_default().words {
            lexicons[0].add_tombstones(&word.summary.word, &word.tombstones);
        }
        Ok(lexicons)
    }

    /// Merges `lexicon` into the device's, each word with as many of its sentences as fit. Nothing is
    /// sent unless all the words fit, and none of the device's would be lost.
    pub fn push(&mut self, lexicon: &Lexicon) -> Result<()> {
        let room = self.info()?.capacity;
        let lexicons = self.pull_all()?;
        let held = &lexicons[0];
        let mut merged = lexicon.clone();
        merged.merge_from_device(held)?;
        if let Some(word) = merged.first_missing(held) {
            return Err(Error::Request(format!(
                "the device would lose its \"{word}\", as the two cannot be combined: forget one of them"
            )));
        }

        for entry @ Entry { word, .. } in merged.entries() {
            let most = limits::TEACHING_BYTES;
            require!(
                entry.teaching().stored().len() <= most,
                OverLimit,
                "what \"{word}\" was taught is over a device's limit of {most} bytes: undo some of it"
            );
            let most = limits::WORD_BYTES;
            require!(
                word.len() <= most,
                OverLimit,
                "\"{word}\" is over a device's limit of {most} bytes"
            );
        }
        let is_gone = |old: &&Entry| merged.get(&old.word).is_none_or(|new| new.word != old.word);
        let foreign = lexicons[1..].iter().flat_map(Lexicon::entries).filter(is_gone);
        let words = merged.entries().len() + foreign.count();
        require!(
            words <= room.into(),
            OverLimit,
            "the device has room for {room} words, not {words}"
        );

        for old in held.entries().iter().filter(is_gone) {
            self.put(&merged, old, Summary::new(old.word.clone(), old.method))?;
        }
        let differs = |&new: &&Entry| {
            held.get(&new.word) != Some(new) || held.tombstones(new) != merged.tombstones(new)
        };
        for new in merged.entries().iter().filter(differs) {
            let mut summary = new.summary();
            // The device may have a text that the file lacks.
            let earlier = held.get(&new.word).map_or(Vec::new(), |old| old.summary().heard);
            for (hash, text) in summary.heard.iter_mut().filter(|(_, text)| text.is_none()) {
                let same = earlier.iter().find(|(other, _)| other.is_same(*hash));
                *text = same.and_then(|(_, text)| text.clone());
            }
            if merged.is_stale(new) {
                let vector = std::mem::take(&mut summary.vector);
                summary.evidence =
                    summary.evidence.or((new.method != Method::Wug).then_some(vector));
            }
            self.put(&merged, new, summary)?;
        }
        Ok(())
    }

    /// Stores `summary`, with the tombstones that `lexicon` has for `entry`.
    fn put(&mut self, lexicon: &Lexicon, entry: &Entry, summary: Summary) -> Result<()> {
        let Summary { word, vector, evidence, teaching, .. } = &summary;
        let sentences = summary.sentences.try_into().unwrap_or(u32::MAX);
        let mut kept = Kept::default();
        kept.sum.sentences = sentences;
        kept.tombstones.join(&lexicon.tombstones(entry));
        for (hash, text) in &summary.heard {
            kept.note(KeptSentence { hash: *hash, text: text.as_deref().unwrap_or_default() });
        }

        let floats = vector.len() + evidence.as_ref().map_or(0, Vec::len);
        let taken = FRAMING_BYTES + word.len() + teaching.len() + floats * size_of::<f32>();
        let mut room = vec![0; self.request_bytes.saturating_sub(taken)];
        let length = kept.write(&mut room, usize::MAX);
        let spelling = summary.spelling;
        let entry = protocol::Entry {
            space: lexicon.fingerprint(),
            word,
            method: summary.method,
            sentences,
            confidence: summary.confidence,
            vector: Floats::new(vector),
            evidence: evidence.as_ref().map(|sum| Evidence { sum: Floats::new(sum), spelling }),
        };
        let history = History {
            model: summary.model.to_bits(),
            cwi: Default::default(),
            center: summary.center,
            overflowed: kept.has_overflowed(),
            teaching,
            sentences: Sentences(&room[..length]),
        };
        self.ask(&Request::Put(entry, history)).map(drop)
    }
}
