//! Every method's formula against a plain `f64` version, on the built-in space.

use std::collections::HashMap;

use wug::{Cwi, Learned, Learner, Method, Options, Space};
use wug_core::{
    Arithmetic, ExactPass, NoLexicon, OutputRow, Overlay, Random, Sentence, TableKind, Token,
    Tokens, Workspace,
};
use wug_tests::relative_error;

const SENTENCE: &str = "the hairy ___ slept behind the old tree and ate fruit";

type Vector = Vec<f64>;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut [f64], weight: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

#[track_caller]
fn assert_same(found: &[f32], expected: &[f64]) {
    let error =
        relative_error(found, &expected.iter().map(|&value| value as f32).collect::<Vec<_>>());
    assert!(error < 1e-4, "off by {error}");
}

struct Plain {
    space: Space,
}

impl Plain {
    fn new() -> Self {
        Self { space: Space::built_in().unwrap() }
    }

    fn context(&self, sentence: &str) -> Vec<u32> {
        sentence.split(' ').filter_map(|word| self.space.view().find(word)).collect()
    }

    fn row(&self, kind: TableKind, row: u32) -> Vector {
        let table = self.space.view().table(kind).unwrap();
        let mut values = vec![0.0; table.dimensions()];
        table.read(row, &mut values);
        values.into_iter().map(f64::from).collect()
    }

    fn sum(&self, kind: TableKind, weighted: impl IntoIterator<Item = (u32, f64)>) -> Vector {
        let mut sum = vec![0.0; self.space.view().table(kind).unwrap().dimensions()];
        weighted.into_iter().for_each(|(row, weight)| add(&mut sum, weight, &self.row(kind, row)));
        sum
    }

    fn cbow_mean(&self, context: &[u32]) -> Vector {
        self.sum(TableKind::CbowInput, context.iter().map(|&row| (row, 1.0 / context.len() as f64)))
    }

    fn ci_at(&self, mean: &[f64]) -> f64 {
        let words = self.space.view().table(TableKind::CbowOutput).unwrap().rows() as u32;
        let odds: Vector =
            (0..words).map(|row| dot(&self.row(TableKind::CbowOutput, row), mean).exp()).collect();
        let total: f64 = odds.iter().sum();
        1.0 + odds.iter().map(|odds| odds / total * (odds / total).ln()).sum::<f64>()
            / f64::from(words).ln()
    }

    fn ci(&self, context: &[u32]) -> f64 {
        if context.is_empty() { 0.0 } else { self.ci_at(&self.cbow_mean(context)) }
    }

    fn cwi(&self, context: &[u32]) -> Vector {
        let whole = self.ci(context);
        (0..context.len())
            .map(|at| whole - self.ci(&[&context[..at], &context[at + 1..]].concat()))
            .collect()
    }

    fn keep(&self, row: u32) -> f64 {
        let frequency = f64::from(self.space.view().frequency(row));
        (((frequency / 1e-3).sqrt() + 1.0) * 1e-3 / frequency).min(1.0)
    }

    fn learn(&self, options: Options, seed: u64, sentences: &[&str]) -> Learned {
        Learner::new(&self.space, options)
            .unwrap()
            .with_seed(seed)
            .learn("wampimuk", sentences)
            .unwrap()
    }

    /// Takes steps, each a positive row, its negatives and a rate.
    fn steps(
        &self,
        mut vector: Vector,
        steps: impl IntoIterator<Item = (u32, Vec<u32>, f64)>,
    ) -> Vector {
        let mut outputs = HashMap::new();
        for (positive, negatives, rate) in steps {
            let before = vector.clone();
            for row in [positive].into_iter().chain(negatives) {
                let output =
                    outputs.entry(row).or_insert_with(|| self.row(TableKind::SkipGramOutput, row));
                let step = rate
                    * (f64::from(row == positive) - 1.0 / (1.0 + (-dot(&before, output)).exp()));
                add(&mut vector, step, output);
                add(output, step, &before);
            }
        }
        vector
    }
}

#[test]
fn exact_ci_and_cwi_follow_equations_1_and_2() {
    let plain = Plain::new();
    for sentence in [SENTENCE, "___ tree", "___ old tree", "___"] {
        let (context, found) = (
            plain.context(sentence),
            plain.space.informativeness("x", sentence, Cwi::Exact).unwrap(),
        );
        assert!((f64::from(found.ci.unwrap()) - plain.ci(&context)).abs() < 1e-6);
        assert_eq!(found.context.len(), context.len());
        for (word, cwi) in found.context.iter().zip(plain.cwi(&context)) {
            assert!((f64::from(word.cwi.unwrap()) - cwi).abs() < 3e-7, "{word:?} is not {cwi}");
        }
    }
}

#[test]
fn fast_cwi_is_the_derivative_of_ci() {
    let plain = Plain::new();
    let context = plain.context(SENTENCE);
    let (mean, found) =
        (plain.cbow_mean(&context), plain.space.informativeness("x", SENTENCE, Cwi::Fast).unwrap());
    assert!((f64::from(found.ci.unwrap()) - plain.ci(&context)).abs() < 1e-6);
    for (word, &row) in found.context.iter().zip(&context) {
        let mut nudged: Vector = mean.iter().map(|value| value * (1.0 - 1e-6)).collect();
        add(&mut nudged, 1e-6, &plain.row(TableKind::CbowInput, row));
        let expected =
            (plain.ci_at(&nudged) - plain.ci_at(&mean)) / 1e-6 / (context.len() - 1) as f64;
        assert!(
            (f64::from(word.cwi.unwrap()) - expected).abs() < 1e-6,
            "{word:?} is not {expected}"
        );
    }
}

#[test]
fn passes_over_parts_of_the_table_merge_into_the_whole() {
    let plain = Plain::new();
    let view = plain.space.view();
    let mut tokens: Vec<Token> = Tokens::new(view, &NoLexicon, "", SENTENCE).collect();
    let mut scratch =
        [(); 3].map(|()| vec![0.0; ExactPass::scratch_len(view, tokens.len(), Arithmetic::Float)]);
    let [mut idle, mut late, mut early] = scratch
        .each_mut()
        .map(|scratch| ExactPass::new(view, &tokens, Arithmetic::Float, scratch).unwrap());
    early.scan(0..3);
    late.scan(3..late.blocks());
    idle.merge(&late);
    idle.merge(&early);
    idle.finish(&mut Sentence::new(&mut tokens));
    for (token, cwi) in
        tokens.iter().filter(|token| token.is_known()).zip(plain.cwi(&plain.context(SENTENCE)))
    {
        assert!((f64::from(token.cwi()) - cwi).abs() < 3e-7);
    }
}

#[test]
fn sums_weigh_their_words_as_defined() {
    let plain = Plain::new();
    let (view, context) = (plain.space.view(), plain.context(SENTENCE));
    let each =
        |weigh: &dyn Fn(u32) -> f64| context.iter().map(|&row| weigh(row)).collect::<Vector>();
    let mean = |weights: Vector| {
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
    };
    let content = |row| f64::from(!["the", "and"].contains(&view.word(row)));
    let isf = |row| {
        (1.0 + view.meta().sentences as f64 / view.stored_sentence_count(row).unwrap() as f64).ln()
    };
    let cases: [(Method, Vector); 6] = [
        (Method::Sum, each(&|_| 1.0)),
        (Method::SumSelf, each(&|row| f64::from((plain.keep(row) * 2f64.powi(32)).ln() > 22.0))),
        (Method::SumCwi, plain.cwi(&context).iter().map(|&cwi| f64::from(cwi > 0.0)).collect()),
        (Method::Bag, each(&|row| 1e-3 / (1e-3 + f64::from(view.frequency(row))))),
        (Method::Additive, mean(each(&content))),
        (Method::Isf, mean(each(&|row| content(row) * isf(row)))),
    ];
    let mean_vector: Vector = view.centre().iter().map(|&value| value.into()).collect();
    for ((method, weights), center) in cases.iter().flat_map(|case| [(case, false), (case, true)]) {
        let mut expected =
            plain.sum(TableKind::Meaning, context.iter().copied().zip(weights.iter().copied()));
        add(
            &mut expected,
            -f64::from(center || *method == Method::Bag) * weights.iter().sum::<f64>(),
            &mean_vector,
        );
        let mut options = Options::new(*method);
        options.center = center;
        assert_same(&plain.learn(options, 0, &[SENTENCE]).vector, &expected);
    }
}

#[test]
fn a_filter_that_leaves_nothing_keeps_everything() {
    let plain = Plain::new();
    let expected = plain
        .sum(TableKind::Meaning, plain.context("the of the").into_iter().map(|row| (row, 1.0)));
    assert_same(
        &plain.learn(Options::new(Method::SumSelf), 0, &["the ___ of the"]).vector,
        &expected,
    );
}

#[test]
fn the_random_filter_keeps_words_at_word2vecs_rate() {
    let plain = Plain::new();
    let kept = |seed| {
        plain.learn(Options::new(Method::SumRandom), seed, &["the ___ tree"]).sentences[0].context
            [0]
        .weight
    };
    let share = (0..4000).map(kept).sum::<f32>() / 4000.0;
    assert!((f64::from(share) - plain.keep(plain.context("the")[0])).abs() < 0.02, "{share}");
}

/// An overlay that also lists the rows in the order in which they were changed.
#[derive(Default)]
struct Spy {
    rows: HashMap<OutputRow, Vec<f32>>,
    changed: Vec<u32>,
}

impl Overlay for Spy {
    fn get(&self, row: OutputRow) -> Option<&[f32]> {
        self.rows.get(&row).map(Vec::as_slice)
    }

    fn put(&mut self, row: OutputRow, values: &[f32]) {
        let OutputRow::Space(index) = row else { panic!("no word was learned before") };
        self.changed.push(index);
        self.rows.insert(row, values.to_vec());
    }
}

/// Learns with one negative a step, and returns the vector and each step's two rows.
fn spied(plain: &Plain, mut options: Options, sentences: &[&str]) -> (Vec<f32>, Vec<[u32; 2]>) {
    options.negatives = 1;
    let (view, mut spy) = (plain.space.view(), Spy::default());
    let mut tokens: Vec<Vec<Token>> =
        sentences.iter().map(|text| Tokens::new(view, &NoLexicon, "", text).collect()).collect();
    let mut sentences: Vec<_> = tokens.iter_mut().map(|tokens| Sentence::new(tokens)).collect();
    let learner = wug_core::Learner::new(view, &NoLexicon, options).unwrap();
    let (mut scratch, mut vector) =
        (vec![f32::NAN; learner.scratch_len(20)], vec![f32::NAN; view.dimensions()]);
    learner
        .learn(
            &mut sentences,
            &mut Workspace::new(&mut spy, &mut Random::new(5), &mut scratch),
            &mut vector,
        )
        .unwrap();
    (vector, spy.changed.as_chunks().0.to_vec())
}

#[test]
fn n2v_cwi_alpha_steps_at_the_rates_of_equation_3() {
    let plain = Plain::new();
    let (context, mut options) = (plain.context(SENTENCE), Options::new(Method::N2vCwiAlpha));
    options.beta = 100.0;
    let (cwi, (found, steps)) = (plain.cwi(&context), spied(&plain, options, &[SENTENCE]));
    assert_eq!(steps.iter().map(|step| step[0]).collect::<Vec<_>>(), context);
    let start = plain.sum(
        TableKind::Meaning,
        context.iter().zip(&cwi).map(|(&row, &cwi)| (row, f64::from(cwi > 0.0))),
    );
    let rate = |cwi: f64| (((100.0 * cwi).tanh() + 1.0).exp_m1() / 2f64.exp_m1()).max(1e-4);
    assert_same(
        &found,
        &plain.steps(
            start,
            steps.iter().zip(cwi).map(|(step, cwi)| (step[0], vec![step[1]], rate(cwi))),
        ),
    );
}

#[test]
fn n2v_starts_from_a_set_and_steps_within_a_shrinking_window() {
    let (plain, sentences) =
        (Plain::new(), ["old hairy ___ fruit tree fruit bird", "green leaf ___ nest egg"]);
    for method in [Method::N2v, Method::N2vCwiInit] {
        let mut options = Options::new(method);
        (options.window, options.window_decay, options.sample_decay, options.cwi_threshold) =
            (4, 3, 1.0, -1.0);
        let (found, steps) = spied(&plain, options, &sentences);
        let positives = plain.context("old hairy fruit tree fruit bird leaf nest");
        assert_eq!(steps.iter().map(|step| step[0]).collect::<Vec<_>>(), positives);
        let set = plain.context("old hairy fruit tree bird green leaf nest egg");
        let start = plain.sum(TableKind::Meaning, set.into_iter().map(|row| (row, 1.0)));
        let steps = (0..)
            .zip(steps)
            .map(|(taken, step)| (step[0], vec![step[1]], (-f64::from(taken) / 70.0).exp()));
        assert_same(&found, &plain.steps(start, steps));
    }
}

#[test]
fn negatives_follow_the_counts_to_the_three_quarters_and_are_never_the_positive() {
    let plain = Plain::new();
    let (view, mut options) = (plain.space.view(), Options::new(Method::N2vCwiAlpha));
    (options.epochs, options.alpha) = (1000, 1e-4);
    let (_, steps) = spied(&plain, options, &["___ the the the the the"]);
    assert!(steps.iter().all(|step| step[0] == 0 && step[1] != 0));
    let mass = |rows: std::ops::Range<u32>| {
        rows.map(|row| (view.count(row) as f64).powf(0.75)).sum::<f64>()
    };
    let share = steps.iter().filter(|step| step[1] < 1000).count() as f64 / steps.len() as f64;
    let rows = view.table(TableKind::SkipGramOutput).unwrap().rows() as u32;
    assert!((share - mass(1..1000) / mass(1..rows)).abs() < 0.02, "{share}");
}
