//! What a space holds, and where its bytes go.

use serde::Serialize;
use wug_core::space::format::{self, ALIGNMENT, ESTIMATED_COUNTS, Tag};
use wug_core::{Casing, Method, Options, TableKind};

use crate::language_model::Guesser;
use crate::{Learner, Space};

/// A summary of a space.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The number of words.
    pub words: usize,
    /// The length of a word's vector.
    pub dimensions: usize,
    /// The size of the file.
    pub bytes: usize,
    /// Identifies the coordinates, in hexadecimal.
    pub fingerprint: String,
    /// The fingerprint of the space that this one was pruned from.
    pub parent: Option<String>,
    /// Occurrences of the space's words in its corpus, unless counts were estimated from row order.
    pub tokens: Option<u64>,
    /// Whether words keep their capitals.
    pub cased: bool,
    /// The names of the methods that the space has the tables for.
    pub methods: Vec<&'static str>,
    /// The parts of the file. Their bytes add up to its size.
    pub parts: Vec<Part>,
    /// How the space was made, and whom to credit.
    pub note: String,
}

/// One part of a space's file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// What it is.
    pub name: &'static str,
    /// Its size, padding included.
    pub bytes: usize,
    /// For a word table: its rows, its dimensions and its encoding.
    pub table: Option<(usize, usize, &'static str)>,
}

fn part_name(tag: Tag) -> &'static str {
    match tag {
        format::TEXT | format::ENDS | format::INDEX => "spellings and index",
        format::COUNTS | format::SENTENCES | format::DRAWS => "counts",
        format::INVERSE_NORMS | format::MEAN | format::CENTRE => "norms and mean",
        format::GROUP_CENTRES | format::GROUP_MEMBERS => "search groups",
        format::PROJECTION => "projection",
        [b'L', b'B', ..] => "labels",
        [b'O', b'L', _, _] => "older spaces' maps",
        format::META | format::NOTE => "header",
        _ => table_kind(tag).map_or("fitted models", TableKind::name),
    }
}

fn table_kind(tag: Tag) -> Option<TableKind> {
    TableKind::ALL.iter().copied().find(|kind| kind.tag() == tag)
}

impl Space {
    /// What the space holds.
    pub fn info(&self) -> Info {
        let view = self.view();
        let mut parts: Vec<Part> = Vec::new();
        let padded = |tag| view.section(tag).unwrap_or_default().len().next_multiple_of(ALIGNMENT);
        let directory = view.bytes().len().saturating_sub(view.tags().map(padded).sum());
        let sections = view.tags().map(|tag| (tag, padded(tag)));
        for (tag, bytes) in sections.chain([(format::META, directory)]) {
            let name = part_name(tag);
            let table = table_kind(tag).and_then(|kind| view.table(kind));
            let table = table.map(|one| (one.rows(), one.dimensions(), one.encoding().name()));
            match parts.iter_mut().find(|part| part.name == name) {
                Some(part) => part.bytes += bytes,
                None => parts.push(Part { name, bytes, table }),
            }
        }
        parts.sort_by_key(|part| std::cmp::Reverse(part.bytes));
        let meta = view.meta();
        let hexadecimal = |fingerprint| format!("{fingerprint:016x}");
        Info {
            words: view.words(),
            dimensions: view.dimensions(),
            bytes: view.bytes().len(),
            fingerprint: hexadecimal(view.fingerprint()),
            parent: view.parent().map(hexadecimal),
            tokens: (meta.flags & ESTIMATED_COUNTS == 0).then_some(meta.tokens),
            cased: view.casing() == Casing::Cased,
            methods: self.methods().map(Method::name).collect(),
            parts,
            note: self.note(),
        }
    }

    /// The methods that the space has the tables for.
    pub fn methods(&self) -> impl Iterator<Item = Method> {
        Method::ALL.iter().copied().filter(|&method| match method.runs_language_model() {
            true => Guesser::is_stored(self, method),
            false => Learner::new(self, Options::new(method)).is_ok(),
        })
    }
}
