//! Chooses how many words, dimensions and bits fit a budget.

use wug_core::space::carry::CarryMap;
use wug_core::space::format::{ALIGNMENT, CENTRE, Entry, Header, Meta, Packed};
use wug_core::{Encoding, Method, TableKind};
use wug_runtime::labels::CompiledSize;
use wug_runtime::space::{Section, Vocabulary};
use wug_runtime::{Result, Space, require};

use super::groups;
use super::network::{Chooser, Size};
use super::options::{CHIP_BUDGET, PruneOptions};

/// The fewest words worth calling a space, unless the parent has fewer.
const FEWEST_WORDS: usize = 16;

/// CWI keeps nearly all of its signs over this many output rows.
const CWI_ROWS: usize = 8000;

/// The CBOW pair only ranks words by informativeness, which so many dimensions do as well as more.
const CBOW_DIMENSIONS: usize = 64;

/// What a chip can scan for each word that it learns.
const CHIP_CWI_ROWS: usize = 2048;

/// A space that may go on a chip has its words grouped, if they are enough to repay the bytes.
const GROUPED_BUDGET: u64 = 4 << 20;
const GROUPED_WORDS: usize = 8192;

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

#[derive(Clone, Copy, Debug)]
pub(super) struct CbowShapes {
    pub input: Shape,
    pub output: Shape,
}

/// How finely a word is stored.
#[derive(Clone, Copy)]
struct Detail {
    dimensions: usize,
    encoding: Encoding,
}

/// What the pruned space will hold.
#[derive(Debug)]
pub(super) struct Plan {
    /// The parent's rows that stay, in order.
    pub rows: Vec<u32>,
    pub meaning: Shape,
    pub skip_gram_output: Option<Shape>,
    pub cbow: Option<CbowShapes>,
    /// Absent where dimensions and encoding stay as they are.
    pub projection: Option<Shape>,
    pub a_la_carte: Option<Shape>,
    pub encoder: Option<Size>,
    pub sentence_counts: bool,
    pub grouped: bool,
}

impl Plan {
    /// The maps from the spaces that `parent` replaced. They hold while its coordinates do.
    pub fn carry_maps<'a>(&self, parent: &'a Space) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let view = parent.view();
        let is_unchanged = self.projection.is_none();
        let tags = view.tags().filter(move |&tag| is_unchanged && CarryMap::owns(tag));
        tags.filter_map(|tag| Some(Section::bytes(tag, view.section(tag)?)))
    }
}

pub(super) struct Planner<'a> {
    pub space: &'a Space,
    pub options: &'a PruneOptions,
    pub methods: &'a [Method],
    /// Rows that must stay, in order.
    pub kept: &'a [u32],
    pub networks: Chooser,
    pub note_bytes: usize,
    pub labels: &'a [CompiledSize],
}

impl Planner<'_> {
    /// As many words as fit at the dimensions and bits that suit the budget. Once every word fits,
    /// what is left goes to more dimensions, and then to more bits.
    pub fn plan(&self) -> Result<Plan> {
        let budget = self.options.budget;
        let most = self.options.words.unwrap_or(usize::MAX).min(self.space.view().words());
        let fits = |plan: &Plan| self.bytes(plan) <= budget;

        let details = self.details();
        let with_every_word = |&detail| self.shaped(most, detail);
        if let Some(plan) = details.iter().rev().map(with_every_word).find(fits) {
            return Ok(plan);
        }

        let with_words = |words| self.shaped(words, details[0]);
        let fewest = FEWEST_WORDS.min(most);
        let least = self.bytes(&with_words(fewest));
        require!(
            least <= budget,
            BadOption,
            "a budget of {budget} bytes is too small: these methods and kept words need {least}"
        );
        let counts: Vec<usize> = (fewest..=most).collect();
        let fitting = counts.partition_point(|&words| fits(&with_words(words)));
        Ok(with_words(counts[fitting.max(1) - 1]))
    }

    /// What the options allow, from the detail that suits the budget to the parent's own.
    fn details(&self) -> Vec<Detail> {
        let view = self.space.view();
        let PruneOptions { budget, dimensions, encoding, .. } = *self.options;
        let has_network = self.methods.contains(&Method::Wug);
        let allowed = if has_network { self.networks.most_dimensions() } else { usize::MAX };
        let most = dimensions.unwrap_or(allowed).min(view.dimensions());
        let is_whole = has_network && self.networks.keeps_dimensions();
        let suited = if is_whole { most } else { suited_dimensions(budget) };
        let fewest = dimensions.unwrap_or(suited).min(most);

        let coarsest = encoding.unwrap_or(Encoding::I4);
        let widths = (fewest..most).step_by(8).chain([most]);
        let mut details: Vec<Detail> =
            widths.map(|dimensions| Detail { dimensions, encoding: coarsest }).collect();
        if encoding.is_none() {
            let most_bits = view.meaning().encoding().bits();
            let finer = Encoding::ALL.iter().rev().filter(|finer| finer.bits() <= most_bits);
            details.extend(finer.map(|&encoding| Detail { dimensions: most, encoding }));
        }
        details
    }

    /// The plan for the `common` most frequent words and those that must stay.
    fn shaped(&self, common: usize, detail: Detail) -> Plan {
        let Detail { dimensions, encoding } = detail;
        let view = self.space.view();
        let budget = self.options.budget;
        let rare = self.kept.iter().copied().filter(|&row| row as usize >= common);
        let rows: Vec<u32> = (0..common as u32).chain(rare).collect();

        let any = |needs: fn(Method) -> bool| self.methods.iter().copied().any(needs);
        let cbow = self.cbow(&rows, detail).filter(|_| any(Method::uses_cwi));
        let stepped = any(Method::takes_steps) || (any(Method::uses_cwi) && cbow.is_none());
        let output_rows = &rows[..rows.len().min(self.options.output_rows.unwrap_or(usize::MAX))];
        let skip_gram_output = self.table(TableKind::SkipGramOutput, output_rows, detail);

        // Fewer bits need a turn, unless the rows have had one.
        let is_turned = view.parent().is_some() || encoding == view.meaning().encoding();
        let unchanged = dimensions == view.dimensions() && (encoding.bits() >= 16 || is_turned);
        let matrix = |rows, encoding| Shape { rows, dimensions, encoding };
        let fine = if budget < CHIP_BUDGET / 4 { Encoding::I4 } else { Encoding::I8 };
        let keeps = |method| self.methods.contains(&method);
        Plan {
            meaning: matrix(rows.len(), encoding),
            skip_gram_output: skip_gram_output.filter(|_| stepped),
            cbow,
            projection: (!unchanged).then(|| matrix(view.dimensions(), fine)),
            a_la_carte: keeps(Method::ALaCarte).then(|| matrix(dimensions, Encoding::F16)),
            encoder: keeps(Method::Wug).then(|| self.networks.size(dimensions, rows.len(), common)),
            sentence_counts: budget > CHIP_BUDGET && keeps(Method::Isf),
            grouped: budget <= GROUPED_BUDGET
                && encoding == Encoding::I4
                && rows.len() >= GROUPED_WORDS,
            rows,
        }
    }

    /// What is left of one of the parent's tables, which may stop short of its words.
    fn table(&self, kind: TableKind, rows: &[u32], detail: Detail) -> Option<Shape> {
        let table = self.space.view().table(kind)?;
        Some(Shape {
            rows: rows.partition_point(|&row| (row as usize) < table.rows()).max(1),
            dimensions: detail.dimensions.min(table.dimensions()),
            encoding: detail.encoding,
        })
    }

    fn cbow(&self, rows: &[u32], mut detail: Detail) -> Option<CbowShapes> {
        let is_complete =
            rows.len() == self.space.view().words() && detail.encoding != Encoding::I4;
        let mut usual_rows = usize::MAX;
        if !is_complete {
            detail.dimensions = detail.dimensions.min(CBOW_DIMENSIONS);
            usual_rows = if self.options.budget <= CHIP_BUDGET { CHIP_CWI_ROWS } else { CWI_ROWS };
        }
        let input = self.table(TableKind::CbowInput, rows, detail)?;
        let mut output = self.table(TableKind::CbowOutput, rows, detail)?;
        output.rows = output.rows.min(self.options.cwi_rows.unwrap_or(usual_rows));
        Some(CbowShapes { input, output })
    }

    /// The size of the file, or a little more.
    fn bytes(&self, plan: &Plan) -> u64 {
        let view = self.space.view();
        let words = plan.rows.len();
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
        sections.extend(view.section(CENTRE).map(|_| 4 * plan.meaning.dimensions as u64));
        sections.extend(plan.sentence_counts.then(|| packed(words, view.count(0))));
        sections.extend(plan.skip_gram_output.map(|output| packed(output.rows, u32::MAX.into())));
        let tables = [Some(plan.meaning), plan.skip_gram_output, plan.projection, plan.a_la_carte];
        sections.extend(tables.into_iter().flatten().map(Shape::bytes));
        if let Some(CbowShapes { input, output }) = plan.cbow {
            sections.extend([input.bytes(), output.bytes()]);
        }
        sections.extend(plan.encoder.into_iter().flat_map(|size| size.section_bytes(words)));
        let units = plan.encoder.map_or(0, Size::recurrent_units);
        let labels = self.labels.iter().map(|one| one.bytes(plan.meaning.dimensions, units));
        sections.extend(labels.map(|bytes| bytes as u64));
        sections.extend(plan.carry_maps(self.space).map(|map| map.bytes.len() as u64));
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
