//! Tests of the command and the libraries together.

mod a_la_carte;
mod benchmarks;
mod cloze;
mod context2vec;
mod emulated;
mod encoder;
mod eval;
mod everyday;
mod export;
#[cfg(unix)]
mod faults;
mod fetch;
mod fitting;
mod formulas;
mod handover;
mod histories;
mod import;
mod imports;
mod kinds;
mod labels;
mod labels_files;
mod learn;
mod lexicon;
mod make_corpus;
mod masked_models;
mod options;
#[cfg(unix)]
mod overwriting;
mod prune;
mod reading;
mod recurrent;
mod reference;
mod reproduce;
mod requests;
mod sbc;
mod search;
mod service;
mod stored;
mod train;
mod trained_rows;

/// A new folder to run the command in.
fn folder() -> wug_tests::Folder {
    wug_tests::Folder::new(env!("CARGO_BIN_EXE_wug-under-test"))
}
