//! Documents give their prose and nothing else, or say why not.

use std::fs;
use std::io::{Read, Write};

use wug_core::Random;
use wug_documents::{Documents, Format, Options, PIECE_BYTES};

use crate::folder;

fn text_of(documents: &Documents) -> Vec<String> {
    let texts = documents.files().iter().map(|path| fs::read_to_string(path).unwrap());
    let lines = |text: String| text.lines().map(String::from).collect::<Vec<_>>();
    texts.flat_map(lines).filter(|line| !line.is_empty() && !line.starts_with('\u{1C}')).collect()
}

fn open(name: &str, bytes: impl AsRef<[u8]>, field: Option<&str>) -> wug::Result<Vec<String>> {
    let folder = folder();
    folder.write(name, bytes);
    let mut options = Options::default();
    options.field = field.map(String::from);
    Ok(text_of(&Documents::open(&[folder.path(name)], &options)?))
}

/// The same paragraphs must come of the file however it was saved.
#[track_caller]
fn gives(name: &str, text: &str, field: Option<&str>, expected: &[&str]) {
    let marked = format!("\u{FEFF}{text}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [text.into(), text.replace('\n', "\r\n"), text.replace('\n', "\r"), marked];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(open(name, bytes, field).unwrap(), expected);
    }
    assert_eq!(open(&format!("{name}.GZ"), gzip(text.as_bytes()), field).unwrap(), expected);
}

#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, field: Option<&str>, expected: &str) {
    let message = open(name, bytes, field).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(expected), "{message}");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

const PAGE: &str = "<!DOCTYPE html><title>Soups</title><style>p > b { color: red }</style>
<nav><nav>Home</nav>Index</nav><div role=navigation><div>Next</div>Back</div><!-- <p>draft -->
<H1>Cold <i>so</i>ups</H1><p>Chill the\n  blicket&nbsp;&amp; sauté&#x301;<sup>1</sup>it.<br>Call
<code>stir_well</code>.<script>if (a<b) write('</p>')</script><pre><b>let</b> x</pre>
<table><tr><td>one<td>two</table><dt class=sig>stir(pot)</dt><svg/><p hidden>shown<p>last";

#[test]
fn html_gives_what_a_browser_shows_without_code_or_navigation() {
    let stew = "Chill the blicket & sauté\u{301} 1 it. Call stir_well.";
    let expected = ["Soups", "Cold soups", stew, "one", "two", "shown", "last"];
    gives("page.htm", PAGE, None, &expected);
    gives("unnamed", PAGE, None, &expected);
}

#[test]
fn an_empty_element_or_an_unknown_one_costs_html_nothing() {
    let page =
        "<?xml version='1.0'?><html><title/><script/><p id=a>Stir the <x-pot>pot</x-pot> well.";
    gives("page.xml", page, None, &["Stir the pot well."]);
}

const XML: &str = "<!DOCTYPE book PUBLIC '-//A//B' 'book.dtd'>\n<book><title/><select>Soups</select>
<para role='tip'><term>Blicket</term> is <em>very</em> <ref id='r1'>cold</ref> &amp; thin&#33;&own;</para>
<item><![CDATA[Stir if 1 < 2 > 0.]]></item><item><![CDATA[<p class=a>Chill <b>it</b>.</p>]]></item>
<item>&lt;p&gt;Saut&eacute; it.&lt;/p&gt;</item><programlisting>let <b>x</b></programlisting></book>";

#[test]
fn xml_gives_all_of_its_text_and_none_of_its_markup() {
    let expected =
        ["Soups", "Blicket is very cold & thin!", "Stir if 1 < 2 > 0.", "Chill it.", "Sauté it."];
    for name in ["a.xml", "a.dbk"] {
        gives(name, XML, None, &expected);
    }
}

const MARKDOWN: &str = "---\nlayout: post\n---\n# Soups {#top}\n\nChill the **blicket** with
[ice](https://example.org/ice) and `stir_well`.\n\n```rust\nlet x;\n\nlet y;\n```\n\n    indented
\n- one\n- two $\\frac{a}{b}$\n\n<script>\nrun()\n</script>\n\n| a b | c |\n|---|---|\n";

#[test]
fn markdown_keeps_inline_code_and_drops_blocks_of_it() {
    let expected = ["Soups", "Chill the blicket with ice and stir_well.", "one", "two", "a b", "c"];
    gives("notes.md", MARKDOWN, None, &expected);
}

#[test]
fn markdown_loses_nothing_between_two_rules_or_two_prices() {
    let rules = "Stir.\n\n---\nNote: chill it.\n\nServe.\n\n---\n\nEat.";
    gives("a.md", rules, None, &["Stir.", "Note: chill it.", "Serve.", "Eat."]);
    gives("a.md", "---\nChill it well.\n\n---\n\nEat.", None, &["Chill it well.", "Eat."]);
    gives("a.md", "+++\ndraft = true\n+++\nEat $x_i$ now.", None, &["Eat now."]);
    let prices = "Pay $3 for one blicket or 5$ for two.";
    gives("a.md", prices, None, &[prices]);
}

#[test]
fn long_markdown_is_never_cut_inside_a_fence() {
    let code = "let x;\n\n".repeat(40);
    let text = format!("Stir it.\n\n```\n{code}```\n\n").repeat(4000);
    assert_eq!(open("long.md", text, None).unwrap(), ["Stir it."; 4000]);
}

const RST: &str = "=====\nSoups\n=====\n\n.. _label:\n\n.. function:: chill(pot)\n   :noindex:\n
   Chill a :class:`~kitchen.Pot` of *blicket*, as :ref:`the\n   guide <guide>` says::\n
      chill(pot)\n\n   Use ``stir_well``.\n\n.. code-block:: c\n\n\tint x;\n\n>>> chill(1)\n2\n
.. note:: Serve it\n   cold.\n\n* one\n* `two <https://example.org>`_\n";

#[test]
fn restructured_text_loses_its_markup_and_literal_blocks() {
    let chill = "Chill a Pot of blicket, as the guide says";
    let expected = ["Soups", chill, "Use stir_well.", "Serve it cold.", "one", "two"];
    gives("guide.rst.txt", RST, None, &expected);
}

const LINES: &str = r#"{"id": "a 1", "by": "the cook", "text": "Chill it.\nSaut\u00e9 it."}

{"url": "x/y", "post": {"body": "Stir it."}, "turns": [{"say": "Hello"}, {"say": "Go on"}]}
"#;

#[test]
fn json_gives_the_named_field_or_else_what_looks_like_prose() {
    gives("a.jsonl", LINES, None, &["Chill it.", "Sauté it.", "Stir it.", "Go on"]);
    gives("a.txt", LINES, Some("post.body"), &["Stir it."]);
    gives("a.json", LINES, Some("turns.say"), &["Hello", "Go on"]);
    gives("a.json", "[\n {\"Text\": \"One\"},\n {\"Text\": \"Two\"}\n]", None, &["One", "Two"]);
    refused("a.jsonl", LINES, Some("body"), "the first has the keys");
    refused("a.jsonl", "\nplain words\n", None, "line 2: this is not JSON");
    refused("a.json", "[\n{\"text\": 'x'}]", None, "line 2 column");
}

#[test]
fn a_bad_line_of_json_costs_only_itself() {
    let folder = folder();
    folder.write("a.jsonl", "{\"text\": \"One\"}\n{\"text\": \"cut\n{\"text\": \"Two\"}\n{");
    let documents = Documents::open(&[folder.path("a.jsonl")], &Options::default()).unwrap();
    assert_eq!(text_of(&documents), ["One", "Two"]);
    assert!(documents.warnings()[0].ends_with("(line 2): lines that are not JSON, 2 in all"));
}

const TABLE: &str = "id@ Review @by\n1@\"Cold, \"\"thin\"\"; sour\"@the cook\n\n2@Fine@\n@@\n";

#[test]
fn a_table_gives_one_column_whatever_its_separator() {
    let review = "Cold, \"thin\"; sour";
    for separator in [",", ";", "\t"] {
        let table = TABLE.replace('@', separator);
        gives("a.csv", &table, Some("review"), &[review, "Fine"]);
        gives("a.csv", &format!("Our reviews\n\n{table}"), Some("review"), &[review, "Fine"]);
        gives("a.csv", &table, Some("2"), &["Review", review, "Fine"]);
        gives("a.csv", &table.replace("Review", "Text"), None, &[review, "Fine"]);
        refused("a.csv", &table, Some("body"), "the columns are \"id\", \"Review\", \"by\"");
    }
    gives("a.csv", "text\nCold; sour\nFine\n", None, &["Cold; sour", "Fine"]);
    gives("a.csv", "text\nCold, sour\nFine\n", None, &["Cold, sour", "Fine"]);
    refused("a.csv", "text,id\nCold, thin,1\n", None, "line 2: the row has 3 cells");
}

#[test]
fn records_give_their_sentences_and_no_names_or_addresses_unless_asked() {
    let table = "id,customer,ship to,Home address,subject,notes
1,Ann Zorpley,12 Isle of Man Road,flat 2 at the old mill,It is broken,The lid <b>fell</b> off.
2,bo blick,4 Elm Street,next to the church,Refund,Great product
";
    let sentences = ["It is broken", "The lid fell off.", "Refund", "Great product"];
    gives("a.csv", table, None, &sentences);
    gives("a.csv", table, Some("customer"), &["Ann Zorpley", "bo blick"]);
    refused(
        "a.csv",
        "who,where\nAnn Zorpley,4 Elm Street\n",
        None,
        "\"who\", \"where\" with --column",
    );
    let record =
        r#"{"by": "Ann Zorpley", "address": "next to the church", "note": "It is broken"}"#;
    gives("a.jsonl", record, None, &["It is broken"]);

    let folder = folder();
    folder.write("a.csv", table);
    let warnings =
        Documents::open(&[folder.path("a.csv")], &Options::default()).unwrap().warnings();
    assert!(
        warnings[0].contains("\"id\", \"customer\", \"ship to\", \"Home address\""),
        "{warnings:?}"
    );
}

#[test]
fn what_is_not_text_is_named_with_a_way_to_convert_it() {
    refused("a.txt", "%PDF-1.7\n", None, "pdftotext");
    refused("a.docx", b"PK\x03\x04\0\0[Content_Types].xml\0word/document.xml", None, "pandoc");
    refused("a.xlsx", b"PK\x03\x04\0\0[Content_Types].xml\0xl/workbook.xml", None, "as CSV");
    refused("a.zip", b"PK\x03\x04\0\0a.txt", None, "zip archive");
    refused("a.tar.gz", gzip(&[&[0; 257][..], b"ustar"].concat()), None, "tar archive");
    refused("a.txt", b"w\0o\0r\0d\0", None, "UTF-16");
    assert_eq!(open("a.txt", "one\0 two", None).unwrap(), ["one\0 two"]);
    refused("a.html", b"<p>one\n<p>caf\xE9 two", None, "line 2: the text is not UTF-8");

    let folder = folder();
    folder.write("book.pdf", "%PDF-1.7\n");
    folder.fails(&["train", "book.pdf", "-o", "s.wug"], "pdftotext");
}

#[test]
fn bzip2_is_unpacked_to_its_last_stream() {
    let pack = |text: &str| {
        let mut packed = Vec::new();
        let mut packer = bzip2::read::BzEncoder::new(text.as_bytes(), bzip2::Compression::fast());
        packer.read_to_end(&mut packed).unwrap();
        packed
    };
    let packed = [pack("<p>One"), pack("<p>Two")].concat();
    assert_eq!(open("a.html.bz2", &packed, None).unwrap(), ["One", "Two"]);
    refused("a.html.bz2", &packed[..packed.len() - 9], None, "");
    assert_eq!(open("a.txt", "BZh9 is a word", None).unwrap(), ["BZh9 is a word"]);
}

#[test]
fn a_folder_gives_its_documents_and_lists_the_rest() {
    let folder = folder();
    for inner in ["deep", ".git"] {
        fs::create_dir(folder.path(inner)).unwrap();
    }
    folder.write("README", "Plain.");
    folder.write("deep/a.md", "*Marked.*");
    folder.write(".git/HEAD", "ref");
    folder.write("app.js", "run()");
    folder.write("app.css", "p {}");
    folder.write("book.pdf", "%PDF-1.7");
    folder.write("old.txt", b"caf\xE9 noir");
    // Enough files that some share a temporary file with one that fails halfway.
    let half = ["<p>Half".repeat(9000).as_bytes(), b"\xFF"].concat();
    for number in 0..40 {
        folder.write(&format!("z{number:02}.html"), if number == 7 { &half[..] } else { b"Page." });
    }

    let documents = Documents::open(&[folder.path("")], &Options::default()).unwrap();
    assert_eq!(text_of(&documents), [&["Plain.", "Marked."][..], &["Page."; 39]].concat());
    assert_eq!(documents.count(), 41);
    let names = documents.passed_over().iter().map(|file| file.path.file_name().unwrap());
    let expected = [".git", "app.css", "app.js", "book.pdf", "old.txt", "z07.html"];
    assert_eq!(names.collect::<Vec<_>>(), expected);
    let warnings = documents.warnings().join("\n");
    assert!(warnings.contains("app.css and 1 more: by its extension"), "{warnings}");
    assert!(warnings.contains("book.pdf: this is a PDF"), "{warnings}");

    let converted = documents.files().last().unwrap().clone();
    drop(documents);
    assert!(!converted.exists());
}

#[test]
fn a_folder_without_documents_is_refused_with_what_it_has() {
    let folder = folder();
    folder.write("book.pdf", "%PDF-1.7");
    let refusal = Documents::open(&[folder.path("")], &Options::default()).err().unwrap();
    assert!(refusal.to_string().contains("pdftotext"), "{refusal}");
}

#[test]
fn a_named_format_wins_over_the_extension() {
    let folder = folder();
    folder.write("a.html", "<p>One");
    let mut options = Options::default();
    options.format = Some(Format::Text);
    assert_eq!(text_of(&Documents::open(&[folder.path("a.html")], &options).unwrap()), ["<p>One"]);
}

#[test]
fn a_record_without_an_end_is_refused_before_it_fills_memory() {
    let endless = gzip(&vec![b'a'; PIECE_BYTES / 8]).repeat(4096);
    for (name, start) in [("a.csv.gz", "text\n\""), ("a.jsonl.gz", "\""), ("a.html.gz", "<!--")] {
        refused(name, [gzip(start.as_bytes()), endless.clone()].concat(), None, "over the limit");
    }
}

#[test]
fn damaged_documents_never_panic() {
    let mut random = Random::new(5);
    let table = TABLE.replace('@', ",");
    let samples = [
        ("a.html", PAGE),
        ("a.xml", XML),
        ("a.md", MARKDOWN),
        ("a.rst", RST),
        ("a.json", LINES),
        ("a.csv", &table),
    ];
    for (name, clean) in samples {
        let clean: Vec<char> = clean.chars().chain("é\u{A0}`".chars()).collect();
        let mut read = 0;
        for _ in 0..100 {
            let mut text = clean.clone();
            for _ in 0..8 {
                let from = random.below(clean.len() as u32) as usize;
                text[random.below(clean.len() as u32) as usize] = clean[from];
            }
            read += usize::from(open(name, String::from_iter(text), None).is_ok());
        }
        assert!(read > 0, "{name}");
    }
}
