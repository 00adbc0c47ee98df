//! `wug eval cloze`.

use serde_json::json;

use crate::folder;

const TEETH: &str = "Brush your ___ with toothpaste.";

#[test]
fn a_guess_is_right_only_if_it_is_an_accepted_word() {
    let folder = folder();
    let lines = format!(
        "\u{FEFF}group\tanswers\tsentence\r\na\tGums Teeth\t{TEETH}\r\n\r\nb\tkettle\t{TEETH}\r\nc\tdog\t___ qqq\r\n"
    );
    folder.write("mine.tsv", lines);
    let score = &folder.json(&["eval", "cloze", "mine.tsv", "--no-spelling"])["mine"];
    assert_eq!(score["items"], 3);
    for key in ["first", "in_five"] {
        assert!((score[key].as_f64().unwrap() - 1.0 / 3.0).abs() < 1e-6, "{score}");
    }
    assert_eq!([&score["sure"], &score["right_when_sure"]], [&json!(2), &json!(0.5)]);
    assert_eq!(score["answers"][2]["guesses"], json!([]));

    folder.write("mine.tsv", format!("a\tdog\t{TEETH}\nb\tdog\tMy dog barked.\n"));
    folder.fails(&["eval", "cloze", "mine.tsv"], "line 2");
}

#[test]
fn of_the_norms_only_sentences_that_people_agreed_on_count() {
    let folder = folder();
    let norms = "# Norms\n\n1. The postman was bitten by a __________.\n\n\t* Dog (0.90)\n\t* snake (0.05)\n\
                 \t* cat (0.04)\n2. She saw a __________.\n\t* bird (0.49)\n\t* ghost (0.30)\n";
    folder.write("output.md", norms);
    let score = &folder.json(&["eval", "cloze", "."])["all-people"];
    assert_eq!(score["items"], 1);
    assert_eq!(score["answers"][0]["sentence"], "The postman was bitten by a ___.");
    assert_eq!(score["answers"][0]["accepted"], json!(["dog", "snake"]));
}
