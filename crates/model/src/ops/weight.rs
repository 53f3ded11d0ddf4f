//! A layer's weights, which are either frozen and shared, or being trained.

use std::sync::{Arc, Mutex, MutexGuard};

use virgule_kernels::FrozenMatrix;

use super::{Compute, Matrix};

#[derive(Clone)]
pub enum Weight {
    Frozen(FrozenMatrix),
    Trained(Parameter),
}

impl Weight {
    pub fn matrix(&self, compute: &Compute) -> Matrix {
        match self {
            Self::Frozen(frozen) => frozen
                .device_copy(|| compute.matrix(frozen.values().into(), frozen.shape()))
                .clone(),
            Self::Trained(parameter) => parameter.matrix(),
        }
    }
}

/// A matrix that gets gradients. The model and the optimiser hold clones of the same one.
#[derive(Clone)]
pub struct Parameter(Arc<Mutex<Option<Matrix>>>);

impl Parameter {
    pub fn new(value: Matrix) -> Self {
        Self(Arc::new(Mutex::new(Some(tracked(value)))))
    }

    pub fn matrix(&self) -> Matrix {
        self.lock().clone().expect("a parameter is empty only during its update")
    }

    /// Gives `change` the only handle to the value, so that it can work in place.
    pub fn update<T>(&self, change: impl FnOnce(Matrix) -> (Matrix, T)) -> T {
        let value = self.lock().take().expect("a parameter is updated once at a time");
        let (changed, result) = change(value.inner());
        *self.lock() = Some(tracked(changed));
        result
    }

    fn lock(&self) -> MutexGuard<'_, Option<Matrix>> {
        self.0.lock().expect("nothing panics while holding a parameter")
    }
}

fn tracked(value: Matrix) -> Matrix {
    Matrix::from_inner(value).require_grad()
}
