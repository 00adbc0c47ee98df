use std::path::Path;

use indicatif::HumanBytes;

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

/// How every command that makes a space ends.
pub(super) fn save_and_describe(space: &Space, path: &Path, output: Output) -> Result<()> {
    space.save(path)?;
    output.print(&space.info(), |info| {
        [vec![format!("Wrote {}", path.display())], lines(info)].concat()
    })
}

fn lines(info: &crate::Info) -> Vec<String> {
    let crate::Info { words, dimensions, bytes, fingerprint, .. } = info;
    let casing = if info.cased { "cased" } else { "lower-case" };
    let mut lines = vec![format!("{words} {casing} words, {dimensions} dimensions, {bytes} bytes")];
    for part in &info.parts {
        let shape = part
            .table
            .map(|(rows, dimensions, encoding)| format!("{rows} x {dimensions} {encoding}"));
        let size = HumanBytes(part.bytes as u64).to_string();
        lines.push(format!("  {size:>11}  {:20} {}", part.name, shape.unwrap_or_default()));
    }
    let parent =
        info.parent.as_ref().map(|parent| format!(", pruned from {parent}")).unwrap_or_default();
    lines.push(format!("Methods: {}", info.methods.join(", ")));
    lines.push(format!("Fingerprint: {fingerprint}{parent}"));
    lines.extend(info.note.lines().map(String::from));
    lines
}
