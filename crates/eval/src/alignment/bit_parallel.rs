//! Finds where to halve a long alignment, in a time that does not depend on its edits.
//!
//! Neighbouring cells of the table of edits differ by at most 1, so Myers' algorithm fills 64 of
//! them at once. It counts the edits of words, and knows nothing of marks.

/// How many rows around the middle are tried for a cell that every best alignment goes through.
const CANDIDATE_ROWS: usize = 32;

/// A cell of the table, and the edits on each side of it.
pub(super) struct Cut {
    pub row: usize,
    pub column: usize,
    pub edits_before: usize,
    pub edits_after: usize,
}

/// Returns a cell near the middle row that lies on an alignment with the fewest edits. It lies on
/// all of them unless the texts have next to nothing in common there. `reference` has at least two
/// words.
pub(super) fn cut(reference: &[u32], hypothesis: &[u32]) -> Cut {
    let first = reference.len() / 2;
    let last = (first + CANDIDATE_ROWS).min(reference.len() - 1);
    let reversed = |words: &[u32]| words.iter().rev().copied().collect::<Vec<_>>();
    let forward = last_rows(&reference[..last], hypothesis, last - first);
    let backward = last_rows(&reversed(&reference[first..]), &reversed(hypothesis), last - first);
    let rows = (first..).zip(forward.iter().zip(backward.iter().rev()));
    let cuts = rows.map(|(row, (before, after))| {
        let total = |column: usize| before[column] + after[hypothesis.len() - column];
        let columns = || 0..=hypothesis.len();
        let column = columns().min_by_key(|&column| total(column)).expect("a row has a cell");
        let ties = columns().filter(|&other| total(other) == total(column)).count();
        let edits_before = before[column] as usize;
        (
            ties,
            Cut { row, column, edits_before, edits_after: total(column) as usize - edits_before },
        )
    });
    cuts.min_by_key(|(ties, _)| *ties).expect("there is a middle row").1
}

/// The last row of the table, after the `earlier` rows above it.
fn last_rows(reference: &[u32], hypothesis: &[u32], earlier: usize) -> Vec<Vec<u32>> {
    let vocabulary = reference.iter().chain(hypothesis).max().map_or(0, |&word| word as usize + 1);
    let mut row =
        TableRow { index: 0, steps: vec![1; hypothesis.len()], places: vec![0; vocabulary] };
    let (most, rest) = reference.split_at(reference.len() - earlier);
    for words in most.chunks(64) {
        row.advance(words, hypothesis);
    }
    let mut rows = vec![row.edits()];
    for word in rest.chunks(1) {
        row.advance(word, hypothesis);
        rows.push(row.edits());
    }
    rows
}

struct TableRow {
    index: usize,
    /// How much each cell exceeds the one to its left.
    steps: Vec<i8>,
    /// For each word, a bit for each place that it has among those that are being added.
    places: Vec<u64>,
}

impl TableRow {
    /// Moves down by one to 64 `words` of the reference.
    fn advance(&mut self, words: &[u32], hypothesis: &[u32]) {
        for (place, &word) in words.iter().enumerate() {
            self.places[word as usize] |= 1 << place;
        }
        let bottom = words.len() - 1;
        // These say which cells of the column are greater than the one above, and which are less.
        let mut rises_down = u64::MAX;
        let mut falls_down = 0;
        for (step, &word) in self.steps.iter_mut().zip(hypothesis) {
            let top_rises = u64::from(*step > 0);
            let top_falls = u64::from(*step < 0);
            let equal = self.places[word as usize];
            let vertical = equal | falls_down;
            let equal = equal | top_falls;
            let horizontal = ((equal & rises_down).wrapping_add(rises_down) ^ rises_down) | equal;
            let rises = falls_down | !(horizontal | rises_down);
            let falls = rises_down & horizontal;
            *step = (rises >> bottom & 1) as i8 - (falls >> bottom & 1) as i8;
            let rises = rises << 1 | top_rises;
            let falls = falls << 1 | top_falls;
            rises_down = falls | !(vertical | rises);
            falls_down = rises & vertical;
        }
        for &word in words {
            self.places[word as usize] = 0;
        }
        self.index += words.len();
    }

    fn edits(&self) -> Vec<u32> {
        let mut edits = vec![self.index as u32];
        for (column, &step) in self.steps.iter().enumerate() {
            edits.push(edits[column].wrapping_add_signed(step.into()));
        }
        edits
    }
}
