//! A chip is taught, listens and takes inflections as a host does.

use wug::{Lexicon, Method};
use wug_core::Error as Core;
use wug_firmware::{Among, Error, Settings};
use wug_tests::relative_error;

use super::SPACE as TOY;
use super::board::{Board, Flash};
use super::chip::{Chip, Pages, SPACE, guesses, host_learner, learn, near, words};

const BARKED: &str = "My zorp barked at the postman.";

#[track_caller]
fn assert_as_on_the_host(chip: &mut Chip, lexicon: &Lexicon) {
    let mut names: Vec<_> = lexicon.entries().iter().map(|entry| entry.word.clone()).collect();
    let mut found = words(chip);
    names.sort();
    found.sort();
    assert_eq!(found, names);
    for entry in lexicon.entries() {
        let error = relative_error(chip.vector(&entry.word).unwrap(), &entry.vector);
        assert!(error < 0.02, "{}: {error}", entry.word);
        assert_eq!(u64::from(chip.word(&entry.word).unwrap().sentences()), entry.sentences);
    }
}

/// This space's words are stored with a byte for each value.
const BYTE_ERROR: f32 = 0.03;

#[test]
fn a_meaning_outlasts_sentences_and_a_restart_until_it_is_undone() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<16>();
    let untaught = learn(chip, "zorp", BARKED);
    let vector = chip.vector("zorp").unwrap().to_vec();
    assert_eq!(guesses(&chip.teach("Zorp", "The Kettle").unwrap()), ["kettle"]);
    assert_eq!(learn(chip, "zorps", "Zorps chase cats.").confidence(), Some(1.0));

    let chip = &mut pages.boot::<16>();
    assert_eq!(chip.word("zorp").unwrap().meaning(), Some("the kettle"));
    assert_eq!(near(chip, "zorp", Among::All)[0], "kettle");
    chip.forget_sentence("zorp", "Zorps chase cats.").unwrap();
    assert_eq!(guesses(&chip.unteach("zorp", None).unwrap())[0], guesses(&untaught)[0]);
    assert!(relative_error(chip.vector("zorp").unwrap(), &vector) < BYTE_ERROR);
    assert_eq!(chip.unteach("zorp", None).err(), Some(Error::NotTaught));
}

#[test]
fn corrections_give_the_hosts_vectors() {
    let chip = &mut Pages::new().boot::<160>();
    let lexicon = &mut Lexicon::new(&SPACE);
    let first = guesses(&learn(chip, "zorp", BARKED))[0];
    host_learner().learn_into(lexicon, "zorp", &[BARKED]).unwrap();

    assert!(!guesses(&chip.rule_out("zorp", first).unwrap()).contains(&first));
    lexicon.rule_out(&SPACE, "zorp", first).unwrap();
    for (word, meaning) in [("mouse", "computer"), ("big light", "lamp"), ("dax", "zorp")] {
        chip.teach(word, meaning).unwrap();
        lexicon.teach(&SPACE, word, meaning).unwrap();
    }
    chip.rule_out("bank", "river").unwrap();
    lexicon.rule_out(&SPACE, "bank", "river").unwrap();
    assert_as_on_the_host(chip, lexicon);

    for word in ["zorp", "mouse"] {
        chip.unteach(word, None).unwrap();
        lexicon.unteach(&SPACE, word, None).unwrap();
    }
    chip.forget("dax").unwrap();
    lexicon.forget("dax");
    assert_as_on_the_host(chip, lexicon);
}

#[test]
fn a_word_of_another_method_returns_to_its_own_vector() {
    let chip = &mut Pages::new().boot::<16>();
    let settings = Settings { method: Some(Method::Bag), ..Settings::default() };
    chip.learn("zorp", &[BARKED], &settings).unwrap();
    let vector = chip.vector("zorp").unwrap().to_vec();
    chip.teach("zorp", "kettle").unwrap();
    chip.unteach("zorp", Some("kettle")).unwrap();
    assert!(relative_error(chip.vector("zorp").unwrap(), &vector) < BYTE_ERROR);
}

#[test]
fn what_was_taught_holds_in_a_new_space() {
    let pages = Pages::new();
    pages.boot::<16>().teach("gloop", "piano").unwrap();
    let chip = &mut pages.boot_in::<16>(&TOY);
    assert_eq!(near(chip, "gloop", Among::Known)[0], "piano");
}

#[test]
fn a_bad_correction_changes_nothing() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<16>();
    learn(chip, "zorp", BARKED);
    let before = pages.cells();
    for (word, meaning, error) in [
        ("zorp", "qzxv", Core::UnknownMeaning.into()),
        ("new word", "", Core::UnknownMeaning.into()),
        ("zorp", "zorp", Core::OwnMeaning.into()),
        ("zorp", &"kettle ".repeat(12), Core::MeaningTooLong.into()),
        ("", "kettle", Error::BadWord),
    ] {
        assert_eq!(chip.teach(word, meaning).err(), Some(error), "{word} {meaning}");
    }
    assert!(pages.cells() == before);
}

#[test]
fn listening_learns_the_hosts_words_and_a_dry_run_none() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<160>();
    let lexicon = &mut Lexicon::new(&SPACE);
    let listen = |chip: &mut Chip, utterance: &str, dry_run| {
        let settings = Settings { dry_run, ..Settings::default() };
        let mut heard = Vec::new();
        let mut note =
            |word: &str, learned: Result<&_, Error>| heard.push((word.into(), learned.err()));
        chip.listen(utterance, &settings, &mut note).map(|()| heard)
    };

    let blank = pages.cells();
    assert_eq!(listen(chip, "Feed the Zorp", true), Ok(vec![("Zorp".to_string(), None)]));
    let alone = vec![("qzxv".to_string(), Some(Core::NoContext.into()))];
    assert_eq!(listen(chip, "qzxv", false), Ok(alone));
    assert_eq!(listen(chip, "feed the zorp ___", false), Err(Error::Blank));
    assert!(pages.cells() == blank);

    for utterance in
        ["Put the gloop by the gloops and the kettles at 7pm.", "Is the gloop or the dax on?"]
    {
        listen(chip, utterance, false).unwrap();
        host_learner().listen_into(lexicon, &[utterance]).unwrap();
    }
    assert_eq!(words(chip), ["gloop", "dax"]);
    assert_as_on_the_host(chip, lexicon);
    assert_eq!(near(chip, "dax", Among::Learned), ["gloop"]);
}

#[test]
fn an_inflection_is_its_base_as_on_the_host() {
    let chip = &mut Pages::new().boot::<160>();
    let lexicon = &mut Lexicon::new(&SPACE);
    assert!(SPACE.view().find("kettled").is_none());
    for (word, sentence) in [
        ("zorps", "Two zorps barked at me."),
        ("zorp", "The zorps chased the cat."),
        ("zorped", "Two zorps barked at me."),
        ("kettled", "They kettled the water."),
    ] {
        let host = host_learner().learn_into(lexicon, word, &[sentence]).unwrap();
        let learned = learn(chip, word, sentence);
        assert_eq!((learned.word(), guesses(&learned)[0]), (&*host.word, &*host.guesses[0].word));
    }
    assert_eq!(words(chip), ["zorp", "kettled"]);
    assert_as_on_the_host(chip, lexicon);

    let base = chip.vector("zorp").unwrap().to_vec();
    assert_eq!(chip.vector("Zorping").unwrap(), base);
    assert_eq!(chip.vector("kettling").unwrap(), SPACE.vector("kettle").unwrap());
    chip.forget("zorps").unwrap();
    assert_eq!(words(chip), ["kettled"]);
}

#[test]
fn the_terminal_honours_a_flag_or_refuses_it() {
    let board = &mut Board::on(&TOY, &Flash::new());
    for line in [
        "learn wug the wug and the cat --method n2v",
        "learn --no-spelling wug the wug and the cat",
        "learn wug --top 3 the wug and the cat",
        "listen the wug --dry-run and the cat",
        "teach wug cat --not --json",
        "near cat --top 3",
        "list --json",
    ] {
        assert!(board.typed(&format!("{line}\r")).contains("error: that flag"), "{line}");
    }
    assert!(board.typed("listen --dry-run the wug and the cat\r").contains("\r\nwug\r\nok"));
    assert_eq!(board.words(), []);

    board.typed("learn wug \"the wug -- and the cat\"\r");
    assert_eq!(board.words()[0].texts, ["the wug -- and the cat"]);
    assert!(board.typed("teach wug --not dog\r").contains("  not: dog\r\n"));
    assert!(board.typed("teach wug piano\r").contains("wug may mean: piano 100%"));
    assert!(!board.typed("teach wug --undo\r").contains("piano"));
    board.typed("forget wug --sentence \"the wug -- and the cat\"\r");
    assert_eq!(board.words(), []);
}
