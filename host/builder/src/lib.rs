//! Making a word space: [`train`] or [`import`] one, [`fit`] learners to it, [`prune`] it for a
//! chip, and [`export`] it for other tools. [`review`] hands over a lexicon.

mod axes;
mod carry;
mod corpus;
mod fit;
mod formats;
mod prune;
mod review;
mod sampler;
mod train;

pub use carry::{carry, carry_all};
pub use fit::{FitOptions, fit};
pub use formats::{
    ExportOptions, Exported, Format, ImportOptions, export, import, import_with_remarks,
};
pub use prune::{PruneOptions, prune};
pub use review::{ReviewFormat, ReviewOptions, review};
pub use train::{Model, Stop, TrainOptions, train, train_until};
