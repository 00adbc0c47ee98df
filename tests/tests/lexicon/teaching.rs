//! What a person teaches, and how it outlasts all else that is done to a lexicon.

use serde_json::json;
use wug::{Error, Lexicon, Method, Space};
use wug_core::{Random, cosine};
use wug_tests::{Folder, floats, words};

use super::{holds, small, small_folder, small_learner, vector, warnings};
use crate::folder;

const BARKED: &str = "My zorp barked at the postman.";

fn known(folder: &Folder, word: &str) -> Vec<f32> {
    floats(&folder.json(&["near", word])["vector"])
}

#[track_caller]
fn assert_means(folder: &Folder, lexicon: &str, word: &str, meaning: &str) {
    let shown = folder.json(&["lexicon", "show", lexicon, word]);
    assert_eq!(shown["meaning"], meaning);
    assert_eq!(shown["guesses"], json!([{"word": meaning, "probability": 1.0}]));
    assert_eq!(shown["confidence"], 1.0);
    assert!(cosine(&vector(folder, lexicon, word), &known(folder, meaning)) > 0.9999);
}

#[test]
fn a_meaning_outlasts_sentences_reading_and_forgetting_and_can_be_undone() {
    let folder = folder();
    let taught = folder.text(&["teach", "Zorp", "Heater", "--lexicon", "l"]);
    assert_eq!(taught, "zorp means heater, as taught.\n");
    assert_means(&folder, "l", "zorp", "heater");

    folder.write("text", "Two zorps chased the cat.");
    for lexicon in ["l", "plain"] {
        let learned = folder.json(&["learn", "zorp", BARKED, "--lexicon", lexicon]);
        assert_eq!(words(&learned["guesses"]) == ["heater"], lexicon == "l");
        folder.text(&["read", "text", "--lexicon", lexicon]);
        folder.text(&["listen", "walk the zorp", "feed the zorp", "--lexicon", lexicon]);
        folder.text(&["lexicon", "forget", lexicon, "zorp", "--sentence", "feed the zorp"]);
    }
    assert_means(&folder, "l", "zorps", "heater");

    folder.text(&["teach", "zorp", "--undo", "--lexicon", "l"]);
    let [undone, plain] = ["l", "plain"].map(|name| Lexicon::open(folder.path(name)).unwrap());
    assert_eq!(undone, plain);
    folder.fails(&["teach", "zorp", "--undo", "--lexicon", "l"], "nothing to undo");
}

#[test]
fn a_taught_word_stays_when_its_last_sentence_goes() {
    let folder = folder();
    folder.text(&["learn", "zorp", BARKED, "--lexicon", "l"]);
    folder.text(&["teach", "zorp", "heater", "--lexicon", "l"]);
    folder.text(&["lexicon", "forget", "l", "zorp", "--sentence", BARKED]);
    assert_means(&folder, "l", "zorp", "heater");
    assert!(!holds(&folder, "l", "postman"));
    folder.text(&["teach", "zorp", "--undo", "--lexicon", "l"]);
    assert!(Lexicon::open(folder.path("l")).unwrap().entries().is_empty());
}

#[test]
fn a_known_word_is_overridden_in_that_lexicon() {
    let folder = folder();
    folder.text(&["teach", "mouse", "keyboard", "--lexicon", "l"]);
    assert_means(&folder, "l", "mouse", "keyboard");
    let sum = folder.json(&["learn", "zorp", "zorp mouse", "--method", "sum", "--lexicon", "l"]);
    assert!(cosine(&floats(&sum["vector"]), &known(&folder, "keyboard")) > 0.9999);
    let through = folder.json(&["teach", "clicker", "the", "mouse", "--lexicon", "l"]);
    assert_eq!(through["meaning"], "the keyboard");
}

#[test]
fn what_is_ruled_out_leaves_the_guesses_whenever_it_was_said() {
    let folder = folder();
    let before = folder.json(&["learn", "zorp", BARKED, "--lexicon", "after"]);
    assert!(words(&before["guesses"]).contains(&"dog"));
    folder.text(&["teach", "zorp", "dog", "--not", "--lexicon", "after"]);
    folder.text(&["teach", "zorp", "dog", "--not", "--lexicon", "first"]);
    folder.fails(&["near", "zorp", "--lexicon", "first"], "unknown word");
    let learned = folder.json(&["learn", "zorp", BARKED, "--lexicon", "first"]);

    let shown = folder.json(&["lexicon", "show", "after", "zorp"]);
    assert_eq!(shown["ruled_out"], json!(["dog"]));
    for key in ["guesses", "vector", "confidence"] {
        assert_eq!(shown[key], learned[key], "{key}");
    }
    let guesses = words(&shown["guesses"]);
    assert!(guesses.len() == 10 && !guesses.iter().any(|word| ["dog", "dogs"].contains(word)));
    assert!(!words(&shown["neighbours"])[..3].contains(&"dog"));

    let undone = folder.json(&["teach", "zorp", "dog", "--not", "--undo", "--lexicon", "after"]);
    assert_eq!(undone["guesses"], before["guesses"]);
}

#[test]
fn what_an_answer_denies_is_ruled_out() {
    let space = Space::built_in().unwrap();
    for (answer, meaning, ruled_out) in [
        ("not a lamp", None, &["lamp"][..]),
        ("No, it isn’t a lamp or the fan.", None, &["fan", "lamp"]),
        ("neither lamp nor fan but a heater", Some("heater"), &["fan", "lamp"]),
        ("it's a heater, not a lamp", Some("heater"), &["lamp"]),
        ("no lamp", None, &["lamp"]),
        ("the cat or dog", Some("the cat or dog"), &[]),
        ("not", Some("not"), &[]),
    ] {
        let mut lexicon = Lexicon::new(&space);
        let entry = lexicon.teach(&space, "zorp", answer).unwrap();
        assert_eq!((entry.meaning(), &Vec::from_iter(entry.ruled_out())[..]), (meaning, ruled_out));

        let before = lexicon.clone();
        assert!(lexicon.teach(&space, "zorp", "a kettle, not a snarfle").is_err());
        assert_eq!(lexicon, before);
    }
    let said = folder().text(&["teach", "zorp", "not a lamp", "--lexicon", "l"]);
    assert_eq!(said, "zorp does not mean lamp.\n");
}

#[test]
fn a_meaning_that_is_a_learned_word_follows_it() {
    let folder = folder();
    folder.text(&["learn", "zorp", BARKED, "--lexicon", "l"]);
    folder.text(&["teach", "blick", "zorp", "--lexicon", "l"]);
    folder.text(&["learn", "zorp", "She played the zorp.", "--lexicon", "l"]);
    let last = vector(&folder, "l", "zorp");
    assert_eq!(vector(&folder, "l", "blick"), last);

    folder.text(&["lexicon", "forget", "l", "zorp"]);
    folder.text(&["learn", "blick", "We ate a blick.", "--lexicon", "l"]);
    assert_eq!(vector(&folder, "l", "blick"), last);
    folder.text(&["teach", "blick", "zorp", "--undo", "--lexicon", "l"]);
    assert_ne!(vector(&folder, "l", "blick"), last);
}

#[test]
fn a_refused_meaning_changes_nothing() {
    let folder = folder();
    folder.fails(&["teach", "zorp", "heaterr", "--lexicon", "l"], "did you mean heater");
    folder.fails(&["teach", "zorp", "--undo", "--lexicon", "l"], "l: ");
    assert!(!folder.path("l").exists());

    for wrong in ["dog", "cat", "fox", "hare", "wolf", "rice", "soup", "drum"] {
        folder.text(&["teach", "zorp", wrong, "--not", "--lexicon", "l"]);
    }
    let before = folder.read("l");
    let long = "very ".repeat(20);
    for (arguments, cause) in [
        (&["zorp", "the snarfle"][..], "unknown word \"snarfle\""),
        (&["blick", "zorp"], "unknown word \"zorp\""),
        (&["zorp", "snarfle", "--not"], "snarfle"),
        (&["zorp", "?"], "known words"),
        (&["mouse", "Mouse"], "by itself"),
        (&["zorp", &long], "limit of 64 bytes"),
        (&["zorp", "harp", "--not"], "8 meanings ruled out"),
        (&["zorp", "harp", "--undo"], "was not taught that"),
        (&["?", "harp"], "no word"),
        (&["zorp"], "MEANING"),
    ] {
        folder.fails(&[&["teach", "--lexicon", "l"], arguments].concat(), cause);
        assert_eq!(folder.read("l"), before);
    }
}

#[test]
fn a_correction_outlasts_a_merge_with_an_older_copy() {
    let folder = folder();
    folder.text(&["teach", "zorp", "dog", "--lexicon", "old"]);
    folder.write("new", folder.read("old"));
    folder.text(&["teach", "zorp", "heater", "--lexicon", "new"]);
    folder.text(&["teach", "zorp", "cat", "--lexicon", "other"]);
    for (one, other, stays) in [("old", "new", "heater"), ("old", "other", "cat")] {
        for [first, second] in [[one, other], [other, one]] {
            let merged = &format!("{first}-{second}");
            let warned = warnings(&folder, &["lexicon", "merge", first, second, "-o", merged]);
            assert!(warned.contains(&format!("{stays} stays")), "{warned}");
            assert_means(&folder, merged, "zorp", stays);
        }
    }
}

#[test]
fn lexicons_merge_alike_in_any_order_and_a_copy_adds_nothing() {
    let learner = small_learner(Method::Wug);
    let space = learner.space();
    let random = &mut Random::new(1);
    let mut choose = |from: &[&'static str]| from[random.below(from.len() as u32) as usize];
    for _ in 0..60 {
        let parts = [(); 3].map(|()| {
            let mut lexicon = Lexicon::new(space);
            for _ in 0..4 {
                let word = choose(&["zorp", "blick", "mouse"]);
                let other = choose(&["cat", "dog", "soup", "harp"]);
                match choose(&["learn", "means", "not"]) {
                    "means" => lexicon.teach(space, word, other).map(drop),
                    "not" => lexicon.rule_out(space, word, other).map(drop),
                    _ => {
                        learner.learn_into(&mut lexicon, word, &[format!("{other} ___")]).map(drop)
                    }
                }
                .unwrap();
            }
            lexicon
        });
        let merged = |order: &[usize]| {
            let mut merged = parts[order[0]].clone();
            for &index in &order[1..] {
                assert!(merged.merge(space, &parts[index]).unwrap().is_empty());
            }
            assert_eq!(Lexicon::from_bytes(&merged.to_bytes().unwrap()).unwrap(), merged);
            let mut entries = merged.entries().to_vec();
            entries.sort_by(|a, b| a.word.cmp(&b.word));
            entries
        };
        assert_eq!(merged(&[0, 0]), merged(&[0]));
        for order in [&[2, 1, 0][..], &[1, 0, 2, 1]] {
            assert_eq!(merged(order), merged(&[0, 1, 2]));
        }
    }
}

#[test]
fn what_was_taught_moves_to_another_space_as_words() {
    let folder = small_folder();
    folder.text(&["learn", "zorp", "the cat and a zorp", "--lexicon", "l"]);
    folder.text(&["learn", "fep", "a dog and a fep", "--lexicon", "l", "--keep-sentences=0"]);
    folder.text(&["teach", "zorp", "dog", "--not", "--lexicon", "l"]);
    for (word, meaning) in [("fep", "harp"), ("blick", "zorp"), ("dax", "heater")] {
        folder.text(&["teach", word, meaning, "--lexicon", "l"]);
    }
    folder.fails(&small(&["lexicon", "migrate", "l", "-o", "l"]), "\"heater\", is not known there");

    let moved = folder.json(&small(&["lexicon", "migrate", "l", "-o", "moved"]));
    assert_eq!(words(&moved["left_behind"]), ["dax"]);
    let show = |word| folder.json(&small(&["lexicon", "show", "moved", word]));
    assert_eq!(words(&show("fep")["neighbours"])[0], "harp");
    assert_eq!(show("blick")["vector"], show("zorp")["vector"]);
    assert_eq!(show("zorp")["ruled_out"], json!(["dog"]));
    assert!(!words(&show("zorp")["guesses"]).contains(&"dog"));

    let before = Lexicon::open(folder.path("l")).unwrap();
    assert_eq!(before.migrate(&Space::built_in().unwrap()).unwrap().lexicon, before);
}

#[test]
fn a_word_of_release_1_or_of_another_method_is_taught_and_restored() {
    let learner = small_learner(Method::N2v);
    let space = learner.space();
    let mut lexicon = Lexicon::from_bytes(include_bytes!("../../files/lexicon-v1.lex")).unwrap();
    learner.learn_into(&mut lexicon, "tove", &["cat tove dog"]).unwrap();
    let before = lexicon.clone();
    for entry in before.entries() {
        let turned = lexicon.rule_out(space, &entry.word, "cat").unwrap().vector.clone();
        let cat = space.near(&before, "cat", 0).unwrap().vector;
        assert!(cosine(&turned, &cat) <= cosine(&entry.vector, &cat) + 1e-5, "{}", entry.word);
        assert_eq!(lexicon.teach(space, &entry.word, "soup").unwrap().meaning(), Some("soup"));
        assert!(matches!(
            lexicon.teach(space, &entry.word, "snarf"),
            Err(Error::UnknownWord { .. })
        ));
        assert!(lexicon.unteach(space, &entry.word, None).unwrap());
    }
    assert_eq!(lexicon, before);
}

#[test]
fn a_stored_teaching_opens_whole() {
    let lexicon = Lexicon::from_bytes(include_bytes!("../../files/lexicon-v2-taught.lex")).unwrap();
    let zorp = lexicon.get("zorp").unwrap();
    assert_eq!((zorp.meaning(), zorp.sentences), (Some("the harp"), 1));
    assert!(zorp.ruled_out().eq(["cat", "dog"]));
    assert!(!lexicon.get("blick").unwrap().has_vector());
}
