//! Folds of the split that is fitted on, so that a fit is scored on words that it did not see.

use crate::metrics::{ResamplingUnits, Statistic, sum};

pub(super) struct Folds {
    /// The number of folds, which is 1 if the text is too short to divide.
    pub count: usize,
    /// How the text is divided, in words.
    division: &'static str,
    of_unit: Vec<usize>,
}

impl Folds {
    pub(super) fn new(units: &ResamplingUnits, wanted: usize) -> Self {
        let documents = units.documents.last().map_or(0, |last| last + 1);
        let by_document = documents > 1;
        let count = wanted.min(if by_document { documents } else { units.len() });
        let fold = |(unit, document): (usize, &usize)| {
            if by_document { document % count } else { unit * count / units.len() }
        };
        let division = if by_document { "by document" } else { "of its one document" };
        Self { count, division, of_unit: units.documents.iter().enumerate().map(fold).collect() }
    }

    /// Keeps each source whole, so that a fit is scored on a publisher's style that it did not see.
    /// `source_words` has their sizes. Returns `None` if there is only one.
    pub(super) fn by_source(
        units: &ResamplingUnits,
        source_words: &[usize],
        wanted: usize,
    ) -> Option<Self> {
        let ends: Vec<usize> =
            (1..=source_words.len()).map(|n| source_words[..n].iter().sum()).collect();
        let sources =
            units.ranges.iter().map(|words| ends.partition_point(|&end| end <= words.start));
        let sources: Vec<_> = sources.collect();
        let runs = || sources.chunk_by(PartialEq::eq);
        let count = wanted.min(runs().count());
        let of_unit = runs().enumerate().flat_map(|(index, run)| vec![index % count; run.len()]);
        (count > 1).then(|| Self { count, division: "by source", of_unit: of_unit.collect() })
    }

    pub(super) fn of(&self, unit: usize) -> usize {
        self.of_unit[unit]
    }

    /// Each fold to hold out in turn, then None for a fit to the whole split.
    pub(super) fn held_out(&self) -> Vec<Option<usize>> {
        (0..self.count).map(Some).chain([None]).collect()
    }

    /// Computes a system's statistic with each of [`Self::held_out`] left out, from the per-unit
    /// tallies of the system and the gold.
    pub(super) fn scores(&self, system: &[f64], gold: &[f64], statistic: Statistic) -> Vec<f64> {
        let width = gold.len() / self.of_unit.len();
        let score = |held_out| {
            let [system, gold] = [system, gold].map(|tallies| {
                let units = tallies.chunks(width).zip(&self.of_unit);
                sum(units.filter(|&(_, &fold)| Some(fold) != held_out).map(|(t, _)| t), width)
            });
            statistic.of(&system, &gold)
        };
        self.held_out().into_iter().map(score).collect()
    }
}

impl std::fmt::Display for Folds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} folds {}", self.count, self.division)
    }
}
