//! Matrices stored at a byte a value: each run of values is a multiple of its own scale.

/// Values that share a scale.
const RUN: usize = 128;

/// What a matrix's name is followed by in the name of its scales.
pub(super) const SCALES: &str = ":scales";

pub(super) fn scales(values: &[f32]) -> Vec<f32> {
    values.chunks(RUN).map(|run| run.iter().fold(0., |most, x| x.abs().max(most)) / 127.).collect()
}

pub(super) fn round(values: &[f32]) -> Vec<i8> {
    let runs = values.chunks(RUN).zip(scales(values));
    // A run of zeros divides to NaN, which is cast to 0.
    runs.flat_map(|(run, scale)| run.iter().map(move |x| (x / scale).round() as i8)).collect()
}

/// None if the scales are not those of so many values.
pub(super) fn restore(rounded: &[i8], scales: &[f32]) -> Option<Vec<f32>> {
    let runs = rounded.chunks(RUN).zip(scales);
    let values = runs.flat_map(|(run, scale)| run.iter().map(move |&x| f32::from(x) * scale));
    (scales.len() == rounded.len().div_ceil(RUN)).then(|| values.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_comes_back_within_half_a_step_of_its_own_run() {
        let size = |index: usize| [1e3, 0., 1e-3][index / RUN];
        let values: Vec<_> = (0..2 * RUN + 5).map(|i| (i as f32).sin() * size(i)).collect();
        let restored = restore(&round(&values), &scales(&values)).unwrap();
        assert_eq!(restored.len(), values.len());
        for (index, (value, restored)) in values.iter().zip(restored).enumerate() {
            assert!((value - restored).abs() <= size(index) / 253., "{value} {restored}");
        }
        assert_eq!(restore(&round(&values), &[1.; 2]), None);
    }
}
