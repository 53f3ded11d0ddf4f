//! How much memory a device has free.

use std::{env, process::Command};

use sysinfo::System;
use virgule_model::ops::{Compute, Device};

/// Returns `None` if the device does not report its free memory.
pub(crate) fn free_memory(compute: &Compute) -> Option<u64> {
    match compute.device {
        Device::Auto | Device::Cpu | Device::Tch => free_on_host(),
        Device::Cuda(index) | Device::TchCuda(index) => free_on_nvidia(index),
        _ => None,
    }
}

fn free_on_host() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    // A container's free memory leaves out its file cache, which it can reclaim; its total does
    // not.
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(system.available_memory().min(limit)).filter(|&bytes| bytes > 0)
}

/// burn does not report free memory, so this asks `nvidia-smi`, which numbers all cards and not
/// only the visible ones.
fn free_on_nvidia(index: usize) -> Option<u64> {
    let card = match env::var("CUDA_VISIBLE_DEVICES") {
        Ok(visible) => visible.split(',').nth(index)?.trim().to_string(),
        Err(_) => index.to_string(),
    };
    let query = ["--query-gpu=memory.free", "--format=csv,noheader,nounits", "-i", &card];
    let answer = Command::new("nvidia-smi").args(query).output().ok()?.stdout;
    Some(str::from_utf8(&answer).ok()?.trim().parse::<u64>().ok()? << 20)
}
