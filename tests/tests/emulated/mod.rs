//! The firmware under QEMU. `.ci/cross` builds the images, and names their folder in `WUG_IMAGES`.

mod agreement;
mod budgets;
mod commands;
mod labels;
mod remote;
mod waiting;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Child;

use tempfile::TempDir;
use wug::device::Device;
use wug::{Examples, Space, Task};
use wug_core::Random;

/// A board's firmware, the space in it, and a flash that starts empty.
struct Image {
    elf: PathBuf,
    space: Space,
    folder: TempDir,
}

impl Image {
    /// Without `WUG_IMAGES` it says that the test is skipped.
    fn named(name: &str) -> Option<Self> {
        let Some(images) = std::env::var_os("WUG_IMAGES") else {
            let test = std::thread::current().name().unwrap_or("a test").to_owned();
            // Not `eprintln!`, which the test runner would swallow.
            let _ = writeln!(std::io::stderr(), "skipped {test}: .ci/cross runs it");
            return None;
        };
        let path = std::path::absolute(images).unwrap().join(name);
        let space = Space::open(path.with_extension("wug")).unwrap();
        Some(Self { elf: path.with_extension("elf"), space, folder: tempfile::tempdir().unwrap() })
    }

    fn flash(&self) -> PathBuf {
        self.folder.path().join("flash")
    }

    fn boot(&self) -> Device {
        Device::in_qemu(&self.elf, &self.flash()).unwrap()
    }

    /// Twenty words: a slot, and words of the space drawn by Zipf's law.
    fn sentence(&self, random: &mut Random) -> String {
        let view = self.space.view();
        let draw = |_| view.word((view.words() as f32).powf(random.unit()) as u32 - 1);
        let mut words: Vec<&str> = (0..19).map(draw).collect();
        words.insert(random.below(20) as usize, "___");
        words.join(" ") + "."
    }
}

fn add_labels(device: &mut Device, task: Task, file: &Path) {
    let examples = Examples::open(file, &Default::default()).unwrap();
    device.add_examples(task, &examples.rows, file).unwrap();
}

/// A QEMU whose power is cut when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}
