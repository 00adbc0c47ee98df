//! `wug fit` on the words' rows too.

use wug::Space;
use wug_core::{Random, cosine};
use wug_tests::{Folder, TOPICS, words};

use crate::folder;

const BRIEF: [&str; 8] =
    ["--units", "16", "--train-words", "30000", "--alpha", "0.02", "--threads", "1"];

fn fit(folder: &Folder, arguments: &[&str]) {
    folder.text(&[&["fit", "-o", "new.wug"], arguments, &BRIEF].concat());
}

fn guesses(folder: &Folder, sentence: &str) -> Vec<String> {
    let learned = folder.json(&["learn", "zq", sentence, "--space", "new.wug", "--no-spelling"]);
    let nouns =
        words(&learned["guesses"]).into_iter().filter(|word| TOPICS.concat().contains(word));
    nouns.map(String::from).collect()
}

/// Writes a space of the toy words and a few others, each at the vector that `vector` gives its number.
fn write_space(folder: &Folder, name: &str, vector: impl FnMut(usize) -> Vec<f32>) {
    let all: Vec<&str> = TOPICS.concat().into_iter().chain(["we", "keep", "eat", "play"]).collect();
    let vectors = (0..all.len()).flat_map(vector).collect();
    let counts = vec![100; all.len()];
    Space::from_vectors(&all, vectors, Some(&counts)).unwrap().save(folder.path(name)).unwrap();
}

/// Each topic's words follow a verb of their own.
fn verbs_corpus() -> String {
    let lines = |(verb, topic): (&str, [&str; 8])| topic.map(|word| format!("we {verb} {word}\n"));
    ["keep", "eat", "play"].into_iter().zip(TOPICS).flat_map(lines).collect::<String>().repeat(50)
}

#[test]
fn rows_that_start_as_noise_learn_the_topics_only_when_asked() {
    let folder = folder();
    let random = &mut Random::new(1);
    write_space(&folder, "noise.wug", |_| (0..16).map(|_| random.unit() - 0.5).collect());
    folder.write("corpus", verbs_corpus());
    let within_topics = |name: &str| {
        let space = Space::load(folder.path(name)).unwrap();
        let pairs = TOPICS.iter().flat_map(|topic| topic.windows(2));
        let vector = |word| space.vector(word).unwrap();
        pairs.map(|pair| cosine(&vector(pair[0]), &vector(pair[1]))).sum::<f32>() / 21.0
    };

    fit(&folder, &["corpus", "--space", "noise.wug"]);
    assert_eq!(within_topics("new.wug"), within_topics("noise.wug"));
    fit(&folder, &["corpus", "--space", "noise.wug", "--train-rows"]);
    assert!(within_topics("new.wug") > within_topics("noise.wug") + 0.2);
    assert!(guesses(&folder, "we eat zq")[..5].iter().all(|word| TOPICS[1].contains(&&**word)));
}

#[test]
fn rows_start_from_what_each_of_several_tables_knows() {
    let folder = folder();
    // One table knows a word's topic, and the other its place in the topic.
    let one_hot = |place: usize| (0..8).map(|at| f32::from(at == place)).collect();
    write_space(&folder, "topics.wug", |number| one_hot(number / 8));
    write_space(&folder, "places.wug", |number| one_hot(number % 8));
    folder.write("corpus", verbs_corpus());
    let start = ["--start-from", "topics.wug,places.wug", "--dim", "10", "--train-words", "10"];
    let fit = [&["fit", "corpus", "--space", "topics.wug", "-o", "new.wug"][..], &start].concat();
    folder.text(&fit);

    let space = Space::load(folder.path("new.wug")).unwrap();
    assert_eq!(space.info().dimensions, 10);
    let with_cat = |word| cosine(&space.vector("cat").unwrap(), &space.vector(word).unwrap());
    assert!(with_cat("dog").min(with_cat("bread")) > with_cat("soup") + 0.3);

    let mut too_wide = fit.clone();
    too_wide[9] = "17";
    folder.fails(&too_wide, "dim must be from 1 to 16");
}

#[test]
fn a_teachers_answers_are_learned_in_their_shares_among_the_candidates() {
    let folder = folder();
    let random = &mut Random::new(1);
    write_space(&folder, "noise.wug", |_| (0..16).map(|_| random.unit() - 0.5).collect());
    let taught = "we play ___\tdog 0.1 harp 0.6 soup 0.3\n".repeat(3000);
    folder.write("corpus", verbs_corpus().replace("play", "keep") + &taught);

    fit(&folder, &["corpus", "--space", "noise.wug", "--train-rows"]);
    assert_eq!(guesses(&folder, "we play zq")[..3], ["harp", "soup", "dog"]);
    fit(&folder, &["corpus", "--space", "noise.wug", "--train-rows", "--candidates", "16"]);
    assert_eq!(guesses(&folder, "we play zq")[..2], ["soup", "dog"]);
}

#[test]
fn the_old_spaces_lexicons_and_methods_still_work() {
    let folder = folder().with_toy_space();
    let learn = ["learn", "zq", "cat zq dog", "--lexicon", "l", "--keep-sentences=0"];
    folder.text(&[&learn[..], &["--space", "toy.wug"]].concat());
    fit(&folder, &["toy.txt", "--space", "toy.wug", "--train-rows"]);

    let n2v = ["learn", "zq", "cat zq dog fox", "--method", "n2v-cwi-alpha"];
    for command in [&["near", "zq", "--lexicon", "l"][..], &n2v] {
        let found = folder.json(&[command, &["--space", "new.wug", "--top", "3"]].concat());
        assert!(words(&found["neighbours"]).iter().all(|word| TOPICS[0].contains(word)), "{found}");
    }
}
