//! From raw text to a stored word.

use core::cell::{Cell, RefCell};

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::{Spelling, add_scaled, fold};
use wug_core::limits::WORD_BYTES;
use wug_core::{
    Arithmetic, BoundedOverlay, Learner, Lexicon, Method, NoLexicon, Options, Random, Sentence,
    Space, Token, Tokens, Workspace,
};

use super::requests::{Device, Replies, spell};
use crate::lexicon::FlashLexicon;
use crate::protocol::{Entry, Evidence, Floats, Lesson, Reply};
use crate::{Error, limits};

/// Lends the flash lexicon to the core, whose look-ups cannot fail, and remembers if one did.
pub(super) struct Context<'l, 'a, F: NorFlash, const WORDS: usize> {
    lexicon: RefCell<&'l mut FlashLexicon<'a, F, WORDS>>,
    outcome: Cell<Result<(), Error>>,
}

impl<'l, 'a, F: NorFlash, const WORDS: usize> Context<'l, 'a, F, WORDS> {
    pub fn new(lexicon: &'l mut FlashLexicon<'a, F, WORDS>) -> Self {
        Self { lexicon: RefCell::new(lexicon), outcome: Cell::new(Ok(())) }
    }

    pub fn finish(self) -> Result<(), Error> {
        self.outcome.get()
    }

    fn note<T>(&self, found: Result<Option<T>, Error>) -> Option<T> {
        found.inspect_err(|&error| self.outcome.set(Err(error))).ok().flatten()
    }
}

impl<F: NorFlash, const WORDS: usize> Lexicon for Context<'_, '_, F, WORDS> {
    fn find(&self, word: &str) -> Option<u32> {
        self.note(self.lexicon.borrow_mut().find(word)).map(u32::from)
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        match self.note(self.lexicon.borrow_mut().get(index as u16)) {
            Some(entry) => entry.vector.copy_to(vector),
            None => vector.fill(0.0),
        }
    }
}

/// What learning leaves beside the vector.
#[derive(Default)]
struct Learned {
    /// Each sentence's length in tokens, and its CI.
    measured: heapless::Vec<(usize, Option<f32>), { limits::SENTENCES }>,
    /// Those that the vector rests on, earlier requests' included.
    sentences: u32,
    confidence: Option<f32>,
}

impl<F: NorFlash, const WORDS: usize> Device<'_, F, WORDS> {
    #[inline(never)]
    pub fn learn(&mut self, lesson: &Lesson<'_>, reply: Replies<'_>) -> Result<(), Error> {
        self.lexicon.require_ready()?;
        let buffer = &mut Spelling::new();
        let word = spell(&self.space, lesson.word, buffer)?;
        let slot = self.lexicon.slot_for(word)?;
        let method = lesson.method.unwrap_or(Method::default_for(&self.space));

        let (start, mut learned) = (self.instructions(), Learned::default());
        self.evidence.fill(0.0);
        if method == Method::Wug
            && let Some(Entry { evidence: Some(earlier), sentences, .. }) =
                self.lexicon.get(slot)?
        {
            earlier.sum.copy_to(self.evidence);
            learned.sentences = sentences;
        }
        self.learn_vector(word, lesson, method, &mut learned)?;
        let spent = self.instructions().wrapping_sub(start);

        let evidence = Evidence { sum: Floats::new(self.evidence), spelling: !lesson.no_spelling };
        let entry = Entry {
            space: self.space.fingerprint(),
            word,
            method,
            sentences: learned.sentences,
            confidence: learned.confidence,
            vector: Floats::new(self.vector),
            evidence: (method == Method::Wug).then_some(evidence),
        };
        self.lexicon.set(slot, Some(entry))?;
        log!(info, "learned {=str} by {}", word, method);
        reply(&Reply::Entry(entry));
        self.send_contexts(lesson, &learned, reply);
        self.send_neighbours(word, lesson.neighbours, spent, reply)
    }

    /// Adds to `self.evidence`, and concludes `self.vector` from it. The sentences are left end to
    /// end in `self.tokens`.
    #[inline(never)]
    fn learn_vector(
        &mut self,
        word: &str,
        lesson: &Lesson<'_>,
        method: Method,
        learned: &mut Learned,
    ) -> Result<(), Error> {
        // Their stop words are a list that only the host has.
        if matches!(method, Method::Additive | Method::Isf) {
            return Err(wug_core::Error::HostOnly(method).into());
        }
        let mut options = Options::new(method);
        (options.cwi, options.center) = (lesson.cwi, lesson.center);
        (options.arithmetic, options.spelling) = (Arithmetic::Integer, !lesson.no_spelling);
        let context = Context::new(&mut self.lexicon);
        // So that order cannot matter, `wug` takes context from the space's words alone.
        let lexicon: &dyn Lexicon = if method == Method::Wug { &NoLexicon } else { &context };
        let learner = Learner::new(&self.space, lexicon, options)?;
        let mut sentences = heapless::Vec::new();
        read_sentences(&self.space, lexicon, lesson, self.tokens, &mut sentences)?;

        let dimensions = self.space.dimensions();
        let mut overlay = BoundedOverlay::new(self.overlay_rows, self.overlay_values, dimensions);
        let mut random = Random::new(lesson.seed);
        let workspace = &mut Workspace::new(&mut overlay, &mut random, self.scratch);
        // `wug` counts only the sentences with a known word, so it takes them one by one.
        let batch = if method == Method::Wug { 1 } else { limits::SENTENCES };
        let mut outcome = Err(wug_core::Error::NoContext);
        for sentences in sentences.chunks_mut(batch) {
            match learner.learn(sentences, workspace, self.vector) {
                Err(wug_core::Error::NoContext) => continue,
                learned => outcome = Ok(learned?),
            }
            add_scaled(self.evidence, 1.0, self.vector);
            learned.sentences = learned.sentences.saturating_add(sentences.len() as u32);
        }
        context.outcome.get()?;
        outcome?;
        let count = learned.sentences.into();
        learned.confidence =
            learner.conclude(word, self.evidence, count, self.scratch, self.vector)?;
        for sentence in &sentences {
            // Both have the same capacity.
            let _ = learned.measured.push((sentence.tokens.len(), sentence.ci));
        }
        Ok(())
    }

    #[inline(never)]
    fn send_contexts(&self, lesson: &Lesson<'_>, learned: &Learned, reply: Replies<'_>) {
        let mut tokens = self.tokens.iter().copied();
        for (text, &(length, ci)) in lesson.sentences.iter().zip(&learned.measured) {
            reply(&Reply::Sentence { ci });
            for token in tokens.by_ref().take(length).filter(|token| !token.is_slot()) {
                let typed = text.get(token.span()).unwrap_or_default();
                let buffer = &mut Spelling::new();
                let word = match token.row() {
                    Some(row) => self.space.word(row),
                    None => fold(typed, self.space.casing(), buffer).unwrap_or_default(),
                };
                reply(&match token.is_known() {
                    true => Reply::Context {
                        word,
                        cwi: ci.map(|_| token.cwi()),
                        weight: token.weight(),
                    },
                    false => Reply::Unknown(if typed.len() > WORD_BYTES { "…" } else { typed }),
                });
            }
        }
    }
}

/// Tokenises the lesson's sentences into `free`.
fn read_sentences<'t>(
    space: &Space<'_>,
    lexicon: &dyn Lexicon,
    lesson: &Lesson<'_>,
    mut free: &'t mut [Token],
    sentences: &mut heapless::Vec<Sentence<'t>, { limits::SENTENCES }>,
) -> Result<(), Error> {
    let too_many = Error::TooManyWords(free.len() as u16);
    for text in &lesson.sentences {
        let mut length = 0;
        for token in Tokens::new(space, lexicon, lesson.word, text) {
            *free.get_mut(length).ok_or(too_many)? = token;
            length += 1;
        }
        let sentence = Sentence::new(free.split_off_mut(..length).ok_or(too_many)?);
        if !sentence.has_slot() {
            return Err(Error::NoSlot(sentences.len() as u8 + 1));
        }
        sentences.push(sentence).map_err(|_| too_many)?;
    }
    Ok(())
}
