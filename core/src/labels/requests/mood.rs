//! Whether a clause commands, asks or reports.

use super::grammar::Class::{self, *};
use super::phrase::{Ending, Word, is};

/// What a clause does, as a bit.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mood {
    #[default]
    Command = 1,
    Question = 2,
    Statement = 4,
}

/// A bit for each class that some words have.
#[inline(never)]
pub(super) fn classes(words: &[Word]) -> u64 {
    words.iter().fold(0, |bits, word| bits | 1 << word.class as u8)
}

/// Whether such bits have one of these classes.
macro_rules! any {
    ($bits:expr, $($class:ident)|+) => { $bits & const { $(1 << $class as u8)|+ } != 0u64 };
}
pub(super) use any;

/// The first classes, asides apart.
#[inline(never)]
pub(super) fn leading(mut words: &[Word]) -> [Class; 3] {
    let mut classes = [Filler; 3];
    let mut count = 0;
    while let ([word, rest @ ..], 0..3) = (words, count) {
        if !word.class.is_aside() {
            classes[count] = word.class;
            count += 1;
        }
        words = rest;
    }
    classes
}

/// None for a fragment. `is_asked` says that a question mark follows.
pub(super) fn mood(words: &[Word], is_asked: bool) -> Option<Mood> {
    let has = classes(words);
    let start = words.iter().position(|word| !word.class.is_aside())?;
    let words = &words[start..];
    // "Tell me a joke" asks for no fact.
    let asks = |three: &[Word]| {
        let is_fact = three[2].class != Polite && !is!(three[2], "a");
        three[0].class == Ask && three[1].class != Preposition && is_fact
    };
    let is_denied = any!(has, Without | No | Not | Dont | Isnt);
    let has_be = any!(has, Be | Isnt) && !any!(has, Wh);
    let report = if is_asked { Mood::Question } else { Mood::Statement };

    Some(match leading(words) {
        [Wh, ..] | [Content, Wh, _] | [If, Be | Do | Have | Modal, _] => Mood::Question,
        [first, ..] if first != Other && !is_denied && words.windows(3).any(asks) => Mood::Question,
        _ if any!(has, Polite) => Mood::Command,
        [Modal, Speaker, Have] => Mood::Command,
        [Modal, Speaker, Light] if is!(words[2], "get") => Mood::Command,
        [Be | Modal | Should | Isnt, ..] | [Do | Have, Speaker | You | Other, _] => Mood::Question,
        [Do | Have | Dont | Not | Want | Say | Ask, ..] => Mood::Command,
        [Speaker, Want | Say, _] | [Speaker | You | It, Should | Want, _] => Mood::Command,
        [Speaker | You | Other | Past, ..] => report,
        // "Sam shut the door". A name that is called has a greeting or a comma.
        [Content, _, Article] if start == 0 && is!(words[1], "put" | "set" | "shut") => report,
        [first, ..] if is_verb(words) && (first != Content || !has_be) => Mood::Command,
        _ if any!(has, Be | Isnt | Modal | Past | Have | Want) || has_finite_verb(words) => report,
        _ if is_asked => Mood::Question,
        _ if words.iter().any(|word| word.class.is_polar()) => Mood::Command,
        _ => return None,
    })
}

/// Whether the first of `words` is a verb in its plain form.
pub(super) fn is_verb(words: &[Word]) -> bool {
    let [word, ..] = words else { return false };
    word.ending == Ending::Plain
        && match word.class {
            Content => matches!(leading(words)[1], Article | It | Me),
            class => (class == Light || class.is_polar()) && !word.is_particle,
        }
}

/// Whether words that start with a noun go on to say what it does or did.
fn has_finite_verb(words: &[Word]) -> bool {
    let lead = &words[0];
    let has_subject = matches!(lead.class, Article | It) || lead.ending == Ending::S;
    words.iter().enumerate().any(|(place, word)| {
        let [next, ..] = leading(&words[place + 1..]);
        let is_known_verb = matches!(word.class, Light | On | Off | Open | Close);
        match word.ending {
            Ending::Verb => true,
            Ending::Possessive => word.class == It || !matches!(next, Content | Filler),
            Ending::Ed if place == 0 => matches!(next, Article | It | On | Off),
            _ if place == 0 || !word.class.is_open() || word.is_joined || word.is_particle => false,
            _ if words[place - 1].class == Article => false,
            Ending::Ed => word.slots == 0,
            Ending::S if lead.class == Article && matches!(next, Content | Preposition) => true,
            Ending::S if matches!(next, Article | It | Number) => true,
            _ => has_subject && is_known_verb && next != Filler,
        }
    })
}
