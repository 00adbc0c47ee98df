//! What a full lexicon costs its flash, and what gives way in one.

use wug_core::Random;
use wug_firmware::{Error, Settings, WhenFull};

use super::chip::{Chip, Pages, learn, words};

const WORDS: usize = 160;
const CHANGES: usize = 1600;

/// A full lexicon, each of whose words has heard one sentence.
struct Full {
    pages: Pages,
    chip: Chip,
    heard: usize,
}

impl Full {
    fn new() -> Self {
        let pages = Pages::new();
        let mut full = Self { chip: pages.boot::<WORDS>(), pages, heard: 0 };
        (0..WORDS).for_each(|word| full.relearn(word));
        full
    }

    /// Gives a word a sentence that it has not had.
    fn relearn(&mut self, word: usize) {
        // It takes time, and no room.
        let settings = Settings { spelling: false, ..Settings::default() };
        self.heard += 1;
        let sentence = format!("Please put the ___ back on the shelf by {}.", self.heard);
        self.chip.learn(&format!("zorp{word}"), &[&sentence], &settings).unwrap();
    }

    /// The erases that [`CHANGES`] calls of `change` cost.
    fn erases(&mut self, name: &str, mut change: impl FnMut(&mut Self, usize)) -> usize {
        self.pages.erases.take();
        (0..CHANGES).for_each(|count| change(self, count));
        let erases = self.pages.erases.take();
        assert_eq!(words(&mut self.pages.boot::<WORDS>()).len(), WORDS);
        assert!(erases.iter().max().unwrap() - erases.iter().min().unwrap() <= 1, "{erases:?}");

        let erases = erases.iter().sum();
        println!("{name}: {erases} erases in {CHANGES} changes");
        erases
    }
}

#[test]
fn a_full_lexicon_takes_about_one_erase_in_six_relearned_words() {
    let random = &mut Random::new(1);
    let mut at_random = |full: &mut Full, _| full.relearn(random.below(WORDS as u32) as usize);
    let mut full = Full::new();
    for erases in [
        Full::new().erases("one word", |full, _| full.relearn(7)),
        Full::new().erases("words at random", &mut at_random),
        Full::new().erases("each word ten times running", |full, count| full.relearn(count / 10)),
        full.erases("every word in turn", |full, count| full.relearn(count % WORDS)),
    ] {
        assert!(erases <= CHANGES * 10 / 58, "{erases}");
    }

    // The worst case: every record is at its largest, every change writes one, and the rest only move.
    let correct = |full: &mut Full, count: usize| {
        full.chip.teach("zorp7", ["kettle", "lamp"][count % 2]).unwrap();
    };
    assert!(full.erases("one word corrected again and again", correct) <= CHANGES / 4);
}

#[test]
fn a_sentence_that_does_not_count_writes_nothing() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<8>();
    learn(chip, "zorp", "The zorp barked.");
    chip.teach("dax", "kettle").unwrap();
    let before = pages.cells();
    learn(chip, "Zorp", "the ZORP barked.");
    chip.teach("dax", "kettle").unwrap();
    assert!(pages.cells() == before);
}

#[test]
fn the_least_useful_untaught_word_gives_way_only_if_that_was_chosen() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<3>();
    chip.teach("gloop", "heater").unwrap();
    learn(chip, "often", "The ___ barked.");
    learn(chip, "often", "I fed the ___.");
    learn(chip, "once", "The ___ barked.");
    let refused = chip.learn("zorp", &["A zorp sang."], &Settings::default());
    assert_eq!(refused.err(), Some(Error::Full(3)));

    chip.set_when_full(WhenFull::DropLeastUseful);
    assert!(chip.learn("zorp", &["no slot here"], &Settings::default()).is_err());
    assert_eq!(words(chip), ["gloop", "often", "once"]);
    assert_eq!(learn(chip, "zorp", "A zorp sang.").dropped(), Some("once"));
    assert_eq!(learn(chip, "zorp", "A zorp flew.").dropped(), None);
    chip.teach("zorp", "bird").unwrap();
    assert_eq!(chip.teach("dax", "lamp").unwrap().dropped(), Some("often"));

    assert_eq!(chip.teach("fep", "door").err(), Some(Error::Full(3)));
    assert_eq!(words(&mut pages.boot::<3>()), ["gloop", "dax", "zorp"]);
}
