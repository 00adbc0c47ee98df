//! On a chip too, a word is its sentences.

use std::sync::LazyLock;

use wug::{Method, Space};
use wug_core::ModelId;
use wug_core::space::format::{self, ALIGNMENT, CHECKED_FROM};
use wug_firmware::protocol::{Entry, Evidence, Floats, Reason, Request};
use wug_tests::relative_error;

use super::SPACE as TOY;
use super::board::{Board, Flash, Word, frame};

const FITTED_BYTES: &[u8] = include_bytes!("../../files/space-v1.wug");

static FITTED: LazyLock<Space> = LazyLock::new(|| open(FITTED_BYTES));

/// The same words and vectors, with another network.
static REFITTED: LazyLock<Space> = LazyLock::new(|| {
    let mut bytes = FITTED_BYTES.to_vec();
    let number =
        |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let entry = bytes.windows(4).position(|tag| tag == b"WGAT").unwrap();
    let start = number(&bytes, entry + 8) as usize;
    let end = start + (number(&bytes, entry + 16) as usize).next_multiple_of(ALIGNMENT);
    bytes[start..start + 4].copy_from_slice(&3.0f32.to_le_bytes());

    let checksum = format::checksum(&bytes[start..end]);
    bytes[entry + 4..entry + 8].copy_from_slice(&checksum.to_le_bytes());
    let directory = number(&bytes, 24) as usize * size_of::<format::Entry>();
    let end = (size_of::<format::Header>() + directory).next_multiple_of(ALIGNMENT);
    let checksum = format::checksum(&bytes[CHECKED_FROM..end]);
    bytes[CHECKED_FROM - 4..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
    open(&bytes)
});

const TEXTS: [&str; 3] = ["The cat and the zorp.", "A zorp, a dog.", "the zorp of the fox"];

fn open(bytes: &[u8]) -> Space {
    let folder = crate::folder();
    folder.write("space.wug", bytes);
    Space::load(folder.path("space.wug")).unwrap()
}

/// A board that has learned "zorp" from `texts`, one at a time.
fn taught(space: &'static Space, flash: &Flash, texts: &[impl AsRef<str>]) -> Board {
    let mut board = Board::on(space, flash);
    for text in texts {
        let answer = board.typed(&format!("learn zorp {}\r", text.as_ref()));
        assert!(answer.ends_with("ok\r\n> "), "{answer}");
    }
    board
}

fn numbered(count: usize) -> Vec<String> {
    (0..count)
        .map(|number| format!("the zorp and the {} {number}", ["cat", "dog"][number % 2]))
        .collect()
}

#[track_caller]
fn assert_alike(found: &Word, expected: &Word) {
    assert!(relative_error(&found.vector, &expected.vector) < 1e-3, "{found:?} {expected:?}");
    assert_eq!(Word { vector: expected.vector.clone(), ..found.clone() }, *expected);
}

/// Stores a word as release 1 did: with no model and no sentences.
fn put_bare(board: &mut Board, word: &str) {
    let vector = Floats::new(&[0.1; 12]);
    let entry = Entry {
        space: FITTED.view().fingerprint(),
        word,
        method: Method::Wug,
        sentences: 7,
        confidence: Some(0.5),
        vector,
        evidence: Some(Evidence { sum: vector, spelling: true }),
    };
    assert_eq!(board.ending(&frame(&super::put(entry))), (9, None));
}

#[test]
fn the_terminal_leads_with_guesses_and_shows_sentences() {
    let board = &mut Board::on(&FITTED, &Flash::new());
    let answer = board.typed("learn zorp The cat and the zorp.\r");
    let lines: Vec<_> = answer.lines().collect();
    let guesses: Vec<_> = lines[1].strip_prefix("zorp may mean: ").unwrap().split(", ").collect();
    assert!(guesses.len() == 5 && guesses.iter().all(|guess| guess.ends_with('%')), "{answer}");
    assert!(!lines[1].contains("cat ") && lines[2].starts_with("zorp (by wug"), "{answer}");
    assert!(board.typed("show Zorp\r").contains("\r\n  The cat and the zorp.\r\nok"));
}

#[test]
fn a_repeat_adds_nothing_however_many_sentences_came_before() {
    for count in [1, 3, 60] {
        let flash = &Flash::new();
        let texts = numbered(count);
        let once = taught(&FITTED, flash, &texts).words().remove(0);
        assert_eq!(once.sentences as usize, count);

        let shout = |text: &String| text.replace("zorp", " ___ ").to_uppercase();
        let again: Vec<_> = texts.iter().map(shout).collect();
        assert_alike(&taught(&FITTED, flash, &again).words()[0], &once);
    }
}

#[test]
fn a_forgotten_sentence_leaves_what_the_others_give() {
    // Of the longer list, only some texts are kept.
    for texts in [TEXTS.map(String::from).to_vec(), numbered(16)] {
        let mut board = taught(&FITTED, &Flash::new(), &texts);
        assert_eq!(board.words()[0].texts.contains(&String::new()), texts.len() > TEXTS.len());
        for forgotten in 1..texts.len() {
            let request = Request::ForgetSentence("zorp", &texts[forgotten - 1]);
            assert_eq!(board.ending(&frame(&request)), (9, None));
            assert_eq!(board.ending(&frame(&request)), (9, Some(Reason::UnknownWord)));

            let found = board.words().remove(0);
            let others = taught(&FITTED, &Flash::new(), &texts[forgotten..]).words().remove(0);
            assert_alike(&found, &Word { texts: found.texts.clone(), ..others });
        }
        board.typed(&format!("forget zorp {}\r", texts[texts.len() - 1]));
        assert_eq!(board.words(), []);
    }
}

#[test]
fn what_is_forgotten_or_masked_is_nowhere_in_the_flash() {
    let flash = &Flash::new();
    let holds =
        |text: &str| flash.cells().windows(text.len()).any(|cells| cells == text.as_bytes());
    let board = &mut taught(&FITTED, flash, &TEXTS);
    board.typed("listen the zorp and dax of 4711\rlisten a dax dog\r");
    assert!(holds("dax of ####") && !holds("4711"));

    board.typed("forget zorp the zorp and dax of 4711\r");
    assert!(!holds("dax of") && holds("a dax dog"));
    board.typed("forget dax\r");
    assert!(!holds("dax") && holds(TEXTS[0]));
}

#[test]
fn a_new_space_or_network_learns_the_words_again() {
    for space in [&TOY, &REFITTED] {
        let flash = &Flash::new();
        let before = taught(&FITTED, flash, &TEXTS).words().remove(0);
        let after = Board::on(space, flash).words().remove(0);
        assert_eq!(after.model, ModelId::of(space.view(), after.method).to_bits());
        assert!(after.model != before.model && after.vector != before.vector);
        assert_eq!(after.texts, before.texts);

        let afresh = wug::Learner::new(space, wug::Options::new(after.method)).unwrap();
        assert!(
            relative_error(&after.vector, &afresh.learn("zorp", &TEXTS).unwrap().vector) < 1e-3
        );
        let cells = flash.cells();
        Board::on(space, flash);
        assert_eq!(flash.cells(), cells, "a second start has nothing to do");
    }
}

#[test]
fn learning_again_survives_a_cut_at_any_byte() {
    let flash = &Flash::new();
    let mut board = Board::on(&FITTED, flash);
    put_bare(&mut board, "old");
    // Enough records that learning again has to compact a page.
    let mut texts = numbered(30).into_iter();
    let (before, expected, bytes) = loop {
        let text = texts.next().unwrap().replace("zorp", "___");
        for word in ["zorp", "dax", "wug"] {
            board.typed(&format!("learn {word} {text}\r"));
        }
        let copy = &Flash::holding(flash.cells());
        let expected = Board::on(&TOY, copy).words();
        let bytes = usize::MAX - copy.power.get();
        if bytes > 1024 {
            break (flash.cells(), expected, bytes);
        }
    };
    assert_eq!(expected.len(), 4);

    for cut in 0..bytes {
        let flash = &Flash::holding(before.clone());
        flash.power.set(cut);
        Board::on(&TOY, flash);
        flash.power.set(usize::MAX);
        assert_eq!(Board::on(&TOY, flash).words(), expected, "cut at byte {cut}");
    }
}

#[test]
fn words_without_sentences_are_kept_and_strand_no_others() {
    let flash = &Flash::new();
    let mut board = taught(&FITTED, flash, &TEXTS);
    put_bare(&mut board, "old");
    put_bare(&mut board, "older");
    let before = board.words();

    let mut board = Board::on(&TOY, flash);
    assert_eq!(board.words()[1..], before[1..]);
    assert!(board.typed("info\r").contains("3 of 4 words, learned with another space"));
    assert!(board.typed("near old\r").contains("error: the word was learned with another space"));
    assert!(board.typed("learn dax dax old\r").contains("error: there is no known word"));
    let near = board.typed("learn dax the cat and the dax\r");
    assert!(near.contains("  zorp\r\n") && !near.contains("old"), "{near}");

    board.typed("forget old\rlearn older the older piano\r");
    assert!(board.typed("info\r").contains("3 of 4 words, ready"));
}

#[test]
fn a_word_of_release_1_is_refined_by_its_own_network() {
    let flash = &Flash::new();
    put_bare(&mut Board::on(&FITTED, flash), "zorp");
    let word = taught(&FITTED, flash, &TEXTS[..1]).words().remove(0);
    assert_eq!(word.sentences, 8);
    assert_eq!(word.model, ModelId::of(FITTED.view(), Method::Wug).to_bits());
}
