use std::path::PathBuf;

use super::Output;
use super::labels::{LabelArgs, choice_lines};
use crate::{Matched, NoLabel, Result, Slot, Task};

#[derive(clap::Args)]
pub(super) struct Match {
    /// The request
    sentence: String,
    #[command(flatten)]
    labels: LabelArgs,
    /// A file with slot:value, a tab or a comma, and a wording of it on each line
    #[arg(long, value_name = "FILE")]
    things: Option<PathBuf>,
}

impl Match {
    pub fn run(self, output: Output) -> Result<()> {
        let (labels, lexicon) = self.labels.open(Task::Match, self.things.as_deref())?;
        output.print(&labels.match_request(&lexicon, &self.sentence)?, lines)
    }
}

pub(super) fn lines(matched: &Matched) -> Vec<String> {
    let Matched { labels, unknown, slots, reason, commands, .. } = matched;
    let mut lines = Vec::new();
    for command in commands {
        let values = command
            .slots
            .iter()
            .filter_map(|it| Some(format!(" {}={}", it.slot, it.value.as_ref()?)));
        lines.push(format!("{}{}", command.label, values.collect::<String>()));
    }
    if commands.is_empty() {
        lines.push(format!("No label fits{}.", reason.map_or("", because)));
    }
    if commands.len() < 2 {
        lines.extend(choice_lines(labels));
    }

    let own = commands.iter().flat_map(|command| &command.slots);
    let all = own.chain(slots.iter().filter(|_| commands.is_empty()));
    lines.extend(all.filter(|slot| slot.value.is_none()).map(question));
    if !unknown.is_empty() {
        lines.push(format!("Unknown: {}", unknown.join(", ")));
    }
    lines
}

fn because(reason: NoLabel) -> &'static str {
    match reason {
        NoLabel::Negated => ": the request is negated",
        NoLabel::Question => ": the request is a question",
        NoLabel::Statement => ": the request is a statement",
        NoLabel::Unexplained => ": part of the request is unexplained",
        _ => " surely enough",
    }
}

fn question(Slot { slot, text, likeliest, .. }: &Slot) -> String {
    format!("Which {slot} is \"{text}\"? Perhaps: {}", likeliest.join(", "))
}
