//! Fetches all that ensembles need from the hub, so that they then work with no network.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use virgule_core::{
    error::Result,
    model_files::{Hub, ModelFile, ModelFiles},
};
use virgule_spec::{EnsembleSpec, MemberOrigin, MemberSpec, TrainingSpec};

use crate::{
    checkpoint::{BaseCache, Checkpoint, ModelInfo},
    timing::TimingMember,
};

/// A file from the hub that is now in the cache.
pub struct FetchedFile {
    pub model: String,
    pub name: String,
    pub bytes: u64,
    /// Whether the cache lacked it before.
    pub is_new: bool,
}

/// Opens each member as predicting or training would, which fetches and checks its files. Each
/// file is listed once.
pub fn download(ensembles: &[EnsembleSpec], hub: &dyn Hub) -> Result<Vec<FetchedFile>> {
    let hub = RecordingHub { hub, record: Record::default() };
    for ensemble in ensembles {
        for member in &ensemble.members {
            let opened = match &member.origin {
                MemberOrigin::Untrained(training) => open_for_training(training, &hub),
                _ => open_trained(member, ensemble, &hub),
            };
            opened.map_err(|e| e.at(format!("member `{}`", member.name)))?;
        }
    }
    let files = std::mem::take(&mut *hub.record.lock().expect("no thread panicked"));
    Ok(files.into_values().collect())
}

fn open_trained(member: &MemberSpec, ensemble: &EnsembleSpec, hub: &dyn Hub) -> Result<()> {
    let marks = &ensemble.marks;
    match &member.origin {
        MemberOrigin::Checkpoint(location, options) => {
            Checkpoint::open(&mut BaseCache::new(hub), location, options, marks).map(drop)
        }
        MemberOrigin::Timing(Some(location)) => TimingMember::open(location, marks, hub).map(drop),
        MemberOrigin::Untrained(_) | MemberOrigin::Timing(None) | MemberOrigin::Predictions(_) => {
            Ok(())
        }
    }
}

fn open_for_training(training: &TrainingSpec, hub: &dyn Hub) -> Result<()> {
    let start = ModelInfo::of(&training.base, hub)?;
    let derivation = start.training.map_or(training.derivation, |earlier| earlier.derivation);
    BaseCache::new(hub).open_for(&start.model_config.base, derivation)?;
    for teacher_spec in training.stages().filter_map(|stage| stage.teacher_spec.as_ref()) {
        let teacher = EnsembleSpec::load(&teacher_spec.ensemble, teacher_spec.built_ins)?;
        for member in &teacher.members {
            open_trained(member, &teacher, hub).map_err(|e| e.at("its teacher"))?;
        }
    }
    Ok(())
}

type Record = Arc<Mutex<BTreeMap<PathBuf, FetchedFile>>>;

/// A hub that records which files are read from it.
struct RecordingHub<'a> {
    hub: &'a dyn Hub,
    record: Record,
}

impl Hub for RecordingHub<'_> {
    fn open(&self, name: &str, revision: Option<&str>) -> Result<Box<dyn ModelFiles>> {
        let files = self.hub.open(name, revision)?;
        Ok(Box::new(RecordedFiles { model: name.into(), files, record: self.record.clone() }))
    }
}

struct RecordedFiles {
    model: String,
    files: Box<dyn ModelFiles>,
    record: Record,
}

impl ModelFiles for RecordedFiles {
    fn local(&self, name: &str) -> Option<ModelFile> {
        self.files.local(name)
    }

    fn find(&self, name: &str) -> Result<Option<ModelFile>> {
        // A damaged file that is replaced is new too.
        let modified = || self.local(name)?.path.metadata().ok()?.modified().ok();
        let modified_before = modified();
        let Some(file) = self.files.find(name)? else { return Ok(None) };
        let fetched = FetchedFile {
            model: self.model.clone(),
            name: name.into(),
            bytes: file.path.metadata().map_or(0, |about| about.len()),
            is_new: modified() != modified_before,
        };
        self.record.lock().expect("no thread panicked").entry(file.path.clone()).or_insert(fetched);
        Ok(Some(file))
    }

    fn download_size(&self, name: &str) -> Result<Option<u64>> {
        self.files.download_size(name)
    }

    fn revision(&self) -> Option<&str> {
        self.files.revision()
    }
}
