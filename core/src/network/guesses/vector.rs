//! A new word's vector, among those of its guesses.

use super::{GUESSES, Guesser, Restraints, TOPIC};
use crate::Neighbour;
use crate::kernel::{add_scaled, dot, normalise, scale, sqrt};
use crate::space::bag_weight;

/// The first guesses, which the vector should lie nearer to than to its sentences' own words.
const LEADING: usize = 5;

impl Guesser<'_> {
    /// Turns `evidence` into a unit vector among the guesses'. The evidence tells apart words that
    /// are too rare to be guessed, so it keeps a share. `spare` is at least as long.
    pub fn make_vector(
        &self,
        guesses: &[Neighbour],
        restraints: &Restraints<'_>,
        spare: &mut [f32],
        evidence: &mut [f32],
    ) {
        let Some(direction) = spare.get_mut(..evidence.len()) else { return };
        let vector = evidence;
        normalise(vector);
        scale(vector, self.tuning.evidence_weight * sqrt(restraints.effective));
        // The last guess weighs nothing, so that a near tie for its place cannot move the vector.
        let floor = guesses.get(GUESSES - 1).map_or(0.0, |last| last.similarity);
        let mass = guesses.iter().fold(f32::EPSILON, |mass, guess| mass + guess.similarity - floor);
        for guess in guesses {
            self.add_direction(guess.row, (guess.similarity - floor) / mass, vector);
        }
        normalise(vector);
        if let Some(weight) = self.space.section(TOPIC).and_then(|bytes| bytes.first_chunk()) {
            self.add_topic(
                restraints.own_words.rows(),
                f32::from_le_bytes(*weight),
                direction,
                vector,
            );
        }

        let mut bar: f32 = 1.0;
        for guess in guesses.iter().take(LEADING) {
            self.read_direction(guess.row, direction);
            bar = bar.min(dot(vector, direction));
        }
        let share = (restraints.own_words.sentences() as f32).recip();
        for &row in restraints.own_words.rows() {
            // An own word that is the first guess was named as the meaning.
            if guesses.first().is_none_or(|first| first.row != row) {
                self.read_direction(row, direction);
                let excess = (dot(vector, direction) - bar).max(0.0);
                add_scaled(vector, -share * excess, direction);
            }
        }
        normalise(vector);
    }

    /// Evidence tells a word from its rivals, and so says little of what they share. `bag` says that.
    fn add_topic(&self, rows: &[u32], weight: f32, topic: &mut [f32], vector: &mut [f32]) {
        topic.fill(0.0);
        for &row in rows {
            let share = bag_weight(self.space.frequency(row));
            self.space.meaning().add(row, share, topic);
            add_scaled(topic, -share, self.space.centre());
        }
        normalise(topic);
        add_scaled(vector, weight, topic);
        // The mean points at the rarest words, of which there are many to confuse.
        topic.iter_mut().zip(self.space.mean()).for_each(|(value, mean)| *value = *mean);
        normalise(topic);
        add_scaled(vector, -0.5 * weight, topic);
        normalise(vector);
    }

    fn read_direction(&self, row: u32, direction: &mut [f32]) {
        direction.fill(0.0);
        self.add_direction(row, 1.0, direction);
    }

    fn add_direction(&self, row: u32, weight: f32, sum: &mut [f32]) {
        let inverse_norm = self.space.inverse_norms().get(row as usize).unwrap_or(&0.0);
        self.space.meaning().add(row, weight * inverse_norm, sum);
    }
}
