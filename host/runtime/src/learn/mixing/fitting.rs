//! Fits [`SCORE`] and [`CONFIDENCE`] to the built-in space, or to `WUG_SPACE`, with two models from the hub.
//!
//! Most items are drawn from people's running text, with up to eight sentences for a word. Those of
//! `scripts/mixing-sentences.tsv` are model-written, more telling, and have synonyms.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use wug_core::kernel::add_scaled;
use wug_core::{NoLexicon, Random};

use super::*;
use crate::{MaskedModel, Method, Options, Passage, Space, files, text};

const MODELS: [&str; 2] = ["FacebookAI/roberta-base", "answerdotai/ModernBERT-base"];

/// The texts, and how many words are drawn from each with each number of sentences.
const TEXTS: [&str; 2] = ["everyday/fiction-1.txt.xz", "everyday/modern.txt.xz"];
const DRAWN: [(usize, usize); 4] = [(350, 1), (25, 2), (15, 4), (10, 8)];

/// What a model-written item counts for in the score. The network was trained on such sentences,
/// and does far better on them than on people's.
const WRITTEN_WEIGHT: f32 = 0.1;

/// What a drawn item counts for in the confidence. It takes a synonym for a wrong guess.
const DRAWN_WEIGHT: f32 = 0.25;

/// The weights of the network and of rarity, which are not fitted. The network was trained on the
/// drawn text, so a fit trusts it twice as much as it deserves on sentences that are new to it.
const HELD: [usize; 2] = [2, 7];

const WORD: &str = "zorp";

struct Item {
    /// The word and its synonyms.
    answers: Vec<String>,
    sentences: Vec<String>,
    is_written: bool,
}

impl Item {
    fn accepts(&self, candidate: &Candidate) -> bool {
        self.answers.iter().any(|answer| share_base(answer, &candidate.word))
    }
}

fn lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    files::decode(files::open(path).unwrap()).lines().map(Result::unwrap)
}

fn written() -> Vec<Item> {
    let item = |line: String| {
        let fields: Vec<&str> = line.split('\t').collect();
        let answers = fields[1].split(' ').map(String::from).collect();
        Item { answers, sentences: vec![fields[2].into()], is_written: true }
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    lines(&root.join("scripts/mixing-sentences.tsv")).map(item).collect()
}

fn drawn(space: &Space, text: &str) -> Vec<Item> {
    let data = PathBuf::from(std::env::var_os("WUG_DATA").expect("WUG_DATA names the data folder"));
    let random = &mut Random::new(1);
    let mut uses: HashMap<String, Vec<String>> = HashMap::default();
    for line in lines(&data.join(text)).take(300_000) {
        let mut words: Vec<&str> = line.split(' ').collect();
        let at = random.below(words.len() as u32) as usize;
        let word = words[at].trim_end_matches(['.', ',']);
        let is_uncommon = space.view().find(word).is_some_and(|row| row > 500);
        let is_once = line.to_lowercase().matches(word).count() == 1;
        if (6..20).contains(&words.len()) && is_uncommon && is_once && !text::is_stop_word(word) {
            let blank = words[at].replace(word, "___");
            words[at] = &blank;
            uses.entry(word.into()).or_default().push(words.join(" "));
        }
    }
    let mut uses = Vec::from_iter(uses);
    uses.sort();
    random.shuffle(&mut uses);
    let mut uses = uses.into_iter();
    let mut items = Vec::new();
    for (words, count) in DRAWN {
        for (word, mut sentences) in uses.by_ref().filter(|(_, all)| all.len() >= 8).take(words) {
            random.shuffle(&mut sentences);
            sentences.truncate(count);
            items.push(Item { answers: vec![word], sentences, is_written: false });
        }
    }
    items
}

/// Each item that says anything, its candidates, and how many of its sentences counted.
fn candidates_of<'a>(
    learner: &Learner,
    items: &'a [Item],
) -> Vec<(&'a Item, Vec<Candidate>, usize)> {
    let read = |text: &String| Passage::new(learner.space(), &NoLexicon, WORD, text).unwrap();
    let mut all =
        Vec::from_iter(items.iter().map(|item| Vec::from_iter(item.sentences.iter().map(read))));
    learner.guess_together(all.iter_mut().map(|passages| (WORD, &mut passages[..]))).unwrap();
    let judge = |(item, mut passages): (&'a Item, Vec<Passage>)| {
        let evidence = learner.evidence_of(WORD, &mut passages).ok()?;
        let sentences = Some(evidence.predictions.len()).filter(|&count| count > 0)?;
        Some((item, learner.put_forward(&evidence).unwrap().0, sentences))
    };
    items.iter().zip(all).filter_map(judge).collect()
}

/// Some choices, whether each is right, and the trial's weight.
type Trial<const N: usize> = (Vec<[f32; N]>, Vec<bool>, f32);

/// The mean log loss of choosing rightly, and its gradient.
fn loss<const N: usize>(trials: &[Trial<N>], weights: &[f32; N]) -> (f32, [f32; N]) {
    let total: f32 = trials.iter().map(|(.., weight)| weight).sum();
    let (mut loss, mut gradient) = (0.0, [0.0; N]);
    for (choices, are_right, weight) in trials {
        let share = weight / total;
        let chances = probabilities(choices, weights);
        let each = chances.iter().zip(are_right);
        let right: f32 = each.clone().filter(|(_, is_right)| **is_right).map(|(p, _)| p).sum();
        loss -= share * right.ln();
        for ((chance, &is_right), features) in each.zip(choices) {
            let wanted = if is_right { chance / right } else { 0.0 };
            add_scaled(&mut gradient, share * (chance - wanted), features);
        }
    }
    (loss, gradient)
}

/// Descends with momentum, each weight at a rate that suits its gradient.
fn fit<const N: usize>(
    name: &str,
    trials: &[Trial<N>],
    shipped: &[f32; N],
    held: &[usize],
) -> ([f32; N], f32) {
    const STEPS: usize = 800;
    let [mut weights, mut mean, mut square] = [*shipped, [0.0; N], [0.0; N]];
    for step in 0..STEPS {
        let rate = 0.05 * (1.0 - step as f32 / STEPS as f32);
        for (at, slope) in loss(trials, &weights).1.into_iter().enumerate() {
            mean[at] += 0.1 * (slope - mean[at]);
            square[at] += 0.02 * (slope * slope - square[at]);
            if !held.contains(&at) {
                weights[at] -= rate * mean[at] / (square[at].sqrt() + 1e-6);
            }
        }
    }
    let [before, after] = [shipped, &weights].map(|weights| loss(trials, weights).0);
    println!("{name} = {weights:.3?}; // The loss goes from {before:.3} to {after:.3}.");
    (weights, before - after)
}

#[test]
#[ignore = "it downloads two models, and takes minutes"]
fn the_weights_are_those_that_fit_best() {
    let space = std::env::var_os("WUG_SPACE").map_or_else(Space::built_in, Space::open).unwrap();
    let mut options = Options::new(Method::Wug);
    options.spelling = false;
    let learner = Learner::new(&space, options).unwrap();
    let mut items = written();
    items.extend(TEXTS.iter().flat_map(|text| drawn(&space, text)));
    let mut found = Vec::new();
    for name in MODELS {
        let reader = learner.clone().with_masked_model(&MaskedModel::open(name).unwrap());
        found.extend(candidates_of(&reader, &items));
    }

    let choosing = found.iter().map(|(item, candidates, sentences)| {
        let mut are_right: Vec<bool> = candidates.iter().map(|one| item.accepts(one)).collect();
        are_right.push(!are_right.contains(&true));
        let weight = if item.is_written { WRITTEN_WEIGHT } else { 1.0 };
        (choices(candidates, *sentences), are_right, weight)
    });
    let (score, score_gain) = fit("SCORE", &Vec::from_iter(choosing), &SCORE, &HELD);

    let trusting = found.iter().filter_map(|(item, candidates, sentences)| {
        let ranked = rank(candidates.clone(), *sentences, &score);
        let signs = learner.signs(&ranked, *sentences)?;
        let is_right = item.accepts(&ranked[0].0);
        let weight = if item.is_written { 1.0 } else { DRAWN_WEIGHT };
        Some((vec![signs, Signs::default()], vec![is_right, !is_right], weight))
    });
    let (_, confidence_gain) = fit("CONFIDENCE", &Vec::from_iter(trusting), &CONFIDENCE, &[]);
    assert!(score_gain < 0.02 && confidence_gain < 0.005, "copy the weights that were printed");
}
