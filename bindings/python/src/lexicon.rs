//! A lexicon that threads may share, and all that is done to one.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyDict;
use serde::Serialize;
use wug::ReviewFormat::{Glossary, Report as Page, Synonyms};

use crate::running::{Report, report, run};
use crate::settings::{apply, named};
use crate::space::Space;

#[pyclass(frozen, module = "wug._native")]
pub struct Lexicon {
    space: wug::Space,
    words: Mutex<wug::Lexicon>,
}

impl Lexicon {
    fn of(space: &Space, words: wug::Lexicon) -> Self {
        Self { space: space.0.clone(), words: Mutex::new(words) }
    }

    /// Taken before the pool is entered: a thread of the pool could steal work that waits for it.
    pub fn lock(&self, py: Python<'_>) -> MutexGuard<'_, wug::Lexicon> {
        self.words.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    /// [`report`] on the words, which no other thread has meanwhile.
    pub fn report<T: Send + Serialize>(
        &self,
        work: impl FnOnce(&mut wug::Lexicon) -> wug::Result<T> + Send,
    ) -> Report {
        Python::attach(|py| {
            let words = &mut *self.lock(py);
            report(py, || work(words))
        })
    }
}

/// The fields of Python's `Entry`.
#[derive(IntoPyObject)]
struct Entry<'py> {
    word: String,
    method: &'static str,
    sentences: u64,
    confidence: Option<f32>,
    vector: Bound<'py, PyArray1<f32>>,
    kept_sentences: Vec<String>,
    forms: Vec<String>,
    carried_over: bool,
    meaning: Option<String>,
    ruled_out: Vec<String>,
}

type Arrays<'py> = (Vec<String>, Bound<'py, PyArray2<f32>>);

#[pymethods]
impl Lexicon {
    #[new]
    fn new(py: Python<'_>, space: &Space, path: Option<PathBuf>) -> PyResult<Self> {
        let words = match path {
            Some(path) => run(py, || wug::Lexicon::open_for(path, &space.0))?,
            None => wug::Lexicon::new(&space.0),
        };
        Ok(Self::of(space, words))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, space: &Space, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self::of(space, run(py, || wug::Lexicon::from_bytes(bytes))?))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Cow<'static, [u8]>> {
        let words = &*self.lock(py);
        run(py, || words.to_bytes()).map(Cow::Owned)
    }

    fn save(&self, path: PathBuf) -> Report {
        self.report(|words| words.save(path))
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        self.lock(py).entries().len()
    }

    fn __contains__(&self, py: Python<'_>, word: &str) -> bool {
        self.lock(py).get(word).is_some()
    }

    fn words(&self, py: Python<'_>) -> Vec<String> {
        self.lock(py).entries().iter().map(|entry| entry.word.clone()).collect()
    }

    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        let lexicon = self.lock(py);
        let entries = lexicon.entries().iter().filter(|entry| entry.has_vector());
        let words: Vec<String> = entries.clone().map(|entry| entry.word.clone()).collect();
        let values = entries.flat_map(|entry| entry.vector.iter().copied());
        let rows = PyArray1::from_iter(py, values).reshape([words.len(), lexicon.dimensions()])?;
        Ok((words, rows))
    }

    fn entry<'py>(&self, py: Python<'py>, word: &str) -> Option<Entry<'py>> {
        self.lock(py).get(word).map(|entry| Entry {
            word: entry.word.clone(),
            method: entry.method.name(),
            sentences: entry.sentences,
            confidence: entry.confidence,
            vector: PyArray1::from_slice(py, &entry.vector),
            kept_sentences: entry.kept_sentences().map(String::from).collect(),
            forms: entry.forms().to_vec(),
            carried_over: entry.is_carried_over(),
            meaning: entry.meaning().map(String::from),
            ruled_out: entry.ruled_out().map(String::from).collect(),
        })
    }

    fn show(&self, names: Vec<String>) -> Report {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        self.report(|words| words.show_each(&self.space, &names))
    }

    fn teach(&self, word: &str, meaning: &str) -> Report {
        self.report(|words| words.teach(&self.space, word, meaning).map(drop))
    }

    fn rule_out(&self, word: &str, meaning: &str) -> Report {
        self.report(|words| words.rule_out(&self.space, word, meaning).map(drop))
    }

    fn unteach(&self, word: &str, meaning: Option<&str>) -> Report {
        self.report(|words| words.unteach(&self.space, word, meaning))
    }

    fn forget(&self, names: Vec<String>) -> Report {
        self.report(|words| Ok(words.forget_each(names)))
    }

    fn forget_sentence(&self, word: &str, sentence: &str) -> Report {
        self.report(|words| words.forget_sentence(&self.space, word, sentence))
    }

    /// Makes these the words of `old`, and reports on their move.
    fn migrate_from(&self, py: Python<'_>, old: &Self) -> Report {
        let old = old.lock(py).clone();
        self.report(|words| {
            let migration = old.migrate(&self.space)?;
            words.clone_from(&migration.lexicon);
            Ok(migration)
        })
    }

    fn merge(&self, py: Python<'_>, other: &Self) -> Report {
        // A copy, so that two locks are never held at once.
        let other = other.lock(py).clone();
        self.report(|words| words.merge(&self.space, &other))
    }

    fn drop_rare(&self, py: Python<'_>, min_count: u64) {
        self.lock(py).retain(|entry| entry.sentences >= min_count || entry.is_taught());
    }

    fn review(&self, path: PathBuf, format: &str, settings: &Bound<'_, PyDict>) -> Report {
        let formats = [("report", Page), ("glossary", Glossary), ("synonyms", Synonyms)];
        let mut options = wug::ReviewOptions::new(named("format", format, formats)?);
        apply!(settings => options: min_count, min_confidence, top);
        self.report(|words| wug::review(&self.space, words, path, &options))
    }
}
