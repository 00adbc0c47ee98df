//! Learning a word, and the informativeness of its context.

use core::ffi::{c_char, c_void};
use core::iter::repeat;

use wug_core::{
    Arithmetic, BoundedOverlay, Cwi, Learner, Method, NoLexicon, OutputRow, Random, Sentence,
    Token, Tokens, Workspace, limits,
};

use crate::memory::{Arena, fill, input, output, store, text};
use crate::space::{Space, view};
use crate::status::{
    Refusal, Result, Status, WUG_BAD_ARGUMENT, WUG_NO_MEMORY, WUG_NO_SLOT, WUG_TOO_LONG,
    WUG_UNKNOWN_METHOD, require, status,
};

/// Keeps the method `wug` to context, without evidence from words spelled alike.
pub const WUG_NO_SPELLING: u32 = 1;
/// Removes the mean vector from the rows that a method sums.
pub const WUG_CENTER: u32 = 2;
/// Computes CWI to first order.
pub const WUG_FAST_CWI: u32 = 4;
/// Scans quantised tables in integers, which is much cheaper on a microcontroller.
pub const WUG_INTEGER: u32 = 8;

/// The most sentences in one call of `wug_learn`.
pub const WUG_MAX_SENTENCES: usize = 16;

/// How to learn. All zeros, or a null pointer in its place, gives the space's best method.
#[repr(C)]
pub struct Options {
    /// A name that `wug learn --method` takes, or null.
    pub method: *const c_char,
    /// Any of `WUG_NO_SPELLING`, `WUG_CENTER`, `WUG_FAST_CWI` and `WUG_INTEGER`.
    pub flags: u32,
    /// Seeds the methods that draw at random.
    pub seed: u32,
}

/// A known word of a sentence.
#[repr(C)]
pub struct ContextWord {
    /// The word's row.
    pub row: u32,
    /// Its informativeness.
    pub cwi: f32,
}

type HeldRow = Option<(OutputRow, u16)>;

pub fn with_flags(method: Method, flags: u32) -> Result<wug_core::Options> {
    require(flags < 2 * WUG_INTEGER, WUG_BAD_ARGUMENT)?;
    let (mut options, has) = (wug_core::Options::new(method), |flag: u32| flags & flag != 0);
    (options.spelling, options.center) = (!has(WUG_NO_SPELLING), has(WUG_CENTER));
    options.cwi = if has(WUG_FAST_CWI) { Cwi::Fast } else { Cwi::Exact };
    options.arithmetic = if has(WUG_INTEGER) { Arithmetic::Integer } else { Arithmetic::Float };
    Ok(options)
}

/// One call's space and settings.
struct Lesson<'a> {
    view: &'a wug_core::Space<'a>,
    options: wug_core::Options,
    learner: Learner<'a>,
    seed: u32,
}

impl<'a> Lesson<'a> {
    /// # Safety
    /// `space` is as for [`view`], and `options` is null or sound.
    unsafe fn new(space: *const Space, options: *const Options) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (view, options) = unsafe { (view(space)?, options.as_ref()) };
        let method = match options.filter(|options| !options.method.is_null()) {
            // SAFETY: the caller's promise.
            Some(options) => Method::from_name(unsafe { text(options.method) }?),
            None => Some(Method::default_for(view)),
        };
        // Their stop list is the host's.
        let method = method.filter(|method| !matches!(method, Method::Additive | Method::Isf));
        let (flags, seed) = options.map_or((0, 0), |options| (options.flags, options.seed));
        Self::by(view, method.ok_or(Refusal(WUG_UNKNOWN_METHOD))?, flags, seed)
    }

    fn by(view: &'a wug_core::Space<'a>, method: Method, flags: u32, seed: u32) -> Result<Self> {
        let options = with_flags(method, flags)?;
        Ok(Self { view, options, learner: Learner::new(view, &NoLexicon, options)?, seed })
    }

    fn read<'m>(&self, word: &str, text: &str, arena: &mut Arena<'m>) -> Result<Sentence<'m>> {
        let tokens = || Tokens::new(self.view, &NoLexicon, word, text);
        let count = tokens().take(limits::SENTENCE_WORDS + 1).count();
        require(count <= limits::SENTENCE_WORDS && word.len() <= limits::WORD_BYTES, WUG_TOO_LONG)?;
        Ok(Sentence::new(fill(arena.room(count)?, tokens())))
    }

    fn changed_row_bytes(&self) -> usize {
        size_of::<HeldRow>() + size_of::<f32>() * self.view.dimensions()
    }

    /// The output rows that skip-gram steps over so many words may change.
    fn changed_rows(&self, words: usize) -> usize {
        let wug_core::Options { method, negatives, epochs, .. } = self.options;
        usize::from(method.takes_steps()) * words.saturating_mul(1 + (negatives * epochs) as usize)
    }

    /// What [`Learner::learn`] gives, and the scratch that it used.
    ///
    /// # Safety
    /// Each of `texts` is as for [`text`].
    unsafe fn learn<'m>(
        &self,
        word: &str,
        texts: &[*const c_char],
        arena: &mut Arena<'m>,
    ) -> Result<[&'m mut [f32]; 2]> {
        let mut sentences = [(); WUG_MAX_SENTENCES].map(|()| Sentence::new(&mut []));
        let sentences = sentences.get_mut(..texts.len()).ok_or(Refusal(WUG_TOO_LONG))?;
        for (sentence, &raw) in sentences.iter_mut().zip(texts) {
            // SAFETY: the caller's promise.
            *sentence = self.read(word, unsafe { text(raw) }?, arena)?;
            require(sentence.has_slot(), WUG_NO_SLOT)?;
        }
        let lengths = || sentences.iter().map(|sentence| sentence.tokens.len());
        let scratch = arena.filled(0.0, self.learner.scratch_len(lengths().max().unwrap_or(0)))?;
        let dimensions = self.view.dimensions();
        let learned = arena.filled(0.0, dimensions)?;
        let rows = self.changed_rows(lengths().sum()).min(arena.left() / self.changed_row_bytes());
        let (held, values) = (arena.filled(None, rows)?, arena.filled(0.0, rows * dimensions)?);
        let overlay = &mut BoundedOverlay::new(held, values, dimensions);
        let random = &mut Random::new(self.seed.into());
        self.learner.learn(sentences, &mut Workspace::new(overlay, random, scratch), learned)?;
        Ok([learned, scratch])
    }
}

/// The bytes of memory that `wug_learn` and `wug_refine` need for sentences of `words` words in all,
/// or 0 if they would refuse the space or the options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_learn_memory(
    space: *const Space,
    options: *const Options,
    words: usize,
) -> usize {
    // SAFETY: the caller's promise.
    let Ok(lesson) = (unsafe { Lesson::new(space, options) }) else { return 0 };
    let scratch = lesson.learner.scratch_len(words.min(limits::SENTENCE_WORDS));
    Arena::bytes_for::<Token>(words)
        .saturating_add(Arena::bytes_for::<f32>(scratch + lesson.view.dimensions()))
        .saturating_add(lesson.changed_rows(words).saturating_mul(lesson.changed_row_bytes()))
}

/// Learns `word` from sentences that each hold it, or `___` in its place.
///
/// `confidence` may be null. It gets a number from 0 to 1, or NaN from a method that gives none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_learn(
    space: *const Space,
    options: *const Options,
    word: *const c_char,
    sentences: *const *const c_char,
    sentence_count: usize,
    memory: *mut c_void,
    memory_bytes: usize,
    vector: *mut f32,
    dimensions: usize,
    confidence: *mut f32,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let (lesson, word) = (Lesson::new(space, options)?, text(word)?);
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let [learned, scratch] = lesson.learn(word, input(sentences, sentence_count)?, arena)?;
        let vector = fill(output(vector, dimensions)?, repeat(0.0));
        let sure =
            lesson.learner.conclude(word, learned, sentence_count as u64, scratch, vector)?;
        store(confidence, sure.unwrap_or(f32::NAN));
        Ok(())
    })
}

/// `wug_learn` by the method `wug`, a sentence at a time and in any order.
///
/// The word's running state is `evidence`, of `dimensions` floats, and `sentence_count`. Both start
/// as zeros, and a refused call leaves them as they were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_refine(
    space: *const Space,
    flags: u32,
    word: *const c_char,
    sentence: *const c_char,
    memory: *mut c_void,
    memory_bytes: usize,
    evidence: *mut f32,
    sentence_count: *mut u32,
    vector: *mut f32,
    dimensions: usize,
    confidence: *mut f32,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let (lesson, word) = (Lesson::by(view(space)?, Method::Wug, flags, 0)?, text(word)?);
        require(dimensions == lesson.view.dimensions(), WUG_BAD_ARGUMENT)?;
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let [sum, scratch] = lesson.learn(word, &[sentence], arena)?;
        wug_core::internal::add_scaled(sum, 1.0, input(evidence, dimensions)?);
        let count = input(sentence_count, 1)?[0].saturating_add(1);
        let vector = fill(output(vector, dimensions)?, repeat(0.0));
        let sure = lesson.learner.conclude(word, sum, count.into(), scratch, vector)?;
        fill(output(evidence, dimensions)?, sum.iter().copied());
        store(sentence_count, count);
        store(confidence, sure.unwrap_or(f32::NAN));
        Ok(())
    })
}

/// Measures how informative `sentence` (`ci`, which may be null) and each of its known words are
/// about `word`. `*count` is the room in `words`, and becomes the number of known words.
///
/// It needs the memory of the method "sum-cwi".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_informativeness(
    space: *const Space,
    flags: u32,
    word: *const c_char,
    sentence: *const c_char,
    memory: *mut c_void,
    memory_bytes: usize,
    ci: *mut f32,
    words: *mut ContextWord,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let lesson = Lesson::by(view(space)?, Method::SumCwi, flags, 0)?;
        let arena = &mut Arena::new(memory, memory_bytes)?;
        let mut sentence = lesson.read(text(word)?, text(sentence)?, arena)?;
        let scratch = arena.filled(0.0, lesson.learner.scratch_len(sentence.tokens.len()))?;
        lesson.learner.measure(&mut sentence, scratch)?;
        let describe = |token: &Token| Some(ContextWord { row: token.row()?, cwi: token.cwi() });
        let known = || sentence.tokens.iter().filter_map(describe);
        let words = output(words, input(count, 1)?[0])?;
        require(known().count() <= words.len(), WUG_NO_MEMORY)?;
        store(count, fill(words, known()).len());
        store(ci, sentence.ci.unwrap_or(0.0));
        Ok(())
    })
}
