//! The parent's tables, cut to a plan.

use wug_core::kernel::add_scaled;
use wug_core::space::format;
use wug_core::{Table, TableKind};
use wug_runtime::space::{Section, decoded, decoded_rows};
use wug_runtime::{Result, Space};

use super::plan::{CbowShapes, Plan, Shape};
use super::projection::{projection, scatter};
use crate::axes::subtract_mean;
use crate::fit::Map;

pub(super) struct Tables {
    /// From the parent's coordinates to theirs.
    pub map: Map,
    pub sections: Vec<Section<'static>>,
}

impl Tables {
    pub fn new(parent: &Space, plan: &Plan) -> Result<Self> {
        let mut tables = match plan.projection {
            Some(shape) => Self::projected(parent, shape),
            None => Self { map: Map::identity(parent.view().dimensions()), sections: Vec::new() },
        };
        tables.add_words(parent, plan, TableKind::Meaning, plan.meaning);
        if let Some(shape) = plan.skip_gram_output {
            tables.add_words(parent, plan, TableKind::SkipGramOutput, shape);
        }
        if parent.view().section(format::CENTRE).is_some() {
            let centre = tables.map.apply(parent.view().centre().to_vec());
            tables.sections.push(Section::floats(format::CENTRE, &centre));
        }
        if let Some(shapes) = plan.cbow {
            tables.add_cbow(parent, plan, shapes);
        }
        if let Some(shape) = plan.a_la_carte {
            tables.add_a_la_carte(parent, shape)?;
        }
        Ok(tables)
    }

    fn projected(parent: &Space, shape: Shape) -> Self {
        let meaning = parent.view().meaning();
        let exact =
            projection(&scatter(&meaning, meaning.rows(), &[]), shape.rows, shape.dimensions);
        let section = Section::table(format::PROJECTION, shape.encoding, &exact, shape.dimensions);
        // The matrix as stored is the one applied, so that ranking in the parent can repeat it.
        let stored = Table::parse(&section.bytes).map_or(exact, |stored| decoded(&stored));
        Self { map: Map::new(stored, shape.dimensions), sections: vec![section] }
    }

    fn add_words(&mut self, parent: &Space, plan: &Plan, kind: TableKind, shape: Shape) {
        if let Some(table) = parent.view().table(kind) {
            let rows = self.map.apply(kept_rows(&table, plan, shape));
            self.add(kind, shape, &rows);
        }
    }

    /// The CBOW pair has a projection of its own: only its products with itself matter.
    fn add_cbow(&mut self, parent: &Space, plan: &Plan, shapes: CbowShapes) {
        let Some(input) = parent.view().table(TableKind::CbowInput) else { return };
        let Some(output) = parent.view().table(TableKind::CbowOutput) else { return };
        let inputs = kept_rows(&input, plan, shapes.input);
        let mut outputs = kept_rows(&output, plan, shapes.output);
        // A softmax ignores what all output rows share, so no bits need go to it.
        let shared = subtract_mean(&mut outputs, input.dimensions());

        let mut both = scatter(&output, shapes.output.rows, &shared);
        add_scaled(&mut both, 1.0, &scatter(&input, shapes.output.rows.min(input.rows()), &[]));
        let to = shapes.input.dimensions;
        let map = Map::new(projection(&both, input.dimensions(), to), to);

        self.add(TableKind::CbowInput, shapes.input, &map.apply(inputs));
        self.add(TableKind::CbowOutput, shapes.output, &map.apply(outputs));
    }

    fn add_a_la_carte(&mut self, parent: &Space, shape: Shape) -> Result<()> {
        let Self { map, sections } = self;
        let fits =
            |matrix: &Table<'_>| matrix.rows() == map.from && matrix.dimensions() == map.from;
        let Some(matrix) = parent.view().tagged_table(format::A_LA_CARTE).filter(fits) else {
            return Err(parent.blame(wug_core::Error::Damaged(format::A_LA_CARTE)));
        };
        let values = map.apply_to_inputs(map.apply(decoded(&matrix)));
        sections.push(Section::table(format::A_LA_CARTE, shape.encoding, &values, map.to));
        Ok(())
    }

    fn add(&mut self, kind: TableKind, shape: Shape, rows: &[f32]) {
        self.sections.push(Section::table(kind.tag(), shape.encoding, rows, shape.dimensions));
    }
}

fn kept_rows(table: &Table<'_>, plan: &Plan, shape: Shape) -> Vec<f32> {
    decoded_rows(table, plan.rows[..shape.rows].iter().copied())
}
