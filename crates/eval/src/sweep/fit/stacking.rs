//! Stacking: a multinomial logistic regression on the members' log probabilities.
//!
//! A label's score is its bias plus a weighted sum of the members' log probabilities of it.
//! The likelihood is concave and there are few weights, so Newton's method finds them in a few
//! steps.

use nalgebra::{DMatrix, DVector};
use virgule_core::{prediction::PROBABILITY_TABLES, vote::log_likelihood_ratios};
use virgule_text::Label;

use super::{rounded, sample::SampledWord};
use crate::sweep::{scorer::Scorer, variant::VoteVariant};

/// The strength of the L2 penalty towards the log-average rule. Rare labels' weights stay near that
/// rule.
const L2_PENALTY: f64 = 1.;
const MAX_STEPS: usize = 30;
/// A step that gains less log likelihood than this, over all the words, is the last.
const MIN_GAIN: f64 = 0.05;
/// The number of words in one matrix product when the Hessian is computed.
const CHUNK: usize = 512;

struct Regression<'a> {
    words: &'a [SampledWord],
    gold: Vec<usize>,
    /// The labels that the corpus does not use. Their weights keep their initial values.
    unlabelled: Vec<usize>,
    /// `[words, labels, inputs]`: each member's log probability, then 1 for the bias.
    features: Vec<f64>,
    inputs: usize,
    /// The initial weights, which the penalty pulls towards. All weights here are `[labels,
    /// inputs]`.
    prior: DVector<f64>,
}

pub(super) fn fit(variant: &VoteVariant, words: &[SampledWord], scorer: &Scorer) -> VoteVariant {
    let members = scorer.members(variant);
    let marks = scorer.marks;
    let inputs = members.len() + 1;
    let are_timing: Vec<_> = variant.are_timing(scorer.points).collect();
    let mut features = Vec::with_capacity(words.len() * marks.len() * inputs);
    for (word, label) in words.iter().flat_map(|word| (0..marks.len()).map(move |l| (word, l))) {
        let read = members.iter().zip(&are_timing).map(|(member, &is_timing)| {
            let probability = member.marks().probabilities_of(word.index, marks.len())[label];
            if is_timing {
                let ratios = log_likelihood_ratios(member, word.index, marks.len());
                ratios.and_then(|mut ratios| ratios.nth(label)).unwrap_or(0.)
            } else if member.marks().abstains {
                0.
            } else {
                PROBABILITY_TABLES.log[usize::from(probability.to_bits())]
            }
        });
        features.extend(read.chain([1.]));
    }
    let even =
        |i: usize, _| if i % inputs < members.len() { 1. / members.len() as f64 } else { 0. };
    let prior = DVector::from_fn(marks.len() * inputs, even);
    let gold =
        words.iter().map(|word| marks.as_labelled(scorer.gold[word.index].0).index()).collect();
    let unlabelled =
        marks.iter().filter(|&mark| !marks.is_labelled(mark)).map(Label::index).collect();
    let weights = Regression { words, gold, unlabelled, features, inputs, prior }.solve();

    let by_label = |input: usize| {
        let weight = |mark: Label| rounded(weights[mark.index() * inputs + input]);
        marks.iter().map(|mark| (marks.symbol(mark).into(), weight(mark))).collect()
    };
    variant.with(|vote| {
        let names = variant.names(scorer.points).enumerate();
        vote.stacking = names.map(|(input, name)| (name.into(), by_label(input))).collect();
        vote.offsets = by_label(members.len());
    })
}

impl Regression<'_> {
    fn solve(&self) -> DVector<f64> {
        let mut weights = self.prior.clone();
        let (mut loss, mut probabilities) = self.predict(&weights);
        for _ in 0..MAX_STEPS {
            let Some(mut step) = self.newton_step(&weights, &probabilities) else { break };
            let before = loss;
            // Far from the optimum, a whole step can overshoot.
            for _ in 0..20 {
                let (new_loss, new_probabilities) = self.predict(&(&weights - &step));
                if new_loss <= before {
                    weights -= step;
                    loss = new_loss;
                    probabilities = new_probabilities;
                    break;
                }
                step /= 2.;
            }
            if before - loss < MIN_GAIN {
                break;
            }
        }
        weights
    }

    /// The loss, and the `[words, labels]` probabilities.
    fn predict(&self, weights: &DVector<f64>) -> (f64, Vec<f64>) {
        let labels = weights.len() / self.inputs;
        let by_label = weights.as_slice().chunks(self.inputs).cycle();
        let dot = |(x, w): (&[f64], &[f64])| x.iter().zip(w).map(|(x, w)| x * w).sum::<f64>();
        let mut scores: Vec<_> = self.features.chunks(self.inputs).zip(by_label).map(dot).collect();
        let mut loss = L2_PENALTY / 2. * (weights - &self.prior).norm_squared();
        for ((scores, word), &gold) in scores.chunks_mut(labels).zip(self.words).zip(&self.gold) {
            for &label in &self.unlabelled {
                scores[label] = f64::NEG_INFINITY;
            }
            let most = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let behind = most - scores[gold];
            for score in scores.iter_mut() {
                *score = (*score - most).exp();
            }
            let total: f64 = scores.iter().sum();
            for score in scores.iter_mut() {
                *score /= total;
            }
            loss += word.weight * (behind + total.ln());
        }
        (loss, scores)
    }

    /// Returns the inverse Hessian times the gradient.
    fn newton_step(&self, weights: &DVector<f64>, probabilities: &[f64]) -> Option<DVector<f64>> {
        let size = weights.len();
        let inputs = self.inputs;
        let labels = weights.len() / self.inputs;
        let mut gradient = L2_PENALTY * (weights - &self.prior);
        let mut hessian = L2_PENALTY * DMatrix::identity(size, size);
        for (chunk, features) in self.features.chunks(CHUNK * size).enumerate() {
            // There is a column for each word. The Hessian of a softmax is diag(p) - p pᵀ.
            let mut plain = DMatrix::from_column_slice(size, features.len() / size, features);
            let mut scaled = plain.clone();
            let columns = plain
                .as_mut_slice()
                .chunks_mut(inputs)
                .zip(scaled.as_mut_slice().chunks_mut(inputs));
            for (place, (plain, scaled)) in (chunk * CHUNK * labels..).zip(columns) {
                let word = place / labels;
                let label = place % labels;
                let p = probabilities[place];
                let weight = self.words[word].weight;
                let error = weight * (p - f64::from(label == self.gold[word]));
                let root = weight.sqrt();
                for input in 0..inputs {
                    gradient[label * inputs + input] += error * plain[input];
                    plain[input] *= root;
                    scaled[input] *= root * p;
                }
            }
            let transposed = scaled.transpose();
            hessian.gemm(-1., &scaled, &transposed, 1.);
            for at in (0..size).step_by(inputs) {
                let mut block = hessian.view_mut((at, at), (inputs, inputs));
                block.gemm(1., &plain.rows(at, inputs), &transposed.columns(at, inputs), 1.);
            }
        }
        Some(hessian.cholesky()?.solve(&gradient))
    }
}
