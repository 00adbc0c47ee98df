//! Cuts a space's words, dimensions and bits to a byte budget.

mod groups;
mod plan;
mod projection;

use std::path::PathBuf;

use wug_core::internal::{add_scaled, format};
use wug_core::{Encoding, Method, Options, Table, TableKind};
use wug_runtime::internal::{Draft, Section, Vocabulary, decoded, decoded_rows};
use wug_runtime::matrix::Matrix;
use wug_runtime::{Error, Learner, Result, Space, require};

use self::plan::{Plan, Planner, Shape};
use self::projection::{projection, scatter};
use crate::FitOptions;
use crate::fit::encoder;

/// The settings of [`prune`]. Whatever is `None` is chosen to suit the budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PruneOptions {
    /// The most bytes that the file may take.
    pub budget: u64,
    /// The methods to keep tables for. If empty, all that the space serves and that can be pruned.
    pub methods: Vec<Method>,
    /// Words that stay however rare they are. The space must have them.
    pub keep: Vec<String>,
    /// The most frequent words to consider.
    pub words: Option<usize>,
    /// The dimensions of the meaning table.
    pub dimensions: Option<usize>,
    /// The encoding of the word tables.
    pub encoding: Option<Encoding>,
    /// The rows of the CBOW output table, which set what CWI costs.
    pub cwi_rows: Option<usize>,
    /// Text to refit `wug` on. Without any, the space's own network is carried over.
    pub corpus: Vec<PathBuf>,
    /// How `wug` is refitted on `corpus`. Its width follows from the budget.
    pub fit: FitOptions,
}

impl PruneOptions {
    /// The best space that fits `budget` bytes.
    pub fn new(budget: u64) -> Self {
        let (methods, keep) = (Vec::new(), Vec::new());
        Self {
            budget,
            methods,
            keep,
            words: None,
            dimensions: None,
            encoding: None,
            cwi_rows: None,
            corpus: Vec::new(),
            fit: FitOptions::new(Method::Wug),
        }
    }

    fn methods_for(&self, space: &Space) -> Result<Vec<Method>> {
        let refitted = |method| method == Method::Wug && !self.corpus.is_empty();
        if self.methods.is_empty() {
            let served: Vec<Method> =
                space.methods().filter(|&method| can_be_pruned(method)).collect();
            return Ok(Method::ALL
                .iter()
                .copied()
                .filter(|method| served.contains(method) || refitted(*method))
                .collect());
        }
        require!(
            self.corpus.is_empty() || self.methods.contains(&Method::Wug),
            BadOption,
            "a corpus is only for refitting wug, which is not among the methods"
        );
        for &method in self.methods.iter().filter(|&&method| !refitted(method)) {
            require!(
                can_be_pruned(method),
                BadOption,
                "{method} cannot be pruned: prune first, then run `wug fit`"
            );
            Learner::new(space, Options::new(method))?;
        }
        Ok(self.methods.clone())
    }

    fn kept_rows(&self, space: &Space) -> Result<Vec<u32>> {
        let missing: Vec<&str> = self
            .keep
            .iter()
            .map(String::as_str)
            .filter(|word| space.find(word).is_none())
            .collect();
        require!(
            missing.is_empty(),
            BadOption,
            "the space lacks {} of the words to keep, such as {}: take them off the list, and learn them instead",
            missing.len(),
            missing[..missing.len().min(10)].join(", ")
        );
        let mut rows: Vec<u32> = self.keep.iter().filter_map(|word| space.find(word)).collect();
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }
}

/// A language model is not cut down with its space.
fn can_be_pruned(method: Method) -> bool {
    !method.runs_language_model()
}

/// A smaller space that remembers its parent, and how the parent's coordinates map to its own.
///
/// ```
/// let mut options = wug_build::PruneOptions::new(64 << 10);
/// options.methods = vec![wug_runtime::Method::Bag];
/// options.keep = vec!["violin".into()];
/// let small = wug_build::prune(&wug_runtime::Space::built_in()?, &options)?;
/// assert!(small.info().bytes <= 64 << 10 && small.find("violin").is_some());
/// # Ok::<(), wug_runtime::Error>(())
/// ```
pub fn prune(space: &Space, options: &PruneOptions) -> Result<Space> {
    let counts = [options.words, options.dimensions, options.cwi_rows];
    require!(!counts.contains(&Some(0)), BadOption, "words, dim and cwi-rows must be at least 1");
    let (methods, kept, note) =
        (options.methods_for(space)?, options.kept_rows(space)?, space.note());
    let plan = Planner { space, options, methods: &methods, kept: &kept, note_bytes: note.len() }
        .plan()?;
    // The new space gets new checksums, which would hide any damage.
    space.verify()?;
    let view = space.view();

    let mut sections = Vec::new();
    let mut map = Map::identity(view.dimensions());
    if let Some(shape) = plan.projection {
        let meaning = view.meaning();
        let exact =
            projection(&scatter(&meaning, meaning.rows(), &[]), shape.rows, shape.dimensions);
        let section = Section::table(format::PROJECTION, shape.encoding, &exact, shape.dimensions);
        // The matrix as stored is the one applied, so that ranking in the parent can repeat it.
        map = Map {
            matrix: Table::parse(&section.bytes).map(|stored| decoded(&stored)),
            from: shape.rows,
            to: shape.dimensions,
        };
        sections.push(section);
    }
    let words = [
        (TableKind::Meaning, Some(plan.meaning)),
        (TableKind::SkipGramOutput, plan.skip_gram_output),
    ];
    for (kind, shape) in words {
        if let Some((table, shape)) = view.table(kind).zip(shape) {
            sections.push(map.table(
                kind,
                shape,
                decoded_rows(&table, plan.rows[..shape.rows].iter().copied()),
            ));
        }
    }
    sections.extend(cbow_sections(space, &plan).into_iter().flatten());
    if let Some(shape) = plan.a_la_carte {
        let matrix = view
            .tagged_table(format::A_LA_CARTE)
            .filter(|matrix| (matrix.rows(), matrix.dimensions()) == (map.from, map.from));
        let matrix =
            matrix.ok_or_else(|| space.blame(wug_core::Error::Damaged(format::A_LA_CARTE)))?;
        let values = map.apply_to_inputs(map.apply(decoded(&matrix)));
        sections.push(Section::table(format::A_LA_CARTE, shape.encoding, &values, map.to));
    }

    let mut vocabulary = Vocabulary::of(space, plan.rows.iter().copied());
    vocabulary.meta.parent = view.fingerprint();
    vocabulary.sentence_counts = vocabulary.sentence_counts.filter(|_| plan.sentence_counts);
    let mut pruned =
        Draft { vocabulary, sections, mean: Some(map.apply(view.mean().to_vec())), note }
            .build()?;
    if plan.grouped {
        pruned = pruned.with_sections(groups::sections(&pruned))?;
    }
    if let Some(size) = plan.encoder {
        let sections = match &options.corpus[..] {
            [] => encoder::carry_over(space, &pruned, &map, size)?,
            corpus => {
                let vectors = map.apply(decoded(&view.meaning()));
                let start = encoder::transplanted(space, &map, size);
                let network = Some((size, start));
                encoder::fit_for(&pruned, space, vectors, network, corpus, &options.fit)?
            }
        };
        pruned = pruned.with_sections(sections)?;
    }
    match pruned.view().bytes().len() as u64 <= options.budget {
        true => Ok(pruned),
        false => {
            Err(Error::request("the space came out over budget: check it with `wug info --verify`"))
        }
    }
}

/// Takes rows from the parent's coordinates to the pruned space's.
pub(crate) struct Map {
    /// `from` rows of `to` values, or `None` for no change.
    matrix: Option<Vec<f32>>,
    pub from: usize,
    pub to: usize,
}

impl Map {
    fn identity(dimensions: usize) -> Self {
        Self { matrix: None, from: dimensions, to: dimensions }
    }

    /// Maps rows of `from` values.
    pub fn apply(&self, rows: Vec<f32>) -> Vec<f32> {
        let Some(matrix) = &self.matrix else { return rows };
        Matrix::new(&rows, self.from).times(Matrix::new(matrix, self.to))
    }

    /// Turns a matrix that takes the parent's vectors into one that takes the pruned space's.
    pub fn apply_to_inputs(&self, weights: Vec<f32>) -> Vec<f32> {
        let Some(matrix) = &self.matrix else { return weights };
        Matrix::new(matrix, self.to)
            .transposed()
            .times(Matrix::new(&weights, weights.len() / self.from))
    }

    fn table(&self, kind: TableKind, shape: Shape, rows: Vec<f32>) -> Section<'static> {
        Section::table(kind.tag(), shape.encoding, &self.apply(rows), shape.dimensions)
    }
}

/// The CBOW pair, under a projection of its own: only its products with itself matter.
fn cbow_sections(space: &Space, plan: &Plan) -> Option<[Section<'static>; 2]> {
    let [input_shape, output_shape] = plan.cbow?;
    let (input, output) =
        space.view().table(TableKind::CbowInput).zip(space.view().table(TableKind::CbowOutput))?;
    let rows = |table, shape: Shape| decoded_rows(table, plan.rows[..shape.rows].iter().copied());
    let (from, to) = (input.dimensions(), input_shape.dimensions);
    // A softmax ignores what all output rows share, so no bits need go to it.
    let mut outputs = rows(&output, output_shape);
    let mut shared = vec![0.0; from];
    outputs
        .chunks(from)
        .for_each(|row| add_scaled(&mut shared, (output_shape.rows as f32).recip(), row));
    outputs.chunks_mut(from).for_each(|row| add_scaled(row, -1.0, &shared));

    let mut both = scatter(&output, output_shape.rows, &shared);
    add_scaled(&mut both, 1.0, &scatter(&input, output_shape.rows.min(input.rows()), &[]));
    let map = Map { matrix: Some(projection(&both, from, to)), from, to };
    let inputs = map.table(TableKind::CbowInput, input_shape, rows(&input, input_shape));
    Some([inputs, map.table(TableKind::CbowOutput, output_shape, outputs)])
}
