//! `wug pick`, `wug match` and `wug compile`, as an application's author would use them.

use serde_json::Value;
use wug::{Labels, Learner, Lexicon, Method, Options, Space, Task};
use wug_tests::{Folder, data};

const KINDS: &str = "room\tkitchen\nroom\tbedroom\nroom\tliving room\nfood\tsoup\nfood\tbread\n\
                     food\trice\nanimal\tcat\nanimal\thorse\nanimal\trabbit\n";

const ACTIONS: &str = "heat_on\tturn on the heater\nheat_on\tswitch the heating on\n\
                       heat_off\tturn off the heater\nheat_off\tswitch the heating off\n\
                       light_on\tturn on the lamp\nlight_on\tswitch the light on\n\
                       light_off\tturn off the lamp\nlight_off\tswitch the light off\n";

const THINGS: &str = "kettle\tkettle\nkettle\tteapot\nlamp\tlamp\nlamp\tlantern\nheater\theater\n\
                      heater\tstove\nkitchen\tkitchen\nkitchen\tpantry\nlounge\tlounge\n\
                      lounge\tliving room\nbedroom\tbedroom\nbedroom\tnursery\n";

const LUNCH: &str = "We ate a bowl of zorp for lunch.";

fn folder() -> Folder {
    let folder = crate::folder();
    folder.write("kinds.tsv", KINDS);
    folder.write("actions.tsv", ACTIONS);
    folder
}

fn pick(folder: &Folder, arguments: &[&str]) -> Value {
    folder.json(&[&["pick", "--labels", "kinds.tsv"], arguments].concat())
}

fn route(folder: &Folder, arguments: &[&str]) -> Value {
    folder.json(&[&["match", "--labels", "actions.tsv"], arguments].concat())
}

fn probabilities(answer: &Value) -> Vec<f64> {
    let labels = answer["labels"].as_array().unwrap();
    labels.iter().map(|label| label["probability"].as_f64().unwrap()).collect()
}

#[test]
fn a_word_gets_its_label_or_none() {
    let folder = folder();
    let picked = pick(&folder, &["Zorp", LUNCH]);
    assert_eq!([&picked["word"], &picked["label"]], ["zorp", "food"]);
    let chances = probabilities(&picked);
    assert!(chances.len() == 3 && chances.is_sorted_by(|a, b| a >= b));
    assert!(chances.iter().sum::<f64>() <= 1.0);

    for known in ["bathroom", "dining room", "bathrooms"] {
        assert_eq!(pick(&folder, &[known])["label"], "room", "{known}");
    }
    assert_eq!(pick(&folder, &["kitchen", "I like the kitchen."])["label"], "room");
    for sentence in ["I saw the zorp.", "She speaks zorp fluently."] {
        assert_eq!(pick(&folder, &["zorp", sentence])["label"], Value::Null, "{sentence}");
        assert!(pick(&folder, &["zorp", sentence, "--threshold", "0"])["label"].is_string());
    }
    folder.fails(&["pick", "zorp", "--labels", "kinds.tsv"], "unknown word \"zorp\"");
    folder.fails(&["pick", "cat", "--labels", "kinds.tsv", "--threshold", "80"], "from 0 to 1");
    folder.fails(&["pick", "cat"], "give --labels");
}

#[test]
fn a_word_is_not_taken_for_another_of_its_sentence() {
    let folder = folder();
    folder.write("kinds.tsv", THINGS);
    for (sentence, echo) in
        [("put the kettle on in the zorp", "kettle"), ("switch on the lamp in the zorp", "lamp")]
    {
        assert_ne!(pick(&folder, &["zorp", sentence])["label"], echo, "{sentence}");
    }
}

#[test]
fn a_near_miss_is_of_a_things_kind_but_is_not_that_thing() {
    let folder = folder();
    for things in [THINGS, include_str!("../../examples/remote/things.tsv")] {
        folder.write("kinds.tsv", things);
        for miss in ["air conditioner", "dining room", "bathroom", "fridge"] {
            assert_eq!(pick(&folder, &[miss])["label"], Value::Null, "{miss}");
        }
        assert!(pick(&folder, &["stove"])["label"].as_str().unwrap().ends_with("heater"));
    }
}

#[test]
fn sentences_are_examples_too() {
    let folder = folder();
    let examples = "artist\tplay some songs by ___\nartist\tput on the new album by ___\n\
                    city\twhat is the weather in ___\ncity\tbook a train to ___\nfood\tsoup\n";
    folder.write("kinds.tsv", examples);
    assert_eq!(pick(&folder, &["zorp", "play a song by zorp"])["label"], "artist");
    assert_eq!(pick(&folder, &["zorp", "is it raining in zorp"])["labels"][0]["label"], "city");
    assert_eq!(pick(&folder, &["zorp", LUNCH])["label"], "food");
}

#[test]
fn a_request_gets_its_label_or_none() {
    let folder = folder();
    assert_eq!(route(&folder, &["please turn the heater off"])["label"], "heat_off");
    assert_eq!(route(&folder, &["Switch on the lamps!"])["label"], "light_on");
    for request in ["what is the capital of Peru", "zorp blick"] {
        assert_eq!(route(&folder, &[request])["label"], Value::Null, "{request}");
    }
    let answer = route(&folder, &["put the Gloop, the gloop, on at 7pm"]);
    assert_eq!(answer["unknown"], serde_json::json!(["gloop"]));
    folder.fails(&["match", " ? ", "--labels", "actions.tsv"], "no words");
}

#[test]
fn learned_and_taught_words_count_and_the_lexicon_stays_as_it_is() {
    let folder = folder();
    let lexicon = ["--lexicon", "home.lex"];
    let run = |arguments: &[&str]| folder.text(&[arguments, &lexicon].concat());
    run(&["learn", "zorp", LUNCH]);
    run(&["learn", "blick", "A blick is a kind of lamp."]);
    run(&["teach", "gloop", "heater"]);
    run(&["teach", "mouse", "kitchen"]);
    let before = folder.read("home.lex");

    let pick = |arguments: &[&str]| pick(&folder, &[arguments, &lexicon].concat());
    assert_eq!(pick(&["zorp"]), pick(&["zorp", LUNCH]));
    assert_eq!(pick(&["zorps"])["label"], "food");
    assert_eq!(pick(&["mouse", "The cat chased a mouse."])["label"], "room");
    assert_ne!(pick(&["zorp", "He fried the zorp."])["labels"], pick(&["zorp"])["labels"]);

    let route = |request| route(&folder, &[&[request][..], &lexicon].concat());
    assert_eq!(route("switch off the gloop"), route("switch off the heater"));
    assert_eq!(route("turn on the blick")["labels"][0]["label"], "light_on");
    assert_eq!(route("turn on the blick")["unknown"], serde_json::json!([]));
    assert_eq!(folder.read("home.lex"), before);
}

#[test]
fn compiled_labels_outlast_pruning_with_their_words() {
    let folder = folder();
    folder.write("kinds.tsv", format!("{KINDS}animal\tzebra\n"));
    folder.text(&["compile", "--pick", "kinds.tsv", "--match", "actions.tsv", "-o", "home.wug"]);
    let request = "turn the heater off";
    let compiled = |space| folder.json(&["match", request, "--space", space]);
    assert_eq!(compiled("home.wug"), route(&folder, &[request]));
    let picked = folder.json(&["pick", "zorp", LUNCH, "--space", "home.wug"]);
    assert_eq!(picked, pick(&folder, &["zorp", LUNCH]));

    let prune = ["prune", "--space", "home.wug", "--budget", "64KiB", "--methods", "bag"];
    folder.text(&[&prune[..], &["-o", "small.wug"]].concat());
    assert!(folder.read("small.wug").len() <= 64 << 10);
    assert_eq!(folder.json(&["pick", "zebra", "--space", "small.wug"])["label"], "animal");
    assert_eq!(compiled("small.wug"), route(&folder, &[request, "--space", "small.wug"]));
}

#[test]
fn the_first_version_of_compiled_labels_opens() {
    let space = Space::open(concat!(env!("CARGO_MANIFEST_DIR"), "/files/labels-v1.wug")).unwrap();
    let learner = Learner::new(&space, Options::new(Method::Wug)).unwrap();
    let lexicon = Lexicon::new(&space);
    let compiled = |task| Labels::compiled(&learner, task).unwrap().unwrap();
    let picked = compiled(Task::Pick).pick(&lexicon, "flute", &[""; 0]).unwrap();
    assert_eq!(picked.label.as_deref(), Some("instrument"));

    // The stored records are those that this release would make.
    let examples = [("eat", "the bread and soup"), ("play", "a piano and a drum")];
    let fresh = Labels::new(&learner, Task::Match, &lexicon, examples).unwrap();
    let first =
        |labels: &Labels| labels.match_request(&lexicon, "a drum").unwrap().labels.remove(0);
    assert_eq!(first(&fresh).label, "play");
    assert!((first(&compiled(Task::Match)).probability - first(&fresh).probability).abs() < 0.01);
}

#[test]
fn the_benchmarks_count_first_labels_and_answers() {
    let folder = folder();
    folder.write("intent-sentences.tsv", ACTIONS);
    let requests = "heat_on\tturn on the heater\nlight_on\tturn off the lamp\n\
                    heat_on\twho wrote Hamlet\nlight_off\tturn off the lamp\n";
    folder.write("intents.tsv", requests);
    let score = folder.json(&["eval", "intents", "."]);
    assert_eq!([&score["items"], &score["labels"]], [4, 4]);
    assert_eq!([&score["answered"], &score["right_when_answered"]], [0.75, 2.0 / 3.0]);

    folder.write("slots.tsv", "food\trice\tWe ate a bowl of ___.\nroom\thall\tHe fried the ___.\n");
    folder.fails(&["eval", "slots", "slots.tsv"], "neither slot-sentences.tsv nor slot-words.tsv");
    folder.write("slot-words.tsv", KINDS);
    assert_eq!(folder.json(&["eval", "slots", "slots.tsv"])["words"]["first"], 0.5);
}

#[test]
fn the_built_in_space_keeps_its_scores() {
    let (Some(kinds), Some(commands)) = (data("kinds"), data("commands")) else { return };
    let mut options = Options::new(Method::Wug);
    options.spelling = false;
    let learner = Learner::new(&Space::built_in().unwrap(), options).unwrap();
    let picked = wug::eval::kinds(&learner, kinds).unwrap()["everyday"].pick.clone().unwrap();
    assert!(picked.first > 0.68 && picked.answered > 0.4, "{picked:?}");
    assert!(picked.right_when_answered > Some(0.84) && picked.calibration_error < 0.1);
    assert!(wug::eval::slots(&learner, &commands).unwrap()["sentences"].first > 0.6);
    assert!(wug::eval::intents(&learner, &commands).unwrap().first >= 0.77);
}

#[test]
fn three_labels_answer_their_own_requests_and_few_others() {
    let Some(commands) = data("commands") else { return };
    let rows = |name: &str| -> Vec<(String, String)> {
        let text = std::fs::read_to_string(commands.join(name)).unwrap();
        let cells = text.lines().filter_map(|line| line.split_once('\t'));
        cells.map(|(label, text)| (label.into(), text.into())).collect()
    };
    let examples = rows("intent-sentences.tsv");
    let requests = rows("intents.tsv");
    let mut intents: Vec<&String> = examples.iter().map(|(intent, _)| intent).collect();
    intents.dedup();
    wug_core::Random::new(1).shuffle(&mut intents);

    let space = Space::built_in().unwrap();
    let learner = Learner::new(&space, Options::new(Method::Wug)).unwrap();
    let lexicon = Lexicon::new(&space);
    let mut own = Vec::new();
    let mut others = Vec::new();
    for three in intents.chunks_exact(3) {
        let theirs = examples.iter().filter(|(intent, _)| three.contains(&intent)).cloned();
        let labels = Labels::new(&learner, Task::Match, &lexicon, theirs).unwrap();
        for (intent, request) in requests.iter().step_by(3) {
            let answered = if three.contains(&intent) { &mut own } else { &mut others };
            answered.push(labels.match_request(&lexicon, request).unwrap().label.is_some());
        }
    }
    let share = |all: &[bool]| all.iter().filter(|&&one| one).count() as f32 / all.len() as f32;
    println!("answered: {:.2} of their own, {:.2} of the others", share(&own), share(&others));
    assert!(share(&own) > 0.68 && share(&others) < 0.12);
}
