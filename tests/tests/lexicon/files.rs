//! A lexicon's file under kills, other processes, other users and other names.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wug::{Lexicon, Method};
use wug_core::Random;
use wug_tests::{Folder, words};

use super::{small, small_folder, small_learner};

fn learn(folder: &Folder, word: &str, lexicon: &str) {
    folder.text(&small(&["learn", word, "the cat and ___ dog", "--lexicon", lexicon]));
}

fn listed(folder: &Folder, lexicon: &str) -> Vec<String> {
    let listing = folder.json(&["lexicon", "list", lexicon]);
    words(&listing["words"]).into_iter().map(String::from).collect()
}

#[test]
fn a_new_word_is_appended_and_a_kill_at_any_byte_of_it_loses_nothing() {
    const HEADER_BYTES: usize = 44;
    let folder = small_folder();
    learn(&folder, "zorp", "l");
    let before = folder.read("l");
    learn(&folder, "blick", "l");
    let after = folder.read("l");
    assert_eq!(after[HEADER_BYTES..before.len()], before[HEADER_BYTES..]);

    let old = Lexicon::from_bytes(&before).unwrap();
    for written in before.len()..=after.len() {
        let killed = [&before, &after[before.len()..written]].concat();
        assert_eq!(Lexicon::from_bytes(&killed).unwrap(), old);
    }
    folder.write("l", [&before, &after[before.len()..], &after[before.len()..]].concat());
    learn(&folder, "blick", "l");
    assert_eq!(folder.read("l"), after);
}

#[test]
fn a_cut_or_a_changed_byte_anywhere_is_found() {
    let whole = include_bytes!("../../files/lexicon-v2.lex");
    let mut random = Random::new(1);
    for at in 0..whole.len() {
        let mut changed = whole.to_vec();
        changed[at] ^= 1 + random.below(255) as u8;
        assert!(Lexicon::from_bytes(&changed).is_err(), "changed at {at}");
        assert!(Lexicon::from_bytes(&whole[..at]).is_err(), "cut at {at}");
    }
}

#[test]
fn a_file_holds_what_memory_would_and_old_records_do_not_pile_up() {
    let folder = small_folder();
    let methods = [Method::Wug, Method::Wug, Method::Bag, Method::N2v, Method::Sum];
    let learners = methods.map(small_learner);
    let space = learners[0].space();
    let mut lexicon = Lexicon::new(space);
    let mut random = Random::new(2);
    for step in 0..120 {
        let learner = &learners[random.below(5) as usize];
        let word = ["x1", "x2", "x3", "x4", "x5", "cat"][random.below(6) as usize];
        let sentence = [format!("the ___ of x{} dog {step}", random.below(6))];

        let learned = learner.learn_into(&mut lexicon, word, &sentence).unwrap();
        let answer = learner.learn_into_file(folder.path("l"), word, &sentence, 40).unwrap();
        let mut expected = space.nearest(&lexicon, &learned.vector, word, 40).unwrap();
        let mut found = answer.neighbours;
        // Equal cosines may come in either order.
        for neighbours in [&mut expected, &mut found] {
            neighbours.sort_by(|a, b| a.word.cmp(&b.word));
        }
        assert_eq!(found, expected);
        assert_eq!(Lexicon::open(folder.path("l")).unwrap(), lexicon);
        assert!(folder.read("l").len() <= 2 * lexicon.to_bytes().unwrap().len());
    }
}

#[test]
fn a_reader_never_sees_a_write_half_done() {
    let folder = small_folder();
    learn(&folder, "zorp", "l");
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut seen = 0;
            while !is_done.load(Relaxed) {
                let words = Lexicon::open(folder.path("l")).unwrap().entries().len();
                assert!(words >= std::mem::replace(&mut seen, words));
            }
        });
        let learner = small_learner(Method::Wug);
        let written = (0..60).try_for_each(|step| {
            let sentence = [format!("the ___ cat {step}")];
            learner
                .learn_into_file(folder.path("l"), &format!("x{}", step % 9), &sentence, 0)
                .map(drop)
        });
        is_done.store(true, Relaxed);
        written.unwrap();
    });
}

/// Holds the lock of the lexicon `l`, as another writer would.
fn hold_lock(folder: &Folder) -> std::fs::File {
    let lock = std::fs::File::create(folder.path("l.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// Starts a command, and returns once it has said that it is waiting.
fn start_waiting(folder: &Folder, arguments: &[&str]) -> std::process::Child {
    let mut command = folder.command(&small(arguments));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notice = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut notice).unwrap();
    assert!(notice.starts_with("waiting for another writer of "), "{notice}");
    child
}

#[test]
fn merges_that_wait_for_one_new_file_say_so_and_lose_nothing() {
    let folder = small_folder();
    let parts = ["x1", "x2", "x3"];
    parts.iter().for_each(|part| learn(&folder, part, part));
    let lock = hold_lock(&folder);
    let merges =
        parts.map(|part| start_waiting(&folder, &["lexicon", "merge", part, "--lexicon", "l"]));
    drop(lock);

    merges.into_iter().for_each(|mut merge| assert!(merge.wait().unwrap().success()));
    let mut merged = listed(&folder, "l");
    merged.sort();
    assert_eq!(merged, parts);
}

#[test]
fn one_lexicon_under_two_names_counts_once() {
    let folder = small_folder();
    let counts = |lexicon| {
        let entries = Lexicon::open(folder.path(lexicon)).unwrap().entries().to_vec();
        Vec::from_iter(entries.into_iter().map(|entry| (entry.word, entry.sentences, entry.vector)))
    };
    for stored in [
        &include_bytes!("../../files/lexicon-v1.lex")[..],
        include_bytes!("../../files/lexicon-v2.lex"),
    ] {
        for name in ["a", "copy", "refined"] {
            folder.write(name, stored);
        }
        folder.text(&small(&["lexicon", "merge", "a", "./a", "copy", "-o", "merged"]));
        assert_eq!(counts("merged"), counts("a"));

        folder.text(&small(&["learn", "zorp", "a zorp and a wolf", "--lexicon", "refined"]));
        assert_eq!(counts("refined")[0].1, counts("a")[0].1 + 1);
        folder.text(&small(&["lexicon", "merge", "a", "refined", "copy", "-o", "merged"]));
        assert_eq!(counts("merged"), counts("refined"));
        std::fs::remove_file(folder.path("merged")).unwrap();
    }
}

#[test]
fn a_merge_over_one_of_its_inputs_loses_nothing() {
    let folder = small_folder();
    learn(&folder, "zorp", "a");
    learn(&folder, "blick", "b");
    let clashing = ["learn", "zorp", "cat zorp", "dog zorp", "--method", "sum", "--lexicon", "c"];
    folder.text(&small(&clashing));
    std::fs::create_dir(folder.path("sub")).unwrap();
    std::fs::hard_link(folder.path("a"), folder.path("hard")).unwrap();

    let before = folder.read("a");
    for output in ["a", "./a", "sub/../a", "hard"] {
        folder.fails(
            &small(&["lexicon", "merge", "c", "a", "-o", output]),
            "would lose its \"zorp\"",
        );
        folder
            .fails(&small(&["lexicon", "merge", "a", "b", "-o", output, "--min-count=2"]), "drop");
        assert_eq!(folder.read("a"), before);
    }
    folder.text(&small(&["lexicon", "merge", "b", "a", "-o", "sub/../a"]));
    assert_eq!(listed(&folder, "a"), ["zorp", "blick"]);
    assert_eq!(folder.read("hard"), before);

    folder.write("notes", "not a lexicon");
    folder.fails(&small(&["lexicon", "merge", "a", "-o", "notes"]), "not a wug lexicon");
    folder.fails(&small(&["lexicon", "merge", "a", "-o", "./s.wug"]), "overwritten");
    folder.fails(&small(&["lexicon", "migrate", "a", "-o", "./s.wug"]), "overwritten");
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;

    use super::*;

    fn set_mode(folder: &Folder, name: &str, mode: u32) {
        fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn a_dangling_link_is_written_through_under_its_targets_lock() {
        let folder = small_folder();
        symlink("l", folder.path("link")).unwrap();
        let lock = hold_lock(&folder);
        let mut child = start_waiting(&folder, &["learn", "zorp", "cat zorp", "--lexicon", "link"]);
        drop(lock);
        assert!(child.wait().unwrap().success());

        learn(&folder, "blick", "link");
        assert!(folder.path("link").is_symlink());
        assert_eq!(listed(&folder, "l"), ["zorp", "blick"]);
    }

    #[test]
    fn a_read_only_lexicon_is_read_and_never_written() {
        let folder = small_folder();
        learn(&folder, "zorp", "l");
        set_mode(&folder, "l", 0o444);
        let before = folder.read("l");
        folder.write("text", "cat blick");
        let writers: [&[&str]; 5] = [
            &["learn", "blick", "cat blick", "--lexicon", "l"],
            &["read", "text", "--lexicon", "l"],
            &["lexicon", "forget", "l", "zorp"],
            &["lexicon", "merge", "l", "--lexicon", "l"],
            &["lexicon", "migrate", "l", "-o", "l"],
        ];
        for writer in writers {
            folder.fails(&small(writer), "l: the file is read-only");
        }
        assert_eq!(folder.read("l"), before);
        folder.text(&small(&["lexicon", "show", "l", "zorp"]));
    }

    #[test]
    fn a_lock_that_another_user_made_can_be_taken() {
        const NOBODY: u32 = 65_534;
        let folder = small_folder();
        learn(&folder, "zorp", "l");
        assert_eq!(folder.path("l.lock").metadata().unwrap().mode() & 0o444, 0o444);

        // Permissions do not bind root, so then the second writer is somebody else.
        let is_root = folder.path("l").metadata().unwrap().uid() == 0;
        fs::copy(env!("CARGO_BIN_EXE_wug-under-test"), folder.path("wug")).unwrap();
        for (name, mode) in [("", 0o777), ("l", 0o666), ("s.wug", 0o644), ("wug", 0o755)] {
            set_mode(&folder, name, mode);
        }
        let learn_under = |lock_mode| {
            set_mode(&folder, "l.lock", lock_mode);
            let mut command = std::process::Command::new(folder.path("wug"));
            command.args(small(&["learn", "blick", "cat blick", "--lexicon", "l"]));
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.current_dir(folder.path(""));
            // Another test's child may hold the new copy open for a moment, as it starts.
            let is_busy =
                |fault: &std::io::Error| fault.kind() == std::io::ErrorKind::ExecutableFileBusy;
            let mut tries = std::iter::repeat_with(|| command.output());
            tries.find(|output| !output.as_ref().is_err_and(is_busy)).unwrap().unwrap()
        };
        let refusal = String::from_utf8(learn_under(0o000).stderr).unwrap();
        assert!(refusal.contains("l.lock: another user's lock cannot be read"), "{refusal}");
        assert!(learn_under(0o444).status.success());
        assert_eq!(listed(&folder, "l"), ["zorp", "blick"]);
    }
}
