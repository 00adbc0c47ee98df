//! Labels as a section of a space, which a chip reads in place.

use wug_core::{CompiledHeader, CompiledLabels, Labeller, Method, Options, Task, Token, Unmarked};

use super::described::Described;
use super::records::{labeller, meant_tokens};
use crate::error::require;
use crate::space::Section;
use crate::{Labels, Learner, Lexicon, Result, Space};

const TASKS: [Task; 3] = [Task::Pick, Task::Match, Task::Things];

impl Labels {
    /// The labels that were [compiled](Labels::compile) into the learner's space for `task`.
    pub fn compiled(learner: &Learner, task: Task) -> Result<Option<Self>> {
        let space = learner.space();
        let described = stored(space, task)?;
        let mut labels = match labeller(learner, task).compiled() {
            _ if described.examples.is_empty() => return Ok(None),
            // A program that knew nothing of labels has changed the space.
            Err(_) => Self::new(learner, task, &Lexicon::new(space), described.pairs())?,
            Ok(_) => Self::described(learner, task, described),
        };
        if task == Task::Match {
            labels.things = stored(space, Task::Things)?;
        }
        Ok(Some(labels))
    }

    /// A copy of the space that holds these labels and their things, in place of any that it had for
    /// their task.
    ///
    /// Fitting and pruning keep them, and pruning keeps their words. No example may need a lexicon.
    pub fn compile(&self) -> Result<Space> {
        let mut space = compile(self.learner.space(), self.task, &self.described)?;
        if self.task == Task::Match {
            let is_things = |tag| tag == CompiledHeader::tag(Task::Things);
            space = space.replacing_sections(is_things, Vec::new())?;
        }
        compile(&space, Task::Things, &self.things)
    }
}

/// `space` with the examples of `source`, as it describes them.
fn compile(space: &Space, task: Task, source: &Described) -> Result<Space> {
    if source.examples.is_empty() {
        return Ok(space.clone());
    }
    let learner = Learner::new(space, Options::new(Method::default_for(space.view())))?;
    let labels = Labels::new(&learner, task, &Lexicon::new(space), source.pairs())?;
    let Described { names, examples, passed_over, .. } = &labels.described;
    let unknown = passed_over.first().map_or("", |example| &example.text);
    require!(
        unknown.is_empty(),
        "\"{unknown}\" cannot be compiled, since the space does not know it"
    );

    let labeller = labeller(&learner, task);
    let names_text: String = names.iter().map(|name| format!("{name}\n")).collect();
    let header = CompiledHeader {
        version: CompiledHeader::VERSION,
        model: labeller.model().to_bits().to_le_bytes(),
        labels: names.len() as u32,
        examples: examples.len() as u32,
        record_len: labeller.record_len() as u32,
        names_len: names_text.len() as u32,
    };
    let mut bytes = bytemuck::bytes_of(&header).to_vec();
    bytes.extend(examples.iter().flat_map(|example| &example.record));
    bytes.extend(examples.iter().flat_map(|example| example.label.to_le_bytes()));
    bytes.extend(names_text.bytes());
    bytes.extend(examples.iter().flat_map(|example| example.text.bytes().chain([b'\n'])));
    space.with_sections(vec![Section::bytes(CompiledHeader::tag(task), bytes)])
}

/// What was compiled into `space` for a task, even if the space has changed since.
fn stored(space: &Space, task: Task) -> Result<Described> {
    let compiled = CompiledLabels::of(space.view(), task).map_err(|cause| space.blame(cause))?;
    let mut described = Described::default();
    if let Some(compiled) = compiled {
        described.names = compiled.names().map(String::from).collect();
        compiled.examples(true, &mut |one| described.push(one.label, one.text, one.record.into()));
    }
    Ok(described)
}

/// `space` with the labels of `parent`, which it was fitted or pruned from.
pub fn recompiled(parent: &Space, space: Space) -> Result<Space> {
    TASKS.into_iter().try_fold(space, |space, task| compile(&space, task, &stored(parent, task)?))
}

/// The rows of the words of all the examples that were compiled into `space`.
pub fn compiled_rows(space: &Space) -> Result<Vec<u32>> {
    let lexicon = Lexicon::new(space);
    let mut rows = Vec::new();
    for task in TASKS {
        for (_, text) in stored(space, task)?.pairs() {
            let buffer = &mut Unmarked::new();
            let text = wug_core::unmarked(text, buffer)?;
            rows.extend(space.find(text));
            rows.extend(meant_tokens(space, &lexicon, text)?.iter().filter_map(Token::row));
        }
    }
    Ok(rows)
}

/// What the size of one task's section follows from.
pub struct CompiledSize {
    task: Task,
    examples: usize,
    other_bytes: usize,
}

impl CompiledSize {
    /// One for each section of labels that `space` has.
    pub fn of(space: &Space) -> Result<Vec<Self>> {
        let mut sizes = Vec::new();
        for task in TASKS {
            let Some(section) = space.view().section(CompiledHeader::tag(task)) else { continue };
            let examples = stored(space, task)?.examples;
            let records: usize = examples.iter().map(|example| example.record.len()).sum();
            let other_bytes = section.len() - records;
            sizes.push(Self { task, examples: examples.len(), other_bytes });
        }
        Ok(sizes)
    }

    /// Its bytes in a space of so many `dimensions`, whose recurrent network has so many `units`.
    pub fn bytes(&self, dimensions: usize, units: usize) -> usize {
        self.other_bytes + self.examples * Labeller::record_len_of(self.task, dimensions, units)
    }
}
