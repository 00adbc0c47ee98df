//! A lexicon under another network, in another space, and carried over from a replaced one.

use wug::{Learner, Lexicon, Method, Options, Space};
use wug_core::cosine;
use wug_tests::{Folder, TOPICS, toy_corpus, words};

use super::{small, small_folder, small_learner, warnings};
use crate::folder;

const TEXTS: [&str; 2] = ["the cat and zorp dog", "a zorp of fox and hare"];
const VERSION_1: &[u8] = include_bytes!("../../files/lexicon-v1.lex");

/// Fits `wug` to the space `from`, briefly, as `new.wug`.
fn fit(folder: &Folder, from: &str) {
    folder.write("fit.txt", toy_corpus(600));
    let brief = ["--units", "16", "--train-words", "3000", "--threads", "1"];
    folder.text(&[&["fit", "fit.txt", "--space", from, "-o", "new.wug"], &brief[..]].concat());
}

fn new<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [arguments, &["--space", "new.wug"]].concat()
}

#[test]
fn two_networks_evidence_is_never_summed() {
    let folder = small_folder();
    fit(&folder, "s.wug");
    let expected = folder.json(&new(&["learn", "zorp", TEXTS[0], TEXTS[1]]))["vector"].clone();
    folder.text(&small(&["learn", "zorp", TEXTS[0], "--lexicon", "kept"]));
    folder.text(&small(&["learn", "zorp", TEXTS[0], "--lexicon", "unkept", "--keep-sentences=0"]));
    let learner = small_learner(Method::Wug);
    let mut unrecorded = Lexicon::new(learner.space());
    learner.learn_into(&mut unrecorded, "zorp", &[TEXTS[0], "wolf zorp", "zorp otter"]).unwrap();
    let mut summary = unrecorded.entries()[0].summary();
    summary.model = wug_core::ModelId::UNRECORDED;
    summary.heard.clear();
    unrecorded.insert(wug::Entry::from_summary(summary));
    unrecorded.save(folder.path("unrecorded")).unwrap();
    folder.text(&new(&["learn", "zorp", TEXTS[1], "--lexicon", "later"]));
    folder.write("text", TEXTS[1]);

    for lexicon in ["unkept", "unrecorded"] {
        let before = Lexicon::open(folder.path(lexicon)).unwrap();
        folder.fails(&new(&["learn", "zorp", TEXTS[1], "--lexicon", lexicon]), "another network");
        assert_eq!(folder.json(&new(&["read", "text", "--lexicon", lexicon]))["kept"], 1);
        let merge = new(&["lexicon", "merge", lexicon, "later", "-o", "merged"]);
        assert!(warnings(&folder, &merge).contains("cannot be combined"));
        std::fs::remove_file(folder.path("merged")).unwrap();
        assert_eq!(folder.json(&new(&["lexicon", "show", lexicon, "zorp"]))["current"], false);
        let migrate = new(&["lexicon", "migrate", lexicon, "-o", lexicon]);
        assert!(warnings(&folder, &migrate).contains("another network's"));
        assert_eq!(Lexicon::open(folder.path(lexicon)).unwrap(), before);
    }

    folder.text(&new(&["lexicon", "merge", "kept", "later", "-o", "merged"]));
    assert_eq!(folder.json(&new(&["near", "zorp", "--lexicon", "merged"]))["vector"], expected);
    let migration = folder.json(&new(&["lexicon", "migrate", "kept", "-o", "migrated"]));
    assert_eq!(migration["relearned"], 1);
    assert_eq!(folder.json(&new(&["lexicon", "show", "migrated", "zorp"]))["current"], true);
    assert_eq!(
        folder.json(&new(&["learn", "zorp", TEXTS[1], "--lexicon", "kept"]))["vector"],
        expected
    );
}

#[test]
fn migrating_is_learning_the_same_sentences_in_the_new_space() {
    let folder = small_folder();
    let lessons: [&[&str]; 5] = [
        &["zorp", TEXTS[0], TEXTS[1]],
        &["blick", "a blick of soup", "--method", "bag"],
        &["dax", "the zorp and dax piano", "--method", "sum", "--center"],
        &["fep", "fep of dax and drum", "--method", "n2v"],
        &["zorps", "the zorps of wolf"],
    ];
    for lesson in lessons {
        folder.text(&small(&[&["learn"], lesson, &["--lexicon", "moved"]].concat()));
    }
    for index in [0, 4, 1, 2, 3] {
        folder.text(&[&["learn"], lessons[index], &["--lexicon", "expected"]].concat());
    }
    let migration = folder.json(&["lexicon", "migrate", "moved", "-o", "./moved"]);
    assert!(migration["relearned"] == 4 && migration["words"] == 4, "{migration}");

    let [moved, expected] =
        ["moved", "expected"].map(|name| Lexicon::open(folder.path(name)).unwrap());
    assert_eq!(moved.entries(), expected.entries());
}

#[test]
fn migrating_never_drops_a_word_in_silence() {
    let folder = small_folder();
    folder.write("l", VERSION_1);
    folder.text(&small(&[
        "learn",
        "dax",
        "cat dax",
        "dog dax",
        "--lexicon=l",
        "--keep-sentences=1",
    ]));
    let before = folder.read("l");
    folder.fails(
        &["lexicon", "migrate", "l", "-o", "./l"],
        "2 words cannot be moved, such as \"zorp\"",
    );
    assert_eq!(folder.read("l"), before);

    let migrate = ["lexicon", "migrate", "l", "-o", "new"];
    let said = warnings(&folder, &migrate);
    assert!(said.contains("cannot be moved") && said.contains("only some of their"), "{said}");
    assert_eq!(words(&folder.json(&migrate)["left_behind"]), ["zorp", "blick"]);
    assert_eq!(words(&folder.json(&["lexicon", "list", "new"])["words"]), ["dax"]);
}

#[test]
fn a_space_carries_over_the_lexicons_of_the_one_that_it_replaces() {
    let folder = small_folder().with_toy_space();
    folder.write("l", VERSION_1);
    folder.text(&["carry", "s.wug", "--space", "toy.wug", "-o", "toy.wug"]);
    fit(&folder, "toy.wug");
    folder.text(&small(&["learn", "dax", "the piano dax harp", "--lexicon", "l"]));
    let unkept = ["learn", "fep", "the piano fep harp", "--lexicon", "l", "--keep-sentences=0"];
    folder.text(&small(&unkept));
    let old = Lexicon::open(folder.path("l")).unwrap();

    for (word, topic) in [("zorp", 0), ("blick", 1), ("fep", 2)] {
        let near = folder.json(&new(&["near", word, "--lexicon", "l", "--among=known", "--top=3"]));
        assert!(
            words(&near["neighbours"]).iter().all(|word| TOPICS[topic].contains(word)),
            "{near}"
        );
    }
    assert_eq!(Lexicon::open(folder.path("l")).unwrap(), old);

    let migration = folder.json(&new(&["lexicon", "migrate", "l", "-o", "carried"]));
    assert!(migration["carried_over"] == 3 && migration["relearned"] == 1, "{migration}");
    let listed = folder.json(&["lexicon", "list", "carried"]);
    let marks = [0, 1, 2, 3].map(|at| listed["words"][at]["carried_over"] == true);
    assert_eq!(marks, [true, true, false, true]);

    // The old records are beside the new, so the way back is exact.
    folder.text(&small(&["lexicon", "migrate", "carried", "-o", "back"]));
    assert_eq!(Lexicon::open(folder.path("back")).unwrap().entries()[..2], old.entries()[..2]);

    // A carried word is refined, and its old file adds nothing to it.
    folder.text(&new(&["learn", "zorp", TEXTS[1], "--lexicon", "carried"]));
    folder.text(&new(&["lexicon", "merge", "l", "--lexicon", "carried"]));
    assert_eq!(folder.json(&new(&["lexicon", "show", "carried", "zorp"]))["count"], 2);

    // The maps hold for as long as the coordinates do.
    let prune = new(&["prune", "--budget", "20KiB", "--methods", "bag", "-o", "pruned.wug"]);
    folder.text(&prune);
    folder.text(&["near", "zorp", "--lexicon", "l", "--space", "pruned.wug"]);
    folder.text(&[&prune[..], &["--dim", "16"]].concat());
    folder.fails(&["near", "zorp", "--lexicon", "l", "--space", "pruned.wug"], "another space");
}

#[test]
fn a_map_undoes_a_change_of_coordinates() {
    let learner = small_learner(Method::Bag);
    let old = learner.space();
    let names: Vec<&str> = (0..old.view().words() as u32).map(|row| old.view().word(row)).collect();
    let turned = |vector: Vec<f32>| vector.into_iter().rev().map(|value| -2.0 * value).chain([0.0]);
    let vectors = names.iter().flat_map(|word| turned(old.vector(word).unwrap())).collect();
    let new = wug::carry(old, &Space::from_vectors(&names, vectors, None).unwrap()).unwrap();

    let mut lexicon = Lexicon::new(old);
    learner.clone().with_sentences_kept(0).learn_into(&mut lexicon, "zorp", &TEXTS).unwrap();
    let expected: Vec<f32> = turned(lexicon.entries()[0].vector.clone()).collect();
    assert!(cosine(&new.near(&lexicon, "zorp", 1).unwrap().vector, &expected) > 0.999);
    assert!(wug::carry(old, old).is_err());
}

#[test]
fn a_lexicon_of_release_1s_built_in_space_opens_in_the_built_in_space() {
    let folder = folder();
    folder.write("l", include_bytes!("../../files/lexicon-v1-built-in.lex"));
    let space = Space::built_in().unwrap();
    let mut lexicon = Lexicon::open(folder.path("l")).unwrap();
    assert_eq!(lexicon.fingerprint(), 0xa01f_8a22_660e_bd49);

    for (word, expected) in [
        ("zorp", ["violin", "cello", "flute", "piano"]),
        ("blick", ["soup", "bread", "stew", "broth"]),
        ("dax", ["insects", "birds", "nests", "insect"]),
        ("fep", ["ship", "cargo", "ships", "vessel"]),
    ] {
        let near = folder.json(&["near", word, "--lexicon", "l", "--top", "15"]);
        let found = words(&near["neighbours"]);
        assert!(expected.iter().any(|word| found.contains(word)), "{word}: {found:?}");
        assert_eq!(space.near(&lexicon, word, 1).unwrap().neighbours[0].word, found[0]);
    }

    let learner = Learner::new(&space, Options::new(Method::Wug)).unwrap();
    let learned = learner.learn_into(&mut lexicon, "zorp", &["He tuned his zorp."]).unwrap();
    let is_instrument = |word: &str| ["violin", "cello", "guitar", "piano"].contains(&word);
    assert!(
        learned.guesses.iter().any(|guess| is_instrument(&guess.word)),
        "{:?}",
        learned.guesses
    );
    assert_eq!(lexicon.get("zorp").unwrap().sentences, 4);
}

#[test]
fn carried_words_lie_among_known_ones_and_not_among_each_other() {
    let folder = folder();
    folder.write("l", include_bytes!("../../files/lexicon-v1-built-in.lex"));
    let learned = ["zorp", "blick", "dax", "fep"];
    for word in learned {
        let near = folder.json(&["near", word, "--lexicon", "l", "--top", "10"]);
        assert!(words(&near["neighbours"]).iter().all(|near| !learned.contains(near)), "{near}");
        assert!(near["neighbours"][0]["similarity"].as_f64() > Some(0.4), "{near}");
    }
}

#[test]
fn a_lexicon_of_release_2s_built_in_space_opens_in_the_built_in_space() {
    let folder = folder();
    folder.write("l", include_bytes!("../../files/lexicon-v2-built-in.lex"));
    assert_eq!(Lexicon::open(folder.path("l")).unwrap().fingerprint(), 0x6088_8bcb_b385_372b);
    for (word, expected) in
        [("zorp", "dog"), ("blick", "violin"), ("dax", "ship"), ("fep", "saucepan")]
    {
        let near = folder.json(&["near", word, "--lexicon", "l", "--top", "8"]);
        assert!(words(&near["neighbours"]).contains(&expected), "{word}: {}", near["neighbours"]);
    }
}
