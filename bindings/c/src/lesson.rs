//! Learning a word with no flash: in one call, or over time in a state that the caller keeps.

use core::ffi::c_void;
use core::iter::repeat;

use wug_core::network::forms;
use wug_core::text::{Spelling, fold};
use wug_core::{
    Arithmetic, BoundedOverlay, Cwi, Heard, Learner, Method, ModelId, NoLexicon, OutputRow,
    OwnWords, Random, RunningSum, Sentence, SentenceHash, Token, Tokens, WordState, Workspace,
    limits,
};
use wug_firmware::Settings;

use crate::pointers::{Arena, List, Text, fill, given, input, output, store};
use crate::space::{Space, view};
use crate::status::*;

pub const WUG_MAX_SENTENCES: usize = 16;
pub const WUG_MAX_GUESSES: usize = 20;

pub const WUG_NO_SPELLING: u32 = 1;
pub const WUG_CENTER: u32 = 2;
pub const WUG_FAST_CWI: u32 = 4;
pub const WUG_INTEGER: u32 = 8;
pub const WUG_DRY_RUN: u32 = 16;

#[repr(C)]
pub struct Options {
    pub method: Text,
    pub flags: u32,
    pub seed: u32,
}

impl Options {
    pub(crate) const USUAL: Self = Self { method: Text::NULL, flags: 0, seed: 0 };

    pub(crate) fn settings(&self) -> Result<Settings> {
        // The stop list of those two is the host's.
        let runs_here = |method: &Method| !matches!(method, Method::Additive | Method::Isf);
        let named = |name| Method::from_name(name).filter(runs_here).ok_or(WUG_UNKNOWN_METHOD);
        let method = self.method.optional()?.map(named).transpose().map_err(Refusal)?;
        require(self.flags < 2 * WUG_DRY_RUN, WUG_BAD_ARGUMENT)?;
        let has = |flag: u32| self.flags & flag != 0;
        Ok(Settings {
            method,
            cwi: if has(WUG_FAST_CWI) { Cwi::Fast } else { Cwi::Exact },
            center: has(WUG_CENTER),
            spelling: !has(WUG_NO_SPELLING),
            seed: self.seed.into(),
            neighbours: 0,
            guesses: WUG_MAX_GUESSES as u8,
            dry_run: has(WUG_DRY_RUN),
        })
    }
}

#[repr(C)]
pub struct Guess {
    pub row: u32,
    pub probability: f32,
}

impl Guess {
    pub(crate) fn of(guess: &wug_core::Guess) -> Self {
        Self { row: guess.row, probability: guess.probability }
    }
}

#[repr(C)]
pub struct ContextWord {
    pub row: u32,
    pub cwi: f32,
}

pub const WUG_WORD_HASHES: usize = 32;

/// Ends hashes that are short: three bytes each, after a byte for their number. A state without it
/// has a whole hash for each of up to 32 sentences, and zeros after those.
const SHORT_HASHES: u64 = 1;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Word {
    pub model: u64,
    pub sentences: u64,
    pub hashes: [u64; WUG_WORD_HASHES],
}

impl Word {
    fn running_sum(&self) -> RunningSum {
        let mut sum = RunningSum::default();
        sum.sentences = self.sentences.try_into().unwrap_or(u32::MAX);
        let bytes: &[u8] = bytemuck::cast_slice(&self.hashes);
        if self.hashes[WUG_WORD_HASHES - 1] == SHORT_HASHES {
            let hashes = bytes[1..].as_chunks().0.iter().take(bytes[0].into());
            hashes.for_each(|&short| sum.note(SentenceHash::from_short(short)));
        } else {
            let hashes = self.hashes.iter().filter(|&&bits| bits != 0);
            hashes.for_each(|&bits| sum.note(SentenceHash::from_bits(bits)));
        }
        sum
    }

    fn of(model: ModelId, sum: &RunningSum) -> Self {
        let mut hashes = [0; WUG_WORD_HASHES];
        hashes[WUG_WORD_HASHES - 1] = SHORT_HASHES;
        let count = [sum.hashes().len() as u8];
        let short = count.iter().chain(sum.hashes().as_flattened());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut hashes);
        bytes.iter_mut().zip(short).for_each(|(place, &byte)| *place = byte);
        Self { model: model.to_bits(), sentences: sum.sentences.into(), hashes }
    }

    /// The state that this and `evidence` stand for, if the lesson's model made it.
    fn resume<'e>(&self, lesson: &Lesson<'_>, evidence: &'e [f32]) -> Result<WordState<&'e [f32]>> {
        require(self.model == lesson.learner.model().to_bits(), WUG_OTHER_MODEL)?;
        Ok(WordState::resume(lesson.learner.model(), self.sentences, evidence))
    }
}

pub type HeldRow = Option<(OutputRow, u16)>;

/// One call's word, settings and sentences, and the memory that those are worked on in.
struct Lesson<'a> {
    word: &'a str,
    view: &'a wug_core::Space<'a>,
    options: wug_core::Options,
    seed: u64,
    learner: Learner<'a>,
    sentences: heapless::Vec<Sentence<'a>, WUG_MAX_SENTENCES>,
    scratch: &'a mut [f32],
    own_rows: &'a mut [u32],
}

impl<'a> Lesson<'a> {
    fn new(space: Option<&'a Space>, given: &Options, word: &'a Text) -> Result<Self> {
        let view = view(space)?;
        let settings @ Settings { seed, dry_run, .. } = given.settings()?;
        require(!dry_run, WUG_BAD_ARGUMENT)?;
        let mut options = settings.options(Method::default_for(view));
        if given.flags & WUG_INTEGER == 0 {
            options.arithmetic = Arithmetic::Float;
        }
        let learner = Learner::new(view, &NoLexicon, options)?;
        let word = word.get()?;
        require(word.len() <= limits::WORD_BYTES, WUG_TOO_LONG)?;
        let sentences = heapless::Vec::new();
        Ok(Self {
            word,
            view,
            options,
            seed,
            learner,
            sentences,
            scratch: &mut [],
            own_rows: &mut [],
        })
    }

    fn tokenise(&self, text: &str, arena: &mut Arena<'a>) -> Result<Sentence<'a>> {
        let tokens = || Tokens::new(self.view, &NoLexicon, self.word, text);
        let count = tokens().take(limits::SENTENCE_WORDS + 1).count();
        require(count <= limits::SENTENCE_WORDS, WUG_TOO_LONG)?;
        let tokens = fill(arena.room(count)?, tokens());
        forms::mark_slots_of(self.word, text, tokens);
        Ok(Sentence::new(tokens))
    }

    /// The hash of `text`, whichever of the word's forms it has. It takes nothing from `arena`.
    fn hash(&self, text: &str, arena: &mut Arena<'_>) -> SentenceHash {
        forms::sentence_hash(self.word, text, arena.borrowed_bytes(text.len()))
    }

    /// Reads `texts`. If the method adds up, it leaves out those that would not count.
    fn read(&mut self, texts: &[Text], arena: &mut Arena<'a>) -> Result<()> {
        require(texts.len() <= WUG_MAX_SENTENCES, WUG_TOO_LONG)?;
        let mut hashes = [None; WUG_MAX_SENTENCES];
        for text in texts {
            let sentence = self.tokenise(text.get()?, arena)?;
            require(sentence.has_slot(), WUG_NO_SLOT)?;
            let hash = Some(self.hash(text.get()?, arena));
            let counts = !hashes.contains(&hash) && sentence.tokens.iter().any(Token::is_known);
            if counts || !self.options.method.adds_up() {
                hashes[self.sentences.len()] = hash;
                self.sentences.push(sentence).or(Err(Refusal(WUG_TOO_LONG)))?;
            }
        }

        let lengths = || self.sentences.iter().map(|sentence| sentence.tokens.len());
        self.scratch = arena.filled(0.0, self.learner.scratch_len(lengths().max().unwrap_or(0)))?;
        self.own_rows = arena.filled(0, self.own_rows(lengths().sum()))?;
        Ok(())
    }

    /// The state that the sentences give a new word. `spare` is as long as a vector.
    fn learn(
        &mut self,
        arena: &mut Arena<'a>,
        spare: &mut [f32],
    ) -> Result<WordState<&'a mut [f32]>> {
        let evidence = arena.filled(0.0, spare.len())?;
        let words = self.sentences.iter().map(|sentence| sentence.tokens.len()).sum();
        let rows = self.changed_rows(words).min(arena.left() / self.changed_row_bytes());
        let held = arena.filled(None, rows)?;
        let overlay =
            &mut BoundedOverlay::new(held, arena.filled(0.0, rows * spare.len())?, spare.len());
        let random = &mut Random::new(self.seed);
        let workspace = &mut Workspace::new(overlay, random, self.scratch);

        let model = self.learner.model();
        if !self.options.method.adds_up() {
            self.learner.learn(&mut self.sentences, workspace, evidence)?;
            return Ok(WordState::resume(model, self.sentences.len() as u64, evidence));
        }
        let mut state = WordState::new(model, evidence);
        for sentence in &mut self.sentences {
            self.learner.refine(&mut state, sentence, workspace, spare)?;
        }
        require(state.sentences() > 0, WUG_NO_CONTEXT)?;
        Ok(state)
    }

    /// Concludes a word from `state`, and gives its confidence. The words that were read are held back
    /// among the guesses.
    fn conclude(
        &mut self,
        state: &WordState<impl AsRef<[f32]>>,
        vector: &mut [f32],
        guesses: List<'_, Guess>,
    ) -> Result<f32> {
        let mut own_words = OwnWords::new(self.own_rows);
        self.sentences.iter().for_each(|it| own_words.add_sentence(it.tokens.iter().copied()));
        let buffer = &mut Spelling::new();
        let word = fold(self.word, self.view.casing(), buffer).unwrap_or(self.word);
        let heard = Heard::new(word, state.evidence(), state.sentences(), &own_words);
        let heard = heard.inflecting(self.options.method == Method::Wug && self.options.spelling);
        let room = &mut [wug_core::Guess::default(); WUG_MAX_GUESSES];
        let room = &mut room[..guesses.room.len().min(WUG_MAX_GUESSES)];
        let conclusion = self.learner.guess(&heard, self.scratch, vector, room)?;
        guesses.fill(conclusion.guesses.iter().map(Guess::of));
        Ok(conclusion.confidence.unwrap_or(f32::NAN))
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
        size_of::<HeldRow>() + size_of::<f32>() * self.view.dimensions()
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_learn_memory(
    space: Option<&Space>,
    options: Option<&Options>,
    words: usize,
) -> usize {
    let word = &Text::of(c"");
    let Ok(lesson) = Lesson::new(space, options.unwrap_or(&Options::USUAL), word) else { return 0 };
    let scratch = lesson.learner.scratch_len(words.min(limits::SENTENCE_WORDS));
    Arena::bytes_for::<Token>(words)
        .saturating_add(Arena::bytes_for::<f32>(scratch + 2 * lesson.view.dimensions()))
        .saturating_add(Arena::bytes_for::<u32>(lesson.own_rows(words)))
        .saturating_add(lesson.changed_rows(words).saturating_mul(lesson.changed_row_bytes()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_learn_guesses(
    space: Option<&Space>,
    options: Option<&Options>,
    word: Text,
    sentences: *const Text,
    sentence_count: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    vector: *mut f32,
    dimensions: usize,
    confidence: Option<&mut f32>,
    guesses: *mut Guess,
    guess_count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let lesson = &mut Lesson::new(space, options.unwrap_or(&Options::USUAL), &word)?;
        let arena = &mut Arena::new(memory, memory_bytes)?;
        require(sentence_count > 0 || !lesson.options.method.needs_slot(), WUG_NO_SLOT)?;
        lesson.read(input(sentences, sentence_count)?, arena)?;
        require(dimensions == lesson.view.dimensions(), WUG_BAD_ARGUMENT)?;
        let vector = fill(output(vector, dimensions)?, repeat(0.0));
        let state = lesson.learn(arena, vector)?;
        store(confidence, lesson.conclude(&state, vector, List::new(guesses, guess_count)?)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_informativeness(
    space: Option<&Space>,
    flags: u32,
    word: Text,
    sentence: Text,
    memory: *mut c_void,
    memory_bytes: usize,
    ci: Option<&mut f32>,
    words: *mut ContextWord,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let options = Options { method: Text::of(c"sum-cwi"), flags, seed: 0 };
        let lesson = Lesson::new(space, &options, &word)?;
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let mut sentence = lesson.tokenise(sentence.get()?, arena)?;
        let scratch = arena.filled(0.0, lesson.learner.scratch_len(sentence.tokens.len()))?;
        lesson.learner.measure(&mut sentence, scratch)?;
        let describe = |token: &Token| Some(ContextWord { row: token.row()?, cwi: token.cwi() });
        let known = || sentence.tokens.iter().filter_map(describe);
        let words = List::new(words, Some(given(count)?))?;
        require(known().count() <= words.room.len(), WUG_NO_MEMORY)?;
        words.fill(known());
        store(ci, sentence.ci.unwrap_or(0.0));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_space_model(space: Option<&Space>) -> u64 {
    view(space).map_or(0, |view| ModelId::of(view, Method::Wug).to_bits())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_word_add(
    space: Option<&Space>,
    flags: u32,
    word: Text,
    sentence: Text,
    memory: *mut c_void,
    memory_bytes: usize,
    state: Option<&mut Word>,
    evidence: *mut f32,
    dimensions: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let options = Options { method: Text::of(c"wug"), flags, seed: 0 };
        let lesson = &mut Lesson::new(space, &options, &word)?;
        require(dimensions == lesson.view.dimensions(), WUG_BAD_ARGUMENT)?;
        let kept = given(state)?;
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let hash = lesson.hash(sentence.get()?, arena);
        lesson.read(&[sentence], arena)?;
        let spare = arena.filled(0.0, dimensions)?;
        let new = lesson.learn(arena, spare)?;
        let mut total = WordState::new(new.model(), spare);
        if kept.sentences > 0 {
            total.merge(&kept.resume(lesson, input(evidence, dimensions)?)?)?;
        }

        let total = total.into_evidence();
        let mut sum = kept.running_sum();
        sum.add(hash, new.evidence(), total);
        fill(output(evidence, dimensions)?, total.iter().copied());
        *kept = Word::of(new.model(), &sum);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_word_guess(
    space: Option<&Space>,
    flags: u32,
    word: Text,
    sentences: *const Text,
    sentence_count: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    state: Option<&Word>,
    evidence: *const f32,
    vector: *mut f32,
    dimensions: usize,
    confidence: Option<&mut f32>,
    guesses: *mut Guess,
    guess_count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let options = Options { method: Text::of(c"wug"), flags, seed: 0 };
        let lesson = &mut Lesson::new(space, &options, &word)?;
        require(dimensions == lesson.view.dimensions(), WUG_BAD_ARGUMENT)?;
        let vector = fill(output(vector, dimensions)?, repeat(0.0));
        require(given(state)?.sentences > 0, WUG_NO_CONTEXT)?;
        let state = given(state)?.resume(lesson, input(evidence, dimensions)?)?;
        lesson.read(input(sentences, sentence_count)?, &mut Arena::new(memory, memory_bytes)?)?;
        store(confidence, lesson.conclude(&state, vector, List::new(guesses, guess_count)?)?);
        Ok(())
    })
}
