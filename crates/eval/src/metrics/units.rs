//! Divides a text into units for resampling. Neighbouring words are not independent, so a unit is
//! never a single word.

use std::ops::Range;

use indicatif::HumanCount;

/// With fewer documents than this, blocks are resampled.
const ENOUGH_DOCUMENTS: usize = 30;
const BLOCK_WORDS: usize = 1000;
/// Beyond this many units, neighbours are joined. More would add time and memory but no precision.
const MAX_UNITS: usize = 2000;

/// A text's division into documents or blocks.
#[derive(Debug, Clone)]
pub struct ResamplingUnits {
    /// Each unit's words, counted through the whole text.
    pub ranges: Vec<Range<usize>>,
    /// For each unit, a number that it shares with the other blocks of its document.
    pub documents: Vec<usize>,
    /// What a unit is, in the plural.
    pub kind: String,
}

impl ResamplingUnits {
    pub fn new(document_lengths: &[usize]) -> Self {
        let lengths: Vec<_> = document_lengths.iter().copied().filter(|&n| n > 0).collect();
        let (kind, documents): (_, Vec<Vec<usize>>) = if lengths.len() >= ENOUGH_DOCUMENTS {
            let joined = lengths.len().div_ceil(MAX_UNITS);
            let kind =
                if joined > 1 { format!("runs of {joined} documents") } else { "documents".into() };
            (kind, lengths.chunks(joined).map(|run| vec![run.iter().sum()]).collect())
        } else {
            let joined = lengths.iter().sum::<usize>().div_ceil(MAX_UNITS * BLOCK_WORDS).max(1);
            let sizes = |&length: &usize| {
                let blocks: Vec<_> = blocks(length).map(|block| block.len()).collect();
                blocks.chunks(joined).map(|run| run.iter().sum()).collect()
            };
            let documents: Vec<_> = lengths.iter().map(sizes).collect();
            (describe_blocks(&documents), documents)
        };
        let mut units = Self { ranges: Vec::new(), documents: Vec::new(), kind };
        for (document, sizes) in documents.into_iter().enumerate() {
            for size in sizes {
                let start = units.ranges.last().map_or(0, |last| last.end);
                units.ranges.push(start..start + size);
                units.documents.push(document);
            }
        }
        units
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }
}

fn describe_blocks(documents: &[Vec<usize>]) -> String {
    let sizes = || documents.iter().flatten().map(|&words| words as u64);
    let least = sizes().min().unwrap_or(0);
    let most = sizes().max().unwrap_or(0);
    if documents.iter().all(|blocks| blocks.len() == 1) {
        "documents".into()
    } else if least == most {
        format!("blocks of {} words", HumanCount(most))
    } else {
        format!("blocks of {} to {} words", HumanCount(least), HumanCount(most))
    }
}

/// Cuts a document into equal blocks. Whatever the text's units turn out to be, each is made of
/// whole blocks.
pub(super) fn blocks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let count = ((length + BLOCK_WORDS / 2) / BLOCK_WORDS).max(1).min(length);
    (0..count).map(move |block| block * length / count..(block + 1) * length / count)
}
