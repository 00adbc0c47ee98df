//! The recurrent network: what it learns, what it refuses, and how it is stored and pruned.

use std::collections::BTreeSet;

use wug::{Error, FitOptions, Learner, Method, Options, PruneOptions, Space};
use wug_core::network::guesses::{GUESSING, NAMED_ONLY, TOPIC, Tuning};
use wug_core::network::version;
use wug_core::{BoundedOverlay, NoLexicon, Random, Sentence, Tokens, Workspace, cosine};
use wug_tests::{TOPICS, relative_error, toy_corpus, words};

use crate::folder;

/// A space of the toy corpus's words, in 12 dimensions, with a network of 8 units.
const STORED: &[u8] = include_bytes!("../files/recurrent-v2.wug");

fn stored() -> Space {
    let folder = folder();
    folder.write("stored.wug", STORED);
    Space::load(folder.path("stored.wug")).unwrap()
}

fn fitted(space: &Space, corpus: &str, options: &FitOptions) -> wug::Result<Space> {
    let folder = folder();
    folder.write("corpus", corpus);
    wug::fit(space, &[folder.path("corpus")], options)
}

fn vector(space: &Space, sentence: &str) -> Vec<f32> {
    let learner = Learner::new(space, Options::new(Method::Wug)).unwrap();
    learner.learn("zq", &[sentence]).unwrap().vector
}

/// What the network alone makes of a sentence.
fn evidence(space: &Space, sentence: &str) -> Vec<f32> {
    let view = space.view();
    let learner = wug_core::Learner::new(view, &NoLexicon, Options::new(Method::Wug)).unwrap();
    let mut tokens: Vec<_> = Tokens::new(view, &NoLexicon, "", sentence).collect();
    let mut scratch = vec![0.0; learner.scratch_len(tokens.len())];
    let mut overlay = BoundedOverlay::new(&mut [], &mut [], 0);
    let mut random = Random::new(0);
    let mut workspace = Workspace::new(&mut overlay, &mut random, &mut scratch);

    let mut evidence = vec![0.0; view.dimensions()];
    learner.learn(&mut [Sentence::new(&mut tokens)], &mut workspace, &mut evidence).unwrap();
    evidence
}

#[test]
fn a_stored_network_of_version_2_means_what_it_meant() {
    let space = stored();
    space.verify().unwrap();
    assert_eq!(version(space.view()), 2);
    let found = evidence(&space, "The cat, a ___ and unheard Dog?");
    let expected = [
        1.1825, 3.4003, -0.1864, 1.1515, -3.8984, 3.144, -1.5073, -0.2188, 3.1177, 1.9143, -2.3808,
        -3.501,
    ];
    assert!(relative_error(&found, &expected) < 1e-3, "{found:?}");

    let nearest = space.nearest_to_each(&vector(&space, "a ___ of bread and soup"), 1).unwrap();
    assert!(TOPICS[1].contains(&&*nearest[0][0].word), "{nearest:?}");
}

#[test]
fn lines_with_an_answer_teach_it_to_read_definitions_of_words_that_it_never_met() {
    const TAUGHT: u32 = 150;
    let names = (0..TAUGHT + 20).map(|number| format!("w{number}"));
    let words: Vec<String> = ["means".into(), "unlike".into()].into_iter().chain(names).collect();
    let counts: Vec<u64> = (0..words.len()).map(|row| if row < 2 { 1 << 20 } else { 9 }).collect();
    let random = &mut Random::new(1);
    let vectors = (0..words.len() * 24).map(|_| random.unit() - 0.5).collect();
    let space = Space::from_vectors(&words, vectors, Some(&counts)).unwrap();

    // Only the word before a name says whether it is the answer.
    let wordings = |meant: u32, other: u32| {
        [
            format!("___ means w{meant} unlike w{other}"),
            format!("___ unlike w{other} means w{meant}"),
        ]
    };
    let mut corpus = String::new();
    for _ in 0..1000 {
        let meant = random.below(TAUGHT);
        for wording in wordings(meant, (meant + 1 + random.below(TAUGHT - 1)) % TAUGHT) {
            corpus += &format!("{wording}\tw{meant}\n");
        }
    }
    let mut options = FitOptions::default();
    options.train_words = Some(20_000);
    options.batch = Some(64);
    options.alpha = Some(0.02);
    options.units = Some(8);
    let space = fitted(&space, &corpus, &options).unwrap();

    for meant in TAUGHT..TAUGHT + 10 {
        for wording in wordings(meant, meant + 10) {
            let nearest = space.nearest_to_each(&vector(&space, &wording), 1).unwrap();
            assert_eq!(nearest[0][0].word, format!("w{meant}"), "{wording}");
        }
    }
}

#[test]
fn a_corpus_of_a_few_lines_gives_a_network_or_says_that_it_is_too_little() {
    let space = stored();
    let long_definition = |answer| format!("___ {}\t{answer}\n", "soup ".repeat(60));
    let cases = [
        ("cat dog fox hare wolf\n".into(), true),
        ("___ of soup\tcat\n___ of rice\tdog\n___ a harp\tfox\n___ a drum\thare\n".into(), true),
        // Each answer's sentence holds no word that the space knows.
        ("___ aa\tcat\n___ bb\tdog\n___ cc\tfox\n___ dd\thare\n".into(), true),
        ("the cat and a dog\n".into(), false),
        ("cat\ndog\nfox\nhare\nwolf\n".into(), false),
        ("Cat!\nDog!\nFox!\nHare!\nWolf!\n".into(), false),
        // A word that comes twice is never a target.
        ("cat cat dog dog fox fox hare hare\n".into(), false),
        (["cat", "dog", "fox", "hare"].map(long_definition).concat(), false),
    ];
    for (corpus, is_enough) in cases {
        match fitted(&space, &corpus, &FitOptions::default()) {
            Ok(space) if is_enough => {
                let vector = vector(&space, "a ___ of bread and soup");
                assert!(cosine(&vector, &vector) > 0.99, "{corpus}: {vector:?}");
            }
            Err(Error::TooLittleText(_)) if !is_enough => {}
            other => panic!("{corpus}: {other:?}"),
        }
    }
}

#[test]
fn it_learns_a_cased_space_of_another_script() {
    let folder = folder();
    let cities = ["Москва", "Казань", "Омск", "Тверь", "Сочи"];
    let dishes = ["борщ", "блины", "щи", "кашу", "суп"];
    let lines = |(city, dish)| format!("Мы едем в город {city}.\nМы едим на обед {dish}.\n");
    folder.write("corpus", cities.iter().zip(dishes).map(lines).collect::<String>().repeat(100));
    let run = |line: &str| folder.text(&Vec::from_iter(line.split(' ')));
    run("train corpus -o s.wug --cased --dim 12 --sample 0 --epochs 5 --threads 1");
    run("fit corpus --space s.wug -o s.wug --train-words 4000 --units 8 --batch 32 --alpha 0.02");

    for (sentence, kind) in [("Мы едем в город зорп.", cities), ("мы едим на обед зорп", dishes)]
    {
        let learned = folder.json(&["learn", "зорп", sentence, "--space", "s.wug"]);
        assert!(kind.contains(&words(&learned["neighbours"])[0]), "{learned}");
    }
}

#[test]
fn a_refit_leaves_nothing_of_the_other_network() {
    let mut options = FitOptions::default();
    options.train_words = Some(100);
    let pooling = Space::from_bytes(include_bytes!("../files/space-v1.wug")).unwrap();
    let of_network = |space: &Space| {
        BTreeSet::from_iter(space.view().tags().filter(|tag| tag.starts_with(b"WG")))
    };
    let refitted = fitted(&pooling, &toy_corpus(50), &options).unwrap();
    assert_ne!(of_network(&pooling), of_network(&stored()));
    assert_eq!(of_network(&refitted), of_network(&stored()));
}

fn priors(space: &Space) -> &[u8] {
    &space.view().section(GUESSING).unwrap()[size_of::<Tuning>()..]
}

#[test]
fn a_fit_for_rare_words_favours_no_guess_for_being_common() {
    let corpus = toy_corpus(50) + &"the cat and a dog\n".repeat(30);
    let distinct_priors = |rare_words| {
        let mut options = FitOptions::default();
        options.train_words = Some(100);
        options.rare_words = rare_words;
        let space = fitted(&stored(), &corpus, &options).unwrap();
        let of_guesses = priors(&space).iter().filter(|&&prior| prior > NAMED_ONLY);
        BTreeSet::from_iter(of_guesses).len()
    };
    assert_eq!(distinct_priors(true), 1);
    assert!(distinct_priors(false) > 1);
}

#[test]
fn a_rare_words_vector_leans_towards_its_sentences_topic() {
    let mut options = FitOptions::default();
    options.train_words = Some(100);
    options.rare_words = true;
    let with = fitted(&stored(), &toy_corpus(50), &options).unwrap();
    let without = with.replacing_sections(|tag| tag == TOPIC, Vec::new()).unwrap();
    let sentence = format!("{} ___ {}", with.view().word(10), with.view().word(27));
    let vector = |space: &Space, method| {
        let learner = Learner::new(space, Options::new(method)).unwrap();
        learner.learn("zorp", &[&sentence]).unwrap().vector
    };
    let topic = vector(&with, Method::Bag);
    let likeness = |space| cosine(&vector(space, Method::Wug), &topic);
    assert!(likeness(&with) > likeness(&without) + 0.01);
}

/// Prunes `parent` to its first 20 words and its 28th, in `dimensions` that lose nothing of them.
fn assert_carried_over(parent: &Space, dimensions: usize) {
    let word = |row| parent.view().word(row);
    let mut options = PruneOptions::new(512 << 10);
    options.methods = vec![Method::Wug];
    options.words = Some(20);
    options.keep = vec![word(27).into()];
    options.dimensions = Some(dimensions);
    // This makes pruning turn the coordinates, even when it keeps them all.
    options.encoding = Some(wug::Encoding::I8);
    let pruned = wug::prune(parent, &options).unwrap();
    assert_eq!(version(pruned.view()), 2);
    assert_eq!(priors(&pruned), [&priors(parent)[..20], &priors(parent)[27..]].concat());

    let logits = |space: &Space| -> Vec<f32> {
        let evidence = evidence(space, &format!("{}, ___ {}.", word(10), word(27)));
        let length = evidence.iter().map(|value| value * value).sum::<f32>().sqrt();
        (0..20).map(|row| length * cosine(&evidence, &space.vector(word(row)).unwrap())).collect()
    };
    let error = relative_error(&logits(&pruned), &logits(parent));
    assert!(error < 0.05, "{dimensions} dimensions: {error}");
}

#[test]
fn pruning_carries_it_into_new_coordinates_with_the_priors_of_the_words_that_stay() {
    assert_carried_over(&stored(), 12);
}

#[test]
fn pruning_makes_up_for_the_dimensions_that_it_drops() {
    let stored = stored();
    let words: Vec<&str> = (0..28).map(|row| stored.view().word(row)).collect();
    let padded = |word: &&str| [stored.vector(word).unwrap(), vec![0.0; 12]].concat();
    let space = Space::from_vectors(&words, words.iter().flat_map(padded).collect(), None).unwrap();
    // A network this near its start has learned nothing in the empty dimensions.
    let mut options = FitOptions::default();
    options.train_words = Some(1);
    options.alpha = Some(1e-6);
    assert_carried_over(&fitted(&space, &toy_corpus(50), &options).unwrap(), 12);
}

#[test]
fn a_refit_for_a_chip_fills_its_budget_with_a_narrow_network() {
    let folder = folder();
    folder.write("corpus", toy_corpus(5));
    for (budget, units) in [(255 << 10, 32), (768 << 10, 64)] {
        let mut options = PruneOptions::new(budget);
        options.methods = vec![Method::Wug];
        options.corpus = vec![folder.path("corpus")];
        let pruned = wug::prune(&Space::built_in().unwrap(), &options).unwrap();

        let view = pruned.view();
        assert!((budget - 1024..=budget).contains(&(view.bytes().len() as u64)), "{pruned:?}");
        assert_eq!(view.tagged_table(*b"WGRF").unwrap().dimensions(), 3 * units);
        assert!(view.dimensions() <= 64);
    }
}
