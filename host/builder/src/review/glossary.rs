//! The glossary: CSV as in RFC 4180, whose text a spreadsheet never runs as a formula.

use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};
use wug_runtime::text;

use super::words::Word;

const HEADER: &str = "word,forms,sentences,confidence,meaning,guesses,neighbours,example,file,note";

/// What a formula may start with. Some spreadsheets take the full-width signs too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) fn write(file: &mut dyn Write, words: &[Word]) -> io::Result<()> {
    let rows: Vec<_> = words.iter().map(row).collect();
    // Excel reads UTF-8 only after this mark, which scripts would rather do without.
    if !rows.iter().flatten().all(|cell| cell.is_ascii()) {
        file.write_all("\u{FEFF}".as_bytes())?;
    }
    write!(file, "{HEADER}\r\n")?;
    let mut table = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .terminator(Terminator::CRLF)
        .from_writer(file);
    rows.iter().try_for_each(|row| table.write_record(row))?;
    table.flush()
}

fn row(word: &Word) -> [String; 10] {
    let guesses: Vec<&str> = word.guesses.iter().map(|guess| guess.word.as_str()).collect();
    let example = word.sentences.first();
    [
        inert(&word.word),
        inert(&word.forms.join(", ")),
        word.count.to_string(),
        word.confidence.map(|confidence| format!("{confidence:.2}")).unwrap_or_default(),
        inert(word.meaning.as_deref().unwrap_or_default()),
        inert(&guesses.join(", ")),
        inert(&word.neighbours.join(", ")),
        inert(example.map_or("", |example| example.text.as_str())),
        inert(example.and_then(|example| example.file.as_deref()).unwrap_or_default()),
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
