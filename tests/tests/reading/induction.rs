//! The words of a text are learned together, whatever its order and however it is shared out.

use std::sync::LazyLock;

use wug::{Lexicon, ReadOptions, Space};
use wug_core::{Random, cosine};

use super::{learner, read_into, read_with};
use crate::folder;

const TOPICS: usize = 250;
const TOPIC_WORDS: usize = 24;

/// Enough new words that the network does not read them.
const LARGE: usize = 3500;

/// Groups of words that lie near each other.
static GROUPS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let space = Space::built_in().unwrap();
    let centres: Vec<f32> =
        (0..TOPICS as u32).flat_map(|topic| space.row_vector(600 + 37 * topic)).collect();
    let nearest = space.nearest_to_each(&centres, TOPIC_WORDS).unwrap();
    nearest.into_iter().map(|group| group.into_iter().map(|found| found.word).collect()).collect()
});

fn made_up(number: usize) -> String {
    let letters = [1, 20, 400].map(|place| b"bcdfghjklmnpqrtvwxzy"[number / place % 20] as char);
    format!("q{}u{}o{}q", letters[0], letters[1], letters[2])
}

/// Commas keep its words from being phrases.
fn sentence(word: &str, topic: usize, random: &mut Random) -> String {
    let mut some =
        || [0; 4].map(|_| &*GROUPS[topic][random.below(TOPIC_WORDS as u32) as usize]).join(", ");
    format!("{}, {word}, {}", some(), some())
}

/// Each made-up word has one topic. The first ten have twenty sentences, and the others one.
fn text(words: usize) -> Vec<String> {
    let random = &mut Random::new(1);
    let numbers = (0..words).chain((0..190).map(|number| number % 10));
    numbers.map(|number| sentence(&made_up(number), number % TOPICS, random)).collect()
}

fn read(lines: &[String]) -> Lexicon {
    Lexicon::from_bytes(&super::read(&lines.join("\n")).to_bytes().unwrap()).unwrap()
}

fn assert_same(found: &Lexicon, expected: &Lexicon) {
    assert_eq!(found.entries().len(), expected.entries().len());
    for entry in expected.entries() {
        assert!(found.get(&entry.word) == Some(entry), "{}", entry.word);
    }
}

/// The topic whose first word is nearest.
fn topic_of(space: &Space, lexicon: &Lexicon, word: &str) -> usize {
    let vector = &lexicon.get(word).unwrap().vector;
    let nearness = |&topic: &usize| cosine(vector, &space.vector(&GROUPS[topic][0]).unwrap());
    (0..TOPICS).max_by(|a, b| nearness(a).total_cmp(&nearness(b))).unwrap()
}

#[test]
fn order_shards_steps_and_threads_do_not_matter() {
    let space = Space::built_in().unwrap();
    for words in [60, LARGE] {
        let mut lines = text(words);
        let whole = read(&lines);

        Random::new(2).shuffle(&mut lines);
        // Of the large text, one shard is small enough for the network.
        let shards = [&lines[..120], &lines[100..]];
        let mut merged = read(shards[0]);
        for shard in [shards[1], shards[0]] {
            assert!(merged.merge(&space, &read(shard)).unwrap().is_empty());
        }
        assert_same(&merged, &whole);

        let mut stepwise = read(shards[0]);
        read_into(&mut stepwise, &shards[1].join("\n"), &ReadOptions::default());
        assert_same(&stepwise, &whole);

        let folder = folder();
        folder.write("text", lines.join("\n"));
        folder.text(&["read", "text", "--lexicon", "l", "--threads", "3"]);
        assert_same(&Lexicon::open(folder.path("l")).unwrap(), &whole);
    }
}

#[test]
fn a_large_text_teaches_its_words_without_the_network() {
    let space = Space::built_in().unwrap();
    let mut lexicon = read(&text(LARGE));
    let right = (0..10).filter(|&number| topic_of(&space, &lexicon, &made_up(number)) == number);
    assert!(right.count() >= 8);
    let confidence = |number| lexicon.get(&made_up(number)).unwrap().confidence.unwrap();
    assert!(confidence(0) > 2.0 * confidence(99));
    assert!(!lexicon.show(&space, &made_up(0)).unwrap().unwrap().learned.guesses.is_empty());

    // One more sentence refines a word, and does not undo what the text taught.
    let before = lexicon.get(&made_up(0)).unwrap().vector.clone();
    let after = learner().learn_into(&mut lexicon, &made_up(0), &["I saw the ___."]).unwrap();
    assert!(cosine(&after.vector, &before) > 0.8);

    lexicon.teach(&space, &made_up(1), "violin").unwrap();
    read_into(&mut lexicon, &format!("The {} and a zorp.", made_up(1)), &ReadOptions::default());
    assert_eq!(space.near(&lexicon, &made_up(1), 1).unwrap().neighbours[0].word, "violin");
}

#[test]
fn confidence_follows_the_evidence_and_not_the_count() {
    let space = Space::built_in().unwrap();
    let random = &mut Random::new(4);
    let mut lines = text(LARGE);
    lines.extend((0..40).map(|_| sentence("zorp", 5, random)));
    lines.extend((0..40).map(|number| sentence("blick", 6 * number, random)));
    let lexicon = read(&lines);
    let [steady, scattered] = ["zorp", "blick"].map(|word| lexicon.get(word).unwrap());
    assert!(steady.confidence > scattered.confidence);

    assert!(scattered.lacks_equivalent() && !lexicon.get(&made_up(99)).unwrap().lacks_equivalent());
    let near = space.telling_neighbours(&lexicon, scattered, 5).unwrap();
    assert!(near.len() == 5 && near.iter().all(|one| lexicon.get(&one.word).is_some()));
}

#[test]
fn a_short_or_cut_text_gives_no_wrong_synonym() {
    let frames = [
        "The zorp allocates memory for each _.",
        "The zorp can write data to the _.",
        "If the zorp cannot open the _, it returns an error.",
        "By default the zorp uses the first _.",
        "The zorp must lock the _ before reading it.",
    ];
    let things = ["file", "device", "buffer", "page", "disk", "socket", "queue", "table"];
    let short = frames.map(|frame| things.map(|thing| frame.replace('_', thing))).concat();
    // The sentences agree on "user", but the word is "kernel".
    assert!(learner().learn("zorp", &short).unwrap().confidence.unwrap() > 0.9);

    let long = [short.clone(), text(60)].concat();
    for (lines, kept) in [(&short, "64"), (&long, "2"), (&long, "0")] {
        let folder = folder();
        folder.write("text", lines.join("\n"));
        folder.text(&["read", "text", "--lexicon", "l", "--no-phrases", "--keep-sentences", kept]);
        let changes: [&[&str]; 3] = [
            &["lexicon", "list"],
            &["learn", "zorp", "The zorp can read data from the cache."],
            &["teach", "zorp", "violin", "--not"],
        ];
        for change in changes {
            folder.text(&[change, &["--lexicon", "l"]].concat());
            let confidence =
                Lexicon::open(folder.path("l")).unwrap().get("zorp").unwrap().confidence;
            assert!(
                (0.1..0.85).contains(&confidence.unwrap()),
                "{kept} {change:?}: {confidence:?}"
            );
        }
        folder.text(&["lexicon", "synonyms", "l", "-o", "synonyms"]);
        assert!(!String::from_utf8(folder.read("synonyms")).unwrap().contains("zorp"));
    }
}

#[test]
fn learned_words_are_context_for_each_other() {
    let space = Space::built_in().unwrap();
    let mut lines = text(LARGE);
    for (word, neighbour) in [("zorp", 3), ("blick", 7)] {
        let neighbour = made_up(neighbour);
        lines.push(format!("the {neighbour}, {neighbour}, {word}, {neighbour}, {neighbour}"));
    }
    let lexicon = read(&lines);
    let nearness = |word, topic: usize| {
        cosine(&lexicon.get(word).unwrap().vector, &space.vector(&GROUPS[topic][0]).unwrap())
    };
    assert!(nearness("zorp", 3) > nearness("blick", 3) + 0.1);
    assert!(nearness("blick", 7) > nearness("zorp", 7) + 0.1);
}

#[test]
fn a_known_word_in_another_sense_is_found_and_learned_when_asked() {
    let space = Space::built_in().unwrap();
    let random = &mut Random::new(3);
    let mut lines = text(LARGE);
    lines.extend((0..40).map(|_| sentence(&format!("giraffe, {}", made_up(5)), 5, random)));
    let text = lines.join("\n");

    let (lexicon, reading) = read_with(&text, |_| {});
    assert_eq!(reading.other_senses[0].word, "giraffe");
    assert!(lexicon.get("giraffe").is_none());
    let (lexicon, _) = read_with(&text, |options| options.other_senses = true);
    let nearness =
        |word: &str| cosine(&lexicon.get("giraffe").unwrap().vector, &space.vector(word).unwrap());
    assert!(nearness(&GROUPS[5][0]) > nearness("giraffe") + 0.2);
}

#[test]
fn a_word_that_was_not_read_is_left_as_it_is() {
    let mut lexicon = Lexicon::new(&Space::built_in().unwrap());
    learner().learn_into(&mut lexicon, "zorp", &["She played the zorp."]).unwrap();
    let before = lexicon.entries()[0].clone();
    read_into(&mut lexicon, &text(60).join("\n"), &ReadOptions::default());
    assert!(lexicon.get("zorp") == Some(&before));
}

#[test]
fn senses_are_shown_apart() {
    let music = [
        "She played the zorp in the orchestra.",
        "He tuned the strings of his zorp before the concert.",
        "The sonata is written for piano and zorp.",
        "A zorp solo opens the symphony.",
        "The band needs a drummer and a zorp player.",
    ];
    let food = [
        "Fry the zorp in butter with garlic.",
        "Chop the zorp and add it to the soup.",
        "Serve the roasted zorp with rice.",
        "Peel the zorp and boil it in salted water.",
    ];
    let folder = folder();
    let senses = |name: &str, sentences: &[&str]| {
        folder.write("text", sentences.join("\n"));
        folder.text(&["read", "text", "--lexicon", name]);
        folder.json(&["lexicon", "show", name, "zorp"])["senses"].as_array().unwrap().clone()
    };
    let both = senses("both", &[&music[..], &food].concat());
    assert_eq!(both.len(), 2);
    for (sense, expected) in both.iter().zip([&music[..], &food]) {
        let sentences = sense["sentences"].as_array().unwrap();
        assert!(
            sentences.len() == expected.len()
                && expected.iter().all(|one| sentences.contains(&(*one).into()))
        );
    }
    assert!(folder.text(&["lexicon", "show", "both", "zorp"]).contains("Sense 2: "));

    let more = [
        "Slice the zorp thinly for the salad.",
        "Season the zorp with pepper.",
        "Bake the zorp until golden.",
    ];
    assert!(senses("one", &[&food[..], &more].concat()).is_empty());
}
