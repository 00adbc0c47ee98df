//! A home remote on QEMU's Cortex-M4F. Each line on its serial port is something that was said.
#![no_std]
#![no_main]

use core::fmt::{self, Write};

use wug_emulated::{FileFlash, Wiring, stop_for};
use wug_firmware::protocol::{Received, Receiver};
use wug_firmware::{Device, Error, Finding, Memory, Question, Settings, Task, WhenFull};
use wug_mps2_an386::Board;

type Remote = Device<'static, FileFlash<4096>>;

const LABELS: [(Task, &str); 2] =
    [(Task::Match, include_str!("actions.tsv")), (Task::Things, include_str!("things.tsv"))];

const LINE_BYTES: usize = 256;

/// Says as much as fits a line.
fn say(text: fmt::Arguments<'_>) {
    let mut line = heapless::String::<{ 2 * LINE_BYTES }>::new();
    let _ = line.write_fmt(text);
    line.bytes().chain(*b"\r\n").for_each(Board::write);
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
        say(format_args!("Noted: {word} means {meaning}."));
        return Ok(());
    }

    remote.listen(said, &Settings::default(), &mut |_, _| ())?;
    let mut done = heapless::String::<LINE_BYTES>::new();
    let mut question = done.clone();
    let mut is_open = false;
    let choice = remote.match_commands(said, &Question::default(), &mut |finding| {
        let _ = match finding {
            Finding::Command(label) if done.is_empty() => write!(done, "OK: {label}"),
            Finding::Command(label) => write!(done, ", {label}"),
            Finding::Slot { slot, value: Some(value), .. } if !done.is_empty() => {
                write!(done, " {slot}={value}")
            }
            Finding::Slot { slot, value: None, span } if question.is_empty() => {
                is_open = true;
                write!(question, "Which {slot} is {}?", &said[span])
            }
            Finding::Likely(value) if core::mem::take(&mut is_open) => {
                write!(question, " Is it the {value}?")
            }
            _ => Ok(()),
        };
    })?;

    match choice.reason() {
        _ if !question.is_empty() => say(format_args!("{question}")),
        Some(reason) if done.is_empty() => say(format_args!("Nothing done: {}.", reason.name())),
        _ => say(format_args!("{done}.")),
    }
    Ok(())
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
    say(format_args!("Ready."));

    let mut receiver = Receiver::new([0; LINE_BYTES]);
    loop {
        let heard = match receiver.push(Board::read()) {
            Received::Line(None) => Err(Error::TooLong(LINE_BYTES as u16)),
            Received::Line(Some(line @ [_, ..])) => {
                hear(remote, str::from_utf8(line).unwrap_or(""))
            }
            _ => continue,
        };
        heard.unwrap_or_else(|error| say(format_args!("Sorry: {error}.")));
    }
}
