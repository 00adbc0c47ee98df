//! The handle on a masked language model, which exists with or without the `mlm` feature.

use std::path::Path;
use std::sync::Arc;

use super::masked::Model;
use crate::Result;

/// BERT, DistilBERT, RoBERTa or ModernBERT, for
/// [`Learner::with_masked_model`](crate::Learner::with_masked_model). Cloning one is cheap.
///
/// ```no_run
/// use wug_runtime::{Learner, MaskedModel, Method, Options, Space};
///
/// let model = MaskedModel::open("FacebookAI/roberta-base")?;
/// let learner = Learner::new(&Space::built_in()?, Options::new(Method::Wug))?;
/// let learned = learner.with_masked_model(&model).learn("zorp", &["She played the zorp."])?;
/// # Ok::<(), wug_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct MaskedModel {
    pub(super) model: Arc<Model>,
    pub(super) name: Arc<Path>,
}

impl MaskedModel {
    /// Loads a model from its folder, or by its Hugging Face name, which downloads it once.
    ///
    /// It fails unless the crate was built with the `mlm` feature.
    pub fn open(model: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { model: Arc::new(Model::open(model.as_ref())?), name: model.as_ref().into() })
    }

    /// A hash of the weights, the same wherever they were loaded from.
    pub(crate) fn identity(&self) -> u64 {
        self.model.identity()
    }
}

impl std::fmt::Debug for MaskedModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "MaskedModel({})", self.name.display())
    }
}
