//! `wug eval`, against plain versions of each protocol.

use serde_json::Value;
use wug::{Learner, Lexicon, Method, Options, Space};
use wug_core::cosine;
use wug_tests::{Folder, words};

use crate::benchmarks;

fn toy() -> Folder {
    let folder = crate::folder().with_toy_space();
    folder.write("nonce.txt", benchmarks::nonce(1));
    folder.write("chimera.txt", benchmarks::chimera(2));
    folder
}

fn command(line: &str) -> Vec<&str> {
    ["eval", "--space", "toy.wug"].into_iter().chain(line.split(' ')).collect()
}

fn eval(folder: &Folder, line: &str) -> Value {
    folder.json(&command(line))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn ranks(score: &Value) -> Vec<usize> {
    score["ranks"].as_array().unwrap().iter().map(|item| number(&item["rank"]) as usize).collect()
}

/// Learns the words of `score` in its order through the public learner, and counts who is nearer.
fn plain_ranks(folder: &Folder, score: &Value, start: &Lexicon, incremental: bool) -> Vec<usize> {
    let space = Space::open(folder.path("toy.wug")).unwrap();
    let learner = Learner::new(&space, Options::new(Method::SumCwi)).unwrap();
    let own = (0..space.view().words() as u32).map(|row| space.vector(space.view().word(row)));
    let mut neighbours: Vec<Vec<f32>> = own.flatten().collect();
    let file = String::from_utf8(folder.read("nonce.txt")).unwrap();
    let mut lexicon = start.clone();
    let rank = |word: &str| {
        let sentence = file.lines().find_map(|line| line.strip_prefix(&format!("{word}\t")));
        let vector = learner.learn_into(&mut lexicon, word, &[sentence.unwrap()]).unwrap().vector;
        let bar = cosine(&vector, &space.vector(word).unwrap());
        let rank = neighbours.iter().filter(|other| cosine(&vector, other) >= bar).count();
        match incremental {
            true => neighbours.push(vector),
            false => lexicon = start.clone(),
        }
        rank
    };
    words(&score["ranks"]).into_iter().map(rank).collect()
}

fn no_words(folder: &Folder) -> Lexicon {
    Lexicon::new(&Space::open(folder.path("toy.wug")).unwrap())
}

#[test]
fn one_shot_ranks_are_those_of_a_plain_count() {
    let folder = toy();
    let score = eval(&folder, "nonce nonce.txt --method sum-cwi");
    let mut expected = plain_ranks(&folder, &score, &no_words(&folder), false);
    assert_eq!(ranks(&score), expected);
    let mrr = expected.iter().map(|&rank| 1.0 / rank as f64).sum::<f64>() / 24.0;
    expected.sort_unstable();
    assert_eq!(number(&score["median_rank"]), (expected[11] + expected[12]) as f64 / 2.0);
    assert!((number(&score["mrr"]) - mrr).abs() < 1e-12);
    assert!(number(&score["mrr_interval"][0]) < mrr && mrr < number(&score["mrr_interval"][1]));
    assert!(score["mrr_deviation"].is_null());
}

#[test]
fn incrementally_learned_words_are_context_and_neighbours() {
    let folder = toy();
    let score = eval(&folder, "nonce nonce.txt --method sum-cwi --incremental");
    assert_eq!(ranks(&score), plain_ranks(&folder, &score, &no_words(&folder), true));
    assert_ne!(ranks(&score), plain_ranks(&folder, &score, &no_words(&folder), false));
    assert!(number(&score["mrr_deviation"]) > 0.0);
}

#[test]
fn words_learned_beforehand_are_context_but_not_neighbours() {
    let folder = toy();
    folder.write("nonce.txt", "cat\tthe ___ and blick blick blick dog\n");
    let flags = ["--space=toy.wug", "--method=sum", "--lexicon=l"];
    folder.text(&[&["learn", "blick", "piano ___ violin flute"][..], &flags].concat());
    let score = eval(&folder, "nonce nonce.txt --method sum-cwi --lexicon l");
    let lexicon = Lexicon::open(folder.path("l")).unwrap();
    assert_eq!(ranks(&score), plain_ranks(&folder, &score, &lexicon, false));
    let rank = |flags| ranks(&eval(&folder, &format!("nonce nonce.txt --method sum{flags}")))[0];
    assert!(rank(" --lexicon l") > rank(""));
}

#[test]
fn a_seed_repeats_on_any_number_of_threads() {
    let folder = toy();
    benchmarks::write_crw(&folder, "crw", 9);
    for run in ["nonce nonce.txt", "nonce nonce.txt --incremental", "crw crw"] {
        let with = |flags| eval(&folder, &format!("{run} --method n2v {flags}"));
        assert_eq!(with("--threads 1"), with("--threads 3"), "{run}");
        assert_ne!(with("--seed 0"), with("--seed 1"), "{run}");
    }
}

#[test]
fn a_comparison_is_the_difference_of_the_two_scores() {
    let folder = toy();
    let score = eval(&folder, "nonce nonce.txt --method bag --versus word2vec --epochs 1");
    let other = eval(&folder, "nonce nonce.txt --method word2vec --epochs 1");
    for (comparison, key) in score["versus"].as_array().unwrap().iter().zip(["median_rank", "mrr"])
    {
        let expected = number(&score[key]) - number(&other[key]);
        assert!((number(&comparison["difference"]) - expected).abs() < 1e-8, "{key}");
        assert_eq!(comparison["measure"], key);
    }
    let itself = &eval(&folder, "chimera chimera.txt --method bag --versus bag")["versus"][0];
    assert!(itself["difference"] == 0.0 && itself["better"].is_null());
}

#[test]
fn seeds_average_a_method_that_draws_at_random_and_no_other() {
    let folder = toy();
    let averaged = eval(&folder, "nonce nonce.txt --method n2v --seeds 4");
    assert!(number(&averaged["mrr_deviation"]) > 0.0);
    assert_eq!(ranks(&averaged), ranks(&eval(&folder, "nonce nonce.txt --method n2v")));
    assert_eq!(
        eval(&folder, "chimera chimera.txt --seeds 4"),
        eval(&folder, "chimera chimera.txt")
    );
}

#[test]
fn a_file_of_vectors_scores_as_the_method_that_made_it() {
    let folder = toy();
    let space = Space::open(folder.path("toy.wug")).unwrap();
    let learner = Learner::new(&space, Options::new(Method::Sum)).unwrap();
    for (benchmark, text) in [("nonce", benchmarks::nonce(1)), ("chimera", benchmarks::chimera(2))]
    {
        let line = |line: &str| {
            let fields: Vec<&str> = line.split('\t').collect();
            let sentences: Vec<&str> = fields[1].split("@@").collect();
            let vector = learner.learn("zq", &sentences).unwrap().vector;
            let values: Vec<String> = vector.iter().map(f32::to_string).collect();
            format!("{} {}\n", fields[0], values.join(" "))
        };
        folder.write("mine.txt", text.lines().skip(1).map(line).collect::<String>());
        let score =
            eval(&folder, &format!("{benchmark} {benchmark}.txt --vectors mine.txt --versus sum"));
        assert_eq!([&score["items"], &score["skipped"]], [23, 1]);
        assert_eq!(score["versus"][0]["interval"], serde_json::json!([0.0, 0.0]));
    }
    folder.write("short.txt", "cat 1 2\n");
    folder.fails(&command("nonce nonce.txt --vectors short.txt"), "\"cat\" has 2 dimensions");
}

#[test]
fn a_space_keeps_its_tuned_settings_and_a_flag_still_overrides_them() {
    let folder = toy();
    folder.write("training.txt", benchmarks::nonce(2));
    let before = folder.json(&["info", "--space", "toy.wug"]);
    let tuned = folder.json(&["tune", "training.txt", "--space", "toy.wug", "-o", "toy.wug"]);
    assert_eq!(folder.json(&["info", "--space", "toy.wug"])["fingerprint"], before["fingerprint"]);

    assert!(tuned[0].is_object());
    for tuned in tuned.as_array().unwrap() {
        assert!(number(&tuned["rank_after"]) < number(&tuned["rank_before"]));
        let [method, flags] = ["method", "flags"].map(|key| tuned[key].as_str().unwrap());
        let vector = |flags: &str| {
            let learn =
                ["learn", "zq", "the cat zq of a dog", "--space=toy.wug", "--method", method];
            folder.json(&[&learn[..], &Vec::from_iter(flags.split_whitespace())].concat())["vector"]
                .clone()
        };
        assert_eq!(vector(""), vector(&format!("--untuned {flags}")));
        assert!(vector("") != vector("--untuned") || !flags.contains("--alpha"));
        assert!(vector("") != vector("--alpha 0.3") || !flags.contains("--alpha"));
    }
    folder.write("foreign.txt", "qqq\tthe ___ cat\n");
    folder.fails(&["tune", "foreign.txt", "--space=toy.wug", "-o", "out"], "has none of its words");
}

/// The part of a nonce score that has this name.
#[track_caller]
fn apart<'a>(score: &'a Value, name: &str) -> &'a Value {
    score["apart"].as_array().unwrap().iter().find(|part| part["name"] == name).expect(name)
}

fn assert_same_ranks(part: &Value, whole: &Value) {
    for key in ["items", "median_rank", "mrr"] {
        assert_eq!(part[key], whole[key], "{key}");
    }
}

#[test]
fn spellings_gain_is_given_apart_for_inflections() {
    let folder = crate::folder();
    let inflected = "horses\tThey rode their ___ home.\nwindow\tShe opened the ___.\n";
    let others = "nevertheless\tIt was late, but ___ we went.\nqqqq\tA ___ barked.\n";
    folder.write("inflections", inflected);
    folder.write("other words", others);
    folder.write("all", [inflected, others].concat());

    let score = folder.json(&["eval", "nonce", "all"]);
    for name in ["inflections", "other words"] {
        assert_same_ranks(apart(&score, name), &folder.json(&["eval", "nonce", name]));
        let context = folder.json(&["eval", "nonce", name, "--no-spelling"]);
        assert_same_ranks(apart(&score, &format!("{name}, context only")), &context);
    }
    assert_eq!(score["absent"], 1);
    assert!(folder.text(&["eval", "nonce", "all"]).contains("lacks 1 of the 4 words"));
}

#[test]
fn a_la_carte_is_given_centred_too() {
    let folder = toy();
    folder.text(&["fit", "toy.txt", "--space=toy.wug", "--method=a-la-carte", "-o", "toy.wug"]);
    let score = eval(&folder, "nonce nonce.txt --method a-la-carte");
    let centred = eval(&folder, "nonce nonce.txt --method a-la-carte --center");
    assert_same_ranks(apart(&score, "centred"), &centred);
}

#[test]
fn items_that_the_corpus_holds_word_for_word_are_given_apart() {
    let folder = toy();
    folder.write("seen.txt", "cat\tthe ___ and a dog\nharp\ta drum ___ @@ the ___ of a horn\n");
    folder.write("unseen.txt", "fox\tthe ___ and a dog\nrice\tsoup and ___\n");
    folder.write("all.txt", [folder.read("seen.txt"), folder.read("unseen.txt")].concat());
    folder.write("corpus.txt", "The cat, and a dog!\nthe harp of a horn\nsoup and rice too\n");

    let score = eval(&folder, "nonce all.txt --corpus corpus.txt");
    assert_same_ranks(apart(&score, "in the corpus"), &eval(&folder, "nonce seen.txt"));
    assert_same_ranks(apart(&score, "not in the corpus"), &eval(&folder, "nonce unseen.txt"));
}

#[test]
fn chimera_averages_items_and_leaves_out_what_is_undefined() {
    let folder = toy();
    let item = |probes: &str| format!("1\tcat ___ dog @@ ___ fox\t{probes}\n");
    let right = item("wolf,nowhere,piano\t5,3,1").repeat(3) + &item("wolf,piano\t1,5");
    folder.write("a.txt", right);
    folder.write("b.txt", item("wolf,nowhere\t5,3") + &item("wolf,piano\t2,2"));
    for flags in ["", " --incremental"] {
        let score = eval(&folder, &format!("chimera a.txt b.txt --method sum{flags}"));
        let found = ["spearman", "items", "skipped"].map(|key| number(&score[key]));
        assert_eq!(found, [0.5, 4.0, 2.0]);
    }
    let warnings = |line| folder.command(&command(line)).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&warnings("chimera a.txt b.txt")).contains("2 of 6 items"));
    assert!(warnings("chimera a.txt").is_empty());
}

#[test]
fn crw_from_every_context_is_the_plain_score_with_rare_words_hidden() {
    let folder = toy();
    benchmarks::write_crw(&folder, "crw", 4);
    // Distinct ratings, so that the plain formula below needs no ties.
    let pairs = benchmarks::pairs();
    let rated = pairs.iter().enumerate().map(|(rating, (a, b, _))| format!("{a} {b} {rating}\n"));
    folder.write("crw/CRW-54.txt", rated.collect::<String>());

    let space = Space::open(folder.path("toy.wug")).unwrap();
    let contexts = benchmarks::contexts(4);
    let is_common = |word: &&str| contexts.iter().all(|(rare, _)| rare != word);
    let similarity = |&(first, rare, _): &(&str, &str, usize)| {
        let text = contexts.iter().find(|(word, _)| *word == rare).unwrap().1.join(" ");
        let rows = text.split(' ').filter(is_common).map(|word| space.vector(word).unwrap());
        let sum = rows.reduce(|a, b| a.iter().zip(b).map(|(a, b)| a + b).collect()).unwrap();
        cosine(&sum, &space.vector(first).unwrap())
    };
    let cosines: Vec<f32> = pairs.iter().map(similarity).collect();
    let place = |pair: usize| cosines.iter().filter(|&&other| other < cosines[pair]).count();
    let misses: usize = (0..54).map(|pair| place(pair).abs_diff(pair).pow(2)).sum();
    let expected = 1.0 - 6.0 * misses as f64 / (54.0 * (54.0 * 54.0 - 1.0));

    let score = eval(&folder, "crw crw --method sum");
    let [one, _, four] = &score["counts"].as_array().unwrap()[..] else { panic!("{score}") };
    assert!((number(&four["spearman"]) - expected).abs() < 1e-3, "{four} against {expected}");
    assert!(number(&four["deviation"]) < 1e-3 && number(&one["deviation"]) > 1e-2);
}

#[test]
fn crw_reads_packed_contexts_and_says_when_it_is_capped() {
    let folder = toy();
    benchmarks::write_crw(&folder, "loose", 40);
    benchmarks::write(&folder, "packed/CRW-54.txt", benchmarks::pairs_text());
    folder.fails(&command("crw packed"), "no context/ folder");
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("context", folder.path("loose/context")).unwrap();
    folder.write("packed/context.tar", archive.into_inner().unwrap());
    assert_eq!(eval(&folder, "crw packed"), eval(&folder, "crw loose/CRW-54.txt"));

    let counts = |line| eval(&folder, line)["counts"].as_array().unwrap().len();
    assert_eq!(counts("crw loose --method sum-cwi"), 3);
    assert_eq!(counts("crw loose --method sum-cwi --full"), 6);
    assert!(folder.text(&command("crw loose --method sum-cwi")).contains("--full"));
    assert!(!folder.text(&command("crw loose --method sum")).contains("--full"));
}

#[test]
fn files_as_spreadsheets_save_them_read_like_clean_ones() {
    let folder = toy();
    let headers = [("nonce", "Word\tSentence"), ("chimera", "ID\tSentences\tProbes\tRatings")];
    for (benchmark, header) in headers {
        let clean = String::from_utf8(folder.read(&format!("{benchmark}.txt"))).unwrap();
        let quoted = |line: &str| format!("\"{}\"\t\r\n\t\t\r\n", line.replace('\t', "\"\t\""));
        let rows: String = clean.to_uppercase().lines().map(quoted).collect();
        folder.write("saved.txt", format!("\u{FEFF}{header}\r\n# a comment\r\n{rows}"));
        let score = |file| eval(&folder, &format!("{benchmark} {file}.txt"));
        assert_eq!(score("saved"), score(benchmark));
    }
}

#[test]
fn bad_files_and_flags_are_refused_with_the_cause() {
    let folder = toy();
    folder.write("commas.txt", "1\tcat ___\tdog,fox\t4,5,1,5\n");
    folder.write("empty.txt", "");
    folder.write("unrated.txt", "cat dog n/a\ncat fox 3\ncat harp 1\n");
    folder.write("swapped.txt", "the ___ and a dog\tcat\n");
    for (line, cause) in [
        ("nonce chimera.txt", "chimera.txt, line 1: expected a word, a tab"),
        ("chimera nonce.txt", "nonce.txt, line 1: expected an id"),
        ("chimera commas.txt", "2 probes but 4 ratings"),
        ("nonce empty.txt", "has no items"),
        ("chimera chimera.txt empty.txt", "empty.txt: the file has no items"),
        ("men empty.txt", "has no pairs"),
        ("men unrated.txt", "line 1: the rating \"n/a\" is not a number"),
        ("nonce swapped.txt", "line 1: the word must come first"),
        ("crw .", "no file of rated pairs"),
        ("nonce nonce.txt nonce.txt", "only chimera"),
        ("nonce nonce.txt --incremental --shuffles 0", "shuffles must be from 1"),
        ("nonce nonce.txt --full", "--full, which is for crw"),
        ("crw . --incremental", "--incremental, which is for nonce and chimera"),
    ] {
        folder.fails(&command(line), cause);
    }
}
