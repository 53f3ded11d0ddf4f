//! Checks the device in `VIRGULE_TEST_DEVICE` against the CPU.

use crate::sandbox::Sandbox;

#[test]
#[cfg_attr(
    not(any(feature = "cuda", feature = "tch", feature = "wgpu")),
    ignore = "needs a backend"
)]
fn a_device_computes_as_the_cpu_does() {
    let device = std::env::var("VIRGULE_TEST_DEVICE").unwrap_or("auto".into());
    let checks = Sandbox::new().json(&format!("bench --check --json --device {device}"));
    assert_eq!(checks[0]["precision"], "f32");
}
