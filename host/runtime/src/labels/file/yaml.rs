//! The intents of Rasa's training data.

use std::path::Path;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::super::examples::Example;
use crate::{Error, Result, limits};

pub(super) fn is_rasa(text: &str) -> bool {
    let opens =
        |line: &str| line.strip_prefix("nlu:").is_some_and(|rest| !rest.contains(['\t', ',', ';']));
    text.lines().any(|line| opens(line) || line.starts_with("- intent: "))
}

/// A mapping or a sequence that is being read.
#[derive(Default)]
struct Level {
    is_mapping: bool,
    /// The key whose value comes next.
    key: Option<String>,
    intent: Option<String>,
    /// The line and the text of each example. An intent may be named after them.
    texts: Vec<(u64, String)>,
}

/// Reads events and builds no tree, so that an alias costs nothing and each example has its line.
pub(super) fn read(text: &str, path: &Path) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    let mut levels = vec![Level::default()];
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|cause| Error::content(path, format!("bad YAML: {cause}")))?;
        let line = span.start.line() as u64;
        match event {
            Event::MappingStart(..) => levels.push(Level { is_mapping: true, ..Level::default() }),
            Event::SequenceStart(..) => levels.push(Level::default()),
            Event::MappingEnd | Event::SequenceEnd => {
                let Some(Level { intent, mut texts, .. }) = levels.pop() else { break };
                let Some(parent) = levels.last_mut() else { break };
                let key = parent.key.take();
                if let Some(intent) = intent {
                    let room = (limits::LABEL_EXAMPLES + 1).saturating_sub(examples.len());
                    let label: String = intent.chars().take(limits::WORD_BYTES + 1).collect();
                    examples.extend(
                        texts
                            .iter()
                            .take(room)
                            .map(|(line, text)| Example::new(&label, text, *line)),
                    );
                } else if key.is_none_or(|key| key == "examples") {
                    parent.texts.append(&mut texts);
                }
            }
            Event::Scalar(value, style, ..) => {
                let Some(level) = levels.last_mut() else { break };
                level.take(&value, style == ScalarStyle::Literal, line);
            }
            Event::Alias(_) => {
                return Err(Error::at_line(path, line, "wug does not follow YAML's aliases"));
            }
            _ => {}
        }
    }
    Ok(examples)
}

impl Level {
    fn take(&mut self, scalar: &str, keeps_lines: bool, line: u64) {
        if !self.is_mapping {
            return self.texts.push((line, scalar.into()));
        }
        match self.key.take().as_deref() {
            None => self.key = Some(scalar.into()),
            Some("intent") => self.intent = Some(scalar.into()),
            Some("text") => self.texts.push((line, scalar.into())),
            Some("examples") => {
                for (offset, text) in (0..).zip(scalar.lines()) {
                    let text = text.trim().strip_prefix('-').filter(|text| !text.trim().is_empty());
                    let line = line + if keeps_lines { offset + 1 } else { 0 };
                    self.texts.extend(text.map(|text| (line, text.into())));
                }
            }
            Some(_) => {}
        }
    }
}
