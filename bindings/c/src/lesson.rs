//! The steps that every call which learns shares: read, learn, conclude.

use core::ffi::c_char;
use core::iter::repeat;
use core::mem::MaybeUninit;

use wug_core::network::forms;
use wug_core::text::{Spelling, fold};
use wug_core::{
    BoundedOverlay, Heard, Learner, Method, NoLexicon, OutputRow, OwnWords, Random, Sentence,
    SentenceHash, Token, Tokens, WordState, Workspace, limits,
};

use crate::memory::{Arena, fill, input, output, store, text};
use crate::options::{Options, method_named, with_flags};
use crate::space::{Space, view};
use crate::status::{Result, WUG_BAD_ARGUMENT, WUG_NO_CONTEXT, WUG_NO_SLOT, WUG_TOO_LONG, require};

/// The most sentences in one call.
pub const WUG_MAX_SENTENCES: usize = 16;

/// The most guesses that a call gives.
pub const WUG_MAX_GUESSES: usize = 20;

/// A word of the space that a new word may mean.
#[repr(C)]
pub struct Guess {
    /// The word's row.
    pub row: u32,
    /// Its share of all the words that could stand there, from 0 to 1.
    pub probability: f32,
}

impl Guess {
    pub(crate) fn of(guess: &wug_core::Guess) -> Self {
        Self { row: guess.row, probability: guess.probability }
    }
}

type HeldRow = Option<(OutputRow, u16)>;

/// One call's word, space and settings.
pub struct Lesson<'a> {
    pub word: &'a str,
    pub learner: Learner<'a>,
    view: &'a wug_core::Space<'a>,
    options: wug_core::Options,
    seed: u32,
}

/// A call's sentences, and the memory that they are worked on in.
pub struct Reading<'m> {
    sentences: [Sentence<'m>; WUG_MAX_SENTENCES],
    /// How many of those are in use.
    count: usize,
    scratch: &'m mut [f32],
    own_rows: &'m mut [u32],
}

/// Where the caller wants what is concluded.
pub struct Outputs<'o> {
    pub vector: &'o mut [f32],
    confidence: *mut f32,
    guesses: &'o mut [MaybeUninit<Guess>],
    guess_count: *mut usize,
}

impl Outputs<'_> {
    /// # Safety
    /// Each pointer is null, or valid for as long as this is used.
    pub unsafe fn new(
        lesson: &Lesson<'_>,
        vector: *mut f32,
        dimensions: usize,
        confidence: *mut f32,
        guesses: *mut Guess,
        guess_count: *mut usize,
    ) -> Result<Self> {
        require(dimensions == lesson.dimensions(), WUG_BAD_ARGUMENT)?;
        // SAFETY: the caller's promise.
        unsafe {
            let room = if guess_count.is_null() { 0 } else { input(guess_count, 1)?[0] };
            let guesses = if room == 0 { &mut [] } else { output(guesses, room)? };
            let vector = fill(output(vector, dimensions)?, repeat(0.0));
            Ok(Self { vector, confidence, guesses, guess_count })
        }
    }
}

impl<'a> Lesson<'a> {
    /// # Safety
    /// `space` is as for [`view`], `word` as for [`text`], and `options` is null or sound.
    pub unsafe fn new(
        space: *const Space,
        options: *const Options,
        word: *const c_char,
    ) -> Result<Self> {
        let usual = Options { method: core::ptr::null(), flags: 0, seed: 0 };
        // SAFETY: the caller's promise.
        unsafe {
            let view = view(space)?;
            let options = options.as_ref().unwrap_or(&usual);
            let method = method_named(options.method)?.unwrap_or(Method::default_for(view));
            Ok(Self { seed: options.seed, ..Self::by(view, method, options.flags, word)? })
        }
    }

    /// # Safety
    /// `word` is as for [`text`].
    pub unsafe fn by(
        view: &'a wug_core::Space<'a>,
        method: Method,
        flags: u32,
        word: *const c_char,
    ) -> Result<Self> {
        let options = with_flags(method, flags)?;
        let learner = Learner::new(view, &NoLexicon, options)?;
        // SAFETY: the caller's promise.
        let word = unsafe { text(word) }?;
        require(word.len() <= limits::WORD_BYTES, WUG_TOO_LONG)?;
        Ok(Self { word, learner, view, options, seed: 0 })
    }

    pub fn dimensions(&self) -> usize {
        self.view.dimensions()
    }

    pub fn needs_slot(&self) -> bool {
        self.options.method.needs_slot()
    }

    /// The bytes that reading and learning take for so many words.
    pub fn memory(&self, words: usize) -> usize {
        let scratch = self.learner.scratch_len(words.min(limits::SENTENCE_WORDS));
        Arena::bytes_for::<Token>(words)
            .saturating_add(Arena::bytes_for::<f32>(scratch + 2 * self.dimensions()))
            .saturating_add(Arena::bytes_for::<u32>(self.own_rows(words)))
            .saturating_add(self.changed_rows(words).saturating_mul(self.changed_row_bytes()))
    }

    pub fn read<'m>(&self, text: &str, arena: &mut Arena<'m>) -> Result<Sentence<'m>> {
        let tokens = || Tokens::new(self.view, &NoLexicon, self.word, text);
        let count = tokens().take(limits::SENTENCE_WORDS + 1).count();
        require(count <= limits::SENTENCE_WORDS, WUG_TOO_LONG)?;
        let tokens = fill(arena.room(count)?, tokens());
        forms::mark_slots_of(self.word, text, tokens);
        Ok(Sentence::new(tokens))
    }

    /// The hash of `text`, whichever of the word's forms it has. It takes nothing from `arena`.
    pub fn hash(&self, text: &str, arena: &mut Arena<'_>) -> SentenceHash {
        forms::sentence_hash(self.word, text, arena.borrowed_bytes(text.len()))
    }

    /// Reads `texts`. If the method adds up, it leaves out those that would not count.
    ///
    /// # Safety
    /// Each of `texts` is as for [`text`].
    pub unsafe fn read_all<'m>(
        &self,
        texts: &[*const c_char],
        arena: &mut Arena<'m>,
    ) -> Result<Reading<'m>> {
        require(texts.len() <= WUG_MAX_SENTENCES, WUG_TOO_LONG)?;
        let mut sentences = [(); WUG_MAX_SENTENCES].map(|()| Sentence::new(&mut []));
        let mut hashes = [None; WUG_MAX_SENTENCES];
        let mut count = 0;
        for &raw in texts {
            // SAFETY: the caller's promise.
            let text = unsafe { text(raw) }?;
            let sentence = self.read(text, arena)?;
            require(sentence.has_slot(), WUG_NO_SLOT)?;

            let hash = Some(self.hash(text, arena));
            let counts = !hashes.contains(&hash) && sentence.tokens.iter().any(Token::is_known);
            if counts || !self.options.method.adds_up() {
                sentences[count] = sentence;
                hashes[count] = hash;
                count += 1;
            }
        }

        let lengths = || sentences.iter().map(|sentence| sentence.tokens.len());
        let scratch = arena.filled(0.0, self.learner.scratch_len(lengths().max().unwrap_or(0)))?;
        let own_rows = arena.filled(0, self.own_rows(lengths().sum()))?;
        Ok(Reading { sentences, count, scratch, own_rows })
    }

    /// The state that the sentences give a new word. `spare` is as long as a vector.
    pub fn learn<'m>(
        &self,
        reading: &mut Reading<'_>,
        arena: &mut Arena<'m>,
        spare: &mut [f32],
    ) -> Result<WordState<&'m mut [f32]>> {
        let sentences = &mut reading.sentences[..reading.count];
        let evidence = arena.filled(0.0, self.dimensions())?;
        let words = sentences.iter().map(|sentence| sentence.tokens.len()).sum();
        let rows = self.changed_rows(words).min(arena.left() / self.changed_row_bytes());
        let held = arena.filled(None, rows)?;
        let values = arena.filled(0.0, rows * self.dimensions())?;
        let overlay = &mut BoundedOverlay::new(held, values, self.dimensions());
        let random = &mut Random::new(self.seed.into());
        let workspace = &mut Workspace::new(overlay, random, reading.scratch);

        let model = self.learner.model();
        if !self.options.method.adds_up() {
            self.learner.learn(sentences, workspace, evidence)?;
            return Ok(WordState::resume(model, sentences.len() as u64, evidence));
        }
        let mut state = WordState::new(model, evidence);
        for sentence in sentences {
            self.learner.refine(&mut state, sentence, workspace, spare)?;
        }
        require(state.sentences() > 0, WUG_NO_CONTEXT)?;
        Ok(state)
    }

    /// Concludes a word from `state`. The words that were read are held back among the guesses.
    pub fn conclude(
        &self,
        state: &WordState<impl AsRef<[f32]>>,
        reading: &mut Reading<'_>,
        outputs: Outputs<'_>,
    ) -> Result<()> {
        let mut own_words = OwnWords::new(reading.own_rows);
        for sentence in &reading.sentences[..reading.count] {
            own_words.add_sentence(sentence.tokens.iter().copied());
        }
        let buffer = &mut Spelling::new();
        let word = fold(self.word, self.view.casing(), buffer).unwrap_or(self.word);
        let heard = Heard::new(word, state.evidence(), state.sentences(), &own_words);
        let heard = heard.inflecting(self.options.method == Method::Wug && self.options.spelling);
        let room = &mut [wug_core::Guess::default(); WUG_MAX_GUESSES];
        let room = &mut room[..outputs.guesses.len().min(WUG_MAX_GUESSES)];
        let conclusion = self.learner.guess(&heard, reading.scratch, outputs.vector, room)?;
        let guesses = conclusion.guesses.iter().map(Guess::of);
        // SAFETY: promised to `Outputs::new`.
        unsafe {
            store(outputs.guess_count, fill(outputs.guesses, guesses).len());
            store(outputs.confidence, conclusion.confidence.unwrap_or(f32::NAN));
        }
        Ok(())
    }

    /// The rows that guessing holds back, in sentences of so many words.
    fn own_rows(&self, words: usize) -> usize {
        if self.options.method == Method::Wug { words } else { 0 }
    }

    /// The output rows that skip-gram steps over so many words may change.
    fn changed_rows(&self, words: usize) -> usize {
        let wug_core::Options { method, negatives, epochs, .. } = self.options;
        usize::from(method.takes_steps()) * words.saturating_mul(1 + (negatives * epochs) as usize)
    }

    fn changed_row_bytes(&self) -> usize {
        size_of::<HeldRow>() + size_of::<f32>() * self.dimensions()
    }
}
