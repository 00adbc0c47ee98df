//! Where a word's true vector ranks among the neighbours of its learned one.

use foldhash::HashMap;
use rayon::prelude::*;
use wug_core::neighbours::{scan_cosines, scan_scratch_len};
use wug_core::space::format;
use wug_core::{Arithmetic, Encoding, TableKind};
use wug_runtime::matrix::Matrix;
use wug_runtime::space::{Draft, Section, Vocabulary, decoded};
use wug_runtime::{Result, Space, require};

/// Vectors that share one pass over the table.
const BATCH: usize = 48;

/// The space to rank in: `space` itself, or its whole parent in the coordinates that pruning chose.
pub(crate) fn ranking_space(space: &Space, parent: Option<&Space>) -> Result<Space> {
    let Some(parent) = parent else { return Ok(space.clone()) };
    let view = space.view();
    let whole = parent.view();
    require!(
        view.parent().is_some(),
        WrongSpace,
        "the space was not pruned from another: leave out --parent"
    );
    require!(
        view.parent() == Some(whole.fingerprint()),
        WrongSpace,
        "the space was pruned from {:016x}, but the parent given is {:016x}",
        view.parent().unwrap_or_default(),
        whole.fingerprint()
    );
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
pub(crate) fn gold_ranks(space: &Space, learned: &[(&[f32], u32)]) -> Result<Vec<u32>> {
    // Most methods give most words the same vector in every shuffle.
    let mut places = HashMap::<(&[u8], u32), usize>::default();
    let mut distinct = Vec::new();
    let place = |&(vector, gold)| {
        *places.entry((bytemuck::cast_slice(vector), gold)).or_insert_with(|| {
            distinct.push((vector, gold));
            distinct.len() - 1
        })
    };
    let places: Vec<usize> = learned.iter().map(place).collect();
    let ranks = scan_ranks(space, &distinct)?;
    Ok(places.into_iter().map(|place| ranks[place]).collect())
}

fn scan_ranks(space: &Space, learned: &[(&[f32], u32)]) -> Result<Vec<u32>> {
    let view = space.view();
    let rank_batch = |batch: &[(&[f32], u32)]| {
        let vectors = batch.iter().map(|(vector, _)| *vector).collect::<Vec<_>>().concat();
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
            ranks[query] +=
                cosines.iter().map(|&cosine| u32::from(cosine >= bars[query])).sum::<u32>();
        })?;
        Ok(ranks)
    };
    Ok(learned.par_chunks(BATCH).map(rank_batch).collect::<Result<Vec<_>>>()?.concat())
}
