mod transfer;

use std::path::PathBuf;

use serde_json::json;
use wug_core::Task;
use wug_firmware::protocol::{Info, LabelRequest, Request};
use wug_firmware::{Among, WhenFull, limits};
use wug_runtime::{require, text, unused_options};

use super::labels::{ColumnArgs, match_lines, pick_lines};
use super::learn::lesson_lines;
use super::learning::{Switches, method_parser, warn_of_unused};
use super::near::{Top, neighbour_lines};
use super::output::warn;
use super::reread::ModelArg;
use super::teaching::{Meanings, TeachingArgs};
use super::{Output, SpaceArg};
use crate::device::{self, Chosen, GUESSES, Heard, Instructions, Listened, Outcome};
use crate::device::{Question, Settings, checked_word};
use crate::{Entry, Error, Matched, Method, Near, Picked, Result};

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
    Learn {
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
    },
    /// Learn the new words of an utterance
    Listen {
        /// What was said
        utterance: String,
        /// Show what would be learned, and store nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Say what a word means, or does not
    Teach(TeachingArgs),
    /// Show what a learned word may mean
    Guess {
        /// A word of the device's lexicon
        word: String,
    },
    /// Give a word one of the device's labels
    Pick {
        /// The word, or a term of several words
        word: String,
        /// More sentences that hold the word, or ___ in its place
        #[arg(value_name = "SENTENCE")]
        sentences: Vec<String>,
        /// Leave out the evidence of spelling
        #[arg(long)]
        no_spelling: bool,
        /// The probability that a label needs
        #[arg(long, value_name = "P")]
        threshold: Option<f32>,
    },
    /// Give a request one of the device's labels
    Match {
        /// The request
        sentence: String,
        /// The probability that a label needs
        #[arg(long, value_name = "P")]
        threshold: Option<f32>,
    },
    /// List, add or remove the device's labels
    Labels {
        /// The command that the labels are for
        #[arg(value_enum)]
        task: TaskName,
        /// Add the examples of this labels file
        #[arg(long, value_name = "FILE")]
        add: Option<PathBuf>,
        #[command(flatten)]
        columns: ColumnArgs,
        /// Remove the examples that were added to this label
        #[arg(long, value_name = "LABEL", conflicts_with = "add")]
        remove: Option<String>,
        /// Remove every example that was added
        #[arg(long, conflicts_with_all = ["add", "remove"])]
        remove_all: bool,
    },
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
    Reread {
        #[command(flatten)]
        model: ModelArg,
        #[command(flatten)]
        space: SpaceArg,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TaskName {
    Pick,
    Match,
    /// The values of match's slots
    Things,
}

impl Device {
    pub fn run(self, output: Output) -> Result<()> {
        let device = &mut match (&self.port, &self.qemu) {
            (Some(port), None) => device::Device::on_port(port, self.baud),
            (None, Some(image)) => {
                let mut beside = image.clone().into_os_string();
                beside.push(".flash");
                device::Device::in_qemu(image, self.flash.as_deref().unwrap_or(beside.as_ref()))
            }
            _ => Err(Error::request("name one device, with --port PATH or --qemu ELF")),
        }?;
        if !self.make_room {
            return self.action.run(device, output);
        }
        device.ask(&Request::WhenFull(WhenFull::DropLeastUseful))?;
        let outcome = self.action.run(device, output);
        device.dropped.iter().for_each(|word| warn(&format!("{word} was dropped to make room")));
        outcome.and(device.ask(&Request::WhenFull(WhenFull::Refuse)).map(drop))
    }
}

impl Action {
    fn run(self, device: &mut device::Device, output: Output) -> Result<()> {
        match self {
            Self::Learn { word, sentences, method, switches, top } => {
                let Switches { cwi, center, no_spelling, seed } = switches;
                let usual = Settings {
                    method,
                    center,
                    seed,
                    neighbours: count(top)?,
                    ..Settings::default()
                };
                let settings = Settings { cwi, spelling: !no_spelling, ..usual };
                let outcome = device.learn(&word, &sentences, settings)?;
                let method = outcome.answer.learned.method;
                let mut options = settings.options(method);
                // The user did not ask for a chip's integers.
                options.arithmetic = crate::Options::new(method).arithmetic;
                warn_of_unused(&[method], &unused_options(&options, seed, false));
                output.print(&outcome, outcome_lines)
            }
            Self::Listen { utterance, dry_run } => {
                let answer =
                    device.ask(&Request::Listen(&text::composed(&utterance), dry_run, GUESSES))?;
                output.print(&Listened { stored: !dry_run, ..answer.listened }, listened_lines)
            }
            Self::Teach(teaching) => {
                let meaning = teaching.meaning().unwrap_or_default();
                let answer = device.teach(&teaching.word, teaching.correction(), &meaning)?;
                let heard = device.expect(answer.listened.words.last())?;
                output.print(heard, |heard| meanings(heard).lines_after_teaching())
            }
            Self::Guess { word } => {
                let answer = device.ask(&Request::Guess(&checked_word(&word)?, GUESSES))?;
                output.print(device.expect(answer.listened.words.last())?, heard_lines)
            }
            Self::Pick { word, sentences, no_spelling, threshold } => {
                let question = Question { threshold, spelling: !no_spelling };
                let Chosen { matched: Matched { label, labels, .. }, instructions } =
                    device.pick(&word, &sentences, question)?;
                let report = json!({ "word": word, "label": label, "labels": labels, "instructions": instructions });
                output.print(&report, |_| pick_lines(&Picked::new(word, label, labels)))
            }
            Self::Match { sentence, threshold } => {
                let chosen = device.match_request(&sentence, threshold)?;
                output.print(&chosen, |chosen| match_lines(&chosen.matched))
            }
            Self::Labels { task, add, columns, remove, remove_all } => {
                let task = [Task::Pick, Task::Match, Task::Things][task as usize];
                let mut added = 0;
                if let Some(path) = &add {
                    let examples = columns.read(path)?;
                    examples.warnings.iter().for_each(|warning| warn(warning));
                    let unknown;
                    (added, unknown) = device.add_examples(task, &examples.rows, path)?;
                    for crate::Example { line, text, .. } in unknown {
                        let path = path.display();
                        warn(&format!(
                            "{path}:{line}: \"{text}\" has no word that the device knows"
                        ));
                    }
                } else if remove.is_some() || remove_all {
                    let label = remove.as_deref().map(text::composed);
                    device.ask(&Request::Labels(LabelRequest::Remove(task, label.as_deref())))?;
                }
                let labels = device.ask(&Request::Labels(LabelRequest::List(task)))?.label_names;
                output.print(&json!({ "labels": labels, "added": added }), |_| labels)
            }
            Self::Near { word, top, among } => {
                let word = &checked_word(&word)?;
                let answer = device.ask(&match &*among {
                    "known" => Request::NearAmong(word, Among::Known, count(top)?),
                    "learned" => Request::NearAmong(word, Among::Learned, count(top)?),
                    _ => Request::Near(word, count(top)?),
                })?;
                let (word, vector) = device.expect(answer.word)?;
                output.print(&Near::new(word, vector, answer.neighbours), |near| {
                    let title = format!("{} is near:", near.word);
                    [title].into_iter().chain(neighbour_lines(&near.neighbours)).collect()
                })
            }
            Self::List => {
                let mut words = Vec::new();
                let mut lines = Vec::new();
                for lexicon in device.pull_all()? {
                    let fingerprint = json!(format!("{:016x}", lexicon.fingerprint()));
                    words.extend(
                        lexicon.entries().iter().map(|it| report(it, "fingerprint", &fingerprint)),
                    );
                    lines.extend(lexicon.entries().iter().map(|entry| entry.word.clone()));
                }
                output.print(&json!({ "words": words }), |_| lines)
            }
            Self::Show { word } => {
                let entry @ Entry { word, method, sentences, .. } = &device.show(&word)?;
                let kept: Vec<_> = entry.kept_sentences().collect();
                let mut lines = vec![format!("{word} (method {method}, sentences: {sentences})")];
                lines.extend(entry.meaning().map(|meaning| format!("  means: {meaning}")));
                lines.extend(entry.ruled_out().map(|wrong| format!("  not: {wrong}")));
                lines.extend(kept.iter().map(|text| format!("  {text}")));
                output.print(&report(entry, "kept_sentences", &json!(kept)), |_| lines)
            }
            Self::Forget { word, sentence, .. } => {
                let mut forgotten = 1;
                let what = match (word, sentence) {
                    (Some(word), Some(sentence)) => {
                        device.forget_sentence(&word, &sentence)?;
                        format!("that sentence of {word}")
                    }
                    (Some(word), None) => device.forget(&word).map(|()| word)?,
                    (None, _) => {
                        forgotten = device.info()?.learned;
                        device.ask(&Request::ForgetAll).map(|_| "every word".into())?
                    }
                };
                output
                    .print(&json!({ "forgotten": forgotten }), |_| vec![format!("Forgot {what}.")])
            }
            Self::Info => print_info(device.info()?, output),
            Self::Pull { file, fingerprint } => transfer::pull(device, &file, fingerprint, output),
            Self::Push { file, space } => transfer::push(device, &file, &space, output),
            Self::Reread { model, space } => transfer::reread(device, &model, &space, output),
        }
    }
}

fn count(Top { top }: Top) -> Result<u8> {
    let most = limits::NEIGHBOURS;
    require!(top <= most, OverLimit, "a device finds at most {most} neighbours");
    Ok(top as u8)
}

fn outcome_lines(outcome: &Outcome) -> Vec<String> {
    let mut lines = lesson_lines(&outcome.answer);
    if let Some(Instructions { learning, search }) = outcome.instructions {
        lines.extend(["".into(), format!("{learning} instructions to learn, {search} to search.")]);
    }
    lines
}

fn listened_lines(Listened { words, unlearned, causes, stored }: &Listened) -> Vec<String> {
    let mut lines: Vec<_> = words.iter().flat_map(heard_lines).collect();
    let unlearned = unlearned.iter().zip(causes);
    lines.extend(unlearned.map(|(word, cause)| format!("{word} was not learned: {cause}")));
    if lines.is_empty() {
        lines.push("No new words.".into());
    } else if !stored {
        lines.push("Nothing was stored.".into());
    }
    lines
}

fn heard_lines(heard: &Heard) -> Vec<String> {
    let lines = meanings(heard).lines();
    if lines.is_empty() { vec![format!("{} (no guesses)", heard.word)] } else { lines }
}

fn meanings(Heard { word, meaning, ruled_out, guesses, .. }: &Heard) -> Meanings<'_> {
    Meanings { word, meaning: meaning.as_deref(), ruled_out, guesses }
}

/// A word as JSON, with one more key.
fn report(entry: &Entry, key: &str, value: &serde_json::Value) -> serde_json::Value {
    json!({
        "word": entry.word,
        "method": entry.method.name(),
        "sentences": entry.sentences,
        "confidence": entry.confidence,
        "meaning": entry.meaning(),
        "ruled_out": entry.ruled_out().collect::<Vec<_>>(),
        key: value,
    })
}

fn print_info(info: Info, output: Output) -> Result<()> {
    let Info { words, dimensions, bytes, method, learned, capacity, .. } = info;
    let fingerprint = format!("{:016x}", info.fingerprint);
    let lexicon: &str = info.lexicon.into();
    let mut report = json!(info);
    report["fingerprint"] = json!(fingerprint);
    report["method"] = json!(method.name());
    report["lexicon"] = json!(lexicon);
    let lines = vec![
        format!("Space: {words} words, {dimensions} dimensions, {bytes} bytes"),
        format!("Fingerprint: {fingerprint}"),
        format!("Default method: {method}"),
        format!("Lexicon: {learned} of {capacity} words, {lexicon}"),
        format!("Requests: at most {} bytes, {} words", info.request_bytes, info.request_words),
    ];
    output.print(&report, |_| lines)
}
