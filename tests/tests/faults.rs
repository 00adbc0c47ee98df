//! Signals, full disks, damaged spaces, terminals, closed pipes and caps on memory.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use wug::Space;
use wug_runtime::space::Section;
use wug_tests::{Folder, toy_corpus};

use crate::folder;

/// Runs the command from a shell that has run `setup`.
fn after(folder: &Folder, setup: &str, arguments: &[&str]) -> Output {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("{setup}; exec \"$@\" --threads 1")).arg("sh");
    shell.arg(env!("CARGO_BIN_EXE_wug-under-test")).args(arguments);
    shell.current_dir(folder.path("")).output().unwrap()
}

#[test]
fn a_full_disk_or_a_kill_in_the_middle_of_a_write_leaves_the_old_file() {
    let folder = folder().with_toy_space();
    folder.text(&["learn", "zorp", "the zorp sang", "--lexicon", "old.lex"]);
    let old = folder.read("old.lex");
    let writers: [&[&str]; 5] = [
        &["train", "toy.txt", "--epochs", "1", "-o"],
        &["prune", "--space", "toy.wug", "--budget", "20KiB", "-o"],
        &["export", "--space", "toy.wug", "-o"],
        &["learn", "blick", "the blick sang", "--lexicon"],
        &["lexicon", "merge", "old.lex", "old.lex", "-o"],
    ];
    for writer in writers {
        // Training fills its temporary file before it reaches the output.
        let full = if writer[0] == "train" { std::env::temp_dir() } else { "out".into() };
        let cause = format!("{}: File too large", full.display());
        // A write past the limit fails if its signal is ignored, and else kills.
        for (setup, status) in [("trap '' XFSZ; ulimit -f 1", Some(1)), ("ulimit -f 1", None)] {
            folder.write("out", &old);
            let output = after(&folder, setup, &[writer, &["out"]].concat());
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), status, "{writer:?}: {message}");
            assert!(status.is_none() || message.contains(&cause), "{message}");
            assert!(folder.read("out") == old, "{writer:?}");
        }
    }
}

#[test]
fn the_next_writer_removes_the_text_that_a_killed_one_left() {
    let folder = folder();
    let sentences = ["the zorp hid my secret", "the zorp sang"];
    folder.text(&[&["learn", "zorp", "--lexicon", "words.lex"], &sentences[..]].concat());
    let drafts = || {
        let names = std::fs::read_dir(folder.path("")).unwrap();
        names
            .filter(|name| name.as_ref().unwrap().file_name().as_encoded_bytes()[0] == b'.')
            .count()
    };
    let forget = |sentence| ["lexicon", "forget", "words.lex", "zorp", "--sentence", sentence];
    for _ in 0..2 {
        assert_eq!(after(&folder, "ulimit -f 1", &forget(sentences[1])).status.code(), None);
        assert_eq!(drafts(), 1);
    }
    folder.text(&forget(sentences[0]));
    assert_eq!(drafts(), 0);
}

#[test]
fn one_flipped_bit_in_any_section_keeps_a_space_from_opening() {
    let folder = folder().with_toy_space();
    let toy = Space::open(folder.path("toy.wug")).unwrap();
    // So large a space is read and checked on several threads.
    let large = toy.with_sections(vec![Section::bytes(*b"FILL", vec![7; 17 << 20])]).unwrap();
    for (space, sections) in [(toy, usize::MAX), (large, 1)] {
        space.save(folder.path("s.wug")).unwrap();
        assert!(Space::open(folder.path("s.wug")).unwrap().view().bytes() == space.view().bytes());
        for entry in space.view().directory().iter().rev().take(sections) {
            let mut bytes = space.view().bytes().to_vec();
            bytes[(entry.offset + entry.length - 1) as usize] ^= 1;
            assert!(Space::from_bytes(&bytes).unwrap_err().to_string().contains("is damaged"));
            folder.write("s.wug", bytes);
            for command in [&["near", "cat"][..], &["learn", "x", "a x"], &["export", "-o", "out"]]
            {
                let arguments = [command, &["--space", "s.wug"]].concat();
                folder.fails(&arguments, "s.wug: the space is damaged");
            }
        }
    }
    assert!(!folder.path("out").exists());
}

/// An escape sequence, the same in one C1 character, a delete, and two changes of direction.
const STEERING: &str = "a\x1b[2J\u{9b}2J\x7f\u{202e}\u{2066}z";

#[track_caller]
fn assert_plain(output: &Output) {
    for stream in [&output.stdout, &output.stderr] {
        let text = str::from_utf8(stream).unwrap();
        assert!(text.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{text:?}");
    }
}

#[test]
fn a_usage_error_shows_control_characters_as_escapes() {
    let flag = format!("--{STEERING}");
    let misuses: [&[&str]; 5] = [
        &[STEERING],
        &["near", "cat", &flag],
        &["near", "cat", STEERING],
        &["near", "cat", "--top", STEERING],
        &["import", "in", "-o", "out", "--encoding", STEERING],
    ];
    for arguments in misuses {
        let output = folder().command(arguments).env("CLICOLOR_FORCE", "1").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_plain(&output);
        assert!(String::from_utf8_lossy(&output.stderr).contains(r"a\u{1b}[2J\u{9b}2J"));
    }
}

#[test]
fn words_with_control_characters_stay_text_in_results_json_and_exports() {
    let folder = folder();
    folder.write("vectors", format!("cat 1 0\n{STEERING} 1 1\n"));
    folder.text(&["import", "vectors", "-o", "s.wug"]);
    let commands: [&[&str]; 4] = [
        &["near", "cat"],
        &["near", "cat", "--json"],
        &["export", "-o", "/dev/stdout"],
        &["export", "-o", "out", "--counts", "/dev/stdout", "--json"],
    ];
    for command in commands {
        let output = folder.command(&[command, &["--space", "s.wug"]].concat()).output().unwrap();
        assert!(output.status.success() && output.stdout.contains(&b'z'), "{output:?}");
        assert_plain(&output);
    }
    let near = folder.json(&["near", "cat", "--space", "s.wug"]);
    assert_eq!(near["neighbours"][0]["word"], STEERING);
}

#[test]
#[cfg(target_os = "linux")]
fn raw_floats_are_not_exported_to_a_terminal() {
    let folder = folder();
    folder.write("vectors", "cat 1 0\n");
    folder.text(&["import", "vectors", "-o", "s.wug"]);
    // Opening this makes a new terminal, of the command's own.
    let export = ["export", "--space", "s.wug", "-o", "/dev/ptmx", "--format"];
    folder.fails(&[&export[..], &["word2vec-binary"]].concat(), "a terminal cannot show");
    folder.text(&[&export[..], &["glove"]].concat());
}

#[test]
fn an_interrupted_training_says_what_it_kept() {
    let folder = folder();
    folder.write("toy.txt", toy_corpus(3000));
    folder.write("out.wug", "old");
    // Nothing tells when training has begun, so the signal comes ever later.
    for patience in (8..16).map(|power| std::time::Duration::from_millis(1 << power)) {
        let arguments = ["train", "toy.txt", "-o", "out.wug", "--epochs", "10000", "--sample", "0"];
        let child = folder.command(&arguments).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(patience);
        Command::new("sh").arg("-c").arg(format!("kill {}", child.id())).status().unwrap();
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(folder.read("out.wug"), b"old");
        if message.contains("of skip-gram's training: the space so far is kept in out.wug.partial")
        {
            assert_eq!(output.status.code(), Some(130));
            let info = folder.json(&["info", "--space", "out.wug.partial", "--verify"]);
            return assert!(info["note"].as_str().unwrap().contains("Interrupted at"));
        }
        assert!(message.is_empty() || message.contains("nothing kept"), "{message}");
    }
    panic!("nothing was ever kept");
}

#[test]
fn a_pipe_gets_no_colour_and_may_close() {
    let folder = folder();
    let commands: [&[&str]; 4] = [
        &["learn", "zorp", "the zorp \x1b[31msang"],
        &["near", "cat", "--top", "20000"],
        &["completions", "zsh"],
        &["--help"],
    ];
    for arguments in commands {
        assert!(!folder.text(arguments).contains('\x1b'), "{arguments:?}");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments:?}: {output:?}");
    }
    assert!(folder.text(&["completions", "bash"]).contains("--no-spelling"));
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_a_limit_is_refused_in_little_memory() {
    let folder = folder().with_toy_space();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(&vec![b'a'; 1 << 20]).unwrap();
    folder.write("endless.gz", gzip.finish().unwrap().repeat(4096));
    folder.write("billion.txt", "1000000000 300\ncat 1 2\n");
    folder.write("claims.bin", [&b"40000000 8000\ncat "[..], &[1; 32_000]].concat());
    let cases: [(&[&str], &str); 7] = [
        (&["train", "endless.gz", "-o", "out"], "without white space"),
        (&["read", "endless.gz", "--lexicon", "out"], "without white space"),
        (&["import", "endless.gz", "-o", "out"], "limit"),
        (&["eval", "men", "endless.gz"], "limit"),
        (&["train", "toy.txt", "--exclude", "endless.gz", "-o", "out"], "limit"),
        (&["import", "billion.txt", "-o", "out"], "limit"),
        (&["import", "claims.bin", "-o", "out"], "claims.bin"),
    ];
    for (arguments, cause) in cases {
        let output = after(&folder, "ulimit -d 200000", arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(cause),
            "{arguments:?}: {message}"
        );
    }
}
