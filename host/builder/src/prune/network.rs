//! Where a pruned space's `wug` method gets its network. It is never an untrained one.

use wug_core::network::input::WORDS;
use wug_runtime::space::{Section, decoded_rows};
use wug_runtime::{Error, Result, Space};

use super::options::{CHIP_BUDGET, PruneOptions, SLOW_CHIP_BUDGET};
use crate::fit::Map;
use crate::fit::recurrent::{self, CHIP_UNITS, SLOW_CHIP_UNITS};

/// The most dimensions of a network that is fitted for a chip.
const CHIP_DIMENSIONS: usize = 64;

const FEWEST_UNITS: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Network {
    /// A new one, fitted on the corpus.
    Fitted { budget: u64, most_units: usize },
    /// The parent's, carried into so many `dimensions`, or more once every word fits.
    Carried { own: recurrent::Size, dimensions: usize },
    /// The parent's pooling network. It has no trainer, so the coordinates stay as they are too.
    Pooling,
}

impl Network {
    /// Fails if there is no corpus, and the parent's network cannot be kept.
    pub fn choose(parent: &Space, options: &PruneOptions) -> Result<Self> {
        let view = parent.view();
        let budget = options.budget;
        if !options.corpus.is_empty() {
            // Beyond the last, a space gains more from words than from a wider network.
            let most_units = match budget {
                ..SLOW_CHIP_BUDGET => SLOW_CHIP_UNITS,
                SLOW_CHIP_BUDGET..=CHIP_BUDGET => CHIP_UNITS,
                _ => 2 * CHIP_UNITS,
            };
            // A small parent has too few words to teach a wide network.
            return Ok(Self::Fitted {
                budget,
                most_units: most_units.min(2 * view.words().isqrt()),
            });
        }

        let all = view.dimensions();
        let asked = options.dimensions.map(|asked| asked.min(all));
        let own = recurrent::Size::of(parent);
        // With under half of its dimensions, a network's guesses are soon worthless.
        let fewest = if own.is_some() { all.div_ceil(2) } else { all };
        let narrowest = asked.unwrap_or(0).max(fewest);
        // Past three fifths of the budget, the words that it displaces are the greater loss.
        let room = if view.bytes().len() as u64 <= budget { budget } else { budget / 5 * 3 };
        let is_too_wide = budget <= CHIP_BUDGET && own.is_some_and(|own| own.units > CHIP_UNITS);
        for dimensions in (narrowest..=asked.unwrap_or(all)).rev().step_by(8) {
            let network = own.map_or(Self::Pooling, |own| Self::Carried { own, dimensions });
            let bytes: u64 = network.section_bytes(parent, dimensions, view.words()).iter().sum();
            if bytes <= room && !is_too_wide {
                return Ok(network);
            }
        }
        let cause = match asked {
            Some(asked) if asked < fewest => format!("needs at least {fewest} dimensions"),
            _ => format!("is too large for a budget of {budget} bytes"),
        };
        Err(Error::BadOption(format!(
            "the space's network {cause}: give a corpus to fit a smaller one on, prune a smaller \
             space, or leave wug out of --methods"
        )))
    }

    /// The dimensions to start from and the most to have, where the network has a say.
    pub fn dimensions(self) -> (Option<usize>, usize) {
        match self {
            Self::Fitted { budget: ..=CHIP_BUDGET, .. } => (None, CHIP_DIMENSIONS),
            Self::Fitted { .. } => (None, usize::MAX),
            Self::Carried { dimensions, .. } => (Some(dimensions), usize::MAX),
            Self::Pooling => (Some(usize::MAX), usize::MAX),
        }
    }

    /// Its size in a space of this shape, if it is recurrent.
    pub fn size(self, dimensions: usize, words: usize) -> Option<recurrent::Size> {
        match self {
            Self::Fitted { budget, most_units } => {
                let sized = |units| recurrent::Size::with_units(units, dimensions, words);
                let mut sizes = (FEWEST_UNITS..most_units + 1).step_by(8).rev().map(sized);
                let fits = |size: &recurrent::Size| size.section_bytes().sum::<u64>() <= budget / 4;
                Some(sizes.find(fits).unwrap_or(sized(FEWEST_UNITS)))
            }
            Self::Carried { own, .. } => {
                Some(recurrent::Size { dimensions, words: own.words.min(words), ..own })
            }
            Self::Pooling => None,
        }
    }

    /// The most bytes that each of its sections takes in a space of this shape.
    pub fn section_bytes(self, parent: &Space, dimensions: usize, words: usize) -> Vec<u64> {
        match self.size(dimensions, words) {
            Some(size) => size.section_bytes().chain(size.calibration_bytes(words)).collect(),
            None => own_sections(parent).map(|section| section.bytes.len() as u64).collect(),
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
        match (self, self.size(map.to, rows.len())) {
            (Self::Fitted { .. }, size) => {
                recurrent::fit(space, &options.corpus, &options.fit, size.map(|size| size.units))
            }
            (_, Some(size)) => {
                space.with_sections(recurrent::carried_over(parent, space, map, rows, size)?)
            }
            (_, None) => {
                let whole = space.with_sections(own_sections(parent).collect())?;
                whole.with_sections(Vec::from_iter(own_word_rows(parent, rows)))
            }
        }
    }
}

fn own_sections(parent: &Space) -> impl Iterator<Item = Section<'_>> {
    let tags = parent.view().tags().filter(|tag| tag.starts_with(b"WG"));
    tags.filter_map(|tag| Some(Section::bytes(tag, parent.view().section(tag)?)))
}

/// The network's own rows for the commonest words, cut to `rows` if any of those words is dropped.
fn own_word_rows(parent: &Space, rows: &[u32]) -> Option<Section<'static>> {
    let table = parent.view().tagged_table(WORDS)?;
    let mut kept = recurrent::own_rows(rows);
    kept.retain(|&row| (row as usize) < table.rows());
    let values = (kept.len() < table.rows()).then(|| decoded_rows(&table, kept.into_iter()))?;
    Some(Section::table(WORDS, table.encoding(), &values, table.dimensions()))
}
