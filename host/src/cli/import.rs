use std::path::PathBuf;

use wug_build::import_with_remarks;
use wug_runtime::files;

use super::Output;
use super::info::save_and_describe;
use super::output::warn;
use crate::{ImportOptions, Result};

#[derive(clap::Args)]
pub(super) struct Import {
    /// word2vec, GloVe or fastText vectors, plain or compressed, or a model's folder or safetensors
    vectors: PathBuf,
    /// The space to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: ImportOptions,
}

impl Import {
    pub fn run(self, output: Output) -> Result<()> {
        files::check_outputs(self.options.inputs(&self.vectors)?, [&self.output])?;
        let (space, remarks) = import_with_remarks(&self.vectors, &self.options)?;
        remarks.iter().for_each(|remark| warn(remark));
        save_and_describe(&space, &self.output, output)
    }
}
