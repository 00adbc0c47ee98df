//! Where a word's true vector ranks among the neighbours of its learned one.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use wug_core::neighbours::{scan_cosines, scan_scratch_len};
use wug_core::{Arithmetic, Encoding, TableKind, space::format};
use wug_runtime::matrix::Matrix;
use wug_runtime::space::{Draft, Section, Vocabulary, decoded};
use wug_runtime::{Error, Result, Space, require};

/// Vectors that share one pass over the table.
const BATCH: usize = 48;

/// The space to rank in: `space` itself, or its whole parent in the coordinates that pruning chose.
pub(crate) fn ranking_space(space: &Space, parent: Option<&Space>) -> Result<Space> {
    let Some(parent) = parent else { return Ok(space.clone()) };
    let view = space.view();
    let whole = parent.view();
    let given = whole.fingerprint();
    let unpruned = "the space was not pruned from another: leave out --parent";
    let own = view.parent().ok_or_else(|| Error::WrongSpace(unpruned.into()))?;
    let other =
        format!("the space was pruned from {own:016x}, but the parent given is {given:016x}");
    require!(own == given, WrongSpace, "{other}");
    let Some(projection) = view.tagged_table(format::PROJECTION) else { return Ok(parent.clone()) };
    let dimensions = view.dimensions();
    if (projection.rows(), projection.dimensions()) != (whole.dimensions(), dimensions) {
        return Err(space.blame(wug_core::Error::Damaged(format::PROJECTION)));
    }
    let rows = Matrix::new(&decoded(&whole.meaning()), whole.dimensions())
        .times(Matrix::new(&decoded(&projection), dimensions));
    let sections = vec![Section::table(TableKind::Meaning.tag(), Encoding::F32, &rows, dimensions)];
    let vocabulary = Vocabulary::of(parent, 0..whole.words() as u32);
    Draft { vocabulary, sections, mean: None, note: String::new() }.build()
}

/// For each vector, one plus the other rows that are at least as near to it as its gold row.
pub(super) fn gold_ranks<'v>(space: &Space, learned: &[(&'v [f32], u32)]) -> Result<Vec<u32>> {
    // Most methods give most words the same vector in every shuffle.
    let key = |&(vector, gold): &(&'v [f32], u32)| (bytemuck::cast_slice::<_, u8>(vector), gold);
    let distinct = learned.iter().copied().unique_by(key).collect_vec();
    let ranks = distinct.par_chunks(BATCH).map(|batch| rank_batch(space, batch));
    let ranks = ranks.collect::<Result<Vec<_>>>()?.concat();
    let ranks: HashMap<_, _> = distinct.iter().map(key).zip(ranks).collect();
    Ok(learned.iter().map(|one| ranks[&key(one)]).collect())
}

fn rank_batch(space: &Space, batch: &[(&[f32], u32)]) -> Result<Vec<u32>> {
    let view = space.view();
    let vectors = batch.iter().flat_map(|(vector, _)| *vector).copied().collect_vec();
    let mut scratch = vec![0.0; scan_scratch_len(view, batch.len(), Arithmetic::Float)];
    let mut scan = |rows, visit: &mut dyn FnMut(usize, u32, &[f32])| {
        scan_cosines(view, &vectors, rows, Arithmetic::Float, &mut scratch, visit)
    };
    // The gold's cosine comes from the same kernel as the others', so that a tie is exact.
    let mut bars = vec![0.0; batch.len()];
    for (index, &(_, gold)) in batch.iter().enumerate() {
        scan(gold as usize..gold as usize + 1, &mut |query, _, cosines| {
            if query == index {
                bars[index] = cosines[0];
            }
        })?;
    }
    let mut ranks = vec![0; batch.len()];
    scan(0..view.words(), &mut |query, _, cosines| {
        ranks[query] += cosines.iter().map(|&cosine| u32::from(cosine >= bars[query])).sum::<u32>();
    })?;
    Ok(ranks)
}
