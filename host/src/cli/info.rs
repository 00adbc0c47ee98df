//! `wug info` and `wug carry`, and how every command that makes a space ends.

use std::path::{Path, PathBuf};

use indicatif::HumanBytes;
use wug_runtime::files::check_outputs;

use super::{Output, SpaceArg};
use crate::{Result, Space};

#[derive(clap::Args)]
pub(super) struct Info {
    #[command(flatten)]
    space: SpaceArg,
    /// Say that every byte matches its checksum. A space that does not is never opened
    #[arg(long)]
    verify: bool,
}

impl Info {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let verdict = self.verify.then(|| "Every checksum holds.".into());
        output.print(&space.info(), |info| lines(info).into_iter().chain(verdict).collect())
    }
}

#[derive(clap::Args)]
pub(super) struct Carry {
    /// The spaces that are being replaced
    #[arg(required = true, value_name = "OLD")]
    old: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// The space to write, which may be the one that --space names
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Carry {
    pub fn run(self, output: Output) -> Result<()> {
        check_outputs(&self.old, [&self.output])?;
        let old = self.old.iter().map(Space::open).collect::<Result<Vec<_>>>()?;
        save_and_describe(&crate::carry_all(&old, &self.space.open()?)?, &self.output, output)
    }
}

pub(super) fn save_and_describe(space: &Space, path: &Path, output: Output) -> Result<()> {
    space.save(path)?;
    let wrote = format!("Wrote {}", path.display());
    output.print(&space.info(), |info| [vec![wrote], lines(info)].concat())
}

fn lines(info: &crate::Info) -> Vec<String> {
    let crate::Info { words, dimensions, bytes, fingerprint, .. } = info;
    let casing = if info.cased { "cased" } else { "lower-case" };
    let mut lines = vec![format!("{words} {casing} words, {dimensions} dimensions, {bytes} bytes")];
    for part in &info.parts {
        let shape =
            part.table.map(|(rows, width, encoding)| format!("{rows} x {width} {encoding}"));
        let size = HumanBytes(part.bytes as u64).to_string();
        lines.push(format!("  {size:>11}  {:20} {}", part.name, shape.unwrap_or_default()));
    }
    let parent = info.parent.as_ref().map_or(String::new(), |one| format!(", pruned from {one}"));
    lines.push(format!("Methods: {}", info.methods.join(", ")));
    lines.push(format!("Fingerprint: {fingerprint}{parent}"));
    lines.extend(info.note.lines().map(String::from));
    lines
}
