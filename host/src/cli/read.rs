use std::path::{Path, PathBuf};

use wug_runtime::files::temporary::Temporary;
use wug_runtime::require;

use super::learn::Keep;
use super::output::warn;
use super::{Output, SpaceArg};
use crate::{Error, Learner, Lexicon, MaskedModel, Method, Options, ReadOptions, Reading, Result};

#[derive(clap::Args)]
pub(super) struct Read {
    /// Text files, plain, .gz or .xz, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// The lexicon to learn into, which need not exist yet
    #[arg(long, value_name = "FILE")]
    lexicon: PathBuf,
    /// Leave out new words that are in fewer sentences
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().min_count)]
    min_count: u64,
    /// Learn at most this many words, the commonest first
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().max_words)]
    max_words: usize,
    /// Sentences run over the ends of lines, and a blank line ends a paragraph
    #[arg(long)]
    wrapped: bool,
    /// Learn from context alone
    #[arg(long)]
    no_spelling: bool,
    /// A masked language model to add to wug's evidence: a folder or a Hugging Face name
    #[arg(long, value_name = "MODEL")]
    mlm: Option<PathBuf>,
    #[command(flatten)]
    keep: Keep,
}

impl Read {
    pub fn run(mut self, output: Output) -> Result<()> {
        let space = self.space.load()?;
        let mut options = Options::new(Method::default_for(space.view()));
        options.spelling = !self.no_spelling;
        let mut learner = self.keep.apply(Learner::new(&space, options)?);
        if let Some(model) = &self.mlm {
            learner = learner.with_masked_model(&MaskedModel::open(model)?);
            require!(learner.uses_masked_model(), BadOption, "--mlm needs a space that is fitted");
        }
        let is_stream = |path: &&mut PathBuf| {
            path.as_os_str() == "-"
                || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
        };
        let _spooled =
            self.files.iter_mut().filter(is_stream).map(spool).collect::<Result<Vec<_>>>()?;
        let mut options = ReadOptions::default();
        options.min_count = self.min_count;
        options.max_words = self.max_words;
        options.wrapped = self.wrapped;
        let reading = Lexicon::update(&self.lexicon, &space, |lexicon| {
            learner.read(lexicon, &self.files, &options)
        })?;
        if learner.options().method != Method::Wug {
            warn(
                "this space is not fitted, so the method was bag: `wug fit` on a book or more does better",
            );
        }
        if reading.over_limit > 0 {
            warn(&format!(
                "the {} rarest new words were left out: raise --max-words",
                reading.over_limit
            ));
        }
        if reading.kept > 0 {
            warn(&format!(
                "{} words were learned by another method or model, and stay as they are",
                reading.kept
            ));
        }
        output.print(&reading, |Reading { tokens, unknown, learned, refined, .. }| {
            vec![format!("Read {tokens} words. The space lacks {unknown} distinct ones: {learned} learned, {refined} refined.")]
        })
    }
}

/// Copies a stream to a temporary file, since text is read twice, and points `path` at the copy.
fn spool(path: &mut PathBuf) -> Result<Temporary> {
    let copy = Temporary::private("piped-text-").map_err(Error::io(&std::env::temp_dir()))?;
    let copied = match path == Path::new("-") {
        true => std::io::copy(&mut std::io::stdin().lock(), &mut copy.file()),
        false => std::fs::File::open(&path)
            .and_then(|mut stream| std::io::copy(&mut stream, &mut copy.file())),
    };
    copied.map_err(Error::io(path))?;
    *path = copy.path().into();
    Ok(copy)
}
