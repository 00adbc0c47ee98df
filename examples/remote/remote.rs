//! A home remote on QEMU's Cortex-M4F. Each line on its serial port is something that was said.
#![no_std]
#![no_main]

use wug_emulated::{FileFlash, Wiring, stop_for};
use wug_firmware::{Device, Error, Finding, Memory, Question, Settings, Task, WhenFull};
use wug_mps2_an386::Board;

type Remote = Device<'static, FileFlash<4096>>;

const LABELS: [(Task, &str); 2] =
    [(Task::Match, include_str!("actions.tsv")), (Task::Things, include_str!("things.tsv"))];

type Line = heapless::String<256>;

fn say(parts: &[&str]) {
    parts.iter().chain(&["\r\n"]).flat_map(|part| part.bytes()).for_each(Board::write);
}

/// Gives the remote its labels. Examples that it has from an earlier start are not written again.
fn set_up(remote: &mut Remote) -> Result<(), Error> {
    remote.set_when_full(WhenFull::DropLeastUseful);
    for (task, file) in LABELS {
        for (label, example) in file.lines().filter_map(|line| line.split_once('\t')) {
            remote.add_example(task, label, example)?;
        }
    }
    Ok(())
}

fn hear(remote: &mut Remote, said: &str) -> Result<(), Error> {
    if let Some((word, meaning)) = said.split_once(" means ") {
        remote.teach(word, meaning)?;
        say(&["Noted: ", word, " means ", meaning, "."]);
        return Ok(());
    }

    remote.listen(said, &Settings::default(), &mut |_, _| ())?;
    let mut done = Line::new();
    let mut question = Line::new();
    let mut is_open = false;
    let choice =
        remote.match_commands(said, &Question::default(), &mut |finding| match finding {
            Finding::Command(label) if done.is_empty() => add(&mut done, &["OK: ", label]),
            Finding::Command(label) => add(&mut done, &[", ", label]),
            Finding::Slot { slot, value: Some(value), .. } if !done.is_empty() => {
                add(&mut done, &[" ", slot, "=", value]);
            }
            Finding::Slot { slot, value: None, span } if question.is_empty() => {
                is_open = true;
                add(&mut question, &["Which ", slot, " is ", &said[span], "?"]);
            }
            Finding::Likely(value) if core::mem::take(&mut is_open) => {
                add(&mut question, &[" Is it the ", value, "?"]);
            }
            _ => {}
        })?;

    match choice.reason() {
        _ if !question.is_empty() => say(&[&question]),
        Some(reason) if done.is_empty() => say(&["Nothing done: ", reason.name(), "."]),
        _ => say(&[&done, "."]),
    }
    Ok(())
}

/// Adds as much as fits.
fn add(line: &mut Line, parts: &[&str]) {
    let _ = parts.iter().try_for_each(|part| line.push_str(part));
}

/// The next line that has anything in it, as far as it fits.
fn read_line(room: &mut [u8]) -> &str {
    let mut length = 0;
    loop {
        match Board::read() {
            b'\r' | b'\n' if length > 0 => return str::from_utf8(&room[..length]).unwrap_or(""),
            b'\r' | b'\n' => {}
            byte if length < room.len() => {
                room[length] = byte;
                length += 1;
            }
            _ => {}
        }
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // No request buffer, 64 words at a time, 16 KiB of floats, no Nonce2Vec, 160 words and labels.
    static mut MEMORY: Memory<0, 64, 4096, 0, 160> = Memory::new();

    Board::start();
    let space = wug_firmware::include_space!(env!("WUG_SPACE"));
    let flash = FileFlash::open();
    let pages = flash.range();
    let remote = &mut Device::new(space, flash, pages, MEMORY).unwrap_or_else(|why| stop_for(why));
    set_up(remote).unwrap_or_else(|why| stop_for(why));
    say(&["Ready."]);

    loop {
        if let Err(error) = hear(remote, read_line(&mut [0; 256])) {
            b"Sorry: ".iter().copied().for_each(Board::write);
            error.describe(&mut |letter| Board::write(letter as u8));
            say(&["."]);
        }
    }
}
