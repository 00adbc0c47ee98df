//! Making spaces and looking into them.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use wug::{Among, Encoding, Model, TableKind};

use crate::lexicon::Lexicon;
use crate::{Report, Settings, cwi_named, method_named, named, report, run};

#[pyclass(frozen, module = "wug._native")]
pub struct Space(pub wug::Space);

fn encoding_named(name: &str) -> PyResult<Encoding> {
    named("encoding", name, &Vec::from_iter(Encoding::ALL.iter().map(|&one| (one.name(), one))))
}

#[pymethods]
impl Space {
    #[new]
    fn new(path: Option<PathBuf>) -> PyResult<Self> {
        run(|| path.map_or_else(wug::Space::built_in, wug::Space::open)).map(Self)
    }

    /// `tables` are in the order of [`TableKind::ALL`].
    #[staticmethod]
    fn from_tables(
        words: Vec<String>,
        tables: Vec<Option<PyReadonlyArray2<'_, f32>>>,
        counts: Option<Vec<u64>>,
    ) -> PyResult<Self> {
        let given = TableKind::ALL.iter().zip(&tables);
        let given = given.filter_map(|(&kind, table)| Some((kind, table.as_ref()?)));
        let tables = given.map(|(kind, table)| Ok((kind, table.as_slice()?.to_vec())));
        let tables = tables.collect::<PyResult<_>>()?;
        run(|| wug::Space::from_tables(&words, tables, counts.as_deref())).map(Self)
    }

    #[staticmethod]
    fn from_file(path: PathBuf, encoding: &str, settings: Settings<'_>) -> PyResult<Self> {
        let mut options = wug::ImportOptions::default();
        options.encoding = encoding_named(encoding)?;
        apply!(settings => options: output_vectors, cbow_input, cbow_output, counts, limit, credit,
            charset);
        run(|| wug::import(path, &options)).map(Self)
    }

    #[staticmethod]
    fn train(corpus: Vec<PathBuf>, model: &str, settings: Settings<'_>) -> PyResult<Self> {
        let mut options = wug::TrainOptions::default();
        let models = [("both", Model::Both), ("skip-gram", Model::SkipGram), ("cbow", Model::Cbow)];
        options.model = named("model", model, &models)?;
        apply!(settings => options: dimensions, epochs, min_count, window, negatives, sample, alpha,
            cbow_alpha, tokenised, cased, exclude, credit, seed);
        run(|| wug::train(&corpus, &options)).map(Self)
    }

    fn fit(&self, corpus: Vec<PathBuf>, method: &str, settings: Settings<'_>) -> PyResult<Self> {
        let mut options = wug::FitOptions::new(method_named(method)?);
        apply!(settings => options: exclude, seed, min_count, epochs, train_words, units, batch,
            alpha, rare_words, from_scratch, checkpoint);
        run(|| wug::fit(&self.0, &corpus, &options)).map(Self)
    }

    fn prune(
        &self,
        budget: u64,
        methods: Vec<String>,
        encoding: Option<&str>,
        settings: Settings<'_>,
    ) -> PyResult<Self> {
        let mut options = wug::PruneOptions::new(budget);
        options.methods = methods.iter().map(|name| method_named(name)).collect::<PyResult<_>>()?;
        options.encoding = encoding.map(encoding_named).transpose()?;
        apply!(settings => options: keep, words, dimensions, cwi_rows, corpus);
        run(|| wug::prune(&self.0, &options)).map(Self)
    }

    fn save(&self, path: PathBuf) -> Report {
        report(|| self.0.save(path))
    }

    /// Returns the warnings.
    fn export(&self, path: PathBuf, lexicon: &Lexicon) -> Report {
        let options = wug::ExportOptions::default();
        lexicon.report(|words| Ok(wug::export(&self.0, Some(words), path, &options)?.warnings))
    }

    fn info(&self) -> Report {
        report(|| Ok(self.0.info()))
    }

    fn words(&self) -> Vec<&str> {
        (0..self.0.view().words() as u32).map(|row| self.0.view().word(row)).collect()
    }

    fn vector<'py>(&self, py: Python<'py>, word: &str) -> Option<Bound<'py, PyArray1<f32>>> {
        Some(PyArray1::from_vec(py, self.0.vector(word)?))
    }

    /// End to end.
    fn vectors<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        let table = self.0.view().meaning();
        let mut values = vec![0.0; table.rows() * table.dimensions()];
        let rows = (0..).zip(values.chunks_exact_mut(table.dimensions()));
        py.detach(|| rows.for_each(|(row, vector)| table.read(row, vector)));
        PyArray1::from_vec(py, values)
    }

    fn informativeness(&self, word: &str, sentence: &str, cwi: &str) -> Report {
        let cwi = cwi_named(cwi)?;
        report(|| self.0.informativeness(word, sentence, cwi))
    }

    /// The neighbours of `word`, or else those of `vector` other than it.
    fn near(
        &self,
        words: &Lexicon,
        word: &str,
        vector: Option<Vec<f32>>,
        top: usize,
        among: &str,
    ) -> Report {
        let choices = [("known", Among::Known), ("learned", Among::Learned), ("all", Among::All)];
        let among = named("among", among, &choices)?;
        words.report(|words| match vector {
            Some(vector) => self.0.nearest_among(words, &vector, word, top, among),
            None => Ok(self.0.near_among(words, word, top, among)?.neighbours),
        })
    }

    fn near_each(&self, vectors: PyReadonlyArray2<'_, f32>, top: usize) -> Report {
        let vectors = vectors.as_slice()?.to_vec();
        report(|| self.0.nearest_to_each(&vectors, top))
    }
}
