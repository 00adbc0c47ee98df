//! Fits the weights of `match` on some devices, in some spaces, and writes them as the core's source.
//! It prints what each space scores on devices that are left out of the fit, a few at a time.
//!
//! `scripts/fit-requests` runs it.

use bytemuck::Zeroable;
use wug_core::kernel::{add_scaled, dot, softmax};
use wug_core::{Features, Finding, Weights};
use wug_lab::eval::{Device, DevicesScore};
use wug_runtime::{Learner, Lexicon, Method, Options, Space};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Pulls each weight towards zero.
const RIDGE: f32 = 3.0;

/// The same among labels, for all but the score. Devices' labels are mostly pairs of opposites, and
/// weights that trust that too far do worse on other labels.
const RANKING_RIDGE: f32 = 80.0;

/// Scales those weights up again. The second set also allows for a wrong label, so without this that
/// doubt would count twice.
const SHARPNESS: f32 = 1.8;

/// What a mistake costs in any space but the first, which may answer less but must be as safe.
const SMALL_SPACE_COST: f32 = 1.4;

/// The groups of devices that are left out in turn.
const FOLDS: usize = 6;

/// The labels that were weighed for one clause, and the one that is right.
#[derive(Clone)]
struct Choice {
    fold: usize,
    options: Vec<Features>,
    right: Option<usize>,
    weight: f32,
    cost: f32,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [output, folder, spaces @ ..] = &arguments[..] else {
        return Err("give the file to write, the devices' folder, and some spaces".into());
    };
    let devices = Device::open_all(folder.as_ref())?;
    let learner = |path| Ok(Learner::new(&Space::open(path)?, Options::new(Method::Wug))?);
    let learners = spaces.iter().map(learner).collect::<Result<Vec<_>>>()?;
    let mut choices = Vec::new();
    for (place, learner) in learners.iter().enumerate() {
        let cost = if place == 0 { 1.0 } else { SMALL_SPACE_COST };
        for (device, fold) in devices.iter().zip((0..FOLDS).cycle()) {
            for (variant, weight) in variants(device) {
                let blank = Choice { fold, options: Vec::new(), right: None, weight, cost };
                choices.extend(weigh(learner, &variant, &blank)?);
            }
        }
    }

    let without = |fold| fit(choices.iter().filter(|choice| choice.fold != fold));
    let folds: Vec<Weights> = (0..FOLDS).map(without).collect();
    for (space, learner) in spaces.iter().zip(&learners) {
        let mut score = DevicesScore::default();
        for (device, &weights) in devices.iter().zip(folds.iter().cycle()) {
            score.add(learner, device, &device.labels(learner)?.with_weights(weights))?;
        }
        println!("{space}: {}", score.all);
    }

    let Weights { which, whether } = fit(choices.iter());
    let source = format!(
        "//! Written by `scripts/fit-requests`.

        #[allow(clippy::approx_constant, reason = \"any likeness is by chance\")]
        impl super::Weights {{
            /// Those that wug comes with.
            pub const FITTED: &Self = &Self {{ which: {which:.2?}, whether: {whether:.2?} }};
        }}"
    );
    Ok(std::fs::write(output, source)?)
}

/// A device as it is, with two examples of each label, and with each half of its labels, whose
/// requests must then do nothing: a user's device may lack an action's opposite. Each has a weight.
fn variants(device: &Device) -> Vec<(Device, f32)> {
    let groups = || device.actions.rows.chunk_by(|one, next| one.label == next.label);
    let mut few = device.clone();
    few.actions.rows = groups().flat_map(|group| group.iter().take(2)).cloned().collect();
    few.trials = few.trials.into_iter().step_by(3).collect();
    let mut variants = vec![(device.clone(), 1.0), (few, 0.5)];

    for first in 0..2 {
        let mut half = device.clone();
        half.actions.rows = groups().skip(first).step_by(2).flatten().cloned().collect();
        let is_gone = |label: &String| half.actions.rows.iter().all(|row| row.label != *label);
        half.trials = half.trials.into_iter().step_by(2).collect();
        half.trials.retain(|trial| matches!(&trial.expected[..], [label] if is_gone(label)));
        half.trials.iter_mut().for_each(|trial| trial.expected.clear());
        variants.push((half, 0.3));
    }
    variants
}

/// Fills in `blank` for each clause of a device's requests, where it is clear which label is right.
fn weigh(learner: &Learner, device: &Device, blank: &Choice) -> Result<Vec<Choice>> {
    let labels = device.labels(learner)?;
    let lexicon = Lexicon::new(learner.space());
    let mut choices = Vec::new();
    for trial in &device.trials {
        let mut own = Vec::new();
        labels.find(&lexicon, &trial.request, &mut |finding| {
            let Finding::Weighed { labels: numbers, features } = finding else { return };
            let mut names = numbers.iter().map(|&number| &labels.names()[usize::from(number)]);
            let right = names.position(|name| Some(name) == trial.expected.get(own.len()));
            own.push(Choice { options: features.into(), right, ..*blank });
        })?;
        if [0, own.len()].contains(&trial.expected.len()) {
            choices.extend(own);
        }
    }
    Ok(choices)
}

fn fit<'c>(choices: impl Iterator<Item = &'c Choice> + Clone) -> Weights {
    let ranked: Vec<_> = choices.clone().filter(|choice| choice.right.is_some()).cloned().collect();
    let which = conditional_logit(&ranked, RANKING_RIDGE).map(|weight| SHARPNESS * weight);

    let against_none = |choice: &Choice| {
        let shares = shares(choice, &which);
        let best = (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b]))?;
        let features = Features { share: shares[best], ..choice.options[best] };
        let is_right = choice.right == Some(best);
        let weight = choice.weight * if is_right { 1.0 } else { choice.cost };
        let options = vec![Features::zeroed(), features];
        let right = Some(is_right.into());
        (features.ruled_out == 0.0).then_some(Choice { options, right, weight, ..*choice })
    };
    let judged: Vec<_> = choices.filter_map(against_none).collect();
    Weights { which, whether: conditional_logit(&judged, RIDGE) }
}

/// The weights of the first `N` features under which the right options are likeliest, by Rprop
/// (Riedmiller and Braun 1993): each step grows until its gradient turns.
fn conditional_logit<const N: usize>(choices: &[Choice], ridge: f32) -> [f32; N] {
    let mut weights = [0.0f32; N];
    let mut steps = [0.1f32; N];
    for _ in 0..300 {
        let mut gradient = weights.map(|weight| -ridge * weight);
        gradient[0] = -RIDGE * weights[0];
        for choice in choices {
            for (place, share) in shares(choice, &weights).into_iter().enumerate() {
                let miss = f32::from(choice.right == Some(place)) - share;
                add_scaled(&mut gradient, choice.weight * miss, choice.options[place].values());
            }
        }
        for at in (0..N).filter(|&at| gradient[at] != 0.0) {
            steps[at] *= if gradient[at] * steps[at] < 0.0 { -0.5 } else { 1.2 };
            weights[at] += steps[at];
        }
    }
    weights
}

fn shares(choice: &Choice, weights: &[f32]) -> Vec<f32> {
    let mut shares: Vec<_> = choice.options.iter().map(|one| dot(one.values(), weights)).collect();
    softmax(&mut shares);
    shares
}
