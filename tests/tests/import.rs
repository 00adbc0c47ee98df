//! Other tools' files come in with the right values, or with a message that names the cause.

use std::io::Write;

use wug::{Encoding, ImportOptions, Space, TableKind};
use wug_core::{Casing, Random};
use wug_tests::relative_error;

use crate::folder;

type Row = (Vec<u8>, Vec<f32>);

fn rows(words: &[impl AsRef<[u8]>], dimensions: usize) -> Vec<Row> {
    let mut random = Random::new(dimensions as u64);
    let mut vector = || (0..dimensions).map(|_| random.unit() - 0.5).collect();
    words.iter().map(|word| (word.as_ref().into(), vector())).collect()
}

fn pets() -> Vec<Row> {
    rows(&["the", "cat", "café", "1984"], 3)
}

fn glove(rows: &[Row]) -> Vec<u8> {
    let line = |(word, vector): &Row| {
        let values: String = vector.iter().map(|value| format!(" {value:?}")).collect();
        [word, values.as_bytes(), b"\n"].concat()
    };
    rows.iter().flat_map(line).collect()
}

fn raw(rows: &[Row], ending: &str) -> Vec<u8> {
    let row = |(word, vector): &Row| {
        let values: Vec<_> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
        [word, &b" "[..], &values, ending.as_bytes()].concat()
    };
    rows.iter().flat_map(row).collect()
}

/// The rows under this header: as text, then as binary with and without newlines.
fn headed(header: &str, rows: &[Row]) -> [Vec<u8>; 3] {
    let bodies = [glove(rows), raw(rows, "\n"), raw(rows, "")];
    bodies.map(|body| [header.as_bytes(), b"\n", &body].concat())
}

fn every_format(rows: &[Row]) -> Vec<Vec<u8>> {
    let header = format!("{} {}", rows.len(), rows[0].1.len());
    headed(&header, rows).into_iter().chain([glove(rows)]).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn import_with(bytes: &[u8], options: &ImportOptions) -> wug::Result<Space> {
    let folder = folder();
    folder.write("vectors", bytes);
    wug::import(folder.path("vectors"), options)
}

#[track_caller]
fn import(bytes: &[u8]) -> Space {
    import_with(bytes, &ImportOptions::default()).unwrap()
}

#[track_caller]
fn refused(bytes: &[u8], expected: &str) {
    let message = import_with(bytes, &ImportOptions::default()).unwrap_err().to_string();
    assert!(message.contains("vectors") && message.contains(expected), "{message}");
}

pub fn table(space: &Space, kind: TableKind) -> Vec<Row> {
    let view = space.view();
    let table = space.view().table(kind).unwrap();
    let row = |row| {
        let mut vector = vec![0.0; table.dimensions()];
        table.read(row, &mut vector);
        (view.word(row).into(), vector)
    };
    (0..table.rows() as u32).map(row).collect()
}

pub fn meaning(space: &Space) -> Vec<Row> {
    table(space, TableKind::Meaning)
}

pub fn counts(space: &Space) -> Vec<u64> {
    (0..space.view().words() as u32).map(|row| space.view().count(row)).collect()
}

#[test]
fn every_format_is_told_from_its_content_plain_or_compressed() {
    for dimensions in [1, 2, 3, 50] {
        let rows = rows(&["the", "cat", "café", "1984", "#", ","], dimensions);
        for file in every_format(&rows) {
            assert_eq!(meaning(&import(&file)), rows);
            assert_eq!(meaning(&import(&gzip(&file))), rows);
        }
    }
}

#[test]
fn files_of_many_blocks_keep_their_order_and_line_numbers() {
    let words: Vec<_> = (0..14_000).map(|number| format!("w{number}")).collect();
    let rows = rows(&words, 80);
    for file in every_format(&rows) {
        assert!(meaning(&import(&file)) == rows);
    }
    let windows = String::from_utf8(glove(&rows)).unwrap().replace('\n', "\r\n");
    assert!(meaning(&import(windows.replace('\n', "").as_bytes())) == rows);
    refused((windows + "last 0.5\r\n").as_bytes(), "line 14001");
}

#[test]
fn binary_values_that_look_like_text_stay_values() {
    for start in [*b"\n\n\n>", *b"5\n >", *b"   >", *b"ab ?", *b"\r\n1="] {
        let mut rows = rows(&["a", "b", "c"], 4);
        rows.iter_mut().for_each(|row| row.1[0] = f32::from_le_bytes(start));
        for file in headed("3 4", &rows) {
            assert_eq!(meaning(&import(&file)), rows);
        }
    }
}

#[test]
fn text_as_editors_save_it_reads_like_clean_text() {
    for clean in [glove(&pets()), headed("4 3", &pets())[0].clone()] {
        let clean = String::from_utf8(clean).unwrap();
        let utf16 = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', " \n\n  "),
            clean.replace(' ', "\t"),
            clean.replace(' ', "   "),
            clean.replace('é', "e\u{301}"),
            format!("\u{FEFF}\n{}", clean.trim_end()),
        ];
        for file in variants.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(meaning(&import(&file)), pets());
        }
    }
}

#[test]
fn a_header_that_counts_too_few_loses_no_row() {
    for file in headed("2 3", &pets()) {
        let space = import(&file);
        assert_eq!(meaning(&space), pets());
        assert!(space.note().contains("count is 2, but 4 rows"));
    }
}

#[test]
fn a_header_that_counts_too_many_is_refused_with_a_fix_that_works() {
    for file in headed("40000000 3", &pets()) {
        refused(&file, "--limit 4 will import it");
        for limit in [4, 2] {
            let mut options = ImportOptions::default();
            options.limit = Some(limit);
            assert_eq!(meaning(&import_with(&file, &options).unwrap()), pets()[..limit]);
        }
    }
}

#[test]
fn wrong_dimensions_in_a_header_are_named() {
    let rows = rows(&["the", "cat", "sat", "on", "a", "mat"], 20);
    for header in ["6 10", "6 19", "6 21", "6 40"] {
        headed(header, &rows).iter().for_each(|file| refused(file, "dimensions are wrong"));
    }
}

#[test]
fn words_may_hold_spaces_of_any_kind() {
    let words = ["route 66", ". . .", "a\u{A0}b", "\u{A0}", "new york", "at a loss", "\u{85}", "z"];
    for dimensions in [3, 4, 100] {
        let rows = rows(&words, dimensions);
        for file in every_format(&rows) {
            let space = import(&file);
            assert_eq!(meaning(&space), rows);
            assert_eq!(space.find(". . ."), Some(1));
        }
    }
}

#[test]
fn a_word_cut_inside_a_character_is_kept_apart_from_its_stem() {
    let cut = rows(&[&b"caf\xC3"[..], b"caf", b"\xE6\x97\xA5\xE6\x9C"], 3);
    for file in every_format(&cut) {
        let space = import(&file);
        assert_eq!(meaning(&space), rows(&["caf\u{FFFD}", "caf", "日\u{FFFD}"], 3));
        assert!(space.note().contains("cut short"));
    }
}

#[test]
fn a_word_that_is_not_text_costs_only_its_own_row() {
    let rows = rows(&[&b"\xED\xA0\x80"[..], b"cat", b"dog"], 3);
    for file in every_format(&rows) {
        let space = import(&file);
        assert_eq!(meaning(&space), rows[1..]);
        assert!(space.note().contains(r#": 1, first "\xed\xa0\x80" in row 1"#), "{}", space.note());
    }
}

#[test]
fn words_in_another_character_set_are_never_merged() {
    let legacy = rows(&[&b"\xF1\xEE\xEA"[..], b"\xF7\xE0\xE9", b"\xFF", b"tea"], 3);
    let mut options = ImportOptions::default();
    for file in every_format(&legacy) {
        refused(&file, "name their character set");
        options.charset = Some("cp1251".into());
        let decoded = meaning(&import_with(&file, &options).unwrap());
        assert_eq!(decoded, rows(&["сок", "чай", "я", "tea"], 3));
        options.charset = Some("utf-8".into());
        assert_eq!(meaning(&import_with(&file, &options).unwrap()), legacy[3..]);
    }
    options.charset = Some("utf-16".into());
    assert!(matches!(import_with(b"a 1", &options), Err(wug::Error::BadOption(_))));
}

#[test]
fn a_word_may_end_in_a_number_where_the_other_rows_give_the_width() {
    for words in [["usb 3.1", "a", "b"], ["a", "b", "scale 1 0.5"]] {
        let rows = rows(&words, 3);
        for file in every_format(&rows) {
            let space = import(&file);
            assert_eq!(meaning(&space), rows);
            assert!(space.note().contains("hold spaces: 1"));
        }
    }
    assert_eq!(import(b"2 2\nroute 66 1 0\nb 0 1\n").vector("route 66").unwrap(), [1.0, 0.0]);
}

#[test]
fn thousands_in_counts_are_read_right_or_refused() {
    let folder = folder();
    folder.write("in", "a 1\nb 2\nc 3\n");
    let command = ["import", "in", "-o", "s.wug", "--counts", "counts"];
    for file in [
        "word,count\na,\"1,250,000\"\nb,\"7,125\"\nc,80\n",
        "\"1,250,000\",a\n\"7,125\",b\n80,c\n",
        "a,\"1,250,000\",noun\nb,\"7,125\",verb\nc,80,noun\n",
        "a 1,250,000\nb 7,125\nc 80\n",
        "a\t1 250 000\nb\t7 125\nc\t80\n",
        "a\t1 250 000\tnoun\nb\t7 125\tverb\nc\t80\tnoun\n",
        "a;1'250'000\nb;7\u{202F}125\nc;80\n",
        "a,1250000,310\nb,7125,200\nc,80,120\n,,\n",
    ] {
        folder.write("counts", file);
        folder.text(&command);
        let space = Space::open(folder.path("s.wug")).unwrap();
        assert_eq!(counts(&space), [1_250_000, 7125, 80], "{file}");
    }
    let late = format!("{}a,7,125\n", "c,80\n".repeat(2000));
    for file in [
        "a,1,250,000\nb,7,125\nc,80\n",
        "a 12 250\nb 7 125\n",
        "7 125 b\n80 c\n",
        "a;12.000\nb;7.000\nc;80\n",
        &late,
    ] {
        folder.write("counts", file);
        folder.fails(&command, "thousands separator");
    }
}

#[test]
fn of_a_word_that_comes_twice_the_first_row_stays() {
    let rows = rows(&["café", "b", "cafe\u{301}", "b", "c"], 3);
    for file in every_format(&rows) {
        let space = import(&file);
        assert_eq!(meaning(&space), [0, 1, 4].map(|row| rows[row].clone()));
        assert!(space.note().contains("duplicates of an earlier word: 2, first \"café\" in row 3"));
    }
}

#[test]
fn empty_and_overlong_words_are_left_out() {
    let rows = rows(&["a", "", &"x".repeat(1000), "b"], 3);
    for file in every_format(&rows) {
        assert_eq!(meaning(&import(&file)), [0, 3].map(|row| rows[row].clone()));
    }
}

#[test]
fn a_zero_row_has_cosine_zero_in_every_encoding() {
    let rows = [("pad", [0.0, 0.0]), ("a", [1.0, 0.0]), ("b", [0.6, 0.8])];
    for file in every_format(&rows.map(|(word, vector)| (word.into(), vector.into()))) {
        for &encoding in Encoding::ALL {
            let mut options = ImportOptions::default();
            options.encoding = encoding;
            let space = import_with(&file, &options).unwrap();
            let near = space.near(&wug::Lexicon::new(&space), "a", 2).unwrap().neighbours;
            assert!(near[0].word == "b" && (near[0].similarity - 0.6).abs() < 0.07, "{near:?}");
            assert_eq!((near[1].word.as_str(), near[1].similarity), ("pad", 0.0));
        }
    }
}

#[test]
fn a_file_that_ends_early_is_refused_wherever_it_ends() {
    let [text, with_newlines, without] = headed("4 3", &pets());
    let last_number = text.iter().rposition(|&byte| byte == b' ').unwrap();
    let packed = gzip(&text);
    for (file, cuts) in [
        (&text, 5..last_number),
        (&with_newlines, 5..with_newlines.len() - 1),
        (&without, 5..without.len()),
        (&packed, 20..packed.len()),
    ] {
        cuts.for_each(|cut| refused(&file[..cut], "ends early"));
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (file, expected) in [
        (&b""[..], "the file is empty"),
        (b"0 3\n", "no vectors"),
        (b"a 0.1 0.2\nb 0.1\n", "line 2: \"b 0.1\" has 1 numbers, not 2"),
        (b"2 2\na 0.1 0.2\nb 0.1 0.2 0.3 0.4 0.5\n", "line 3: \"b 0.1 0.2 0.3 0.4 0.5\" has 5"),
        (b"2 2\na 0.1 0.2\nb 0.1 0.x\n", "line 3: \"0.x\" is not a number"),
        (b"a 0.1 0.2\nb nan 0.2\n", "row 2: the vector of \"b\" holds NaN"),
        (b"a 0.1 0.2\nb 1e30 0.2\n", "row 2"),
        (b"a,0.1,0.2\n", "commas"),
        (b"1 2\na 0,1 0,2\n", "decimal point"),
        (b"a \"0.1\"\n", "in quotes"),
        (b"My vectors\na 0.1 0.2\n", "line 1: \"My vectors\" is not a word followed by numbers"),
        (b"just some prose\n", "not a word followed by numbers"),
        (b"a \0\0\x80?\0\0\0\0", "binary vectors need a first line"),
        (b"PK\x03\x04", "zip"),
        (b"<!DOCTYPE html>", "web page"),
        (&fasttext(8)[8..], "from before its files had a signature"),
    ] {
        refused(file, expected);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    refused(b"1000000000 300\na 1\n", "1000000000 words are over the limit");
    refused(b"1 1000000000\na 1\n", "1000000000 dimensions are outside the limit");
    refused(format!("a{}", " 1".repeat(8193)).as_bytes(), "8193 dimensions");
    // Were it read to its end, this would be a word of 16 GiB.
    let endless = gzip(&vec![b'a'; 1 << 24]).repeat(1 << 10);
    for start in [&b""[..], b"9 2\nw 0.5 0.5\n", b"9 2\nw \0\0\0\0\0\0\0\0"] {
        refused(&[gzip(start), endless.clone()].concat(), "over the limit of 1048576 bytes");
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut random = Random::new(3);
    for clean in every_format(&pets()).into_iter().chain([fasttext(8)]) {
        for _ in 0..300 {
            let mut file = clean.clone();
            for _ in 0..=random.below(3) {
                file[random.below(clean.len() as u32) as usize] = random.below(256) as u8;
            }
            if let Ok(space) = import_with(&file, &ImportOptions::default()) {
                space.verify().unwrap();
                assert!(meaning(&space).iter().flat_map(|row| &row.1).all(|x| x.is_finite()));
            }
        }
    }
}

/// A model of three words and 3- to 6-grams. Word `w` has the input row `[0, w + 1]` and the output
/// row `[w, 9]`, and bucket `b` has `[b, 0]`.
fn fasttext(buckets: i32) -> Vec<u8> {
    let settings = [793_712_314, 12, 2, 5, 5, 1, 5, 1, 2, 2, buckets, 3, 6, 100, 0, 0, 3, 3, 0];
    let mut file: Vec<u8> = settings.into_iter().flat_map(i32::to_le_bytes).collect();
    file.extend([60, -1].into_iter().flat_map(i64::to_le_bytes));
    for (word, count) in [("</s>", 30_u64), ("cat", 20), ("café", 10)] {
        file.extend([word.as_bytes(), &[0], &count.to_le_bytes(), &[0]].concat());
    }
    let input = (1..=3).map(|word| [0, word]).chain((0..buckets).map(|bucket| [bucket, 0]));
    for matrix in [input.collect(), vec![[0, 9], [1, 9], [2, 9]]] {
        file.push(0);
        file.extend([matrix.len() as u64, 2].into_iter().flat_map(u64::to_le_bytes));
        file.extend(matrix.into_iter().flatten().flat_map(|value| (value as f32).to_le_bytes()));
    }
    file
}

#[test]
fn a_fasttext_word_is_the_mean_of_its_own_row_and_its_subwords() {
    // The buckets that fastText 0.9.2's `get_subwords` gives, out of 100,000.
    let cat = [16747, 88973, 28137, 89031, 27995, 51106];
    let cafe = [16747, 91831, 94639, 17187, 69661, 54601, 61685, 60362, 66012, 9697];
    let mean = |buckets: &[i32], own: f32| {
        [buckets.iter().sum::<i32>() as f32, own].map(|sum| sum / (buckets.len() + 1) as f32)
    };
    let file = fasttext(100_000);
    let space = import(&file);
    for (word, expected) in
        [("</s>", [0.0, 1.0]), ("cat", mean(&cat, 2.0)), ("café", mean(&cafe, 3.0))]
    {
        assert_eq!(space.vector(word).unwrap(), expected);
    }
    assert_eq!(counts(&space), [30, 20, 10]);
    assert_eq!(table(&space, TableKind::SkipGramOutput)[2].1, [2.0, 9.0]);

    let mut options = ImportOptions::default();
    options.limit = Some(2);
    let first = import_with(&file, &options).unwrap();
    for kind in [TableKind::Meaning, TableKind::SkipGramOutput] {
        assert_eq!(table(&first, kind), table(&space, kind)[..2]);
    }
    let small = fasttext(8);
    (4..small.len()).for_each(|cut| refused(&small[..cut], "ends early"));
}

#[test]
fn counts_order_the_words_and_other_tables_follow_by_spelling() {
    let folder = folder();
    folder.write("in", "a 1 0\nb 2 0\nc 3 0\nd 4 0\n");
    folder.write("out", "d 0 4\nstray 9 9\nc 0 3\nb 0 2\na 0 1\n");
    folder.write("cbow", "b 2 2 2\nd 4 4 4\n");
    let tables = ["--output-vectors", "out", "--cbow-input", "cbow", "--cbow-output", "cbow"];
    for counts_file in [
        "a 5\nb 70\nc 5\nd 900\nstray 1\n",
        "\u{FEFF}word,count\r\nd,900\r\n\"b\",70\r\n\r\nc,5\r\na,5",
        "d; 9e2\nb; 70\nc; 5.0\n",
        "    900 d\n     70 b\n      5 a\n      5 c\n      2 1984\n",
        "4\nd 900 word\nb 70 word\na\t5\tword\nc 5 word\n",
    ] {
        folder.write("counts", counts_file);
        folder
            .text(&[&["import", "in", "-o", "s.wug", "--counts", "counts"], &tables[..]].concat());
        let space = Space::open(folder.path("s.wug")).unwrap();
        let sums =
            |kind| table(&space, kind).iter().map(|row| row.1.iter().sum()).collect::<Vec<f32>>();
        assert_eq!(counts(&space), [900, 70, 5, 5]);
        assert_eq!(space.find("a"), Some(2));
        assert_eq!(sums(TableKind::Meaning), [4.0, 2.0, 1.0, 3.0]);
        assert_eq!(sums(TableKind::SkipGramOutput), [4.0, 2.0, 1.0, 3.0]);
        assert_eq!(sums(TableKind::CbowOutput), [12.0, 6.0]);
    }
    folder.write("gap", "a 1 1\nc 1 1\n");
    folder.write("bad", "a 5\nb 1,23\n");
    folder.write("none", "x 5\n");
    for (flags, expected) in [
        (["--output-vectors", "gap"], "gap: the skip-gram output table has no row for \"b\""),
        (["--output-vectors", "cbow"], "3 dimensions"),
        (["--cbow-input", "cbow"], "go together"),
        (["--counts", "bad"], "bad, line 2"),
        (["--counts", "none"], "none of its words"),
        (["--counts", "s.wug"], "would be overwritten"),
    ] {
        folder.fails(&[&["import", "in", "-o", "s.wug"], &flags[..]].concat(), expected);
    }
}

#[test]
fn row_order_stands_in_for_counts() {
    let words: Vec<_> = (0..20_000).map(|number| format!("w{number}")).collect();
    let folder = folder();
    folder.write("v", glove(&rows(&words, 4)));
    folder.text(&["import", "v", "-o", "s.wug"]);
    let weights = |method| {
        let sentence = "w0 ___ w300 w19000";
        let learned =
            folder.json(&["learn", "x", sentence, "--space", "s.wug", "--method", method]);
        [0, 1, 2].map(|at| learned["sentences"][0]["context"][at]["weight"].as_f64().unwrap())
    };
    assert_eq!(weights("sum-self")[1..], [1.0, 1.0]);
    let bag = weights("bag");
    let isf = weights("isf");
    assert!(bag[0] < 0.02 && (0.7..0.8).contains(&bag[1]) && bag[2] > 0.99, "{bag:?}");
    assert!(5.0 * isf[0] < isf[1] && isf[1] < isf[2], "{isf:?}");
    folder.fails(
        &["learn", "x", "w1 ___", "--space", "s.wug", "--method", "n2v"],
        "--output-vectors",
    );
}

#[test]
fn a_cased_space_tells_capitals_apart_and_falls_back_to_lower_case() {
    let folder = folder();
    folder.write("v", "Paris 1 0 0\nparis 0 1 0\nin 0 0 1\n");
    folder.text(&["import", "v", "-o", "s.wug"]);
    let learned =
        folder.json(&["learn", "x", "In Paris ___", "--space", "s.wug", "--method", "sum"]);
    assert_eq!(wug_tests::floats(&learned["vector"]), [1.0, 0.0, 1.0]);
    assert_eq!(import("<UNK> 0.5\nℝ 0.5\ncat 0.5\n".as_bytes()).view().casing(), Casing::Lower);
}

#[test]
fn narrow_encodings_stay_close() {
    let words: Vec<_> = (0..100).map(|number| format!("w{number}")).collect();
    let rows = rows(&words, 33);
    for (encoding, most) in [(Encoding::F16, 1e-3), (Encoding::I8, 1e-2), (Encoding::I4, 0.1)] {
        let mut options = ImportOptions::default();
        options.encoding = encoding;
        let space = import_with(&glove(&rows), &options).unwrap();
        assert_eq!(space.view().meaning().encoding(), encoding);
        for (found, expected) in meaning(&space).iter().zip(&rows) {
            assert!(relative_error(&found.1, &expected.1) < most);
        }
    }
}

#[test]
fn vectors_in_memory_make_the_same_space_as_a_file() {
    let words = ["a", "b", "c"];
    let values = vec![1.0, 2.0, 3.0];
    let space = Space::from_vectors(&words, values.clone(), None).unwrap();
    assert_eq!(space.view().fingerprint(), import(b"a 1\nb 2\nc 3\n").view().fingerprint());

    let tables = vec![
        (TableKind::SkipGramOutput, vec![4.0, 5.0, 6.0]),
        (TableKind::Meaning, values.clone()),
    ];
    let space = Space::from_tables(&words, tables, Some(&[1, 9, 5])).unwrap();
    assert_eq!(counts(&space), [9, 5, 1]);
    assert_eq!(table(&space, TableKind::SkipGramOutput)[0], (b"b".into(), vec![5.0]));

    let fault =
        |values, counts| Space::from_vectors(&words, values, counts).unwrap_err().to_string();
    assert!(fault(vec![1.0; 4], None).contains("4 values do not divide among 3 words"));
    assert!(fault(vec![1.0, f32::NAN, 1.0], None).contains("\"b\" holds NaN"));
    assert!(fault(values, Some(&[1])).contains("1 counts for 3 words"));
}

#[test]
fn without_counts_a_long_tail_does_not_drag_the_mean() {
    let words: Vec<String> = (0..10_000).map(|row| format!("w{row}")).collect();
    let values: Vec<f32> = (0..words.len()).map(|row| f32::from(row >= 2000)).collect();
    let mean =
        |counts| Space::from_vectors(&words, values.clone(), counts).unwrap().view().mean()[0];
    assert_eq!(mean(Some(&[5; 10_000])), 0.8);
    assert!(mean(None) < 0.4, "{}", mean(None));
}
