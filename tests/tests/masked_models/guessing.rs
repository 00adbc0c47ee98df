//! Under the method `wug`, a masked model's guesses lead, and go on leading without the model.

use std::path::Path;

use serde_json::{Value, json};
use wug::{Learner, Lexicon, MaskedModel, Method, Options, Space};
use wug_core::network::guesses::TOPIC;
use wug_runtime::space::Section;
use wug_tests::{Folder, floats, relative_error, words};

use super::tiny::{Architecture, Tiny};
use super::tokenisers::Tokeniser;

const TEXTS: [&str; 2] = ["the cat and zorp dog", "a zorp of fox"];

/// Writes a model that, whatever it reads, adds so much to the logits of some pieces.
pub fn write_model(folder: &Path, favourites: &[(&str, f32)]) {
    let mut tiny = Tiny::new(Architecture::Bert, Tokeniser::Listed);
    let (_, head) = tiny.tensors.get_mut("cls.predictions.transform.LayerNorm.weight").unwrap();
    head.iter_mut().for_each(|scale| *scale *= 0.1);
    let (_, bias) = tiny.tensors.get_mut("cls.predictions.bias").unwrap();
    for (favourite, logit) in favourites {
        bias[tiny.pieces.iter().position(|piece| piece == favourite).unwrap()] += logit;
    }
    tiny.write(folder);
}

/// Has a space, and a model that says "harp" of what the network takes for an animal.
fn folder() -> Folder {
    let folder = crate::folder();
    folder.write("s.wug", include_bytes!("../../files/space-v1.wug"));
    write_model(&folder.path("model"), &[("harp", 30.0), ("soup", 22.0), ("the", 28.0)]);
    folder
}

fn run(folder: &Folder, arguments: &[&str]) -> Value {
    folder.json(&[arguments, &["--space", "s.wug"]].concat())
}

fn first(learned: &Value) -> &str {
    words(&learned["guesses"])[0]
}

#[test]
fn the_models_guesses_stay_in_a_lexicon_through_teaching_and_forgetting() {
    let folder = &folder();
    assert_ne!(first(&run(folder, &["learn", "zorp", TEXTS[0]])), "harp");
    let learn = |text| run(folder, &["learn", "zorp", text, "--mlm", "model", "--lexicon", "l"]);
    let show = || run(folder, &["lexicon", "show", "l", "zorp"]);
    let [one, both] = TEXTS.map(learn);
    assert_eq!([first(&one), first(&both)], ["harp"; 2]);
    assert!(!words(&both["guesses"]).contains(&"the"));
    assert_eq!(show()["guesses"], both["guesses"]);
    assert_eq!(words(&run(folder, &["near", "zorp", "--lexicon", "l"])["neighbours"])[0], "harp");

    run(folder, &["teach", "zorp", "--not", "harp", "--lexicon", "l"]);
    assert_eq!(first(&show()), "soup");
    let second = both["guesses"][1]["probability"].as_f64().unwrap();
    assert!(show()["guesses"][0]["probability"].as_f64().unwrap() > 2.0 * second);
    assert_ne!(words(&show()["neighbours"])[0], "harp");
    run(folder, &["teach", "zorp", "--undo", "--lexicon", "l"]);
    assert_eq!(show()["guesses"], both["guesses"]);

    run(folder, &["lexicon", "forget", "l", "zorp", "--sentence", TEXTS[1]]);
    assert_eq!(show()["guesses"], one["guesses"]);
}

#[test]
fn a_guess_may_be_of_several_pieces_and_unknown_to_the_space() {
    let folder = &folder();
    write_model(&folder.path("model"), &[("cat", 30.0), ("##fish", 33.0)]);
    let learned = run(folder, &["learn", "zorp", TEXTS[1], "--mlm", "model", "--lexicon", "l"]);
    assert!(words(&learned["guesses"])[..3].contains(&"catfish"), "{learned}");

    let teach = ["teach", "zorp", "catfish", "--lexicon", "l", "--space", "s.wug"];
    folder.fails(&teach, "catfish");
    folder.text(&[&teach[..], &["--not"]].concat());
    let shown = run(folder, &["lexicon", "show", "l", "zorp"]);
    assert!(!words(&shown["guesses"]).contains(&"catfish"));

    // A word is never its own guess.
    let own = run(folder, &["learn", "catfish", "a catfish of fox", "--mlm", "model"]);
    assert!(!words(&own["guesses"]).contains(&"catfish"));
}

#[test]
fn a_lexicon_is_read_again_and_keeps_what_it_was_taught() {
    let folder = &folder();
    let keep = |arguments: &[&str]| run(folder, &[arguments, &["--lexicon", "l"]].concat());
    keep(&["learn", "zorp", TEXTS[0], TEXTS[1]]);
    keep(&["learn", "dax", "the dax and the wolf"]);
    keep(&["teach", "dax", "--not", "harp"]);
    keep(&["learn", "blick", "a blick and a hare", "--method", "sum"]);
    keep(&["learn", "fep", "a fep and a hare", "--keep-sentences", "0"]);
    keep(&["teach", "toma", "bread"]);
    let show = |word| run(folder, &["lexicon", "show", "l", word]);
    let unread = [show("fep"), show("toma")].map(|shown| shown["vector"].clone());

    let reread = ["lexicon", "reread", "l", "--mlm", "model"];
    assert_eq!(run(folder, &reread), json!({"words": ["zorp", "dax", "blick"], "unread": ["fep"]}));
    let direct = run(folder, &["learn", "zorp", TEXTS[0], TEXTS[1], "--mlm", "model"]);
    assert_eq!(show("zorp")["guesses"], direct["guesses"]);
    assert!(relative_error(&floats(&show("zorp")["vector"]), &floats(&direct["vector"])) < 1e-6);
    assert_eq!([first(&show("dax")), first(&show("blick"))], ["soup", "harp"]);
    assert_eq!([show("fep"), show("toma")].map(|shown| shown["vector"].clone()), unread);

    write_model(&folder.path("model"), &[("rice", 30.0)]);
    run(folder, &reread);
    assert_eq!(first(&show("zorp")), "rice");
    folder.fails(&["lexicon", "reread", "absent", "--mlm", "model"], "absent");
    folder.fails(&reread, "another space");
}

#[test]
fn a_chips_network_alone_makes_the_models_guess_from_what_it_is_sent() {
    let folder = &folder();
    write_model(&folder.path("model"), &[("piano", 30.0)]);
    let chips = concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware/spaces/english-768k.wug");
    let space = &Space::open(chips).unwrap();
    let learner = Learner::new(space, Options::new(Method::Wug)).unwrap();
    let mut lexicon = Lexicon::new(space);
    learner.learn_into(&mut lexicon, "zorp", &["We ate the zorp for dinner."]).unwrap();
    let guess = |lexicon: &Lexicon| {
        lexicon.show(space, "zorp").unwrap().unwrap().learned.guesses[0].word.clone()
    };
    assert_ne!(guess(&lexicon), "piano");
    let own_model = lexicon.entries()[0].summary().model;

    let model = MaskedModel::open(folder.path("model")).unwrap();
    learner.with_masked_model(&model).reread(&mut lexicon).unwrap();
    let sent = lexicon.for_device(space).unwrap();
    let entry = &sent.entries()[0];
    assert!(!entry.is_predicted() && entry.summary().model == own_model);
    assert_eq!(entry.vector, lexicon.entries()[0].vector);
    assert_eq!(guess(&sent), "piano");
}

#[test]
fn in_a_space_for_rare_words_the_vector_stays_near_the_networks() {
    let folder = &folder();
    let model = MaskedModel::open(folder.path("model")).unwrap();
    let everyday = Space::load(folder.path("s.wug")).unwrap();
    let rare = everyday.with_sections(vec![Section::floats(TOPIC, &[0.2])]).unwrap();
    let [everyday, rare] = [everyday, rare].map(|space| {
        let learner = Learner::new(&space, Options::new(Method::Wug)).unwrap();
        let own = learner.learn("zorp", &TEXTS).unwrap();
        let mixed = learner.with_masked_model(&model).learn("zorp", &TEXTS).unwrap();
        assert_eq!(mixed.guesses[0].word, "harp");
        wug_core::cosine(&own.vector, &mixed.vector)
    });
    assert!(rare > 0.85 && everyday < rare - 0.1, "{everyday} {rare}");
}

#[test]
fn stored_predictions_open_whole() {
    let folder = &folder();
    folder.write("l", include_bytes!("../../files/lexicon-v2-predicted.lex"));
    // One word was learned, one read in a text, and one taught that it is no harp.
    for (word, guess) in [("zorp", "harp"), ("blick", "harp"), ("dax", "soup")] {
        assert_eq!(first(&run(folder, &["lexicon", "show", "l", word])), guess);
    }
}
