//! Gives the words that were read their vectors, after any change to the set of them.

use rayon::prelude::*;
use wug_core::Method;
use wug_core::kernel::add_scaled;

use super::Learners;
use crate::induction::{InducedWord, OtherSense, induce};
use crate::lexicon::FromText;
use crate::{Entry, Error, Learner, Lexicon, Result, Space, progress};

/// The sentences of each word that a masked model reads.
const MASKED_SENTENCES: usize = 4;

/// What came of learning a lexicon's words together.
#[derive(Default)]
pub(crate) struct Remarks {
    /// The known words that its sentences use in another sense.
    pub other_senses: Vec<OtherSense>,
    /// The words that were removed, since their sentences said nothing of them.
    pub dropped: Vec<String>,
}

impl Lexicon {
    /// Learns all the words that were read from all of their sentences. `reader` is needed only if
    /// it has a masked model.
    pub(crate) fn induce_read_words(
        &mut self,
        space: &Space,
        reader: Option<&Learner>,
    ) -> Result<Remarks> {
        let was_read = |entry: &&Entry| entry.origin.from_text.is_some();
        let learners = Learners::new(space, self.entries.iter().filter(was_read));
        let mut remarks = Remarks::default();
        for method in [Method::Bag, Method::Wug] {
            let learner_of = |entry| {
                let entry: &Entry = Some(entry).filter(|it| was_read(it) && it.method == method)?;
                let model = entry.origin.masked_model;
                match reader.filter(|reader| model.is_some() && reader.masked_model == model) {
                    Some(reader) => reader.made(entry).then_some(reader),
                    None => learners.maker_of(entry),
                }
            };
            let learners: Vec<Option<&Learner>> = self.entries.iter().map(learner_of).collect();
            if learners.iter().all(Option::is_none) {
                continue;
            }
            let induced = induce(space, &self.entries, &learners)?;
            remarks.other_senses = induced.other_senses;
            let bar = progress::bar("finishing", learners.len() as u64);
            let work = self.entries.par_iter_mut().zip(learners).zip(induced.words);
            work.try_for_each(|((entry, learner), word)| {
                bar.inc(1);
                learner.map_or(Ok(()), |learner| finish(learner, entry, word))
            })?;
        }
        self.retain(|entry| {
            let is_pending = entry.origin.from_text.as_ref().is_some_and(|read| read.pending);
            let is_empty = is_pending && !entry.is_taught();
            remarks.dropped.extend(is_empty.then(|| entry.word.clone()));
            !is_empty
        });
        Ok(remarks)
    }
}

/// Makes `entry` what `word` says, with the evidence of its sentences if that has to be kept.
fn finish(learner: &Learner, entry: &mut Entry, word: Option<InducedWord>) -> Result<()> {
    let alone = word.as_ref().filter(|_| !entry.origin.keeps_evidence());
    let Some(read) = &entry.origin.from_text else { return Ok(()) };
    let induced = word.as_ref().map(|word| word.induced.clone());
    if !read.pending && read.induced == induced && entry.origin.total.is_some() == alone.is_none() {
        return Ok(());
    }
    let mut new = Entry { taught: None, ..entry.clone() };
    new.origin.from_text = Some(FromText { induced, pending: false, ..read.clone() });
    if let Some(InducedWord { induced, shift }) = alone {
        new.vector = induced.meaning();
        shift.iter().for_each(|shift| add_scaled(&mut new.vector, 1.0, shift));
        learner.give_typical_length(&mut new.vector);
        new.confidence = (new.method == Method::Wug).then_some(induced.confidence);
        new.origin.total = None;
        new.origin.sentences.trim();
    } else {
        new = match with_evidence(learner, new) {
            Err(Error::Core(wug_core::Error::NoContext)) => return Ok(()),
            made => Entry { output_row: entry.output_row.clone(), ..made? },
        };
    }
    new.inherit_teaching(entry);
    *entry = new;
    Ok(())
}

fn with_evidence(learner: &Learner, Entry { word, mut origin, .. }: Entry) -> Result<Entry> {
    origin.forms.push(word);
    if origin.masked_model.is_none() || !origin.has_all_texts() {
        return learner.make_entry(origin);
    }
    let all = origin.sentences.clone();
    origin.sentences.held.truncate(MASKED_SENTENCES);
    let mut entry = learner.make_entry(origin)?;
    entry.origin.sentences.merge(all);
    entry.origin.sentences.trim();
    Ok(entry)
}
