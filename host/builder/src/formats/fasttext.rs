//! fastText's `.bin` model: its settings, a dictionary, and the input and output matrices.

use std::io::{self, BufRead, Read};

use bytemuck::cast_slice_mut;
use rayon::prelude::*;
use wug_core::kernel::add_scaled;
use wug_runtime::files::Reader;
use wug_runtime::space::vectors::Rows;
use wug_runtime::{Error, Result, limits};

use super::source::Source;

pub(super) const MAGIC: i32 = 793_712_314;
pub(super) const VERSION: i32 = 12;
pub(super) const NEGATIVE_SAMPLING: i32 = 2;
const SUPERVISED: i32 = 3;

/// The longest character n-gram. Models use up to six, and the work grows with it.
const LONGEST_SUBWORD: i32 = 64;

/// Whether this is a model from before there was a [`MAGIC`]: its settings are all small numbers.
pub(super) fn is_unsigned(start: &[u8]) -> bool {
    let settings = start.get(..32).map(bytemuck::pod_read_unaligned::<[i32; 8]>);
    matches!(settings, Some([1..65_536, 1..65_536, _, _, _, _, 1..=3, 1..=3]))
}

/// The words, each with the vector that fastText itself would give it, and any output weights.
pub(super) fn read(source: Source<'_>, reader: Reader) -> Result<(Rows, Option<Rows>)> {
    let mut model = Model { source, reader, part: "settings", dimensions: 0, words: Vec::new() };
    model.read().map_err(|fault| match fault.kind() {
        io::ErrorKind::UnexpectedEof => {
            source.fault(format!("the file ends early, in the model's {}", model.part))
        }
        io::ErrorKind::Other => source.fault(fault),
        _ => Error::io(source.path)(fault),
    })
}

fn ensure(condition: bool, cause: &str) -> io::Result<()> {
    if condition { Ok(()) } else { Err(io::Error::other(cause)) }
}

struct Model<'a> {
    source: Source<'a>,
    reader: Reader,
    /// What is being read, for messages.
    part: &'static str,
    dimensions: usize,
    /// Those that are kept.
    words: Vec<Vec<u8>>,
}

impl Model<'_> {
    fn read(&mut self) -> io::Result<(Rows, Option<Rows>)> {
        let [_, version, dimensions, _, _, _, _, _, loss, kind, buckets, shortest, longest, _] =
            self.take::<[i32; 14]>()?;
        let _sampling: f64 = self.take()?;
        ensure((11..=VERSION).contains(&version), "only fastText's formats 11 and 12 are known")?;
        ensure(longest <= LONGEST_SUBWORD, "the n-grams are over the limit of 64 characters")?;
        let [entries, words, _labels] = self.take::<[u32; 3]>()?.map(|count| count as usize);
        let [_tokens, pruned] = self.take::<[i64; 2]>()?;
        self.dimensions = dimensions as usize;
        Rows::new(entries.max(words), self.dimensions).map_err(io::Error::other)?;
        ensure(words <= entries && buckets >= 0, "the model's settings are damaged")?;

        self.part = "dictionary";
        let mut counts = Vec::new();
        for entry in 0..entries {
            let mut word = Vec::new();
            self.reader.by_ref().take(limits::LINE_BYTES as u64).read_until(0, &mut word)?;
            let count = self.take::<i64>()?;
            let _is_label = self.take::<u8>()?;
            let sound = word.pop() == Some(0) && count >= 0;
            ensure(sound, "the dictionary is damaged, or a word is over the limit on length")?;
            if entry < words.min(self.source.limit) {
                // Enough is kept of a long word for it to be left out later.
                self.words.push(word[..word.len().min(4 * limits::WORD_BYTES)].to_vec());
                counts.push(count as u64);
            }
        }

        self.part = "input matrix";
        let quantised = pruned >= 0 || self.take::<u8>()? != 0;
        ensure(!quantised, "the model is quantised (.ftz): import the .bin that it was made from")?;
        let mut rows = Rows { counts: Some(counts), ..self.matrix(words + buckets as usize)? };
        self.skip(words - self.words.len())?;
        // Format 11's classifiers ignored their n-gram settings.
        let longest = if version == 11 && kind == SUPERVISED || buckets == 0 { 0 } else { longest };
        self.add_subwords(shortest..=longest, buckets as u32, &mut rows.values)?;

        // Other models' output rows stand for labels or for the nodes of a tree.
        if loss != NEGATIVE_SAMPLING || kind == SUPERVISED {
            return Ok((rows, None));
        }
        self.part = "output matrix";
        let _quantised: u8 = self.take()?;
        let output = self.matrix(words)?;
        Ok((rows, output.values.iter().any(|&value| value != 0.0).then_some(output)))
    }

    fn take<T: bytemuck::Pod>(&mut self) -> io::Result<T> {
        let mut value = T::zeroed();
        self.reader.read_exact(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    /// The first rows, one for each word, of a matrix that should have this `height`.
    fn matrix(&mut self, height: usize) -> io::Result<Rows> {
        let fits = self.take::<[u64; 2]>()? == [height as u64, self.dimensions as u64];
        ensure(fits, &format!("the {} does not have the shape that the settings give", self.part))?;
        let mut rows = Rows { dimensions: self.dimensions, ..Rows::default() };
        for word in &self.words {
            self.reader.read_exact(cast_slice_mut(rows.grow(1).map_err(io::Error::other)?))?;
            self.source.push_word(&mut rows, word);
        }
        Ok(rows)
    }

    fn skip(&mut self, rows: usize) -> io::Result<()> {
        let bytes = 4 * rows as u64 * self.dimensions as u64;
        let skipped = io::copy(&mut self.reader.by_ref().take(bytes), &mut io::sink())?;
        if skipped == bytes { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Makes each row the mean of itself and its n-grams' rows. Those are most of the file, so they
    /// are added as they go by and never held.
    fn add_subwords(&mut self, lengths: Lengths, buckets: u32, rows: &mut [f32]) -> io::Result<()> {
        let mut rows: Vec<_> =
            rows.chunks_exact_mut(self.dimensions).map(|row| (row, 1.0)).collect();
        let mut uses = Vec::new();
        for (row, word) in (0_u32..).zip(&self.words) {
            for_each_subword(word, &lengths, |hash| uses.push((hash % buckets, row)));
        }
        uses.par_sort_unstable();
        let mut next = 0;
        let mut vector = vec![0.0; self.dimensions];
        for users in uses.chunk_by(|a, b| a.0 == b.0) {
            self.skip((users[0].0 - next) as usize)?;
            self.reader.read_exact(cast_slice_mut(&mut vector))?;
            next = users[0].0 + 1;
            for &(_, row) in users {
                let (sum, terms) = &mut rows[row as usize];
                add_scaled(sum, 1.0, &vector);
                *terms += 1.0;
            }
        }
        rows.into_iter().for_each(|(sum, terms)| sum.iter_mut().for_each(|value| *value /= terms));
        self.skip((buckets - next) as usize)
    }
}

type Lengths = std::ops::RangeInclusive<i32>;

/// Calls `visit` with the hash of each character n-gram of `<word>`.
fn for_each_subword(word: &[u8], lengths: &Lengths, mut visit: impl FnMut(u32)) {
    if word == b"</s>" || word.len() > limits::WORD_BYTES {
        return;
    }
    let marked = [b"<", word, b">"].concat();
    let characters: Vec<&[u8]> = marked.chunk_by(|_, next| next & 0xC0 == 0x80).collect();
    // FNV-1a, but over signed bytes.
    let mix = |hash: u32, &byte: &u8| (hash ^ byte as i8 as u32).wrapping_mul(16_777_619);
    for start in 0..characters.len() {
        let mut hash = 2_166_136_261;
        for (length, character) in (1..=*lengths.end()).zip(&characters[start..]) {
            hash = character.iter().fold(hash, mix);
            let is_mark = length == 1 && (start == 0 || start + 1 == characters.len());
            if lengths.contains(&length) && !is_mark {
                visit(hash);
            }
        }
    }
}
