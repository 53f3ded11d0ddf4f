//! The local executor: members side by side, one to a device, within the memory there is.

use std::{
    collections::HashMap,
    sync::{Condvar, Mutex, PoisonError},
    thread,
};

use super::{
    Plan,
    forecast::training_memory,
    work::{Job, Workshop},
};
use crate::{
    error::{Error, Result},
    interrupt,
    ops::Compute,
    progress::note,
};

/// Does every job, whichever fail.
pub(super) fn execute(plan: &Plan, jobs: &[Job], devices: &[Compute]) -> Result<()> {
    let (workshop, queue) = (Workshop::new(plan), Mutex::new(jobs.iter()));
    let rooms: HashMap<_, _> =
        devices.iter().map(|on| (on.device.to_string(), Room::new(on.free_memory()))).collect();
    let work = |job: Job, on: &Compute| {
        let needed = training_memory(plan, job.team, job.member)?
            .map_or(0, |(_, [fixed, batch])| fixed + batch);
        rooms[&on.device.to_string()]
            .with(needed, || interrupt::check().and_then(|()| workshop.work(job, on)))
    };
    let serve = |on: &Compute| {
        let mut errors = Vec::new();
        while let Some(&job) = { queue.lock().unwrap_or_else(PoisonError::into_inner).next() } {
            let Err(error) = work(job, on) else { continue };
            if jobs.len() > 1 && interrupt::check().is_ok() {
                note(format!("{}: failed, and the others go on: {error}", job.member.title));
            }
            errors.push(error);
        }
        errors
    };
    let errors = thread::scope(|scope| {
        let others: Vec<_> = devices[1..].iter().map(|on| scope.spawn(|| serve(on))).collect();
        let mut errors = serve(&devices[0]);
        for other in others {
            errors.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        errors
    });
    match &errors[..] {
        [] => Ok(()),
        [only] if jobs.len() == 1 => Err(only.clone()),
        _ => {
            let heading = format!(
                "{} of {} members failed, and the others' work is kept",
                errors.len(),
                jobs.len()
            );
            interrupt::check().and(Err(Error::of_several(heading, &errors)))
        }
    }
}

/// One device's memory, as those that work on it share it.
struct Room {
    bytes: u64,
    taken: Mutex<u64>,
    freed: Condvar,
}

/// Gives its bytes back when it is dropped.
struct Claim<'a>(&'a Room, u64);

impl Room {
    fn new(bytes: Option<u64>) -> Self {
        Self { bytes: bytes.unwrap_or(u64::MAX), taken: Mutex::new(0), freed: Condvar::new() }
    }

    /// Waits until `bytes` are free, or nothing else is at work.
    fn with<T>(&self, bytes: u64, work: impl FnOnce() -> T) -> T {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = |taken: &mut u64| *taken > 0 && taken.saturating_add(bytes) > self.bytes;
        *self.freed.wait_while(taken, is_full).unwrap_or_else(PoisonError::into_inner) += bytes;
        let _claim = Claim(self, bytes);
        work()
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{
        Barrier,
        atomic::{AtomicU64, Ordering::SeqCst},
    };

    use super::*;

    #[test]
    fn work_that_fits_goes_side_by_side_and_the_rest_waits() {
        let (room, in_use, both) = (Room::new(Some(10)), AtomicU64::new(0), Barrier::new(2));
        thread::scope(|scope| {
            scope.spawn(|| room.with(5, || both.wait()));
            room.with(5, || both.wait());
        });
        let work = |bytes| {
            let now = in_use.fetch_add(bytes, SeqCst) + bytes;
            thread::yield_now();
            in_use.fetch_sub(bytes, SeqCst);
            assert!(now <= 10 || now == bytes, "{now}");
        };
        thread::scope(|scope| {
            for bytes in [4, 4, 7, 12] {
                let (room, work) = (&room, &work);
                scope.spawn(move || (0..200).for_each(|_| room.with(bytes, || work(bytes))));
            }
        });
    }
}
