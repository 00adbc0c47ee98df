//! `wug learn` and `wug near` on the built-in space.

use wug::{Method, Space, limits};
use wug_tests::{data, floats, words};

use crate::folder;

const WAMPIMUK: &str = "We found a cute, hairy wampimuk sleeping behind the tree.";

#[test]
fn every_method_of_kabbach_et_al_runs_and_reports_its_words() {
    for method in [
        "sum",
        "sum-random",
        "sum-self",
        "sum-cwi",
        "n2v",
        "n2v-cwi-init",
        "n2v-cwi-alpha",
        "bag",
        "wug",
    ] {
        let answer = folder().json(&["learn", "wampimuk", WAMPIMUK, "--method", method]);
        assert_eq!(
            (answer["word"].as_str(), answer["method"].as_str()),
            (Some("wampimuk"), Some(method))
        );
        let sentence = &answer["sentences"][0];
        assert_eq!(
            words(&sentence["context"]).join(" "),
            "we found a cute hairy sleeping behind the tree"
        );
        assert_eq!(
            [sentence["ci"].is_number(), sentence["context"][0]["cwi"].is_number()],
            [method.contains("cwi"); 2]
        );
        let similarities: Vec<f64> =
            (0..10).map(|at| answer["neighbours"][at]["similarity"].as_f64().unwrap()).collect();
        assert!(
            similarities.is_sorted_by(|a, b| a >= b) && similarities[9] > 0.05,
            "{method}: {similarities:?}"
        );
    }
}

#[test]
fn the_guesses_come_first_and_hold_back_the_sentences_own_words() {
    let folder = folder();
    let lesson = ["learn", "zorp", "She played the zorp and the violin in a string quartet."];
    let answer = folder.json(&lesson);
    let guesses = words(&answer["guesses"]);
    assert!(guesses.iter().any(|word| ["cello", "piano", "viola"].contains(word)), "{guesses:?}");
    assert!(!["quartet", "string", "played", "the"].contains(&guesses[0]), "{guesses:?}");

    let share = |at: usize| answer["guesses"][at]["probability"].as_f64().unwrap();
    let shares: Vec<f64> = (0..guesses.len()).map(share).collect();
    assert!(shares.is_sorted_by(|a, b| a >= b) && shares.iter().sum::<f64>() <= 1.0, "{shares:?}");
    assert!(folder.text(&lesson).starts_with(&format!("zorp may mean: {} ", guesses[0])));
}

#[test]
fn a_search_keeps_to_known_or_to_learned_words() {
    let folder = folder();
    for word in ["zorp", "blick"] {
        folder.text(&["learn", word, "She played the ___ in a quartet.", "--lexicon", "l"]);
    }
    let near = |among| folder.json(&["near", "zorp", "--lexicon", "l", "--among", among]);
    let [known, learned, all] = ["known", "learned", "all"].map(near);
    assert_eq!(words(&learned["neighbours"]), ["blick"]);
    let mut all = words(&all["neighbours"]);
    all.retain(|&word| word != "blick");
    assert_eq!(all, words(&known["neighbours"])[..9]);
    folder.fails(&["near", "cat", "--among", "learned"], "needs --lexicon");
}

#[test]
fn raw_text_reads_like_clean_text() {
    let folder = folder();
    // By a method that sees only the words: a network may read punctuation and capitals too.
    let vector = |word, sentence| {
        floats(&folder.json(&["learn", word, sentence, "--method", "bag"])["vector"])
    };
    let clean = vector("sous vide", "the café s ___ steak was tender");
    for (word, sentence) in [
        ("Sous  Vide", "“The CAFÉ’s sous-vide steak—was… tender!”"),
        ("sous vide", "\u{FEFF}the cafe\u{301}'s SOUS\u{A0}VIDE steak\r\nwas\ttender"),
        ("sous vide", "the café s _____steak was tender"),
    ] {
        assert_eq!(vector(word, sentence), clean, "{sentence}");
    }
}

#[test]
fn a_known_word_is_hidden_and_learned_afresh() {
    let folder = folder();
    let [known, blank] = [
        ("Violin", "She played the violin in a quartet."),
        ("zorp", "She played the ___ in a quartet."),
    ]
    .map(|(word, sentence)| {
        folder.json(&["learn", word, sentence, "--no-spelling", "--top", "200"])
    });
    // The word's own row is no guess, and that is all that differs.
    let mut others = words(&blank["guesses"]);
    others.retain(|&guess| guess != "violin");
    assert_eq!(others.len(), 9);
    assert_eq!(words(&known["guesses"])[..9], others);
    assert!(
        words(&blank["neighbours"]).contains(&"violin")
            && !words(&known["neighbours"]).contains(&"violin")
    );
}

#[test]
fn a_seed_repeats_a_run() {
    let folder = folder();
    let run =
        |seed| folder.json(&["learn", "wampimuk", WAMPIMUK, "--method", "n2v", "--seed", seed]);
    assert_eq!(run("1"), run("1"));
    assert_ne!(run("1")["vector"], run("2")["vector"]);
}

#[test]
fn bad_requests_name_their_cause() {
    let folder = folder();
    folder.fails(
        &["learn", "wug", "a wug here", "two birds there"],
        "sentence 2 does not hold \"wug\"",
    );
    folder.fails(&["learn", "wug", "zzxq wug qqzx"], "no known word");
    folder.fails(&["learn", " ", "a ___ here"], "the word is empty");
    folder.fails(
        &["learn", &"x".repeat(limits::WORD_BYTES + 1), "a ___ here"],
        "over the limit of 256 bytes",
    );
    folder.fails(
        &["learn", "wug", &"a wug ".repeat(limits::SENTENCE_WORDS / 2 + 1)],
        "over the limit of 10000 words",
    );
    folder.fails(
        &["learn", "wug", "a wug", "--method", "n2v", "--alpha", "-1"],
        "alpha must be above 0",
    );
    folder.fails(&["learn", "wug", "a wug", "--method", "a-la-carte"], "wug fit");
    folder.fails(&["near", "elephnat"], "did you mean elephant");
}

#[test]
fn terminal_escapes_stay_text() {
    let folder = folder();
    let shown = folder.text(&["learn", "\u{1B}[31mwug", "a hairy ___ slept"]);
    assert!(shown.starts_with("\\u{1b}[31mwug") && !shown.contains('\u{1B}'), "{shown}");
    folder.fails(&["near", "\u{1B}[2Jzzzzzzzzzzzz"], "\\u{1b}[2J");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (folder, (reader, writer)) = (folder(), std::io::pipe().unwrap());
    drop(reader);
    let output = folder.command(&["near", "cat"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn neighbours_are_those_of_a_plain_search() {
    let space = Space::built_in().unwrap();
    let view = space.view();
    let cat = space.vector("cat").unwrap();
    let similarity = |word: &str| wug_core::cosine(&cat, &space.vector(word).unwrap());
    let mut all: Vec<_> = (0..view.words() as u32)
        .map(|row| view.word(row))
        .map(|word| (similarity(word), word))
        .collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let expected: Vec<&str> = all[1..26].iter().map(|(_, word)| *word).collect();
    assert_eq!(words(&folder().json(&["near", "Cat", "--top", "25"])["neighbours"]), expected);
}

#[test]
fn the_built_in_space_keeps_its_promises() {
    let space = Space::built_in().unwrap();
    space.verify().unwrap();
    let info = space.info();
    assert!(info.words >= 30_000 && info.bytes <= 10_000_000 && info.note.contains("CC BY-SA"));
    assert_eq!(Method::default_for(space.view()), Method::Wug);
    let Some(men) = data("men/MEN_dataset_natural_form_full") else { return };
    let score = folder().json(&["eval", "men", men.to_str().unwrap()]);
    assert!(
        score["spearman"].as_f64() >= Some(0.78) && score["items"].as_u64() >= Some(2700),
        "{score}"
    );
}

#[test]
fn the_readme_shows_real_output() {
    let readme = include_str!("../../README.md");
    let sentence = "My zorp barked at the postman.";
    assert!(readme.contains(&format!("learn zorp \"{sentence}\" --top 3")));
    // Words alone, since the last digit of a number may differ between CPUs.
    let words = |text: &str| {
        text.split_whitespace()
            .filter(|word| word.chars().all(char::is_alphabetic))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let output = folder().text(&["learn", "zorp", sentence, "--top", "3"]);
    let (before_weights, _) = output.split_once("Sentence 1").unwrap();
    assert!(words(readme).contains(&words(before_weights)));
}

#[test]
fn the_readmes_commands_run() {
    let folder = folder();
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut output = String::new();
    let (_, commands) = include_str!("../../README.md").split_once("```").unwrap();
    for line in commands.lines().filter_map(|line| line.strip_prefix("wug ")) {
        let parts = line.split('"').enumerate();
        let arguments = parts.flat_map(|(place, part)| match place % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        let in_checkout = |argument: &str| match root.join(argument) {
            path if path.exists() && !argument.starts_with("words.") => path.display().to_string(),
            _ => argument.to_string(),
        };
        let arguments: Vec<String> = arguments.map(in_checkout).collect();
        output += &folder.text(&Vec::from_iter(arguments.iter().map(String::as_str)));
    }
    assert!(output.contains("lights_on") && output.contains("room=lounge"), "{output}");
    assert!(folder.path("words.html").exists());
}
