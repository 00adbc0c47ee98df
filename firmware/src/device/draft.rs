//! The steps by which a word is made: hear its sentences, conclude it, and store it.

use core::ptr;

use wug_core::network::forms::{KnownBase, mark_slots_of};
use wug_core::{
    Arithmetic, BoundedOverlay, Guess, Heard, Learner, Lexicon, Method, ModelId, NoLexicon,
    Options, OwnWords, Random, Sentence, Space, Teaching, Token, Tokens, WordState, Workspace,
};

use super::context::Context;
use super::state::Name;
use super::{Device, forms};
use crate::lexicon::{Kept, Record, SENTENCE_BYTES};
use crate::protocol::{Entry, Evidence, Floats, History, KeptSentence, Sentences};
use crate::{Error, HAS_NETWORK, INFLECTIONS, Storage, TEACHING, limits};

/// A word that is being changed. Its evidence and its vector are in the device's buffers.
pub(super) struct Draft<'t> {
    pub word: &'t str,
    pub options: Options,
    pub seed: u64,
    /// How many sentences the evidence rests on.
    pub sentences: u32,
    pub kept: Kept<'t>,
    pub teaching: Teaching<'t>,
    pub confidence: Option<f32>,
    /// The sentence whose tokens the device's buffer starts with, and how many they are.
    first_text: &'t str,
    first_tokens: usize,
}

impl Draft<'_> {
    /// Whether there is neither a sentence nor a teaching to make the word of.
    pub fn is_empty(&self) -> bool {
        self.sentences == 0 && self.teaching.is_empty()
    }

    /// Whether an inflection is taken for its base.
    fn inflects(&self) -> bool {
        INFLECTIONS && self.options.method == Method::Wug && self.options.spelling
    }
}

/// What hearing left of a sentence beside its tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measured {
    pub tokens: usize,
    pub ci: Option<f32>,
}

pub(super) type Measures = heapless::Vec<Measured, { limits::SENTENCES }>;

/// Room for what a stored word's draft borrows, since the lexicon's buffer will be used again.
pub(super) struct Copies {
    pub word: Name,
    pub history: [u8; SENTENCE_BYTES],
}

impl Copies {
    pub const EMPTY: Self = Self { word: Name::new(), history: [0; SENTENCE_BYTES] };
}

/// A copy of `history` in `room`: its teaching, and its sentences if they fit too.
pub(super) fn detach<'r>(history: &History<'_>, room: &'r mut [u8]) -> History<'r> {
    let mut rest = room;
    let mut copy = |bytes: &[u8]| -> &'r [u8] {
        let Some(place) = rest.split_off_mut(..bytes.len()) else { return &[] };
        place.copy_from_slice(bytes);
        place
    };
    let teaching = str::from_utf8(copy(history.teaching.as_bytes())).unwrap_or_default();
    let sentences = Sentences(copy(history.sentences.0));
    let History { model, cwi, center, overflowed, .. } = *history;
    History { model, cwi, center, overflowed, teaching, sentences }
}

impl<F: Storage> Device<'_, F> {
    /// Starts a word with no sentences.
    pub(super) fn draft<'t>(&mut self, word: &'t str, method: Method) -> Draft<'t> {
        let mut options = Options::new(method);
        options.arithmetic = Arithmetic::Integer;
        self.evidence.fill(0.0);
        Draft {
            word,
            options,
            seed: 0,
            sentences: 0,
            kept: Kept::new(limits::KEPT_SENTENCES),
            teaching: Teaching::NONE,
            confidence: None,
            first_text: "",
            first_tokens: 0,
        }
    }

    /// Adds to `self.evidence` those of `texts` that the word has not had. Their tokens are left end
    /// to end in `self.tokens`.
    #[inline(never)]
    pub(super) fn hear<'t>(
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
            let hash = forms::sentence_hash(draft.word, text, workspace.scratch);
            if !draft.kept.insert(KeptSentence { hash, text }) {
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

    /// Makes `self.vector` from `self.evidence` and the teaching, and returns how many of `guesses`
    /// it filled.
    pub(super) fn conclude(
        &mut self,
        draft: &mut Draft<'_>,
        guesses: &mut [Guess],
    ) -> Result<usize, Error> {
        if !draft.teaching.is_empty() {
            return if TEACHING {
                self.conclude_taught(draft, guesses)
            } else {
                Err(Error::Unsupported)
            };
        }
        let found = self.guess_from_evidence(draft, draft.options, guesses)?;
        if draft.inflects()
            && let Some(base) = KnownBase::of(&self.space, draft.word, &|_| true)
        {
            self.space.meaning().read(base.row, self.vector);
            draft.confidence = Some(base.chance);
            return Ok(base.lead(guesses, found).len());
        }
        Ok(found)
    }

    fn conclude_taught(
        &mut self,
        draft: &mut Draft<'_>,
        guesses: &mut [Guess],
    ) -> Result<usize, Error> {
        // A word with no sentences starts from the vector that the space has for it, if any.
        let is_bare = draft.sentences == 0;
        if let Some(row) = self.space.find(draft.word).filter(|_| is_bare) {
            self.space.meaning().read(row, self.evidence);
        }
        let options = if is_bare { Options::new(Method::Bag) } else { draft.options };
        let found = self.guess_from_evidence(draft, options, guesses);
        if is_bare {
            self.evidence.fill(0.0);
        }

        // Once a word of its meaning has been forgotten, its vector is all that is left.
        if found == Err(wug_core::Error::UnknownMeaning.into())
            && let Some(slot) = self.lexicon.find(draft.word)?
            && let Some(Record { entry, .. }) = self.lexicon.get(slot)?
            && entry.space == self.space.fingerprint()
        {
            entry.vector.copy_to(self.vector);
            draft.confidence = entry.confidence;
            return Ok(0);
        }
        found
    }

    #[inline(never)]
    fn guess_from_evidence(
        &mut self,
        draft: &mut Draft<'_>,
        options: Options,
        guesses: &mut [Guess],
    ) -> Result<usize, Error> {
        let teaching = if TEACHING { draft.teaching } else { Teaching::NONE };
        if teaching.is_empty() && (!HAS_NETWORK || options.method != Method::Wug) {
            self.vector.copy_from_slice(self.evidence);
            return Ok(0);
        }
        let context = Context::new(&mut self.lexicon, &self.space);
        let learner = Learner::with_usual_numbers(&self.space, &context, options)?;
        let needed = learner.scratch_len(0).max(2 * self.vector.len());
        let parts = self.scratch.split_at_mut_checked(needed);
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
        let conclusion = learner.guess(&heard.taught(teaching), scratch, self.vector, guesses);
        context.finish()?;
        let conclusion = conclusion?;
        draft.confidence = conclusion.confidence;
        Ok(conclusion.guesses.len())
    }

    /// Puts a concluded word in `slot`.
    #[inline(never)]
    pub(super) fn store(&mut self, slot: u16, draft: &Draft<'_>) -> Result<(), Error> {
        let Options { method, cwi, center, spelling, .. } = draft.options;
        let evidence = Evidence { sum: Floats::new(self.evidence), spelling };
        let entry = Entry {
            space: self.space.fingerprint(),
            word: draft.word,
            method,
            sentences: draft.sentences,
            confidence: draft.confidence,
            vector: Floats::new(self.vector),
            // Another method's is its vector untaught, to which an undoing returns.
            evidence: (method == Method::Wug || !draft.teaching.is_empty()).then_some(evidence),
        };
        let history = History {
            model: ModelId::of(&self.space, method).to_bits(),
            cwi,
            center,
            overflowed: draft.kept.overflowed(),
            teaching: draft.teaching.stored(),
            sentences: Sentences(&[]),
        };
        self.lexicon.set(slot, Record { entry, history }, draft.kept.sentences())?;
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
        if INFLECTIONS {
            mark_slots_of(word, text, sentence.tokens);
        }
        if !sentence.has_slot() {
            return Err(Error::NoSlot(sentences.len() as u8 + 1));
        }
        sentences.push(sentence).map_err(|_| too_many)?;
    }
    Ok(())
}
