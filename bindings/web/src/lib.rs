//! The WebAssembly half of the npm package. `web/lib` gives it its public shape.
//!
//! A request and its reply are each some JSON, followed by the bytes of any file that goes with it.
//! Both lie in one buffer that this module owns, so no pointer ever comes in.
#![allow(unsafe_code, reason = "the exports keep their names")]

mod labels;
mod request;
mod session;

use std::cell::RefCell;

use self::session::Session;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// Makes the buffer so many bytes long, for a request to be written into.
#[unsafe(no_mangle)]
pub extern "C" fn wug_resize(length: usize) {
    BUFFER.with_borrow_mut(|buffer| buffer.resize(length, 0));
}

/// Where the buffer is now.
#[unsafe(no_mangle)]
pub extern "C" fn wug_start() -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| buffer.as_mut_ptr())
}

/// How long it is now.
#[unsafe(no_mangle)]
pub extern "C" fn wug_length() -> usize {
    BUFFER.with_borrow(Vec::len)
}

/// Replaces the request, whose JSON is so long, by its reply, and returns the length of that JSON.
#[unsafe(no_mangle)]
pub extern "C" fn wug_call(json_length: usize) -> usize {
    let request = BUFFER.take();
    let (json, file) = request.split_at(json_length.min(request.len()));
    let reply = SESSION.with_borrow_mut(|session| request::serve(session, json, file));
    BUFFER.set([reply.json.as_bytes(), &reply.file].concat());
    reply.json.len()
}
