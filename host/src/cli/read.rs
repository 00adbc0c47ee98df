use std::mem::ManuallyDrop;
use std::path::PathBuf;

use serde::Serialize;
use wug_documents::{Documents, Format};
use wug_runtime::{LockedLexicon, require};

use super::learn::Keep;
use super::output::{warn, words};
use super::{Output, SpaceArg};
use crate::{Learner, Lexicon, MaskedModel, Method, Options, ReadOptions, Reading, Result};

/// How many examples a line gives.
const EXAMPLES: usize = 6;

#[derive(clap::Args)]
pub(super) struct Read {
    /// Files or folders of text, HTML, XML, Markdown, JSON or CSV, compressed or not, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArg,
    /// The lexicon to learn into, which need not exist yet
    #[arg(long, value_name = "FILE")]
    lexicon: PathBuf,
    /// The documents' format [default: by each one's name, or else its first bytes]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// The CSV column, by name or number, or the JSON key that holds the text
    #[arg(long, value_name = "NAME", visible_alias = "column")]
    field: Option<String>,
    /// Leave out new words that are in fewer sentences
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().min_count)]
    min_count: u64,
    /// Learn at most this many words: all of --terms, and then the commonest
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().max_words)]
    max_words: usize,
    /// Sentences run over the ends of lines, and a blank line ends a paragraph
    #[arg(long)]
    wrapped: bool,
    /// A list of words and phrases to learn whatever they look like, even if the space knows them
    #[arg(long, value_name = "FILE")]
    terms: Option<PathBuf>,
    /// Do not look for phrases that the text repeats
    #[arg(long)]
    no_phrases: bool,
    /// Also learn the known words that the text uses in another sense
    #[arg(long)]
    other_senses: bool,
    /// Run the network on a large text too: better for rare words, and far slower
    #[arg(long)]
    thorough: bool,
    /// Learn from context alone
    #[arg(long)]
    no_spelling: bool,
    /// A masked language model, to read four sentences of each word: a folder or a Hugging Face name
    #[arg(long, value_name = "MODEL")]
    mlm: Option<PathBuf>,
    #[command(flatten)]
    keep: Keep,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    reading: Reading,
    documents: usize,
    documents_passed_over: &'a [wug_documents::PassedOver],
}

impl Read {
    pub fn run(self, output: Output) -> Result<()> {
        let space = self.space.open()?;
        let mut options = Options::new(Method::default_for(space.view()));
        options.spelling = !self.no_spelling;
        let mut learner = self.keep.apply(Learner::new(&space, options)?);
        if let Some(model) = &self.mlm {
            learner = learner.with_masked_model(&MaskedModel::open(model)?);
            require!(learner.uses_masked_model(), BadOption, "--mlm needs a space that is fitted");
        }
        let mut options = ReadOptions::default();
        options.min_count = self.min_count;
        options.max_words = self.max_words;
        options.wrapped = self.wrapped;
        options.terms = self.terms.map_or(Ok(Vec::new()), crate::read_terms)?;
        options.phrases = !self.no_phrases;
        options.other_senses = self.other_senses;
        options.thorough = self.thorough;
        let mut layout = wug_documents::Options::default();
        layout.format = self.format;
        layout.field = self.field;
        let documents = Documents::open(&self.files, &layout)?;

        let file = LockedLexicon::open(&self.lexicon)?;
        // Freeing a large lexicon takes long, and the process is about to end.
        let mut lexicon = ManuallyDrop::new(Lexicon::locked_for(&file, &space)?);
        let reading = learner.read(&mut lexicon, documents.files(), &options)?;
        file.store(&lexicon)?;
        drop(file);

        documents.warnings().iter().for_each(|warning| warn(warning));
        if learner.options().method != Method::Wug {
            let advice = "`wug fit` on a book or more does better";
            warn(&format!("this space is not fitted, so the method was bag: {advice}"));
        }
        if let count @ 1.. = reading.over_limit {
            warn(&format!("the {count} rarest new words were left out: raise --max-words"));
        }
        if let count @ 1.. = reading.kept {
            warn(&format!(
                "{count} words were learned by another method or model, and stay as they are"
            ));
        }
        let documents_passed_over = documents.passed_over();
        let report = Report { reading, documents: documents.count(), documents_passed_over };
        output.print(&report, |report| describe(&report.reading, self.other_senses))
    }
}

fn describe(reading: &Reading, learned_senses: bool) -> Vec<String> {
    let Reading { tokens, unknown, learned, refined, passed_over, other_senses, .. } = reading;
    let found = format!("found {} that the space lacks", words(*unknown));
    let mut lines =
        vec![format!("Read {tokens} words, and {found}: {learned} learned, {refined} refined.")];
    lines.extend((!passed_over.is_empty()).then(|| "Passed over:".into()));
    for passed in passed_over {
        let shown = passed.examples[..passed.examples.len().min(EXAMPLES)].join(", ");
        let colon = if shown.is_empty() { "" } else { ": " };
        lines.push(format!("{:>8} {}{colon}{shown}", passed.count, passed.reason.describe()));
    }
    if let count @ 1.. = other_senses.len() {
        let advice = if learned_senses { "were learned too" } else { "--other-senses would learn" };
        lines.push(format!("{count} known words seem to have another sense here, and {advice}:"));
    }
    for sense in other_senses.iter().take(EXAMPLES) {
        lines.push(format!("  {}, used like {}", sense.word, sense.near.join(", ")));
    }
    lines
}
