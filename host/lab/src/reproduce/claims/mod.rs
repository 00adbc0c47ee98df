//! Puts each claim of the papers to paired tests.

mod list;

use rayon::prelude::*;
use wug_runtime::Method;

use super::document::{Cell, Row, Section, Verdict, digits, heading, paragraph, table};
use super::entrants::Variant;
use super::published::HONEYWELL;
use super::results::Results;
use super::task::Task;
use super::{Paper, Plan};
use crate::eval::scores::contrast;

/// The most tests that a claim's evidence spells out.
const SHOWN: usize = 3;

/// What a paper says, and the tests that must all agree for it to hold.
struct Claim {
    text: &'static str,
    tests: Vec<Test>,
}

#[derive(Clone, Copy)]
enum Test {
    /// The first method is better than the second.
    Beats(Method, Method, Task),
    /// The two cannot be told apart.
    Level(Method, Method, Task),
    /// The method is worse when the task is incremental.
    Suffers(Method, Task),
    /// The method is neither better nor worse when the task is incremental.
    Unmoved(Method, Task),
    /// The first method loses less than the second when the task is incremental.
    SuffersLess(Method, Method, Task),
    /// Each filter ranks the paper's example better than the one before.
    Honeywell,
    /// The CWI filter treats that example's words as the paper says.
    HoneywellWords,
}

/// A test's verdict, and the figures behind it.
type Finding = (Verdict, String);

impl Test {
    /// `None` if a method or a benchmark that it needs was not run.
    fn apply(self, results: &Results, variant: Variant) -> Option<Finding> {
        let (name, task, terms) = match self {
            Self::Honeywell => return honeywell(results, variant),
            Self::HoneywellWords => return honeywell_words(results),
            Self::Beats(a, b, task) | Self::Level(a, b, task) => {
                (format!("{a} − {b}"), task, vec![(1.0, a, task), (-1.0, b, task)])
            }
            Self::Suffers(a, task) | Self::Unmoved(a, task) => {
                let terms = vec![(1.0, a, task), (-1.0, a, task.in_turn()?)];
                (format!("{a}, one-shot − incremental"), task, terms)
            }
            Self::SuffersLess(a, b, task) => {
                let in_turn = task.in_turn()?;
                let terms =
                    vec![(1.0, a, in_turn), (-1.0, a, task), (-1.0, b, in_turn), (1.0, b, task)];
                (format!("change in {a} − change in {b}"), task, terms)
            }
        };
        let scores =
            |(sign, method, task)| Some((sign, results.of(method, variant)?.scores.get(&task)?));
        let measure = task.measure();
        let parts = terms.into_iter().map(scores).collect::<Option<Vec<_>>>()?;
        let difference = contrast(measure, &parts)?;
        let level = matches!(self, Self::Level(..) | Self::Unmoved(..));
        let verdict = match (level, measure.is_gain(difference.interval)) {
            (true, None) | (false, Some(true)) => Verdict::Held,
            (false, None) => Verdict::WithinNoise,
            _ => Verdict::Failed,
        };
        let [low, high] = difference.interval;
        let [value, low, high] =
            [difference.value, low, high].map(|value| digits(value, measure.decimals().min(3)));
        Some((verdict, format!("{name}, {task}: {value} ({low} to {high})")))
    }
}

fn honeywell(results: &Results, variant: Variant) -> Option<Finding> {
    let example = results.example.as_ref().filter(|example| example.is_the_papers())?;
    let ranks = HONEYWELL.iter().map(|&(method, _)| example.rank(results, method, variant));
    let ranks: Vec<f64> = ranks.collect::<Option<_>>()?;
    let verdict = if ranks.is_sorted_by(|a, b| a > b) { Verdict::Held } else { Verdict::Failed };
    let ranks: Vec<String> = ranks.into_iter().map(|rank| digits(rank, 0)).collect();
    Some((verdict, format!("One sentence, so no interval. Ranks: {}", ranks.join("; "))))
}

fn honeywell_words(results: &Results) -> Option<Finding> {
    let kept =
        results.example.as_ref().filter(|example| example.is_the_papers())?.informative_words()?;
    let function_words = ["is", "an", "that", "a", "of", "and", "for", "from", "to"];
    let wrongly_kept = function_words.into_iter().filter(|word| kept.contains(word));
    let wrongly_dropped =
        ["international", "company"].into_iter().filter(|word| !kept.contains(word));
    let faults = wrongly_kept.map(|word| format!("keeps “{word}”"));
    let faults: Vec<_> =
        faults.chain(wrongly_dropped.map(|word| format!("drops “{word}”"))).collect();
    Some(match faults.is_empty() {
        true => (Verdict::Held, "One sentence, so no interval".into()),
        false => (Verdict::Failed, format!("It {}", faults.join(", "))),
    })
}

/// One failure sinks a claim. It holds only if every test was run and held.
fn verdict(findings: &[Option<Finding>]) -> Verdict {
    let verdicts =
        findings.iter().map(|found| found.as_ref().map_or(Verdict::NotRun, |found| found.0));
    let any = |wanted: &Verdict| verdicts.clone().any(|verdict| verdict == *wanted);
    [Verdict::Failed, Verdict::NotRun, Verdict::WithinNoise]
        .into_iter()
        .find(any)
        .unwrap_or(Verdict::Held)
}

/// Every finding of a short claim. Of a long one, a tally and the first that did not hold.
fn evidence(findings: &[Option<Finding>]) -> Cell {
    let run = || findings.iter().flatten();
    let with = |wanted: Verdict| run().filter(move |(verdict, _)| *verdict == wanted);
    if run().count() == 0 {
        return Cell::Empty;
    }
    if findings.len() <= SHOWN && run().count() == findings.len() {
        return Cell::Text(run().map(|(_, text)| format!("{text}.")).collect::<Vec<_>>().join(" "));
    }
    let tally = |verdict| match with(verdict).count() {
        0 => None,
        count => Some(format!("{count} {}", <&str>::from(verdict))),
    };
    let verdicts = [Verdict::Held, Verdict::WithinNoise, Verdict::Failed];
    let tallies: Vec<String> = verdicts.into_iter().filter_map(tally).collect();
    let doubt = with(Verdict::Failed).chain(with(Verdict::WithinNoise)).next();
    let doubt = doubt.map(|(_, text)| format!(" For one, {text}.")).unwrap_or_default();
    Cell::Text(format!("Of {} comparisons, {}.{doubt}", findings.len(), tallies.join(", ")))
}

pub(super) fn section(plan: &Plan, results: &Results) -> Section {
    let mut variants = vec![(Variant::Plain, "here"), (Variant::Tuned, "tuned")];
    variants.extend(plan.only.is_none().then_some((Variant::Centred, "centred")));
    let row = |claim: &Claim| {
        let findings = |&(variant, _): &(Variant, _)| -> Vec<_> {
            claim.tests.iter().map(|test| test.apply(results, variant)).collect()
        };
        let findings: Vec<_> = variants.iter().map(findings).collect();
        let verdicts = findings.iter().map(|findings| Cell::Verdict(verdict(findings)));
        Row::ours(claim.text, verdicts.chain([evidence(&findings[0])]))
    };
    let mut blocks = vec![paragraph(
        "Each claim is put to paired comparisons, by median rank on definitions and by correlation \
         elsewhere. It held if every 95% interval lies on the paper's side of zero, failed if any \
         lies on the other side, and is otherwise within noise. A claim of no difference held if \
         the intervals include zero. Intervals are not widened for the number of comparisons.",
    )];
    for (paper, title, id, claims) in [
        (Paper::Kabbach, "Claims of Kabbach et al.", "kabbach-claims", list::kabbach()),
        (Paper::Liu, "Claims of Liu et al.", "liu-claims", list::liu()),
    ] {
        if plan.covers(paper) {
            let columns = ["claim"].into_iter().chain(variants.iter().map(|&(_, name)| name));
            let rows: Vec<Row> = claims.par_iter().map(row).collect();
            blocks.extend([heading(title), table(id, columns.chain(["evidence here"]), rows)]);
        }
    }
    Section { id: "claims", title: "The papers' claims", blocks }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Failed, Held, NotRun, WithinNoise};
    use super::*;

    #[test]
    fn a_claim_holds_only_if_every_test_was_run_and_held() {
        let of = |verdicts: [Option<Verdict>; 2]| {
            verdict(&verdicts.map(|verdict| Some((verdict?, String::new()))))
        };
        assert_eq!(of([Some(Held), Some(Held)]), Held);
        assert_eq!(of([Some(Held), Some(WithinNoise)]), WithinNoise);
        assert_eq!(of([Some(Held), None]), NotRun);
        assert_eq!(of([None, Some(Failed)]), Failed);
    }
}
