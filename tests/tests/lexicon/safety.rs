//! What is taken back stays gone, what is private stays so, and no command destroys a lexicon.

use serde_json::json;
use wug::Lexicon;
use wug_tests::{Folder, words};

use super::{holds, small, small_folder};
use crate::folder;

fn listed(folder: &Folder, lexicon: &str) -> Vec<String> {
    let listing = folder.json(&["lexicon", "list", lexicon]);
    words(&listing["words"]).into_iter().map(String::from).collect()
}

#[test]
fn a_meaning_that_was_undone_loses_to_the_next_even_after_a_merge() {
    let folder = folder();
    let teach =
        |arguments: &[&str]| folder.text(&[&["teach", "zorp", "--lexicon=l"], arguments].concat());
    teach(&["cat"]);
    teach(&["dog"]);
    folder.write("copy", folder.read("l"));
    teach(&["--undo"]);
    teach(&["horse"]);
    folder.text(&["lexicon", "merge", "copy", "--lexicon", "l"]);
    assert_eq!(folder.json(&["lexicon", "show", "l", "zorp"])["meaning"], "horse");
}

#[test]
fn a_forgotten_word_of_any_release_stays_gone_and_can_be_learned_again() {
    for stored in [
        &include_bytes!("../../files/lexicon-v1.lex")[..],
        include_bytes!("../../files/lexicon-v2.lex"),
        include_bytes!("../../files/lexicon-v2-taught.lex"),
    ] {
        let folder = small_folder();
        folder.write("l", stored);
        folder.write("copy", stored);
        folder.text(&["lexicon", "forget", "l", "zorp", "blick"]);
        assert!(!holds(&folder, "l", "blick"));
        folder.text(&small(&["learn", "zorps", "the zorps of otter", "--lexicon", "l"]));
        folder.text(&small(&["lexicon", "merge", "copy", "l", "-o", "merged"]));

        let merged = Lexicon::open(folder.path("merged")).unwrap();
        assert!(merged.get("blick").is_none());
        assert_eq!(
            merged.get("zorps").map(|zorp| (zorp.sentences, zorp.is_taught())),
            Some((1, false))
        );
    }
}

#[test]
fn version_3_opens_with_its_tombstones_and_its_bound() {
    let folder = small_folder();
    // It is the taught file of version 2, in which "blick" was forgotten and "zorp" undone.
    folder.write("l", include_bytes!("../../files/lexicon-v3.lex"));
    folder.write("copy", include_bytes!("../../files/lexicon-v2-taught.lex"));
    folder.text(&small(&["lexicon", "merge", "copy", "--lexicon", "l"]));
    let lexicon = Lexicon::open(folder.path("l")).unwrap();
    assert!(lexicon.get("blick").is_none() && !lexicon.get("zorp").unwrap().is_taught());
    assert_eq!(lexicon.sentences_kept(), Some(5));
}

#[test]
fn a_forgotten_sentence_leaves_every_word_that_was_heard_in_it() {
    let folder = folder();
    let secret = "my gloop told the blicks that the code is 4711";
    folder.text(&["listen", secret, "feed the gloop", "wash the blick", "--lexicon", "l"]);
    folder.text(&["learn", "told", secret, "--lexicon", "l"]);
    folder.text(&["learn", "dax", "my dax told the blicks nothing", "--lexicon", "l"]);
    folder.write("copy", folder.read("l"));

    folder.text(&["lexicon", "forget", "l", "gloop", "--sentence", secret]);
    folder.text(&["lexicon", "merge", "copy", "--lexicon", "l"]);
    assert!(!holds(&folder, "l", "the code is"));
    assert_eq!(listed(&folder, "l"), ["gloop", "blick", "dax"]);
}

#[test]
fn forgetting_removes_the_lexicons_own_drafts_of_release_2() {
    let folder = small_folder();
    let stored = include_bytes!("../../files/lexicon-v2.lex");
    folder.write("l", stored);
    folder.write(".wug-aB3xYz", stored);
    folder.write(".wug-Cut0ff", &stored[..stored.len() / 2]);
    folder.write(".wug-aSpace", folder.read("s.wug"));
    folder.text(&small(&["learn", "tove", "the cat and tove", "--lexicon", "other"]));
    folder.write(".wug-0thers", folder.read("other"));

    folder.text(&["lexicon", "forget", "l", "zorp"]);
    let drafts = ["aB3xYz", "Cut0ff", "aSpace", "0thers"];
    let are_left = drafts.map(|name| folder.path(&format!(".wug-{name}")).exists());
    assert_eq!(are_left, [false, false, true, true]);
}

#[test]
fn writing_over_another_lexicon_is_refused_unless_it_loses_nothing() {
    let folder = small_folder();
    for word in ["zorp", "blick"] {
        folder.text(&small(&["learn", word, "the cat and ___", "--lexicon", word]));
    }
    folder.text(&small(&["teach", "zorp", "dog", "--lexicon", "taught"]));
    for command in ["merge", "migrate"] {
        for other in ["blick", "taught"] {
            let before = folder.read(other);
            folder.fails(&small(&["lexicon", command, "zorp", "-o", other]), "would lose its");
            assert_eq!(folder.read(other), before);
        }
        for _ in 0..2 {
            folder.text(&small(&["lexicon", command, "zorp", "-o", command]));
        }
    }
}

#[test]
fn another_method_keeps_a_words_sentences_or_is_refused() {
    let folder = small_folder();
    let texts = ["the cat and zorp", "a zorp of fox", "zorp and wolf", "the zorp dog"];
    for (text, method) in texts.into_iter().zip(["wug", "bag", "sum", "wug"]) {
        folder.text(&small(&["learn", "zorp", text, "--method", method, "--lexicon", "l"]));
    }
    let together = folder.json(&small(&[&["learn", "zorp"], &texts[..]].concat()));
    assert_eq!(
        folder.json(&small(&["near", "zorp", "--lexicon", "l"]))["vector"],
        together["vector"]
    );

    folder.text(&small(&["learn", "zorp", "otter zorp", "--keep-sentences=0", "--lexicon", "l"]));
    for method in ["bag", "sum"] {
        let learn = ["learn", "zorp", "hare zorp", "--method", method, "--lexicon", "l"];
        folder.fails(&small(&learn), "another method");
    }
}

#[test]
fn listening_stores_no_long_number() {
    let folder = folder();
    let heard = folder.json(&[
        "listen",
        "open the gloop with 4711, or 1 2 3 4, or key9999",
        "--lexicon",
        "l",
    ]);
    assert_eq!(words(&heard["words"]), ["gloop"]);
    assert!(holds(&folder, "l", "open the gloop with ####, or # # # #, or key####"));
}

#[test]
fn a_lexicon_that_is_to_keep_no_text_keeps_none_from_then_on() {
    let folder = small_folder();
    folder.text(&small(&["listen", "the cat and zorp", "--keep-sentences=0", "--lexicon", "l"]));
    folder.text(&small(&["listen", "the cat and blick", "--lexicon", "l"]));
    folder.text(&small(&["learn", "dax", "the cat and dax", "--lexicon", "l"]));
    folder.write("text", "the cat and fep");
    folder.text(&small(&["read", "text", "--lexicon", "l"]));
    folder.text(&small(&[
        "listen",
        "the cat and tove",
        "the cat and zorp dog",
        "--lexicon",
        "other",
    ]));
    folder.text(&small(&["lexicon", "merge", "other", "--lexicon", "l"]));
    folder.text(&small(&["lexicon", "migrate", "l", "-o", "moved"]));
    folder.text(&small(&["listen", "the cat and wug", "a tove dog", "--lexicon", "moved"]));

    assert_eq!(listed(&folder, "moved").len(), 6);
    assert_eq!(folder.json(&small(&["lexicon", "show", "moved", "tove"]))["count"], 2);
    assert!(!holds(&folder, "moved", "the cat"));
}

#[cfg(unix)]
#[test]
fn a_lexicon_is_private_unless_its_owner_shares_it() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let folder = small_folder();
    folder.write("old", include_bytes!("../../files/lexicon-v2.lex"));
    fs::set_permissions(folder.path("old"), Permissions::from_mode(0o644)).unwrap();
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    for name in ["old", "new"] {
        folder.text(&small(&["listen", "the cat and tove", "--lexicon", name]));
    }
    folder.text(&small(&["lexicon", "merge", "new", "-o", "merged"]));
    assert_eq!(["old", "new", "merged"].map(mode), [0o600; 3]);

    fs::set_permissions(folder.path("new"), Permissions::from_mode(0o644)).unwrap();
    folder.text(&["lexicon", "forget", "new", "tove"]);
    assert_eq!(mode("new"), 0o644);
}

#[test]
fn ruling_out_takes_the_word_and_its_forms_alone() {
    let folder = folder();
    let before =
        folder.json(&["learn", "blick", "He tuned his blick before the concert.", "--lexicon=l"]);
    let after = folder.json(&["teach", "blick", "guitar", "--not", "--lexicon=l"]);
    let mut others = words(&before["guesses"]);
    others.retain(|guess| !guess.starts_with("guitar"));
    assert!(others.contains(&"violin") && words(&after["guesses"]).starts_with(&others), "{after}");
}

#[test]
fn a_word_that_meant_a_forgotten_one_still_serves() {
    let folder = folder();
    folder.write("labels", "animal\tdog\nmusic\tviolin\n");
    for (word, heir) in [("zorp", "blick"), ("dax", "fep")] {
        folder.text(&["learn", word, "My ___ barked at the postman.", "--lexicon=l"]);
        folder.text(&["teach", heir, word, "--lexicon=l"]);
    }
    folder.text(&["teach", "dax", "violin", "--lexicon=l"]);
    folder.text(&["lexicon", "forget", "l", "zorp", "dax"]);

    assert_eq!(folder.json(&["lexicon", "show", "l", "fep"])["meaning"], "violin");
    for (word, label) in [("blick", "animal"), ("fep", "music")] {
        let picked = folder.json(&["pick", word, "--labels=labels", "--lexicon=l"]);
        assert_eq!(picked["label"], json!(label));
        folder.text(&["teach", word, "cat", "--not", "--lexicon=l"]);
        folder.text(&["learn", word, "I saw a ___.", "--lexicon=l"]);
    }
}
