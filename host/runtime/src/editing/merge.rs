//! Joins lexicons that were learned apart.

use std::borrow::Cow;

use foldhash::HashSet;
use rayon::prelude::*;
use wug_core::{Fact, OutputRow, Teaching};

use super::Learners;
use crate::error::require;
use crate::lexicon::{Arrival, Change, Family, FromText, Origin, Revision, Sentences, families};
use crate::{Entry, Lexicon, Result, Space};

impl Lexicon {
    /// Adds the words of `other`. Both must have been learned in `space`.
    ///
    /// A word that both learned by `wug`, or both by `bag`, becomes what all the distinct sentences
    /// together would have taught, so merging a copy changes nothing. Other vectors cannot be
    /// combined, nor can two models' evidence without its sentences. Then the entry with more
    /// sentences stays; the words for which one was dropped are returned.
    ///
    /// What either has forgotten or undone stays so, and what either rules out stays ruled out. Of
    /// two meanings, a correction leads one that was given once, and else the first in the alphabet.
    ///
    /// ```
    /// # use wug_runtime::{Learner, Lexicon, Method, Options, Space};
    /// # let space = Space::built_in()?;
    /// # let learner = Learner::new(&space, Options::new(Method::Wug))?;
    /// let mut ours = Lexicon::new(&space);
    /// let mut theirs = Lexicon::new(&space);
    /// learner.learn_into(&mut ours, "zorp", &["She played the zorp."])?;
    /// learner.learn_into(&mut theirs, "zorp", &["She played the zorp.", "Zorps have strings."])?;
    /// ours.merge(&space, &theirs)?;
    /// assert_eq!(ours.entries()[0].sentences, 2);
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn merge(&mut self, space: &Space, other: &Lexicon) -> Result<Vec<String>> {
        let mut other = other.in_space(space)?;
        self.bring_into(space)?;
        self.share_tombstones(&mut other, Some(space))?;
        let read_before = self.read_words().count();

        let arrivals: Vec<_> = other.entries().iter().map(Arrival::of).collect();
        let families = families(space, self, &arrivals);
        let learners =
            Learners::new(space, other.entries().iter().filter(|one| one.method.adds_up()));
        let combined: Vec<_> =
            families.par_iter().map(|family| self.combine(&other, family, &learners)).collect();

        let mut revisions = Vec::new();
        let mut apart = Vec::new();
        for (family, combined) in families.into_iter().zip(combined) {
            match combined {
                Some(entry) => revisions.push(Revision { entry, replaces: family.entries }),
                None => apart.extend(family.arrivals),
            }
        }
        self.revise(revisions);

        apart.sort_unstable();
        let clashes = apart.into_iter().filter_map(|index| self.take_whole(&other, index as u32));
        let clashes = clashes.collect();
        for (row, values) in other.space_output_rows() {
            if self.output_row(OutputRow::Space(row)).is_none() {
                self.amend_overlay([(OutputRow::Space(row), values.clone())]);
            }
        }
        // Words that were read together need no new induction if they are all from one side.
        let is_pending = self.read_words().any(|read| read.pending);
        if is_pending || read_before > 0 && self.read_words().count() > read_before {
            self.induce_read_words(space, None)?;
        }
        self.take_teachings(&other, Some(space))?;
        Ok(clashes)
    }

    /// [`Lexicon::merge`] with the words of a device, whose space need not be at hand. A word that
    /// changes gets its new vector when the lexicon is next used with the space.
    pub fn merge_from_device(&mut self, device: &Lexicon) -> Result<Vec<String>> {
        require!(
            self.fingerprint() == device.fingerprint() && self.dimensions() == device.dimensions(),
            WrongSpace,
            "the lexicon was learned in another space than the device's (fingerprint {:016x}, not \
             {:016x}): move it with `wug lexicon migrate` to the space that the firmware was built with",
            self.fingerprint(),
            device.fingerprint()
        );
        let mut device = Cow::Borrowed(device);
        self.share_tombstones(&mut device, None)?;

        let mut clashes = Vec::new();
        for (index, theirs) in (0..).zip(device.entries()) {
            let position = self.spelled(&theirs.word);
            let own = position.map(|position| self.entry(position));
            if own.is_some_and(|own| own.method == theirs.method && own.has_heard_all_of(theirs)) {
                continue;
            }
            let Some(entry) = own.and_then(|own| own.pooled_with(theirs)) else {
                clashes.extend(self.take_whole(&device, index));
                continue;
            };
            self.notes.mark_stale(&entry.word, Change::Sentences);
            self.amend(position, self.bounded(entry));
        }
        self.take_teachings(&device, None)?;
        Ok(clashes)
    }

    /// A word of `other` with a sentence or a teaching that this lexicon neither holds nor has taken
    /// back. Writing this one over `other` would lose that.
    pub fn first_missing<'o>(&self, other: &'o Lexicon) -> Option<&'o str> {
        let is_missing = |theirs: &&Entry| {
            let own = self.get(&theirs.word);
            let tombstones = self.notes.tombstones(theirs);
            let held: HashSet<Fact> = own.into_iter().flat_map(Entry::facts).collect();
            let mut facts = theirs.facts().filter(|&fact| !tombstones.is_taken_back(fact));
            let is_all_there = |own: &Entry| {
                let mut taught = (0..).map_while(|index| theirs.teaching().fact(index));
                own.has_heard_all_of(theirs) && taught.all(|fact| held.contains(&fact))
            };
            !own.is_some_and(is_all_there) && facts.any(|fact| !held.contains(&fact))
        };
        other.entries().iter().find(is_missing).map(|entry| entry.word.as_str())
    }

    /// Has both drop all that either has taken back.
    fn share_tombstones(&mut self, other: &mut Cow<'_, Self>, space: Option<&Space>) -> Result<()> {
        self.notes.join_all(&other.notes);
        if !self.notes.has_tombstones() {
            return Ok(());
        }
        other.to_mut().notes.join_all(&self.notes);
        for lexicon in [self, other.to_mut()] {
            let entries = lexicon.entries().iter();
            let marked = entries.filter(|entry| !lexicon.notes.tombstones(entry).0.is_empty());
            let words: Vec<String> = marked.map(|entry| entry.word.clone()).collect();
            lexicon.edit(space, 0, |engine| {
                words.iter().try_for_each(|word| engine.merge(word, Teaching::NONE))
            })?;
        }
        Ok(())
    }

    fn take_teachings(&mut self, other: &Lexicon, space: Option<&Space>) -> Result<()> {
        let mut taught = other.taught_positions().map(|position| other.entry(position));
        self.edit(space, 0, |engine| {
            taught.try_for_each(|theirs| engine.merge(&theirs.word, theirs.teaching()))
        })
    }

    fn read_words(&self) -> impl Iterator<Item = &FromText> {
        self.entries().iter().filter_map(|entry| entry.origin.from_text.as_ref())
    }

    /// `entry` with no more texts than this lexicon keeps.
    fn bounded(&self, mut entry: Entry) -> Entry {
        self.sentences_kept().inspect(|&most| entry.keep_texts(most));
        entry
    }

    /// The one entry that a family's members make, if they differ and can be combined.
    fn combine(&self, other: &Lexicon, family: &Family, learners: &Learners) -> Option<Entry> {
        let arrivals = family.arrivals.iter().map(|&index| &other.entries()[index]);
        let own = family.entries.iter().map(|&position| self.entry(position));
        let members: Vec<&Entry> = arrivals.chain(own).collect();
        let learned = members.iter().copied().filter(|member| !member.is_bare());
        let first = learned.clone().next()?;
        if !first.method.adds_up() || members.iter().all(|&member| member == first) {
            return None;
        }

        let heard = members.iter().filter(|member| !member.origin.sentences.is_empty());
        let masked_model = heard.map(|member| member.origin.masked_model).reduce(|one, other| {
            // Unless all agree, they are read again by the network alone.
            one.filter(|_| one == other)
        });
        let mut origin = Origin {
            masked_model: masked_model.flatten(),
            spelling: learned.clone().all(|member| member.origin.spelling),
            center: learned.clone().all(|member| member.origin.center),
            sentences: Sentences::new(0),
            ..Origin::default()
        };
        let learner = learners.of(first).ok()?;
        for member in members {
            learner.add_entry(&mut origin, member).ok()?;
        }
        self.sentences_kept().inspect(|&most| origin.sentences.set_most_texts(most));
        let entry = learner.make_entry_or_defer(origin).ok()?;

        let displaced = self.named(&entry.word);
        displaced.is_none_or(|position| family.entries.contains(&position)).then_some(entry)
    }

    /// Copies an entry of `other`, unless ours has as many sentences. If either has a sentence that
    /// is so dropped, it returns their word.
    fn take_whole(&mut self, other: &Lexicon, position: u32) -> Option<String> {
        let theirs = other.entry(position);
        if theirs.is_bare() && self.spelled(&theirs.word).is_some() {
            return None;
        }
        let own = self.named(&theirs.word).map(|position| self.entry(position));
        let is_replaced = own.is_none_or(|own| own.sentences < theirs.sentences);
        let clashes = own.filter(|own| !own.is_bare()).is_some_and(|own| {
            let (kept, dropped) = if is_replaced { (theirs, own) } else { (own, theirs) };
            let is_told_apart = dropped.has_unnamed() && kept.untaught() != dropped.untaught();
            kept.method != dropped.method || !kept.has_heard_all_of(dropped) || is_told_apart
        });
        let own_teaching = own.and_then(|own| own.taught.clone());
        if is_replaced {
            if let Some(&change) = other.notes.stale.get(&theirs.word) {
                self.notes.mark_stale(&theirs.word, change);
            }
            let mut entry = self.bounded(theirs.clone());
            // Theirs is merged with ours afterwards.
            if let Some(ours) = own_teaching {
                entry.set_taught(&ours);
                self.notes.mark_stale(&theirs.word, Change::Teaching);
            }
            self.insert(entry);
            let output_row = other.output_row(OutputRow::Learned(position)).cloned();
            self.amend_overlay(self.named(&theirs.word).map(OutputRow::Learned).zip(output_row));
        }
        clashes.then(|| theirs.word.clone())
    }
}
