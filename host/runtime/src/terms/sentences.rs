//! Finds the paragraphs and sentences of a text, and undoes what typesetting and terminals did to it.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::{Space, text};

const ESCAPE: char = '\u{1B}';
const BELL: char = '\u{7}';
const BACKSPACE: char = '\u{8}';
const SOFT_HYPHEN: char = '\u{AD}';

/// The second half of a broken word is a word itself only if it is among so many of the commonest.
/// The rarer rows of a space include endings such as "tion".
const COMMON_ROWS: u32 = 10_000;

/// Words whose full stop is not taken to end a sentence. Initials are not either.
const ABBREVIATIONS: &str = "al approx apr aug ave ca capt cf ch co col corp dec dept dr drs eq \
    feb fig figs fr ft gen gov hon inc jan jr lt ltd messrs mlle mme mr mrs ms mt mx nov oct pp \
    pres prof rep resp rev sen sep sept sgt sr st tbsp tsp viz vol vs";

/// The paragraphs of `text`: its lines or, if it is `wrapped`, what lies between its blank lines.
/// Either way, a word that a hyphen breaks over two lines is made whole.
pub(crate) fn paragraphs(space: &Space, text: &str, wrapped: bool, mut visit: impl FnMut(&str)) {
    let mut open = String::new();
    // A line ends at LF, CRLF or a lone CR.
    let lines =
        text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    let mut lines = lines.map(str::trim).peekable();
    while let Some(line) = lines.next() {
        let next = lines.peek().copied().unwrap_or_default();
        if let Some(start) = before_break(space, line, next) {
            open.push_str(start);
        } else if wrapped && !line.is_empty() && !next.is_empty() {
            open.extend([line, " "]);
        } else if !open.is_empty() {
            open.push_str(line);
            visit(&open);
            open.clear();
        } else if !line.is_empty() {
            visit(line);
        }
    }
}

/// What stays of `line`, if its last word runs on in `next`. A compound keeps its hyphen.
fn before_break<'a>(space: &Space, line: &'a str, next: &str) -> Option<&'a str> {
    let start = line.strip_suffix(['-', '\u{2010}', SOFT_HYPHEN])?;
    let first = start.rsplit(|c: char| !c.is_alphabetic()).next()?;
    let second = next.split(|c: char| !c.is_alphabetic()).next()?;
    let in_capitals = |half: &str| !half.contains(char::is_lowercase);
    let runs_on =
        second.starts_with(char::is_lowercase) || in_capitals(first) && in_capitals(second);
    if first.is_empty() || second.is_empty() || !runs_on {
        return None;
    }

    let row = |word: &str| space.find(&mended(word));
    let is_compound = !line.ends_with(SOFT_HYPHEN)
        && row(&[first, second].concat()).is_none()
        && row(second).is_some_and(|found| {
            second.len() >= 4 && found < COMMON_ROWS || second.len() >= 5 && row(first).is_some()
        });
    Some(if is_compound { line } else { start })
}

/// `text` with accents composed, ligatures spelled out, no terminal codes and single spaces.
pub(crate) fn mended(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain && !text.contains("  ") {
        return text.into();
    }

    let mut mended = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '!'..='~' => mended.push(c),
            ESCAPE => skip_terminal_code(&mut chars),
            // Manual pages strike a letter twice to make it bold.
            BACKSPACE => _ = mended.pop(),
            SOFT_HYPHEN | '\u{2060}' | '\u{FEFF}' => {}
            // Latin ligatures, and full-width letters and digits.
            '\u{FB00}'..='\u{FB06}' | 'Ĳ' | 'ĳ' | '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' =>
            {
                mended.extend(c.nfkc());
            }
            _ if c.is_whitespace() || c.is_control() || c == '\u{200B}' => {
                mended.extend((!mended.ends_with(' ')).then_some(' '));
            }
            _ => mended.push(c),
        }
    }
    text::composed(&mended).into_owned().into()
}

/// Takes what follows an escape character, by the forms of ECMA-48.
fn skip_terminal_code(chars: &mut std::str::Chars<'_>) {
    match chars.next() {
        Some('[') => _ = chars.find(|c| !matches!(c, ' '..='?')),
        Some(']' | 'P' | '_' | '^') => {
            let end = chars.find(|&c| c == BELL || c == ESCAPE);
            // That escape starts a terminator of two characters.
            if end == Some(ESCAPE) {
                chars.next();
            }
        }
        Some(' '..='/') => _ = chars.find(|c| !matches!(c, ' '..='/')),
        _ => {}
    }
}

/// The sentences of a paragraph that has been mended.
pub(crate) fn sentences(paragraph: &str) -> impl Iterator<Item = &str> {
    let mut rest = paragraph.trim();
    std::iter::from_fn(move || {
        // The first bytes of all stops, which are far quicker to look for than characters.
        let may_stop = |&(_, byte): &(usize, u8)| matches!(byte, b'.' | b'!' | b'?' | 0xD8..);
        let end = rest.bytes().enumerate().filter(may_stop).find_map(|(at, _)| end_at(rest, at));
        let (sentence, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.trim_start();
        Some(sentence).filter(|sentence| !sentence.is_empty())
    })
}

/// Where a sentence ends, if the character `at` this byte is its stop.
fn end_at(text: &str, at: usize) -> Option<usize> {
    let after = text[at..].strip_prefix(['.', '!', '?', '。', '！', '？', '।', '؟'])?;
    let after = after.trim_start_matches(['"', '\'', ')', ']', '”', '’', '»']);
    let ends = match (text.as_bytes()[at], after.strip_prefix(' ')) {
        (b'.', Some(next)) => !runs_on(&text[..at], next),
        (stop, next) => next.is_some() || !stop.is_ascii(),
    };
    ends.then_some(text.len() - after.len())
}

/// Whether the sentence goes on past a full stop between `before` and `next`.
fn runs_on(before: &str, next: &str) -> bool {
    let word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    word.chars().count() == 1 && word.starts_with(char::is_alphabetic) && word != "I"
        || next.starts_with(char::is_lowercase)
        || word.eq_ignore_ascii_case("no") && next.starts_with(char::is_numeric)
        || word.len() <= 6 && ABBREVIATIONS.split(' ').any(|short| short.eq_ignore_ascii_case(word))
}
