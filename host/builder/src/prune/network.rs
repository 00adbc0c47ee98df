//! Which network the `wug` method gets in a pruned space, and how wide.

use wug_runtime::{Result, Space, require};

use super::options::{CHIP_BUDGET, PruneOptions};
use crate::fit::{Map, Network, pooling, recurrent};

/// The widest networks for a chip: the pooling one then runs in half a million instructions.
const CHIP_POOLING_UNITS: usize = 96;
const CHIP_RECURRENT_UNITS: usize = 64;

/// The most dimensions of a recurrent network that is fitted for a chip.
const CHIP_RECURRENT_DIMENSIONS: usize = 64;

/// A budget under this suggests a slower chip, and the widest recurrent network for that.
const SMALL_BUDGET: u64 = 256 << 10;
const SMALL_RECURRENT_UNITS: usize = 32;

/// Beyond these, a pruned space gains more from words than from a wider network.
const HOST_POOLING_UNITS: usize = 256;
const HOST_RECURRENT_UNITS: usize = 128;

/// A network takes at most one part in so many of a budget.
const POOLING_SHARE: u64 = 6;
const RECURRENT_SHARE: u64 = 4;

/// A recurrent network that is not kept leaves nothing to learn from, so it may take more.
const PARENTS_SHARE: u64 = 2;

const FEWEST_UNITS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) enum Size {
    Pooling(pooling::Size),
    Recurrent(recurrent::Size),
}

impl Size {
    pub fn recurrent_units(self) -> usize {
        match self {
            Self::Pooling(_) => 0,
            Self::Recurrent(size) => size.units,
        }
    }

    /// The bytes of each of the method's sections, in a space of so many `words`.
    pub fn section_bytes(self, words: usize) -> Vec<u64> {
        match self {
            Self::Pooling(size) => size.section_bytes().collect(),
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
        let pooling = |size| pooling::Pruned { parent, space, map, size };
        space.with_sections(match (self, &options.corpus[..]) {
            (Self::Pooling(size), []) => {
                require!(
                    options.fit.network != Some(Network::Recurrent),
                    BadOption,
                    "the space has no recurrent network that fits the budget: give a corpus to fit \
                     one on"
                );
                pooling(size).carry_over()
            }
            (Self::Pooling(size), corpus) => pooling(size).refit(corpus, &options.fit),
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
    /// The parent's network, if it is a pooling one.
    own_pooling: Option<pooling::Size>,
    /// A bigger parent can fill a wider network, but a small one has too few words to teach it.
    most_units: usize,
    /// Whether a pooling network has a corpus, or a parent's, to learn from.
    pooling_is_taught: bool,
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
            let is_wanted = options.fit.network != Some(Network::Pooling);
            let own = recurrent::Size::of(parent).filter(|own| is_wanted && suits(own));
            own.map_or(Source::Nowhere, Source::Parent)
        } else if options.fit.chosen_network()? == Network::Recurrent {
            Source::Corpus
        } else {
            Source::Nowhere
        };
        let most_units = 2 * parent.view().words().isqrt();
        let own_pooling = pooling::Size::of(parent);
        let pooling_is_taught = own_pooling.is_some() || !options.corpus.is_empty();
        Ok(Self { budget, source, own_pooling, most_units, pooling_is_taught })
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
    pub fn size(&self, dimensions: usize, words: usize, common: usize) -> Size {
        match self.source {
            Source::Corpus => Size::Recurrent(self.widest_recurrent(dimensions, words)),
            Source::Parent(own) => {
                let own = recurrent::Size { dimensions, words: own.words.min(words), ..own };
                match self.has_room_for(own) {
                    true => Size::Recurrent(own),
                    false => Size::Pooling(self.pooling(dimensions, common)),
                }
            }
            Source::Nowhere => Size::Pooling(self.pooling(dimensions, common)),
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

    fn pooling(&self, dimensions: usize, words: usize) -> pooling::Size {
        if !self.pooling_is_taught {
            return pooling::Size::with_units(FEWEST_UNITS, dimensions, words);
        }
        let is_for_chip = self.budget <= CHIP_BUDGET;
        let fits =
            |size: &pooling::Size| size.section_bytes().sum::<u64>() <= self.budget / POOLING_SHARE;
        if let Some(own) = self.own_pooling {
            let own = pooling::Size { dimensions, words: own.words.min(words), ..own };
            if fits(&own) && (!is_for_chip || own.units <= CHIP_POOLING_UNITS) {
                return own;
            }
        }
        let most = if is_for_chip { CHIP_POOLING_UNITS } else { HOST_POOLING_UNITS };
        self.widest(most, |units| pooling::Size::with_units(units, dimensions, words), fits)
    }

    fn widest<S>(&self, most: usize, sized: impl Fn(usize) -> S, fits: impl Fn(&S) -> bool) -> S {
        let widths = (FEWEST_UNITS..most.min(self.most_units) + 1).step_by(8);
        widths.rev().map(&sized).find(fits).unwrap_or_else(|| sized(FEWEST_UNITS))
    }
}
