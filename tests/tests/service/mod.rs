//! The firmware's service, run on the host with its flash in memory.

mod board;
mod chip;
mod labels;
mod released;
mod sentences;
mod teaching;
mod wear;

use std::sync::LazyLock;

use wug::{Method, Space};
use wug_core::Random;
use wug_firmware::Error;
use wug_firmware::protocol::{self, Entry, Floats, Reason, Request, Settings};

use self::board::{Board, FLASH_BYTES, Flash, frame};

static SPACE: LazyLock<Space> =
    LazyLock::new(|| Space::open(crate::folder().with_toy_space().path("toy.wug")).unwrap());

fn lesson<'a>(word: &'a str, sentence: &'a str, method: Method) -> Request<'a> {
    let settings = Settings { method: Some(method), guesses: 0, ..Settings::default() };
    Request::Learn(word, [sentence].into(), settings)
}

fn put(entry: Entry<'_>) -> Request<'_> {
    Request::Put(entry, protocol::History::UNRECORDED)
}

#[test]
fn a_terminal_can_learn_list_and_forget() {
    let board = &mut Board::on(&SPACE, &Flash::new());
    let answer = board.typed("LEARN Wug the cat, the wug and the dog\r\n");
    assert!(answer.contains("\r\nwug (by bag, sentences: 1)\r\n  0."), "{answer}");
    assert!(answer.contains("  dog\r\n"), "{answer}");
    assert!(answer.ends_with("ok\r\n> "), "{answer}");
    board.typed("learn \"sous vide\" soup, rice and sous-vide onion\r");
    assert_eq!(
        board.typed("lisé\x7ft\n").split_once('\n').unwrap().1,
        "wug (by bag, sentences: 1)\r\nsous vide (by bag, sentences: 1)\r\nok\r\n> "
    );
    assert!(board.typed("forget \"sous vide\"\rinfo\r").contains("lexicon: 1 of 4 words, ready"));
    assert!(board.typed("near sous\r").contains("error: the word has not been learned"));
    assert!(board.typed("what now\r").contains("learn WORD SENTENCE"));
    assert!(board.typed(&format!("{}\r", "a".repeat(257))).contains("limit of 256 bytes"));
    assert!(board.typed("forget --all\rinfo\r").contains("lexicon: 0 of 4 words"));
}

#[test]
fn learned_words_are_context_and_neighbours() {
    let board = &mut Board::on(&SPACE, &Flash::new());
    assert!(board.typed("learn dax dax wug\r").contains("error: there is no known word"));
    board.typed("learn wug wug piano violin\r");
    assert!(board.typed("learn dax dax wug\r").contains("dax (by bag"));
    assert!(board.typed("near dax\r").contains("  wug\r\n"));
    // A relearned word of the space is listed once, and is no longer where it was.
    board.typed("learn cat cat piano violin\r");
    assert_eq!(board.typed("near wug\r").matches("  cat\r\n").count(), 1);
    assert!(!board.typed("near dog\r").contains("  cat\r\n"));
}

#[test]
fn bad_requests_are_refused_with_their_reason() {
    let board = &mut Board::on(&SPACE, &Flash::new());
    let long = "cat ".repeat(24) + "wug";
    let space = SPACE.view().fingerprint();
    let vector = [1.0; 20];
    let method = Method::Bag;
    let confidence = None;
    let vector = Floats::new(&vector);
    let entry =
        Entry { space, word: "wug", method, sentences: 1, confidence, vector, evidence: None };
    for (request, reason) in [
        (lesson("wug", "the cat", method), Reason::BadRequest),
        (lesson("wug", "wug zzz", method), Reason::BadRequest),
        (lesson("", "___ cat", method), Reason::BadRequest),
        (lesson("a\u{1B}b", "___ cat", method), Reason::BadRequest),
        (lesson(&long[..49], "___ cat", method), Reason::BadRequest),
        (lesson("wug", "wug cat", Method::Isf), Reason::BadRequest),
        (lesson("wug", "wug cat", Method::ALaCarte), Reason::BadRequest),
        (lesson("wug", &long, method), Reason::TooLong),
        (lesson("wug", &long[8..], Method::SumCwi), Reason::TooLong),
        (Request::Forget("wug"), Reason::UnknownWord),
        (put(Entry { space: 1, ..entry }), Reason::OtherSpace),
        (put(Entry { vector: Floats::new(&[1.0]), ..entry }), Reason::BadRequest),
        (put(Entry { vector: Floats::new(&[f32::NAN; 20]), ..entry }), Reason::BadRequest),
    ] {
        assert_eq!(board.ending(&frame(&request)), (9, Some(reason)), "{request:?}");
    }
    let outcomes =
        ["a", "b", "c", "d", "e"].map(|word| board.ending(&frame(&put(Entry { word, ..entry }))).1);
    assert_eq!(outcomes, [None, None, None, None, Some(Reason::Full)]);
}

#[test]
fn after_noise_or_a_cut_or_oversized_frame_the_next_request_is_answered() {
    let board = &mut Board::on(&SPACE, &Flash::new());
    let random = &mut Random::new(1);
    let good = frame(&lesson("wug", "the wug and the cat", Method::Bag));
    let oversized = frame(&lesson("wug", &"cat ".repeat(100), Method::Bag));
    assert_eq!(board.ending(&oversized), (protocol::NO_ID, Some(Reason::TooLong)));

    let mut faults: Vec<Vec<u8>> = (0..good.len()).map(|cut| good[..cut].into()).collect();
    faults.extend((0..good.len()).map(|cut| good[cut..].into()));
    faults.extend([oversized[..300].into(), oversized]);
    faults.extend((0..300).map(|length| (0..3 * length).map(|_| random.bits() as u8).collect()));
    for fault in faults {
        assert_eq!(board.ending(&[&fault[..], &good].concat()), (9, None), "{fault:?}");
    }
}

#[test]
fn another_version_or_an_unknown_request_is_refused() {
    let board = &mut Board::on(&SPACE, &Flash::new());
    // Info, with id 7, in version 2.
    let answer = board.send(b"\0\xFE\x03\x02\x07\x05\xBB\x9B\x84\xB3\0");
    assert!(String::from_utf8_lossy(&answer).contains("speaks protocol version 1"));
    let mut unknown = Vec::new();
    protocol::encode(5, &99u8, &mut [0; 64], &mut |bytes| unknown.extend(bytes));
    assert_eq!(board.ending(&unknown), (5, Some(Reason::BadRequest)));
}

#[test]
fn a_damaged_space_or_too_little_flash_stops_the_start() {
    let bytes = SPACE.view().bytes();
    assert_eq!(Board::start(bytes, &Flash::new(), 2048).err(), Some(Error::FlashRange));
    assert_eq!(Board::start(bytes, &Flash::new(), 4000).err(), Some(Error::FlashRange));
    let damaged = bytes.to_vec().leak();
    damaged[bytes.len() / 2] ^= 1;
    let error = Board::start(damaged, &Flash::new(), FLASH_BYTES as u32).err();
    assert!(matches!(error, Some(Error::Core(wug_core::Error::Damaged(_)))), "{error:?}");
}

#[test]
fn the_device_command_names_what_is_wrong_before_it_starts_anything() {
    let folder = crate::folder();
    folder.write("notes.txt", "not firmware");
    folder.fails(&["device", "info"], "--port PATH or --qemu ELF");
    folder.fails(&["device", "--qemu", "notes.txt", "info"], "notes.txt: not an ELF image");
    folder.fails(&["device", "--port", "absent", "info"], "absent: cannot be opened as a serial");
}
