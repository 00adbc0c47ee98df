//! Sentences with a word taken out, and the words that count as right answers.

use std::path::{Path, PathBuf};

use wug_runtime::{Error, Result, files};

use crate::eval::guessing::SLOT;
use crate::eval::lines::{fields, is_column_name, wrong_fields};

/// Peelle et al.'s norms, as their repository names the file, and the name of their scores.
const NORMS: &str = "output.md";
const NORMS_NAME: &str = "all-people";

/// A sentence of the norms is used if this share of people agreed on its last word.
const AGREED: f32 = 0.5;

/// A word is accepted if this share gave it.
const ACCEPTED: f32 = 0.05;

pub(super) struct Question {
    pub sentence: String,
    /// In lower case.
    pub accepted: Vec<String>,
}

/// The name and the questions of a file, or of each in a folder.
pub(super) fn read(path: &Path) -> Result<Vec<(String, Vec<Question>)>> {
    let is_folder = path.metadata().map_err(Error::io(path))?.is_dir();
    let paths = if is_folder { sets_in(path)? } else { vec![path.into()] };
    let read_one = |path: PathBuf| {
        let (name, questions) = match path.ends_with(NORMS) {
            true => (NORMS_NAME.into(), read_norms(&path)?),
            false => {
                (path.file_stem().unwrap_or_default().to_string_lossy().into(), read_table(&path)?)
            }
        };
        match questions.is_empty() {
            true => Err(Error::content(&path, "the file has no sentences")),
            false => Ok((name, questions)),
        }
    };
    paths.into_iter().map(read_one).collect()
}

fn sets_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(Error::io(folder))? {
        let path = entry.map_err(Error::io(folder))?.path();
        if path.ends_with(NORMS)
            || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("tsv"))
        {
            paths.push(path);
        }
    }
    if paths.is_empty() {
        return Err(Error::content(folder, format!("the folder has no .tsv file, and no {NORMS}")));
    }
    Ok(paths)
}

fn read_table(path: &Path) -> Result<Vec<Question>> {
    let mut questions = Vec::new();
    let mut is_first = true;
    files::for_each_line(path, |line| {
        match fields(line)[..] {
            [] => return Ok(()),
            [_, .., name] if is_first && is_column_name(name) => {}
            [_, accepted, sentence] => questions.push(question(sentence, accepted)?),
            ref found => {
                return Err(wrong_fields("a group, the accepted words and a sentence", found));
            }
        }
        is_first = false;
        Ok(())
    })?;
    Ok(questions)
}

fn question(sentence: &str, accepted: &str) -> Result<Question, String> {
    if !sentence.contains(SLOT) {
        return Err(format!("the sentence has no {SLOT} in place of its word"));
    }
    let words = accepted.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
    let accepted = words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect();
    Ok(Question { sentence: sentence.into(), accepted })
}

/// Reads lines like `1. He ate an __________.`, each followed by some like `* apple (0.43)`.
fn read_norms(path: &Path) -> Result<Vec<Question>> {
    let mut all: Vec<(Question, bool)> = Vec::new();
    files::for_each_line(path, |line| {
        if let Some(response) = line.trim().strip_prefix("* ")
            && let Some((question, is_agreed)) = all.last_mut()
        {
            let (word, share) = response.rsplit_once('(').unwrap_or_default();
            let share: Option<f32> = share.trim_end_matches(')').parse().ok();
            let share = share.ok_or("expected a word, then its share in brackets")?;
            question.accepted.extend((share >= ACCEPTED).then(|| word.trim().to_lowercase()));
            *is_agreed |= share >= AGREED;
        } else if let Some((_, sentence)) = line.split_once(". ")
            && let Some((before, after)) = sentence.trim().split_once(SLOT)
        {
            let sentence = format!("{before}{SLOT}{}", after.trim_start_matches('_'));
            all.push((Question { sentence, accepted: Vec::new() }, false));
        }
        Ok(())
    })?;
    Ok(all.into_iter().filter_map(|(question, is_agreed)| is_agreed.then_some(question)).collect())
}
