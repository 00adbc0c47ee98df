//! Learns one word from the sentences that a user gives, and keeps them with it.

use wug_core::{NoLexicon, Random, Token};

use super::handling::{Handling, Model};
use super::summing::Made;
use super::{GUESSES, Learned, Learner, context_for, sentence_hash};
use crate::error::require;
use crate::lexicon::{Arrival, Origin, Revision, families};
use crate::passage::Passage;
use crate::{Error, Lexicon, Result, text};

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
        let learned = match self.handling {
            Handling::Network => return self.refine_in(lexicon, vec![word], sentences),
            Handling::Bag => {
                let spellings = vec![word];
                let passages = self.read_lesson(lexicon, &spellings, sentences)?;
                self.add_up(lexicon, spellings, passages, Vec::new())?
            }
            Handling::Core | Handling::LanguageModel { .. } => {
                let passages = self.read_lesson(lexicon, std::slice::from_ref(&word), sentences)?;
                self.learn_at_once(lexicon, word, passages)?
            }
        };
        self.as_taught(lexicon, learned)
    }

    /// Adds sentences to the word with these spellings, which takes no context from the lexicon.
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
        let learned = self.add_up(lexicon, spellings, passages, refined)?;
        self.as_taught(lexicon, learned)
    }

    fn as_taught(&self, lexicon: &mut Lexicon, mut learned: Learned) -> Result<Learned> {
        lexicon.honour_teaching(&self.space)?;
        lexicon.report_teaching(&self.space, &mut learned)?;
        Ok(learned)
    }

    /// `word` as this learner would bring it to a lexicon.
    pub(crate) fn arrival<'a>(&self, word: &'a str) -> Arrival<'a> {
        let method = self.options.method;
        Arrival { word, forms: &[], method, inflects: self.inflects(), has_sentences: true }
    }

    /// Whether the vectors lie in the space that [`Learner::new`] was given.
    pub(crate) fn learns_in_given_space(&self) -> bool {
        !matches!(self.handling, Handling::LanguageModel { model: Model::Contexts, .. })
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
            let passage = context_for(&self.space, context, spellings, sentence)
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

    /// An origin for `word` that keeps as many texts as the entries that it replaces did.
    fn origin_after(&self, lexicon: &Lexicon, word: &str, refined: &[u32]) -> Origin {
        let replaced = refined.iter().copied().chain(lexicon.named(word));
        self.new_origin(vec![word.into()], replaced.map(|position| lexicon.entry(position)))
    }

    /// Adds the passages to the sentences of the entries at `refined`, and replaces those.
    fn add_up(
        &self,
        lexicon: &mut Lexicon,
        spellings: Vec<String>,
        mut passages: Vec<Passage>,
        mut refined: Vec<u32>,
    ) -> Result<Learned> {
        let word = spellings[0].clone();
        // Whatever method learned it, its sentences go on.
        refined.extend(lexicon.named(&word).filter(|own| !refined.contains(own)));
        let mut origin = self.origin_after(lexicon, &word, &refined);
        origin.forms = spellings;
        let contributions = self.contributions(lexicon, &word, &mut passages)?;
        for (passage, contribution) in passages.iter().zip(contributions) {
            // A sentence with no known word says nothing, and does not count.
            if contribution.is_some() {
                let text = passage.text.trim();
                origin.sentences.hear(sentence_hash(&word, text), text, contribution);
            }
        }

        let earlier = refined.iter().map(|&position| lexicon.entry(position));
        let Made { entry, guesses } = self.refine(origin, earlier, GUESSES)?;
        let learned = Learned::new(&entry, guesses, &self.space, lexicon, &passages);
        lexicon.revise([Revision { entry, replaces: refined }]);
        Ok(learned)
    }

    fn learn_at_once(
        &self,
        lexicon: &mut Lexicon,
        word: String,
        mut passages: Vec<Passage>,
    ) -> Result<Learned> {
        let mut inferred =
            self.infer(&word, &mut passages, lexicon, &mut Random::new(self.seed))?;

        let mut origin = self.origin_after(lexicon, &word, &[]);
        origin.forms.clear();
        for text in passages.iter().map(|passage| passage.text.trim()) {
            origin.sentences.hear(sentence_hash(&word, text), text, None);
        }
        if let Some(earlier) = lexicon.named(&word).map(|position| lexicon.entry(position)) {
            let most_texts = origin.sentences.most_texts();
            origin.sentences.merge(earlier.to_read_again("method")?.sentences);
            origin.sentences.set_most_texts(most_texts);
        }
        origin.sentences.trim();
        inferred.entry.sentences = origin.count();
        inferred.entry.origin = origin;

        let learned = Learned::new(&inferred.entry, Vec::new(), &self.space, lexicon, &passages);
        inferred.store(lexicon);
        Ok(learned)
    }
}
