//! A trained context2vec model: how a space stores it, and what it makes of a slot.

mod layers;
pub mod network;

use bytemuck::cast_slice;
use wug_core::Error::{Damaged, NotFitted, Version};
use wug_core::kernel::{BLOCK_ROWS, Queries, normalise};
use wug_core::neighbours::Best;
use wug_core::space::format::Tag;
use wug_core::{Arithmetic, Encoding, Method, Neighbour, Table, TableKind, Token};

use self::network::{FIRST_WORD, LONGEST_SENTENCE, Network, OTHER_WORD, Place, WIDENING};
use super::{SUBSTITUTES, Slot, window_around};
use crate::space::{Draft, Section, Vocabulary};
use crate::{Result, Space};

/// [`VERSION`] as a `u32`, then the `f32`s of [`Network::parts`].
const NETWORK: Tag = *b"C2VN";
/// A table of input vectors. See [`FIRST_WORD`].
const INPUTS: Tag = *b"C2VI";
/// A table of target vectors of unit length. That of an excluded word is zero.
const TARGETS: Tag = *b"C2VT";

const VERSION: u32 = 1;

/// The widest input vector.
pub const MOST_UNITS: usize = 1024;

/// Substitutes come from so many of the commonest words, as the paper's have a minimum count.
const CANDIDATES: usize = 30_000;

/// The sections that hold a model.
pub fn sections(
    network: &mut Network,
    inputs: &[f32],
    targets: &mut [f32],
) -> Vec<Section<'static>> {
    let mut bytes = VERSION.to_le_bytes().to_vec();
    network.parts().iter().for_each(|part| bytes.extend_from_slice(cast_slice(part)));
    for target in targets.chunks_exact_mut(network.width()) {
        normalise(target);
    }
    vec![
        Section::bytes(NETWORK, bytes),
        Section::table(INPUTS, Encoding::F16, inputs, network.units()),
        Section::table(TARGETS, Encoding::F16, targets, network.width()),
    ]
}

/// A model's sections, checked against each other.
pub(super) struct Stored<'a> {
    weights: &'a [f32],
    inputs: Table<'a>,
    targets: Table<'a>,
}

impl<'a> Stored<'a> {
    pub fn of(view: &wug_core::Space<'a>) -> Result<Self, wug_core::Error> {
        let network = view.section(NETWORK).ok_or(NotFitted(Method::Context2vec))?;
        let (version, weights) = network.split_first_chunk().ok_or(Damaged(NETWORK))?;
        if u32::from_le_bytes(*version) != VERSION {
            return Err(Version(u32::from_le_bytes(*version)));
        }
        let weights = bytemuck::try_cast_slice(weights).map_err(|_| Damaged(NETWORK))?;
        let inputs = view.tagged_table(INPUTS).filter(|table| table.dimensions() <= MOST_UNITS);
        let inputs = inputs.ok_or(Damaged(INPUTS))?;
        let targets = view.tagged_table(TARGETS).filter(|targets| {
            targets.dimensions() == WIDENING * inputs.dimensions()
                && targets.rows() + FIRST_WORD as usize == inputs.rows()
                && targets.rows() <= view.words()
        });
        Ok(Self { weights, inputs, targets: targets.ok_or(Damaged(TARGETS))? })
    }
}

pub(super) struct Context2vec {
    space: Space,
    network: Network,
}

impl Context2vec {
    pub fn new(space: &Space) -> Result<Self> {
        let stored = Stored::of(space.view()).map_err(|cause| space.blame(cause))?;
        let (weights, mut network) = (stored.weights, Network::zeros(stored.inputs.dimensions()));
        if network.parts().iter().map(|part| part.len()).sum::<usize>() != weights.len() {
            return Err(space.blame(Damaged(NETWORK)));
        }
        network.parts().into_iter().flatten().zip(weights).for_each(|(to, from)| *to = *from);
        Ok(Self { space: space.clone(), network })
    }

    /// The space that context vectors lie in: the same words in the same rows, as targets.
    pub fn target_space(&self) -> Result<Space> {
        let rows = Stored::of(self.space.view())?.targets.rows() as u32;
        let table = self.space.view().section(TARGETS).unwrap_or_default();
        let mut vocabulary = Vocabulary::of(&self.space, 0..rows);
        vocabulary.meta.parent = 0;
        let sections = vec![Section::bytes(TableKind::Meaning.tag(), table)];
        Draft { vocabulary, sections, mean: None, note: self.space.note() }.build()
    }

    /// The context vector of each slot, at unit length.
    pub fn contexts(&self, slots: &[Slot<'_>]) -> Result<Vec<Vec<f32>>> {
        let Stored { inputs, targets, .. } = Stored::of(self.space.view())?;
        let input_row = |token: &Token| {
            let row = token.row().filter(|&row| (row as usize) < targets.rows());
            row.map_or(OTHER_WORD, |row| FIRST_WORD + row)
        };
        let mut sentences = Vec::<Vec<u32>>::new();
        let mut places = Vec::new();
        for (sentence, slot) in slots.iter().enumerate() {
            let window = window_around(slot.position, slot.passage.tokens.len(), LONGEST_SENTENCE);
            places.push(Place { sentence, position: slot.position - window.start });
            sentences.push(slot.passage.tokens[window].iter().map(input_row).collect());
        }
        let sentences: Vec<&[u32]> = sentences.iter().map(Vec::as_slice).collect();
        let embed = |row, vector: &mut [f32]| inputs.read(row, vector);
        let (mut contexts, _) = self.network.forward(&sentences, &places, &embed);
        let unit = |context: &mut [f32]| {
            normalise(context);
            context.to_vec()
        };
        Ok(contexts.chunks_exact_mut(self.network.width()).map(unit).collect())
    }

    /// For each slot, the nearest targets that it and `is_candidate` allow, and their cosines.
    pub fn substitutes(
        &self,
        slots: &[Slot<'_>],
        is_candidate: impl Fn(&str) -> bool,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let targets = Stored::of(self.space.view())?.targets;
        let mut storage = vec![0.0; Queries::storage_len(&targets, slots.len(), Arithmetic::Float)];
        let mut queries =
            Queries::new(targets, slots.len(), Arithmetic::Float, &mut &mut *storage)?;
        self.contexts(slots)?.iter().enumerate().for_each(|(at, vector)| queries.set(at, vector));
        let mut found = vec![[Neighbour::default(); SUBSTITUTES]; slots.len()];
        let mut best: Vec<Best<'_>> = found.iter_mut().map(|found| Best::new(found)).collect();
        let mut cosines = vec![[0.0; BLOCK_ROWS]; slots.len()];
        for first in (0..targets.rows().min(CANDIDATES)).step_by(BLOCK_ROWS) {
            let rows = queries.score(first, cosines.as_flattened_mut()).min(CANDIDATES - first);
            for ((best, slot), cosines) in best.iter_mut().zip(slots).zip(&cosines) {
                // An excluded word's target is zero.
                best.offer(first as u32, &cosines[..rows], &|row| {
                    let is_target = cosines[row as usize - first] != 0.0;
                    is_target && is_candidate(self.space.view().word(row)) && slot.allows(row)
                });
            }
        }
        Ok(best.into_iter().map(|best| best.finish().to_vec()).collect())
    }
}
