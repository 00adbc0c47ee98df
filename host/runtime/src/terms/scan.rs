//! Cuts text into words and phrases, keeping whole such terms as scikit-learn, os.path and c++.

use std::ops::Range;

use wug_core::text::words;

use super::vocabulary::phrase_hash;
use super::{Kind, Vocabulary, junk};

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{2011}'];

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
}

/// Several words that are one. It is [`Kind::New`] if it is only hyphens that join them.
pub(crate) struct Phrase {
    /// Indexes of words.
    pub words: Range<usize>,
    pub kind: Kind,
}

/// The words of a text, and the phrases among them, which are in order and do not overlap.
#[derive(Default)]
pub(crate) struct Scan {
    pub words: Vec<Word>,
    pub phrases: Vec<Phrase>,
    /// Indexes of the words that a phrase may start with.
    starts: Vec<usize>,
}

impl Scan {
    /// Takes in `text`, in place of any earlier one.
    pub fn read(&mut self, vocabulary: &Vocabulary<'_>, text: &str) {
        self.words.clear();
        self.phrases.clear();
        self.starts.clear();
        let mut cutter = Cutter { vocabulary, text, scan: self };
        for chunk in text.split_ascii_whitespace() {
            match plain_word(chunk) {
                Some(word) => cutter.take_word(word),
                None => cutter.cut_chunk(chunk),
            }
        }

        let listed = |&start: &usize| longest_phrase(vocabulary, text, &self.words, start);
        self.phrases.extend(self.starts.iter().filter_map(listed));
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
}

fn longest_phrase(
    vocabulary: &Vocabulary<'_>,
    text: &str,
    words: &[Word],
    start: usize,
) -> Option<Phrase> {
    let mut hash = words[start].hash;
    let mut longest = None;
    for index in start + 1..words.len() {
        if !matches!(text.get(words[index - 1].span.end..words[index].span.start), Some(" " | "-"))
        {
            break;
        }
        hash = phrase_hash(hash, words[index].hash);
        let listing = vocabulary.listing(hash);
        if listing.kind != Kind::New {
            longest = Some(Phrase { words: start..index + 1, kind: listing.kind });
        }
        if !listing.runs_on {
            break;
        }
    }
    longest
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

/// Where `part`, which is a slice of `whole`, lies in it.
fn span_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// Adds slices of `text` to `scan`.
struct Cutter<'a> {
    vocabulary: &'a Vocabulary<'a>,
    text: &'a str,
    scan: &'a mut Scan,
}

impl Cutter<'_> {
    fn take_word(&mut self, written: &str) {
        self.take(written, |vocabulary| vocabulary.unlisted(written));
    }

    /// Takes a word as what it is listed as, if it is.
    fn take(&mut self, written: &str, otherwise: impl FnOnce(&Vocabulary<'_>) -> Kind) {
        let (hash, listing) = self.vocabulary.look_up(written);
        let kind =
            if listing.kind == Kind::New { otherwise(self.vocabulary) } else { listing.kind };
        self.scan.starts.extend(listing.runs_on.then_some(self.scan.words.len()));
        self.scan.words.push(Word { span: span_in(self.text, written), kind, hash });
    }

    /// Whether `word` is a word or a term just as it is written, punctuation and all.
    fn is_listed(&self, word: &str) -> bool {
        self.vocabulary.look_up(word).1.kind != Kind::New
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
        if let Some(word) = abbreviation.into_iter().chain([bare]).find(|word| self.is_listed(word))
        {
            return self.take_word(word);
        }
        if let Some(junk) = junk::of_chunk(chunk).filter(|_| bare.contains(char::is_alphabetic)) {
            return self.take(bare, |_| Kind::Junk(junk));
        }

        // Three underscores or more are a blank, and join nothing.
        let joins = |gap: &str| {
            matches!(gap, "-" | "\u{2010}" | "\u{2011}" | "." | "_" | "__" | "::" | "'" | "’")
        };
        let mut atoms = words(chunk).map(|atom| span_in(chunk, atom)).peekable();
        while let Some(mut run) = atoms.next() {
            while let Some(next) = atoms.next_if(|next| joins(&chunk[run.end..next.start])) {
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
        if self.is_listed(run) || !run.contains(char::is_alphabetic) {
            self.take(run, |_| Kind::Number);
        } else if let Some(junk) = junk::of_run(run) {
            self.take(run, |_| Kind::Junk(junk));
        } else if let Some((before, after)) = self.seam(run) {
            self.cut_run(before);
            self.cut_run(after);
        } else if self.is_ordinary_compound(run) {
            let first = self.scan.words.len();
            run.split(HYPHENS).for_each(|part| self.cut_run(part));
            self.scan.phrases.push(Phrase { words: first..self.scan.words.len(), kind: Kind::New });
        } else {
            self.take_word(run);
        }
    }

    /// The two sides of an apostrophe, of an affix's hyphen, or of a full stop that lacks its space.
    fn seam<'t>(&self, run: &'t str) -> Option<(&'t str, &'t str)> {
        if let Some((start, end)) = run.rsplit_once(['\'', '’']) {
            let is_name = start.len() == 1 && end.len() > 2 && end.starts_with(char::is_uppercase);
            return (!is_name).then_some((start, end));
        }
        let lists =
            |list: &str, word: &str| list.split(' ').any(|one| one.eq_ignore_ascii_case(word));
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
