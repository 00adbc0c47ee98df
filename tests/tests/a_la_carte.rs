//! `wug fit`, and the matrix that it fits for à la carte.

use std::collections::BTreeMap;

use wug::{FitOptions, Learner, Method, Options, Space};
use wug_tests::{TOPICS, toy_corpus, words};

use crate::folder;

const FIT: [&str; 8] =
    ["fit", "toy.txt", "--space", "toy.wug", "--method", "a-la-carte", "-o", "toy.wug"];

/// For each word of the corpus, every other word within five places of it.
fn contexts(corpus: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut contexts = BTreeMap::<_, Vec<_>>::new();
    for line in corpus.lines() {
        let line: Vec<&str> = line.split_whitespace().collect();
        for (at, word) in line.iter().enumerate() {
            let window = &line[at.saturating_sub(5)..line.len().min(at + 6)];
            contexts.entry(*word).or_default().extend(window.iter().filter(|other| *other != word));
        }
    }
    contexts
}

#[test]
fn the_matrix_solves_least_squares_over_the_words_that_are_not_excluded() {
    let folder = folder();
    let corpus = toy_corpus(300);
    folder.write("toy.txt", &corpus);
    folder.text(&[
        "train",
        "toy.txt",
        "-o",
        "toy.wug",
        "--dim",
        "3",
        "--sample",
        "0",
        "--epochs=5",
        "--threads",
        "1",
    ]);
    let space = Space::open(folder.path("toy.wug")).unwrap();
    let mut options = FitOptions::new(Method::ALaCarte);
    options.min_count = Some(1);
    options.exclude = vec!["The".into(), "cat".into()];
    let fitted = wug::fit(&space, &[folder.path("toy.txt")], &options).unwrap();

    // At the optimum, the misses are uncorrelated with every dimension of the mean contexts.
    let slope = |left_out: &[&str]| {
        let mut slopes = [[0.0f32; 3]; 3];
        for (word, context) in contexts(&corpus).iter().filter(|(word, _)| !left_out.contains(word))
        {
            let [sum, learned] = [Method::Sum, Method::ALaCarte].map(|method| {
                let learner = Learner::new(&fitted, Options::new(method)).unwrap();
                learner.learn("wug", &[format!("wug {}", context.join(" "))]).unwrap().vector
            });
            let gold = space.vector(word).unwrap();
            for (slopes, sum) in slopes.iter_mut().zip(sum) {
                for at in 0..3 {
                    slopes[at] += sum / context.len() as f32 * (learned[at] - gold[at]);
                }
            }
        }
        slopes.as_flattened().iter().map(|slope| slope.abs()).fold(0.0, f32::max)
    };
    let own = slope(&["the", "cat"]);
    let with_all = slope(&[]);
    assert!(own < 0.02 * with_all, "{own} {with_all}");
}

#[test]
fn fitting_adds_the_method_and_keeps_the_coordinates() {
    let folder = folder().with_toy_space();
    let sentence = format!("the a wug and of {}", TOPICS[0].join(" "));
    let learn = ["learn", "wug", &sentence, "--space", "toy.wug", "--method", "a-la-carte"];
    folder.fails(&learn, "wug fit CORPUS --space SPACE --method a-la-carte");
    let before = folder.json(&["info", "--space", "toy.wug"]);
    let after = folder.json(&FIT);
    assert_eq!(before["fingerprint"], after["fingerprint"]);
    assert!(TOPICS[0].contains(&words(&folder.json(&learn)["neighbours"])[0]));
    assert_eq!(folder.json(&FIT)["bytes"], after["bytes"], "a second fit replaces the first");
}

#[test]
fn a_fit_that_cannot_work_says_why_and_leaves_the_space() {
    let folder = folder().with_toy_space();
    let before = folder.read("toy.wug");
    folder.fails(&[&FIT[..], &["--min-count", "100000"]].concat(), "lower --min-count");
    folder
        .fails(&FIT.map(|word| if word == "a-la-carte" { "isf" } else { word }), "nothing to fit");
    folder.fails(&FIT.map(|word| if word == "toy.txt" { "no.txt" } else { word }), "no.txt");
    folder.write("toy.txt", b"cat dog\n\xFF\n");
    folder.fails(&FIT, "toy.txt, line 2");
    assert!(folder.read("toy.wug") == before);
}
