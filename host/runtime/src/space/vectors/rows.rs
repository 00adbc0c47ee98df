//! Words and their vectors, as a file gave them.

use foldhash::HashMap;
use wug_core::kernel::dot;

use crate::{limits, text};

/// Rows in the order of their file.
pub struct Rows {
    pub words: Vec<String>,
    pub dimensions: usize,
    pub values: Vec<f32>,
    /// What was odd about them, in sentences for the user.
    pub remarks: Vec<String>,
    /// The rows, in order, whose words are not text. Their spellings show their bytes.
    pub undecodable: Vec<usize>,
}

/// A word as a space stores it. A character that is not whole becomes U+FFFD, so that a word that
/// was cut short never passes for a shorter one.
pub fn spelling(bytes: &[u8]) -> String {
    text::composed(&String::from_utf8_lossy(bytes)).into_owned()
}

/// The start of some text, in quotes, for a message.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("\"{start}{}\"", if start.len() < text.len() { "…" } else { "" })
}

/// Refuses a shape that no space can have.
pub fn check_shape(rows: u64, dimensions: u64) -> Result<(), String> {
    if rows > limits::SPACE_WORDS as u64 {
        return Err(format!("{rows} words are over the limit of {}", limits::SPACE_WORDS));
    }
    if !(1..=limits::DIMENSIONS as u64).contains(&dimensions) {
        return Err(format!(
            "{dimensions} dimensions are outside the limit of 1 to {}",
            limits::DIMENSIONS
        ));
    }
    Ok(())
}

/// Refuses rows that no cosine can be taken of.
pub fn check_values(rows: &Rows) -> Result<(), String> {
    if rows.words.is_empty() {
        return Err("there are no vectors".into());
    }
    let mut vectors = rows.values.chunks_exact(rows.dimensions);
    vectors.position(|vector| !dot(vector, vector).is_finite()).map_or(Ok(()), |row| {
        let word = quoted(&rows.words[row]);
        Err(format!("row {}: the vector of {word} holds NaN, infinity or a huge value", row + 1))
    })
}

impl Rows {
    pub fn new(dimensions: usize) -> Self {
        Self {
            words: Vec::new(),
            dimensions,
            values: Vec::new(),
            remarks: Vec::new(),
            undecodable: Vec::new(),
        }
    }

    /// Adds so many rows of zeros. Memory follows what has been read, never what a header claims.
    pub fn grow(&mut self, rows: usize) -> Result<&mut [f32], String> {
        let start = self.values.len();
        let added = rows * self.dimensions;
        check_shape((start / self.dimensions + rows) as u64, self.dimensions as u64)?;
        self.values.try_reserve(added).map_err(|_| {
            format!(
                "there is no memory for more than {} rows: --limit takes only the first",
                start / self.dimensions
            )
        })?;
        self.values.resize(start + added, 0.0);
        Ok(&mut self.values[start..])
    }

    pub fn vector(&self, row: usize) -> &[f32] {
        &self.values[row * self.dimensions..][..self.dimensions]
    }

    /// The first row of each spelling.
    pub fn index(&self) -> HashMap<&str, usize> {
        self.words.iter().enumerate().rev().map(|(row, word)| (word.as_str(), row)).collect()
    }

    /// The rows that a space can hold. The others, and odd ones that stay, get a remark.
    pub fn usable(&mut self) -> Vec<usize> {
        let index = self.index();
        let mut remarks = Vec::new();
        let mut remark = |what: &str, rows: &[usize]| {
            remarks.extend(rows.first().map(|&first| {
                let word = quoted(&self.words[first]);
                format!("{what}: {}, first {word} in row {}.", rows.len(), first + 1)
            }));
        };
        let fits = |&row: &usize| (1..=limits::WORD_BYTES).contains(&self.words[row].len());
        remark("Words left out as not UTF-8, or not in the --charset", &self.undecodable);
        let decoded =
            (0..self.words.len()).filter(|row| self.undecodable.binary_search(row).is_err());
        let (rows, unfit): (Vec<_>, Vec<_>) = decoded.partition(fits);
        remark(
            &format!("Words left out as empty or over the limit of {} bytes", limits::WORD_BYTES),
            &unfit,
        );
        let (rows, repeats): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|&row| index[self.words[row].as_str()] == row);
        remark("Rows left out as duplicates of an earlier word", &repeats);
        let those = |test: &dyn Fn(usize) -> bool| -> Vec<usize> {
            rows.iter().copied().filter(|&row| test(row)).collect()
        };
        remark(
            "Words with a character that is cut short or not UTF-8, now U+FFFD",
            &those(&|row| self.words[row].contains(char::REPLACEMENT_CHARACTER)),
        );
        remark("Words that hold spaces", &those(&|row| self.words[row].contains([' ', '\t'])));
        remark(
            "All-zero vectors, which are near to nothing",
            &those(&|row| self.vector(row).iter().all(|&value| value == 0.0)),
        );
        self.remarks.append(&mut remarks);
        rows
    }

    /// Keeps only these distinct rows, in this order, without a second copy of the values.
    pub fn select(&mut self, rows: &[usize]) {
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
