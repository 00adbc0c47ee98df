//! `wug read`: which words it finds, and what it learns of them together.

mod finding;
mod induction;
mod recovery;

use wug::{Learner, Lexicon, Method, Options, ReadOptions, Reading, Space};

use crate::folder;

fn learner() -> Learner {
    Learner::new(&Space::built_in().unwrap(), Options::new(Method::Wug)).unwrap()
}

fn read_into(lexicon: &mut Lexicon, text: &str, options: &ReadOptions) -> Reading {
    let folder = folder();
    folder.write("text", text);
    learner().read(lexicon, &[folder.path("text")], options).unwrap()
}

fn read_with(text: &str, change: impl FnOnce(&mut ReadOptions)) -> (Lexicon, Reading) {
    let mut options = ReadOptions::default();
    change(&mut options);
    let mut lexicon = Lexicon::new(&Space::built_in().unwrap());
    let reading = read_into(&mut lexicon, text, &options);
    (lexicon, reading)
}

fn read(text: &str) -> Lexicon {
    read_with(text, |_| {}).0
}

fn sorted_words(lexicon: &Lexicon) -> Vec<&str> {
    let mut words: Vec<&str> = lexicon.entries().iter().map(|entry| &*entry.word).collect();
    words.sort_unstable();
    words
}
