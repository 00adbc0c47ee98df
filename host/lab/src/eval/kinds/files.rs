//! The sentences of the kinds benchmark, and the words that count as right answers.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use wug_core::NoLexicon;
use wug_runtime::{Error, Passage, Result, Space, files};

use crate::eval::guessing::SLOT;
use crate::eval::lines::{fields, read_labelled, wrong_fields};

/// The sets of sentences that a folder may hold, each as `NAME.tsv`.
const SETS: [&str; 2] = ["everyday", "telling"];

const MEMBERS: &str = "members.tsv";

/// One sentence, and the kind of thing that belongs in its slot.
pub(crate) struct Question {
    pub kind: String,
    pub sentence: String,
    /// The sentence's words, in lower case.
    pub own_words: HashSet<String>,
}

/// The sentences of one file.
pub(crate) struct Set {
    pub name: String,
    pub questions: Vec<Question>,
}

pub(crate) struct Kinds {
    pub sets: Vec<Set>,
    /// Each kind's words. Both are in lower case.
    members: HashMap<String, HashSet<String>>,
}

impl Kinds {
    /// Reads a folder's sets, or one file of sentences with `members.tsv` beside it.
    pub fn read(space: &Space, path: &Path) -> Result<Self> {
        let is_folder = path.metadata().map_err(Error::io(path))?.is_dir();
        let paths = if is_folder { sets_in(path)? } else { vec![path.into()] };
        let mut kinds =
            Self { sets: Vec::new(), members: read_members(&paths[0].with_file_name(MEMBERS))? };
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            let questions =
                read_labelled(&path, "a kind, a word and a sentence", |kind, sentence| {
                    kinds.question(space, kind, sentence)
                })?;
            kinds.sets.push(Set { name, questions });
        }
        Ok(kinds)
    }

    /// Keeps at most so many sentences of each set, evenly spread, since a file goes kind by kind.
    pub fn thin_to(&mut self, most: usize) {
        for Set { questions, .. } in &mut self.sets {
            let step = questions.len().div_ceil(most);
            *questions = questions.drain(..).step_by(step).collect();
        }
    }

    pub fn is_member(&self, kind: &str, word: &str) -> bool {
        self.members.get(kind).is_some_and(|words| words.contains(&word.to_lowercase()))
    }

    fn question(&self, space: &Space, kind: &str, sentence: &str) -> Result<Question, String> {
        let passage =
            Passage::new(space, &NoLexicon, SLOT, sentence).map_err(|cause| cause.to_string())?;
        if !passage.has_slot() {
            return Err(format!("the sentence has no {SLOT} in place of its word"));
        }
        let kind = kind.to_lowercase();
        if !self.members.contains_key(&kind) {
            return Err(format!("{MEMBERS} lists no words of the kind \"{kind}\""));
        }

        let own_words =
            passage.tokens.iter().map(|token| passage.text[token.span()].to_lowercase());
        Ok(Question { kind, sentence: sentence.into(), own_words: own_words.collect() })
    }
}

fn sets_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = SETS.iter().map(|name| folder.join(format!("{name}.tsv")));
    let paths: Vec<_> = paths.filter(|path| path.exists()).collect();
    if paths.is_empty() {
        return Err(Error::content(folder, "the folder has neither everyday.tsv nor telling.tsv"));
    }
    Ok(paths)
}

/// Reads lines of a kind, a tab and its words. A kind may take several lines.
fn read_members(path: &Path) -> Result<HashMap<String, HashSet<String>>> {
    let mut members = HashMap::<String, HashSet<String>>::default();
    files::for_each_line(path, |line| match &fields(&line.to_lowercase())[..] {
        [] => Ok(()),
        found @ [_] => Err(wrong_fields("a kind, a tab and its words", found)),
        [kind, lists @ ..] => {
            let is_separator = |c: char| c.is_whitespace() || c == ',' || c == ';';
            let words = lists.iter().flat_map(|list| list.split(is_separator));
            members.entry(kind.to_string()).or_default().extend(words.map(String::from));
            Ok(())
        }
    })?;
    Ok(members)
}
