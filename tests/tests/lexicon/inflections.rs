//! An inflection of a known or a learned word is that word.

use wug::{Learner, Lexicon, Method};
use wug_core::Random;
use wug_tests::{floats, words};

use super::{small, small_folder, small_learner};

#[test]
fn the_forms_of_a_word_are_one_entry_in_any_order() {
    let learner = small_learner(Method::Wug);
    let mut lessons = [
        ("zorpings", "the zorpings of fox"),
        ("zorped", "a cat zorped"),
        ("zorping", "dog and zorping hare"),
        ("zorp", "wolf zorp"),
        ("zorps", "zorps and otter"),
    ];
    let mut random = Random::new(1);
    let mut first = None;
    for _ in 0..20 {
        random.shuffle(&mut lessons);
        let mut lexicon = Lexicon::new(learner.space());
        for (word, sentence) in lessons {
            learner.learn_into(&mut lexicon, word, &[sentence]).unwrap();
        }
        let [entry] = lexicon.entries() else { panic!("{lessons:?}") };
        assert!(entry.word == "zorp" && entry.sentences == 5 && entry.forms().len() == 4);
        assert!(*first.get_or_insert(lexicon.clone()) == lexicon, "{lessons:?}");
    }
}

#[test]
fn a_file_joins_forms_as_a_lexicon_in_memory_does() {
    let folder = small_folder();
    let learner = small_learner(Method::Wug);
    let mut lexicon = Lexicon::new(learner.space());
    for word in ["zorps", "blick", "zorped", "dax", "zorp", "blicks", "blicker"] {
        let sentence = format!("the cat and {word} {}", word.len());
        learner.learn_into(&mut lexicon, word, &[&sentence]).unwrap();
        folder.text(&small(&["learn", word, &sentence, "--lexicon", "l"]));
    }
    let stored = Lexicon::open(folder.path("l")).unwrap();
    assert_eq!(stored.entries().len(), 4);
    assert!(lexicon.entries().iter().all(|entry| stored.get(&entry.word) == Some(entry)));
    assert_eq!(folder.json(&small(&["near", "zorping", "--lexicon", "l"]))["word"], "zorp");
}

#[test]
fn a_sentence_may_hold_another_form() {
    let learner = small_learner(Method::Wug);
    let vector = |word, sentence| learner.learn(word, &[sentence]).unwrap().vector;
    assert_eq!(vector("zorp", "the zorps and dog"), vector("zorp", "the zorp and dog"));
    assert_eq!(vector("zorps", "the zorp and dog"), vector("zorps", "the ___ and dog"));
    assert!(learner.learn("zorp", &["the zorper and dog"]).is_err());

    // A form that the space knows is context, if the word itself is there too.
    let learned = learner.learn("cats", &["the cats and cat"]).unwrap();
    assert_eq!(learned.sentences[0].context.last().unwrap().word, "cat");
}

#[test]
fn an_inflection_of_a_known_word_is_that_word_unless_spelling_is_off() {
    let folder = small_folder();
    let lesson = small(&["learn", "violins", "the cat and violins dog"]);
    let violin = floats(&folder.json(&small(&["near", "violin"]))["vector"]);
    let learned = folder.json(&lesson);
    assert_eq!(words(&learned["guesses"])[0], "violin");
    assert_eq!(floats(&learned["vector"]), violin);
    assert_ne!(floats(&folder.json(&[&lesson[..], &["--no-spelling"]].concat())["vector"]), violin);

    let mut options = wug::Options::new(Method::Wug);
    options.spelling = false;
    let unspelled = Learner::new(small_learner(Method::Wug).space(), options).unwrap();
    let mut lexicon = Lexicon::new(unspelled.space());
    for word in ["zorp", "zorps"] {
        unspelled.learn_into(&mut lexicon, word, &["the ___"]).unwrap();
    }
    assert_eq!(lexicon.entries().len(), 2);
}

#[test]
fn a_known_word_that_is_learned_afresh_is_not_its_base() {
    let space = wug::Space::built_in().unwrap();
    let learner = Learner::new(&space, wug::Options::new(Method::Wug)).unwrap();
    let mut lexicon = Lexicon::new(&space);
    learner.learn_into(&mut lexicon, "new", &["It is a new car."]).unwrap();
    let news = learner.learn_into(&mut lexicon, "news", &["We watched the news."]).unwrap();
    assert!(news.word == "news" && Some(news.vector) != space.vector("new"));
}
