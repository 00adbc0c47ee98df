//! What a request asks for: its commands, and their slots.

use core::ffi::c_char;

use wug_firmware::{Finding, NoLabel};

use super::labels::question;
use super::named::{WUG_NAME_BYTES, c_text};
use super::{Lexicon, with_device};
use crate::memory::{output, text};
use crate::status::{Status, WUG_TOO_LONG, require};

/// The most commands in a `wug_commands`.
pub const WUG_COMMANDS: usize = 4;
/// The most slots of all of them.
pub const WUG_SLOTS: usize = 8;

const _: () = assert!(WUG_COMMANDS == wug_core::limits::COMMANDS);

/// There is something to do.
pub const WUG_UNDERSTOOD: u32 = 0;
/// The request forbids the action, or takes it back.
pub const WUG_NEGATED: u32 = 1;
/// It asks, and the label's examples do not.
pub const WUG_QUESTION: u32 = 2;
/// It reports, and the label's examples do not.
pub const WUG_STATEMENT: u32 = 3;
/// It has words that the label does not account for.
pub const WUG_UNEXPLAINED: u32 = 4;
/// No label is likely enough.
pub const WUG_UNSURE: u32 = 5;

/// A value that a request gives.
#[repr(C)]
pub struct SlotValue {
    /// Which of the commands it is of.
    pub command: u32,
    /// The first byte of the request that says it.
    pub start: u32,
    /// How many bytes do.
    pub length: u32,
    /// The slot's name.
    pub slot: [c_char; WUG_NAME_BYTES],
    /// A thing's value, or a number in digits. It is empty for words that must be asked about.
    pub value: [c_char; WUG_NAME_BYTES],
    /// If it is empty, the likeliest one.
    pub likeliest: [c_char; WUG_NAME_BYTES],
}

/// What a request asks for.
#[repr(C)]
pub struct Commands {
    /// `WUG_UNDERSTOOD`, or why there is nothing to do.
    pub reason: u32,
    /// How many of `labels` there are.
    pub count: u32,
    /// How many of `slots`. An unexplained request has those of its likeliest label.
    pub slot_count: u32,
    /// Each thing to be done, in order.
    pub labels: [[c_char; WUG_NAME_BYTES]; WUG_COMMANDS],
    /// Their values.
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

/// Finds each command of `request`, among the labels of `WUG_MATCH`, and its slots. It stores nothing.
///
/// `WUG_TOO_LONG`, and no command, if there are more slots than `WUG_SLOTS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_match_commands(
    lexicon: *mut Lexicon,
    request: *const c_char,
    threshold: f32,
    commands: *mut Commands,
) -> Status {
    // SAFETY: the caller's promise. `Commands` is all integers, so zeros make one.
    unsafe {
        with_device(lexicon, |device| {
            let place = &mut output(commands, 1)?[0];
            place.as_mut_ptr().write_bytes(0, 1);
            let commands = place.assume_init_mut();
            let report = &mut |finding: Finding<'_>| _ = commands.add(finding);
            let choice = device.match_commands(text(request)?, &question(threshold), report);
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
}
