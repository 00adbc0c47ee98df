//! Solr's format of synonyms: `a, b => a, b, c` replaces `a` or `b` with all three.

use std::io::{self, Write};

use wug_runtime::text;

use super::words::Word;

/// A guess with under this share of the first one's probability is only an also-ran.
const LEAST_SHARE: f32 = 0.25;

const HEADING: &str = "# Each learned word, then the words that it may mean. Most are guesses, and a guess \
                       may be\n# only of the same kind: read them before use.";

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
            let likely = word.guesses.iter().filter(|one| one.score >= LEAST_SHARE * first.score);
            likely.map(|guess| guess.word.as_str()).collect()
        }
        (None, None) => word.neighbours.iter().map(|near| near.word.as_str()).collect(),
    }
}

/// A term as the format spells it. The whole file is refused if an analyser reduces any term to
/// nothing, as the usual ones do with stop words and punctuation, so those are left out.
fn term(word: &str) -> Option<String> {
    let parts: Vec<_> = word.split(|c: char| c.is_whitespace() || c.is_control()).collect();
    if parts.iter().all(|part| text::is_stop_word(part) || !part.contains(char::is_alphanumeric)) {
        return None;
    }
    let mut escaped = String::new();
    for c in parts.join(" ").chars() {
        escaped.extend(['\\', ',', '=', '#'].contains(&c).then_some('\\'));
        escaped.push(c);
    }
    Some(escaped)
}
