//! A chip gives the host's labels, whether they were compiled or added.

use std::sync::LazyLock;

use wug::{Examples, Labels, Learner, Lexicon, Matched, Space, Task};
use wug_firmware::{Choice, Error, Question};

use super::board::{Board, Flash};
use super::chip::{Chip, Pages, SPACE, host_learner, learn, words};

const ACTIONS: &str = include_str!("../../../examples/remote/actions.tsv");

const THINGS: &str = include_str!("../../../examples/remote/things.tsv");

const KINDS: &str = "animal\tdog\nanimal\thorses\nanimal\tthe ___ ran across the field\n\
                     room\tkitchen\nroom\tliving room\nroom\twe sat in the ___ all evening\n\
                     food\tsoup\nfood\tbread\nfood\tI ate some ___ for lunch";

const REQUESTS: [&str; 8] = [
    "switch the gloop off",
    "put the kettles on in the snug at 7pm",
    "is the zorp still on?",
    "please start the dax",
    "don't start the stove",
    "lights off in the mouse, and make it twenty degrees",
    "turn on the light in the dax",
    "my aunt sells seashells",
];

/// The space with the remote's actions compiled into it.
static COMPILED: LazyLock<Space> = LazyLock::new(|| {
    host_labels(&host_learner(), Task::Match, &Lexicon::new(&SPACE), ACTIONS).compile().unwrap()
});

fn examples(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().map(|line| line.split_once('\t').unwrap())
}

fn host_labels(learner: &Learner, task: Task, lexicon: &Lexicon, text: &str) -> Labels {
    let labels = Labels::new(learner, task, lexicon, examples(text)).unwrap();
    match task {
        Task::Match => labels.with_things(Examples::new(examples(THINGS))).unwrap(),
        _ => labels,
    }
}

fn add(chip: &mut Chip, task: Task, text: &str) {
    for (label, example) in examples(text) {
        assert_eq!(chip.add_example(task, label, example), Ok(true), "{example}");
    }
}

fn names(chip: &mut Chip, task: Task) -> Vec<String> {
    let mut names = Vec::new();
    chip.labels(task, &mut |name| names.push(name.into())).unwrap();
    names
}

/// Gives a chip and a host the same learned, taught and corrected words.
fn household(chip: &mut Chip) -> Lexicon {
    let mut lexicon = Lexicon::new(&SPACE);
    for (word, sentence) in
        [("zorp", "My zorp barked."), ("zorp", "I fed the zorp."), ("fep", "We ate fep.")]
    {
        learn(chip, word, sentence);
        host_learner().learn_into(&mut lexicon, word, &[sentence]).unwrap();
    }
    for (word, meaning) in [("gloop", "heater"), ("mouse", "the kitchen")] {
        chip.teach(word, meaning).unwrap();
        lexicon.teach(&SPACE, word, meaning).unwrap();
    }
    chip.rule_out("fep", "soup").unwrap();
    lexicon.rule_out(&SPACE, "fep", "soup").unwrap();
    lexicon
}

#[track_caller]
fn assert_same(choice: &Choice, label: Option<String>, labels: &[wug::Choice]) {
    assert_eq!(choice.label(), label.as_deref());
    assert_eq!(choice.labels().count(), labels.len().min(5));
    for (name, probability) in choice.labels() {
        let host = labels.iter().find(|host| host.label == name).unwrap();
        assert!((probability - host.probability).abs() < 0.02, "{choice:?} {labels:?}");
    }
}

fn assert_same_matches(chip: &mut Chip, host: &Labels, lexicon: &Lexicon) {
    for request in REQUESTS {
        let mut found = Matched::default();
        let choice = chip
            .match_commands(request, &Question::default(), &mut |part| found.add(request, &part));
        let choice = choice.unwrap();
        found.conclude(choice.reason(), Vec::new());
        let matched = host.match_request(lexicon, request).unwrap();
        assert_eq!((found.unknown, found.reason), (matched.unknown, matched.reason));
        assert_eq!((found.commands, found.slots), (matched.commands, matched.slots));
        assert_same(&choice, matched.label, &matched.labels);
    }
}

#[test]
fn added_labels_outlive_a_restart_and_give_the_hosts_answers() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<160>();
    let lexicon = &household(chip);
    add(chip, Task::Match, ACTIONS);
    add(chip, Task::Things, THINGS);
    add(chip, Task::Pick, KINDS);

    let chip = &mut pages.boot::<160>();
    let before = pages.cells();
    assert_same_matches(
        chip,
        &host_labels(&host_learner(), Task::Match, lexicon, ACTIONS),
        lexicon,
    );
    let kinds = host_labels(&host_learner(), Task::Pick, lexicon, KINDS);
    for (word, sentences) in [
        ("cat", &[][..]),
        ("Bedrooms", &[]),
        ("zorps", &[]),
        ("zorp", &["The zorp chased a ball.", "My zorp barked."]),
        ("fep", &[]),
        ("mouse", &["A mouse ate the cheese."]),
        ("dax", &["We cooked the dax in butter."]),
        ("bank", &["We slept in the bank."]),
    ] {
        let choice = chip.pick(word, sentences, &Question::default()).unwrap();
        let picked = kinds.pick(lexicon, word, sentences).unwrap();
        assert_same(&choice, picked.label, &picked.labels);
    }
    assert_eq!(chip.add_example(Task::Pick, "Animal", "dog"), Ok(false));
    assert_eq!(words(chip), ["zorp", "fep", "gloop", "mouse"]);
    assert!(pages.cells() == before);
}

#[test]
fn added_examples_join_compiled_ones_and_can_be_removed() {
    let more = "music\tplay a song\nLIGHTS_OFF\tkill the lights\nmusic\tnext track please";
    let chip = &mut Pages::new().boot_in::<160>(&COMPILED);
    let lexicon = &Lexicon::new(&SPACE);
    let host = |text: &str| host_labels(&host_learner(), Task::Match, lexicon, text);

    add(chip, Task::Match, more);
    assert_eq!(names(chip, Task::Match)[4..], ["set_heat", "report", "music"]);
    assert_same_matches(chip, &host(&format!("{ACTIONS}{more}")), lexicon);

    chip.remove_label(Task::Match, "Music").unwrap();
    assert_eq!(chip.remove_label(Task::Match, "report"), Err(Error::UnknownLabel));
    chip.remove_labels(Task::Match).unwrap();
    assert_same_matches(chip, &host(ACTIONS), lexicon);
}

#[test]
fn a_chip_folds_the_case_of_names_as_a_host_does() {
    let rooms = "Küche\tkitchen\nKÜCHE\tstove\nΟΔΟΣ\troad\nοδος\tstreet";
    let chip = &mut Pages::new().boot::<160>();
    add(chip, Task::Pick, rooms);
    let host = host_labels(&host_learner(), Task::Pick, &Lexicon::new(&SPACE), rooms);
    assert_eq!(names(chip, Task::Pick), ["Küche", "ΟΔΟΣ"]);
    assert_eq!(host.names(), ["Küche", "ΟΔΟΣ"]);
    chip.remove_label(Task::Pick, "küche").unwrap();
    assert_eq!(names(chip, Task::Pick), ["ΟΔΟΣ"]);
}

#[test]
fn the_first_version_of_compiled_labels_answers_on_a_chip() {
    static STORED: LazyLock<Space> = LazyLock::new(|| {
        Space::open(concat!(env!("CARGO_MANIFEST_DIR"), "/files/labels-v1.wug")).unwrap()
    });
    let chip = &mut Pages::new().boot_in::<160>(&STORED);
    let choice = chip.match_request("a drum", &Question::default(), &mut |_| ());
    assert_eq!(choice.unwrap().labels().next().unwrap().0, "play");
}

#[test]
fn a_bad_example_or_question_is_refused_and_changes_nothing() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<2>();
    let usual = &Question::default();
    assert_eq!(chip.pick("cat", &[], usual).err(), Some(Error::NoLabels));
    add(chip, Task::Pick, "animal\tdog\nroom\tkitchen");

    let before = pages.cells();
    for (task, label, example, error) in [
        (Task::Pick, "animal", "qzxv", Error::UnknownExample),
        (Task::Pick, "animal", "qzxv ___", Error::UnknownExample),
        (Task::Things, "lounge", "den", Error::BadLabel),
        (Task::Match, "on", "", Error::UnknownExample),
        (Task::Pick, "animal", "the dog ran across the field", Error::BadExample),
        (Task::Pick, " ", "dog", Error::BadLabel),
        (Task::Pick, "food", "soup", Error::NoRoomForExample),
    ] {
        assert_eq!(chip.add_example(task, label, example), Err(error), "{example}");
    }
    assert_eq!(chip.pick("qzxv", &[], usual).err(), Some(Error::UnknownWord));
    assert_eq!(chip.match_request("...", usual, &mut |_| ()).err(), Some(Error::NoWords));
    let impossible = Question { threshold: Some(f32::NAN), ..Question::default() };
    assert_eq!(chip.pick("cat", &[], &impossible).err(), Some(Error::BadThreshold));
    assert!(pages.cells() == before);
}

#[test]
fn examples_are_described_again_in_a_new_space_and_wait_for_one_that_knows_them() {
    let pages = Pages::new();
    let chip = &mut pages.boot::<16>();
    add(chip, Task::Pick, "animal\tdog\nanimal\tthe ___ and the fox\nmusic\tpiano\nroom\tkitchen");
    add(chip, Task::Match, "feed\tfeed the [cat](pet)\nplay\tplay the piano");
    add(chip, Task::Things, "pet:dog\tdog");

    let chip = &mut pages.boot_in::<16>(&super::SPACE);
    assert_eq!(chip.pick("cat", &[], &Question::default()).unwrap().label(), Some("animal"));
    let matched = chip.match_request("feed the dog", &Question::default(), &mut |_| ()).unwrap();
    assert_eq!(matched.label(), Some("feed"));
    let cells = pages.cells();
    pages.boot_in::<16>(&super::SPACE);
    assert!(pages.cells() == cells, "a second start has nothing to do");

    let mut back = names(&mut pages.boot::<16>(), Task::Pick);
    back.sort();
    assert_eq!(back, ["animal", "music", "room"]);
}

#[test]
fn in_a_full_flash_examples_of_another_space_are_not_used_and_give_up_their_room() {
    let pages = Pages::new();
    add(&mut pages.boot::<1>(), Task::Pick, "animal\tdog");
    let chip = &mut pages.boot_in::<1>(&super::SPACE);
    assert_eq!(chip.pick("cat", &[], &Question::default()).err(), Some(Error::NoLabels));
    add(chip, Task::Pick, "music\tpiano");
    assert_eq!(names(chip, Task::Pick), ["music"]);
}

#[test]
fn the_terminal_picks_and_matches() {
    let board = &mut Board::on(&super::SPACE, &Flash::new());
    assert!(board.typed("match the cat\r").contains("error: there are no labels"));
    for (task, label, example) in [
        (Task::Pick, "animal", "cat"),
        (Task::Pick, "music", "piano"),
        (Task::Match, "feed", "feed the [cat](pet)"),
    ] {
        board.0.device().add_example(task, label, example).unwrap();
    }
    assert!(board.typed("pick cat\r").contains("\r\nanimal\r\n  animal "));
    assert!(board.typed("match feed the cat\r").contains("\r\nfeed\r\n  pet=cat\r\n"));
    let refusal = board.typed("match never feed the zorp\r");
    assert!(refusal.contains("\r\nunknown: zorp\r\nno label: negated\r\n"), "{refusal}");
    assert!(board.typed("info\r").contains("lexicon: 0 of 1 words"));
}
