//! One clause of a request with what it takes from the others, and the labels that are nearest to it.

use core::ops::Range;

use super::Matcher;
use super::clauses::{Clause, Parse};
use super::grammar::Class;
use super::phrase::{Phrase, Word};
use super::tally::{EXAMPLE_WORDS, TERMS, Tally};
use super::things::Things;
use crate::kernel::{add_scaled, dot, normalise, scale};
use crate::labels::record;
use crate::labels::scorer::{NEAREST_OF_A_LABEL, Scorer};
use crate::labels::wording::word_weight;
use crate::neighbours::Best;
use crate::network::input::meant_direction;
use crate::network::{Encoder, take};
use crate::{Error, Labeller, Lexicon, Neighbour, Token, Wording};

/// The labels whose examples are compared with a clause word by word.
pub(super) const CANDIDATES: usize = 3;

/// The third is not, if its score is so far below the best.
const OUT_OF_REACH: f32 = 0.27;

/// What a word of another clause counts for in finding those, unless the clause refers to it.
const CONTEXT_SHARE: f32 = 0.5;

/// The length of a request's summed states in its record, beside a length of one for its words.
const STATES_LENGTH: f32 = 0.75;

/// The weight of a learned word, where a rare known word has one. It is most likely what the request
/// is about, and only a part of its direction is right.
const LEARNED_WEIGHT: f32 = 2.0;

/// What is worked out once for all of a request's clauses.
pub(super) struct Request<'r> {
    pub matcher: &'r Matcher<'r>,
    pub phrase: &'r Phrase<'r>,
    pub parse: &'r Parse,
    pub things: &'r Things<'r>,
    pub synonym_cosine: f32,
    /// The label of an example that the request equals.
    pub known: Option<u16>,
}

/// How a word of the request bears on a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Own,
    /// It is in another clause, and may be what "it" stands for.
    Context,
    None,
}

pub(super) struct Focus<'f> {
    pub request: &'f Request<'f>,
    pub phrase: &'f Phrase<'f>,
    pub clause: &'f Clause,
    /// The clause whose verb it shares, as "the fan" does in "turn on the lamp and the fan".
    shared: Range<usize>,
    /// Whether it has a pronoun, or no object at all.
    pub refers_back: bool,
    /// The places of the words that are compared, its own first.
    pub places: heapless::Vec<usize, TERMS>,
    /// How many of those are its own.
    pub own: usize,
    /// Its own open words that there was no room for.
    pub overflow: usize,
    /// The direction of each, at a length that gives two synonyms a product of one.
    pub vectors: &'f [f32],
}

impl<'f> Focus<'f> {
    /// It has no vectors yet.
    #[inline(never)]
    pub fn new(request: &'f Request<'f>, clause: &'f Clause) -> Self {
        let Request { phrase, parse, .. } = *request;
        let earlier = parse.active().filter(|other| other.places.end <= clause.places.start);
        let verbal = earlier.filter(|other| clause.is_fragment && !other.is_fragment).last();
        let is_object = |word: &Word| word.class == Class::Content && !word.is_verb;
        let is_pronoun =
            |at| phrase.class(at) == Class::It && phrase.class(at + 1) != Class::Content;
        let mut focus = Self {
            request,
            phrase,
            clause,
            shared: verbal.map_or(0..0, |other| other.places.clone()),
            refers_back: clause.places.clone().any(is_pronoun)
                || !phrase.words[clause.places.clone()].iter().any(is_object),
            places: heapless::Vec::new(),
            own: 0,
            overflow: 0,
            vectors: &[],
        };
        for role in [Role::Own, Role::Context] {
            for (place, word) in phrase.words.iter().enumerate() {
                if word.is_term() && focus.role(place) == role {
                    let fits = focus.places.push(place).is_ok();
                    focus.own += usize::from(role == Role::Own && fits);
                    focus.overflow += usize::from(role == Role::Own && !fits);
                }
            }
        }
        focus
    }

    #[inline(never)]
    pub fn role(&self, place: usize) -> Role {
        let word = &self.phrase.words[place];
        let is_apart = || self.request.parse.active().any(|other| other.places.contains(&place));
        if word.is_rejected {
            Role::None
        } else if self.clause.places.contains(&place)
            || self.shared.contains(&place) && word.is_action()
        {
            Role::Own
        } else if word.class.is_open() && !word.is_action() && (self.refers_back || !is_apart()) {
            Role::Context
        } else {
            Role::None
        }
    }

    pub fn word(&self, index: usize) -> &'f Word {
        &self.phrase.words[self.places[index]]
    }

    /// Whether one of its own words is a form of `word`.
    pub fn has(&self, word: &Word) -> bool {
        (0..self.own).any(|index| self.word(index).key == word.key)
    }

    /// The cosine of a word and a direction, where that of two synonyms is one.
    pub fn similarity(&self, index: usize, direction: &[f32]) -> f32 {
        dot(self.vectors.get(index * direction.len()..).unwrap_or_default(), direction)
    }

    /// Fills in each label's score, starts a tally for each of the best, and says how many those are.
    #[inline(never)]
    pub fn find_candidates(
        &self,
        scores: &mut [f32],
        mut scratch: &mut [f32],
        tallies: &mut [Tally; CANDIDATES],
    ) -> Result<usize, Error> {
        let Matcher { labeller, lexicon, store, .. } = *self.request.matcher;
        let record = take(&mut scratch, labeller.record_len() / size_of::<f32>())?;
        let record = bytemuck::cast_slice_mut(record);
        let share = &|place| match self.role(place) {
            Role::Context if !self.refers_back => CONTEXT_SHARE,
            role => f32::from(role != Role::None),
        };
        // Several clauses share one request's time: each has two candidates, and no network reads it.
        let is_alone = self.request.parse.active().count() == 1;
        let read = if is_alone { self.clause.places.clone() } else { 0..0 };
        labeller.describe(lexicon, self.phrase, read, share, scratch, record)?;
        let mut scorer = Scorer::new(labeller.values(), record, scratch)?;
        store.examples(false, &mut |example| scorer.offer(example));
        scorer.score(f32::MIN, scores);
        if let Some(score) = self.request.known.and_then(|it| scores.get_mut(usize::from(it))) {
            *score = 2.0;
        }

        let mut labels = [Neighbour::default(); CANDIDATES];
        let mut best = Best::above(&mut labels, f32::MIN);
        best.offer(0, scores, &|_| true);
        let mut count = best.finish().len();
        // The second is always weighed, since it is often the first's opposite.
        if !is_alone || labels[2].similarity < labels[0].similarity - OUT_OF_REACH {
            count = count.min(2);
        }

        let mut nearest = [[Neighbour::default(); NEAREST_OF_A_LABEL]; CANDIDATES];
        let mut bests = nearest.each_mut().map(|nearest| Best::new(nearest));
        let mut place = 0;
        store.examples(false, &mut |example| {
            place += 1;
            if let Some(at) = labels[..count].iter().position(|it| it.row == example.label.into()) {
                bests[at].offer(place, &[scorer.likeness(example.record)], &|_| true);
            }
        });
        for (at, tally) in tallies.iter_mut().enumerate() {
            tally.label = labels[at].row as u16;
            tally.nearest = nearest[at].map(|example| example.row);
        }
        Ok(count)
    }
}

impl Labeller<'_> {
    /// The floats of scratch that matching or describing a request of so many `words` needs.
    pub fn request_scratch_len(&self, words: usize) -> usize {
        let scoring = self.record_len() / size_of::<f32>() + self.scratch_len();
        let comparing = (TERMS + 1) * self.space.dimensions() + EXAMPLE_WORDS * Word::FLOATS;
        words * Word::FLOATS + scoring.max(comparing)
    }

    /// Writes the `record` of an example for [`Task::Match`](crate::Task::Match). `text` is
    /// [`unmarked`](crate::unmarked), and `tokens` are its [`MeantTokens`](crate::MeantTokens) under `lexicon`.
    pub fn describe_request(
        &self,
        lexicon: &dyn Lexicon,
        text: &str,
        tokens: &mut [Token],
        mut scratch: &mut [f32],
        record: &mut [u8],
    ) -> Result<(), Error> {
        let phrase = &Phrase::read(self.space, text, tokens, &mut scratch)?;
        self.describe(lexicon, phrase, 0..phrase.len(), &|_| 1.0, scratch, record)
    }

    /// Each word of `phrase` counts by its `share`, and the network reads the `clause`.
    #[inline(never)]
    fn describe(
        &self,
        lexicon: &dyn Lexicon,
        phrase: &Phrase<'_>,
        clause: Range<usize>,
        share: &dyn Fn(usize) -> f32,
        mut scratch: &mut [f32],
        record: &mut [u8],
    ) -> Result<(), Error> {
        let space = self.space;
        let values = take(&mut scratch, self.values())?;
        values.fill(0.0);
        let (words, states) = values.split_at_mut(space.dimensions());
        let direction = scratch.get_mut(..words.len()).ok_or(Error::Scratch)?;
        let mut wording = Wording::default();
        let mut has_learned_word = false;
        for (place, token) in phrase.tokens.iter().enumerate().filter(|it| share(it.0) > 0.0) {
            let weight = share(place)
                * token.learned().map_or(word_weight(space, token), |_| LEARNED_WEIGHT);
            meant_direction(space, lexicon, token, direction);
            add_scaled(words, weight, direction);
            has_learned_word |= token.learned().is_some();

            let word = &phrase.words[place];
            if word.class != Class::Number {
                let spelling = token.row().map_or(phrase.spelling(place), |row| space.word(row));
                wording.add_word(spelling, weight);
            } else if !word.is_joined {
                phrase.number(place).inspect(|(digits, _)| wording.add_word(digits, weight));
            }
        }
        normalise(words);

        if !states.is_empty() {
            let encoder = Encoder::of(space, self.arithmetic)?;
            encoder.add_states(lexicon, &phrase.tokens[clause], scratch, states)?;
            normalise(states);
            scale(states, STATES_LENGTH);
        }
        // A learned word's spelling is in no example, and the words around it would mislead.
        let wording = if has_learned_word { &Wording::default() } else { &wording };
        record::write(values, 1.0, wording, record)
    }
}
