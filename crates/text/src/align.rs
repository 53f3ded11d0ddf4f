//! Word-by-word alignment of two copies of a text.

/// How many words apart two copies may drift and still be brought back in step.
const MAX_DRIFT: usize = 200;

/// How many words in a row must match for the copies to be aligned again after a difference.
const ANCHOR: usize = 2;

/// Returns the pairs of positions at which `original` and `copy` have the same word. The two texts
/// differ when somebody has corrected only one of them.
pub fn align<Word: PartialEq>(original: &[Word], copy: &[Word]) -> Vec<(usize, usize)> {
    let agree = |i: usize, j: usize| {
        i < original.len()
            && j < copy.len()
            && original[i..].iter().zip(&copy[j..]).take(ANCHOR).all(|(a, b)| a == b)
    };
    let mut pairs = Vec::new();
    let (mut i, mut j) = (0, 0);
    while i < original.len() && j < copy.len() {
        if original[i] != copy[j] {
            let mut skips = (1..=MAX_DRIFT).flat_map(|sum| (0..=sum).map(move |a| (a, sum - a)));
            let skip = skips.find(|(a, b)| agree(i + a, j + b));
            let (a, b) = skip.unwrap_or((MAX_DRIFT / 2, MAX_DRIFT / 2));
            i += a;
            j += b;
            continue;
        }
        pairs.push((i, j));
        i += 1;
        j += 1;
    }
    pairs
}
