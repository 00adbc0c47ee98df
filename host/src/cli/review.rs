//! `wug lexicon report`, `glossary` and `synonyms`.

use std::path::PathBuf;

use serde::Serialize;
use wug_runtime::{files, require};

use super::lexicon::named;
use super::{Output, SpaceArg};
use crate::{Lexicon, Result, ReviewFormat, ReviewOptions};

#[derive(clap::Args)]
pub(super) struct Review {
    /// The lexicon
    file: Option<PathBuf>,
    /// The file to write [default: the lexicon's name, ending in .html, .csv or .synonyms.txt]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out words that are in fewer sentences
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Leave out words with a lower confidence [default: 0; for synonyms 0.9]
    #[arg(long, value_name = "P")]
    min_confidence: Option<f32>,
    /// The most guesses of each word [default: 5; for synonyms 1]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

#[derive(Serialize)]
struct Written {
    path: String,
    words: usize,
    left_out: usize,
}

impl Review {
    pub fn run(
        self,
        format: ReviewFormat,
        lexicon: Option<PathBuf>,
        space: &SpaceArg,
        output: Output,
    ) -> Result<()> {
        let file = named(self.file.or(lexicon))?;
        let extension = match format {
            ReviewFormat::Report => "html",
            ReviewFormat::Glossary => "csv",
            _ => "synonyms.txt",
        };
        // People edit a glossary or synonyms, which must not be lost to a default.
        let may_replace = self.output.is_some() || format == ReviewFormat::Report;
        let path = self.output.unwrap_or_else(|| file.with_extension(extension));
        let name = path.display().to_string();
        require!(
            may_replace || !path.exists(),
            BadOption,
            "{name} exists: name the file to write with -o"
        );
        files::check_outputs(space.space.iter().chain([&file]), [&path])?;

        let mut options = ReviewOptions::new(format);
        options.min_count = self.min_count.unwrap_or(options.min_count);
        options.min_confidence = self.min_confidence.unwrap_or(options.min_confidence);
        options.top = self.top.unwrap_or(options.top);
        options.lexicon_name = file.display().to_string();
        let space = space.open()?;
        let lexicon = Lexicon::open_for(&file, &space)?;
        let words = crate::review(&space, &lexicon, &path, &options)?;

        // With `-o /dev/stdout`, a summary would end up among the words.
        if !path.is_file() || path.starts_with("/dev") {
            return Ok(());
        }
        let all = lexicon.entries().len();
        let written = Written { path: name, words, left_out: all - words };
        output.print(&written, |_| vec![format!("Wrote {}: {words} of {all} words", written.path)])
    }
}
