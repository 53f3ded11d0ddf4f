//! Fast scoring of voting rules that read only labels.
//!
//! A *ballot* is the list of labels that the members give to one word. Most words share one ballot,
//! and the rest share a few thousand. So such a rule decides each distinct ballot once, and a
//! resampling unit is stored as a short list of how often each ballot occurs.

use rayon::prelude::*;
use virgule_core::{prediction::StoredPrediction, vote::Vote};
use virgule_text::{Label, MarkSet};

use crate::{
    alignment::WordLabels,
    metrics::{Classes, ResamplingUnits},
};

pub(super) struct Ballots {
    /// Each member's label on each distinct ballot.
    members: Vec<Vec<Label>>,
    units: Vec<Vec<BallotGroup>>,
}

/// The words of a unit that have one gold label, by ballot.
struct BallotGroup {
    gold: WordLabels,
    /// A ballot, and how many of the words have it.
    ballots: Vec<(u32, u32)>,
}

impl Ballots {
    pub(super) fn new(
        members: &[&StoredPrediction],
        gold: &[WordLabels],
        units: &ResamplingUnits,
        labels: usize,
    ) -> Self {
        let count = |words: &std::ops::Range<usize>| {
            let columns = members.iter().map(|member| &member.marks().labels[words.clone()]);
            let (ids, firsts) = distinct(columns, words.len(), labels);
            let mut counts = vec![0; 2 * labels * firsts.len()];
            for (&id, &(mark, end)) in ids.iter().zip(&gold[words.clone()]) {
                counts[(2 * mark.index() + usize::from(end)) * firsts.len() + id as usize] += 1;
            }
            let group = |(code, counts): (usize, &[u32])| BallotGroup {
                gold: (Label((code / 2) as u8), code % 2 == 1),
                ballots: (0..).zip(counts.iter().copied()).filter(|&(_, n)| n > 0).collect(),
            };
            let groups = counts.chunks(firsts.len()).enumerate().map(group);
            let groups: Vec<_> = groups.filter(|group| !group.ballots.is_empty()).collect();
            (groups, firsts.iter().map(|first| words.start + first).collect::<Vec<_>>())
        };
        let (mut units, examples): (Vec<_>, Vec<_>) = units.ranges.par_iter().map(count).unzip();

        // Each unit has numbered its own ballots. Number them again across the units.
        let words = examples.concat();
        let columns: Vec<_> =
            members.iter().map(|member| pick(&member.marks().labels, &words)).collect();
        let (ids, firsts) = distinct(columns.iter().map(Vec::as_slice), words.len(), labels);
        let mut start = 0;
        for (groups, firsts_in_unit) in units.iter_mut().zip(&examples) {
            for (ballot, _) in groups.iter_mut().flat_map(|group| &mut group.ballots) {
                *ballot = ids[start + *ballot as usize];
            }
            start += firsts_in_unit.len();
        }
        Self { members: columns.iter().map(|column| pick(column, &firsts)).collect(), units }
    }

    /// Each vote's tally for each unit. The votes are all among the members of `subset`.
    pub(super) fn tallies(
        &self,
        subset: &[usize],
        votes: &[Vote],
        marks: &MarkSet,
    ) -> Vec<Vec<f64>> {
        // A subset of the members has even fewer distinct ballots.
        let columns = || subset.iter().map(|&member| &self.members[member][..]);
        let (ids, firsts) = distinct(columns(), self.members[0].len(), marks.len());
        let members: Vec<_> =
            columns().map(|all| StoredPrediction::of_marks(pick(all, &firsts))).collect();
        let members: Vec<_> = members.iter().collect();

        // The votes mostly agree, so ballots are pooled once more: by the list of their winners.
        let winners: Vec<Vec<_>> =
            votes.iter().map(|vote| vote.winners(&members, 0..firsts.len()).collect()).collect();
        let (outcomes, firsts) =
            distinct(winners.iter().map(Vec::as_slice), firsts.len(), marks.len());
        let winners: Vec<_> = winners.iter().map(|all| pick(all, &firsts)).collect();
        let outcomes: Vec<_> = ids.iter().map(|&id| outcomes[id as usize]).collect();

        let classes = Classes::new(marks);
        let mut tallies = vec![vec![0.; self.units.len() * classes.width()]; votes.len()];
        let mut words = vec![0; firsts.len()];
        let mut seen = Vec::new();
        let mut predicted = vec![0; votes.len() * marks.len()];
        for (unit, groups) in self.units.iter().enumerate() {
            for group in groups {
                for &(ballot, count) in &group.ballots {
                    let outcome = outcomes[ballot as usize] as usize;
                    if words[outcome] == 0 {
                        seen.push(outcome);
                    }
                    words[outcome] += count;
                }
                for outcome in seen.drain(..) {
                    let count = std::mem::take(&mut words[outcome]);
                    for (vote, winners) in winners.iter().enumerate() {
                        predicted[vote * marks.len() + winners[outcome].index()] += count;
                    }
                }
                for (tallies, predicted) in
                    tallies.iter_mut().zip(predicted.chunks_mut(marks.len()))
                {
                    let tally = &mut tallies[unit * classes.width()..][..classes.width()];
                    for (mark, count) in marks.iter().zip(predicted).filter(|(_, n)| **n > 0) {
                        let label = (mark, marks.ends_sentence(mark));
                        classes.add(tally, group.gold, label, std::mem::take(count).into());
                    }
                }
            }
        }
        tallies
    }
}

/// Numbers the distinct rows of a table that is given by its columns. Returns each row's number,
/// and the first row that has each. A column at a time splits the groups so far, with no hashing.
fn distinct<'a>(
    columns: impl Iterator<Item = &'a [Label]>,
    rows: usize,
    labels: usize,
) -> (Vec<u32>, Vec<usize>) {
    let mut ids = vec![0; rows];
    let mut firsts = vec![0];
    for column in columns {
        let mut split = vec![u32::MAX; firsts.len() * labels];
        firsts.clear();
        for (row, (id, label)) in ids.iter_mut().zip(column).enumerate() {
            let new = &mut split[*id as usize * labels + label.index()];
            if *new == u32::MAX {
                *new = firsts.len() as u32;
                firsts.push(row);
            }
            *id = *new;
        }
    }
    (ids, firsts)
}

fn pick(column: &[Label], rows: &[usize]) -> Vec<Label> {
    rows.iter().map(|&row| column[row]).collect()
}
