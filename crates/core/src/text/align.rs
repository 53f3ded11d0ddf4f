//! Two copies of a text, word against word.

/// How many words apart two copies may drift and still be brought back in step.
const MAX_DRIFT: usize = 200;

/// Words in a row that must agree after a difference.
const ANCHOR: usize = 2;

/// Pairs of positions at which `original` and `copy` have the same word. They differ when
/// somebody has corrected only one.
pub fn align(original: &[&str], copy: &[&str]) -> Vec<(usize, usize)> {
    let agree = |i: usize, j: usize| {
        i < original.len()
            && j < copy.len()
            && original[i..].iter().zip(&copy[j..]).take(ANCHOR).all(|(a, b)| a == b)
    };
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < original.len() && j < copy.len() {
        if original[i] != copy[j] {
            let mut skips = (1..=MAX_DRIFT).flat_map(|sum| (0..=sum).map(move |a| (a, sum - a)));
            let skip = skips.find(|(a, b)| agree(i + a, j + b));
            let (a, b) = skip.unwrap_or((MAX_DRIFT / 2, MAX_DRIFT / 2));
            (i, j) = (i + a, j + b);
            continue;
        }
        pairs.push((i, j));
        (i, j) = (i + 1, j + 1);
    }
    pairs
}
