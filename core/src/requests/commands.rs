//! From a request to its commands.

use super::answer::{Finding, NoLabel};
use super::clauses::Parse;
use super::focus::Scope;
use super::matcher::Matcher;
use super::phrase::Phrase;
use super::sameness::{label_of_equal_example, signs};
use super::things::Slots;
use super::weigh::{Verdict, Weigher};
use crate::labels::synonym_cosine;
use crate::limits::COMMANDS;
use crate::{Error, Token, is_new_word};

/// A clause with this share of the threshold may be a command, and so is not simply left undone.
const DOUBT: f32 = 0.2;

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
        let space = self.labeller.space();
        for token in &*tokens {
            if !token.is_known() && is_new_word(space, request, token) {
                report(Finding::Unknown(request.get(token.span()).unwrap_or_default()));
            }
        }

        let phrase = &mut Phrase::read(space, request, tokens, &mut scratch)?;
        let weigher = &Weigher {
            matcher: self,
            slots: Slots::find(self.store, phrase),
            synonym_cosine: synonym_cosine(space, scratch)?,
            known: label_of_equal_example(self.store, request),
        };
        let parse = &mut Parse::of(phrase);
        if weigher.known.is_some() || parse.active().count() > COMMANDS {
            parse.join(phrase, weigher.known.is_none());
        }

        let verdicts = &mut [Verdict::default(); COMMANDS];
        let mut best = 0;
        for (index, clause) in parse.active().enumerate().take(COMMANDS) {
            let scope = &Scope::new(phrase, parse, clause);
            weigher.weigh(scope, probabilities, scratch, &mut verdicts[index], report)?;
            best = if rank(&verdicts[index]) > rank(&verdicts[best]) { index } else { best };
        }
        probabilities.fill(0.0);
        for (&label, probability) in verdicts[best].labels.iter().zip(verdicts[best].probabilities)
        {
            if let Some(place) = probabilities.get_mut(usize::from(label)) {
                *place += probability;
            }
        }

        let verdicts = &verdicts[..parse.active().count().min(COMMANDS)];
        let refusal = self.refusal(parse, verdicts, &verdicts[best]);
        let mut commands = 0;
        for (index, (clause, verdict)) in parse.active().zip(verdicts).enumerate() {
            let is_command =
                refusal.is_none() && self.accepts(verdict) && !self.repeats(index, verdicts);
            if is_command {
                self.store.name(verdict.label, &mut |name| report(Finding::Command(name)));
                commands += 1;
            }
            if is_command || index == best && refusal == Some(NoLabel::Unexplained) {
                weigher.fill_slots(&Scope::new(phrase, parse, clause), verdict, scratch, report)?;
            }
        }
        Ok(refusal.or((commands > 1).then_some(NoLabel::Several)))
    }

    #[inline(never)]
    fn accepts(&self, verdict: &Verdict) -> bool {
        verdict.objection.is_none() && verdict.probability >= self.threshold
    }

    /// Why nothing is to be done, if nothing is.
    fn refusal(&self, parse: &Parse, verdicts: &[Verdict], best: &Verdict) -> Option<NoLabel> {
        let doubt = |verdict: &Verdict| match verdict.is_explained {
            true => verdict.objection.unwrap_or(NoLabel::Unsure),
            false => verdict.objection.unwrap_or(NoLabel::Unexplained),
        };
        if !self.accepts(best) {
            let is_negated =
                verdicts.iter().any(|verdict| verdict.objection == Some(NoLabel::Negated));
            return Some(if is_negated { NoLabel::Negated } else { doubt(best) });
        }
        // Half of what was asked may be worse than nothing.
        let is_list = parse.active().any(|clause| clause.is_conjoined);
        let mut verdicts = verdicts.iter().filter(|verdict| is_list && !self.accepts(verdict));
        verdicts.find(|verdict| verdict.probability > DOUBT * self.threshold).map(doubt)
    }

    /// Whether another clause gives the same command more fully, as in "stop, stop the fan".
    fn repeats(&self, index: usize, verdicts: &[Verdict]) -> bool {
        let own = &verdicts[index];
        let mut others = verdicts.iter().enumerate().filter(|(_, other)| self.accepts(other));
        !own.has_object
            && others.any(|(place, other)| {
                other.label == own.label && (other.has_object || place > index)
            })
    }
}

/// A label that is ruled out comes after any other.
fn rank(verdict: &Verdict) -> f32 {
    verdict.probability + f32::from(verdict.objection.is_none())
}
