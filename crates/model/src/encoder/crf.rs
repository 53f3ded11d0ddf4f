//! A linear-chain conditional random field over one window's words. There are so few labels that it
//! is computed on the CPU, whichever device runs the encoder.

/// The scores of a CRF. A path's score is the sum of its emission and transition scores. A window
/// is cut from running text, so there are no start or end scores.
pub struct Crf<'a> {
    /// `[words, labels]`, with at least one word.
    pub emissions: &'a [f32],
    /// `[label before, label after]`
    pub transitions: &'a [f32],
}

/// The partition function and the marginal probabilities over all label paths.
pub struct CrfMarginals {
    /// The log partition function, which is the log-sum-exp of all paths' scores.
    pub log_total: f64,
    /// `[words, labels]`: each label's probability.
    pub labels: Vec<f64>,
    /// `[before, after]`: the expected number of times that each transition is taken.
    pub transitions: Vec<f64>,
}

impl Crf<'_> {
    pub fn score(&self, path: &[usize]) -> f64 {
        let labels: f64 =
            path.iter().enumerate().map(|(word, &label)| self.emission(word, label)).sum();
        labels + path.windows(2).map(|pair| self.transition(pair[0], pair[1])).sum::<f64>()
    }

    /// Computes the marginals with the forward-backward algorithm.
    pub fn marginals(&self) -> CrfMarginals {
        let labels = self.labels();
        let words = self.words();
        let forward = self.forward(log_sum_exp);
        let log_total = log_sum_exp(&forward[words - 1]);
        let mut backward = vec![vec![0.; labels]; words];
        let mut transitions = vec![0.; labels * labels];
        for word in (1..words).rev() {
            for before in 0..labels {
                let onward = |after| {
                    self.transition(before, after)
                        + self.emission(word, after)
                        + backward[word][after]
                };
                let onward: Vec<_> = (0..labels).map(onward).collect();
                for (taken, rest) in transitions[before * labels..].iter_mut().zip(&onward) {
                    *taken += (forward[word - 1][before] + rest - log_total).exp();
                }
                backward[word - 1][before] = log_sum_exp(&onward);
            }
        }
        let through = forward.iter().flatten().zip(backward.iter().flatten());
        let labels = through.map(|(to, from)| (to + from - log_total).exp()).collect();
        CrfMarginals { log_total, labels, transitions }
    }

    /// Finds the most probable label path with the Viterbi algorithm.
    pub fn best_path(&self) -> Vec<usize> {
        let mut path: Vec<usize> = Vec::new();
        for reaching in self.forward(highest).iter().rev() {
            let score = |&label: &usize| {
                reaching[label] + path.last().map_or(0., |&after| self.transition(label, after))
            };
            let best = (0..self.labels()).max_by(|a, b| score(a).total_cmp(&score(b)));
            path.extend(best);
        }
        path.reverse();
        path
    }

    /// For each word and label, reduces the scores of the paths that end there with `join`.
    fn forward(&self, join: fn(&[f64]) -> f64) -> Vec<Vec<f64>> {
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for word in 0..self.words() {
            let reach = |label| {
                let from = |row: &Vec<f64>| {
                    let ways = row
                        .iter()
                        .enumerate()
                        .map(|(before, score)| score + self.transition(before, label));
                    join(&ways.collect::<Vec<_>>())
                };
                self.emission(word, label) + rows.last().map_or(0., from)
            };
            rows.push((0..self.labels()).map(reach).collect());
        }
        rows
    }

    fn labels(&self) -> usize {
        self.transitions.len().isqrt()
    }

    fn words(&self) -> usize {
        self.emissions.len() / self.labels()
    }

    fn emission(&self, word: usize, label: usize) -> f64 {
        self.emissions[word * self.labels() + label].into()
    }

    fn transition(&self, before: usize, after: usize) -> f64 {
        self.transitions[before * self.labels() + after].into()
    }
}

fn highest(scores: &[f64]) -> f64 {
    scores.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

fn log_sum_exp(scores: &[f64]) -> f64 {
    let most = highest(scores);
    most + scores.iter().map(|score| (score - most).exp()).sum::<f64>().ln()
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn likelihood_expectations_and_best_path_equal_brute_force() {
        let mut random = StdRng::seed_from_u64(0);
        for _ in 0..200 {
            let labels = random.random_range(2..=6usize);
            let words = random.random_range(1..=5);
            let mut draw =
                |count| (0..count).map(|_| random.random_range(-4f32..4.)).collect::<Vec<_>>();
            let emissions = draw(words * labels);
            let transitions = draw(labels * labels);
            let chain = Crf { emissions: &emissions, transitions: &transitions };

            let mut by_label = vec![0.; emissions.len()];
            let mut by_transition = vec![0.; transitions.len()];
            let mut paths = Vec::new();
            for code in 0..labels.pow(words as u32) {
                let path: Vec<_> =
                    (0..words as u32).map(|at| code / labels.pow(at) % labels).collect();
                let cells: Vec<_> = (0..words).map(|word| word * labels + path[word]).collect();
                let steps: Vec<_> =
                    (1..words).map(|word| path[word - 1] * labels + path[word]).collect();
                let scores = cells
                    .iter()
                    .map(|&at| emissions[at])
                    .chain(steps.iter().map(|&at| transitions[at]));
                let weight = scores.map(f64::from).sum::<f64>().exp();
                for &at in cells.iter() {
                    by_label[at] += weight;
                }
                for &at in steps.iter() {
                    by_transition[at] += weight;
                }
                paths.push((path, weight));
            }
            let total: f64 = paths.iter().map(|(_, weight)| weight).sum();

            let expected = chain.marginals();
            let (any, weight) = paths.choose(&mut random).unwrap();
            assert!((chain.score(any) - expected.log_total - (weight / total).ln()).abs() < 1e-9);
            let found = expected.labels.iter().chain(&expected.transitions);
            for (found, sum) in found.zip(by_label.iter().chain(&by_transition)) {
                assert!((found - sum / total).abs() < 1e-9);
            }
            assert_eq!(
                chain.best_path(),
                paths.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
            );
        }
    }
}
