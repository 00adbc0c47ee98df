//! Keyword arguments into wug's options.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wug::{Among, Cwi, Encoding, Method};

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
pub(crate) use apply;

/// The choice called `name`.
pub fn named<T>(
    what: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> PyResult<T> {
    let mut known = Vec::new();
    for (label, choice) in choices {
        if label.eq_ignore_ascii_case(name) {
            return Ok(choice);
        }
        known.push(label);
    }
    Err(PyValueError::new_err(format!("no {what} \"{name}\": choose from {}", known.join(", "))))
}

pub fn method(name: &str) -> PyResult<Method> {
    named("method", name, Method::ALL.iter().map(|&method| (method.name(), method)))
}

pub fn encoding(name: &str) -> PyResult<Encoding> {
    named("encoding", name, Encoding::ALL.iter().map(|&encoding| (encoding.name(), encoding)))
}

pub fn document_format(name: &str) -> PyResult<wug_documents::Format> {
    use wug_documents::Format::{Csv, Html, Json, Markdown, Rst, Text, Xml};
    let formats = [
        ("text", Text),
        ("html", Html),
        ("xml", Xml),
        ("markdown", Markdown),
        ("rst", Rst),
        ("json", Json),
        ("csv", Csv),
    ];
    named("format", name, formats)
}

pub fn among(name: &str) -> PyResult<Among> {
    use Among::{All, Known, Learned};
    named("among", name, [("known", Known), ("learned", Learned), ("all", All)])
}

pub fn cwi(name: &str) -> PyResult<Cwi> {
    named("cwi", name, [("exact", Cwi::Exact), ("fast", Cwi::Fast)])
}
