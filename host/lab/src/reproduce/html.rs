//! The report as one page that needs no other file and runs no script.

use wug_runtime::text;

use super::document::{Block, Cell, Document, Row, Section, Table, prose};

const STYLE: &str = include_str!("report.css");

/// `text` as the content of an HTML or SVG element.
pub(super) fn escaped(text: &str) -> String {
    text::printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn line(text: &str) -> String {
    prose(text, escaped, |code| format!("<code>{}</code>", escaped(code)))
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Empty => "–".into(),
        Cell::Text(text) => escaped(text),
        Cell::Verdict(verdict) => {
            let name = <&str>::from(*verdict);
            format!("<span class=\"verdict {}\">{name}</span>", name.replace(' ', "-"))
        }
        Cell::Figure(figure) => {
            let interval =
                figure.interval_text().map(|interval| format!("<small>{interval}</small>"));
            figure.main_text() + &interval.unwrap_or_default()
        }
    }
}

fn table(table: &Table) -> String {
    let class = |column| if table.is_numeric(column) { " class=\"figure\"" } else { "" };
    let name =
        |(column, name): (usize, &String)| format!("<th{}>{}</th>", class(column), escaped(name));
    let row = |row: &Row| {
        let cells = row.cells.iter().enumerate();
        let cells =
            cells.map(|(column, shown)| format!("<td{}>{}</td>", class(column), cell(shown)));
        let published = if row.published { " class=\"published\"" } else { "" };
        format!("<tr{published}>{}</tr>\n", cells.collect::<String>())
    };
    format!(
        "<div class=\"wide\"><table id=\"{}\">\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>",
        table.id,
        table.columns.iter().enumerate().map(name).collect::<String>(),
        table.rows.iter().map(row).collect::<String>()
    )
}

fn block(block: &Block) -> String {
    let html = match block {
        Block::Heading { text } => format!("<h3>{}</h3>", escaped(text)),
        Block::Paragraph { text } => format!("<p>{}</p>", line(text)),
        Block::List { items } => {
            let items = items.iter().map(|item| format!("<li>{}</li>", line(item)));
            format!("<ul>{}</ul>", items.collect::<String>())
        }
        Block::Table(shown) => table(shown),
        Block::Chart(chart) => format!("<figure>{}</figure>", chart.svg()),
    };
    html + "\n"
}

pub(super) fn page(document: &Document) -> String {
    let Document { title, warnings, sections, .. } = document;
    let link = |Section { id, title, .. }: &Section| format!("<a href=\"#{id}\">{title}</a>\n");
    let warning = |text: &String| format!("<p class=\"warning\">Warning: {}</p>\n", line(text));
    let section = |Section { id, title, blocks }: &Section| {
        let blocks: String = blocks.iter().map(block).collect();
        format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{blocks}</section>\n")
    };
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n\
         <body>\n<h1>{title}</h1>\n<nav>\n{}</nav>\n{}{}</body>\n</html>\n",
        sections.iter().map(link).collect::<String>(),
        warnings.iter().map(warning).collect::<String>(),
        sections.iter().map(section).collect::<String>()
    )
}
