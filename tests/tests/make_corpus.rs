//! `scripts/make_corpus.py`, on made-up articles.

use std::process::Command;

use serde_json::json;

#[test]
fn natural_sentences_come_from_articles_that_the_corpus_lacks() {
    let folder = crate::folder();
    let filler = format!("Well-known {}end. ", "common words ".repeat(20)).repeat(100);
    let article = |number: usize| {
        let rare = format!("rare{}", char::from(b'a' + (number % 13) as u8));
        let marked = format!("The {rare} of Article {number} is, by all accounts, quite a thing.");
        format!("{}\n", json!({ "section_texts": [filler, marked, "Too short."] }))
    };
    folder.write("articles.json", (0..260).map(article).collect::<String>());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/make_corpus.py");
    let mut python = Command::new("python3");
    let ran =
        python.args([script, "articles.json", "-o", "data"]).current_dir(folder.path("")).output();
    let ran = ran.expect("python3 runs");
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));

    let read = |name: &str| String::from_utf8(folder.read(&format!("data/{name}.txt"))).unwrap();
    let corpus: String = (0..10).map(|part| read(&format!("wiki/part-{part:02}"))).collect();
    assert_eq!(corpus.lines().count(), 217 * 101);
    assert!(corpus.starts_with("well known common words") && !corpus.contains("short"));
    let one = read("natural/natural-1");
    let four = read("natural/natural-4");
    assert!(!four.is_empty() && one.lines().count() == four.lines().count());
    for (first, line) in one.lines().zip(four.lines()) {
        let (word, sentences) = line.split_once('\t').unwrap();
        assert!(line.starts_with(first) && sentences.split(" @@ ").count() == 4);
        for sentence in sentences.split(" @@ ") {
            assert!(sentence.starts_with("the ___ of article"), "{sentence}");
            assert!(corpus.contains(word) && !corpus.contains(&sentence.replace("___", word)));
        }
    }
}
