//! Runs wug without the GIL, and turns its errors into exceptions.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::{PyKeyError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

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

pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> wug::Result<T> + Send) -> PyResult<T> {
    let pool = pool()?;
    py.detach(|| pool.install(work)).map_err(exception)
}

/// A result as dicts and lists, with the keys of the command's JSON.
pub type Report = PyResult<Py<PyAny>>;

/// [`run`], for a [`Report`].
pub fn report<T: Send + serde::Serialize>(
    py: Python<'_>,
    work: impl FnOnce() -> wug::Result<T> + Send,
) -> Report {
    Ok(pythonize::pythonize(py, &run(py, work)?)?.unbind())
}

fn exception(error: wug::Error) -> PyErr {
    match &error {
        // From the number, Python picks a subclass such as FileNotFoundError.
        wug::Error::Io { path, source, .. } => match source.raw_os_error() {
            Some(number) if cfg!(unix) => {
                PyOSError::new_err((number, source.to_string(), path.clone().into_os_string()))
            }
            _ => std::io::Error::new(source.kind(), error.to_string()).into(),
        },
        wug::Error::UnknownWord { .. } => PyKeyError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}
