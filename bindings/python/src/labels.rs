//! An application's labels.

use std::path::PathBuf;

use pyo3::prelude::*;
use wug::Task;

use crate::learner::Learner;
use crate::lexicon::Lexicon;
use crate::running::{Report, run};
use crate::settings::named;
use crate::space::Space;

#[pyclass(frozen, module = "wug._native")]
pub struct Labels(wug::Labels);

#[derive(FromPyObject)]
pub enum Examples {
    File(PathBuf),
    Pairs(Vec<(String, String)>),
}

impl Examples {
    fn read(self) -> wug::Result<wug::Examples> {
        match self {
            Self::File(path) => wug::Examples::open(path, &wug::Columns::default()),
            Self::Pairs(pairs) => Ok(wug::Examples::new(pairs)),
        }
    }
}

#[pymethods]
impl Labels {
    #[new]
    fn new(
        py: Python<'_>,
        learner: &Learner,
        task: &str,
        lexicon: &Lexicon,
        examples: Option<Examples>,
        things: Option<Examples>,
        threshold: Option<f32>,
    ) -> PyResult<Self> {
        let task = named("task", task, [Task::Pick, Task::Match].map(|task| (task.name(), task)))?;
        let learner = &learner.learner;
        let words = &*lexicon.lock(py);
        run(py, || {
            let mut labels = match examples {
                Some(examples) => wug::Labels::of(learner, task, words, examples.read()?)?,
                None => wug::Labels::compiled(learner, task)?.ok_or_else(|| {
                    let cause =
                        format!("give examples: the space has no labels for {}", task.name());
                    wug::Error::BadOption(cause)
                })?,
            };
            if let Some(things) = things {
                labels = labels.with_things(things.read()?)?;
            }
            labels.with_threshold(threshold.unwrap_or(task.default_threshold())).map(Self)
        })
    }

    /// Their names, their threshold, and what was odd about the examples.
    fn describe(&self) -> (&[String], f32, Vec<&str>) {
        (self.0.names(), self.0.threshold(), self.0.warnings().collect())
    }

    fn pick(&self, lexicon: &Lexicon, word: &str, sentences: Vec<String>) -> Report {
        lexicon.report(|words| self.0.pick(words, word, &sentences))
    }

    fn match_request(&self, lexicon: &Lexicon, request: &str) -> Report {
        lexicon.report(|words| self.0.match_request(words, request))
    }

    fn compile(&self, py: Python<'_>) -> PyResult<Space> {
        run(py, || self.0.compile()).map(Space)
    }
}
