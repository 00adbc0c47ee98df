//! Text put together without `core::fmt`, whose padding and numbers take 3 KiB of flash.

/// A part of a message.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Text(&'a str),
    Number(u32),
}

/// Passes `template` to `write` a character at a time, with the next of `parts` for each `%`.
#[inline(never)]
pub(crate) fn fill(template: &str, parts: &[Part<'_>], write: &mut dyn FnMut(char)) {
    let mut parts = parts.iter();
    for c in template.chars() {
        match (c == '%').then(|| parts.next()).flatten() {
            None => write(c),
            // An imported space's words may hold anything.
            Some(Part::Text(text)) => {
                text.chars().for_each(|c| write(if c.is_control() { '?' } else { c }));
            }
            Some(&Part::Number(number)) => digits(number, write),
        }
    }
}

fn digits(number: u32, write: &mut dyn FnMut(char)) {
    if number >= 10 {
        digits(number / 10, write);
    }
    write(char::from(b'0' + (number % 10) as u8));
}
