use std::fmt::Debug;

use wug::eval::{
    self, Comparison, Correlation, CrwCount, CrwScore, EvalOptions, Measure, NonceScore, Rank,
};
use wug::{Learner, Lexicon, Method, Options, Result, Space};

use crate::benchmarks;

#[test]
fn every_benchmark_is_scored() -> Result<()> {
    let folder = crate::folder();
    folder.write("nonce.txt", benchmarks::nonce(1));
    folder.write("chimera.txt", benchmarks::chimera(2));
    benchmarks::write_crw(&folder, "crw", 2);

    let space = super::toy_space(&folder)?;
    let learner = Learner::new(&space, Options::new(Method::Bag))?;
    let options = EvalOptions::default();
    assert_eq!(eval::nonce(&learner, folder.path("nonce.txt"), &options)?.items, 24);
    assert_eq!(eval::chimera(&learner, &[folder.path("chimera.txt")], &options)?.items, 24);
    assert_eq!(eval::crw(&learner, folder.path("crw"), &options)?.items, 54);
    assert_eq!(eval::men(&space, folder.path("crw/CRW-54.txt"))?.items, 54);
    Ok(())
}

const _: fn() = || {
    fields!(EvalOptions {
        parent: Option<Space>,
        versus: Option<Learner>,
        shuffles: Option<usize>,
        lexicon: Option<Lexicon>,
        contexts: Option<usize>,
        trials: Option<usize>,
    });
    fields!(NonceScore {
        items: usize,
        skipped: usize,
        median_rank: f64,
        median_rank_interval: [f64; 2],
        median_rank_deviation: Option<f64>,
        mrr: f64,
        mrr_interval: [f64; 2],
        mrr_deviation: Option<f64>,
        versus: Vec<Comparison>,
        ranks: Vec<Rank>,
    });
    fields!(Rank { word: String, rank: u32 });
    fields!(Correlation {
        items: usize,
        skipped: usize,
        spearman: f64,
        interval: [f64; 2],
        deviation: Option<f64>,
        versus: Vec<Comparison>,
    });
    fields!(Comparison {
        method: &'static str,
        measure: Measure,
        difference: f64,
        interval: [f64; 2],
        better: Option<bool>,
    });
    fields!(CrwScore {
        items: usize,
        skipped: usize,
        contexts: usize,
        trials: usize,
        counts: Vec<CrwCount>,
    });
    fields!(CrwCount { contexts: usize, score: Correlation });
    let _ = [Measure::MedianRank, Measure::Mrr, Measure::Spearman];

    implement!(NonceScore, Rank, Correlation, Comparison => Clone + Debug + Send + Sync);
    implement!(CrwScore, CrwCount, EvalOptions => Clone + Debug + Send + Sync);
    implement!(Measure => Copy + Debug + Eq + Send + Sync);
    serialise!(NonceScore, Rank, Correlation, Comparison, CrwScore, CrwCount, Measure);
};
