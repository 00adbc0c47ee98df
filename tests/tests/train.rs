//! `wug train`.

use std::io::Write;

use wug_tests::{Folder, TOPICS, toy_corpus, words};

use crate::folder;

fn train(folder: &Folder, corpus: &[&str], flags: &[&str]) -> serde_json::Value {
    folder.json(
        &[&["train"], corpus, &["-o", "out.wug", "--dim", "20", "--sample", "0"], flags].concat(),
    )
}

#[test]
fn each_model_learns_the_topics() {
    let folder = folder();
    folder.write("toy.txt", toy_corpus(3000));
    for flags in [
        &["--model", "both"][..],
        &["--model", "cbow"],
        &["--model", "skip-gram", "--negative", "13"],
    ] {
        assert_eq!(train(&folder, &["toy.txt"], flags)["words"], 28);
        for topic in TOPICS {
            let near = folder.json(&["near", topic[0], "--space", "out.wug", "--top", "7"]);
            assert!(
                words(&near["neighbours"]).iter().all(|word| topic.contains(word)),
                "{flags:?}: {near}"
            );
        }
        let learned = folder.json(&[
            "learn",
            "x",
            "the x of cat and dog",
            "--space",
            "out.wug",
            "--method",
            "sum-cwi",
        ]);
        assert!(TOPICS[0].contains(&words(&learned["neighbours"])[0]), "{flags:?}: {learned}");
    }
}

#[test]
fn a_corpus_as_users_save_it_trains_the_same_space() {
    let folder = folder();
    let clean = toy_corpus(300);
    let fingerprint = |bytes: &[u8]| {
        folder.write("corpus", bytes);
        train(&folder, &["corpus"], &["--threads", "1"])["fingerprint"].clone()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(clean.as_bytes()).unwrap();
    let variants = [
        format!("\u{FEFF}{}", clean.replace('\n', ".\r\n\r\n").to_uppercase()).into_bytes(),
        clean.replace('\n', "\r").replace(' ', ", ").replace('é', "e\u{301}").into_bytes(),
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip.finish().unwrap(),
        liblzma::encode_all(clean.as_bytes(), 1).unwrap(),
    ];
    let expected = fingerprint(clean.as_bytes());
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(fingerprint(variant), expected, "variant {index}");
    }
}

#[test]
fn every_word_is_counted_across_files_and_within_one_long_line() {
    let folder = folder();
    folder.write("lines.txt", toy_corpus(100));
    folder.write("one-line.txt", toy_corpus(60_000).replace('\n', " "));
    assert_eq!(
        train(&folder, &["lines.txt", "one-line.txt"], &["--epochs", "1"])["tokens"],
        60_100 * 9
    );
}

#[test]
fn a_small_corpus_gets_more_epochs_unless_they_are_given() {
    let folder = folder();
    folder.write("toy.txt", toy_corpus(100));
    for (flags, epochs) in [(&[][..], ": 50 epochs"), (&["--epochs", "5"], ": 5 epochs")] {
        assert!(train(&folder, &["toy.txt"], flags)["note"].as_str().unwrap().contains(epochs));
    }
}

#[test]
fn flags_decide_what_a_word_is() {
    let folder = folder();
    folder.write("corpus", "Don't use C++ , use c or Rust\n".repeat(50));
    folder.write("excluded", "RUST\r\n");
    let known = |flags: &[&str]| {
        train(&folder, &["corpus"], flags);
        let space = wug::Space::open(folder.path("out.wug")).unwrap();
        (0..space.view().words() as u32)
            .map(|row| space.view().word(row))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(known(&["--exclude", "excluded"]), "c use don or t");
    assert_eq!(known(&["--tokenised", "--cased"]), "use , C++ Don't Rust c or");
    let learned = folder.json(&["learn", "x", "“Don’t USE x (C++).”", "--space", "out.wug"]);
    assert_eq!(words(&learned["sentences"][0]["context"]), ["Don't", "use", "C++"]);
}

#[test]
fn bad_corpora_name_their_cause() {
    let folder = folder();
    let packed = liblzma::encode_all(toy_corpus(300).as_bytes(), 1).unwrap();
    let cases: [(&[u8], &str); 6] = [
        (b"", "corpus: the corpus holds no words"),
        (b" ...\n\n", "corpus: the corpus holds no words"),
        (b"one two three", "lower --min-count"),
        (b"fine\nfine\ncaf\xE9\n", "corpus, line 3: the text is not UTF-8"),
        (&vec![b'x'; 2 << 20], "without white space"),
        (&packed[..packed.len() / 2], "corpus: "),
    ];
    for (bytes, cause) in cases {
        folder.write("corpus", bytes);
        folder.fails(&["train", "corpus", "-o", "out.wug"], cause);
    }
    folder.fails(&["train", "absent", "-o", "out.wug"], "absent: ");
    folder.fails(&["train", "corpus", "-o", "nowhere/out.wug"], "nowhere/out.wug: ");
    folder.fails(
        &["train", "corpus", "-o", "out.wug", "--dim", "9000"],
        "dim must be from 1 to 8192",
    );
    assert!(!folder.path("out.wug").exists());
}
