//! `lexicon reread`, and what `device reread` shares with it.

use std::path::PathBuf;

use super::lexicon::named;
use super::output::{warn, words};
use super::{Output, SpaceArg};
use crate::{Error, Learner, Lexicon, MaskedModel, Method, Options, Reread, Result, Space};

#[derive(clap::Args)]
pub(super) struct ModelArg {
    /// The masked language model: a folder or a Hugging Face name
    #[arg(long, value_name = "MODEL")]
    mlm: PathBuf,
}

impl ModelArg {
    pub fn learner(&self, space: &Space) -> Result<Learner> {
        let has_network = Method::default_for(space.view()) == Method::Wug;
        let method = if has_network { Method::Wug } else { Method::MlmSubstitutes };
        let learner = Learner::new(space, Options::new(method))?;
        Ok(learner.with_masked_model(&MaskedModel::open(&self.mlm)?))
    }
}

#[derive(clap::Args)]
pub(super) struct RereadFile {
    /// The lexicon
    file: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArg,
}

impl RereadFile {
    pub fn run(self, lexicon: Option<PathBuf>, space: &SpaceArg, output: Output) -> Result<()> {
        let path = named(self.file.or(lexicon))?;
        path.metadata().map_err(Error::io(&path))?;
        let space = space.open()?;
        let reread = |lexicon: &mut Lexicon| self.model.learner(&space)?.reread(lexicon);
        print_reread(&Lexicon::update(&path, &space, reread)?, output)
    }
}

pub(super) fn print_reread(reread: &Reread, output: Output) -> Result<()> {
    if let Some(word) = reread.unread.first() {
        let count = words(reread.unread.len());
        warn(&format!("too few sentences were kept to read {count} again, such as \"{word}\""));
    }
    output.print(reread, |_| vec![format!("Read {} again.", words(reread.words.len()))])
}
