//! The report's files: GitHub's Markdown, JSON, and one page that needs no other file and runs no script.

use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};
use pulldown_cmark::{Options, Parser, html::push_html};
use wug_runtime::{Error, Result, files, text::printable};

use super::document::{Block, Cell, Document, Figure, Row, Section, Verdict, digits};

/// Whom Markdown is written for. The page's has tags where Markdown lacks the means.
#[derive(Clone, Copy, PartialEq)]
enum Reader {
    GitHub,
    Page,
}

/// `text` with nothing left that Markdown would act on.
fn escaped(text: &str) -> String {
    let escape = |text: String, mark| text.replace(mark, &format!("\\{mark}"));
    let escaped = "\\`*_[]<>|&~$@".chars().fold(printable(text), escape);
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

fn prose(text: &str) -> String {
    // Two backticks in a row would open a longer span, and leave the next one's code as markup.
    let code = |it: &str| if it.is_empty() { it.into() } else { format!("`{}`", printable(it)) };
    text.split('`').zip([escaped, code].iter().cycle()).map(|(part, show)| show(part)).collect()
}

impl Reader {
    fn cell(self, cell: &Cell) -> String {
        match (cell, self) {
            (Cell::Empty, _) => "–".into(),
            (Cell::Text(text), _) => escaped(text),
            (Cell::Verdict(Verdict(name)), Self::GitHub) => format!("**{name}**"),
            (Cell::Verdict(Verdict(name)), Self::Page) => {
                format!("<span class=\"verdict {}\">{name}</span>", name.replace(' ', "-"))
            }
            (&Cell::Figure(Figure { value, interval, deviation, better, decimals }), _) => {
                let shown = |value| digits(value, decimals);
                let deviation = deviation.map_or(String::new(), |it| format!(" ± {}", shown(it)));
                let mark = better.map_or("", |better| if better { " ▲" } else { " ▼" });
                let range = interval.map(|ends| ends.map(shown).join(" to "));
                let range = range.map_or(String::new(), |range| match self {
                    Self::GitHub => format!(" ({range})"),
                    Self::Page => format!("<small>{range}</small>"),
                });
                shown(value) + &deviation + mark + &range
            }
        }
    }

    fn table(self, columns: &[String], rows: &[Row]) -> String {
        let is_figure = |at: usize| rows.iter().any(|it| matches!(it.cells[at], Cell::Figure(_)));
        let names = columns.iter().map(|name| escaped(name)).join(" | ");
        let rules = (0..columns.len()).map(|at| if is_figure(at) { "--:" } else { "---" });
        let rows = rows.iter().map(|row| {
            let stress = if row.published { "*" } else { "" };
            row.cells.iter().map(|cell| format!("{stress}{}{stress}", self.cell(cell))).join(" | ")
        });
        let lines = chain([names, rules.format(" | ").to_string()], rows);
        lines.map(|line| format!("| {line} |")).join("\n")
    }

    fn block(self, block: &Block) -> String {
        match block {
            Block::Heading { text } => format!("### {text}"),
            Block::Paragraph { text } => prose(text),
            Block::List { items } => items.iter().map(|it| format!("- {}", prose(it))).join("\n"),
            Block::Table { columns, rows, .. } => self.table(columns, rows),
            Block::Chart(it) if self == Self::Page => format!("<figure>{}</figure>", it.svg()),
            Block::Chart(chart) => format!("![{}]({}.svg)", chart.title, chart.id),
        }
    }

    fn markdown(self, Document { title, warnings, sections, .. }: &Document) -> String {
        let mut parts = vec![format!("# {title}")];
        if self == Self::Page {
            let link = |it: &Section| format!("<a href=\"#{}\">{}</a>", it.id, it.title);
            parts.push(format!("<nav>{}</nav>", sections.iter().map(link).join("\n")));
        }
        parts.extend(warnings.iter().map(|text| format!("> **Warning:** {}", prose(text))));
        for Section { id, title, blocks } in sections {
            parts.push(match self {
                Self::GitHub => format!("## {title}"),
                Self::Page => format!("<h2 id=\"{id}\">{title}</h2>"),
            });
            parts.extend(blocks.iter().map(|block| self.block(block)));
        }
        parts.join("\n\n") + "\n"
    }
}

fn page(document: &Document) -> String {
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n",
        document.title,
        include_str!("report.css")
    );
    push_html(&mut page, Parser::new_ext(&Reader::Page.markdown(document), Options::ENABLE_TABLES));
    page + "</body>\n</html>\n"
}

/// Writes the report's three forms and the pictures that the Markdown shows. Returns their paths.
pub(super) fn save(document: &Document, folder: &Path) -> Result<Vec<PathBuf>> {
    let write = |name: &str, text: String| {
        let path = folder.join(name);
        files::replace(&path, |file| file.write_all(text.as_bytes())).map(|()| path)
    };
    let mut written = vec![
        write("report.html", page(document))?,
        write("report.md", Reader::GitHub.markdown(document))?,
        write("report.json", serde_json::to_string(document).map_err(Error::request)?)?,
    ];
    for block in document.sections.iter().flat_map(|section| &section.blocks) {
        if let Block::Chart(chart) = block {
            written.push(write(&format!("{}.svg", chart.id), chart.svg())?);
        }
    }
    Ok(written)
}
