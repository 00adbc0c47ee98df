//! What `wug export` writes.

use wug::{Space, TableKind};
use wug_tests::Folder;

use crate::folder;
use crate::import::{counts, meaning, table};

fn open(folder: &Folder, name: &str) -> Space {
    Space::open(folder.path(name)).unwrap()
}

fn with_small_space() -> Folder {
    let folder = folder();
    folder.write("v", "a 1 0.1\nb -2 0.5\n");
    folder.text(&["import", "v", "-o", "s.wug"]);
    folder
}

#[test]
fn each_format_has_its_exact_bytes() {
    let folder = with_small_space();
    let export = |name, flags: &[&str]| {
        folder.text(&[&["export", "--space", "s.wug", "-o", name], flags].concat());
        folder.read(name)
    };
    assert_eq!(export("x.vec", &[]), b"2 2\na 1.0 0.1\nb -2.0 0.5\n");
    assert_eq!(export("x.bin", &["--format", "glove"]), b"a 1.0 0.1\nb -2.0 0.5\n");
    assert_eq!(export("x.bin", &[]), b"2 2\na \0\0\x80?\xCD\xCC\xCC=\nb \0\0\0\xC0\0\0\0?\n");
    assert!(export("x.gz", &[]).starts_with(b"\x1F\x8B"));
    assert!(export("x.xz", &[]).starts_with(b"\xFD7zXZ"));
}

#[test]
fn a_space_comes_back_whole_from_every_format() {
    let folder = folder().with_toy_space();
    let original = open(&folder, "toy.wug");
    let tables = [
        "--output-vectors",
        "o",
        "--cbow-input",
        "ci.gz",
        "--cbow-output",
        "co.xz",
        "--counts",
        "n",
    ];
    for format in ["word2vec-text", "word2vec-binary", "glove", "fasttext-vec", "fasttext-binary"] {
        folder.text(
            &[&["export", "--space", "toy.wug", "-o", "v", "--format", format], &tables[..]]
                .concat(),
        );
        // A fastText model holds its output weights and counts.
        let needed = if format == "fasttext-binary" { &tables[2..6] } else { &tables };
        folder.text(&[&["import", "v", "-o", "back.wug"], needed].concat());
        let back = open(&folder, "back.wug");
        assert_eq!(back.view().fingerprint(), original.view().fingerprint(), "{format}");
        assert_eq!(counts(&back), counts(&original));
        for &kind in TableKind::ALL {
            assert_eq!(table(&back, kind), table(&original, kind), "{format}");
        }
    }
}

#[test]
fn learned_words_replace_their_spelling_or_come_last() {
    let folder = with_small_space();
    let files = ["--space", "s.wug", "--lexicon", "words"];
    for (word, sentence) in [("blue wug", "a a ___"), ("a", "b b ___")] {
        folder.text(&[&["learn", word, sentence, "--method", "sum"], &files[..]].concat());
    }
    let exported = folder.json(&[&["export", "-o", "x"], &files[..]].concat());
    assert_eq!(folder.read("x"), b"3 2\na -4.0 1.0\nb -2.0 0.5\nblue_wug 2.0 0.2\n");
    assert!(exported["warnings"][0].as_str().unwrap().contains("\"blue wug\""));
}

#[test]
fn a_word_with_spaces_never_takes_another_words_spelling() {
    let folder = folder();
    folder.write("v", "a b 0.5\na_b 1.5\n. . . 2.5\n");
    folder.text(&["import", "v", "-o", "s.wug"]);
    folder.text(&["export", "--space", "s.wug", "-o", "x"]);
    assert_eq!(folder.read("x"), b"2 1\na_b 1.5\n._._. 2.5\n");
}

#[test]
fn a_request_that_cannot_be_met_writes_nothing() {
    let folder = with_small_space().with_toy_space();
    folder.text(&["learn", "wug", "cat ___", "--space", "toy.wug", "--lexicon", "words"]);
    let before = meaning(&open(&folder, "s.wug"));
    for (flags, expected) in [
        (["--output-vectors", "o"], "no skip-gram output table"),
        (["--lexicon", "words"], "another space"),
        (["--counts", "./s.wug"], "would be overwritten"),
        (["--counts", "x"], "named twice"),
    ] {
        folder.fails(&[&["export", "--space", "s.wug", "-o", "x"], &flags[..]].concat(), expected);
        assert!(!folder.path("x").exists());
    }
    assert_eq!(meaning(&open(&folder, "s.wug")), before);
}
