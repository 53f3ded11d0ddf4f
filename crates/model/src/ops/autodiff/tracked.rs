//! Plugs a hand-written forward and backward pass into burn's autodiff.

use std::fmt;

use burn_backend::tensor::FloatTensor;
use burn_dispatch::{
    BackendTensor, DispatchAutodiffContext, DispatchTensor, DispatchTensorKind,
    backends::{
        Autodiff, Flex,
        autodiff::{
            checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
            grads::Gradients,
            ops::{Backward, Ops, OpsKind},
        },
    },
};

use crate::ops::{Matrix, host::HostMatrix};

type Tracked = FloatTensor<Autodiff<Flex>>;

/// One operation's node in the autodiff graph. It has `N` inputs, some of which may be absent.
pub(in crate::ops) struct GraphNode<const N: usize> {
    tracked: [Option<Tracked>; N],
    context: DispatchAutodiffContext,
}

impl<const N: usize> GraphNode<N> {
    /// Splits `matrices` into their values and a node that tracks them in the graph.
    pub(in crate::ops) fn split(matrices: [Option<&Matrix>; N]) -> ([Option<HostMatrix>; N], Self) {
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

    /// Which inputs require a gradient.
    pub(in crate::ops) fn wanted(&self) -> [bool; N] {
        self.tracked.each_ref().map(Option::is_some)
    }

    /// Adds `output` to the graph. `backward` maps the output's gradient to the inputs' gradients.
    pub(in crate::ops) fn finish(
        self,
        output: HostMatrix,
        backward: impl FnOnce(HostMatrix) -> [Option<HostMatrix>; N] + Send + 'static,
    ) -> Matrix {
        if !self.wanted().contains(&true) {
            return output.into_matrix();
        }
        let output = output.0;
        let inputs =
            self.tracked.map(|input| input.unwrap_or_else(|| Tracked::new(output.clone())));
        let step = BackwardStep(Box::new(backward))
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

struct BackwardStep<const N: usize>(Box<dyn FnOnce(HostMatrix) -> [Option<HostMatrix>; N] + Send>);

impl<const N: usize> Backward<Flex, N> for BackwardStep<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let found = self.0(gradients.consume::<Flex>(&ops.node).into());
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                let gradient = gradient.expect("every wanted gradient is computed");
                gradients.register::<Flex>(parent.id, gradient.0);
            }
        }
    }
}

impl<const N: usize> fmt::Debug for BackwardStep<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tuned operation")
    }
}
