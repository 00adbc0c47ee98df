//! The request that a typed line makes.

#[cfg(feature = "teaching")]
use wug_core::Correction;

#[cfg(feature = "labels")]
use crate::protocol::LabelRequest;
use crate::protocol::{Lesson, Request};

const NEIGHBOURS: u8 = 5;
const GUESSES: u8 = 5;

macro_rules! help {
    ($($more:literal),*) => {
        concat!(
            "learn WORD SENTENCE   the word itself or ___ marks its place\n",
            $($more,)*
            "near WORD\nlist\nshow WORD\nforget WORD [SENTENCE], or forget --all\ninfo\n",
            "Put a term of several words in double quotes.\n"
        )
    };
}

const HELP: &str = if cfg!(feature = "labels") {
    help!(
        "listen SENTENCE [--dry-run]\nguess WORD\nteach WORD MEANING [--not | --undo]\n",
        "pick WORD [SENTENCE] [--no-spelling]\nmatch SENTENCE\n"
    )
} else if crate::TEACHING {
    help!("listen SENTENCE [--dry-run]\nguess WORD\nteach WORD MEANING [--not | --undo]\n")
} else {
    help!()
};

const NO_SUCH_FLAG: &str = "error: that flag needs `wug device`\n";

/// The request that a line makes, or what to tell the person who typed it.
pub(crate) fn parse(line: &[u8]) -> Result<Request<'_>, &'static str> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let line = str::from_utf8(line).map_err(|_| "error: set the terminal to UTF-8\n")?;
    let (command, arguments) = first_word(line);
    let is = |name: &str| command.eq_ignore_ascii_case(name);

    // A flag may come before the word, after it or last, but not within a sentence.
    let (before, flagged) = split_at_flag(arguments);
    let (flag, after) = first_word(flagged);
    let (word, rest) = first_word(if before.is_empty() { after } else { before });
    let sentence = match (before, rest, after) {
        _ if !split_at_flag(after).1.is_empty() => return Err(NO_SUCH_FLAG),
        ("", ..) | (_, _, "") => unquoted(rest),
        (_, "", _) => unquoted(after),
        _ => return Err(NO_SUCH_FLAG),
    };
    #[cfg(feature = "teaching")]
    let whole = unquoted(if before.is_empty() { after } else { before });
    #[cfg(feature = "teaching")]
    let teach = |how| Ok(Request::Teach { word, meaning: sentence, how });

    match (flag, word, sentence) {
        ("", "", "") if command.is_empty() => Err(""),
        ("", "", "") if is("info") => Ok(Request::Info),
        ("", "", "") if is("list") => Ok(Request::List),
        ("--all", "", "") if is("forget") => Ok(Request::ForgetAll),
        ("", "", _) => Err(HELP),
        ("", _, "") if is("forget") => Ok(Request::Forget(word)),
        ("", _, "") if is("near") => Ok(Request::Near { word, neighbours: NEIGHBOURS }),
        ("", _, "") if is("show") => Ok(Request::Show(Some(word))),
        #[cfg(feature = "teaching")]
        ("", _, "") if is("guess") => Ok(Request::Guess { word, guesses: GUESSES }),
        #[cfg(feature = "teaching")]
        ("" | "--dry-run", ..) if is("listen") && (before.is_empty() || after.is_empty()) => {
            Ok(Request::Listen { utterance: whole, dry_run: !flag.is_empty(), guesses: GUESSES })
        }
        #[cfg(feature = "teaching")]
        ("--undo", ..) if is("teach") => teach(Correction::Undo),
        #[cfg(feature = "teaching")]
        ("--not", ..) if is("teach") => teach(Correction::Not),
        #[cfg(feature = "labels")]
        ("" | "--no-spelling", ..) if is("pick") => {
            let sentences = Some(sentence).filter(|text| !text.is_empty()).into_iter().collect();
            let no_spelling = !flag.is_empty();
            Ok(Request::Labels(LabelRequest::Pick {
                word,
                sentences,
                threshold: None,
                no_spelling,
            }))
        }
        #[cfg(feature = "labels")]
        ("", ..) if is("match") => {
            Ok(Request::Labels(LabelRequest::Match { request: whole, threshold: None }))
        }
        ("", _, "") => Err(HELP),
        #[cfg(feature = "teaching")]
        ("", ..) if is("teach") => teach(Correction::Means),
        ("" | "--sentence", ..) if is("forget") => Ok(Request::ForgetSentence { word, sentence }),
        ("", ..) if is("learn") => {
            let lesson = Lesson {
                word: word.strip_suffix(':').unwrap_or(word),
                sentences: [sentence].into(),
                neighbours: NEIGHBOURS,
                ..Lesson::default()
            };
            Ok(Request::Learn(lesson, GUESSES))
        }
        ("", ..) => Err(HELP),
        _ => Err(NO_SUCH_FLAG),
    }
}

/// What comes before the first word that is two hyphens and a letter, and the rest.
#[inline(never)]
fn split_at_flag(text: &str) -> (&str, &str) {
    let mut at = 0;
    let mut starts_word = true;
    while let Some(rest @ [first, ..]) = text.as_bytes().get(at..) {
        if starts_word && matches!(rest, [b'-', b'-', letter, ..] if letter.is_ascii_alphabetic()) {
            break;
        }
        starts_word = first.is_ascii_whitespace();
        at += 1;
    }
    text.split_at_checked(at).unwrap_or((text, ""))
}

/// `text` without the quotes that a shell would need around it.
#[inline(never)]
fn unquoted(text: &str) -> &str {
    match first_word(text) {
        (inside, "") => inside,
        _ => text,
    }
}

/// Splits off the first word, or a term in double quotes.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let quoted = text.strip_prefix('"');
    let ends = |byte: u8| if quoted.is_some() { byte == b'"' } else { byte.is_ascii_whitespace() };
    let text = quoted.unwrap_or(text);
    let end = text.bytes().position(ends).unwrap_or(text.len());
    (text.get(..end).unwrap_or(text), text.get(end + 1..).unwrap_or_default().trim_ascii())
}
