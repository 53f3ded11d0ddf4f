//! Opens burn's backend for a device, and makes sure that it computes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use burn_tensor::{Device as Backend, activation::softmax};
use virgule_core::{
    error::{Error, Reason, Result},
    message::Setting,
};

use super::{Device, Matrix};

/// A software driver is far slower than the tuned CPU path, and an old one crashes in the probe. So
/// it is tried only if the user named the device.
#[cfg_attr(
    feature = "tch",
    allow(deprecated, reason = "upstream plans to drop its libtorch backend")
)]
pub(super) fn open(device: Device, is_named: bool) -> Result<Backend> {
    #[cfg(feature = "cubecl")]
    super::cubecl::keep_compiled_kernels();
    let backend = match device {
        Device::Auto | Device::Cpu => return Ok(Backend::flex()),
        #[cfg(feature = "cuda")]
        Device::Cuda(index) => Some(Backend::cuda(index)),
        #[cfg(feature = "wgpu")]
        Device::Wgpu => Some(Backend::wgpu(Default::default())),
        #[cfg(feature = "tch")]
        Device::Tch => Some(Backend::libtorch()),
        #[cfg(feature = "tch")]
        Device::TchCuda(index) => Some(Backend::libtorch_cuda(index)),
        #[allow(unreachable_patterns, reason = "reached unless every backend is compiled in")]
        _ => None,
    };
    let Some(backend) = backend else {
        let name = device.to_string();
        let feature = name.split(['-', ':']).next().unwrap_or_default();
        return Err(unusable(format!(
            "this build has no {device} device; install it again with the cargo feature `{feature}`"
        )));
    };
    let try_out = || {
        if !is_named && is_software(&backend) {
            return Err("it has only a software driver".into());
        }
        probe(&backend)
    };
    if let Err(cause) = without_panic(try_out) {
        let remedy = match device {
            Device::Cuda(_) => "check the driver with nvidia-smi, and the toolkit in CUDA_PATH",
            Device::TchCuda(_) => "check the driver, and that libtorch is a CUDA build",
            Device::Wgpu => "install a Vulkan driver for your GPU",
            _ => "check that libtorch is version 2.9",
        };
        return Err(unusable(format!("{device} does not work ({}); {remedy}", gist(&cause))));
    }
    Ok(backend)
}

#[cfg_attr(not(feature = "wgpu"), expect(unused_variables, reason = "only wgpu has such drivers"))]
pub(super) fn is_software(backend: &Backend) -> bool {
    #[cfg(feature = "wgpu")]
    if let Some(identity) = backend.identity() {
        let drivers = ["llvmpipe", "SwiftShader", "Basic Render"];
        return drivers.iter().any(|name| identity.name.contains(name));
    }
    false
}

fn unusable(problem: String) -> Error {
    let error = Error::input(problem + ", or use the CPU").because(Reason::Device);
    error.hint(Setting::Device.to("cpu"))
}

/// Runs a product, a softmax and a `tanh`. Filling a tensor would show too little, since CUDA does
/// that with the driver alone and needs its toolkit for special functions.
fn probe(backend: &Backend) -> Result<(), String> {
    let x = Matrix::from_data([[1f32, 2.], [0., 1.]], backend);
    let y = softmax(x.clone().matmul(x), 1).tanh();
    let found = y.try_into_data().map_err(|error| error.to_string())?;
    let expected = [0.0474, 0.7410, 0.2626, 0.6237];
    if found.iter::<f32>().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.01) {
        Ok(())
    } else {
        Err("it gives wrong results".into())
    }
}

/// Turns a panic into its message, since that is how burn reports a missing device. The panic hook
/// belongs to the program, so a program that wants a silent probe installs its own.
fn without_panic(work: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = match panic.downcast_ref::<String>() {
            Some(message) => message.as_str(),
            None => panic.downcast_ref::<&str>().copied().unwrap_or("burn gave no reason"),
        };
        Err(message.into())
    })
}

/// The innermost of burn's chain of causes, on one line and without its backtrace.
fn gist(report: &str) -> String {
    let innermost = report.rsplit("Caused by:").next().unwrap_or_default();
    let is_cause = |line: &&str| !line.starts_with("Backtrace") && !line.starts_with("Asked at");
    let lines: Vec<_> = innermost.lines().map(str::trim).take_while(is_cause).collect();
    lines.join(" ").trim().into()
}

#[cfg(test)]
mod tests {
    use std::{
        panic,
        sync::atomic::{AtomicBool, Ordering},
    };

    use super::*;

    #[test]
    fn a_backend_that_works_passes_the_probe() {
        assert_eq!(probe(&Backend::flex()), Ok(()));
    }

    #[test]
    fn a_failed_probe_names_its_cause_and_leaves_the_programs_panic_hook_in_place() {
        static HEARD: AtomicBool = AtomicBool::new(false);
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if panic.payload_as_str().is_some_and(|message| message.contains("libdevice")) {
                HEARD.store(true, Ordering::Relaxed)
            } else {
                usual(panic)
            }
        }));
        let cause = "libdevice was not found";
        let report = without_panic(|| {
            panic!("No launch\nCaused by:\n  No kernel\nCaused by:\n  {cause}\nBacktrace:\n  0: f")
        });
        assert_eq!(gist(&report.unwrap_err()), cause);
        assert!(HEARD.load(Ordering::Relaxed));
    }
}
