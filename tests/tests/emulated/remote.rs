//! The home remote of `examples/remote`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use wug::device::qemu_command;

use super::{Image, Running};

const REQUEST: &str = "turn on the light in the gloop";

/// Powers the remote up, says each of `lines`, and cuts the power once it has answered.
fn converse<const LINES: usize>(image: &Image, lines: [&str; LINES]) -> [String; LINES] {
    let mut command = qemu_command(&image.elf, &image.flash()).unwrap();
    command.args(["-serial", "stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut qemu = Running(command.stderr(Stdio::null()).spawn().unwrap());
    let mut input = qemu.0.stdin.take().unwrap();
    let mut answers = BufReader::new(qemu.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(answers.next().unwrap(), "Ready.");

    lines.map(|line| {
        writeln!(input, "{line}").unwrap();
        let answer = answers.next().unwrap();
        println!("> {line}\n{answer}");
        answer
    })
}

#[test]
fn the_remote_asks_is_corrected_loses_power_and_obeys() {
    let Some(image) = Image::named("mps2-an386-remote") else { return };
    let [question, refusal, noted] =
        converse(&image, [REQUEST, "gloop means qzxv", "gloop means living room"]);
    assert!(question.starts_with("Which room is gloop? Is it the "));
    assert!(refusal.starts_with("Sorry: a meaning must be made of words"));
    assert_eq!(noted, "Noted: gloop means living room.");

    let both = "Turn the fan off and make it twenty degrees in the gloop.";
    let [done, both_done, undone] = converse(&image, [REQUEST, both, "Don't turn on the light."]);
    assert_eq!(done, "OK: lights_on room=lounge.");
    assert_eq!(both_done, "OK: power_off device=fan, set_heat number=20 room=lounge.");
    assert_eq!(undone, "Nothing done: negated.");
}
