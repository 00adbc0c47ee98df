//! A lexicon that threads may share, and all that is done to one.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use serde::Serialize;
use wug::ReviewFormat::{Glossary, Report as Page, Synonyms};

use crate::space::Space;
use crate::{Report, Settings, named, report, run};

#[pyclass(frozen, module = "wug._native")]
pub struct Lexicon {
    space: wug::Space,
    words: Mutex<wug::Lexicon>,
}

impl Lexicon {
    /// Taken before the pool is entered: a thread of the pool could steal work that waits for it.
    pub fn lock(&self) -> MutexGuard<'_, wug::Lexicon> {
        Python::attach(|py| self.words.lock_py_attached(py)).unwrap_or_else(PoisonError::into_inner)
    }

    /// [`report`] on the words, which no other thread has meanwhile.
    pub fn report<T: Send + Serialize>(
        &self,
        work: impl FnOnce(&mut wug::Lexicon) -> wug::Result<T> + Send,
    ) -> Report {
        let words = &mut *self.lock();
        report(|| work(words))
    }
}

#[pymethods]
impl Lexicon {
    #[new]
    fn new(space: &Space, path: Option<PathBuf>) -> PyResult<Self> {
        let open = |path| run(|| wug::Lexicon::open_for(path, &space.0));
        let words = path.map_or(Ok(wug::Lexicon::new(&space.0)), open)?;
        Ok(Self { space: space.0.clone(), words: Mutex::new(words) })
    }

    fn restore(&self, bytes: &[u8]) -> Report {
        self.report(|words| wug::Lexicon::from_bytes(bytes).map(|stored| *words = stored))
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        let words = &*self.lock();
        run(|| words.to_bytes())
    }

    fn save(&self, path: PathBuf) -> Report {
        self.report(|words| words.save(path))
    }

    fn __len__(&self) -> usize {
        self.lock().entries().len()
    }

    fn __contains__(&self, word: &str) -> bool {
        self.lock().get(word).is_some()
    }

    fn words(&self) -> Vec<String> {
        self.lock().entries().iter().map(|entry| entry.word.clone()).collect()
    }

    /// The words that have vectors, and those end to end.
    fn arrays<'py>(&self, py: Python<'py>) -> (Vec<String>, Bound<'py, PyArray1<f32>>) {
        let lexicon = self.lock();
        let entries = lexicon.entries().iter().filter(|entry| entry.has_vector());
        let values = entries.clone().flat_map(|entry| entry.vector.iter().copied());
        (entries.map(|entry| entry.word.clone()).collect(), PyArray1::from_iter(py, values))
    }

    /// The fields of Python's `Entry`, in order.
    fn entry(&self, py: Python<'_>, word: &str) -> Report {
        let lexicon = self.lock();
        let fields = lexicon.get(word).map(|entry| {
            let wug::Entry { word, method, sentences, confidence, .. } = entry;
            let vector = PyArray1::from_slice(py, &entry.vector);
            let kept = Vec::from_iter(entry.kept_sentences());
            let ruled_out = Vec::from_iter(entry.ruled_out());
            let (forms, carried, meaning) =
                (entry.forms(), entry.is_carried_over(), entry.meaning());
            (
                word,
                method.name(),
                sentences,
                confidence,
                vector,
                kept,
                forms,
                carried,
                meaning,
                ruled_out,
            )
        });
        Ok(fields.into_pyobject(py)?.unbind())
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

    /// Puts the words into `moved`, which is new, and reports on their move.
    fn migrate(&self, moved: &Self) -> Report {
        let new = &mut *moved.lock();
        self.report(|words| words.migrate(&moved.space).inspect(|it| new.clone_from(&it.lexicon)))
    }

    fn merge(&self, other: &Self) -> Report {
        // A copy, so that two threads never wait for each other's lock.
        let other = other.lock().clone();
        self.report(|words| words.merge(&self.space, &other))
    }

    fn drop_rare(&self, min_count: u64) {
        self.lock().retain(|entry| entry.sentences >= min_count || entry.is_taught());
    }

    fn review(&self, path: PathBuf, format: &str, settings: Settings<'_>) -> Report {
        let formats = [("report", Page), ("glossary", Glossary), ("synonyms", Synonyms)];
        let mut options = wug::ReviewOptions::new(named("format", format, &formats)?);
        apply!(settings => options: min_count, min_confidence, top);
        self.report(|words| wug::review(&self.space, words, path, &options))
    }
}
