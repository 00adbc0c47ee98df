//! What every kind of fit shares: excluded words, checkpoints, and the checking of options.

use wug::{Error, FitOptions, Learner, Method, Options, PruneOptions, Space};
use wug_core::{Random, cosine};
use wug_tests::Folder;

use crate::folder;

const THINGS: usize = 24;
const DIMENSIONS: usize = 40;

/// The first so many things are the ones that are excluded.
const TESTED: usize = 6;

/// Random vectors, so that only a fit can tell which thing goes with which cue.
fn random_space() -> Space {
    let pair = |number| [format!("cue{number}"), format!("thing{number}")];
    // The commonest words of a space are taken to be function words.
    let common = ["the", "of"].map(String::from);
    let words: Vec<String> = common.into_iter().chain((0..THINGS).flat_map(pair)).collect();
    let random = &mut Random::new(1);
    let vectors = (0..words.len() * DIMENSIONS).map(|_| random.unit() - 0.5).collect();
    Space::from_vectors(&words, vectors, None).unwrap()
}

fn sentence(number: usize, word: &str) -> String {
    format!("cue{number} cue{number} {word} cue{number}\n")
}

fn folder_with_corpus() -> Folder {
    let folder = folder();
    let lines = (0..THINGS).map(|number| sentence(number, &format!("thing{number}")));
    folder.write("corpus", lines.collect::<String>().repeat(50));
    folder
}

fn memorising(method: Method) -> FitOptions {
    let mut options = FitOptions::new(method);
    options.min_count = Some(1);
    options.train_words = Some(8000);
    options.batch = Some(64);
    options.alpha = Some(0.02);
    options.units = Some(16);
    options
}

/// How many of the tested things are the nearest thing to what is learned from their sentence.
fn recalled(space: &Space, method: Method) -> usize {
    let learner = Learner::new(space, Options::new(method)).unwrap();
    let is_recalled = |&number: &usize| {
        let vector = learner.learn("zq", &[sentence(number, "zq")]).unwrap().vector;
        let likeness =
            |thing| cosine(&vector, &learner.space().vector(&format!("thing{thing}")).unwrap());
        (0..THINGS).all(|other| other == number || likeness(other) < likeness(number))
    };
    (0..TESTED).filter(is_recalled).count()
}

fn assert_kept_out(method: Method, fit: impl Fn(FitOptions) -> Space) {
    let mut options = memorising(method);
    let with = recalled(&fit(options.clone()), method);
    options.exclude = (0..TESTED).map(|number| format!("Thing{number}")).collect();
    let without = recalled(&fit(options), method);
    // One may be held out, and one recalled by luck.
    assert!(with >= TESTED - 1 && without <= 1, "{method}: {with}, then {without}");
}

#[test]
fn no_method_learns_what_an_excluded_word_goes_with() {
    let folder = folder_with_corpus();
    for method in [Method::Wug, Method::ALaCarte, Method::Context2vec] {
        let fit = |options| wug::fit(&random_space(), &[folder.path("corpus")], &options).unwrap();
        assert_kept_out(method, fit);
    }
}

#[test]
fn nor_does_the_refit_of_a_pruned_space() {
    let folder = folder_with_corpus();
    let refit = |fit| {
        let mut options = PruneOptions::new(100 << 10);
        options.corpus = vec![folder.path("corpus")];
        options.fit = fit;
        wug::prune(&random_space(), &options).unwrap()
    };
    assert_kept_out(Method::Wug, refit);
}

#[test]
fn a_fit_resumes_from_its_own_checkpoint_alone() {
    let folder = folder().with_toy_space();
    folder.write("unwanted", "fox");
    folder.write("other.txt", [folder.read("toy.txt"), b"cat and dog\n".into()].concat());
    let fit = |corpus: &'static str, flags: &[&'static str]| {
        let usual = ["--space", "toy.wug", "-o", "out.wug", "--train-words", "2000"];
        [&["fit", corpus], &usual[..], flags].concat()
    };
    folder.text(&fit("toy.txt", &[]));
    let unbroken = folder.read("out.wug");

    let saving = |corpus, flags: &[_]| fit(corpus, &[&["--checkpoint", "saved"], flags].concat());
    for _ in ["saves", "resumes"] {
        folder.text(&saving("toy.txt", &[]));
        assert!(folder.read("out.wug") == unbroken);
    }

    let saved = folder.read("saved");
    let refusal = "saved: the checkpoint is of another";
    folder.fails(&saving("other.txt", &[]), refusal);
    let changes = [
        ["--seed", "2"],
        ["--units", "16"],
        ["--batch", "100"],
        ["--alpha", "0.1"],
        ["--exclude", "unwanted"],
        ["--method", "context2vec"],
    ];
    for change in &changes {
        folder.fails(&saving("toy.txt", change), refusal);
    }
    assert!(folder.read("saved") == saved);
}

#[test]
fn bad_options_are_refused_before_the_corpus_is_read() {
    let changes: [fn(&mut FitOptions); 6] = [
        |options| options.units = Some(7),
        |options| options.batch = Some(0),
        |options| options.alpha = Some(f32::NAN),
        |options| options.epochs = Some(0),
        |options| options.train_words = Some(0),
        |options| options.candidates = Some(0),
    ];
    for change in changes {
        let mut options = FitOptions::new(Method::Wug);
        change(&mut options);
        let fault = wug::fit(&random_space(), &["absent"], &options).unwrap_err();
        assert!(matches!(fault, Error::BadOption(_)), "{options:?}: {fault}");
    }
}

#[test]
fn a_corpus_of_lone_words_is_too_little_text() {
    let folder = folder();
    folder.write("corpus", "cue0\ncue1 thing1\ncue2\ncue3\n");
    let options = FitOptions::default();
    let fault = wug::fit(&random_space(), &[folder.path("corpus")], &options);
    assert!(matches!(fault, Err(Error::TooLittleText(_))), "{fault:?}");
}

#[test]
fn a_flag_that_has_no_effect_is_warned_of() {
    let folder = folder().with_toy_space();
    let warnings = |arguments: &str| {
        let line = format!("{arguments} --space toy.wug -o out.wug");
        let output = folder.command(&Vec::from_iter(line.split(' '))).output().unwrap();
        assert!(output.status.success(), "{line}");
        String::from_utf8(output.stderr).unwrap()
    };
    for (arguments, flag) in [
        ("fit toy.txt --method a-la-carte --checkpoint saved", "--checkpoint"),
        ("fit toy.txt --method context2vec --train-words 9 --units 2 --rare-words", "--rare-words"),
        ("fit toy.txt --train-words 9 --from-scratch", "--from-scratch"),
        ("prune --budget 1MiB --train-words 9", "--train-words"),
    ] {
        let warnings = warnings(arguments);
        assert!(warnings.contains(flag) && warnings.lines().count() == 1, "{warnings}");
    }
    assert_eq!(warnings("fit toy.txt --train-words 9 --units 8 --seed 2 --rare-words"), "");
}
