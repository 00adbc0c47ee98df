//! Learns one word from the sentences that a user gives, and keeps them with it.

use wug_core::network::forms;
use wug_core::{NoLexicon, Random, SentenceHash, Token};

use super::conclusion::GUESSES;
use super::{Guess, Learned, Learner, SentenceReport};
use crate::lexicon::{Arrival, Revision, families};
use crate::{Error, Lexicon, Passage, Result, require, text};

/// The hash of a composed sentence about `word`, whichever of its forms that is or the sentence has.
pub(crate) fn sentence_hash(word: &str, text: &str) -> SentenceHash {
    forms::sentence_hash(word, text, &mut vec![0; text.len()])
}

impl Learner {
    /// Learns `word` from sentences that each hold it, a regular inflection of it, or `___`.
    ///
    /// If the space knows the word, that row is hidden and the word is learned afresh.
    pub fn learn(&self, word: &str, sentences: &[impl AsRef<str>]) -> Result<Learned> {
        let sentences: Vec<&str> = sentences.iter().map(AsRef::as_ref).collect();
        self.learn_in(&mut Lexicon::new(&self.space), word, &sentences)
    }

    /// Adds `word` to a lexicon of this learner's space. If it fails, the lexicon is unchanged.
    pub(crate) fn learn_in(
        &self,
        lexicon: &mut Lexicon,
        word: &str,
        sentences: &[&str],
    ) -> Result<Learned> {
        lexicon.check(&self.space)?;
        let word = text::checked_word(word, self.space.view().casing())?;
        if self.runs_network() {
            return self.refine_in(lexicon, vec![word], sentences);
        }
        let mut passages = self.read_lesson(lexicon, std::slice::from_ref(&word), sentences)?;
        if self.options.method.adds_up() {
            return self.add_up(lexicon, vec![word], passages, Vec::new());
        }

        // The other methods learn from these sentences alone, but the word keeps its earlier ones.
        let mut inferred =
            self.infer(&word, &mut passages, lexicon, &mut Random::new(self.seed))?;
        let earlier = lexicon.named(&word).map(|position| lexicon.entry(position));
        let mut origin = self.new_origin(Vec::new(), earlier.into_iter());
        let most_texts = origin.sentences.most_texts;
        for text in passages.iter().map(|passage| passage.text.trim()) {
            origin.sentences.hear(sentence_hash(&word, text), text, None);
        }
        if let Some(earlier) = earlier {
            origin.sentences.merge(earlier.to_read_again("method")?.sentences);
        }
        origin.sentences.most_texts = most_texts;
        origin.sentences.trim();
        inferred.entry.sentences = origin.count();
        inferred.entry.origin = origin;
        lexicon.set_output_rows(inferred.changed);
        let revision = Revision { entry: inferred.entry, replaces: Vec::new() };
        self.keep(lexicon, revision, Vec::new(), &passages)
    }

    /// Adds sentences to the word with these spellings, in whatever forms the lexicon has it. So
    /// that the order of learning cannot matter, its context is the space's words alone.
    pub(crate) fn refine_in(
        &self,
        lexicon: &mut Lexicon,
        spellings: Vec<String>,
        sentences: &[&str],
    ) -> Result<Learned> {
        let arrivals: Vec<_> = spellings.iter().map(|word| self.arrival(word)).collect();
        let families = families(&self.space, lexicon, &arrivals);
        let refined = families.into_iter().flat_map(|family| family.entries).collect();
        let passages = self.read_lesson(&NoLexicon, &spellings, sentences)?;
        self.add_up(lexicon, spellings, passages, refined)
    }

    /// `word` as this learner would bring it to a lexicon.
    pub(crate) fn arrival<'a>(&self, word: &'a str) -> Arrival<'a> {
        let method = self.options.method;
        Arrival { word, forms: &[], method, inflects: self.inflects(), has_sentences: true }
    }

    fn read_lesson(
        &self,
        context: &dyn wug_core::Lexicon,
        spellings: &[String],
        sentences: &[&str],
    ) -> Result<Vec<Passage>> {
        require!(!sentences.is_empty(), NoContext, "give at least one sentence");
        let word = &spellings[0];
        let mut passages = Vec::new();
        for (number, sentence) in (1..).zip(sentences) {
            let passage = Passage::in_any_form(&self.space, context, spellings, sentence)
                .map_err(|cause| Error::OverLimit(format!("sentence {number}: {cause}")))?;
            require!(
                passage.has_slot(),
                NoSlot,
                "sentence {number} does not hold \"{word}\": write it just so, or ___ in its place"
            );
            passages.push(passage);
        }
        require!(
            passages.iter().flat_map(|passage| &passage.tokens).any(Token::is_known),
            NoContext,
            "there is no known word beside \"{word}\" to learn from: say more about it, \
             in the language of the space"
        );
        Ok(passages)
    }

    /// Adds the passages to the sentences of some entries, which it then `replaces`.
    fn add_up(
        &self,
        lexicon: &mut Lexicon,
        spellings: Vec<String>,
        mut passages: Vec<Passage>,
        mut replaces: Vec<u32>,
    ) -> Result<Learned> {
        let word = spellings[0].clone();
        // Whatever method learned it, its sentences go on.
        replaces.extend(lexicon.named(&word).filter(|own| !replaces.contains(own)));
        let mut earlier = replaces.iter().map(|&position| lexicon.entry(position));
        let mut origin = self.new_origin(spellings, earlier.clone());
        let most_texts = origin.sentences.most_texts;
        let contributions = self.contributions(lexicon, &word, &mut passages)?;
        // A sentence with no known word says nothing, and does not count.
        for (passage, found) in passages.iter().zip(contributions).filter(|it| it.1.is_some()) {
            let text = passage.text.trim();
            origin.sentences.hear(sentence_hash(&word, text), text, found);
        }
        earlier.try_for_each(|entry| self.add_entry(&mut origin, entry))?;
        origin.sentences.most_texts = most_texts;
        let (entry, guesses) = self.entry_and_guesses(origin, GUESSES)?;
        self.keep(lexicon, Revision { entry, replaces }, guesses, &passages)
    }

    /// Stores a word, and reports it with the `guesses` of its sentences, unless it was taught.
    fn keep(
        &self,
        lexicon: &mut Lexicon,
        revision: Revision,
        mut guesses: Vec<Guess>,
        passages: &[Passage],
    ) -> Result<Learned> {
        let report = |passage| SentenceReport::new(&self.space, lexicon, passage);
        let sentences = passages.iter().map(report).collect();
        let mut entry = revision.entry.clone();
        lexicon.revise([revision]);
        lexicon.honour_teaching(&self.space)?;
        if let Some(taught) = lexicon.get(&entry.word).filter(|stored| stored.is_taught()) {
            guesses = lexicon.taught_conclusion(&self.space, taught)?.guesses;
            entry = taught.clone();
        }
        Ok(Learned { guesses, ..Learned::reported(entry, sentences) })
    }
}
