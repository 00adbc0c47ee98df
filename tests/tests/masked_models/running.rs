//! What a model's folder gives.

use std::collections::BTreeMap;

use wug::Space;
use wug_tests::{Folder, floats, relative_error, words};

use super::LEARN;
use super::tiny::{Architecture, POSITIONS, Tiny};
use super::tokenisers::Tokeniser;
use crate::folder;

pub fn learn<'a>(model: &'a str, rest: &[&'a str]) -> Vec<&'a str> {
    [&LEARN[..], &["--mlm", model], rest].concat()
}

/// Learns "otter" from `text`, which the model must read as `pieces`.
fn assert_plain(
    folder: &Folder,
    architecture: Architecture,
    tokeniser: Tokeniser,
    text: &str,
    pieces: &str,
) {
    let space = Space::open(folder.path("toy.wug")).unwrap();
    let tiny = Tiny::new(architecture, tokeniser);
    let opens_sentence = text.starts_with("___");
    let mut odds = BTreeMap::<String, f64>::new();
    for (piece, logit) in tiny.pieces.iter().zip(tiny.logits(pieces)) {
        let word = tokeniser.word(piece, opens_sentence);
        if let Some(word) = word.filter(|word| space.view().find(word).is_some() && word != "otter")
        {
            *odds.entry(word).or_default() += logit.exp();
        }
    }
    let mut logits = Vec::from_iter(odds.values().map(|odds| odds.ln()));
    logits.sort_by(|a, b| b.total_cmp(a));
    logits.truncate(20);
    let total: f64 = logits.iter().map(|logit| (logit / 3.0).exp()).sum();

    tiny.write(&folder.path("model"));
    let learned = folder.json(&learn("model", &["otter", text]));
    let substitutes = learned["sentences"][0]["substitutes"].as_array().unwrap();
    assert_eq!(substitutes.len(), logits.len(), "{text}");
    // How far eight-bit arithmetic may move a logit. ModernBERT's gates multiply its errors.
    let rounding = if architecture == Architecture::Modernbert { 0.25 } else { 0.08 };
    let mut expected = vec![0.0; 20];
    for (substitute, of_its_rank) in substitutes.iter().zip(logits) {
        let word = substitute["word"].as_str().unwrap();
        let weight = substitute["weight"].as_f64().unwrap();
        let logit = 3.0 * (weight * total).ln();
        for plain in [odds[word].ln(), of_its_rank] {
            assert!((logit - plain).abs() < rounding, "{text}: {word} has {logit}, not {plain}");
        }
        for (sum, value) in expected.iter_mut().zip(space.vector(word).unwrap()) {
            *sum += weight as f32 * value;
        }
    }
    assert!(relative_error(&floats(&learned["vector"]), &expected) < 1e-5, "{text}");
}

#[test]
fn berts_substitutes_are_those_of_a_plain_transformer_from_either_file() {
    let folder = folder().with_toy_space();
    let long = format!("{}___ {}", "dog ".repeat(40), "fox ".repeat(40));
    let dogs = "dog ".repeat(POSITIONS / 2 - 1);
    let foxes = "fox ".repeat(POSITIONS / 2 - 2);
    for (text, pieces) in [
        ("The Otter,dogs, CAFÉ catfishs", "the [MASK] , dog ##s , cafe cat ##fish ##s ."),
        ("___ soup\u{AD}s  soupy dog ___", "[MASK] soup ##s [UNK] dog [MASK] ."),
        ("drum中harp [MASK] otter dog.", "drum [UNK] harp [UNK] [UNK] [UNK] [MASK] dog ."),
        (&long, &format!("{dogs}[MASK] {}", foxes.trim_end())),
    ] {
        let pieces = &format!("[CLS] {pieces} [SEP]");
        assert_plain(&folder, Architecture::Bert, Tokeniser::Listed, text, pieces);
        assert_plain(&folder, Architecture::Distilbert, Tokeniser::WordPiece, text, pieces);
        assert_plain(&folder, Architecture::Modernbert, Tokeniser::WordPiece, text, pieces);
    }
}

#[test]
fn robertas_substitutes_are_whole_words_in_any_spelling() {
    let folder = folder().with_toy_space();
    for (tokeniser, text, pieces) in [
        (Tokeniser::ByteLevel, "The otter, the café Dog", "The <mask> , Ġthe ĠcafÃ© ĠDog ."),
        (Tokeniser::ByteLevel, "___ soup  ___", "<mask> Ġsoup <mask> ."),
        (Tokeniser::Unigram, "The otter the dogs", "▁The <mask> ▁the ▁dog s ."),
        (Tokeniser::Unigram, "___ soup, café.", "<mask> ▁soup , ▁café ."),
    ] {
        assert_plain(
            &folder,
            Architecture::Roberta,
            tokeniser,
            text,
            &format!("<s> {pieces} </s>"),
        );
    }
}

#[test]
fn sentences_in_one_batch_do_not_see_each_other() {
    let folder = folder().with_toy_space();
    Tiny::new(Architecture::Roberta, Tokeniser::ByteLevel).write(&folder.path("model"));
    let sentences = ["The otter, the café Dog", "___ soup"];
    let together = folder.json(&learn("model", &[&["otter"], &sentences[..]].concat()));
    for (at, sentence) in sentences.into_iter().enumerate() {
        let alone = folder.json(&learn("model", &["otter", sentence]));
        let expected = words(&alone["sentences"][0]["substitutes"]);
        assert_eq!(words(&together["sentences"][at]["substitutes"]), expected);
    }
}

#[test]
fn a_lexicon_knows_which_masked_model_made_its_evidence() {
    let folder = folder();
    folder.write("s.wug", include_bytes!("../../files/space-v1.wug"));
    Tiny::new(Architecture::Bert, Tokeniser::Listed).write(&folder.path("model"));
    Tiny::new(Architecture::Bert, Tokeniser::Listed).write(&folder.path("copy"));
    Tiny::new(Architecture::Distilbert, Tokeniser::Listed).write(&folder.path("other"));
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
    let mut tiny = Tiny::new(Architecture::Bert, Tokeniser::Listed);
    let command = learn("model", &["wug", "the wug"]);
    for (file, from, to, cause) in [
        ("config.json", "\"bert\"", "\"albert\"", "config.json: the model is of the kind albert"),
        ("config.json", "gelu", "relu", "must be gelu"),
        ("config.json", "heads\":2", "heads\":0", "the heads must divide"),
        ("config.json", "size\":19", "size\":20", "config.json says [20, 8]"),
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

#[test]
fn a_broken_tokeniser_is_named_with_its_fault() {
    let folder = folder().with_toy_space();
    let command = learn("model", &["wug", "the wug"]);
    let file = "model/tokenizer.json";
    Tiny::new(Architecture::Bert, Tokeniser::WordPiece).write(&folder.path("model"));
    let whole = String::from_utf8(folder.read(file)).unwrap();
    for (text, cause) in [
        (whole[..whole.len() / 2].into(), "EOF while parsing"),
        ("[]".into(), "not a tokeniser"),
        (whole.replace("BertPreTokenizer", "Later"), "not a tokeniser"),
        (r#"{"decoder": 7}"#.into(), "not a tokeniser"),
        (whole.replace("[SEP]", "[END]"), "the piece [SEP] is missing"),
        (whole.replace("\"cafe\":9", "\"cafe\":4000000000"), "it lists more"),
        (whole.replace("\"unk_token\":\"[UNK]", "\"unk_token\":\"?"), "WordPiece error: Missing"),
    ] {
        folder.write(file, text);
        folder.fails(&command, &format!("tokenizer.json: {cause}"));
    }
    std::fs::remove_file(folder.path(file)).unwrap();
    folder.fails(&command, "tokenizer.json: ");
}
