//! The bootstrap. Every system on a text is resampled with the same draws, so they stay paired.

use rand::{prelude::*, rngs::ChaCha8Rng};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedAMatrix};
use rten_tensor::NdTensorView;
use serde::{Deserialize, Serialize};

use super::{statistic::Statistic, units::ResamplingUnits};

/// Intervals from fewer units than this are far too narrow.
const FEWEST_TRUSTED_UNITS: usize = 10;

/// How intervals and tests were made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Resampling {
    /// What was resampled, in the plural.
    pub unit: String,
    pub units: usize,
    pub resamples: usize,
    pub seed: u64,
}

/// A statistic's value and its 95% percentile interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// Holds the bootstrap draws and permutations that all systems on one text share.
pub struct Resampler {
    pub resampling: Resampling,
    pub(super) width: usize,
    /// `[2 × resamples, units]`: how often each resample draws each unit, and below that, whether
    /// each permutation swaps it.
    weights: PackedAMatrix<f32>,
    pub(super) gold: Resampled,
}

/// One system's tallies, summed.
#[derive(Default)]
pub struct Resampled {
    /// The sum over the original text.
    pub(super) total: Vec<f64>,
    /// `[resamples, width]`: the sum over each resample.
    pub(super) drawn: Vec<f64>,
    /// `[resamples, width]`: the sum over the units that each permutation swaps.
    pub(super) swapped: Vec<f64>,
}

impl Resampling {
    pub fn is_trusted(&self) -> bool {
        self.units >= FEWEST_TRUSTED_UNITS
    }
}

impl Resampler {
    /// `gold` holds the gold's own tally for each of `units`, of which there is at least one.
    pub fn new(units: &ResamplingUnits, gold: &[f64], resamples: usize, seed: u64) -> Self {
        let count = units.len();
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut weights = vec![0.; 2 * resamples * count];
        let (draws, swaps) = weights.split_at_mut(resamples * count);
        for resample in draws.chunks_mut(count) {
            (0..count).for_each(|_| resample[rng.random_range(0..count)] += 1.);
        }
        swaps.fill_with(|| f32::from(rng.random::<bool>()));
        let weights = NdTensorView::from_data([2 * resamples, count], &weights[..]);
        let mut resampler = Self {
            resampling: Resampling { unit: units.kind.clone(), units: count, resamples, seed },
            width: gold.len() / count,
            weights: GemmExecutor::<f32>::new().prepack_a(weights),
            gold: Resampled::default(),
        };
        resampler.gold = resampler.resample(gold);
        resampler
    }

    /// `tallies` holds one system's tally for each unit.
    pub fn resample(&self, tallies: &[f64]) -> Resampled {
        self.resample_all(&[tallies]).remove(0)
    }

    /// Resamples several systems in one matrix product.
    pub fn resample_all(&self, systems: &[impl AsRef<[f64]>]) -> Vec<Resampled> {
        let Resampling { units, resamples, .. } = self.resampling;
        let (width, columns) = (self.width, systems.len() * self.width);
        // An f32 counts exactly up to 16 million, and beyond that its error is far smaller than any
        // interval.
        let mut tallies = Vec::with_capacity(units * columns);
        for unit in 0..units {
            for system in systems {
                tallies.extend(system.as_ref()[unit * width..][..width].iter().map(|&n| n as f32));
            }
        }
        let tallies = GemmInputB::Unpacked(NdTensorView::from_data([units, columns], &tallies[..]));
        let mut sums = vec![0.; 2 * resamples * columns];
        GemmExecutor::<f32>::new()
            .gemm(&mut sums, GemmInputA::Packed(&self.weights), tallies, GemmOptions::default())
            .expect("every system has a tally for every unit");

        let (drawn, swapped) = sums.split_at(resamples * columns);
        let own = |sums: &[f32], system: usize| {
            let mut own = Vec::with_capacity(resamples * width);
            for row in sums.chunks(columns) {
                own.extend(row[system * width..][..width].iter().map(|&n| f64::from(n)));
            }
            own
        };
        let resampled = |(index, system): (usize, &_)| Resampled {
            total: sum(AsRef::<[f64]>::as_ref(system).chunks(width), width),
            drawn: own(drawn, index),
            swapped: own(swapped, index),
        };
        systems.iter().enumerate().map(resampled).collect()
    }

    pub fn estimate(&self, system: &Resampled, statistic: Statistic) -> Estimate {
        Estimate::new(statistic.of(&system.total, &self.gold.total), self.draws(system, statistic))
    }

    /// Computes the statistic in each resample.
    pub(super) fn draws(&self, system: &Resampled, statistic: Statistic) -> Vec<f64> {
        let tallies = system.drawn.chunks(self.width).zip(self.gold.drawn.chunks(self.width));
        tallies.map(|(system, gold)| statistic.of(system, gold)).collect()
    }
}

impl Estimate {
    pub(super) fn new(value: f64, mut draws: Vec<f64>) -> Self {
        let (tail, last) = (draws.len() / 40, draws.len() - 1);
        let mut nth = |rank| *draws.select_nth_unstable_by(rank, f64::total_cmp).1;
        Self { value, low: nth(tail), high: nth(last - tail) }
    }
}

/// Adds up tallies of `width` numbers.
pub fn sum<'a>(tallies: impl Iterator<Item = &'a [f64]>, width: usize) -> Vec<f64> {
    let mut total = vec![0.; width];
    tallies.for_each(|tally| total.iter_mut().zip(tally).for_each(|(sum, n)| *sum += n));
    total
}
