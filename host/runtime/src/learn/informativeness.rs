//! CI and CWI of one sentence, on as many threads as pay.

use rayon::prelude::*;
use wug_core::{Cwi, ExactPass, Method, NoLexicon, Options, Token};

use super::SentenceReport;
use crate::{Lexicon, Passage, Result, Space};

/// The multiply-adds that are worth a thread: about a third of a millisecond.
const THREAD_WORK: usize = 30_000_000;

/// Gives `passage` its CI and CWIs, under the options of a method that uses them.
pub(super) fn measure(space: &Space, options: Options, passage: &mut Passage) -> Result<()> {
    let view = space.view();
    let learner =
        wug_core::Learner::new(view, &NoLexicon, options).map_err(|cause| space.blame(cause))?;
    let words = passage.tokens.iter().filter_map(Token::row).count();
    let wanted = ExactPass::multiply_adds(view, words) / THREAD_WORK;
    // On a pool thread the caller is already spreading sentences over the cores.
    let alone = wanted < 2 || options.cwi != Cwi::Exact || rayon::current_thread_index().is_some();
    let threads = if alone { 1 } else { wanted.min(rayon::current_num_threads()) };
    let each = learner.scratch_len(words);
    let mut scratch = vec![0.0; threads * each];
    let mut sentence = passage.sentence();
    if threads == 1 {
        learner.measure(&mut sentence, &mut scratch)?;
    } else {
        let scan = |(part, scratch)| {
            let mut pass = ExactPass::new(view, sentence.tokens, options.arithmetic, scratch)?;
            pass.scan(pass.blocks() * part / threads..pass.blocks() * (part + 1) / threads);
            Ok(pass)
        };
        let passes = scratch.par_chunks_mut(each).enumerate().map(scan);
        if let [whole, others @ ..] = &mut passes.collect::<Result<Vec<_>>>()?[..] {
            others.iter().for_each(|other| whole.merge(other));
            whole.finish(&mut sentence);
        }
    }
    passage.ci = sentence.ci;
    Ok(())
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
        measure(self, options, &mut passage)?;
        Ok(SentenceReport::new(self, &Lexicon::new(self), &passage))
    }
}
