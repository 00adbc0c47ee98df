//! Learns a word from sentences of raw text.
//!
//! `lesson` reads the sentences, `summing` adds up their evidence, and `conclusion` makes guesses of
//! that. Here is what each method does with sentences that have been read.

mod conclusion;
mod informativeness;
mod lesson;
mod mixing;
mod report;
mod summing;
mod trigrams;

use std::collections::BTreeMap;
use std::sync::Arc;

use wug_core::kernel::{add_scaled, scale};
use wug_core::{
    Method, ModelId, NoLexicon, Options, OutputRow, Overlay, Random, Sentence, Setting, Token,
    Workspace,
};

pub(crate) use self::conclusion::Evidence;
pub(crate) use self::lesson::sentence_hash;
pub use self::report::{ContextWord, Guess, Learned, SentenceReport, Substitute};
pub use self::trigrams::TrigramIndex;
use crate::language_model::{Guesser, HiddenRows};
use crate::lexicon::{Contribution, Sum};
use crate::{Entry, Error, Lexicon, MaskedModel, Passage, Result, Space, limits, progress};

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
    pub(crate) space: Space,
    pub(crate) options: Options,
    model: ModelId,
    /// The identity of the masked model in `guesser`.
    pub(crate) masked_model: Option<u64>,
    seed: u64,
    sentences_kept: Option<usize>,
    lookalikes: Arc<trigrams::Lookalikes>,
    guesser: Option<Arc<Guesser>>,
    hidden: Arc<HiddenRows>,
}

type ChangedRows = BTreeMap<OutputRow, Vec<f32>>;

/// A word's vector, and the output rows that were changed on the way.
pub struct Inferred {
    /// The word, with none of its sentences.
    pub entry: Entry,
    changed: ChangedRows,
}

impl Inferred {
    /// Puts both into `lexicon`.
    pub fn store(self, lexicon: &mut Lexicon) {
        lexicon.set_output_rows(self.changed);
        lexicon.insert(self.entry);
    }
}

/// A lexicon's output rows, for the core to change without touching the lexicon.
struct DraftOverlay<'a> {
    lexicon: &'a Lexicon,
    changed: ChangedRows,
}

impl Overlay for DraftOverlay<'_> {
    fn get(&self, row: OutputRow) -> Option<&[f32]> {
        self.changed.get(&row).or_else(|| self.lexicon.output_row(row)).map(Vec::as_slice)
    }

    fn put(&mut self, row: OutputRow, values: &[f32]) {
        self.changed.insert(row, values.to_vec());
    }
}

/// The core's part of a method. Of one that runs a language model, that is `isf`.
fn first_order(mut options: Options) -> Options {
    if options.method.runs_language_model() {
        options.method = Method::Isf;
    }
    options
}

fn takes_masked_model(method: Method) -> bool {
    matches!(method, Method::MlmSubstitutes | Method::Wug)
}

/// The command's flags, without their dashes, for whatever was changed from its default to no effect.
pub fn unused_options(options: &Options, seed: u64, has_masked_model: bool) -> Vec<&'static str> {
    let seed = (seed != 0 && !options.method.draws_at_random()).then_some("seed");
    let model = (has_masked_model && !takes_masked_model(options.method)).then_some("mlm");
    options.unused().map(Setting::name).chain(seed).chain(model).collect()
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

    /// Gives `mlm-substitutes` its model, or has its guesses lead those of `wug`. Other methods ignore it.
    #[must_use]
    pub fn with_masked_model(mut self, model: &MaskedModel) -> Self {
        if takes_masked_model(self.options.method) {
            self.masked_model = Some(model.identity());
            self.guesser = Some(Arc::new(Guesser::masked(&self.space, model, self.options.method)));
        }
        self
    }

    /// Whether each sentence goes through a masked language model.
    pub fn uses_masked_model(&self) -> bool {
        self.masked_model.is_some()
    }

    /// Has `substitutes` and `substitutes-isf` follow Liu et al.'s code and not their paper: no stop
    /// word is a substitute, and each weighs (cosine + 1) / 2. Other methods ignore it.
    pub fn with_liu_code(self) -> Result<Self> {
        let theirs = self.guesser.as_ref().map_or(Ok(None), |guesser| guesser.as_in_liu_code())?;
        Ok(Self { guesser: theirs.map(Arc::new).or(self.guesser), ..self })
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

    fn runs_network(&self) -> bool {
        self.options.method == Method::Wug
    }

    /// Whether this learner takes an inflection for its base.
    pub(crate) fn inflects(&self) -> bool {
        self.runs_network() && self.options.spelling
    }

    /// Does all the work that depends on one sentence alone, and keeps it in `passages` and their
    /// clones. Language models are quickest on many sentences at once.
    pub fn prepare(&self, word: &str, passages: &mut [Passage]) -> Result<()> {
        for passage in &mut *passages {
            if self.runs_network() && passage.evidence.is_none() {
                passage.evidence = self.evidence(&mut passage.tokens)?.map(Into::into);
            } else if self.options.method.uses_cwi() && passage.ci.is_none() {
                informativeness::measure(&self.space, self.options, passage)?;
            }
        }
        let passages = passages.iter_mut().map(|passage| (word, passage));
        match &self.guesser {
            Some(guesser) => guesser.guess(passages, &self.hidden, None),
            None if self.options.method.runs_language_model() => Err(Guesser::no_masked_model()),
            None => Ok(()),
        }
    }

    /// Does the language model's part of [`Learner::prepare`] for many words at once, so that its
    /// batches are full when each word has few sentences.
    pub fn guess_together<'a>(
        &self,
        words: impl Iterator<Item = (&'a str, &'a mut [Passage])>,
    ) -> Result<()> {
        let Some(guesser) = &self.guesser else { return Ok(()) };
        let passages = words.flat_map(|(word, all)| all.iter_mut().map(move |one| (word, one)));
        guesser.guess(passages, &self.hidden, Some(&progress::bar("guessing", 0)))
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
        let method = self.options.method;
        let sentences = passages.len() as u64;
        let mut entry = Entry { word: word.into(), method, sentences, ..Entry::default() };
        if self.runs_network() {
            let evidence = self.evidence_of(word, passages)?;
            let conclusion = self.conclude(&evidence, 0)?;
            entry.sentences = evidence.sum.sentences;
            entry.vector = conclusion.vector;
            entry.confidence = conclusion.confidence;
            return Ok(Inferred { entry, changed: ChangedRows::new() });
        }

        self.prepare(word, passages)?;
        let core_share = match method {
            Method::SubstitutesIsf => 0.5,
            _ => f32::from(!method.runs_language_model()),
        };
        let mut changed = ChangedRows::new();
        entry.vector = vec![0.0; self.space.view().dimensions()];
        if core_share > 0.0 {
            let sentences = &mut Vec::from_iter(passages.iter_mut().map(Passage::sentence));
            (entry.vector, changed) = self.learn_in_core(sentences, lexicon, random)?;
        }
        if core_share < 1.0 {
            scale(&mut entry.vector, core_share);
            add_scaled(&mut entry.vector, 1.0 - core_share, &self.mean_guess(passages)?);
            for token in passages.iter_mut().flat_map(|passage| &mut passage.tokens) {
                token.set_weight(core_share * token.weight());
            }
        }
        Ok(Inferred { entry, changed })
    }

    fn learn_in_core(
        &self,
        sentences: &mut [Sentence<'_>],
        lexicon: &Lexicon,
        random: &mut Random,
    ) -> Result<(Vec<f32>, ChangedRows)> {
        let core = wug_core::Learner::new(self.space.view(), lexicon, first_order(self.options))?;
        let scratch = &mut vec![0.0; core.scratch_len(0)];
        let mut overlay = DraftOverlay { lexicon, changed: ChangedRows::new() };
        let mut vector = vec![0.0; self.space.view().dimensions()];
        core.learn(sentences, &mut Workspace::new(&mut overlay, random, scratch), &mut vector)?;
        Ok((vector, overlay.changed))
    }

    /// The mean of what a language model made of prepared passages.
    fn mean_guess(&self, passages: &[Passage]) -> Result<Vec<f32>> {
        let slotted = Vec::from_iter(passages.iter().filter(|passage| passage.guess.is_some()));
        let mut vector = vec![0.0; self.space.view().dimensions()];
        for guess in slotted.iter().filter_map(|passage| passage.guess.as_ref()) {
            add_scaled(&mut vector, 1.0 / slotted.len() as f32, &guess.vector);
        }
        let is_informed = slotted.iter().flat_map(|passage| &passage.tokens).any(Token::is_known);
        if slotted.is_empty() {
            return Err(wug_core::Error::NoSlot.into());
        } else if !is_informed || vector.iter().all(|&value| value == 0.0) {
            return Err(wug_core::Error::NoContext.into());
        } else if !vector.iter().all(|value| value.is_finite()) {
            return Err(wug_core::Error::Diverged.into());
        } else if self.options.center {
            add_scaled(&mut vector, -1.0, self.space.view().mean());
        }
        Ok(vector)
    }

    /// One sentence's evidence, or `None` if it has no slot or no known word.
    pub fn evidence(&self, tokens: &mut [Token]) -> Result<Option<Vec<f32>>> {
        self.evidence_among(&Lexicon::default(), tokens)
    }

    fn evidence_among(&self, lexicon: &Lexicon, tokens: &mut [Token]) -> Result<Option<Vec<f32>>> {
        match self.learn_in_core(&mut [Sentence::new(tokens)], lexicon, &mut Random::new(0)) {
            Err(Error::Core(wug_core::Error::NoSlot | wug_core::Error::NoContext)) => Ok(None),
            learned => Ok(Some(learned?.0)),
        }
    }

    /// What `wug` or `bag` makes of each passage, whose tokens were read with `lexicon`.
    pub(crate) fn contributions(
        &self,
        lexicon: &Lexicon,
        word: &str,
        passages: &mut [Passage],
    ) -> Result<Vec<Option<Contribution>>> {
        self.prepare(word, passages)?;
        let contribution = |passage: &mut Passage| {
            let evidence = match self.runs_network() {
                true => passage.evidence.as_deref().map(Vec::from),
                false => self.evidence_among(lexicon, &mut passage.tokens)?,
            };
            let guess = passage.guess.as_ref().filter(|_| self.guesser.is_some());
            let has_learned_word = passage.tokens.iter().any(|token| token.learned().is_some());
            Ok(evidence.map(|evidence| Contribution {
                evidence,
                own_rows: passage.rows(),
                repeatable: self.guesser.is_none() && !has_learned_word,
                predictions: guess.map_or(Vec::new(), |guess| guess.predictions.clone()),
            }))
        };
        passages.iter_mut().map(contribution).collect()
    }

    /// What the network makes of every one of some passages.
    fn evidence_of<'a>(&self, word: &'a str, passages: &mut [Passage]) -> Result<Evidence<'a>> {
        if !passages.iter().any(Passage::has_slot) {
            return Err(wug_core::Error::NoSlot.into());
        }
        let sum = Sum::zero(self.space.view().dimensions());
        let mut evidence = Evidence::new(word, sum, self.options.spelling);
        let contributions = self.contributions(&Lexicon::default(), word, passages)?;
        contributions.iter().flatten().for_each(|contribution| evidence.add(contribution));
        Ok(evidence)
    }
}
