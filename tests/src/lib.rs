//! What the tests share: the data folder, a scratch folder to run the command in, and a toy corpus.

mod checksums;
mod flash;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use wug_core::Random;

pub use self::checksums::mend_checksums;
pub use self::flash::Flash;

/// A path under `WUG_DATA`. Without that variable it says that the test is skipped, or fails in CI.
pub fn data(relative: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("WUG_DATA");
    if folder.is_none() {
        assert!(std::env::var_os("WUG_REQUIRE_DATA").is_none(), "WUG_DATA is not set");
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        // Not `eprintln!`, which the test runner would swallow.
        let notice = format!("skipped {test}: set WUG_DATA to run it\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    folder.map(|folder| std::path::absolute(Path::new(&folder).join(relative)).unwrap())
}

/// The topics of [`toy_corpus`].
pub const TOPICS: [[&str; 8]; 3] = [
    ["cat", "dog", "fox", "hare", "wolf", "mouse", "otter", "badger"],
    ["bread", "soup", "cheese", "butter", "rice", "onion", "pepper", "café"],
    ["piano", "violin", "flute", "drum", "harp", "cello", "horn", "organ"],
];

/// Sentences that each mix the words of one topic with a few that belong to none.
pub fn toy_corpus(sentences: usize) -> String {
    let mut random = Random::new(7);
    let mut text = String::new();
    for sentence in 0..sentences {
        for _ in 0..9 {
            let words = match random.below(3) {
                0 => &["the", "a", "and", "of"][..],
                _ => &TOPICS[sentence % TOPICS.len()],
            };
            text.extend([words[random.below(words.len() as u32) as usize], " "]);
        }
        text.push('\n');
    }
    text
}

/// An empty folder that the command runs in.
pub struct Folder {
    command: PathBuf,
    folder: tempfile::TempDir,
}

impl Folder {
    /// `command` is the path of the `wug` binary.
    pub fn new(command: &str) -> Self {
        Self { command: command.into(), folder: tempfile::tempdir().unwrap() }
    }

    /// A path inside the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The command, ready to start.
    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.command);
        command.args(arguments).current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command that must succeed with `--json`, and returns its result.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Runs a command that must fail cleanly, with a message that holds `expected`.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], expected: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{arguments:?}: {:?} {message}",
            output.status
        );
        assert!(output.stdout.is_empty(), "{arguments:?} printed a result");
        assert!(message.contains(expected), "{arguments:?}: \"{message}\" lacks \"{expected}\"");
    }

    /// Writes [`toy_corpus`] as `toy.txt` and trains `toy.wug` on it, the same every time.
    pub fn with_toy_space(self) -> Self {
        self.write("toy.txt", toy_corpus(3000));
        self.text(&[
            "train",
            "toy.txt",
            "-o",
            "toy.wug",
            "--dim",
            "20",
            "--sample",
            "0",
            "--epochs=5",
            "--threads",
            "1",
        ]);
        self
    }
}

/// The numbers of a JSON array.
pub fn floats(array: &Value) -> Vec<f32> {
    array.as_array().unwrap().iter().map(|value| value.as_f64().unwrap() as f32).collect()
}

/// The `word` of each object in a JSON array.
pub fn words(array: &Value) -> Vec<&str> {
    array.as_array().unwrap().iter().map(|value| value["word"].as_str().unwrap()).collect()
}

/// The length of `found - expected`, as a share of the length of `expected`.
pub fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let miss: f32 = found.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum();
    (miss / expected.iter().map(|b| b * b).sum::<f32>()).sqrt()
}
