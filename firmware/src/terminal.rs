//! Requests and replies as text, for someone with only a serial terminal.

use crate::protocol::{Entry, Lesson, Reply, Request};
use crate::text::Part::{Number, Text};
use crate::text::{self, Part};

const NEIGHBOURS: u8 = 5;
const GUESSES: u8 = 5;

const HELP: &str = "learn WORD SENTENCE   the word itself or ___ marks its place\n\
                    near WORD\n\
                    list\n\
                    show WORD\n\
                    forget WORD [SENTENCE], or forget --all\n\
                    info\n\
                    Put a term of several words in double quotes.\n";

/// The request that a line makes, or what to tell the person who typed it.
pub(crate) fn parse(line: &[u8]) -> Result<Request<'_>, &'static str> {
    let line = str::from_utf8(line).map_err(|_| "error: set the terminal to UTF-8\n")?;
    let (command, rest) = first_word(line.strip_prefix('\u{FEFF}').unwrap_or(line));
    let is = |name: &str| command.eq_ignore_ascii_case(name);
    let (word, sentence) = first_word(rest);
    match (word, sentence) {
        ("", "") if command.is_empty() => Err(""),
        ("", "") if is("info") => Ok(Request::Info),
        ("", "") if is("list") => Ok(Request::List),
        ("", _) => Err(HELP),
        ("--all", "") if is("forget") => Ok(Request::ForgetAll),
        (_, "") if is("forget") => Ok(Request::Forget(word)),
        (_, "") if is("near") => Ok(Request::Near { word, neighbours: NEIGHBOURS }),
        (_, "") if is("show") => Ok(Request::Show(Some(word))),
        (_, "") => Err(HELP),
        _ if is("forget") => Ok(Request::ForgetSentence { word, sentence }),
        _ if is("learn") => {
            let lesson = Lesson {
                word: word.strip_suffix(':').unwrap_or(word),
                sentences: [sentence].into(),
                neighbours: NEIGHBOURS,
                ..Lesson::default()
            };
            Ok(Request::LearnAndGuess(lesson, GUESSES))
        }
        _ => Err(HELP),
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

fn hundredths(value: f32) -> u32 {
    (value.abs() * 100.0 + 0.5) as u32
}

/// Writes one answer. Line ends become CRLF.
pub(crate) struct Terminal<'s> {
    send: &'s mut dyn FnMut(&[u8]),
    /// The word that guesses are about.
    subject: &'s str,
    /// Whether a line of guesses has been begun.
    guessing: bool,
}

impl<'s> Terminal<'s> {
    /// Ends the line that was typed.
    pub fn start(send: &'s mut dyn FnMut(&[u8])) -> Self {
        send(b"\r\n");
        Self { send, subject: "", guessing: false }
    }

    /// Notes what the coming replies answer.
    pub fn expect(&mut self, request: &Request<'s>) {
        if let Request::LearnAndGuess(lesson, _) = request {
            self.subject = lesson.word;
        }
    }

    pub fn advise(&mut self, advice: &str) {
        self.write(advice, &[]);
    }

    pub fn prompt(mut self) {
        self.advise("> ");
    }

    pub fn show(&mut self, reply: &Reply<'_>) {
        let was_guessing = self.guessing;
        self.guessing = matches!(reply, Reply::Guess { .. });
        if was_guessing {
            self.advise(if self.guessing { ", " } else { "\n" });
        } else if self.guessing {
            self.write("% may mean: ", &[Text(self.subject)]);
        }

        match *reply {
            // The last `%` has no part, so it is written as it is.
            Reply::Guess { word, probability } => {
                self.write("% %%", &[Text(word), Number(hundredths(probability))]);
            }
            Reply::History(history) => {
                for sentence in history.sentences.iter().filter(|kept| !kept.text.is_empty()) {
                    self.write("  %\n", &[Text(sentence.text)]);
                }
            }
            Reply::Done { .. } => self.advise("ok\n"),
            Reply::Refused { message, .. } => self.write("error: %\n", &[Text(message)]),
            Reply::Entry(Entry { word, method, sentences, confidence, .. }) => {
                let line = match confidence {
                    Some(_) => "% (by %, sentences: %, confidence: %/100)\n",
                    None => "% (by %, sentences: %)\n",
                };
                let confidence = Number(hundredths(confidence.unwrap_or_default()));
                self.write(line, &[Text(word), Text(method.name()), Number(sentences), confidence]);
            }
            Reply::Neighbour { word, similarity } => {
                let digit = |place: u32| Number(hundredths(similarity) / place % 10);
                let sign = Text(if similarity < 0.0 { "-" } else { " " });
                self.write(" %%.%%  %\n", &[sign, digit(100), digit(10), digit(1), Text(word)]);
            }
            Reply::Info(info) => self.write(
                "space: % words, % dimensions\nmethod: %\nlexicon: % of % words, %\n",
                &[
                    Number(info.words),
                    Number(info.dimensions),
                    Text(info.method.name()),
                    Number(info.learned.into()),
                    Number(info.capacity.into()),
                    Text(info.lexicon.name()),
                ],
            ),
            _ => {}
        }
    }

    fn write(&mut self, template: &str, parts: &[Part<'_>]) {
        text::fill(template, parts, &mut |c| match c {
            '\n' => (self.send)(b"\r\n"),
            _ => (self.send)(c.encode_utf8(&mut [0; 4]).as_bytes()),
        });
    }
}
