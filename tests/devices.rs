//! A short training on the device in `VIRGULE_TEST_DEVICE`, against the same on the CPU.

use crate::project::{member, project};

#[test]
#[cfg_attr(
    not(any(feature = "cuda", feature = "tch", feature = "wgpu")),
    ignore = "needs a backend"
)]
fn a_device_trains_as_the_cpu_does() {
    let device = std::env::var("VIRGULE_TEST_DEVICE").unwrap_or("auto".into());
    let sandbox = project(&member(
        "a",
        "longformer",
        "train = { dropout = 0.1, accumulate = 2, words = 3000 }",
    ));
    let losses = |run: &str, flags: &str| {
        sandbox.run(&format!("run experiment.toml --out {run} {flags}"));
        sandbox.losses(run, "a")
    };
    let expected = losses("cpu", "--device cpu");
    assert!(expected[expected.len() - 1] < 0.7 * expected[0]);
    for (precision, tolerance) in [("f32", 0.002), ("bf16", 0.05), ("f16", 0.05)] {
        let flags = format!("--device {device} --precision {precision}");
        let tried = sandbox
            .command(&format!("predict ensemble.toml corpus --out none {flags}"))
            .output()
            .unwrap();
        // Every device must have f32, so only a half precision may be missing.
        let complaint = String::from_utf8_lossy(&tried.stderr);
        if precision != "f32" && complaint.contains(&format!("has no {precision}")) {
            println!("{device} has no {precision}");
            continue;
        }
        let found = losses(precision, &flags);
        assert!(
            found.iter().zip(&expected).take(10).all(|(a, b)| (a - b).abs() < tolerance),
            "{flags}: {found:?} for {expected:?}"
        );
        assert!(found[found.len() - 1] < 0.7 * found[0], "{flags}: {found:?}");
    }
}
