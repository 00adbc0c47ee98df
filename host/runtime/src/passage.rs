//! A word's sentences, read into tokens once.

use std::sync::Arc;

use wug_core::{Sentence, Token, Tokens};

use crate::error::require;
use crate::{Result, Space, limits, text};

/// Stands for a model and the hidden rows, so that another learner does not reuse a guess.
pub(crate) type Source = (u64, u64);

/// What a language model made of one sentence.
#[doc(hidden)]
pub struct Guess {
    pub(crate) source: Source,
    /// The substitutes' centroid, not centred; or context2vec's context vector.
    pub vector: Vec<f32>,
    /// Rows, best first, with weights that sum to one.
    pub substitutes: Vec<(u32, f32)>,
}

/// One sentence, with whatever has been measured of it.
#[derive(Clone)]
#[doc(hidden)]
pub struct Passage {
    /// With accents composed. The tokens' spans index this.
    pub text: String,
    pub tokens: Vec<Token>,
    pub ci: Option<f32>,
    /// What the `wug` encoder made of it.
    pub evidence: Option<std::sync::Arc<[f32]>>,
    /// What the last language model to read it made of its slot.
    pub guess: Option<Arc<Guess>>,
    /// What the models before that one did.
    pub other_guesses: Vec<Arc<Guess>>,
}

impl Passage {
    /// Reads `text` as context for `word`.
    pub fn new(
        space: &Space,
        lexicon: &dyn wug_core::Lexicon,
        word: &str,
        text: &str,
    ) -> Result<Self> {
        let text = text::composed(text).into_owned();
        let most = limits::SENTENCE_WORDS;
        let mut tokens: Vec<Token> =
            Tokens::new(space.view(), lexicon, word, &text).take(most + 1).collect();
        require!(tokens.len() <= most, OverLimit, "{}", wug_core::Error::SentenceTooLong);
        for token in &mut tokens {
            if text::is_stop_word(&text[token.span()]) {
                token.mark_stop_word();
            }
        }
        Ok(Self { text, tokens, ci: None, evidence: None, guess: None, other_guesses: Vec::new() })
    }

    pub fn has_slot(&self) -> bool {
        self.tokens.iter().any(Token::is_slot)
    }

    /// The distinct rows of its words, in ascending order.
    pub(crate) fn rows(&self) -> Vec<u32> {
        let mut rows: Vec<u32> = self.tokens.iter().filter_map(Token::row).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

/// Lends `passages` to the core, and keeps the CI that it measures.
pub(crate) fn as_sentences<T>(
    passages: &mut [Passage],
    work: impl FnOnce(&mut [Sentence<'_>]) -> T,
) -> T {
    let mut sentences = Vec::with_capacity(passages.len());
    let mut measured = Vec::with_capacity(passages.len());
    for Passage { tokens, ci, .. } in passages {
        let mut sentence = Sentence::new(tokens);
        sentence.ci = *ci;
        sentences.push(sentence);
        measured.push(ci);
    }
    let result = work(&mut sentences);
    measured.into_iter().zip(sentences).for_each(|(ci, sentence)| *ci = sentence.ci);
    result
}
