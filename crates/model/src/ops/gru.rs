//! A gated recurrent unit (Cho and others, 2014), run over all windows of a batch at once.

use burn_tensor::activation::sigmoid;
use virgule_kernels::{Activation, BatchLayout};

use super::{Compute, Linear, Matrix, linear, rows};

/// The weights of one GRU direction. Each linear layer outputs the reset gate, the update gate and
/// the candidate state in that order, as in PyTorch.
pub struct Gru {
    pub input: Linear,
    pub state: Linear,
    pub is_backward: bool,
}

/// Returns the hidden state after each row of `x`. Each window starts from a zero state.
pub fn gru(compute: &Compute, x: &Matrix, layout: &BatchLayout, unit: &Gru) -> Matrix {
    let inputs = linear(compute, x, &unit.input, Activation::None);
    let windows: Vec<_> = layout.windows().collect();
    let width = inputs.dims()[1] / 3;
    let part = |gates: &Matrix, index: usize| gates.clone().narrow(1, index * width, width);
    let mut state = compute.matrix(vec![0.; windows.len() * width], [windows.len(), width]);
    let mut states = Vec::new();
    let mut places = vec![0; x.dims()[0]];
    for step in 0..layout.longest() {
        let mut read = Vec::new();
        for (index, window) in windows.iter().enumerate() {
            // A window that has ended reads its last row again, to no effect.
            let offset = step.min(window.len() - 1);
            let row =
                if unit.is_backward { window.end - 1 - offset } else { window.start + offset };
            read.push(row);
            if offset == step {
                places[row] = step * windows.len() + index;
            }
        }
        let new = rows(compute, &inputs, &read);
        let old = linear(compute, &state, &unit.state, Activation::None);
        let [reset, update] = [0, 1].map(|gate| sigmoid(part(&new, gate) + part(&old, gate)));
        let candidate = (part(&new, 2) + reset * part(&old, 2)).tanh();
        state = candidate.clone() + update * (state - candidate);
        states.push(state.clone());
    }
    rows(compute, &Matrix::cat(states, 0), &places)
}

#[cfg(test)]
mod tests {
    use virgule_kernels::FrozenMatrix;

    use super::*;
    use crate::ops::{Weight, values};

    fn numbers(count: usize, seed: f32) -> Vec<f32> {
        (0..count).map(|index| (index as f32 * 1.7 + seed).sin()).collect()
    }

    /// A reference GRU from the textbook equations, for one window with inputs and state of width
    /// 2.
    fn reference_gru<'a>(window: impl Iterator<Item = &'a [f32]>) -> Vec<[f32; 2]> {
        let gate = |seed: f32, output: usize, x: &[f32]| {
            let weights = numbers(12, seed);
            weights[2 * output] * x[0] + weights[2 * output + 1] * x[1] + numbers(6, -seed)[output]
        };
        let logistic = |x: f32| 1. / (1. + (-x).exp());
        let mut state = [0.; 2];
        let step = |x: &[f32]| {
            state = [0, 1].map(|unit| {
                let [reset, update] =
                    [unit, 2 + unit].map(|at| logistic(gate(1., at, x) + gate(2., at, &state)));
                let candidate = (gate(1., 4 + unit, x) + reset * gate(2., 4 + unit, &state)).tanh();
                (1. - update) * candidate + update * state[unit]
            });
            state
        };
        window.map(step).collect()
    }

    #[test]
    fn windows_of_different_lengths_match_the_reference_in_both_directions() {
        let layer = |seed: f32| Linear {
            weight: Weight::Frozen(FrozenMatrix::new(numbers(12, seed), [6, 2])),
            bias: Some(Weight::Frozen(FrozenMatrix::new(numbers(6, -seed), [1, 6]))),
            adapter: None,
        };
        let layout = BatchLayout::new([3, 1, 5]);
        let x = numbers(18, 0.);
        for (compute, is_backward) in
            [(Compute::cpu(), false), (Compute::cpu(), true), (Compute::plain(), true)]
        {
            let unit = Gru { input: layer(1.), state: layer(2.), is_backward };
            let found = values(gru(&compute, &compute.matrix(x.clone(), [9, 2]), &layout, &unit));
            let expected = layout.windows().flat_map(|rows| {
                let rows = x[2 * rows.start..2 * rows.end].chunks(2);
                if is_backward {
                    reference_gru(rows.rev()).into_iter().rev().collect()
                } else {
                    reference_gru(rows)
                }
            });
            let expected: Vec<_> = expected.flatten().collect();
            assert_eq!(found.len(), expected.len());
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
        }
    }
}
