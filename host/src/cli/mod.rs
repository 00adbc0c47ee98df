//! The `wug` command: flags in, library calls, text or JSON out.

mod data;
mod device;
mod eval;
mod fit;
mod info;
mod interrupt;
mod labels;
mod learn;
mod learning;
mod lexicon;
mod moving;
mod near;
mod output;
mod prune;
mod read;
mod reproduce;
mod reread;
mod review;
mod teaching;
mod train;
mod tune;
mod vectors;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use wug_runtime::text;

use self::output::Output;
use crate::{Error, Result, Space};

/// Learns what a new word means from as little as one sentence.
#[derive(Parser)]
#[command(name = "wug", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Learn a word from sentences, and show its neighbours
    Learn(learn::Learn),
    /// Find the new words in what was said, and learn them from it
    Listen(learn::Listen),
    /// Say what a word means, or does not mean
    Teach(teaching::Teach),
    /// Give a word one of your labels
    Pick(labels::Pick),
    /// Give a request one of your labels
    Match(labels::Match),
    /// Show a word's neighbours
    Near(near::Near),
    /// Learn every word of a text that the space lacks
    Read(read::Read),
    /// List, show, forget, merge or migrate learned words, or write a report, a glossary or synonyms
    Lexicon(lexicon::Manage),
    /// Describe a space
    Info(info::Info),
    /// Train a space on a corpus
    Train(train::Train),
    /// Make a space of word2vec, GloVe or fastText vectors
    Import(vectors::Import),
    /// Write a space's vectors, and any learned ones, for other tools
    Export(vectors::Export),
    /// Get the benchmarks
    Data(data::Data),
    /// Fit a method to a space: wug, a-la-carte or context2vec
    Fit(fit::Fit),
    /// Put labels into a space, for a chip
    Compile(labels::Compile),
    /// Cut a space to a byte budget
    Prune(prune::Prune),
    /// Let a new space open the lexicons of the space that it replaces
    Carry(info::Carry),
    /// Score a method or a space on a benchmark
    Eval(eval::Eval),
    /// Choose the settings of the papers' methods for a space, on training definitions
    Tune(tune::Tune),
    /// Run the experiments of both papers, and write a report
    Reproduce(reproduce::Reproduce),
    /// Use a board that runs wug's firmware, on a serial port or in QEMU
    Device(device::Device),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct SpaceArg {
    /// The space to use [default: the built-in English one]
    #[arg(long, value_name = "FILE", global = true)]
    space: Option<PathBuf>,
}

impl SpaceArg {
    fn open(&self) -> Result<Space> {
        self.space.as_ref().map_or_else(Space::built_in, Space::open)
    }
}

/// Parses the name of one of `choices`.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl Into<Vec<(&'static str, T)>>,
) -> impl TypedValueParser<Value = T> {
    let choices = choices.into();
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(move |name| {
        choices
            .iter()
            .find(|choice| choice.0.eq_ignore_ascii_case(&name))
            .map(|choice| choice.1)
            .ok_or("no such choice")
    })
}

/// The words of a list file that a flag may name.
fn word_list(path: Option<&PathBuf>) -> Result<Vec<String>> {
    path.map_or(Ok(Vec::new()), crate::read_words)
}

/// The benchmarks' folder: the one that a flag names, or `$WUG_DATA`, or `data`.
fn data_folder(flag: Option<PathBuf>) -> PathBuf {
    let named = std::env::var_os("WUG_DATA").filter(|folder| !folder.is_empty());
    flag.or(named.map(PathBuf::from)).unwrap_or("data".into())
}

fn run(cli: Cli) -> Result<()> {
    crate::show_progress(true);
    // Training has its own answer to a signal.
    if !matches!(cli.command, Command::Train(_)) {
        interrupt::exit_on_signal()?;
    }
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global().map_err(Error::request)?;
    }
    let output = Output { json: cli.json };
    match cli.command {
        Command::Learn(command) => command.run(output),
        Command::Listen(command) => command.run(output),
        Command::Teach(command) => command.run(output),
        Command::Pick(command) => command.run(output),
        Command::Match(command) => command.run(output),
        Command::Compile(command) => command.run(output),
        Command::Near(command) => command.run(output),
        Command::Fit(command) => command.run(output),
        Command::Carry(command) => command.run(output),
        Command::Data(command) => command.run(output),
        Command::Export(command) => command.run(output),
        Command::Import(command) => command.run(output),
        Command::Info(command) => command.run(output),
        Command::Device(command) => command.run(output),
        Command::Eval(command) => command.run(output),
        Command::Tune(command) => command.run(output),
        Command::Reproduce(command) => command.run(output),
        Command::Prune(command) => command.run(output),
        Command::Read(command) => command.run(output),
        Command::Lexicon(command) => command.run(output),
        Command::Train(command) => command.run(output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wug", &mut script);
            output::write_lines(String::from_utf8_lossy(&script).lines())
        }
    }
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    let (message, status) = match Cli::try_parse().map(run) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (format!("error: {}", text::printable(&error.to_string())), 1),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(misuse) => (usage_error(misuse), 2),
    };
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{message}");
    ExitCode::from(status)
}

/// clap quotes arguments as they came, so it is asked again with their control characters escaped.
fn usage_error(misuse: clap::Error) -> String {
    let escaped = std::env::args_os().map(|argument| text::printable(&argument.to_string_lossy()));
    let again = Cli::try_parse_from(escaped).err().filter(|again| again.kind() == misuse.kind());
    again.unwrap_or(misuse).to_string().lines().map(text::printable).collect::<Vec<_>>().join("\n")
}
