//! The local executor runs members in parallel, one per device, within the available memory.

use std::{collections::HashMap, thread};

use parking_lot::{Condvar, Mutex};
use virgule_core::{
    error::{Error, Result},
    message::Message,
};
use virgule_model::ops::Compute;

use super::{
    Plan,
    estimate::training_memory,
    work::{MemberJob, RunContext},
};
use crate::memory::free_memory;

/// Runs every job, even if some fail.
pub(super) fn execute(plan: &Plan, jobs: &[MemberJob], devices: &[Compute]) -> Result<()> {
    let context = RunContext::new(plan);
    let queue = Mutex::new(jobs.iter());
    let budgets: HashMap<_, _> = devices
        .iter()
        .map(|compute| (compute.device.to_string(), MemoryBudget::new(free_memory(compute))))
        .collect();
    let work = |job: MemberJob, compute: &Compute| {
        let needed = training_memory(plan, job.ensemble, job.member)?
            .map_or(0, |(_, memory)| memory.total());
        budgets[&compute.device.to_string()].with(needed, || {
            plan.monitor.check_cancelled().and_then(|()| context.work(job, compute))
        })
    };
    let serve = |compute: &Compute| {
        let mut errors = Vec::new();
        while let Some(&job) = { queue.lock().next() } {
            let Err(error) = work(job, compute) else { continue };
            if jobs.len() > 1 && !plan.monitor.is_cancelled() {
                let heading = format!("{}: failed, and the others go on: ", job.member.title);
                plan.monitor.note(Message::from(heading).then(error.message()));
            }
            errors.push(error);
        }
        errors
    };
    let errors = thread::scope(|scope| {
        let others: Vec<_> =
            devices[1..].iter().map(|compute| scope.spawn(|| serve(compute))).collect();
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
            plan.monitor.check_cancelled().and(Err(Error::of_several(heading, &errors)))
        }
    }
}

/// One device's memory, shared by the jobs that run on it.
struct MemoryBudget {
    bytes: u64,
    taken: Mutex<u64>,
    freed: Condvar,
}

/// Returns its bytes to the budget when it is dropped.
struct MemoryReservation<'a>(&'a MemoryBudget, u64);

impl MemoryBudget {
    fn new(bytes: Option<u64>) -> Self {
        Self { bytes: bytes.unwrap_or(u64::MAX), taken: Mutex::new(0), freed: Condvar::new() }
    }

    /// Runs `work` once `bytes` are free, or once nothing else is running.
    fn with<T>(&self, bytes: u64, work: impl FnOnce() -> T) -> T {
        let mut taken = self.taken.lock();
        self.freed
            .wait_while(&mut taken, |taken| *taken > 0 && taken.saturating_add(bytes) > self.bytes);
        *taken += bytes;
        drop(taken);
        let _reservation = MemoryReservation(self, bytes);
        work()
    }
}

impl Drop for MemoryReservation<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock() -= self.1;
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
        let (budget, in_use, both) =
            (MemoryBudget::new(Some(10)), AtomicU64::new(0), Barrier::new(2));
        thread::scope(|scope| {
            scope.spawn(|| budget.with(5, || both.wait()));
            budget.with(5, || both.wait());
        });
        let work = |bytes| {
            let now = in_use.fetch_add(bytes, SeqCst) + bytes;
            thread::yield_now();
            in_use.fetch_sub(bytes, SeqCst);
            assert!(now <= 10 || now == bytes, "{now}");
        };
        thread::scope(|scope| {
            for bytes in [4, 4, 7, 12] {
                let (budget, work) = (&budget, &work);
                scope.spawn(move || (0..200).for_each(|_| budget.with(bytes, || work(bytes))));
            }
        });
    }
}
