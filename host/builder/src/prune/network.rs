//! Which network the `wug` method gets in a pruned space, and how wide.

use wug_runtime::{Error, Result, Space};

use super::options::{CHIP_BUDGET, PruneOptions};
use crate::fit::{Map, recurrent};

/// The widest networks for a chip: the pooling one then runs in half a million instructions.
const CHIP_RECURRENT_UNITS: usize = 64;

/// The most dimensions of a recurrent network that is fitted for a chip.
const CHIP_RECURRENT_DIMENSIONS: usize = 64;

/// A budget under this suggests a slower chip, and the widest recurrent network for that.
const SMALL_BUDGET: u64 = 256 << 10;
const SMALL_RECURRENT_UNITS: usize = 32;

/// Beyond these, a pruned space gains more from words than from a wider network.
const HOST_RECURRENT_UNITS: usize = 128;

/// A network takes at most one part in so many of a budget.
const RECURRENT_SHARE: u64 = 4;

/// A recurrent network that is not kept leaves nothing to learn from, so it may take more.
const PARENTS_SHARE: u64 = 2;

const FEWEST_UNITS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) enum Size {
    Unfit,
    Recurrent(recurrent::Size),
}

impl Size {
    pub fn recurrent_units(self) -> usize {
        match self {
            Self::Unfit => 0,
            Self::Recurrent(size) => size.units,
        }
    }

    /// The bytes of each of the method's sections, in a space of so many `words`.
    pub fn section_bytes(self, words: usize) -> Vec<u64> {
        match self {
            Self::Unfit => Vec::new(),
            Self::Recurrent(size) => {
                size.section_bytes().chain(size.calibration_bytes(words)).collect()
            }
        }
    }

    /// `space` with the network. It has the parent's `rows` in the coordinates of `map`.
    pub fn added_to(
        self,
        parent: &Space,
        space: &Space,
        map: &Map,
        rows: &[u32],
        options: &PruneOptions,
    ) -> Result<Space> {
        space.with_sections(match (self, &options.corpus[..]) {
            (Self::Unfit, _) => Err(Error::BadOption("the space has no recurrent network that fits the budget: give a corpus to fit one on".into())),
            (Self::Recurrent(size), []) => recurrent::transplant(parent, space, map, rows, size),
            (Self::Recurrent(size), corpus) => {
                return recurrent::fit(space, corpus, &options.fit, Some(size.units));
            }
        }?)
    }
}

/// Chooses a network for each shape of space that a plan considers.
pub(super) struct Chooser {
    budget: u64,
    source: Source,
    /// A bigger parent can fill a wider network, but a small one has too few words to teach it.
    most_units: usize,
}

/// Where a recurrent network can come from.
enum Source {
    Corpus,
    Parent(recurrent::Size),
    Nowhere,
}

impl Chooser {
    pub fn new(parent: &Space, options: &PruneOptions) -> Result<Self> {
        let budget = options.budget;
        let suits =
            |own: &recurrent::Size| budget > CHIP_BUDGET || own.units <= CHIP_RECURRENT_UNITS;
        let source = if options.corpus.is_empty() {
            let own = recurrent::Size::of(parent).filter(|own| suits(own));
            own.map_or(Source::Nowhere, Source::Parent)
        } else {
            Source::Corpus
        };
        let most_units = 2 * parent.view().words().isqrt();
        Ok(Self { budget, source, most_units })
    }

    /// The most dimensions that the space should have, unless it is asked for more.
    pub fn most_dimensions(&self) -> usize {
        let is_fitted = matches!(self.source, Source::Corpus);
        if is_fitted && self.budget <= CHIP_BUDGET { CHIP_RECURRENT_DIMENSIONS } else { usize::MAX }
    }

    /// Whether the parent's network fits as it is. Fewer words then cost less than fewer dimensions.
    pub fn keeps_dimensions(&self) -> bool {
        matches!(self.source, Source::Parent(own) if self.has_room_for(own))
    }

    fn has_room_for(&self, own: recurrent::Size) -> bool {
        own.section_bytes().sum::<u64>() <= self.budget / PARENTS_SHARE
    }

    /// The network for a space of so many `words`, of which the first so many are the `common` ones
    /// of the parent. The parent's own comes first, since it has had the longest training.
    pub fn size(&self, dimensions: usize, words: usize, _common: usize) -> Size {
        match self.source {
            Source::Corpus => Size::Recurrent(self.widest_recurrent(dimensions, words)),
            Source::Parent(own) => {
                let own = recurrent::Size { dimensions, words: own.words.min(words), ..own };
                match self.has_room_for(own) {
                    true => Size::Recurrent(own),
                    false => Size::Unfit,
                }
            }
            Source::Nowhere => Size::Unfit,
        }
    }

    fn fits_recurrent(&self, size: &recurrent::Size) -> bool {
        size.section_bytes().sum::<u64>() <= self.budget / RECURRENT_SHARE
    }

    fn widest_recurrent(&self, dimensions: usize, words: usize) -> recurrent::Size {
        let most = match self.budget {
            ..SMALL_BUDGET => SMALL_RECURRENT_UNITS,
            SMALL_BUDGET..=CHIP_BUDGET => CHIP_RECURRENT_UNITS,
            _ => HOST_RECURRENT_UNITS,
        };
        let sized = |units| recurrent::Size::with_units(units, dimensions, words);
        self.widest(most, sized, |size| self.fits_recurrent(size))
    }

    fn widest<S>(&self, most: usize, sized: impl Fn(usize) -> S, fits: impl Fn(&S) -> bool) -> S {
        let widths = (FEWEST_UNITS..most.min(self.most_units) + 1).step_by(8);
        widths.rev().map(&sized).find(fits).unwrap_or_else(|| sized(FEWEST_UNITS))
    }
}
