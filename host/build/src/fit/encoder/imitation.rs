//! Carries the encoder into a pruned space without a corpus: a small network imitates the parent's
//! on made-up sentences.

use rayon::prelude::*;
use wug_core::internal::dot;
use wug_core::internal::encoder::layout;
use wug_core::{BoundedOverlay, Method, NoLexicon, Options, Random, Sentence, Token, Workspace};
use wug_runtime::{Result, Space};

use super::examples::word_rows;
use super::network::{Inputs, Window};
use super::objective::{Goal, Targets};
use super::parameters::Size;
use super::training::{Schedule, train};
use crate::prune::Map;
use crate::sampler::Sampler;

/// Made-up sentences for each weight of the small network, and the most in all.
const EXAMPLES_PER_WEIGHT: u64 = 3;
const MOST_EXAMPLES: u64 = 500_000;

/// The share of a made-up sentence's words that keep to its topic.
const ON_TOPIC: f32 = 0.3;

/// A word on the topic is the nearest to it of so many draws.
const TOPIC_DRAWS: usize = 24;

/// Writes sentences with the parent's word frequencies, and one topic each.
struct Babbler<'a> {
    parent: &'a Space,
    directions: Targets,
    any_word: Sampler,
    content_word: Sampler,
}

impl Babbler<'_> {
    fn sentence(&self, random: &mut Random) -> (Vec<Token>, usize) {
        let topic = self.directions.direction(self.content_word.draw(random));
        let word = |random: &mut Random| {
            if random.unit() > ON_TOPIC {
                return self.any_word.draw(random);
            }
            let drawn = (0..TOPIC_DRAWS).map(|_| self.content_word.draw(random));
            let scored = drawn.map(|row| (dot(topic, self.directions.direction(row)), row));
            scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, row)| row)
        };
        let length = 4 + random.below(28);
        let mut tokens: Vec<Token> = (0..length).map(|_| Token::known(word(random))).collect();
        let slot = if random.below(6) == 0 { 0 } else { random.below(length) as usize };
        tokens[slot] = Token::SLOT;
        (tokens, slot)
    }

    fn evidence(&self, tokens: &mut [Token]) -> Result<Vec<f32>> {
        let view = self.parent.view();
        let learner = wug_core::Learner::new(view, &NoLexicon, Options::new(Method::Wug))?;
        let (mut scratch, mut evidence) =
            (vec![0.0; learner.scratch_len(0)], vec![0.0; view.dimensions()]);
        let (overlay, random) =
            (&mut BoundedOverlay::new(&mut [], &mut [], 0), &mut Random::new(0));
        learner.learn(
            &mut [Sentence::new(tokens)],
            &mut Workspace::new(overlay, random, &mut scratch),
            &mut evidence,
        )?;
        Ok(evidence)
    }
}

/// The weights of an encoder of `size` for `space`, which `map` pruned from `parent`.
pub(super) fn imitate(parent: &Space, space: &Space, map: &Map, size: Size) -> Result<Vec<f32>> {
    let view = parent.view();
    let counts = || (0..view.words() as u32).map(|row| view.count(row).max(1) as f64);
    let mut centred = vec![0.0; view.words() * map.from];
    (0..)
        .zip(centred.chunks_mut(map.from))
        .for_each(|(row, centred)| layout::centred_direction(view, row, centred));
    let common = counts().nth(view.words().min(1000) - 1).unwrap_or(1.0);
    let babbler = Babbler {
        parent,
        directions: Targets::new(centred, map.from),
        any_word: Sampler::new(counts()),
        content_word: Sampler::new(counts().map(|count| count.min(common))),
    };
    let word_rows = word_rows(parent, space);
    let example = |seed: u64| {
        let (mut tokens, slot) = babbler.sentence(&mut Random::new(seed));
        let word = |token: &Token| {
            token.row().map_or(layout::word_row(token) as u32, |row| word_rows[row as usize])
        };
        Ok((
            Window { words: tokens.iter().map(word).collect(), slot },
            babbler.evidence(&mut tokens)?,
        ))
    };
    let examples = (EXAMPLES_PER_WEIGHT * size.weights() as u64).min(MOST_EXAMPLES);
    let schedule = Schedule { examples, batch: 256, rate: 0.01, ablated: Vec::new() };
    let random = &mut Random::new(0);
    train(
        size,
        size.initial_weights(random),
        &Inputs::new(space),
        &schedule,
        random,
        |count, random| {
            let seeds: Vec<u64> = (0..count).map(|_| random.bits()).collect();
            let (windows, evidence): (_, Vec<_>) =
                seeds.into_par_iter().map(example).collect::<Result<_>>()?;
            Ok((
                windows,
                Goal::Match { evidence: map.apply(evidence.concat()), dimensions: map.to },
            ))
        },
    )
}
