//! A word's sentences, read into tokens once.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wug_core::network::forms;
use wug_core::{Casing, Sentence, Token, Tokens};

use crate::{Result, Space, limits, require, text};

/// The most words of a phrase that is one token of context.
const PHRASE_WORDS: usize = 4;

/// Stands for a model and the hidden rows, so that another learner does not reuse a guess.
pub(crate) type Source = (u64, u64);

/// What a language model made of one sentence.
#[derive(Default)]
pub struct Guess {
    pub(crate) source: Source,
    /// The substitutes' centroid, not centred; or context2vec's context vector.
    pub vector: Vec<f32>,
    /// Rows, best first, with weights that sum to one.
    pub substitutes: Vec<(u32, f32)>,
    /// What a masked model gives the method `wug` in place of those two, best first.
    pub(crate) predictions: Vec<Prediction>,
}

/// A word that a masked model would put in a slot. Lexicons store it as it is declared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Prediction {
    /// The space need not have it.
    pub word: String,
    pub log_probability: f32,
    /// Whether the model spells it in two pieces.
    pub is_split: bool,
}

/// One sentence, with whatever has been measured of it.
#[derive(Clone)]
pub struct Passage {
    /// With accents composed. The tokens' spans index this.
    pub text: String,
    /// A phrase that the space or the lexicon holds is one token.
    pub tokens: Vec<Token>,
    /// Its informativeness, once that has been measured.
    pub ci: Option<f32>,
    /// What the `wug` encoder made of it.
    pub evidence: Option<Arc<[f32]>>,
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
        let read = |word: &str| -> Vec<Token> {
            Tokens::new(space.view(), lexicon, word, &text).take(most + 1).collect()
        };
        let has_slot = |tokens: &Vec<Token>| tokens.iter().any(Token::is_slot);
        let mut tokens = read(word);
        if word.contains([' ', '-']) && !has_slot(&tokens) {
            let mut plurals = text::inflections(word).map(|plural| read(&plural));
            tokens = plurals.find(has_slot).unwrap_or(tokens);
        }
        require!(tokens.len() <= most, OverLimit, "{}", wug_core::Error::SentenceTooLong);
        let mut tokens = with_phrases(space, &|phrase| lexicon.find(phrase), &text, &tokens);
        let stop_words = tokens.iter_mut().filter(|token| text::is_stop_word(&text[token.span()]));
        stop_words.for_each(Token::mark_stop_word);
        Ok(Self { text, tokens, ci: None, evidence: None, guess: None, other_guesses: Vec::new() })
    }

    /// The same for a word with these spellings, of which there is at least one.
    ///
    /// Its other forms are slots too. One that the space knows, as "news" is to "new", is taken for
    /// the word only if the sentence has no other slot.
    pub(crate) fn in_any_form(
        space: &Space,
        lexicon: &dyn wug_core::Lexicon,
        spellings: &[impl AsRef<str>],
        text: &str,
    ) -> Result<Self> {
        let mut passage = Self::new(space, lexicon, spellings[0].as_ref(), text)?;
        let spellings = Vec::from_iter(spellings.iter().map(|word| word.as_ref().to_lowercase()));
        let is_form = |written: &str| spellings.iter().any(|word| forms::is_form(written, word));
        forms::mark_slots(&mut passage.tokens, &passage.text, &is_form);
        Ok(passage)
    }

    /// Lends it to the core.
    pub(crate) fn sentence(&mut self) -> Sentence<'_> {
        let mut sentence = Sentence::new(&mut self.tokens);
        sentence.ci = self.ci;
        sentence
    }

    /// Whether it holds the word, or a blank for it.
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

/// Finds a phrase in a lexicon.
type Find<'a> = &'a dyn Fn(&str) -> Option<u32>;

/// The `tokens` of `text`, with each phrase that is known or `learned` as one, however it is joined.
pub(crate) fn with_phrases(
    space: &Space,
    learned: Find,
    text: &str,
    tokens: &[Token],
) -> Vec<Token> {
    let are_joined = |pair: &&[Token]| {
        let gap = &text[pair[0].span().end..pair[1].span().start];
        let is_joint = matches!(gap, "-" | "_") || !gap.is_empty() && gap.trim().is_empty();
        is_joint && !pair[0].is_slot() && !pair[1].is_slot()
    };
    let mut joined = Vec::with_capacity(tokens.len());
    let mut rest = tokens;
    while let Some(&first) = rest.first() {
        let longest = 1 + rest.windows(2).take(PHRASE_WORDS - 1).take_while(are_joined).count();
        let of_length = |words| Some((phrase(space, learned, text, &rest[..words])?, words));
        let (token, words) = (2..=longest).rev().find_map(of_length).unwrap_or((first, 1));
        joined.push(token);
        rest = &rest[words..];
    }
    joined
}

fn phrase(space: &Space, learned: Find, text: &str, words: &[Token]) -> Option<Token> {
    let (first, last) = words.first().zip(words.last())?;
    let written = &text[first.span().start..last.span().end];
    let is_cased = space.view().casing() == Casing::Cased;
    for &casing in if is_cased { &[Casing::Cased, Casing::Lower][..] } else { &[Casing::Lower] } {
        let written = text::spelled(written, casing)?;
        let parts = written.split(|c: char| c.is_whitespace() || text::JOINERS.contains(&c));
        let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
        let rejoined = [" ", "_", "-"].into_iter().map(|joint| parts.join(joint));
        for spelling in std::iter::once(written.clone()).chain(rejoined) {
            let (row, learned) = (space.view().find(&spelling), learned(&spelling));
            if row.or(learned).is_some()
                && (spelling == written || spelling.contains(' ') || text::may_be_spaced(&spelling))
            {
                return Some(first.joined(last, row, learned));
            }
        }
    }
    None
}
