use std::path::PathBuf;

use serde::Serialize;
use wug_runtime::files::{check_outputs, is_same_file};
use wug_runtime::require;

use super::output::warn;
use super::{Output, SpaceArg};
use crate::{Error, Lexicon, Result};

#[derive(clap::Args)]
pub(super) struct Manage {
    #[command(subcommand)]
    action: Action,
    /// The lexicon, if it is not the first argument
    #[arg(long, value_name = "FILE", global = true)]
    lexicon: Option<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the learned words
    List {
        /// The lexicon
        file: Option<PathBuf>,
    },
    /// Remove words
    Forget {
        /// The lexicon, then the words
        #[arg(required = true, value_name = "FILE WORD")]
        arguments: Vec<String>,
    },
    /// Join lexicons into what one would have learned
    Merge {
        /// The lexicons
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The lexicon to write [default: --lexicon, which then joins in]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Leave out words that are in fewer sentences, all told
        #[arg(long, value_name = "N", default_value_t = 1)]
        min_count: u64,
    },
}

#[derive(Serialize)]
struct Listing<'a> {
    words: Vec<Listed<'a>>,
    dimensions: usize,
    fingerprint: String,
}

#[derive(Serialize)]
struct Listed<'a> {
    word: &'a str,
    method: &'static str,
    sentences: u64,
    confidence: Option<f32>,
}

#[derive(Serialize)]
struct Remaining {
    words: usize,
}

impl Manage {
    pub fn run(self, output: Output) -> Result<()> {
        let unnamed = || Error::request("name the lexicon's file");
        let (path, words) = match self.action {
            Action::List { file } => {
                return list(&Lexicon::open(file.or(self.lexicon).ok_or_else(unnamed)?)?, output);
            }
            Action::Forget { mut arguments } => {
                let path = self.lexicon.unwrap_or_else(|| arguments.remove(0).into());
                require!(
                    !arguments.is_empty(),
                    "name the lexicon's file, then the words to forget"
                );
                path.metadata().map_err(Error::io(&path))?;
                let words = Lexicon::update_with(
                    &path,
                    || Lexicon::open(&path),
                    |lexicon| {
                        let absent = arguments.iter().find(|word| lexicon.get(word).is_none());
                        absent.map_or(Ok(()), |word| {
                            Err(Error::content(&path, format!("it has no word \"{word}\"")))
                        })?;
                        arguments.iter().for_each(|word| _ = lexicon.forget(word));
                        Ok(lexicon.entries().len())
                    },
                )?;
                (path, words)
            }
            Action::Merge { mut files, output: target, min_count } => {
                let joins = self
                    .lexicon
                    .clone()
                    .filter(|lexicon| lexicon.exists() && !files.contains(lexicon));
                files.splice(0..0, joins);
                check_outputs(&self.space.space, target.as_ref().or(self.lexicon.as_ref()))?;
                // --lexicon is the one input that is meant to take the others in.
                let is_joined =
                    |file: &&PathBuf| self.lexicon.iter().any(|own| is_same_file(own, file));
                check_outputs(files.iter().filter(|file| !is_joined(file)), &target)?;
                let path = target
                    .or(self.lexicon)
                    .ok_or_else(|| Error::request("name the lexicon to write with -o"))?;
                let space = self.space.open()?;
                let words = Lexicon::update_with(
                    &path,
                    || Ok(Lexicon::new(&space)),
                    |merged| {
                        for file in &files {
                            let clashes =
                                merged.merge(&space, &Lexicon::open_for(file, &space)?)?;
                            if let Some(first) = clashes.first() {
                                warn(&format!(
                                    "{}: {} words, such as \"{first}\", were learned by methods that \
                                     cannot be combined: the entries with more sentences stay",
                                    file.display(),
                                    clashes.len()
                                ));
                            }
                        }
                        merged.retain(|entry| entry.sentences >= min_count);
                        Ok(merged.entries().len())
                    },
                )?;
                (path, words)
            }
        };
        output.print(&Remaining { words }, |_| {
            vec![format!("{} holds {words} words", path.display())]
        })
    }
}

fn list(lexicon: &Lexicon, output: Output) -> Result<()> {
    let words = lexicon.entries().iter().map(|entry| Listed {
        word: &entry.word,
        method: entry.method.name(),
        sentences: entry.sentences,
        confidence: entry.confidence,
    });
    let fingerprint = format!("{:016x}", lexicon.fingerprint());
    let listing = Listing { words: words.collect(), dimensions: lexicon.dimensions(), fingerprint };
    output.print(&listing, |listing| {
        let line = |Listed { word, method, sentences, confidence }: &Listed<'_>| {
            let confidence =
                confidence.map(|confidence| format!("{confidence:.2}")).unwrap_or_default();
            format!("{sentences:>9}  {confidence:>10}  {method:14} {word}")
        };
        let head = format!("sentences  confidence  {:14} word", "method");
        [head].into_iter().chain(listing.words.iter().map(line)).collect()
    })
}
