//! The tuned add-and-normalise.

use super::{
    autodiff::Inputs,
    dense::Dense,
    vector::{add_to, sum_of},
};
use crate::ops::Matrix;

/// `inputs` are x, the residual, the weight and the bias.
pub(in crate::ops) fn add_norm(inputs: [Option<&Matrix>; 4], epsilon: f32) -> Matrix {
    let ([x, residual, weight, bias], inputs) = Inputs::split(inputs);
    let sum = Sum { x: x.expect("x is given"), residual, epsilon };
    let weight = weight.expect("a norm has a weight");
    let y = sum.map(
        #[inline(always)]
        |_, row, _| {
            for (value, weight) in row.iter_mut().zip(weight.values()) {
                *value *= weight;
            }
            if let Some(bias) = &bias {
                add_to(row, bias.values());
            }
        },
    );

    let [_, _, for_weight, for_bias] = inputs.wanted();
    inputs.finish(y, move |dy| {
        let dx = sum.map(
            #[inline(always)]
            |index, row, scale| {
                let (dy, weight, width) = (dy.row(index), weight.values(), row.len() as f32);
                let weighted: Vec<_> =
                    dy.iter().zip(weight).map(|(dy, weight)| dy * weight).collect();
                let mean = sum_of(&weighted, row, |d, _| d) / width;
                let along = sum_of(&weighted, row, |d, x| d * x) / width;
                for (x, d) in row.iter_mut().zip(weighted) {
                    *x = (d - mean - *x * along) * scale;
                }
            },
        );
        let by_row = || {
            sum.map(
                #[inline(always)]
                |index, row, _| {
                    for (x, dy) in row.iter_mut().zip(dy.row(index)) {
                        *x *= dy;
                    }
                },
            )
        };
        [
            Some(dx.clone()),
            Some(dx),
            for_weight.then(|| by_row().total()),
            for_bias.then(|| dy.total()),
        ]
    })
}

/// `x + residual`. Standardising it again for the backward pass costs less than storing it.
struct Sum {
    x: Dense,
    residual: Option<Dense>,
    epsilon: f32,
}

impl Sum {
    /// Standardises each row and lets `finish` change it, given its number and the factor used.
    #[inline(always)]
    fn map(&self, finish: impl Fn(usize, &mut [f32], f32) + Sync) -> Dense {
        let mut out = Dense::zeros(self.x.shape());
        out.for_each_row(
            #[inline(always)]
            |index, row| {
                row.copy_from_slice(self.x.row(index));
                if let Some(residual) = &self.residual {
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
