//! The English words that give a request its shape, each in its class.
//!
//! Vectors say what a request is about. They put "on" beside "off" and "is" beside "isn't", so what
//! it asks for is read from these words. Any other word is content.

use bytemuck::{CheckedBitPattern, NoUninit};

use self::Class::*;

/// What a word does in a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub(super) enum Class {
    Content,
    Number,
    /// A verb that says little by itself.
    Light,
    /// Puts a command off. Once that is noted, it is content.
    Later,
    // Pairs of opposites.
    On,
    Off,
    Up,
    Down,
    Open,
    Close,
    Warm,
    Cool,
    In,
    Out,
    Next,
    Previous,
    // These stand outside a clause.
    Filler,
    Hesitation,
    And,
    But,
    // The other function words.
    Article,
    Preposition,
    Speaker,
    You,
    Other,
    It,
    Me,
    Be,
    Do,
    Have,
    Modal,
    Should,
    Wh,
    /// Makes a command of what looks like a question or a statement.
    Polite,
    Want,
    Ask,
    Say,
    /// Only a report has it.
    Past,
    Because,
    If,
    Instead,
    Undo,
    // The negations.
    Without,
    No,
    Not,
    Dont,
    /// Any other verb with "n't".
    Isnt,
}

/// The pairs of opposites.
pub(super) const AXES: usize = (Previous as usize + 1 - On as usize) / 2;

impl Class {
    /// Whether such a word says what a request is about, or what is to be done.
    pub fn is_open(self) -> bool {
        self < Filler
    }

    pub fn is_aside(self) -> bool {
        (Filler..=But).contains(&self)
    }

    pub fn is_negation(self) -> bool {
        self >= Without
    }

    pub fn is_polar(self) -> bool {
        (On..=Previous).contains(&self)
    }

    /// Which pair of opposites it is one of, and which of the two, as 1 or -1.
    pub fn pole(self) -> Option<(usize, i8)> {
        let place = (self as u8).wrapping_sub(On as u8);
        self.is_polar().then(|| (usize::from(place / 2), 1 - 2 * (place % 2) as i8))
    }

    pub fn opposite(self) -> Self {
        let other = self.pole().map_or(self as i8, |(_, sign)| self as i8 + sign);
        bytemuck::checked::try_cast(other).unwrap_or(self)
    }
}

/// Words as they are spelled, less any apostrophe. Two that are joined by `_` both get the class.
const SPELLINGS: &[(Class, &str)] = &[
    (On, "on"),
    (Off, "off get_rid"),
    (Up, "up"),
    (Down, "down"),
    (In, "in"),
    (Out, "out"),
    (Warm, "boiling"),
    (Cool, "freezing"),
    (Later, "tomorrow later remind"),
    (Light, "back away over going"),
    (
        Filler,
        "please kindly just now um uh er erm hmm oh ah ok okay yeah yes sure hey hi hello well \
         thanks cheers again too also really very quite bit little slightly here quickly still \
         immediately like maybe perhaps yet already ever even only anyway first think alexa siri \
         right_now right_away straight_away all_right thank_you as_well at_once a_touch a_tad \
         a_notch a_sec a_moment a_while go_ahead come_on hurry_up or_not all_the no_problem no_worries",
    ),
    (Hesitation, "wait actually sorry oops hang_on hold_on second_thought second_thoughts"),
    (And, "and then after_that"),
    (But, "but so"),
    (Article, "the a an some any another each every both all my our your his her their its"),
    (Preposition, "to of for with at by from into onto about through as than around or be been"),
    (Speaker, "i we im ive"),
    (You, "you youre"),
    (Other, "he she they someone somebody everyone everybody theres"),
    (It, "it them this that these those there thats"),
    (Me, "me us him myself"),
    (Be, "is are was were am_i has had does did got"),
    (Do, "do"),
    (Have, "have"),
    (Modal, "can could would will may shall might"),
    (Should, "should must ought needs gotta can_go can_come"),
    (Wh, "what who whom whose which where why how whether whats whos wheres hows"),
    (
        Polite,
        "lets can_you could_you would_you will_you you_can you_could you_would you_may you_mind \
         can_we could_we shall_we could_i may_i id_like id_love id_appreciate wed_love wed_like would_like would_love \
         id_prefer id_rather ill_have ill_take how_about what_about why_not why_dont any_chance \
         its_time make_sure be_sure dont_forget dont_mind able_to possible_to have_to got_to mind",
    ),
    (Want, "want need wanna wish fancy"),
    (Ask, "tell know wonder wondering remember"),
    (Say, "said say mean meant"),
    (
        Past,
        "always usually often sometimes yesterday ago earlier apparently used_to went took ran \
         made told kept came gave saw thought forgot bought froze blew broke \
         knew wanted",
    ),
    (Because, "because cos since while until till"),
    (If, "if when whenever unless except"),
    (Instead, "instead_of rather_than"),
    (Undo, "never_mind nevermind scratch_that belay_that cancel_that ignore disregard forget"),
    (Without, "without"),
    (No, "no nope"),
    (
        Not,
        "not never nobody none nothing neither nor avoid refrain decided_against alone hate hold_off \
         hold_fire forget_about prevent from_being on_no under_no no_means no_way",
    ),
    (Dont, "dont"),
    (Isnt, "cant cannot wont isnt arent wasnt didnt doesnt shouldnt wouldnt couldnt havent mustnt"),
];

/// Words that may have any regular ending.
const STEMS: &[(Class, &str)] = &[
    (
        Light,
        "turn switch put set make get give go take bring let keep change flip flick toggle stick \
         press push pull move use try adjust select",
    ),
    (
        On,
        "start begin enable activate engage resume launch run fire show add include connect \
         join register continue restart restore reactivate unmute unpause attach",
    ),
    (
        Off,
        "stop end halt quit disable deactivate disengage kill cut cancel abort cease terminate \
         exit pause suspend remove delete erase clear ditch lose hide silence mute douse \
         extinguish finish disconnect detach scrap",
    ),
    (
        Up,
        "raise increase lift boost rise climb hoist brighten more upward higher louder brighter faster \
         quicker bigger stronger high loud bright fast",
    ),
    (
        Down,
        "lower decrease reduce drop descend dim darken less downward fewer quieter softer dimmer darker \
         slower smaller weaker low quiet soft dark slow",
    ),
    (Open, "open unlock release undo unlatch unbolt"),
    (Close, "close shut lock secure latch bolt"),
    (Warm, "warm warmer hot hotter"),
    (Cool, "cool cooler cold colder chilly"),
    (Next, "next forward skip"),
    (Previous, "previous backward"),
];

/// An entry of [`TABLE`] is a hash above a class of so many bits.
const CLASS_BITS: u32 = 6;

/// FNV-1a's offset basis.
pub(super) const EMPTY: u32 = 0x811C_9DC5;

/// Every word, in order. Hashes take less flash than spellings, and can be bisected.
static TABLE: [u32; count(SPELLINGS) + count(STEMS)] = table();

/// The class of the word, the pair or the stem that has this hash.
#[inline(never)]
pub(super) fn class_of(hash: u32) -> Option<Class> {
    let place = TABLE.partition_point(|&entry| entry >> CLASS_BITS < hash >> CLASS_BITS);
    let class = TABLE.get(place)? ^ (hash >> CLASS_BITS << CLASS_BITS);
    bytemuck::checked::try_cast(u8::try_from(class).ok()?).ok()
}

/// FNV-1a of more `letters`, in lower case and less any apostrophe.
#[inline(never)]
pub(super) const fn extended(mut hash: u32, mut letters: &[u8]) -> u32 {
    while let [letter, rest @ ..] = letters {
        if *letter != b'\'' {
            hash = (hash ^ letter.to_ascii_lowercase() as u32).wrapping_mul(0x0100_0193);
        }
        letters = rest;
    }
    hash
}

/// A hash that the regular forms of a word share. Only its lowest bit tells a word from its
/// reversal, such as "unlock" or "disarm".
pub(super) const fn key(word: &[u8]) -> u32 {
    let (mut stem, reversal) = match word {
        [b'u', b'n', rest @ ..] | [b'd', b'i', b's', rest @ ..] | [b'd', b'e', rest @ ..]
            if rest.len() >= 3 =>
        {
            (rest, 1)
        }
        _ => (word, 0),
    };
    if let [rest @ .., b's'] = stem
        && matches!(rest, [_, _, .., last] if *last != b's')
    {
        stem = rest;
    }
    stem = match stem {
        [rest @ .., b'i', b'n', b'g'] | [rest @ .., b'e', b'd'] | [rest @ .., b'e' | b'y']
            if rest.len() >= 3 && !matches!(stem, [.., b'e', b'e', b'd']) =>
        {
            rest
        }
        _ => stem,
    };
    if let [rest @ .., last] = stem
        && matches!(rest, [_, _, .., before] if *before == *last || *last == b'i')
    {
        stem = rest;
    }
    // Another start keeps stems apart from spellings.
    extended(!EMPTY, stem) & !1 | reversal
}

/// What a stem is listed under, which unlike its key differs from its reversal's in every bit.
pub(super) const fn stem_hash(key: u32) -> u32 {
    key.wrapping_mul(0x9E37_79B1)
}

const fn first_word(list: &[u8]) -> (&[u8], &[u8]) {
    let mut end = 0;
    while end < list.len() && list[end] != b' ' {
        end += 1;
    }
    match list.split_at(end) {
        (word, [_, rest @ ..]) | (word, rest) => (word, rest),
    }
}

/// The hash of each word of a list.
pub(super) const fn hashes<const WORDS: usize>(list: &str) -> [u32; WORDS] {
    let mut hashes = [0; WORDS];
    let mut rest = list.as_bytes();
    let mut place = 0;
    while !rest.is_empty() {
        let word;
        (word, rest) = first_word(rest);
        hashes[place] = extended(EMPTY, word);
        place += 1;
    }
    hashes
}

const fn count(mut lists: &[(Class, &str)]) -> usize {
    let mut count = 0;
    while let [(_, list), others @ ..] = lists {
        let mut rest = list.as_bytes();
        while !rest.is_empty() {
            rest = first_word(rest).1;
            count += 1;
        }
        lists = others;
    }
    count
}

const fn table<const WORDS: usize>() -> [u32; WORDS] {
    let mut table = [0; WORDS];
    let mut filled = 0;
    let mut list = 0;
    while filled < WORDS {
        let is_stem = list >= SPELLINGS.len();
        let (class, words) = if is_stem { STEMS[list - SPELLINGS.len()] } else { SPELLINGS[list] };
        let mut rest = words.as_bytes();
        while !rest.is_empty() {
            let word;
            (word, rest) = first_word(rest);
            let hash = if is_stem { stem_hash(key(word)) } else { extended(EMPTY, word) };
            let entry = hash >> CLASS_BITS << CLASS_BITS | class as u32;
            let mut place = filled;
            while place > 0 && table[place - 1] > entry {
                table[place] = table[place - 1];
                place -= 1;
            }
            table[place] = entry;
            filled += 1;
        }
        list += 1;
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_word_has_its_own_class() {
        for &(class, words) in SPELLINGS {
            for word in words.split(' ') {
                assert_eq!(class_of(extended(EMPTY, word.as_bytes())), Some(class), "{word}");
            }
        }
        for &(class, words) in STEMS {
            for word in words.split(' ') {
                assert_eq!(class_of(stem_hash(key(word.as_bytes()))), Some(class), "{word}");
            }
        }
        assert_eq!(class_of(extended(EMPTY, b"note")), None);
    }

    #[test]
    fn forms_share_a_key_and_reversals_all_but_one_bit() {
        let key = |word: &str| key(word.as_bytes());
        for forms in ["stop stops stopped stopping", "close closed closes", "battery batteries"] {
            assert!(
                forms.split(' ').all(|form| key(form) == key(forms.split(' ').next().unwrap()))
            );
        }
        assert_eq!(key("unlocked") ^ key("locks"), 1);
        assert_ne!(key("zorpify") | 1, key("zorpcast") | 1);
    }
}
