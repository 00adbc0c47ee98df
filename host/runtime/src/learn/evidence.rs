//! The methods under which a word is a running sum that more sentences add to: `wug` and `bag`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use wug_core::internal::add_scaled;
use wug_core::internal::encoder::Spelled;
use wug_core::internal::encoder::layout::centred_direction;
use wug_core::{BoundedOverlay, Method, NoLexicon, Random, Sentence, Token, Workspace};

use super::{Learner, Passage, TrigramIndex};
use crate::lexicon::Evidence;
use crate::{Entry, Lexicon, Result};

/// Words whose lookalikes are found by a scan before an index is worth building.
const SCANS: usize = 4;

/// The evidence that a masked language model's substitutes add when they all agree.
const SUBSTITUTES_GAIN: f32 = 20.0;

#[derive(Debug, Default)]
pub(super) struct Lookalikes {
    scans: AtomicUsize,
    index: OnceLock<TrigramIndex>,
}

impl Learner {
    fn core(&self) -> Result<wug_core::Learner<'_>> {
        Ok(wug_core::Learner::new(self.space.view(), &NoLexicon, self.options)?)
    }

    /// One sentence's evidence, or `None` if it has no slot or no known word.
    #[doc(hidden)]
    pub fn evidence(&self, tokens: &mut [Token]) -> Result<Option<Vec<f32>>> {
        let learner = self.core()?;
        let mut scratch = vec![0.0; learner.scratch_len(0)];
        let mut evidence = vec![0.0; self.space.view().dimensions()];
        let (overlay, random) =
            (&mut BoundedOverlay::new(&mut [], &mut [], 0), &mut Random::new(0));
        let workspace = &mut Workspace::new(overlay, random, &mut scratch);
        match learner.learn(&mut [Sentence::new(tokens)], workspace, &mut evidence) {
            Ok(()) => Ok(Some(evidence)),
            Err(wug_core::Error::NoSlot | wug_core::Error::NoContext) => Ok(None),
            Err(other) => Err(other.into()),
        }
    }

    pub(super) fn prepare_evidence(&self, passages: &mut [Passage]) -> Result<()> {
        for passage in passages.iter_mut().filter(|passage| passage.evidence.is_none()) {
            passage.evidence = self.evidence(&mut passage.tokens)?.map(Into::into);
        }
        Ok(())
    }

    /// Learns from prepared passages, on top of what `lexicon` has gathered for the word.
    pub(super) fn infer_from_evidence(
        &self,
        word: &str,
        passages: &[Passage],
        lexicon: &Lexicon,
    ) -> Result<Entry> {
        let (mut sum, mut sentences) = (vec![0.0; self.space.view().dimensions()], 0);
        for (passage, evidence) in
            passages.iter().filter_map(|passage| Some((passage, passage.evidence.as_ref()?)))
        {
            add_scaled(&mut sum, 1.0, evidence);
            if let Some(guess) = passage.guess.as_ref().filter(|_| self.guesser.is_some()) {
                add_scaled(
                    &mut sum,
                    SUBSTITUTES_GAIN,
                    &self.centred_substitutes(&guess.substitutes),
                );
            }
            sentences += 1;
        }
        if sentences == 0 {
            let slotted = passages.iter().any(Passage::has_slot);
            return Err(
                if slotted { wug_core::Error::NoContext } else { wug_core::Error::NoSlot }.into()
            );
        }
        self.refine(word, sum, sentences, lexicon)
    }

    /// The weighted mean of the substitutes' centred directions, which is short if they disagree.
    fn centred_substitutes(&self, substitutes: &[(u32, f32)]) -> Vec<f32> {
        let view = self.space.view();
        let (mut mean, mut direction) =
            (vec![0.0; view.dimensions()], vec![0.0; view.dimensions()]);
        for &(row, weight) in substitutes {
            centred_direction(view, row, &mut direction);
            add_scaled(&mut mean, weight, &direction);
        }
        mean
    }

    /// The entry for `word` once `sum`, of so many sentences, joins what `lexicon` has for it.
    #[doc(hidden)]
    pub fn refine(
        &self,
        word: &str,
        mut sum: Vec<f32>,
        mut sentences: u64,
        lexicon: &Lexicon,
    ) -> Result<Entry> {
        let method = self.options.method;
        if let Some(earlier) = lexicon.exactly(word)
            && let Some(earlier_sum) = earlier.running_sum(method)
        {
            add_scaled(&mut sum, 1.0, earlier_sum);
            sentences = sentences.saturating_add(earlier.sentences);
        }
        if method == Method::Bag {
            return Ok(Entry::new(word.into(), method, sentences, sum));
        }
        let (learner, spelling) = (self.core()?, self.options.spelling);
        let (mut scratch, mut vector) = (vec![0.0; learner.scratch_len(0)], vec![0.0; sum.len()]);
        let mut rows = self.lookalike_rows(word).filter(|row| !self.hidden.contains(row));
        let own_words = &wug_core::OwnWords::default();
        let heard = wug_core::Heard::new(word, &sum, sentences, own_words);
        let allow = |row| !self.hidden.contains(&row);
        let among = wug_core::internal::Among { lookalikes: &mut rows, guesses: &allow };
        let confidence =
            learner.guess_among(&heard, among, &mut scratch, &mut vector, &mut [])?.confidence;
        let entry = Entry::new(word.into(), method, sentences, vector);
        Ok(Entry { confidence, evidence: Some(Evidence { sum, spelling }), ..entry })
    }

    fn lookalike_rows(&self, word: &str) -> Box<dyn Iterator<Item = u32>> {
        let Lookalikes { scans, index } = &*self.lookalikes;
        if !self.options.spelling || scans.fetch_add(1, Relaxed) < SCANS {
            return Box::new(0..self.space.view().words() as u32);
        }
        let index = index.get_or_init(|| TrigramIndex::new(&self.space));
        Box::new(index.shortlist(&Spelled::new(word)).into_iter())
    }
}
