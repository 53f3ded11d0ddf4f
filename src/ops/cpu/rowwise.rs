//! The tuned operations that only move or scale the values of a row.

use super::{autodiff::Inputs, dense::Dense, vector::add_to};
use crate::ops::{Matrix, Rotation, dropout::Mask};

pub(in crate::ops) fn rows(x: &Matrix, indices: &[usize]) -> Matrix {
    let (x, inputs) = Inputs::single(x);
    let mut picked = Vec::with_capacity(indices.len() * x.columns);
    indices.iter().for_each(|&index| picked.extend_from_slice(x.row(index)));
    let (shape, indices) = (x.shape(), indices.to_vec());
    inputs.finish(Dense::new(picked, [indices.len(), x.columns]), move |dy| {
        let mut dx = Dense::zeros(shape);
        for (row, index) in indices.into_iter().enumerate() {
            add_to(dx.row_mut(index), dy.row(row));
        }
        [Some(dx)]
    })
}

pub(in crate::ops) fn dropout(x: &Matrix, mask: Mask) -> Matrix {
    let (x, inputs) = Inputs::single(x);
    let drop = move |mut x: Dense| {
        x.for_each_row(
            #[inline(always)]
            |index, row| mask.apply(index, &mask.columns, row),
        );
        x
    };
    inputs.finish(drop(x), move |dy| [Some(drop(dy))])
}

pub(in crate::ops) fn rotate(x: &Matrix, positions: &[usize], rotation: &Rotation) -> Matrix {
    let (x, inputs) = Inputs::single(x);
    let (positions, rotation) = (positions.to_vec(), rotation.clone());
    let turn = move |mut x: Dense, direction: f32| {
        x.for_each_row(
            #[inline(always)]
            |index, row| {
                let (cos, sin) = rotation.at(positions[index]).split_at(rotation.head_size / 2);
                for head in row.chunks_exact_mut(rotation.head_size) {
                    let (a, b) = head.split_at_mut(cos.len());
                    for ((a, b), (cos, sin)) in a.iter_mut().zip(b).zip(cos.iter().zip(sin)) {
                        (*a, *b) =
                            (*a * cos - *b * sin * direction, *b * cos + *a * sin * direction);
                    }
                }
            },
        );
        x
    };
    // The gradient of a rotation is the rotation back.
    inputs.finish(turn(x, 1.), move |dy| [Some(turn(dy, -1.))])
}
