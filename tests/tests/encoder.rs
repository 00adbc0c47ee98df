//! Fitting the `wug` method, and what it makes of ordinary sentences.

use wug::{Learner, Method, Options, Space};
use wug_core::{Random, cosine};
use wug_tests::{data, words};

use crate::folder;

/// Sentences "before A B after", in which only order says whether the slot holds an A or a B.
fn ordered_corpus() -> String {
    let mut random = Random::new(3);
    let mut sentence = || {
        let [a, b, c, d] = [(); 4].map(|()| random.below(12));
        format!(
            "red{c} before first{a} after blue{d}\nblue{d} after second{b} before red{c}\nfirst{a} first{b} first{c}\nsecond{a} second{b} second{d}\n"
        )
    };
    (0..1500).map(|_| sentence()).collect()
}

#[test]
fn the_network_reads_word_order_and_becomes_the_default() {
    let folder = folder();
    folder.write("corpus", ordered_corpus());
    folder.write("excluded", "first0 second0");
    let run = |line: &str| folder.json(&Vec::from_iter(line.split(' ')));
    let fitting = "corpus --space s.wug --train-words 40000";

    let trained = run("train corpus -o s.wug --dim 16 --sample 0 --epochs 5 --threads 1");
    let fitted = run(&format!("fit {fitting} -o s.wug --exclude excluded"));
    assert_eq!(fitted["fingerprint"], trained["fingerprint"]);
    run(&format!("prune {fitting} --budget 30KiB --dim 12 -o small.wug"));

    for space in ["s.wug", "small.wug"] {
        for (sentence, kind) in
            [("red1 before x after blue2", "first"), ("blue2 after x before red1", "second")]
        {
            let learned = folder.json(&["learn", "x", sentence, "--space", space]);
            assert_eq!(learned["method"], "wug");
            assert!(
                words(&learned["neighbours"]).iter().all(|word| word.starts_with(kind)),
                "{space}: {learned}"
            );
        }
    }
    folder.write("foreign", "nothing here is known\n");
    folder.fails(
        &["fit", "foreign", "--space", "s.wug", "-o", "out.wug"],
        "no word that the space knows",
    );
}

fn learn(word: &str, sentence: &str, spelling: bool) -> Vec<f32> {
    let mut options = Options::new(Method::Wug);
    options.spelling = spelling;
    Learner::new(&Space::built_in().unwrap(), options)
        .unwrap()
        .learn(word, &[sentence])
        .unwrap()
        .vector
}

#[test]
fn spelling_helps_a_vague_context_and_does_not_spoil_a_clear_one() {
    let violin = Space::built_in().unwrap().vector("violin").unwrap();
    let likeness = |word, sentence, spelling| cosine(&learn(word, sentence, spelling), &violin);
    let vague = "They talked about the ___ for hours.";
    let clear = "She studied piano and ___ at the conservatory, and played in a string quartet.";
    assert!(likeness("violinn", vague, true) > likeness("violinn", vague, false) + 0.15);
    for misleading in ["wampimuk", "tractorr", "parliamentt"] {
        assert!(
            likeness(misleading, clear, true) > 0.8 * likeness(misleading, clear, false),
            "{misleading}"
        );
    }
    assert_eq!(learn("violinn", vague, false), learn("tractorr", vague, false));
}

#[test]
fn the_built_in_encoder_ranks_ahead_of_the_bag() {
    let Some(definitions) = data("nonce/n2v.definitional.dataset.train.txt") else { return };
    let Some(sentences) = data("natural/natural-1.txt") else { return };
    let median = |items: &std::path::Path, flags: &[&str]| {
        let eval = ["eval", "nonce", items.to_str().unwrap()];
        folder().json(&[&eval[..], flags].concat())["median_rank"].as_f64().unwrap()
    };
    let bag = ["--method", "bag"];
    assert!(1.5 * median(&sentences, &["--no-spelling"]) < median(&sentences, &bag));
    // From context alone a definition gives the word that it names, not the rare one defined.
    assert!(median(&definitions, &[]) < median(&definitions, &bag));
}

const RECIPES: &str = "Stir the pepper into the soup for a smoky heat.
Sprinkle salt over the cabbage, with garlic and ginger.
Whisk the cream until it is thick, then fold in the sugar.
";

#[test]
fn a_space_fitted_on_a_few_lines_still_learns_other_subjects() {
    let folder = folder();
    folder.write("recipes", RECIPES);
    let space = Space::built_in().unwrap();
    let space = wug::fit(&space, &[folder.path("recipes")], &wug::FitOptions::default()).unwrap();

    let sentence = "She studied piano and ___ at the conservatory, and played in a string quartet.";
    let learner = Learner::new(&space, Options::new(Method::Wug)).unwrap();
    let vector = learner.learn("zq", &[sentence]).unwrap().vector;
    let nearest = space.nearest_to_each(&vector, 20).unwrap().concat();
    let instruments = ["violin", "cello", "clarinet", "flute"];
    assert!(nearest.iter().any(|near| instruments.contains(&&*near.word)), "{nearest:?}");
}

/// The way into another language: `import`, then `fit`. The sentences are model-written.
#[test]
fn imported_german_vectors_and_a_little_text_tell_words_apart_by_grammar() {
    let kinds = [
        (["Brot", "Käse", "Obst", "Gemüse", "Müsli"], "Wir essen heute frisches ___."),
        (["Köln", "München", "Zürich", "Wien", "Graz"], "Wir fahren heute nach ___."),
        (["Flöte", "Geige", "Klavier", "Cello", "Harfe"], "Wir spielen heute leise ___."),
    ];
    // Each kind's vectors share a direction, but no other word's vector points to a kind.
    let random = &mut Random::new(1);
    let mut row = |word: &str, axis: usize| {
        let value = |at| (f32::from(at == axis) + 0.2 * random.unit()).to_string();
        format!("{} {}\n", word.to_lowercase(), (0..16).map(value).collect::<Vec<_>>().join(" "))
    };
    let others = ["wir", "heute", "essen", "frisches", "fahren", "nach", "spielen", "leise"];
    let mut vectors: String = (3..).zip(others).map(|(axis, word)| row(word, axis)).collect();
    let mut corpus = String::new();
    for (axis, (members, sentence)) in kinds.iter().enumerate() {
        vectors.extend(members.map(|word| row(word, axis)));
        corpus.extend(members.map(|word| sentence.replace("___", word) + "\r\n"));
    }

    let folder = folder();
    folder.write("de.vec", format!("23 16\n{vectors}"));
    folder.write("de.txt", corpus.repeat(40));
    let run = |line: &str| folder.text(&Vec::from_iter(line.split(' ')));
    run("import de.vec -o de.wug");
    run("fit de.txt --space de.wug -o de.wug --train-words 4000 --batch 32 --alpha 0.02");
    for (members, sentence) in kinds {
        let learned = folder.json(&["learn", "Wampf", sentence, "--space", "de.wug"]);
        let first = words(&learned["guesses"])[0];
        assert!(members.iter().any(|word| word.to_lowercase() == first), "{learned}");
    }
}
