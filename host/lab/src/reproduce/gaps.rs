//! The first page: whether each published row came out and, if not, what the experiments say of why.

use super::benchmarks::Outcome;
use super::document::{Cell, Figure, Row, Section, Verdict, digits, heading, paragraph, table};
use super::entrants::Variant;
use super::experiments::{Curve, millions};
use super::published::{CORPUS_TOKENS, PublishedRow};
use super::results::Results;
use super::task::{Column, INCREMENTAL, ONE_SHOT};
use super::{Paper, Plan};
use crate::eval::Measure;

/// One of our figures beside the published one.
struct Pair {
    column: Column,
    ours: Figure,
    theirs: Figure,
}

impl Pair {
    /// Whether ours is the better, or `None` if our interval, with their deviation, holds theirs.
    fn is_better(&self) -> Option<bool> {
        let [low, high] = self.ours.interval?.map(|end| end - self.theirs.value);
        let slack = self.theirs.deviation.unwrap_or(0.0);
        self.column.measure.is_gain([low - slack, high + slack])
    }

    fn falls_short(&self) -> bool {
        self.is_better() == Some(false)
    }

    fn shown(&self, value: f64) -> String {
        digits(value, self.column.measure.decimals().min(3))
    }

    fn name(&self) -> String {
        match self.column.measure {
            Measure::Spearman => self.column.to_string().replace("incremental ", ""),
            measure => measure.name().into(),
        }
    }
}

/// One line of the page: a published row, one-shot or incremental.
struct Line<'a> {
    plan: &'a Plan,
    results: &'a Results,
    row: &'a PublishedRow,
    columns: &'a [Column; 5],
}

impl Line<'_> {
    fn outcome(&self, variant: Variant) -> Option<&Outcome> {
        self.results.of(self.row.method()?, variant)
    }

    fn pair(&self, variant: Variant, column: Column) -> Option<Pair> {
        let ours = self.outcome(variant)?.figure(column).filter(|ours| ours.value.is_finite())?;
        Some(Pair { column, ours, theirs: self.row.figure(column)? })
    }

    fn pairs(&self, variant: Variant) -> Option<Vec<Pair>> {
        self.columns.iter().map(|&column| self.pair(variant, column)).collect()
    }

    fn judge(&self) -> (Verdict, String) {
        let (Some(plain), Some(tuned)) = (self.pairs(Variant::Plain), self.pairs(Variant::Tuned))
        else {
            return (
                Verdict::NotRun,
                "The space lacks the method, or the data folder a file.".into(),
            );
        };
        let names = |pairs: &[Pair], is_better| {
            let listed = pairs.iter().filter(|pair| pair.is_better() == Some(is_better));
            listed.map(Pair::name).collect::<Vec<_>>().join(", ")
        };
        let missed = names(&plain, false);
        let (pairs, mut sentences) = match &*missed {
            "" => (plain, vec!["With the paper's settings".to_owned()]),
            _ if names(&tuned, false) == missed => (tuned, Vec::new()),
            _ => (tuned, vec![format!("Tuned; the paper's settings miss {missed}")]),
        };

        let gaps: Vec<_> = pairs.iter().filter(|pair| pair.falls_short()).collect();
        sentences.extend(gaps.iter().map(|gap| {
            let [ours, theirs] = [gap.ours.value, gap.theirs.value].map(|value| gap.shown(value));
            format!("Our {} is {ours}, against {theirs}: {}", gap.name(), self.causes(gap))
        }));
        let better = names(&pairs, true);
        sentences.extend((!better.is_empty()).then(|| format!("Better than published: {better}")));
        let verdict = if gaps.is_empty() { Verdict::Reproduced } else { Verdict::NotReproduced };
        (verdict, sentences.join(". ") + ".")
    }

    fn causes(&self, gap: &Pair) -> String {
        let curve = self.outcome(Variant::Tuned).and_then(|outcome| {
            Curve::of(self.plan, self.results, outcome, gap.column).filter(Curve::rises)
        });
        let by_corpus = curve.map(|curve| {
            let (tokens, first) = curve.points[0];
            format!(
                "it improves with the corpus, from {} at {} tokens, on course for {} at theirs",
                gap.shown(first),
                millions(tokens),
                gap.shown(curve.projected(CORPUS_TOKENS))
            )
        });
        let centred = self.pair(Variant::Centred, gap.column).filter(|pair| !pair.falls_short());
        let by_mean = centred.map(|pair| format!("centring gives {}", pair.shown(pair.ours.value)));

        let causes: Vec<String> = by_corpus.into_iter().chain(by_mean).collect();
        match (causes.is_empty(), self.results.smaller.is_empty()) {
            (false, _) => causes.join(", and "),
            (true, true) => "unexplained, and --smaller would test the corpus".into(),
            (true, false) => "no experiment here explains it".into(),
        }
    }
}

pub(super) fn section(plan: &Plan, results: &Results) -> Section {
    let mut blocks = vec![
        paragraph(
            "A row is reproduced if none of its five figures is worse than the published one beyond \
             our 95% interval: with the paper's settings, or else with those tuned on the training \
             definitions. The experiments behind each cause are under “What moves a score”. Ranks \
             among fewer words are lower, so a better median rank than published is no merit.",
        ),
        paragraph(
            "In the tables, a range is that interval, a bootstrap over the benchmark's items. A \
             method that draws at random is averaged over seeds, and ± is the standard deviation over \
             seeds, shuffles or trials. Rows in italics are quoted from the papers. A lower median \
             rank is better, as is a higher mean reciprocal rank (MRR) or correlation.",
        ),
    ];
    for (paper, title, id, columns) in [
        (Paper::Kabbach, "Kabbach et al., one-shot", "kabbach-gaps", &ONE_SHOT),
        (Paper::Kabbach, "Kabbach et al., incremental", "incremental-gaps", &INCREMENTAL),
        (Paper::Liu, "Liu et al., Table 1", "liu-gaps", &ONE_SHOT),
    ] {
        let line = |row: &PublishedRow| {
            let (verdict, account) = Line { plan, results, row, columns }.judge();
            Row::ours(row.name, [Cell::Verdict(verdict), Cell::Text(account)])
        };
        if plan.covers(paper) {
            let rows = paper.rows();
            let rows = rows.iter().filter(|row| row.method().is_some()).map(line);
            blocks.extend([heading(title), table(id, ["row", "here", "how, or why not"], rows)]);
        }
    }
    Section { id: "gaps", title: "What came out", blocks }
}
