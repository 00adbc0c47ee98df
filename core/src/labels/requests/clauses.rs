//! A request's clauses, and which of them ask for something.

use core::ops::Range;

use super::grammar::Class::*;
use super::mood::{Mood, any, classes, is_verb, leading, mood};
use super::phrase::{Ending, Phrase, Word, is};
use crate::text::Mark;

/// The clauses that are told apart. The last takes all that is left.
const CLAUSES: usize = 8;

/// The ways in which a request is put, as bits beside those of [`Mood`]. A label takes only those that
/// its examples show.
pub(super) mod form {
    pub const WITHOUT: u16 = 1 << 3;
    /// "If it rains", "except the hall", or "one or the other".
    pub const CONDITION: u16 = 1 << 4;
    pub const LATER: u16 = 1 << 5;
    /// "Stop feeding it", or any example that stops something.
    pub const STOPPING: u16 = 1 << 6;
    /// "By two degrees", or "two degrees warmer".
    pub const RELATIVE: u16 = 1 << 7;
    /// "To twenty".
    pub const ABSOLUTE: u16 = 1 << 8;
}

#[derive(Clone, Default)]
pub(super) struct Clause {
    pub places: Range<usize>,
    pub mood: Mood,
    /// Its own bits of [`form`].
    pub forms: u16,
    pub is_negated: bool,
    /// Whether it has no verb, as in "third floor, please".
    pub is_fragment: bool,
    /// Whether it follows "and".
    pub is_conjoined: bool,
    /// Whether it is to be matched. The others are its context.
    pub is_active: bool,
    /// Whether it is a question such as "did you ...", whose subject the next clause may share.
    asks_about_someone: bool,
}

#[derive(Default)]
pub(super) struct Parse {
    clauses: heapless::Vec<Clause, CLAUSES>,
    /// The bits of [`form`] that limit the whole request.
    pub limits: u16,
    /// Whether the speaker took a command back, as in "open it, no, wait".
    pub is_retracted: bool,
    has_hesitated: bool,
    /// Whether a negation still lacks its verb, as in "do not, ever, open it".
    dangles: bool,
}

impl Parse {
    /// Also marks the verbs and the negated words of `phrase`, and settles their classes.
    pub fn of(phrase: &mut Phrase<'_>) -> Self {
        // In "yes please", the asides are all that is said.
        if !phrase.words.iter().any(|word| word.class.is_open()) {
            for word in phrase.words.iter_mut().filter(|word| !word.is_joined) {
                match word.class {
                    Filler | Hesitation | And | But | Ask | Say | Past => word.class = Content,
                    Undo => word.class = Not,
                    _ => {}
                }
            }
        }

        let mut parse = Self::default();
        let mut start = 0;
        for end in 1..phrase.len() + 1 {
            let has_room = parse.clauses.len() + 1 < CLAUSES;
            if end == phrase.len() || has_room && starts_clause(phrase, start, end) {
                parse.add(phrase, start..end);
                start = end;
            }
        }
        parse.choose_active(phrase);
        parse
    }

    /// The clauses that are to be matched: at least one.
    pub fn active(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| clause.is_active)
    }

    fn add(&mut self, phrase: &mut Phrase<'_>, places: Range<usize>) {
        let is_asked = phrase.mark_before(places.end) == Mark::Question;
        let follows_pause = phrase.mark_before(places.start) >= Mark::Other;
        let words = &mut phrase.words[places.clone()];
        let is_active = words.iter().any(|word| word.class.is_open());
        let mut is_put_off = false;
        for word in words.iter_mut().filter(|_| is_active) {
            is_put_off |= word.class == Later && word.slots == 0;
            match word.class {
                Later => word.class = Content,
                // "Forget the alarm" is a command.
                Undo => word.class = Off,
                _ => {}
            }
        }

        let has = classes(words);
        let [first, ..] = leading(words);
        let mood = mood(words, is_asked);
        let mut clause = Clause {
            places,
            mood: mood.unwrap_or_default(),
            forms: 0,
            is_negated: any!(has, Without | No | Not | Dont | Isnt),
            is_fragment: mood.is_none(),
            is_conjoined: words[0].class == And,
            is_active,
            asks_about_someone: matches!(first, Be | Do | Have | Modal | Should | Wh | Isnt)
                && any!(has, Speaker | You | Other),
        };
        if clause.mood == Mood::Command {
            clause.forms = forms(words);
            self.limits |= if is_put_off { form::LATER } else { clause.forms & form::LATER };
        }
        let is_condition = first == If && clause.mood != Mood::Question && !any!(has, Polite);
        if is_active && (is_condition || first == Without) {
            self.limits |= if is_condition { form::CONDITION } else { form::WITHOUT };
        }
        if is_condition || matches!(first, Without | Because | Instead) {
            clause.mood = Mood::Statement;
            words.iter_mut().for_each(|word| word.is_rejected = first == Instead);
        }

        if self.active().any(|earlier| earlier.mood == Mood::Command) {
            self.has_hesitated |= any!(has, Hesitation);
            let corrects = clause.is_negated || is_active && clause.mood == Mood::Command;
            let denies = any!(has, Say) || !is_active && !any!(has, Speaker | Polite);
            self.is_retracted |=
                self.has_hesitated && corrects || clause.is_negated && denies || any!(has, Undo);
        }

        if let Some(last) = self.clauses.last_mut().filter(|_| !follows_pause) {
            // In "the fan I bought is on", the first words are a subject.
            if last.is_fragment && clause.mood == Mood::Statement {
                last.mood = Mood::Statement;
            }
            // "Don't open it and start it" forbids both, and "did you ... and ..." asks of both.
            let has_own_subject = matches!(first, Speaker | You | Other | Polite | Wh | Be);
            if clause.is_conjoined && !has_own_subject && last.is_active {
                if last.mood == Mood::Statement || last.asks_about_someone || clause.is_fragment {
                    clause.mood = last.mood;
                }
                clause.is_negated |= last.is_negated;
            }
        }
        clause.is_negated = (clause.is_negated || self.dangles) && clause.mood != Mood::Question;
        self.dangles |= !is_active && any!(has, Not | Dont) && !any!(has, It | Speaker);

        clause.is_negated = settle(words, clause.mood, clause.is_negated);
        // `of` leaves room for the last.
        let _ = self.clauses.push(clause);
    }

    /// Commands, questions and lists come first, then fragments, and else the request is taken whole.
    fn choose_active(&mut self, phrase: &Phrase<'_>) {
        let asks = |clause: &Clause| clause.is_active && clause.mood != Mood::Statement;
        let has_verb = self.clauses.iter().any(|clause| asks(clause) && !clause.is_fragment);
        let mut follows_active = false;
        for at in 0..self.clauses.len() {
            let heads_list = self.clauses.get(at + 1).is_some_and(|next| next.is_conjoined);
            let clause = &mut self.clauses[at];
            let is_listed = heads_list || clause.is_conjoined && follows_active;
            clause.is_active = asks(clause) && (!clause.is_fragment || !has_verb || is_listed);
            follows_active = clause.is_active;
        }
        if self.active().next().is_none() {
            self.join(phrase);
        }
    }

    /// Makes one clause of them all.
    pub fn join(&mut self, phrase: &Phrase<'_>) {
        let mut whole = Clause { places: 0..phrase.len(), is_active: true, ..Clause::default() };
        for clause in &self.clauses {
            whole.mood = if clause.mood == Mood::Command { whole.mood } else { clause.mood };
            whole.is_negated |= clause.is_negated;
        }
        self.clauses.clear();
        let _ = self.clauses.push(whole);
    }
}

/// The bits of [`form`] that the words of a command show.
fn forms(words: &[Word]) -> u16 {
    let mut forms = 0;
    let mut rest = words;
    while let [word, next, after @ ..] = rest {
        let is_number = next.class == Number;
        let is_time = after.first().is_some_and(|unit| is!(unit, "hour" | "minute" | "second"));
        let compares = after.first().is_some_and(|it| it.class.is_polar() && !it.is_particle);
        forms |= match word.class {
            Preposition if is!(word, "or") => form::CONDITION,
            Preposition if is_number && is!(word, "by") => form::RELATIVE,
            Preposition if is_number && is!(word, "to") => form::ABSOLUTE,
            Number if compares => form::RELATIVE,
            In if is_time => form::LATER,
            Off | Next if !word.is_particle && next.ending == Ending::Ing => form::STOPPING,
            _ => 0,
        };
        rest = &rest[1..];
    }
    forms
}

/// Whether the clause that began at `start` ends before `place`.
fn starts_clause(phrase: &Phrase<'_>, start: usize, place: usize) -> bool {
    let word = &phrase.words[place];
    if word.is_joined || phrase.mark_before(place) >= Mark::Other {
        return !word.is_joined;
    }
    let so_far = &phrase.words[start..place];
    let before = so_far.iter().rfind(|word| !word.class.is_aside());
    let before = before.map_or(Filler, |word| word.class);
    match word.class {
        And | But | Because | Instead | Without | Hesitation | Undo => {
            before != Filler && phrase.class(place - 1) != word.class
        }
        If => !matches!(before, Filler | Ask | Me | If) && so_far.len() > 1,
        Speaker | You | Other => matches!(before, Content | Number | It) || before.is_polar(),
        // Speech has no commas: "I can't see turn the light on".
        Light | On | Off | Up | Down | Open | Close => {
            so_far.len() <= 6
                && (before == Content || before.is_polar())
                && word.ending == Ending::Plain
                && !word.is_particle
                && matches!(phrase.class(place + 1), Article | It | On | Off | Up | Down)
                && matches!(leading(so_far)[0], Speaker | It)
                && !any!(
                    classes(&so_far[1..]),
                    It | Light | Preposition | Want | Polite | Article | Past | Say
                )
        }
        _ => false,
    }
}

/// Finds a clause's verb and its negated words, and the polar words that are not meant as such.
/// Returns whether it is negated, which it may be by more than was known.
fn settle(words: &mut [Word], mood: Mood, mut is_negated: bool) -> bool {
    let poles = words.iter().filter(|word| word.class.is_polar()).count();
    let mut before = Filler;
    let mut has_open = false;
    let mut awaits_negated = is_negated && !words.iter().any(|word| word.class.is_negation());
    for place in 0..words.len() {
        let rest = &words[place..];
        if rest[0].class.is_aside() {
            continue;
        }
        let [_, next, _] = leading(rest);
        let is_first_verb = !has_open && mood == Mood::Command && is_verb(rest);
        let is_in_value = rest[0].slots != 0 && rest.iter().take(2).any(|word| word.is_joined);
        let last = words[place.saturating_sub(1)];
        let word = &mut words[place];

        let is_noun = before == Article && !word.is_particle;
        let is_before_noun = word.is_particle && !last.is_verb && matches!(next, Article | Number);
        word.class = match word.class {
            On if is_before_noun && poles > 1 => Preposition,
            In if !last.is_verb && next != Filler && before != It => Preposition,
            class if class.is_open() && class != Number && is_in_value => Content,
            Light | On | Off | Open | Close if is_noun => Content,
            // "It is too cold" asks for the opposite of cold.
            class if mood == Mood::Statement || is!(last, "too") => class.opposite(),
            class => class,
        };
        word.is_rejected |= (word.class.is_polar() || word.class == Number) && is!(last, "from");

        // "Stop opening it" and "thanks for feeding it" do not ask for that.
        let is_only_named = word.ending == Ending::Ing
            && (word.is_action() || before == Preposition && !has_open)
            && matches!(before, Off | Next | Preposition)
            && matches!(next, Article | It | On | Off | Up | Down)
            && mood == Mood::Command;
        is_negated |= is_only_named;
        awaits_negated |= is_only_named || is_negated && word.class.is_negation();
        if word.class.is_open() {
            word.is_verb = is_first_verb;
            word.is_negated = core::mem::take(&mut awaits_negated);
            has_open = true;
        }
        before = word.class;
    }
    // In a bare "no", or "open it not", the negation is all that there is to match.
    if let Some(word) = words.iter_mut().rfind(|word| awaits_negated && word.class.is_negation()) {
        word.class = Content;
        word.is_negated = true;
    }
    is_negated
}
