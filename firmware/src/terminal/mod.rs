//! Requests and replies as text, for someone with only a serial terminal.

mod parse;

pub(crate) use self::parse::parse;
use crate::protocol::{Entry, Reply, Request};
use crate::text::Part::{Number, Text};
use crate::text::{self, Part};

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
    /// Whether a word that was heard has been written, and its line not ended.
    #[cfg(feature = "teaching")]
    is_named: bool,
    /// Whether a request's commands have been written, or why it has none.
    #[cfg(feature = "labels")]
    is_answered: bool,
}

impl<'s> Terminal<'s> {
    /// Ends the line that was typed.
    pub fn start(send: &'s mut dyn FnMut(&[u8])) -> Self {
        send(b"\r\n");
        Self {
            send,
            subject: "",
            guessing: false,
            #[cfg(feature = "teaching")]
            is_named: false,
            #[cfg(feature = "labels")]
            is_answered: false,
        }
    }

    /// Notes what the coming replies answer.
    pub fn expect(&mut self, request: &Request<'s>) {
        if let Request::Learn(lesson, _) = request {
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
        #[cfg(feature = "teaching")]
        if core::mem::take(&mut self.is_named) && !self.guessing {
            self.advise("\n");
        }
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
            #[cfg(feature = "teaching")]
            Reply::Heard { word, .. } => {
                self.is_named = true;
                self.write("%", &[Text(word)]);
            }
            #[cfg(feature = "teaching")]
            Reply::Unlearned { word, message } => {
                self.write("% was not learned: %\n", &[Text(word), Text(message)]);
            }
            #[cfg(feature = "teaching")]
            Reply::Dropped(word) => self.write("% was dropped to make room\n", &[Text(word)]),
            #[cfg(feature = "labels")]
            Reply::Chosen(label) if !self.is_answered => {
                self.write("%\n", &[Text(label.unwrap_or("no label"))]);
            }
            #[cfg(feature = "labels")]
            Reply::Command(label) => {
                self.is_answered = true;
                self.write("%\n", &[Text(label)]);
            }
            #[cfg(feature = "labels")]
            Reply::Slot { slot, value, .. } => {
                self.write("  %=%\n", &[Text(slot), Text(value.unwrap_or("?"))]);
            }
            #[cfg(feature = "labels")]
            Reply::NoLabel(reason) if !core::mem::replace(&mut self.is_answered, true) => {
                self.write("no label: %\n", &[Text(reason.name())]);
            }
            #[cfg(feature = "labels")]
            Reply::Label { label, probability } => {
                self.write("  % %%\n", &[Text(label), Number(hundredths(probability))]);
            }
            #[cfg(feature = "labels")]
            Reply::Unknown(word) if self.subject.is_empty() => {
                self.write("unknown: %\n", &[Text(word)])
            }
            Reply::History(history) => {
                if crate::TEACHING {
                    let teaching = wug_core::Teaching::from_stored(history.teaching);
                    if let Some(meaning) = teaching.meaning() {
                        self.write("  means: %\n", &[Text(meaning)]);
                    }
                    teaching.ruled_out().for_each(|wrong| self.write("  not: %\n", &[Text(wrong)]));
                }
                for sentence in history.sentences.texts() {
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
