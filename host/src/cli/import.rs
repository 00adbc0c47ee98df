use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use wug_build::{companions, import_with_remarks};
use wug_runtime::files;

use super::Output;
use super::info::save_and_describe;
use super::output::warn;
use crate::{Encoding, ImportOptions, Result};

/// The files beside the vectors, which `import` reads and `export` writes.
#[derive(clap::Args)]
pub(super) struct TableFiles {
    /// The output weights that go with the vectors, for Nonce2Vec and informativeness
    #[arg(long, value_name = "FILE")]
    pub output_vectors: Option<PathBuf>,
    /// A CBOW model's input vectors, for informativeness
    #[arg(long, value_name = "FILE")]
    pub cbow_input: Option<PathBuf>,
    /// That model's output weights
    #[arg(long, value_name = "FILE")]
    pub cbow_output: Option<PathBuf>,
    /// A word and its count on each line
    #[arg(long, value_name = "FILE")]
    pub counts: Option<PathBuf>,
}

impl TableFiles {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.output_vectors, &self.cbow_input, &self.cbow_output, &self.counts]
            .into_iter()
            .flatten()
    }
}

#[derive(clap::Args)]
pub(super) struct Import {
    /// word2vec, GloVe or fastText vectors, plain or compressed, or a model's folder or safetensors
    vectors: PathBuf,
    /// The space to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    tables: TableFiles,
    /// How the tables are stored
    #[arg(long, default_value = "f32", value_parser = encoding())]
    encoding: Encoding,
    /// Read only the first N vectors
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Whom the space's note credits for the vectors
    #[arg(long, value_name = "TEXT")]
    credit: Option<String>,
    /// The character set of the words, such as latin1 or windows-1251 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    charset: Option<String>,
}

fn encoding() -> impl TypedValueParser<Value = Encoding> {
    let all = || Encoding::ALL.iter().copied();
    PossibleValuesParser::new(all().map(Encoding::name)).try_map(move |name| {
        all().find(|encoding| encoding.name() == name).ok_or("no such encoding")
    })
}

impl Import {
    pub fn run(self, output: Output) -> Result<()> {
        let companions = companions(&self.vectors)?;
        files::check_outputs(
            self.tables.paths().chain([&self.vectors]).chain(&companions),
            [&self.output],
        )?;
        let TableFiles { output_vectors, cbow_input, cbow_output, counts } = self.tables;
        let mut options = ImportOptions::default();
        options.output_vectors = output_vectors;
        options.cbow_input = cbow_input;
        options.cbow_output = cbow_output;
        options.counts = counts;
        options.encoding = self.encoding;
        options.limit = self.limit;
        options.credit = self.credit.unwrap_or_default();
        options.charset = self.charset;
        let (space, remarks) = import_with_remarks(&self.vectors, &options)?;
        remarks.iter().for_each(|remark| warn(remark));
        save_and_describe(&space, &self.output, output)
    }
}
