//! Learns a word from sentences of raw text.

mod evidence;
mod informativeness;
mod report;
mod second_order;
mod trigrams;

use std::sync::Arc;

use wug_core::{Method, NoLexicon, Options, Random, Token, Workspace};

pub use self::report::{ContextWord, Learned, SentenceReport, Substitute};
pub use self::trigrams::TrigramIndex;
use crate::error::require;
use crate::language_model::{Guesser, HiddenRows};
use crate::lexicon::ChangedRows;
use crate::passage::{Passage, as_sentences};
use crate::{Entry, Error, Lexicon, Result, Space, text};

/// Learns words in one space by one method.
///
/// ```
/// use wug_runtime::{Learner, Method, Options, Space};
///
/// let mut options = Options::new(Method::SumCwi);
/// options.center = true;
/// let learner = Learner::new(&Space::built_in()?, options)?;
/// let learned = learner.learn("zorp", &["A zorp has strings.", "Tune your ___."])?;
/// assert_eq!(learned.sentences[1].context[0].word, "tune");
/// # Ok::<(), wug_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Learner {
    space: Space,
    options: Options,
    seed: u64,
    lookalikes: Arc<evidence::Lookalikes>,
    guesser: Option<Arc<Guesser>>,
    hidden: Arc<HiddenRows>,
}

/// A word's vector, and the output rows that were changed on the way.
#[doc(hidden)]
pub struct Inferred {
    pub entry: Entry,
    changed: ChangedRows,
}

impl Inferred {
    pub fn store(self, lexicon: &mut Lexicon) {
        lexicon.amend_overlay(self.changed);
        lexicon.insert(self.entry);
    }
}

/// The core's part of a method. Of one that runs a language model, that is `isf`.
fn first_order(mut options: Options) -> Options {
    if options.method.runs_language_model() {
        options.method = Method::Isf;
    }
    options
}

impl Learner {
    /// Checks the options, and that the space has what their method needs.
    pub fn new(space: &Space, options: Options) -> Result<Self> {
        wug_core::Learner::new(space.view(), &NoLexicon, first_order(options))
            .map_err(|cause| space.blame(cause))?;
        let guesser = Guesser::stored(space, options.method)?.map(Arc::new);
        let space = guesser.as_ref().map_or(space, |guesser| &guesser.space).clone();
        Ok(Self {
            space,
            options,
            seed: 0,
            lookalikes: Arc::default(),
            guesser,
            hidden: Arc::default(),
        })
    }

    /// Seeds the methods that draw at random. The seed starts as zero.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps these rows from being substitutes, as the word being learned always is.
    #[doc(hidden)]
    pub fn hiding(self, rows: impl IntoIterator<Item = u32>) -> Self {
        Self { hidden: Arc::new(HiddenRows::new(rows)), ..self }
    }

    /// The space that words are learned in. For `context2vec` it is that model's own: the same
    /// words, with its target vectors.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The method and its settings.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Learns `word` from sentences that each hold it, or `___` in its place.
    ///
    /// If the space knows the word, that row is hidden and the word is learned afresh.
    pub fn learn(&self, word: &str, sentences: &[impl AsRef<str>]) -> Result<Learned> {
        self.learn_into(&mut Lexicon::new(&self.space), word, sentences)
    }

    /// As [`Learner::learn`], with the words of `lexicon` as context, and adds the word to it.
    ///
    /// `wug` takes no context from `lexicon`, and refines a word that it has learned there before.
    pub fn learn_into(
        &self,
        lexicon: &mut Lexicon,
        word: &str,
        sentences: &[impl AsRef<str>],
    ) -> Result<Learned> {
        let fits = lexicon.check(&self.space);
        require!(
            fits.is_ok() || self.options.method != Method::Context2vec,
            WrongSpace,
            "context2vec's vectors lie among its own, not the space's, so they cannot join the \
             space's lexicon: use the method substitutes"
        );
        fits?;
        let word = text::checked_word(word, self.space.view().casing())?;
        require!(!sentences.is_empty(), NoContext, "give at least one sentence");
        // So that order cannot matter, `wug` takes context from the space's words alone.
        let context: &dyn wug_core::Lexicon =
            if self.options.method == Method::Wug { &NoLexicon } else { lexicon };
        let read = |(number, sentence): (usize, &str)| {
            let passage = Passage::new(&self.space, context, &word, sentence)
                .map_err(|cause| Error::OverLimit(format!("sentence {number}: {cause}")))?;
            require!(
                passage.has_slot(),
                NoSlot,
                "sentence {number} does not hold \"{word}\": write it just so, or ___ in its place"
            );
            Ok(passage)
        };
        let mut passages =
            (1..).zip(sentences.iter().map(AsRef::as_ref)).map(read).collect::<Result<Vec<_>>>()?;
        require!(
            passages.iter().flat_map(|passage| &passage.tokens).any(Token::is_known),
            NoContext,
            "there is no known word beside \"{word}\" to learn from: say more about it, \
             in the language of the space"
        );
        let inferred = self.infer(&word, &mut passages, lexicon, &mut Random::new(self.seed))?;
        let learned = Learned::new(&inferred.entry, &self.space, lexicon, &passages);
        inferred.store(lexicon);
        Ok(learned)
    }

    /// A generator for one item of a run, the same whichever thread takes the item.
    #[doc(hidden)]
    pub fn random(&self, item: u64) -> Random {
        Random::stream(self.seed, item)
    }

    /// Does all the work that depends on one sentence alone, and keeps it in `passages` and their
    /// clones. Language models are quickest on many sentences at once.
    #[doc(hidden)]
    pub fn prepare(&self, word: &str, passages: &mut [Passage]) -> Result<()> {
        let Self { space, options, .. } = self;
        if options.method == Method::Wug {
            self.prepare_evidence(passages)?;
        }
        if options.method.uses_cwi() {
            passages
                .iter_mut()
                .try_for_each(|passage| informativeness::measure(space, options, passage))?;
        }
        match &self.guesser {
            Some(guesser) => guesser.guess(
                passages.iter_mut().map(|passage| (word, passage)),
                &self.hidden,
                None,
            ),
            None if options.method.runs_language_model() => Err(Guesser::no_masked_model()),
            None => Ok(()),
        }
    }

    /// Learns from sentences that have been read. Their CI and CWI are kept, and not computed again.
    #[doc(hidden)]
    pub fn infer(
        &self,
        word: &str,
        passages: &mut [Passage],
        lexicon: &Lexicon,
        random: &mut Random,
    ) -> Result<Inferred> {
        let Self { space, options, .. } = self;
        self.prepare(word, passages)?;
        if options.method == Method::Wug {
            let entry = self.infer_from_evidence(word, passages, lexicon)?;
            return Ok(Inferred { entry, changed: ChangedRows::default() });
        }
        let learner = wug_core::Learner::new(space.view(), lexicon, first_order(*options))?;
        let (mut scratch, mut overlay) =
            (vec![0.0; learner.scratch_len(0)], lexicon.draft_overlay());
        let mut vector = vec![0.0; space.view().dimensions()];
        let workspace = &mut Workspace::new(&mut overlay, random, &mut scratch);
        if !options.method.runs_language_model() || options.method == Method::SubstitutesIsf {
            as_sentences(passages, |sentences| learner.learn(sentences, workspace, &mut vector))?;
        }
        if options.method.runs_language_model() {
            self.mix_in_guesses(passages, &mut vector)?;
        }
        let entry = Entry::new(word.into(), options.method, passages.len() as u64, vector);
        Ok(Inferred { entry, changed: overlay.changed })
    }
}
