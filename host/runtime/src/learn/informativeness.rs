//! CI and CWI of one sentence, on as many threads as pay.

use rayon::prelude::*;
use wug_core::{Cwi, ExactPass, Method, NoLexicon, Options, Token};

use super::SentenceReport;
use crate::passage::{Passage, as_sentences};
use crate::{Lexicon, Result, Space};

/// The multiply-adds that are worth a thread: about a third of a millisecond.
const THREAD_WORK: usize = 30_000_000;

/// Gives `passage` its CI and CWIs, unless it has them.
pub fn measure(space: &Space, options: &Options, passage: &mut Passage) -> Result<()> {
    if passage.ci.is_some() {
        return Ok(());
    }
    let view = space.view();
    let mut measuring = Options::new(Method::SumCwi);
    measuring.cwi = options.cwi;
    measuring.arithmetic = options.arithmetic;
    let learner =
        wug_core::Learner::new(view, &NoLexicon, measuring).map_err(|cause| space.blame(cause))?;
    let words = passage.tokens.iter().filter_map(Token::row).count();
    let wanted = ExactPass::multiply_adds(view, words) / THREAD_WORK;
    // On a pool thread the caller is already spreading sentences over the cores.
    let alone = wanted < 2 || options.cwi != Cwi::Exact || rayon::current_thread_index().is_some();
    let threads = if alone { 1 } else { wanted.min(rayon::current_num_threads()) };
    let each = learner.scratch_len(words);
    let mut scratch = vec![0.0; threads * each];
    as_sentences(std::slice::from_mut(passage), |sentences| {
        let sentence = &mut sentences[0];
        if threads == 1 {
            return Ok(learner.measure(sentence, &mut scratch)?);
        }
        let scan = |(part, scratch)| {
            let mut pass = ExactPass::new(view, sentence.tokens, options.arithmetic, scratch)?;
            pass.scan(pass.blocks() * part / threads..pass.blocks() * (part + 1) / threads);
            Ok(pass)
        };
        let mut passes =
            scratch.par_chunks_mut(each).enumerate().map(scan).collect::<Result<Vec<_>>>()?;
        if let [whole, others @ ..] = &mut passes[..] {
            others.iter().for_each(|other| whole.merge(other));
            whole.finish(sentence);
        }
        Ok(())
    })
}

impl Space {
    /// How informative `sentence` and each of its words are about `word`. Every weight is zero.
    ///
    /// ```
    /// let space = wug_runtime::Space::built_in()?;
    /// let report = space.informativeness("zorp", "The zorp has strings.", wug_runtime::Cwi::Exact)?;
    /// assert!(report.context[2].cwi > report.context[0].cwi);
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn informativeness(&self, word: &str, sentence: &str, cwi: Cwi) -> Result<SentenceReport> {
        let mut passage = Passage::new(self, &NoLexicon, &crate::text::composed(word), sentence)?;
        let mut options = Options::new(Method::SumCwi);
        options.cwi = cwi;
        measure(self, &options, &mut passage)?;
        Ok(SentenceReport::new(self, &Lexicon::new(self), &passage))
    }
}
