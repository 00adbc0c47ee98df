//! Labels files, as people and other tools save them.

use crate::folder;

const ROWS: [(&str, &str); 6] = [
    ("water", "water the roses"),
    ("water", "give the lawn a drink"),
    ("water", "run the sprinkler"),
    ("mow", "cut the grass"),
    ("mow", "mow the lawn"),
    ("mow", "start the mower"),
];

fn rows(row: impl Fn(usize, &str, &str) -> String) -> String {
    ROWS.iter().enumerate().map(|(place, (label, text))| row(place, label, text) + "\n").collect()
}

#[test]
fn a_labels_file_reads_the_same_however_it_was_saved() {
    let folder = folder();
    let rows = [("hi", "hello, how are you"), ("bye", "say \"goodbye\"; see you"), ("hi", "hey")];
    let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
    let table = |row: &dyn Fn(&str, &str) -> String| rows.map(|(a, b)| row(a, b)).concat();
    let plain = table(&|label, text| format!("{label}\t{text}\n"));
    let answer = |bytes: &[u8]| {
        folder.write("actions.tsv", bytes);
        folder.json(&["match", "hello there", "--labels", "actions.tsv"])
    };
    let expected = answer(plain.as_bytes());

    let commas = table(&|label, text| format!("{label},{}\r\n", quoted(text)));
    for saved in [
        plain.replace('\n', "\r"),
        format!("```tsv\n{plain}```\n"),
        plain.replace("hi\they", "ｈｉ.\they"),
        format!("# Greetings, and such\n\n{}", plain.replace('\n', "\t\t\n\n")),
        format!("\u{feff}Greetings,\r\nLabel,Example\r\n{commas},\r\n"),
        format!("sep=;\n{}", table(&|label, text| format!("{};{}\n", quoted(label), quoted(text)))),
        format!("id,text,intent\n{}", table(&|a, b| format!("7,{},{a}\n", quoted(b)))),
        commas.replace("how are", "how\nare").replace("hi,\"hey", "HI,\"hey"),
    ] {
        assert_eq!(answer(saved.as_bytes()), expected, "{saved:?}");
    }
    let wide: Vec<u8> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(answer(&wide), expected);
}

#[test]
fn a_bad_labels_file_is_refused_with_its_line() {
    let folder = folder();
    let many: String = (0..=wug::limits::LABELS).map(|at| format!("l{at}\tcat\n")).collect();
    for (contents, expected) in [
        (&b""[..], "bad.csv: the file has no labels"),
        (b"label,example\n", "bad.csv: the file has no labels"),
        (b"room\tkitchen\n\n\nroom kitchen\n", "line 4: expected a label, a tab and an example"),
        (b"room kitchen\nroom\thall\n", "line 1: expected a label, a tab and an example"),
        (b"room,hall\nroom,kitchen,den\n", "line 2: the row has 3 cells"),
        (b"room,kitchen,hall\n", "give --label-column and --example-column"),
        (b"room\thall\n\tkitchen\n", "line 2: the label is empty"),
        (b"room\t\"hall\nfood\tsoup\n", "line 1: a quotation mark opens here"),
        (b"room\thall\nfood\tcaf\xe9\n", "line 2: the text is not UTF-8"),
        (b"room\thall\nodd\tzorp\nodd\tblick\n", "line 2: the label \"odd\" has no example"),
        (b"room\twe sat in the hall\n", "line 1: an example for pick is a word, or a sentence"),
        (b"PK\x03\x04\xff", "save it as CSV"),
        (many.as_bytes(), "over the limit of 10000 labels"),
    ] {
        folder.write("bad.csv", contents);
        folder.fails(&["pick", "cat", "--labels", "bad.csv"], expected);
        folder.fails(&["compile", "--pick", "bad.csv", "-o", "out.wug"], expected);
        assert!(!folder.path("out.wug").exists());
    }

    folder.write("some.csv", "room,hall\nroom,zorp\n");
    let output = folder.command(&["pick", "hall", "--labels", "some.csv"]).output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("not used: \"zorp\" (line 2)"));
}

#[test]
fn columns_and_formats_are_found_by_what_they_hold() {
    let folder = folder();
    let answer = |text: &str, flags: &[&str]| {
        folder.write("garden", text);
        folder.json(&[&["match", "please water my roses", "--labels", "garden"], flags].concat())
    };
    let plain = rows(|_, label, text| format!("{label},{text}"));
    let expected = answer(&plain, &[]);
    assert_eq!(expected["label"], "water");

    let swapped = rows(|_, label, text| format!("{text},{label}"));
    let listed = |label, start: &str| {
        let own = ROWS.iter().filter(|row| row.0 == label);
        own.map(|row| format!("{start}{}\n", row.1)).collect::<String>()
    };
    for saved in [
        swapped.clone(),
        format!("prompt,class\n{swapped}"),
        format!("Absicht,Satz\n{plain}"),
        format!("skill,question\n{plain}"),
        format!("author name,phrase,action\n{}", rows(|at, a, b| format!("u{},{b},{a}", at % 2))),
        format!(
            "text,label,\n{}",
            rows(|at, a, b| format!("{b},{a},{}", if at == 2 { "fix" } else { "" }))
        ),
        rows(|at, label, text| format!("{at};{label};{text}")),
        rows(|at, label, text| {
            format!(r#"{{"id": {at}, "utterance": "{text}", "intent": "{label}"}}"#)
        }),
        format!(
            "[{}]",
            rows(|_, a, b| format!(r#"{{"label": "{a}", "text": "{b}"}},"#))
                .trim_end_matches([',', '\n'])
        ),
        format!(
            "nlu:\n- synonym: turf\n  examples: |\n    - sod\n- intent: water\n  examples: |\n{}\
             - intent: mow\n  examples:\n{}",
            listed("water", "    - "),
            listed("mow", "  - text: "),
        ),
    ] {
        assert_eq!(answer(&saved, &[]), expected, "{saved}");
    }

    let unclear = format!("who,what,said\n{}", rows(|at, a, b| format!("u{},{a},{b}", at % 2)));
    folder.write("garden", &unclear);
    folder.fails(&["match", "mow", "--labels", "garden"], r#"column 1 ("who") or 2 ("what")"#);
    assert_eq!(answer(&unclear, &["--label-column", "what", "--example-column", "3"]), expected);
    folder.fails(&["match", "mow", "--labels", "garden", "--label-column", "9"], "no column");

    let first_is_an_example =
        format!("text\tmy category\ntext\tsend a message\n{}", plain.replace(',', "\t"));
    folder.write("garden", first_is_an_example);
    assert_eq!(folder.json(&["match", "my category", "--labels", "garden"])["label"], "text");
}

#[test]
fn templates_are_refused_and_rasas_values_are_read() {
    let folder = folder();
    for (contents, expected) in [
        (
            "language: en\nintents:\n  Mow:\n    data:\n      - sentences:\n          - mow it\n",
            "Home Assistant",
        ),
        ("[Mow]\nmow the (lawn | grass)\n", "Rhasspy"),
        ("type: intent\nname: mow\nutterances:\n  - mow it\n", "Snips"),
        ("mow,cut it\nmow,mow the {area}\n", "line 2: \"mow the {area}\" is a template"),
        ("mow,mow [the] lawn\n", "is a template"),
        ("nlu:\n- intent: mow\n  examples: |\n    - cut it\n    - (cut|mow) it\n", "line 5"),
        (
            "{\"label\": \"mow\"}\n{\"label\": \"a\", \"text\": \"b\"}\n",
            "line 1: the example is empty",
        ),
        ("nlu:\n- intent: [mow\n", "bad YAML"),
        ("nlu:\n- intent: &a mow\n- intent: *a\n", "aliases"),
        ("{\"label\": \"mow\", \"text\": \"cut it\"}\n{\"label\": \n", "bad JSON"),
    ] {
        folder.write("bad", contents);
        folder.fails(&["match", "mow", "--labels", "bad"], expected);
    }

    let marked = r#"mow the [front lawn]{"entity": "area", "value": "north"}"#;
    folder.write("nlu.yml", format!("nlu:\n- intent: mow\n  examples: |\n    - {marked}\n"));
    let answer = folder.json(&["match", "mow the front lawn", "--labels", "nlu.yml"]);
    assert_eq!(answer["slots"][0]["value"], "north");
}

#[test]
fn what_may_be_a_mistake_is_warned_of() {
    let folder = folder();
    folder.write(
        "garden",
        rows(|_, label, text| format!("{label}\t{text}")) + "water\tCut the grass!\n",
    );
    folder.write("things", "bed:north\tfront bed\n");
    let command = &["match", "cut the grass", "--labels", "garden", "--things", "things"];
    let warnings = String::from_utf8(folder.command(command).output().unwrap().stderr).unwrap();
    assert!(warnings.contains("two labels: \"Cut the grass!\" (line 4 and line 7)"), "{warnings}");
    assert!(warnings.contains("no example marks these slots"), "{warnings}");

    folder.write("things", "north\tfront bed\n");
    folder.fails(command, "things, line 1: expected slot:value");
}
