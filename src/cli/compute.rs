use std::panic;

use virgule_core::{error::Result, monitor::Monitor, refuse};
use virgule_model::ops::{Compute, Device, Precision};

/// The flags of every command that runs a model.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where models run: auto, cpu, cuda[:N], wgpu, tch or tch-cuda[:N]. For run and train, a list
    /// such as cuda:0,cuda:1 puts members side by side
    #[arg(long, default_value = "auto", value_delimiter = ',')]
    device: Vec<Device>,
    /// f32; int8 to predict faster on the CPU; bf16 or f16 on other devices [default: int8 for a
    /// built-in ensemble on the CPU, else f32]
    #[arg(long)]
    precision: Option<Precision>,
}

impl Args {
    pub(super) fn open(&self, monitor: &Monitor) -> Result<Compute> {
        let compute =
            without_panic_messages(|| Compute::open(self.only()?, self.precision, monitor))?;
        if !compute.is_tuned() {
            self.announce(std::slice::from_ref(&compute), monitor);
        }
        Ok(compute)
    }

    pub(super) fn open_for_check(&self, monitor: &Monitor) -> Result<Compute> {
        without_panic_messages(|| Compute::open_for_check(self.only()?, self.precision, monitor))
    }

    pub(super) fn open_all(&self, monitor: &Monitor) -> Result<Vec<Compute>> {
        let opened =
            self.device.iter().map(|&device| Compute::open_all(device, self.precision, monitor));
        let all = without_panic_messages(|| opened.collect::<Result<Vec<_>>>())?.concat();
        if all.iter().any(|compute| compute.is_tuned() != all[0].is_tuned()) {
            refuse!("--device: the CPU and a GPU train at unlike precisions; list only one kind");
        }
        self.announce(&all, monitor);
        Ok(all)
    }

    /// Describes the device for work that runs on another machine, which may have a GPU.
    pub(super) fn elsewhere(&self, has_gpu: bool) -> Result<Compute> {
        Ok(Compute::unopened(self.only()?.elsewhere(has_gpu)?, self.precision))
    }

    fn only(&self) -> Result<Device> {
        let [device] = self.device[..] else {
            refuse!("--device: name one; only a local run or train takes a list")
        };
        Ok(device)
    }

    fn announce(&self, opened: &[Compute], monitor: &Monitor) {
        if self.device.contains(&Device::Auto) {
            let names: Vec<_> = opened.iter().map(|compute| compute.device.to_string()).collect();
            monitor.note(format!("device: {}", names.join(", ")));
        }
    }
}

/// burn reports a missing GPU by panicking. The library catches that, and the program, which owns
/// the panic hook, keeps the message off the screen.
fn without_panic_messages<T>(open: impl FnOnce() -> T) -> T {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let opened = open();
    panic::set_hook(hook);
    opened
}
