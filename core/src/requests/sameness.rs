//! Finds the example that a request is, letter for letter.

use super::markup::{Unmarked, unmarked};
use crate::LabelStore;
use crate::text::case;

/// The label that has `request` as an example, unless two have.
#[inline(never)]
pub(super) fn label_of_equal_example(store: &dyn LabelStore, request: &str) -> Option<u16> {
    let mut found = None;
    let mut is_shared = false;
    let first = signs(request).next();
    let buffer = &mut Unmarked::new();
    store.examples(true, &mut |example| {
        // The first letter turns most away.
        let sign = signs(example.text).next();
        if (sign == first || sign == Some('['))
            && unmarked(example.text, buffer).is_ok_and(|text| is_same_request(text, request))
        {
            is_shared |= found.replace(example.label).is_some_and(|last| last != example.label);
        }
    });
    found.filter(|_| !is_shared)
}

/// Whether two texts differ only in case, spaces and punctuation. A question mark that `example`
/// lacks may make a question of `request`, and so counts.
fn is_same_request(example: &str, request: &str) -> bool {
    let [one, other] = &mut [example.chars(), request.chars()];
    loop {
        match (next_sign(one), next_sign(other)) {
            (None, None) => return example.ends_with('?') || !request.ends_with('?'),
            (first, second) if first != second => return false,
            _ => {}
        }
    }
}

/// The letters and symbols of a request, which are all that tell it from another.
pub fn signs(text: &str) -> impl Iterator<Item = char> {
    let mut rest = text.chars();
    core::iter::from_fn(move || next_sign(&mut rest))
}

/// The next letter or symbol, in lower case. An emoji is the same in any colour.
#[inline(never)]
fn next_sign(text: &mut core::str::Chars<'_>) -> Option<char> {
    let is_blank = |sign| {
        matches!(sign, '\0'..='"' | '\'' | ','..='.' | ':' | ';' | '?')
            || matches!(sign, '\u{A0}' | '\u{2010}'..='\u{2026}' | '\u{FE0F}' | '🏻'..='🏿')
    };
    text.find(|&sign| !is_blank(sign)).map(case::lower)
}
