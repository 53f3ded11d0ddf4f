//! Plugs a hand-written forward and backward pass into burn's autodiff.

use std::fmt;

use burn::backend::{
    Autodiff, BackendTensor, DispatchAutodiffContext, DispatchTensor, DispatchTensorKind, Flex,
    autodiff::{
        checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
        grads::Gradients,
        ops::{Backward, Ops, OpsKind},
    },
    tensor::FloatTensor,
};

use super::dense::Dense;
use crate::ops::Matrix;

type Tracked = FloatTensor<Autodiff<Flex>>;

/// The inputs of one operation, some of which may be absent.
pub(super) struct Inputs<const N: usize> {
    tracked: [Option<Tracked>; N],
    context: DispatchAutodiffContext,
}

impl<const N: usize> Inputs<N> {
    /// Splits `matrices` into their values and their places in the graph.
    pub(super) fn split(matrices: [Option<&Matrix>; N]) -> ([Option<Dense>; N], Self) {
        let mut inputs =
            Self { tracked: [const { None }; N], context: DispatchAutodiffContext::Disabled };
        let values = std::array::from_fn(|index| {
            let DispatchTensor { kind, autodiff } = matrices[index]?.clone().into_dispatch();
            let kind = match kind {
                DispatchTensorKind::Autodiff(inner) => *inner,
                kind => kind,
            };
            match kind {
                DispatchTensorKind::Flex(BackendTensor::Float(tensor)) => Some(tensor.into()),
                DispatchTensorKind::Flex(BackendTensor::Autodiff(tensor)) => {
                    let values = tensor.primitive().clone().into();
                    inputs.context = autodiff;
                    inputs.tracked[index] = Some(tensor).filter(Tracked::is_tracked);
                    Some(values)
                }
                _ => unreachable!("the tuned path has only CPU tensors"),
            }
        });
        (values, inputs)
    }

    /// Which inputs want a gradient.
    pub(super) fn wanted(&self) -> [bool; N] {
        self.tracked.each_ref().map(Option::is_some)
    }

    /// Whether there will be a backward pass to keep values for.
    pub(super) fn any_wanted(&self) -> bool {
        self.wanted().contains(&true)
    }

    /// Enters `output` in the graph. `backward` takes its gradient to those of the inputs.
    pub(super) fn finish(
        self,
        output: Dense,
        backward: impl FnOnce(Dense) -> [Option<Dense>; N] + Send + 'static,
    ) -> Matrix {
        if !self.any_wanted() {
            return output.into_matrix();
        }
        let output = output.into_tensor();
        let inputs =
            self.tracked.map(|input| input.unwrap_or_else(|| Tracked::new(output.clone())));
        let step = Step(Box::new(backward))
            .prepare::<NoCheckpointing>(inputs.each_ref().map(Tracked::node));
        let output = match step.compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish((), output),
            OpsKind::UnTracked(step) => step.finish(output),
        };
        let kind = DispatchTensorKind::Flex(BackendTensor::Autodiff(output));
        Matrix::from_dispatch(DispatchTensor {
            kind: DispatchTensorKind::Autodiff(Box::new(kind)),
            autodiff: self.context,
        })
    }
}

impl Inputs<1> {
    pub(super) fn single(matrix: &Matrix) -> (Dense, Self) {
        let ([values], inputs) = Self::split([Some(matrix)]);
        (values.expect("the matrix is given"), inputs)
    }
}

struct Step<const N: usize>(Box<dyn FnOnce(Dense) -> [Option<Dense>; N] + Send>);

impl<const N: usize> Backward<Flex, N> for Step<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let found = self.0(gradients.consume::<Flex>(&ops.node).into());
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                let gradient = gradient.expect("every wanted gradient is computed");
                gradients.register::<Flex>(parent.id, gradient.into_tensor());
            }
        }
    }
}

impl<const N: usize> fmt::Debug for Step<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tuned operation")
    }
}
