//! `wug reproduce` from end to end.

use serde_json::{Value, json};
use wug_tests::{Folder, data};

use crate::benchmarks::{self, write};

const TRAINING: &str = "data/nonce/n2v.definitional.dataset.train.txt";

fn toy() -> Folder {
    let folder = crate::folder().with_toy_space();
    write(&folder, "data/nonce/nonce.definitions.299.test", benchmarks::nonce(1));
    write(&folder, TRAINING, benchmarks::nonce(2));
    write(&folder, "data/natural/natural-4.txt", benchmarks::nonce(4));
    write(&folder, "data/men/MEN_dataset_natural_form_full", benchmarks::pairs_text());
    for length in [2, 4, 6] {
        for name in [
            "chimeras.dataset.l#.tokenised.test",
            "dataset.l#.fixed.test",
            "dataset.l#.fixed.train",
        ] {
            let name = format!("data/chimera/{}.txt", name.replace('#', &length.to_string()));
            write(&folder, &name, benchmarks::chimera(length));
        }
    }
    benchmarks::write_crw(&folder, "data/crw-dev", 9);
    benchmarks::write_kinds(&folder, "data/kinds");
    folder
}

const TOY: [&str; 7] = ["reproduce", "--space", "toy.wug", "--data", "data", "-o", "out"];

fn page(folder: &Folder, ending: &str) -> String {
    String::from_utf8(folder.read(&format!("out/report.{ending}"))).unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn block<'a>(report: &'a Value, id: &str) -> Option<&'a Value> {
    let mut blocks = list(&report["sections"]).flat_map(|section| list(&section["blocks"]));
    blocks.find(|block| block["id"] == id)
}

/// The cells of the first row whose name starts so, without the name.
#[track_caller]
fn row<'a>(report: &'a Value, table: &str, name: &str) -> &'a [Value] {
    let rows = list(&block(report, table).expect(table)["rows"]);
    let mut rows = rows.map(|row| row["cells"].as_array().unwrap());
    &rows.find(|cells| cells[0].as_str().unwrap().starts_with(name)).expect(name)[1..]
}

#[test]
fn the_report_has_the_figures_that_eval_gives() {
    let folder = toy();
    let report = folder.json(&TOY);
    assert_eq!(report, serde_json::from_str::<Value>(&page(&folder, "json")).unwrap());
    assert_eq!(report["warnings"], json!([]));

    let definitions = "nonce data/nonce/nonce.definitions.299.test";
    let chimera = "chimera data/chimera/chimeras.dataset.l4.tokenised.test.txt";
    for (table, method, column, run, key) in [
        ("kabbach-1", "sum-random", 1, format!("{definitions} --seeds 10"), "/mrr"),
        ("kabbach-1", "n2v-cwi-alpha", 2, format!("{definitions} --incremental"), "/median_rank"),
        ("kabbach-2", "n2v", 4, format!("{chimera} --incremental"), "/spearman"),
        ("liu-1", "isf", 1, definitions.into(), "/mrr"),
        ("natural", "n2v-cwi-init", 3, "nonce data/natural/natural-4.txt --seeds 2".into(), "/mrr"),
        ("centred", "sum-cwi", 1, format!("{definitions} --center"), "/mrr"),
        ("crw", "additive", 3, "crw data/crw-dev".into(), "/counts/1/spearman"),
        ("kinds-everyday", "isf", 0, "kinds data/kinds".into(), "/everyday/first"),
        ("kinds-everyday", "sum-cwi", 4, "kinds data/kinds".into(), "/everyday/echo"),
        ("liu-appendix-b", "isf", 2, "crw data/crw-dev".into(), "/counts/2/deviation"),
    ] {
        let line = format!("eval {run} --space toy.wug --method {method}");
        let expected = folder.json(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(
            Some(&row(&report, table, method)[column]["value"]),
            expected.pointer(key),
            "{line}"
        );
    }
    assert_eq!(row(&report, "kabbach-1", "n2v, published")[2]["value"], 81705.0);
    assert_eq!(row(&report, "kabbach-claims", "The sum effect does not touch")[0], "held");
    assert_eq!(row(&report, "liu-claims", "À la carte is the best")[0], "not run");

    let html = page(&folder, "html");
    let markdown = page(&folder, "md");
    for shown in [&html, &markdown] {
        assert!(shown.contains("wug fit CORPUS --space SPACE --method a-la-carte"));
        assert!(shown.contains("81,705 ± 14,076"));
    }
    assert_eq!(html.matches("<svg").count(), 3);
    assert!(!html.contains("src=") && !html.contains("<link") && !html.contains("<script"));
    assert!(
        markdown.contains("](crw-figure-1.svg)") && folder.path("out/crw-figure-1.svg").exists()
    );
}

#[test]
fn a_claim_holds_or_fails_as_the_data_say() {
    let folder = toy();
    let verdict = |sentence: &str| {
        let definitions = format!("cat\t___ {sentence}\n").repeat(5);
        folder.write("data/nonce/nonce.definitions.299.test", definitions);
        let report = folder.json(&[&TOY[..], &["--only", "liu", "--quick"]].concat());
        assert!(block(&report, "kabbach-1").is_none());
        row(&report, "liu-claims", "Weighting by ISF")[0].clone()
    };
    // "pet" and "tune" have the vectors of "cat" and "piano", and outweigh the rare word only
    // when every word counts alike.
    let rows = "pet 1 0\ntune 0 1\ncat 1 0.01\npiano 0.01 1\n";
    folder.write("vectors.txt", format!("{rows}kitten 1 0.02\nviolin 0.02 1\n"));
    folder.write("counts.txt", "pet 900000\ntune 900000\ncat 50\npiano 50\nkitten 5\nviolin 5\n");
    folder.text(&["import", "vectors.txt", "--counts", "counts.txt", "-o", "toy.wug"]);
    assert_eq!(verdict("tune tune kitten"), "held");
    assert_eq!(verdict("pet pet violin"), "failed");
    assert_eq!(verdict("kitten"), "within noise");
}

#[test]
fn users_words_stay_text_and_missing_data_is_named() {
    let folder = crate::folder();
    let hostile = "<b>|*x*[y](z)&amp;`";
    folder.write("vectors.txt", format!("the 1 0\n{hostile} 1 1\nbaby 0 1\n"));
    folder.text(&["import", "vectors.txt", "-o", "toy.wug"]);
    folder.fails(&TOY, "run `wug data fetch`");

    let definitions = format!("{hostile}\t___ the baby\nnowhere\t___ the baby\n");
    write(&folder, "data/nonce/nonce.definitions.299.test", definitions);
    let output = folder.command(&TOY).output().unwrap();
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{warnings}");
    assert!(warnings.contains("no `crw-dev`") && warnings.contains("1 of 2 items were skipped"));
    let html = page(&folder, "html");
    let markdown = page(&folder, "md");
    assert!(html.contains("&lt;b&gt;|*x*[y](z)&amp;amp;`") && !html.contains("<b>"));
    assert!(markdown.contains(r"\<b\>\|\*x\*\[y\](z)\&amp;\`") && !markdown.contains("<b>"));
}

#[test]
fn a_quick_report_on_the_built_in_space_has_every_table() {
    let Some(data) = data("") else { return };
    let folder = crate::folder();
    let report =
        folder.json(&["reproduce", "--quick", "--data", data.to_str().unwrap(), "-o", "out"]);
    for table in ["kabbach-1", "kabbach-2", "liu-1", "all-chimeras"] {
        assert!(row(&report, table, "bag").iter().all(|cell| cell["value"].is_f64()), "{table}");
    }
    assert!(row(&report, "centred", "isf").iter().all(|cell| cell["value"].is_f64()));
    let value =
        |table, name, column: usize| row(&report, table, name)[column]["value"].as_f64().unwrap();
    assert!(value("kabbach-1", "bag", 0) < value("kabbach-1", "sum", 0));
    assert!(value("men", "the space", 0) > 0.5);
    assert!(value("crw", "bag", 3) > 0.1);
    assert_eq!(row(&report, "example-words", "international").len(), 5);
}

#[test]
fn the_wug_method_is_reported_apart_with_and_without_spelling() {
    let folder = toy();
    folder.text(&["fit", "toy.txt", "--space=toy.wug", "--train-words=5000", "-o", "toy.wug"]);
    let report = folder.json(&[&TOY[..], &["--quick"]].concat());
    let run = ["eval", "nonce", "data/nonce/nonce.definitions.299.test", "--space", "toy.wug"];
    for (name, flags) in [("wug, context only", &["--no-spelling"][..]), ("wug with spelling", &[])]
    {
        let expected = folder.json(&[&run[..], flags].concat());
        assert_eq!(row(&report, "liu-1", name)[1]["value"], expected["mrr"], "{name}");
    }
    assert!(row(&report, "liu-1", "wug with spelling")[2].is_null(), "a chimera has no spelling");

    let context = folder.json(&[&run[..], &["--no-spelling"]].concat());
    assert_eq!(
        block(&report, "spelling").unwrap()["columns"][1],
        "definitions, other words: 24 items"
    );
    assert_eq!(row(&report, "spelling", "wug, context only")[0]["value"], context["mrr"]);
}

#[test]
fn centred_a_la_carte_and_sentences_that_were_trained_on_are_shown() {
    let folder = toy();
    folder.text(&["fit", "toy.txt", "--space=toy.wug", "--method=a-la-carte", "-o", "toy.wug"]);
    write(&folder, "data/wiki/part-00.txt", benchmarks::sentence(0, 0, 0).replace("___", "cat"));
    let report = folder.json(&TOY);

    let run = "eval nonce data/nonce/nonce.definitions.299.test --space toy.wug --method a-la-carte \
               --center --corpus data/wiki/part-00.txt";
    let score = folder.json(&run.split(' ').collect::<Vec<_>>());
    assert_eq!(row(&report, "liu-1", "a-la-carte, centred")[1]["value"], score["mrr"]);
    assert_eq!(
        block(&report, "overlap").unwrap()["columns"][1],
        "definitions, in the corpus: 1 items"
    );
    let others = &row(&report, "overlap", "a-la-carte, centred")[1];
    assert_eq!(others["value"], score["apart"][1]["median_rank"]);
}

#[test]
fn tuned_rows_are_those_of_a_tuned_space_and_no_chimera_has_a_say() {
    let folder = toy();
    let arguments = [&TOY[..], &["--only", "kabbach"]].concat();
    let report = folder.json(&arguments);
    let tuned = folder.json(&["tune", TRAINING, "--space", "toy.wug", "-o", "tuned.wug"]);
    let method = tuned[0]["method"].as_str().unwrap();
    assert_eq!(row(&report, "tuning", method)[0], tuned[0]["flags"]);

    let run =
        "eval nonce data/nonce/nonce.definitions.299.test --space tuned.wug --seeds 10 --method";
    let score = folder.json(&run.split(' ').chain([method]).collect::<Vec<_>>());
    assert_eq!(row(&report, "kabbach-1", &format!("{method}, tuned"))[1]["value"], score["mrr"]);

    std::fs::remove_dir_all(folder.path("data/chimera")).unwrap();
    assert_eq!(block(&folder.json(&arguments), "tuning"), block(&report, "tuning"));
}

#[test]
fn the_first_page_says_which_rows_fall_short_and_what_the_corpus_has_to_do_with_it() {
    let folder = toy();
    let corpus = String::from_utf8(folder.read("toy.txt")).unwrap();
    folder.write("little.txt", corpus.lines().take(40).collect::<Vec<_>>().join("\n"));
    let train = "train little.txt -o little.wug --dim 20 --epochs 1 --min-count 1 --threads 1";
    folder.text(&train.split(' ').collect::<Vec<_>>());
    folder.text(&["export", "--space", "toy.wug", "-o", "oracle.txt"]);
    let flags = ["--only", "liu", "--quick", "--smaller", "little.wug", "--vectors", "oracle.txt"];
    let arguments = [&TOY[..], &flags].concat();

    let report = folder.json(&arguments);
    assert_eq!(report["sections"][0]["id"], "gaps");
    assert_eq!(row(&report, "liu-gaps", "isf")[0], "reproduced");
    assert_eq!(row(&report, "liu-gaps", "context2vec")[0], "not run");
    assert_eq!(row(&report, "liu-1", "oracle")[1]["value"], 1.0);
    assert!(block(&report, "corpus-size").is_some() && block(&report, "frequency").is_some());

    // With most ratings reversed, a better space is worse.
    let reversed = benchmarks::chimera(4).replacen("4.5,1", "1,4.5", 20);
    folder.write("data/chimera/chimeras.dataset.l4.tokenised.test.txt", reversed);
    let report = folder.json(&arguments);
    let [verdict, account] = row(&report, "liu-gaps", "isf") else { panic!() };
    assert_eq!(verdict, "not reproduced");
    let expected = "Our chimera L4 is −.667, against .402: no experiment here explains it.";
    assert!(account.as_str().unwrap().starts_with(expected), "{account}");

    let backwards =
        ["reproduce", "--space=little.wug", "--smaller=toy.wug", "--data=data", "-o", "out"];
    folder.fails(&backwards, "toy.wug is not known to come from fewer tokens");
}
