//! Every board gives the host's labels.

use serde_json::json;
use wug::device::Chosen;
use wug::{Choice, Examples, Labels, Learner, Lexicon, Method, Options, Task};
use wug_firmware::protocol::Request;

use super::Image;
use super::commands::{device, folder_with_space};

const ACTIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/remote/actions.tsv");

const THINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/remote/things.tsv");

const KINDS: &str = "animal\tdog\nanimal\thorse\nanimal\tthe ___ ran across the field\n\
                     room\tkitchen\nroom\twe sat in the ___ all evening\n\
                     food\tbread\nfood\tI ate some ___ for dinner\n";

/// A host with its usual settings, and so in floats.
fn learner(image: &Image) -> Learner {
    Learner::new(&image.space, Options::new(Method::Wug)).unwrap()
}

/// Whether the chip's answer is the host's. Rounding may tip only one that was all but tied.
fn is_the_hosts(chosen: &Chosen, label: &Option<String>, labels: &[Choice]) -> bool {
    let chosen = &chosen.matched;
    let is_as_likely = |found: &Choice| {
        let host = labels.iter().find(|host| host.label == found.label).unwrap();
        (found.probability - host.probability).abs() < 0.1
    };
    chosen.label == *label
        && chosen.labels[0].label == labels[0].label
        && chosen.labels.iter().all(is_as_likely)
}

fn agree(name: &str) {
    let Some(image) = Image::named(name) else { return };
    let kinds = image.folder.path().join("kinds.tsv");
    std::fs::write(&kinds, KINDS).unwrap();
    let learner = &learner(&image);
    let lexicon = &mut Lexicon::new(&image.space);

    let mut chip = image.boot();
    super::add_labels(&mut chip, Task::Match, ACTIONS.as_ref());
    super::add_labels(&mut chip, Task::Things, THINGS.as_ref());
    super::add_labels(&mut chip, Task::Pick, &kinds);
    let actions = Labels::open(learner, Task::Match, lexicon, ACTIONS).unwrap();
    let actions =
        actions.with_things(Examples::open(THINGS, &Default::default()).unwrap()).unwrap();
    let kinds = Labels::open(learner, Task::Pick, lexicon, &kinds).unwrap();
    chip.teach("gloop", wug_core::Correction::Means, "light").unwrap();
    lexicon.teach(&image.space, "gloop", "light").unwrap();
    chip.ask(&Request::Listen("I gave the zorp some water", false, 10)).unwrap();
    learner.listen_into(lexicon, &["I gave the zorp some water"]).unwrap();
    drop(chip);

    let mut chip = image.boot();
    for request in [
        "turn the gloop off",
        "put the zorps on",
        "is the dax still on",
        "we like tea",
        "don't put the fan on",
        "lights off in the hall and make it ten degrees",
    ] {
        let host = actions.match_request(lexicon, request).unwrap();
        let chosen = chip.match_request(request, None).unwrap();
        assert!(is_the_hosts(&chosen, &host.label, &host.labels), "{name}: {request}");
        let found = chosen.matched;
        assert_eq!(
            (found.unknown, found.reason, found.commands),
            (host.unknown, host.reason, host.commands)
        );
    }
    for (word, sentences) in
        [("water", &[][..]), ("zorp", &[]), ("gloop", &[]), ("dax", &["We ate the dax with milk."])]
    {
        let host = kinds.pick(lexicon, word, sentences).unwrap();
        let chosen = chip.pick(word, sentences, Default::default()).unwrap();
        assert!(is_the_hosts(&chosen, &host.label, &host.labels), "{name}: {word}");
    }
}

#[test]
fn each_chip_picks_and_matches_as_the_host_does() {
    ["mps2-an386", "microbit-labels", "riscv-virt"].into_iter().for_each(agree);
}

#[test]
fn compiled_labels_give_the_hosts_answers_within_the_budget() {
    let Some(image) = Image::named("mps2-an386-intents") else { return };
    let Some(data) = wug_tests::data("commands/intents.tsv") else { return };
    let intents = Labels::compiled(&learner(&image), Task::Match).unwrap().unwrap();
    assert_eq!(intents.names().len(), 64);
    let lexicon = &Lexicon::new(&image.space);
    let mut chip = image.boot();
    // Each word of a request is looked for among these.
    for number in 0..chip.info().unwrap().capacity {
        chip.teach(&format!("w{number}"), wug_core::Correction::Means, "the").unwrap();
    }

    let text = std::fs::read_to_string(data).unwrap();
    let requests = text.lines().map(|line| line.split_once('\t').unwrap().1);
    let twelve_words = requests.clone().filter(|request| request.split(' ').count() == 12);
    let mut dearest = 0;
    for request in twelve_words.take(40) {
        dearest = dearest.max(chip.match_request(request, None).unwrap().instructions.unwrap());
    }

    let asked: Vec<_> = requests.step_by(5).take(200).collect();
    let mut same = 0;
    for request in &asked {
        let host = intents.match_request(lexicon, request).unwrap();
        let chosen = chip.match_request(request, None).unwrap();
        same += usize::from(is_the_hosts(&chosen, &host.label, &host.labels));
    }
    println!("match, 12 words, 64 labels of 10 examples: {dearest} instructions (budget 5500000)");
    println!("{same} of {} requests get the host's label", asked.len());
    assert!((100_000..=5_500_000).contains(&dearest));
    assert!(same * 100 >= asked.len() * 98);
}

#[test]
fn a_match_with_slots_keeps_to_its_budget() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let Some(car) = wug_tests::data("devices/car") else { return };
    let mut chip = image.boot();
    super::add_labels(&mut chip, Task::Match, &car.join("actions.tsv"));
    super::add_labels(&mut chip, Task::Things, &car.join("things.tsv"));
    let device = &wug::eval::Device::open_all(&car).unwrap()[0];
    let labels = device.labels(&learner(&image)).unwrap();

    let mut spent = Vec::new();
    let mut same = 0;
    for trial in &device.trials {
        let chosen = chip.match_request(&trial.request, None).unwrap();
        let host = labels.match_request(&Lexicon::new(&image.space), &trial.request).unwrap();
        same += usize::from(chosen.matched.commands == host.commands);
        spent.push(chosen.instructions.unwrap());
    }
    spent.sort_unstable();
    let [median, dearest] = [spent[spent.len() / 2], spent[spent.len() - 1]];
    println!("match with slots: {median} instructions, and at most {dearest} (budget 3000000)");
    println!("{same} of {} requests get the host's commands", spent.len());
    assert!((100_000..=3_000_000).contains(&dearest));
    assert!(same * 100 >= spent.len() * 98);
}

#[test]
fn the_command_teaches_listens_and_labels() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let folder = folder_with_space(&image);
    let run = |arguments: &[&str]| folder.json(&device(&image, arguments));
    folder.write(
        "kinds.csv",
        "\u{FEFF}label,example\r\nroom,kitchen\r\nanimal,dog\r\nanimal,qzxv\r\n",
    );
    assert_eq!(
        run(&["labels", "pick", "--add", "kinds.csv"]),
        json!({"labels": ["room", "animal"], "added": 2})
    );

    assert_eq!(run(&["listen", "feed the zorp", "--dry-run"])["words"][0]["word"], "zorp");
    assert_eq!(run(&["list"])["words"], json!([]));
    run(&["listen", "feed the zorp"]);
    assert_eq!(run(&["teach", "zorp", "cat", "--not"])["ruled_out"], json!(["cat"]));
    assert_eq!(
        run(&["teach", "zorp", "not a dog or a pig"])["ruled_out"],
        json!(["cat", "dog", "pig"])
    );
    assert_eq!(
        folder.text(&device(&image, &["teach", "zorp", "kitchen"])),
        "zorp means kitchen, as taught.\n"
    );
    assert_eq!(run(&["pick", "zorp"])["label"], "room");

    run(&["teach", "mouse", "dog"]);
    run(&["pull", "my.lex"]);
    let host = folder.json(&["near", "mouse", "--space", "chip.wug", "--lexicon", "my.lex"]);
    assert_eq!(host["neighbours"][0]["word"], "dog");
    run(&["forget", "--all"]);
    run(&["push", "my.lex"]);
    assert_eq!(run(&["guess", "mouse"])["meaning"], "dog");
    assert_eq!(run(&["near", "mouse", "--among", "learned"])["neighbours"][0]["word"], "zorp");
    assert_eq!(run(&["teach", "zorp", "--undo"])["sentences"], 1);
}

#[test]
fn bad_labels_and_meanings_are_named_and_change_nothing() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let folder = folder_with_space(&image);
    folder.text(&device(&image, &["teach", "gloop", "heater"]));
    let before = folder.read("a,b flash");

    let many: String = (0..200).map(|number| format!("kind {number}\tdog\n")).collect();
    for (text, cause) in [
        ("", "no labels"),
        ("room\tkitchen\nanimal\tqzxv\n", "\"animal\" has no example that the device knows"),
        ("room\tkitchen\nroom\twe sat in the hall all day\n", "a sentence with ___"),
        (&many, "too many labels for the device"),
    ] {
        folder.write("kinds.tsv", text);
        folder.fails(&device(&image, &["labels", "pick", "--add", "kinds.tsv"]), cause);
    }
    folder.fails(&device(&image, &["teach", "gloop", "qzxv"]), "words that the device knows");
    folder.fails(&device(&image, &["match", "turn it on"]), "there are no labels");
    assert!(folder.read("a,b flash") == before);
}
