//! No command writes over what it reads or what is protected, or leaves half a file behind.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use wug::{Error, ExportOptions, Space};
use wug_runtime::files;
use wug_tests::Folder;

const SIGINT: i32 = 2;

fn arguments(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// The toy corpus and space, with a word list, vectors and two lexicons.
fn inputs() -> Folder {
    let folder = crate::folder().with_toy_space();
    folder.write("words.txt", "cat\n");
    folder.text(&arguments("export --space toy.wug -o vectors.txt --counts counts.txt"));
    for lexicon in ["a.lex", "b.lex"] {
        folder.text(&["learn", "zorp", "a zorp dog", "--space=toy.wug", "--lexicon", lexicon]);
    }
    folder
}

#[test]
fn an_input_is_not_overwritten_under_any_of_its_names() {
    let folder = inputs();
    fs::create_dir(folder.path("inner")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    let fit = "fit toy.txt --space toy.wug --method context2vec --exclude words.txt";
    let prune = "prune toy.txt --space toy.wug --budget 20KiB";
    let cases = [
        ("train toy.txt -o".to_owned(), "toy.txt"),
        ("train toy.txt --exclude words.txt -o".into(), "words.txt"),
        (format!("{fit} -o"), "toy.txt"),
        (format!("{fit} -o"), "words.txt"),
        (format!("{fit} -o out --checkpoint"), "toy.txt"),
        (format!("{fit} -o out --checkpoint"), "toy.wug"),
        (format!("{fit} --checkpoint a.lex -o"), "a.lex"),
        (format!("{prune} -o"), "toy.txt"),
        (format!("{prune} --keep words.txt -o"), "words.txt"),
        (format!("{prune} --exclude words.txt -o"), "words.txt"),
        ("import vectors.txt -o".into(), "vectors.txt"),
        ("import vectors.txt --counts counts.txt -o".into(), "counts.txt"),
        ("export --space toy.wug -o".into(), "toy.wug"),
        ("export --space toy.wug --lexicon a.lex -o out --counts".into(), "a.lex"),
        ("lexicon merge a.lex b.lex --space toy.wug -o".into(), "toy.wug"),
    ];
    for (command, input) in cases {
        let before = folder.read(input);
        symlink(input, folder.path("soft")).unwrap();
        fs::hard_link(folder.path(input), folder.path("hard")).unwrap();
        let absolute = folder.path(input).display().to_string();
        let roundabout = format!("./inner/../here/{input}");

        for name in [input, &absolute, &roundabout, "soft", "hard"] {
            folder.fails(&[arguments(&command), vec![name]].concat(), "would be overwritten");
        }
        assert!(folder.read(input) == before, "{command} {input}");
        for link in ["soft", "hard"] {
            fs::remove_file(folder.path(link)).unwrap();
        }
    }
}

#[test]
fn two_outputs_are_not_one_file_that_is_yet_to_be_made() {
    let folder = crate::folder().with_toy_space();
    symlink("new.txt", folder.path("link")).unwrap();
    folder.fails(&arguments("export --space toy.wug -o new.txt --counts link"), "named twice");
    assert!(!folder.path("new.txt").exists());

    let space = Space::open(folder.path("toy.wug")).unwrap();
    let exported = wug::export(&space, None, folder.path("toy.wug"), &ExportOptions::default());
    assert!(matches!(exported, Err(Error::OutputIsInput(_))));
}

#[test]
fn a_space_may_be_replaced_by_its_own_refit_or_pruning() {
    let folder = crate::folder().with_toy_space();
    for line in [
        "fit toy.txt --space toy.wug --method a-la-carte -o ./toy.wug",
        "prune --space toy.wug --budget 20KiB --words 10 --methods bag -o toy.wug",
    ] {
        let before = folder.read("toy.wug");
        folder.text(&arguments(line));
        assert!(folder.read("toy.wug") != before, "{line}");
        folder.text(&arguments("info --space toy.wug --verify"));
    }
}

#[test]
fn an_open_space_outlives_its_file_being_written_over() {
    let folder = crate::folder().with_toy_space();
    let space = Space::open(folder.path("toy.wug")).unwrap();
    let before = folder.read("toy.wug");
    folder.write("toy.wug", "");

    assert!(space.view().bytes() == before);
    assert!(matches!(Space::open(folder.path("toy.wug")), Err(Error::Content { .. })));
}

fn mode_of(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_private_file_is_so_from_its_first_byte_unless_its_owner_has_shared_it() {
    let folder = crate::folder();
    let path = &folder.path("words");
    let write = || {
        files::replace_private(path, |draft| {
            assert_eq!(draft.get_ref().metadata()?.permissions().mode() & 0o777, 0o600);
            draft.write_all(b"my PIN")
        })
    };
    write().unwrap();
    assert_eq!(mode_of(path), 0o600);
    fs::set_permissions(path, fs::Permissions::from_mode(0o664)).unwrap();
    write().unwrap();
    assert_eq!(mode_of(path), 0o664);

    folder.write("usual", "");
    files::replace(&folder.path("public"), |_| Ok(())).unwrap();
    assert_eq!(mode_of(&folder.path("public")), mode_of(&folder.path("usual")));
}

#[test]
fn writers_of_one_file_never_take_each_others_drafts() {
    let folder = crate::folder();
    let path = &folder.path("out");
    std::thread::scope(|threads| {
        for byte in 0..4 {
            threads.spawn(move || {
                for _ in 0..20 {
                    files::check_writable(path).unwrap();
                    files::replace(path, |draft| draft.write_all(&[byte; 100_000])).unwrap();
                    let found = fs::read(path).unwrap();
                    assert!(found == [found[0]; 100_000]);
                }
            });
        }
    });
    assert_eq!(names_in(&folder.path("")), ["out"]);
}

#[test]
fn a_link_in_the_place_of_a_draft_is_not_followed() {
    let folder = crate::folder();
    let mut names = Vec::new();
    let note_draft = |_: &mut std::io::BufWriter<&fs::File>| {
        names = names_in(&folder.path(""));
        Ok(())
    };
    files::replace(&folder.path("out"), note_draft).unwrap();
    folder.write("other", "precious");
    symlink("other", folder.path(&names[0])).unwrap();

    files::replace(&folder.path("out"), |draft| draft.write_all(b"new")).unwrap();
    assert_eq!(folder.read("other"), b"precious");
    assert_eq!(folder.read("out"), b"new");
    assert_eq!(names_in(&folder.path("")).len(), 2);
}

#[test]
fn a_dangling_link_stays_and_its_target_is_written() {
    let folder = crate::folder();
    folder.write("vectors.txt", "cat 1 0\ndog 0 1\n");
    fs::create_dir(folder.path("inner")).unwrap();
    symlink("inner/next", folder.path("link")).unwrap();
    symlink("real.wug", folder.path("inner/next")).unwrap();

    folder.text(&arguments("import vectors.txt -o link"));
    assert!(folder.path("link").is_symlink() && folder.path("inner/next").is_symlink());
    assert_eq!(Space::open(folder.path("inner/real.wug")).unwrap().info().words, 2);

    symlink("nowhere/real.wug", folder.path("lost")).unwrap();
    symlink("circle", folder.path("circle")).unwrap();
    folder.fails(&arguments("import vectors.txt -o lost"), "lost: No such file");
    folder.fails(&arguments("import vectors.txt -o circle"), "circle: Too many levels");
}

#[test]
fn a_read_only_file_is_refused_and_other_permissions_are_kept() {
    let folder = crate::folder();
    folder.write("vectors.txt", "cat 1 0\ndog 0 1\n");
    folder.write("out", "old");
    let set_mode = |mode| fs::set_permissions(folder.path("out"), fs::Permissions::from_mode(mode));

    set_mode(0o444).unwrap();
    folder.fails(&arguments("import vectors.txt -o out"), "out: the file is read-only");
    let saved = Space::built_in().unwrap().save(folder.path("out"));
    assert!(saved.unwrap_err().to_string().contains("read-only"));
    assert_eq!(folder.read("out"), b"old");

    set_mode(0o640).unwrap();
    folder.text(&arguments("import vectors.txt -o out"));
    assert_eq!(fs::metadata(folder.path("out")).unwrap().permissions().mode() & 0o777, 0o640);
}

/// Sends Ctrl-C's signal once `folder` holds a file that has been written to.
fn interrupt_when_writing(child: &mut Child, folder: &Path) {
    let is_written =
        |name: &String| fs::metadata(folder.join(name)).is_ok_and(|file| file.len() > 0);
    while !names_in(folder).iter().any(is_written) {
        assert!(child.try_wait().unwrap().is_none(), "the command ended first");
        std::thread::sleep(Duration::from_millis(2));
    }
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
}

#[test]
fn ctrl_c_leaves_no_half_written_file() {
    let folder = crate::folder();
    fs::create_dir(folder.path("out")).unwrap();
    let mut child = folder.command(&arguments("export -o out/vectors.txt.xz")).spawn().unwrap();

    interrupt_when_writing(&mut child, &folder.path("out"));
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
    assert_eq!(names_in(&folder.path("out")), [""; 0]);
}

#[test]
fn ctrl_c_leaves_no_copy_of_piped_text_and_learns_none_of_it() {
    let folder = crate::folder().with_toy_space();
    fs::create_dir(folder.path("temporary")).unwrap();
    let mut command = folder.command(&arguments("read - --space toy.wug --lexicon out.lex"));
    command.env("TMPDIR", folder.path("temporary")).stdin(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // More than is held back to tell the format.
    let text = "a zorp and a dog\n".repeat(20_000);
    child.stdin.as_ref().unwrap().write_all(text.as_bytes()).unwrap();

    interrupt_when_writing(&mut child, &folder.path("temporary"));
    // Waiting closes the pipe, as the death of the program that fills it would.
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
    assert_eq!(names_in(&folder.path("temporary")), [""; 0]);
    assert!(!folder.path("out.lex").exists());
}
