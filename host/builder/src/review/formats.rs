//! The report, the glossary and the synonyms, in each of which users' text stays text.

use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};
use wug_runtime::text;

use super::Word;

// How each file can be told from any other.
pub(super) const TITLE: &str = "<title>Learned words</title>";
pub(super) const COLUMNS: &str = "word,forms,sentences,confidence,";
pub(super) const HEADING: &str = "# Each learned word, ";

/// What a formula may start with. Some spreadsheets take the full-width signs too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// A guess with under this share of the first one's probability is only an also-ran.
const LEAST_SHARE: f32 = 0.25;

/// Lucene's English stop words, which Solr, Elasticsearch and OpenSearch use too.
const STOP_WORDS: &str = "a an and are as at be but by for if in into is it no not of on or such \
    that the their then there these they this to was will with";

/// One page, whose script builds each word's entry from data.
pub(super) fn report(file: &mut dyn Write, words: &[Word], lexicon: &str) -> io::Result<()> {
    // With no "<" in it, no text can end the element or open a comment.
    let data = serde_json::to_string(&(lexicon, words))?.replace('<', "\\u003c");
    write!(file, "{}", include_str!("page.html").replace("/* style */", include_str!("page.css")))?;
    writeln!(file, "<script type=\"application/json\" id=\"data\">{data}</script>")?;
    writeln!(file, "<script>\n{}</script>", include_str!("page.js"))
}

/// CSV as in RFC 4180.
pub(super) fn glossary(file: &mut dyn Write, words: &[Word]) -> io::Result<()> {
    let rows: Vec<_> = words.iter().map(row).collect();
    // Excel reads UTF-8 only after this mark, which scripts would rather do without.
    if !rows.iter().flatten().all(|cell| cell.is_ascii()) {
        file.write_all("\u{FEFF}".as_bytes())?;
    }
    write!(file, "{COLUMNS}meaning,guesses,neighbours,example,file,note\r\n")?;
    let mut table = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .terminator(Terminator::CRLF)
        .from_writer(file);
    rows.iter().try_for_each(|row| table.write_record(row))?;
    table.flush()
}

fn row(word: &Word) -> [String; 10] {
    let guesses: Vec<&str> = word.guesses.iter().map(|guess| guess.word.as_str()).collect();
    let (example, file) = word.sentences.first().cloned().unwrap_or_default();
    [
        inert(&word.word),
        inert(&word.forms.join(", ")),
        word.count.to_string(),
        word.confidence.map(|confidence| format!("{confidence:.2}")).unwrap_or_default(),
        inert(word.meaning.as_deref().unwrap_or_default()),
        inert(&guesses.join(", ")),
        inert(&word.neighbours.join(", ")),
        inert(&example),
        inert(&file.unwrap_or_default()),
        if word.lacks_equivalent { "no everyday equivalent found".into() } else { String::new() },
    ]
}

/// Text with an apostrophe before what could start a formula. Where the decimal sign is a comma, a
/// spreadsheet starts a cell after each semicolon, so those count too.
fn inert(cell: &str) -> String {
    let guarded = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        format!("{}{part}", if start.starts_with(FORMULA_SIGNS) { "'" } else { "" })
    };
    let line = cell.split_whitespace().collect::<Vec<_>>().join(" ");
    text::printable(&line).split(';').map(guarded).collect::<Vec<_>>().join(";")
}

/// Solr's format, in which `a, b => a, b, c` replaces `a` or `b` with all three.
pub(super) fn synonyms(file: &mut dyn Write, words: &[Word]) -> io::Result<()> {
    writeln!(file, "{HEADING}then what it was taught or is very likely to mean.")?;
    words.iter().filter_map(rule).try_for_each(|rule| writeln!(file, "{rule}"))
}

/// A rule runs one way, so that two words that share a guess never become each other's synonyms.
/// Its right side repeats its left, or the word itself would no longer be found.
pub(super) fn rule(word: &Word) -> Option<String> {
    let meanings: Vec<&String> = match (&word.meaning, word.guesses.first()) {
        (Some(meaning), _) => vec![meaning],
        (None, Some(first)) => {
            let least = LEAST_SHARE * first.probability;
            word.guesses
                .iter()
                .filter(|one| one.probability >= least)
                .map(|one| &one.word)
                .collect()
        }
        (None, None) => word.neighbours.iter().collect(),
    };
    let own =
        Vec::from_iter([&word.word].into_iter().chain(&word.forms).filter_map(|one| term(one)));
    let others = meanings.into_iter().filter_map(|one| term(one)).filter(|one| !own.contains(one));
    let (own, others) = (own.join(", "), Vec::from_iter(others).join(", "));
    (!own.is_empty() && !others.is_empty()).then(|| format!("{own} => {own}, {others}"))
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
