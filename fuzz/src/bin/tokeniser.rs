//! A term, a line break and raw text.
#![no_main]

use wug::{Learner, Method, Options};
use wug_core::{NoLexicon, Tokens};
use wug_fuzz::SPACE;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (term, text) = input.split_once('\n').unwrap_or(("zorp", input));
    let mut end = 0;
    for token in Tokens::new(SPACE.view(), &NoLexicon, term, text) {
        assert!(token.span().start >= end && !text[token.span()].is_empty());
        end = token.span().end;
    }
    assert!(wug_core::text::words(text).count() <= text.len());
    let _ = Learner::new(&SPACE, Options::new(Method::Wug)).unwrap().learn(term, &[text]);
});
