//! Moves a lexicon to another space, or to a network that was fitted again.

use rayon::prelude::*;
use serde::Serialize;
use wug_core::space::carry::CarryMap;
use wug_core::{Casing, Method, ModelId, Table, Teaching};

use super::Learners;
use crate::lexicon::Origin;
use crate::{Entry, Error, Lexicon, Result, Space, limits, require, text};

/// A lexicon in its new space, and what became of its words.
#[derive(Clone, Debug, Default, Serialize)]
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

#[derive(PartialEq)]
enum Fate {
    Unchanged,
    Stale,
    Relearned,
    PartlyRelearned,
    CarriedOver,
}

struct Move<'a> {
    old: &'a Lexicon,
    space: &'a Space,
    /// Whether the space is the lexicon's own.
    is_home: bool,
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
        let is_home = self.is_of(space);
        if is_home && !self.notes.stale.is_empty() {
            return self.in_space(space)?.migrate(space);
        }
        let learners = Learners::new(space, self.entries());
        let to_space = Move { old: self, space, is_home, map: self.carry_map(space), learners };
        let mut new = Migration { lexicon: Lexicon::new(space), ..Migration::default() };
        if is_home {
            new.lexicon.output_rows.clone_from(&self.output_rows);
        }

        // These take no context from the lexicon. The others do, and are moved in turn.
        let alone = |old: &Entry| {
            old.method.adds_up().then(|| to_space.taught_word(old, &mut Lexicon::new(space)))
        };
        let moved: Vec<_> = self.entries.par_iter().map(alone).collect();
        for (old, moved) in self.entries.iter().zip(moved) {
            let moved = to_space.spelled(&old.word).and_then(|word| {
                // Two words of a cased space may be one in a space without capitals.
                let is_free = new.lexicon.named(&word).is_none();
                require!(is_free, "another word is spelled \"{word}\" there");
                moved.unwrap_or_else(|| to_space.taught_word(old, &mut new.lexicon))
            });
            match moved {
                Ok((entry, fate)) => new.take(entry, fate),
                Err(cause) => new.leave(old.word.clone(), cause),
            }
        }
        for word in new.lexicon.induce_read_words(space, None)?.dropped {
            new.relearned = new.relearned.saturating_sub(1);
            new.leave(word, wug_core::Error::NoContext.into());
        }
        new.lexicon.notes.join_all(&self.notes);
        new.lexicon.notes.sentences_kept = self.notes.sentences_kept;
        new.lexicon.honour_teaching(space).map(|()| new)
    }
}

impl Migration {
    fn take(&mut self, entry: Entry, fate: Fate) {
        match fate {
            Fate::Unchanged | Fate::Stale => self.unchanged += 1,
            Fate::Relearned | Fate::PartlyRelearned => self.relearned += 1,
            Fate::CarriedOver => self.carried_over += 1,
        }
        self.stale.extend((fate == Fate::Stale).then(|| entry.word.clone()));
        self.partly.extend((fate == Fate::PartlyRelearned).then(|| entry.word.clone()));
        self.lexicon.insert(entry);
    }

    fn leave(&mut self, word: String, cause: Error) {
        self.left_behind.push(LeftBehind { word, cause: cause.to_string() });
    }
}

fn mapped(matrix: &Table<'_>, old: &[f32]) -> Vec<f32> {
    let mut new = vec![0.0; matrix.dimensions()];
    matrix.add_all(old, &mut new);
    new
}

impl Move<'_> {
    fn spelled(&self, word: &str) -> Result<String> {
        let casing = self.space.view().casing();
        if self.is_home { Ok(word.into()) } else { text::checked_word(word, casing) }
    }

    /// Moves what the word's sentences gave, and then teaches it again.
    fn taught_word(&self, old: &Entry, context: &mut Lexicon) -> Result<(Entry, Fate)> {
        if !old.is_taught() {
            return self.word(old, context);
        }
        let mut text = old.teaching().stored().to_owned();
        if self.space.view().casing() == Casing::Lower {
            text = text.to_lowercase();
        }
        if !self.is_home && self.map.is_none() {
            self.check_meaning(Teaching::from_stored(&text).meaning().unwrap_or_default())?;
        }

        let mut bare = Entry::bare(self.space, self.spelled(&old.word)?);
        bare.origin.forms = old.forms().iter().map(|it| self.spelled(it)).collect::<Result<_>>()?;
        bare.output_row = old.output_row.clone().filter(|_| self.is_home);
        let (mut entry, fate) = match (!old.is_bare()).then(|| self.word(&old.untaught(), context))
        {
            None => (bare, Fate::Unchanged),
            Some(Err(_)) if old.meaning().is_some() => (bare, Fate::PartlyRelearned),
            Some(moved) => moved?,
        };
        match self.is_home {
            true => entry.inherit_teaching(old),
            false => entry.set_teaching(&text),
        }
        // It is kept if the new space lacks a word of the meaning.
        if let Some(map) = self.map.as_ref().filter(|_| old.meaning().is_some()) {
            entry.vector = mapped(&map.vectors, &old.vector);
            entry.confidence = old.confidence;
        }
        Ok((entry, fate))
    }

    /// Each word of a meaning must be in the new space, or be a learned one that moves there.
    fn check_meaning(&self, meaning: &str) -> Result<()> {
        let can_move = |it: &Entry| it.meaning().is_some() || it.kept_sentences().count() > 0;
        let moves = |word: &str| self.old.get(word).is_some_and(can_move);
        let is_known = |word| self.space.find(word).is_some() || moves(word);
        require!(
            moves(meaning) || meaning.split_whitespace().all(is_known),
            "its meaning, \"{meaning}\", is not known there"
        );
        Ok(())
    }

    fn word(&self, old: &Entry, context: &mut Lexicon) -> Result<(Entry, Fate)> {
        if self.is_home {
            return Ok(match self.learners.maker_of(old) {
                Some(_) => (old.clone(), Fate::Unchanged),
                // Its vector is still good here, even if it cannot be refined.
                None => self.relearn(old, context).unwrap_or_else(|_| (old.clone(), Fate::Stale)),
            });
        }
        if let [former] = &old.origin.former[..]
            && former.space == self.space.view().fingerprint()
            && former.vector.len() == self.space.view().dimensions()
            && former.evidence.as_ref().is_none_or(|sum| sum.len() == former.vector.len())
            && old.origin.sentences.is_empty()
        {
            return Ok((old.restored(former), Fate::Unchanged));
        }
        self.relearn(old, context).or_else(|cause| match &self.map {
            Some(map) => Ok((self.carry(old, map)?, Fate::CarriedOver)),
            None => Err(cause),
        })
    }

    fn relearn(&self, old: &Entry, context: &mut Lexicon) -> Result<(Entry, Fate)> {
        let kept = old.kept_sentences().count() as u64;
        require!(kept > 0, NoContext, "none of its sentences was kept");
        let learner = self.learners.of(old)?;
        let entry = match old.method.adds_up() {
            true => learner.make_entry_or_defer(self.origin(old)?)?,
            false => learner.learn_afresh(context, old)?,
        };
        let is_mapped = old.method.adds_up() && self.map.is_some();
        let is_whole = is_mapped || kept >= old.sentences.min(limits::EVIDENCE_SENTENCES as u64);
        Ok((entry, if is_whole { Fate::Relearned } else { Fate::PartlyRelearned }))
    }

    /// A word with its evidence or its vector mapped, and its old record beside it.
    fn carry(&self, old: &Entry, map: &CarryMap<'_>) -> Result<Entry> {
        let mut origin = Origin { carried_over: true, ..self.origin(old)? };
        origin.former.extend(old.origin.has_all_texts().then(|| old.as_former(self.old)));
        // Mapped vectors are all somewhat alike, so a word that can be guessed afresh is.
        if old.method == Method::Wug
            && let Ok(entry) = self.learners.of(old).and_then(|it| it.make_entry(origin.clone()))
        {
            return Ok(entry);
        }
        origin.total = old.origin.total.clone();
        origin.total.iter_mut().for_each(|sum| sum.evidence = mapped(&map.evidence, &sum.evidence));
        let word = origin.forms.remove(0);
        let vector = mapped(&map.vectors, &old.vector);
        Ok(Entry { word, vector, origin, taught: None, output_row: None, ..*old })
    }

    /// The origin of `old` in the new space, with all its spellings. Evidence that no text can give
    /// again is mapped, or is dropped for want of a map, and then the old record stays beside it.
    fn origin(&self, old: &Entry) -> Result<Origin> {
        let lacks_texts = !old.origin.has_all_texts();
        let mut origin = Origin {
            model: ModelId::of(self.space.view(), old.method),
            masked_model: None,
            forms: old.spellings().map(|word| self.spelled(word)).collect::<Result<_>>()?,
            total: None,
            carried_over: self.map.is_some() && lacks_texts,
            ..old.origin.clone()
        };
        origin.former.extend(lacks_texts.then(|| old.as_former(self.old)));
        origin.from_text.iter_mut().for_each(|from_text| from_text.induced = None);
        let Some(map) = &self.map else {
            origin.inherited.clear();
            origin.sentences.drop_contributions();
            return Ok(origin);
        };

        let matrix = if old.method == Method::Bag { &map.vectors } else { &map.evidence };
        for inherited in &mut origin.inherited {
            inherited.sum.evidence = mapped(matrix, &inherited.sum.evidence);
        }
        for held in &mut origin.sentences.held {
            held.contribution.take_if(|_| held.text.is_some());
            if let Some(contribution) = &mut held.contribution {
                contribution.evidence = mapped(matrix, &contribution.evidence);
                contribution.own_rows.clear();
            }
        }
        Ok(origin)
    }
}
