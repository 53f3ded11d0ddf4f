//! Plugs a hand-written forward and backward pass into burn's autodiff.

use std::fmt;

use burn_backend::tensor::FloatTensor;
use burn_dispatch::{
    BackendTensor, DispatchAutodiffContext, DispatchTensor, DispatchTensorKind,
    backends::{
        Autodiff,
        autodiff::{
            checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
            grads::Gradients,
            ops::{Backward, Ops, OpsKind},
        },
    },
};

use super::KernelMatrix;
use crate::ops::Matrix;

type Tracked<M> = FloatTensor<Autodiff<<M as KernelMatrix>::Backend>>;

/// One operation's node in the autodiff graph. It has `N` inputs, some of which may be absent.
pub(in crate::ops) struct Node<M: KernelMatrix, const N: usize> {
    tracked: [Option<Tracked<M>>; N],
    context: DispatchAutodiffContext,
}

impl<M: KernelMatrix, const N: usize> Node<M, N> {
    /// Splits `matrices` into their values and a node that tracks them in the graph.
    pub(in crate::ops) fn split(matrices: [Option<&Matrix>; N]) -> ([Option<M>; N], Self) {
        let mut inputs =
            Self { tracked: [const { None }; N], context: DispatchAutodiffContext::Disabled };
        let values = std::array::from_fn(|index| {
            let DispatchTensor { kind, autodiff } = matrices[index]?.clone().into_dispatch();
            let kind = match kind {
                DispatchTensorKind::Autodiff(inner) => *inner,
                kind => kind,
            };
            match M::untag(kind) {
                BackendTensor::Float(tensor) => Some(tensor.into()),
                BackendTensor::Autodiff(tensor) => {
                    let values = tensor.primitive().clone().into();
                    inputs.context = autodiff;
                    inputs.tracked[index] = Some(tensor).filter(Tracked::<M>::is_tracked);
                    Some(values)
                }
                _ => unreachable!("a matrix holds floats"),
            }
        });
        (values, inputs)
    }

    /// Which inputs require a gradient.
    pub(in crate::ops) fn wanted(&self) -> [bool; N] {
        self.tracked.each_ref().map(Option::is_some)
    }

    /// Adds `output` to the graph. `backward` maps the output's gradient to the inputs' gradients.
    pub(in crate::ops) fn finish(
        self,
        output: M,
        backward: impl FnOnce(M) -> [Option<M>; N] + Send + 'static,
    ) -> Matrix {
        if !self.wanted().contains(&true) {
            return output.untracked();
        }
        let output = output.into_tensor();
        let inputs =
            self.tracked.map(|input| input.unwrap_or_else(|| Tracked::<M>::new(output.clone())));
        let step = BackwardStep(Box::new(backward))
            .prepare::<NoCheckpointing>(inputs.each_ref().map(Tracked::<M>::node));
        let output = match step.compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish((), output),
            OpsKind::UnTracked(step) => step.finish(output),
        };
        let kind = M::tag(BackendTensor::Autodiff(output));
        Matrix::from_dispatch(DispatchTensor {
            kind: DispatchTensorKind::Autodiff(Box::new(kind)),
            autodiff: self.context,
        })
    }
}

struct BackwardStep<M, const N: usize>(Box<dyn FnOnce(M) -> [Option<M>; N] + Send>);

impl<M: KernelMatrix, const N: usize> Backward<M::Backend, N> for BackwardStep<M, N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let found = self.0(gradients.consume::<M::Backend>(&ops.node).into());
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                let gradient = gradient.expect("every wanted gradient is computed");
                gradients.register::<M::Backend>(parent.id, gradient.into_tensor());
            }
        }
    }
}

impl<M, const N: usize> fmt::Debug for BackwardStep<M, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tuned operation")
    }
}
