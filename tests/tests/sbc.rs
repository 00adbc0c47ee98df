//! The command built for aarch64. `.ci/cross` puts the words that start it in `WUG_SBC`.

use std::io::Write;
use std::process::Command;

use serde_json::Value;
use wug_tests::{floats, relative_error, words};

#[test]
fn the_command_answers_alike_on_aarch64() {
    let Ok(start) = std::env::var("WUG_SBC") else {
        // Not `eprintln!`, which the test runner would swallow.
        return writeln!(std::io::stderr(), "skipped the aarch64 test: .ci/cross runs it").unwrap();
    };
    let (folder, start) = (crate::folder(), start.splitn(4, ' ').collect::<Vec<_>>());
    // Unoptimised and emulated, the command would take minutes over the whole built-in space.
    let space = std::env::var("WUG_IMAGES").unwrap() + "/riscv-virt-both.wug";
    for method in ["wug", "n2v-cwi-alpha"] {
        let sentence = "The wug is a small bird that lives by the river.";
        let arguments = ["learn", "wug", sentence, "--space", &space, "--method", method];
        let mut command = Command::new(start[0]);
        command.args(&start[1..]).args(arguments).arg("--json").current_dir(folder.path(""));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let (there, here): (Value, _) =
            (serde_json::from_slice(&output.stdout).unwrap(), folder.json(&arguments));
        assert!(relative_error(&floats(&there["vector"]), &floats(&here["vector"])) < 1e-3);
        assert_eq!(words(&there["neighbours"])[..3], words(&here["neighbours"])[..3]);
    }
}
