//! Contextual Rare Words: a rare word learned from 1 to 128 contexts, against rated pairs.

use std::io::{self, Cursor, Read};
use std::{fmt, path::Path};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use wug_core::{NoLexicon, Token, cosine};
use wug_runtime::files::{self, Reader};
use wug_runtime::{Error, Learner, Lexicon, Passage, Result, Space, limits, progress, text};

use super::lines::{UNKNOWN_MARK, files_at, files_in, unless_empty};
use super::ratings::{Correlation, RatedPair, read_pairs};
use super::{Candidate, EvalOptions, items::Item, ranking::ranking_space};
use super::{scores::Scores, statistics::spearman_by_pair};

/// The sizes of the samples.
pub(crate) const COUNTS: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

/// How much of the protocol is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Effort {
    /// The contexts of each word that samples are drawn from.
    pub contexts: usize,
    /// The samples of each size.
    pub trials: usize,
}

impl Effort {
    /// The protocol of Khodak et al.
    pub const FULL: Self = Self { contexts: 255, trials: 100 };

    /// What the costliest of `learners` can do on a large space in a few minutes.
    pub(crate) fn usual<'l>(learners: impl IntoIterator<Item = &'l Learner>) -> Self {
        let is_costly = learners.into_iter().any(|learner| {
            let method = learner.options().method;
            method.takes_steps() || method.uses_cwi() || learner.uses_masked_model()
        });
        if is_costly { Self { contexts: 7, trials: 10 } } else { Self::FULL }
    }

    fn counts(self) -> impl Iterator<Item = usize> {
        COUNTS.into_iter().filter(move |&count| count <= self.contexts)
    }
}

/// How well rare words agree with people's ratings, by the number of contexts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CrwScore {
    /// The pairs that were scored from one context.
    pub items: usize,
    /// The pairs whose first word the space lacks, or whose rare word has no usable context.
    pub skipped: usize,
    #[serde(flatten)]
    effort: Effort,
    /// The score at 1, 2, 4 … 128 contexts, as far as there are enough.
    pub counts: Vec<CrwCount>,
}

/// The score at one number of contexts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CrwCount {
    /// The contexts in each sample.
    pub contexts: usize,
    /// The mean over the trials.
    #[serde(flatten)]
    pub score: Correlation,
}

impl fmt::Display for CrwScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { items, skipped, effort: Effort { contexts, trials }, .. } = *self;
        for CrwCount { contexts, score } in &self.counts {
            writeln!(f, "from {contexts:3}: {}", score.lines().replace('\n', "\n          "))?;
        }
        write!(f, "{items} items, {skipped} skipped; ")?;
        writeln!(f, "{trials} trials, drawn from at most {contexts} contexts of each word")?;
        if contexts < Effort::FULL.contexts || trials < Effort::FULL.trials {
            writeln!(f, "That is less than the papers' protocol, which --full runs.")?;
        }
        Ok(())
    }
}

pub(crate) struct RareWords {
    pairs: Vec<RatedPair>,
    /// Each rare word with its contexts in a random order, and the places of its pairs.
    words: Vec<(Item, Vec<usize>)>,
    /// The rows of the rare words, which the space is not to know.
    hidden: HashSet<u32>,
}

impl RareWords {
    /// Reads a CRW folder, keeping at `most` so many contexts for each word, by `learner`'s seed.
    pub fn read(learner: &Learner, path: &Path, most: usize) -> Result<Self> {
        let space = learner.space();
        let is_pairs = |name: &str| name.starts_with("crw") && name.ends_with(".txt");
        let found = files_at(path, "no file of rated pairs, such as CRW-562.txt", is_pairs)?;
        let [pairs_file] = &found[..] else {
            return Err(Error::content(path, "there are several CRW-*.txt files: name one"));
        };
        let pairs = read_pairs(pairs_file)?;
        let groups = (0..pairs.len()).into_group_map_by(|&at| pairs[at].words[1].to_lowercase());

        let mut contexts = HashMap::<String, Vec<String>>::default();
        for_each_context_file(pairs_file, |file, reader| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let word = name.strip_suffix(".txt").map(|word| text::composed(word).to_lowercase());
            let Some(word) = word.filter(|word| groups.contains_key(word)) else { return Ok(()) };
            let lines = contexts.entry(word.clone()).or_default();
            files::for_each_line_of(file, files::decode(reader()?), |line| {
                // Only a line this long can be refused, and here the error can say which it is.
                if line.len() > limits::SENTENCE_WORDS {
                    Passage::new(space, &NoLexicon, &word, line).map_err(|why| why.to_string())?;
                }
                lines.push(line.into());
                Ok(())
            })
        })?;

        let mut random = learner.random(u64::MAX);
        let mut rare = Vec::new();
        for (key, places) in groups.into_iter().sorted_by_key(|(_, places)| places[0]) {
            let word = text::spelled(&pairs[places[0]].words[1], space.view().casing());
            let mut lines = contexts.remove(&key).unwrap_or_default();
            random.shuffle(&mut lines);
            rare.push((word.unwrap_or_default(), lines, places));
        }
        let hidden = rare.iter().map(|(word, ..)| word.as_str()).chain([UNKNOWN_MARK]);
        let hidden: HashSet<u32> = hidden.filter_map(|word| space.find(word)).collect();
        let words = rare.into_par_iter().map(|(word, lines, places)| {
            let usable = lines.iter().filter_map(|line| context(space, &word, line, &hidden));
            (Item::new(&word, usable.take(most).collect()), places)
        });
        Ok(Self { words: words.collect(), pairs, hidden })
    }

    /// Each pair's score in each trial, for each count that some words have the contexts for.
    pub fn score(
        &mut self,
        mut candidate: Candidate,
        parent: Option<&Space>,
        effort: Effort,
    ) -> Result<Vec<Scores>> {
        let Self { pairs, words, hidden } = self;
        let judge = ranking_space(candidate.space(), parent)?;
        candidate.learner = candidate.learner.hiding(hidden.iter().copied());
        let rare: HashSet<u32> = words.iter().filter_map(|it| judge.find(&it.0.word)).collect();
        let probe = |&at: &usize| {
            let row = judge.find(&pairs[at].words[0]).filter(|row| !rare.contains(row))?;
            Some((at, judge.row_vector(row)))
        };

        let bar = progress::bar("rare words", words.len() as u64);
        let by_word = words.par_iter_mut().enumerate().map(|(index, (item, places))| {
            bar.inc(1);
            let probes = places.iter().filter_map(probe).collect_vec();
            if probes.is_empty() {
                return Ok(Vec::new());
            }
            let vectors = learn_samples(&candidate, item, effort, index as u64)?;
            let cosines = |probe: &[f32]| {
                vectors.iter().map(|vector| Some(cosine(vector.as_ref()?, probe))).collect_vec()
            };
            Ok(probes.iter().map(|(at, probe)| (*at, cosines(probe))).collect())
        });
        let by_word: Vec<Vec<_>> = by_word.collect::<Result<_>>()?;

        let counts = effort.counts().count();
        let correlate = |sample: usize| {
            let mut rated = vec![None; pairs.len()];
            for (at, cosines) in by_word.iter().flatten() {
                rated[*at] = cosines[sample].map(|cosine| (cosine.into(), pairs[*at].rating));
            }
            spearman_by_pair(&rated)
        };
        let trials = |count| (count..effort.trials * counts).step_by(counts).map(correlate);
        let scores = (0..counts).map(|count| Scores(trials(count).collect()));
        Ok(scores.take_while(|scores| scores.items() > 0).collect())
    }
}

/// Calls `visit` with the name of each context file beside `pairs_file`, and a way to open it.
fn for_each_context_file(
    pairs_file: &Path,
    mut visit: impl FnMut(&Path, &mut dyn FnMut() -> Result<Reader>) -> Result<()>,
) -> Result<()> {
    let loose = pairs_file.with_file_name("context");
    if loose.is_dir() {
        let all = files_in(&loose, |_| true)?;
        return all.iter().try_for_each(|file| visit(file, &mut || files::open(file)));
    }
    let packed = ["tar.xz", "tar.gz", "tar"].map(|ending| loose.with_extension(ending));
    let packed = packed.iter().find(|file| file.exists()).ok_or_else(|| {
        Error::content(pairs_file, "there is no context/ folder and no context.tar.xz beside it")
    })?;
    let fault = |cause: io::Error| Error::io(packed)(cause);
    for entry in tar::Archive::new(files::open(packed)?).entries().map_err(fault)? {
        let mut entry = entry.map_err(fault)?;
        visit(&packed.join(entry.path().map_err(fault)?), &mut || {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).map_err(fault)?;
            Ok(Box::new(Cursor::new(bytes)))
        })?;
    }
    Ok(())
}

/// A line as context for `word`, if it has a known word that is not hidden.
fn context(space: &Space, word: &str, line: &str, hidden: &HashSet<u32>) -> Option<Passage> {
    let mut passage = Passage::new(space, &NoLexicon, word, line).ok()?;
    let is_hidden = |token: &&mut Token| token.row().is_some_and(|row| hidden.contains(&row));
    passage.tokens.iter_mut().filter(is_hidden).for_each(Token::hide);
    passage.tokens.iter().any(Token::is_known).then_some(passage)
}

/// The word's vector for each trial and count in turn.
fn learn_samples(
    candidate: &Candidate,
    item: &mut Item,
    effort: Effort,
    index: u64,
) -> Result<Vec<Option<Vec<f32>>>> {
    let learner = &candidate.learner;
    let size = effort.contexts.min(item.passages.len());
    learner.prepare(&item.word, &mut item.passages[..size])?;
    let mut pool = item.passages[..size].to_vec();
    let empty = Lexicon::new(learner.space());
    // Two generators, so that every method sees the same samples.
    let [mut drawing, mut learning] = [0, 1].map(|which| learner.random(2 * index + which));
    let mut vectors = Vec::new();
    for _ in 0..effort.trials {
        drawing.shuffle(&mut pool);
        for count in effort.counts() {
            // Samples of 1, 2, 4 … lie end to end. One that would run past the end starts afresh.
            let start = if 2 * count - 1 <= size { count - 1 } else { 0 };
            let sample = pool.get_mut(start..start + count).unwrap_or_default();
            vectors.push(candidate.learn(item, sample, &empty, &mut learning)?.map(|it| it.0));
        }
    }
    Ok(vectors)
}

/// Learns each rare word of a CRW folder from samples of its contexts, with every rare word's row
/// hidden. `path` is the folder, or the file of rated pairs in it.
pub fn crw(
    method: impl Into<Candidate>,
    path: impl AsRef<Path>,
    options: &EvalOptions,
) -> Result<CrwScore> {
    let candidate = options.checked(method)?;
    if options.shuffles.is_some() || options.lexicon.is_some() {
        let cause = "CRW is one-shot: it takes no shuffles and no lexicon";
        return Err(Error::BadOption(cause.into()));
    }
    let other = options.versus.as_ref();
    let mut effort = Effort::usual(other.into_iter().chain([&candidate.learner]));
    effort.contexts = options.contexts.unwrap_or(effort.contexts);
    effort.trials = options.trials.unwrap_or(effort.trials);
    let mut words = RareWords::read(&candidate.learner, path.as_ref(), effort.contexts)?;
    let mut score = |candidate| words.score(candidate, options.parent.as_ref(), effort);

    let lack = "too few pairs have a first word that the space knows and a rare word with contexts";
    let ours = unless_empty(score(candidate)?, path.as_ref(), lack)?;
    let theirs = other.map_or(Ok(Vec::new()), |other| score(other.into()))?;
    let counts = ours.iter().enumerate().map(|(at, scores)| CrwCount {
        contexts: COUNTS[at],
        score: Correlation::new(scores, other.zip(theirs.get(at))),
    });
    let counts = counts.collect();
    Ok(CrwScore { items: ours[0].items(), skipped: ours[0].skipped(), effort, counts })
}
