//! What a user waits for: the instructions from a request's last byte to the answer's first, with the
//! default settings, a full lexicon and a sentence of twenty words.

use std::fs;
use std::path::PathBuf;

use wug::device::{Device, Settings};
use wug_core::Random;

use super::Image;

/// New words with a few lookalikes in the 768 KiB space, and with hundreds.
const USUAL: &str = "riverboatful";
const FAMILIAR: &str = "florication";

/// It is quick to learn from, and about as long as a record has room for beside a second sentence.
fn filler() -> String {
    format!("The ___ {}", "z".repeat(76))
}

/// The most instructions that a board may take.
struct Budgets {
    usual: u32,
    familiar: u32,
    compacting: u32,
}

/// A board that notes how long each answer took.
struct Timed {
    device: Device,
    waits: PathBuf,
}

impl Timed {
    fn boot(image: &Image) -> Self {
        let waits = image.flash().with_file_name("wug.waits");
        fs::write(&waits, []).unwrap();
        Self { device: image.boot(), waits }
    }

    fn learn(&mut self, word: &str, text: &str) -> u32 {
        let outcome = self.device.learn(word, &[text], Settings::default()).unwrap();
        let waited = u32::from_le_bytes(*fs::read(&self.waits).unwrap().last_chunk().unwrap());
        assert!(waited > outcome.instructions.unwrap().learning, "the wait lacks a part");
        waited
    }

    /// The longest wait for a new word over a few sentences.
    fn longest(&mut self, image: &Image, word: &str) -> u32 {
        let random = &mut Random::new(2);
        let waits = (0..10).map(|_| {
            let waited = self.learn(word, &image.sentence(random));
            self.device.forget(word).unwrap();
            waited
        });
        waits.max().unwrap()
    }

    /// Writes a record of the largest size for the word with this number.
    fn rewrite(&mut self, number: u16, turn: usize) {
        // A sentence that the word has had is stored again only under other settings.
        let settings = Settings { spelling: turn.is_multiple_of(2), ..Settings::default() };
        self.device.learn(&format!("w{number}"), &[filler()], settings).unwrap();
    }

    /// Rewrites one word until all the others must move at once, since their pages are the oldest and
    /// have no room. Returns the flash from just before that.
    fn flash_before_compaction(&mut self, image: &Image) -> Vec<u8> {
        for turn in 0..1000 {
            let before = fs::read(image.flash()).unwrap();
            self.rewrite(1, turn);
            if has_many_pages_changed(image, &before) {
                return before;
            }
        }
        panic!("the words never moved at once");
    }
}

/// It counts kibibytes, since a record that takes another's place differs from it in few bytes.
fn has_many_pages_changed(image: &Image, before: &[u8]) -> bool {
    let after = fs::read(image.flash()).unwrap();
    let parts = before.chunks(1024).zip(after.chunks(1024));
    parts.clone().filter(|(before, after)| before != after).count() > parts.len() / 4
}

fn hold(name: &str, budgets: Budgets) {
    let Some(image) = Image::named(name) else { return };
    let mut board = Timed::boot(&image);
    // Twice, since the first records of an empty lexicon are of another size.
    let capacity = board.device.info().unwrap().capacity;
    for turn in 0..2 {
        (1..capacity).for_each(|number| board.rewrite(number, turn));
    }
    let usual = board.longest(&image, USUAL);
    let familiar = board.longest(&image, FAMILIAR);

    // A word's second sentence costs more than its first, since the guesses are made twice.
    board.learn(USUAL, &filler());
    let flash = board.flash_before_compaction(&image);
    drop(board);
    fs::write(image.flash(), &flash).unwrap();
    let compacting = Timed::boot(&image).learn(USUAL, &image.sentence(&mut Random::new(3)));
    assert!(has_many_pages_changed(&image, &flash));

    let figures = [
        ("a new word", usual, budgets.usual),
        ("one with many lookalikes", familiar, budgets.familiar),
        ("a second sentence, compacting", compacting, budgets.compacting),
    ];
    for (what, found, budget) in figures {
        println!("{name}: whole request, {what:30} {found:>9} (budget {budget})");
    }
    assert!(figures.iter().all(|(_, found, budget)| found <= budget));
}

#[test]
fn the_cortex_m4f_answers_within_its_budgets() {
    hold("mps2-an386", Budgets { usual: 4_000_000, familiar: 4_600_000, compacting: 7_900_000 });
}

#[test]
fn the_cortex_m0_answers_within_its_budgets() {
    hold("microbit", Budgets { usual: 7_300_000, familiar: 9_000_000, compacting: 9_500_000 });
}

#[test]
fn risc_v_answers_within_its_budgets() {
    hold("riscv-virt", Budgets { usual: 17_000_000, familiar: 27_000_000, compacting: 26_000_000 });
}
