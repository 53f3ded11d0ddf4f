//! Activation functions and their derivatives, on slices.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use rten_simd::{
    Isa, SimdUnaryOp,
    ops::{BitOps, NumOps},
};
use rten_vecmath::{ApproxGelu, Erf, Exp, Gelu, Tanh};
use serde::Deserialize;

/// An activation function. It is deserialised from the names that transformers' configs use.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    #[serde(rename = "linear")]
    None,
    Gelu,
    #[serde(rename = "gelu_new", alias = "gelu_pytorch_tanh", alias = "gelu_fast")]
    GeluTanh,
    Relu,
}

impl Activation {
    /// The tanh form of GELU is `x/2 · (1 + tanh(a·x + b·x³))`, and these are `a` and `b`.
    pub const TANH_TERMS: [f32; 2] = [0.797_884_6, 0.797_884_6 * 0.044_715];

    pub(crate) fn apply(self, values: &mut [f32]) {
        match self {
            Self::None => {}
            Self::Gelu => Gelu {}.map_mut(values),
            Self::GeluTanh => ApproxGelu {}.map_mut(values),
            Self::Relu => values.iter_mut().for_each(|x| *x = x.max(0.)),
        }
    }

    /// Replaces each value with the activation's derivative there.
    pub(crate) fn derivatives(self, values: &mut [f32]) {
        match self {
            Self::None => values.fill(1.),
            Self::Gelu => GeluDerivative.map_mut(values),
            Self::GeluTanh => GeluTanhDerivative.map_mut(values),
            Self::Relu => values.iter_mut().for_each(|x| *x = f32::from(*x > 0.)),
        }
    }
}

/// `Φ(x) + x · φ(x)`
struct GeluDerivative;

impl SimdUnaryOp<f32> for GeluDerivative {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let half = ops.splat(0.5);
        let below = ops.mul_add(Erf::apply(isa, ops.mul(x, ops.splat(FRAC_1_SQRT_2))), half, half);
        // The floor keeps the density off subnormal numbers, which are slow on many CPUs.
        let exponent = ops.max(ops.mul(ops.mul(x, x), ops.splat(-0.5)), ops.splat(-30.));
        ops.mul_add(ops.mul(x, ops.splat(TAU.sqrt().recip())), Exp::apply(isa, exponent), below)
    }
}

/// `(1 + t + x · (1 - t²) · (a + 3b·x²)) / 2`, where `t = tanh(a·x + b·x³)`
struct GeluTanhDerivative;

impl SimdUnaryOp<f32> for GeluTanhDerivative {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let [a, b] = Activation::TANH_TERMS;
        let square = ops.mul(x, x);
        let t = Tanh::apply(isa, ops.mul(x, ops.mul_add(square, ops.splat(b), ops.splat(a))));
        let inner = ops.mul(x, ops.mul_add(square, ops.splat(3. * b), ops.splat(a)));
        let twice = ops.mul_add(ops.sub(ops.one(), ops.mul(t, t)), inner, ops.add(t, ops.one()));
        ops.mul(twice, ops.splat(0.5))
    }
}
