//! Against the values that nonce2vec 2.0.2 computed on a small space.

use std::collections::HashMap;

use serde_json::Value;
use wug::{ImportOptions, Learner, Lexicon, Method, Options, Space};
use wug_core::learn::{SkipGram, decayed_rate};
use wug_core::{
    BoundedOverlay, NoLexicon, OutputRow, Random, Sentence, Token, Tokens, Workspace, cosine,
};
use wug_tests::{data, floats, relative_error};

struct Reference {
    space: Space,
    cases: Vec<Value>,
}

fn reference(name: &str) -> Option<Reference> {
    let folder = data("reference")?;
    let mut options = ImportOptions::default();
    options.output_vectors = Some(folder.join("skipgram.output.bin"));
    options.cbow_input = Some(folder.join("cbow.input.bin"));
    options.cbow_output = Some(folder.join("cbow.output.bin"));
    options.counts = Some(folder.join("counts.txt"));
    let lines = std::fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap();
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 40);
    Some(Reference {
        space: wug::import(folder.join("skipgram.input.bin"), &options).unwrap(),
        cases,
    })
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap()
}

#[track_caller]
fn assert_close(found: f32, expected: &Value, tolerance: f64) {
    let expected = expected.as_f64().unwrap();
    assert!((f64::from(found) - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn sums_give_the_recorded_vectors_and_ranks() {
    for method in [Method::Sum, Method::SumSelf, Method::SumCwi] {
        let Some(Reference { space, cases }) = reference(method.name()) else { return };
        let learner = Learner::new(&space, Options::new(method)).unwrap();
        for case in &cases {
            let learned = learner.learn(text(case, "word"), &[text(case, "sentence")]).unwrap();
            assert!(
                relative_error(&learned.vector, &floats(&case["vector"])) < 1e-4,
                "{method}: {}",
                case["word"]
            );
        }
        let folder = crate::folder();
        space.save(folder.path("reference.wug")).unwrap();
        let line = |case| format!("{}\t{}\n", text(case, "word"), text(case, "sentence"));
        folder.write("items.txt", cases.iter().map(line).collect::<String>());
        let score = folder.json(&[
            "eval",
            "nonce",
            "items.txt",
            "--space",
            "reference.wug",
            "--method",
            method.name(),
        ]);
        let ranks =
            |items: &[Value]| items.iter().map(|item| item["rank"].as_u64()).collect::<Vec<_>>();
        assert_eq!(ranks(score["ranks"].as_array().unwrap()), ranks(&cases), "{method}");
    }
}

#[test]
fn ci_and_cwi_are_the_recorded_ones() {
    let Some(Reference { space, cases }) = reference("sum-cwi") else { return };
    for case in &cases {
        let report = space
            .informativeness(text(case, "word"), text(case, "sentence"), wug::Cwi::Exact)
            .unwrap();
        assert_close(report.ci.unwrap(), &case["ci"], 2e-6);
        let words: Vec<&str> = report.context.iter().map(|word| word.word.as_str()).collect();
        assert_eq!(Value::from(words), case["context"]);
        for (word, cwi) in report.context.iter().zip(case["cwi"].as_array().unwrap()) {
            assert_close(word.cwi.unwrap(), cwi, 2e-6);
        }
    }
}

#[test]
fn our_own_rates_are_the_recorded_ones() {
    for name in ["n2v-cwi-alpha", "n2v-cwi-alpha.incremental"] {
        let Some(Reference { space, cases }) = reference(name) else { return };
        let learner = Learner::new(&space, Options::new(Method::N2vCwiAlpha)).unwrap();
        let mut lexicon = Lexicon::new(&space);
        for case in &cases {
            if !name.ends_with("incremental") {
                lexicon = Lexicon::new(&space);
            }
            let learned = learner
                .learn_into(&mut lexicon, text(case, "word"), &[text(case, "sentence")])
                .unwrap();
            let (context, steps) =
                (&learned.sentences[0].context, case["steps"].as_array().unwrap());
            assert_eq!(context.len(), steps.len());
            for (word, step) in context.iter().zip(steps) {
                assert_eq!(word.word, text(step, "word"));
                assert_close(word.weight, &step["alpha"], 2e-4);
            }
        }
    }
    let Some(Reference { cases, .. }) = reference("n2v-exp-alpha") else { return };
    for case in &cases {
        for (taken, step) in (0..).zip(case["steps"].as_array().unwrap()) {
            assert_close(decayed_rate(&Options::new(Method::N2v), taken), &step["alpha"], 1e-6);
        }
    }
}

/// The words that a replay has learned so far.
#[derive(Default)]
struct Replayed {
    index: HashMap<String, u32>,
    vectors: Vec<Vec<f32>>,
}

impl wug_core::Lexicon for Replayed {
    fn find(&self, word: &str) -> Option<u32> {
        self.index.get(word).copied()
    }

    fn read(&self, index: u32, vector: &mut [f32]) {
        vector.copy_from_slice(&self.vectors[index as usize]);
    }
}

/// Starts each word from the CWI sum, and takes the recorded steps with their rates and negatives.
fn replay(name: &str, incremental: bool) {
    let Some(Reference { space, cases }) = reference(name) else { return };
    let (view, mut learned) = (space.view(), Replayed::default());
    let (mut held, mut values) =
        (vec![None; view.words()], vec![0.0; view.words() * view.dimensions()]);
    let rows: Vec<Vec<f32>> =
        (0..view.words() as u32).map(|row| space.vector(view.word(row)).unwrap()).collect();
    for case in &cases {
        if !incremental {
            held.fill(None);
        }
        let (word, overlay) = (
            text(case, "word"),
            &mut BoundedOverlay::new(&mut held, &mut values, view.dimensions()),
        );
        let lexicon: &dyn wug_core::Lexicon = if incremental { &learned } else { &NoLexicon };
        let mut tokens: Vec<Token> =
            Tokens::new(view, lexicon, word, text(case, "sentence")).collect();
        let start = wug_core::Learner::new(view, lexicon, Options::new(Method::SumCwi)).unwrap();
        let (mut scratch, mut vector) =
            (vec![0.0; start.scratch_len(tokens.len())], vec![0.0; view.dimensions()]);
        let random = &mut Random::new(0);
        start
            .learn(
                &mut [Sentence::new(&mut tokens)],
                &mut Workspace::new(overlay, random, &mut scratch),
                &mut vector,
            )
            .unwrap();

        let output_row = |name: &Value| {
            let name = name.as_str().unwrap();
            let row = || OutputRow::Space(view.find(name.trim_end_matches("_true")).unwrap());
            let own = (name == word).then_some(learned.vectors.len() as u32);
            own.or(lexicon.find(name)).map_or_else(row, OutputRow::Learned)
        };
        let mut model = SkipGram::new(view, overlay, &mut scratch).unwrap();
        for step in case["steps"].as_array().unwrap() {
            let negatives: Vec<OutputRow> =
                step["negatives"].as_array().unwrap().iter().map(output_row).collect();
            model.step(
                &mut vector,
                output_row(&step["word"]),
                &negatives,
                step["alpha"].as_f64().unwrap() as f32,
            );
        }
        assert!(relative_error(&vector, &floats(&case["vector"])) < 1e-4, "{name}: {word}");
        let gold = cosine(&vector, &space.vector(word).unwrap());
        let rank = rows
            .iter()
            .chain(&learned.vectors)
            .filter(|other| cosine(&vector, other) >= gold)
            .count();
        assert_eq!(rank, case["rank"], "{name}: {word}");
        if incremental {
            learned.index.insert(word.into(), learned.vectors.len() as u32);
            learned.vectors.push(vector);
        }
    }
}

#[test]
fn replayed_steps_give_the_recorded_vectors_and_ranks() {
    replay("n2v-cwi-alpha", false);
    replay("n2v-exp-alpha", false);
}

#[test]
fn replayed_incremental_steps_give_the_recorded_vectors_and_ranks() {
    replay("n2v-cwi-alpha.incremental", true);
}
