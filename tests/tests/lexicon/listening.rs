//! Learning from utterances in which no word is named.

use serde_json::json;
use wug::Lexicon;
use wug_tests::words;

use crate::folder;

const SAID: [&str; 2] =
    ["Switch on the Gloop at 7pm, and 2 thermostats in the ___ blick.", "the gloops are too hot"];

#[test]
fn listening_learns_what_learning_each_new_word_would() {
    let folder = folder();
    let heard = folder.json(&[&["listen", "--lexicon", "heard"], &SAID[..]].concat());
    assert_eq!(words(&heard["words"]), ["gloop", "blick"]);
    assert_eq!(heard["stored"], true);

    let first = SAID[0].replace("___", "…");
    let gloop = folder.json(&["learn", "gloop", &first, SAID[1], "--lexicon", "named"]);
    folder.text(&["learn", "blick", &first, "--lexicon", "named"]);
    for key in ["guesses", "vector", "confidence"] {
        assert_eq!(heard["words"][0][key], gloop[key], "{key}");
    }

    let before = folder.read("heard");
    for said in SAID.into_iter().rev() {
        folder.text(&["listen", said, "--lexicon", "heard"]);
    }
    assert_eq!(folder.read("heard"), before);
    let blick = |name| Lexicon::open(folder.path(name)).unwrap().get("blick").cloned();
    assert_eq!(blick("heard"), blick("named"));
}

#[test]
fn a_dry_run_answers_alike_and_stores_nothing() {
    let folder = folder();
    folder.text(&["listen", SAID[0], "--lexicon", "l", "--dry-run"]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);

    folder.text(&["listen", SAID[0], "--lexicon", "l"]);
    let before = folder.read("l");
    let dry = folder.json(&["listen", SAID[1], "--lexicon", "l", "--dry-run"]);
    assert_eq!(folder.read("l"), before);
    assert_eq!(dry["stored"], false);
    assert_eq!(dry["words"], folder.json(&["listen", SAID[1], "--lexicon", "l"])["words"]);
}

#[test]
fn a_kept_phrase_is_heard_as_one_word() {
    let folder = folder();
    folder.text(&["learn", "zorp blick", "Cook the steak zorp blick.", "--lexicon", "l"]);
    let said = ["the Zorp-Blick salmon and a dax", "two zorp blicks are hot"];
    let heard = folder.json(&["listen", said[0], said[1], "--lexicon", "l"]);
    assert_eq!(words(&heard["words"]), ["zorp blick", "dax"]);
    assert_eq!(folder.json(&["lexicon", "show", "l", "zorp blick"])["count"], 3);
    assert_eq!(words(&folder.json(&["listen", "a zorp, blick"])["words"]), ["zorp", "blick"]);
}

#[test]
fn what_cannot_be_learned_is_named_and_left() {
    let folder = folder();
    assert_eq!(folder.text(&["listen", "turn it off", ""]), "No new words.\n");
    folder.text(&["learn", "zorp", "a hairy zorp", "--method", "sum", "--lexicon", "l"]);
    let before = folder.read("l");
    let heard = folder.json(&["listen", "snarfle!", "feed the zorp", "--lexicon", "l"]);
    assert_eq!(heard["unlearned"], json!(["snarfle", "zorp"]));

    let long = "the blick ".repeat(200);
    folder.fails(&["listen", "feed the dax", &long, "--lexicon", "l"], "utterance 2 is over");
    folder.fails(&["listen", "feed the dax", "--method", "sum", "--lexicon", "l"], "wug and bag");
    assert_eq!(folder.read("l"), before);
}
