//! An application's labels: those compiled into the space, and those added at run time.

mod choosing;
mod describing;
mod examples;
mod store;

pub(super) use self::choosing::floats_needed;
pub use self::choosing::{Choice, Question};
