//! Ends a training run early, from another thread.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

#[derive(Default)]
pub struct Stop {
    training: AtomicBool,
    asked: AtomicBool,
}

impl Stop {
    /// Asks the run to stop. False if it has nothing to keep yet, or was asked before.
    pub fn ask(&self) -> bool {
        !self.asked.swap(true, SeqCst) && self.training.load(SeqCst)
    }

    pub(super) fn begin_training(&self) {
        self.training.store(true, SeqCst);
    }

    pub(super) fn is_asked(&self) -> bool {
        self.asked.load(SeqCst)
    }
}
