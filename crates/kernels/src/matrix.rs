//! Row-major matrices of f32: a borrowed one for inputs, and an owned one for results.

use std::{mem::MaybeUninit, ops::Range};

use rayon::prelude::*;
use rten_tensor::NdTensorView;

use crate::vector::{add_to, vectorised};

/// How many rows one parallel task takes, in an operation that works row by row.
pub(crate) const TASK_ROWS: usize = 32;

/// How many values one parallel task takes, in an operation that works value by value.
pub(crate) const TASK_VALUES: usize = 1 << 15;

/// A matrix whose values are borrowed.
#[derive(Clone, Copy)]
pub struct MatrixRef<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
}

/// A matrix that owns its values.
pub struct Dense {
    pub values: Vec<f32>,
    pub rows: usize,
    pub columns: usize,
}

impl<'a> MatrixRef<'a> {
    pub fn new(values: &'a [f32], [rows, columns]: [usize; 2]) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self { values, rows, columns }
    }

    pub fn shape(self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    #[inline(always)]
    pub(crate) fn row(self, row: usize) -> &'a [f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub(crate) fn view(self) -> NdTensorView<'a, f32, 2> {
        NdTensorView::from_data(self.shape(), self.values)
    }

    pub(crate) fn rows(self, rows: Range<usize>) -> NdTensorView<'a, f32, 2> {
        self.view().slice(rows)
    }

    pub(crate) fn transposed(self) -> Dense {
        // Taking a cache line's worth of columns at a time reads each line only once.
        const STRIP: usize = 16;
        let mut out = Dense::zeros([self.columns, self.rows]);
        out.values.par_chunks_mut(STRIP * self.rows).enumerate().for_each(|(strip, out)| {
            for (block, rows) in self.values.chunks(STRIP * self.columns).enumerate() {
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

    /// Adds all the rows up into one.
    pub(crate) fn sum_of_rows(self) -> Dense {
        let mut total = vec![0.; self.columns];
        vectorised(
            #[inline(always)]
            || {
                for row in self.values.chunks_exact(self.columns) {
                    add_to(&mut total, row);
                }
            },
        );
        Dense::new(total, [1, self.columns])
    }
}

impl Dense {
    pub fn new(values: Vec<f32>, [rows, columns]: [usize; 2]) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self { values, rows, columns }
    }

    pub(crate) fn zeros(shape: [usize; 2]) -> Self {
        let length = shape[0] * shape[1];
        let mut values = Vec::with_capacity(length);
        let tasks = values.spare_capacity_mut()[..length].par_chunks_mut(TASK_VALUES);
        tasks.for_each(|values| values.fill(MaybeUninit::new(0.)));
        // SAFETY: the tasks have written every value.
        unsafe { values.set_len(length) };
        Self::new(values, shape)
    }

    pub(crate) fn borrowed(&self) -> MatrixRef<'_> {
        MatrixRef { values: &self.values, rows: self.rows, columns: self.columns }
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }
}

/// Calls `change` with each row's number and values, in parallel and with vector instructions.
#[inline(always)]
pub(crate) fn for_each_row(
    values: &mut [f32],
    columns: usize,
    change: impl Fn(usize, &mut [f32]) + Sync,
) {
    values.par_chunks_mut(TASK_ROWS * columns).enumerate().for_each(|(task, rows)| {
        vectorised(
            #[inline(always)]
            || {
                for (index, row) in rows.chunks_exact_mut(columns).enumerate() {
                    change(task * TASK_ROWS + index, row);
                }
            },
        );
    });
}
