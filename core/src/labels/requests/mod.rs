//! Which of an application's labels a request asks for, with which values, or why none.
//!
//! ```text
//! tokens -> phrase -> clauses -> nearest labels -> their examples, word by word -> slots
//! ```
//!
//! A label answers only if the clause is put as one of its examples is, and fitted weights find that
//! it explains the clause's words and is not their opposite.

mod clauses;
mod focus;
mod grammar;
mod mood;
mod numbers;
mod phrase;
mod slots;
mod tally;
mod things;
mod weigh;
mod weights;

use core::ops::Range;

use self::clauses::Parse;
use self::focus::{Focus, Request};
use self::phrase::Phrase;
pub use self::tally::Outline;
use self::things::Things;
pub use self::things::{Marked, Unmarked, marked, signs, unmarked};
use self::weigh::Verdict;
pub use self::weigh::{Features, Weights};
use crate::limits::COMMANDS;
use crate::{Error, LabelStore, Labeller, Lexicon, Token, is_new_word};

/// Why a request has no label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum NoLabel {
    /// It forbids the action, or takes it back.
    Negated,
    /// It asks, and the label's examples do not.
    Question,
    /// It reports, and the label's examples do not.
    Statement,
    /// It has words that the label does not account for.
    Unexplained,
    /// No label is likely enough.
    Unsure,
    /// It holds several commands.
    Several,
}

impl NoLabel {
    /// The name that reports show.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Negated => "negated",
            Self::Question => "question",
            Self::Statement => "statement",
            Self::Unexplained => "unexplained",
            Self::Unsure => "unsure",
            Self::Several => "several",
        }
    }
}

/// A part of the answer to a request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Finding<'f> {
    /// A word that neither the space nor the lexicon knows, numbers aside.
    Unknown(&'f str),
    /// The label of something to be done. Its slots follow.
    Command(&'f str),
    /// A slot of the last command. If there was none, it is of the likeliest label, and asking for
    /// its value may make the request clear.
    Slot {
        /// Its name.
        slot: &'f str,
        /// A thing's value, or a number in digits. There is none for words that must be asked about.
        value: Option<&'f str>,
        /// The bytes of the request that say it.
        span: Range<usize>,
    },
    /// The next likeliest value of the last slot, which has none.
    Likely(&'f str),
    /// The labels that were weighed for one clause, with the evidence for each. Weights are
    /// fitted on these.
    Weighed {
        /// Their numbers.
        labels: &'f [u16],
        /// The evidence for each, in that order.
        features: &'f [Features],
    },
}

type Report<'r> = &'r mut dyn FnMut(Finding<'_>);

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
    /// Reports what `text` asks for, and returns why it has no one label, if it has none.
    ///
    /// `tokens` are its [`MeantTokens`](crate::MeantTokens) under the lexicon. `probabilities` has a
    /// place for each label, and gets those of the likeliest clause. [`Error::NoWords`] if the
    /// request is only punctuation.
    #[inline(never)]
    pub fn answer(
        &self,
        text: &str,
        tokens: &mut [Token],
        mut scratch: &mut [f32],
        probabilities: &mut [f32],
        report: &mut dyn FnMut(Finding<'_>),
    ) -> Result<Option<NoLabel>, Error> {
        signs(text).next().ok_or(Error::NoWords)?;
        let space = self.labeller.space;
        for token in tokens.iter().filter(|it| !it.is_known() && is_new_word(space, text, it)) {
            report(Finding::Unknown(text.get(token.span()).unwrap_or_default()));
        }

        let phrase = &mut Phrase::read(space, text, tokens, &mut scratch)?;
        let things = &Things::find(self.store, phrase);
        let synonym_cosine = self.labeller.synonym_cosine(scratch)?;
        let known = self.label_of_equal_example(text);
        let parse = &mut Parse::of(phrase);
        if known.is_some() {
            parse.join(phrase);
        }
        let request = &Request { matcher: self, phrase, parse, things, synonym_cosine, known };

        let verdicts = &mut heapless::Vec::<Verdict, COMMANDS>::new();
        let mut best = 0;
        for (index, clause) in parse.active().enumerate().take(COMMANDS) {
            let _ =
                verdicts.push(Focus::new(request, clause).weigh(probabilities, scratch, report)?);
            best = if verdicts[index].rank > verdicts[best].rank { index } else { best };
        }
        probabilities.fill(0.0);
        for (&label, share) in verdicts[best].labels.iter().zip(verdicts[best].probabilities) {
            probabilities[usize::from(label)] += share;
        }

        let refusal = refusal(parse, verdicts, &verdicts[best]);
        let mut commands = 0;
        for (index, (clause, verdict)) in parse.active().zip(&*verdicts).enumerate() {
            let is_command = refusal.or(verdict.refusal).is_none() && !repeats(index, verdicts);
            if is_command {
                self.store.name(verdict.label, &mut |name| report(Finding::Command(name)));
                commands += 1;
            }
            if is_command || index == best && refusal == Some(NoLabel::Unexplained) {
                Focus::new(request, clause).fill_slots(verdict, report);
            }
        }
        Ok(refusal.or((commands > 1).then_some(NoLabel::Several)))
    }

    /// The label that has `text` as an example, unless two have. A question mark that the example
    /// lacks may make a question of it, and so counts.
    #[inline(never)]
    fn label_of_equal_example(&self, text: &str) -> Option<u16> {
        let mut found = None;
        let mut is_shared = false;
        let is_asked = text.ends_with('?');
        self.store.examples(true, &mut |example| {
            if signs(example.text).eq(signs(text)) && (example.text.ends_with('?') || !is_asked) {
                is_shared |= found.replace(example.label).is_some_and(|last| last != example.label);
            }
        });
        found.filter(|_| !is_shared)
    }
}

/// Why nothing is to be done, if nothing is.
fn refusal(parse: &Parse, verdicts: &[Verdict], best: &Verdict) -> Option<NoLabel> {
    let is_negated = |verdict: &&Verdict| verdict.refusal == Some(NoLabel::Negated);
    if best.refusal.is_some() {
        return verdicts.iter().find(is_negated).unwrap_or(best).refusal;
    }
    // Half of what was asked may be worse than nothing.
    if parse.active().count() > COMMANDS {
        return Some(NoLabel::Unexplained);
    }
    let is_list = parse.active().any(|clause| clause.is_conjoined);
    verdicts.iter().filter(|it| is_list && !is_negated(it)).find_map(|it| it.refusal)
}

/// Whether another clause gives the same command more fully, as in "stop, stop the fan".
fn repeats(index: usize, verdicts: &[Verdict]) -> bool {
    let own = &verdicts[index];
    let mut others = verdicts.iter().enumerate().filter(|(_, other)| other.refusal.is_none());
    !own.has_object
        && others.any(|(at, other)| other.label == own.label && (other.has_object || at > index))
}
