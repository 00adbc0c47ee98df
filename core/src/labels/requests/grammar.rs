//! The English words that give a request its shape, each in its class.
//!
//! Vectors say what a request is about. They put "on" beside "off" and "is" beside "isn't", so what
//! it asks for is read from these words. Any other word is content.

use bytemuck::{CheckedBitPattern, NoUninit};

use self::Class::*;
use crate::labels::wording::GOLDEN;

macro_rules! classes {
    ($($(#[$about:meta])* $class:ident: $words:literal,)+) => {
        /// What a word does in a request.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, NoUninit, CheckedBitPattern)]
        #[repr(u8)]
        #[allow(dead_code, reason = "some are only read from the table")]
        pub(super) enum Class { $($(#[$about])* $class),+ }

        /// The words of each class, less any apostrophe. Two that are joined by `_` both get the
        /// class, and those after a `|` may have any regular ending.
        const LISTS: &[&str] = &[$($words),+];
    };
}

classes! {
    Content: "",
    /// Their order gives their values.
    Number: "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty \
        ninety hundred thousand first second third fourth fifth sixth seventh eighth ninth tenth \
        eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth \
        nineteenth twentieth thirtieth",
    /// A verb that says little by itself.
    Light: "back away over going | turn switch put set make get give go take bring let keep change \
        flip flick toggle stick press push pull move use try adjust select",
    /// Puts a command off. Once that is noted, it is content.
    Later: "tomorrow tonight later remind noon midnight sunrise sunset dawn dusk daily weekly \
        next_week next_month every_morning every_evening every_night every_day every_hour | \
        monday tuesday wednesday thursday friday saturday sunday",

    // Pairs of opposites.
    On: "on | start begin enable activate engage resume launch run fire show add include connect \
        join register continue restart restore reactivate unmute unpause attach",
    Off: "off get_rid | stop end halt quit disable deactivate disengage kill cut cancel abort cease \
        terminate exit pause suspend remove delete erase clear ditch lose hide silence mute douse \
        extinguish finish disconnect detach scrap",
    Up: "up | raise increase lift boost rise climb hoist brighten more upward higher louder \
        brighter faster quicker bigger stronger high loud bright fast",
    Down: "down | lower decrease reduce drop descend dim darken less downward fewer quieter softer \
        dimmer darker slower smaller weaker low quiet soft dark slow",
    Open: "| open unlock release undo unlatch unbolt",
    Close: "| close shut lock secure latch bolt",
    Warm: "boiling | warm warmer hot hotter",
    Cool: "freezing | cool cooler cold colder chilly",
    In: "in",
    Out: "out",
    Next: "| next forward skip",
    Previous: "| previous backward",

    // These stand outside a clause.
    Filler: "please kindly just now um uh er erm hmm oh ah ok okay yeah yes sure hey hi hello well \
        thanks cheers again too also really very quite bit little slightly here quickly still \
        immediately like maybe perhaps yet already ever even only anyway think alexa siri \
        right_now right_away straight_away all_right thank_you as_well at_once a_touch a_tad \
        a_notch a_sec a_moment a_while go_ahead come_on hurry_up or_not or_so all_the no_problem \
        no_worries once_more once_again",
    Hesitation: "wait actually sorry oops hang_on hold_on second_thought second_thoughts i_mean i_meant",
    And: "and then after_that",
    But: "but so",

    // The other function words.
    Article: "the a an some any another each every both all my our your his her their its",
    Preposition: "to of for with at by from into onto about through as than around or be been",
    Speaker: "i we im ive",
    You: "you youre",
    Other: "he she they someone somebody everyone everybody theres",
    It: "it them this that these those there thats",
    Me: "me us him myself",
    Be: "is are was were am_i has had does did got",
    Do: "do",
    Have: "have",
    Modal: "can could would will may shall might",
    Should: "should must ought needs gotta can_go can_come",
    Wh: "what who whom whose which where why how whether whats whos wheres hows",
    /// Makes a command of what looks like a question or a statement.
    Polite: "lets can_you could_you would_you will_you you_can you_could you_would you_may you_mind \
        can_we could_we shall_we could_i may_i id_like id_love id_appreciate wed_love wed_like \
        would_like would_love id_prefer id_rather ill_have ill_take how_about what_about why_not \
        why_dont any_chance its_time make_sure be_sure dont_forget dont_mind able_to possible_to \
        have_to got_to mind",
    Want: "want need wanna wish fancy",
    Ask: "tell know wonder wondering remember you_like",
    Say: "said say mean meant",
    /// Only a report has it.
    Past: "always usually often sometimes yesterday ago earlier apparently used_to went took ran \
        made told kept came gave saw thought forgot bought froze blew broke knew wanted says",
    Because: "because cos since while until till",
    If: "if when whenever once after unless except everything_but all_but apart_from other_than",
    Instead: "instead_of rather_than",
    Undo: "never_mind nevermind scratch_that belay_that cancel_that ignore disregard forget no_stop \
        just_kidding just_joking only_kidding only_joking",

    // The negations.
    Without: "without",
    No: "no nope",
    Not: "not never nobody none nothing neither nor avoid refrain decided_against alone hate \
        hold_off hold_fire forget_about prevent from_being on_no under_no no_means no_way",
    Dont: "dont",
    /// Any other verb with "n't".
    Isnt: "cant cannot wont isnt arent wasnt didnt doesnt shouldnt wouldnt couldnt havent mustnt",
}

/// The pairs of opposites.
pub(super) const AXES: usize = (Previous as usize + 1 - On as usize) / 2;

impl Class {
    /// Whether such a word says what a request is about, or what is to be done.
    #[inline(always)]
    pub fn is_open(self) -> bool {
        (self as u8) < Filler as u8
    }

    #[inline(always)]
    pub fn is_aside(self) -> bool {
        matches!(self, Filler | Hesitation | And | But)
    }

    #[inline(always)]
    pub fn is_negation(self) -> bool {
        self as u8 >= Without as u8
    }

    #[inline(always)]
    pub fn is_polar(self) -> bool {
        self as u8 >= On as u8 && self.is_open()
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

/// FNV-1a's offset basis.
pub(super) const EMPTY: u32 = 0x811C_9DC5;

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

/// A hash table of the listed words, with linear probing. An entry has 20 bits of a word's hash, and
/// six each for its place in its list and its class.
static TABLE: [u32; 1024] = {
    let mut table = [0; 1024];
    let mut class = 0;
    while class < LISTS.len() {
        let mut rest = LISTS[class].as_bytes();
        let mut rank = 0;
        let mut is_stem = false;
        while !rest.is_empty() {
            let mut end = 0;
            while end < rest.len() && rest[end] != b' ' {
                end += 1;
            }
            let word = rest.split_at(end).0;
            rest = rest.split_at(end + (end < rest.len()) as usize).1;
            is_stem |= matches!(word, b"|");

            let (mut place, check) =
                address(if is_stem { key(word) } else { extended(EMPTY, word) });
            while table[place] != 0 {
                place = (place + 1) % table.len();
            }
            table[place] = check << 12 | (rank % 64) << 6 | class as u32;
            rank += 1;
        }
        class += 1;
    }
    table
};

/// Where the search for a hash starts, and what its entry must have.
const fn address(hash: u32) -> (usize, u32) {
    let mixed = hash.wrapping_mul(GOLDEN);
    ((mixed >> 22) as usize, mixed & 0xF_FFFF)
}

/// The class of the word, the pair or the stem that has this hash, and its place in that list.
#[inline(never)]
pub(super) fn look_up(hash: u32) -> Option<(Class, u32)> {
    let (mut place, check) = address(hash);
    loop {
        let entry = Some(TABLE[place % TABLE.len()]).filter(|&entry| entry != 0)?;
        if entry >> 12 == check {
            return Some((bytemuck::checked::try_cast(entry as u8 % 64).ok()?, (entry >> 6) % 64));
        }
        place += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_word_has_its_own_class() {
        for (class, list) in LISTS.iter().enumerate() {
            let (spellings, stems) = list.split_once('|').unwrap_or((list, ""));
            let spellings = spellings.split_whitespace().map(|it| extended(EMPTY, it.as_bytes()));
            for hash in spellings.chain(stems.split_whitespace().map(|it| key(it.as_bytes()))) {
                assert_eq!(look_up(hash).map(|found| found.0 as usize), Some(class), "{list}");
            }
        }
        assert_eq!(look_up(extended(EMPTY, b"note")), None);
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
