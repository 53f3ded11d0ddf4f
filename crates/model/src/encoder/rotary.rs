//! The frequencies of rotary position embeddings, with the scalings that stretch them over longer
//! texts than the encoder was pretrained on.

use std::f32::consts::TAU;

use virgule_kernels::RotaryTable;

/// The rotary embeddings of one kind of layer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rotary {
    pub theta: f32,
    pub scaling: RotaryScaling,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RotaryScaling {
    None,
    /// Every frequency is divided by this factor.
    Linear(f32),
    /// YaRN (Peng and others, 2023) divides only the low frequencies by `factor`.
    Yarn {
        factor: f32,
        /// The length that the encoder was pretrained at.
        length: f32,
        /// A frequency that turns more often within `length` than the first of these stays as it
        /// is, and one that turns less often than the second is scaled in full.
        turns: [f32; 2],
        /// Whether those two bounds are rounded outwards to whole dimensions.
        truncate: bool,
        /// What queries and keys are multiplied by.
        gain: f32,
    },
}

impl Rotary {
    /// The angle by which each pair of a head's values turns from one position to the next.
    pub fn frequencies(self, head_size: usize) -> Vec<f32> {
        let size = head_size as f32;
        let scaled = |pair: usize| {
            let frequency = self.theta.powf((2 * pair) as f32 / size).recip();
            match self.scaling {
                RotaryScaling::None => frequency,
                RotaryScaling::Linear(factor) => frequency / factor,
                RotaryScaling::Yarn { factor, length, turns, truncate, .. } => {
                    let pair_with =
                        |turns: f32| size / 2. * (length / (turns * TAU)).log(self.theta);
                    let [low, high] = turns.map(pair_with);
                    let [low, high] =
                        if truncate { [low.floor(), high.ceil()] } else { [low, high] };
                    let low = low.max(0.);
                    let high = high.min(size - 1.);
                    let width = if high == low { 1e-3 } else { high - low };
                    let share = ((pair as f32 - low) / width).clamp(0., 1.);
                    frequency * (1. - share + share / factor)
                }
            }
        };
        (0..head_size / 2).map(scaled).collect()
    }

    /// What the rotated values are multiplied by.
    pub fn gain(self) -> f32 {
        match self.scaling {
            RotaryScaling::Yarn { gain, .. } => gain,
            _ => 1.,
        }
    }

    pub(super) fn table(self, head_size: usize, positions: usize) -> RotaryTable {
        RotaryTable::new(&self.frequencies(head_size), self.gain(), positions)
    }
}
