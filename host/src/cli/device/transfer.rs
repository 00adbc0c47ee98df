//! `wug device pull`, `push` and `reread`.

use std::path::Path;

use serde_json::json;
use wug_runtime::{LockedLexicon, require};

use crate::cli::moving::{check_nothing_is_lost, warn_of_clashes};
use crate::cli::output::{warn, words};
use crate::cli::reread::{ModelArg, print_reread};
use crate::cli::{Output, SpaceArg};
use crate::device::Device;
use crate::{Entry, Error, Lexicon, Result};

/// Pulls the lexicon with the `wanted` fingerprint, or else the first that has a word.
pub fn pull(
    device: &mut Device,
    file: &Path,
    wanted: Option<String>,
    output: Output,
) -> Result<()> {
    let fingerprint = |lexicon: &Lexicon| format!("{:016x}", lexicon.fingerprint());
    let mut lexicons = device.pull_all()?;
    if let Some(wanted) = wanted {
        lexicons.retain(|lexicon| fingerprint(lexicon).eq_ignore_ascii_case(&wanted));
        let absent = "the device has no word from a space with fingerprint";
        require!(!lexicons.is_empty(), WrongSpace, "{absent} {wanted}");
    } else if lexicons.len() > 1 && lexicons[0].entries().is_empty() {
        lexicons.remove(0);
    }
    for other in &lexicons[1..] {
        warn(&format!(
            "words from another space were left ({}): pull them into a file of their own with \
             --fingerprint {}",
            other.entries().len(),
            fingerprint(other)
        ));
    }

    let pulled = &lexicons[0];
    let locked = LockedLexicon::open(file)?;
    let empty = || Lexicon::for_coordinates(pulled.fingerprint(), pulled.dimensions());
    let earlier = locked.lexicon()?.unwrap_or_else(empty);
    let mut lexicon = earlier.clone();
    let clashes = lexicon.merge_from_device(pulled).map_err(|cause| match cause {
        Error::WrongSpace(_) => {
            Error::content(file, "learned in another space: pull into a new file")
        }
        other => other,
    })?;
    check_nothing_is_lost(&lexicon, &earlier, file)?;
    warn_of_clashes(&clashes, "the device");
    locked.store(&lexicon)?;
    copied(pulled, &file.display().to_string(), output)
}

pub fn push(device: &mut Device, file: &Path, space: &SpaceArg, output: Output) -> Result<()> {
    let lexicon = &Lexicon::open(file)?;
    // Only words that a masked model read need the space.
    let needs_space = lexicon.entries().iter().any(Entry::is_predicted);
    match needs_space.then(|| space.open()).transpose()?.map(|space| lexicon.for_device(&space)) {
        None => device.push(lexicon)?,
        Some(Err(Error::WrongSpace(_))) => {
            device.push(lexicon)?;
            warn(
                "the device has learned the masked model's words again by itself: to keep their \
                 meanings, push them with the lexicon's --space",
            );
        }
        Some(ready) => device.push(&ready?)?,
    }
    copied(lexicon, "the device", output)
}

pub fn reread(
    device: &mut Device,
    model: &ModelArg,
    space: &SpaceArg,
    output: Output,
) -> Result<()> {
    let space = space.open()?;
    let mut lexicon = device.pull_all()?.swap_remove(0);
    let own = lexicon.fingerprint();
    require!(
        own == space.view().fingerprint(),
        WrongSpace,
        "the device has another space (fingerprint {own:016x}): pass the one that its firmware \
             was built with as --space"
    );
    let reread = model.learner(&space)?.reread(&mut lexicon)?;
    lexicon.retain(|entry| reread.words.contains(&entry.word));
    device.push(&lexicon.for_device(&space)?)?;
    print_reread(&reread, output)
}

fn copied(lexicon: &Lexicon, place: &str, output: Output) -> Result<()> {
    let count = lexicon.entries().len();
    let line = format!("Copied {} to {place}.", words(count));
    output.print(&json!({ "copied": count }), |_| vec![line])
}
