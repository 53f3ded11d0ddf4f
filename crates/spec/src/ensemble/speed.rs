//! The settings that decide how fast a checkpoint predicts. They are kept in the ensemble that the
//! checkpoint belongs to, and carry over to a member that is trained further from it.

use std::path::Path;

use virgule_core::{disk, location::ModelLocation};

use super::EnsembleKeys;
use crate::{
    file::SpecFile,
    locate::FILE,
    member::{MemberOrigin, MemberSpec},
    member_keys::MemberKeys,
    window::WindowSpec,
};

pub(super) struct SpeedSettings {
    pub int8: bool,
    merge_adapters: bool,
    window: WindowSpec,
}

impl SpeedSettings {
    /// Those of the member's base, if that is a member of a built-in ensemble, a packed folder or a run.
    pub(super) fn of_base(member: &MemberSpec, source: &SpecFile) -> Option<Self> {
        let MemberOrigin::Untrained(training) = &member.origin else { return None };
        let read = |path: &Path| SpecFile::read(path, Vec::new(), source.built_ins).ok();
        match &training.base {
            ModelLocation::BuiltIn(base) => {
                let (ensemble, name) = base.name.rsplit_once('/')?;
                Self::find(&read(&Path::new(ensemble).join(FILE))?, |member| member.name == name)
            }
            ModelLocation::Folder { folder } => {
                let folder = disk::resolve(folder);
                // A run keeps its checkpoints one folder further down than a packed folder does.
                folder.ancestors().skip(1).take(2).find_map(|holder| {
                    let is_base = |path: &String| disk::resolve(&holder.join(path)) == folder;
                    Self::find(&read(&holder.join(FILE))?, |member| {
                        member.checkpoint.as_ref().is_some_and(is_base)
                    })
                })
            }
            ModelLocation::Hub { .. } => None,
        }
    }

    fn find(spec: &SpecFile, is_base: impl Fn(&MemberKeys) -> bool) -> Option<Self> {
        let ensemble: EnsembleKeys = spec.parse().ok()?;
        let member = ensemble.member.into_iter().find(is_base)?;
        Some(Self {
            int8: ensemble.int8 == Some(true),
            merge_adapters: member.merge_adapters == Some(true),
            window: member.window.unwrap_or_default().or(ensemble.window.unwrap_or_default()),
        })
    }

    /// Gives `member` the settings that suit it, where its spec says nothing else.
    pub(super) fn apply(&self, member: &mut MemberSpec, names_merging: bool) {
        let MemberOrigin::Untrained(training) = &member.origin else { return };
        if !names_merging {
            member.merge_adapters = self.merge_adapters && training.recipe.adapter_rank.is_some();
        }
        let window = member.window.or(self.window);
        if window.size(training.recipe.length).is_ok() {
            member.window = window;
        }
    }
}
