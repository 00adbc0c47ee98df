//! The report: one page, whose script builds each word's entry from data as plain text.

use std::io::{self, Write};

use super::words::Word;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(super) fn write(file: &mut dyn Write, words: &[Word]) -> io::Result<()> {
    write!(file, "{}", PAGE.replace("/* style */", STYLE))?;
    write!(file, "<script type=\"application/json\" id=\"data\">[")?;
    for (index, word) in words.iter().enumerate() {
        // With no "<" in it, no text can end the element or open a comment.
        let json = serde_json::to_string(word)?.replace('<', "\\u003c");
        writeln!(file, "{}{json}", if index == 0 { "" } else { "," })?;
    }
    writeln!(file, "]</script>\n<script>\n{SCRIPT}</script>")
}
