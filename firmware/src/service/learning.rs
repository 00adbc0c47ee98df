//! A request to learn a word, and its answer.

use embedded_storage::nor_flash::NorFlash;
use wug_core::internal::{Spelling, fold};
use wug_core::limits::WORD_BYTES;
use wug_core::{Guess, Method};

use super::device::{Device, Replies, is_current, spell};
use super::draft::{Measured, Measures, detach};
use crate::lexicon::SENTENCE_BYTES;
use crate::protocol::{Lesson, Reply};
use crate::{Error, limits};

/// What is left to report of a word once it is stored.
#[derive(Default)]
struct Report {
    measures: Measures,
    guesses: [Guess; limits::GUESSES],
    /// How many of those are wanted, and then how many were found.
    guess_count: usize,
    instructions: u32,
}

impl<F: NorFlash> Device<'_, F> {
    #[inline(never)]
    pub fn learn(
        &mut self,
        lesson: &Lesson<'_>,
        guesses: u8,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let buffer = &mut Spelling::new();
        let word = spell(&self.space, lesson.word, buffer)?;
        let slot = self.lexicon.slot_for(word)?;
        let report = &mut Report { guess_count: guesses.into(), ..Report::default() };
        self.learn_into(slot, word, lesson, report)?;

        for &Guess { row, probability, .. } in report.guesses.iter().take(report.guess_count) {
            reply(&Reply::Guess { word: self.space.word(row), probability });
        }
        self.send_word(slot, false, reply)?;
        self.send_contexts(lesson, &report.measures, reply);
        self.send_neighbours(word, lesson.neighbours, report.instructions, reply)
    }

    // Not inlined, so that its buffers have left the stack before any reply is sent.
    #[inline(never)]
    fn learn_into(
        &mut self,
        slot: u16,
        word: &str,
        lesson: &Lesson<'_>,
        report: &mut Report,
    ) -> Result<(), Error> {
        let start = self.instructions();
        let earlier = &mut [0; SENTENCE_BYTES];
        let method = lesson.method.unwrap_or(Method::default_for(&self.space));
        let mut draft = self.draft(word, method);
        draft.options.cwi = lesson.cwi;
        draft.options.center = lesson.center;
        draft.options.spelling = !lesson.no_spelling;
        draft.seed = lesson.seed;

        // `wug` refines a word that this model made. Anything else is replaced.
        if crate::HAS_NETWORK
            && method == Method::Wug
            && let Some(record) = self.lexicon.get(slot)?
            && let Some(evidence) = &record.entry.evidence
            && is_current(&self.space, &record)
        {
            evidence.sum.copy_to(self.evidence);
            draft.sentences = record.entry.sentences;
            draft.kept.resume(&detach(&record.history, earlier));
        }

        self.hear(&mut draft, &lesson.sentences, &mut report.measures)?;
        let room = &mut report.guesses[..report.guess_count.min(limits::GUESSES)];
        report.guess_count = self.conclude(&mut draft, room)?.len();
        report.instructions = self.instructions().wrapping_sub(start);
        self.store(slot, &draft)
    }

    #[inline(never)]
    fn send_contexts(&self, lesson: &Lesson<'_>, measures: &[Measured], reply: Replies<'_>) {
        let mut tokens = &*self.tokens;
        for (text, &Measured { tokens: length, ci }) in lesson.sentences.iter().zip(measures) {
            reply(&Reply::Sentence { ci });
            for token in tokens.split_off(..length).unwrap_or_default() {
                let typed = text.get(token.span()).unwrap_or_default();
                let buffer = &mut Spelling::new();
                if token.is_known() {
                    let word = match token.row() {
                        Some(row) => self.space.word(row),
                        None => fold(typed, self.space.casing(), buffer).unwrap_or_default(),
                    };
                    let cwi = ci.map(|_| token.cwi());
                    reply(&Reply::Context { word, cwi, weight: token.weight() });
                } else if !token.is_slot() {
                    reply(&Reply::Unknown(if typed.len() > WORD_BYTES { "…" } else { typed }));
                }
            }
        }
    }
}
