//! Stored files: those of every format version open, and damaged ones never panic.

use serde_json::{Value, json};
use wug::{Learner, Lexicon, Options, Space};
use wug_core::Random;
use wug_tests::{TOPICS, floats, relative_error, words};

use crate::folder;

const SPACE: &[u8] = include_bytes!("../files/space-v1.wug");
const LEXICON: &[u8] = include_bytes!("../files/lexicon-v1.lex");

#[test]
fn version_1_files_open_and_mean_what_they_meant() {
    let folder = folder();
    folder.write("s.wug", SPACE);
    folder.write("l.lex", LEXICON);
    assert_eq!(folder.json(&["info", "--space", "s.wug", "--verify"])["words"], 28);
    assert_eq!(words(&folder.json(&["lexicon", "list", "l.lex"])["words"]), ["zorp", "blick"]);
    for (word, sentence, method) in [
        ("zorp", "the cat and zorp dog", "wug"),
        ("blick", "a blick of bread and soup", "n2v-cwi-alpha"),
    ] {
        let stored = folder.json(&["near", word, "--space", "s.wug", "--lexicon", "l.lex"]);
        let again = folder.json(&["learn", word, sentence, "--space", "s.wug", "--method", method]);
        assert!(
            relative_error(&floats(&again["vector"]), &floats(&stored["vector"])) < 1e-3,
            "{method}"
        );
    }
    assert!(
        TOPICS[0]
            .contains(&words(&folder.json(&["near", "cat", "--space", "s.wug"])["neighbours"])[0])
    );
    let opened = Lexicon::open(folder.path("l.lex")).unwrap();
    assert_eq!(Lexicon::from_bytes(&opened.to_bytes().unwrap()).unwrap(), opened);
}

#[test]
fn a_version_2_lexicon_opens_and_its_sentences_are_still_known() {
    let folder = folder();
    folder.write("s.wug", SPACE);
    folder.write("l.lex", include_bytes!("../files/lexicon-v2.lex"));
    let run = |arguments: &[&str]| folder.json(&[arguments, &["--space", "s.wug"]].concat());
    let listed = run(&["lexicon", "list", "l.lex"]);
    assert_eq!(words(&listed["words"]), ["zorp", "blick", "dax"]);

    // The file has an appended record, a sum from version 1, an inflection and a word without text.
    let zorp = run(&["lexicon", "show", "l.lex", "zorps"]);
    assert_eq!(zorp["sentences"][0]["text"], "A fox of zorps.");
    assert_eq!([&zorp["count"], &zorp["current"]], [&json!(2), &json!(true)]);
    for (word, sentence) in [("zorp", "a fox of ___."), ("dax", "the dax and the harp")] {
        let stored = run(&["near", word, "--lexicon", "l.lex"]);
        let again = run(&["learn", word, sentence, "--lexicon", "l.lex"]);
        assert!(relative_error(&floats(&again["vector"]), &floats(&stored["vector"])) < 1e-3);
    }
    let counts = |listed: &Value| [0, 1, 2].map(|at| listed["words"][at]["sentences"].clone());
    assert_eq!(counts(&run(&["lexicon", "list", "l.lex"])), counts(&listed));
}

#[test]
fn cut_foreign_and_later_spaces_name_their_cause() {
    let folder = folder();
    let later = [&SPACE[..8], &[2], &SPACE[9..]].concat();
    let cases: [(&[u8], &str); 6] = [
        (b"", "not a wug space"),
        (b"3 2\ncat 0.1 0.2\n", "not a wug space"),
        (&SPACE[..5], "the space is cut short"),
        (&SPACE[..100], "the space is cut short"),
        (&SPACE[..SPACE.len() - 1], "the space is cut short"),
        (&later, "the space has format version 2"),
    ];
    for (bytes, cause) in cases {
        folder.write("s.wug", bytes);
        folder.fails(&["info", "--space", "s.wug"], &format!("s.wug: {cause}"));
    }
}

#[test]
fn damage_anywhere_is_found_by_verifying_and_never_panics() {
    let folder = folder();
    let mut random = Random::new(1);
    for _ in 0..1500 {
        let mut bytes = SPACE.to_vec();
        let at = random.below(SPACE.len() as u32) as usize;
        bytes[at] ^= 1 + random.below(255) as u8;
        bytes.iter_mut().skip(at + 1).take(random.below(4) as usize).for_each(|byte| *byte = 0xFF);
        folder.write("s.wug", &bytes);
        assert!(Space::open(folder.path("s.wug")).is_err(), "damage at {at} was missed");
        wug_tests::mend_checksums(&mut bytes);
        let Ok(space) = Space::from_bytes(&bytes) else { continue };
        let lexicon = &mut Lexicon::new(&space);
        for method in space.methods() {
            // Any answer will do, so long as there is one.
            let learner = Learner::new(&space, Options::new(method));
            let _ = learner.and_then(|learner| {
                learner.learn_into(lexicon, "otters", &["the cat and ___ café soup"])
            });
        }
        let _ = space.near(lexicon, "otters", 5);
    }
}

#[test]
fn any_text_is_cut_into_ordered_tokens() {
    let space = Space::built_in().unwrap();
    let mut random = Random::new(2);
    let pieces = [
        "a", "É", "ς", "İ", "猫", "\u{301}", "\u{AD}", "’", "-", "_", "___", ".", " ", "\n", "\0",
        "👍", "cat", "ß",
    ];
    for _ in 0..3000 {
        let [term, text] = [3, 20].map(|most| {
            (0..random.below(most)).map(|_| pieces[random.below(18) as usize]).collect::<String>()
        });
        let mut end = 0;
        for token in wug_core::Tokens::new(space.view(), &wug_core::NoLexicon, &term, &text) {
            assert!(
                token.span().start >= end && !text[token.span()].is_empty(),
                "{term:?} in {text:?}"
            );
            end = token.span().end;
        }
    }
}
