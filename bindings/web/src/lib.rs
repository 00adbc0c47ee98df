//! The WebAssembly half of the npm package. `../lib` gives it its public shape.
//!
//! A request and its reply are each some JSON, followed by the bytes of any file that goes with it.
//! Both lie in one buffer that this module owns, so no pointer ever comes in.
#![allow(unsafe_code, reason = "the exports keep their names")]

mod session;

use std::cell::RefCell;

use serde_json::json;
use wug_runtime::{Error, Result};

use self::session::Session;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// Makes the buffer so many bytes long, and says where it is then.
#[unsafe(no_mangle)]
pub extern "C" fn wug_resize(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// How long the buffer is.
#[unsafe(no_mangle)]
pub extern "C" fn wug_length() -> usize {
    BUFFER.with_borrow(Vec::len)
}

/// Replaces the request, whose JSON is so long, by its reply, and returns the length of that JSON:
/// `{"value": ...}`, or `{"error": {"kind": ..., "message": ...}}`.
#[unsafe(no_mangle)]
pub extern "C" fn wug_call(json_length: usize) -> usize {
    let request = BUFFER.take();
    let (json, file) = request.split_at(json_length.min(request.len()));
    let mut file_out = Vec::new();
    let answer = SESSION.with_borrow_mut(|session| -> Result<String> {
        let request =
            serde_json::from_slice(json).map_err(|why| Error::BadOption(why.to_string()))?;
        // The first request opens the space.
        let session = match session {
            Some(session) => session,
            None => session.insert(Session::open(file)?),
        };
        session.answer(request, file, &mut file_out)
    });
    let reply = answer.map_or_else(refusal, |value| format!("{{\"value\":{value}}}"));
    BUFFER.set([reply.as_bytes(), &file_out].concat());
    reply.len()
}

fn refusal(error: Error) -> String {
    let kind = match error {
        Error::UnknownWord { .. } => "unknown-word",
        Error::NoSlot(_) => "no-slot",
        Error::NoContext(_) => "no-context",
        Error::OverLimit(_) => "over-limit",
        Error::BadOption(_) => "bad-argument",
        _ => "other",
    };
    json!({"error": {"kind": kind, "message": error.to_string()}}).to_string()
}
