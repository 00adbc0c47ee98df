//! Requests and replies as text, for someone with only a serial terminal.

use core::mem::{replace, take};

#[cfg(feature = "teaching")]
use wug_core::Correction;
use wug_core::Teaching;

use crate::protocol::{Entry, Reply, Request};
use crate::text::Part::{self, Number, Text};
use crate::{Settings, TEACHING, text};

/// How many neighbours and guesses are shown.
const SHOWN: u8 = 5;

/// What to tell a person whose line makes no request.
type Advice = &'static [&'static str];

const HELP: Advice = &[
    "learn WORD SENTENCE   the word itself or ___ marks its place\n",
    if TEACHING { "listen SENTENCE [--dry-run]\nguess WORD\n" } else { "" },
    if TEACHING { "teach WORD MEANING [--not | --undo]\n" } else { "" },
    if cfg!(feature = "labels") {
        "pick WORD [SENTENCE] [--no-spelling]\nmatch SENTENCE\n"
    } else {
        ""
    },
    "near WORD\nlist\nshow WORD\nforget WORD [SENTENCE], or forget --all\ninfo\n\
     Put a term of several words in double quotes.\n",
];

const NO_SUCH_FLAG: Advice = &["error: that flag needs `wug device`\n"];

pub(crate) fn parse(line: &[u8]) -> Result<Request<'_>, Advice> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let Ok(line) = str::from_utf8(line) else {
        return Err(&["error: set the terminal to UTF-8\n"]);
    };
    let (command, arguments) = first_word(line);
    let is = |name: &str| command.eq_ignore_ascii_case(name);

    // A flag may come before the word, after it or last, but not within a sentence.
    let (before, flagged) = split_at_flag(arguments);
    let (flag, after) = first_word(flagged);
    let whole = if before.is_empty() { after } else { before };
    let (word, rest) = first_word(whole);
    let sentence = match (before, rest, after) {
        _ if !split_at_flag(after).1.is_empty() => return Err(NO_SUCH_FLAG),
        ("", ..) | (_, _, "") => unquoted(rest),
        (_, "", _) => unquoted(after),
        _ => return Err(NO_SUCH_FLAG),
    };

    Ok(match (flag, word, sentence) {
        ("", "", "") if command.is_empty() => return Err(&[]),
        ("", "", "") if is("info") => Request::Info,
        ("", "", "") if is("list") => Request::List,
        ("--all", "", "") if is("forget") => Request::ForgetAll,
        ("", "", _) => return Err(HELP),
        ("", _, "") if is("forget") => Request::Forget(word),
        ("", _, "") if is("near") => Request::Near(word, SHOWN),
        ("", _, "") if is("show") => Request::Show(Some(word)),
        #[cfg(feature = "teaching")]
        ("", _, "") if is("guess") => Request::Guess(word, SHOWN),
        #[cfg(feature = "teaching")]
        ("" | "--dry-run", ..) if is("listen") && (before.is_empty() || after.is_empty()) => {
            Request::Listen(unquoted(whole), !flag.is_empty(), SHOWN)
        }
        #[cfg(feature = "teaching")]
        ("--undo", ..) if is("teach") => Request::Teach(word, sentence, Correction::Undo),
        #[cfg(feature = "teaching")]
        ("--not", ..) if is("teach") => Request::Teach(word, sentence, Correction::Not),
        #[cfg(feature = "labels")]
        ("" | "--no-spelling", ..) if is("pick") => {
            let lesson = Some(sentence).filter(|text| !text.is_empty()).into_iter().collect();
            let question = crate::Question { threshold: None, spelling: flag.is_empty() };
            Request::Labels(crate::protocol::LabelRequest::Pick(word, lesson, question))
        }
        #[cfg(feature = "labels")]
        ("", ..) if is("match") => {
            Request::Labels(crate::protocol::LabelRequest::Match(unquoted(whole), None))
        }
        ("", _, "") => return Err(HELP),
        #[cfg(feature = "teaching")]
        ("", ..) if is("teach") => Request::Teach(word, sentence, Correction::Means),
        ("" | "--sentence", ..) if is("forget") => Request::ForgetSentence(word, sentence),
        ("", ..) if is("learn") => {
            let settings = Settings { neighbours: SHOWN, guesses: SHOWN, ..Settings::default() };
            Request::Learn(word.strip_suffix(':').unwrap_or(word), [sentence].into(), settings)
        }
        _ => return Err(if flag.is_empty() { HELP } else { NO_SUCH_FLAG }),
    })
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

/// Writes one answer. Line ends become CRLF.
pub(crate) struct Terminal<'s> {
    send: &'s mut dyn FnMut(&[u8]),
    /// The word that is being learned, if one was named.
    subject: &'s str,
    /// Whether a line of guesses has been begun.
    is_guessing: bool,
    /// Whether a word that was heard has been written, and its line not ended.
    is_named: bool,
    /// Whether a request's commands have been written, or why it has none.
    #[cfg_attr(not(feature = "labels"), expect(dead_code))]
    is_answered: bool,
}

impl<'s> Terminal<'s> {
    /// Ends the line that was typed.
    pub fn start(send: &'s mut dyn FnMut(&[u8]), subject: &'s str) -> Self {
        send(b"\r\n");
        Self { send, subject, is_guessing: false, is_named: false, is_answered: false }
    }

    pub fn show(&mut self, reply: &Reply<'_>) {
        let is_guess = matches!(reply, Reply::Guess(..));
        let was_named = TEACHING && take(&mut self.is_named);
        match (replace(&mut self.is_guessing, is_guess), is_guess) {
            (true, true) => self.write(", ", &[]),
            (false, true) => self.write("% may mean: ", &[Text(self.subject)]),
            (was_guessing, false) if was_guessing || was_named => self.write("\n", &[]),
            _ => {}
        }

        // A `%` that has no part is written as it is.
        match *reply {
            Reply::Done(_) => self.write("ok\n", &[]),
            Reply::Refused(_, message) => self.write("error: %\n", &[Text(message)]),
            Reply::Guess(word, share) => self.write("% %%", &[Text(word), Number(percent(share))]),
            Reply::Entry(Entry { word, method, sentences, confidence, .. }) => {
                let line = match confidence {
                    Some(_) => "% (by %, sentences: %, confidence: %/100)\n",
                    None => "% (by %, sentences: %)\n",
                };
                let confidence = Number(percent(confidence.unwrap_or_default()));
                self.write(line, &[Text(word), Text(method.name()), Number(sentences), confidence]);
            }
            Reply::History(history) => {
                let teaching = Teaching::from_stored(history.teaching);
                if TEACHING {
                    teaching.meaning().inspect(|meant| self.write("  means: %\n", &[Text(meant)]));
                    teaching.ruled_out().for_each(|wrong| self.write("  not: %\n", &[Text(wrong)]));
                }
                history.sentences.texts().for_each(|kept| self.write("  %\n", &[Text(kept.text)]));
            }
            Reply::Neighbour(word, similarity) => {
                let digit = |place: u32| Number(percent(similarity) / place % 10);
                let sign = Text(if similarity < 0.0 { "-" } else { " " });
                self.write(" %%.%%  %\n", &[sign, digit(100), digit(10), digit(1), Text(word)]);
            }
            Reply::Info(info) => {
                let space = [Number(info.words), Number(info.dimensions), Text(info.method.name())];
                self.write("space: % words, % dimensions\nmethod: %\n", &space);
                let [held, most] = [Number(info.learned.into()), Number(info.capacity.into())];
                self.write("lexicon: % of % words, %\n", &[held, most, Text(info.lexicon.into())]);
            }
            _ if !TEACHING => {}
            Reply::Heard(word, ..) => {
                self.is_named = true;
                self.write("%", &[Text(word)]);
            }
            Reply::Unlearned(word, cause) => {
                self.write("% was not learned: %\n", &[Text(word), Text(cause)]);
            }
            Reply::Dropped(word) => self.write("% was dropped to make room\n", &[Text(word)]),
            #[cfg(feature = "labels")]
            _ if self.subject.is_empty() => self.show_choice(reply),
            _ => {}
        }
    }

    #[cfg(feature = "labels")]
    fn show_choice(&mut self, reply: &Reply<'_>) {
        match *reply {
            Reply::Unknown(word) => self.write("unknown: %\n", &[Text(word)]),
            Reply::Command(label) => {
                self.is_answered = true;
                self.write("%\n", &[Text(label)]);
            }
            Reply::Slot(slot, value, _) => {
                self.write("  %=%\n", &[Text(slot), Text(value.unwrap_or("?"))]);
            }
            Reply::NoLabel(reason) if !replace(&mut self.is_answered, true) => {
                self.write("no label: %\n", &[Text(reason.name())]);
            }
            Reply::Chosen(label) if !self.is_answered => {
                self.write("%\n", &[Text(label.unwrap_or("no label"))]);
            }
            Reply::Label(label, share) => {
                self.write("  % %%\n", &[Text(label), Number(percent(share))]);
            }
            _ => {}
        }
    }

    pub fn write(&mut self, template: &str, parts: &[Part<'_>]) {
        text::fill(template, parts, &mut |c| match c {
            '\n' => (self.send)(b"\r\n"),
            _ => (self.send)(c.encode_utf8(&mut [0; 4]).as_bytes()),
        });
    }
}

fn percent(value: f32) -> u32 {
    (value.abs() * 100.0 + 0.5) as u32
}
