//! Which of an application's labels a request asks for, with which values, or why none.
//!
//! ```text
//! tokens -> phrase -> clauses -> nearest labels -> their examples, word by word -> slots
//! ```
//!
//! A label answers only if the clause's mood is one that its examples show, and fitted weights find
//! that it explains the clause's words and is not their opposite.

mod answer;
mod clauses;
mod describe;
mod features;
mod focus;
mod grammar;
mod markup;
mod numbers;
mod phrase;
mod slots;
mod tally;
mod things;
mod weigh;
mod weights;

use self::answer::Report;
pub use self::answer::{Finding, NoLabel};
use self::clauses::{Clause, Parse};
use self::describe::describe;
pub use self::features::Features;
use self::focus::{COMPARED, Focus, Scope};
pub use self::markup::{Marked, Unmarked, marked, unmarked};
use self::phrase::{Phrase, Word};
use self::slots::Filler;
use self::tally::EXAMPLE_WORDS;
use self::things::Slots;
pub use self::weigh::Weights;
use self::weigh::{Verdict, Weigher};
use crate::encoder::take;
use crate::labels::synonym_cosine;
use crate::limits::COMMANDS;
use crate::text::case;
use crate::{Error, LabelStore, Labeller, Lexicon, Token, is_new_word};

/// A clause with this share of the threshold may be a command, and so is not simply left undone.
const DOUBT: f32 = 0.2;

impl Weights {
    /// Those that wug comes with.
    pub const FITTED: &Self = &weights::FITTED;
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

impl Labeller<'_> {
    /// The floats of scratch that matching or describing a request of so many `words` needs.
    pub fn request_scratch_len(&self, words: usize) -> usize {
        let comparing = (COMPARED + 1) * self.space().dimensions() + EXAMPLE_WORDS * Word::FLOATS;
        words * Word::FLOATS + comparing.max(self.layout().words() + self.scratch_len())
    }

    /// Writes the `record` of an example for [`Task::Match`](crate::Task::Match). `text` is
    /// [`unmarked`], and `tokens` are its [`MeantTokens`](crate::MeantTokens) under `lexicon`.
    pub fn describe_request(
        &self,
        lexicon: &dyn Lexicon,
        text: &str,
        tokens: &mut [Token],
        mut scratch: &mut [f32],
        record: &mut [u8],
    ) -> Result<(), Error> {
        let phrase = &Phrase::read(self.space(), text, tokens, &mut scratch)?;
        describe(self, lexicon, phrase, 0..phrase.len(), &|_| 1.0, scratch, record)
    }
}

impl Matcher<'_> {
    /// Reports what `request` asks for, and returns why it has no one label, if it has none.
    ///
    /// `tokens` are its [`MeantTokens`](crate::MeantTokens) under the lexicon. `probabilities` has a
    /// place for each label, and gets those of the likeliest clause. [`Error::NoWords`] if the
    /// request is only punctuation.
    pub fn answer(
        &self,
        request: &str,
        tokens: &mut [Token],
        mut scratch: &mut [f32],
        probabilities: &mut [f32],
        report: &mut dyn FnMut(Finding<'_>),
    ) -> Result<Option<NoLabel>, Error> {
        if next_sign(&mut request.chars()).is_none() {
            return Err(Error::NoWords);
        }
        let space = self.labeller.space();
        for token in tokens.iter().filter(|token| !token.is_known()) {
            if is_new_word(space, request, token) {
                report(Finding::Unknown(request.get(token.span()).unwrap_or_default()));
            }
        }

        let phrase = &mut Phrase::read(space, request, tokens, &mut scratch)?;
        let slots = Slots::find(self.store, phrase);
        let mut parse = Parse::of(phrase);
        let known = self.label_of_equal_example(request);
        if known.is_some() || parse.active().count() > COMMANDS {
            parse.join(phrase, known.is_none());
        }
        let synonym_cosine = synonym_cosine(space, scratch)?;
        let weigher = &Weigher { matcher: self, slots, synonym_cosine, known };

        let mut verdicts = heapless::Vec::<(Clause, Verdict), COMMANDS>::new();
        for &clause in parse.active() {
            let scope = &Scope::new(phrase, &parse, clause);
            let mut verdict = weigher.weigh(scope, probabilities, scratch, report)?;
            if verdict.has_other_words
                && weigher.fill_slots(scope, &verdict, scratch, &mut |_| ())?
            {
                verdict.objection.get_or_insert(NoLabel::Unexplained);
            }
            let _ = verdicts.push((clause, verdict));
        }

        let is_accepted = |verdict: &Verdict| {
            verdict.objection.is_none() && verdict.probability >= self.threshold
        };
        let rank = |verdict: &Verdict| verdict.probability + f32::from(verdict.objection.is_none());
        let likelier =
            |a: usize, b: usize| if rank(&verdicts[b].1) > rank(&verdicts[a].1) { b } else { a };
        let likeliest = (0..verdicts.len()).fold(0, likelier);
        let (_, best) = verdicts.get(likeliest).ok_or(Error::NoWords)?;
        probabilities.fill(0.0);
        for &(label, probability) in &best.labels {
            probabilities.get_mut(usize::from(label)).map(|place| *place = probability);
        }

        // Half of what was asked may be worse than nothing.
        let is_in_doubt = verdicts.iter().any(|(clause, other)| {
            (clause.is_conjoined || verdicts[likeliest].0.is_conjoined)
                && other.objection.is_none_or(|objection| objection == NoLabel::Unexplained)
                && !is_accepted(other)
                && other.probability >= DOUBT * self.threshold
        });
        let mut fill = |clause, verdict, report: Report<'_>| {
            weigher.fill_slots(&Scope::new(phrase, &parse, clause), verdict, scratch, report)
        };
        if !is_accepted(best) || is_in_doubt {
            let objection = best
                .objection
                .or(verdicts.iter().find_map(|one| one.1.objection).filter(|_| !is_accepted(best)));
            if best.objection.is_none_or(|objection| objection == NoLabel::Unexplained) {
                fill(verdicts[likeliest].0, best, report)?;
            }
            let doubt = if best.is_explained { NoLabel::Unsure } else { NoLabel::Unexplained };
            return Ok(objection.or(Some(doubt)));
        }

        let mut commands = 0;
        for (index, (clause, verdict)) in verdicts.iter().enumerate() {
            // "Stop, stop the fan" is one command.
            let is_repeat = verdicts.iter().enumerate().any(|(other, (next, same))| {
                let are_apart = if other > index { next.is_conjoined } else { clause.is_conjoined };
                let are_apart = are_apart && same.has_object && verdict.has_object;
                same.label == verdict.label
                    && is_accepted(same)
                    && !are_apart
                    && (same.has_object, other) > (verdict.has_object, index)
            });
            if is_accepted(verdict) && !is_repeat {
                self.store.name(verdict.label, &mut |name| report(Finding::Command(name)));
                fill(*clause, verdict, report)?;
                commands += 1;
            }
        }
        Ok((commands > 1).then_some(NoLabel::Several))
    }

    /// The label that has `request` as an example, unless two have.
    #[inline(never)]
    fn label_of_equal_example(&self, request: &str) -> Option<u16> {
        let mut found = None;
        let mut is_shared = false;
        let first = next_sign(&mut request.chars());
        self.store.examples(true, &mut |example| {
            // The first letter turns most away.
            let sign = next_sign(&mut example.text.chars());
            if (sign == first || sign == Some('['))
                && is_same_request(
                    unmarked(example.text, &mut Unmarked::new()).unwrap_or(""),
                    request,
                )
            {
                is_shared |= found.replace(example.label).is_some_and(|last| last != example.label);
            }
        });
        found.filter(|_| !is_shared)
    }
}

impl Weigher<'_> {
    #[inline(never)]
    fn fill_slots(
        &self,
        scope: &Scope<'_>,
        Verdict { label, tally, .. }: &Verdict,
        mut scratch: &mut [f32],
        report: Report<'_>,
    ) -> Result<bool, Error> {
        let Matcher { store, lexicon, .. } = *self.matcher;
        let direction = take(&mut scratch, scope.phrase.space.dimensions())?;
        let focus = &Focus::new(scope, lexicon, self.synonym_cosine, &mut scratch)?;
        Ok(Filler { store, lexicon, slots: &self.slots, focus, label: *label, tally }
            .fill(direction, report))
    }
}

/// Whether two texts differ only in case, spaces and punctuation. A question mark that `example`
/// lacks may make a question of `request`, and so counts.
fn is_same_request(example: &str, request: &str) -> bool {
    let [one, other] = &mut [example.chars(), request.chars()];
    loop {
        match (next_sign(one), next_sign(other)) {
            (None, None) => return example.ends_with('?') || !request.ends_with('?'),
            (first, second) if first != second => return false,
            _ => {}
        }
    }
}

/// The letters and symbols of a request, which are all that tell it from another.
pub fn signs(text: &str) -> impl Iterator<Item = char> {
    let mut rest = text.chars();
    core::iter::from_fn(move || next_sign(&mut rest))
}

/// The next letter or symbol, in lower case. An emoji is the same in any colour.
#[inline(never)]
fn next_sign(text: &mut core::str::Chars<'_>) -> Option<char> {
    let is_blank = |sign| {
        matches!(sign, '\0'..='"' | '\'' | ','..='.' | ':' | ';' | '?')
            || matches!(sign, '\u{A0}' | '\u{2010}'..='\u{2026}' | '\u{FE0F}' | '🏻'..='🏿')
    };
    text.find(|&sign| !is_blank(sign)).map(case::lower)
}
