//! `wug prune`, and ranking in the parent.

use wug::{Error, Learner, Method, Options, PruneOptions, Space};
use wug_core::{TableKind, cosine};
use wug_tests::words;

use crate::folder;

fn pruned(budget: u64, methods: &[Method]) -> Space {
    let mut options = PruneOptions::new(budget);
    options.methods = methods.into();
    wug::prune(&Space::built_in().unwrap(), &options).unwrap()
}

#[test]
fn a_budget_is_filled_and_never_passed() {
    for (budget, method) in [
        (20_000, Method::Bag),
        (128 << 10, Method::N2v),
        (768 << 10, Method::N2vCwiAlpha),
        (2_000_000, Method::Isf),
    ] {
        let info = pruned(budget, &[method]).info();
        assert!(info.bytes as u64 <= budget && info.bytes as u64 > budget - 1024, "{info:?}");
        assert_eq!(info.parts.iter().map(|part| part.bytes).sum::<usize>(), info.bytes);
        assert!(info.methods.contains(&method.name()));
        assert_eq!(info.methods.contains(&"n2v"), method.takes_steps());
    }
}

#[test]
fn pruning_keeps_similarities_totals_and_the_parents_name() {
    let parent = Space::built_in().unwrap();
    let space = pruned(768 << 10, &[Method::SumCwi]);
    assert_eq!(space.view().parent(), Some(parent.view().fingerprint()));
    assert_eq!(space.view().frequency(100), parent.view().frequency(100));
    assert_eq!(space.view().table(TableKind::CbowOutput).unwrap().rows(), 2048);
    for (a, b) in [("king", "queen"), ("red", "blue"), ("king", "water")] {
        let [before, after] = [&parent, &space]
            .map(|space| cosine(&space.vector(a).unwrap(), &space.vector(b).unwrap()));
        assert!((before - after).abs() < 0.15, "{a} and {b}: {before} became {after}");
    }
}

#[test]
fn listed_words_stay_and_missing_tables_say_what_to_do() {
    let folder = folder();
    let prune =
        ["prune", "--budget", "40KiB", "--methods", "bag", "-o", "small.wug", "--keep", "keep.txt"];
    folder.write("keep.txt", "\u{FEFF}# instruments\r\nOboe\r\n\r\nharpsichord, violin\r\n");
    assert!(folder.text(&prune).contains("spellings and index"));
    let near = folder.json(&["near", "oboe", "--space", "small.wug", "--top", "2"]);
    assert!(
        words(&near["neighbours"]).iter().all(|word| ["harpsichord", "violin"].contains(word)),
        "{near}"
    );
    folder.fails(
        &["learn", "x", "an x oboe", "--space", "small.wug", "--method", "sum-cwi"],
        "small.wug: the space has no CBOW output table",
    );
    folder
        .fails(&["learn", "x", "an x oboe", "--space", "small.wug", "--method", "wug"], "wug fit");
    folder.write("keep.txt", "oboe\nwampimuk\n");
    folder.fails(&prune, "lacks 1 of the words to keep, such as wampimuk");
    folder.fails(&["prune", "--budget", "1KiB", "-o", "small.wug"], "too small");
}

#[test]
fn the_parent_supplies_the_gold_and_the_competition() {
    let folder = folder().with_toy_space();
    folder.text(&[
        "prune",
        "--space",
        "toy.wug",
        "--budget",
        "1MiB",
        "--words",
        "20",
        "--dim",
        "8",
        "--encoding",
        "f32",
        "-o",
        "small.wug",
    ]);
    let parent = Space::open(folder.path("toy.wug")).unwrap();
    let small = Space::open(folder.path("small.wug")).unwrap();
    let kept = small.view().word(10);
    let dropped = parent.view().word(25);
    folder.write(
        "items.txt",
        format!("{dropped}\t___ {kept}\n{}\t___ {kept}\n", small.view().word(11)),
    );
    let eval = ["eval", "nonce", "items.txt", "--space", "small.wug", "--method", "sum"];
    let alone = folder.json(&eval);
    let in_parent = folder.json(&[&eval[..], &["--parent", "toy.wug"]].concat());
    assert_eq!([&alone["items"], &in_parent["items"]], [1, 2]);
    assert!(in_parent["ranks"][1]["rank"].as_u64() >= alone["ranks"][0]["rank"].as_u64());
    folder.fails(&[&eval[..], &["--parent", "small.wug"]].concat(), "the parent given is");
}

#[test]
fn an_encoder_that_fits_is_carried_over_whole() {
    let neighbours = |space: &Space| {
        let learner = Learner::new(space, Options::new(Method::Wug)).unwrap();
        let vector =
            learner.learn("zorp", &["She played the zorp in a string quartet."]).unwrap().vector;
        let found = space.nearest(&wug::Lexicon::new(space), &vector, "", 20).unwrap();
        found.into_iter().map(|neighbour| neighbour.word).collect::<Vec<_>>()
    };
    let expected = neighbours(&Space::built_in().unwrap());
    for (budget, fewest) in [(7 << 20, 20), (3584 << 10, 8)] {
        let space = pruned(budget, &[Method::Wug]);
        let found = neighbours(&space);
        let held: Vec<_> = expected.iter().filter(|word| space.find(word).is_some()).collect();
        assert!(held.len() >= fewest && held.iter().all(|word| found.contains(word)), "{found:?}");
    }
}

fn guesses(space: &Space, sentence: &str) -> Vec<String> {
    let learner = Learner::new(space, Options::new(Method::Wug)).unwrap();
    learner.learn("zq", &[sentence]).unwrap().guesses.into_iter().map(|guess| guess.word).collect()
}

#[test]
fn two_megabytes_keep_the_built_in_network_and_its_answers() {
    let space = pruned(2_000_000, &[Method::Wug]);
    assert!(space.info().words > 5000);
    for (sentence, expected) in [
        ("She poured some ___ into her coffee.", "milk"),
        ("He took the ___ for a walk on a lead.", "dog"),
        ("She played the ___ in a string quartet.", "violin"),
    ] {
        let found = guesses(&space, sentence);
        assert!(found[..3].iter().any(|word| word == expected), "{sentence} {found:?}");
    }
}

#[test]
fn a_network_that_cannot_be_kept_is_refused_or_left_out_but_never_untrained() {
    let folder = folder();
    for (flags, cause) in [
        (
            ["--budget=128KiB", "--words=99"],
            "too large for a budget of 131072 bytes: give a corpus",
        ),
        (["--budget=1200KB", "--words=99"], "too large for a budget"),
        (["--budget=8MB", "--dim=64"], "needs at least 128 dimensions"),
    ] {
        folder.fails(&[&["prune", "--methods", "wug", "-o", "s.wug"], &flags[..]].concat(), cause);
        assert!(!folder.path("s.wug").exists());
    }

    let output = folder.command(&["prune", "--budget", "1MiB", "-o", "s.wug"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("wug is left out"));
    let sentence = "Fry the zorp in butter with garlic and salt.";
    folder.fails(&["learn", "zorp", sentence, "--space", "s.wug", "--method", "wug"], "wug fit");
    let answer = folder.text(&["learn", "zorp", sentence, "--space", "s.wug"]);
    assert!(["sugar", "sauce", "bread"].iter().any(|food| answer.contains(food)), "{answer}");
}

#[test]
fn a_pooling_network_is_kept_as_it_is_or_refused() {
    let parent = Space::from_bytes(include_bytes!("../files/space-v1.wug")).unwrap();
    let sentence = format!("{} ___ {}", parent.view().word(3), parent.view().word(27));
    let vector = |space: &Space| {
        let learner = Learner::new(space, Options::new(Method::Wug)).unwrap();
        learner.learn("zq", &[&sentence]).unwrap().vector
    };
    let mut options = PruneOptions::new(64 << 10);
    options.methods = vec![Method::Wug];
    options.keep = vec![parent.view().word(27).into()];
    for words in [20, 4] {
        options.words = Some(words);
        let space = wug::prune(&parent, &options).unwrap();
        assert_eq!(space.info().words, words + 1);
        assert!(cosine(&vector(&space), &vector(&parent)) > 0.999, "{words} words");
    }
    options.dimensions = Some(8);
    assert!(matches!(wug::prune(&parent, &options), Err(Error::BadOption(_))));
}
