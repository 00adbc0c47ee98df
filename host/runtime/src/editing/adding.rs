//! Adds a word to a lexicon, in memory or in its file.

use std::path::Path;

use serde::Serialize;
use wug_core::{Lexicon as _, Tokens};

use crate::error::require;
use crate::lexicon::{LockedLexicon, Records, needs_lexicon, relatives};
use crate::passage::with_phrases;
use crate::search::{Among, Query};
use crate::{Learned, Learner, Lexicon, Neighbour, Result, text};

const OWN_SPACE: &str = "context2vec's vectors lie among its own, not the space's, so they cannot \
                         join the space's lexicon: use the method substitutes";

/// A learned word with its neighbours.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// The word, and how each sentence was used.
    #[serde(flatten)]
    pub learned: Learned,
    /// Its neighbours, nearest first.
    pub neighbours: Vec<Neighbour>,
}

impl Learner {
    /// As [`Learner::learn`], with the words of `lexicon` as context, and adds the word to it.
    ///
    /// `wug` and `bag` add to the sentences that the word has there, and count none twice. `wug` takes
    /// no context from `lexicon`, and also refines a regular inflection of the word. The other methods
    /// learn from these sentences alone, and keep the earlier ones.
    pub fn learn_into(
        &self,
        lexicon: &mut Lexicon,
        word: &str,
        sentences: &[impl AsRef<str>],
    ) -> Result<Learned> {
        require!(
            self.learns_in_given_space() || lexicon.is_of(self.space()),
            WrongSpace,
            "{OWN_SPACE}"
        );
        lexicon.bring_into(self.space())?;
        let sentences: Vec<&str> = sentences.iter().map(AsRef::as_ref).collect();
        self.keeping_as(lexicon).learn_in(lexicon, word, &sentences)
    }

    /// [`Learner::learn_into`] a lexicon's file, which need not exist, and finds so many neighbours.
    ///
    /// It is much quicker than [`Lexicon::update`] on a large file, of which it decodes only the
    /// words that it needs.
    pub fn learn_into_file(
        &self,
        path: impl AsRef<Path>,
        word: &str,
        sentences: &[impl AsRef<str>],
        neighbours: usize,
    ) -> Result<Answer> {
        let sentences: Vec<&str> = sentences.iter().map(AsRef::as_ref).collect();
        self.add_to_file(path.as_ref(), word, &sentences, neighbours)
    }

    fn add_to_file(
        &self,
        path: &Path,
        word: &str,
        sentences: &[&str],
        count: usize,
    ) -> Result<Answer> {
        require!(self.learns_in_given_space(), WrongSpace, "{OWN_SPACE}");
        let file = LockedLexicon::open(path)?;
        let empty = Lexicon::new(self.space());
        let is_ready = |records: &Records<'_>| {
            records.has_coordinates_of(&empty)
                && records.notes().is_some_and(|it| it.stale.is_empty())
        };
        let Some(records) = file.records()?.filter(is_ready) else {
            let mut lexicon = Lexicon::locked_for(&file, self.space())?;
            let learned = self.keeping_as(&mut lexicon).learn_in(&mut lexicon, word, sentences)?;
            let neighbours =
                self.neighbours(&learned, count, &lexicon, &Records::default(), &[])?;
            file.store(&lexicon)?;
            return Ok(Answer { learned, neighbours });
        };

        let needed = self.needed(&records, word, sentences)?;
        let mut excerpt = file.excerpt(&records, &needed)?;
        let learned = self.keeping_as(&mut excerpt).learn_in(&mut excerpt, word, sentences)?;
        let neighbours = self.neighbours(&learned, count, &excerpt, &records, &needed)?;
        file.store_excerpt(&records, &needed, &excerpt)?;
        Ok(Answer { learned, neighbours })
    }

    /// The positions, in order, of the entries that `word` may refine or have as context.
    fn needed(&self, records: &Records<'_>, word: &str, sentences: &[&str]) -> Result<Vec<u32>> {
        let space = self.space();
        let word = text::checked_word(word, space.view().casing())?;
        // A meaning that is a learned word follows that word as it changes.
        let mut teachings = records.words().iter().filter_map(|record| record.teaching);
        if teachings.any(|teaching| needs_lexicon(space, teaching)) {
            return Ok((0..records.words().len() as u32).collect());
        }
        let mut needed = Vec::from_iter(records.find(&word));
        needed.extend(relatives(space, &word).filter_map(|relative| records.find(&relative)));
        for sentence in sentences {
            let sentence = text::composed(sentence);
            let tokens = Tokens::new(space.view(), records, &word, &sentence);
            let tokens: Vec<_> = tokens.collect();
            let joined = with_phrases(space, records, &sentence, &tokens);
            needed.extend(tokens.iter().chain(&joined).filter_map(|token| token.learned()));
        }
        needed.sort_unstable();
        needed.dedup();
        Ok(needed)
    }

    /// Among the space, `excerpt`, and those of `records` that the excerpt was not `taken` from.
    fn neighbours(
        &self,
        learned: &Learned,
        count: usize,
        excerpt: &Lexicon,
        records: &Records<'_>,
        taken: &[u32],
    ) -> Result<Vec<Neighbour>> {
        let vector = &learned.vector;
        let words = records.words().iter().map(|record| record.word);
        let stored = (0..).zip(words.zip(records.similarities(vector)));
        let others = stored.filter(|(position, _)| taken.binary_search(position).is_err());
        let others = others.filter_map(|(_, (word, cosine))| Some((word, cosine?)));
        let cosines = others.chain(excerpt.similarities(vector));

        let is_learned = |word: &str| excerpt.named(word).or(records.named(word)).is_some();
        let query = Query { vector, except: &learned.word, count, among: Among::All };
        self.space().nearest_beside(&query, cosines, &is_learned)
    }
}
