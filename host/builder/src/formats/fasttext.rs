//! fastText's `.bin` model: its settings, a dictionary, and the input and output matrices.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use bytemuck::cast_slice;
use rayon::prelude::*;
use wug_core::kernel::add_scaled;
use wug_runtime::files::Reader;
use wug_runtime::space::vectors::Rows;
use wug_runtime::{Error, Result, limits};

use super::charset::Charset;
use super::listing::Listing;

pub(super) const MAGIC: i32 = 793_712_314;
const VERSION: i32 = 12;
const NEGATIVE_SAMPLING: i32 = 2;
const SKIP_GRAM: i32 = 2;
const SUPERVISED: i32 = 3;
const END_OF_SENTENCE: &[u8] = b"</s>";

/// The longest character n-gram. Models use up to six, and the work grows with it.
const LONGEST_SUBWORD: i32 = 64;

/// Which character n-grams add to a word's vector, and how many rows they share.
#[derive(Clone, Copy)]
struct Subwords {
    shortest: usize,
    longest: usize,
    buckets: u32,
}

impl Subwords {
    /// Calls `visit` with the bucket of each n-gram of `<word>`.
    fn for_each(self, word: &[u8], mut visit: impl FnMut(u32)) {
        if self.buckets == 0 || word == END_OF_SENTENCE || word.len() > limits::WORD_BYTES {
            return;
        }
        let marked = [b"<", word, b">"].concat();
        let characters: Vec<&[u8]> = marked.chunk_by(|_, next| next & 0xC0 == 0x80).collect();
        for start in 0..characters.len() {
            let mut hash = 2_166_136_261_u32;
            for (length, character) in (1..=self.longest).zip(&characters[start..]) {
                // FNV-1a, but over signed bytes.
                for &byte in *character {
                    hash = (hash ^ byte as i8 as u32).wrapping_mul(16_777_619);
                }
                let is_mark = length == 1 && (start == 0 || start + 1 == characters.len());
                if length >= self.shortest && !is_mark {
                    visit(hash % self.buckets);
                }
            }
        }
    }
}

/// Whether this is a model from before there was a [`MAGIC`]: its settings are all small numbers.
pub(super) fn is_unsigned(start: &[u8]) -> bool {
    let settings = start.get(..32).map(bytemuck::pod_read_unaligned::<[i32; 8]>);
    matches!(settings, Some([1..65_536, 1..65_536, _, _, _, _, 1..=3, 1..=3]))
}

/// The first `limit` words, each with the vector that fastText itself would give it, and any output
/// weights.
pub(super) fn read(
    path: &Path,
    reader: Reader,
    limit: usize,
    charset: Charset,
) -> Result<(Rows, Option<Rows>)> {
    let mut model = Model { reader, charset, part: "settings" };
    model.read(limit).map_err(|fault| match fault.kind() {
        io::ErrorKind::UnexpectedEof => {
            Error::content(path, format!("the file ends early, in the model's {}", model.part))
        }
        io::ErrorKind::Other => Error::content(path, fault),
        _ => Error::io(path)(fault),
    })
}

fn ensure(condition: bool, cause: &str) -> io::Result<()> {
    if condition { Ok(()) } else { Err(io::Error::other(cause)) }
}

struct Model {
    reader: Reader,
    charset: Charset,
    /// What is being read, for messages.
    part: &'static str,
}

impl Model {
    fn read(&mut self, limit: usize) -> io::Result<(Rows, Option<Rows>)> {
        let [_, version, dimensions, _, _, _, _, _, loss, kind, buckets, shortest, longest, _] =
            self.take::<[i32; 14]>()?;
        let _sampling: f64 = self.take()?;
        ensure((11..=VERSION).contains(&version), "only fastText's formats 11 and 12 are known")?;
        ensure(longest <= LONGEST_SUBWORD, "the n-grams are over the limit of 64 characters")?;
        let [entries, words, _labels] = self.take::<[u32; 3]>()?;
        let [_tokens, pruned] = self.take::<[i64; 2]>()?;
        Rows::new(entries.max(words) as usize, dimensions as usize).map_err(io::Error::other)?;
        ensure(words <= entries && buckets >= 0, "the model's settings are damaged")?;
        // Format 11's classifiers ignored their n-gram settings.
        let longest = if version == 11 && kind == SUPERVISED { 0 } else { longest.max(0) as usize };
        let subwords =
            Subwords { shortest: shortest.max(0) as usize, longest, buckets: buckets as u32 };
        let words = words as usize;
        let dimensions = dimensions as usize;
        let kept = words.min(limit);

        self.part = "dictionary";
        let (spellings, counts) = self.dictionary(entries as usize, kept)?;

        self.part = "input matrix";
        let quantised = pruned >= 0 || self.take::<u8>()? != 0;
        ensure(!quantised, "the model is quantised (.ftz): import the .bin that it was made from")?;
        let mut rows = self.matrix(words + buckets as usize, dimensions, &spellings)?;
        self.skip(words - kept, dimensions)?;
        self.add_subwords(subwords, &spellings, &mut rows)?;

        // Other models' output rows stand for labels or for the nodes of a tree.
        let mut output = None;
        if loss == NEGATIVE_SAMPLING && kind != SUPERVISED {
            self.part = "output matrix";
            let _quantised: u8 = self.take()?;
            output = Some(self.matrix(words, dimensions, &spellings)?)
                .filter(|output| output.values.iter().any(|&value| value != 0.0));
        }
        Ok((Rows { counts: Some(counts), ..rows }, output))
    }

    fn take<T: bytemuck::Pod>(&mut self) -> io::Result<T> {
        let mut value = T::zeroed();
        self.reader.read_exact(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    fn dictionary(&mut self, entries: usize, kept: usize) -> io::Result<(Vec<Vec<u8>>, Vec<u64>)> {
        let mut words = Vec::new();
        let mut counts = Vec::new();
        for _ in 0..entries {
            let mut word = Vec::new();
            self.reader.by_ref().take(limits::LINE_BYTES as u64).read_until(0, &mut word)?;
            let count = self.take::<i64>()?;
            let _is_label = self.take::<u8>()?;
            let sound = word.pop() == Some(0) && count >= 0;
            ensure(sound, "the dictionary is damaged, or a word is over the limit on length")?;
            if words.len() < kept {
                // Enough is kept of a long word for it to be left out later.
                words.push(word[..word.len().min(4 * limits::WORD_BYTES)].to_vec());
                counts.push(count as u64);
            }
        }
        Ok((words, counts))
    }

    /// The first rows, one for each of `words`, of a matrix that should have this shape.
    fn matrix(&mut self, height: usize, dimensions: usize, words: &[Vec<u8>]) -> io::Result<Rows> {
        let fits = self.take::<[u64; 2]>()? == [height as u64, dimensions as u64];
        ensure(fits, &format!("the {} does not have the shape that the settings give", self.part))?;
        let mut rows = Rows { dimensions, ..Rows::default() };
        for word in words {
            let vector = rows.grow(1).map_err(io::Error::other)?;
            self.reader.read_exact(bytemuck::cast_slice_mut(vector))?;
            self.charset.push_word(&mut rows, word);
        }
        Ok(rows)
    }

    fn skip(&mut self, rows: usize, dimensions: usize) -> io::Result<()> {
        let bytes = 4 * rows as u64 * dimensions as u64;
        let skipped = io::copy(&mut self.reader.by_ref().take(bytes), &mut io::sink())?;
        if skipped == bytes { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Makes each row the mean of itself and its n-grams' rows. Those are most of the file, so they
    /// are added as they go by and never held.
    fn add_subwords(
        &mut self,
        subwords: Subwords,
        words: &[Vec<u8>],
        rows: &mut Rows,
    ) -> io::Result<()> {
        let dimensions = rows.dimensions;
        let mut uses = Vec::new();
        let mut terms = Vec::new();
        for (row, word) in (0_u32..).zip(words) {
            let before = uses.len();
            subwords.for_each(word, |bucket| uses.push((bucket, row)));
            terms.push((1 + uses.len() - before) as f32);
        }
        uses.par_sort_unstable();
        let mut next = 0;
        let mut vector = vec![0.0; dimensions];
        for users in uses.chunk_by(|a, b| a.0 == b.0) {
            self.skip((users[0].0 - next) as usize, dimensions)?;
            self.reader.read_exact(bytemuck::cast_slice_mut(&mut vector))?;
            next = users[0].0 + 1;
            for &(_, row) in users {
                let sum = &mut rows.values[row as usize * dimensions..][..dimensions];
                add_scaled(sum, 1.0, &vector);
            }
        }
        for (vector, terms) in rows.values.chunks_exact_mut(dimensions).zip(terms) {
            vector.iter_mut().for_each(|value| *value /= terms);
        }
        self.skip((subwords.buckets - next) as usize, dimensions)
    }
}

/// Writes a skip-gram model without subwords. Output rows that the space lacks are zero.
pub(super) fn write(
    file: &mut dyn Write,
    input: &Listing<'_>,
    output: Option<&Listing<'_>>,
) -> io::Result<()> {
    let words = input.words.len();
    let dimensions = input.table.dimensions();
    // fastText's defaults: window, epochs, least count, negatives and word n-grams.
    let training = [5, 5, 5, 5, 1, NEGATIVE_SAMPLING, SKIP_GRAM];
    let no_subwords = [0, 0, 0];
    let rate_updates = 100;
    let sampling = 1e-4_f64;
    let settings =
        [&[MAGIC, VERSION, dimensions as i32][..], &training, &no_subwords, &[rate_updates]];
    file.write_all(cast_slice(&settings.concat()))?;
    file.write_all(&sampling.to_le_bytes())?;

    let tokens = input.words.iter().fold(0, |total: u64, word| total.saturating_add(word.count));
    file.write_all(cast_slice(&[words as u32, words as u32, 0]))?;
    file.write_all(cast_slice(&[tokens as i64, -1]))?;
    for word in input.words {
        let entry = [word.spelling.as_bytes(), &[0], &word.count.to_le_bytes(), &[0]];
        file.write_all(&entry.concat())?;
    }

    for matrix in [Some(input), output] {
        file.write_all(&[&[0], cast_slice(&[words as u64, dimensions as u64])].concat())?;
        if let Some(matrix) = matrix {
            matrix.write_rows(file, |_, row, bytes| bytes.extend(cast_slice::<_, u8>(row)))?;
        }
        let missing = words - matrix.map_or(0, |matrix| matrix.words.len());
        io::copy(&mut io::repeat(0).take((4 * missing * dimensions) as u64), file)?;
    }
    Ok(())
}
