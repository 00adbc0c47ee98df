//! An application's labels, for words and for requests.

use core::ffi::c_char;

use wug_firmware::{Finding, NoLabel, Question, Task};

use crate::lesson::WUG_NO_SPELLING;
use crate::lexicon::{Lexicon, Scored, WUG_NAME_BYTES, device, lesson};
use crate::pointers::{List, Text, c_text, given, input};
use crate::space::{Token, WUG_TOKEN_UNKNOWN};
use crate::status::*;

pub const WUG_PICK: u32 = 0;
pub const WUG_MATCH: u32 = 1;
pub const WUG_THINGS: u32 = 2;

pub const WUG_USUAL_THRESHOLD: f32 = -1.0;

pub const WUG_RANKED_LABELS: usize = 5;
pub const WUG_COMMANDS: usize = 4;
pub const WUG_SLOTS: usize = 8;

const _: () = assert!(WUG_RANKED_LABELS == wug_firmware::limits::RANKED_LABELS);
const _: () = assert!(WUG_COMMANDS == wug_core::limits::COMMANDS);

pub const WUG_UNDERSTOOD: u32 = 0;
pub const WUG_NEGATED: u32 = 1;
pub const WUG_QUESTION: u32 = 2;
pub const WUG_STATEMENT: u32 = 3;
pub const WUG_UNEXPLAINED: u32 = 4;
pub const WUG_UNSURE: u32 = 5;

#[repr(C)]
pub struct SlotValue {
    pub command: u32,
    pub start: u32,
    pub length: u32,
    pub slot: [c_char; WUG_NAME_BYTES],
    pub value: [c_char; WUG_NAME_BYTES],
    pub likeliest: [c_char; WUG_NAME_BYTES],
}

#[repr(C)]
pub struct Commands {
    pub reason: u32,
    pub count: u32,
    pub slot_count: u32,
    pub labels: [[c_char; WUG_NAME_BYTES]; WUG_COMMANDS],
    pub slots: [SlotValue; WUG_SLOTS],
}

impl Commands {
    /// Counts a finding even if there is no room for it.
    fn add(&mut self, finding: Finding<'_>) -> Option<()> {
        match finding {
            Finding::Command(label) => {
                self.count += 1;
                *self.labels.get_mut(self.count as usize - 1)? = c_text(label);
            }
            Finding::Slot { slot, value, span } => {
                self.slot_count += 1;
                let place = self.slots.get_mut(self.slot_count as usize - 1)?;
                place.command = self.count.saturating_sub(1);
                place.start = span.start as u32;
                place.length = span.len() as u32;
                place.slot = c_text(slot);
                place.value = c_text(value.unwrap_or_default());
            }
            Finding::Likely(value) => {
                let place = self.slots.get_mut((self.slot_count as usize).checked_sub(1)?)?;
                if place.likeliest[0] == 0 {
                    place.likeliest = c_text(value);
                }
            }
            _ => {}
        }
        Some(())
    }
}

#[repr(C)]
pub struct Choice {
    pub label: [c_char; WUG_NAME_BYTES],
    pub count: u32,
    pub labels: [Scored; WUG_RANKED_LABELS],
}

impl Choice {
    fn of(choice: &wug_firmware::Choice) -> Self {
        let labels = core::array::from_fn(|rank| {
            let (label, score) = choice.labels().nth(rank).unwrap_or_default();
            Scored { name: c_text(label), score }
        });
        let count = choice.labels().count() as u32;
        Self { label: c_text(choice.label().unwrap_or_default()), count, labels }
    }
}

fn task(number: u32) -> Result<Task> {
    match number {
        WUG_PICK => Ok(Task::Pick),
        WUG_MATCH => Ok(Task::Match),
        WUG_THINGS => Ok(Task::Things),
        _ => Err(Refusal(WUG_BAD_ARGUMENT)),
    }
}

fn question(threshold: f32, spelling: bool) -> Question {
    Question { threshold: Some(threshold).filter(|&it| it != WUG_USUAL_THRESHOLD), spelling }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_pick(
    lexicon: Option<&mut Lexicon>,
    flags: u32,
    word: Text,
    sentences: *const Text,
    sentence_count: usize,
    threshold: f32,
    choice: Option<&mut Choice>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        require(flags & !WUG_NO_SPELLING == 0, WUG_BAD_ARGUMENT)?;
        let choice = given(choice)?;
        let texts = lesson(input(sentences, sentence_count)?)?;
        let question = &question(threshold, flags == 0);
        *choice = Choice::of(&device(lexicon)?.pick(word.get()?, &texts, question)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_match(
    lexicon: Option<&mut Lexicon>,
    request: Text,
    threshold: f32,
    choice: Option<&mut Choice>,
    unknown: *mut Token,
    unknown_count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let choice = given(choice)?;
        let request = request.get()?;
        let mut add = List::new(unknown, unknown_count)?.adder(0);
        let note = &mut |word: &str| {
            let start = word.as_ptr().addr().saturating_sub(request.as_ptr().addr()) as u32;
            add(Token { start, length: word.len() as u32, kind: WUG_TOKEN_UNKNOWN, row: 0 });
        };
        let question = &question(threshold, true);
        *choice = Choice::of(&device(lexicon)?.match_request(request, question, note)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_match_commands(
    lexicon: Option<&mut Lexicon>,
    request: Text,
    threshold: f32,
    commands: Option<&mut Commands>,
) -> Status {
    status(|| {
        let commands = given(commands)?;
        // SAFETY: it is all integers.
        *commands = unsafe { core::mem::zeroed() };
        let report = &mut |finding: Finding<'_>| _ = commands.add(finding);
        let question = &question(threshold, true);
        let choice = device(lexicon)?.match_commands(request.get()?, question, report);
        let fits = commands.slot_count as usize <= WUG_SLOTS;
        if choice.is_err() || !fits {
            commands.count = 0;
            commands.slot_count = 0;
        }
        commands.reason = match choice?.reason() {
            None | Some(NoLabel::Several) => WUG_UNDERSTOOD,
            Some(NoLabel::Negated) => WUG_NEGATED,
            Some(NoLabel::Question) => WUG_QUESTION,
            Some(NoLabel::Statement) => WUG_STATEMENT,
            Some(NoLabel::Unexplained) => WUG_UNEXPLAINED,
            Some(_) => WUG_UNSURE,
        };
        require(fits, WUG_TOO_LONG)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_label_add(
    lexicon: Option<&mut Lexicon>,
    for_task: u32,
    label: Text,
    example: Text,
) -> Status {
    status(|| {
        device(lexicon)?.add_example(task(for_task)?, label.get()?, example.get()?)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn wug_label_remove(
    lexicon: Option<&mut Lexicon>,
    for_task: u32,
    label: Text,
) -> Status {
    status(|| match label.optional()? {
        Some(label) => Ok(device(lexicon)?.remove_label(task(for_task)?, label)?),
        None => Ok(device(lexicon)?.remove_labels(task(for_task)?)?),
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_labels(
    lexicon: Option<&mut Lexicon>,
    for_task: u32,
    skip: usize,
    labels: *mut Scored,
    count: Option<&mut usize>,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let mut add = List::new(labels, count)?.adder(skip);
        let visit = &mut |label: &str| add(Scored { name: c_text(label), score: 0.0 });
        Ok(device(lexicon)?.labels(task(for_task)?, visit)?)
    })
}
