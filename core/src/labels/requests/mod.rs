//! Which of an application's labels a request asks for, with which values, or why none.
//!
//! ```text
//! tokens -> phrase -> clauses -> nearest labels -> their examples, word by word -> slots
//! ```
//!
//! A label answers only if the clause is put as one of its examples is, and fitted weights find that
//! it explains the clause's words and is not their opposite.

mod answer;
mod clauses;
mod describe;
mod features;
mod focus;
mod grammar;
mod markup;
mod mood;
mod numbers;
mod outline;
mod phrase;
mod slots;
mod tally;
mod things;
mod verbs;
mod weigh;
mod weights;

pub use self::answer::{Finding, NoLabel};
use self::clauses::Parse;
pub use self::features::{Features, Weights};
use self::focus::Focus;
pub use self::markup::{Marked, Unmarked, marked, signs, unmarked};
pub use self::outline::Outline;
use self::outline::{EXAMPLE_WORDS, TERMS};
use self::phrase::{Phrase, Word};
use self::things::Things;
use self::weigh::{Verdict, Weigher};
use super::synonyms::synonym_cosine;
use crate::limits::COMMANDS;
use crate::{Error, LabelStore, Labeller, Lexicon, Token, is_new_word};

impl Weights {
    /// Those that wug comes with.
    pub const FITTED: &Self = &weights::FITTED;
}

impl Labeller<'_> {
    /// The floats of scratch that matching or describing a request of so many `words` needs.
    pub fn request_scratch_len(&self, words: usize) -> usize {
        let scoring = self.record_len() / size_of::<f32>() + self.scratch_len();
        let comparing = (TERMS + 1) * self.space.dimensions() + EXAMPLE_WORDS * Word::FLOATS;
        words * Word::FLOATS + scoring.max(comparing)
    }
}

/// Matches requests with the labels of a store.
#[derive(Clone, Copy)]
pub struct Matcher<'m> {
    /// For [`Task::Match`](crate::Task::Match).
    pub labeller: Labeller<'m>,
    /// The learned and taught words.
    pub lexicon: &'m dyn Lexicon,
    /// The labels, their examples and the things.
    pub store: &'m dyn LabelStore,
    /// Usually [`Weights::FITTED`].
    pub weights: &'m Weights,
    /// The probability that a label needs.
    pub threshold: f32,
}

impl Matcher<'_> {
    /// Reports what `request` asks for, and returns why it has no one label, if it has none.
    ///
    /// `tokens` are its [`MeantTokens`](crate::MeantTokens) under the lexicon. `probabilities` has a
    /// place for each label, and gets those of the likeliest clause. [`Error::NoWords`] if the
    /// request is only punctuation.
    #[inline(never)]
    pub fn answer(
        &self,
        request: &str,
        tokens: &mut [Token],
        mut scratch: &mut [f32],
        probabilities: &mut [f32],
        report: &mut dyn FnMut(Finding<'_>),
    ) -> Result<Option<NoLabel>, Error> {
        signs(request).next().ok_or(Error::NoWords)?;
        let space = self.labeller.space;
        for token in tokens.iter().filter(|it| !it.is_known() && is_new_word(space, request, it)) {
            report(Finding::Unknown(request.get(token.span()).unwrap_or_default()));
        }

        let phrase = &mut Phrase::read(space, request, tokens, &mut scratch)?;
        let weigher = &Weigher {
            matcher: self,
            things: Things::find(self.store, phrase),
            synonym_cosine: synonym_cosine(space, scratch)?,
            known: self.label_of_equal_example(request),
        };
        let parse = &mut Parse::of(phrase);
        if weigher.known.is_some() {
            parse.join(phrase);
        }

        let verdicts = &mut heapless::Vec::<Verdict, COMMANDS>::new();
        let mut best = 0;
        for (index, clause) in parse.active().enumerate().take(COMMANDS) {
            let focus = Focus::new(phrase, parse, clause);
            let _ = verdicts.push(weigher.weigh(focus, probabilities, scratch, report)?);
            // A label that is ruled out comes after any other.
            let rank = |it: &Verdict| it.probability + f32::from(it.objection.is_none());
            best = if rank(&verdicts[index]) > rank(&verdicts[best]) { index } else { best };
        }
        probabilities.fill(0.0);
        for (&label, probability) in verdicts[best].labels.iter().zip(verdicts[best].probabilities)
        {
            probabilities[usize::from(label)] += probability;
        }

        let refusal = self.refusal(parse, verdicts, &verdicts[best]);
        let mut commands = 0;
        for (index, (clause, verdict)) in parse.active().zip(&*verdicts).enumerate() {
            let Verdict { label, takes, .. } = *verdict;
            let is_command =
                refusal.is_none() && self.accepts(verdict) && !self.repeats(index, verdicts);
            if is_command {
                self.store.name(label, &mut |name| report(Finding::Command(name)));
                commands += 1;
            }
            if is_command || index == best && refusal == Some(NoLabel::Unexplained) {
                let focus = &Focus::new(phrase, parse, clause);
                weigher.filler(focus, label, takes).fill(verdict.unlisted.as_ref(), report);
            }
        }
        Ok(refusal.or((commands > 1).then_some(NoLabel::Several)))
    }

    /// The label that has `request` as an example, unless two have. A question mark that the example
    /// lacks may make a question of it, and so counts.
    #[inline(never)]
    fn label_of_equal_example(&self, request: &str) -> Option<u16> {
        let mut found = None;
        let mut is_shared = false;
        let is_asked = request.ends_with('?');
        self.store.examples(true, &mut |example| {
            if signs(example.text).eq(signs(request)) && (example.text.ends_with('?') || !is_asked)
            {
                is_shared |= found.replace(example.label).is_some_and(|last| last != example.label);
            }
        });
        found.filter(|_| !is_shared)
    }

    fn accepts(&self, verdict: &Verdict) -> bool {
        verdict.objection.is_none() && verdict.probability >= self.threshold
    }

    /// Why nothing is to be done, if nothing is.
    fn refusal(&self, parse: &Parse, verdicts: &[Verdict], best: &Verdict) -> Option<NoLabel> {
        let doubt = |verdict: &Verdict| {
            let doubt = if verdict.is_explained { NoLabel::Unsure } else { NoLabel::Unexplained };
            verdict.objection.unwrap_or(doubt)
        };
        if !self.accepts(best) {
            let is_negated = verdicts.iter().any(|it| it.objection == Some(NoLabel::Negated));
            return Some(if is_negated { NoLabel::Negated } else { doubt(best) });
        }
        // Half of what was asked may be worse than nothing.
        if parse.active().count() > COMMANDS {
            return Some(NoLabel::Unexplained);
        }
        let is_list = parse.active().any(|clause| clause.is_conjoined);
        let is_open = |it: &&Verdict| !self.accepts(it) && it.objection != Some(NoLabel::Negated);
        verdicts.iter().find(is_open).filter(|_| is_list).map(doubt)
    }

    /// Whether another clause gives the same command more fully, as in "stop, stop the fan".
    fn repeats(&self, index: usize, verdicts: &[Verdict]) -> bool {
        let own = &verdicts[index];
        let mut others = verdicts.iter().enumerate().filter(|(_, other)| self.accepts(other));
        !own.has_object
            && others
                .any(|(at, other)| other.label == own.label && (other.has_object || at > index))
    }
}
