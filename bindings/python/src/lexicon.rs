//! A lexicon. The Python class around it holds the lock that lets threads share one.

use std::borrow::Cow;
use std::path::PathBuf;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::running::{report, run};
use crate::space::Space;

#[pyclass(module = "wug._native")]
pub struct Lexicon(pub wug::Lexicon);

/// The fields of Python's `Entry`.
#[derive(IntoPyObject)]
pub struct Entry<'a, 'py> {
    word: &'a str,
    method: &'static str,
    sentences: u64,
    confidence: Option<f32>,
    vector: Bound<'py, PyArray1<f32>>,
    kept_sentences: Vec<&'a str>,
    forms: Vec<String>,
    carried_over: bool,
    meaning: Option<&'a str>,
    ruled_out: Vec<&'a str>,
}

#[pymethods]
impl Lexicon {
    #[new]
    fn new(space: &Space) -> Self {
        Self(wug::Lexicon::new(&space.0))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, space: &Space) -> PyResult<Self> {
        run(py, || wug::Lexicon::open_for(path, &space.0)).map(Self)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        run(py, || wug::Lexicon::from_bytes(bytes)).map(Self)
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Cow<'static, [u8]>> {
        run(py, || self.0.to_bytes()).map(Cow::Owned)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn __len__(&self) -> usize {
        self.0.entries().len()
    }

    fn words(&self) -> Vec<&str> {
        self.0.entries().iter().map(|entry| entry.word.as_str()).collect()
    }

    fn vectors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let values = self.0.entries().iter().flat_map(|entry| entry.vector.iter().copied());
        PyArray1::from_iter(py, values).reshape([self.__len__(), self.0.dimensions()])
    }

    fn __contains__(&self, word: &str) -> bool {
        self.0.get(word).is_some()
    }

    fn entry<'py>(&self, py: Python<'py>, word: &str) -> Option<Entry<'_, 'py>> {
        self.0.get(word).map(|entry| Entry {
            word: &entry.word,
            method: entry.method.name(),
            sentences: entry.sentences,
            confidence: entry.confidence,
            vector: PyArray1::from_slice(py, &entry.vector),
            kept_sentences: entry.kept_sentences().collect(),
            forms: entry.forms().to_vec(),
            carried_over: entry.is_carried_over(),
            meaning: entry.meaning(),
            ruled_out: entry.ruled_out().collect(),
        })
    }

    fn show<'py>(&self, py: Python<'py>, space: &Space, word: &str) -> PyResult<Bound<'py, PyAny>> {
        report(py, || self.0.show(&space.0, word))
    }

    fn teach(&mut self, py: Python<'_>, space: &Space, word: &str, meaning: &str) -> PyResult<()> {
        run(py, || self.0.teach(&space.0, word, meaning).map(drop))
    }

    fn rule_out(
        &mut self,
        py: Python<'_>,
        space: &Space,
        word: &str,
        meaning: &str,
    ) -> PyResult<()> {
        run(py, || self.0.rule_out(&space.0, word, meaning).map(drop))
    }

    fn unteach(
        &mut self,
        py: Python<'_>,
        space: &Space,
        word: &str,
        meaning: Option<&str>,
    ) -> PyResult<bool> {
        run(py, || self.0.unteach(&space.0, word, meaning))
    }

    fn forget(&mut self, words: Vec<String>) {
        self.0.forget_each(words);
    }

    fn forget_sentence(
        &mut self,
        py: Python<'_>,
        space: &Space,
        word: &str,
        sentence: &str,
    ) -> PyResult<bool> {
        run(py, || self.0.forget_sentence(&space.0, word, sentence))
    }

    /// The new lexicon, and the report of the move.
    fn migrate<'py>(&self, py: Python<'py>, space: &Space) -> PyResult<(Self, Bound<'py, PyAny>)> {
        let migration = run(py, || self.0.migrate(&space.0))?;
        let report = pythonize::pythonize(py, &migration)?;
        Ok((Self(migration.lexicon), report))
    }

    fn drop_rare(&mut self, min_count: u64) {
        self.0.retain(|entry| entry.sentences >= min_count || entry.is_taught());
    }

    fn merge(&mut self, py: Python<'_>, space: &Space, other: &Self) -> PyResult<Vec<String>> {
        run(py, || self.0.merge(&space.0, &other.0))
    }
}
