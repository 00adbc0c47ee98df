//! A lexicon as the engine's store.

use foldhash::HashSet;
use wug_core::engine::{Engine, Peek, Record, WordStore};
use wug_core::{Correction, Meaning, MeantTokens, SentenceHash, Teaching, Tombstone};

use super::Learners;
use crate::learn::sentence_hash;
use crate::lexicon::{Arrival, Change, Revision, Sentences, Tombstones, families};
use crate::{Entry, Error, Lexicon, Result, Space, limits, require};

/// A lexicon with one word open. Without the space, vectors wait for [`Lexicon::refresh`].
pub(super) struct Editor<'e> {
    lexicon: &'e mut Lexicon,
    space: Option<&'e Space>,
    open: Draft,
    /// The entries to remove, all in one pass.
    gone: HashSet<u32>,
}

#[derive(Default)]
pub(super) struct Draft {
    position: Option<u32>,
    entry: Entry,
    tombstones: Tombstones,
    change: Option<Change>,
}

impl Lexicon {
    /// Lets `change` work on the words, with room for texts of so many bytes.
    pub(super) fn edit<T>(
        &mut self,
        space: Option<&Space>,
        text_bytes: usize,
        change: impl FnOnce(&mut Engine<'_, Editor<'_>>) -> Result<T>,
    ) -> Result<T> {
        let mut editor =
            Editor { lexicon: self, space, open: Draft::default(), gone: HashSet::default() };
        let room = &mut vec![0; 2 * limits::TEACHING_BYTES + text_bytes];
        let changed = change(&mut Engine::new(&mut editor, room));
        let gone = editor.gone;
        self.remove(&gone);
        space.map_or(Ok(()), |space| self.refresh(space))?;
        changed
    }

    /// Gives each word the vector that follows from its sentences and its teaching.
    pub(super) fn refresh(&mut self, space: &Space) -> Result<()> {
        for (word, change) in std::mem::take(&mut self.notes.stale) {
            let Some(position) = self.named(&word) else { continue };
            self.entries[position as usize].taught.iter_mut().for_each(|it| it.stale = true);
            if change == Change::Sentences && !self.entry(position).is_bare() {
                // A word that cannot be learned again keeps the vector that it has.
                let _ = self.learn_again(space, position);
            }
        }
        self.honour_teaching(space)
    }

    fn learn_again(&mut self, space: &Space, position: u32) -> Result<()> {
        let entry = &self.entry(position).clone();
        let learners = Learners::new(space, [entry]);
        let learner = learners.of(entry)?;
        if !entry.method.adds_up() {
            return learner.learn_afresh(self, entry).map(drop);
        }
        let mut origin = learner.joint_origin(&[entry])?;
        // What was induced of it is of its old sentences.
        origin.from_text.iter_mut().for_each(|from_text| from_text.induced = None);
        self.revise([Revision { entry: learner.make_entry(origin)?, replaces: vec![position] }]);
        Ok(())
    }
}

impl Editor<'_> {
    /// A word that has no sentences.
    fn bare(&self, word: &str) -> Entry {
        let Some(space) = self.space else {
            let vector = vec![0.0; self.lexicon.dimensions()];
            return Entry { word: word.into(), vector, ..Entry::default() };
        };
        Entry::bare(space, word.into())
    }

    /// The entry of one of the regular forms of a word, with which it would be learned as one.
    fn relative(&self, bare: &Entry) -> Option<u32> {
        let arrival = Arrival { has_sentences: true, ..Arrival::of(bare) };
        families(self.space?, self.lexicon, &[arrival]).first()?.entries.first().copied()
    }
}

impl WordStore for Editor<'_> {
    type Error = Error;
    type Record = Draft;

    fn places(&self) -> u32 {
        self.lexicon.entries().len() as u32
    }

    fn peek(&mut self, place: u32, visit: Peek<'_>) -> Result<()> {
        let entry = self.lexicon.entry(place);
        if !self.gone.contains(&place) {
            visit(&entry.word, entry.teaching());
        }
        Ok(())
    }

    fn get(&mut self, word: &str) -> Result<bool> {
        let bare = self.bare(word);
        let position = self.lexicon.spelled(word).or_else(|| self.relative(&bare));
        let position = position.filter(|position| !self.gone.contains(position));
        let mut entry = position.map_or(bare, |position| self.lexicon.entry(position).clone());
        let is_new_form = entry.spellings().all(|spelling| spelling != word);
        entry.origin.forms.extend(is_new_form.then(|| word.into()));

        let tombstones = self.lexicon.notes.tombstones(&entry);
        let change = is_new_form.then_some(Change::Teaching);
        self.open = Draft { position, entry, tombstones, change };
        Ok(position.is_some())
    }

    fn record(&mut self) -> &mut Draft {
        &mut self.open
    }

    fn put(&mut self) -> Result<()> {
        let Draft { position, entry: open, tombstones, change } = &self.open;
        self.lexicon.notes.keep(open, tombstones);
        let Some(change) = *change else { return Ok(()) };
        let mut entry = open.clone();
        if open.is_bare() && open.teaching().is_empty() {
            self.gone.extend(*position);
            return Ok(());
        } else if open.is_bare() && change == Change::Sentences {
            entry = self.bare(&open.word);
            entry.origin.forms.clone_from(&open.origin.forms);
            entry.inherit_teaching(open);
        }

        self.lexicon.notes.mark_stale(&entry.word, change);
        self.lexicon.insert(entry);
        Ok(())
    }

    fn read_meaning(&mut self, typed: &str, said: Correction) -> Result<Meaning> {
        let space = self.space.ok_or_else(|| Error::request("a meaning needs the space"))?;
        let Entry { word, origin, .. } = &self.open.entry;
        let lexicon = &*self.lexicon;
        // A masked model's guess can be ruled out even if the space lacks it.
        let mut guesses = origin.sentences.contributions().flat_map(|one| &one.predictions);
        let guess =
            guesses.find(|one| said == Correction::Not && one.word.eq_ignore_ascii_case(typed));
        let guess = guess.and_then(|guess| Meaning::from_stored(&guess.word));
        let meaning =
            Meaning::read(space.view(), lexicon, word, typed).or_else(|it| guess.ok_or(it));
        meaning.map_err(|cause| match cause {
            wug_core::Error::UnknownMeaning => {
                let mut tokens = MeantTokens::new(space.view(), lexicon, word, typed);
                match tokens.find(|token| !token.is_known() && !token.is_slot()) {
                    Some(token) => space.unknown_word(lexicon, &typed[token.span()]),
                    None => Error::request(cause),
                }
            }
            wug_core::Error::MeaningTooLong => Error::OverLimit(cause.to_string()),
            wug_core::Error::OwnMeaning => {
                Error::Request(format!("\"{word}\" cannot be explained by itself"))
            }
            other => other.into(),
        })
    }

    fn find_sentence(&mut self, text: &str) -> Option<SentenceHash> {
        let entry = &self.open.entry;
        let mut hashes = entry.spellings().map(|word| sentence_hash(word, text));
        hashes.find(|&hash| entry.origin.sentences.has(hash))
    }

    fn take_out(&mut self, hash: SentenceHash, text: &str) -> Result<()> {
        let Entry { word, sentences, origin, .. } = &mut self.open.entry;
        origin.forget(hash);
        *sentences = origin.count();
        self.open.change = Some(Change::Sentences);
        let is_lost = origin.sentences.held().is_empty() && origin.inherited.is_empty();
        require!(
            text.is_empty() || *sentences == 0 || !is_lost,
            NoContext,
            "no other sentence of \"{word}\" was kept to learn it again from: forget the whole word"
        );
        Ok(())
    }

    fn take_out_unnamed(&mut self) {
        let entry = &mut self.open.entry;
        if entry.has_unnamed() {
            entry.origin.forget_unnamed();
            entry.sentences = entry.origin.count();
            self.open.change = Some(Change::Sentences);
        }
    }
}

impl Record for Draft {
    type List = Vec<Tombstone>;

    fn word(&self) -> &str {
        &self.entry.word
    }

    fn teaching(&self) -> Teaching<'_> {
        self.entry.teaching()
    }

    fn set_teaching(&mut self, teaching: Teaching<'_>) -> Result<(), wug_core::Error> {
        self.entry.set_teaching(teaching.stored());
        self.change = self.change.or(Some(Change::Teaching));
        Ok(())
    }

    fn tombstones(&self) -> &Tombstones {
        &self.tombstones
    }

    fn tombstones_mut(&mut self) -> &mut Tombstones {
        &mut self.tombstones
    }

    fn hash(&self, index: usize) -> Option<SentenceHash> {
        self.entry.origin.sentences.hashes.get(index).copied()
    }

    fn uncounted(&self) -> Option<SentenceHash> {
        self.entry.origin.sentences.ceiling
    }

    fn text(&self, hash: SentenceHash) -> Option<&str> {
        self.entry.origin.sentences.text(hash)
    }

    fn clear(&mut self) {
        self.entry.sentences = 0;
        self.entry.origin.sentences = Sentences::default();
        self.change = Some(Change::Sentences);
    }
}
