//! Cuts text into words, keeping whole such terms as scikit-learn, snake_case, os.path and c++.

use wug_core::text::words;

use super::junk::{self, Junk};
use super::span_in;

const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{2011}'];
const APOSTROPHES: [char; 2] = ['\'', '’'];

/// What makes an adjective of any word, and so is no part of a term.
const PREFIXES: &[&str] = &["anti", "non", "per", "post", "pre"];
const SUFFIXES: &[&str] = &[
    "associated",
    "aware",
    "based",
    "capable",
    "compatible",
    "compliant",
    "containing",
    "defined",
    "dependent",
    "derived",
    "driven",
    "enabled",
    "free",
    "friendly",
    "independent",
    "induced",
    "like",
    "mediated",
    "only",
    "related",
    "specific",
    "style",
];

/// A slice of the text.
#[derive(Clone, Copy)]
pub(super) enum Piece<'t> {
    Word(&'t str),
    Number(&'t str),
    Junk(&'t str, Junk),
    /// Ordinary words with hyphens between them. It follows the pieces that it is made of.
    Compound(&'t str),
}

pub(super) trait Cutter<'t> {
    /// Whether `word` is a word or a term just as it is written, punctuation and all.
    fn holds(&self, word: &str) -> bool;

    /// Whether `word` is one of the space's own.
    fn knows(&self, word: &str) -> bool;

    fn take(&mut self, piece: Piece<'t>);
}

/// Hands `cutter` the pieces of `text` in order.
pub(super) fn cut<'t>(text: &'t str, cutter: &mut impl Cutter<'t>) {
    for chunk in text.split_ascii_whitespace() {
        match plain_word(chunk) {
            Some(word) => cutter.take(Piece::Word(word)),
            None => cut_chunk(chunk, cutter),
        }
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

fn cut_chunk<'t>(chunk: &'t str, cutter: &mut impl Cutter<'t>) {
    let opened = chunk.trim_start_matches(['(', '[', '{', '"', '\'', '`', '*', '“', '‘', '«']);
    let bare = opened.trim_end_matches(|c| ".,;:!?\"'`*)]}…”’»".contains(c));
    if !bare.contains(char::is_alphanumeric) {
        return;
    }
    let abbreviation =
        opened.get(..bare.len() + 1).filter(|word| word.ends_with('.') && bare.contains('.'));
    if let Some(word) = abbreviation.into_iter().chain([bare]).find(|word| cutter.holds(word)) {
        return cutter.take(Piece::Word(word));
    }
    if let Some(junk) = junk::of_chunk(chunk).filter(|_| bare.contains(char::is_alphabetic)) {
        return cutter.take(Piece::Junk(bare, junk));
    }

    let mut atoms = words(chunk).map(|atom| span_in(chunk, atom)).peekable();
    while let Some(mut run) = atoms.next() {
        while let Some(next) = atoms.next_if(|next| joins(&chunk[run.end..next.start])) {
            run.end = next.end;
        }
        let (before, after) = (&chunk[..run.start], &chunk[run.end..]);
        if before.ends_with("__") && after.starts_with("__") && !after.starts_with("___") {
            run = run.start - 2..run.end + 2;
        } else if let Some(sign) = ["++", "#"].into_iter().find(|sign| after.starts_with(sign))
            && (sign != "#" || run.len() == 1)
        {
            run.end += sign.len();
        }
        cut_run(&chunk[run], cutter);
    }
}

/// Three underscores or more are a blank.
fn joins(gap: &str) -> bool {
    matches!(gap, "-" | "\u{2010}" | "\u{2011}" | "." | "_" | "__" | "::" | "'" | "’")
}

fn cut_run<'t>(run: &'t str, cutter: &mut impl Cutter<'t>) {
    if cutter.holds(run) {
        return cutter.take(Piece::Word(run));
    }
    if !run.contains(char::is_alphabetic) {
        return cutter.take(Piece::Number(run));
    }
    if let Some(junk) = junk::of_run(run) {
        return cutter.take(Piece::Junk(run, junk));
    }

    if let Some(parts) = seam(run, cutter) {
        parts.into_iter().for_each(|part| cut_run(part, cutter));
    } else if is_ordinary_compound(run, cutter) {
        run.split(HYPHENS).for_each(|part| cut_run(part, cutter));
        cutter.take(Piece::Compound(run));
    } else {
        cutter.take(Piece::Word(run));
    }
}

/// The two sides of an apostrophe, of an affix's hyphen, or of a full stop that lacks its space.
fn seam<'t>(run: &'t str, cutter: &impl Cutter<'t>) -> Option<[&'t str; 2]> {
    if let Some((before, after)) = run.rsplit_once(APOSTROPHES) {
        let is_name = before.len() == 1 && after.len() > 2 && after.starts_with(char::is_uppercase);
        return (!is_name).then_some([before, after]);
    }
    let prefix =
        run.split_once(HYPHENS).filter(|(prefix, _)| PREFIXES.contains(&&*prefix.to_lowercase()));
    let suffix = run.rsplit_once(HYPHENS).filter(|(_, suffix)| SUFFIXES.contains(suffix));
    let two_sentences = run.split_once('.').filter(|(last, first)| {
        last.starts_with(char::is_lowercase)
            && first.starts_with(char::is_uppercase)
            && crate::text::is_stop_word(first)
            && cutter.knows(first)
    });
    prefix.or(suffix).or(two_sentences).map(Into::into)
}

/// "Well-known" and "32-bit" are, but not "scikit-learn", or a name with a number such as "utf-8".
fn is_ordinary_compound<'t>(run: &'t str, cutter: &impl Cutter<'t>) -> bool {
    let Some((start, last)) = run.rsplit_once(HYPHENS) else { return false };
    let is_number = |part: &str| !part.contains(char::is_alphabetic);
    let is_numbered = is_number(last) && last.len() < 4 && !start.contains(HYPHENS);
    !is_numbered && run.split(HYPHENS).all(|part| is_number(part) || cutter.knows(part))
}
