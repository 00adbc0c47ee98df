//! Reading files as users save them, and replacing files whole.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read};
use std::path::Path;

use crate::{Error, Result, limits, text};

const BUFFER_BYTES: usize = 1 << 16;

pub(crate) const NOT_UTF8: &str = "the text is not UTF-8: convert it first, for example with iconv";

pub(crate) type Reader = Box<dyn BufRead + Send>;

fn buffered(reader: impl Read + Send + 'static) -> Reader {
    Box::new(BufReader::with_capacity(BUFFER_BYTES, reader))
}

/// The bytes of `source`, unpacked if they are gzip or xz.
pub(crate) fn unpack(source: impl Read + Send + 'static) -> io::Result<Reader> {
    let mut source = buffered(source);
    Ok(match source.fill_buf()? {
        [0x1F, 0x8B, ..] => buffered(flate2::bufread::MultiGzDecoder::new(source)),
        [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            buffered(liblzma::bufread::XzDecoder::new_multi_decoder(source))
        }
        _ => source,
    })
}

/// The bytes of a file, unpacked.
pub(crate) fn open(path: &Path) -> Result<Reader> {
    File::open(path).and_then(unpack).map_err(Error::io(path))
}

/// `bytes` as UTF-8 without a byte-order mark. They are not yet validated.
pub(crate) fn decode(bytes: Reader) -> Reader {
    buffered(
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes),
    )
}

/// Calls `visit` with each line of a text file that is not blank, trimmed and with accents composed.
/// An error from `visit` is reported with the file and the line.
pub(crate) fn for_each_line(
    path: &Path,
    visit: impl FnMut(&str) -> Result<(), String>,
) -> Result<()> {
    for_each_line_of(path, decode(open(path)?), visit)
}

/// [`for_each_line`] over text that is already open. `path` names it in errors.
pub(crate) fn for_each_line_of(
    path: &Path,
    mut reader: impl BufRead,
    mut visit: impl FnMut(&str) -> Result<(), String>,
) -> Result<()> {
    let (mut bytes, mut number) = (Vec::new(), 0);
    loop {
        bytes.clear();
        let mut bounded = reader.by_ref().take(limits::LINE_BYTES as u64 + 1);
        if bounded.read_until(b'\n', &mut bytes).map_err(Error::io(path))? == 0 {
            return Ok(());
        }
        if bytes.len() > limits::LINE_BYTES {
            let cause = format!("the line is over the limit of {} bytes", limits::LINE_BYTES);
            return Err(Error::at_line(path, number + 1, cause));
        }
        let lines =
            str::from_utf8(&bytes).map_err(|_| Error::at_line(path, number + 1, NOT_UTF8))?;
        for line in lines.trim_end_matches(['\r', '\n']).split('\r').map(str::trim_ascii) {
            number += 1;
            if !line.is_empty() {
                visit(&text::composed(line))
                    .map_err(|cause| Error::at_line(path, number, cause))?;
            }
        }
    }
}

/// Reads a list of words: separated by white space, commas or semicolons, with `#` comment lines.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = |name: &str| folder.path().join(name);
/// std::fs::write(path("terms.txt"), "# Herbs\nsage, dill\n")?;
/// assert_eq!(wug::read_words(path("terms.txt"))?, ["sage", "dill"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_words(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for_each_line(path.as_ref(), |line| {
        if !line.starts_with('#') {
            let fields = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
            let fields = fields.map(|word| word.trim_matches('"')).filter(|word| !word.is_empty());
            words.extend(fields.map(String::from));
        }
        Ok(())
    })?;
    Ok(words)
}

/// Writes a file beside `path` and renames it into place, so that a kill or a full disk leaves the
/// old file whole.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        // Through a link, it is the file linked to that is replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            let device = File::create(&target)?;
            let mut writer = BufWriter::new(&device);
            return write(&mut writer).and_then(|()| io::Write::flush(&mut writer));
        }
        let draft = draft_beside(&target)?;
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, draft.as_file());
        write(&mut writer)?;
        writer.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.persist(&target)?;
        Ok(())
    };
    attempt().map_err(Error::io(path))
}

/// Fails now if `path` could not be written later, so that long work is not lost.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => {
            Err(Error::content(path, "this is a folder: name a file"))
        }
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => draft_beside(path).map(drop).map_err(Error::io(path)),
    }
}

fn draft_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Not tempfile's own opener: that makes the file private to its owner.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    tempfile::Builder::new().prefix(".wug-").make_in(folder.unwrap_or(Path::new(".")), create)
}
