mod labels;
mod rereading;
mod teaching;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use wug_runtime::{LockedLexicon, unused_options};

use self::labels::{Labels, Match, Pick};
use self::rereading::{Reread, push};
use self::teaching::{Listen, heard_lines, teach};
use super::learn::lesson_lines;
use super::learning::{Switches, method_parser, warn_of_unused};
use super::moving::{check_nothing_is_lost, warn_of_clashes};
use super::near::{Top, neighbour_lines};
use super::output::warn;
use super::teaching::TeachingArgs;
use super::{Output, SpaceArg};
use crate::device::{self, Instructions, Outcome, Settings};
use crate::{Among, Answer, Entry, Error, Lexicon, Method, Options, Result};

#[derive(clap::Args)]
pub(super) struct Device {
    /// The board's serial port
    #[arg(long, value_name = "PATH", global = true, conflicts_with_all = ["qemu", "flash"])]
    port: Option<PathBuf>,
    /// The port's speed
    #[arg(long, value_name = "N", global = true, default_value_t = 115_200)]
    baud: u32,
    /// Boot this image in QEMU
    #[arg(long, value_name = "ELF", global = true)]
    qemu: Option<PathBuf>,
    /// The file that holds the emulated flash [default: ELF.flash]
    #[arg(long, value_name = "FILE", global = true)]
    flash: Option<PathBuf>,
    /// If the lexicon is full, drop its least useful untaught word for a new one
    #[arg(long, global = true)]
    make_room: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Learn a word on the device, which keeps it in flash
    Learn(Learn),
    /// Learn the new words of an utterance
    Listen(Listen),
    /// Say what a word means, or does not
    Teach(TeachingArgs),
    /// Show what a learned word may mean
    Guess {
        /// A word of the device's lexicon
        word: String,
    },
    /// Give a word one of the device's labels
    Pick(Pick),
    /// Give a request one of the device's labels
    Match(Match),
    /// List, add or remove the device's labels
    Labels(Labels),
    /// Show a word's neighbours
    Near {
        /// A word of the device's space or lexicon
        word: String,
        #[command(flatten)]
        top: Top,
        /// Which words may be neighbours: the space's, the lexicon's, or both
        #[arg(long, value_parser = ["known", "learned", "all"], default_value = "all")]
        among: String,
    },
    /// List the learned words
    List,
    /// Show the sentences that the device has kept of a word
    Show {
        /// A learned word
        word: String,
    },
    /// Remove a learned word, or one of its sentences
    Forget {
        /// The word
        #[arg(required_unless_present = "all")]
        word: Option<String>,
        /// Erase the whole lexicon
        #[arg(long, conflicts_with = "word")]
        all: bool,
        /// Remove only this sentence
        #[arg(long, value_name = "TEXT", conflicts_with = "all", allow_hyphen_values = true)]
        sentence: Option<String>,
    },
    /// Describe the device's space, lexicon and limits
    Info,
    /// Merge the device's words into a lexicon file
    Pull {
        /// The file, which keeps its other words
        file: PathBuf,
        /// Copy the words that are left from the space with this fingerprint
        #[arg(long, value_name = "HEX")]
        fingerprint: Option<String>,
    },
    /// Merge a lexicon file's words into the device's
    Push {
        /// A lexicon learned in the device's space
        file: PathBuf,
        #[command(flatten)]
        space: SpaceArg,
    },
    /// Have a masked language model read the device's words again, and send back their meanings
    Reread(Reread),
}

#[derive(clap::Args)]
struct Learn {
    /// The word, or a term of several words
    word: String,
    /// Sentences that hold the word, or ___ in its place
    #[arg(required = true, value_name = "SENTENCE")]
    sentences: Vec<String>,
    /// How to learn [default: the one that `wug device info` gives]
    #[arg(long, value_name = "M", value_parser = method_parser(), ignore_case = true)]
    method: Option<Method>,
    #[command(flatten)]
    switches: Switches,
    #[command(flatten)]
    top: Top,
}

#[derive(Serialize)]
struct CountedAnswer {
    #[serde(flatten)]
    answer: Answer,
    instructions: Option<Instructions>,
}

impl Device {
    pub fn run(self, output: Output) -> Result<()> {
        let device = &mut self.connect()?;
        if !self.make_room {
            return self.action.run(device, output);
        }
        device.make_room(true)?;
        let outcome = self.action.run(device, output);
        for word in device.dropped() {
            warn(&format!("{word} was dropped to make room"));
        }
        outcome.and(device.make_room(false))
    }

    fn connect(&self) -> Result<device::Device> {
        match (&self.port, &self.qemu) {
            (Some(port), None) => device::Device::on_port(port, self.baud),
            (None, Some(image)) => {
                let mut beside = image.clone().into_os_string();
                beside.push(".flash");
                device::Device::in_qemu(image, self.flash.as_deref().unwrap_or(beside.as_ref()))
            }
            _ => Err(Error::request("name one device, with --port PATH or --qemu ELF")),
        }
    }
}

impl Action {
    fn run(self, device: &mut device::Device, output: Output) -> Result<()> {
        match self {
            Action::Learn(learn) => learn.run(device, output),
            Action::Listen(listen) => listen.run(device, output),
            Action::Pick(pick) => pick.run(device, output),
            Action::Match(matching) => matching.run(device, output),
            Action::Labels(labels) => labels.run(device, output),
            Action::Teach(teaching) => teach(&teaching, device, output),
            Action::Guess { word } => output.print(&device.guess(&word)?, heard_lines),
            Action::Near { word, top, among } => {
                output.print(&device.near(&word, top.top, among_named(&among))?, |near| {
                    let title = format!("{} is near:", near.word);
                    [title].into_iter().chain(neighbour_lines(&near.neighbours)).collect()
                })
            }
            Action::List => list(&device.pull_all()?, output),
            Action::Show { word } => show(&device.show(&word)?, output),
            Action::Forget { word: Some(word), sentence: Some(sentence), .. } => {
                device.forget_sentence(&word, &sentence)?;
                let line = format!("Forgot that sentence of {word}.");
                output.print(&json!({ "forgotten": 1 }), |_| vec![line])
            }
            Action::Forget { word: Some(word), .. } => {
                device.forget(&word)?;
                output.print(&json!({ "forgotten": 1 }), |_| vec![format!("Forgot {word}.")])
            }
            Action::Forget { word: None, .. } => {
                let words = device.info()?.learned;
                device.forget_all()?;
                output.print(&json!({ "forgotten": words }), |_| vec!["Forgot every word.".into()])
            }
            Action::Info => info(device, output),
            Action::Pull { file, fingerprint } => {
                let pulled = choose(device.pull_all()?, fingerprint.as_deref())?;
                add_to_file(&pulled, &file)?;
                copied(&pulled, &format!("to {}", file.display()), output)
            }
            Action::Reread(reread) => reread.run(device, output),
            Action::Push { file, space } => {
                let lexicon = Lexicon::open(&file)?;
                push(device, &lexicon, &space)?;
                copied(&lexicon, "to the device", output)
            }
        }
    }
}

impl Learn {
    fn run(self, device: &mut device::Device, output: Output) -> Result<()> {
        let Self { word, sentences, method, switches, top } = self;
        let Switches { cwi, center, no_spelling, seed } = switches;
        let settings =
            Settings { method, cwi: cwi.into(), center, no_spelling, seed, neighbours: top.top };
        let Outcome { learned, neighbours, instructions } =
            device.learn(&word, &sentences, settings)?;

        let mut options = Options::new(learned.method);
        options.cwi = settings.cwi;
        options.center = center;
        options.spelling = !no_spelling;
        warn_of_unused(&[learned.method], &unused_options(&options, seed, false));

        let counted = CountedAnswer { answer: Answer { learned, neighbours }, instructions };
        output.print(&counted, |counted| {
            let mut lines = lesson_lines(&counted.answer);
            if let Some(Instructions { learning, search }) = instructions {
                let cost = format!("{learning} instructions to learn, {search} to search.");
                lines.extend([String::new(), cost]);
            }
            lines
        })
    }
}

fn among_named(name: &str) -> Among {
    match name {
        "known" => Among::Known,
        "learned" => Among::Learned,
        _ => Among::All,
    }
}

fn fingerprint(lexicon: &Lexicon) -> String {
    format!("{:016x}", lexicon.fingerprint())
}

fn describe(entry: &Entry) -> serde_json::Value {
    json!({
        "word": entry.word,
        "method": entry.method.name(),
        "sentences": entry.sentences,
        "confidence": entry.confidence,
        "meaning": entry.meaning(),
        "ruled_out": entry.ruled_out().collect::<Vec<_>>(),
    })
}

fn list(lexicons: &[Lexicon], output: Output) -> Result<()> {
    let mut words = Vec::new();
    let mut lines = Vec::new();
    for lexicon in lexicons {
        for entry in lexicon.entries() {
            let mut word = describe(entry);
            word["fingerprint"] = fingerprint(lexicon).into();
            words.push(word);
            lines.push(entry.word.clone());
        }
    }
    output.print(&json!({ "words": words }), |_| lines)
}

fn show(entry: &Entry, output: Output) -> Result<()> {
    let kept: Vec<_> = entry.kept_sentences().collect();
    let mut report = describe(entry);
    report["kept_sentences"] = json!(kept);

    let Entry { word, method, sentences, .. } = entry;
    let mut lines = vec![format!("{word} (method {method}, sentences: {sentences})")];
    lines.extend(entry.meaning().map(|meaning| format!("  means: {meaning}")));
    lines.extend(entry.ruled_out().map(|wrong| format!("  not: {wrong}")));
    lines.extend(kept.iter().map(|text| format!("  {text}")));
    output.print(&report, |_| lines)
}

/// The lexicon with the `wanted` fingerprint, or else the first, with a warning about the others.
fn choose(mut lexicons: Vec<Lexicon>, wanted: Option<&str>) -> Result<Lexicon> {
    if let Some(wanted) = wanted {
        let found = lexicons.into_iter().find(|one| fingerprint(one).eq_ignore_ascii_case(wanted));
        let absent = || format!("the device has no word from a space with fingerprint {wanted}");
        return found.ok_or_else(|| Error::WrongSpace(absent()));
    }
    if lexicons.len() > 1 && lexicons[0].entries().is_empty() {
        lexicons.remove(0);
    }
    for other in lexicons.drain(1..) {
        warn(&format!(
            "words from another space were left ({}): pull them into a file of their own with \
             --fingerprint {}",
            other.entries().len(),
            fingerprint(&other)
        ));
    }
    Ok(lexicons.swap_remove(0))
}

fn info(device: &mut device::Device, output: Output) -> Result<()> {
    let info = device.info()?;
    let report = json!({
        "words": info.words,
        "dimensions": info.dimensions,
        "bytes": info.bytes,
        "fingerprint": format!("{:016x}", info.space),
        "method": info.method.name(),
        "lexicon": info.lexicon.name(),
        "learned": info.learned,
        "capacity": info.capacity,
        "request_bytes": info.request_bytes,
        "request_words": info.request_words,
        "overlay_rows": info.overlay_rows,
        "peak_stack": info.peak_stack,
    });
    output.print(&report, |_| {
        let words = info.words;
        let dimensions = info.dimensions;
        let bytes = info.bytes;
        vec![
            format!("Space: {words} words, {dimensions} dimensions, {bytes} bytes"),
            format!("Fingerprint: {:016x}", info.space),
            format!("Default method: {}", info.method),
            format!(
                "Lexicon: {} of {} words, {}",
                info.learned,
                info.capacity,
                info.lexicon.name()
            ),
            format!("Requests: at most {} bytes, {} words", info.request_bytes, info.request_words),
        ]
    })
}

fn add_to_file(pulled: &Lexicon, file: &Path) -> Result<()> {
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
    locked.store(&lexicon)
}

fn copied(lexicon: &Lexicon, whither: &str, output: Output) -> Result<()> {
    let words = lexicon.entries().len();
    let plural = if words == 1 { "" } else { "s" };
    output.print(&json!({ "copied": words }), |_| {
        vec![format!("Copied {words} word{plural} {whither}.")]
    })
}
