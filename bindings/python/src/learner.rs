//! Learning, reading, labelling and evaluating by one method.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::prelude::*;
use wug::eval::{self, Candidate};
use wug::{Error, MaskedModel, Method, Options, Task};
use wug_documents::Documents;
use wug_documents::Format::{self, Csv, Html, Json, Markdown, Rst, Text, Xml};

use crate::lexicon::Lexicon;
use crate::space::Space;
use crate::{Report, Settings, cwi_named, method_named, named, report, run};

const FORMATS: [(&str, Format); 7] = [
    ("text", Text),
    ("html", Html),
    ("xml", Xml),
    ("markdown", Markdown),
    ("rst", Rst),
    ("json", Json),
    ("csv", Csv),
];

#[pyclass(frozen, module = "wug._native")]
pub struct Learner {
    learner: wug::Learner,
    seed: u64,
    /// The method, and the command's flags for the settings that it ignores.
    #[pyo3(get)]
    unused: (&'static str, Vec<&'static str>),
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
        settings: Settings<'_>,
    ) -> PyResult<Self> {
        let usual = match Method::default_for(space.0.view()) {
            Method::Bag if mlm.is_some() => Method::MlmSubstitutes,
            usual => usual,
        };
        let mut options = Options::tuned(space.0.view(), method.map_or(Ok(usual), method_named)?);
        options.cwi = cwi_named(cwi)?;
        let liu_code = settings.call_method1("pop", ("liu_code", false))?.is_truthy()?;
        apply!(settings => options: center, spelling, sample, self_threshold, cwi_threshold, alpha,
            min_alpha, beta, kappa, lambda, negatives, window, window_decay, n2v_sample,
            sample_decay, epochs);
        let unused = wug_runtime::unused_options(&options, seed, mlm.is_some());
        run(|| {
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
            Ok(Self { learner, seed, unused: (options.method.name(), unused) })
        })
    }

    fn space(&self) -> Space {
        Space(self.learner.space().clone())
    }

    /// Each word's result, or the message of its refusal. Without a lexicon, they run side by side.
    fn learn(&self, lessons: Vec<(String, Vec<String>)>, lexicon: Option<&Lexicon>) -> Report {
        let outcome = |learned: wug::Result<_>| learned.map_err(|cause| cause.to_string());
        let Some(lexicon) = lexicon else {
            let all = lessons.par_iter().map(|(word, texts)| self.learner.learn(word, texts));
            return report(|| Ok(all.map(outcome).collect::<Vec<_>>()));
        };
        lexicon.report(|words| {
            let all =
                lessons.iter().map(|(word, texts)| self.learner.learn_into(words, word, texts));
            Ok(all.map(outcome).collect::<Vec<_>>())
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
        settings: Settings<'_>,
    ) -> Report {
        let mut layout = wug_documents::Options::default();
        layout.format = format.map(|name| named("format", name, &FORMATS)).transpose()?;
        layout.field = field;
        let mut options = wug::ReadOptions::default();
        apply!(settings => options: min_count, max_words, wrapped, terms, phrases, other_senses, thorough);
        lexicon.report(|words| {
            let documents = Documents::open(&files, &layout)?;
            let reading = self.learner.read(words, documents.files(), &options)?;
            Ok((reading, documents.count(), documents.passed_over().to_vec(), documents.warnings()))
        })
    }

    /// Scores this learner or, in its space and with its seed, the function `own`.
    fn evaluate(
        &self,
        own: Option<Py<PyAny>>,
        benchmark: &str,
        paths: Vec<PathBuf>,
        parent: Option<&Space>,
        versus: Option<&Self>,
        settings: Settings<'_>,
    ) -> Report {
        let mut options = eval::EvalOptions::default();
        options.parent = parent.map(|parent| parent.0.clone());
        options.versus = versus.map(|versus| versus.learner.clone());
        apply!(settings => options: shuffles, seeds, contexts, trials, corpus);

        // The function's first exception stops the benchmark, and is raised again.
        let raised = Arc::new(OnceLock::<PyErr>::new());
        let (first, space) = (raised.clone(), self.learner.space());
        let candidate = match own {
            None => Candidate::from(&self.learner),
            Some(own) => {
                let call = move |word: &str, sentences: &[String]| {
                    let vector = Python::attach(|py| own.call1(py, (word, sentences))?.extract(py));
                    vector.map_err(|error| Error::request(first.get_or_init(|| error)))
                };
                run(|| Candidate::own(space, self.seed, call))?
            }
        };
        let score = match (benchmark, &paths[..]) {
            ("chimera", _) => report(|| eval::chimera(candidate, &paths, &options)),
            ("nonce", [path]) => report(|| eval::nonce(candidate, path, &options)),
            ("crw", [path]) => report(|| eval::crw(candidate, path, &options)),
            ("cloze", [path]) => report(|| eval::cloze(candidate, path)),
            ("kinds", [path]) => report(|| eval::kinds(candidate, path)),
            ("men", [path]) => report(|| eval::men(space, path)),
            _ => Err(PyValueError::new_err(format!("{benchmark} takes one path"))),
        };
        raised.get().map_or(score, |error| Err(error.clone_ref(settings.py())))
    }
}

#[derive(FromPyObject)]
enum Examples {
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

#[pyclass(frozen, module = "wug._native")]
pub struct Labels(wug::Labels);

#[pymethods]
impl Labels {
    #[new]
    fn new(
        learner: &Learner,
        task: &str,
        lexicon: &Lexicon,
        examples: Option<Examples>,
        things: Option<Examples>,
        threshold: Option<f32>,
    ) -> PyResult<Self> {
        let task = named("task", task, &[Task::Pick, Task::Match].map(|task| (task.name(), task)))?;
        let absent = format!("give examples: the space has no labels for {}", task.name());
        let words = &*lexicon.lock();
        run(|| {
            let mut labels = match examples {
                Some(examples) => wug::Labels::of(&learner.learner, task, words, examples.read()?)?,
                None => wug::Labels::compiled(&learner.learner, task)?
                    .ok_or(Error::BadOption(absent))?,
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

    fn compile(&self) -> PyResult<Space> {
        run(|| self.0.compile()).map(Space)
    }
}
