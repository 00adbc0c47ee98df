//! XML of any schema. An element that has text beside it lies within a paragraph.

use std::io::BufReader;

use html5gum::{Token, Tokenizer};
use quick_xml::Reader;
use quick_xml::events::Event;

use super::html;
use crate::fault::Fault;
use crate::input::Input;
use crate::prose::Prose;

const NOT_PROSE: [&str; 9] =
    ["math", "pre", "preformat", "programlisting", "screen", "script", "style", "svg", "tex-math"];

pub(super) fn convert(input: Input, prose: &mut Prose<'_>) -> Result<(), Fault> {
    let meter = input.meter.clone();
    let mut reader = Reader::from_reader(BufReader::new(input));
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().allow_unmatched_ends = true;
    reader.config_mut().check_end_names = false;

    let mut buffer = Vec::new();
    let mut text = String::new();
    let mut depth = 0;
    // The least depth at which the paragraph has text, and that of the element being left out.
    let mut text_depth = i64::MAX;
    let mut skipped = None;
    loop {
        buffer.clear();
        let event = match reader.read_event_into(&mut buffer) {
            Ok(event) => event,
            Err(cause) => return Err(Fault::new(format!("this cannot be read as XML: {cause}"))),
        };
        match &event {
            Event::Text(part) => text += part,
            Event::CData(part) => text += part,
            Event::GeneralRef(name) => text += &entity(name),
            _ => {
                if skipped.is_none() && !text.trim().is_empty() {
                    text_depth = text_depth.min(depth);
                }
                // Feeds carry HTML as text.
                match (skipped, html::has_tags(&text)) {
                    (None, true) => html::write_fragment(&text, prose),
                    (None, false) => prose.text(&text),
                    _ => {}
                }
                text.clear();
                meter.reset();
            }
        }
        match event {
            Event::Start(tag) => {
                if depth < text_depth {
                    prose.end_paragraph();
                    text_depth = i64::MAX;
                }
                let name = tag.local_name().into_inner();
                prose.text(if name == "sub" { "" } else { " " });
                skipped = skipped.or(NOT_PROSE.contains(&name).then_some(depth));
                depth += 1;
            }
            Event::End(_) => {
                depth -= 1;
                skipped = skipped.filter(|&outer| outer < depth);
            }
            Event::Empty(_) => prose.text(" "),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// What an entity stands for, if HTML has it, as it has XML's own. Any other is dropped.
fn entity(name: &str) -> String {
    let written = format!("&{name};");
    let decoded = Tokenizer::new(written.as_str()).flatten().find_map(|token| match token {
        Token::String(text) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    });
    decoded.filter(|decoded| *decoded != written).unwrap_or_default()
}
