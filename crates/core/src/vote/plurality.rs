//! The vote on a head that the spec's rule does not govern, such as the capitals.

use virgule_text::Label;

use crate::prediction::HeadPrediction;

/// Gives each word the label with the most weight behind it, among the members that vote on this
/// head. A tie goes to the later label, because a head lists its commonest labels first.
pub(super) fn plurality(members: &[&HeadPrediction], weights: &[f64], labels: usize) -> Vec<Label> {
    let voters = || members.iter().zip(weights).filter(|(member, _)| member.votes());
    let mut scores = vec![0.; labels];
    let decide = |word: usize| {
        scores.fill(0.);
        voters().for_each(|(member, weight)| scores[member.labels[word].index()] += weight);
        let best = (0..labels).max_by(|&a, &b| f64::total_cmp(&scores[a], &scores[b]));
        Label(best.unwrap_or(0) as u8)
    };
    (0..voters().map(|(member, _)| member.labels.len()).max().unwrap_or(0)).map(decide).collect()
}

/// The weighted mean of the voting members' probabilities, or `None` unless they all have some.
pub(super) fn mean_probabilities(members: &[&HeadPrediction], weights: &[f64]) -> Option<Vec<f32>> {
    let voters = || members.iter().zip(weights).filter(|(member, _)| member.votes());
    let total: f64 = voters().map(|(_, weight)| weight).sum();
    let mut mean = None;
    for (member, weight) in voters() {
        let probabilities = member.probabilities.as_ref()?;
        let sums = mean.get_or_insert_with(|| vec![0.; probabilities.len()]);
        for (sum, probability) in sums.iter_mut().zip(probabilities) {
            *sum += (weight / total) as f32 * probability;
        }
    }
    mean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_without_the_head_abstain_and_ties_go_to_the_rarer_label() {
        let members = [vec![0, 0], vec![0, 2], vec![1, 1], vec![]]
            .map(|labels| HeadPrediction::of_labels(labels.into_iter().map(Label).collect()));
        assert_eq!(plurality(&members.each_ref(), &[1., 1., 1., 9.], 8), [Label(0), Label(2)]);
        assert_eq!(plurality(&members.each_ref(), &[1., 1., 3., 9.], 8), [Label(1), Label(1)]);
        assert_eq!(plurality(&[&members[3]], &[1.], 8), []);
    }
}
