//! Cuts text into words and phrases, keeping whole such terms as scikit-learn, os.path and c++.

pub(crate) mod confidence;
mod junk;
mod sentences;
mod vocabulary;

use std::ops::Range;

use wug_core::text::words;

pub use self::junk::Reason;
pub(crate) use self::sentences::{mended, paragraphs, sentences};
use self::vocabulary::phrase_hash;
pub(crate) use self::vocabulary::{Kind, Vocabulary};

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{2011}'];

/// Three underscores or more are a blank, and join nothing.
const JOINTS: [&str; 9] = ["-", "\u{2010}", "\u{2011}", ".", "_", "__", "::", "'", "’"];

/// What makes an adjective of any word, and so is no part of a term.
const PREFIXES: &str = "anti non per post pre";
const SUFFIXES: &str = "associated aware based capable compatible compliant containing defined \
    dependent derived driven enabled free friendly independent induced like mediated only related \
    specific style";

pub(crate) struct Word {
    /// In bytes.
    pub span: Range<usize>,
    pub kind: Kind,
    /// Of its spelling.
    pub hash: u64,
    starts_phrase: bool,
}

/// Several words that are one. It is [`Kind::New`] if it is only hyphens that join them.
pub(crate) struct Phrase {
    /// Indexes of words.
    pub words: Range<usize>,
    pub kind: Kind,
}

/// The words of a text, and the phrases among them, which are in order and do not overlap.
pub(crate) struct Scan<'a> {
    pub words: Vec<Word>,
    pub phrases: Vec<Phrase>,
    vocabulary: &'a Vocabulary<'a>,
    /// The address of the text, of which every word is a slice.
    start: usize,
}

impl<'a> Scan<'a> {
    pub fn new(vocabulary: &'a Vocabulary<'a>) -> Self {
        Self { words: Vec::new(), phrases: Vec::new(), vocabulary, start: 0 }
    }

    /// Takes in `text`, in place of any earlier one.
    pub fn read(&mut self, text: &str) {
        self.words.clear();
        self.phrases.clear();
        self.start = text.as_ptr().addr();
        for chunk in text.split_ascii_whitespace() {
            match plain_word(chunk) {
                Some(word) => self.take(word, Kind::New),
                None => self.cut_chunk(chunk),
            }
        }
        // In a loop of their own, the look-ups wait for memory side by side.
        for word in &mut self.words {
            let listing = self.vocabulary.listing(word.hash);
            word.starts_phrase = listing.runs_on;
            word.kind = if listing.kind == Kind::New { word.kind } else { listing.kind };
        }
        for index in 0..self.words.len() {
            let word = &mut self.words[index];
            if word.kind == Kind::New {
                word.kind = self.vocabulary.unlisted(&text[word.span.clone()]);
            }
            if word.starts_phrase {
                self.phrases.extend(self.longest_phrase(text, index));
            }
        }
        // The first and longest stays, and of equals the one that is listed.
        self.phrases.sort_by_key(|phrase| {
            (phrase.words.start, usize::MAX - phrase.words.end, phrase.kind == Kind::New)
        });
        self.phrases.dedup_by(|later, earlier| later.words.start < earlier.words.end);
    }

    /// Where a run of words lies in the text.
    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }

    fn longest_phrase(&self, text: &str, start: usize) -> Option<Phrase> {
        let is_joined = |pair: &&[Word]| {
            matches!(text.get(pair[0].span.end..pair[1].span.start), Some(" " | "-"))
        };
        let mut hash = self.words[start].hash;
        let mut longest = None;
        for (pair, end) in self.words[start..].windows(2).take_while(is_joined).zip(start + 2..) {
            hash = phrase_hash(hash, pair[1].hash);
            let listing = self.vocabulary.listing(hash);
            if listing.kind != Kind::New {
                longest = Some(Phrase { words: start..end, kind: listing.kind });
            }
            if !listing.runs_on {
                break;
            }
        }
        longest
    }

    /// Takes a word, which is of this kind unless it is listed.
    fn take(&mut self, written: &str, kind: Kind) {
        let hash = self.vocabulary.hash(written);
        self.words.push(Word {
            span: span_from(self.start, written),
            kind,
            hash,
            starts_phrase: false,
        });
    }

    /// Cuts a stretch between spaces.
    fn cut_chunk(&mut self, chunk: &str) {
        let opened = chunk.trim_start_matches(['(', '[', '{', '"', '\'', '`', '*', '“', '‘', '«']);
        let bare = opened.trim_end_matches(|c| ".,;:!?\"'`*)]}…”’»".contains(c));
        if !bare.contains(char::is_alphanumeric) {
            return;
        }
        let abbreviation =
            opened.get(..bare.len() + 1).filter(|word| word.ends_with('.') && bare.contains('.'));
        let mut wholes = abbreviation.into_iter().chain([bare]);
        if let Some(word) = wholes.find(|word| self.vocabulary.lists(word)) {
            return self.take(word, Kind::New);
        }
        if let Some(junk) = junk::of_chunk(chunk).filter(|_| bare.contains(char::is_alphabetic)) {
            return self.take(bare, Kind::Junk(junk));
        }

        let mut atoms = words(chunk).map(|atom| span_from(chunk.as_ptr().addr(), atom)).peekable();
        while let Some(mut run) = atoms.next() {
            while let Some(next) =
                atoms.next_if(|next| JOINTS.contains(&&chunk[run.end..next.start]))
            {
                run.end = next.end;
            }
            let (before, after) = (&chunk[..run.start], &chunk[run.end..]);
            if before.ends_with("__") && after.starts_with("__") && !after.starts_with("___") {
                run = run.start - 2..run.end + 2;
            } else if after.starts_with("++") {
                run.end += 2;
            } else if after.starts_with('#') && run.len() == 1 {
                run.end += 1;
            }
            self.cut_run(&chunk[run]);
        }
    }

    /// Cuts letters and digits that are joined into one run.
    fn cut_run(&mut self, run: &str) {
        if !run.contains(char::is_alphabetic) || self.vocabulary.lists(run) {
            self.take(run, Kind::Number);
        } else if let Some(junk) = junk::of_run(run) {
            self.take(run, Kind::Junk(junk));
        } else if let Some((before, after)) = self.seam(run) {
            self.cut_run(before);
            self.cut_run(after);
        } else if self.is_ordinary_compound(run) {
            let first = self.words.len();
            run.split(HYPHENS).for_each(|part| self.cut_run(part));
            self.phrases.push(Phrase { words: first..self.words.len(), kind: Kind::New });
        } else {
            self.take(run, Kind::New);
        }
    }

    /// The two sides of an apostrophe, of an affix's hyphen, or of a full stop that lacks its space.
    fn seam<'t>(&self, run: &'t str) -> Option<(&'t str, &'t str)> {
        if let Some((start, end)) = run.rsplit_once(['\'', '’']) {
            let is_name = start.len() == 1 && end.len() > 2 && end.starts_with(char::is_uppercase);
            return (!is_name).then_some((start, end));
        }
        let lists = |list: &str, word| list.split(' ').any(|one| one.eq_ignore_ascii_case(word));
        let prefix = run.split_once(HYPHENS).filter(|(prefix, _)| lists(PREFIXES, prefix));
        let suffix = run.rsplit_once(HYPHENS).filter(|(_, suffix)| lists(SUFFIXES, suffix));
        let two_sentences = run.split_once('.').filter(|(last, first)| {
            last.starts_with(char::is_lowercase)
                && first.starts_with(char::is_uppercase)
                && crate::text::is_stop_word(first)
                && self.vocabulary.knows(first)
        });
        prefix.or(suffix).or(two_sentences)
    }

    /// "Well-known" and "32-bit" are, but not "scikit-learn", or a name with a number such as "utf-8".
    fn is_ordinary_compound(&self, run: &str) -> bool {
        let Some((start, last)) = run.rsplit_once(HYPHENS) else { return false };
        let is_number = |part: &str| !part.contains(char::is_alphabetic);
        let is_numbered = is_number(last) && last.len() < 4 && !start.contains(HYPHENS);
        !is_numbered
            && run.split(HYPHENS).all(|part| is_number(part) || self.vocabulary.knows(part))
    }
}

/// Most of any text: a few letters, and perhaps a comma.
fn plain_word(chunk: &str) -> Option<&str> {
    let word = chunk.strip_suffix(',').unwrap_or(chunk);
    let bytes = word.as_bytes();
    let is_plain = (2..16).contains(&bytes.len())
        && bytes.iter().all(u8::is_ascii_alphabetic)
        && bytes[0] != bytes[1]
        && (bytes.len() < 8 || !bytes.iter().all(u8::is_ascii_hexdigit));
    is_plain.then_some(word)
}

/// Where `part` lies in the text that starts at this address.
fn span_from(address: usize, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - address;
    start..start + part.len()
}
