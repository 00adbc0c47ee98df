//! Requests and replies as text, for someone with only a serial terminal.

use core::fmt::{self, Write};

use crate::protocol::{Lesson, Reply, Request};

const NEIGHBOURS: u8 = 5;

const HELP: &str = "learn WORD SENTENCE   the word itself or ___ marks its place\n\
                    near WORD\n\
                    list\n\
                    forget WORD, or forget --all\n\
                    info\n";

/// The request that a line makes, or what to tell the person who typed it.
pub(crate) fn parse(line: &[u8]) -> Result<Request<'_>, &'static str> {
    let line = str::from_utf8(line).map_err(|_| "error: set the terminal to UTF-8\n")?;
    let (command, rest) = first_word(line.trim_start_matches('\u{FEFF}'));
    let is = |name: &str| command.eq_ignore_ascii_case(name);
    match rest {
        "" if command.is_empty() => Err(""),
        "" if is("info") => Ok(Request::Info),
        "" if is("list") => Ok(Request::List),
        "" => Err(HELP),
        "--all" if is("forget") => Ok(Request::ForgetAll),
        _ if is("forget") => Ok(Request::Forget(unquoted(rest))),
        _ if is("near") => Ok(Request::Near { word: unquoted(rest), neighbours: NEIGHBOURS }),
        _ if is("learn") => match first_word(rest) {
            (_, "") => Err(HELP),
            (word, sentence) => Ok(Request::Learn(Lesson {
                word: word.trim_end_matches(':'),
                sentences: [sentence].into(),
                neighbours: NEIGHBOURS,
                ..Lesson::default()
            })),
        },
        _ => Err(HELP),
    }
}

/// Splits off the first word, or a term in double quotes.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let quoted = text.strip_prefix('"').and_then(|text| text.split_once('"'));
    let (word, rest) = quoted.or(text.split_once(char::is_whitespace)).unwrap_or((text, ""));
    (word, rest.trim())
}

fn unquoted(term: &str) -> &str {
    term.trim_matches('"')
}

/// Writes one answer. Line ends become CRLF.
pub(crate) struct Terminal<'s> {
    send: &'s mut dyn FnMut(&[u8]),
}

impl<'s> Terminal<'s> {
    /// Ends the line that was typed.
    pub fn start(send: &'s mut dyn FnMut(&[u8])) -> Self {
        send(b"\r\n");
        Self { send }
    }

    pub fn advise(&mut self, advice: &str) {
        // Sending cannot fail.
        let _ = self.write_str(advice);
    }

    pub fn prompt(mut self) {
        self.advise("> ");
    }

    pub fn show(&mut self, reply: &Reply<'_>) {
        let _ = match reply {
            Reply::Done { .. } => writeln!(self, "ok"),
            Reply::Refused { message, .. } => writeln!(self, "error: {message}"),
            Reply::Entry(entry) => {
                let (word, method) = (Printable(entry.word), entry.method.name());
                writeln!(self, "{word} (by {method}, sentences: {})", entry.sentences)
            }
            Reply::Neighbour { word, similarity } => {
                // Formatting a float would cost a chip ten kilobytes.
                let sign = if *similarity < 0.0 { "-" } else { " " };
                let thousandths = (similarity.abs() * 1000.0 + 0.5) as u32;
                let (whole, part) = (thousandths / 1000, thousandths % 1000);
                writeln!(self, " {sign}{whole}.{part:03}  {}", Printable(word))
            }
            Reply::Info(info) => writeln!(
                self,
                "space: {} words, {} dimensions, {} bytes\nmethod: {}\nlexicon: {} of {} words, {}",
                info.words,
                info.dimensions,
                info.bytes,
                info.method.name(),
                info.learned,
                info.capacity,
                info.lexicon.name(),
            ),
            _ => Ok(()),
        };
    }
}

impl Write for Terminal<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            if byte == b'\n' { (self.send)(b"\r\n") } else { (self.send)(&[byte]) }
        }
        Ok(())
    }
}

/// A word with its control characters replaced, since an imported space may hold any.
struct Printable<'w>(&'w str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| f.write_char(if c.is_control() { '?' } else { c }))
    }
}
