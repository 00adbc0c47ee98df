//! Numbers, in digits or in English words.

use super::grammar::{EMPTY, extended, hashes};

/// A number as digits, with any sign and decimal point.
pub(super) type Digits = heapless::String<24>;

/// Each is worth its place, up to twenty. The tens follow, then the hundred and the thousand, and
/// then the ordinals that are not a cardinal with "th".
static NUMBERS: [u32; 38] = hashes(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
     sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety \
     hundred thousand first second third fifth eighth ninth twelfth twentieth",
);

/// What those ordinals are worth.
const ORDINALS: [u8; 8] = [1, 2, 3, 5, 8, 9, 12, 20];

pub(super) struct Number {
    pub digits: Digits,
    /// The bytes that it takes, if it was written in digits.
    pub bytes: usize,
    /// The words that it takes.
    pub words: usize,
}

/// Whether a number starts with the same two characters as `text`, which turns most away at once.
#[inline(never)]
pub(super) fn may_be_number(text: &str) -> bool {
    match *text.as_bytes() {
        [b'0'..=b'9', ..] => true,
        [first, second, ..] => matches!(
            (first | 0x20, second | 0x20),
            (b'e', b'i' | b'l')
                | (b'f', b'i' | b'o')
                | (b'h', b'u')
                | (b'n', b'i')
                | (b'o', b'n')
                | (b's', b'e' | b'i')
                | (b't', b'e' | b'h' | b'w')
                | (b'z', b'e')
        ),
        _ => false,
    }
}

/// The number that `text` starts with. `word` gives each of its words, and `before` precedes it.
pub(super) fn read_number<'w>(
    before: &str,
    text: &str,
    word: &dyn Fn(usize) -> &'w str,
) -> Option<Number> {
    let mut number = Number { digits: Digits::new(), bytes: 0, words: 1 };
    let is_negative = match before.as_bytes() {
        [b'-'] | [.., b' ', b'-'] => true,
        before => before.last_chunk::<6>().is_some_and(|end| end.eq_ignore_ascii_case(b"minus ")),
    };
    if is_negative {
        number.digits.push('-').ok()?;
    }
    match text.as_bytes() {
        text @ [b'0'..=b'9', ..] => number.bytes = copy_digits(text, &mut number.digits)?,
        _ => number.words = add_up_words(word, &mut number.digits)?,
    }
    Some(number)
}

/// Copies a number without its thousands' commas, and returns how many bytes it had.
fn copy_digits(text: &[u8], digits: &mut Digits) -> Option<usize> {
    let mut rest = text;
    loop {
        match rest {
            [kept @ b'0'..=b'9', ..] | [kept @ b'.', b'0'..=b'9', ..] => {
                digits.push(char::from(*kept & 0x7F)).ok()?;
            }
            [b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..] => {}
            _ => return Some(text.len() - rest.len()),
        }
        rest = rest.get(1..)?;
    }
}

/// Writes the number that the first words make, and returns how many they are.
fn add_up_words<'w>(word: &dyn Fn(usize) -> &'w str, digits: &mut Digits) -> Option<usize> {
    let mut thousands = 0;
    let mut group = 0;
    let mut length = 0;
    value_of(word(0))?;
    loop {
        let is_round = group % 100 == 0 && thousands + group > 0;
        let place = length + usize::from(is_round && word(length).eq_ignore_ascii_case("and"));
        let Some(value) = value_of(word(place)) else { break };
        match value {
            // "A thirty second timer".
            2 if length > 0 && word(place).len() > 3 => break,
            100 if group < 100 => group = 100 * group.max(1),
            1000 if thousands == 0 => (thousands, group) = (1000 * group.max(1), 0),
            100.. => break,
            _ if length == 0 || is_round => group += value,
            1..10 if group % 10 == 0 && group % 100 >= 20 => group += value,
            // "One eighty".
            10.. if length == 1 && (1..10).contains(&group) => group = 100 * group + value,
            _ => break,
        }
        length = place + 1;
    }

    push_number(thousands + group, digits)?;
    if word(length).eq_ignore_ascii_case("point")
        && let Some(tenths) = value_of(word(length + 1))
    {
        digits.push('.').ok()?;
        push_number(tenths, digits)?;
        length += 2;
    }
    Some(length)
}

fn push_number(value: u32, digits: &mut Digits) -> Option<()> {
    if value >= 10 {
        push_number(value / 10, digits)?;
    }
    digits.push(char::from(b'0' + (value % 10) as u8)).ok()
}

/// The value of a cardinal or an ordinal.
#[inline(never)]
fn value_of(word: &str) -> Option<u32> {
    let word = word.as_bytes();
    let find = |word| {
        let hash = extended(EMPTY, word);
        NUMBERS.iter().position(|&number| number == hash)
    };
    let place = find(word).or_else(|| find(word.strip_suffix(b"th")?))? as u32;
    Some(match place {
        0..=20 => place,
        21..=28 => 10 * (place - 18),
        29 => 1000,
        _ => (*ORDINALS.get(place as usize - 30)?).into(),
    })
}

#[cfg(test)]
mod tests {
    use std::string::{String, ToString};

    use super::*;

    fn read(before: &str, text: &str) -> Option<(String, usize)> {
        let word = |place| text.split(' ').nth(place).unwrap_or_default();
        read_number(before, text, &word).map(|found| (found.digits.to_string(), found.words))
    }

    #[test]
    fn digits_and_words_give_the_same_number() {
        for (text, digits, words) in [
            ("21.5 degrees", "21.5", 1),
            ("1,200, please", "1200", 1),
            ("7pm.", "7", 1),
            ("Twenty one point five", "21.5", 4),
            ("zero", "0", 1),
            ("two hundred and five grams", "205", 4),
            ("two hundred and then", "200", 2),
            ("fourteen hundred", "1400", 2),
            ("three thousand two hundred", "3200", 4),
            ("one eighty five", "185", 3),
            ("twenty third floor", "23", 2),
            ("twelfth", "12", 1),
            ("twentieth", "20", 1),
            ("seventh", "7", 1),
            ("five five", "5", 1),
        ] {
            assert_eq!(read("to ", text), Some((digits.into(), words)), "{text}");
        }
        assert_eq!(read("to minus ", "four"), Some(("-4".into(), 1)));
        assert_eq!(read("to -", "18"), Some(("-18".into(), 1)));
        for text in ["tent", "point five", "", &"9".repeat(25)] {
            assert_eq!(read("", text), None, "{text}");
        }
    }
}
