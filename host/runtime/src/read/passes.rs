//! Hands the sentences of some files to every thread and, in the second pass, to the wanted words.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::table::lock;
use crate::files::fold_chunks;
use crate::learn::sentence_hash;
use crate::lexicon::{FromText, Sentences};
use crate::terms::{Kind, Scan, Vocabulary, mended, paragraphs, sentences};
use crate::{Learner, Result, text};

/// A file may hold many documents. Each then follows a paragraph of this character, ASCII's file
/// separator, and its name.
pub const DOCUMENT_MARK: char = '\u{1C}';

/// More than this with no end of sentence is no sentence, but text without punctuation.
const SENTENCE_WORDS: usize = 250;
const SENTENCE_BYTES: usize = 4000;

/// That is taken in parts of this many words, since each new word in a part keeps a copy of it.
const PART_WORDS: usize = 50;

/// A word that is worth learning.
pub(super) struct Wanted {
    /// Those in the text or the lexicon, the commonest first.
    pub spellings: Vec<String>,
    /// The positions of the lexicon's entries of it.
    pub entries: Vec<u32>,
    /// Whether a person named it.
    pub is_named: bool,
    pub heard: Mutex<(Sentences, FromText)>,
}

#[derive(Default)]
pub(super) struct Text {
    paths: Vec<PathBuf>,
    wrapped: bool,
    /// The last document that each chunk names, by the chunk's place. The first pass finds them.
    documents: Mutex<BTreeMap<(usize, usize), String>>,
    /// How many the passes so far have dropped.
    pub terminal_codes: AtomicU64,
}

impl Text {
    pub fn new(paths: Vec<PathBuf>, wrapped: bool) -> Self {
        Self { paths, wrapped, ..Self::default() }
    }

    /// Visits each sentence, with its words and its document's name. Returns each thread's state.
    pub fn fold<State: Default + Send>(
        &self,
        label: &'static str,
        vocabulary: &Vocabulary<'_>,
        visit: impl Fn(&mut State, &str, &Scan<'_>, &Arc<str>) + Sync,
    ) -> Result<Vec<State>> {
        fold_chunks(&self.paths, label, |state, chunk| {
            let file = chunk.place.0;
            let mut document: Arc<str> =
                match lock(&self.documents).range((file, 0)..chunk.place).next_back() {
                    Some((_, name)) => name.as_str().into(),
                    None => text::printable(&self.paths[file].to_string_lossy()).into(),
                };
            let mut names_document = false;
            let mut scan = Scan::new(vocabulary);
            paragraphs(vocabulary.space, chunk.text(), self.wrapped, |paragraph| {
                if let Some(name) = paragraph.strip_prefix(DOCUMENT_MARK) {
                    (document, names_document) = (name.into(), true);
                    return;
                }
                for text in sentences(&mended(paragraph)).map(without_blanks) {
                    scan.read(&text);
                    visit(state, &text, &scan, &document);
                }
            });
            lock(&self.documents)
                .extend(names_document.then(|| (chunk.place, document.to_string())));
            self.terminal_codes.fetch_add(chunk.text().matches('\u{1B}').count() as u64, Relaxed);
            Ok(())
        })
    }

    /// Offers each sentence to the wanted words that it holds.
    pub fn gather(&self, learner: &Learner, wanted: &[Wanted]) -> Result<()> {
        let mut vocabulary = Vocabulary::new(learner.space(), learner.inflects());
        let mut sought = Vec::new();
        for word in wanted {
            for spelling in &word.spellings {
                vocabulary.add(spelling, Kind::Term(sought.len() as u32), word.is_named);
                sought.push((spelling.as_str(), &word.heard));
            }
        }
        self.fold("reading", &vocabulary, |(), text, scan, document| {
            for_each_part(text, scan, |text, words| {
                for (spelling, heard) in terms_in_context(scan, words).map(|term| sought[term]) {
                    let hash = sentence_hash(spelling, text);
                    let (sentences, from_text) = &mut *lock(heard);
                    sentences.hear(hash, text, None);
                    if sentences.held().last().is_some_and(|last| hash <= last.hash) {
                        from_text.note_document(hash, document);
                    }
                }
            });
        })?;
        Ok(())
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

/// Visits the text and the words of a sentence or, if it is too long for one, of each of its parts.
fn for_each_part(text: &str, scan: &Scan<'_>, visit: impl Fn(&str, Range<usize>)) {
    if scan.words.len() <= SENTENCE_WORDS && text.len() <= SENTENCE_BYTES {
        return visit(text, 0..scan.words.len());
    }
    let mut start = 0;
    while let Some(first) = scan.words.get(start) {
        let rest = scan.words[start + 1..].iter().take(PART_WORDS - 1);
        let more = rest.take_while(|word| word.span.end - first.span.start <= SENTENCE_BYTES);
        let part = start..start + 1 + more.count();
        start = part.end;
        visit(&text[scan.span(&part)], part);
    }
}

/// The numbers of the terms among these words that have a known word there besides their own.
fn terms_in_context(scan: &Scan<'_>, words: Range<usize>) -> impl Iterator<Item = usize> {
    let is_known = |kind: &Kind| matches!(kind, Kind::Known(_));
    let kinds = move |words: &Range<usize>| scan.words[words.clone()].iter().map(|word| word.kind);
    let first = scan.phrases.partition_point(|phrase| phrase.words.start < words.start);
    let phrases =
        scan.phrases[first..].iter().take_while(move |phrase| phrase.words.end <= words.end);
    let phrases =
        phrases.map(move |phrase| (phrase.kind, kinds(&phrase.words).filter(is_known).count()));
    let all = kinds(&words).map(|kind| (kind, 0)).chain(phrases);
    let known = all.clone().filter(|(kind, _)| is_known(kind)).count();
    all.filter_map(move |(kind, own_known)| match kind {
        Kind::Term(number) if known > own_known => Some(number as usize),
        _ => None,
    })
}
