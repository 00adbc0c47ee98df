//! Glossaries and synonyms hold a lexicon's words, and users' text stays text in them.
//! `tests/interop/test_report.py` tries the page in a browser.

use wug_tests::{Folder, words};

use crate::folder;

const FORMULA: &str = "=HYPERLINK(\"x\"), the blick barked;@SUM(A1)\tat a café";

fn with_words() -> Folder {
    let folder = folder();
    for lesson in [
        &["zorp", "She played the zorp in a quartet."][..],
        &["zorps", "Two zorps were out of tune."],
        &["blick", FORMULA],
    ] {
        folder.text(&[&["learn", "--lexicon", "w.lex"], lesson].concat());
    }
    folder.text(&["teach", "+snug", "lounge", "--lexicon", "w.lex"]);
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn the_glossary_has_each_words_guesses_and_starts_no_formula() {
    let folder = with_words();
    assert_eq!(folder.json(&["lexicon", "glossary", "w.lex"])["words"], 3);
    let file = folder.read("w.csv");
    assert!(file.starts_with("\u{FEFF}word,forms,sentences,confidence,meaning,".as_bytes()));
    let rows: Vec<_> = csv::Reader::from_reader(&file[..]).into_records().flatten().collect();
    let column = |index| rows.iter().map(|row| &row[index]).collect::<Vec<_>>();
    assert_eq!(column(0), ["zorp", "blick", "'+snug"]);
    assert_eq!(column(2), ["2", "1", "0"]);
    assert_eq!(column(4), ["", "", "lounge"]);
    assert_eq!(&rows[1][7], "'=HYPERLINK(\"x\"), the blick barked;'@SUM(A1) at a café");

    let shown = folder.json(&["lexicon", "show", "w.lex", "zorp"]);
    assert_eq!(rows[0][5], words(&shown["guesses"])[..5].join(", "));
    assert_eq!(rows[0][6], words(&shown["neighbours"])[..5].join(", "));
}

#[test]
fn synonyms_keep_the_word_and_escape_the_formats_signs() {
    let folder = with_words();
    for (word, meaning) in [("#x,b=>c\\d", "kettle"), ("fep", "the")] {
        folder.text(&["teach", word, meaning, "--lexicon", "w.lex"]);
    }
    let rules = |confidence| {
        let flags = ["-o", "s.txt", "--top", "1", "--min-confidence", confidence];
        folder.text(&[&["lexicon", "synonyms", "w.lex"], &flags[..]].concat());
        let text = text(&folder, "s.txt");
        text.lines().filter(|line| !line.starts_with('#')).map(String::from).collect::<Vec<_>>()
    };
    let taught = [r"\#x\,b\=>c\\d => \#x\,b\=>c\\d, kettle", "+snug => +snug, lounge"];
    assert_eq!(rules("1"), taught);

    let shown = folder.json(&["lexicon", "show", "w.lex", "zorp"]);
    let guess = words(&shown["guesses"])[0];
    assert_eq!(rules("0")[0], format!("zorp, zorps => zorp, zorps, {guess}"));
}

#[test]
fn no_synonym_has_a_stop_word() {
    let folder = folder();
    for (word, meaning) in [
        ("bill of zorping", "receipt"),
        ("out-of-band", "separate"),
        ("point-to-point", "direct"),
        ("vitamin a", "carrot"),
        ("zorp", "cup of tea"),
    ] {
        folder.text(&["teach", word, meaning, "--lexicon", "w.lex"]);
    }
    folder.text(&["lexicon", "synonyms", "w.lex"]);
    let expected = [
        "bill zorping => bill zorping, receipt",
        "out band => out band, separate",
        "point point => point point, direct",
        "zorp => zorp, cup tea",
    ];
    assert_eq!(Vec::from_iter(text(&folder, "w.synonyms.txt").lines().skip(1)), expected);
}

#[test]
fn a_method_without_guesses_gives_its_neighbours_as_synonyms_only_when_asked() {
    let folder = folder().with_toy_space();
    let toy = ["--space", "toy.wug", "--lexicon", "w.lex"];
    let learned = folder.json(&[&["learn", "zorp", "cat zorp dog"], &toy[..]].concat());
    assert_eq!(
        folder.json(&[&["lexicon", "synonyms", "-o", "sure"], &toy[..]].concat())["words"],
        0
    );
    folder.text(
        &[&["lexicon", "synonyms", "--min-confidence", "0", "--top", "3"], &toy[..]].concat(),
    );
    let nearest = words(&learned["neighbours"])[..3].join(", ");
    assert!(text(&folder, "w.synonyms.txt").ends_with(&format!("\nzorp => zorp, {nearest}\n")));
}

#[test]
fn only_an_earlier_copy_is_replaced_and_new_files_are_private() {
    let folder = with_words();
    folder.write("w.html", "the book");
    folder.write("other.lex", folder.read("w.lex"));
    folder.fails(&["lexicon", "report", "w.lex"], "w.html exists");
    folder.fails(&["lexicon", "report", "w.lex", "-o", "w.lex"], "would be overwritten");
    folder.fails(&["lexicon", "glossary", "w.lex", "--min-confidence", "50"], "from 0 to 1");
    for format in ["report", "glossary", "synonyms"] {
        for other in ["w.html", "other.lex"] {
            folder.fails(&["lexicon", format, "w.lex", "-o", other], "not an earlier copy");
        }
        folder.text(&["lexicon", format, "w.lex", "-o", format]);
        folder.text(&["lexicon", format, "w.lex", "-o", format]);
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_eq!(folder.path(format).metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
    }
    assert_eq!(text(&folder, "w.html"), "the book");
    assert_eq!(folder.read("other.lex"), folder.read("w.lex"));

    std::fs::rename(folder.path("report"), folder.path("w.html")).unwrap();
    let written = folder.json(&["lexicon", "report", "w.lex", "--min-count", "2"]);
    assert_eq!((&written["words"], &written["left_out"]), (&2.into(), &1.into()));
    assert!(!text(&folder, "w.html").contains("blick"));
}
