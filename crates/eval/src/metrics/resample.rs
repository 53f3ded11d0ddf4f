//! The bootstrap. Every system on a text is resampled with the same draws, so they stay paired.

use rand::{prelude::*, rngs::ChaCha8Rng};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedAMatrix};
use rten_tensor::NdTensorView;
use serde::{Deserialize, Serialize};

use super::{
    seeds::{SeedResampler, mean, standard_deviation},
    statistic::Statistic,
    units::ResamplingUnits,
};

/// Intervals from fewer units than this would be far too narrow, so there are none.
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

/// A statistic's value and its 95% percentile interval. For a system that was trained with several
/// seeds, the value is their mean, and the interval allows for the seeds as well as the text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    /// Both ends are `None` if there is too little text for an interval.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// The standard deviation between the seeds, if there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sd: Option<f64>,
}

/// Holds the bootstrap draws and permutations that all systems on one text share.
pub struct Resampler {
    pub resampling: Resampling,
    pub(super) seeds: SeedResampler,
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

/// A figure's mean over a system's seeds, without an interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Mean {
    pub value: f64,
    /// The standard deviation between the seeds, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sd: Option<f64>,
}

impl Mean {
    pub fn of(values: &[f64]) -> Self {
        Self { value: mean(values), sd: standard_deviation(values) }
    }
}

impl From<Estimate> for Mean {
    fn from(Estimate { value, sd, .. }: Estimate) -> Self {
        Self { value, sd }
    }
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
            for _ in 0..count {
                resample[rng.random_range(0..count)] += 1.;
            }
        }
        swaps.fill_with(|| f32::from(rng.random::<bool>()));
        let weights = NdTensorView::from_data([2 * resamples, count], &weights[..]);
        let mut resampler = Self {
            resampling: Resampling { unit: units.kind.clone(), units: count, resamples, seed },
            seeds: SeedResampler::new(resamples, seed),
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

    /// Resamples one or more systems in one matrix product.
    pub fn resample_all(&self, systems: &[impl AsRef<[f64]>]) -> Vec<Resampled> {
        let Resampling { units, resamples, .. } = self.resampling;
        let width = systems[0].as_ref().len() / units;
        let columns = systems.len() * width;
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
        let of_system = |sums: &[f32], system: usize| {
            let mut part = Vec::with_capacity(resamples * width);
            for row in sums.chunks(columns) {
                part.extend(row[system * width..][..width].iter().map(|&n| f64::from(n)));
            }
            part
        };
        let resampled = |(index, system): (usize, &_)| Resampled {
            total: sum(AsRef::<[f64]>::as_ref(system).chunks(width), width),
            drawn: of_system(drawn, index),
            swapped: of_system(swapped, index),
        };
        systems.iter().enumerate().map(resampled).collect()
    }

    /// `system` holds the system's tallies for each of its seeds.
    pub fn estimate(&self, system: &[Resampled], statistic: Statistic) -> Estimate {
        self.estimate_by(system, &self.gold, |tally, gold| statistic.of(tally, gold)).of_ratio()
    }

    /// Estimates any `figure` that is computed from a system's tally and the gold's, and that
    /// cannot be negative.
    pub(super) fn estimate_by(
        &self,
        system: &[Resampled],
        gold: &Resampled,
        figure: impl Fn(&[f64], &[f64]) -> f64,
    ) -> Estimate {
        let values: Vec<_> = system.iter().map(|seed| figure(&seed.total, &gold.total)).collect();
        let mut draws = mean_draws(system, gold, figure);
        add(&mut draws, &self.seeds.errors(&values));
        let estimate = self.with_interval(mean(&values), standard_deviation(&values), draws);
        Estimate { low: estimate.low.map(|low| low.max(0.)), ..estimate }
    }

    /// Gives `value` the interval of its `draws`, if the text is long enough for one.
    pub(super) fn with_interval(&self, value: f64, sd: Option<f64>, draws: Vec<f64>) -> Estimate {
        let (low, high) = self.resampling.is_trusted().then(|| central_range(draws)).unzip();
        Estimate { value, low, high, sd }
    }

    /// The statistic on the original text, for each of a system's seeds.
    pub fn values(&self, system: &[Resampled], statistic: Statistic) -> Vec<f64> {
        system.iter().map(|seed| statistic.of(&seed.total, &self.gold.total)).collect()
    }
}

/// Computes `figure` in each resample of the text, as its mean over the system's seeds.
pub(super) fn mean_draws(
    system: &[Resampled],
    gold: &Resampled,
    figure: impl Fn(&[f64], &[f64]) -> f64,
) -> Vec<f64> {
    let width = gold.total.len();
    let mut means = vec![0.; gold.drawn.len() / width];
    for seed in system {
        let tallies = seed.drawn.chunks(width).zip(gold.drawn.chunks(width));
        for (mean, (tally, gold)) in means.iter_mut().zip(tallies) {
            *mean += figure(tally, gold) / system.len() as f64;
        }
    }
    means
}

impl Estimate {
    pub fn interval(self) -> Option<[f64; 2]> {
        Some([self.low?, self.high?])
    }

    /// The same for a figure that cannot exceed 1.
    pub(super) fn of_ratio(self) -> Self {
        Self { high: self.high.map(|high| high.min(1.)), ..self }
    }
}

/// The lowest and the highest of the central 95% of `draws`.
pub(super) fn central_range(mut draws: Vec<f64>) -> (f64, f64) {
    let tail = draws.len() / 40;
    let last = draws.len() - 1;
    let mut nth = |rank| *draws.select_nth_unstable_by(rank, f64::total_cmp).1;
    (nth(tail), nth(last - tail))
}

pub(super) fn add(sums: &mut [f64], more: &[f64]) {
    for (sum, n) in sums.iter_mut().zip(more) {
        *sum += n;
    }
}

pub fn sum<'a>(tallies: impl Iterator<Item = &'a [f64]>, width: usize) -> Vec<f64> {
    let mut total = vec![0.; width];
    for tally in tallies {
        add(&mut total, tally);
    }
    total
}
