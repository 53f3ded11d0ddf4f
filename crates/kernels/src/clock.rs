//! The clocks that benchmarks are timed by.

use std::time::Instant;

/// What a second means to a benchmark.
#[derive(Clone, Copy)]
pub enum Clock {
    Wall,
    /// The time for which the process's threads have run, added up. Other work on the machine
    /// hardly changes it.
    Cpu,
}

/// A running timing.
pub enum Stopwatch {
    Wall(Instant),
    Cpu(f64),
}

impl Clock {
    /// The CPU clock, if the system reports it.
    pub fn cpu() -> Option<Self> {
        cpu_seconds().map(|_| Self::Cpu)
    }

    pub fn start(self) -> Stopwatch {
        match self {
            Self::Wall => Stopwatch::Wall(Instant::now()),
            Self::Cpu => Stopwatch::Cpu(cpu_seconds().unwrap_or(f64::NAN)),
        }
    }
}

impl Stopwatch {
    pub fn seconds(&self) -> f64 {
        match self {
            Self::Wall(start) => start.elapsed().as_secs_f64(),
            Self::Cpu(start) => cpu_seconds().unwrap_or(f64::NAN) - start,
        }
    }
}

#[cfg(unix)]
fn cpu_seconds() -> Option<f64> {
    // SAFETY: a `timespec` is only integers, and the call writes nothing but that one.
    let (time, status) = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        let status = libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time);
        (time, status)
    };
    (status == 0).then_some(time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
}

#[cfg(not(unix))]
fn cpu_seconds() -> Option<f64> {
    None
}
