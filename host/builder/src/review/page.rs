//! The report: one page, whose script builds each word's entry from data as plain text.

use std::io::{self, Write};

use super::words::Word;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(super) fn write(file: &mut dyn Write, words: &[Word], lexicon: &str) -> io::Result<()> {
    let data = format!("[{},{}]", serde_json::to_string(lexicon)?, serde_json::to_string(words)?);
    // With no "<" in it, no text can end the element or open a comment.
    let data = data.replace('<', "\\u003c");
    write!(file, "{}", PAGE.replace("/* style */", STYLE))?;
    writeln!(file, "<script type=\"application/json\" id=\"data\">{data}</script>")?;
    writeln!(file, "<script>\n{SCRIPT}</script>")
}
