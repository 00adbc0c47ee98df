//! The commands that write one lexicon from others: `lexicon merge` and `lexicon migrate`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use wug_runtime::files::{check_outputs, is_same_file};
use wug_runtime::{LockedLexicon, require};

use super::lexicon::{named, print_size};
use super::output::{warn, words};
use super::{Output, SpaceArg};
use crate::{Entry, Error, LeftBehind, Lexicon, Migration, Result, Space};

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
        let target = self.output.as_ref().or(joined.as_ref());
        let target =
            target.ok_or_else(|| Error::BadOption("name the lexicon to write with -o".into()))?;
        check_outputs(&space.space, [target])?;
        let space = space.open()?;

        // Only under the lock is it known whether another merge has made the file.
        let file = LockedLexicon::open(target)?;
        let inputs = joined.iter().filter(|joined| joined.exists()).chain(&self.files);
        let (own, others): (Vec<_>, Vec<_>) = inputs.partition(|input| is_same_file(input, target));
        let mut merged = Lexicon::new(&space);
        if let Some(own) = own.first() {
            own.metadata().map_err(Error::io(own))?;
            merged = Lexicon::locked_for(&file, &space)?;
        }

        let own_words = merged.clone();
        for input in others {
            merge_file(&mut merged, input, &space, &own_words, target)?;
        }
        // --lexicon is meant to be changed. An input that is also given to -o may be a slip.
        let is_rare = |entry: &Entry| entry.sentences < self.min_count && !entry.is_taught();
        let mut own = own_words.entries().iter().filter_map(|entry| merged.get(&entry.word));
        if let Some(rare) = own.find(|entry| is_rare(entry)) {
            require!(
                self.output.is_none(),
                OutputIsInput,
                "{} is also an input, and --min-count would drop its word \"{}\": write to another file",
                target.display(),
                rare.word
            );
        }
        merged.retain(|entry| !is_rare(entry));
        file.replace(&merged)?;
        print_size(target, &merged, output)
    }
}

/// Fails if a word of `own`, which is about to be overwritten as `target`, would be dropped.
fn merge_file(
    merged: &mut Lexicon,
    path: &Path,
    space: &Space,
    own: &Lexicon,
    target: &Path,
) -> Result<()> {
    let other = Lexicon::open_for(path, space)?;
    let disputes = disputes(merged, &other);
    let clashes = merged.merge(space, &other)?;
    for Dispute { word, ours, theirs } in disputes {
        let stays = merged.get(&word).and_then(Entry::meaning).unwrap_or("neither");
        warn(&format!(
            "{}: \"{word}\" was taught as \"{theirs}\" here and as \"{ours}\" elsewhere: {stays} stays",
            path.display()
        ));
    }
    // Of two entries that cannot be combined, the one with more sentences has stayed.
    let count = |lexicon: &Lexicon, word| lexicon.get(word).map(|entry| entry.sentences);
    let is_replaced = |word| {
        count(merged, word) == count(&other, word) && count(merged, word) != count(own, word)
    };
    for word in clashes.iter().map(String::as_str) {
        require!(
            own.get(word).is_none_or(|own| own.sentences == 0) || !is_replaced(word),
            OutputIsInput,
            "{} would lose its \"{word}\" to that of {}, as the two cannot be combined: forget one \
             of them, or write to another file",
            target.display(),
            path.display()
        );
    }
    if let Some(first) = clashes.first() {
        warn(&format!(
            "{}: {} words, such as \"{first}\", were learned by methods or models that cannot be \
             combined: the entries with more sentences stay",
            path.display(),
            clashes.len()
        ));
    }
    Ok(())
}

/// A word that two lexicons were taught different meanings of.
struct Dispute {
    word: String,
    ours: String,
    theirs: String,
}

fn disputes(ours: &Lexicon, theirs: &Lexicon) -> Vec<Dispute> {
    let dispute = |entry: &Entry| {
        let theirs = entry.meaning()?.to_owned();
        let ours = ours.get(&entry.word)?.meaning()?.to_owned();
        (ours != theirs).then(|| Dispute { word: entry.word.clone(), ours, theirs })
    };
    theirs.entries().iter().filter_map(dispute).collect()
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
        let source = named(self.file.or(lexicon))?;
        check_outputs(&space.space, [&self.output])?;
        let space = space.open()?;

        let file = LockedLexicon::open(&self.output)?;
        let migration = Lexicon::open(&source)?.migrate(&space)?;
        if let Some(LeftBehind { word, cause, .. }) = migration.left_behind.first() {
            let count = migration.left_behind.len();
            let trouble = format!("{count} words cannot be moved, such as \"{word}\" ({cause})");
            require!(
                !is_same_file(&source, &self.output),
                OutputIsInput,
                "{}: {trouble}: forget them, or write the others to another file",
                source.display()
            );
            warn(&format!("{trouble}: they stay in {} alone", source.display()));
        }
        if let Some(word) = migration.partly.first() {
            warn(&format!(
                "{} words, such as \"{word}\", were learned again from only some of their sentences",
                migration.partly.len()
            ));
        }
        if let Some(word) = migration.stale.first() {
            warn(&format!(
                "{} words, such as \"{word}\", are another network's and have no sentences to be \
                 learned again from: they keep their vectors",
                migration.stale.len()
            ));
        }
        file.replace(&migration.lexicon)?;

        let words = migration.lexicon.entries().len();
        output.print(&Migrated { words, migration }, |migrated| migrated.lines(&self.output))
    }
}

impl Migrated {
    fn lines(&self, path: &Path) -> Vec<String> {
        let Migration { relearned, carried_over, unchanged, left_behind, .. } = &self.migration;
        let mut lines = vec![format!(
            "{} holds {}: {relearned} learned again, {carried_over} carried over, {unchanged} \
             as they were.",
            path.display(),
            words(self.words)
        )];
        let left = left_behind.iter();
        lines.extend(left.map(|left| format!("Left behind: {} ({})", left.word, left.cause)));
        lines
    }
}
