//! The items of a nonce file that can flatter a method, told apart from the rest.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use wug_core::text::inflection::{bases, inflections};
use wug_core::text::words;
use wug_runtime::files::fold_chunks;
use wug_runtime::{Passage, Result, Space, text};

use super::items::Item;

/// For each item, whether the space has another regular form of its word, as "cellos" is of "cello".
/// Spelling then all but gives the answer.
pub(crate) fn inflected(space: &Space, items: &[Item]) -> Vec<bool> {
    let has_other_form = |item: &Item| {
        let word = item.word.to_lowercase();
        let is_other = |form: &str| form != word && space.find(form).is_some();
        bases(&word).chain(inflections(&word)).any(|form| is_other(&form))
    };
    items.iter().map(has_other_form).collect()
}

/// For each item, whether a line of the corpus has just the words of one of its sentences.
pub(crate) fn in_corpus(corpus: &[PathBuf], items: &[&Item]) -> Result<Vec<bool>> {
    let mut wanted = HashMap::<String, Vec<usize>>::default();
    for (index, item) in items.iter().enumerate() {
        for passage in &item.passages {
            let mut key = String::new();
            write_key(&filled_in(passage, &item.word), &mut key);
            wanted.entry(key).or_default().push(index);
        }
    }

    let found = fold_chunks(corpus, "comparing", |found: &mut HashSet<usize>, chunk| {
        let mut key = String::new();
        for line in chunk.lines() {
            write_key(line, &mut key);
            found.extend(wanted.get(&key).into_iter().flatten());
        }
        Ok(())
    })?;
    Ok((0..items.len()).map(|index| found.iter().any(|some| some.contains(&index))).collect())
}

/// The sentence as it was before `word` was taken out.
fn filled_in(passage: &Passage, word: &str) -> String {
    let mut sentence = passage.text.clone();
    for slot in passage.tokens.iter().rev().filter(|token| token.is_slot()) {
        sentence.replace_range(slot.span(), word);
    }
    sentence
}

/// Makes `key` the sentence's words alone, in lower case.
fn write_key(sentence: &str, key: &mut String) {
    key.clear();
    for word in words(&text::composed(&sentence.to_lowercase())) {
        key.extend([word, " "]);
    }
}
