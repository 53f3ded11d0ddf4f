//! Makes a corpus of the user's text, with a part of it set aside to score on.

use std::{
    fs,
    path::{Path, PathBuf},
};

use indicatif::HumanCount;
use virgule_core::{
    error::{Error, Result},
    message::{Message, Setting},
    monitor::Monitor,
    refuse,
};
use virgule_corpus::{CorpusTree, DatasetSplits, Document, Preparation, Prepared, Splitting};
use virgule_text::{Case, MarkSet};

use super::FineTuning;

/// Plain text is trained on in passages of this many words, and a shorter file is never divided.
const PASSAGE_WORDS: usize = 1000;

/// This share of the sources is set aside, but not much more than this many words.
const DEV_SHARE: f64 = 0.1;
const MOST_DEV_WORDS: f64 = 20_000.;

/// The prepared corpus, which has the splits `train` and `dev`.
pub(super) struct UserText {
    folder: PathBuf,
    pub language: String,
    /// The size of `train`.
    pub words: u64,
    /// Whether `train` has any capital inside a sentence.
    pub has_capitals: bool,
    /// The marks that stay as the parent has them: those that `train` lacks and that are not to be
    /// dropped, and those that the user calls unlabelled.
    pub unlabelled_marks: Vec<String>,
    /// Those of them that cannot be scored.
    pub unscored_marks: Vec<String>,
    /// Whether `dev` is the end of the one file whose start is `train`.
    pub one_source: bool,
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
            unlabelled_marks: settings.unlabelled_marks.clone(),
            unscored_marks: settings.unlabelled_marks.clone(),
            one_source: false,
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
        text.one_source = prepared.iter().any(|part| part.one_source);
        if size("dev") == 0
            || (text.one_source && size("train") + size("dev") <= PASSAGE_WORDS as u64)
        {
            refuse!(Setting::Dev =>
                "there is too little text to set a part aside; give two files, or one of over \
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
        let mut dev_words = 0;
        let mut dev_counts = vec![0; marks.len()];
        let dev = CorpusTree::open(&text.split("dev"))?;
        for name in dev.names() {
            let document = dev.read(name, marks)?;
            document.marks.iter().for_each(|mark| dev_counts[mark.index()] += 1);
            dev_words += document.len() as u64;
        }
        monitor.note(format!(
            "Training on a text of {} words, with {} more set aside to score on",
            HumanCount(text.words),
            HumanCount(dev_words)
        ));
        for symbol in &settings.drop_marks {
            let mark =
                marks.parse_mark(symbol).map_err(|e| Error::from(e).hint(Setting::DropMarks))?;
            if counts[mark.index()] > 0 || settings.unlabelled_marks.contains(symbol) {
                refuse!(Setting::DropMarks => "{symbol:?} is in the text, or is called unlabelled; only a mark that the text avoids can be dropped");
            }
        }
        let mut kept = String::new();
        for mark in marks.iter().skip(1).filter(|mark| counts[mark.index()] == 0) {
            let symbol = marks.symbol(mark).to_owned();
            if settings.drop_marks.contains(&symbol) || settings.unlabelled_marks.contains(&symbol)
            {
                continue;
            }
            kept += &symbol;
            if dev_counts[mark.index()] == 0 {
                text.unscored_marks.push(symbol.clone());
            }
            text.unlabelled_marks.push(symbol);
        }
        if !kept.is_empty() {
            let note = format!(
                "The text has none of the marks {kept:?}, so the ensemble keeps them as they are, unless you drop them"
            );
            monitor.note(Message::from(note).hint(Setting::DropMarks.to(format!("'{kept}'"))));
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
                finds_dialogues: true,
                fields: settings.fields.clone(),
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
        } else if let Some(dataset) = DatasetSplits::find(&settings.text)?
            && !dataset.files("train").is_empty()
        {
            monitor.note("The tables are split already, so any for test are not read");
            train = dataset.files("train");
            if dev.is_empty() {
                dev = dataset.files("dev");
            }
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
        self.shorten_dev(marks, monitor)?;
        Ok(vec![prepared])
    }

    /// Keeps only the start of each file that is set aside and is far too long to score on. A
    /// recording with word times stays whole.
    fn shorten_dev(&self, marks: &MarkSet, monitor: &Monitor) -> Result<()> {
        if !self.split("dev").is_dir() {
            return Ok(());
        }
        let dev = CorpusTree::open(&self.split("dev"))?;
        for name in dev.names() {
            let document = dev.read(name, marks)?;
            if document.len() as f64 > 2. * MOST_DEV_WORDS && dev.times_text(name)?.is_none() {
                monitor.note(format!("{name} is set aside whole, and only its start is scored"));
                document.opening(MOST_DEV_WORDS as usize).write(&dev.place(name), marks)?;
            }
        }
        Ok(())
    }
}
