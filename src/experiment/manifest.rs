//! `manifest.json`: all that went into a run.

use serde_json::{Value, json};

use super::{
    Run,
    plan::{MemberPlan, TeamPlan},
};
use crate::{disk, error::Result};

const VERSION: u32 = 1;

impl Run<'_> {
    pub(super) fn write_manifest(&self) -> Result<()> {
        let plan = self.plan;
        let mut corpus = blake3::Hasher::new();
        for team in &plan.teams {
            team.data
                .sets
                .iter()
                .chain([&team.data.train])
                .for_each(|set| _ = corpus.update(set.digest.as_bytes()));
        }
        let manifest = json!({
            "version": VERSION,
            "versions": { "virgule": env!("CARGO_PKG_VERSION") },
            "device": plan.on.device.to_string(),
            "precision": plan.on.precision.to_string(),
            "seed": plan.spec.seed,
            "spec": plan.spec,
            "corpus": { "path": disk::resolve(&plan.spec.corpus), "digest": corpus.finalize().to_string() },
            "ensembles": plan.teams.iter().map(|team| self.describe_team(team)).collect::<Vec<_>>(),
        });
        disk::write_json(&plan.out.join("manifest.json"), &manifest)
    }

    fn describe_team(&self, team: &TeamPlan) -> Value {
        let step = |step: &super::store::Step| disk::relative(&step.folder, &self.plan.out);
        let member = |member: &MemberPlan| {
            json!({
                "name": member.spec.name,
                "base": member.model.as_ref().map(|model| &model.blueprint.base),
                "digest": member.model.as_ref().map(|model| &model.digest),
                "training": member.training.as_ref().map(|(_, training)| step(training)),
                "predictions": member.predictions.iter().map(step).collect::<Vec<_>>(),
            })
        };
        json!({
            "languages": team.data.languages,
            "train": team.data.train,
            "sets": team.data.sets,
            "members": team.members.iter().map(member).collect::<Vec<_>>(),
        })
    }
}
