//! Each benchmark's scores as lines of text.

use std::collections::BTreeMap;

use crate::eval::{
    ClozeScore, Comparison, Correlation, CrwScore, Effort, KindsScore, LabelScore, Measure,
    NonceScore, RanksApart, RecoveryScore,
};

pub(super) fn coverage(items: usize, skipped: usize) -> String {
    format!("{items} items, {skipped} skipped")
}

fn figure(measure: Measure, value: f64, [low, high]: [f64; 2], deviation: Option<f64>) -> String {
    let name = measure.name();
    let decimals = measure.decimals();
    let deviation = deviation.map(|spread| format!(" ± {spread:.decimals$}")).unwrap_or_default();
    format!("{name} {value:.decimals$}{deviation} (95%: {low:.decimals$} to {high:.decimals$})")
}

fn comparison_line(comparison: &Comparison) -> String {
    let Comparison { method, measure, difference, interval, better, .. } = *comparison;
    let verdict = better.map_or("within noise", |better| if better { "better" } else { "worse" });
    format!("  minus {method}: {}, {verdict}", figure(measure, difference, interval, None))
}

pub(super) fn nonce_lines(score: &NonceScore) -> Vec<String> {
    let NonceScore { median_rank, median_rank_interval, median_rank_deviation, .. } = *score;
    let mut lines = vec![
        figure(Measure::MedianRank, median_rank, median_rank_interval, median_rank_deviation),
        figure(Measure::Mrr, score.mrr, score.mrr_interval, score.mrr_deviation),
    ];
    lines.extend(score.versus.iter().map(comparison_line));
    lines.push(coverage(score.items, score.skipped));
    if score.absent > 0 {
        let total = score.items + score.skipped;
        lines.push(format!(
            "The space lacks {} of the {total} words, and only the rest are scored.",
            score.absent
        ));
    }
    for RanksApart { name, items, median_rank, mrr, .. } in &score.apart {
        lines.push(format!(
            "  {name:25} {items:5} items, median rank {median_rank:.0}, MRR {mrr:.4}"
        ));
    }
    lines
}

pub(super) fn correlation_lines(score: &Correlation) -> Vec<String> {
    let own = figure(Measure::Spearman, score.spearman, score.interval, score.deviation);
    [own].into_iter().chain(score.versus.iter().map(comparison_line)).collect()
}

pub(super) fn crw_lines(score: &CrwScore) -> Vec<String> {
    let CrwScore { items, skipped, contexts, trials, .. } = *score;
    let mut lines = Vec::new();
    for count in &score.counts {
        let labels = [format!("from {:3}:", count.contexts), String::new()];
        let labelled = labels.into_iter().zip(correlation_lines(&count.score));
        lines.extend(labelled.map(|(label, line)| format!("{label:9} {line}")));
    }
    let sampling = format!("{trials} trials, drawn from at most {contexts} contexts of each word");
    lines.push(format!("{}; {sampling}", coverage(items, skipped)));
    if contexts < Effort::FULL.contexts || trials < Effort::FULL.trials {
        lines.push("That is less than the papers' protocol, which --full runs.".into());
    }
    lines
}

pub(super) fn cloze_lines(sets: &BTreeMap<String, ClozeScore>) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, score) in sets {
        let first = share(score.first, score.first_interval);
        let in_five = share(score.in_five, score.in_five_interval);
        lines.push(format!("{name}: {} sentences", score.items));
        lines.push(format!("  the very word  first {first}, in five {in_five}"));
        if let Some(right) = score.right_when_sure {
            lines.push(format!("  sure (0.8)     of {} answers, right {right:.3}", score.sure));
        }
        if let Some(area) = score.confidence_auc {
            lines.push(format!("  confidence     area under the curve {area:.3}"));
        }
    }
    lines
}

pub(super) fn kinds_lines(sets: &BTreeMap<String, KindsScore>) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, score) in sets {
        let KindsScore { items, unanswered, nearest_first, nearest_in_five, echo, .. } = score;
        let first = share(score.first, score.first_interval);
        let in_five = share(score.in_five, score.in_five_interval);

        lines.push(format!("{name}: {items} sentences, {unanswered} unanswered"));
        if score.has_guesses {
            lines.push(format!("  right kind, guesses  first {first}, in five {in_five}"));
            lines.push(format!(
                "  right kind, nearest  first {nearest_first:.3}, in five {nearest_in_five:.3}"
            ));
        } else {
            lines.push(format!("  right kind, nearest  first {first}, in five {in_five}"));
        }
        lines.push(format!("  own word, nearest    in five {echo:.3}"));
        if let Some(area) = score.confidence_auc {
            lines.push(format!("  confidence           area under the curve {area:.3}"));
        }
        let picked = score.pick.iter().flat_map(|pick| label_lines("pick", pick));
        lines.extend(picked.map(|line| format!("  {line}")));
    }
    lines
}

fn share(value: f64, [low, high]: [f64; 2]) -> String {
    format!("{value:.3} (95%: {low:.3} to {high:.3})")
}

pub(super) fn label_lines(title: &str, score: &LabelScore) -> Vec<String> {
    let LabelScore { items, labels, answered, calibration_error, .. } = score;
    let right = score.right_when_answered.map(|right| format!(", right {right:.3}"));
    vec![
        format!("{title}: {items} questions, {labels} labels"),
        format!("  first label right  {}", share(score.first, score.first_interval)),
        format!("  at the threshold   answered {answered:.3}{}", right.unwrap_or_default()),
        format!("  calibration error  {calibration_error:.3}"),
    ]
}

pub(super) fn slots_lines(sets: &BTreeMap<String, LabelScore>) -> Vec<String> {
    let lines = |(name, score)| label_lines(&format!("pick, from example {name}"), score);
    sets.iter().flat_map(lines).collect()
}

pub(super) fn recovery_lines(score: &RecoveryScore) -> Vec<String> {
    let RecoveryScore { items, changed, original, hidden, read, .. } = score;
    let recovery =
        score.recovery.map_or("none, since nothing was lost".into(), |share| format!("{share:.3}"));
    vec![
        format!("match: {items} requests, {changed} with a made-up word"),
        format!("  right as written     {original:.3}"),
        format!("  with made-up words   {hidden:.3}"),
        format!("  after reading        {read:.3}"),
        format!("  recovery             {recovery}"),
    ]
}

pub(super) fn devices_lines(score: &crate::eval::DevicesScore) -> Vec<String> {
    const MISTAKES: usize = 10;
    let mut lines = vec![score.all.to_string()];
    for (title, parts) in [("By category", &score.categories), ("By device", &score.devices)] {
        lines.push(format!("{title}:"));
        lines.extend(parts.iter().map(|(name, actions)| format!("  {name:18} {actions}")));
    }
    if !score.mistakes.is_empty() {
        lines.push("Some wrong and false actions (--json gives all):".into());
    }
    let mistakes = score.mistakes.iter().take(MISTAKES);
    lines.extend(mistakes.map(|it| format!("  {}: {}", it.found.join("+"), it.request)));
    lines
}
