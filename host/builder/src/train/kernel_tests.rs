use wug_core::kernel::Isa;

use super::*;

const ROWS: usize = 9;
const DIMENSIONS: usize = 21;
const WORDS: [u32; 9] = [0, 3, 5, 6, 8, 1, 2, 7, 3];
const ENDS: [usize; 3] = [6, 7, 9];
const WINDOW: usize = 3;
const RATE: f32 = 0.3;

fn rows(seed: u64) -> SharedRows {
    let mut random = Random::new(seed);
    SharedRows::new(ROWS, DIMENSIONS, || random.unit() - 0.5).unwrap()
}

type Plain = Vec<Vec<f64>>;

fn plain(rows: SharedRows) -> Plain {
    rows.into_values(DIMENSIONS)
        .chunks(DIMENSIONS)
        .map(|row| row.iter().map(|&x| x.into()).collect())
        .collect()
}

fn add(sum: &mut [f64], weight: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// One position by the textbook's formulas, every change from the values before it.
fn plain_step(
    model: Model,
    inputs: &mut Plain,
    outputs: &mut Plain,
    context: &[usize],
    targets: &[u32],
) {
    let old_inputs = inputs.clone();
    let old_outputs = outputs.clone();
    let groups: Vec<&[usize]> =
        if model == Model::Cbow { vec![context] } else { context.chunks(1).collect() };
    for group in groups {
        let mut hidden = vec![0.0; DIMENSIONS];
        group.iter().for_each(|&row| add(&mut hidden, 1.0 / group.len() as f64, &old_inputs[row]));
        for (place, &target) in
            targets.iter().enumerate().filter(|&(place, &row)| place == 0 || row != targets[0])
        {
            let output = &old_outputs[target as usize];
            let logit: f64 = hidden.iter().zip(output).map(|(a, b)| a * b).sum();
            let step = f64::from(RATE) * (f64::from(place == 0) - 1.0 / (1.0 + (-logit).exp()));
            add(&mut outputs[target as usize], step, &hidden);
            group.iter().for_each(|&row| add(&mut inputs[row], step, output));
        }
    }
}

#[test]
fn training_matches_plain_f64_steps() {
    let negatives = &Sampler::new([1.0; ROWS].into_iter());
    for (model, negative_count) in [(Model::SkipGram, 5), (Model::SkipGram, 2), (Model::Cbow, 5)] {
        let mut inputs = plain(rows(1));
        let mut outputs = plain(rows(2));
        let random = &mut Random::new(3);
        let drawn: Vec<u32> =
            (0..(WORDS.len() + 2) * negative_count).map(|_| negatives.draw(random)).collect();
        for (at, drawn) in drawn.chunks(negative_count).enumerate().take(WORDS.len()) {
            let reach = 1 + random.below(WINDOW as u32) as usize;
            let sentence = |at: usize| ENDS.iter().position(|&end| at < end);
            let near = |&other: &usize| {
                other != at && other.abs_diff(at) <= reach && sentence(other) == sentence(at)
            };
            let context: Vec<usize> =
                (0..WORDS.len()).filter(near).map(|other| WORDS[other] as usize).collect();
            if !context.is_empty() {
                plain_step(
                    model,
                    &mut inputs,
                    &mut outputs,
                    &context,
                    &[&[WORDS[at]], drawn].concat(),
                );
            }
        }
        let expected = [inputs, outputs].concat().concat();
        for isa in Isa::available() {
            let network = Network {
                model,
                inputs: rows(1),
                outputs: rows(2),
                negatives,
                negative_count,
                window: WINDOW,
            };
            isa.run(Train {
                network: &network,
                words: &WORDS,
                ends: &ENDS,
                rate: RATE,
                random: &mut Random::new(3),
            });
            let found = [plain(network.inputs), plain(network.outputs)].concat().concat();
            let worst = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(worst < 1e-4, "{model:?} on {isa:?} is off by {worst}");
        }
    }
}
