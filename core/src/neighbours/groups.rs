//! A quicker search for a chip: only the groups of words that lie towards the query are scanned.

use super::{Best, inverse_length};
use crate::kernel::{BLOCK_ROWS, Queries};
use crate::space::format;
use crate::{Arithmetic, Encoding, Error, Space, Table};

/// The groups in a space that has any. A word's group is one byte.
pub const GROUPS: usize = 256;

/// Sixteenths of the words that are scanned.
const SIXTEENTHS: usize = 3;

/// Halvings in the search for how near a group must be.
const HALVINGS: usize = 10;

pub(super) struct Groups<'a> {
    centres: Table<'a>,
    sizes: &'a [u32; GROUPS],
    of_word: &'a [u8],
}

impl<'a> Groups<'a> {
    pub fn of(space: &Space<'a>) -> Option<Self> {
        let centres = space.tagged_table(format::GROUP_CENTRES)?;
        let (sizes, of_word) =
            space.section(format::GROUP_MEMBERS)?.split_at_checked(size_of::<[u32; GROUPS]>())?;
        let sound = centres.rows() == GROUPS && space.meaning().encoding() == Encoding::I4;
        sound.then_some(Self { centres, sizes: bytemuck::try_from_bytes(sizes).ok()?, of_word })
    }

    /// The nearest groups that together hold enough words.
    fn choose(&self, vector: &[f32], mut scratch: &mut [f32]) -> Result<[bool; GROUPS], Error> {
        let nearness = scratch.split_off_mut(..GROUPS).ok_or(Error::Scratch)?;
        let mut query = Queries::new(self.centres, 1, Arithmetic::Integer, &mut scratch)?;
        query.set(0, vector);
        for (block, scores) in nearness.chunks_mut(BLOCK_ROWS).enumerate() {
            query.score(block * BLOCK_ROWS, scores);
        }
        // Centres have about unit length, so a bar at minus the vector's lets every group in.
        let mut step = inverse_length(vector).recip();
        let mut bar = -step;
        for _ in 0..HALVINGS {
            let above = nearness.iter().zip(self.sizes).filter(|(near, _)| **near >= bar + step);
            let words = above.fold(0, |words: usize, (_, &size)| words.wrapping_add(size as usize));
            if words >= self.of_word.len() / 16 * SIXTEENTHS {
                bar += step;
            }
            step *= 0.5;
        }
        let mut chosen = [false; GROUPS];
        chosen.iter_mut().zip(&*nearness).for_each(|(chosen, near)| *chosen = *near >= bar);
        Ok(chosen)
    }
}

/// Offers `best` the words of the groups nearest to `vector`. Without groups, it returns `false`.
pub fn offer_grouped(
    space: &Space<'_>,
    vector: &[f32],
    allow: &dyn Fn(u32) -> bool,
    mut scratch: &mut [f32],
    best: &mut Best<'_>,
) -> Result<bool, Error> {
    let Some(groups) = Groups::of(space) else { return Ok(false) };
    let chosen = groups.choose(vector, scratch)?;
    let mut query = Queries::new(space.meaning(), 1, Arithmetic::Integer, &mut scratch)?;
    query.set(0, vector);
    let norms = space.inverse_norms();
    let scale = inverse_length(vector);
    let Some(scorer) = query.row_scorer() else { return Ok(false) };
    for row in 0..groups.of_word.len().min(norms.len()) {
        if chosen[usize::from(groups.of_word[row])] {
            let similarity = scorer.score(row) * (norms[row] * scale);
            if similarity > best.bar() {
                best.offer(row as u32, &[similarity], allow);
            }
        }
    }
    Ok(true)
}
