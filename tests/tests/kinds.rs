//! `wug eval kinds`, on a space small enough to score by hand.

use serde_json::{Value, json};
use wug_tests::{Folder, data, words};

use crate::benchmarks::write;

/// Words on an arc, so that the nearest to each are those beside it.
const ARC: [&str; 9] = ["Cat", "dog", "barks", "loud", "very", "plays", "harp", "drum", "the"];

const MEMBERS: &str = "animal\tcat dog\ninstrument\tharp drum\n";

/// By `sum`: right at once; right in five; wrong; and with no known word.
const SENTENCES: &str = "animal\tdog\t___ Cat barks\n\
    animal\t-\tA ___ barks.\n\
    animal\tdog\tthe ___\n\
    instrument\tharp\tUnheard-of ___!\n";

fn arc() -> Folder {
    let folder = crate::folder();
    let row = |(step, word): (u8, &str)| {
        let angle = f32::from(step) * 0.3;
        format!("{word} {} {}\n", angle.cos(), angle.sin())
    };
    folder.write("vectors.txt", (0..).zip(ARC).map(row).collect::<String>());
    folder.text(&["import", "vectors.txt", "-o", "arc.wug"]);
    write(&folder, "kinds/members.tsv", MEMBERS);
    write(&folder, "kinds/everyday.tsv", SENTENCES);
    folder
}

fn command(path: &str) -> [&str; 5] {
    ["eval", "kinds", path, "--space=arc.wug", "--method=sum"]
}

#[test]
fn shares_count_every_sentence_and_a_method_without_guesses_answers_by_neighbours() {
    let folder = arc();
    let score = &folder.json(&command("kinds"))["everyday"];
    let keys =
        ["items", "unanswered", "first", "in_five", "nearest_first", "nearest_in_five", "echo"];
    assert_eq!(
        keys.map(|key| score[key].as_f64().unwrap()),
        [4.0, 1.0, 0.25, 0.5, 0.25, 0.5, 0.75]
    );
    assert!(score["has_guesses"] == false && score["confidence_auc"].is_null());
    assert_eq!(score["answers"][0]["nearest"][0], "dog", "the true word is not hidden");
    assert!(folder.text(&command("kinds")).contains("everyday: 4 sentences, 1 unanswered"));

    folder.write("kinds/mine.tsv", "animal\t-\tUnheard-of ___\n");
    assert_eq!(folder.json(&command("kinds/mine.tsv"))["mine"]["unanswered"], 1);
}

#[test]
fn files_as_spreadsheets_save_them_read_like_clean_ones() {
    let folder = arc();
    let clean = folder.json(&command("kinds"));
    let saved = |heading: &str, text: &str| {
        let quoted = |line: &str| format!("\"{}\"\t\r\n\t\t\r\n\r\n", line.replace('\t', "\"\t\""));
        format!(
            "\u{FEFF}{heading}\r\n# a comment\r\n{}",
            text.lines().map(quoted).collect::<String>()
        )
    };
    folder.write(
        "kinds/members.tsv",
        saved("Kind\tWords", &MEMBERS.to_uppercase().replace(' ', ", ")),
    );
    folder.write(
        "kinds/everyday.tsv",
        saved("Kind\tWord\tSentence", &SENTENCES.replace("\t-", "\t")),
    );
    assert_eq!(folder.json(&command("kinds/everyday.tsv")), clean);
}

#[test]
fn a_bad_file_is_refused_with_its_name_and_line() {
    let folder = arc();
    for (text, cause) in [
        ("", "bad.tsv: the file has no sentences"),
        (
            "animal\t-\t___ barks\n\nanimal\t-\tit barks\n",
            "bad.tsv, line 3: the sentence has no ___",
        ),
        ("plant\t-\t___ barks\n", "line 1: members.tsv lists no words of the kind \"plant\""),
        ("animal - ___ barks\n", "line 1: expected a kind, a word and a sentence"),
    ] {
        folder.write("kinds/bad.tsv", text);
        folder.fails(&command("kinds/bad.tsv"), cause);
    }
    folder.fails(&command("."), "neither everyday.tsv nor telling.tsv");
    folder.fails(&command("vectors.txt"), "members.tsv");
    folder.fails(&[&command("kinds")[..], &["--versus=bag"]].concat(), "leave out --versus");

    folder.write("kinds/members.tsv", "animal cat dog\n");
    folder.fails(&command("kinds"), "members.tsv, line 1: expected a kind, a tab and its words");
}

#[test]
fn the_answers_are_those_of_learn_whatever_the_true_word() {
    let Some(kinds) = data("kinds") else { return };
    let folder = crate::folder();
    let sentence = "She played the ___ in a string quartet.";
    std::fs::copy(kinds.join("members.tsv"), folder.path("members.tsv")).unwrap();
    let lines = format!("instrument\tcello\t{sentence}\nanimal\tdogs\t{sentence}\n");
    folder.write("two.tsv", lines);

    let score = &folder.json(&["eval", "kinds", "two.tsv", "--no-spelling"])["two"];
    let learned = folder.json(&["learn", "zorp", sentence, "--no-spelling", "--top=5"]);
    for answer in score["answers"].as_array().unwrap() {
        assert_eq!(answer["guesses"], json!(words(&learned["guesses"])[..5]));
        assert_eq!(answer["nearest"], json!(words(&learned["neighbours"])));
        assert_eq!(answer["confidence"], learned["confidence"]);
    }
    assert_eq!([&score["first"], &score["confidence_auc"]], [&Value::from(0.5); 2]);
}
