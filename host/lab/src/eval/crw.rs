//! Contextual Rare Words: a rare word learned from 1 to 128 contexts, against rated pairs.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;
use wug_core::{NoLexicon, Token, cosine};
use wug_runtime::{
    Error, Learner, Lexicon, Passage, Result, Space, files, limits, progress, require, text,
};

use super::items::Item;
use super::lines::UNKNOWN_MARK;
use super::men::{RatedPair, read_pairs};
use super::ranking::ranking_space;
use super::scores::{Correlation, Coverage, Scores};
use super::statistics::spearman_by_pair;
use super::{Candidate, EvalOptions, crw_files};

/// The sizes of the samples.
pub(crate) const COUNTS: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

/// How much of the protocol is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// The contexts of each word that samples are drawn from.
    pub contexts: usize,
    /// The samples of each size.
    pub trials: usize,
}

impl Effort {
    /// The protocol of Khodak et al.
    pub const FULL: Self = Self { contexts: 255, trials: 100 };

    /// What `learner` can do on a large space in a few minutes.
    pub(crate) fn usual(learner: &Learner) -> Self {
        let method = learner.options().method;
        if method.takes_steps() || method.uses_cwi() || learner.uses_masked_model() {
            Self { contexts: 7, trials: 10 }
        } else {
            Self::FULL
        }
    }

    pub(crate) fn at_most(self, other: Self) -> Self {
        Self { contexts: self.contexts.min(other.contexts), trials: self.trials.min(other.trials) }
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
    /// The most contexts of each word that samples were drawn from.
    pub contexts: usize,
    /// The samples of each size.
    pub trials: usize,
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

/// The pairs, and each rare word's contexts in a random order, of which a method takes the first.
pub(crate) struct RareWords {
    pairs: Vec<RatedPair>,
    words: Vec<Item>,
    /// For each pair, its place in `words`.
    places: Vec<usize>,
    /// The rows of the rare words, which the space is not to know.
    hidden: HashSet<u32>,
}

impl RareWords {
    /// Reads a CRW folder, keeping at most `contexts` for each word, by `learner`'s seed.
    pub fn read(space: &Space, path: &Path, contexts: usize, learner: &Learner) -> Result<Self> {
        let mut random = learner.random(u64::MAX);
        let pairs_file = crw_files::pairs_file(path)?;
        let pairs = read_pairs(&pairs_file)?;
        let spelled = |word: &str| text::spelled(word, space.view().casing()).unwrap_or_default();
        let mut index = HashMap::default();
        let mut texts = Vec::<(String, Vec<String>)>::new();
        let place = |pair: &RatedPair| {
            *index.entry(pair.words[1].to_lowercase()).or_insert_with(|| {
                texts.push((spelled(&pair.words[1]), Vec::new()));
                texts.len() - 1
            })
        };
        let places = pairs.iter().map(place).collect();
        crw_files::for_each_context_file(&pairs_file, |word, file, reader| {
            let Some(&place) = index.get(&text::composed(word).to_lowercase()) else {
                return Ok(());
            };
            files::for_each_line_of(file, reader, |line| {
                // Only a line this long can be refused, and here the error can say which it is.
                if line.len() > limits::SENTENCE_WORDS {
                    Passage::new(space, &NoLexicon, word, line)
                        .map_err(|cause| cause.to_string())?;
                }
                let (_, lines) = &mut texts[place];
                lines.push(line.into());
                Ok(())
            })
        })?;
        texts.iter_mut().for_each(|(_, lines)| random.shuffle(lines));

        let rare = texts.iter().map(|(word, _)| word.as_str()).chain([UNKNOWN_MARK]);
        let hidden: HashSet<u32> = rare.filter_map(|word| space.find(word)).collect();
        let read = |(word, lines): (String, Vec<String>)| {
            let usable = lines.iter().filter_map(|line| context(space, &word, line, &hidden));
            Item { passages: usable.take(contexts).collect(), name: word.clone(), word }
        };
        Ok(Self { words: texts.into_par_iter().map(read).collect(), pairs, places, hidden })
    }

    /// Each pair's score in each trial, for each count that some words have the contexts for.
    pub fn score(
        &mut self,
        candidate: &Candidate,
        parent: Option<&Space>,
        effort: Effort,
    ) -> Result<Vec<Scores>> {
        let judge = ranking_space(candidate.space(), parent)?;
        let mut candidate = candidate.clone();
        candidate.learner = candidate.learner.hiding(self.hidden.iter().copied());
        let rare = self.words.iter().filter_map(|item| judge.find(&item.word));
        let rare: HashSet<u32> = rare.collect();
        let mut probes = vec![Vec::new(); self.words.len()];
        for (number, (pair, &place)) in self.pairs.iter().zip(&self.places).enumerate() {
            let row = judge.find(&pair.words[0]).filter(|row| !rare.contains(row));
            probes[place].extend(row.map(|row| (number, judge.row_vector(row))));
        }

        let bar = progress::bar("rare words", self.words.len() as u64);
        let sample = |(index, (item, probes)): (usize, (&mut Item, &Vec<_>))| {
            bar.inc(1);
            sample_cosines(&candidate, item, probes, effort, index as u64)
        };
        let by_word = self.words.par_iter_mut().zip(&probes).enumerate().map(sample);
        let by_word: Vec<Vec<Option<f32>>> = by_word.collect::<Result<_>>()?;

        let counts = effort.counts().count();
        let correlate = |sample: usize| {
            let mut pairs = vec![None; self.pairs.len()];
            for (cosines, probes) in by_word.iter().zip(&probes) {
                for (cosine, &(pair, _)) in cosines[sample * probes.len()..].iter().zip(probes) {
                    pairs[pair] = cosine.map(|cosine| (cosine.into(), self.pairs[pair].rating));
                }
            }
            spearman_by_pair(&pairs)
        };
        let at_count = |count| Scores {
            runs: (0..effort.trials).map(|trial| correlate(trial * counts + count)).collect(),
        };
        Ok((0..counts).map(at_count).take_while(|scores| scores.coverage().items > 0).collect())
    }
}

/// A line as context for `word`, if it has a known word that is not hidden.
fn context(space: &Space, word: &str, line: &str, hidden: &HashSet<u32>) -> Option<Passage> {
    let mut passage = Passage::new(space, &NoLexicon, word, line).ok()?;
    let is_hidden = |token: &&mut Token| token.row().is_some_and(|row| hidden.contains(&row));
    passage.tokens.iter_mut().filter(is_hidden).for_each(Token::hide);
    passage.tokens.iter().any(Token::is_known).then_some(passage)
}

/// For each trial, count and probe in turn: the cosine of the probe with the word as learned.
fn sample_cosines(
    candidate: &Candidate,
    item: &mut Item,
    probes: &[(usize, Vec<f32>)],
    effort: Effort,
    index: u64,
) -> Result<Vec<Option<f32>>> {
    let mut cosines = Vec::new();
    if probes.is_empty() {
        return Ok(cosines);
    }
    let learner = &candidate.learner;
    let size = effort.contexts.min(item.passages.len());
    learner.prepare(&item.word, &mut item.passages[..size])?;
    let mut pool = item.passages[..size].to_vec();
    let empty = Lexicon::new(learner.space());
    // Two generators, so that every method sees the same samples.
    let [mut drawing, mut learning] = [0, 1].map(|which| learner.random(2 * index + which));
    for _ in 0..effort.trials {
        drawing.shuffle(&mut pool);
        for count in effort.counts() {
            // Samples of 1, 2, 4 … lie end to end. One that would run past the end starts afresh.
            let start = if 2 * count - 1 <= size { count - 1 } else { 0 };
            let sample = pool.get_mut(start..start + count).unwrap_or_default();
            let attempt = candidate.learn(&item.name, &item.word, sample, &empty, &mut learning)?;
            let vector = attempt.map(|attempt| attempt.vector);
            cosines.extend(probes.iter().map(|(_, probe)| Some(cosine(vector.as_ref()?, probe))));
        }
    }
    Ok(cosines)
}

/// Learns each rare word of a CRW folder from samples of its contexts, with every rare word's row
/// hidden. `path` is the folder, or the file of rated pairs in it.
pub fn crw(
    method: impl Into<Candidate>,
    path: impl AsRef<Path>,
    options: &EvalOptions,
) -> Result<CrwScore> {
    let candidate = &options.checked(method)?;
    let learner = &candidate.learner;
    require!(
        options.shuffles.is_none() && options.lexicon.is_none(),
        BadOption,
        "CRW is one-shot: it takes no shuffles and no lexicon"
    );
    let path = path.as_ref();
    let other = options.versus.as_ref();
    let parent = options.parent.as_ref();
    let usual = Effort::usual(learner).at_most(other.map_or(Effort::FULL, Effort::usual));
    let effort = Effort {
        contexts: options.contexts.unwrap_or(usual.contexts),
        trials: options.trials.unwrap_or(usual.trials),
    };
    let mut words = RareWords::read(learner.space(), path, effort.contexts, learner)?;
    let ours = words.score(candidate, parent, effort)?;
    let Coverage { items, skipped } = ours.first().map(Scores::coverage).ok_or_else(|| {
        let cause = "too few pairs have a first word that the space knows and a rare word with \
                     contexts";
        Error::content(path, cause)
    })?;
    let theirs = other.map(|other| words.score(&other.into(), parent, effort)).transpose()?;
    let theirs = theirs.unwrap_or_default();
    let count = |(at, scores)| CrwCount {
        contexts: COUNTS[at],
        score: Correlation::new(scores, other.zip(theirs.get(at))),
    };
    let counts = ours.iter().enumerate().map(count).collect();
    Ok(CrwScore { items, skipped, contexts: effort.contexts, trials: effort.trials, counts })
}
