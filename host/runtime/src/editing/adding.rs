//! Adds words to a lexicon, in memory or in its file: one that is named, or all that are new.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;
use wug_core::{Method, NoLexicon, Token, Tokens, is_new_word, mask_digits};

use crate::lexicon::{Records, families, relatives};
use crate::passage::with_phrases;
use crate::search::{Among, Query};
use crate::{
    Error, Learned, Learner, Lexicon, LockedLexicon, Neighbour, Passage, Result, require, text,
};

const OWN_SPACE: &str = "context2vec's vectors lie among its own, not the space's, so they cannot \
                         join the space's lexicon: use the method substitutes";

/// The most words of an utterance. Each of its new words keeps a copy of it.
const UTTERANCE_WORDS: usize = 250;

/// A learned word with its neighbours.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// The word, and how each sentence was used.
    #[serde(flatten)]
    pub learned: Learned,
    /// Its neighbours, nearest first.
    pub neighbours: Vec<Neighbour>,
}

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

impl Learner {
    /// As [`Learner::learn`], with the words of `lexicon` as context, and adds the word to it.
    ///
    /// `wug` and `bag` add to the sentences that the word has there, and count none twice. `wug` takes
    /// no context from `lexicon`, and also refines a regular inflection of the word. The other methods
    /// learn from these sentences alone, and keep the earlier ones.
    pub fn learn_into(
        &self,
        lexicon: &mut Lexicon,
        word: &str,
        sentences: &[impl AsRef<str>],
    ) -> Result<Learned> {
        let has_own_space = self.options.method == Method::Context2vec;
        require!(!has_own_space || lexicon.is_of(&self.space), WrongSpace, "{OWN_SPACE}");
        lexicon.bring_into(&self.space)?;
        let sentences: Vec<&str> = sentences.iter().map(AsRef::as_ref).collect();
        self.keeping_as(lexicon).learn_in(lexicon, word, &sentences)
    }

    /// [`Learner::learn_into`] a lexicon's file, which need not exist, and finds so many neighbours.
    ///
    /// It is much quicker than [`Lexicon::update`] on a large file, of which it decodes only the
    /// words that it needs.
    pub fn learn_into_file(
        &self,
        path: impl AsRef<Path>,
        word: &str,
        sentences: &[impl AsRef<str>],
        count: usize,
    ) -> Result<Answer> {
        require!(self.options.method != Method::Context2vec, WrongSpace, "{OWN_SPACE}");
        let space = &self.space;
        let file = LockedLexicon::open(path.as_ref())?;
        if let Some(records) = file.records().filter(|records| records.are_independent(space))
            && let needed = self.needed(&records, word, sentences)?
            && let mut excerpt = file.excerpt(&records, &needed)?
            && excerpt.notes.stale.is_empty()
        {
            let learned = self.learn_into(&mut excerpt, word, sentences)?;
            let Learned { vector, word: except, .. } = &learned;
            let near = records.similarities(vector, &needed).chain(excerpt.similarities(vector));
            let is_learned = |word: &str| excerpt.named(word).or(records.named(word)).is_some();
            let query = Query { vector, except, count, among: Among::All };
            let neighbours = space.nearest_beside(&query, near, &is_learned)?;
            file.store_excerpt(&records, &needed, &excerpt)?;
            return Ok(Answer { learned, neighbours });
        }
        let mut lexicon = Lexicon::locked_for(&file, space)?;
        let learned = self.learn_into(&mut lexicon, word, sentences)?;
        let neighbours = space.nearest(&lexicon, &learned.vector, &learned.word, count)?;
        file.store(&lexicon).map(|()| Answer { learned, neighbours })
    }

    /// The positions, in order, of the entries that `word` may refine or have as context.
    fn needed(&self, records: &Records, word: &str, texts: &[impl AsRef<str>]) -> Result<Vec<u32>> {
        let word = text::checked_word(word, self.space.view().casing())?;
        let mut needed = BTreeSet::from_iter(records.spelled(&word));
        needed.extend(relatives(&self.space, &word).filter_map(|form| records.spelled(&form)));
        // A sentence that cannot be read is refused later, by its number.
        let read =
            texts.iter().flat_map(|it| Passage::new(&self.space, records, &word, it.as_ref()));
        needed.extend(read.flat_map(|passage| passage.tokens).filter_map(|token| token.learned()));
        Ok(Vec::from_iter(needed))
    }

    /// What [`Learner::listen_into`] would make of `utterances`, with `lexicon` left as it is.
    pub fn listen(&self, lexicon: &Lexicon, utterances: &[impl AsRef<str>]) -> Result<Listened> {
        self.listen_into(&mut lexicon.clone(), utterances)
    }

    /// Learns or refines each word of `utterances` that the space lacks, with none named first. A
    /// phrase that `lexicon` has is one word.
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
        let method = self.options.method;
        require!(method.adds_up(), BadOption, "only the methods wug and bag can listen");
        lexicon.bring_into(&self.space)?;
        let learner = self.keeping_as(lexicon);
        let texts = Vec::from_iter(utterances.iter().map(|text| self.to_store(text.as_ref())));
        let mut said = Vec::new();
        let mut said_in: HashMap<String, Vec<usize>> = HashMap::default();
        for (index, text) in texts.iter().enumerate() {
            for word in self.new_words(lexicon, text, index + 1)? {
                said.extend((!said_in.contains_key(&word)).then(|| word.clone()));
                said_in.entry(word).or_default().push(index);
            }
        }

        let arrivals: Vec<_> = said.iter().map(|word| self.arrival(word)).collect();
        let mut listened = Listened::default();
        for family in families(&self.space, lexicon, &arrivals) {
            let spellings = Vec::from_iter(family.arrivals.iter().map(|&at| said[at].clone()));
            let indexes = BTreeSet::from_iter(spellings.iter().flat_map(|word| &said_in[word]));
            let sentences = Vec::from_iter(indexes.into_iter().map(|&index| &*texts[index]));
            let word = spellings[0].clone();
            let own = lexicon.named(&word).map(|position| lexicon.entry(position));
            if own.is_some_and(|own| own.method != method && !own.is_bare()) {
                listened.unlearned.push(word);
                continue;
            }
            match learner.refine_in(lexicon, spellings, &sentences) {
                Err(Error::NoContext(_) | Error::NoSlot(_) | Error::WrongModel(_)) => {
                    listened.unlearned.push(word);
                }
                learned => listened.words.push(learned?),
            }
        }
        Ok(listened)
    }

    /// An utterance with its long numbers masked. A blank in it is a word that is missing, not a slot.
    fn to_store(&self, utterance: &str) -> String {
        let text = text::composed(utterance);
        let mut text = mask_digits(&text, &mut vec![0; text.len()]).unwrap_or_default().to_owned();
        let blanks = Tokens::new(self.space.view(), &NoLexicon, "", &text).filter(Token::is_slot);
        for blank in Vec::from_iter(blanks.take(UTTERANCE_WORDS)).iter().rev() {
            text.replace_range(blank.span(), "…");
        }
        text
    }

    /// What the space lacks of the utterance with this number.
    fn new_words(&self, lexicon: &Lexicon, text: &str, number: usize) -> Result<Vec<String>> {
        let view = self.space.view();
        let tokens = Tokens::new(view, &NoLexicon, "", text).take(UTTERANCE_WORDS + 1);
        let tokens = Vec::from_iter(tokens);
        require!(
            tokens.len() <= UTTERANCE_WORDS,
            OverLimit,
            "utterance {number} is over the limit of {UTTERANCE_WORDS} words: `wug read` takes \
             running text"
        );
        let kept = |phrase: &str| {
            let mut bases = text::bases(phrase);
            lexicon.spelled(phrase).or_else(|| bases.find_map(|base| lexicon.spelled(&base)))
        };
        let word = |token: &Token| match token.learned().filter(|_| token.row().is_none()) {
            Some(position) => Some(lexicon.entry(position).word.clone()),
            None if !is_new_word(view, text, token) => None,
            None => text::spelled(&text[token.span()], view.casing()),
        };
        Ok(with_phrases(&self.space, &kept, text, &tokens).iter().filter_map(word).collect())
    }
}
