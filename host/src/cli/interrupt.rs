//! What Ctrl-C and `kill` do: they end the command, and leave no temporary file.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::emulate_default_handler;
use wug_build::Stop;
use wug_runtime::files::temporary::{PENDING_SIGNAL, remove_all_and};

use super::output::warn;
use crate::{Error, Result};

/// The status that shells give to Ctrl-C.
const INTERRUPTED: i32 = 130;

const POLL: Duration = Duration::from_millis(20);

/// From now on a signal ends the process, as it would have, once the temporary files are gone.
pub(super) fn exit_on_signal() -> Result<()> {
    watch(|signal| {
        remove_all_and(|| {
            // By the signal itself if possible, or else a shell would go on with its script.
            let _ = emulate_default_handler(signal);
            std::process::exit(INTERRUPTED)
        });
    })
}

/// From now on a signal asks training to stop. A second one, or one too early, ends the process.
pub(super) fn stop_on_signal() -> Result<Arc<Stop>> {
    let stop = Arc::new(Stop::default());
    let watched = stop.clone();
    watch(move |_| {
        if !watched.ask() {
            remove_all_and(|| exit_interrupted("with nothing kept and no file changed"));
        }
    })?;
    Ok(stop)
}

pub(super) fn exit_interrupted(how: &str) -> ! {
    warn(&format!("interrupted {how}"));
    std::process::exit(INTERRUPTED)
}

/// Calls `react` with each signal, on a thread of its own: a handler may do too little.
fn watch(react: impl Fn(i32) + Send + 'static) -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, PENDING_SIGNAL.clone(), signal as usize)
            .map_err(Error::request)?;
    }
    let poll = move || {
        loop {
            std::thread::sleep(POLL);
            let signal = PENDING_SIGNAL.load(SeqCst);
            if signal != 0 {
                react(signal as i32);
                PENDING_SIGNAL.store(0, SeqCst);
            }
        }
    };
    std::thread::Builder::new().spawn(poll).map(drop).map_err(Error::request)
}
