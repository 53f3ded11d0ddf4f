//! A linear layer whose adapter is added to its weight, so that the rows are multiplied only once.

use tch::{Kind, Tensor};
use virgule_kernels::Activation;

use super::{TchTensor, TorchNode, cast, product_kind, result};
use crate::ops::{Compute, Linear, Matrix};

pub(in crate::ops) fn linear(
    compute: &Compute,
    x: &Matrix,
    layer: &Linear,
    activation: Activation,
) -> Matrix {
    let kind = product_kind(compute);
    let adapter = layer.adapter.as_ref();
    let weights = [
        layer.bias.as_ref(),
        Some(&layer.weight),
        adapter.map(|a| &a.down),
        adapter.map(|a| &a.up),
    ];
    let [bias, weight, down, up] =
        weights.map(|weight| weight.map(|weight| weight.matrix(compute)));
    let ([x, bias, weight, down, up], node) =
        TorchNode::split([Some(x), bias.as_ref(), weight.as_ref(), down.as_ref(), up.as_ref()]);
    let (x, mut weight) = x.zip(weight).expect("a layer has an input and a weight");
    let scale = f64::from(adapter.map_or(1., |adapter| adapter.scale));
    let adapter = down.zip(up).map(|(down, up)| (down, &up.tensor * scale));
    if let Some((down, up)) = &adapter {
        weight = TchTensor::new(weight.tensor.addmm(up, &down.tensor));
    }
    let x = cast(x, kind);
    let weight = cast(weight, kind);
    let sums = x.tensor.linear(&weight.tensor, bias.map(|bias| bias.tensor.view(-1).to_kind(kind)));
    let (y, sums) = match activation {
        Activation::None => (sums, None),
        Activation::Relu => (sums.relu(), Some(sums)),
        Activation::Gelu | Activation::GeluTanh => (sums.gelu(gelu_form(activation)), Some(sums)),
    };

    let [for_x, for_bias, for_weight, for_down, for_up] = node.wanted();
    node.finish(result(y), move |dy| {
        // This moves the whole `TchTensor`s into the closure, and not only their fields.
        let _ = (&x, &weight);
        let dy = dy.tensor.to_kind(kind);
        let dy = match sums {
            None => dy,
            Some(sums) if activation == Activation::Relu => dy * sums.gt(0),
            Some(sums) => sums.gelu_backward(&dy, gelu_form(activation)),
        };
        let adapter = |is_wanted: bool| if is_wanted { adapter.as_ref() } else { None };
        let gradients: [Option<Tensor>; 5] = [
            for_x.then(|| dy.mm(&weight.tensor)),
            for_bias.then(|| dy.sum_dim_intlist(0, true, Kind::Float)),
            for_weight.then(|| dy.tr().mm(&x.tensor)),
            adapter(for_down).map(|(_, up)| dy.mm(&up.to_kind(kind)).tr().mm(&x.tensor)),
            adapter(for_up)
                .map(|(down, _)| dy.tr().mm(&x.tensor.mm(&down.tensor.to_kind(kind).tr())) * scale),
        ];
        gradients.map(|gradient| gradient.map(result))
    })
}

fn gelu_form(activation: Activation) -> &'static str {
    if activation == Activation::GeluTanh { "tanh" } else { "none" }
}
