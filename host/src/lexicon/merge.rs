//! Joins lexicons that were learned apart.

use rayon::prelude::*;
use wug_core::{Method, Options, OutputRow};

use super::{Entry, Lexicon};
use crate::{Learner, Result, Space};

impl Lexicon {
    /// Adds the words of `other`. Both must have been learned in `space`.
    ///
    /// A word that both learned by `wug` becomes what one lexicon would have learned from all the
    /// sentences. Other methods' vectors cannot be combined, so the entry with more sentences
    /// stays; the words for which one was dropped are returned.
    ///
    /// ```
    /// # use wug::{Learner, Lexicon, Method, Options, Space};
    /// # let space = Space::built_in()?;
    /// # let learner = Learner::new(&space, Options::new(Method::Wug))?;
    /// let (mut ours, mut theirs) = (Lexicon::new(&space), Lexicon::new(&space));
    /// learner.learn_into(&mut ours, "zorp", &["She played the zorp."])?;
    /// learner.learn_into(&mut theirs, "zorp", &["A zorp has four strings."])?;
    /// ours.merge(&space, &theirs)?;
    /// assert_eq!(ours.entries()[0].sentences, 2);
    /// # Ok::<(), wug::Error>(())
    /// ```
    pub fn merge(&mut self, space: &Space, other: &Lexicon) -> Result<Vec<String>> {
        self.check(space)?;
        other.check(space)?;
        let learner = |spelling| {
            let mut options = Options::new(Method::Wug);
            options.spelling = spelling;
            Learner::new(space, options)
        };
        let learners = [false, true].map(learner);
        let combine = |entry: &Entry| {
            let own = self.exactly(&entry.word).and_then(|own| own.evidence.as_ref());
            let Some((own, theirs)) = own.zip(entry.evidence.as_ref()) else { return Ok(None) };
            let learner = learners[usize::from(own.spelling && theirs.spelling)].as_ref();
            let learner = learner.map_err(crate::Error::request)?;
            learner.refine(&entry.word, theirs.sum.clone(), entry.sentences, self).map(Some)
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
