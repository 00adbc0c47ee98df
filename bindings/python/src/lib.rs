//! The native half of the Python package. `../wug` gives it its public shape.

mod evaluate;
mod labels;
mod learner;
mod lexicon;
mod running;
mod settings;
mod space;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        evaluate::evaluate, labels::Labels, learner::Learner, lexicon::Lexicon, space::Space,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
