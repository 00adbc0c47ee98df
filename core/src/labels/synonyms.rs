//! Makes the cosines of different spaces comparable.

use crate::kernel::dot;
use crate::network::input::centred_direction;
use crate::text::words;
use crate::{Error, Space};

/// Pairs of common words that mean much the same.
const SYNONYMS: &str = "big large small little begin start quick fast road street \
    sick ill child kid shop store photo picture sea ocean";

/// What a space that has none of those is taken to give.
const USUAL_COSINE: f32 = 0.6;

/// How similar a word must be to a thing's wording to stand for it, where two synonyms have one.
const CLOSE: f32 = 1.15;

/// How similar it may be to any other thing's. A word that is like several is another of their kind:
/// "bathroom" is nearer to "bedroom" than most synonyms are, but it is near "kitchen" too.
const APART: f32 = 0.8;

/// Whether a word is the thing that it is most similar to, given how similar it is to the next.
pub(super) fn is_synonym(nearest: f32, next: f32) -> bool {
    nearest >= CLOSE && next < APART
}

/// The usual cosine of two synonyms in `space`. `scratch` holds two vectors.
pub(super) fn synonym_cosine(space: &Space<'_>, scratch: &mut [f32]) -> Result<f32, Error> {
    let scratch = scratch.get_mut(..2 * space.dimensions()).ok_or(Error::Scratch)?;
    let (first, second) = scratch.split_at_mut(space.dimensions());
    let mut rows = words(SYNONYMS).map(|word| space.find(word));
    let mut sum = USUAL_COSINE;
    let mut count = 1.0;
    while let (Some(one), Some(other)) = (rows.next(), rows.next()) {
        if let Some((one, other)) = one.zip(other) {
            centred_direction(space, one, first);
            centred_direction(space, other, second);
            sum += dot(first, second);
            count += 1.0;
        }
    }
    Ok((sum / count).max(0.5 * USUAL_COSINE))
}
