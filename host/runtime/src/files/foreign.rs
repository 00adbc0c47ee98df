//! Names the files that users take for text, and says how to make text of each.

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"%PDF-", "this is a PDF: convert it first, with `pdftotext FILE.pdf`"),
    (b"{\\rtf", "this is RTF: convert it first, with `pandoc FILE.rtf -t plain -o FILE.txt`"),
    (
        b"\xD0\xCF\x11\xE0",
        "this is an old Word or Excel file: convert it first, with `soffice --convert-to txt FILE` \
         or `--convert-to csv`",
    ),
    (b"\x28\xB5\x2F\xFD", "this is compressed with zstd: unpack it first, with `zstd -d`"),
    (b"7z\xBC\xAF\x27\x1C", "this is a 7z archive: unpack it first"),
    (b"PAR1\x15", "this is a Parquet table: save its text as CSV or JSON Lines"),
];

/// What the first entries of a zip archive show it to be.
const ZIPPED: &[(&[u8], &str)] = &[
    (b"xl/work", "this is an Excel workbook: save the sheet as CSV"),
    (b"ppt/slide", "this is a PowerPoint file: save it as a PDF, and run `pdftotext` on that"),
    (b"word/", DOCX),
    (b"[Content_Types].xml", DOCX),
    (
        b"mimetypeapplication/",
        "this is an EPUB or OpenDocument file: convert it first, with `pandoc FILE -t plain -o \
         FILE.txt`",
    ),
];

const DOCX: &str =
    "this is a Word (docx) file: convert it first, with `pandoc FILE.docx -t plain -o FILE.txt`";

/// The bytes in which zeros show that a file is not text. Exports leave a stray one now and then.
const TELLING_BYTES: usize = 1024;
const STRAY_ZEROS: usize = 3;

/// What a file is and what to do with it, if it is an archive or an office's document.
pub fn foreign_format(start: &[u8]) -> Option<&'static str> {
    if start.starts_with(b"PK\x03\x04") {
        let kind = ZIPPED.iter().find(|(name, _)| memchr::memmem::find(start, name).is_some());
        return Some(kind.map_or("this is a zip archive: unpack it first", |(_, advice)| advice));
    }
    // A tar archive starts with a name that is padded with zeros.
    if start.get(257..262) == Some(b"ustar") && start[99] == 0 {
        return Some("this is a tar archive: unpack it first");
    }
    SIGNATURES.iter().find(|(mark, _)| start.starts_with(mark)).map(|(_, advice)| *advice)
}

/// The same for any file whose first unpacked bytes show that it is not text.
pub fn not_text(start: &[u8]) -> Option<&'static str> {
    let zeros = start.iter().take(TELLING_BYTES).filter(|&&byte| byte == 0).count();
    let advice = "this is not text, or it is UTF-16 without a byte-order mark: save it as UTF-8";
    foreign_format(start).or((zeros > STRAY_ZEROS).then_some(advice))
}
