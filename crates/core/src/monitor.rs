//! Where one call reports its notes and progress, and how it learns that it should stop.
//!
//! Each call is handed its own [`Monitor`], so two calls in one process can report to different
//! places, and one can be cancelled while the other goes on.

use std::{
    any::Any,
    fmt::Display,
    io::Write,
    sync::{
        Arc, LazyLock, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use indicatif::{HumanBytes, HumanCount, HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

use crate::{
    error::{Error, Reason, Result},
    message::Message,
};

/// The process has one standard error, on which each bar needs a line of its own.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// How often a log gets a line about long work.
const LOG_INTERVAL: Duration = Duration::from_secs(15);

/// One call's destination for notes and progress, and its source of cancellation. The default
/// monitor is silent and never cancels.
#[derive(Clone, Default)]
pub struct Monitor {
    /// How to write a message on standard error. With `None`, nothing is written there.
    stderr: Option<fn(&Message) -> String>,
    /// Whether standard error gets no notes, and progress is never logged as a note.
    bars_only: bool,
    listener: Option<Arc<dyn Listener>>,
    cancellation: Option<Arc<dyn Cancellation>>,
}

/// Receives a call's notes and progress, whether or not they are shown on standard error.
pub trait Listener: Send + Sync {
    fn note(&self, message: &str);
    fn advance(&self, share_done: f64, left: Duration);
}

/// Tells a call that it should stop.
pub trait Cancellation: Send + Sync {
    fn is_requested(&self) -> bool;

    /// Whether a cluster's scheduler has warned that the job's time is nearly over.
    fn is_time_limit(&self) -> bool {
        false
    }

    /// Keeps a cancellation request from ending the process while the returned guard lives, so that
    /// training can save its state first.
    fn defer_exit(&self) -> Box<dyn Any> {
        Box::new(())
    }
}

impl Cancellation for AtomicBool {
    fn is_requested(&self) -> bool {
        self.load(Ordering::Relaxed)
    }
}

impl Monitor {
    /// Shows notes and progress on standard error: a bar on a terminal, and an occasional line in a
    /// log. `render` turns a message into text.
    pub fn on_stderr(render: fn(&Message) -> String) -> Self {
        Self { stderr: Some(render), ..Self::default() }
    }

    /// Leaves the notes to the listener, and shows progress as a bar or not at all.
    pub fn with_bars_only(&self) -> Self {
        Self { bars_only: true, ..self.clone() }
    }

    pub fn with_listener(&self, listener: Arc<dyn Listener>) -> Self {
        Self { listener: Some(listener), ..self.clone() }
    }

    pub fn with_cancellation(&self, cancellation: Arc<dyn Cancellation>) -> Self {
        Self { cancellation: Some(cancellation), ..self.clone() }
    }

    /// Tells the user something that is not a result.
    pub fn note(&self, message: impl Into<Message>) {
        let message = message.into();
        if let Some(listener) = &self.listener {
            listener.note(&message.to_string());
        }
        if let Some(render) = self.stderr
            && !self.bars_only
        {
            // A closed standard error must not stop the work.
            let _ = BARS.suspend(|| writeln!(std::io::stderr(), "{}", render(&message)));
        }
    }

    /// Starts to report on work of a known size, of which some may be `done` already.
    pub fn progress(&self, label: impl Display, unit: Unit, done: u64, total: u64) -> Progress {
        let is_shown = self.stderr.is_some();
        let bar = if is_shown { BARS.add(ProgressBar::new(total)) } else { ProgressBar::hidden() };
        bar.set_length(total);
        bar.set_position(done);
        let style = ProgressStyle::with_template("{prefix} {bar:20} {percent:>3}% {wide_msg}");
        bar.set_style(style.expect("the template is valid"));
        bar.set_prefix(label.to_string());
        let last_logged = Mutex::new(Instant::now());
        Progress { monitor: self.clone(), bar, unit, done_before: done, last_logged }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.as_ref().is_some_and(|cancellation| cancellation.is_requested())
    }

    /// Returns an error once the work should stop.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::other("stopped on request").because(Reason::Cancelled));
        }
        Ok(())
    }

    pub fn is_at_time_limit(&self) -> bool {
        self.cancellation.as_ref().is_some_and(|cancellation| cancellation.is_time_limit())
    }

    pub fn defer_exit(&self) -> Option<Box<dyn Any>> {
        self.cancellation.as_ref().map(|cancellation| cancellation.defer_exit())
    }
}

/// What a [`Progress`] counts.
#[derive(Clone, Copy)]
pub enum Unit {
    Words,
    Bytes,
}

/// Work of a known size, shown with its rate and the time left.
pub struct Progress {
    monitor: Monitor,
    bar: ProgressBar,
    unit: Unit,
    /// How much an earlier process did, which does not count towards the rate.
    done_before: u64,
    last_logged: Mutex<Instant>,
}

impl Progress {
    /// Counts `amount` more as done. `detail`, such as the loss, is shown beside the rate.
    pub fn advance(&self, amount: u64, detail: &str) {
        self.bar.inc(amount);
        let done = self.bar.position();
        let total = self.bar.length().unwrap_or(0).max(1);
        let rate = (done - self.done_before) as f64 / self.bar.elapsed().as_secs_f64().max(1e-3);
        let left = Duration::from_secs((total.saturating_sub(done) as f64 / rate.max(1.)) as u64);
        let rate = match self.unit {
            Unit::Words => format!("{} words/s", HumanCount(rate as u64)),
            Unit::Bytes => format!("{}/s", HumanBytes(rate as u64)),
        };
        let comma = if detail.is_empty() { "" } else { ", " };
        let status = format!("{rate}, {detail}{comma}{} left", HumanDuration(left));
        if let Some(listener) = &self.monitor.listener {
            listener.advance(done as f64 / total as f64, left);
        }
        if !self.monitor.bars_only
            && let Ok(mut last) = self.last_logged.try_lock()
            && last.elapsed() >= LOG_INTERVAL
        {
            *last = Instant::now();
            let line = format!("{}: {}%, {status}", self.bar.prefix(), 100 * done / total);
            if self.bar.is_hidden() {
                self.monitor.note(line);
            } else if let Some(listener) = &self.monitor.listener {
                listener.note(&line);
            }
        }
        self.bar.set_message(status);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        BARS.remove(&self.bar);
    }
}
