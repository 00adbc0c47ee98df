mod lines;

use std::path::PathBuf;

use wug_runtime::require;

use self::lines::{
    cloze_lines, correlation_lines, coverage, crw_lines, devices_lines, kinds_lines, label_lines,
    nonce_lines, recovery_lines, slots_lines,
};
use super::learning::{LearningArgs, method_parser, warn_of_unused};
use super::output::warn;
use super::{Output, SpaceArg};
use crate::eval::{self, Candidate, CrwCount, Effort, EvalOptions};
use crate::{ImportOptions, Lexicon, Method, Result, Space};

/// The papers' test file, as `wug data fetch` names it.
const DEFINITIONS: &str = "nonce.definitions.299.test";

const OVERLAP: &str = "A space trained on Wikipedia may have seen these sentences: the corpus of \
                       wug's desktop space holds 51. --corpus scores such items apart.";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Benchmark {
    /// Definitions or natural sentences: the rank of each word's true vector
    Nonce,
    /// Made-up words in 2, 4 or 6 sentences: similarity to rated probes
    Chimera,
    /// Contextual Rare Words: rated pairs, one word learned from 1 to 128 contexts
    Crw,
    /// Rated word pairs, for the space's own vectors
    Men,
    /// Sentences with a word taken out: whether the guess is that very word
    Cloze,
    /// Everyday sentences: whether the guesses and the neighbours are the right kind of thing
    Kinds,
    /// Requests to a home assistant: whether pick gives a word its slot type
    Slots,
    /// The same requests: whether match gives each its intent
    Intents,
    /// The same, with some words made up: the share of the lost accuracy that reading wins back
    Recovery,
    /// A device's actions, things and requests: whether match does what was meant, and nothing else
    Devices,
}

#[derive(clap::Args)]
pub(super) struct Eval {
    benchmark: Benchmark,
    /// The benchmark's file, or the folder of crw, cloze, kinds, slots, intents, recovery or devices. Several chimera files count as one
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// Rank among all the words of the space that --space was pruned from
    #[arg(long, value_name = "FILE")]
    parent: Option<PathBuf>,
    /// nonce, chimera, crw: score these vectors, each under its word or its chimera's id, in place of a method
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "seeds"])]
    vectors: Option<PathBuf>,
    /// nonce, chimera: average a method that draws at random over this many seeds [default: 1]
    #[arg(long, value_name = "N", conflicts_with = "incremental")]
    seeds: Option<usize>,
    /// Compare with this method, item by item
    #[arg(long, value_name = "M", value_parser = method_parser(), ignore_case = true)]
    versus: Option<Method>,
    /// nonce, chimera: keep what is learned from item to item
    #[arg(long)]
    incremental: bool,
    /// The random orders that --incremental averages over [default: 10]
    #[arg(long, value_name = "N", requires = "incremental")]
    shuffles: Option<usize>,
    /// nonce, chimera: start from these learned words, as context but not as neighbours
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// nonce: score apart the items with a sentence in this text, which the space was trained on
    #[arg(long, value_name = "FILE", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// crw: contexts of each word to draw from [default: 255, or fewer for a costly method]
    #[arg(long, value_name = "N")]
    contexts: Option<usize>,
    /// crw: samples of each size [default: 100, or fewer for a costly method]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// crw: 255 contexts and 100 trials, however costly the method
    #[arg(long, conflicts_with_all = ["contexts", "trials"])]
    full: bool,
    #[command(flatten)]
    learning: LearningArgs,
}

impl Eval {
    pub fn run(self, output: Output) -> Result<()> {
        self.check_flags()?;
        let space = self.space.open()?;
        let path = &self.paths[0];
        let method = self.learning.method(&space);
        let learner = self.learning.learner_by(&space, method)?;
        let options = self.options(&space)?;
        self.warn_of_unused(method);
        let candidate = match &self.vectors {
            None => Candidate::from(&learner),
            Some(file) => {
                let vectors = crate::import(file, &ImportOptions::default())?;
                Candidate::from_vectors(&space, self.learning.seed(), vectors)?
            }
        };

        match self.benchmark {
            Benchmark::Cloze => output.print(&eval::cloze(&learner, path)?, cloze_lines),
            Benchmark::Kinds => output.print(&eval::kinds(&learner, path)?, kinds_lines),
            Benchmark::Slots => output.print(&eval::slots(&learner, path)?, slots_lines),
            Benchmark::Intents => {
                output.print(&eval::intents(&learner, path)?, |score| label_lines("match", score))
            }
            Benchmark::Recovery => output.print(&eval::recovery(&learner, path)?, recovery_lines),
            Benchmark::Devices => output.print(&eval::devices(&learner, path)?, devices_lines),
            Benchmark::Nonce => {
                let score = eval::nonce(candidate, path, &options)?;
                warn_if_sparse(score.items, score.skipped);
                let overlap = path.ends_with(DEFINITIONS) && self.corpus.is_empty();
                output.print(&score, |score| {
                    nonce_lines(score).into_iter().chain(overlap.then(|| OVERLAP.into())).collect()
                })
            }
            Benchmark::Crw => {
                let score = eval::crw(candidate, path, &options)?;
                if let Some(CrwCount { score: sparsest, .. }) = score.counts.last() {
                    warn_if_sparse(sparsest.items, sparsest.skipped);
                }
                output.print(&score, crw_lines)
            }
            Benchmark::Chimera | Benchmark::Men => {
                let score = match self.benchmark {
                    Benchmark::Men => eval::men(learner.space(), path)?,
                    _ => eval::chimera(candidate, &self.paths, &options)?,
                };
                warn_if_sparse(score.items, score.skipped);
                output.print(&score, |score| {
                    [correlation_lines(score), vec![coverage(score.items, score.skipped)]].concat()
                })
            }
        }
    }

    /// Refuses a flag that the benchmark would ignore.
    fn check_flags(&self) -> Result<()> {
        use Benchmark::{Chimera, Crw, Nonce};
        let benchmark = self.benchmark;
        require!(
            self.paths.len() == 1 || benchmark == Chimera,
            BadOption,
            "only chimera takes several files"
        );
        let items = [Nonce, Chimera];
        let compared = [Nonce, Chimera, Crw];
        for (flag, is_given, benchmarks, names) in [
            ("incremental", self.incremental, &items[..], "nonce and chimera"),
            ("lexicon", self.lexicon.is_some(), &items, "nonce and chimera"),
            ("seeds", self.seeds.is_some(), &items, "nonce and chimera"),
            ("corpus", !self.corpus.is_empty(), &[Nonce], "nonce"),
            ("contexts", self.contexts.is_some(), &[Crw], "crw"),
            ("trials", self.trials.is_some(), &[Crw], "crw"),
            ("full", self.full, &[Crw], "crw"),
            ("versus", self.versus.is_some(), &compared, "nonce, chimera and crw"),
            ("parent", self.parent.is_some(), &compared, "nonce, chimera and crw"),
            ("vectors", self.vectors.is_some(), &compared, "nonce, chimera and crw"),
        ] {
            require!(
                !is_given || benchmarks.contains(&benchmark),
                BadOption,
                "leave out --{flag}, which is for {names}"
            );
        }
        Ok(())
    }

    /// Warns of the learning flags that neither method reads, nor the benchmark.
    fn warn_of_unused(&self, method: Method) {
        let mut methods = vec![method];
        let mut unused = self.learning.unused_by(method);
        if let Some(other) = self.versus {
            let theirs = self.learning.unused_by(other);
            unused.retain(|flag| theirs.contains(flag));
            methods.push(other);
        }
        let shuffles = self.incremental || self.benchmark == Benchmark::Crw;
        unused.retain(|&flag| flag != "seed" || !shuffles);
        warn_of_unused(&methods, &unused);
    }

    fn options(&self, space: &Space) -> Result<EvalOptions> {
        let full = self.full.then_some(Effort::FULL);
        let rival = |method| self.learning.learner_by(space, method);
        let mut options = EvalOptions::default();
        options.parent = self.parent.as_ref().map(Space::open).transpose()?;
        options.versus = self.versus.map(rival).transpose()?;
        options.shuffles = self.incremental.then_some(self.shuffles.unwrap_or(eval::SHUFFLES));
        options.lexicon =
            self.lexicon.as_ref().map(|path| Lexicon::open_for(path, space)).transpose()?;
        options.contexts = full.map(|full| full.contexts).or(self.contexts);
        options.trials = full.map(|full| full.trials).or(self.trials);
        options.seeds = self.seeds;
        options.corpus = self.corpus.clone();
        Ok(options)
    }
}

fn warn_if_sparse(items: usize, skipped: usize) {
    eval::coverage_warning(items, skipped).inspect(|warning| warn(warning));
}
