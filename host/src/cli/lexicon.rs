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
use crate::{Error, Lexicon, Neighbour, Result, ReviewFormat, Shown};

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

#[derive(Serialize)]
struct Remaining {
    words: usize,
}

impl Manage {
    pub fn run(self, output: Output) -> Result<()> {
        let Self { action, lexicon, space } = self;
        let file_among = |arguments: &mut Vec<String>| {
            lexicon.clone().unwrap_or_else(|| arguments.remove(0).into())
        };
        let review = |mut review: Review, format| {
            let file = named(review.file.take().or(lexicon.clone()))?;
            review.run(format, file, &space, output)
        };
        match action {
            Action::List { file } => list(&Lexicon::open(named(file.or(lexicon))?)?, output),
            Action::Show { mut arguments, top } => {
                let path = file_among(&mut arguments);
                require!(arguments.len() == 1, BadOption, "name the lexicon's file, then one word");
                show(&path, &arguments[0], &space, top.top, output)
            }
            Action::Forget { mut arguments, sentence } => {
                let path = file_among(&mut arguments);
                let remaining = forget(&path, &arguments, &sentence, &space)?;
                print_size(&path, &remaining, output)
            }
            Action::Merge(merge) => merge.run(lexicon, &space, output),
            Action::Migrate(migrate) => migrate.run(lexicon, &space, output),
            Action::Reread(reread) => reread.run(lexicon, &space, output),
            Action::Report(arguments) => review(arguments, ReviewFormat::Report),
            Action::Glossary(arguments) => review(arguments, ReviewFormat::Glossary),
            Action::Synonyms(arguments) => review(arguments, ReviewFormat::Synonyms),
        }
    }
}

pub(super) fn named(file: Option<PathBuf>) -> Result<PathBuf> {
    file.ok_or_else(|| Error::BadOption("name the lexicon's file".into()))
}

pub(super) fn print_size(path: &Path, lexicon: &Lexicon, output: Output) -> Result<()> {
    let words = lexicon.entries().len();
    output.print(&Remaining { words }, |_| {
        vec![format!("{} holds {}", path.display(), output::words(words))]
    })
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

fn show(path: &Path, word: &str, space: &SpaceArg, top: usize, output: Output) -> Result<()> {
    let space = space.open()?;
    let stored = Lexicon::open(path)?;
    let entry = stored.get(word).ok_or_else(|| no_word(path, word))?;
    let found = match stored.in_space(&space) {
        Ok(lexicon) => {
            let shown = lexicon.show(&space, word)?.ok_or_else(|| no_word(path, word))?;
            if !shown.current {
                warn("another network learned this word: `wug lexicon migrate` learns it again");
            }
            let entry = lexicon.get(word).unwrap_or(entry);
            let top = if entry.has_vector() { top } else { 0 };
            let neighbours = space.telling_neighbours(&lexicon, entry, top)?;
            ShownWithNeighbours { shown, neighbours, lacks_equivalent: entry.lacks_equivalent() }
        }
        Err(Error::WrongSpace(_)) => {
            warn("the lexicon is of another space: pass that one with --space to see guesses");
            let shown = Shown::without_space(entry);
            ShownWithNeighbours { shown, neighbours: Vec::new(), lacks_equivalent: false }
        }
        Err(other) => return Err(other),
    };
    output.print(&found, ShownWithNeighbours::lines)
}

impl ShownWithNeighbours {
    fn lines(&self) -> Vec<String> {
        let Shown { learned, count, forms, carried_over, senses, .. } = &self.shown;
        let mut lines = answer_lines(learned, &self.neighbours);
        if self.lacks_equivalent {
            lines.insert(0, "No everyday equivalent found, so these guesses are loose.".into());
        }
        lines.push(String::new());
        if !forms.is_empty() {
            lines.push(format!("Also written: {}", forms.join(", ")));
        }
        if *carried_over {
            lines.push("Carried over from another space.".into());
        }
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
}

fn forget(
    path: &Path,
    words: &[String],
    sentences: &[String],
    space: &SpaceArg,
) -> Result<Lexicon> {
    require!(!words.is_empty(), BadOption, "name the lexicon's file, then the words to forget");
    require!(sentences.is_empty() || words.len() == 1, BadOption, "--sentence takes one word");
    path.metadata().map_err(Error::io(path))?;

    let file = LockedLexicon::open(path)?;
    let mut lexicon = file.lexicon()?.ok_or_else(|| no_word(path, &words[0]))?;
    if let Some(absent) = words.iter().find(|word| lexicon.get(word).is_none()) {
        return Err(no_word(path, absent));
    }
    if sentences.is_empty() {
        lexicon.forget_each(words);
    } else {
        let space = space.open()?;
        for sentence in sentences {
            if !lexicon.forget_sentence(&space, &words[0], sentence)? {
                let cause = format!("\"{}\" has no sentence \"{sentence}\"", words[0]);
                return Err(Error::content(path, cause));
            }
        }
    }
    file.replace(&lexicon)?;
    Ok(lexicon)
}
