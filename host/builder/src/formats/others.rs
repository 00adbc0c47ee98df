//! Names the files that users take for vectors, and says what to do with each.

use wug_core::space::format;

/// No file of vectors starts like these.
const SIGNATURES: &[(&[u8], &str)] = &[
    (&format::MAGIC, "this is a wug space already: pass it with --space"),
    (b"PK\x03\x04", "this is a zip archive: unpack the file of vectors first"),
    (b"7z\xBC\xAF\x27\x1C", "this is a 7z archive: unpack the file of vectors first"),
    (b"\x28\xB5\x2F\xFD", "this is compressed with zstd, not gzip, xz or bzip2: unpack it first"),
    (b"\x80\x02", PICKLE),
    (b"\x80\x03", PICKLE),
    (b"\x80\x04", PICKLE),
    (b"\x80\x05", PICKLE),
    (
        b"\x93NUMPY",
        "this is a NumPy array, which has no words: if it is part of a gensim model, convert the \
         model with wug's scripts/convert_gensim.py",
    ),
    (b"version https://git-lfs", "this is a Git LFS pointer: fetch the file with `git lfs pull`"),
    (b"\x89HDF\r\n", "this is an HDF5 file: write its vectors in word2vec's format first"),
    (
        b"SQLite format 3\0",
        "this is an SQLite database, as Magnitude's files are: import the vectors that it was made \
         from",
    ),
    (b"FiFu\0", "this is a finalfusion file: `finalfusion convert` writes word2vec's format"),
    (b"GGUF\x03\0", "this is a GGUF model: import the safetensors that it was made from"),
    (b"<!DOCTYPE html", PAGE),
    (b"<!doctype html", PAGE),
];

const PICKLE: &str = "this is a Python pickle: if it is a gensim model, convert it with wug's \
                      scripts/convert_gensim.py";

const PAGE: &str = "this is a web page: download the file that it links to";

/// What a file is, if its first bytes show that it cannot be imported as a stream of vectors.
pub(super) fn advice(start: &[u8]) -> Option<&'static str> {
    if let Some((_, advice)) = SIGNATURES.iter().find(|(mark, _)| start.starts_with(mark)) {
        Some(advice)
    } else if start.get(257..).is_some_and(|rest| rest.starts_with(b"ustar")) && start[99] == 0 {
        Some("this is a tar archive: unpack the file of vectors first")
    } else if is_safetensors(start) {
        Some(
            "this is a safetensors file: give its own path, unpacked and beside its tokenizer.json",
        )
    } else if is_unsigned_fasttext(start) {
        Some(
            "this is an old fastText model, from before its files had a signature (2017): import \
             the .vec file that came with it, or pass it through gensim's load_facebook_model and \
             save_facebook_model",
        )
    } else {
        None
    }
}

/// Such a file starts with the length of its header in 8 bytes, and the header is a JSON object.
pub(super) fn is_safetensors(start: &[u8]) -> bool {
    matches!(start, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

/// Such a model starts with its settings, each a small number in 32 bits.
fn is_unsigned_fasttext(start: &[u8]) -> bool {
    let settings: Vec<_> =
        start.as_chunks().0.iter().take(8).map(|&four| i32::from_le_bytes(four)).collect();
    let [dimensions, window, _, _, _, _, loss, kind] = settings[..] else { return false };
    [dimensions, window].iter().all(|size| (1..1 << 16).contains(size))
        && [loss, kind].iter().all(|choice| (1..=3).contains(choice))
}
