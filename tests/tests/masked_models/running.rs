use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use wug::Space;
use wug_tests::{Folder, floats, relative_error, words};

use super::LEARN;
use super::tiny::{POSITIONS, Tiny};
use crate::folder;

fn learn<'a>(model: &'a str, rest: &[&'a str]) -> Vec<&'a str> {
    [&LEARN[..], &["--mlm", model], rest].concat()
}

#[test]
fn substitutes_are_those_of_a_plain_transformer() {
    let folder = folder().with_toy_space();
    let space = Space::open(folder.path("toy.wug")).unwrap();
    let long = format!("{}___ {}", "dog ".repeat(40), "fox ".repeat(40));
    let dogs = "dog ".repeat(POSITIONS / 2 - 1);
    let foxes = "fox ".repeat(POSITIONS / 2 - 2);
    let sentences = [
        ("The Otter,dogs, CAFÉ catfishs", "the [MASK] , dog ##s , cafe cat ##fish ##s ."),
        ("___ soup\u{AD}s  soupy ___", "[MASK] soup ##s [UNK] [MASK] ."),
        ("drum中harp [MASK] otter.", "drum [UNK] harp [UNK] [UNK] [UNK] [MASK] ."),
        (&long, &format!("{dogs}[MASK] {}", foxes.trim_end())),
    ];
    for tiny in [Tiny::new(false), Tiny::new(true)] {
        tiny.write(&folder.path("model"));
        let texts = sentences.map(|(text, _)| text);
        let learned = folder.json(&learn("model", &[&["otter"], &texts[..]].concat()));
        let mut expected = vec![0.0; 20];
        for ((_, pieces), found) in sentences.iter().zip(learned["sentences"].as_array().unwrap()) {
            let logits = tiny.logits(&format!("[CLS] {pieces} [SEP]"));
            let is_allowed = |word| space.view().find(word).is_some() && word != "otter";
            let scored = logits.into_iter().zip(tiny.pieces.iter().copied());
            let mut best: Vec<_> = scored.filter(|&(_, word)| is_allowed(word)).collect();
            best.sort_by(|a, b| b.0.total_cmp(&a.0));
            best.truncate(20);
            assert_eq!(
                words(&found["substitutes"]),
                Vec::from_iter(best.iter().map(|found| found.1))
            );
            let mass: f64 = best.iter().map(|(logit, _)| (logit / 3.0).exp()).sum();
            for (logit, word) in best {
                for (sum, value) in expected.iter_mut().zip(space.vector(word).unwrap()) {
                    *sum += ((logit / 3.0).exp() / mass / 4.0) as f32 * value;
                }
            }
        }
        assert!(relative_error(&floats(&learned["vector"]), &expected) < 1e-5);
    }
}

#[test]
fn a_lexicon_knows_which_masked_model_made_its_evidence() {
    let folder = folder();
    folder.write("s.wug", include_bytes!("../../files/space-v1.wug"));
    Tiny::new(false).write(&folder.path("model"));
    Tiny::new(false).write(&folder.path("copy"));
    Tiny::new(true).write(&folder.path("other"));
    let texts = ["the cat and zorp dog", "a zorp of fox"];
    let run = |arguments: &[&str]| folder.json(&[arguments, &["--space", "s.wug"]].concat());
    let both =
        |model| run(&["learn", "zorp", texts[0], texts[1], "--mlm", model])["vector"].clone();
    let is_close = |found: &serde_json::Value, model| {
        relative_error(&floats(&found["vector"]), &floats(&both(model))) < 1e-4
    };
    assert_ne!(both("model"), both("other"));

    // A merge has no model, and a reading has the same one under another name.
    run(&["learn", "zorp", texts[0], "--mlm", "model", "--lexicon", "a"]);
    folder.write("text", texts[1]);
    run(&["read", "text", "--mlm", "copy", "--lexicon", "b"]);
    run(&["lexicon", "merge", "a", "b", "-o", "merged"]);
    assert!(is_close(&run(&["near", "zorp", "--lexicon", "merged"]), "model"));

    assert!(is_close(
        &run(&["learn", "zorp", texts[1], "--mlm", "other", "--lexicon", "a"]),
        "other"
    ));
    run(&["learn", "zorp", texts[0], "--mlm", "model", "--lexicon", "c", "--keep-sentences", "0"]);
    folder
        .fails(&["learn", "zorp", texts[1], "--lexicon", "c", "--space", "s.wug"], "masked model");
    assert!(is_close(
        &run(&["learn", "zorp", texts[1], "--mlm", "copy", "--lexicon", "c"]),
        "model"
    ));
}

#[test]
fn a_broken_model_is_named_with_its_fault() {
    let folder = folder().with_toy_space();
    let mut tiny = Tiny::new(false);
    let command = learn("model", &["wug", "the wug"]);
    for (file, from, to, cause) in [
        ("config.json", "\"bert\"", "\"roberta\"", "config.json: the model is a roberta"),
        ("config.json", "gelu", "relu", "must be gelu"),
        ("config.json", "heads\":2", "heads\":0", "the heads must divide"),
        ("config.json", "size\":19", "size\":20", "config.json says [20, 6]"),
        ("config.json", "layers\":2", "layers\":4000000000000", "it lacks bert.encoder.layer."),
        ("vocab.txt", "[MASK]", "[MUSK]", "vocab.txt: the piece [MASK] is missing"),
        ("vocab.txt", "cafe", "cafe\nmore", "vocab.txt: it lists more"),
    ] {
        tiny.write(&folder.path("model"));
        let file = &format!("model/{file}");
        folder.write(file, String::from_utf8(folder.read(file)).unwrap().replace(from, to));
        folder.fails(&command, cause);
    }
    tiny.tensors.get_mut("cls.predictions.bias").unwrap().1.fill(f32::NAN);
    tiny.write(&folder.path("model"));
    folder.fails(&command, "cls.predictions.bias holds a value that is not a number");
    tiny.tensors.retain(|name, _| !name.starts_with("cls."));
    tiny.write(&folder.path("model"));
    folder.fails(&command, "with its head");
    folder.write("model/model.safetensors", &folder.read("model/model.safetensors")[..5000]);
    folder.fails(&command, "model.safetensors: not a whole safetensors file");
}

/// Serves `files` as the model `owner/tiny` on the loopback, and returns the server's address.
fn serve(files: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let name =
                request[0].split(' ').nth(1).unwrap().strip_prefix("/owner/tiny/resolve/main/");
            let body = name.and_then(|name| std::fs::read(files.join(name)).ok());
            let (status, body) =
                body.map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
            );
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    address
}

/// What the command prints, on either stream, with the hub and its cache under the test's control.
fn by_name(folder: &Folder, name: &str, hub: &str, offline: &str) -> String {
    let mut command = folder.command(&learn(name, &["wug", "the wug"]));
    command
        .env("HF_HOME", folder.path("home"))
        .env("HF_ENDPOINT", hub)
        .env("NO_PROXY", "127.0.0.1");
    let output =
        command.env("HF_HUB_OFFLINE", offline).env_remove("HF_HUB_CACHE").output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_model_is_downloaded_once_or_found_in_the_cache() {
    let folder = folder().with_toy_space();
    let tiny = Tiny::new(true);
    tiny.write(&folder.path("model"));
    let hub = &serve(folder.path("model"));
    let expected = folder.text(&learn("model", &["wug", "the wug"]));
    assert!(by_name(&folder, "owner/tiny", hub, "1").contains("HF_HUB_OFFLINE is set"));
    assert!(by_name(&folder, "owner/other", hub, "0").contains("check the name"));
    assert_eq!(by_name(&folder, "owner/tiny", hub, "0"), expected);
    assert_eq!(by_name(&folder, "owner/tiny", hub, "1"), expected);

    let cached = "home/hub/models--owner--cached";
    tiny.write(&folder.path(&format!("{cached}/snapshots/abc")));
    folder.write(&format!("{cached}/snapshots/abc/tokenizer_config.json"), "{}");
    std::fs::create_dir(folder.path(&format!("{cached}/refs"))).unwrap();
    folder.write(&format!("{cached}/refs/main"), "abc");
    assert_eq!(by_name(&folder, "owner/cached", hub, "1"), expected);
}
