//! The memory under a space, and the view that borrows it.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::sync::Arc;

/// A view, with whatever keeps its bytes alive.
#[derive(Clone)]
pub(super) struct Held {
    view: wug_core::Space<'static>,
    _memory: Arc<dyn Send + Sync + std::panic::RefUnwindSafe>,
}

impl Held {
    pub fn new<T: bytemuck::Pod>(
        memory: impl Deref<Target = [T]> + Send + Sync + std::panic::RefUnwindSafe + 'static,
    ) -> Result<Self, wug_core::Error> {
        let memory = Arc::new(memory);
        let held: &[u8] = bytemuck::cast_slice(&memory);
        // SAFETY: nothing else can reach the bytes, so they never move or change. They live as long
        // as the view, and `view` lends the view for no longer than that.
        let bytes = unsafe { std::slice::from_raw_parts(held.as_ptr(), held.len()) };
        Ok(Self { view: wug_core::Space::open(bytes)?, _memory: memory })
    }

    pub fn view(&self) -> &wug_core::Space<'_> {
        &self.view
    }
}
