//! Chooses how many words, dimensions and bits fit a budget.

use wug_core::internal::format::{ALIGNMENT, Entry, Header, Meta, Packed};
use wug_core::{Encoding, Method, TableKind};
use wug_runtime::internal::Vocabulary;
use wug_runtime::{Result, Space, require};

use super::{PruneOptions, groups};
use crate::fit::encoder::Size;

/// The fewest words worth calling a space, unless the parent has fewer.
const FEWEST_WORDS: usize = 16;

/// CWI keeps nearly all of its signs over this many output rows.
const CWI_ROWS: usize = 8000;

/// What a chip can scan for each word that it learns, and a budget that suggests a chip.
const CHIP_CWI_ROWS: usize = 2048;
const CHIP_BUDGET: u64 = 1 << 20;

/// A space that may go on a chip has its words grouped, if they are enough to repay the bytes.
const GROUPED_BUDGET: u64 = 4 << 20;
const GROUPED_WORDS: usize = 8192;

/// The widest network that a chip runs in half a million instructions.
const CHIP_UNITS: usize = 96;

/// Beyond this, a pruned space gains more from words than from a wider network.
const HOST_UNITS: usize = 256;

/// The encoder takes at most one part in so many of a budget.
const ENCODER_SHARE: u64 = 6;

/// The shape of one table.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub rows: usize,
    pub dimensions: usize,
    pub encoding: Encoding,
}

impl Shape {
    fn bytes(self) -> u64 {
        self.encoding.table_bytes(self.rows, self.dimensions)
    }
}

/// What the pruned space will hold.
#[derive(Debug)]
pub(super) struct Plan {
    /// The parent's rows that stay, in order.
    pub rows: Vec<u32>,
    pub meaning: Shape,
    pub skip_gram_output: Option<Shape>,
    /// Input, then output.
    pub cbow: Option<[Shape; 2]>,
    /// Absent where dimensions and encoding stay as they are.
    pub projection: Option<Shape>,
    pub a_la_carte: Option<Shape>,
    pub encoder: Option<Size>,
    pub sentence_counts: bool,
    pub grouped: bool,
}

pub(super) struct Planner<'a> {
    pub space: &'a Space,
    pub options: &'a PruneOptions,
    pub methods: &'a [Method],
    /// Rows that must stay, in order.
    pub kept: &'a [u32],
    pub note_bytes: usize,
}

impl Planner<'_> {
    /// As many words as fit at the dimensions and bits that suit the budget. Once every word fits,
    /// what is left goes to more dimensions, and then to more bits.
    pub fn plan(&self) -> Result<Plan> {
        let (view, options) = (self.space.view(), self.options);
        let most = options.words.unwrap_or(usize::MAX).min(view.words());
        let fewest = FEWEST_WORDS.min(most);
        let fits = |plan: &Plan| self.bytes(plan) <= options.budget;
        let whole = view.dimensions();
        let start =
            options.dimensions.unwrap_or_else(|| suited_dimensions(options.budget)).min(whole);
        let narrowest = options.encoding.unwrap_or(Encoding::I4);

        let all_words =
            |&(dimensions, encoding): &(usize, Encoding)| self.shaped(most, dimensions, encoding);
        let wider =
            (start..whole).step_by(8).chain([whole]).map(|dimensions| (dimensions, narrowest));
        let mut ladder: Vec<_> =
            wider.take(if options.dimensions.is_some() { 1 } else { usize::MAX }).collect();
        if options.encoding.is_none() {
            let dimensions = options.dimensions.map_or(whole, |_| start);
            let finer = Encoding::ALL
                .iter()
                .rev()
                .filter(|finer| finer.bits() <= view.meaning().encoding().bits());
            ladder.extend(finer.map(|&encoding| (dimensions, encoding)));
        }
        if let Some(plan) = ladder.iter().rev().map(all_words).find(fits) {
            return Ok(plan);
        }

        let least = self.bytes(&self.shaped(fewest, start, narrowest));
        require!(
            least <= options.budget,
            BadOption,
            "a budget of {} bytes is too small: these methods and kept words need {least}",
            options.budget
        );
        let counts: Vec<usize> = (fewest..=most).collect();
        let fitting = counts.partition_point(|&words| fits(&self.shaped(words, start, narrowest)));
        Ok(self.shaped(counts[fitting.max(1) - 1], start, narrowest))
    }

    /// The plan for the `common` most frequent words and those that must stay.
    fn shaped(&self, common: usize, dimensions: usize, encoding: Encoding) -> Plan {
        let (view, options) = (self.space.view(), self.options);
        let rare = self.kept.iter().copied().filter(|&row| row as usize >= common);
        let rows: Vec<u32> = (0..common as u32).chain(rare).collect();
        let shape = |kind, most: usize, dimensions: usize| {
            let table = view.table(kind)?;
            let covered = rows.partition_point(|&row| (row as usize) < table.rows());
            Some(Shape {
                rows: covered.clamp(1, most.max(1)),
                dimensions: dimensions.min(table.dimensions()),
                encoding,
            })
        };
        let any = |needs: fn(Method) -> bool| self.methods.iter().copied().any(needs);
        let usual_rows = if options.budget <= CHIP_BUDGET { CHIP_CWI_ROWS } else { CWI_ROWS };
        let complete = rows.len() == view.words() && encoding != Encoding::I4;
        let cwi_rows = options.cwi_rows.unwrap_or(if complete { usize::MAX } else { usual_rows });
        // The CBOW pair only ranks words by informativeness, which fewer dimensions do as well.
        let cbow_dimensions = if complete { dimensions } else { dimensions.min(64) };
        let cbow = shape(TableKind::CbowInput, usize::MAX, cbow_dimensions)
            .zip(shape(TableKind::CbowOutput, cwi_rows, cbow_dimensions))
            .filter(|_| any(Method::uses_cwi));
        let stepped = any(Method::takes_steps) || (any(Method::uses_cwi) && cbow.is_none());
        let unchanged =
            dimensions == view.dimensions() && (encoding.bits() >= 16 || view.parent().is_some());
        let matrix = |rows, encoding| Shape { rows, dimensions, encoding };
        let fine = if options.budget < CHIP_BUDGET / 4 { Encoding::I4 } else { Encoding::I8 };
        Plan {
            meaning: matrix(rows.len(), encoding),
            skip_gram_output: shape(TableKind::SkipGramOutput, usize::MAX, dimensions)
                .filter(|_| stepped),
            cbow: cbow.map(Into::into),
            projection: (!unchanged).then(|| matrix(view.dimensions(), fine)),
            a_la_carte: self
                .methods
                .contains(&Method::ALaCarte)
                .then(|| matrix(dimensions, Encoding::F16)),
            encoder: self.methods.contains(&Method::Wug).then(|| self.encoder(dimensions, common)),
            sentence_counts: options.budget > CHIP_BUDGET && self.methods.contains(&Method::Isf),
            grouped: options.budget <= GROUPED_BUDGET
                && encoding == Encoding::I4
                && rows.len() >= GROUPED_WORDS,
            rows,
        }
    }

    /// The widest network that keeps to its share of the budget.
    fn encoder(&self, dimensions: usize, words: usize) -> Size {
        let budget = self.options.budget;
        let most = if budget <= CHIP_BUDGET { CHIP_UNITS } else { HOST_UNITS };
        // A bigger space can fill a wider network, but a small one has too few words to teach it.
        let most = most.min(2 * self.space.view().words().isqrt());
        let sized = |units| Size::with_units(units, dimensions, words);
        let fits = |size: &Size| size.section_bytes().sum::<u64>() <= budget / ENCODER_SHARE;
        // The parent's own network has had the longest training.
        let own =
            Size::of(self.space).map(|own| Size { dimensions, words: own.words.min(words), ..own });
        if let Some(own) =
            own.filter(|own| fits(own) && (budget > CHIP_BUDGET || own.units <= CHIP_UNITS))
        {
            return own;
        }
        (3..=most / 8)
            .rev()
            .map(|eighths| sized(8 * eighths))
            .find(fits)
            .unwrap_or_else(|| sized(16))
    }

    /// The size of the file, or a little more.
    fn bytes(&self, plan: &Plan) -> u64 {
        let (view, words) = (self.space.view(), plan.rows.len());
        let packed = |count: usize, largest: u64| (1 + count * Packed::width_for(largest)) as u64;
        let text: u64 = plan.rows.iter().map(|&row| view.word(row).len() as u64).sum();
        let mut sections = vec![
            text,
            packed(words, text),
            packed(Vocabulary::index_slots(words), words as u64),
            packed(words, view.count(0)),
            4 * words as u64,
            4 * plan.meaning.dimensions as u64,
            size_of::<Meta>() as u64,
            self.note_bytes as u64,
        ];
        sections.extend(plan.sentence_counts.then(|| packed(words, view.count(0))));
        sections.extend(plan.skip_gram_output.map(|output| packed(output.rows, u32::MAX.into())));
        let tables = [Some(plan.meaning), plan.skip_gram_output, plan.projection, plan.a_la_carte];
        sections.extend(
            tables.into_iter().flatten().chain(plan.cbow.into_iter().flatten()).map(Shape::bytes),
        );
        sections.extend(plan.encoder.into_iter().flat_map(Size::section_bytes));
        if plan.grouped {
            sections.extend(groups::section_bytes(words, plan.meaning.dimensions));
        }
        sections.push((size_of::<Header>() + sections.len() * size_of::<Entry>()) as u64);
        sections.into_iter().map(|bytes| bytes.next_multiple_of(ALIGNMENT as u64)).sum()
    }
}

/// The dimensions that rank best for a budget, as measured on held-out words.
fn suited_dimensions(budget: u64) -> usize {
    let dimensions = 48.0 * (budget as f64 / f64::from(128 << 10)).powf(0.25);
    (dimensions / 8.0).round().clamp(2.0, 1024.0) as usize * 8
}
