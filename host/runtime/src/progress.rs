//! Progress bars for long work.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(not(target_family = "wasm"))]
pub use indicatif::ProgressBar;
#[cfg(not(target_family = "wasm"))]
use indicatif::{ProgressFinish, ProgressStyle};

static SHOWN: AtomicBool = AtomicBool::new(false);

/// Turns progress bars on or off for this process. They start off, and show only on a terminal.
pub fn show_progress(shown: bool) {
    SHOWN.store(shown, Ordering::Relaxed);
}

/// A bar on standard error that clears itself when it is dropped.
#[cfg(not(target_family = "wasm"))]
pub fn bar(label: &'static str, total: u64) -> ProgressBar {
    if !SHOWN.load(Ordering::Relaxed) {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template("{prefix:12} {wide_bar} {percent:>3}% {eta:>4} left {msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total)
        .with_style(style)
        .with_prefix(label)
        .with_finish(ProgressFinish::AndClear)
}

/// WebAssembly has no terminal, so its bar shows nothing.
#[cfg(target_family = "wasm")]
pub fn bar(_: &'static str, _: u64) -> ProgressBar {
    ProgressBar
}

/// Stands in for a terminal's bar.
#[cfg(target_family = "wasm")]
pub struct ProgressBar;

#[cfg(target_family = "wasm")]
#[allow(missing_docs, reason = "they are indicatif's methods")]
impl ProgressBar {
    pub fn inc(&self, _: u64) {}

    pub fn set_length(&self, _: u64) {}

    pub fn wrap_read<R>(&self, reader: R) -> R {
        reader
    }
}

/// Says why nothing is happening, in a process that shows progress, on a terminal or not.
pub(crate) fn tell(notice: &str) {
    if SHOWN.load(Ordering::Relaxed) {
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), "{}", crate::text::printable(notice));
    }
}
