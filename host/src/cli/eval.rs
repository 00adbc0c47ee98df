use std::{collections::BTreeMap, fmt::Display, path::PathBuf};

use serde::Serialize;
use wug_runtime::require;

use super::learning::{LearningArgs, method_parser, warn_of_unused};
use super::{Output, SpaceArg, output::warn};
use crate::eval::{self, Candidate, Effort, EvalOptions};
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
        let learner = &self.learning.learner_by(&space, method)?;
        let options = &self.options(&space)?;
        self.warn_of_unused(method);
        let mut candidate = Candidate::from(learner);
        if let Some(file) = &self.vectors {
            let vectors = crate::import(file, &ImportOptions::default())?;
            candidate = Candidate::from_vectors(&space, self.learning.seed(), vectors)?;
        }

        match self.benchmark {
            Benchmark::Cloze => print_each(output, "", &eval::cloze(learner, path)?),
            Benchmark::Kinds => print_each(output, "", &eval::kinds(learner, path)?),
            Benchmark::Slots => {
                print_each(output, "pick, from example ", &eval::slots(learner, path)?)
            }
            Benchmark::Intents => print(output, "match: ", &eval::intents(learner, path)?, ""),
            Benchmark::Recovery => print(output, "", &eval::recovery(learner, path)?, ""),
            Benchmark::Devices => print(output, "", &eval::devices(learner, path)?, ""),
            Benchmark::Nonce => {
                let score = eval::nonce(candidate, path, options)?;
                warn_if_sparse(score.items, score.skipped);
                let may_overlap = path.ends_with(DEFINITIONS) && self.corpus.is_empty();
                print(output, "", &score, if may_overlap { OVERLAP } else { "" })
            }
            Benchmark::Crw => {
                let score = eval::crw(candidate, path, options)?;
                score.counts.last().inspect(|it| warn_if_sparse(it.score.items, it.score.skipped));
                print(output, "", &score, "")
            }
            Benchmark::Chimera | Benchmark::Men => {
                let score = match self.benchmark {
                    Benchmark::Men => eval::men(learner.space(), path)?,
                    _ => eval::chimera(candidate, &self.paths, options)?,
                };
                warn_if_sparse(score.items, score.skipped);
                print(output, "", &score, "")
            }
        }
    }

    /// Refuses a flag that the benchmark would ignore.
    fn check_flags(&self) -> Result<()> {
        use Benchmark::{Chimera, Crw, Nonce};
        let takes_paths = self.paths.len() == 1 || self.benchmark == Chimera;
        require!(takes_paths, BadOption, "only chimera takes several files");
        let items = (&[Nonce, Chimera][..], "nonce and chimera");
        let compared = (&[Nonce, Chimera, Crw][..], "nonce, chimera and crw");
        for (flag, is_given, (benchmarks, names)) in [
            ("incremental", self.incremental, items),
            ("lexicon", self.lexicon.is_some(), items),
            ("seeds", self.seeds.is_some(), items),
            ("corpus", !self.corpus.is_empty(), (&[Nonce], "nonce")),
            ("contexts", self.contexts.is_some(), (&[Crw], "crw")),
            ("trials", self.trials.is_some(), (&[Crw], "crw")),
            ("full", self.full, (&[Crw], "crw")),
            ("versus", self.versus.is_some(), compared),
            ("parent", self.parent.is_some(), compared),
            ("vectors", self.vectors.is_some(), compared),
        ] {
            let fits = !is_given || benchmarks.contains(&self.benchmark);
            require!(fits, BadOption, "leave out --{flag}, which is for {names}");
        }
        Ok(())
    }

    /// Warns of the learning flags that neither method reads, nor the benchmark.
    fn warn_of_unused(&self, method: Method) {
        let methods = Vec::from_iter([method].into_iter().chain(self.versus));
        let shuffles = self.incremental || self.benchmark == Benchmark::Crw;
        let mut unused = self.learning.unused_by(method);
        let theirs = self.learning.unused_by(self.versus.unwrap_or(method));
        unused.retain(|flag| theirs.contains(flag) && !(shuffles && *flag == "seed"));
        warn_of_unused(&methods, &unused);
    }

    fn options(&self, space: &Space) -> Result<EvalOptions> {
        let mut options = EvalOptions::default();
        options.parent = self.parent.as_ref().map(Space::open).transpose()?;
        options.versus = self.versus.map(|it| self.learning.learner_by(space, it)).transpose()?;
        options.shuffles = self.incremental.then_some(self.shuffles.unwrap_or(eval::SHUFFLES));
        options.lexicon =
            self.lexicon.as_ref().map(|it| Lexicon::open_for(it, space)).transpose()?;
        options.contexts = self.full.then_some(Effort::FULL.contexts).or(self.contexts);
        options.trials = self.full.then_some(Effort::FULL.trials).or(self.trials);
        options.seeds = self.seeds;
        options.corpus = self.corpus.clone();
        Ok(options)
    }
}

fn print(
    output: Output,
    title: &str,
    score: &(impl Serialize + Display),
    note: &str,
) -> Result<()> {
    output.print(score, |_| format!("{title}{score}{note}").lines().map(String::from).collect())
}

fn print_each<T>(output: Output, title: &str, sets: &BTreeMap<String, T>) -> Result<()>
where
    T: Serialize + Display,
{
    let text: String = sets.iter().map(|(name, score)| format!("{title}{name}: {score}")).collect();
    output.print(sets, |_| text.lines().map(String::from).collect())
}

fn warn_if_sparse(items: usize, skipped: usize) {
    eval::coverage_warning(items, skipped).inspect(|warning| warn(warning));
}
