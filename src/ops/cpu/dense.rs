//! A burn CPU tensor seen as a slice, with no copy either way.

use std::mem::MaybeUninit;

use burn::{
    backend::{TensorMetadata, flex::FlexTensor},
    tensor::TensorData,
};
use rayon::prelude::*;
use rten_tensor::NdTensorView;

use super::vector::{add_to, vectorised};
use crate::ops::Matrix;

/// Rows that one task of a row-by-row operation takes.
pub(super) const TASK_ROWS: usize = 32;

/// Values that one task of a value-by-value operation takes.
pub(super) const TASK_VALUES: usize = 1 << 15;

/// A contiguous matrix. Cloning shares its values.
#[derive(Clone)]
pub(super) struct Dense {
    tensor: FlexTensor,
    pub rows: usize,
    pub columns: usize,
}

impl Dense {
    pub(super) fn new(values: Vec<f32>, shape: [usize; 2]) -> Self {
        Self::from(FlexTensor::from_data(TensorData::new(values, shape)))
    }

    pub(super) fn zeros(shape: [usize; 2]) -> Self {
        let length = shape[0] * shape[1];
        let mut values = Vec::with_capacity(length);
        let tasks = values.spare_capacity_mut()[..length].par_chunks_mut(TASK_VALUES);
        tasks.for_each(|values| values.fill(MaybeUninit::new(0.)));
        // SAFETY: the tasks have written every value.
        unsafe { values.set_len(length) };
        Self::new(values, shape)
    }

    /// The values of a matrix that tracks no gradient.
    pub(super) fn of(matrix: Matrix) -> Self {
        Self::from(
            matrix
                .try_into_primitive::<burn::backend::Flex>()
                .expect("the tuned path has only CPU tensors"),
        )
    }

    pub(super) fn into_matrix(self) -> Matrix {
        Matrix::from_primitive::<burn::backend::Flex>(self.tensor)
    }

    pub(super) fn into_tensor(self) -> FlexTensor {
        self.tensor
    }

    pub(super) fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    pub(super) fn values(&self) -> &[f32] {
        &self.tensor.storage()[self.tensor.layout().start_offset()..][..self.rows * self.columns]
    }

    /// Copies first if the values are shared.
    pub(super) fn values_mut(&mut self) -> &mut [f32] {
        let start = self.tensor.layout().start_offset();
        &mut self.tensor.storage_mut()[start..][..self.rows * self.columns]
    }

    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.columns..][..self.columns]
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let columns = self.columns;
        &mut self.values_mut()[row * columns..][..columns]
    }

    pub(super) fn view(&self) -> NdTensorView<'_, f32, 2> {
        NdTensorView::from_data(self.shape(), self.values())
    }

    pub(super) fn rows(&self, rows: std::ops::Range<usize>) -> NdTensorView<'_, f32, 2> {
        self.view().slice(rows)
    }

    pub(super) fn transposed(&self) -> Self {
        // A cache line's worth of columns at a time, so that each line is read once.
        const STRIP: usize = 16;
        let (mut out, values) = (Self::zeros([self.columns, self.rows]), self.values());
        out.values_mut().par_chunks_mut(STRIP * self.rows).enumerate().for_each(|(strip, out)| {
            for (block, rows) in values.chunks(STRIP * self.columns).enumerate() {
                for (column, out) in out.chunks_exact_mut(self.rows).enumerate() {
                    for (out, row) in
                        out[block * STRIP..].iter_mut().zip(rows.chunks_exact(self.columns))
                    {
                        *out = row[strip * STRIP + column];
                    }
                }
            }
        });
        out
    }

    /// Runs `change` on each row with its number, in parallel and with vector instructions.
    #[inline(always)]
    pub(super) fn for_each_row(&mut self, change: impl Fn(usize, &mut [f32]) + Sync) {
        let columns = self.columns;
        self.values_mut().par_chunks_mut(TASK_ROWS * columns).enumerate().for_each(
            |(task, rows)| {
                vectorised(
                    #[inline(always)]
                    || {
                        for (index, row) in rows.chunks_exact_mut(columns).enumerate() {
                            change(task * TASK_ROWS + index, row);
                        }
                    },
                );
            },
        );
    }

    /// The sum of the rows.
    pub(super) fn total(&self) -> Self {
        let mut total = vec![0.; self.columns];
        vectorised(
            #[inline(always)]
            || {
                for row in self.values().chunks_exact(self.columns) {
                    add_to(&mut total, row);
                }
            },
        );
        Self::new(total, [1, self.columns])
    }
}

impl From<FlexTensor> for Dense {
    fn from(tensor: FlexTensor) -> Self {
        let [rows, columns] = tensor.shape().dims();
        Self {
            tensor: if tensor.is_contiguous() { tensor } else { tensor.to_contiguous() },
            rows,
            columns,
        }
    }
}
