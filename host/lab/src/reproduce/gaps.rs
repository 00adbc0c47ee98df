//! The first page: whether each published row came out and, if not, what the experiments say of why.

use itertools::Itertools;
use wug_runtime::Method;

use super::document::{Block, Cell, NOT_RUN, Row, Verdict, digits, heading, paragraph, table};
use super::entrants::Variant::{self, *};
use super::published::{CORPUS_TOKENS, PublishedRow};
use super::task::{Column, INCREMENTAL, ONE_SHOT, columns};
use super::{Paper, experiments::millions, results::Results};
use crate::eval::Measure::{MedianRank, Spearman};

/// A published row, and the method that should give it.
struct Line<'a> {
    results: &'a Results,
    row: PublishedRow,
    method: Method,
}

fn name(column: &Column) -> String {
    match column {
        Column(task, Spearman) => task.to_string().replace("incremental ", ""),
        Column(_, measure) => measure.name().into(),
    }
}

impl Line<'_> {
    /// Our figure, and whether it is the better unless our interval, with their deviation, holds theirs.
    fn ours(&self, variant: Variant, column: Column) -> Option<(f64, Option<bool>)> {
        let ours = self.results.of(self.method, variant)?.figure(column)?;
        let theirs = self.row.figure(column)?;
        let [low, high] = ours.interval?.map(|end| end - theirs.value);
        let slack = theirs.deviation.unwrap_or(0.0);
        Some((ours.value, column.1.is_gain([low - slack, high + slack])))
    }

    /// `None` unless every figure was measured.
    fn judge(&self, columns: &[Column]) -> Option<(Verdict, String)> {
        let worse_and_better = |variant| {
            let mut found = [Vec::new(), Vec::new()];
            for &column in columns {
                if let (_, Some(is_better)) = self.ours(variant, column)? {
                    found[usize::from(is_better)].push(column);
                }
            }
            Some(found)
        };
        let names = |columns: &[Column]| columns.iter().map(name).join(", ");
        let [missed, _] = worse_and_better(Plain)?;
        let [gaps, better] = worse_and_better(if missed.is_empty() { Plain } else { Tuned })?;

        let mut sentences = Vec::new();
        if missed.is_empty() {
            sentences.push("With the paper's settings".into());
        } else if missed != gaps {
            sentences.push(format!("Tuned; the paper's settings miss {}", names(&missed)));
        }
        sentences.extend(gaps.iter().filter_map(|&gap| self.account_for(gap)));
        if !better.is_empty() {
            sentences.push(format!("Better than published: {}", names(&better)));
        }
        let verdict = Verdict(if gaps.is_empty() { "reproduced" } else { "not reproduced" });
        Some((verdict, sentences.join(". ") + "."))
    }

    fn account_for(&self, gap: Column) -> Option<String> {
        let Column(task, measure) = gap;
        let shown = |value| digits(value, measure.decimals().min(3));
        let mut causes = Vec::new();
        if let Some([first, .., last]) = self.results.of(self.method, Tuned)?.curve(task).as_deref()
            && measure.is_gain(last.minus(first, measure)?.interval) == Some(true)
        {
            let [first, last] = [first, last].map(|scores| scores.value(measure));
            let sizes = self.results.sizes();
            let [least, most] = [sizes[0].0, sizes[sizes.len() - 1].0];
            // Each doubling does as much as before: a rank falls by a factor, and any other figure
            // rises by an amount.
            let spans = (CORPUS_TOKENS / most as f64).ln() / (most as f64 / least as f64).ln();
            let projected = shown(match measure {
                MedianRank => last * (last / first).powf(spans),
                _ => last + (last - first) * spans,
            });
            let start = format!("{} at {} tokens", shown(first), millions(least));
            let course = format!("on course for {projected} at theirs");
            causes.push(format!("it improves with the corpus, from {start}, {course}"));
        }
        if let Some((centred, None | Some(true))) = self.ours(Centred, gap) {
            causes.push(format!("centring gives {}", shown(centred)));
        }
        let causes = match (causes.is_empty(), self.results.plan.smaller.is_empty()) {
            (false, _) => &causes.join(", and "),
            (true, true) => "unexplained, and --smaller would test the corpus",
            (true, false) => "no experiment here explains it",
        };
        let [ours, theirs] = [self.ours(Tuned, gap)?.0, self.row.figure(gap)?.value].map(shown);
        Some(format!("Our {} is {ours}, against {theirs}: {causes}", name(&gap)))
    }
}

pub(super) fn blocks(results: &Results) -> Vec<Block> {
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
    for (paper, title, id, tasks) in [
        (Paper::Kabbach, "Kabbach et al., one-shot", "kabbach-gaps", &ONE_SHOT),
        (Paper::Kabbach, "Kabbach et al., incremental", "incremental-gaps", &INCREMENTAL),
        (Paper::Liu, "Liu et al., Table 1", "liu-gaps", &ONE_SHOT),
    ] {
        let rows = paper.rows().filter_map(|row| {
            let line = Line { results, method: row.method?, row };
            let lack = "The space lacks the method, or the data folder a file.";
            let (verdict, account) = line.judge(&columns(tasks)).unwrap_or((NOT_RUN, lack.into()));
            Some(Row::new(line.row.name, [Cell::Verdict(verdict), Cell::Text(account)]))
        });
        if results.plan.covers(paper) {
            blocks.extend([heading(title), table(id, "row", ["here", "how, or why not"], rows)]);
        }
    }
    blocks
}
