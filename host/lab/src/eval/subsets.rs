//! The items of a nonce file that can flatter a method, told apart from the rest.

use std::{ops::Range, path::PathBuf};

use foldhash::{HashMap, HashSet};
use wug_core::text::inflection::{bases, inflections};
use wug_runtime::{Result, Space, files::fold_chunks, text};

use super::items::Item;

/// Some of a file's items.
pub(crate) struct Subset {
    pub name: &'static str,
    /// For each item, whether it is among them.
    pub holds: Vec<bool>,
}

fn with_the_rest([name, rest]: [&'static str; 2], holds: Vec<bool>) -> Vec<Subset> {
    let rest = Subset { name: rest, holds: holds.iter().map(|is_held| !is_held).collect() };
    vec![Subset { name, holds }, rest]
}

/// By the count of the item's word. There are none if the space has only estimates of counts.
pub(crate) fn by_frequency(space: &Space, items: &[Item]) -> Vec<Subset> {
    let bands = [
        ("count under 50", 0..50),
        ("count 50 to 199", 50..200),
        ("count 200 to 999", 200..1000),
        ("count 1,000 or more", 1000..u64::MAX),
    ];
    let count = |item: &Item| space.find(&item.word).map(|row| space.view().count(row));
    let subset = |(name, band): (_, Range<u64>)| {
        let is_within = |item| count(item).is_some_and(|count| band.contains(&count));
        Subset { name, holds: items.iter().map(is_within).collect() }
    };
    if space.info().tokens.is_some() { bands.map(subset).into() } else { Vec::new() }
}

/// By whether the space has another regular form of the word, as "cellos" is of "cello". Spelling
/// then all but gives the answer.
pub(crate) fn by_inflection(space: &Space, items: &[Item]) -> Vec<Subset> {
    let has_other_form = |item: &Item| {
        let word = item.word.to_lowercase();
        let is_other = |form: &str| form != word && space.find(form).is_some();
        bases(&word).chain(inflections(&word)).any(|form| is_other(&form))
    };
    with_the_rest(["inflections", "other words"], items.iter().map(has_other_form).collect())
}

/// By whether a line of the corpus, if there is one, has just the words of one of the item's sentences.
pub(crate) fn by_overlap(corpus: &[PathBuf], items: &[Item]) -> Result<Vec<Subset>> {
    if corpus.is_empty() {
        return Ok(Vec::new());
    }
    let mut wanted = HashMap::<String, Vec<usize>>::default();
    for (index, item) in items.iter().enumerate() {
        for passage in &item.passages {
            let mut sentence = passage.text.clone();
            let slots = passage.tokens.iter().rev().filter(|token| token.is_slot());
            slots.for_each(|slot| sentence.replace_range(slot.span(), &item.word));
            wanted.entry(words_alone(&sentence)).or_default().push(index);
        }
    }
    let found = fold_chunks(corpus, "comparing", |found: &mut HashSet<usize>, chunk| {
        found.extend(chunk.lines().filter_map(|line| wanted.get(&words_alone(line))).flatten());
        Ok(())
    })?;
    let holds = (0..items.len()).map(|index| found.iter().any(|some| some.contains(&index)));
    Ok(with_the_rest(["in the corpus", "not in the corpus"], holds.collect()))
}

fn words_alone(sentence: &str) -> String {
    let mut alone = String::with_capacity(sentence.len() + 1);
    let lower = sentence.to_lowercase();
    wug_core::text::words(&text::composed(&lower)).for_each(|word| alone.extend([word, " "]));
    alone
}
