//! Joins lexicons that were learned apart.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::iter::Either;
use rayon::prelude::*;
use wug_core::{Fact, Teaching};

use super::Learners;
use crate::lexicon::{Arrival, Change, Family, FromText, Revision, families};
use crate::{Entry, Lexicon, Result, Space, require};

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
        let learners = Learners::new(space, other.entries.iter().filter(|it| it.method.adds_up()));
        let combine = |family: Family| match self.combine(&other, &family, &learners) {
            Some(entry) => Either::Left(Revision { entry, replaces: family.entries }),
            None => Either::Right(family.arrivals),
        };
        let (revisions, apart): (Vec<_>, Vec<_>) = families.into_par_iter().partition_map(combine);
        self.revise(revisions);

        let apart = BTreeSet::from_iter(apart.concat()).into_iter().map(|at| &other.entries[at]);
        let clashes = apart.filter_map(|theirs| self.take_whole(&other, theirs)).collect();
        for (&row, values) in &other.output_rows {
            self.output_rows.entry(row).or_insert_with(|| values.clone());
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
        for theirs in &device.entries {
            let own = self.spelled(&theirs.word).map(|position| self.entry(position));
            if own.is_some_and(|own| own.method == theirs.method && own.has_heard_all_of(theirs)) {
                continue;
            }
            let Some(entry) = own.and_then(|own| own.pooled_with(theirs)) else {
                clashes.extend(self.take_whole(&device, theirs));
                continue;
            };
            self.notes.mark_stale(&entry.word, Change::Sentences);
            self.insert(self.bounded(entry));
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
                own.has_heard_all_of(theirs)
                    && theirs.teaching().facts().all(|it| held.contains(&it))
            };
            !own.is_some_and(is_all_there) && facts.any(|fact| !held.contains(&fact))
        };
        other.entries().iter().find(is_missing).map(|entry| entry.word.as_str())
    }

    /// Has both drop all that either has taken back.
    fn share_tombstones(&mut self, other: &mut Cow<'_, Self>, space: Option<&Space>) -> Result<()> {
        self.notes.join_all(&other.notes);
        if self.notes.tombstones.is_empty() {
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
        let first = members.iter().find(|member| !member.is_bare())?;
        let is_copy = |one: &&Entry| {
            (&one.word, &one.vector, &one.origin) == (&first.word, &first.vector, &first.origin)
                && one.taught == first.taught
        };
        if !first.method.adds_up() || members.iter().all(is_copy) {
            return None;
        }
        let learner = learners.of(first).ok()?;
        let mut origin = learner.joint_origin(&members).ok()?;
        self.sentences_kept().inspect(|&most| origin.sentences.most_texts = most);
        let entry = learner.make_entry_or_defer(origin).ok()?;
        let displaced = self.named(&entry.word);
        displaced.is_none_or(|position| family.entries.contains(&position)).then_some(entry)
    }

    /// Copies an entry of `other`, unless ours has as many sentences. If either has a sentence that
    /// is so dropped, it returns their word.
    fn take_whole(&mut self, other: &Lexicon, theirs: &Entry) -> Option<String> {
        if theirs.is_bare() && self.spelled(&theirs.word).is_some() {
            return None;
        }
        let own = self.named(&theirs.word).map(|position| self.entry(position));
        let is_replaced = own.is_none_or(|own| own.sentences < theirs.sentences);
        let clashes = own.filter(|own| !own.is_bare()).is_some_and(|own| {
            let (kept, dropped) = if is_replaced { (theirs, own) } else { (own, theirs) };
            let is_told_apart = dropped.has_unnamed()
                && (kept.untaught_vector(), &kept.origin)
                    != (dropped.untaught_vector(), &dropped.origin);
            kept.method != dropped.method || !kept.has_heard_all_of(dropped) || is_told_apart
        });
        if is_replaced {
            let mut entry = self.bounded(theirs.clone());
            // Their teaching is merged with ours afterwards.
            let taught = own.filter(|own| own.is_taught());
            taught.inspect(|own| entry.set_teaching(own.teaching().stored()));
            let change = other.notes.stale.get(&theirs.word).copied();
            if let Some(change) = change.or(taught.map(|_| Change::Teaching)) {
                self.notes.mark_stale(&theirs.word, change);
            }
            self.insert(entry);
        }
        clashes.then(|| theirs.word.clone())
    }
}
