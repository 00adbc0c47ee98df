//! An application's labels, for words and for requests.

use core::ffi::c_char;

use wug_firmware::{Question, Task};

use super::named::{List, Scored, Texts, WUG_NAME_BYTES, c_text};
use super::{Lexicon, with_device};
use crate::memory::{store, text};
use crate::options::WUG_NO_SPELLING;
use crate::status::{Refusal, Result, Status, WUG_BAD_ARGUMENT, require};
use crate::tokens::Token;

/// The labels of words. An example is a word, or a sentence with `___`.
pub const WUG_PICK: u32 = 0;
/// The labels of requests. An example is a request.
pub const WUG_MATCH: u32 = 1;
/// The values of requests' slots. A label is `slot:value`, and an example is a wording of it.
pub const WUG_THINGS: u32 = 2;

/// Stands for the usual threshold of a task.
pub const WUG_USUAL_THRESHOLD: f32 = -1.0;

/// The most labels in a `wug_choice`.
pub const WUG_RANKED_LABELS: usize = 5;

const _: () = assert!(WUG_RANKED_LABELS == wug_firmware::limits::RANKED_LABELS);

/// The likeliest labels of a word or a request.
#[repr(C)]
pub struct Choice {
    /// The likeliest if it is likely enough to act on, or else an empty string.
    pub label: [c_char; WUG_NAME_BYTES],
    /// How many of `labels` there are: at least one.
    pub count: u32,
    /// Each with its probability, likeliest first.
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

fn task(task: u32) -> Result<Task> {
    match task {
        WUG_PICK => Ok(Task::Pick),
        WUG_MATCH => Ok(Task::Match),
        WUG_THINGS => Ok(Task::Things),
        _ => Err(Refusal(WUG_BAD_ARGUMENT)),
    }
}

pub(super) fn question(threshold: f32) -> Question {
    let mut question = Question::default();
    question.threshold = Some(threshold).filter(|&given| given != WUG_USUAL_THRESHOLD);
    question
}

/// Gives `word` one of the labels of `WUG_PICK`, from all that is known of it and from `sentences`,
/// which may be null if there are none. It stores nothing. `flags` may hold `WUG_NO_SPELLING`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_pick(
    lexicon: *mut Lexicon,
    flags: u32,
    word: *const c_char,
    sentences: *const *const c_char,
    sentence_count: usize,
    threshold: f32,
    choice: *mut Choice,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            require(flags & !WUG_NO_SPELLING == 0 && !choice.is_null(), WUG_BAD_ARGUMENT)?;
            let mut question = question(threshold);
            question.spelling = flags == 0;
            let texts = Texts::new(sentences, sentence_count)?;
            store(choice, Choice::of(&device.pick(text(word)?, texts.all(), &question)?));
            Ok(())
        })
    }
}

/// Gives `request` one of the labels of `WUG_MATCH`. It stores nothing.
///
/// `unknown` gets the places of the words that neither the space nor the lexicon knows.
/// `*unknown_count` is its room, and becomes the number given. Both may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_match(
    lexicon: *mut Lexicon,
    request: *const c_char,
    threshold: f32,
    choice: *mut Choice,
    unknown: *mut Token,
    unknown_count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            require(!choice.is_null(), WUG_BAD_ARGUMENT)?;
            let request = text(request)?;
            let mut list = List::new(unknown, unknown_count)?;
            let note = &mut |word: &str| list.push(Token::unknown_in(request, word));
            store(choice, Choice::of(&device.match_request(request, &question(threshold), note)?));
            Ok(())
        })
    }
}

/// Gives `label` one more example, unless it has that one. The first makes the label. `for_task` is
/// `WUG_PICK`, `WUG_MATCH` or `WUG_THINGS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_label_add(
    lexicon: *mut Lexicon,
    for_task: u32,
    label: *const c_char,
    example: *const c_char,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            device.add_example(task(for_task)?, text(label)?, text(example)?)?;
            Ok(())
        })
    }
}

/// Removes the examples that were added to `label` or, if that is null, to any label of the task.
/// Those that are compiled into the space stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_label_remove(
    lexicon: *mut Lexicon,
    for_task: u32,
    label: *const c_char,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            Ok(match label.is_null() {
                true => device.remove_labels(task(for_task)?),
                false => device.remove_label(task(for_task)?, text(label)?),
            }?)
        })
    }
}

/// Lists the task's labels, less the first `skip`, each with a score of 0. `*count` is the room in
/// `labels`, and becomes the number listed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wug_labels(
    lexicon: *mut Lexicon,
    for_task: u32,
    mut skip: usize,
    labels: *mut Scored,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(lexicon, |device| {
            let mut list = List::new(labels, count)?;
            Ok(device.labels(task(for_task)?, &mut |label| match skip.checked_sub(1) {
                Some(fewer) => skip = fewer,
                None => list.push(Scored { name: c_text(label), score: 0.0 }),
            })?)
        })
    }
}
