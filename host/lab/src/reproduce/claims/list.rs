//! The claims, each with the section of its paper.

use wug_runtime::Method::{self, *};

use super::Test::{Beats, Honeywell, HoneywellWords, Level, Suffers, SuffersLess, Unmoved};
use super::{Claim, Test};
use crate::eval::crw::COUNTS;
use crate::reproduce::task::LENGTHS;
use crate::reproduce::task::Task::{self, *};

fn claim(text: &'static str, tests: impl IntoIterator<Item = Test>) -> Claim {
    Claim { text, tests: tests.into_iter().collect() }
}

/// `test` for each of the methods on each of the tasks.
fn each(methods: &[Method], tasks: &[Task], test: impl Fn(Method, Task) -> Test) -> Vec<Test> {
    let pairs = tasks.iter().flat_map(|&task| methods.iter().map(move |&method| (method, task)));
    pairs.map(|(method, task)| test(method, task)).collect()
}

fn beats(winner: Method, losers: &[Method], tasks: &[Task]) -> Vec<Test> {
    each(losers, tasks, |loser, task| Beats(winner, loser, task))
}

pub(super) fn kabbach() -> Vec<Claim> {
    let chimeras = LENGTHS.map(Chimera);
    let weaker_sums = [Sum, SumRandom, SumSelf];
    let sums = [Sum, SumRandom, SumSelf, SumCwi];
    let unguided = [N2v, N2vCwiInit];
    let hierarchy = |task| [1, 2, 3].map(|at| Beats(sums[at], sums[at - 1], task));
    let the_rest = [Sum, SumRandom, SumSelf, N2v, N2vCwiInit];
    vec![
        claim(
            "One-shot, sums improve from no filter to random, self and CWI (§5.1).",
            hierarchy(Definitions),
        ),
        claim("Incrementally, they keep that order (§5.1).", hierarchy(DefinitionsInTurn)),
        claim("The Honeywell sentence shows that order (§5.1).", [Honeywell]),
        claim(
            "In it, CWI drops every function word but keeps “international” and “company” (§5.1).",
            [HoneywellWords],
        ),
        claim(
            "sum-cwi is the best sum on chimeras of 4 and 6 sentences (§5.1).",
            beats(SumCwi, &weaker_sums, &chimeras[1..]),
        ),
        claim(
            "One-shot, n2v-cwi-init beats n2v and sum-cwi on definitions (§5.2).",
            beats(N2vCwiInit, &[N2v, SumCwi], &[Definitions]),
        ),
        claim(
            "One-shot, n2v-cwi-alpha beats sum-cwi on definitions (§5.2).",
            [Beats(N2vCwiAlpha, SumCwi, Definitions)],
        ),
        claim(
            "It also does on chimeras of 2 and 4 sentences (§5.2).",
            beats(N2vCwiAlpha, &[SumCwi], &chimeras[..2]),
        ),
        claim(
            "It beats à la carte, the best before it, on chimeras of 4 sentences (§5.2).",
            [Beats(N2vCwiAlpha, ALaCarte, Chimera(4))],
        ),
        claim(
            "Sum effect: sums rank definitions worse incrementally (§5.3).",
            each(&sums, &[Definitions], Suffers),
        ),
        claim("The sum effect does not touch chimeras (§5.3).", each(&sums, &chimeras, Unmoved)),
        claim(
            "The CWI filter suffers the sum effect least (§5.3).",
            weaker_sums.map(|other| SuffersLess(SumCwi, other, Definitions)),
        ),
        claim(
            "Snowball effect: n2v and n2v-cwi-init get worse incrementally, on both benchmarks (§5.3).",
            each(&unguided, &[&[Definitions], &chimeras[..]].concat(), Suffers),
        ),
        claim(
            "A learning rate set by CWI lessens the snowball effect (§5.3).",
            each(&unguided, &[&[Definitions], &chimeras[..]].concat(), |other, task| {
                SuffersLess(N2vCwiAlpha, other, task)
            }),
        ),
        claim(
            "Incrementally, sum-cwi and n2v-cwi-alpha are the best on definitions (§5.3).",
            [SumCwi, N2vCwiAlpha].map(|best| beats(best, &the_rest, &[DefinitionsInTurn])).concat(),
        ),
        claim(
            "There, the two are comparable (§5.3).",
            [Level(N2vCwiAlpha, SumCwi, DefinitionsInTurn)],
        ),
        claim(
            "On chimeras, incremental n2v-cwi-alpha stays below its one-shot score and below \
             sum-cwi (§5.3).",
            [
                each(&[N2vCwiAlpha], &chimeras, Suffers),
                beats(SumCwi, &[N2vCwiAlpha], &LENGTHS.map(ChimeraInTurn)),
            ]
            .concat(),
        ),
    ]
}

pub(super) fn liu() -> Vec<Claim> {
    let chimeras = LENGTHS.map(Chimera);
    let crw = COUNTS.map(Crw);
    let first_order = [Word2vec, Additive, Isf, N2v, ALaCarte];
    let second_order = [Context2vec, Substitutes, SubstitutesIsf];
    vec![
        claim(
            "Weighting by ISF improves on additive for definitions (§2.1, Table 1).",
            [Beats(Isf, Additive, Definitions)],
        ),
        claim(
            "À la carte is the best on definitions (§4).",
            beats(ALaCarte, &[&first_order[..4], &second_order].concat(), &[Definitions]),
        ),
        claim(
            "isf is the strongest first-order method on chimeras (§5).",
            beats(Isf, &[Word2vec, Additive, N2v, ALaCarte], &chimeras),
        ),
        claim(
            "Substitutes beat the first-order methods on chimeras of 6 sentences (§5).",
            beats(Substitutes, &first_order, &[Chimera(6)]),
        ),
        claim(
            "Substitutes with isf are the best on chimeras of 2 and 6 sentences (§5).",
            beats(
                SubstitutesIsf,
                &[&first_order, &second_order[..2]].concat(),
                &[Chimera(2), Chimera(6)],
            ),
        ),
        claim(
            "On CRW, substitutes beat additive, isf and à la carte at every count (§6).",
            beats(Substitutes, &[Additive, Isf, ALaCarte], &crw),
        ),
        claim(
            "On CRW, substitutes beat context2vec's own vector at every count (§6).",
            beats(Substitutes, &[Context2vec], &crw),
        ),
        claim(
            "The space's vectors agree with MEN better than context2vec's do (§6).",
            [Beats(Substitutes, Context2vec, Men)],
        ),
    ]
}
