//! A request's clauses, the mood of each, and which of them ask for something.

use core::ops::Range;

use super::grammar::Class::{self, *};
use super::phrase::{Ending, Phrase, Word};
use crate::text::Mark;

/// The clauses that are told apart. The last takes all that is left.
pub(super) const CLAUSES: usize = 8;

/// What a clause does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mood {
    Command,
    Question,
    Statement,
}

#[derive(Clone, Copy)]
pub(super) struct Clause {
    pub start: usize,
    pub end: usize,
    pub mood: Mood,
    pub is_negated: bool,
    /// Whether it has no verb, as in "third floor, please".
    pub is_fragment: bool,
    /// Whether it is a question such as "did you ...", whose subject the next clause may share.
    asks_about_someone: bool,
    /// Whether it follows "and".
    pub is_conjoined: bool,
    /// Whether it is to be matched. The others are its context.
    pub is_active: bool,
}

impl Clause {
    pub fn places(&self) -> Range<usize> {
        self.start..self.end
    }
}

pub(super) struct Parse {
    pub clauses: heapless::Vec<Clause, CLAUSES>,
    /// Whether the speaker took it back, as in "open it, no, wait".
    pub is_retracted: bool,
    /// What limits the request, as "if", "later" and "without" do.
    pub condition: Option<Class>,
    /// Whether a negation still lacks its verb.
    dangles: bool,
}

/// The classes that some words have.
#[derive(Clone, Copy, Default)]
struct Classes(u64);

impl Classes {
    const fn of(mut classes: &[Class]) -> Self {
        let mut bits = 0;
        while let [class, rest @ ..] = classes {
            bits |= 1 << *class as u8;
            classes = rest;
        }
        Self(bits)
    }

    #[inline(never)]
    fn among(words: &[Word]) -> Self {
        Self(words.iter().fold(0, |bits, word| bits | 1 << word.class as u8))
    }

    #[inline(always)]
    fn meet(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

macro_rules! any {
    ($($class:ident)|+) => { const { Classes::of(&[$($class),+]) } };
}

const OPEN: Classes = Classes((1 << Filler as u8) - 1);
const NEGATIONS: Classes = any!(Without | No | Not | Dont | Isnt);

impl Parse {
    /// Also marks the verbs and the negated words of `phrase`, and settles their classes.
    pub fn of(phrase: &mut Phrase<'_>) -> Self {
        let mut parse = Self {
            clauses: heapless::Vec::new(),
            is_retracted: false,
            condition: None,
            dangles: false,
        };
        // In "yes please", the asides are all that is said.
        if !Classes::among(phrase.words).meet(OPEN) {
            for word in phrase.words.iter_mut().filter(|word| !word.is_joined) {
                match word.class {
                    Filler | Hesitation | And | But | Ask | Say | Past => word.class = Content,
                    Undo => word.class = Not,
                    _ => {}
                }
            }
        }

        let mut start = 0;
        let mut has_hesitated = false;
        for end in 1..=phrase.len() {
            let has_room = parse.clauses.len() + 1 < CLAUSES;
            if end == phrase.len() || has_room && starts_clause(phrase, start, end) {
                has_hesitated |= Classes::among(&phrase.words[start..end]).meet(any!(Hesitation));
                parse.add(phrase, start..end, has_hesitated);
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

    fn add(&mut self, phrase: &mut Phrase<'_>, places: Range<usize>, has_hesitated: bool) {
        let is_asked = phrase.mark_before(places.end) == Mark::Question;
        let follows_pause = phrase.mark_before(places.start) >= Mark::Other;
        let words = &mut phrase.words[places.clone()];
        let mut has = Classes::among(words);
        let is_put_off = has.meet(any!(Later));
        for word in words.iter_mut().filter(|_| has.meet(OPEN)) {
            match word.class {
                Later => word.class = Content,
                // "Forget the alarm" is a command.
                Undo => word.class = Off,
                _ => {}
            }
        }
        has = Classes::among(words);
        let [first, ..] = leading(words);
        let mut clause = Clause {
            start: places.start,
            end: places.end,
            mood: Mood::Command,
            is_negated: has.meet(NEGATIONS),
            is_fragment: false,
            asks_about_someone: matches!(first, Be | Do | Have | Modal | Should | Wh | Isnt)
                && has.meet(any!(Speaker | You | Other)),
            is_conjoined: words.first().is_some_and(|word| word.class == And),
            is_active: has.meet(OPEN),
        };
        match mood(words, is_asked) {
            Some(mood) => clause.mood = mood,
            None => clause.is_fragment = true,
        }

        let is_limit = first == Without
            || first == If && clause.mood != Mood::Question && !has.meet(any!(Polite));
        if is_limit && clause.is_active {
            self.condition = Some(first);
        }
        if is_put_off && clause.mood == Mood::Command {
            self.condition.get_or_insert(Later);
        }
        if is_limit || matches!(first, Because | Instead) {
            clause.mood = Mood::Statement;
            words.iter_mut().for_each(|word| word.is_rejected = first == Instead);
        }

        let follows_command = self.active().any(|earlier| earlier.mood == Mood::Command);
        let takes_back = clause.is_negated
            && (has_hesitated
                || has.meet(any!(Say))
                || !clause.is_active && !has.meet(any!(Speaker | Polite)));
        self.is_retracted |= follows_command && (takes_back || has.meet(any!(Undo)));

        if let Some(last) = self.clauses.last_mut() {
            // In "the fan I bought is on", the first words are a subject.
            if last.is_fragment && !follows_pause && clause.mood == Mood::Statement {
                last.mood = Mood::Statement;
            }
            // "Don't open it and start it" forbids both, and "did you ... and ..." asks of both.
            let has_own_subject = matches!(first, Speaker | You | Other | Polite | Wh | Be);
            if clause.is_conjoined && !follows_pause && !has_own_subject && last.is_active {
                if last.mood == Mood::Statement || last.asks_about_someone || clause.is_fragment {
                    clause.mood = last.mood;
                }
                clause.is_negated |= last.is_negated;
            }
        }
        // "Do not, ever, open it".
        clause.is_negated |= self.dangles;
        self.dangles |=
            !clause.is_active && has.meet(any!(Not | Dont)) && !has.meet(any!(It | Speaker));
        clause.is_negated &= clause.mood != Mood::Question;

        settle(words, &mut clause);
        // `of` leaves room for the last.
        let _ = self.clauses.push(clause);
    }

    /// Commands and questions come first, then fragments, and else the request is taken whole.
    fn choose_active(&mut self, phrase: &Phrase<'_>) {
        let asks = |clause: &Clause| clause.is_active && clause.mood != Mood::Statement;
        let has_verb = self.clauses.iter().any(|clause| asks(clause) && !clause.is_fragment);
        let mut follows_active = false;
        for clause in &mut self.clauses {
            let is_gapped = clause.is_conjoined && follows_active;
            clause.is_active = asks(clause) && (!clause.is_fragment || !has_verb || is_gapped);
            follows_active = clause.is_active;
        }
        if self.active().next().is_none() {
            self.join(phrase, true);
        }
    }

    /// Makes one clause of them all. Unless it `is_guarded`, that is a plain command.
    pub fn join(&mut self, phrase: &Phrase<'_>, is_guarded: bool) {
        let mut whole = Clause {
            start: 0,
            end: phrase.len(),
            mood: Mood::Command,
            is_negated: false,
            is_fragment: false,
            asks_about_someone: false,
            is_conjoined: false,
            is_active: true,
        };
        for clause in self.clauses.iter().filter(|_| is_guarded) {
            whole.mood = if clause.mood == Mood::Command { whole.mood } else { clause.mood };
            whole.is_negated |= clause.is_negated;
        }
        self.clauses.clear();
        let _ = self.clauses.push(whole);
    }
}

/// Whether the clause that began at `start` ends before `place`.
fn starts_clause(phrase: &Phrase<'_>, start: usize, place: usize) -> bool {
    let word = &phrase.words[place];
    let so_far = &phrase.words[start..place];
    let before = so_far.iter().rfind(|word| !word.class.is_aside());
    let before = before.map_or(Filler, |word| word.class);
    if word.is_joined {
        return false;
    }
    if phrase.mark_before(place) >= Mark::Other {
        return true;
    }
    match word.class {
        And | But | Because | Instead | Without | Hesitation | Undo => {
            before != Filler && phrase.class(place - 1) != word.class
        }
        If => !matches!(before, Filler | Ask | Me) && place - start > 1,
        Speaker | You | Other => matches!(before, Content | Number | It) || before.is_polar(),
        // Speech has no commas: "I can't see turn the light on".
        Light | On | Off | Up | Down | Open | Close => {
            let has = Classes::among(so_far);
            matches!(leading(so_far)[0], Speaker | It)
                && so_far.len() <= 6
                && !Classes::among(&so_far[1..]).meet(any!(It))
                && !has.meet(any!(Light | Preposition | Want | Polite | Article | Past | Say))
                && (before == Content || before.is_polar())
                && word.ending == Ending::Plain
                && !word.is_particle
                && matches!(phrase.class(place + 1), Article | It | On | Off | Up | Down)
        }
        _ => false,
    }
}

/// The first classes, asides apart.
#[inline(never)]
fn leading(words: &[Word]) -> [Class; 3] {
    let mut classes = [Filler; 3];
    let said = words.iter().filter(|word| !word.class.is_aside());
    classes.iter_mut().zip(said).for_each(|(class, word)| *class = word.class);
    classes
}

/// None for a fragment. `is_asked` says that a question mark follows.
fn mood(words: &[Word], is_asked: bool) -> Option<Mood> {
    let has = Classes::among(words);
    let start = words.iter().position(|word| !word.class.is_aside())?;
    let is_greeted = start > 0;
    let words = &words[start..];
    let is_own_past = |word: &Word| word.is(b"put") || word.is(b"set") || word.is(b"shut");
    let lead = &words[0];
    // "Tell me a joke" asks for no fact.
    let asks = words.windows(3).any(|three| {
        three[0].class == Ask
            && three[1].class != Preposition
            && three[2].class != Polite
            && !three[2].is(b"a")
    });
    let report_or_question = if is_asked { Mood::Question } else { Mood::Statement };

    Some(match leading(words) {
        [Wh, ..] | [Content, Wh, _] | [If, Be | Do | Have | Modal, _] => Mood::Question,
        _ if asks && !has.meet(NEGATIONS) && (lead.class != Other) => Mood::Question,
        _ if has.meet(any!(Polite)) => Mood::Command,
        [Modal, Speaker, third]
            if third == Have || words.get(2).is_some_and(|it| it.is(b"get")) =>
        {
            Mood::Command
        }
        [Be | Modal | Should | Isnt, ..] | [Do | Have, Speaker | You | Other, _] => Mood::Question,
        [Do | Have, ..] if is_asked => Mood::Question,
        [Do | Have | Dont | Not | Want | Say | Ask, ..] => Mood::Command,
        [Speaker, Want | Say, _] | [Speaker | You | It, Should | Want, _] => Mood::Command,
        [Speaker, Dont, Want] => Mood::Command,
        [Speaker | You | Other | Past, ..] => report_or_question,
        [_, Be | Isnt, _] => report_or_question,
        // "Sam shut the door". A name that is called has a greeting or a comma.
        [Content, Light | Close, Article] if !is_greeted && is_own_past(&words[1]) => {
            report_or_question
        }
        [first, ..] if is_verb(words) && first != Content => Mood::Command,
        _ if has.meet(any!(Should)) && !is_asked => Mood::Command,
        _ if is_verb(words) && (has.meet(any!(Wh)) || !has.meet(any!(Be | Isnt))) => Mood::Command,
        _ if has.meet(any!(Be | Isnt | Modal | Past | Have | Want)) || has_finite_verb(words) => {
            report_or_question
        }
        _ if is_asked => Mood::Question,
        _ if words.iter().any(|word| word.class.is_polar()) => Mood::Command,
        _ => return None,
    })
}

/// Whether the first of `words` is a verb in its plain form.
fn is_verb(words: &[Word]) -> bool {
    let Some(word) = words.first().filter(|word| word.ending == Ending::Plain) else {
        return false;
    };
    match leading(words) {
        [Content, Article | It | Me, _] => true,
        [class, ..] => (class == Light || class.is_polar()) && !word.is_particle,
    }
}

/// Whether words that start with a noun go on to say what it does or did.
fn has_finite_verb(words: &[Word]) -> bool {
    let lead = &words[0];
    let has_subject = matches!(lead.class, Article | It) || lead.ending == Ending::S;
    lead.ending == Ending::Ed && matches!(leading(words)[1], Article | It | On | Off)
        || words.iter().enumerate().any(|(place, word)| {
            let rest = &words[place + 1..];
            let [next, ..] = leading(rest);
            let next_word = rest.iter().find(|word| !word.class.is_aside());
            let is_known_verb = matches!(word.class, Light | On | Off | Open | Close);
            match word.ending {
                Ending::Verb => true,
                Ending::Possessive => {
                    word.class == It
                        || next != Content && next != Filler
                        || next_word.is_some_and(|it| matches!(it.ending, Ending::Ed | Ending::Ing))
                }
                _ if place == 0 || !word.class.is_open() || word.is_joined || word.is_particle => {
                    false
                }
                _ if words[place - 1].class == Article => false,
                Ending::Ed => word.slots == 0,
                Ending::S if lead.class == Article && matches!(next, Content | Preposition) => true,
                _ if place > 1 && next == Article && word.class == Content => true,
                Ending::S if matches!(next, Article | It | Number) => true,
                _ => has_subject && is_known_verb && next != Filler,
            }
        })
}

/// Finds a clause's verb and its negated words, and the polar words that are not meant as such.
fn settle(words: &mut [Word], clause: &mut Clause) {
    let poles = words.iter().filter(|word| word.class.is_polar()).count();
    let mut before = Filler;
    let mut has_open = false;
    let mut awaits_negated = clause.is_negated && !Classes::among(words).meet(NEGATIONS);
    for place in 0..words.len() {
        let rest = &words[place..];
        let [_, next, _] = leading(rest);
        let is_first_verb = !has_open
            && clause.mood == Mood::Command
            && !matches!(before, Want | Article)
            && (rest[0].slots == 0 || matches!(next, Article | It | Me))
            && (is_verb(rest) || before == Polite && rest[0].ending == Ending::Ing);
        let is_in_value = rest[0].slots != 0 && rest.iter().take(2).any(|word| word.is_joined);
        let last = words[place.saturating_sub(1)];
        let word = &mut words[place];
        if word.class.is_aside() {
            continue;
        }

        let is_preposition = word.is_particle
            && !last.is_verb
            && match word.class {
                On => poles > 1 && matches!(next, Article | Number),
                In => next != Filler && before != It,
                _ => false,
            };
        if is_preposition {
            word.class = Preposition;
        } else if word.class.is_open() && word.class != Number && is_in_value
            || before == Article
                && !word.is_particle
                && matches!(word.class, Light | On | Off | Open | Close)
        {
            word.class = Content;
        } else if clause.mood == Mood::Statement || last.initial == b't' && last.is(b"too") {
            // "It is too cold" asks for the opposite of cold.
            word.class = word.class.opposite();
        }

        word.is_rejected |= (word.class.is_polar() || word.class == Number) && last.is(b"from");
        // "Stop opening it" and "thanks for opening it" do not ask for that.
        if word.ending == Ending::Ing
            && (word.class == Light || word.class.is_polar())
            && matches!(before, Off | Next | Preposition)
            && matches!(next, Article | It | On | Off | Up | Down)
            && clause.mood == Mood::Command
        {
            clause.is_negated = true;
            awaits_negated = true;
        }
        word.is_verb = is_first_verb && word.class.is_open();
        awaits_negated |= clause.is_negated && word.class.is_negation();
        if word.class.is_open() {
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
}
