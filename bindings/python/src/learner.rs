//! Learning, reading and evaluating by one method.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use wug::{MaskedModel, Method, Options, ReadOptions};
use wug_runtime::unused_options;

use crate::lexicon::Lexicon;
use crate::running::{Report, report, run};
use crate::settings::{self, apply};
use crate::space::Space;

#[pyclass(frozen, module = "wug._native")]
pub struct Learner {
    pub learner: wug::Learner,
    /// The settings that were given and that the method ignores, as the command's flags.
    #[pyo3(get)]
    unused: Vec<&'static str>,
}

/// A word and its sentences.
type Lesson = (String, Vec<String>);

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
    fn learn(&self, py: Python<'_>, lessons: Vec<Lesson>, lexicon: Option<&Lexicon>) -> Report {
        let learner = &self.learner;
        let outcome = |learned: wug::Result<_>| learned.map_err(|cause| cause.to_string());
        let Some(lexicon) = lexicon else {
            let learn = |(word, sentences): &Lesson| outcome(learner.learn(word, sentences));
            return report(py, || Ok(lessons.par_iter().map(learn).collect::<Vec<_>>()));
        };
        lexicon.report(|words| {
            let learn = |(word, texts): &Lesson| outcome(learner.learn_into(words, word, texts));
            Ok(lessons.iter().map(learn).collect::<Vec<_>>())
        })
    }

    fn listen(&self, lexicon: &Lexicon, utterances: Vec<String>, dry_run: bool) -> Report {
        lexicon.report(|words| match dry_run {
            true => self.learner.listen(words, &utterances),
            false => self.learner.listen_into(words, &utterances),
        })
    }

    fn read(
        &self,
        lexicon: &Lexicon,
        files: Vec<PathBuf>,
        format: Option<&str>,
        field: Option<String>,
        settings: &Bound<'_, PyDict>,
    ) -> Report {
        let mut layout = wug_documents::Options::default();
        layout.format = format.map(settings::document_format).transpose()?;
        layout.field = field;
        let mut options = ReadOptions::default();
        apply!(settings => options: min_count, max_words, wrapped, terms, phrases, other_senses, thorough);
        lexicon.report(|words| {
            let documents = wug_documents::Documents::open(&files, &layout)?;
            let reading = self.learner.read(words, documents.files(), &options)?;
            Ok((reading, documents.count(), documents.passed_over().to_vec(), documents.warnings()))
        })
    }
}
