//! Whether a device does what was meant, and nothing else.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use wug_core::{folded_label, is_same_label, marked};
use wug_runtime::{
    Columns, Error, Examples, Labels, Learner, Lexicon, Matched, Result, Slot, Task, files,
};

use super::lines::{fields, wrong_fields};

/// Stands for no action, and for no slots.
const NONE: &str = "-";

/// A request, and what it should do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// What sort of request it is.
    pub category: String,
    /// The label of each command. There is none if it must do nothing.
    pub expected: Vec<String>,
    /// Each `slot=value` of a single command.
    pub slots: Vec<String>,
    /// What is said.
    pub request: String,
}

/// A folder with `actions.tsv`, `requests.tsv`, and perhaps `things.tsv`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// The folder's name.
    pub name: String,
    /// The examples of its labels.
    pub actions: Examples,
    /// The values of its slots.
    pub things: Option<Examples>,
    /// Its requests.
    pub trials: Vec<Trial>,
}

/// What became of some requests.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Actions {
    /// The requests that must do something.
    pub commands: usize,
    /// Those that did just that.
    pub right: usize,
    /// Those that did something else, or only a part.
    pub wrong: usize,
    /// The requests that must do nothing.
    pub others: usize,
    /// Those that did something.
    pub false_actions: usize,
    /// The right single commands of devices that have slots.
    pub with_slots: usize,
    /// Those in which every slot was right.
    pub slots_right: usize,
}

/// A request that did what it should not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The folder's name.
    pub device: String,
    /// What was said.
    pub request: String,
    /// The labels that it should have had.
    pub expected: Vec<String>,
    /// Those that it had.
    pub found: Vec<String>,
}

/// The counts for some devices, at the labels' threshold.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DevicesScore {
    /// Of all the requests.
    #[serde(flatten)]
    pub all: Actions,
    /// Of each sort.
    pub categories: BTreeMap<String, Actions>,
    /// Of each device's.
    pub devices: BTreeMap<String, Actions>,
    /// The wrong and the false actions.
    pub mistakes: Vec<Mistake>,
}

/// Scores the device in `folder`, or else the one in each of its folders.
pub fn devices(learner: &Learner, folder: impl AsRef<Path>) -> Result<DevicesScore> {
    let mut score = DevicesScore::default();
    for device in Device::open_all(folder.as_ref())? {
        score.add(learner, &device, &device.labels(learner)?)?;
    }
    Ok(score)
}

impl Device {
    /// The device in `folder`, or else the one in each of its folders.
    pub fn open_all(folder: &Path) -> Result<Vec<Self>> {
        let is_device = |folder: &PathBuf| {
            ["actions.tsv", "requests.tsv"].iter().any(|it| folder.join(it).exists())
        };
        let entries = folder.read_dir().map_err(Error::io(folder))?.flatten();
        let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(is_device).collect();
        if is_device(&folder.into()) {
            folders = vec![folder.into()];
        } else if folders.is_empty() {
            let cause = "neither it nor a folder in it has actions.tsv and requests.tsv";
            return Err(Error::content(folder, cause));
        }
        folders.sort();
        folders.iter().map(|folder| Self::open(folder)).collect()
    }

    fn open(folder: &Path) -> Result<Self> {
        let open = |name| Examples::open(folder.join(name), &Columns::default());
        let actions = open("actions.tsv")?;
        Ok(Self {
            name: folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into(),
            things: folder.join("things.tsv").exists().then(|| open("things.tsv")).transpose()?,
            trials: read_trials(&folder.join("requests.tsv"), &actions)?,
            actions,
        })
    }

    /// Its labels, with their things.
    pub fn labels(&self, learner: &Learner) -> Result<Labels> {
        let labels =
            Labels::of(learner, Task::Match, &Lexicon::new(learner.space()), self.actions.clone())?;
        self.things.iter().try_fold(labels, |labels, things| labels.with_things(things.clone()))
    }
}

fn read_trials(path: &Path, actions: &Examples) -> Result<Vec<Trial>> {
    let is_label = |name: &str| actions.rows.iter().any(|row| is_same_label(&row.label, name));
    let listed = |cell: &str, between| -> Vec<String> {
        cell.split(between).map(str::trim).filter(|&part| part != NONE).map(String::from).collect()
    };
    let mut trials = Vec::new();
    files::for_each_line(path, |line| {
        match fields(line)[..] {
            [] => {}
            [_, _, slots, _] if trials.is_empty() && slots.eq_ignore_ascii_case("slots") => {}
            [category, labels, slots, request] => {
                // A label such as "c++" is no list.
                let expected = listed(labels, if is_label(labels) { '\t' } else { '+' });
                if let Some(label) = expected.iter().find(|label| !is_label(label)) {
                    return Err(format!("actions.tsv has no label \"{label}\""));
                }
                let slots = listed(slots, ';');
                trials.push(Trial {
                    category: category.into(),
                    expected,
                    slots,
                    request: request.into(),
                });
            }
            ref found => {
                return Err(wrong_fields("a category, a label, slots and a request", found));
            }
        }
        Ok(())
    })?;
    if trials.is_empty() {
        return Err(Error::content(path, "the file has no requests"));
    }
    Ok(trials)
}

impl DevicesScore {
    /// Adds what `labels` make of the requests of `device`.
    pub fn add(&mut self, learner: &Learner, device: &Device, labels: &Labels) -> Result<()> {
        let lexicon = &Lexicon::new(learner.space());
        let answer = |trial: &Trial| match labels.match_request(lexicon, &trial.request) {
            Err(Error::NoContext(_)) => Ok(Matched::default()),
            answer => answer,
        };
        let answers: Vec<Matched> = device.trials.par_iter().map(answer).collect::<Result<_>>()?;
        let has_slots = device.actions.rows.iter().any(|row| marked(&row.text).next().is_some());

        for (trial, matched) in device.trials.iter().zip(answers) {
            let Trial { category, expected, slots, request } = trial.clone();
            let found: Vec<_> = matched.commands.into_iter().map(|one| one.label).collect();
            let written = |it: &Slot| format!("{}={}", it.slot, it.value.as_deref().unwrap_or("?"));
            let values: Vec<_> = matched.slots.iter().map(written).collect();
            let is_command = !expected.is_empty();
            let is_right = sorted(&found) == sorted(&expected);
            let is_mistake = !is_right && !found.is_empty();
            let counts_slots = has_slots && is_right && found.len() == 1;
            let of_category = self.categories.entry(category).or_default();
            let of_device = self.devices.entry(device.name.clone()).or_default();
            for actions in [&mut self.all, of_category, of_device] {
                actions.commands += usize::from(is_command);
                actions.right += usize::from(is_command && is_right);
                actions.wrong += usize::from(is_command && is_mistake);
                actions.others += usize::from(!is_command);
                actions.false_actions += usize::from(!is_command && is_mistake);
                actions.with_slots += usize::from(counts_slots);
                actions.slots_right +=
                    usize::from(counts_slots && sorted(&values) == sorted(&slots));
            }
            let device = device.name.clone();
            self.mistakes.extend(is_mistake.then_some(Mistake {
                device,
                request,
                expected,
                found,
            }));
        }
        Ok(())
    }
}

impl std::fmt::Display for Actions {
    /// The shares that have anything to be a share of.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shares = [
            ("right", self.right, self.commands),
            ("wrong", self.wrong, self.commands),
            ("false", self.false_actions, self.others),
            ("slots right", self.slots_right, self.with_slots),
        ];
        let shares = shares.into_iter().filter(|&(_, _, whole)| whole > 0);
        let shown = |(name, part, whole)| {
            format!("{name} {:.3} ({part} of {whole})", part as f64 / whole as f64)
        };
        f.write_str(&shares.map(shown).collect::<Vec<_>>().join(", "))
    }
}

/// Some names, whatever their order and case.
fn sorted(names: &[String]) -> Vec<String> {
    let mut names: Vec<_> = names.iter().map(|name| folded_label(name).collect()).collect();
    names.sort();
    names
}
