//! The labels that a request names, kept so that the next request need not learn them again.

use serde::Deserialize;
use wug_runtime::{Labels, Learner, Lexicon, Result, Task};

#[derive(Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Examples {
    Text(String),
    Pairs(Vec<(String, String)>),
}

impl Examples {
    fn read(&self, name: &str) -> Result<wug_runtime::Examples> {
        match self {
            Self::Text(text) => wug_runtime::Examples::parse(text, name),
            Self::Pairs(pairs) => Ok(wug_runtime::Examples::new(pairs.clone())),
        }
    }
}

/// What some labels are made of.
#[derive(PartialEq)]
pub struct Source {
    pub task: Task,
    pub labels: Examples,
    pub things: Option<Examples>,
}

/// The last labels of each task. Examples may use the lexicon, so a change to it must clear this.
#[derive(Default)]
pub struct Recent(Vec<(Source, Labels)>);

impl Recent {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn labels(
        &mut self,
        learner: &Learner,
        lexicon: &Lexicon,
        source: Source,
        threshold: Option<f32>,
    ) -> Result<Labels> {
        let threshold = threshold.unwrap_or(source.task.default_threshold());
        self.0.retain(|(known, _)| known.task != source.task || *known == source);
        if let Some((_, labels)) = self.0.iter().find(|(known, _)| known.task == source.task) {
            return labels.clone().with_threshold(threshold);
        }

        let mut labels = Labels::of(learner, source.task, lexicon, source.labels.read("labels")?)?;
        if let Some(things) = &source.things {
            labels = labels.with_things(things.read("things")?)?;
        }
        self.0.push((source, labels.clone()));
        labels.with_threshold(threshold)
    }
}
