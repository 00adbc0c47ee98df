//! The report as GitHub's Markdown.

use wug_runtime::text;

use super::document::{Block, Cell, Document, Row, Table, prose};

/// `text` with nothing left that Markdown would act on.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text::printable(text).chars() {
        escaped.extend("\\`*_[]<>|&~$@".contains(character).then_some('\\'));
        escaped.push(character);
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

fn line(text: &str) -> String {
    prose(text, escaped, |code| format!("`{}`", text::printable(code)))
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Empty => "–".into(),
        Cell::Text(text) => escaped(text),
        Cell::Verdict(verdict) => format!("**{}**", <&str>::from(*verdict)),
        Cell::Figure(figure) => {
            let interval = figure.interval_text().map(|interval| format!(" ({interval})"));
            figure.main_text() + &interval.unwrap_or_default()
        }
    }
}

fn table(table: &Table) -> String {
    let row = |row: &Row| {
        let stress = if row.published { "*" } else { "" };
        row.cells.iter().map(|shown| format!("{stress}{}{stress}", cell(shown))).collect()
    };
    let names = table.columns.iter().map(|name| escaped(name)).collect();
    let rule = |column| if table.is_numeric(column) { "--:" } else { "---" }.to_owned();
    let rules = (0..table.columns.len()).map(rule).collect();
    let lines = [names, rules].into_iter().chain(table.rows.iter().map(row));
    lines
        .map(|cells: Vec<String>| format!("| {} |", cells.join(" | ")))
        .collect::<Vec<_>>()
        .join("\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading { text } => format!("### {text}"),
        Block::Paragraph { text } => line(text),
        Block::List { items } => {
            items.iter().map(|item| format!("- {}", line(item))).collect::<Vec<_>>().join("\n")
        }
        Block::Table(shown) => table(shown),
        Block::Chart(chart) => format!("![{}]({})", chart.title, chart.file_name()),
    }
}

pub(super) fn page(document: &Document) -> String {
    let mut parts = vec![format!("# {}", document.title)];
    parts.extend(document.warnings.iter().map(|text| format!("> **Warning:** {}", line(text))));
    for section in &document.sections {
        parts.push(format!("## {}", section.title));
        parts.extend(section.blocks.iter().map(block));
    }
    parts.join("\n\n") + "\n"
}
