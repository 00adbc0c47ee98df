//! Joins lexicons that were learned apart.

use rayon::prelude::*;
use wug_core::{Method, Options, OutputRow};

use super::{Entry, Lexicon};
use crate::{Learner, Result, Space};

impl Lexicon {
    /// Adds the words of `other`. Both must have been learned in `space`.
    ///
    /// A word that both learned by `wug`, or both by `bag`, becomes what all the sentences together
    /// would have taught. Other vectors cannot be combined, so the entry with more sentences stays;
    /// the words for which one was dropped are returned.
    ///
    /// ```
    /// # use wug_runtime::{Learner, Lexicon, Method, Options, Space};
    /// # let space = Space::built_in()?;
    /// # let learner = Learner::new(&space, Options::new(Method::Wug))?;
    /// let (mut ours, mut theirs) = (Lexicon::new(&space), Lexicon::new(&space));
    /// learner.learn_into(&mut ours, "zorp", &["She played the zorp."])?;
    /// learner.learn_into(&mut theirs, "zorp", &["A zorp has four strings."])?;
    /// ours.merge(&space, &theirs)?;
    /// assert_eq!(ours.entries()[0].sentences, 2);
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn merge(&mut self, space: &Space, other: &Lexicon) -> Result<Vec<String>> {
        self.check(space)?;
        other.check(space)?;
        let learner = |(method, spelling)| {
            let mut options = Options::new(method);
            options.spelling = spelling;
            Learner::new(space, options)
        };
        let [bag, unspelled, spelled] =
            [(Method::Bag, false), (Method::Wug, false), (Method::Wug, true)].map(learner);
        let has_spelling = |entry: &Entry| entry.evidence.as_ref().is_some_and(|own| own.spelling);
        let combine = |entry: &Entry| {
            let own =
                self.exactly(&entry.word).filter(|own| own.running_sum(entry.method).is_some());
            let Some((own, sum)) = own.zip(entry.running_sum(entry.method)) else {
                return Ok(None);
            };
            let learner = match entry.method {
                Method::Bag => &bag,
                _ if has_spelling(own) && has_spelling(entry) => &spelled,
                _ => &unspelled,
            };
            let learner = learner.as_ref().map_err(crate::Error::request)?;
            learner.refine(&entry.word, sum.to_vec(), entry.sentences, self).map(Some)
        };
        let combined = other.entries.par_iter().map(combine).collect::<Result<Vec<_>>>()?;

        let mut clashes = Vec::new();
        for ((index, entry), combined) in (0..).zip(&other.entries).zip(combined) {
            if let Some(own) = self.exactly(&entry.word).filter(|_| combined.is_none()) {
                clashes.extend((own != entry).then(|| entry.word.clone()));
                if own.sentences >= entry.sentences {
                    continue;
                }
            }
            self.insert(combined.unwrap_or_else(|| entry.clone()));
            if let Some(output) = other.overlay.get(&OutputRow::Learned(index)) {
                self.overlay.insert(OutputRow::Learned(self.index[&entry.word]), output.clone());
            }
        }
        for (row, output) in
            other.overlay.iter().filter(|(row, _)| matches!(row, OutputRow::Space(_)))
        {
            self.overlay.entry(*row).or_insert_with(|| output.clone());
        }
        Ok(clashes)
    }
}
