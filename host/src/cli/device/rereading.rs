//! Gives a device the meanings that a masked model found.

use wug_runtime::require;

use crate::cli::output::warn;
use crate::cli::reread::{ModelArg, print_reread};
use crate::cli::{Output, SpaceArg};
use crate::device::Device;
use crate::{Entry, Error, Lexicon, Result};

#[derive(clap::Args)]
pub(super) struct Reread {
    #[command(flatten)]
    model: ModelArg,
    #[command(flatten)]
    space: SpaceArg,
}

impl Reread {
    pub fn run(self, device: &mut Device, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let mut lexicon = device.pull_all()?.swap_remove(0);
        let own = lexicon.fingerprint();
        require!(
            own == space.view().fingerprint(),
            WrongSpace,
            "the device has another space (fingerprint {own:016x}): pass the one that its firmware \
             was built with as --space"
        );
        let reread = self.model.learner(&space)?.reread(&mut lexicon)?;
        lexicon.retain(|entry| reread.words.contains(&entry.word));
        device.push(&lexicon.for_device(&space)?)?;
        print_reread(&reread, output)
    }
}

/// Pushes `lexicon`. Only words that a masked model read need the space.
pub(super) fn push(device: &mut Device, lexicon: &Lexicon, space: &SpaceArg) -> Result<()> {
    if !lexicon.entries().iter().any(Entry::is_predicted) {
        return device.push(lexicon);
    }
    match lexicon.for_device(&space.open()?) {
        Err(Error::WrongSpace(_)) => {
            device.push(lexicon)?;
            warn(
                "the device has learned the masked model's words again by itself: to keep their \
                 meanings, push them with the lexicon's --space",
            );
            Ok(())
        }
        ready => device.push(&ready?),
    }
}
