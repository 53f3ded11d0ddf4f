//! Makes a corpus of the user's text, with a part of it set aside to score on.

use std::{
    fs,
    path::{Path, PathBuf},
};

use indicatif::HumanCount;
use virgule_core::{
    disk,
    error::{Error, Result},
    message::{Message, Setting},
    monitor::{Monitor, Unit},
    prediction::Head,
    refuse,
};
use virgule_corpus::{CorpusTree, Document, Preparation, Prepared, Splitting};
use virgule_model::ops::Compute;
use virgule_spec::EnsembleSpec;
use virgule_text::{Case, Label, MarkSet};

use super::FineTuning;
use crate::predict::DocumentEnsemble;

/// Plain text is cut into passages of this many words, so that even one file can be split.
const PASSAGE_WORDS: usize = 1000;

/// This share of the passages is set aside, but not much more than this many words.
const DEV_SHARE: f64 = 0.1;
const MOST_DEV_WORDS: f64 = 20_000.;

/// About how many words of a text with no capitals the parent capitalises.
const CAPITALISED_WORDS: u64 = 50_000;

/// The prepared corpus, which has the splits `train` and `dev`.
pub(super) struct UserText {
    folder: PathBuf,
    pub language: String,
    /// The size of `train`.
    pub words: u64,
    /// Whether `train` has any capital inside a sentence.
    pub has_capitals: bool,
    /// The marks that `train` never has, apart from those that the user calls unlabelled.
    pub unused_marks: Vec<String>,
}

impl UserText {
    pub(super) fn prepare(
        settings: &FineTuning,
        language: &str,
        marks: &MarkSet,
        folder: &Path,
        monitor: &Monitor,
    ) -> Result<Self> {
        for symbol in &settings.unlabelled_marks {
            marks.parse_mark(symbol).map_err(|e| Error::from(e).hint(Setting::UnlabelledMarks))?;
        }
        let mut text = Self {
            folder: folder.into(),
            language: language.into(),
            words: 0,
            has_capitals: false,
            unused_marks: Vec::new(),
        };
        let prepared = text.write_splits(settings, marks, monitor)?;
        for part in &prepared {
            let sets = part.sets.keys().cloned().collect::<Vec<_>>().join(" and ");
            part.dropped.phrases().for_each(|what| monitor.note(format!("{sets}: dropped {what}")));
        }
        let size = |split: &str| {
            let sets =
                prepared.iter().filter_map(|part| part.sets.get(&format!("{language}/{split}")));
            sets.map(|set| set.words).sum::<u64>()
        };
        if size("dev") == 0 {
            refuse!(Setting::Dev =>
                "there is too little text to set a part aside; give two files, or plain text of over \
                 {PASSAGE_WORDS} words, or name other text to score on");
        }
        let train = CorpusTree::open(&text.split("train"))?;
        let mut counts = vec![0; marks.len()];
        let corpus = CorpusTree::open(folder)?;
        for name in train.names() {
            let document = corpus.read_cased(&format!("{language}/train/{name}"), marks)?;
            document.marks.iter().for_each(|mark| counts[mark.index()] += 1);
            text.has_capitals |= document.cases.iter().flatten().any(|&case| case != Case::Lower);
        }
        text.words = size("train");
        // A passage's last word may be given a stop, so a text with no marks can have a few.
        if counts[1..].iter().sum::<usize>() <= train.names().len() {
            refuse!("the text has next to no marks to learn from; give text that is punctuated");
        }
        let [train, dev] = [text.words, size("dev")].map(HumanCount);
        monitor.note(format!(
            "Training on a text of {train} words, with {dev} more set aside to score on"
        ));
        let unused = marks
            .iter()
            .skip(1)
            .filter(|mark| counts[mark.index()] == 0)
            .map(|mark| marks.symbol(mark));
        text.unused_marks = unused
            .map(String::from)
            .filter(|symbol| !settings.unlabelled_marks.contains(symbol))
            .collect();
        let unused = text.unused_marks.concat();
        if !unused.is_empty() {
            let note = format!(
                "The text has none of the marks {unused}, so the ensemble learns to leave them out, \
                 unless you say that they are unlabelled"
            );
            monitor
                .note(Message::from(note).hint(Setting::UnlabelledMarks.to(format!("'{unused}'"))));
        }
        Ok(text)
    }

    pub(super) fn split(&self, name: &str) -> PathBuf {
        self.folder.join(&self.language).join(name)
    }

    /// Evenly spaced passages of `train`, with about this many `words` if it has more.
    pub(super) fn sample(&self, words: u64, marks: &MarkSet) -> Result<Vec<Document>> {
        let train = CorpusTree::open(&self.split("train"))?;
        let names = train.names().iter().step_by(self.words.div_ceil(words) as usize);
        names.map(|name| train.read(name, marks)).collect()
    }

    fn write_splits(
        &self,
        settings: &FineTuning,
        marks: &MarkSet,
        monitor: &Monitor,
    ) -> Result<Vec<Prepared>> {
        let prepare = |inputs: &[PathBuf], splitting| {
            let preparation = Preparation {
                language: self.language.clone(),
                marks: marks.clone(),
                kind: None,
                task_rules: Some(false),
                document_words: PASSAGE_WORDS,
                splitting,
                monitor: monitor.clone(),
            };
            preparation.run(inputs, &self.folder)
        };
        let clear = || match self.folder.exists() {
            true => fs::remove_dir_all(&self.folder).map_err(|e| Error::writing(&self.folder, e)),
            false => Ok(()),
        };
        clear()?;
        let mut train = settings.text.clone();
        let mut dev = settings.dev.clone();
        if let [only] = &settings.text[..]
            && dev.is_empty()
            && ["train", "dev"].iter().all(|split| only.join(split).is_dir())
        {
            monitor.note(format!(
                "{} is split already, so only its train/ and dev/ are read",
                only.display()
            ));
            train = vec![only.join("train")];
            dev = vec![only.join("dev")];
        }
        if !dev.is_empty() {
            // In this order, a passage that is in both is left out of `train`.
            let splits = [(dev, "dev"), (train, "train")].into_iter();
            return splits
                .map(|(inputs, name)| prepare(&inputs, Splitting::One(name.into())))
                .collect();
        }
        let with_share =
            |dev| prepare(&train, Splitting::Seeded { test: 0., dev, seed: settings.seed });
        let mut prepared = with_share(DEV_SHARE)?;
        let share =
            MOST_DEV_WORDS / prepared.sets.values().map(|set| set.words as f64).sum::<f64>();
        if share < DEV_SHARE {
            clear()?;
            prepared = with_share(share)?;
        }
        Ok(vec![prepared])
    }

    /// Writes cased text for `train` as `parent` would capitalise it. A casing head that got no
    /// training would no longer fit the encoder below it.
    pub(super) fn add_capitals(
        &self,
        parent: &EnsembleSpec,
        compute: &Compute,
        monitor: &Monitor,
    ) -> Result<()> {
        monitor.note(
            "The text has no capitals inside its sentences, so the parent's stand in for them.",
        );
        let marks = &parent.marks;
        let documents = self.sample(CAPITALISED_WORDS, marks)?;
        let ensemble = DocumentEnsemble::load(parent, compute, monitor)?;
        let words = documents.iter().map(|document| document.len() as u64).sum();
        let progress = monitor.progress("capitalising", Unit::Words, 0, words);
        for document in documents {
            let prediction = ensemble.predict(&document, monitor)?;
            let mut text = String::new();
            for (index, case) in prediction[Head::Case].labels.iter().enumerate() {
                let mark = document.marks[index];
                let opens = index == 0 || document.ends[index - 1];
                let case = if opens { Case::Capital } else { Case::ALL[case.index()] };
                text += &case.apply(&document.words[index]);
                if mark != Label::NONE {
                    text.extend([
                        if marks.has_space_before(mark) { " " } else { "" },
                        marks.symbol(mark),
                    ]);
                }
                text += if document.ends[index] { "\n" } else { " " };
            }
            disk::write(&Path::new(document.file()).with_extension("txt"), text)?;
            progress.advance(document.len() as u64, "");
        }
        Ok(())
    }
}
