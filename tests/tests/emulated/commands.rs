//! `wug device` against an emulated board.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use wug::device::{Settings, qemu_command};
use wug_core::Random;
use wug_tests::{Folder, floats, relative_error, words};

use super::{Image, Running};

const SENTENCE: &str = "The wug is a small bird that lives near the qzx river.";

/// `arguments` for `wug device` on `image`, with the flash in the command's folder.
pub fn device<'a>(image: &'a Image, arguments: &[&'a str]) -> Vec<&'a str> {
    [&["device", "--qemu", image.elf.to_str().unwrap(), "--flash", "a,b flash"], arguments].concat()
}

pub fn folder_with_space(image: &Image) -> Folder {
    let folder = crate::folder();
    image.space.save(folder.path("chip.wug")).unwrap();
    folder
}

#[test]
fn learn_and_near_answer_as_the_host_does() {
    let Some(image) = Image::named("mps2-an386-n2v") else { return };
    let folder = folder_with_space(&image);
    let on_host = ["--space", "chip.wug", "--lexicon", "host.lex"];
    let same = |arguments: &[&str]| -> (Value, Value) {
        let host = folder.json(&[arguments, &on_host].concat());
        let chip = folder.json(&device(&image, arguments));
        assert!(host.as_object().unwrap().keys().all(|key| chip.get(key).is_some()));
        assert!(relative_error(&floats(&chip["vector"]), &floats(&host["vector"])) < 1e-4);
        assert_eq!(words(&chip["neighbours"]), words(&host["neighbours"]));
        assert_eq!((&chip["word"], &chip["method"]), (&host["word"], &host["method"]));
        (chip["sentences"][0].clone(), host["sentences"][0].clone())
    };
    let (chip, host) = same(&["learn", "Wug", SENTENCE, "--method", "sum-cwi"]);
    assert_eq!(words(&chip["context"]), words(&host["context"]));
    assert_eq!(chip["unknown"], host["unknown"]);
    assert!((chip["ci"].as_f64().unwrap() - host["ci"].as_f64().unwrap()).abs() < 1e-4);
    let (chip, host) = same(&["learn", "dax", "A WUG and a dax.", "Dax fish", "--method", "bag"]);
    assert_eq!(words(&chip["context"]), words(&host["context"]));
    assert_eq!(folder.json(&device(&image, &["info"]))["method"], "n2v-cwi-alpha");
    let plain = device(&image, &["learn", "fep", "a fep in water", "--method", "bag"]);
    assert_eq!(folder.command(&plain).output().unwrap().stderr, b"", "nothing to warn of");
    folder.text(&device(&image, &["forget", "fep"]));
    same(&["near", "wug"]);
    same(&["near", "River", "--top", "3"]);
}

#[test]
fn a_word_is_refined_across_boots_and_machines() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let folder = folder_with_space(&image);
    let on_host = |arguments: &[&str], lexicon| {
        folder.json(&[arguments, &["--space", "chip.wug", "--lexicon", lexicon]].concat())
    };
    let texts = [SENTENCE, "qzx wug", "Wug eggs are blue, and the wug sings.", "We saw a wug fly."];
    let whole = on_host(&[&["learn", "wug"], &texts[..]].concat(), "whole.lex");

    on_host(&["learn", "wug", texts[0]], "parts.lex");
    folder.text(&device(&image, &["push", "parts.lex"]));
    folder.text(&device(&image, &["learn", "wug", texts[1], texts[2]]));
    assert_eq!(folder.json(&device(&image, &["list"]))["words"][0]["sentences"], 2);
    folder.text(&device(&image, &["pull", "parts.lex"]));
    let here = ["learn", "wug", texts[3]];
    let there = device(&image, &["learn", "wug", texts[3]]);
    for parts in [on_host(&here, "parts.lex"), folder.json(&there)] {
        // The chip keeps a byte for each value of the evidence.
        assert!(relative_error(&floats(&parts["vector"]), &floats(&whole["vector"])) < 0.03);
        let confidence = |learned: &Value| learned["confidence"].as_f64().unwrap();
        // A chip sums the unlikely words roughly.
        let gap = confidence(&parts) - confidence(&whole);
        assert!(gap.abs() < 5e-3, "{gap}");
    }
    folder.fails(&device(&image, &["learn", "a", "a bird", "--method", "n2v"]), "built without");
}

#[test]
fn words_survive_a_kill_between_them() {
    for name in ["mps2-an386-n2v", "microbit-n2v", "riscv-virt-both"] {
        let Some(image) = Image::named(name) else { return };
        let random = &mut Random::new(3);
        let settings = Settings { cwi: wug::Cwi::Fast, ..Settings::default() };
        let mut acknowledged = Vec::new();
        for word in ["wug", "dax", "blicket"] {
            // Dropping a device kills its QEMU.
            let outcome = image.boot().learn(word, &[image.sentence(random)], settings);
            acknowledged.push(outcome.unwrap().answer.learned.vector);
        }
        let kept = image.boot().pull().unwrap();
        assert!(kept.entries().iter().map(|entry| &entry.vector).eq(&acknowledged), "{name}");
    }
}

#[test]
fn after_noise_or_a_cut_or_oversized_frame_the_next_request_is_answered() {
    for name in ["mps2-an386-n2v", "microbit-n2v", "riscv-virt-both"] {
        let Some(image) = Image::named(name) else { return };
        let mut device = image.boot();
        let random = &mut Random::new(4);
        let noise: Vec<u8> = (0..1500).map(|_| random.bits() as u8).collect();
        let oversized = [&b"\0\xFE"[..], &[7; 2500], b"\0"].concat();
        for (word, fault) in [("a1", &noise[..]), ("a2", b"\0\xFE\x09cut"), ("a3", &oversized)] {
            device.send_raw(fault).unwrap();
            let outcome = device.learn(word, &["the ___ of it"], Settings::default()).unwrap();
            assert_eq!(outcome.answer.learned.word, word);
        }
        let kept = device.pull().unwrap();
        assert!(kept.entries().iter().map(|entry| entry.sentences).eq([1; 3]), "{name}");
    }
}

#[test]
fn lexicons_are_pulled_and_pushed() {
    let Some(image) = Image::named("mps2-an386-n2v") else { return };
    let folder = folder_with_space(&image);
    let listed = || words(&folder.json(&device(&image, &["list"]))["words"]).join(" ");
    let near = |word| folder.json(&["near", word, "--space", "chip.wug", "--lexicon", "my.lex"]);
    folder.text(&["learn", "dax", "a dax in water", "--space", "chip.wug", "--lexicon", "my.lex"]);
    let learned = folder.json(&device(&image, &["learn", "wug", SENTENCE]));
    folder.text(&device(&image, &["pull", "my.lex"]));
    assert_eq!(near("wug")["vector"], learned["vector"]);

    folder.text(&device(&image, &["forget", "WUG"]));
    assert_eq!(listed(), "");
    folder.fails(&device(&image, &["forget", "wug"]), "has not been learned");
    folder.text(&device(&image, &["push", "my.lex"]));
    assert_eq!(listed(), "dax", "an older copy brings nothing back");
    folder.text(&device(&image, &["forget", "--all"]));
    folder.text(&device(&image, &["push", "my.lex"]));
    assert_eq!(listed(), "dax wug");
    assert_eq!(folder.json(&device(&image, &["near", "dax"]))["vector"], near("dax")["vector"]);

    folder.text(&["learn", "dax", "a dax in water", "--lexicon", "other.lex"]);
    folder.fails(&device(&image, &["push", "other.lex"]), "another space");
    folder.fails(&device(&image, &["pull", "other.lex"]), "other.lex: learned in another space");
    folder.fails(&device(&image, &["learn", "wug", &"wug ".repeat(600)]), "limit of 2048 bytes");
}

/// A repeated sentence concludes the word again from its stored evidence, which has 16 bits.
fn assert_same_in_flash(answer: &serde_json::Value, other: &serde_json::Value) {
    let [vector, other] = [answer, other]
        .map(|answer| serde_json::from_value::<Vec<f32>>(answer["vector"].clone()).unwrap());
    assert_eq!(vector.len(), other.len());
    assert!(vector.iter().zip(&other).all(|(a, b)| (a - b).abs() < 1e-4), "{vector:?} {other:?}");
}

#[test]
fn guesses_lead_and_sentences_travel_with_their_word() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let folder = folder_with_space(&image);
    let on_chip = |arguments: &[&str]| folder.json(&device(&image, arguments));
    let on_host = |arguments: &[&str]| folder.json(&[arguments, &["--space", "chip.wug"]].concat());
    let other = "We saw a wug fly.";

    let text = folder.text(&device(&image, &["learn", "wug", SENTENCE]));
    assert!(text.starts_with("wug may mean: "), "{text}");
    let first = on_chip(&["learn", "wug", SENTENCE]);
    assert_eq!(
        first["guesses"][0]["word"],
        on_host(&["learn", "wug", SENTENCE])["guesses"][0]["word"]
    );

    on_chip(&["pull", "my.lex"]);
    let shown = on_host(&["lexicon", "show", "my.lex", "wug"]);
    assert!(shown["current"] == true && shown["sentences"][0]["text"] == SENTENCE, "{shown}");
    on_host(&["learn", "wug", other, SENTENCE, "--lexicon", "my.lex"]);
    on_chip(&["push", "my.lex"]);
    on_chip(&["learn", "wug", other]);
    assert_eq!(on_chip(&["show", "wug"])["sentences"], 2);

    on_chip(&["forget", "wug", "--sentence", "we saw a ___ fly."]);
    assert_eq!(on_chip(&["show", "wug"])["kept_sentences"], json!([SENTENCE]));
    assert_same_in_flash(&on_chip(&["near", "wug"]), &first);
    folder.fails(&device(&image, &["forget", "wug", "--sentence", other]), "no such sentence");
}

#[test]
fn a_lexicon_outlives_new_firmware_with_another_space() {
    let Some(old) = Image::named("mps2-an386-n2v") else { return };
    let Some(new) = Image::named("mps2-an386") else { return };
    let folder = folder_with_space(&old);
    folder.text(&device(&old, &["learn", "wug", SENTENCE, "--method", "n2v"]));
    // Its sentence is too long to keep.
    let long = format!("{} dax", "The river and the bird. ".repeat(12));
    let bare = folder.json(&device(&old, &["learn", "dax", &long, "--method", "bag"]));

    let on_new = |arguments: &[&str]| folder.json(&device(&new, arguments));
    assert_eq!(on_new(&["show", "wug"])["method"], "wug");
    assert_same_in_flash(&on_new(&["near", "wug"]), &on_new(&["learn", "wug", SENTENCE]));
    assert_eq!(on_new(&["info"])["lexicon"], "learned with another space");
    assert_eq!(on_new(&["pull", "new.lex"])["copied"], 1);

    let fingerprint = format!("{:016x}", old.space.view().fingerprint());
    assert_eq!(on_new(&["list"])["words"][1]["fingerprint"], fingerprint);
    on_new(&["pull", "old.lex", "--fingerprint", &fingerprint]);
    let kept = folder.json(&["near", "dax", "--space", "chip.wug", "--lexicon", "old.lex"]);
    assert_eq!(kept["vector"], bare["vector"]);
    on_new(&["forget", "dax"]);
    assert_eq!(on_new(&["info"])["lexicon"], "ready");
}

#[test]
fn a_missing_qemu_and_a_file_that_is_not_a_flash_are_named() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let folder = crate::folder();
    let output = folder.command(&device(&image, &["info"])).env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("qemu-system-arm: not on the PATH"));
    folder.write("a,b flash", "my notes");
    folder.fails(&device(&image, &["info"]), "was left alone");
    assert_eq!(folder.read("a,b flash"), b"my notes");
}

#[test]
fn a_serial_port_works_like_the_emulator() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let mut command = qemu_command(&image.elf, &image.flash()).unwrap();
    command.args(["-serial", "pty"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut qemu = Running(command.spawn().unwrap());
    let notice = BufReader::new(qemu.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let port = notice.split(' ').find(|word| word.starts_with('/')).unwrap();
    let folder = crate::folder();
    assert_eq!(folder.json(&["device", "--port", port, "learn", "wug", SENTENCE])["word"], "wug");
    assert_eq!(folder.text(&["device", "list", "--port", port]), "wug\n");
}

#[test]
fn a_masked_model_reads_the_devices_words_again() {
    let Some(image) = Image::named("mps2-an386") else { return };
    let folder = folder_with_space(&image);
    let run = |arguments: &[&str]| folder.json(&device(&image, arguments));
    let guess = || words(&run(&["guess", "zorp"])["guesses"])[0].to_owned();
    let model = ["--mlm", "model", "--space", "chip.wug"];
    run(&["learn", "zorp", "We ate the zorp for dinner."]);
    assert_ne!(guess(), "piano");

    crate::masked_models::write_model(&folder.path("model"), &[("piano", 30.0)]);
    folder.fails(&device(&image, &["reread", "--mlm", "model"]), "--space");
    assert_eq!(run(&[&["reread"], &model[..]].concat())["words"], json!(["zorp"]));
    assert_eq!(guess(), "piano");
    assert_eq!(words(&run(&["near", "zorp"])["neighbours"])[0], "piano");

    crate::masked_models::write_model(&folder.path("model"), &[("dog", 30.0)]);
    run(&["pull", "l"]);
    folder.text(&[&["lexicon", "reread", "l"], &model[..]].concat());
    run(&["push", "l", "--space", "chip.wug"]);
    assert_eq!(guess(), "dog");
}
