//! Every step of an experiment, with all that can be checked before any training checked.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    Data,
    store::{Entry, Inputs, Memo, Record, Step},
};
use crate::{
    checkpoint::Identity,
    corpus::Corpora,
    disk,
    ensemble::Outside,
    error::{Result, refuse},
    ops::Compute,
    spec::{Base, Budget, ExperimentSpec, MemberSpec, Origin, Reading, Team, Trainee},
    text::MarkSet,
    train::{Footing, Teacher},
    vote::Vote,
};

/// What a run leaves for its user, beside each team's ensemble.
pub(super) const RESULTS: [&str; 5] =
    ["predictions", "scores.json", "manifest.json", "submission.zip", "report.html"];

pub(crate) struct Plan<'a> {
    pub spec: &'a ExperimentSpec,
    pub out: PathBuf,
    pub on: &'a Compute,
    pub corpora: Corpora,
    pub teams: Vec<TeamPlan<'a>>,
    pub(super) memo: Memo,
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
        let (corpora, mut memo) = (Corpora::open(&spec.corpora)?, Memo::open(out));
        let data: Vec<_> = spec
            .teams
            .iter()
            .map(|team| Data::select(&corpora, team, &mut memo))
            .collect::<Result<_>>()?;
        let mut plan = Self { spec, out: out.into(), on, corpora, teams: Vec::new(), memo };
        for (team, data) in spec.teams.iter().zip(data) {
            let (vote, members) = (Vote::of(&team.ensemble, None)?, &team.ensemble.members);
            vote.check_members(members.iter().map(MemberSpec::suits_every_rule))?;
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
        let marks = &team.ensemble.marks;
        let (source, window) = match &spec.origin {
            Origin::Untrained(trainee) => {
                let base = model.insert(Identity::of(&trainee.base)?);
                Footing::check(base, trainee)?;
                let architecture = base.blueprint.architecture.derive(trainee.derivation)?;
                let size = spec.window.size(trainee.recipe.length)?;
                architecture.check_length(trainee.recipe.length.max(size.length))?;
                let step = self.training(&title, &spec.name, trainee, base, data)?;
                (vec![json!(training.insert((trainee, step)).1.key)], Some(size))
            }
            Origin::Checkpoint(place, reading) => {
                let checkpoint = model.insert(Identity::of_member(spec, place)?);
                (
                    vec![json!(checkpoint.digest), json!(reading)],
                    Some(checkpoint.window(spec.window)?),
                )
            }
            Origin::Predictions(path) => {
                disk::keep_apart(&self.out.join("predictions"), path)?;
                let files = Outside::open(path, spec.subtasks, marks)?;
                let mut digest = blake3::Hasher::new();
                for name in data.sets.iter().flat_map(|set| &set.documents) {
                    let said = files.predict(&self.corpora.read(name, marks)?)?;
                    let labels = said.labels.iter().map(|label| label.0);
                    digest.update(
                        &labels.chain(said.ends.into_iter().map(u8::from)).collect::<Vec<_>>(),
                    );
                }
                (vec![json!(digest.finalize().to_string())], None)
            }
        };
        let precision = self.on.for_prediction(team.ensemble.int8).precision.to_string();
        let subtasks = spec.subtasks.filter(|_| training.is_none());
        let mut keyed: Vec<_> =
            source.iter().cloned().chain(window.map(|size| json!(size))).collect();
        keyed.extend(subtasks.map(|own| json!(own)));
        keyed.extend((*marks != MarkSet::default()).then(|| json!(marks)));
        keyed.extend(spec.merge_adapters.then(|| json!("merged")));
        let keyed = if let [only] = &keyed[..] { only.clone() } else { json!(keyed) };
        let predictions = data.sets.iter().map(|set| {
            let mut inputs = json!({
                "the member": source, "subtasks": subtasks, "window": window, "marks": marks,
                "the text": set.digest, "the precision": precision,
            });
            if spec.merge_adapters {
                inputs["merge_adapters"] = true.into();
            }
            let title = format!("predict-{}-{}", spec.name, set.name.replace('/', "-"));
            Step::new(&self.out, title, (&keyed, &set.digest, &precision), Inputs::new(inputs))
        });
        Ok(MemberPlan { spec, predictions: predictions.collect(), title, model, training })
    }

    /// Its key holds all that decides a member's weights.
    fn training(
        &self,
        title: &str,
        name: &str,
        trainee: &Trainee,
        base: &Identity,
        data: &Data,
    ) -> Result<Step> {
        let Trainee { base: _, derivation, class_weights, recipe, teaching } = trainee;
        let weighted =
            self.spec.corpora.iter().find(|own| own.weight.is_some_and(|weight| weight > 0.));
        if let (Budget::Epochs(_), Some(corpus)) = (recipe.budget, weighted) {
            refuse!(
                "an epoch reads each window once, whatever {} says; give train.words, or take the weights out",
                corpus.key("weight")
            );
        }
        let (marks, seed) = (self.spec.marks(), self.spec.seed);
        let teacher = teaching.as_ref().map(|teaching| Teacher::identify(teaching, marks));
        let teacher = teacher.transpose().map_err(|e| e.at("teacher"))?;
        let mix: Vec<_> = (self.spec.corpora.iter().filter(|corpus| corpus.is_trained_on()))
            .map(|corpus| (corpus.weight, &corpus.unlabelled_marks))
            .collect();
        let dev =
            recipe.evaluation.map(|_| data.dev.iter().map(|set| &set.digest).collect::<Vec<_>>());
        let precision = self.on.for_training(recipe.int8).precision.to_string();
        let inputs = Inputs::new(json!({
            "seed": seed, "the base": base.digest, "member": derivation, "class_weights": class_weights,
            "train": recipe, "marks": marks, "the training text": data.train.digest,
            "the corpora's weights or unlabelled marks": mix, "the teacher": teacher, "dev": dev,
            "the precision": precision,
        }));
        let settings = (name, seed, &base.digest, derivation, class_weights, recipe);
        let keyed = [
            json!(settings),
            json!((marks, &data.train.digest, mix)),
            json!(teacher),
            json!(precision),
        ];
        let keyed: Vec<Value> = keyed.into_iter().chain(dev.map(|dev| json!(dev))).collect();
        Ok(Step::new(&self.out, format!("train-{title}"), keyed, inputs))
    }

    /// Every member with its team, or `only` those of that name or title.
    pub(super) fn members(
        &self,
        only: Option<&str>,
    ) -> impl Iterator<Item = (&TeamPlan<'a>, &MemberPlan<'a>)> {
        let all =
            self.teams.iter().flat_map(|team| team.members.iter().map(move |own| (team, own)));
        all.filter(move |(_, own)| {
            only.is_none_or(|name| own.spec.name == name || own.title == name)
        })
    }

    pub(super) fn record(&self) -> Record {
        let entries = self.members(None).flat_map(|(_, member)| {
            member.steps().map(|step| Entry {
                title: step.title.clone(),
                job: member.job(),
                folder: step.folder.strip_prefix(&self.out).unwrap_or(&step.folder).into(),
            })
        });
        let precision = self.on.chosen_precision().map(|own| own.to_string());
        Record::new(
            self.spec.source.clone(),
            self.on.device.to_string(),
            precision,
            entries.collect(),
        )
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
    outputs.extend(RESULTS.map(|name| out.join(name)));
    match outputs.iter().find(|output| output.exists()) {
        Some(taken) if !out.join("steps").is_dir() => {
            refuse!("{} exists, and no run wrote it; choose another --out", taken.display())
        }
        _ => Ok(()),
    }
}

/// Where a team's trained ensemble is written, within the run.
pub(crate) fn ensemble_file(team: &Team) -> PathBuf {
    Path::new(team.folder.as_deref().unwrap_or("")).join("ensemble.toml")
}

impl MemberPlan<'_> {
    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.training.iter().map(|(_, step)| step).chain(&self.predictions)
    }

    /// The name of the job that does them.
    pub(super) fn job(&self) -> String {
        format!("member-{}", self.title)
    }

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
