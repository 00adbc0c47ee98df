//! Made-up sentences, and the evidence that a space's own network gives for them. A smaller network
//! can learn from those without a corpus.

use wug_core::kernel::dot;
use wug_core::network::input::centred_direction;
use wug_core::{Method, Options, Random, Token};
use wug_runtime::{Learner, Result, Space};

use super::targets::Targets;
use crate::sampler::Sampler;

const SHORTEST_SENTENCE: u32 = 4;
const LONGEST_SENTENCE: u32 = 31;

/// One sentence in so many opens with its slot, as a definition does.
const OPENING_SHARE: u32 = 6;

/// The share of a sentence's words that keep to its topic.
const ON_TOPIC: f32 = 0.3;

/// A word on the topic is the nearest to it of so many draws.
const TOPIC_DRAWS: usize = 24;

/// As a topic, no word is likelier than the one of this rank.
const COMMON_WORDS: usize = 1000;

/// A sentence in the rows of the teacher's space, and the teacher's evidence for its slot.
pub(in crate::fit) struct Lesson {
    pub tokens: Vec<Token>,
    pub slot: usize,
    pub evidence: Vec<f32>,
}

/// Writes sentences with a space's word frequencies, and one topic each. It asks the core for
/// their evidence, so it does not matter which network the space has.
pub(in crate::fit) struct Teacher {
    learner: Learner,
    directions: Targets,
    any_word: Sampler,
    content_word: Sampler,
}

impl Teacher {
    pub fn new(space: &Space) -> Result<Self> {
        let view = space.view();
        let mut directions = vec![0.0; view.words() * view.dimensions()];
        for (row, direction) in (0..).zip(directions.chunks_exact_mut(view.dimensions())) {
            centred_direction(view, row, direction);
        }

        let count = |row: usize| view.count(row as u32).max(1) as f64;
        let common = count(view.words().min(COMMON_WORDS) - 1);
        Ok(Self {
            learner: Learner::new(space, Options::new(Method::Wug))?,
            directions: Targets::new(directions, view.dimensions()),
            any_word: Sampler::new((0..view.words()).map(count)),
            content_word: Sampler::new((0..view.words()).map(|row| count(row).min(common))),
        })
    }

    pub fn lesson(&self, random: &mut Random) -> Result<Lesson> {
        let topic = self.directions.direction(self.content_word.draw(random));
        let length = SHORTEST_SENTENCE + random.below(LONGEST_SENTENCE + 1 - SHORTEST_SENTENCE);
        let mut tokens: Vec<Token> =
            (0..length).map(|_| Token::known(self.word(topic, random))).collect();
        let slot = if random.below(OPENING_SHARE) == 0 { 0 } else { random.below(length) as usize };
        tokens[slot] = Token::SLOT;

        let evidence = self.learner.evidence(&mut tokens)?.ok_or(wug_core::Error::NoContext)?;
        Ok(Lesson { tokens, slot, evidence })
    }

    fn word(&self, topic: &[f32], random: &mut Random) -> u32 {
        if random.unit() > ON_TOPIC {
            return self.any_word.draw(random);
        }
        let drawn = (0..TOPIC_DRAWS).map(|_| self.content_word.draw(random));
        let scored = drawn.map(|row| (dot(topic, self.directions.direction(row)), row));
        scored.max_by(|(a, _), (b, _)| a.total_cmp(b)).map_or(0, |(_, row)| row)
    }
}
