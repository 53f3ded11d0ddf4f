//! Lists every step of an experiment, and checks all that can be checked before training starts.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use virgule_core::{
    disk,
    error::{Error, Result},
    location::ModelLocation,
    message::Setting,
    monitor::Monitor,
    prediction::Head,
    refuse,
};
use virgule_corpus::{Corpora, overlap_warning};
use virgule_eval::{
    PredictionFiles,
    metrics::{SEEDS_FOLDER, seed_folder},
};
use virgule_hub::HubClient;
use virgule_model::{checkpoint::ModelInfo, ops::Compute, timing::TimingMember};
use virgule_spec::{
    Budget, ClassifierOptions, CorpusSpec, ExperimentEnsemble, ExperimentSpec, MemberOrigin,
    MemberSpec, TrainingSpec,
};
use virgule_text::MarkSet;

use super::{
    EnsembleData,
    data::DataSet,
    store::{CorpusCache, PlanRecord, PlannedStep, Step, StepInputs},
};
use crate::training::{InitialWeights, Teacher, check_languages};

/// The results that a run writes, apart from each trained ensemble's spec.
pub(super) const RESULTS: [&str; 5] =
    ["predictions", "scores.json", "manifest.json", "submission.zip", "report.html"];

/// Every step of an experiment, and what is needed to run them.
pub struct Plan<'a> {
    pub spec: &'a ExperimentSpec,
    pub out: PathBuf,
    pub compute: &'a Compute,
    pub monitor: &'a Monitor,
    pub(super) hub: HubClient,
    pub corpora: Corpora,
    /// Each ensemble with the first seed.
    pub ensembles: Vec<EnsemblePlan<'a>>,
    /// The same with the second seed, then with the third, and so on.
    pub replicates: Vec<EnsemblePlan<'a>>,
    pub(super) corpus_cache: CorpusCache,
}

pub struct EnsemblePlan<'a> {
    pub spec: &'a ExperimentEnsemble,
    pub seed: u64,
    /// The path of the trained ensemble's spec, relative to the run's folder.
    pub file: PathBuf,
    pub data: EnsembleData,
    pub members: Vec<MemberPlan<'a>>,
}

pub struct MemberPlan<'a> {
    pub spec: &'a MemberSpec,
    /// The member's name, prefixed by its language if each language has its own ensemble,
    /// and followed by `seed_suffix`.
    pub title: String,
    /// Such as `@seed2`, if the member is trained with several seeds. Otherwise it is empty.
    pub seed_suffix: String,
    /// The model that the member is or starts from, with its revision. It is `None` for TSV files
    /// and for a timing member.
    pub model: Option<ModelInfo>,
    /// The stages in which an encoder is trained, in order. It is empty if it is trained already.
    pub stages: Vec<(&'a TrainingSpec, Step)>,
    /// The step that trains a timing member.
    pub timing_step: Option<Step>,
    /// One step for each of the ensemble's sets.
    pub predictions: Vec<Step>,
}

impl<'a> Plan<'a> {
    /// Reads the corpus and each model's config. Writes nothing, and downloads no weights.
    pub fn new(
        spec: &'a ExperimentSpec,
        out: &Path,
        compute: &'a Compute,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        check_output(spec, out)?;
        let (corpora, mut corpus_cache) =
            (Corpora::open(&spec.corpora)?, CorpusCache::open(out, monitor));
        let data: Vec<_> = spec
            .ensembles
            .iter()
            .map(|experiment_ensemble| {
                let mut data =
                    EnsembleData::select(&corpora, experiment_ensemble, &mut corpus_cache)?;
                data.measure_overlaps(&corpora, spec.marks(), &mut corpus_cache).map(|()| data)
            })
            .collect::<Result<_>>()?;
        let mut plan = Self {
            spec,
            out: out.into(),
            compute,
            monitor,
            hub: HubClient::new(monitor),
            corpora,
            ensembles: Vec::new(),
            replicates: Vec::new(),
            corpus_cache,
        };
        let each_seed = |&seed| spec.ensembles.iter().zip(&data).map(move |own| (seed, own));
        for (seed, (experiment_ensemble, data)) in spec.seeds.iter().flat_map(each_seed) {
            let (vote, members) = (
                experiment_ensemble.ensemble.build_vote(None)?,
                &experiment_ensemble.ensemble.members,
            );
            vote.check_members(members.iter().map(MemberSpec::supports_every_rule))?;
            let member = |member: &'a MemberSpec| {
                plan.member(experiment_ensemble, data, member, seed)
                    .map_err(|e| e.at(format!("member `{}`", member.name)))
            };
            let members = members.iter().map(member).collect::<Result<_>>()?;
            let file = seed_folder(Path::new(""), &spec.seeds, seed)
                .join(ensemble_file(experiment_ensemble));
            let list = if seed == spec.seed { &mut plan.ensembles } else { &mut plan.replicates };
            list.push(EnsemblePlan {
                spec: experiment_ensemble,
                seed,
                file,
                data: data.clone(),
                members,
            });
        }
        Ok(plan)
    }

    /// Every ensemble with every seed.
    pub fn all_ensembles(&self) -> impl Iterator<Item = &EnsemblePlan<'a>> + Clone {
        self.ensembles.iter().chain(&self.replicates)
    }

    /// Ensemble number `index` with each seed.
    pub(super) fn seeds_of(&self, index: usize) -> impl Iterator<Item = &EnsemblePlan<'a>> {
        self.all_ensembles().skip(index).step_by(self.ensembles.len())
    }

    pub(super) fn warn_of_overlaps(&self) {
        for set in self.ensembles.iter().flat_map(|ensemble| &ensemble.data.sets) {
            if let Some(share) = set.overlap {
                self.monitor.note(format!(
                    "warning: {} Take those documents out of it, or out of the training text.",
                    overlap_warning(&set.name, share)
                ));
            }
        }
    }

    fn member(
        &self,
        experiment_ensemble: &ExperimentEnsemble,
        data: &EnsembleData,
        spec: &'a MemberSpec,
        seed: u64,
    ) -> Result<MemberPlan<'a>> {
        let title = experiment_ensemble
            .folder
            .iter()
            .chain([&spec.name])
            .cloned()
            .collect::<Vec<_>>()
            .join("-");
        let is_replicated =
            self.spec.seeds.len() > 1 && matches!(spec.origin, MemberOrigin::Untrained(_));
        let seed_suffix = if is_replicated { format!("@seed{seed}") } else { String::new() };
        let (mut model, mut stages, mut timing_step) = (None, Vec::new(), None);
        let marks = &experiment_ensemble.ensemble.marks;
        let (source, window) = match &spec.origin {
            MemberOrigin::Untrained(training_spec) => {
                let base = model.insert(ModelInfo::of(&training_spec.base, &self.hub)?);
                let architecture =
                    base.model_config.architecture.derive(training_spec.derivation)?;
                let size = spec.window.size(training_spec.recipe.length)?;
                let mut before = None;
                for stage in training_spec.stages() {
                    architecture.check_length(stage.recipe.length.max(size.length))?;
                    let step = self.training(&title, (&spec.name, seed), stage, base, before, data);
                    let step = step.map_err(|e| in_stage(e, stage))?;
                    before = Some(step.key.clone());
                    stages.push((stage, step.with_suffix(&seed_suffix)));
                }
                (vec![json!(before)], Some(size))
            }
            MemberOrigin::Checkpoint(place, reading) => {
                let checkpoint = model.insert(ModelInfo::of_member(spec, place, &self.hub)?);
                (
                    vec![json!(checkpoint.digest), json!(reading)],
                    Some(checkpoint.window(spec.window)?),
                )
            }
            MemberOrigin::Timing(None) => {
                (vec![json!(timing_step.insert(self.timing_step(&title, &data.train)?).key)], None)
            }
            MemberOrigin::Timing(Some(place)) => {
                (vec![json!(TimingMember::open(place, marks, &self.hub)?.digest())], None)
            }
            MemberOrigin::Predictions(path) => {
                disk::check_output_outside(&self.out.join("predictions"), path)?;
                let files = PredictionFiles::open(path, spec.subtasks, marks, self.monitor)?;
                let mut digest = blake3::Hasher::new();
                for name in data.sets.iter().flat_map(|set| &set.documents) {
                    let prediction = files.predict(&self.corpora.read(name, marks)?)?;
                    let labels =
                        [Head::Mark, Head::SentenceEnd].map(|head| &prediction[head].labels);
                    digest.update(
                        &labels.into_iter().flatten().map(|label| label.0).collect::<Vec<_>>(),
                    );
                }
                (vec![json!(digest.finalize().to_string())], None)
            }
        };
        let precision =
            self.compute.for_prediction(experiment_ensemble.ensemble.int8).precision.to_string();
        let subtasks = spec.subtasks.filter(|_| stages.is_empty());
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
            let mut keyed = vec![keyed.clone(), json!(set.digest), json!(precision)];
            if spec.is_timing() {
                inputs["the word times"] = self.times_digest(set)?.into();
                keyed.push(inputs["the word times"].clone());
            }
            let title = format!("predict-{}-{}", spec.name, set.name.replace('/', "-"));
            Ok(Step::new(&self.out, title, keyed, StepInputs::new(inputs))
                .with_suffix(&seed_suffix))
        });
        let predictions = predictions.collect::<Result<_>>()?;
        let title = title + &seed_suffix;
        Ok(MemberPlan { spec, predictions, title, seed_suffix, model, stages, timing_step })
    }

    /// Builds a timing member's training step. The fit draws no random numbers.
    fn timing_step(&self, title: &str, train: &DataSet) -> Result<Step> {
        let Some(times) = self.times_digest(train)? else {
            refuse!(
                "no training document has word times; prepare a corpus from CTM files, or take \
                 this member out"
            );
        };
        let unlabelled: Vec<_> =
            self.spec.corpora.iter().map(|own| &own.unlabelled_marks).collect();
        let inputs = json!({
            "marks": self.spec.marks(), "the training text": train.digest, "the word times": times,
            "the corpora's unlabelled marks": unlabelled,
        });
        Ok(Step::new(&self.out, format!("train-{title}"), &inputs, StepInputs::new(inputs.clone())))
    }

    /// A hash of a set's word times, or `None` if it has none.
    fn times_digest(&self, set: &DataSet) -> Result<Option<String>> {
        let digests = set.times_digests(&self.corpora)?;
        let digest = blake3::hash(json!(digests).to_string().as_bytes());
        Ok((!digests.is_empty()).then(|| digest.to_string()))
    }

    /// Builds the step for one stage of a member's training. Its key covers everything that
    /// determines the weights. `before` is the key of the stage before, if there is one.
    fn training(
        &self,
        title: &str,
        (name, seed): (&str, u64),
        training_spec: &TrainingSpec,
        base: &ModelInfo,
        before: Option<String>,
        data: &EnsembleData,
    ) -> Result<Step> {
        let TrainingSpec {
            base: _,
            derivation,
            class_weights,
            recipe,
            teacher_spec,
            corpus_weights: _,
            stage,
            earlier_stages: _,
        } = training_spec;
        if before.is_none() {
            InitialWeights::check(base, training_spec)?;
        }
        self.check_corpus_weights(training_spec, &data.train)?;
        let start = before.as_ref().unwrap_or(&base.digest);
        check_languages(&recipe.augmentation, &data.languages)?;
        let marks = self.spec.marks();
        let teacher = teacher_spec
            .as_ref()
            .map(|teacher_spec| Teacher::identify(teacher_spec, marks, &self.hub));
        let teacher = teacher.transpose().map_err(|e| e.at("teacher"))?;
        let mix: Vec<_> = (self.spec.corpora.iter().filter(|corpus| corpus.is_trained_on()))
            .map(|own| {
                (
                    training_spec.corpus_weight(own.name.as_deref(), own.weight),
                    &own.unlabelled_marks,
                )
            })
            .collect();
        let dev =
            recipe.evaluation.map(|_| data.dev.iter().map(|set| &set.digest).collect::<Vec<_>>());
        let precision = self.compute.for_training(recipe.int8).precision.to_string();
        let mut inputs = json!({
            "seed": seed, "the base": start, "member": derivation, "class_weights": class_weights,
            "train": recipe, "marks": marks, "the training text": data.train.digest,
            "the corpora's weights or unlabelled marks": mix, "the teacher": teacher, "dev": dev,
            "the precision": precision,
        });
        let settings = (name, seed, start, derivation, class_weights, recipe);
        let keyed = [
            json!(settings),
            json!((marks, &data.train.digest, mix)),
            json!(teacher),
            json!(precision),
        ];
        let mut keyed: Vec<Value> = keyed.into_iter().chain(dev.map(|dev| json!(dev))).collect();
        // These inputs are left out where they play no part, so that older steps keep their keys.
        let inherited = base.training.iter().map(|own| &own.lexicon).find(|own| !own.is_empty());
        let inherited = inherited.map(|own| blake3::hash(json!(own).to_string().as_bytes()));
        for (name, input) in [
            ("the cased text", recipe.lexicon.then(|| json!(data.train.files_digest))),
            ("the base's lexicon", inherited.map(|digest| json!(digest.to_string()))),
        ] {
            if let Some(input) = input {
                keyed.push(json!([name, input]));
                inputs[name] = input;
            }
        }
        let title = ["train", title].into_iter().chain(stage.as_deref()).collect::<Vec<_>>();
        Ok(Step::new(&self.out, title.join("-"), keyed, StepInputs::new(inputs)))
    }

    /// Refuses weights that name no corpus of the training text, or that cannot be followed.
    fn check_corpus_weights(&self, training_spec: &TrainingSpec, train: &DataSet) -> Result<()> {
        let has_text = |own: &&CorpusSpec| {
            train.documents.iter().any(|name| name.starts_with(&own.full_name("")))
        };
        let corpora = self.spec.corpora.iter().filter(has_text);
        let names: Vec<_> = corpora.clone().filter_map(|own| own.name.as_deref()).collect();
        let listed = &training_spec.corpus_weights;
        if let Some(name) = listed.keys().find(|name| !names.contains(&name.as_str())) {
            refuse!(
                "corpus_weights names `{name}`, but the corpora with training text and a weight \
                 above 0 are [{}]; take it out, or add it to [corpora]",
                names.join(", ")
            );
        } else if !names.is_empty() && names.iter().all(|&name| listed.get(name) == Some(&0.)) {
            refuse!("corpus_weights leaves no text to train on; give a corpus a weight above 0");
        }
        let weighted = self.spec.corpora.iter().find(|own| own.weight.is_some_and(|w| w > 0.));
        let key = (!listed.is_empty()).then(|| "corpus_weights".into());
        let key = key.or(weighted.map(|corpus| corpus.key("weight")));
        if let (Budget::Epochs(_), Some(key)) = (training_spec.recipe.budget, key) {
            refuse!(
                "an epoch reads each window once, whatever {key} says; give train.words, or take \
                 the weights out"
            );
        }
        Ok(())
    }

    /// Iterates over every member with its ensemble, or `only` over those of that name or title.
    /// A member that is trained with several seeds comes once for each.
    pub(super) fn members(
        &self,
        only: Option<&str>,
    ) -> impl Iterator<Item = (&EnsemblePlan<'a>, &MemberPlan<'a>)> {
        let all = self
            .all_ensembles()
            .flat_map(|ensemble| ensemble.members.iter().map(move |own| (ensemble, own)));
        all.filter(move |(ensemble, own)| {
            let title = own.title.strip_suffix(&own.seed_suffix);
            (ensemble.seed == self.spec.seed || !own.seed_suffix.is_empty())
                && only.is_none_or(|name| {
                    own.spec.name == name || own.title == name || title == Some(name)
                })
        })
    }

    pub(super) fn record(&self) -> PlanRecord {
        let entries = self.members(None).flat_map(|(_, member)| {
            member.steps().map(|step| PlannedStep {
                title: step.title.clone(),
                job: member.job(),
                folder: step.folder.strip_prefix(&self.out).unwrap_or(&step.folder).into(),
            })
        });
        let precision = self.compute.chosen_precision().map(|own| own.to_string());
        PlanRecord::new(
            self.spec.source.clone(),
            self.compute.device.to_string(),
            precision,
            entries.collect(),
        )
    }
}

/// Refuses a folder in which a run would overwrite its own input, or files that no run wrote.
fn check_output(spec: &ExperimentSpec, out: &Path) -> Result<()> {
    for corpus in &spec.corpora {
        disk::check_output_outside(&corpus.path, out)?;
        disk::check_output_outside(&out.join("predictions"), &corpus.path)?;
    }
    if out.is_file() {
        refuse!("{} is a file; name a folder for the run", out.display());
    }
    let mut outputs: Vec<_> = spec
        .ensembles
        .iter()
        .map(|experiment_ensemble| out.join(ensemble_file(experiment_ensemble)))
        .collect();
    for (experiment_ensemble, output) in spec.ensembles.iter().zip(&outputs) {
        disk::check_output_outside(&experiment_ensemble.path, output)?;
        for member in spec
            .ensembles
            .iter()
            .flat_map(|experiment_ensemble| &experiment_ensemble.ensemble.members)
        {
            let MemberOrigin::Untrained(training_spec) = &member.origin else { continue };
            for teacher_spec in training_spec.stages().flat_map(|stage| &stage.teacher_spec) {
                disk::check_output_outside(&teacher_spec.ensemble, output)?;
            }
        }
    }
    outputs.extend(RESULTS.map(|name| out.join(name)));
    outputs.extend((spec.seeds.len() > 1).then(|| out.join(SEEDS_FOLDER)));
    match outputs.iter().find(|output| output.exists()) {
        Some(taken) if !out.join("steps").is_dir() => {
            refuse!(Setting::Output =>
                "{} exists, and no run wrote it; choose another output", taken.display())
        }
        _ => Ok(()),
    }
}

/// Says in which stage an error arose, if the member has stages.
pub(super) fn in_stage(error: Error, training_spec: &TrainingSpec) -> Error {
    training_spec.stage.iter().fold(error, |error, name| error.at(format!("stage `{name}`")))
}

/// The name of a member, or of one of its stages, in notes and estimates.
pub(super) fn stage_title(member: &str, training_spec: &TrainingSpec) -> String {
    training_spec.stage.as_ref().map_or(member.into(), |name| format!("{member}, stage {name}"))
}

/// The path of a trained ensemble's spec, relative to the run's folder.
pub fn ensemble_file(experiment_ensemble: &ExperimentEnsemble) -> PathBuf {
    Path::new(experiment_ensemble.folder.as_deref().unwrap_or("")).join("ensemble.toml")
}

impl MemberPlan<'_> {
    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.training_steps().chain(&self.predictions)
    }

    pub(super) fn training_steps(&self) -> impl Iterator<Item = &Step> {
        self.stages.iter().map(|(_, step)| step).chain(&self.timing_step)
    }

    /// The step that gives the member's checkpoint, if this run trains the member.
    pub fn checkpoint_step(&self) -> Option<&Step> {
        self.training_steps().last()
    }

    /// The name of the job that runs the member's steps.
    pub(super) fn job(&self) -> String {
        format!("member-{}", self.title)
    }

    /// The member as it is once trained, with any hub revision pinned.
    pub fn trained(&self) -> MemberSpec {
        let own = self.checkpoint_step().map(|step| step.folder.clone());
        let own = own.map(|folder| ModelLocation::Folder { folder });
        let origin = match (own, &self.spec.origin, &self.model) {
            (Some(own), MemberOrigin::Timing(_), _) => MemberOrigin::Timing(Some(own)),
            (Some(own), ..) => MemberOrigin::Checkpoint(own, ClassifierOptions::default()),
            (None, MemberOrigin::Checkpoint(_, reading), Some(model)) => {
                MemberOrigin::Checkpoint(model.location.clone(), reading.clone())
            }
            (None, origin, _) => origin.clone(),
        };
        MemberSpec { origin, ..self.spec.clone() }
    }
}
