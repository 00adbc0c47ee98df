//! Puts each claim of the papers to paired tests.

use itertools::{Itertools, chain, iproduct};
use rayon::prelude::*;
use wug_runtime::Method::{self, *};

use super::document::{Block, Cell, NOT_RUN, Row, Verdict, digits, heading, paragraph, table};
use super::task::Task::{self, *};
use super::task::{CHIMERAS, INCREMENTAL, ONE_SHOT};
use super::{Paper, entrants::Variant, example::Example, results::Results};
use crate::eval::{crw::COUNTS, scores::contrast};
use Test::*;

const HELD: Verdict = Verdict("held");
const FAILED: Verdict = Verdict("failed");
const WITHIN_NOISE: Verdict = Verdict("within noise");

/// The most tests that a claim's evidence spells out.
const SHOWN: usize = 3;

#[derive(Clone, Copy)]
enum Test {
    /// This method is better than the others.
    Beats(Method),
    /// It cannot be told apart from them.
    Level(Method),
    /// It loses less than they do when the task is incremental.
    SuffersLess(Method),
    /// They are worse when the task is incremental.
    Suffer,
    /// They are neither better nor worse then.
    Unmoved,
    /// Each filter ranks the paper's example better than the one before.
    Honeywell,
    /// The CWI filter treats that example's words as the paper says.
    HoneywellWords,
}

/// What a paper says, and the tests that must all agree for it to hold.
struct Claim {
    text: &'static str,
    tests: Vec<(Test, Method, Task)>,
}

fn claim(text: &'static str) -> Claim {
    Claim { text, tests: Vec::new() }
}

impl Claim {
    /// Adds `test` for each of the methods on each of the tasks.
    fn test(mut self, test: Test, methods: &[Method], tasks: &[Task]) -> Self {
        self.tests.extend(iproduct!(tasks, methods).map(|(&task, &method)| (test, method, task)));
        self
    }

    /// Each of `methods` beats the one before it.
    fn in_order(self, methods: &[Method], task: Task) -> Self {
        methods.windows(2).fold(self, |claim, two| claim.test(Beats(two[1]), &two[..1], &[task]))
    }
}

fn of_kabbach() -> Vec<Claim> {
    let sums = [Sum, SumRandom, SumSelf, SumCwi];
    let unguided = [N2v, N2vCwiInit];
    let the_rest = [Sum, SumRandom, SumSelf, N2v, N2vCwiInit];
    vec![
        claim("One-shot, sums improve from no filter to random, self and CWI (§5.1).")
            .in_order(&sums, Definitions),
        claim("Incrementally, they keep that order (§5.1).").in_order(&sums, DefinitionsInTurn),
        claim("The Honeywell sentence shows that order (§5.1).")
            .test(Honeywell, &[Sum], &[Definitions]),
        claim("In it, CWI drops every function word but keeps “international” and “company” (§5.1).")
            .test(HoneywellWords, &[SumCwi], &[Definitions]),
        claim("sum-cwi is the best sum on chimeras of 4 and 6 sentences (§5.1).")
            .test(Beats(SumCwi), &sums[..3], &CHIMERAS[1..]),
        claim("One-shot, n2v-cwi-init beats n2v and sum-cwi on definitions (§5.2).")
            .test(Beats(N2vCwiInit), &[N2v, SumCwi], &[Definitions]),
        claim("One-shot, n2v-cwi-alpha beats sum-cwi on definitions (§5.2).")
            .test(Beats(N2vCwiAlpha), &[SumCwi], &[Definitions]),
        claim("It also does on chimeras of 2 and 4 sentences (§5.2).")
            .test(Beats(N2vCwiAlpha), &[SumCwi], &CHIMERAS[..2]),
        claim("It beats à la carte, the best before it, on chimeras of 4 sentences (§5.2).")
            .test(Beats(N2vCwiAlpha), &[ALaCarte], &[Chimera(4)]),
        claim("Sum effect: sums rank definitions worse incrementally (§5.3).")
            .test(Suffer, &sums, &[Definitions]),
        claim("The sum effect does not touch chimeras (§5.3).").test(Unmoved, &sums, &CHIMERAS),
        claim("The CWI filter suffers the sum effect least (§5.3).")
            .test(SuffersLess(SumCwi), &sums[..3], &[Definitions]),
        claim("Snowball effect: n2v and n2v-cwi-init get worse incrementally, on both benchmarks (§5.3).")
            .test(Suffer, &unguided, &ONE_SHOT),
        claim("A learning rate set by CWI lessens the snowball effect (§5.3).")
            .test(SuffersLess(N2vCwiAlpha), &unguided, &ONE_SHOT),
        claim("Incrementally, sum-cwi and n2v-cwi-alpha are the best on definitions (§5.3).")
            .test(Beats(SumCwi), &the_rest, &[DefinitionsInTurn])
            .test(Beats(N2vCwiAlpha), &the_rest, &[DefinitionsInTurn]),
        claim("There, the two are comparable (§5.3).")
            .test(Level(N2vCwiAlpha), &[SumCwi], &[DefinitionsInTurn]),
        claim("On chimeras, incremental n2v-cwi-alpha stays below its one-shot score and below sum-cwi (§5.3).")
            .test(Suffer, &[N2vCwiAlpha], &CHIMERAS)
            .test(Beats(SumCwi), &[N2vCwiAlpha], &INCREMENTAL[1..]),
    ]
}

fn of_liu() -> Vec<Claim> {
    let first_order = [Word2vec, Additive, Isf, N2v, ALaCarte];
    let all_but_the_mix = [&first_order[..], &[Context2vec, Substitutes]].concat();
    vec![
        claim("Weighting by ISF improves on additive for definitions (§2.1, Table 1).").test(
            Beats(Isf),
            &[Additive],
            &[Definitions],
        ),
        claim("À la carte is the best on definitions (§4).")
            .test(Beats(ALaCarte), &first_order[..4], &[Definitions])
            .test(Beats(ALaCarte), &[Context2vec, Substitutes, SubstitutesIsf], &[Definitions]),
        claim("isf is the strongest first-order method on chimeras (§5).").test(
            Beats(Isf),
            &[Word2vec, Additive, N2v, ALaCarte],
            &CHIMERAS,
        ),
        claim("Substitutes beat the first-order methods on chimeras of 6 sentences (§5).").test(
            Beats(Substitutes),
            &first_order,
            &[Chimera(6)],
        ),
        claim("Substitutes with isf are the best on chimeras of 2 and 6 sentences (§5).").test(
            Beats(SubstitutesIsf),
            &all_but_the_mix,
            &[Chimera(2), Chimera(6)],
        ),
        claim("On CRW, substitutes beat additive, isf and à la carte at every count (§6).").test(
            Beats(Substitutes),
            &[Additive, Isf, ALaCarte],
            &COUNTS.map(Crw),
        ),
        claim("On CRW, substitutes beat context2vec's own vector at every count (§6).").test(
            Beats(Substitutes),
            &[Context2vec],
            &COUNTS.map(Crw),
        ),
        claim("The space's vectors agree with MEN better than context2vec's do (§6).").test(
            Beats(Substitutes),
            &[Context2vec],
            &[Men],
        ),
    ]
}

/// A test's verdict, and the figures behind it.
type Finding = (Verdict, String);

/// `None` if a method or a benchmark that the test needs was not run.
fn apply(results: &Results, variant: Variant, test: (Test, Method, Task)) -> Option<Finding> {
    let (test, other, task) = test;
    let example = results.example.as_ref().filter(|example| example.is_the_papers());
    let of = |method, task| results.of(method, variant)?.scores.get(&task);
    let loss = |method, sign: f64| {
        Some(vec![(sign, of(method, task)?), (-sign, of(method, task.in_turn()?)?)])
    };
    let (name, terms) = match test {
        Honeywell => return honeywell(example?.ranks(results, variant)),
        HoneywellWords => return honeywell_words(example?),
        Beats(own) | Level(own) => {
            (format!("{own} − {other}"), vec![(1.0, of(own, task)?), (-1.0, of(other, task)?)])
        }
        Suffer | Unmoved => (format!("{other}, one-shot − incremental"), loss(other, 1.0)?),
        SuffersLess(own) => {
            let terms = [loss(own, -1.0)?, loss(other, 1.0)?].concat();
            (format!("change in {own} − change in {other}"), terms)
        }
    };
    let measure = task.measures()[0];
    let difference = contrast(measure, &terms)?;
    let verdict = match (matches!(test, Level(_) | Unmoved), measure.is_gain(difference.interval)) {
        (true, None) | (false, Some(true)) => HELD,
        (false, None) => WITHIN_NOISE,
        _ => FAILED,
    };
    let shown = |value| digits(value, measure.decimals().min(3));
    let [low, high] = difference.interval.map(shown);
    Some((verdict, format!("{name}, {task}: {} ({low} to {high})", shown(difference.value))))
}

fn honeywell(ranks: [Option<f64>; 4]) -> Option<Finding> {
    let ranks: Vec<f64> = ranks.into_iter().collect::<Option<_>>()?;
    let verdict = if ranks.is_sorted_by(|a, b| a > b) { HELD } else { FAILED };
    let ranks = ranks.into_iter().map(|rank| digits(rank, 0)).join("; ");
    Some((verdict, format!("One sentence, so no interval. Ranks: {ranks}")))
}

fn honeywell_words(example: &Example) -> Option<Finding> {
    let kept = example.informative_words()?;
    let function_words = ["is", "an", "that", "a", "of", "and", "for", "from", "to"].iter();
    let keeps = function_words.filter(|it| kept.contains(it)).map(|it| format!("keeps “{it}”"));
    let named = ["international", "company"].iter();
    let drops = named.filter(|it| !kept.contains(it)).map(|it| format!("drops “{it}”"));
    Some(match &*keeps.chain(drops).join(", ") {
        "" => (HELD, "One sentence, so no interval".into()),
        faults => (FAILED, format!("It {faults}")),
    })
}

/// One failure sinks a claim. It holds only if every test was run and held.
fn verdict(findings: &[Option<Finding>]) -> Verdict {
    let found =
        findings.iter().map(|found| found.as_ref().map_or(NOT_RUN, |it| it.0)).collect_vec();
    [FAILED, NOT_RUN, WITHIN_NOISE].into_iter().find(|it| found.contains(it)).unwrap_or(HELD)
}

/// Every finding of a short claim. Of a long one, a tally and the first that did not hold.
fn evidence(findings: &[Option<Finding>]) -> Cell {
    let run = findings.iter().flatten().collect_vec();
    if run.is_empty() {
        return Cell::Empty;
    }
    if findings.len() <= SHOWN && run.len() == findings.len() {
        return Cell::Text(run.iter().map(|(_, text)| format!("{text}.")).join(" "));
    }
    let with = |wanted: Verdict| run.iter().filter(move |(verdict, _)| *verdict == wanted);
    let counts = [HELD, WITHIN_NOISE, FAILED].map(|it| (with(it).count(), it.0)).into_iter();
    let tally = counts.filter(|it| it.0 > 0).map(|(n, name)| format!("{n} {name}")).join(", ");
    let doubt = with(FAILED).chain(with(WITHIN_NOISE)).next();
    let doubt = doubt.map(|(_, text)| format!(" For one, {text}.")).unwrap_or_default();
    Cell::Text(format!("Of {} comparisons, {tally}.{doubt}", findings.len()))
}

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    let mut variants = vec![(Variant::Plain, "here"), (Variant::Tuned, "tuned")];
    variants.extend(results.plan.only.is_none().then_some((Variant::Centred, "centred")));
    let row = |Claim { text, tests }: &Claim| {
        let under = |variant| tests.iter().map(|&it| apply(results, variant, it)).collect_vec();
        let findings = variants.iter().map(|&(variant, _)| under(variant)).collect_vec();
        let verdicts = findings.iter().map(|findings| Cell::Verdict(verdict(findings)));
        Row::new(text, verdicts.chain([evidence(&findings[0])]))
    };
    let mut blocks = vec![paragraph(
        "Each claim is put to paired comparisons, by median rank on definitions and by correlation \
         elsewhere. It held if every 95% interval lies on the paper's side of zero, failed if any \
         lies on the other side, and is otherwise within noise. A claim of no difference held if \
         the intervals include zero. Intervals are not widened for the number of comparisons.",
    )];
    for (paper, title, id, claims) in [
        (Paper::Kabbach, "Claims of Kabbach et al.", "kabbach-claims", of_kabbach()),
        (Paper::Liu, "Claims of Liu et al.", "liu-claims", of_liu()),
    ] {
        if results.plan.covers(paper) {
            let columns = chain(variants.iter().map(|&(_, name)| name), ["evidence here"]);
            let rows: Vec<Row> = claims.par_iter().map(row).collect();
            blocks.extend([heading(title), table(id, "claim", columns, rows)]);
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_holds_only_if_every_test_was_run_and_held() {
        let of = |verdicts: [Option<Verdict>; 2]| {
            verdict(&verdicts.map(|verdict| Some((verdict?, String::new()))))
        };
        assert_eq!(of([Some(HELD), Some(HELD)]), HELD);
        assert_eq!(of([Some(HELD), Some(WITHIN_NOISE)]), WITHIN_NOISE);
        assert_eq!(of([Some(HELD), None]), NOT_RUN);
        assert_eq!(of([None, Some(FAILED)]), FAILED);
    }
}
