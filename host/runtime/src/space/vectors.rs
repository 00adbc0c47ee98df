//! Makes a space of other tools' vectors: orders their rows, and matches further tables to them.

use std::cmp::Reverse;

use foldhash::HashMap;
use wug_core::kernel::dot;
use wug_core::space::format::{CASED, ESTIMATED_COUNTS, Meta};
use wug_core::{Encoding, TableKind};

use super::{Draft, Section, Vocabulary};
use crate::error::require;
use crate::limits::{DIMENSIONS, SPACE_WORDS, WORD_BYTES};
use crate::text::{composed, quoted};
use crate::{Error, Result, Space, matrix};

/// The tokens in a usual sentence, since no foreign format counts sentences.
const SENTENCE_TOKENS: u64 = 20;

/// Rows in the order of their file.
#[derive(Default)]
pub struct Rows {
    /// Each row's word, with composed accents.
    pub words: Vec<String>,
    /// The length of a row.
    pub dimensions: usize,
    /// The rows, end to end.
    pub values: Vec<f32>,
    /// Each word's count, if they are known.
    pub counts: Option<Vec<u64>>,
    /// What was odd about them, in sentences for the user.
    pub remarks: Vec<String>,
    /// The rows, in order, whose words are not text. Their spellings show their bytes.
    pub undecodable: Vec<usize>,
}

impl Rows {
    /// No rows yet, unless no space can have the shape that is `expected`.
    pub fn new(expected: usize, dimensions: usize) -> Result<Self, String> {
        if expected > SPACE_WORDS {
            return Err(format!("{expected} words are over the limit of {SPACE_WORDS}"));
        }
        if !(1..=DIMENSIONS).contains(&dimensions) {
            let limit = format!("the limit of 1 to {DIMENSIONS}");
            return Err(format!("{dimensions} dimensions are outside {limit}"));
        }
        Ok(Self { dimensions, ..Self::default() })
    }

    /// Adds so many rows of zeros. Memory follows what has been read, never what a header claims.
    pub fn grow(&mut self, rows: usize) -> Result<&mut [f32], String> {
        let start = self.values.len();
        let held = start / self.dimensions;
        Self::new(held + rows, self.dimensions)?;
        self.values.try_reserve(rows * self.dimensions).map_err(|_| {
            format!("there is no memory for more than {held} rows: --limit takes only the first")
        })?;
        self.values.resize(start + rows * self.dimensions, 0.0);
        Ok(&mut self.values[start..])
    }

    /// Refuses rows that no cosine can be taken of.
    fn check_values(&self) -> Result<(), String> {
        if self.words.is_empty() {
            return Err("there are no vectors".into());
        }
        let mut vectors = self.values.chunks_exact(self.dimensions);
        let Some(at) = vectors.position(|row| !dot(row, row).is_finite()) else { return Ok(()) };
        let word = quoted(&self.words[at]);
        Err(format!("row {}: the vector of {word} holds NaN, infinity or a huge value", at + 1))
    }

    /// The first row of each spelling.
    fn index(&self) -> HashMap<&str, usize> {
        self.words.iter().enumerate().rev().map(|(row, word)| (word.as_str(), row)).collect()
    }

    /// The rows that a space can hold. The others, and odd ones that stay, get one of `remarks`.
    fn usable(&self, remarks: &mut Vec<String>) -> Vec<usize> {
        const LEFT_OUT: bool = true;
        const KEPT: bool = false;
        let mut rows: Vec<usize> = (0..self.words.len()).collect();
        let mut remark = |are_left_out: bool, what: &str, is_odd: &dyn Fn(usize, &str) -> bool| {
            let odd: Vec<_> =
                rows.iter().copied().filter(|&row| is_odd(row, &self.words[row])).collect();
            if let Some(&first) = odd.first() {
                let word = quoted(&self.words[first]);
                remarks.push(format!("{what}: {}, first {word} in row {}.", odd.len(), first + 1));
                rows.retain(|row| !are_left_out || odd.binary_search(row).is_err());
            }
        };
        let index = self.index();
        let is_zero = |at| matrix::row(&self.values, at, self.dimensions).iter().all(|&x| x == 0.0);
        remark(LEFT_OUT, "Words left out as not UTF-8, or not in the --charset", &|row, _| {
            self.undecodable.binary_search(&row).is_ok()
        });
        let unfit = format!("Words left out as empty or over the limit of {WORD_BYTES} bytes");
        remark(LEFT_OUT, &unfit, &|_, word| !(1..=WORD_BYTES).contains(&word.len()));
        let repeats = "Rows left out as duplicates of an earlier word";
        remark(LEFT_OUT, repeats, &|row, word| index[word] != row);
        let cut = "Words with a character that is cut short or not UTF-8, now U+FFFD";
        remark(KEPT, cut, &|_, word| word.contains(char::REPLACEMENT_CHARACTER));
        remark(KEPT, "Words that hold spaces", &|_, word| word.contains([' ', '\t']));
        remark(KEPT, "All-zero vectors, which are near to nothing", &|row, _| is_zero(row));
        rows
    }

    /// Keeps only these distinct rows, in this order, without a second copy of the values.
    fn select(&mut self, rows: &[usize]) {
        let width = self.dimensions;
        let mut held: Vec<usize> = (0..self.words.len()).collect();
        let mut place = held.clone();
        for (to, &row) in rows.iter().enumerate() {
            let from = place[row];
            if from != to {
                let (front, back) = self.values.split_at_mut(from * width);
                matrix::row_mut(front, to, width).swap_with_slice(&mut back[..width]);
                self.words.swap(to, from);
                held.swap(to, from);
                place[held[from]] = from;
            }
        }
        self.words.truncate(rows.len());
        self.values.truncate(rows.len() * width);
    }
}

/// A vocabulary, and the tables that have been matched to it so far.
pub struct Builder {
    vocabulary: Vocabulary,
    /// Those of the last table of input vectors, which its output weights must share.
    dimensions: usize,
    encoding: Encoding,
    sections: Vec<Section<'static>>,
    /// What was odd about the rows, in sentences for the user.
    pub remarks: Vec<String>,
}

impl Builder {
    /// Starts with the meaning table.
    pub fn new(mut rows: Rows, encoding: Encoding) -> Result<Self, String> {
        rows.check_values()?;
        let mut remarks = std::mem::take(&mut rows.remarks);
        let mut order = rows.usable(&mut remarks);
        if order.is_empty() {
            return Err("every word is empty, not UTF-8, or over the limit on length".into());
        }
        let mut flags = if rows.counts.is_none() { ESTIMATED_COUNTS } else { 0 };
        let counts = match &rows.counts {
            Some(counts) => {
                order.sort_by_key(|&row| Reverse(counts[row]));
                order.iter().map(|&row| counts[row].max(1)).collect()
            }
            None => estimate_counts(order.len()),
        };
        let tokens = counts.iter().try_fold(0_u64, |total, &count| total.checked_add(count));
        let tokens = tokens.ok_or("the counts are too large to add up")?;
        rows.select(&order);

        let Rows { words, dimensions, values, .. } = rows;
        // A marker such as <UNK> does not make a space cased, nor does a sign such as ℝ.
        let is_capital = |c: char| c.is_uppercase() && c.to_lowercase().ne([c]);
        if words.iter().any(|word| !word.starts_with(['<', '[']) && word.contains(is_capital)) {
            flags |= CASED;
        }
        let sentences = tokens.div_ceil(SENTENCE_TOKENS);
        let meta = Meta { tokens, sentences, flags, ..Meta::default() };
        let vocabulary = Vocabulary { words, counts, sentence_counts: None, meta };
        let meaning = Section::drained(TableKind::Meaning.tag(), encoding, values, dimensions);
        Ok(Self { vocabulary, dimensions, encoding, sections: vec![meaning], remarks })
    }

    /// Adds a table, matched by spelling. It may lack the rarest words, but no others. Tables must
    /// come in the order of [`TableKind::ALL`].
    pub fn add(&mut self, kind: TableKind, mut rows: Rows) -> Result<(), String> {
        rows.check_values()?;
        let name = kind.name();
        let dimensions = rows.dimensions;
        if kind != TableKind::CbowInput && dimensions != self.dimensions {
            return Err(format!(
                "the {name} table has {dimensions} dimensions, but its input vectors have {}",
                self.dimensions
            ));
        }
        self.dimensions = dimensions;

        let index = rows.index();
        let words = &self.vocabulary.words;
        let order: Vec<_> = words.iter().map_while(|word| index.get(&**word).copied()).collect();
        if let [missing, later @ ..] = &words[order.len()..] {
            if order.is_empty() || later.iter().any(|word| index.contains_key(&**word)) {
                return Err(format!(
                    "the {name} table has no row for {}: it may lack only the rarest words",
                    quoted(missing)
                ));
            }
            self.remarks.push(format!("The {name} table ends after word {}.", order.len()));
        }
        rows.select(&order);
        self.sections.push(Section::drained(kind.tag(), self.encoding, rows.values, dimensions));
        Ok(())
    }

    /// The space, whose note starts with its `origin`.
    pub fn build(self, origin: &str) -> Result<Space> {
        let Self { vocabulary, sections, mut remarks, .. } = self;
        if vocabulary.meta.flags & ESTIMATED_COUNTS != 0 {
            remarks.insert(0, "Counts are estimated from the order of the rows.".into());
        }
        remarks.insert(0, origin.into());
        Draft { note: remarks.join("\n"), vocabulary, sections, mean: None }.build()
    }
}

/// Counts by Zipf's law, as from a corpus of 100M tokens, or more where the vocabulary needs it.
fn estimate_counts(words: usize) -> Vec<u64> {
    let commonest = (50 * words as u64).max(8_000_000);
    (1..=words as u64).map(|rank| commonest / rank).collect()
}

impl Space {
    /// A space of vectors in memory, which lie end to end, one for each word.
    ///
    /// Without `counts`, the words should come by falling frequency. They are treated as `wug import`
    /// treats those of a file.
    ///
    /// ```
    /// let space = wug_runtime::Space::from_vectors(&["cat", "dog"], vec![1.0, 0.0, 0.6, 0.8], None)?;
    /// assert_eq!(space.vector("dog"), Some(vec![0.6, 0.8]));
    /// # Ok::<(), wug_runtime::Error>(())
    /// ```
    pub fn from_vectors(
        words: &[impl AsRef<str>],
        vectors: Vec<f32>,
        counts: Option<&[u64]>,
    ) -> Result<Self> {
        Self::from_tables(words, vec![(TableKind::Meaning, vectors)], counts)
    }

    /// [`Space::from_vectors`] with output weights or a CBOW model beside the meaning table.
    /// Each table has one row for each word.
    pub fn from_tables(
        words: &[impl AsRef<str>],
        mut tables: Vec<(TableKind, Vec<f32>)>,
        counts: Option<&[u64]>,
    ) -> Result<Self> {
        let height = words.len();
        require!(height > 0, "there are no words");
        let given = counts.map_or(height, <[_]>::len);
        require!(given == height, "there are {given} counts for {height} words");
        let times = |kind| tables.iter().filter(|(given, _)| *given == kind).count();
        require!(TableKind::ALL.iter().all(|&kind| times(kind) < 2), "a table is given twice");
        require!(times(TableKind::Meaning) == 1, "there is no meaning table");
        let is_paired = times(TableKind::CbowInput) == times(TableKind::CbowOutput);
        require!(is_paired, "the two CBOW tables go together");

        let rows = |values: Vec<f32>| match values.len() {
            length if length.is_multiple_of(height) => Ok(Rows {
                words: words.iter().map(|word| composed(word.as_ref()).into()).collect(),
                counts: counts.map(Vec::from),
                values,
                ..Rows::new(height, length / height)?
            }),
            length => Err(format!("{length} values do not divide among {height} words")),
        };
        let blame = |kind: TableKind| {
            move |why| Error::request(format!("the {} table: {why}", kind.name()))
        };
        tables.sort_by_key(|&(kind, _)| kind as u8);
        let (kind, meaning) = tables.remove(0);
        let builder = rows(meaning).and_then(|rows| Builder::new(rows, Encoding::F32));
        let mut builder = builder.map_err(blame(kind))?;
        for (kind, values) in tables {
            rows(values).and_then(|rows| builder.add(kind, rows)).map_err(blame(kind))?;
        }
        builder.build("Made from vectors in memory.")
    }
}
