//! The learning rate schedule: linear warm-up, then linear decay to zero.

/// The share of the peak rate at `step`, counted from 0, as transformers' linear schedule has it.
pub(super) fn rate_share(step: usize, steps: usize, warmup: f64) -> f64 {
    let rising = ((steps as f64 * warmup).ceil() as usize).min(steps - 1);
    if step < rising {
        step as f64 / rising as f64
    } else {
        (steps - step) as f64 / (steps - rising) as f64
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_rises_then_falls() {
        let shares: Vec<_> = (0..6).map(|step| super::rate_share(step, 6, 0.3)).collect();
        assert_eq!(shares, [0., 0.5, 1., 0.75, 0.5, 0.25]);
        assert_eq!(super::rate_share(0, 1, 0.06), 1.);
    }
}
