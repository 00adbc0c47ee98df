//! Stands in for the masked language model in a build without the `mlm` feature.

use std::path::Path;

use wug_core::Neighbour;

use super::Slot;
use crate::passage::Prediction;
use crate::{Error, Result, Space};

pub(super) enum Model {}

pub(super) struct Candidates;

impl Model {
    pub fn open(_: &Path) -> Result<Self> {
        Err(Error::request(
            "this wug was built without masked language models: build it again with its \
             feature `mlm`",
        ))
    }

    pub fn identity(&self) -> u64 {
        match *self {}
    }

    pub fn candidates_in(&self, _: &Space) -> Candidates {
        match *self {}
    }

    pub fn predictions(&self, _: &[Slot<'_>]) -> Result<Vec<Vec<Prediction>>> {
        match *self {}
    }

    pub fn substitutes(&self, _: &[Slot<'_>], _: &Candidates) -> Result<Vec<Vec<Neighbour>>> {
        match *self {}
    }
}
