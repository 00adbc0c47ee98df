//! What the training loop needs of a model.

use wug_runtime::matrix::{row, row_mut};

/// Weights, and a loss to lower by changing them.
pub(in crate::fit) trait Model: Sync {
    /// For progress bars and errors.
    const NAME: &'static str;

    /// What one thread learns from at a time.
    type Shard: Sync;

    /// Memory that a thread keeps from one shard to the next.
    type Scratch: Default + Send;

    /// Always in the same order.
    fn weights(&mut self) -> Weights<'_>;

    /// Adds to `gradient` that of the shard's summed loss, and returns that loss.
    fn add_gradient(
        &self,
        shard: &Self::Shard,
        scratch: &mut Self::Scratch,
        gradient: &mut Gradient,
    ) -> f64;

    /// Puts back within their bounds any weights that a step took outside.
    fn constrain(&mut self) {}
}

pub(in crate::fit) struct Weights<'a> {
    pub parts: Vec<Part<'a>>,
    pub tables: Vec<Table<'a>>,
}

impl<'a> Weights<'a> {
    /// The parts, and then the tables.
    pub fn arrays(self) -> Vec<&'a mut [f32]> {
        let tables = self.tables.into_iter().map(|table| table.weights);
        self.parts.into_iter().map(|part| part.weights).chain(tables).collect()
    }
}

/// Weights that every step changes, by AdamW.
pub(in crate::fit) struct Part<'a> {
    pub weights: &'a mut [f32],
    /// Multiplies the learning rate.
    pub rate_factor: f32,
    /// The weight decay, for each unit of the part's learning rate.
    pub decay: f32,
}

impl<'a> Part<'a> {
    /// A part with the schedule's own rate, and no decay.
    pub fn new(weights: &'a mut [f32]) -> Self {
        Self { weights, rate_factor: 1.0, decay: 0.0 }
    }
}

/// Rows that AdaGrad trains, with one sum of squares to a row. A row that is not met costs nothing.
pub(in crate::fit) struct Table<'a> {
    pub weights: &'a mut [f32],
    pub width: usize,
    /// The longest step of a row, in multiples of the learning rate.
    pub rate_factor: f32,
    /// Added to a row's summed squares, so that its first few gradients do not undo its start.
    pub initial_squares: f32,
}

impl Table<'_> {
    pub fn rows(&self) -> usize {
        self.weights.len() / self.width
    }
}

/// The gradient of a loss for a model's weights.
pub(in crate::fit) struct Gradient {
    pub parts: Vec<Vec<f32>>,
    pub tables: Vec<RowGradients>,
}

impl Gradient {
    pub fn zeros(weights: &Weights<'_>) -> Self {
        let rows = |table: &Table<'_>| RowGradients {
            width: table.width,
            places: vec![None; table.rows()],
            ..Default::default()
        };
        Self {
            parts: weights.parts.iter().map(|part| vec![0.0; part.weights.len()]).collect(),
            tables: weights.tables.iter().map(rows).collect(),
        }
    }
}

/// The gradient of those rows of a table that were met.
#[derive(Default)]
pub(in crate::fit) struct RowGradients {
    width: usize,
    /// For each row of the table, its place among those that were met.
    places: Vec<Option<u32>>,
    pub(super) met: Vec<u32>,
    values: Vec<f32>,
}

impl RowGradients {
    /// A row's gradient so far, to add to.
    pub fn row_mut(&mut self, index: u32) -> &mut [f32] {
        let place = *self.places[index as usize].get_or_insert_with(|| {
            self.met.push(index);
            self.values.resize(self.met.len() * self.width, 0.0);
            self.met.len() as u32 - 1
        });
        row_mut(&mut self.values, place as usize, self.width)
    }

    pub(super) fn row(&self, index: u32) -> Option<&[f32]> {
        self.places[index as usize].map(|place| row(&self.values, place as usize, self.width))
    }

    pub(super) fn clear(&mut self) {
        for index in self.met.drain(..) {
            self.places[index as usize] = None;
        }
        self.values.clear();
    }
}
