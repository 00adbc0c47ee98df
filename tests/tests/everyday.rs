//! What the shipped spaces say to everyday sentences.

use wug::{Learned, Learner, Method, Options, Space};
use wug_tests::data;

use crate::folder;

fn learn(word: &str, sentences: &[&str]) -> Learned {
    let learner = Learner::new(&Space::built_in().unwrap(), Options::new(Method::Wug)).unwrap();
    learner.learn(word, sentences).unwrap()
}

fn first_three(learned: &Learned) -> Vec<&str> {
    learned.guesses.iter().take(3).map(|guess| &*guess.word).collect()
}

#[test]
fn a_telling_sentence_or_a_definition_gives_what_a_person_would() {
    let cases = [
        ("My zorp barked at the postman.", "dog"),
        ("my zorp barked at the postman", "dog"),
        ("Stir the soup with a wooden zorp.", "spoon"),
        ("I'm so zorp, I could sleep for a week.", "tired"),
        ("He hit the nail with a zorp.", "hammer"),
        // The training text has neither wording.
        ("A zorp is a kind of hat, I believe.", "hat"),
        ("and by zorp we all mean the kettle", "kettle"),
    ];
    for (sentence, meant) in cases {
        let learned = learn("zorp", &[sentence]);
        assert_eq!(first_three(&learned)[0], meant, "{sentence}");
    }
}

#[test]
fn a_spelling_like_a_name_does_not_spoil_a_good_context() {
    let learned = learn("ongchoi", &["Ongchoi is delicious sauteed with garlic."]);
    let foods = ["soup", "tomato", "sauce", "spinach", "potato", "onion", "broccoli", "ginger"];
    assert!(foods.contains(&first_three(&learned)[0]), "{:?}", learned.guesses);
}

#[test]
fn empty_sentences_earn_no_confidence_and_telling_ones_do() {
    let confidence = |sentences: &[&str]| learn("zorp", sentences).confidence.unwrap();
    let empty = [
        "I saw the zorp.",
        "The zorp is here.",
        "I like the zorp.",
        "Where is the zorp?",
        "This is a zorp.",
    ];
    let telling = ["My zorp barked at the postman.", "The zorp wagged its tail."];
    assert!(confidence(&empty) < 0.4, "{}", confidence(&empty));
    assert!(confidence(&telling) > 0.7, "{}", confidence(&telling));
}

#[test]
fn the_shipped_spaces_know_a_household() {
    let built_in = Space::built_in().unwrap();
    for word in ["sofa", "fridge", "dishwasher", "plumber", "wifi", "thermostat"] {
        assert!(built_in.find(word).is_some(), "{word}");
    }
    let chip = Space::open(CHIP_SPACE).unwrap();
    for word in ["bathroom", "oven", "dim", "mute", "wrench", "toaster", "browser", "headphones"] {
        assert!(chip.find(word).is_some(), "{word}");
    }
}

const CHIP_SPACE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware/spaces/english-768k.wug");

#[test]
fn the_shipped_spaces_keep_their_scores_on_kinds() {
    let Some(kinds) = data("kinds") else { return };
    let eval = ["eval", "kinds", kinds.to_str().unwrap(), "--no-spelling"];
    for (space, first, in_five) in [(&[][..], 0.42, 0.66), (&["--space", CHIP_SPACE], 0.33, 0.58)] {
        let scores = &folder().json(&[&eval[..], space].concat())["everyday"];
        let score = |name: &str| scores[name].as_f64().unwrap();
        assert!(score("first") >= first, "{space:?}: {}", score("first"));
        assert!(score("in_five") >= in_five, "{space:?}: {}", score("in_five"));
    }
}

#[test]
fn the_shipped_spaces_keep_their_scores_on_cloze() {
    let Some(cloze) = data("cloze") else { return };
    let eval = ["eval", "cloze", cloze.to_str().unwrap(), "--no-spelling"];
    for (space, people, written) in [(&[][..], 0.24, 0.57), (&["--space", CHIP_SPACE], 0.19, 0.41)]
    {
        let scores = folder().json(&[&eval[..], space].concat());
        let score = |set: &str, name: &str| scores[set][name].as_f64().unwrap();
        assert!(score("people", "first") >= people, "{space:?}: {}", score("people", "first"));
        assert!(score("written", "first") >= written, "{space:?}: {}", score("written", "first"));
        assert!(score("written", "right_when_sure") >= 0.8, "{space:?}");
    }
}

#[test]
fn learned_words_do_not_crowd_out_known_ones() {
    let Some(sentences) = data("kinds/everyday.tsv") else { return };
    let space = Space::built_in().unwrap();
    let mut options = Options::new(Method::Wug);
    options.spelling = false;
    let learner = Learner::new(&space, options).unwrap();
    let mut lexicon = wug::Lexicon::new(&space);
    for (number, line) in std::fs::read_to_string(sentences).unwrap().lines().step_by(2).enumerate()
    {
        let sentence = line.rsplit('\t').next().unwrap();
        learner.learn_into(&mut lexicon, &format!("zorp{number}"), &[sentence]).unwrap();
    }

    let near = |entry: &wug::Entry| space.near(&lexicon, &entry.word, 5).unwrap().neighbours;
    let neighbours: Vec<_> = lexicon.entries().iter().flat_map(near).collect();
    let known = neighbours.iter().filter(|near| lexicon.get(&near.word).is_none()).count();
    assert!(2 * known >= neighbours.len(), "{known} of {}", neighbours.len());
}
