//! Every step of an experiment, with all that can be checked before any training checked.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Data, store::Step};
use crate::{
    checkpoint::Identity,
    corpus::Corpora,
    disk,
    ensemble::Outside,
    error::{Result, refuse},
    ops::Compute,
    spec::{Base, Budget, ExperimentSpec, MemberSpec, Origin, Reading, Team, Trainee},
    train::{Footing, Teacher},
    vote::Vote,
};

pub(crate) struct Plan<'a> {
    pub spec: &'a ExperimentSpec,
    pub out: PathBuf,
    pub on: &'a Compute,
    pub corpora: Corpora,
    pub teams: Vec<TeamPlan<'a>>,
}

pub(crate) struct TeamPlan<'a> {
    pub spec: &'a Team,
    pub data: Data,
    pub members: Vec<MemberPlan<'a>>,
}

pub(crate) struct MemberPlan<'a> {
    pub spec: &'a MemberSpec,
    /// Its name, after its language if each has its own ensemble.
    pub title: String,
    /// The model that it is, or starts from, and that model's revision. None for TSV files.
    pub model: Option<Identity>,
    pub training: Option<(&'a Trainee, Step)>,
    /// One for each of the team's sets.
    pub predictions: Vec<Step>,
}

impl<'a> Plan<'a> {
    /// Reads the corpus and each model's config. Writes nothing, and downloads no weights.
    pub(crate) fn new(spec: &'a ExperimentSpec, out: &Path, on: &'a Compute) -> Result<Self> {
        check_output(spec, out)?;
        let corpora = Corpora::open(&spec.corpora)?;
        let data: Vec<_> =
            spec.teams.iter().map(|team| Data::select(&corpora, team)).collect::<Result<_>>()?;
        let mut plan = Self { spec, out: out.into(), on, corpora, teams: Vec::new() };
        for (team, data) in spec.teams.iter().zip(data) {
            let (vote, members) = (Vote::of(&team.ensemble, None)?, &team.ensemble.members);
            vote.check_members(
                members.iter().map(|member| !matches!(member.origin, Origin::Predictions(_))),
            )?;
            let member = |member: &'a MemberSpec| {
                plan.member(team, &data, member)
                    .map_err(|e| e.at(format!("member `{}`", member.name)))
            };
            let members = members.iter().map(member).collect::<Result<_>>()?;
            plan.teams.push(TeamPlan { spec: team, data, members });
        }
        Ok(plan)
    }

    fn member(&self, team: &Team, data: &Data, spec: &'a MemberSpec) -> Result<MemberPlan<'a>> {
        let title = team.folder.iter().chain([&spec.name]).cloned().collect::<Vec<_>>().join("-");
        let (mut model, mut training) = (None, None);
        let source = match &spec.origin {
            Origin::Untrained(trainee) => {
                let base = model.insert(Identity::of(&trainee.base)?);
                Footing::check(base, trainee)?;
                let architecture = base.blueprint.architecture.derive(trainee.derivation)?;
                let size = spec.window.size(trainee.recipe.length)?;
                architecture.check_length(trainee.recipe.length.max(size.length))?;
                let inputs = self.training_inputs(team, data, &spec.name, trainee, base)?;
                let step = Step::new(&self.out, &format!("train-{title}"), inputs);
                json!([training.insert((trainee, step)).1.key, size])
            }
            Origin::Checkpoint(place, reading) => {
                let checkpoint = model.insert(Identity::of(place)?);
                json!([checkpoint.digest, reading, checkpoint.window(spec.window)?])
            }
            Origin::Predictions(path) => {
                disk::keep_apart(&self.out.join("predictions"), path)?;
                let files = Outside::open(path, &team.ensemble.marks)?;
                let mut digest = blake3::Hasher::new();
                for name in data.sets.iter().flat_map(|set| &set.documents) {
                    let labels =
                        files.predict(&self.corpora.read(name, &team.ensemble.marks)?)?.labels;
                    digest.update(&labels.iter().map(|label| label.0).collect::<Vec<_>>());
                }
                json!(digest.finalize().to_string())
            }
        };
        let predictions = data.sets.iter().map(|set| {
            let title = format!("predict-{}-{}", spec.name, set.name.replace('/', "-"));
            Step::new(&self.out, &title, (&source, &set.digest, self.on.precision.to_string()))
        });
        Ok(MemberPlan { spec, predictions: predictions.collect(), title, model, training })
    }

    /// All that decides a member's weights.
    fn training_inputs(
        &self,
        team: &Team,
        data: &Data,
        name: &str,
        trainee: &Trainee,
        base: &Identity,
    ) -> Result<Value> {
        let Trainee { base: _, derivation, class_weights, recipe, teaching } = trainee;
        if let (Budget::Epochs(_), Some(corpus)) = (
            recipe.budget,
            self.spec.corpora.iter().find(|corpus| corpus.weight.is_some_and(|weight| weight > 0.)),
        ) {
            refuse!(
                "an epoch reads each window once, whatever {} says; give train.words, or take the weights out",
                corpus.key("weight")
            );
        }
        let teacher = teaching.as_ref().map(Teacher::identify);
        let teacher = teacher.transpose().map_err(|e| e.at("teacher"))?;
        let mix: Vec<_> = (self.spec.corpora.iter().filter(|corpus| corpus.is_trained_on()))
            .map(|corpus| (corpus.weight, &corpus.unlabelled_marks))
            .collect();
        let settings = (name, self.spec.seed, &base.digest, derivation, class_weights, recipe);
        let text = (&team.ensemble.marks, &data.train.digest, mix);
        Ok(json!([
            settings,
            text,
            teacher,
            self.on.for_training(recipe.int8).precision.to_string()
        ]))
    }
}

/// Refuses a folder in which a run would write over its own input, or over somebody's files.
fn check_output(spec: &ExperimentSpec, out: &Path) -> Result<()> {
    for corpus in &spec.corpora {
        disk::keep_apart(&corpus.path, out)?;
        disk::keep_apart(&out.join("predictions"), &corpus.path)?;
    }
    if out.is_file() {
        refuse!("{} is a file; name a folder for the run", out.display());
    }
    let mut outputs: Vec<_> = spec.teams.iter().map(|team| out.join(ensemble_file(team))).collect();
    for (team, output) in spec.teams.iter().zip(&outputs) {
        disk::keep_apart(&team.path, output)?;
        for member in spec.teams.iter().flat_map(|team| &team.ensemble.members) {
            if let Origin::Untrained(Trainee { teaching: Some(teaching), .. }) = &member.origin {
                disk::keep_apart(&teaching.ensemble, output)?;
            }
        }
    }
    let others = ["predictions", "scores.json", "manifest.json", "submission.zip", "report.html"];
    outputs.extend(others.map(|name| out.join(name)));
    match outputs.iter().find(|output| output.exists()) {
        Some(taken) if !out.join("steps").is_dir() => {
            refuse!("{} exists, and no run wrote it; choose another --out", taken.display())
        }
        _ => Ok(()),
    }
}

/// Where a team's trained ensemble is written, within the run.
pub(super) fn ensemble_file(team: &Team) -> PathBuf {
    Path::new(team.folder.as_deref().unwrap_or("")).join("ensemble.toml")
}

impl TeamPlan<'_> {
    /// Every member, or `only` the one of that name.
    pub(super) fn selected(&self, only: Option<&str>) -> impl Iterator<Item = &MemberPlan<'_>> {
        self.members.iter().filter(move |member| only.is_none_or(|name| member.spec.name == name))
    }
}

impl MemberPlan<'_> {
    /// The member as it is once trained, with any hub revision pinned.
    pub(crate) fn trained(&self) -> MemberSpec {
        let origin = match (&self.training, &self.spec.origin, &self.model) {
            (Some((_, step)), ..) => {
                Origin::Checkpoint(Base::Folder { folder: step.folder.clone() }, Reading::default())
            }
            (None, Origin::Checkpoint(_, reading), Some(model)) => {
                Origin::Checkpoint(model.place.clone(), reading.clone())
            }
            (None, origin, _) => origin.clone(),
        };
        MemberSpec { origin, ..self.spec.clone() }
    }
}
