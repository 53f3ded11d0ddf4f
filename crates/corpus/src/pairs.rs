//! Matches each predicted file to its gold file.

use std::collections::{BTreeMap, BTreeSet};

use virgule_core::{error::Result, monitor::Monitor, refuse};

use super::{
    names::file_name,
    tree::{CorpusTree, DocumentSet},
};

/// The sets that two trees share, and those that only one has.
pub struct Pairing {
    pub sets: Vec<SetPair>,
    pub gold_only: Vec<String>,
    pub predicted_only: Vec<String>,
}

/// One set of the gold, whose every file has a prediction.
pub struct SetPair {
    /// The set's name in the gold or, failing that, in the prediction. It may be empty.
    pub name: String,
    /// Each document's name in the gold and in the prediction.
    pub documents: Vec<(String, String)>,
}

impl Pairing {
    /// A prediction may leave out whole sets, but no file of a set that it has.
    pub fn new(gold: &CorpusTree, predicted: &CorpusTree) -> Result<Self> {
        let gold_sets = gold.sets();
        let predicted_sets = predicted.sets();
        let only_choice = gold_sets.len() == 1 && predicted_sets.len() == 1;
        let mut unpaired: BTreeMap<_, _> =
            predicted_sets.iter().map(|set| (set.name.as_str(), set)).collect();
        // Either tree may be opened deeper than the other, as `corpus/en/dev` against a zip.
        let mut by_place: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for set in &predicted_sets {
            by_place
                .entry(predicted.language_and_split(&set.documents[0]))
                .or_default()
                .push(&set.name);
        }
        let mut sets = Vec::new();
        let mut gold_only = Vec::new();
        for set in &gold_sets {
            let name = match by_place
                .get(&gold.language_and_split(&set.documents[0]))
                .map(Vec::as_slice)
            {
                _ if only_choice => &predicted_sets[0].name,
                _ if unpaired.contains_key(set.name.as_str()) => &set.name,
                Some([one]) => *one,
                Some([one, other, ..]) => refuse!(
                    "{} and {} both answer {}; name the folder of one system",
                    predicted.place(one).display(),
                    predicted.place(other).display(),
                    gold.place(&set.name).display()
                ),
                _ => &set.name,
            };
            match unpaired.remove(name) {
                Some(answer) => sets.push(SetPair::new(gold, set, predicted, answer)?),
                None => gold_only.push(set.name.clone()),
            }
        }
        if sets.is_empty() {
            refuse!(
                "{} holds files such as {}, but {} holds {}; lay both out alike, as LANG/SPLIT/N.tsv",
                predicted.path().display(),
                predicted.names()[0],
                gold.path().display(),
                gold.names()[0]
            );
        }
        Ok(Self { sets, gold_only, predicted_only: unpaired.into_keys().map(Into::into).collect() })
    }

    /// Reports the sets that are left out, except for `train`, which is not usually predicted.
    pub fn note_unpaired(&self, monitor: &Monitor) {
        let expected = |set: &&String| file_name(set) != "train";
        for set in self.gold_only.iter().filter(expected) {
            monitor.note(format!("{set}/: left out, as there is no prediction for it"));
        }
        for set in &self.predicted_only {
            monitor.note(format!("{set}/: left out, as the gold does not have it"));
        }
    }
}

impl SetPair {
    /// The set's name, or `.` if it has none.
    pub fn title(&self) -> &str {
        if self.name.is_empty() { "." } else { &self.name }
    }

    fn new(
        gold: &CorpusTree,
        asked: &DocumentSet,
        predicted: &CorpusTree,
        answered: &DocumentSet,
    ) -> Result<Self> {
        let name = if asked.name.is_empty() { &answered.name } else { &asked.name }.clone();
        if gold.is_file() && predicted.is_file() {
            let documents = vec![(asked.documents[0].clone(), answered.documents[0].clone())];
            return Ok(Self { name, documents });
        }
        let answers: BTreeMap<_, _> =
            answered.documents.iter().map(|name| (file_name(name), name)).collect();
        let mut documents = Vec::new();
        for document in &asked.documents {
            let Some(&answer) = answers.get(file_name(document)) else {
                refuse!(
                    "{} has no {} to match {}; every file of a set needs its prediction",
                    predicted.place(&answered.name).display(),
                    file_name(document),
                    gold.place(document).display()
                );
            };
            documents.push((document.clone(), answer.clone()));
        }
        let known: BTreeSet<_> = asked.documents.iter().map(|name| file_name(name)).collect();
        if let Some((_, extra)) = answers.iter().find(|(file, _)| !known.contains(*file))
            && !gold.is_file()
        {
            refuse!(
                "{} has no match in {}; remove it, or add the file that it predicts",
                predicted.place(extra).display(),
                gold.place(&asked.name).display()
            );
        }
        Ok(Self { name, documents })
    }
}
