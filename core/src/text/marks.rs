//! The punctuation between two words.

use super::classes;

/// What stands between two words. Where several do, the one that is last here counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// White space, or the edge of the text.
    #[default]
    None,
    /// An apostrophe inside a word, as in `don't`.
    Apostrophe,
    /// A hyphen inside a word.
    Hyphen,
    /// A quotation mark.
    Quote,
    /// A colon, a dash, a bracket or a symbol.
    Other,
    /// A comma or a semicolon.
    Comma,
    /// A full stop or an exclamation mark.
    Stop,
    /// A question mark.
    Question,
}

/// The characters of a gap that are looked at, so that a long run of them costs nothing.
const LOOKED_AT: usize = 6;

impl Mark {
    /// Every mark, in order.
    pub const ALL: [Self; 8] = [
        Self::None,
        Self::Apostrophe,
        Self::Hyphen,
        Self::Quote,
        Self::Other,
        Self::Comma,
        Self::Stop,
        Self::Question,
    ];

    /// Whether speech, written down, has it too.
    pub fn is_spoken(self) -> bool {
        self == Self::Apostrophe
    }

    /// The mark of the gap that `text` starts with. `in_word` says that a word comes just before.
    pub(super) fn at_start_of(text: &str, in_word: bool) -> Self {
        let starts_word = |c: char| classes::is_alphanumeric(c) || c == '_';
        let mut mark = Self::None;
        for (index, c) in text.chars().take(LOOKED_AT).enumerate() {
            if starts_word(c) {
                return match (index, text.chars().next().map(super::spelling::plain)) {
                    (1, Some('\'')) if in_word => Self::Apostrophe,
                    (1, Some('-')) if in_word => Self::Hyphen,
                    _ => mark,
                };
            }
            mark = mark.max(Self::of(c));
        }
        mark
    }

    fn of(c: char) -> Self {
        match c {
            '?' => Self::Question,
            '.' | '!' | '…' | '。' => Self::Stop,
            ',' | ';' => Self::Comma,
            '"' | '\'' | '`' | '\u{2018}'..='\u{201F}' | '«' | '»' => Self::Quote,
            _ if classes::is_whitespace(c) => Self::None,
            _ => Self::Other,
        }
    }
}

/// How a word is written, apart from its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    /// No punctuation and no capital, as in speech.
    pub const NONE: Self = Self(0);

    /// `capital` is for one that the start of a sentence does not explain.
    pub const fn new(before: Mark, after: Mark, capital: bool) -> Self {
        Self(before as u8 | (after as u8) << 3 | (capital as u8) << 6)
    }

    /// What comes before the word.
    pub fn before(self) -> Mark {
        Mark::ALL[usize::from(self.0 & 7)]
    }

    /// What follows the word.
    pub fn after(self) -> Mark {
        Mark::ALL[usize::from(self.0 >> 3 & 7)]
    }

    /// Whether the word has a capital in the middle of a sentence.
    pub fn is_capital(self) -> bool {
        self.0 >> 6 != 0
    }

    /// As one byte, for storing.
    pub fn to_byte(self) -> u8 {
        self.0
    }

    /// The reverse of [`Marks::to_byte`].
    pub fn from_byte(byte: u8) -> Self {
        Self(byte)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_has_its_strongest_mark() {
        let gaps = [
            (" dog", Mark::None),
            ("", Mark::None),
            ("’t", Mark::Apostrophe),
            ("-___", Mark::Hyphen),
            (" - a", Mark::Other),
            ("' said", Mark::Quote),
            (",\" she", Mark::Comma),
            ("!)", Mark::Stop),
            ("?!", Mark::Question),
        ];
        for (text, mark) in gaps {
            assert_eq!(Mark::at_start_of(text, true), mark, "{text:?}");
        }
        assert_eq!(Mark::at_start_of("'Tis", false), Mark::Quote);
    }

    #[test]
    fn marks_keep_their_three_parts() {
        for (before, after) in Mark::ALL.into_iter().zip(Mark::ALL.into_iter().rev()) {
            for capital in [false, true] {
                let marks = Marks::new(before, after, capital);
                assert_eq!(marks.before(), before);
                assert_eq!(marks.after(), after);
                assert_eq!(marks.is_capital(), capital);
            }
        }
    }
}
