//! Progress on standard error: a bar on a terminal, an occasional line in a log.
//! The library is silent until [`show_progress`] is called.

use std::{
    cell::RefCell,
    fmt::Display,
    io::Write,
    sync::{
        LazyLock, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use indicatif::{HumanBytes, HumanCount, HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

static SHOWN: AtomicBool = AtomicBool::new(false);

/// Keeps the bars of members that train side by side on lines of their own.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

thread_local! {
    static LISTENER: RefCell<Option<Box<dyn Listener>>> = const { RefCell::new(None) };
}

/// Also hears what one thread tells the user.
pub(crate) trait Listener {
    fn note(&mut self, message: &str);
    fn advance(&mut self, share_done: f64, left: Duration);
}

/// Does `work` with `listener` on this thread.
pub(crate) fn heard_by<T>(listener: impl Listener + 'static, work: impl FnOnce() -> T) -> T {
    LISTENER.set(Some(Box::new(listener)));
    let done = work();
    LISTENER.set(None);
    done
}

/// How often a log gets a line about long work.
const LOG_INTERVAL: Duration = Duration::from_secs(15);

/// Turns progress bars, notes and warnings on standard error on or off. They start off.
pub fn show_progress(shown: bool) {
    SHOWN.store(shown, Ordering::Relaxed);
}

/// Tells the user something that is not a result.
pub(crate) fn note(message: impl Display) {
    tell_listener(|listener| listener.note(&message.to_string()));
    if SHOWN.load(Ordering::Relaxed) {
        // A closed standard error must not stop the work.
        let _ = BARS.suspend(|| writeln!(std::io::stderr(), "{message}"));
    }
}

fn tell_listener(tell: impl FnOnce(&mut dyn Listener)) {
    LISTENER.with_borrow_mut(|listener| {
        if let Some(listener) = listener {
            tell(&mut **listener);
        }
    });
}

/// What a [`Progress`] counts.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Words,
    Bytes,
}

/// Work of a known size, shown with its rate and the time left.
pub(crate) struct Progress {
    bar: ProgressBar,
    unit: Unit,
    /// How much was done before this process took the work up.
    head_start: u64,
    last_logged: Mutex<Instant>,
}

impl Progress {
    pub(crate) fn new(label: impl Display, unit: Unit, done: u64, total: u64) -> Self {
        let shown = SHOWN.load(Ordering::Relaxed);
        let bar = if shown { BARS.add(ProgressBar::new(total)) } else { ProgressBar::hidden() };
        bar.set_length(total);
        bar.set_position(done);
        let style = ProgressStyle::with_template("{prefix} {bar:20} {percent:>3}% {wide_msg}");
        bar.set_style(style.expect("the template is valid"));
        bar.set_prefix(label.to_string());
        Self { bar, unit, head_start: done, last_logged: Mutex::new(Instant::now()) }
    }

    /// Counts `amount` more as done. `detail`, such as the loss, is shown beside the rate.
    pub(crate) fn advance(&self, amount: u64, detail: &str) {
        self.bar.inc(amount);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0).max(1));
        let rate = (done - self.head_start) as f64 / self.bar.elapsed().as_secs_f64().max(1e-3);
        let left = Duration::from_secs((total.saturating_sub(done) as f64 / rate.max(1.)) as u64);
        let rate = match self.unit {
            Unit::Words => format!("{} words/s", HumanCount(rate as u64)),
            Unit::Bytes => format!("{}/s", HumanBytes(rate as u64)),
        };
        let comma = if detail.is_empty() { "" } else { ", " };
        let status = format!("{rate}, {detail}{comma}{} left", HumanDuration(left));
        tell_listener(|listener| listener.advance(done as f64 / total as f64, left));
        if let Ok(mut last) = self.last_logged.try_lock()
            && last.elapsed() >= LOG_INTERVAL
        {
            *last = Instant::now();
            let line = format!("{}: {}%, {status}", self.bar.prefix(), 100 * done / total);
            if self.bar.is_hidden() { note(line) } else { tell_listener(|own| own.note(&line)) }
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
