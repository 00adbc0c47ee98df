//! Other tools' files. Rasa's are understood, and a template is never taken for plain text.

use std::path::Path;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::Example;
use crate::limits::{LABEL_EXAMPLES, WORD_BYTES};
use crate::{Error, Result, require};

/// Whose format a file of templates is in.
pub(super) fn other_tool(text: &str) -> Option<&'static str> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let has = |key: &str| lines().any(|line| line.trim_start_matches(['-', ' ']).starts_with(key));
    let section = lines().find(|line| !line.starts_with('#')).and_then(|it| it.strip_prefix('['));
    let section = section.and_then(|rest| rest.strip_suffix(']')).filter(|name| !name.is_empty());
    if has("sentences:") && (has("intents:") || has("data:")) {
        Some("Home Assistant's")
    } else if has("utterances:") && has("type:")
        || ["\"intents\"", "\"utterances\"", "\"data\""].iter().all(|key| text.contains(key))
    {
        Some("Snips'")
    } else if lines().any(|line| line.starts_with("## intent:")) {
        Some("Rasa's old Markdown")
    } else {
        section?.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)).then_some("Rhasspy's")
    }
}

pub(super) fn is_yaml(text: &str) -> bool {
    let opens = |line: &str| line.starts_with("nlu:") && !line.contains(['\t', ',', ';']);
    text.lines().any(|line| opens(line) || line.starts_with("- intent: "))
}

/// A mapping or a sequence that is being read.
#[derive(Default)]
struct Level {
    is_sequence: bool,
    /// The key whose value comes next.
    key: Option<String>,
    intent: Option<String>,
    /// The line and the text of each example. An intent may be named after them.
    texts: Vec<(u64, String)>,
}

/// Reads events and builds no tree, so that an alias costs nothing and each example has its line.
pub(super) fn read_yaml(text: &str, path: &Path) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    let mut level = Level::default();
    let mut outer = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|why| Error::content(path, format!("bad YAML: {why}")))?;
        let line = span.start.line() as u64;
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                outer.push(std::mem::take(&mut level));
                level.is_sequence = matches!(event, Event::SequenceStart(..));
            }
            Event::MappingEnd | Event::SequenceEnd => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                let key = level.key.take();
                if let Some(intent) = inner.intent {
                    let room = (LABEL_EXAMPLES + 1).saturating_sub(examples.len());
                    let texts = inner.texts.iter().take(room);
                    examples.extend(texts.map(|(line, text)| Example::new(&intent, text, *line)));
                } else if key.is_none_or(|key| key == "examples") {
                    level.texts.extend(inner.texts);
                }
            }
            Event::Scalar(text, ..) if level.is_sequence => level.texts.push((line, text.into())),
            Event::Scalar(text, style, ..) => match level.key.take().as_deref() {
                None => level.key = Some(text.into()),
                Some("intent") => level.intent = Some(text.chars().take(WORD_BYTES + 1).collect()),
                Some("text") => level.texts.push((line, text.into())),
                Some("examples") => {
                    for (offset, item) in (1..).zip(text.lines()) {
                        let item = item.trim().strip_prefix('-').filter(|item| !item.is_empty());
                        let line = line + if style == ScalarStyle::Literal { offset } else { 0 };
                        level.texts.extend(item.map(|item| (line, item.into())));
                    }
                }
                Some(_) => {}
            },
            Event::Alias(_) => {
                return Err(Error::at_line(path, line, "wug does not follow YAML's aliases"));
            }
            _ => {}
        }
    }
    Ok(examples)
}

/// What Rasa may write after a value's words.
#[derive(serde::Deserialize)]
struct Annotation {
    entity: String,
    value: Option<String>,
}

/// `text` with `[words](slot:value)` in place of Rasa's longer markup, unless it is a template.
pub(super) fn with_plain_markup(text: &str) -> Result<String> {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, json)) = rest.find("]{").map(|end| rest.split_at(end + 1)) {
        let mut values = serde_json::Deserializer::from_str(json).into_iter();
        let Some(Ok(Annotation { entity, value })) = values.next() else { break };
        let value = value.map_or(String::new(), |value| format!(":{value}"));
        plain += &format!("{before}({entity}{value})");
        rest = &json[values.byte_offset()..];
    }
    plain += rest;

    let between = |open, close| {
        let parts = plain.split(open).skip(1).filter_map(move |part| part.split_once(close));
        parts.filter(|(inner, _)| inner.contains(char::is_alphabetic))
    };
    let is_optional = |after: &str| !after.starts_with('(') || !after.contains(')');
    let is_template = between('{', '}').next().is_some()
        || between('(', ')').any(|(inner, _)| inner.contains('|'))
        || between('[', ']').any(|(inner, after)| inner.contains('|') || is_optional(after));
    let advice = "write each of its sentences out, and mark a value as [words](slot)";
    require!(!is_template, "\"{text}\" is a template: {advice}");
    Ok(plain)
}
