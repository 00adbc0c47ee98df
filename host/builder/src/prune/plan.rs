//! Chooses how many words, dimensions and bits fit a budget.

use wug_core::space::carry::CarryMap;
use wug_core::space::format::{self, ALIGNMENT, Entry, Header, Meta, Packed, Tag};
use wug_core::{Encoding, Method, TableKind};
use wug_runtime::labels::CompiledSize;
use wug_runtime::space::{Section, Vocabulary};
use wug_runtime::{Result, Space, require};

use super::groups;
use super::network::Network;
use super::options::{CHIP_BUDGET, PruneOptions, SLOW_CHIP_BUDGET};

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
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub rows: usize,
    pub dimensions: usize,
    pub encoding: Encoding,
}

/// What the pruned space will hold.
pub(super) struct Plan {
    /// The parent's rows that stay, in order.
    pub rows: Vec<u32>,
    pub dimensions: usize,
    tables: Vec<(Tag, Shape)>,
    pub has_sentence_counts: bool,
    pub is_grouped: bool,
}

impl Plan {
    pub fn table(&self, wanted: Tag) -> Option<Shape> {
        self.tables.iter().find(|(tag, _)| *tag == wanted).map(|(_, shape)| *shape)
    }

    /// The maps from the spaces that `parent` replaced. They hold while its coordinates do.
    pub fn carry_maps<'a>(&self, parent: &'a Space) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let view = parent.view();
        let is_unchanged = self.table(format::PROJECTION).is_none();
        let tags = view.tags().filter(move |&tag| is_unchanged && CarryMap::owns(tag));
        tags.filter_map(|tag| Some(Section::bytes(tag, view.section(tag)?)))
    }
}

pub(super) struct Planner<'a> {
    pub space: &'a Space,
    pub options: &'a PruneOptions,
    pub methods: Vec<Method>,
    /// Rows that must stay, in order.
    pub kept: Vec<u32>,
    pub network: Option<Network>,
    pub labels: Vec<CompiledSize>,
}

impl Planner<'_> {
    /// As many words as fit at the dimensions and bits that suit the budget. Once every word fits,
    /// what is left goes to more dimensions, and then to more bits.
    pub fn plan(&self) -> Result<Plan> {
        let view = self.space.view();
        let PruneOptions { budget, words, dimensions, encoding, .. } = *self.options;
        let most_words = words.unwrap_or(usize::MAX).min(view.words());
        let (suited, allowed) = self.network.map_or((None, usize::MAX), Network::dimensions);
        let widest = dimensions.unwrap_or(allowed).min(view.dimensions());
        let narrowest = dimensions.or(suited).unwrap_or(suited_dimensions(budget)).min(widest);
        let coarsest = encoding.unwrap_or(Encoding::I4);
        let fits = |plan: &Plan| self.bytes(plan) <= budget;

        let own_bits = view.meaning().encoding().bits();
        let finer = Encoding::ALL.iter().filter(|one| encoding.is_none() && one.bits() <= own_bits);
        let finer = finer.map(|&encoding| self.shaped(most_words, widest, encoding));
        let widths = (narrowest..widest).step_by(8).chain([widest]).rev();
        let wider = widths.map(|dimensions| self.shaped(most_words, dimensions, coarsest));
        if let Some(plan) = finer.chain(wider).find(fits) {
            return Ok(plan);
        }

        let with_words = |words| self.shaped(words, narrowest, coarsest);
        let counts: Vec<usize> = (FEWEST_WORDS.min(most_words)..=most_words).collect();
        let least = self.bytes(&with_words(counts[0]));
        require!(
            least <= budget,
            BadOption,
            "a budget of {budget} bytes is too small: these methods and kept words need {least}"
        );
        let fitting = counts.partition_point(|&words| fits(&with_words(words)));
        Ok(with_words(counts[fitting.max(1) - 1]))
    }

    /// The plan for the `common` most frequent words and those that must stay.
    fn shaped(&self, common: usize, dimensions: usize, encoding: Encoding) -> Plan {
        let view = self.space.view();
        let PruneOptions { budget, cwi_rows, output_rows, .. } = *self.options;
        let rare = self.kept.iter().copied().filter(|&row| row as usize >= common);
        let rows: Vec<u32> = (0..common as u32).chain(rare).collect();
        let any = |needs: fn(Method) -> bool| self.methods.iter().copied().any(needs);

        let mut tables = Vec::new();
        // One of the parent's tables may stop short of its words.
        let mut keep = |kind: TableKind, most_rows: usize, most_dimensions: usize| {
            let Some(table) = view.table(kind) else { return };
            let rows =
                rows.partition_point(|&row| (row as usize) < table.rows()).clamp(1, most_rows);
            let dimensions = dimensions.min(table.dimensions()).min(most_dimensions);
            tables.push((kind.tag(), Shape { rows, dimensions, encoding }));
        };
        keep(TableKind::Meaning, usize::MAX, usize::MAX);
        let has_cbow = view.table(TableKind::CbowInput).is_some();
        if any(Method::takes_steps) || (any(Method::uses_cwi) && !has_cbow) {
            keep(TableKind::SkipGramOutput, output_rows.unwrap_or(usize::MAX), usize::MAX);
        }
        if any(Method::uses_cwi) {
            let (usual_rows, most_dimensions) = match budget {
                _ if rows.len() == view.words() && encoding != Encoding::I4 => {
                    (usize::MAX, usize::MAX)
                }
                ..=CHIP_BUDGET => (CHIP_CWI_ROWS, CBOW_DIMENSIONS),
                _ => (CWI_ROWS, CBOW_DIMENSIONS),
            };
            keep(TableKind::CbowInput, usize::MAX, most_dimensions);
            keep(TableKind::CbowOutput, cwi_rows.unwrap_or(usual_rows), most_dimensions);
        }

        // Fewer bits need a turn, unless the rows have had one.
        let is_turned = view.parent().is_some() || encoding == view.meaning().encoding();
        let is_unchanged = dimensions == view.dimensions() && (encoding.bits() >= 16 || is_turned);
        if !is_unchanged && !matches!(self.network, Some(Network::Pooling)) {
            let encoding = if budget < SLOW_CHIP_BUDGET { Encoding::I4 } else { Encoding::I8 };
            tables.push((
                format::PROJECTION,
                Shape { rows: view.dimensions(), dimensions, encoding },
            ));
        }
        if self.methods.contains(&Method::ALaCarte) {
            let shape = Shape { rows: dimensions, dimensions, encoding: Encoding::F16 };
            tables.push((format::A_LA_CARTE, shape));
        }
        let has_sentence_counts = budget > CHIP_BUDGET && self.methods.contains(&Method::Isf);
        let is_grouped =
            budget <= GROUPED_BUDGET && encoding == Encoding::I4 && rows.len() >= GROUPED_WORDS;
        Plan { rows, dimensions, tables, has_sentence_counts, is_grouped }
    }

    /// The size of the file, or a little more.
    fn bytes(&self, plan: &Plan) -> u64 {
        let view = self.space.view();
        let words = plan.rows.len();
        let dimensions = plan.dimensions;
        let packed = |count: usize, largest: u64| (1 + count * Packed::width_for(largest)) as u64;
        let text: u64 = plan.rows.iter().map(|&row| view.word(row).len() as u64).sum();
        let mut sections = vec![
            text,
            packed(words, text),
            packed(Vocabulary::index_slots(words), words as u64),
            packed(words, view.count(0)),
            4 * words as u64,
            4 * dimensions as u64,
            size_of::<Meta>() as u64,
            self.space.note().len() as u64,
        ];
        sections.extend(view.section(format::CENTRE).map(|_| 4 * dimensions as u64));
        sections.extend(plan.has_sentence_counts.then(|| packed(words, view.count(0))));
        let drawn = plan.table(TableKind::SkipGramOutput.tag());
        sections.extend(drawn.map(|output| packed(output.rows, u32::MAX.into())));
        for (_, shape) in &plan.tables {
            sections.push(shape.encoding.table_bytes(shape.rows, shape.dimensions));
        }
        let mut units = 0;
        if let Some(network) = self.network {
            sections.extend(network.section_bytes(self.space, dimensions, words));
            units = network.size(dimensions, words).map_or(0, |size| size.units);
        }
        sections.extend(self.labels.iter().map(|labels| labels.bytes(dimensions, units) as u64));
        sections.extend(plan.carry_maps(self.space).map(|map| map.bytes.len() as u64));
        if plan.is_grouped {
            sections.extend(groups::section_bytes(words, dimensions));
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
