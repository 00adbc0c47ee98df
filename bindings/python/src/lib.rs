//! The native half of the Python package, which `../wug` gives its public shape. It runs wug without
//! the GIL, and gives results as dicts and lists with the keys of the command's JSON.

/// Sets the listed fields of `$options` from a dict, and refuses any other key.
macro_rules! apply {
    ($settings:expr => $options:ident: $($field:ident),*) => {
        for (key, value) in $settings.iter() {
            match key.extract::<String>()?.as_str() {
                $(stringify!($field) => $options.$field = value.extract()?,)*
                other => {
                    let known = [$(stringify!($field)),*].join(", ");
                    let message = format!("no setting \"{other}\": choose from {known}");
                    return Err(pyo3::exceptions::PyTypeError::new_err(message));
                }
            }
        }
    };
}

mod learner;
mod lexicon;
mod space;

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::{PyKeyError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use wug::{Cwi, Method};

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<space::Space>()?;
    module.add_class::<lexicon::Lexicon>()?;
    module.add_class::<learner::Learner>()?;
    module.add_class::<learner::Labels>()?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))
}

type Settings<'py> = Bound<'py, pyo3::types::PyDict>;
type Report = PyResult<Py<PyAny>>;

/// A forked worker inherits a pool but not its threads, so each process makes its own.
fn pool() -> PyResult<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut held = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some((_, pool)) = held.as_ref().filter(|(owner, _)| *owner == process) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().build();
    let pool = Arc::new(pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?);
    // Dropping an inherited pool would signal threads that do not exist.
    std::mem::forget(held.replace((process, pool.clone())));
    Ok(pool)
}

fn run<T: Send>(work: impl FnOnce() -> wug::Result<T> + Send) -> PyResult<T> {
    let pool = pool()?;
    Python::attach(|py| py.detach(|| pool.install(work))).map_err(|error| match &error {
        // From the number, Python picks a subclass such as FileNotFoundError.
        wug::Error::Io { path, source, .. } => match source.raw_os_error() {
            Some(number) if cfg!(unix) => {
                PyOSError::new_err((number, source.to_string(), path.clone().into_os_string()))
            }
            _ => std::io::Error::new(source.kind(), error.to_string()).into(),
        },
        wug::Error::UnknownWord { .. } => PyKeyError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    })
}

fn report<T: Send + serde::Serialize>(work: impl FnOnce() -> wug::Result<T> + Send) -> Report {
    let result = run(work)?;
    Python::attach(|py| Ok(pythonize::pythonize(py, &result)?.unbind()))
}

/// The choice called `name`.
fn named<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(name));
    found.map(|choice| choice.1).ok_or_else(|| {
        let known = Vec::from_iter(choices.iter().map(|choice| choice.0)).join(", ");
        PyValueError::new_err(format!("no {what} \"{name}\": choose from {known}"))
    })
}

fn method_named(name: &str) -> PyResult<Method> {
    named("method", name, &Vec::from_iter(Method::ALL.iter().map(|&one| (one.name(), one))))
}

fn cwi_named(name: &str) -> PyResult<Cwi> {
    named("cwi", name, &[("exact", Cwi::Exact), ("fast", Cwi::Fast)])
}
