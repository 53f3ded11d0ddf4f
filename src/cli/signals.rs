//! Ctrl-C and SIGTERM end the process at once, unless a training has yet to save its state or
//! a finished file is being put in its place.

use std::{
    any::Any,
    sync::{
        Arc, LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag, low_level,
};
use virgule_core::{
    error::{Error, Result},
    monitor::Cancellation,
};

/// The signal that was received, or 0 if there was none.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static TIME_IS_UP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static DEFERRALS: Mutex<usize> = Mutex::new(0);

static ENDS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let at_once = Arc::new(AtomicBool::new(true));
    for signal in [SIGINT, SIGTERM] {
        // A failure is ignored: without handlers, training loses only the work since its last save.
        let _ = flag::register_conditional_default(signal, at_once.clone())
            .and_then(|_| flag::register_usize(signal, CAUGHT.clone(), signal as usize));
    }
    at_once
});

/// While any `Deferral` exists, a signal is only recorded. When the last one is dropped, the
/// recorded signal ends the process.
struct Deferral(());

impl Deferral {
    fn new() -> Self {
        let mut count = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        ENDS_AT_ONCE.store(false, SeqCst);
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut count = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *count -= 1;
        if *count == 0 {
            ENDS_AT_ONCE.store(true, SeqCst);
            if let signal @ 1.. = CAUGHT.load(SeqCst) {
                // This call returns only for a signal that it does not know.
                let _ = low_level::emulate_default_handler(signal as i32);
            }
        }
    }
}

/// Treats SIGUSR1 as a scheduler's warning that the job is close to its time limit.
pub(super) fn watch_time_limit() -> Result<()> {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGUSR1, TIME_IS_UP.clone()).map_err(Error::other)?;
    Ok(())
}

/// Uses the process's signals to cancel the one library call that the program makes.
pub(super) struct Signals;

impl Cancellation for Signals {
    fn is_requested(&self) -> bool {
        CAUGHT.load(SeqCst) > 0 || self.is_time_limit()
    }

    fn is_time_limit(&self) -> bool {
        TIME_IS_UP.load(SeqCst)
    }

    fn defer_exit(&self) -> Box<dyn Any> {
        Box::new(Deferral::new())
    }
}
