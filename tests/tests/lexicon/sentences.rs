//! A word is its sentences: their order, their repeats and how they were shared out do not matter.

use wug::limits::EVIDENCE_SENTENCES;
use wug::{Entry, Learner, Lexicon, Method, ReadOptions};
use wug_core::Random;
use wug_tests::{TOPICS, words};

use super::{holds, small, small_folder, small_learner};
use crate::folder;

/// Distinct sentences about "zorp", some of which have its plural.
fn sentences(count: usize, random: &mut Random) -> Vec<String> {
    let mut word = || TOPICS[random.below(3) as usize][random.below(8) as usize];
    let form = |number: usize| if number % 5 == 1 { "zorps" } else { "zorp" };
    let sentence =
        |number| format!("{} {} and {} {} {number}", word(), form(number), word(), word());
    (0..count).map(sentence).collect()
}

fn read(learner: &Learner, lexicon: &mut Lexicon, sentences: &[String]) {
    let folder = folder();
    folder.write("text", sentences.join("\n"));
    learner.read(lexicon, &[folder.path("text")], &ReadOptions::default()).unwrap();
}

fn lexicon_of(learner: &Learner, sentences: &[String]) -> Lexicon {
    let mut lexicon = Lexicon::new(learner.space());
    read(learner, &mut lexicon, sentences);
    Lexicon::from_bytes(&lexicon.to_bytes().unwrap()).unwrap()
}

/// Calls `check` with learners that keep all, some and none of the texts, below and past the bound.
fn for_each_case(method: Method, check: impl Fn(&Learner, &mut [String], &mut Random)) {
    let mut random = Random::new(3);
    for kept in [0, 3, EVIDENCE_SENTENCES, 100] {
        let learner = small_learner(method).with_sentences_kept(kept);
        for count in [2, 9, EVIDENCE_SENTENCES + 1, 150] {
            check(&learner, &mut sentences(count, &mut random), &mut random);
        }
    }
}

fn zorp(lexicon: &Lexicon) -> &Entry {
    lexicon.get("zorp").unwrap()
}

#[test]
fn learning_one_by_one_in_any_order_and_with_repeats_is_reading_once() {
    for_each_case(Method::Wug, |learner, sentences, random| {
        let whole = lexicon_of(learner, sentences);
        assert_eq!(zorp(&whole).sentences, sentences.len() as u64);

        let mut heard = [&*sentences, &sentences[..sentences.len() / 2]].concat();
        random.shuffle(&mut heard);
        let mut stepwise = Lexicon::new(learner.space());
        for sentence in &heard {
            let word = sentence.split(' ').nth(1).unwrap();
            learner.learn_into(&mut stepwise, word, &[sentence]).unwrap();
        }
        // They differ only in that one word is marked as read, and so is no surer.
        let mut expected = zorp(&stepwise).summary();
        assert!(zorp(&whole).confidence.unwrap() <= expected.confidence.unwrap());
        expected.confidence = zorp(&whole).confidence;
        assert!(zorp(&whole).summary() == expected, "{} sentences", sentences.len());
        assert!(zorp(&stepwise).kept_sentences().eq(zorp(&whole).kept_sentences()));
        assert_eq!(zorp(&stepwise).sentences, zorp(&whole).sentences);
    });
}

#[test]
fn overlapping_shards_merge_into_what_one_reader_keeps() {
    for method in [Method::Wug, Method::Bag] {
        for_each_case(method, |learner, sentences, random| {
            let whole = lexicon_of(learner, sentences);
            random.shuffle(sentences);
            let third = sentences.len().div_ceil(3);
            let shards = [&sentences[third..], &sentences[..2 * third], &sentences[..1]];

            let mut merged = Lexicon::new(learner.space());
            for shard in shards.iter().chain(&shards) {
                let clashes = merged.merge(learner.space(), &lexicon_of(learner, shard)).unwrap();
                assert!(clashes.is_empty());
            }
            read(learner, &mut merged, sentences);
            assert_eq!(merged.entries().len(), whole.entries().len());
            for entry in whole.entries() {
                assert!(merged.get(&entry.word) == Some(entry), "{method}, {}", sentences.len());
            }
        });
    }
}

#[test]
fn only_so_many_sentences_are_kept() {
    let sentences = sentences(150, &mut Random::new(4));
    for kept in [0, 3, 100, 200] {
        let lexicon = lexicon_of(&small_learner(Method::Wug).with_sentences_kept(kept), &sentences);
        assert_eq!(zorp(&lexicon).kept_sentences().count(), kept.min(150));
        assert_eq!(zorp(&lexicon).sentences, 150);
    }

    let learner = small_learner(Method::Wug);
    let lexicon = lexicon_of(&learner, &sentences);
    let kept: Vec<&str> = zorp(&lexicon).kept_sentences().collect();
    assert_eq!(kept.len(), EVIDENCE_SENTENCES);
    assert_eq!(learner.learn("zorp", &kept).unwrap().vector, zorp(&lexicon).vector);
}

#[test]
fn text_without_punctuation_is_kept_in_short_parts_and_a_blank_in_it_is_no_slot() {
    let learner = small_learner(Method::Wug);
    let run = format!("{}zorp {}", "cat ".repeat(420), "dog ".repeat(420));
    let lexicon = lexicon_of(&learner, &[run, "the ___ of a blick".into()]);
    let kept = |word| lexicon.get(word).unwrap().kept_sentences().collect::<Vec<_>>();
    assert_eq!(kept("zorp"), [format!("{}zorp{}", "cat ".repeat(20), " dog".repeat(29))]);
    assert_eq!(kept("blick"), ["the … of a blick"]);
}

#[test]
fn forgetting_a_sentence_is_never_having_heard_it() {
    let sentences = sentences(9, &mut Random::new(5));
    for method in [Method::Wug, Method::Bag] {
        for kept in [0, EVIDENCE_SENTENCES] {
            let learner = small_learner(method).with_sentences_kept(kept);
            let space = learner.space();
            let mut lexicon = lexicon_of(&learner, &sentences);
            assert!(lexicon.forget_sentence(space, "zorp", &sentences[0].to_uppercase()).unwrap());
            assert!(!lexicon.forget_sentence(space, "zorp", &sentences[0]).unwrap());
            assert!(lexicon == lexicon_of(&learner, &sentences[1..]), "{method}, {kept}");
        }
    }
}

#[test]
fn a_repeat_adds_no_confidence_and_leaves_the_file_alone() {
    let folder = small_folder();
    let learn = |text| folder.json(&small(&["learn", "zorp", text, "--lexicon", "l"]));
    let first = learn("the cat and zorp dog");
    let file = folder.read("l");
    for _ in 0..5 {
        assert_eq!(learn("the cat and zorp dog"), first);
    }
    assert_eq!(folder.read("l"), file);
    assert_eq!(learn("The cat  and ___ dog")["confidence"], first["confidence"]);
    assert_eq!(folder.json(&["lexicon", "list", "l"])["words"][0]["sentences"], 1);
}

#[test]
fn show_gives_what_learning_gave_and_the_kept_sentences() {
    let folder = small_folder();
    let texts = ["the cat and zorp dog", "a zorp of fox"];
    let learned = folder.json(&small(&["learn", "zorp", texts[0], texts[1], "--lexicon", "l"]));
    let shown = folder.json(&small(&["lexicon", "show", "l", "Zorp"]));
    for key in ["word", "method", "vector", "confidence", "guesses", "neighbours"] {
        assert_eq!(shown[key], learned[key], "{key}");
    }
    let sentences = shown["sentences"].as_array().unwrap();
    assert!((0..2).all(|at| sentences.contains(&learned["sentences"][at])) && shown["count"] == 2);

    // The sentences can be seen even without the lexicon's space.
    let text = folder.text(&["lexicon", "show", "l", "zorp"]);
    assert!(texts.iter().all(|sentence| text.contains(sentence)), "{text}");
    folder.fails(&["lexicon", "show", "l", "blick"], "l: it has no word \"blick\"");
}

#[test]
fn text_that_is_forgotten_or_not_to_be_kept_is_nowhere_in_the_file() {
    let folder = small_folder();
    let run = |arguments: &[&str]| folder.json(&small(&[arguments, &["--lexicon", "l"]].concat()));
    // Enough other words that a change to one is appended.
    folder.write("others", (0..30).map(|number| format!("cat x{number}\n")).collect::<String>());
    run(&["read", "others"]);
    for word in ["zorp", "blick", "dax"] {
        for secret in ["one", "two"] {
            run(&["learn", word, &format!("the cat {word} {secret}")]);
        }
    }
    assert!(holds(&folder, "l", "zorp one"));

    run(&["learn", "blick", "the cat blick three"]);
    run(&["lexicon", "forget", "blick", "--sentence", "the cat blick one"]);
    assert!(!holds(&folder, "l", "blick one") && holds(&folder, "l", "blick two"));
    run(&["learn", "dax", "the cat dax three"]);
    run(&["lexicon", "forget", "dax"]);
    assert!(!holds(&folder, "l", "dax"));

    let unheard = ["lexicon", "forget", "l", "blick", "--sentence", "the cat blick one"];
    folder.fails(&small(&unheard), "has no sentence");
    run(&[
        "lexicon",
        "forget",
        "blick",
        "--sentence=the cat ___ two",
        "--sentence=the cat ___ three",
    ]);
    assert!(!words(&run(&["lexicon", "list"])["words"]).contains(&"blick"));

    run(&["learn", "zorp", "the cat zorp three", "--keep-sentences", "0"]);
    assert!(!holds(&folder, "l", "cat zorp"));
    run(&["learn", "zorp", "the cat zorp four"]);
    assert!(!holds(&folder, "l", "cat zorp"));
    assert_eq!(run(&["lexicon", "show", "zorp"])["count"], 4);
}
