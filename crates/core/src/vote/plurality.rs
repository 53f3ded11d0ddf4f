//! The vote on a head that the spec's rule does not govern, such as the capitals.

use virgule_text::Label;

use crate::prediction::HeadPrediction;

/// Gives each word the label with the most weight behind it, among the members that vote on this
/// head. `weights` has the members' weights on each word. A tie goes to the later label, because a
/// head lists its commonest labels first.
pub(super) fn plurality(
    members: &[&HeadPrediction],
    weights: &[&[f64]],
    labels: usize,
) -> Vec<Label> {
    let mut scores = vec![0.; labels];
    let decide = |(word, weights): (usize, &&[f64])| {
        scores.fill(0.);
        for (member, weight) in voters(members, weights) {
            scores[member.labels[word].index()] += weight;
        }
        let chosen = (0..labels).filter(|&label| scores[label] > 0.);
        let best = chosen.max_by(|&a, &b| f64::total_cmp(&scores[a], &scores[b]));
        Label(best.unwrap_or(0) as u8)
    };
    weights.iter().enumerate().map(decide).collect()
}

/// The weighted mean of the voting members' probabilities, or `None` unless they all have some.
pub(super) fn mean_probabilities(
    members: &[&HeadPrediction],
    weights: &[&[f64]],
    labels: usize,
) -> Option<Vec<f32>> {
    if members.iter().any(|member| member.votes() && member.probabilities.is_none()) {
        return None;
    }
    let mut mean = vec![0.; weights.len() * labels];
    for (word, (sums, weights)) in mean.chunks_mut(labels).zip(weights).enumerate() {
        let total: f64 = voters(members, weights).map(|(_, weight)| weight).sum();
        for (member, weight) in voters(members, weights) {
            for (sum, probability) in sums.iter_mut().zip(member.probabilities_of(word, labels)) {
                *sum += (weight / total) as f32 * probability;
            }
        }
    }
    Some(mean)
}

fn voters<'a>(
    members: &[&'a HeadPrediction],
    weights: &[f64],
) -> impl Iterator<Item = (&'a HeadPrediction, f64)> {
    let all = members.iter().copied().zip(weights.iter().copied());
    all.filter(|(member, weight)| *weight > 0. && member.votes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_without_the_head_abstain_and_ties_go_to_the_rarer_label() {
        let members = [vec![0, 0], vec![0, 2], vec![1, 1], vec![]]
            .map(|labels| HeadPrediction::of_labels(labels.into_iter().map(Label).collect()));
        let winners = |weights: &[f64]| plurality(&members.each_ref(), &[weights; 2], 8);
        assert_eq!(winners(&[1., 1., 1., 9.]), [Label(0), Label(2)]);
        assert_eq!(winners(&[1., 1., 3., 9.]), [Label(1), Label(1)]);
        assert_eq!(winners(&[0., 0., 0., 9.]), [Label::NONE; 2]);
    }
}
