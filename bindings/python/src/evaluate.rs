//! The benchmarks, for one of wug's methods or for a Python function.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use wug::eval::{self, Candidate, EvalOptions};

use crate::learner::Learner;
use crate::running::{Report, report};
use crate::settings::apply;
use crate::space::Space;

/// Scores `learner` or, in its space and with `seed`, the function `own`.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn evaluate(
    learner: &Learner,
    own: Option<Py<PyAny>>,
    seed: u64,
    benchmark: &str,
    paths: Vec<PathBuf>,
    parent: Option<&Space>,
    versus: Option<&Learner>,
    settings: &Bound<'_, PyDict>,
) -> Report {
    let py = settings.py();
    let mut options = EvalOptions::default();
    options.parent = parent.map(|parent| parent.0.clone());
    options.versus = versus.map(|versus| versus.learner.clone());
    apply!(settings => options: shuffles, seeds, contexts, trials, corpus);

    let raised = Arc::new(OnceLock::new());
    let space = learner.learner.space();
    let candidate = match own {
        None => Candidate::from(&learner.learner),
        Some(own) => Candidate::own(space, seed, calling(own, raised.clone()))
            .map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?,
    };
    let score = match (benchmark, &paths[..]) {
        ("chimera", _) => report(py, || eval::chimera(candidate, &paths, &options)),
        ("nonce", [path]) => report(py, || eval::nonce(candidate, path, &options)),
        ("crw", [path]) => report(py, || eval::crw(candidate, path, &options)),
        ("cloze", [path]) => report(py, || eval::cloze(candidate, path)),
        ("kinds", [path]) => report(py, || eval::kinds(candidate, path)),
        ("men", [path]) => report(py, || eval::men(space, path)),
        _ => Err(PyValueError::new_err(format!("{benchmark} takes one path"))),
    };
    raised.get().map_or(score, |error: &PyErr| Err(error.clone_ref(py)))
}

/// The first exception of `function` stops the benchmark, and is kept in `raised`.
fn calling(
    function: Py<PyAny>,
    raised: Arc<OnceLock<PyErr>>,
) -> impl Fn(&str, &[String]) -> wug::Result<Option<Vec<f32>>> {
    move |word, sentences| {
        let vector = Python::attach(|py| function.call1(py, (word, sentences))?.extract(py));
        vector.map_err(|error| wug::Error::BadOption(raised.get_or_init(|| error).to_string()))
    }
}
