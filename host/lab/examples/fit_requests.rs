//! Fits the weights of `match` on some devices, in some spaces, and writes them as the core's source.
//! It prints what each space scores on devices that are left out of the fit, one at a time.
//!
//! `scripts/fit-requests` runs it.

use bytemuck::Zeroable;
use wug_core::{Features, Finding, Weights};
use wug_lab::eval::{Device, DevicesScore};
use wug_runtime::{Learner, Lexicon, Method, Options, Space};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Pulls each weight towards zero.
const RIDGE: f64 = 3.0;

/// The same among labels, for all but the score. Devices' labels are mostly pairs of opposites, and
/// weights that trust that too far do worse on other labels.
const RANKING_RIDGE: f64 = 80.0;

/// Scales those weights up again. The second set also allows for a wrong label, so without this that
/// doubt would count twice.
const SHARPNESS: f64 = 1.8;

/// The weight of a request whose label was taken away, so that it must do nothing. Every device has
/// each action's opposite, and a user's may not.
const WITHOUT_ITS_LABEL: f64 = 0.3;

/// The weight of a request to a device that has only two examples of each label.
const WITH_FEW_EXAMPLES: f64 = 0.5;

/// One clause, and the labels that were weighed for it.
struct Clause {
    device: usize,
    candidates: Vec<Features>,
    right: Option<usize>,
    weight: f64,
}

/// Some options' features, and the one that is right.
struct Choice {
    options: Vec<Vec<f64>>,
    right: usize,
    weight: f64,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [output, folder, spaces @ ..] = &arguments[..] else {
        return Err("give the file to write, the devices' folder, and some spaces".into());
    };
    let devices = Device::open_all(folder.as_ref())?;
    let mut learners = Vec::new();
    let mut clauses = Vec::new();
    for path in spaces {
        let space = Space::open(path)?;
        let learner = Learner::new(&space, Options::new(Method::default_for(space.view())))?;
        for (number, device) in devices.iter().enumerate() {
            for (variant, weight) in variants(device) {
                clauses.extend(weigh(&learner, &variant, number, weight)?);
            }
        }
        learners.push(learner);
    }

    let mut scores = vec![DevicesScore::default(); learners.len()];
    for (number, device) in devices.iter().enumerate() {
        let weights = fit(clauses.iter().filter(|clause| clause.device != number));
        for (learner, score) in learners.iter().zip(&mut scores) {
            score.add(learner, device, &device.labels(learner)?.with_weights(weights))?;
        }
    }
    spaces.iter().zip(scores).for_each(|(space, score)| println!("{space}: {}", score.all));

    let source = format!(
        "//! Written by `scripts/fit-requests`.\n\nuse super::{{Features, Weights}};\n\n\
         #[allow(clippy::approx_constant, reason = \"any likeness is by chance\")]\n\
         pub(super) const FITTED: Weights = {:#.2?};\n",
        fit(clauses.iter())
    );
    Ok(std::fs::write(output, source)?)
}

/// A device as it is, with few examples, and with each half of its labels, each with its weight.
fn variants(device: &Device) -> Vec<(Device, f64)> {
    let rows = &device.actions.rows;
    let mut few = device.clone();
    few.actions.rows.retain(|row| {
        rows.iter().filter(|other| other.label == row.label && other.line < row.line).count() < 2
    });
    few.trials = few.trials.into_iter().step_by(3).collect();
    let mut variants = vec![(device.clone(), 1.0), (few, WITH_FEW_EXAMPLES)];

    let mut names: Vec<&String> = rows.iter().map(|row| &row.label).collect();
    names.dedup();
    for first in 0..2 {
        let is_gone =
            |label: &String| names.iter().skip(first).step_by(2).any(|&name| name == label);
        let mut half = device.clone();
        half.actions.rows.retain(|row| !is_gone(&row.label));
        half.trials = half.trials.into_iter().step_by(2).collect();
        half.trials.retain(|trial| matches!(&trial.expected[..], [label] if is_gone(label)));
        half.trials.iter_mut().for_each(|trial| trial.expected.clear());
        variants.push((half, WITHOUT_ITS_LABEL));
    }
    variants
}

/// The clauses of a device's requests, where it is clear which label each should have.
fn weigh(learner: &Learner, device: &Device, number: usize, weight: f64) -> Result<Vec<Clause>> {
    let labels = device.labels(learner)?;
    let lexicon = Lexicon::new(learner.space());
    let mut clauses = Vec::new();
    for trial in &device.trials {
        let mut weighed = Vec::new();
        labels.find(&lexicon, &trial.request, &mut |finding| {
            if let Finding::Weighed { labels, features } = finding {
                weighed
                    .push(labels.iter().copied().zip(features.iter().copied()).collect::<Vec<_>>());
            }
        })?;
        if !trial.expected.is_empty() && trial.expected.len() != weighed.len() {
            continue;
        }
        for (place, candidates) in weighed.into_iter().enumerate() {
            let is_right =
                |label: u16| trial.expected.get(place) == Some(&labels.names()[usize::from(label)]);
            let right = candidates.iter().position(|&(label, _)| is_right(label));
            let candidates = candidates.into_iter().map(|(_, features)| features).collect();
            clauses.push(Clause { device: number, candidates, right, weight });
        }
    }
    Ok(clauses)
}

fn fit<'c>(clauses: impl Iterator<Item = &'c Clause> + Clone) -> Weights {
    let wide = |values: &[f32]| values.iter().map(|&value| f64::from(value)).collect::<Vec<_>>();
    let ranking = |clause: &Clause| -> Vec<_> {
        clause
            .candidates
            .iter()
            .map(|features| wide(&features.values()[..Features::RANKING]))
            .collect()
    };
    let which = |clause: &Clause| {
        Some(Choice { options: ranking(clause), right: clause.right?, weight: clause.weight })
    };
    let which =
        conditional_logit(&clauses.clone().filter_map(which).collect::<Vec<_>>(), RANKING_RIDGE);
    let which: Vec<f64> = which.iter().map(|weight| SHARPNESS * weight).collect();

    let whether = |clause: &Clause| {
        let shares = probabilities(&ranking(clause), &which);
        let best = (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b]))?;
        let features = Features { share: shares[best] as f32, ..clause.candidates[best] };
        let options = vec![wide(Features::zeroed().values()), wide(features.values())];
        let right = usize::from(clause.right == Some(best));
        (features.ruled_out == 0.0).then_some(Choice { options, right, weight: clause.weight })
    };
    let whether = conditional_logit(&clauses.filter_map(whether).collect::<Vec<_>>(), RIDGE);
    let [which, whether] = [which, whether].map(|fitted| {
        let mut features = [Features::zeroed()];
        let values: &mut [f32] = bytemuck::cast_slice_mut(&mut features);
        values.iter_mut().zip(fitted).for_each(|(value, fitted)| *value = fitted as f32);
        features[0]
    });
    Weights { which, whether }
}

/// The weights under which the right options are likeliest, by Newton's method.
fn conditional_logit(choices: &[Choice], ridge: f64) -> Vec<f64> {
    let length = choices.first().map_or(0, |choice| choice.options[0].len());
    let ridge = |feature| if feature == 0 { RIDGE } else { ridge };
    let mut weights = vec![0.0; length];
    for _ in 0..7 {
        let mut gradient: Vec<f64> = (0..length).map(|i| -ridge(i) * weights[i]).collect();
        let mut curvature = vec![vec![0.0; length]; length];
        for Choice { options, right, weight } in choices {
            let shares = probabilities(options, &weights);
            let mut mean = vec![0.0; length];
            options
                .iter()
                .zip(&shares)
                .for_each(|(option, &share)| add_scaled(&mut mean, share, option));
            add_scaled(&mut gradient, *weight, &options[*right]);
            add_scaled(&mut gradient, -weight, &mean);
            for (mut option, share) in options.iter().cloned().zip(shares) {
                add_scaled(&mut option, -1.0, &mean);
                for (row, value) in curvature.iter_mut().zip(&option) {
                    add_scaled(row, weight * share * value, &option);
                }
            }
        }

        // Gauss and Seidel's iteration solves for the step.
        let mut step = vec![0.0; length];
        for i in (0..length).cycle().take(1000 * length) {
            let miss = gradient[i] - dot(&curvature[i], &step) - ridge(i) * step[i];
            step[i] += miss / (curvature[i][i] + ridge(i));
        }
        add_scaled(&mut weights, 1.0, &step);
    }
    weights
}

fn probabilities(options: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    let odds: Vec<f64> = options.iter().map(|option| dot(option, weights).exp()).collect();
    odds.iter().map(|own| own / odds.iter().sum::<f64>()).collect()
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], weight: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
