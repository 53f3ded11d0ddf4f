//! Runs a call on a thread pool, while the calling thread releases the GIL and watches for signals.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use virgule::{Error, Result};
use virgule_core::{
    message::Message,
    monitor::{Listener, Monitor},
};

use crate::errors::{exception, warn};

/// How often a waiting call lets Python run its signal handlers.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// How long an interrupted call waits for its work to stop and to remove its temporary files.
const STOP_TIMEOUT: Duration = Duration::from_millis(500);

/// The thread pools, by the process that started them and by their size. A forked child inherits
/// the pools but not their threads, so it starts its own. For that reason, nothing here uses
/// rayon's global pool. The lock is only taken with the GIL held, so no fork can find it locked.
static POOLS: Mutex<BTreeMap<(u32, usize), &ThreadPool>> = Mutex::new(BTreeMap::new());

/// Where and how the calls of one object run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Worker {
    /// The size of the thread pool, or 0 for one thread a core.
    pub threads: usize,
    pub shows_progress: bool,
}

/// The notes of one call, which become warnings when it returns.
#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Listener for Notes {
    fn note(&self, message: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(message.into());
    }

    fn advance(&self, _: f64, _: Duration) {}
}

impl Worker {
    /// A monitor that writes to standard error, unless progress is turned off.
    pub(crate) fn monitor(self) -> Monitor {
        if self.shows_progress {
            Monitor::on_stderr(Message::to_string)
        } else {
            Monitor::default()
        }
    }

    /// Runs `work`, and issues its monitor's notes as warnings. If a signal's handler raises an
    /// exception, as Ctrl-C's does, this sets `stop` and passes the exception on.
    pub(crate) fn run<T: Send + 'static>(
        self,
        py: Python,
        stop: Arc<AtomicBool>,
        work: impl FnOnce(&Monitor) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let notes = Arc::new(Notes::default());
        let monitor = self.monitor().with_bars_only().with_listener(notes.clone());
        let monitor = monitor.with_cancellation(stop.clone());
        let (sender, mut receiver) = mpsc::channel();
        self.pool().map_err(exception)?.spawn(move || {
            // An interrupted call may have stopped listening.
            let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&monitor))));
        });
        let mut wait = |timeout| {
            let receiver = &mut receiver;
            py.detach(move || receiver.recv_timeout(timeout))
        };
        let result = loop {
            match wait(SIGNAL_INTERVAL) {
                Ok(Ok(result)) => break result,
                Err(RecvTimeoutError::Timeout) => {}
                _ => break Err(Error::other("Virgule has a bug; standard error says where")),
            }
            if let Err(interruption) = py.check_signals() {
                stop.store(true, Ordering::Relaxed);
                let _ = wait(STOP_TIMEOUT);
                return Err(interruption);
            }
        };
        let done = result.map_err(exception)?;
        warn(py, &notes.0.lock().unwrap_or_else(PoisonError::into_inner))?;
        Ok(done)
    }

    fn pool(self) -> Result<&'static ThreadPool> {
        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (process::id(), self.threads);
        if let Some(pool) = pools.get(&key) {
            return Ok(pool);
        }
        // The system may give an ancestor's id to a later process, so its pools are forgotten.
        pools.retain(|&(owner, _), _| owner == key.0);
        let builder = ThreadPoolBuilder::new().thread_name(|index| format!("virgule-{index}"));
        let pool = builder.num_threads(self.threads).build().map_err(Error::other)?;
        Ok(pools.entry(key).or_insert(Box::leak(Box::new(pool))))
    }
}
