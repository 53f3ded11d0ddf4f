//! Block-wise int8 quantization for stored matrices. Each block of values has its own scale.

use virgule_kernels::{FrozenMatrix, MappedFile};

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

/// The row of `length` values whose bytes lie at `offset` in `file`. They are dequantized as they
/// are read. Returns `None` if the number of scales does not match them.
pub(super) fn restore(
    file: MappedFile,
    offset: usize,
    length: usize,
    scales: FrozenMatrix,
) -> Option<FrozenMatrix> {
    (scales.shape() == [1, length.div_ceil(BLOCK)])
        .then(|| FrozenMatrix::in_blocks(file, offset, BLOCK, scales, [1, length]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_comes_back_within_half_a_step_of_its_own_run() {
        let size = |index: usize| [1e3, 0., 1e-3][index / BLOCK];
        let values: Vec<_> = (0..2 * BLOCK + 5).map(|i| (i as f32).sin() * size(i)).collect();
        let file =
            MappedFile::InProgram(bytemuck::cast_slice([vec![9], round(&values)].concat().leak()));
        let restore = |scales: Vec<f32>| {
            let shape = [1, scales.len()];
            restore(file.clone(), 1, values.len(), FrozenMatrix::new(scales, shape))
        };
        let matrix = restore(scales(&values)).unwrap();
        let restored = matrix.values().into_owned();
        for cells in [0..0, 3..7, 100..BLOCK, 100..2 * BLOCK + 1, BLOCK..values.len()] {
            assert_eq!(*matrix.cells(cells.clone()), restored[cells]);
        }
        assert_eq!(restored.len(), values.len());
        for (index, (value, restored)) in values.iter().zip(restored).enumerate() {
            assert!((value - restored).abs() <= size(index) / 253., "{value} {restored}");
        }
        assert!(restore(vec![1.; 2]).is_none());
    }
}
