//! Numbers, in digits or in English words.

use super::grammar::{Class, EMPTY, extended, look_up};

/// A number as digits, with any sign and decimal point. A time or a fraction keeps its mark.
pub(super) type Digits = heapless::String<24>;

/// The number at `start` of `text`, and where it ends.
#[inline(never)]
pub(super) fn read_number(text: &str, start: usize) -> Option<(Digits, usize)> {
    let (before, mut rest) = text.as_bytes().split_at_checked(start)?;
    let mut digits = Digits::new();
    let follows = |word: &[u8]| {
        before
            .get(start.saturating_sub(word.len())..)
            .is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    let lead = match before {
        [mark] | [.., b' ', mark] if *mark == b'-' => "-",
        [mark] | [.., b' ', mark] if *mark == b'.' => "0.",
        _ if follows(b"minus ") || follows(b"negative ") => "-",
        _ => "",
    };
    digits.push_str(lead).ok()?;
    if rest.first()?.is_ascii_digit() {
        copy_digits(&mut rest, &mut digits)?;
    } else {
        push_number(add_up_words(&mut rest)?, &mut digits)?;
    }

    let mut fraction = rest;
    if skip(&mut fraction, b"point") && value_of(next_word(&mut { fraction })).is_some() {
        digits.push('.').ok()?;
        while let Some(value) = value_of(next_word(&mut fraction)) {
            push_number(value, &mut digits)?;
            rest = fraction;
        }
    } else if [&b"and"[..], b"a", b"half"].iter().all(|word| skip(&mut fraction, word)) {
        digits.push_str(".5").ok()?;
        rest = fraction;
    }
    Some((digits, text.len() - rest.len()))
}

/// A comma sets thousands apart, or else is a decimal point.
fn copy_digits(rest: &mut &[u8], digits: &mut Digits) -> Option<()> {
    loop {
        match **rest {
            [b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..] => {}
            [b',', b'0'..=b'9', ..] => digits.push('.').ok()?,
            [kept @ b'0'..=b'9', ..] | [kept @ (b'.' | b':' | b'/'), b'0'..=b'9', ..] => {
                digits.push(char::from(kept & 0x7F)).ok()?;
            }
            _ => return Some(()),
        }
        rest.split_off_first();
    }
}

fn add_up_words(rest: &mut &[u8]) -> Option<u32> {
    let mut thousands = 0;
    let mut group = value_of(next_word(rest))?;
    if group == 1000 {
        (thousands, group) = (1000, 0);
    }
    loop {
        let mut after = *rest;
        let is_round = group % 100 == 0 && thousands + group > 0;
        if is_round {
            skip(&mut after, b"and");
        }
        let word = next_word(&mut after);
        match value_of(word) {
            // "A thirty second timer".
            Some(2) if word.len() > 3 => break,
            Some(100) if group < 100 => group = 100 * group.max(1),
            Some(1000) if thousands == 0 => (thousands, group) = (1000 * group.max(1), 0),
            Some(value @ ..100) if is_round => group += value,
            Some(value @ 1..10) if group % 10 == 0 && group % 100 >= 20 => group += value,
            // "One eighty".
            Some(value @ 10..100) if thousands == 0 && (1..10).contains(&group) => {
                group = 100 * group + value;
            }
            _ => break,
        }
        *rest = after;
    }
    Some(thousands + group)
}

/// Takes the word that follows any space or hyphen.
#[inline(never)]
fn next_word<'t>(rest: &mut &'t [u8]) -> &'t [u8] {
    while let [b' ' | b'-', after @ ..] = *rest {
        *rest = after;
    }
    let length = rest.iter().take_while(|letter| letter.is_ascii_alphabetic()).count();
    rest.split_off(..length).unwrap_or_default()
}

/// Takes the next word if it is `word`.
fn skip(rest: &mut &[u8], word: &[u8]) -> bool {
    let mut after = *rest;
    next_word(&mut after).eq_ignore_ascii_case(word).then(|| *rest = after).is_some()
}

fn push_number(value: u32, digits: &mut Digits) -> Option<()> {
    if value >= 10 {
        push_number(value / 10, digits)?;
    }
    digits.push(char::from(b'0' + (value % 10) as u8)).ok()
}

/// The value of a cardinal or an ordinal.
fn value_of(word: &[u8]) -> Option<u32> {
    let (_, place) = look_up(extended(EMPTY, word)).filter(|found| found.0 == Class::Number)?;
    Some(match if place > 29 { place - 29 } else { place } {
        units @ 0..=20 => units,
        tens @ 21..=28 => 10 * (tens - 18),
        _ => 1000,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_and_words_give_the_same_number() {
        for (before, number, after, expected) in [
            ("to ", "21.5", " degrees", "21.5"),
            ("", "1,200", ", please", "1200"),
            ("", "24,5", "", "24.5"),
            ("at ", "7:30", "pm.", "7:30"),
            ("to .", "5", "", "0.5"),
            ("to -", "18", "", "-18"),
            ("to minus ", "four", "", "-4"),
            ("", "Twenty-one point two five", "", "21.25"),
            ("", "two and a half", " hours", "2.5"),
            ("", "zero", " point", "0"),
            ("", "two hundred and five", " grams", "205"),
            ("", "two hundred", " and then", "200"),
            ("", "fourteen hundred", "", "1400"),
            ("", "three thousand two hundred", "", "3200"),
            ("", "one eighty five", "", "185"),
            ("", "twenty third", " floor", "23"),
            ("", "twelfth", "", "12"),
            ("", "twentieth", "", "20"),
            ("", "five", " five", "5"),
        ] {
            let (digits, end) =
                read_number(&[before, number, after].concat(), before.len()).unwrap();
            assert_eq!((&*digits, end), (expected, before.len() + number.len()), "{number}");
        }
        for text in ["tent", "point five", "", &"9".repeat(25)] {
            assert_eq!(read_number(text, 0), None, "{text}");
        }
    }
}
