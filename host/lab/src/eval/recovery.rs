//! What reading is worth to a task: the share of `match`'s accuracy that it wins back, once some
//! words of the requests are replaced by made-up ones.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use wug_core::text::words;
use wug_runtime::{Error, Labels, Learner, Lexicon, ReadOptions, Result, Task, files};

use super::labelling::{Question, file_in, read_questions, score};
use super::lines::{fields, wrong_fields};

/// The requests are dealt into so many parts, each matched after reading all the others.
const FOLDS: usize = 5;

/// The shares of the requests whose likeliest label is right.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RecoveryScore {
    /// The requests.
    pub items: usize,
    /// Those in which a word was replaced.
    pub changed: usize,
    /// As they were written.
    pub original: f64,
    /// With words replaced, and no lexicon.
    pub hidden: f64,
    /// With words replaced, after reading the other requests.
    pub read: f64,
    /// The share of the loss that reading wins back. `None` if nothing was lost.
    pub recovery: Option<f64>,
}

/// Scores `learner`'s reading on `intents.tsv`, which is `path` or is in it.
///
/// Beside it lie the labels' examples in `intent-sentences.tsv`, which stay as they are, and
/// `hidden-words.tsv`, which has a word and its made-up one on each line.
pub fn recovery(learner: &Learner, path: impl AsRef<Path>) -> Result<RecoveryScore> {
    let path = file_in(path.as_ref(), "intents.tsv");
    let questions = read_questions(&path, Task::Match)?;
    let made_up = read_made_up(&path.with_file_name("hidden-words.tsv"))?;
    let empty = Lexicon::new(learner.space());
    let labels =
        Labels::open(learner, Task::Match, &empty, path.with_file_name("intent-sentences.tsv"))?;

    let hide = |question: &Question| Question {
        label: question.label.clone(),
        text: replaced(&question.text, &made_up),
    };
    let hidden: Vec<Question> = questions.iter().map(hide).collect();
    let mut right_after_reading = 0.0;
    for fold in 0..FOLDS.min(questions.len()) {
        let others = hidden.iter().enumerate().filter(|(index, _)| index % FOLDS != fold);
        let lexicon = read(learner, others.map(|(_, other)| &*other.text))?;
        let own: Vec<Question> = questions.iter().skip(fold).step_by(FOLDS).map(hide).collect();
        right_after_reading += score(&labels, &lexicon, &own)?.first * own.len() as f64;
    }

    let changed =
        questions.iter().zip(&hidden).filter(|(before, after)| before.text != after.text).count();
    let original = score(&labels, &empty, &questions)?.first;
    let hidden = score(&labels, &empty, &hidden)?.first;
    let read = right_after_reading / questions.len() as f64;
    let recovery = (original > hidden).then(|| (read - hidden) / (original - hidden));
    Ok(RecoveryScore { items: questions.len(), changed, original, hidden, read, recovery })
}

fn read_made_up(path: &Path) -> Result<HashMap<String, String>> {
    let mut made_up = HashMap::new();
    files::for_each_line(path, |line| {
        match fields(line)[..] {
            [] => {}
            [word, new] => _ = made_up.insert(word.to_lowercase(), new.to_owned()),
            ref found => return Err(wrong_fields("a word and a made-up word", found)),
        }
        Ok(())
    })?;
    if made_up.is_empty() {
        return Err(Error::content(path, "the file has no words"));
    }
    Ok(made_up)
}

fn replaced(text: &str, made_up: &HashMap<String, String>) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for word in words(text) {
        if let Some(new) = made_up.get(&word.to_lowercase()) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            replaced.extend([&text[done..start], new]);
            done = start + word.len();
        }
    }
    replaced + &text[done..]
}

/// What `wug read` makes of some requests, at its defaults.
fn read<'a>(learner: &Learner, requests: impl Iterator<Item = &'a str>) -> Result<Lexicon> {
    let text: String = requests.flat_map(|request| [request, "\n"]).collect();
    let mut file = tempfile::NamedTempFile::new().map_err(Error::io(&std::env::temp_dir()))?;
    file.write_all(text.as_bytes()).map_err(Error::io(file.path()))?;
    let mut lexicon = Lexicon::new(learner.space());
    learner.read(&mut lexicon, &[file.path()], &ReadOptions::default())?;
    Ok(lexicon)
}
