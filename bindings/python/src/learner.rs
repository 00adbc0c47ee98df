//! Learning, reading and evaluating by one method.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use wug::eval::{self, EvalOptions};
use wug::{MaskedModel, Method, Options, ReadOptions};
use wug_runtime::unused_options;

use crate::lexicon::Lexicon;
use crate::running::{report, run};
use crate::settings::{self, apply, named};
use crate::space::Space;

#[pyclass(frozen, module = "wug._native")]
pub struct Learner {
    pub learner: wug::Learner,
    /// The settings that were given and that the method ignores, as the command's flags.
    #[pyo3(get)]
    unused: Vec<&'static str>,
}

#[derive(Clone, Copy)]
enum Benchmark {
    Nonce,
    Chimera,
    Crw,
    Men,
}

#[pymethods]
impl Learner {
    #[new]
    fn new(
        space: &Space,
        method: Option<&str>,
        cwi: &str,
        seed: u64,
        mlm: Option<PathBuf>,
        keep_sentences: Option<usize>,
        settings: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let usual = match Method::default_for(space.0.view()) {
            Method::Bag if mlm.is_some() => Method::MlmSubstitutes,
            usual => usual,
        };
        let mut options =
            Options::tuned(space.0.view(), method.map_or(Ok(usual), settings::method)?);
        options.cwi = settings::cwi(cwi)?;
        let liu_code = settings.call_method1("pop", ("liu_code", false))?.is_truthy()?;
        apply!(settings => options: center, spelling, sample, self_threshold, cwi_threshold, alpha,
            min_alpha, beta, kappa, lambda, negatives, window, window_decay, n2v_sample,
            sample_decay, epochs);
        run(settings.py(), || {
            let mut learner = wug::Learner::new(&space.0, options)?.with_seed(seed);
            if let Some(most) = keep_sentences {
                learner = learner.with_sentences_kept(most);
            }
            if liu_code {
                learner = learner.with_liu_code()?;
            }
            if let Some(name) = &mlm {
                learner = learner.with_masked_model(&MaskedModel::open(name)?);
            }
            Ok(Self { learner, unused: unused_options(&options, seed, mlm.is_some()) })
        })
    }

    fn method(&self) -> &'static str {
        self.learner.options().method.name()
    }

    fn space(&self) -> Space {
        Space(self.learner.space().clone())
    }

    /// Each word's result, or the message of its refusal. Without a lexicon, they run side by side.
    fn learn<'py>(
        &self,
        py: Python<'py>,
        lessons: Vec<(String, Vec<String>)>,
        mut lexicon: Option<PyRefMut<'py, Lexicon>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let lexicon = lexicon.as_mut().map(|lexicon| &mut lexicon.0);
        let outcome = |learned: wug::Result<_>| learned.map_err(|cause| cause.to_string());
        report(py, || {
            Ok::<Vec<_>, _>(match lexicon {
                Some(lexicon) => lessons
                    .iter()
                    .map(|(word, sentences)| {
                        outcome(self.learner.learn_into(lexicon, word, sentences))
                    })
                    .collect(),
                None => lessons
                    .par_iter()
                    .map(|(word, sentences)| outcome(self.learner.learn(word, sentences)))
                    .collect(),
            })
        })
    }

    fn listen<'py>(
        &self,
        py: Python<'py>,
        lexicon: &mut Lexicon,
        utterances: Vec<String>,
        dry_run: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        report(py, || match dry_run {
            true => self.learner.listen(&lexicon.0, &utterances),
            false => self.learner.listen_into(&mut lexicon.0, &utterances),
        })
    }

    fn read<'py>(
        &self,
        lexicon: &mut Lexicon,
        files: Vec<PathBuf>,
        format: Option<&str>,
        field: Option<String>,
        settings: &Bound<'py, PyDict>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut layout = wug_documents::Options::default();
        layout.format = format.map(settings::document_format).transpose()?;
        layout.field = field;
        let mut options = ReadOptions::default();
        apply!(settings => options: min_count, max_words, wrapped, terms, phrases, other_senses, thorough);
        report(settings.py(), || {
            let documents = wug_documents::Documents::open(&files, &layout)?;
            let reading = self.learner.read(&mut lexicon.0, documents.files(), &options)?;
            Ok((reading, documents.count(), documents.passed_over().to_vec(), documents.warnings()))
        })
    }

    fn evaluate<'py>(
        &self,
        benchmark: &str,
        paths: Vec<PathBuf>,
        parent: Option<&Space>,
        versus: Option<&Self>,
        settings: &Bound<'py, PyDict>,
    ) -> PyResult<Bound<'py, PyAny>> {
        use Benchmark::{Chimera, Crw, Men, Nonce};
        let py = settings.py();
        let learner = &self.learner;
        let mut options = EvalOptions::default();
        options.parent = parent.map(|parent| parent.0.clone());
        options.versus = versus.map(|versus| versus.learner.clone());
        apply!(settings => options: shuffles, contexts, trials);
        let benchmarks = [("nonce", Nonce), ("chimera", Chimera), ("crw", Crw), ("men", Men)];
        match (named("benchmark", benchmark, benchmarks)?, &paths[..]) {
            (Chimera, _) => report(py, || eval::chimera(learner, &paths, &options)),
            (Nonce, [path]) => report(py, || eval::nonce(learner, path, &options)),
            (Crw, [path]) => report(py, || eval::crw(learner, path, &options)),
            (Men, [path]) => report(py, || eval::men(learner.space(), path)),
            _ => Err(PyValueError::new_err(format!("{benchmark} takes one path"))),
        }
    }
}
