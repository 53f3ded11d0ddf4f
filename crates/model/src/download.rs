//! Fetches all that ensembles need from the hub, so that they then work with no network.

use virgule_core::{error::Result, model_files::Hub};
use virgule_spec::{EnsembleSpec, MemberOrigin, MemberSpec, TrainingSpec};

use crate::{
    checkpoint::{BaseCache, Checkpoint, ModelInfo},
    timing::TimingMember,
};

/// Opens each member as predicting or training would, which fetches and checks its files.
pub fn download(ensemble: &EnsembleSpec, hub: &dyn Hub) -> Result<()> {
    for member in &ensemble.members {
        let opened = match &member.origin {
            MemberOrigin::Untrained(training) => open_for_training(training, hub),
            _ => open_trained(member, ensemble, hub),
        };
        opened.map_err(|e| e.in_member(&member.name))?;
    }
    Ok(())
}

fn open_trained(member: &MemberSpec, ensemble: &EnsembleSpec, hub: &dyn Hub) -> Result<()> {
    let marks = &ensemble.marks;
    match &member.origin {
        MemberOrigin::Checkpoint(location, options) => {
            Checkpoint::open(&mut BaseCache::new(hub), location, options, marks).map(drop)
        }
        MemberOrigin::Timing(Some(location)) => TimingMember::open(location, marks, hub).map(drop),
        _ => Ok(()),
    }
}

fn open_for_training(training: &TrainingSpec, hub: &dyn Hub) -> Result<()> {
    let start = ModelInfo::of(&training.base, hub)?;
    let earlier = start.training.as_ref();
    start.check_files(earlier.map_or(training.derivation, |earlier| earlier.derivation), hub)?;
    for teacher_spec in training.stages().filter_map(|stage| stage.teacher_spec.as_ref()) {
        let teacher = EnsembleSpec::load(&teacher_spec.ensemble, teacher_spec.built_ins)?;
        for member in &teacher.members {
            open_trained(member, &teacher, hub).map_err(|e| e.at("its teacher"))?;
        }
    }
    Ok(())
}
