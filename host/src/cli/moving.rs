//! The commands that write one lexicon from others: `lexicon merge` and `lexicon migrate`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wug_runtime::files::{check_outputs, is_same_file};
use wug_runtime::{LockedLexicon, require};

use super::lexicon::{named, print_size};
use super::output::{warn, warn_of, words};
use super::{Output, SpaceArg};
use crate::{Error, LeftBehind, Lexicon, Migration, Result, Space};

#[derive(clap::Args)]
pub(super) struct Merge {
    /// The lexicons
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The lexicon to write [default: --lexicon, which then joins in]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out words that are in fewer sentences, all told, unless they were taught
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u64,
}

impl Merge {
    pub fn run(self, joined: Option<PathBuf>, space: &SpaceArg, output: Output) -> Result<()> {
        let Some(target) = self.output.as_ref().or(joined.as_ref()) else {
            return Err(Error::BadOption("name the lexicon to write with -o".into()));
        };
        check_outputs(&space.space, [target])?;
        let space = space.open()?;

        // Only under the lock is it known whether another merge has made the file.
        let file = LockedLexicon::open(target)?;
        let inputs = joined.iter().filter(|joined| joined.exists()).chain(&self.files);
        let (own, others): (Vec<_>, Vec<_>) = inputs.partition(|input| is_same_file(input, target));
        let earlier = file.lexicon()?.unwrap_or_else(|| Lexicon::new(&space));
        let mut merged = Lexicon::new(&space);
        if let Some(own) = own.first() {
            own.metadata().map_err(Error::io(own))?;
            merged = Lexicon::locked_for(&file, &space)?;
        }

        let mut least_kept = merged.sentences_kept();
        for path in others {
            let other = Lexicon::open_for(path, &space)?;
            merge_file(&mut merged, &other, path, &space)?;
            least_kept = least_kept.into_iter().chain(other.sentences_kept()).min();
        }
        check_nothing_is_lost(&merged, &earlier, target)?;
        if own.is_empty() {
            merged.set_sentences_kept(least_kept);
        }

        merged.retain(|entry| entry.sentences >= self.min_count || entry.is_taught());
        // --lexicon is meant to be changed. A file that is given to -o may be a slip.
        if let Some(word) = merged.first_missing(&earlier).filter(|_| self.output.is_some()) {
            return Err(Error::OutputIsInput(format!(
                "--min-count would drop the word \"{word}\" of {}: write to another file",
                target.display()
            )));
        }
        file.replace(&merged)?;
        print_size(target, &merged, output)
    }
}

fn merge_file(merged: &mut Lexicon, other: &Lexicon, path: &Path, space: &Space) -> Result<()> {
    let meaning_in = |lexicon: &Lexicon, word| Some(lexicon.get(word)?.meaning()?.to_owned());
    let taught = other.entries().iter().filter_map(|entry| Some((&*entry.word, entry.meaning()?)));
    let before: Vec<_> =
        taught.map(|(word, theirs)| (word, theirs, meaning_in(merged, word))).collect();
    warn_of_clashes(&merged.merge(space, other)?, path.display());
    for (word, theirs, ours) in before {
        let Some(ours) = ours.filter(|ours| ours != theirs) else { continue };
        warn(&format!(
            "{}: \"{word}\" was taught as \"{theirs}\" here and as \"{ours}\" elsewhere: {} stays",
            path.display(),
            meaning_in(merged, word).unwrap_or("neither".into())
        ));
    }
    Ok(())
}

pub(super) fn warn_of_clashes(words: &[String], source: impl Display) {
    let what = "were learned by methods or models that cannot be combined: the entries with more \
                sentences stay";
    warn_of(&format!("{source}: "), words, what);
}

/// Refuses to write `new` over `earlier`, the lexicon at `path`, unless it holds all of that.
pub(super) fn check_nothing_is_lost(new: &Lexicon, earlier: &Lexicon, path: &Path) -> Result<()> {
    let Some(word) = new.first_missing(earlier) else { return Ok(()) };
    Err(Error::OutputIsInput(format!(
        "{} would lose its \"{word}\", which is not among the inputs or cannot be combined with \
         theirs: write to another file",
        path.display()
    )))
}

#[derive(clap::Args)]
pub(super) struct Migrate {
    /// The lexicon
    file: Option<PathBuf>,
    /// The lexicon to write, which may be the one that is read if every word can be moved
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Serialize)]
struct Migrated {
    words: usize,
    #[serde(flatten)]
    migration: Migration,
}

impl Migrate {
    pub fn run(self, lexicon: Option<PathBuf>, space: &SpaceArg, output: Output) -> Result<()> {
        let (source, target) = (named(self.file.or(lexicon))?, &self.output);
        check_outputs(&space.space, [target])?;
        let space = space.open()?;

        let file = LockedLexicon::open(target)?;
        let is_in_place = is_same_file(&source, target);
        let migration = Lexicon::open(&source)?.migrate(&space)?;
        let Migration { relearned, carried_over, unchanged, left_behind, .. } = &migration;
        if let Some(LeftBehind { word, cause, .. }) = left_behind.first() {
            let (count, source) = (left_behind.len(), source.display());
            let trouble = format!("{count} words cannot be moved, such as \"{word}\" ({cause})");
            let advice = "forget them, or write the others to another file";
            require!(!is_in_place, OutputIsInput, "{source}: {trouble}: {advice}");
            warn(&format!("{trouble}: they stay in {source} alone"));
        }
        warn_of("", &migration.partly, "were learned again from only some of their sentences");
        let stale = "are another network's and have no sentences to be learned again from: they \
                     keep their vectors";
        warn_of("", &migration.stale, stale);
        if let Some(earlier) = file.lexicon()?.filter(|_| !is_in_place) {
            check_nothing_is_lost(&migration.lexicon, &earlier, target)?;
        }
        file.replace(&migration.lexicon)?;

        let count = migration.lexicon.entries().len();
        let summary = format!(
            "{} holds {}: {relearned} learned again, {carried_over} carried over, {unchanged} as they were.",
            target.display(),
            words(count)
        );
        let left =
            left_behind.iter().map(|left| format!("Left behind: {} ({})", left.word, left.cause));
        let lines = [summary].into_iter().chain(left).collect();
        output.print(&Migrated { words: count, migration }, |_| lines)
    }
}
