//! From raw text to a stored word.

use core::cell::{Cell, RefCell};

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::{Spelling, fold};
use wug_core::limits::WORD_BYTES;
use wug_core::{
    Arithmetic, BoundedOverlay, Learner, Lexicon, Method, Options, Random, Sentence, Token, Tokens,
    Workspace,
};

use super::requests::{Device, Replies, spell};
use crate::lexicon::FlashLexicon;
use crate::protocol::{Entry, Floats, Lesson, Reply};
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

/// A sentence's length in tokens, and its CI.
type Measured = heapless::Vec<(usize, Option<f32>), { limits::SENTENCES }>;

impl<F: NorFlash, const WORDS: usize> Device<'_, F, WORDS> {
    #[inline(never)]
    pub fn learn(&mut self, lesson: &Lesson<'_>, reply: Replies<'_>) -> Result<(), Error> {
        self.lexicon.require_ready()?;
        let buffer = &mut Spelling::new();
        let word = spell(&self.space, lesson.word, buffer)?;
        let slot = self.lexicon.slot_for(word)?;
        let method = lesson.method.unwrap_or(Method::default_for(&self.space));

        let start = self.instructions();
        let measured = self.learn_vector(lesson, method)?;
        let spent = self.instructions().wrapping_sub(start);

        let entry = Entry {
            space: self.space.fingerprint(),
            word,
            method,
            sentences: measured.len() as u32,
            confidence: None,
            vector: Floats::new(self.vector),
        };
        self.lexicon.set(slot, Some(entry))?;
        log!(info, "learned {=str} by {}", word, method);
        reply(&Reply::Entry(entry));
        self.send_contexts(lesson, &measured, reply);
        self.send_neighbours(word, lesson.neighbours, spent, reply)
    }

    /// Leaves the word's vector in `self.vector`, and its sentences end to end in `self.tokens`.
    #[inline(never)]
    fn learn_vector(&mut self, lesson: &Lesson<'_>, method: Method) -> Result<Measured, Error> {
        // Their stop words are a list that only the host has.
        if matches!(method, Method::Additive | Method::Isf) {
            return Err(wug_core::Error::HostOnly(method).into());
        }
        let mut options = Options::new(method);
        (options.cwi, options.center) = (lesson.cwi, lesson.center);
        options.arithmetic = Arithmetic::Integer;
        let context = Context::new(&mut self.lexicon);
        let learner = Learner::new(&self.space, &context, options)?;

        let too_many = Error::TooManyWords(self.tokens.len() as u16);
        let mut free = &mut *self.tokens;
        let mut sentences = heapless::Vec::<Sentence, { limits::SENTENCES }>::new();
        for text in &lesson.sentences {
            let mut length = 0;
            for token in Tokens::new(&self.space, &context, lesson.word, text) {
                *free.get_mut(length).ok_or(too_many)? = token;
                length += 1;
            }
            let tokens = free.split_off_mut(..length).ok_or(too_many)?;
            if !tokens.iter().any(Token::is_slot) {
                return Err(Error::NoSlot(sentences.len() as u8 + 1));
            }
            sentences.push(Sentence::new(tokens)).map_err(|_| too_many)?;
        }

        let dimensions = self.space.dimensions();
        let mut overlay = BoundedOverlay::new(self.overlay_rows, self.overlay_values, dimensions);
        let mut random = Random::new(lesson.seed);
        let workspace = &mut Workspace::new(&mut overlay, &mut random, self.scratch);
        let learned = learner.learn(&mut sentences, workspace, self.vector);
        context.finish()?;
        learned?;
        Ok(sentences.iter().map(|sentence| (sentence.tokens.len(), sentence.ci)).collect())
    }

    #[inline(never)]
    fn send_contexts(&self, lesson: &Lesson<'_>, measured: &Measured, reply: Replies<'_>) {
        let mut tokens = self.tokens.iter().copied();
        for (text, &(length, ci)) in lesson.sentences.iter().zip(measured) {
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
