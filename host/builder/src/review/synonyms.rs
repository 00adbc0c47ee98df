//! Solr's format of synonyms: `a, b => a, b, c` replaces `a` or `b` with all three.

use std::io::{self, Write};

use wug_runtime::Guess;

use super::words::Word;

/// From this confidence on, over nine first guesses in ten are right.
pub(super) const CONFIDENCE: f32 = 0.9;

/// A guess with under this share of the first one's probability is only an also-ran.
const LEAST_SHARE: f32 = 0.25;

const HEADING: &str = "# Each learned word, then what it was taught or is very likely to mean.";

/// Lucene's English stop words, which Solr, Elasticsearch and OpenSearch use too.
const STOP_WORDS: &str = "a an and are as at be but by for if in into is it no not of on or such \
    that the their then there these they this to was will with";

pub(super) fn write(file: &mut dyn Write, words: &[Word]) -> io::Result<()> {
    writeln!(file, "{HEADING}")?;
    words.iter().filter_map(rule).try_for_each(|rule| writeln!(file, "{rule}"))
}

/// A rule runs one way, so that two words that share a guess never become each other's synonyms.
/// Its right side repeats its left, or the word itself would no longer be found.
pub(super) fn rule(word: &Word) -> Option<String> {
    let own = [&word.word].into_iter().chain(&word.forms);
    let own: Vec<_> = own.filter_map(|form| term(form)).collect();
    let others = meanings(word).into_iter().filter_map(term).filter(|other| !own.contains(other));
    let others: Vec<_> = others.collect();
    if own.is_empty() || others.is_empty() {
        return None;
    }
    let own = own.join(", ");
    Some(format!("{own} => {own}, {}", others.join(", ")))
}

fn meanings(word: &Word) -> Vec<&str> {
    match (&word.meaning, word.guesses.first()) {
        (Some(meaning), _) => vec![meaning],
        (None, Some(first)) => {
            let is_likely = |one: &&Guess| one.probability >= LEAST_SHARE * first.probability;
            word.guesses.iter().filter(is_likely).map(|guess| guess.word.as_str()).collect()
        }
        (None, None) => word.neighbours.iter().map(String::as_str).collect(),
    }
}

/// A term as the format spells it. Lucene refuses the whole file if its analyser leaves nothing of
/// a term, or a gap in one, as the usual ones do at a stop word. So "bill of lading" is written as
/// they leave it, and a term that would become another, as "vitamin a" would, is left out.
fn term(word: &str) -> Option<String> {
    let is_stop_word =
        |part: &str| STOP_WORDS.split(' ').any(|stop| stop.eq_ignore_ascii_case(part));
    let parts = word.split(|c: char| !c.is_alphanumeric() && !"_'’".contains(c));
    let parts: Vec<&str> = parts.filter(|part| part.contains(char::is_alphanumeric)).collect();
    if is_stop_word(parts.first()?) || is_stop_word(parts.last()?) {
        return None;
    }
    let content: Vec<&str> = parts.iter().copied().filter(|part| !is_stop_word(part)).collect();
    let term = if content == parts { word.into() } else { content.join(" ") };
    let mut escaped = String::new();
    for c in term.chars() {
        escaped.extend(['\\', ',', '=', '#'].contains(&c).then_some('\\'));
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    Some(escaped)
}
