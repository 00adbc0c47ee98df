//! Whether a device does what was meant, and nothing else.

use std::{collections::BTreeMap, fmt, path::Path};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use wug_core::{folded_label, is_same_label, marked};
use wug_runtime::{Columns, Examples, Labels, Learner, Lexicon, Result, Slot, Task};

use super::candidate::unless_unlearnable;
use super::lines::{files_in, read_rows, unless_empty, wrong_fields};

/// The mistakes that the text shows.
const SHOWN: usize = 10;

/// A request, and what it should do.
#[derive(Clone, Debug)]
pub struct Trial {
    /// What is said.
    pub request: String,
    /// The label of each command. There is none if it must do nothing.
    pub expected: Vec<String>,
    category: String,
    /// Each `slot=value` of a single command.
    slots: Vec<String>,
}

/// A folder with `actions.tsv`, `requests.tsv`, and perhaps `things.tsv`.
#[derive(Clone, Debug)]
pub struct Device {
    /// The examples of its labels.
    pub actions: Examples,
    /// Its requests.
    pub trials: Vec<Trial>,
    name: String,
    things: Option<Examples>,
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

#[derive(Clone, Debug, Serialize)]
struct Mistake {
    device: String,
    request: String,
    expected: Vec<String>,
    found: Vec<String>,
}

/// The counts for some devices, at the labels' threshold.
#[derive(Clone, Debug, Default, Serialize)]
pub struct DevicesScore {
    /// Of all the requests.
    #[serde(flatten)]
    pub all: Actions,
    /// Of each sort.
    pub categories: BTreeMap<String, Actions>,
    /// Of each device's.
    pub devices: BTreeMap<String, Actions>,
    mistakes: Vec<Mistake>,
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
        let files = ["actions.tsv", "requests.tsv"];
        let is_device = |folder: &Path| files.iter().any(|file| folder.join(file).exists());
        if is_device(folder) {
            return Ok(vec![Self::open(folder)?]);
        }
        let folders = files_in(folder, |_| true)?.into_iter().filter(|it| is_device(it));
        let lack = "neither it nor a folder in it has actions.tsv and requests.tsv";
        unless_empty(folders.map(|folder| Self::open(&folder)).try_collect()?, folder, lack)
    }

    fn open(folder: &Path) -> Result<Self> {
        let open = |name| Examples::open(folder.join(name), &Columns::default());
        let actions = open("actions.tsv")?;
        let is_label = |name: &str| actions.rows.iter().any(|row| is_same_label(&row.label, name));
        let listed = |cell: &str, between| {
            cell.split(between).map(str::trim).filter(|&part| part != "-").map_into().collect_vec()
        };
        let trial = |fields: &[&str]| {
            let [category, labels, slots, request] = *fields else {
                return wrong_fields("a category, a label, slots and a request", fields);
            };
            // A label such as "c++" is no list.
            let expected: Vec<String> = listed(labels, if is_label(labels) { '\t' } else { '+' });
            if let Some(label) = expected.iter().find(|label| !is_label(label)) {
                return Err(format!("actions.tsv has no label \"{label}\"").into());
            }
            let slots = listed(slots, ';');
            Ok(Trial { request: request.into(), expected, category: category.into(), slots })
        };
        let is_header = |row: &[&str]| row.len() == 4 && row[2].eq_ignore_ascii_case("slots");
        Ok(Self {
            name: folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into(),
            things: folder.join("things.tsv").exists().then(|| open("things.tsv")).transpose()?,
            trials: read_rows(&folder.join("requests.tsv"), "requests", is_header, trial)?,
            actions,
        })
    }

    /// Its labels, with their things.
    pub fn labels(&self, learner: &Learner) -> Result<Labels> {
        let empty = Lexicon::new(learner.space());
        let labels = Labels::of(learner, Task::Match, &empty, self.actions.clone())?;
        self.things.iter().try_fold(labels, |labels, things| labels.with_things(things.clone()))
    }
}

impl DevicesScore {
    /// Adds what `labels` make of the requests of `device`.
    pub fn add(&mut self, learner: &Learner, device: &Device, labels: &Labels) -> Result<()> {
        let empty = &Lexicon::new(learner.space());
        let answer = |it: &Trial| unless_unlearnable(labels.match_request(empty, &it.request));
        let answers: Vec<_> = device.trials.par_iter().map(answer).collect::<Result<_>>()?;
        let has_slots = device.actions.rows.iter().any(|row| marked(&row.text).next().is_some());

        for (trial, matched) in device.trials.iter().zip(answers) {
            let Trial { category, expected, slots, request } = trial.clone();
            let matched = matched.unwrap_or_default();
            let found = matched.commands.into_iter().map(|one| one.label).collect_vec();
            let written = |it: &Slot| format!("{}={}", it.slot, it.value.as_deref().unwrap_or("?"));
            let is_filled = are_same(&matched.slots.iter().map(written).collect_vec(), &slots);
            let is_command = !expected.is_empty();
            let is_right = are_same(&found, &expected);
            let is_mistake = !is_right && !found.is_empty();
            let counts_slots = has_slots && is_right && found.len() == 1;
            let device = device.name.clone();
            let of_category = self.categories.entry(category).or_default();
            let of_device = self.devices.entry(device.clone()).or_default();
            for actions in [&mut self.all, of_category, of_device] {
                actions.commands += usize::from(is_command);
                actions.right += usize::from(is_command && is_right);
                actions.wrong += usize::from(is_command && is_mistake);
                actions.others += usize::from(!is_command);
                actions.false_actions += usize::from(!is_command && is_mistake);
                actions.with_slots += usize::from(counts_slots);
                actions.slots_right += usize::from(counts_slots && is_filled);
            }
            if is_mistake {
                self.mistakes.push(Mistake { device, request, expected, found });
            }
        }
        Ok(())
    }
}

/// Whether two lists have the same names, whatever their order and case.
fn are_same(one: &[String], other: &[String]) -> bool {
    let folded = |name: &String| String::from_iter(folded_label(name));
    one.iter().map(folded).sorted().eq(other.iter().map(folded).sorted())
}

impl fmt::Display for DevicesScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.all)?;
        for (title, parts) in [("category", &self.categories), ("device", &self.devices)] {
            writeln!(f, "By {title}:")?;
            parts.iter().try_for_each(|(name, actions)| writeln!(f, "  {name:18} {actions}"))?;
        }
        if !self.mistakes.is_empty() {
            writeln!(f, "Some wrong and false actions (--json gives all):")?;
        }
        let mut mistakes = self.mistakes.iter().take(SHOWN);
        mistakes.try_for_each(|it| writeln!(f, "  {}: {}", it.found.join("+"), it.request))
    }
}

impl fmt::Display for Actions {
    /// The shares that have anything to be a share of.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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
        f.write_str(&shares.map(shown).join(", "))
    }
}
