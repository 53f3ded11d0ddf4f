//! An alignment with the fewest substitutions, deletions and insertions of words.
//!
//! The path is found by halving the reference (Hirschberg), so memory grows with the words. Where
//! there are few edits, only the diagonals that they can reach are searched (Ukkonen).

use virgule_core::{error::Result, refuse};
use virgule_text::Label;

use super::bit_parallel::{self, Cut};

/// Texts that are longer than this on both sides are aligned only if they are nearly the same.
const MAX_WORDS: usize = 300_000;

/// The most cells that are filled to learn whether two texts are nearly the same.
const MAX_FIRST_CELLS: usize = 300_000_000;

/// A band with more cells than this is not searched if bits in parallel are faster.
const SMALL_BAND: usize = 1_000_000;

const FIRST_BAND: usize = 64;

/// The cost of one word's edit. A mark that differs costs 1, so marks only choose among the
/// alignments that have the fewest edits.
const EDIT: u64 = 1 << 32;
const UNREACHED: u64 = u64::MAX / 2;

/// A word, as a number that it shares with the words equal to it, and the mark after it.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub word: u32,
    pub mark: Label,
}

/// Returns the positions of the words that are paired, because they are equal or substituted.
pub(super) fn align(reference: &[Token], hypothesis: &[Token]) -> Result<Vec<(usize, usize)>> {
    let narrow = FIRST_BAND + reference.len().abs_diff(hypothesis.len());
    let mut most = reference.len().max(hypothesis.len());
    let mut is_near = false;
    if reference.len() * narrow.min(hypothesis.len()) <= MAX_FIRST_CELLS {
        let band = Band::new(reference.len(), hypothesis.len(), narrow);
        most = edits(band.last_row(reference.iter(), hypothesis)[hypothesis.len()]);
        is_near = most <= narrow;
    }
    if !is_near && reference.len() * hypothesis.len() > MAX_WORDS * MAX_WORDS {
        refuse!(
            "its {} words and the reference's {} are too many to align, as the limit is about \
             {MAX_WORDS} on each side; give each recording a file of its own",
            hypothesis.len(),
            reference.len()
        );
    }
    let mut pairs = Vec::with_capacity(reference.len());
    trace(reference, 0, hypothesis, 0, most, &mut pairs);
    Ok(pairs)
}

/// Adds the pairs of two stretches that are at most `edits_between` apart. They start at `row` and `column`.
fn trace(
    reference: &[Token],
    row: usize,
    hypothesis: &[Token],
    column: usize,
    edits_between: usize,
    pairs: &mut Vec<(usize, usize)>,
) {
    match reference {
        _ if reference.is_empty() || hypothesis.is_empty() => {}
        _ if edits_between == 0 => pairs.extend((row..).zip(column..).take(reference.len())),
        &[only] => {
            // Every other word is inserted, so a pair also saves what its own insertion would cost.
            let cost =
                |&at: &usize| EDIT + 1 + paired(only, hypothesis[at]) - alone(hypothesis[at]);
            pairs.extend((0..hypothesis.len()).min_by_key(cost).map(|at| (row, column + at)));
        }
        _ => {
            let cut = halve(reference, hypothesis, edits_between);
            let (early, late) = reference.split_at(cut.row);
            let (left, right) = hypothesis.split_at(cut.column);
            trace(early, row, left, column, cut.edits_before, pairs);
            trace(late, row + cut.row, right, column + cut.column, cut.edits_after, pairs);
        }
    }
}

/// Finds a cell of the best path, about half way down the reference.
fn halve(reference: &[Token], hypothesis: &[Token], edits_between: usize) -> Cut {
    if reference.len() * edits_between > SMALL_BAND && 64 * edits_between > hypothesis.len() {
        let words = |tokens: &[Token]| tokens.iter().map(|token| token.word).collect::<Vec<_>>();
        return bit_parallel::cut(&words(reference), &words(hypothesis));
    }
    let band = Band::new(reference.len(), hypothesis.len(), edits_between);
    let (early, late) = reference.split_at(reference.len() / 2);
    let reversed: Vec<_> = hypothesis.iter().rev().copied().collect();
    let forward = band.last_row(early.iter(), hypothesis);
    let backward = band.last_row(late.iter().rev(), &reversed);
    let cells = forward.into_iter().zip(backward.into_iter().rev()).enumerate();
    let (column, (before, after)) =
        cells.min_by_key(|(_, (before, after))| before + after).expect("a row has a cell");
    Cut { row: early.len(), column, edits_before: edits(before), edits_after: edits(after) }
}

/// How far left and right of the main diagonal a path may stray.
#[derive(Clone, Copy)]
struct Band {
    left: usize,
    right: usize,
}

impl Band {
    /// The band that holds every path with at most `edits` edits.
    fn new(rows: usize, columns: usize, edits: usize) -> Self {
        let slack = (edits - rows.abs_diff(columns)) / 2;
        Self {
            left: rows.saturating_sub(columns) + slack,
            right: columns.saturating_sub(rows) + slack,
        }
    }

    /// The least cost of aligning all of `reference` with each prefix of `hypothesis`.
    fn last_row<'a>(
        self,
        reference: impl Iterator<Item = &'a Token>,
        hypothesis: &[Token],
    ) -> Vec<u64> {
        let mut costs = vec![UNREACHED; hypothesis.len() + 1];
        costs[0] = 0;
        for (column, &token) in hypothesis.iter().enumerate().take(self.right) {
            costs[column + 1] = costs[column] + alone(token);
        }
        for (row, &word) in (1usize..).zip(reference) {
            let first = row.saturating_sub(self.left + 1);
            let last = (row + self.right).min(hypothesis.len());
            let mut diagonal = costs[first];
            let deleted = alone(word);
            let mut left = if row > self.left { UNREACHED } else { diagonal + deleted };
            costs[first] = left;
            for (cell, &token) in costs[first + 1..=last].iter_mut().zip(&hypothesis[first..last]) {
                left =
                    (diagonal + paired(word, token)).min(*cell + deleted).min(left + alone(token));
                diagonal = std::mem::replace(cell, left);
            }
        }
        costs
    }
}

fn paired(a: Token, b: Token) -> u64 {
    EDIT * u64::from(a.word != b.word) + u64::from(a.mark != b.mark)
}

/// The cost of deleting or inserting a word.
fn alone(token: Token) -> u64 {
    EDIT + u64::from(token.mark != Label::NONE)
}

fn edits(cost: u64) -> usize {
    (cost / EDIT) as usize
}
