//! Other tools' markup. Rasa's is understood, and a template is never taken for plain text.

use serde::Deserialize;

/// The format of a file that is made of templates.
pub(super) fn other_tool(text: &str) -> Option<&'static str> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let has_key = |key: &str| {
        let mut keys = lines.clone().map(|line| line.trim_start_matches(['-', ' ']));
        keys.any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
    };
    let is_section = |line: &str| {
        let name = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        name.is_some_and(|name| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
        })
    };
    if has_key("sentences") && (has_key("intents") || has_key("data")) {
        Some("Home Assistant's format")
    } else if has_key("utterances") && has_key("type")
        || ["\"intents\"", "\"utterances\"", "\"data\""].iter().all(|key| text.contains(key))
    {
        Some("Snips' format")
    } else if lines.clone().any(|line| line.starts_with("## intent:")) {
        Some("Rasa's old Markdown format")
    } else {
        lines
            .find(|line| !line.starts_with('#'))
            .is_some_and(is_section)
            .then_some("Rhasspy's format")
    }
}

/// What Rasa may write after a value's words.
#[derive(Deserialize)]
struct Annotation {
    entity: String,
    value: Option<String>,
}

/// `text` with `[words](slot:value)` in place of Rasa's longer markup, unless it is a template.
pub(super) fn with_plain_markup(text: &str) -> Result<String, String> {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(end) = rest.find("]{") {
        let (before, json) = rest.split_at(end + 1);
        let mut values = serde_json::Deserializer::from_str(json).into_iter();
        let Some(Ok(Annotation { entity, value })) = values.next() else { break };
        let value = value.map_or(String::new(), |value| format!(":{value}"));
        plain += &format!("{before}({entity}{value})");
        rest = &json[values.byte_offset()..];
    }
    plain += rest;

    let between = |open, close| {
        let parts = plain.split(open).skip(1);
        parts
            .filter_map(move |part| part.split_once(close))
            .filter(|(inner, _)| inner.contains(char::is_alphabetic))
    };
    let is_template = between('{', '}').next().is_some()
        || between('(', ')').any(|(inner, _)| inner.contains('|'))
        || between('[', ']').any(|(inner, after)| {
            inner.contains('|') || !(after.starts_with('(') && after.contains(')'))
        });
    match is_template {
        true => Err(format!(
            "\"{text}\" is a template: write each of its sentences out, and mark a value as [words](slot)"
        )),
        false => Ok(plain),
    }
}
