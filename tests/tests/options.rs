//! Options that are refused or have no effect, and errors that a program can tell apart.

use wug::{Error, Learner, Lexicon, Method, Options, Space, TrainOptions};
use wug_tests::Folder;

use crate::benchmarks;

/// The flags that a command which succeeds warns of.
#[track_caller]
fn unused(folder: &Folder, command: &[&str], flags: &str) -> Vec<String> {
    let output = folder.command(command).args(flags.split_whitespace()).output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{warnings}");
    let flag =
        |line: &str| Some(line.strip_prefix("warning: ")?.split_once(" has no effect")?.0.into());
    warnings.lines().filter_map(flag).collect()
}

#[test]
fn a_flag_that_the_method_ignores_gets_a_warning() {
    let folder = crate::folder();
    let cases: [(&str, &[&str]); 7] = [
        ("", &[]),
        ("--no-spelling", &[]),
        ("--window 3 --alpha 0.5 --center", &["--center", "--alpha", "--window"]),
        ("--seed 4 --cwi fast", &["--cwi", "--seed"]),
        ("--window-decay 5", &["--window-decay"]),
        ("--method sum --no-spelling --center", &["--no-spelling"]),
        ("--method n2v --window 3 --alpha 0.5 --seed 4", &[]),
    ];
    for (flags, expected) in cases {
        assert_eq!(unused(&folder, &["learn", "zorp", "She played the zorp."], flags), expected);
    }
}

#[test]
fn a_benchmark_warns_only_of_flags_that_nothing_in_it_uses() {
    let folder = crate::folder().with_toy_space();
    folder.write("nonce.txt", benchmarks::nonce(1));
    let eval = ["eval", "nonce", "nonce.txt", "--space=toy.wug", "--method=sum", "--seed=1"];

    assert_eq!(unused(&folder, &eval, "--window 2"), ["--window", "--seed"]);
    assert_eq!(unused(&folder, &eval, "--window 2 --incremental"), ["--window"]);
    assert_eq!(unused(&folder, &eval, "--window 2 --beta 9 --versus n2v"), ["--beta"]);
}

#[test]
fn the_seed_is_called_unused_just_where_it_changes_nothing() {
    let folder = crate::folder().with_toy_space();
    let space = Space::open(folder.path("toy.wug")).unwrap();
    let sentences = ["the cat and a dog of ___ fox and the hare", "a piano of the ___ and rice"];
    for &method in Method::ALL.iter().filter(|method| !method.runs_language_model()) {
        let Ok(learner) = Learner::new(&space, Options::new(method)) else { continue };
        let vector =
            |seed| learner.clone().with_seed(seed).learn("zorp", &sentences).unwrap().vector;
        let matters = (1..5).any(|seed| vector(seed) != vector(0));

        let learn = ["learn", "zorp", sentences[0], "--space=toy.wug", "--method", method.name()];
        assert_eq!(unused(&folder, &learn, "--seed 1").is_empty(), matters, "{method}");
    }
}

#[test]
fn each_cause_that_a_program_would_handle_has_its_own_error() {
    let folder = crate::folder();
    let space = Space::from_vectors(&["cat", "dog"], vec![1.0, 0.0, 0.6, 0.8], None).unwrap();
    let learner = Learner::new(&space, Options::new(Method::Sum)).unwrap();
    assert!(matches!(learner.learn("zorp", &["a cat"]), Err(Error::NoSlot(_))));
    assert!(matches!(learner.learn("zorp", &["a zorp"]), Err(Error::NoContext(_))));
    assert!(matches!(learner.learn(&"z".repeat(300), &["___ cat"]), Err(Error::OverLimit(_))));

    let mut foreign = Lexicon::new(&Space::built_in().unwrap());
    let learned = learner.learn_into(&mut foreign, "zorp", &["zorp cat"]);
    assert!(matches!(learned, Err(Error::WrongSpace(_))));

    folder.write("short.txt", "a cat\n");
    let corpus = [folder.path("short.txt")];
    let mut options = TrainOptions::default();
    assert!(matches!(wug::train(&corpus, &options), Err(Error::TooLittleText(_))));
    options.dimensions = 0;
    assert!(matches!(wug::train(&corpus, &options), Err(Error::BadOption(_))));
}
