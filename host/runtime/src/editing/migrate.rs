//! Moves a lexicon to another space, or to a network that was fitted again.

use rayon::prelude::*;
use serde::Serialize;
use wug_core::{Casing, Method, ModelId, OutputRow};

use super::Learners;
use crate::error::require;
use crate::lexicon::{CarryMap, Origin};
use crate::{Entry, Error, Lexicon, Result, Space, limits, text};

/// A lexicon in its new space, and what became of its words.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Migration {
    /// The words that could be moved.
    #[serde(skip)]
    pub lexicon: Lexicon,
    /// Words that were learned again from their sentences.
    pub relearned: usize,
    /// Those of them that had sentences which were not kept, and so are less sure than before.
    pub partly: Vec<String>,
    /// Words that were mapped, by a map that the new space has for the old one.
    pub carried_over: usize,
    /// Words that are as they were in this space.
    pub unchanged: usize,
    /// Those of them that another network made, and that cannot be learned again. They keep their
    /// vectors, but take no more sentences.
    pub stale: Vec<String>,
    /// Words that could not be moved, and are not in the new lexicon.
    pub left_behind: Vec<LeftBehind>,
}

/// A word that could not be moved.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftBehind {
    /// The word.
    pub word: String,
    /// Why not.
    pub cause: String,
}

enum Moved {
    Unchanged { entry: Entry, stale: bool },
    Relearned { entry: Entry, partly: bool },
    CarriedOver(Entry),
}

struct Move<'a> {
    old: &'a Lexicon,
    space: &'a Space,
    map: Option<CarryMap<'a>>,
    learners: Learners,
}

impl Lexicon {
    /// The words in `space`, each learned again from its sentences by its own method.
    ///
    /// A word without sentences is mapped if `space` has a map for this lexicon's, and is otherwise
    /// [left behind](Migration::left_behind). In the same space, only the words of another network
    /// are learned again, and none is left behind. A masked model's part is not made again.
    ///
    /// What was taught moves too. Without a map, a word whose meaning `space` lacks is left behind.
    ///
    /// ```
    /// # use wug_runtime::{Learner, Lexicon, Method, Options, Space};
    /// let old = Space::built_in()?;
    /// let mut lexicon = Lexicon::new(&old);
    /// Learner::new(&old, Options::new(Method::Sum))?.learn_into(&mut lexicon, "zorp", &["cat zorp"])?;
    ///
    /// let tables = vec![(wug_runtime::TableKind::Meaning, vec![1.0, 0.0, 0.0, 1.0])];
    /// let new = Space::from_tables(&["cat", "dog"], tables, None)?;
    /// assert_eq!(lexicon.migrate(&new)?.lexicon.entries()[0].vector, [1.0, 0.0]);
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn migrate(&self, space: &Space) -> Result<Migration> {
        if self.is_of(space) && !self.notes.stale.is_empty() {
            return self.in_space(space)?.migrate(space);
        }
        let to_space = Move {
            old: self,
            space,
            map: CarryMap::of(space, self).filter(|_| !self.is_of(space)),
            learners: Learners::new(space, self.entries()),
        };
        let mut migration = Migration {
            lexicon: Lexicon::new(space),
            relearned: 0,
            partly: Vec::new(),
            carried_over: 0,
            unchanged: 0,
            stale: Vec::new(),
            left_behind: Vec::new(),
        };
        if self.is_of(space) {
            let rows = self.space_output_rows();
            let rows = rows.map(|(row, values)| (OutputRow::Space(row), values.clone()));
            migration.lexicon.amend_overlay(rows);
        }

        // These take no context from the lexicon. The others do, and are moved in turn.
        let alone = |entry: &Entry| {
            entry.method.adds_up().then(|| to_space.taught_word(entry, &mut Lexicon::new(space)))
        };
        let moved: Vec<_> = self.entries().par_iter().map(alone).collect();
        for ((position, entry), moved) in (0..).zip(self.entries()).zip(moved) {
            let moved = to_space.check_free(entry, &migration.lexicon).and_then(|()| {
                moved.unwrap_or_else(|| to_space.taught_word(entry, &mut migration.lexicon))
            });
            migration.take(self, position, moved);
        }
        for word in migration.lexicon.induce_read_words(space, None)?.dropped {
            migration.relearned = migration.relearned.saturating_sub(1);
            let cause = Error::from(wug_core::Error::NoContext).to_string();
            migration.left_behind.push(LeftBehind { word, cause });
        }
        migration.lexicon.notes.join_all(&self.notes);
        migration.lexicon.set_sentences_kept(self.sentences_kept());
        migration.lexicon.honour_teaching(space)?;
        Ok(migration)
    }
}

impl Migration {
    fn take(&mut self, old: &Lexicon, position: u32, moved: Result<Moved>) {
        match moved {
            Ok(Moved::Unchanged { entry, stale }) => {
                self.unchanged += 1;
                self.stale.extend(stale.then(|| entry.word.clone()));
                let row = OutputRow::Learned(self.lexicon.entries().len() as u32);
                let is_home = old.fingerprint() == self.lexicon.fingerprint();
                let values = old.output_row(OutputRow::Learned(position)).filter(|_| is_home);
                self.lexicon.insert(entry);
                self.lexicon.amend_overlay(values.map(|values| (row, values.clone())));
            }
            Ok(Moved::Relearned { entry, partly }) => {
                self.relearned += 1;
                self.partly.extend(partly.then(|| entry.word.clone()));
                self.lexicon.insert(entry);
            }
            Ok(Moved::CarriedOver(entry)) => {
                self.carried_over += 1;
                self.lexicon.insert(entry);
            }
            Err(cause) => {
                let word = old.entry(position).word.clone();
                self.left_behind.push(LeftBehind { word, cause: cause.to_string() });
            }
        }
    }
}

impl Move<'_> {
    fn spelled(&self, word: &str) -> Result<String> {
        match self.old.is_of(self.space) {
            true => Ok(word.into()),
            false => text::checked_word(word, self.space.view().casing()),
        }
    }

    /// Two words of a cased space may be one in a space without capitals.
    fn check_free(&self, entry: &Entry, new: &Lexicon) -> Result<()> {
        let word = self.spelled(&entry.word)?;
        require!(new.named(&word).is_none(), "another word is spelled \"{word}\" there");
        Ok(())
    }

    /// Moves what the word's sentences gave, and then teaches it again.
    fn taught_word(&self, old: &Entry, context: &mut Lexicon) -> Result<Moved> {
        let Some(taught) = old.taught.as_deref() else { return self.word(old, context) };
        let mut taught = taught.clone();
        let is_home = self.old.is_of(self.space);
        if !is_home && self.space.view().casing() == Casing::Lower {
            taught.text = taught.text.to_lowercase();
        }
        if !is_home && self.map.is_none() {
            self.check_meaning(taught.teaching().meaning().unwrap_or_default())?;
        }

        let mut bare = Entry::bare(self.space, self.spelled(&old.word)?);
        bare.origin.forms = self.forms(old)?;
        let mut moved = match old.is_bare() {
            true => Moved::Unchanged { entry: bare, stale: false },
            false => match self.word(&old.untaught(), context) {
                Err(_) if old.meaning().is_some() => Moved::Relearned { entry: bare, partly: true },
                moved => moved?,
            },
        };
        let (Moved::Unchanged { entry, .. }
        | Moved::Relearned { entry, .. }
        | Moved::CarriedOver(entry)) = &mut moved;
        match is_home {
            true => entry.inherit_teaching(old),
            false => entry.set_taught(&taught),
        }
        // It is kept if the new space lacks a word of the meaning.
        if let Some(map) = self.map.as_ref().filter(|_| old.meaning().is_some()) {
            entry.vector = map.vector(&old.vector);
            entry.confidence = old.confidence;
        }
        Ok(moved)
    }

    /// Each word of a meaning must be in the new space, or be a learned one that moves there.
    fn check_meaning(&self, meaning: &str) -> Result<()> {
        let moves = |word: &str| {
            let entry = self.old.get(word);
            entry.is_some_and(|entry| {
                entry.meaning().is_some() || entry.kept_sentences().count() > 0
            })
        };
        let is_known = |word| self.space.find(word).is_some() || moves(word);
        require!(
            moves(meaning) || meaning.split_whitespace().all(is_known),
            "its meaning, \"{meaning}\", is not known there"
        );
        Ok(())
    }

    fn forms(&self, old: &Entry) -> Result<Vec<String>> {
        old.forms().iter().map(|form| self.spelled(form)).collect()
    }

    fn word(&self, entry: &Entry, context: &mut Lexicon) -> Result<Moved> {
        if self.old.is_of(self.space) {
            let is_current = self.learners.of(entry).is_ok_and(|learner| learner.made(entry));
            let relearned = if is_current { None } else { self.relearn(entry, context).ok() };
            // Its vector is still good here, even if it cannot be refined.
            let unchanged = || Moved::Unchanged { entry: entry.clone(), stale: !is_current };
            return Ok(relearned.unwrap_or_else(unchanged));
        }
        if let [former] = &entry.origin.former[..]
            && former.space == self.space.view().fingerprint()
            && former.vector.len() == self.space.view().dimensions()
            && former.evidence.as_ref().is_none_or(|sum| sum.len() == former.vector.len())
            && entry.origin.sentences.is_empty()
        {
            return Ok(Moved::Unchanged { entry: entry.restored(former), stale: false });
        }
        self.relearn(entry, context).or_else(|cause| match &self.map {
            Some(map) => self.carry(entry, map).map(Moved::CarriedOver),
            None => Err(cause),
        })
    }

    fn relearn(&self, old: &Entry, context: &mut Lexicon) -> Result<Moved> {
        let texts: Vec<&str> = old.kept_sentences().collect();
        if texts.is_empty() {
            return Err(Error::NoContext("none of its sentences was kept".into()));
        }
        let learner = self.learners.of(old)?;
        let wanted = old.sentences.min(limits::EVIDENCE_SENTENCES as u64);
        let is_short = (texts.len() as u64) < wanted;

        if !old.method.adds_up() {
            let learner = learner.clone().with_sentences_kept(old.origin.sentences.most_texts());
            let word = learner.learn_in(context, &old.word, &texts)?.word;
            let entry = context.get(&word).cloned().unwrap_or_else(|| old.clone());
            return Ok(Moved::Relearned { entry, partly: is_short });
        }

        let mut origin = self.origin(old)?;
        origin.forms.push(self.spelled(&old.word)?);
        let mut entry = learner.make_entry_or_defer(origin)?;
        if !old.origin.has_all_texts() {
            entry.origin.former.push(old.as_former(self.old.fingerprint()));
        }
        Ok(Moved::Relearned { entry, partly: is_short && self.map.is_none() })
    }

    /// A word with its evidence or its vector mapped, and its old record beside it.
    fn carry(&self, old: &Entry, map: &CarryMap<'_>) -> Result<Entry> {
        let mut origin = self.origin(old)?;
        origin.carried_over = true;
        origin.former.push(old.as_former(self.old.fingerprint()));
        // Mapped vectors are all somewhat alike, so a word that can be guessed afresh is.
        if old.method == Method::Wug {
            let mut origin = origin.clone();
            origin.forms.push(self.spelled(&old.word)?);
            if let Ok(made) =
                self.learners.of(old).and_then(|learner| learner.make_entry(origin, 0))
            {
                return Ok(made.entry);
            }
        }

        origin.total = old.origin.total.clone();
        origin.total.iter_mut().for_each(|total| total.evidence = map.evidence(&total.evidence));
        Ok(Entry {
            word: self.spelled(&old.word)?,
            vector: map.vector(&old.vector),
            origin,
            taught: None,
            ..*old
        })
    }

    /// The origin of `old` in the new space. Evidence that no text can give again is mapped, or is
    /// dropped for want of a map.
    fn origin(&self, old: &Entry) -> Result<Origin> {
        let mut origin = Origin {
            model: ModelId::of(self.space.view(), old.method),
            masked_model: None,
            forms: self.forms(old)?,
            total: None,
            carried_over: self.map.is_some() && !old.origin.has_all_texts(),
            ..old.origin.clone()
        };
        origin.from_text.iter_mut().for_each(|from_text| from_text.induced = None);
        let Some(map) = &self.map else {
            origin.inherited.clear();
            origin.sentences.drop_contributions();
            return Ok(origin);
        };

        let mapped = |evidence: &[f32]| match old.method {
            Method::Bag => map.vector(evidence),
            _ => map.evidence(evidence),
        };
        for inherited in &mut origin.inherited {
            inherited.sum.evidence = mapped(&inherited.sum.evidence);
        }
        for held in origin.sentences.held_mut() {
            held.contribution.take_if(|_| held.text.is_some());
            if let Some(contribution) = &mut held.contribution {
                contribution.evidence = mapped(&contribution.evidence);
                contribution.own_rows.clear();
            }
        }
        Ok(origin)
    }
}
