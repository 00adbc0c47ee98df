//! Learned words across runs, processes and merges.

mod files;
mod inflections;
mod listening;
mod moving;
mod safety;
mod sentences;
mod teaching;

use std::process::Stdio;

use wug::{Learner, Lexicon, Method, Options, Space};
use wug_tests::{Folder, floats, relative_error, words};

use crate::folder;

const SENTENCES: [&str; 3] = [
    "She played the zorp in a string quartet.",
    "His zorp has four strings and a wooden bow.",
    "The concerto for zorp and orchestra was first performed in Vienna.",
];

/// A folder that has a small fitted space as `s.wug`.
fn small_folder() -> Folder {
    let folder = folder();
    folder.write("s.wug", include_bytes!("../../files/space-v1.wug"));
    folder
}

fn small_learner(method: Method) -> Learner {
    let space = Space::open(concat!(env!("CARGO_MANIFEST_DIR"), "/files/space-v1.wug")).unwrap();
    Learner::new(&space, Options::new(method)).unwrap()
}

/// `arguments`, in the small space.
fn small<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [arguments, &["--space", "s.wug"]].concat()
}

/// Runs a command that must succeed, and returns its standard error.
#[track_caller]
fn warnings(folder: &Folder, arguments: &[&str]) -> String {
    let output = folder.command(arguments).output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{arguments:?}: {warnings}");
    warnings
}

fn holds(folder: &Folder, file: &str, text: &str) -> bool {
    folder.read(file).windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

fn vector(folder: &Folder, lexicon: &str, word: &str) -> Vec<f32> {
    floats(&folder.json(&["near", word, "--lexicon", lexicon])["vector"])
}

#[test]
fn a_learned_word_is_kept_and_serves_as_context_and_neighbour() {
    let folder = folder();
    let first = folder.json(&[
        "learn",
        "zorp",
        SENTENCES[0],
        "--lexicon",
        "l",
        "--method",
        "n2v-cwi-alpha",
    ]);
    assert_eq!(vector(&folder, "l", "Zorp"), floats(&first["vector"]));
    let second =
        folder.json(&["learn", "blick", "blick zorp", "--lexicon", "l", "--method", "sum"]);
    assert_eq!(second["vector"], first["vector"]);
    assert_eq!(words(&second["neighbours"])[0], "zorp");
}

#[test]
fn changed_output_rows_are_kept_across_runs() {
    let folder = folder();
    let learn = |word, lexicon| {
        folder.json(&["learn", word, "a hairy ___ slept", "--method", "n2v", "--lexicon", lexicon])
    };
    let fresh = learn("zorp", "l");
    assert_eq!(learn("blick", "other")["vector"], fresh["vector"]);
    assert_ne!(learn("blick", "l")["vector"], fresh["vector"]);
}

#[test]
fn processes_writing_at_once_lose_nothing() {
    let folder = folder();
    let start = |index| {
        let arguments = ["learn", &format!("zorp{index}"), "a hairy ___ slept", "--lexicon", "l"];
        folder.command(&arguments).stdout(Stdio::null()).spawn().unwrap()
    };
    let children: Vec<_> = (0..16).map(start).collect();
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_eq!(Lexicon::open(folder.path("l")).unwrap().entries().len(), 16);
}

#[test]
fn a_foreign_or_damaged_lexicon_is_refused_and_left_whole() {
    let folder = folder().with_toy_space();
    folder.text(&["learn", "zorp", "cat zorp dog", "--space", "toy.wug", "--lexicon", "toy.lex"]);
    let whole = folder.read("toy.lex");
    folder.write("cut.lex", &whole[..whole.len() - 3]);
    folder.write("later.lex", [&whole[..8], &[9], &whole[9..]].concat());
    for (file, cause) in [
        ("toy.lex", "another space"),
        ("cut.lex", "cut short"),
        ("later.lex", "newer wug"),
        ("toy.txt", "not a wug lexicon"),
    ] {
        let before = folder.read(file);
        folder.fails(&["learn", "zorp", SENTENCES[0], "--lexicon", file], &format!("{file}: "));
        folder.fails(&["near", "cat", "--lexicon", file], cause);
        assert_eq!(folder.read(file), before);
    }
}

#[test]
fn later_sentences_and_merges_give_what_one_run_would() {
    let folder = folder();
    let together = folder.json(&[&["learn", "zorp"], &SENTENCES[..]].concat());
    for (sentence, apart) in SENTENCES.iter().zip(["a", "b", "c"]).rev() {
        folder.text(&["learn", "zorp", sentence, "--lexicon", "stepwise"]);
        folder.text(&["learn", "zorp", sentence, "--lexicon", apart]);
    }
    folder.text(&["learn", "blick", "a hairy blick slept", "--lexicon", "b"]);
    folder.text(&["lexicon", "merge", "b", "a", "c", "-o", "merged", "--min-count", "2"]);
    for lexicon in ["stepwise", "merged"] {
        assert!(
            relative_error(&vector(&folder, lexicon, "zorp"), &floats(&together["vector"])) < 1e-5
        );
        let listed = folder.json(&["lexicon", "list", lexicon]);
        assert_eq!(
            (words(&listed["words"]), listed["words"][0]["sentences"].as_u64()),
            (vec!["zorp"], Some(3))
        );
    }
    let alone = folder.json(&["lexicon", "list", "--lexicon", "a"]);
    assert!(together["confidence"].as_f64() > alone["words"][0]["confidence"].as_f64());
}

#[test]
fn merging_vectors_that_cannot_combine_keeps_the_better_attested_and_says_so() {
    let folder = folder();
    folder.text(&["learn", "zorp", SENTENCES[0], "--lexicon", "a", "--method", "sum"]);
    folder.text(&[
        "learn",
        "zorp",
        SENTENCES[1],
        SENTENCES[2],
        "--lexicon",
        "b",
        "--method",
        "sum",
    ]);
    let [mut a, b] = ["a", "b"].map(|name| Lexicon::open(folder.path(name)).unwrap());
    assert_eq!(a.merge(&Space::built_in().unwrap(), &b).unwrap(), ["zorp"]);
    assert_eq!(a.entries(), b.entries());
}

#[test]
fn forgetting_a_word_leaves_the_others_as_they_were() {
    let folder = folder();
    let learn = |word, sentence, lexicon| {
        folder.json(&["learn", word, sentence, "--method", "n2v", "--lexicon", lexicon])
    };
    for (word, sentence) in
        [("blick", "a red ___"), ("zorp", "a hairy ___"), ("dax", "___ zorp tree")]
    {
        learn(word, sentence, "l");
    }
    folder.write("whole", folder.read("l"));
    folder.fails(&["lexicon", "forget", "l", "blick", "absent"], "no word \"absent\"");
    folder.text(&["lexicon", "forget", "l", "Blick"]);
    assert_eq!(words(&folder.json(&["lexicon", "list", "l"])["words"]), ["zorp", "dax"]);
    assert_eq!(
        learn("fep", "___ zorp", "l")["vector"],
        learn("fep", "___ zorp", "whole")["vector"]
    );
}

#[test]
fn reading_learns_what_learning_each_word_would() {
    let folder = folder();
    let expected = floats(&folder.json(&[&["learn", "zorp"], &SENTENCES[..]].concat())["vector"]);
    let prose = format!(
        "{} A hairy blick ate 123456789 nuts. {}\r\n\r\n{}",
        SENTENCES[2], SENTENCES[0], SENTENCES[1]
    );
    folder.write("prose.txt", format!("\u{FEFF}{prose}"));
    folder.write("wrapped.txt", prose.replace(" and ", "\nand "));
    let reading = folder.json(&["read", "prose.txt", "--lexicon", "all"]);
    assert_eq!(
        ["unknown", "learned", "refined"].map(|key| reading[key].as_u64().unwrap()),
        [2, 2, 0]
    );
    folder.text(&["read", "wrapped.txt", "--wrapped", "--lexicon", "common", "--min-count", "2"]);
    let piped = folder
        .command(&["read", "-", "--lexicon", "piped", "--max-words", "1"])
        .stdin(std::fs::File::open(folder.path("prose.txt")).unwrap())
        .output();
    assert!(String::from_utf8(piped.unwrap().stderr).unwrap().contains("raise --max-words"));
    for (lexicon, listed) in
        [("all", &["zorp", "blick"][..]), ("common", &["zorp"]), ("piped", &["zorp"])]
    {
        assert_eq!(words(&folder.json(&["lexicon", "list", lexicon])["words"]), listed);
        assert!(relative_error(&vector(&folder, lexicon, "zorp"), &expected) < 1e-5, "{lexicon}");
    }
    assert_eq!(folder.json(&["read", "prose.txt", "--lexicon", "all"])["refined"], 0);
}

#[test]
fn a_space_that_is_not_fitted_reads_by_bag() {
    let folder = folder().with_toy_space();
    let toy = |arguments: &[&str]| folder.json(&[arguments, &["--space", "toy.wug"]].concat());
    let sentences = ["the zorp of cat and dog", "a dog and a zorp"];
    let expected = floats(&toy(&[&["learn", "zorp"], &sentences[..]].concat())["vector"]);
    toy(&["learn", "zorp", sentences[0], "--method", "sum", "--lexicon", "other"]);
    for (sentence, apart) in sentences.iter().zip(["a", "b"]) {
        folder.write("text", sentence);
        toy(&["read", "text", "--lexicon", apart]);
        toy(&["read", "text", "--lexicon", "stepwise"]);
        assert_eq!(toy(&["read", "text", "--lexicon", "other"])["kept"], 1);
    }
    toy(&["lexicon", "merge", "a", "b", "-o", "merged"]);
    for lexicon in ["stepwise", "merged"] {
        let found = floats(&toy(&["near", "zorp", "--lexicon", lexicon])["vector"]);
        assert!(relative_error(&found, &expected) < 1e-5, "{lexicon}");
    }
}

#[test]
fn a_sum_of_one_method_never_joins_that_of_another() {
    let folder = folder();
    folder.text(&["learn", "zorp", SENTENCES[0], "--lexicon", "bag", "--method", "bag"]);
    folder.text(&["learn", "zorp", SENTENCES[1], "--lexicon", "wug"]);
    let [mut bag, wug] = ["bag", "wug"].map(|name| Lexicon::open(folder.path(name)).unwrap());
    assert_eq!(bag.merge(&Space::built_in().unwrap(), &wug).unwrap(), ["zorp"]);
}
