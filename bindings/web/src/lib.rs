//! The WebAssembly half of the npm package. `../lib` gives it its public shape.
//!
//! A request and its reply are each some JSON, followed by the bytes of any file that goes with it.
//! Both lie in one buffer that this module owns, so no pointer ever comes in.
#![allow(unsafe_code, reason = "the exports keep their names")]

mod request;
mod session;

use std::cell::RefCell;

use wug_runtime::{Error, Result};

use self::request::{Reply, Request};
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

/// Replaces the request, whose JSON is so long, by its reply, and returns the length of that JSON.
#[unsafe(no_mangle)]
pub extern "C" fn wug_call(json_length: usize) -> usize {
    let request = BUFFER.take();
    let (json, file) = request.split_at(json_length.min(request.len()));
    let reply = SESSION.with_borrow_mut(|session| serve(session, json, file));
    let reply = reply.unwrap_or_else(Reply::refusal);
    BUFFER.set([reply.json.as_bytes(), &reply.file].concat());
    reply.json.len()
}

fn serve(session: &mut Option<Session>, json: &[u8], file: &[u8]) -> Result<Reply> {
    let request = serde_json::from_slice(json);
    let request = request.map_err(|cause| Error::BadOption(cause.to_string()))?;
    match session {
        Some(session) => session.answer(request, file),
        // The first request opens the space.
        None => session.insert(Session::open(file)?).answer(Request::Open, file),
    }
}
