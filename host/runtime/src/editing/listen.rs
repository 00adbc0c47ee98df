//! Finds the new words of what was said, and learns them from it.

use serde::Serialize;
use wug_core::{NoLexicon, Token, Tokens, is_new_word, mask_digits};

use crate::error::require;
use crate::lexicon::families;
use crate::{Error, Learned, Learner, Lexicon, Result, text};

/// The most words of an utterance. Each of its new words keeps a copy of it.
const UTTERANCE_WORDS: usize = 250;

/// What came of listening.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Listened {
    /// The words that the space lacks, in the order in which they were first said.
    pub words: Vec<Learned>,
    /// Those that could not be learned: no known word was said with them, or the lexicon has them
    /// by another method or model.
    pub unlearned: Vec<String>,
}

/// A new word, and the utterances that hold it.
struct Said {
    word: String,
    utterances: Vec<usize>,
}

impl Learner {
    /// What [`Learner::listen_into`] would make of `utterances`, with `lexicon` left as it is.
    pub fn listen(&self, lexicon: &Lexicon, utterances: &[impl AsRef<str>]) -> Result<Listened> {
        self.listen_into(&mut lexicon.clone(), utterances)
    }

    /// Learns or refines each word of `utterances` that the space lacks, with none named first.
    ///
    /// Numbers, lone letters and regular inflections of known words are passed over, and runs of four or
    /// more digits are masked in what is stored. The method must be `wug` or `bag`.
    ///
    /// ```
    /// # use wug_runtime::{Learner, Lexicon, Method, Options, Space};
    /// # let space = Space::built_in()?;
    /// let learner = Learner::new(&space, Options::new(Method::Wug))?;
    /// let mut lexicon = Lexicon::new(&space);
    /// let listened = learner.listen_into(&mut lexicon, &["switch on the gloop at 7pm"])?;
    /// assert_eq!(listened.words[0].word, "gloop");
    /// assert_eq!(lexicon.entries().len(), 1);
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn listen_into(
        &self,
        lexicon: &mut Lexicon,
        utterances: &[impl AsRef<str>],
    ) -> Result<Listened> {
        let utterances: Vec<&str> = utterances.iter().map(AsRef::as_ref).collect();
        lexicon.bring_into(self.space())?;
        self.keeping_as(lexicon).listen_in(lexicon, &utterances)
    }

    fn listen_in(&self, lexicon: &mut Lexicon, utterances: &[&str]) -> Result<Listened> {
        let method = self.options().method;
        require!(method.adds_up(), BadOption, "only the methods wug and bag can listen");
        let texts: Vec<String> = utterances.iter().map(|text| self.to_store(text)).collect();
        let said = self.new_words(&texts)?;

        let arrivals: Vec<_> = said.iter().map(|said| self.arrival(&said.word)).collect();
        let mut listened = Listened::default();
        for family in families(self.space(), lexicon, &arrivals) {
            let members = family.arrivals.iter().map(|&index| &said[index]);
            let mut numbers: Vec<usize> =
                members.clone().flat_map(|said| said.utterances.clone()).collect();
            numbers.sort_unstable();
            numbers.dedup();
            let sentences: Vec<&str> = numbers.iter().map(|&number| &*texts[number]).collect();
            let spellings: Vec<String> = members.map(|said| said.word.clone()).collect();

            let word = spellings[0].clone();
            let own = lexicon.named(&word).map(|position| lexicon.entry(position));
            if own.is_some_and(|own| own.method != method && !own.is_bare()) {
                listened.unlearned.push(word);
                continue;
            }
            match self.refine_in(lexicon, spellings, &sentences) {
                Ok(learned) => listened.words.push(learned),
                Err(Error::NoContext(_) | Error::WrongModel(_)) => listened.unlearned.push(word),
                Err(other) => return Err(other),
            }
        }
        Ok(listened)
    }

    /// An utterance with its long numbers masked. A blank in it is a word that is missing, not a slot.
    fn to_store(&self, utterance: &str) -> String {
        let text = text::composed(utterance);
        let mut text = mask_digits(&text, &mut vec![0; text.len()]).unwrap_or_default().to_owned();
        let blanks = Tokens::new(self.space().view(), &NoLexicon, "", &text).filter(Token::is_slot);
        let blanks: Vec<Token> = blanks.take(UTTERANCE_WORDS).collect();
        for blank in blanks.iter().rev() {
            text.replace_range(blank.span(), "…");
        }
        text
    }

    fn new_words(&self, texts: &[String]) -> Result<Vec<Said>> {
        let view = self.space().view();
        let mut said: Vec<Said> = Vec::new();
        let mut places = foldhash::HashMap::default();
        for (number, text) in texts.iter().enumerate() {
            for (count, token) in Tokens::new(view, &NoLexicon, "", text).enumerate() {
                require!(
                    count < UTTERANCE_WORDS,
                    OverLimit,
                    "utterance {} is over the limit of {UTTERANCE_WORDS} words: `wug read` takes \
                     running text",
                    number + 1
                );
                if is_new_word(view, text, &token)
                    && let Some(word) = text::spelled(&text[token.span()], view.casing())
                {
                    let place = *places.entry(word.clone()).or_insert(said.len());
                    if place == said.len() {
                        said.push(Said { word, utterances: Vec::new() });
                    }
                    said[place].utterances.push(number);
                }
            }
        }
        Ok(said)
    }
}
