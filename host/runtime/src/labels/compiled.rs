//! Puts labels into a space, and keeps them there as it is fitted and pruned.

use wug_core::{CompiledLabels, Labeller, MeantTokens, Method, NoLexicon, Options, Task, Unmarked};

use super::described::Described;
use super::records::labeller;
use crate::space::Section;
use crate::{Labels, Learner, Lexicon, Result, Space, require};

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
    /// their task. Fitting and pruning keep them, with their words. No example may need a lexicon.
    pub fn compile(&self) -> Result<Space> {
        let mut space = compile(self.learner.space().clone(), self.task, &self.described)?;
        if self.task == Task::Match {
            space = space.replacing_sections(|tag| tag == Task::Things.tag(), Vec::new())?;
        }
        compile(space, Task::Things, &self.things)
    }
}

/// `space` with the examples of `source`, as it describes them.
fn compile(space: Space, task: Task, source: &Described) -> Result<Space> {
    if source.examples.is_empty() {
        return Ok(space);
    }
    let learner = &Learner::new(&space, Options::new(Method::default_for(space.view())))?;
    let own = Labels::new(learner, task, &Lexicon::new(&space), source.pairs())?.described;
    let text = own.unknown.first().map_or("", String::as_str);
    require!(text.is_empty(), "\"{text}\" cannot be compiled, since the space does not know it");

    let names: Vec<_> = own.names.iter().map(String::as_str).collect();
    let examples: Vec<_> = own.examples.iter().map(|example| example.in_core()).collect();
    let mut bytes = Vec::<u8>::new();
    labeller(learner, task).compile(&names, &examples, &mut |part| bytes.extend(part));
    space.with_sections(vec![Section::bytes(task.tag(), bytes)])
}

/// What was compiled into `space` for a task, even if the space has changed since.
fn stored(space: &Space, task: Task) -> Result<Described> {
    let mut described = Described::default();
    if let Some(all) = CompiledLabels::of(space.view(), task).map_err(|cause| space.blame(cause))? {
        described.names = all.names().map(String::from).collect();
        all.examples(true, &mut |one| described.push(one.label, one.text, one.record.into()));
    }
    Ok(described)
}

/// `space` with the labels of `parent`, which it was fitted or pruned from.
pub fn recompiled(parent: &Space, space: Space) -> Result<Space> {
    TASKS.into_iter().try_fold(space, |space, task| compile(space, task, &stored(parent, task)?))
}

/// The rows of the words of all the examples that were compiled into `space`.
pub fn compiled_rows(space: &Space) -> Result<Vec<u32>> {
    let buffer = &mut Unmarked::new();
    let mut rows = Vec::new();
    for task in TASKS {
        for (_, text) in stored(space, task)?.pairs() {
            let text = wug_core::unmarked(text, buffer)?;
            rows.extend(space.find(text));
            rows.extend(
                MeantTokens::new(space.view(), &NoLexicon, "", text).flat_map(|it| it.row()),
            );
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
        let size = |(task, section): (Task, &[u8])| {
            let examples = stored(space, task)?.examples;
            let records: usize = examples.iter().map(|example| example.record.len()).sum();
            Ok(Self { task, examples: examples.len(), other_bytes: section.len() - records })
        };
        let section = |task: Task| Some((task, space.view().section(task.tag())?));
        TASKS.into_iter().filter_map(section).map(size).collect()
    }

    /// Its bytes in a space of so many `dimensions`, whose recurrent network has so many `units`.
    pub fn bytes(&self, dimensions: usize, units: usize) -> usize {
        self.other_bytes + self.examples * Labeller::record_len_of(self.task, dimensions, units)
    }
}
