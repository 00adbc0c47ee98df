//! Stands in for the masked language model in a build without the `mlm` feature.

use std::path::Path;

use wug_core::Neighbour;

use super::Slot;
use crate::{Error, Result, Space};

pub(super) enum Model {}

impl Model {
    pub fn open(_: &Path) -> Result<Self> {
        Err(Error::request(
            "this wug was built without masked language models: install or build it again with \
             `--features mlm`",
        ))
    }

    pub fn identity(&self) -> u64 {
        match *self {}
    }

    pub fn rows_in(&self, _: &Space) -> Vec<Option<u32>> {
        match *self {}
    }

    pub fn substitutes(&self, _: &[Slot<'_>], _: &[Option<u32>]) -> Vec<Vec<Neighbour>> {
        match *self {}
    }
}
