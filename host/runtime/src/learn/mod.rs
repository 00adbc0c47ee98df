//! Learns a word from sentences of raw text.

mod conclusion;
mod evidence;
mod from_text;
mod handling;
mod imitation;
mod informativeness;
mod lesson;
mod mixing;
mod report;
mod second_order;
mod slots;
mod summing;
mod taught;
mod trigrams;

use std::sync::Arc;

use wug_core::{Method, ModelId, NoLexicon, Options, Random, Workspace};

pub(crate) use self::conclusion::{GUESSES, Summed};
use self::handling::Handling;
pub use self::report::{ContextWord, Guess, Learned, SentenceReport, Substitute};
pub(crate) use self::slots::{context_for, sentence_hash};
pub use self::trigrams::TrigramIndex;
use crate::language_model::{Guesser, HiddenRows};
use crate::lexicon::ChangedRows;
use crate::passage::{Passage, as_sentences};
use crate::{Entry, Lexicon, Result, Space, limits};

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
    handling: Handling,
    model: ModelId,
    /// The identity of the masked model in `guesser`.
    masked_model: Option<u64>,
    seed: u64,
    sentences_kept: Option<usize>,
    lookalikes: Arc<conclusion::Lookalikes>,
    guesser: Option<Arc<Guesser>>,
    hidden: Arc<HiddenRows>,
}

/// A word's vector, and the output rows that were changed on the way.
pub struct Inferred {
    /// The word, with none of its sentences.
    pub entry: Entry,
    changed: ChangedRows,
}

impl Inferred {
    /// Puts both into `lexicon`.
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
        Ok(Self {
            space: guesser.as_ref().map_or(space, |guesser| &guesser.space).clone(),
            options,
            handling: Handling::of(options.method)?,
            model: ModelId::of(space.view(), options.method),
            masked_model: None,
            seed: 0,
            sentences_kept: None,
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

    /// Has each word that is added to keep the text of at most so many sentences. A lexicon that this
    /// learner changes holds to that from then on. It starts as [`limits::EVIDENCE_SENTENCES`].
    ///
    /// A word with no text cannot be learned again in another space. None keeps more than
    /// [`limits::COUNTED_SENTENCES`].
    #[must_use]
    pub fn with_sentences_kept(self, most: usize) -> Self {
        Self { sentences_kept: Some(most.min(limits::COUNTED_SENTENCES)), ..self }
    }

    /// This learner with the bound of `lexicon`, which first takes this one's if it has one.
    pub(crate) fn keeping_as(&self, lexicon: &mut Lexicon) -> Self {
        let sentences_kept = self.sentences_kept.or(lexicon.sentences_kept());
        lexicon.set_sentences_kept(sentences_kept);
        Self { sentences_kept, ..self.clone() }
    }

    /// A copy with other settings, of which the method must stay as it is.
    pub fn adjusted(&self, change: impl FnOnce(&mut Options)) -> Self {
        let mut adjusted = self.clone();
        change(&mut adjusted.options);
        adjusted
    }

    /// Keeps these rows from being substitutes, as the word being learned always is.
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

    /// A generator for one item of a run, the same whichever thread takes the item.
    pub fn random(&self, item: u64) -> Random {
        Random::stream(self.seed, item)
    }

    /// Does all the work that depends on one sentence alone, and keeps it in `passages` and their
    /// clones. Language models are quickest on many sentences at once.
    pub fn prepare(&self, word: &str, passages: &mut [Passage]) -> Result<()> {
        match self.handling {
            Handling::Network => self.encode(passages)?,
            Handling::Core if self.options.method.uses_cwi() => {
                for passage in &mut *passages {
                    informativeness::measure(&self.space, &self.options, passage)?;
                }
            }
            Handling::LanguageModel { .. } if self.guesser.is_none() => {
                return Err(Guesser::no_masked_model());
            }
            Handling::Bag | Handling::Core | Handling::LanguageModel { .. } => {}
        }

        let Some(guesser) = &self.guesser else { return Ok(()) };
        guesser.guess(passages.iter_mut().map(|passage| (word, passage)), &self.hidden, None)
    }

    /// Learns from all of some sentences that have been read, as a benchmark does: repeats count,
    /// and none is kept. Their CI and CWI are not computed again.
    pub fn infer(
        &self,
        word: &str,
        passages: &mut [Passage],
        lexicon: &Lexicon,
        random: &mut Random,
    ) -> Result<Inferred> {
        self.prepare(word, passages)?;
        let mut vector = vec![0.0; self.space.view().dimensions()];
        let mut changed = ChangedRows::default();
        match self.handling {
            Handling::Network => {
                return Ok(Inferred { entry: self.infer_from_evidence(word, passages)?, changed });
            }
            Handling::Bag | Handling::Core => {
                changed = self.learn_in_core(passages, lexicon, random, &mut vector)?;
            }
            Handling::LanguageModel { isf_share, .. } => {
                if isf_share > 0.0 {
                    self.learn_in_core(passages, lexicon, random, &mut vector)?;
                }
                self.mix_in_guesses(passages, isf_share, &mut vector)?;
            }
        }
        let entry = Entry::new(word.into(), self.options.method, passages.len() as u64, vector);
        Ok(Inferred { entry, changed })
    }

    fn learn_in_core(
        &self,
        passages: &mut [Passage],
        lexicon: &Lexicon,
        random: &mut Random,
        vector: &mut [f32],
    ) -> Result<ChangedRows> {
        let core = wug_core::Learner::new(self.space.view(), lexicon, first_order(self.options))?;
        let mut scratch = vec![0.0; core.scratch_len(0)];
        let mut overlay = lexicon.draft_overlay();
        let workspace = &mut Workspace::new(&mut overlay, random, &mut scratch);
        as_sentences(passages, |sentences| core.learn(sentences, workspace, vector))?;
        Ok(overlay.changed)
    }
}
