//! Making spaces and looking into them.

use std::path::PathBuf;

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use wug::{ExportOptions, FitOptions, ImportOptions, Model, PruneOptions, TableKind, TrainOptions};

use crate::lexicon::Lexicon;
use crate::running::{Report, report, run};
use crate::settings::{self, apply, named};

#[pyclass(frozen, module = "wug._native")]
pub struct Space(pub wug::Space);

#[pymethods]
impl Space {
    #[new]
    fn new(py: Python<'_>, path: Option<PathBuf>) -> PyResult<Self> {
        run(py, || path.map_or_else(wug::Space::built_in, wug::Space::open)).map(Self)
    }

    /// `tables` are in the order of [`TableKind::ALL`].
    #[staticmethod]
    fn from_tables(
        py: Python<'_>,
        words: Vec<String>,
        tables: Vec<Option<PyReadonlyArray2<'_, f32>>>,
        counts: Option<Vec<u64>>,
    ) -> PyResult<Self> {
        let given = TableKind::ALL.iter().zip(&tables);
        let given = given.filter_map(|(&kind, table)| Some((kind, table.as_ref()?)));
        let tables = given.map(|(kind, table)| Ok((kind, table.as_slice()?.to_vec())));
        let tables = tables.collect::<PyResult<_>>()?;
        run(py, || wug::Space::from_tables(&words, tables, counts.as_deref())).map(Self)
    }

    #[staticmethod]
    fn from_file(path: PathBuf, encoding: &str, settings: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut options = ImportOptions::default();
        options.encoding = settings::encoding(encoding)?;
        apply!(settings => options: output_vectors, cbow_input, cbow_output, counts, limit, credit,
            charset);
        run(settings.py(), || wug::import(path, &options)).map(Self)
    }

    #[staticmethod]
    fn train(corpus: Vec<PathBuf>, model: &str, settings: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut options = TrainOptions::default();
        let models = [("both", Model::Both), ("skip-gram", Model::SkipGram), ("cbow", Model::Cbow)];
        options.model = named("model", model, models)?;
        apply!(settings => options: dimensions, epochs, min_count, window, negatives, sample, alpha,
            cbow_alpha, tokenised, cased, exclude, credit, seed);
        run(settings.py(), || wug::train(&corpus, &options)).map(Self)
    }

    fn fit(
        &self,
        corpus: Vec<PathBuf>,
        method: &str,
        settings: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let mut options = FitOptions::new(settings::method(method)?);
        apply!(settings => options: exclude, seed, min_count, epochs, train_words, units, batch,
            alpha, rare_words, from_scratch, checkpoint);
        run(settings.py(), || wug::fit(&self.0, &corpus, &options)).map(Self)
    }

    fn prune(
        &self,
        budget: u64,
        methods: Vec<String>,
        encoding: Option<&str>,
        settings: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let mut options = PruneOptions::new(budget);
        options.methods =
            methods.iter().map(|name| settings::method(name)).collect::<PyResult<_>>()?;
        options.encoding = encoding.map(settings::encoding).transpose()?;
        apply!(settings => options: keep, words, dimensions, cwi_rows, corpus);
        run(settings.py(), || wug::prune(&self.0, &options)).map(Self)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    /// Returns the warnings.
    fn export(&self, path: PathBuf, lexicon: &Lexicon) -> Report {
        let options = ExportOptions::default();
        lexicon.report(|words| Ok(wug::export(&self.0, Some(words), path, &options)?.warnings))
    }

    fn info(&self, py: Python<'_>) -> Report {
        report(py, || Ok(self.0.info()))
    }

    fn words(&self) -> Vec<&str> {
        let view = self.0.view();
        (0..view.words() as u32).map(|row| view.word(row)).collect()
    }

    fn vector<'py>(&self, py: Python<'py>, word: &str) -> Option<Bound<'py, PyArray1<f32>>> {
        Some(PyArray1::from_vec(py, self.0.vector(word)?))
    }

    fn vectors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let table = self.0.view().meaning();
        let mut values = vec![0.0; table.rows() * table.dimensions()];
        let rows = (0..).zip(values.chunks_exact_mut(table.dimensions()));
        py.detach(|| rows.for_each(|(row, vector)| table.read(row, vector)));
        PyArray1::from_vec(py, values).reshape([table.rows(), table.dimensions()])
    }

    fn informativeness(&self, py: Python<'_>, word: &str, sentence: &str, cwi: &str) -> Report {
        let cwi = settings::cwi(cwi)?;
        report(py, || self.0.informativeness(word, sentence, cwi))
    }

    fn near_word(&self, word: &str, top: usize, lexicon: &Lexicon, among: &str) -> Report {
        let among = settings::among(among)?;
        lexicon.report(|words| Ok(self.0.near_among(words, word, top, among)?.neighbours))
    }

    fn near_vector(
        &self,
        vector: Vec<f32>,
        other_than: &str,
        top: usize,
        lexicon: &Lexicon,
        among: &str,
    ) -> Report {
        let among = settings::among(among)?;
        lexicon.report(|words| self.0.nearest_among(words, &vector, other_than, top, among))
    }

    fn near_each(&self, py: Python<'_>, vectors: PyReadonlyArray2<'_, f32>, top: usize) -> Report {
        let vectors = vectors.as_slice()?.to_vec();
        report(py, || self.0.nearest_to_each(&vectors, top))
    }
}
