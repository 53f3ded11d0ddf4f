//! Whether the library's calls report on standard error.

use std::sync::atomic::{AtomicBool, Ordering};

use virgule_core::{message::Message, monitor::Monitor};

static SHOWN: AtomicBool = AtomicBool::new(false);

/// Turns download bars and notes on standard error on or off, for the calls that start from now
/// on. They are off at first.
pub fn show_progress(shown: bool) {
    SHOWN.store(shown, Ordering::Relaxed);
}

/// Returns the monitor for a new call, according to the current setting.
pub(crate) fn default_monitor() -> Monitor {
    if SHOWN.load(Ordering::Relaxed) {
        Monitor::on_stderr(Message::to_string)
    } else {
        Monitor::default()
    }
}
