use std::path::{Path, PathBuf};

use serde::Serialize;
use wug_runtime::{LockedLexicon, require};

use super::learn::answer_lines;
use super::moving::{Merge, Migrate};
use super::near::Top;
use super::output::{self, warn};
use super::reread::RereadFile;
use super::review::Review;
use super::{Output, SpaceArg};
use crate::{Error, Lexicon, Neighbour, Result, ReviewFormat, Shown, Space};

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
    /// List the learned words
    List {
        /// The lexicon
        file: Option<PathBuf>,
    },
    /// Show what a word may mean, and the sentences that say so
    Show {
        /// The lexicon, then the word
        #[arg(required = true, value_name = "FILE WORD")]
        arguments: Vec<String>,
        #[command(flatten)]
        top: Top,
    },
    /// Remove words, or sentences of one word
    Forget {
        /// The lexicon, then the words
        #[arg(required = true, value_name = "FILE WORD")]
        arguments: Vec<String>,
        /// Remove only this sentence, and learn the word again from its others
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        sentence: Vec<String>,
    },
    /// Join lexicons into what one would have learned
    Merge(Merge),
    /// Learn the words again from their sentences, in the space that --space names
    Migrate(Migrate),
    /// Learn the words again from their sentences, with a masked language model
    Reread(RereadFile),
    /// Write one searchable HTML page of the words, their guesses and their sentences
    Report(Review),
    /// Write the words, their guesses and an example of each as CSV
    Glossary(Review),
    /// Write the surer guesses as synonyms for Solr, Elasticsearch or OpenSearch
    Synonyms(Review),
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
    carried_over: bool,
    meaning: Option<&'a str>,
    ruled_out: Vec<&'a str>,
}

#[derive(Serialize)]
struct ShownWithNeighbours {
    #[serde(flatten)]
    shown: Shown,
    neighbours: Vec<Neighbour>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lacks_equivalent: bool,
}

impl Manage {
    pub fn run(self, output: Output) -> Result<()> {
        let Self { action, lexicon, space } = self;
        let file_among =
            |all: &mut Vec<String>| lexicon.clone().unwrap_or_else(|| all.remove(0).into());
        match action {
            Action::List { file } => list(&Lexicon::open(named(file.or(lexicon))?)?, output),
            Action::Show { mut arguments, top } => {
                let path = file_among(&mut arguments);
                require!(arguments.len() == 1, BadOption, "name the lexicon's file, then one word");
                output.print(&show(&path, &arguments[0], &space.open()?, top.top)?, shown_lines)
            }
            Action::Forget { mut arguments, sentence } => {
                let path = file_among(&mut arguments);
                print_size(&path, &forget(&path, &arguments, &sentence, &space)?, output)
            }
            Action::Merge(merge) => merge.run(lexicon, &space, output),
            Action::Migrate(migrate) => migrate.run(lexicon, &space, output),
            Action::Reread(reread) => reread.run(lexicon, &space, output),
            Action::Report(it) => it.run(ReviewFormat::Report, lexicon, &space, output),
            Action::Glossary(it) => it.run(ReviewFormat::Glossary, lexicon, &space, output),
            Action::Synonyms(it) => it.run(ReviewFormat::Synonyms, lexicon, &space, output),
        }
    }
}

pub(super) fn named(file: Option<PathBuf>) -> Result<PathBuf> {
    file.ok_or_else(|| Error::BadOption("name the lexicon's file".into()))
}

pub(super) fn print_size(path: &Path, lexicon: &Lexicon, output: Output) -> Result<()> {
    let words = lexicon.entries().len();
    let line = format!("{} holds {}", path.display(), output::words(words));
    output.print(&serde_json::json!({"words": words}), |_| vec![line])
}

fn no_word(path: &Path, word: &str) -> Error {
    Error::content(path, format!("it has no word \"{word}\""))
}

fn list(lexicon: &Lexicon, output: Output) -> Result<()> {
    let words = lexicon.entries().iter().map(|entry| Listed {
        word: &entry.word,
        method: entry.method.name(),
        sentences: entry.sentences,
        confidence: entry.confidence,
        carried_over: entry.is_carried_over(),
        meaning: entry.meaning(),
        ruled_out: entry.ruled_out().collect(),
    });
    let fingerprint = format!("{:016x}", lexicon.fingerprint());
    let listing = Listing { words: words.collect(), dimensions: lexicon.dimensions(), fingerprint };
    output.print(&listing, |listing| {
        let head = format!("sentences  confidence  {:14} word", "method");
        [head].into_iter().chain(listing.words.iter().map(Listed::line)).collect()
    })
}

impl Listed<'_> {
    fn line(&self) -> String {
        let Self { word, method, sentences, .. } = self;
        let confidence = self.confidence.map(|confidence| format!("{confidence:.2}"));
        let mark = if self.carried_over { " (carried over)" } else { "" };
        let taught = match self.meaning {
            Some(meaning) => format!(" (means {meaning})"),
            None if self.ruled_out.is_empty() => String::new(),
            None => format!(" (not {})", self.ruled_out.join(" or ")),
        };
        let confidence = confidence.unwrap_or_default();
        format!("{sentences:>9}  {confidence:>10}  {method:14} {word}{taught}{mark}")
    }
}

fn show(path: &Path, word: &str, space: &Space, top: usize) -> Result<ShownWithNeighbours> {
    let stored = Lexicon::open(path)?;
    let entry = stored.get(word).ok_or_else(|| no_word(path, word))?;
    let lexicon = stored.in_space(space);
    if let Err(Error::WrongSpace(_)) = lexicon {
        warn("the lexicon is of another space: pass that one with --space to see guesses");
        let shown = Shown::without_space(entry);
        return Ok(ShownWithNeighbours { shown, neighbours: Vec::new(), lacks_equivalent: false });
    }
    let lexicon = lexicon?;
    let shown = lexicon.show(space, word)?.ok_or_else(|| no_word(path, word))?;
    if !shown.current {
        warn("another network learned this word: `wug lexicon migrate` learns it again");
    }
    let entry = lexicon.get(word).unwrap_or(entry);
    let neighbours = space.telling_neighbours(&lexicon, entry, top)?;
    Ok(ShownWithNeighbours { shown, neighbours, lacks_equivalent: entry.lacks_equivalent() })
}

fn shown_lines(found: &ShownWithNeighbours) -> Vec<String> {
    let Shown { learned, count, forms, carried_over, senses, .. } = &found.shown;
    let loose = "No everyday equivalent found, so these guesses are loose.";
    let mut lines = Vec::from_iter(found.lacks_equivalent.then(|| loose.into()));
    lines.extend(answer_lines(learned, &found.neighbours));
    lines.push(String::new());
    lines.extend((!forms.is_empty()).then(|| format!("Also written: {}", forms.join(", "))));
    lines.extend(carried_over.then(|| "Carried over from another space.".into()));
    lines.push(format!("Sentences: {count}, of which {} kept", learned.sentences.len()));
    if senses.is_empty() {
        lines.extend(learned.sentences.iter().map(|sentence| format!("  {}", sentence.text)));
    }
    for (number, sense) in (1..).zip(senses) {
        let guesses: Vec<&str> = sense.guesses.iter().map(|guess| &*guess.word).collect();
        lines.push(format!("Sense {number}: {}", guesses.join(", ")));
        lines.extend(sense.sentences.iter().map(|sentence| format!("  {sentence}")));
    }
    lines
}

fn forget(path: &Path, words: &[String], texts: &[String], space: &SpaceArg) -> Result<Lexicon> {
    require!(!words.is_empty(), BadOption, "name the lexicon's file, then the words to forget");
    require!(texts.is_empty() || words.len() == 1, BadOption, "--sentence takes one word");
    path.metadata().map_err(Error::io(path))?;

    let file = LockedLexicon::open(path)?;
    let mut lexicon = file.lexicon()?.ok_or_else(|| no_word(path, &words[0]))?;
    if let Some(absent) = words.iter().find(|word| lexicon.get(word).is_none()) {
        return Err(no_word(path, absent));
    }
    if texts.is_empty() {
        lexicon.forget_each(words);
    } else {
        let space = space.open()?;
        for sentence in texts {
            if !lexicon.forget_sentence(&space, &words[0], sentence)? {
                let cause = format!("\"{}\" has no sentence \"{sentence}\"", words[0]);
                return Err(Error::content(path, cause));
            }
        }
    }
    file.replace(&lexicon)?;
    Ok(lexicon)
}
