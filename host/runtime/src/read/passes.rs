//! Hands the sentences of some files to every thread, each with the name of its document.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::files::fold_chunks;
use crate::terms::{Scan, Vocabulary, mended, paragraphs, sentences};
use crate::{Result, text};

/// A file may hold many documents. Each then follows a paragraph of this character, ASCII's file
/// separator, and its name.
pub const DOCUMENT_MARK: char = '\u{1C}';

pub(super) struct Text {
    pub paths: Vec<PathBuf>,
    pub wrapped: bool,
    /// The last document that each chunk names, by the chunk's place. The first pass finds them.
    pub documents: BTreeMap<(usize, usize), Arc<str>>,
}

pub(super) struct Sentence<'a> {
    pub text: &'a str,
    pub scan: &'a Scan,
    pub document: &'a Arc<str>,
}

impl Text {
    /// Returns each thread's state, and how many terminal codes were dropped.
    pub fn fold<State: Default + Send>(
        &mut self,
        label: &'static str,
        vocabulary: &Vocabulary<'_>,
        visit: impl Fn(&mut State, Sentence<'_>) + Sync,
    ) -> Result<(Vec<State>, u64)> {
        type Thread<State> = (State, u64, Vec<((usize, usize), Arc<str>)>);
        let threads = fold_chunks(&self.paths, label, |thread: &mut Thread<State>, chunk| {
            let (state, codes, documents) = thread;
            let file = chunk.place.0;
            let mut document: Arc<str> =
                match self.documents.range((file, 0)..chunk.place).next_back() {
                    Some((_, name)) => Arc::from(&**name),
                    None => text::printable(&self.paths[file].to_string_lossy()).into(),
                };
            *codes += chunk.text().matches('\u{1B}').count() as u64;
            let scan = &mut Scan::default();
            paragraphs(vocabulary.space, chunk.text(), self.wrapped, |paragraph| {
                if let Some(name) = paragraph.strip_prefix(DOCUMENT_MARK) {
                    document = name.into();
                    return documents.push((chunk.place, document.clone()));
                }
                for text in sentences(&mended(paragraph)).map(without_blanks) {
                    scan.read(vocabulary, &text);
                    visit(state, Sentence { text: &text, scan, document: &document });
                }
            });
            Ok(())
        })?;
        let codes = threads.iter().map(|(_, codes, _)| codes).sum();
        self.documents.extend(threads.iter().flat_map(|(.., documents)| documents).cloned());
        Ok((threads.into_iter().map(|(state, ..)| state).collect(), codes))
    }
}

/// A blank in running text is a word that is missing, not a slot.
fn without_blanks(sentence: &str) -> Cow<'_, str> {
    if !sentence.contains("___") {
        return sentence.into();
    }
    let parts = sentence.split("___").enumerate();
    let parts = parts.map(|(at, part)| if at == 0 { part } else { part.trim_start_matches('_') });
    parts.collect::<Vec<_>>().join("…").into()
}
