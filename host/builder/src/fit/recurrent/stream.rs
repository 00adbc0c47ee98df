//! The corpus, round by round, as batches of examples.

use wug_core::Random;
use wug_core::network::input::REACH;
use wug_core::text::{Mark, Marks};
use wug_runtime::Result;

use super::model::Shard;
use super::text::{Example, Line, Target, Text, Word};
use super::vocabulary::Vocabulary;
use crate::fit::training::Batch;
use crate::sampler::Sampler;

/// Pieces of the corpus that are shuffled together.
const ROUND_PIECES: usize = 6;

/// A longer line is taken in parts of this many words, which is about as far as inference reads.
const LONGEST: usize = REACH + REACH / 2;

/// The most targets that go through the network together.
const SHARD_TARGETS: usize = 1024;

/// The negatives that a shard draws for each of its targets.
const NEGATIVES_EACH: usize = 2;

/// The fewest that it draws.
const FEWEST_NEGATIVES: usize = 512;

/// One sentence in so many is kept from the network, to calibrate on.
const HELD_OUT_SHARE: u64 = 50;

/// The pieces of the corpus whose held-out sentences are calibrated on.
const CALIBRATION_PIECES: usize = 60;

/// A rare word is seldom a target, so calibration needs this many times the pieces and the targets
/// to find several sentences of one.
const RARE_CALIBRATION: usize = 10;

/// A rare word that opens its sentence is often being defined, and definitions are scarce. So it is
/// a target this many more times.
const OPENING_REPEATS: usize = 3;

/// The share of sentences that are read as speech, and that only lose their last mark.
const SPOKEN: f32 = 0.2;
const UNFINISHED: f32 = 0.1;

/// The share of words that are read as unknown.
const WORD_DROPOUT: f32 = 0.02;

pub(super) struct Stream<'a> {
    pub text: &'a Text,
    pub vocabulary: &'a Vocabulary,
    /// The targets in a step.
    pub batch: usize,
    pub seed: u64,
    pub rare_words: bool,
}

/// A sentence goes by its content, so that its repeats are held out with it.
fn is_held_out(line: &Line) -> bool {
    line.hash().is_multiple_of(HELD_OUT_SHARE)
}

impl Stream<'_> {
    fn shards_each_batch(&self) -> usize {
        self.batch.div_ceil(SHARD_TARGETS).max(self.batch.min(2))
    }

    fn shard_targets(&self) -> usize {
        self.batch.div_ceil(self.shards_each_batch())
    }

    fn negatives(&self) -> usize {
        (NEGATIVES_EACH * self.shard_targets()).max(FEWEST_NEGATIVES)
    }

    /// For each row, its log prior in training, less the log of its chance of being among a shard's
    /// choices: as a negative, or as the answer of any target.
    pub fn offsets(&self) -> Vec<f32> {
        let Vocabulary { as_negative, as_target, .. } = self.vocabulary;
        let all_negatives: f64 = as_negative.iter().sum();
        let all_targets: f64 = as_target.iter().sum();
        let offset = |(negative, target): (&f64, &f64)| {
            let prior = (negative / all_negatives).max(1e-12);
            let expected = self.negatives() as f64 * prior
                + self.shard_targets() as f64 * target / all_targets;
            (prior / -(-expected).exp_m1()).ln() as f32
        };
        as_negative.iter().zip(as_target).map(offset).collect()
    }

    /// The batches of the round with this number.
    pub fn round(&self, number: u64) -> Result<Vec<Batch<Shard>>> {
        let random = &mut Random::stream(self.seed, number);
        let pieces = self.text.corpus.pieces_of_round(number, ROUND_PIECES, self.seed);
        let mut examples = Vec::new();
        self.text.for_each_line(pieces, |line| {
            if !is_held_out(&line) {
                self.add_examples(line, 1.0, random, &mut examples);
            }
        })?;
        if self.rare_words {
            let opening = examples.iter().filter(|example| example.targets[0].at == 0);
            let alone = |one: &Example| Example {
                words: one.words.clone(),
                targets: one.targets[..1].to_vec(),
            };
            let opening: Vec<_> = opening.map(alone).collect();
            examples.extend(opening.iter().cycle().take(OPENING_REPEATS * opening.len()).cloned());
        }
        random.shuffle(&mut examples);
        examples.iter_mut().for_each(|example| roughen(&mut example.words, random));

        let negatives = Sampler::new(self.vocabulary.as_negative.iter().copied());
        let mut batches: Vec<Batch<Shard>> = Vec::new();
        while !examples.is_empty() {
            let mut batch = Batch { shards: Vec::new(), targets: 0 };
            while batch.shards.len() < self.shards_each_batch() && !examples.is_empty() {
                let examples = take_targets(&mut examples, self.shard_targets());
                let targets = examples.iter().flat_map(|example| &example.targets);
                batch.targets += targets.clone().count() as u64;
                let answers = targets.flat_map(|target| &target.answers).map(|answer| answer.row);
                let drawn = (0..self.negatives()).map(|_| negatives.draw(random));
                let mut choices: Vec<u32> = answers.chain(drawn).collect();
                choices.sort_unstable();
                choices.dedup();
                batch.shards.push(Shard { examples, choices, seed: random.bits() });
            }
            batches.push(batch);
        }
        Ok(batches)
    }

    /// Examples that the network has never met. A corpus that is too small to spare any gives those
    /// that it has.
    pub fn held_out(&self, random: &mut Random) -> Result<Vec<Example>> {
        let boost = if self.rare_words { RARE_CALIBRATION } else { 1 };
        let count = self.text.corpus.pieces().min(boost * CALIBRATION_PIECES);
        let pieces = self.text.corpus.pieces_of_round(0, count, self.seed);
        let mut examples = Vec::new();
        let mut seen = foldhash::HashSet::default();
        for held_out in [true, false] {
            self.text.for_each_line(pieces.iter().copied(), |line| {
                if is_held_out(&line) == held_out && seen.insert(line.hash()) {
                    self.add_examples(line, boost as f32, random, &mut examples);
                }
            })?;
            if !examples.is_empty() {
                break;
            }
        }
        random.shuffle(&mut examples);
        Ok(examples)
    }

    /// `boost` multiplies each word's chance of being a target.
    fn add_examples(
        &self,
        Line { words, slot }: Line,
        boost: f32,
        random: &mut Random,
        examples: &mut Vec<Example>,
    ) {
        let keep = &self.vocabulary.keep_probabilities;
        if let Some(Target { at, mut answers, .. }) = slot {
            let first = answers[0].row;
            if keep[first as usize] > 0.0 && words.len() <= LONGEST {
                // Common words are thinned out here as they are in running text.
                answers.iter_mut().for_each(|answer| answer.share *= keep[answer.row as usize]);
                answers.retain(|answer| answer.row == first || answer.share > 0.0);
                let total: f32 = answers.iter().map(|answer| answer.share).sum();
                answers.iter_mut().for_each(|answer| answer.share /= total);
                let named = words.iter().any(|word| word.row == Some(first));
                examples.push(Example { words, targets: vec![Target { at, answers, named }] });
            }
            return;
        }

        for words in words.chunks(words.len().div_ceil(words.len().div_ceil(LONGEST))) {
            // A word that comes twice would give itself away.
            let is_single = |row| words.iter().filter(|word| word.row == Some(row)).count() == 1;
            let target = |(at, word): (usize, &Word)| {
                let row = word.row.filter(|&row| random.unit() < boost * keep[row as usize])?;
                is_single(row).then(|| Target::new(at, row))
            };
            let targets: Vec<Target> = words.iter().enumerate().filter_map(target).collect();
            if !targets.is_empty() && words.len() > 1 {
                examples.push(Example { words: words.to_vec(), targets });
            }
        }
    }
}

/// Takes examples from the end until they hold so many targets.
fn take_targets(examples: &mut Vec<Example>, wanted: usize) -> Vec<Example> {
    let mut taken = Vec::new();
    let mut targets = 0;
    while targets < wanted
        && let Some(example) = examples.pop()
    {
        targets += example.targets.len();
        taken.push(example);
    }
    taken
}

/// Makes a sentence as rough as a user's may be: speech has no punctuation and no capitals.
fn roughen(words: &mut [Word], random: &mut Random) {
    let style = random.unit();
    let spoken = |mark: Mark| if mark.is_spoken() { mark } else { Mark::None };
    if style < SPOKEN {
        for word in &mut *words {
            word.marks = Marks::new(spoken(word.marks.before()), spoken(word.marks.after()), false);
        }
    } else if let Some(last) = words.last_mut().filter(|_| style < SPOKEN + UNFINISHED) {
        last.marks = Marks::new(last.marks.before(), Mark::None, last.marks.is_capital());
    }
    for word in words {
        word.row = word.row.filter(|_| random.unit() >= WORD_DROPOUT);
    }
}
