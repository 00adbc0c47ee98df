//! The steps by which a word is made: hear its sentences, conclude it, and store it.

use core::ptr;

use embedded_storage::nor_flash::NorFlash;
use wug_core::{
    Arithmetic, BoundedOverlay, Guess, Heard, Learner, Lexicon, Method, ModelId, NoLexicon,
    Options, OwnWords, Random, Sentence, SentenceHash, Space, Token, Tokens, WordState, Workspace,
};

use super::context::Context;
use super::device::Device;
use crate::lexicon::{Kept, Record, SENTENCE_BYTES};
use crate::protocol::{Entry, Evidence, Floats, History, KeptSentence, Sentences};
use crate::{Error, limits};

/// A word that is being changed. Its evidence and its vector are in the device's buffers.
pub(super) struct Draft<'t> {
    pub word: &'t str,
    pub options: Options,
    pub seed: u64,
    /// How many sentences the evidence rests on.
    pub sentences: u32,
    pub kept: Kept<'t>,
    pub confidence: Option<f32>,
    /// The sentence whose tokens the device's buffer starts with, and how many they are.
    first_text: &'t str,
    first_tokens: usize,
}

/// What hearing left of a sentence beside its tokens.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    pub tokens: usize,
    pub ci: Option<f32>,
}

pub(super) type Measures = heapless::Vec<Measured, { limits::SENTENCES }>;

/// A copy of `history` that outlives the lexicon's buffer.
pub(super) fn detach<'b>(
    history: &History<'_>,
    buffer: &'b mut [u8; SENTENCE_BYTES],
) -> History<'b> {
    let length = history.sentences.0.len().min(SENTENCE_BYTES);
    buffer[..length].copy_from_slice(&history.sentences.0[..length]);
    let History { model, cwi, center, overflowed, .. } = *history;
    History { model, cwi, center, overflowed, sentences: Sentences(&buffer[..length]) }
}

impl<F: NorFlash> Device<'_, F> {
    /// Starts a word with no sentences.
    pub fn draft<'t>(&mut self, word: &'t str, method: Method) -> Draft<'t> {
        let mut options = Options::new(method);
        options.arithmetic = Arithmetic::Integer;
        self.evidence.fill(0.0);
        let kept = self.lexicon.no_sentences();
        Draft {
            word,
            options,
            seed: 0,
            sentences: 0,
            kept,
            confidence: None,
            first_text: "",
            first_tokens: 0,
        }
    }

    /// Adds to `self.evidence` those of `texts` that the word has not had. Their tokens are left end
    /// to end in `self.tokens`.
    #[inline(never)]
    pub fn hear<'t>(
        &mut self,
        draft: &mut Draft<'t>,
        texts: &[&'t str],
        measures: &mut Measures,
    ) -> Result<(), Error> {
        let method = draft.options.method;
        // Their stop words are a list that only the host has.
        if matches!(method, Method::Additive | Method::Isf) {
            return Err(wug_core::Error::HostOnly(method).into());
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        // So that order cannot matter, `wug` takes context from the space's words alone.
        let lexicon: &dyn Lexicon = if method == Method::Wug { &NoLexicon } else { &context };
        let learner = Learner::with_usual_numbers(&self.space, lexicon, draft.options)?;
        let mut sentences = heapless::Vec::new();
        draft.first_text = "";
        read_sentences(&self.space, lexicon, draft.word, texts, self.tokens, &mut sentences)?;
        if let Some((text, sentence)) = texts.first().zip(sentences.first()) {
            draft.first_text = text;
            draft.first_tokens = sentence.tokens.len();
        }

        let dimensions = self.space.dimensions();
        let mut overlay = BoundedOverlay::new(self.overlay_rows, self.overlay_values, dimensions);
        let mut random = Random::new(draft.seed);
        let workspace = &mut Workspace::new(&mut overlay, &mut random, self.scratch);
        let model = learner.model();
        let mut state = WordState::resume(model, draft.sentences.into(), &mut *self.evidence);

        // A method that does not add up learns from all the sentences at once.
        if !method.adds_up() {
            learner.learn(&mut sentences, workspace, self.vector)?;
        }
        let mut outcome = Err(wug_core::Error::NoContext.into());
        for (&text, sentence) in texts.iter().zip(&mut sentences) {
            // Both have the same capacity.
            let _ = measures.push(Measured { tokens: sentence.tokens.len(), ci: sentence.ci });
            if !sentence.tokens.iter().any(Token::is_known) {
                continue;
            }
            outcome = Ok(());
            if !draft.kept.insert(KeptSentence { hash: SentenceHash::of(draft.word, text), text }) {
                continue;
            }

            if method.adds_up() {
                learner.learn(core::slice::from_mut(sentence), workspace, self.vector)?;
            }
            state.add(model, sentence.tokens, self.vector)?;
            // What was learned from all the sentences at once is added once.
            self.vector.fill(0.0);
        }
        draft.sentences = state.sentences().try_into().unwrap_or(u32::MAX);
        context.finish().and(outcome)
    }

    /// Makes `self.vector` from `self.evidence`, and returns as many guesses as there is room for.
    #[inline(never)]
    pub fn conclude<'g>(
        &mut self,
        draft: &mut Draft<'_>,
        guesses: &'g mut [Guess],
    ) -> Result<&'g [Guess], Error> {
        if !crate::HAS_NETWORK || draft.options.method != Method::Wug {
            self.vector.copy_from_slice(self.evidence);
            return Ok(&[]);
        }
        let learner = Learner::with_usual_numbers(&self.space, &NoLexicon, draft.options)?;
        let parts = self.scratch.split_at_mut_checked(learner.scratch_len(0));
        let (scratch, spare) = parts.ok_or(wug_core::Error::Scratch)?;
        let mut own_words = OwnWords::new(bytemuck::cast_slice_mut(spare));
        for sentence in draft.kept.sentences().iter().filter(|kept| !kept.text.is_empty()) {
            let tokens: &mut dyn Iterator<Item = Token> =
                match ptr::eq(sentence.text, draft.first_text) {
                    true => &mut self.tokens[..draft.first_tokens].iter().copied(),
                    false => &mut Tokens::new(&self.space, &NoLexicon, draft.word, sentence.text),
                };
            own_words.add_sentence(tokens);
        }

        let heard = Heard::new(draft.word, self.evidence, draft.sentences.into(), &own_words);
        let conclusion = learner.guess(&heard, scratch, self.vector, guesses)?;
        draft.confidence = conclusion.confidence;
        Ok(conclusion.guesses)
    }

    /// Puts a concluded word in `slot`.
    #[inline(never)]
    pub fn store(&mut self, slot: u16, draft: &Draft<'_>) -> Result<(), Error> {
        let Options { method, cwi, center, spelling, .. } = draft.options;
        let evidence = Evidence { sum: Floats::new(self.evidence), spelling };
        let entry = Entry {
            space: self.space.fingerprint(),
            word: draft.word,
            method,
            sentences: draft.sentences,
            confidence: draft.confidence,
            vector: Floats::new(self.vector),
            evidence: (method == Method::Wug).then_some(evidence),
        };
        let history = History {
            model: ModelId::of(&self.space, method).to_bits(),
            cwi,
            center,
            overflowed: draft.kept.overflowed(),
            sentences: Sentences(&[]),
        };
        self.lexicon.set(slot, &Record { entry, history }, draft.kept.sentences())?;
        log!(info, "learned {=str} by {}", draft.word, method);
        Ok(())
    }
}

/// Tokenises `texts` into `free`.
fn read_sentences<'t>(
    space: &Space<'_>,
    lexicon: &dyn Lexicon,
    word: &str,
    texts: &[&str],
    mut free: &'t mut [Token],
    sentences: &mut heapless::Vec<Sentence<'t>, { limits::SENTENCES }>,
) -> Result<(), Error> {
    let too_many = Error::TooManyWords(free.len() as u16);
    for text in texts {
        let mut length = 0;
        for token in Tokens::new(space, lexicon, word, text) {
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
