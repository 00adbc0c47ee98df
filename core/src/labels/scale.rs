//! Makes the cosines of different spaces comparable.

use crate::encoder::input::centred_direction;
use crate::kernel::dot;
use crate::{Error, Space};

/// Pairs of common words that mean much the same.
const SYNONYMS: &str = "big large small little begin start shut close quick fast road street \
    sick ill child kid shop store photo picture gift present sea ocean";

/// What a space that has none of those is taken to give.
const USUAL_COSINE: f32 = 0.6;

/// The usual cosine of two synonyms in `space`. `scratch` holds two vectors.
pub(crate) fn synonym_cosine(space: &Space<'_>, scratch: &mut [f32]) -> Result<f32, Error> {
    let scratch = scratch.get_mut(..2 * space.dimensions()).ok_or(Error::Scratch)?;
    let (first, second) = scratch.split_at_mut(space.dimensions());
    let mut rows = SYNONYMS.split_ascii_whitespace().map(|word| space.find(word));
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
