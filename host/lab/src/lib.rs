//! Judging a word space: the benchmarks, where they come from, and the report that sets wug's
//! scores beside the papers'.

pub mod eval;
pub mod fetch;
pub mod reproduce;
