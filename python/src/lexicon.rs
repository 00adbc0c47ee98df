//! A lexicon. The Python class around it holds the lock that lets threads share one.

use std::borrow::Cow;
use std::path::PathBuf;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::running::run;
use crate::space::Space;

#[pyclass(module = "wug._native")]
pub struct Lexicon(pub wug::Lexicon);

/// A word, its method, its sentences and its confidence.
type Facts<'a> = (&'a str, &'static str, u64, Option<f32>);

fn facts(entry: &wug::Entry) -> Facts<'_> {
    (&entry.word, entry.method.name(), entry.sentences, entry.confidence)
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

    fn entry<'py>(
        &self,
        py: Python<'py>,
        word: &str,
    ) -> Option<(Facts<'_>, Bound<'py, PyArray1<f32>>)> {
        self.0.get(word).map(|entry| (facts(entry), PyArray1::from_slice(py, &entry.vector)))
    }

    fn forget(&mut self, word: &str) -> bool {
        self.0.forget(word)
    }

    fn drop_rare(&mut self, min_count: u64) {
        self.0.retain(|entry| entry.sentences >= min_count);
    }

    fn merge(&mut self, py: Python<'_>, space: &Space, other: &Self) -> PyResult<Vec<String>> {
        run(py, || self.0.merge(&space.0, &other.0))
    }
}
