//! Words and their vectors, as a file or a program gave them.

use foldhash::HashMap;
use wug_core::kernel::dot;

use crate::limits::{DIMENSIONS, SPACE_WORDS, WORD_BYTES};
use crate::text::quoted;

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
            return Err(format!(
                "{dimensions} dimensions are outside the limit of 1 to {DIMENSIONS}"
            ));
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
    pub(super) fn check_values(&self) -> Result<(), String> {
        if self.words.is_empty() {
            return Err("there are no vectors".into());
        }
        let mut vectors = self.values.chunks_exact(self.dimensions);
        vectors.position(|vector| !dot(vector, vector).is_finite()).map_or(Ok(()), |row| {
            let word = quoted(&self.words[row]);
            Err(format!(
                "row {}: the vector of {word} holds NaN, infinity or a huge value",
                row + 1
            ))
        })
    }

    /// The first row of each spelling.
    pub(super) fn index(&self) -> HashMap<&str, usize> {
        self.words.iter().enumerate().rev().map(|(row, word)| (word.as_str(), row)).collect()
    }

    /// The rows that a space can hold. The others, and odd ones that stay, get one of `remarks`.
    pub(super) fn usable(&self, remarks: &mut Vec<String>) -> Vec<usize> {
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
        let is_zero = |row: usize| {
            self.values[row * self.dimensions..][..self.dimensions]
                .iter()
                .all(|&value| value == 0.0)
        };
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
    pub(super) fn select(&mut self, rows: &[usize]) {
        let mut held: Vec<usize> = (0..self.words.len()).collect();
        let mut place = held.clone();
        for (to, &row) in rows.iter().enumerate() {
            let from = place[row];
            if from != to {
                let (front, back) = self.values.split_at_mut(from * self.dimensions);
                front[to * self.dimensions..][..self.dimensions]
                    .swap_with_slice(&mut back[..self.dimensions]);
                self.words.swap(to, from);
                held.swap(to, from);
                place[held[from]] = from;
            }
        }
        self.words.truncate(rows.len());
        self.values.truncate(rows.len() * self.dimensions);
    }
}
