//! Layer normalisation, fused with the residual sum before it.

use crate::{
    Dense, MatrixRef,
    matrix::for_each_row,
    vector::{add_to, sum_of},
};

/// Normalises each row of `x + residual`.
pub struct NormKernel<'a> {
    pub x: MatrixRef<'a>,
    pub residual: Option<MatrixRef<'a>>,
    pub weight: &'a [f32],
    pub bias: Option<&'a [f32]>,
    pub epsilon: f32,
}

impl NormKernel<'_> {
    pub fn forward(&self) -> Dense {
        self.map_standardised(
            #[inline(always)]
            |_, row, _| {
                for (value, weight) in row.iter_mut().zip(self.weight) {
                    *value *= weight;
                }
                if let Some(bias) = self.bias {
                    add_to(row, bias);
                }
            },
        )
    }

    /// The gradient of the sum and, where they are wanted, those of the weight and the bias.
    /// Standardising the rows again costs less than storing them.
    pub fn backward(&self, dy: MatrixRef, for_weight: bool, for_bias: bool) -> [Option<Dense>; 3] {
        let dx = self.map_standardised(
            #[inline(always)]
            |index, row, scale| {
                let dy = dy.row(index);
                let width = row.len() as f32;
                let weighted: Vec<_> =
                    dy.iter().zip(self.weight).map(|(dy, weight)| dy * weight).collect();
                let mean = sum_of(&weighted, row, |d, _| d) / width;
                let along = sum_of(&weighted, row, |d, x| d * x) / width;
                for (x, d) in row.iter_mut().zip(weighted) {
                    *x = (d - mean - *x * along) * scale;
                }
            },
        );
        let d_weight = || {
            let by_row = self.map_standardised(
                #[inline(always)]
                |index, row, _| {
                    for (x, dy) in row.iter_mut().zip(dy.row(index)) {
                        *x *= dy;
                    }
                },
            );
            by_row.borrowed().sum_of_rows()
        };
        [Some(dx), for_weight.then(d_weight), for_bias.then(|| dy.sum_of_rows())]
    }

    /// Standardises each row of the sum. `finish` then gets the row's number, its values to change,
    /// and the factor by which they were scaled.
    #[inline(always)]
    fn map_standardised(&self, finish: impl Fn(usize, &mut [f32], f32) + Sync) -> Dense {
        let mut out = Dense::zeros(self.x.shape());
        for_each_row(
            &mut out.values,
            out.columns,
            #[inline(always)]
            |index, row| {
                row.copy_from_slice(self.x.row(index));
                if let Some(residual) = self.residual {
                    add_to(row, residual.row(index));
                }
                let width = row.len() as f32;
                let mean = sum_of(row, row, |x, _| x) / width;
                let variance = sum_of(row, row, |x, _| (x - mean) * (x - mean)) / width;
                let scale = (variance + self.epsilon).sqrt().recip();
                for x in row.iter_mut() {
                    *x = (*x - mean) * scale;
                }
                finish(index, row, scale);
            },
        );
        out
    }
}
