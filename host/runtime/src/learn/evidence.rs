//! The evidence of one sentence, under the methods whose evidence adds up: `wug` and `bag`.

use wug_core::{BoundedOverlay, NoLexicon, Random, Sentence, Token, WordState, Workspace};

use super::{Handling, Learner, Summed};
use crate::lexicon::Contribution;
use crate::passage::Passage;
use crate::{Entry, Result};

impl Learner {
    /// One sentence's evidence, or `None` if it has no slot or no known word.
    pub fn evidence(&self, tokens: &mut [Token]) -> Result<Option<Vec<f32>>> {
        self.evidence_among(&NoLexicon, tokens)
    }

    fn evidence_among(
        &self,
        lexicon: &dyn wug_core::Lexicon,
        tokens: &mut [Token],
    ) -> Result<Option<Vec<f32>>> {
        let core = wug_core::Learner::new(self.space.view(), lexicon, self.options)?;
        let mut scratch = vec![0.0; core.scratch_len(0)];
        let mut overlay = BoundedOverlay::new(&mut [], &mut [], 0);
        let mut random = Random::new(0);
        let workspace = &mut Workspace::new(&mut overlay, &mut random, &mut scratch);

        let mut evidence = vec![0.0; self.space.view().dimensions()];
        match core.learn(&mut [Sentence::new(tokens)], workspace, &mut evidence) {
            Ok(()) => Ok(Some(evidence)),
            Err(wug_core::Error::NoSlot | wug_core::Error::NoContext) => Ok(None),
            Err(other) => Err(other.into()),
        }
    }

    /// Runs the network on the passages that it has not read.
    pub(super) fn encode(&self, passages: &mut [Passage]) -> Result<()> {
        for passage in passages.iter_mut().filter(|passage| passage.evidence.is_none()) {
            passage.evidence = self.evidence(&mut passage.tokens)?.map(Into::into);
        }
        Ok(())
    }

    /// What the models make of each passage, whose tokens were read with `lexicon`.
    pub(crate) fn contributions(
        &self,
        lexicon: &dyn wug_core::Lexicon,
        word: &str,
        passages: &mut [Passage],
    ) -> Result<Vec<Option<Contribution>>> {
        self.prepare(word, passages)?;
        if let Handling::Bag = self.handling {
            for passage in &mut *passages {
                passage.evidence =
                    self.evidence_among(lexicon, &mut passage.tokens)?.map(Into::into);
            }
        }
        Ok(passages.iter().map(|passage| self.contribution(passage)).collect())
    }

    fn contribution(&self, passage: &Passage) -> Option<Contribution> {
        let guess = passage.guess.as_ref().filter(|_| self.guesser.is_some());
        let has_learned_word = passage.tokens.iter().any(|token| token.learned().is_some());
        Some(Contribution {
            evidence: passage.evidence.as_deref()?.to_vec(),
            own_rows: passage.rows(),
            repeatable: self.guesser.is_none() && !has_learned_word,
            predictions: guess.map_or(Vec::new(), |guess| guess.predictions.clone()),
        })
    }

    /// What every one of some prepared passages says.
    pub(super) fn summed_of<'a>(&self, word: &'a str, passages: &[Passage]) -> Result<Summed<'a>> {
        let state = WordState::new(self.model, vec![0.0; self.space.view().dimensions()]);
        let mut summed = Summed::new(word, state, self.options.spelling);
        for passage in passages {
            if let Some(contribution) = self.contribution(passage) {
                summed.state.add(self.model, &passage.tokens, &contribution.evidence)?;
                summed.note(&contribution);
            }
        }
        Ok(summed)
    }

    /// Learns from every one of some prepared passages.
    pub(super) fn infer_from_evidence(&self, word: &str, passages: &[Passage]) -> Result<Entry> {
        if !passages.iter().any(Passage::has_slot) {
            return Err(wug_core::Error::NoSlot.into());
        }
        let summed = self.summed_of(word, passages)?;
        let conclusion = self.conclude(&summed, 0)?;
        let sentences = summed.state.sentences();
        let entry = Entry::new(word.into(), self.options.method, sentences, conclusion.vector);
        Ok(Entry { confidence: conclusion.confidence, ..entry })
    }
}
