use super::*;
use crate::fit::training::Model;
use crate::fit::training::check::assert_gradient;

const DIMENSIONS: usize = 6;

/// The first three are held out. Each has lookalikes by stem and by ending.
const WORDS: [&str; 12] = [
    "walking", "painter", "unkind", "walked", "walker", "talking", "painted", "pointer", "paint",
    "kind", "unkindly", "zebra",
];

fn values(count: usize, random: &mut Random) -> Vec<f32> {
    (0..count).map(|_| 2.0 * random.unit() - 1.0).collect()
}

fn space(random: &mut Random) -> Space {
    Space::from_vectors(&WORDS, values(WORDS.len() * DIMENSIONS, random), None).unwrap()
}

fn trials(space: &Space, random: &mut Random) -> Trials {
    let held_out = [0, 1, 2]
        .map(|row| HeldOut { row, evidence: values(HELD_OUT_SENTENCES * DIMENSIONS, random) });
    Trials::new(space, &held_out)
}

/// A model in which no weight is zero, so that every path carries a gradient.
fn model<'a>(space: &'a Space, trials: &'a Trials) -> ReadoutModel<'a> {
    let random = &mut Random::new(9);
    let mut model = ReadoutModel::new(space, trials);
    for part in model.weights().parts {
        part.weights.iter_mut().for_each(|weight| *weight += random.unit() - 0.5);
    }
    model.readout.overlap = 0.4;
    model
}

#[test]
fn the_trained_readout_gives_the_evidence_that_the_cores_does() {
    let random = &mut Random::new(1);
    let space = space(random);
    let trials = trials(&space, random);
    let model = model(&space, &trials);

    for trial in &trials.all {
        let mut expected = trial.context.clone();
        model.readout.combine(&model.prior, trial.sentences, &mut expected);
        let rows = &mut (0..WORDS.len() as u32);
        let scratch = &mut vec![0.0; Readout::scratch_len(DIMENSIONS)];
        let word = WORDS[trial.word];
        model.readout.add_spelling(space.view(), word, Some(rows), scratch, &mut expected).unwrap();

        assert!(trials.lookalikes[trial.word].len() >= 2, "{word}");
        let found = model.forward(trial, &trials.lookalikes[trial.word]).evidence;
        let close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(close, "{found:?} is not {expected:?}");
    }
}

#[test]
fn the_gradients_of_the_heads_the_discount_and_the_prior_match_finite_differences() {
    let random = &mut Random::new(2);
    let space = space(random);
    let trials = trials(&space, random);
    let shard = &trials.epoch(random)[0].shards[0];
    assert_gradient(&mut model(&space, &trials), shard, 5e-3);
}

#[test]
fn the_negatives_are_the_held_out_words_and_every_sentence_is_tried() {
    let random = &mut Random::new(3);
    let trials = trials(&space(random), random);
    assert_eq!(trials.choices, [0, 1, 2]);

    let sentences: u64 = trials.all.iter().map(|trial| trial.sentences).sum();
    assert_eq!(sentences, 3 * HELD_OUT_SENTENCES as u64);
}
