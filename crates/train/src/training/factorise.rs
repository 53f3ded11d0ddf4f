//! Factorises a base's word embeddings into the low-rank embeddings of an ELECTRA-style encoder.

use nalgebra::DMatrix;
use virgule_kernels::FrozenMatrix;
use virgule_model::checkpoint::Weights;

const WORDS: &str = "embeddings.words.weight";

/// Rows of the word table that are held in memory at once.
const CHUNK: usize = 4096;

/// Factorises the embedding table into a narrow table and a projection, by principal components.
/// Each row is weighted by `importance`, so that the sub-tokens of the training text lose least.
/// Rounding makes the result differ between machines, so a checkpoint stores it.
pub fn factorise_words(base: &Weights, rank: usize, importance: &[f32]) -> Weights {
    let table = &base[WORDS];
    let [words, width] = table.shape();
    let chunks = || (0..words).step_by(CHUNK).map(|start| start..(start + CHUNK).min(words));

    let mut mean = vec![0.; width];
    let total = importance.iter().sum::<f32>();
    for (row, weight) in importance.iter().enumerate() {
        for (mean, x) in mean.iter_mut().zip(&*table.rows(row..row + 1)) {
            *mean += x * weight / total;
        }
    }
    let centred = |rows: std::ops::Range<usize>, scale: &dyn Fn(usize) -> f32| {
        let values = table.rows(rows.clone());
        let cell = |(i, x): (usize, &f32)| (x - mean[i % width]) * scale(rows.start + i / width);
        FrozenMatrix::new(values.iter().enumerate().map(cell).collect(), [rows.len(), width])
    };

    let mut covariance = DMatrix::zeros(width, width);
    for rows in chunks() {
        let columns = centred(rows, &|row| (importance[row] / total).sqrt()).transposed();
        covariance += DMatrix::from_iterator(
            width,
            width,
            columns.times(&columns, None).into_iter().map(f64::from),
        );
    }
    let eigen = covariance.symmetric_eigen();
    let mut order: Vec<_> = (0..width).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let strongest = eigen.eigenvectors.select_columns(&order[..rank]);
    let components =
        FrozenMatrix::new(strongest.iter().map(|&x| x as f32).collect(), [rank, width]);

    let narrow =
        chunks().flat_map(|rows| centred(rows, &|_| 1.).times(&components, None)).collect();
    Weights::from([
        (WORDS.into(), FrozenMatrix::new(narrow, [words, rank])),
        ("embeddings.widen.weight".into(), components.transposed()),
        ("embeddings.widen.bias".into(), FrozenMatrix::new(mean, [1, width])),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_of_low_rank_is_factorised_without_loss() {
        let cell = |i: usize| {
            let word = (i / 8) as f32;
            let column = (i % 8) as f32;
            word.sin() * column.cos() + (word * 0.3).cos() * column + 2.
        };
        let table: Vec<_> = (0..40 * 8).map(cell).collect();
        let base = Weights::from([(WORDS.into(), FrozenMatrix::new(table.clone(), [40, 8]))]);
        let factors = factorise_words(&base, 2, &(1..=40).map(|n| n as f32).collect::<Vec<_>>());
        let [narrow, widen, bias] = [WORDS, "embeddings.widen.weight", "embeddings.widen.bias"]
            .map(|name| factors[name].values());
        for (i, expected) in table.iter().enumerate() {
            let found = bias[i % 8]
                + (0..2).map(|k| narrow[i / 8 * 2 + k] * widen[i % 8 * 2 + k]).sum::<f32>();
            assert!((found - expected).abs() < 1e-4, "{found} for {expected}");
        }
    }
}
