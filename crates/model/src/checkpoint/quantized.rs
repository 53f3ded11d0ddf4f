//! Block-wise int8 quantization for stored matrices. Each block of values has its own scale.

/// The number of values that share one scale.
const BLOCK: usize = 128;

/// The suffix that is added to a matrix's name to name the tensor of its scales.
pub(super) const SCALES: &str = ":scales";

pub(super) fn scales(values: &[f32]) -> Vec<f32> {
    values
        .chunks(BLOCK)
        .map(|block| block.iter().fold(0., |most, x| x.abs().max(most)) / 127.)
        .collect()
}

pub(super) fn round(values: &[f32]) -> Vec<i8> {
    let blocks = values.chunks(BLOCK).zip(scales(values));
    // A block of zeros divides to NaN, which is cast to 0.
    blocks.flat_map(|(block, scale)| block.iter().map(move |x| (x / scale).round() as i8)).collect()
}

/// Dequantizes the values. Returns `None` if the number of scales does not match them.
pub(super) fn restore(rounded: &[i8], scales: &[f32]) -> Option<Vec<f32>> {
    let blocks = rounded.chunks(BLOCK).zip(scales);
    let values = blocks.flat_map(|(block, scale)| block.iter().map(move |&x| f32::from(x) * scale));
    (scales.len() == rounded.len().div_ceil(BLOCK)).then(|| values.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_comes_back_within_half_a_step_of_its_own_run() {
        let size = |index: usize| [1e3, 0., 1e-3][index / BLOCK];
        let values: Vec<_> = (0..2 * BLOCK + 5).map(|i| (i as f32).sin() * size(i)).collect();
        let restored = restore(&round(&values), &scales(&values)).unwrap();
        assert_eq!(restored.len(), values.len());
        for (index, (value, restored)) in values.iter().zip(restored).enumerate() {
            assert!((value - restored).abs() <= size(index) / 253., "{value} {restored}");
        }
        assert_eq!(restore(&round(&values), &[1.; 2]), None);
    }
}
