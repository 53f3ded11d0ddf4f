//! Lists every step of an experiment, and checks all that can be checked before training starts.

use std::path::{Path, PathBuf};

use serde_json::json;
use virgule_core::{
    built_in::BuiltInMember,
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

use super::{
    data::{DataSet, EnsembleData},
    inputs::{PredictionInputs, TimingInputs, TrainingInputs},
    manifest::Manifest,
    store::{CorpusCache, PlanRecord, PlannedStep, Step, digest_of},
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
        check_built_ins(spec, out)?;
        let corpora = Corpora::open(&spec.corpora)?;
        let mut corpus_cache = CorpusCache::open(out, monitor);
        let mut all_data = Vec::new();
        for entry in &spec.ensembles {
            let mut data = EnsembleData::select(&corpora, entry, &mut corpus_cache)?;
            data.measure_overlaps(&corpora, spec.marks(), &mut corpus_cache)?;
            all_data.push(data);
        }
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
        for &seed in &spec.seeds {
            for (entry, data) in spec.ensembles.iter().zip(&all_data) {
                let members = &entry.ensemble.members;
                let vote = entry.ensemble.build_vote(None)?;
                vote.check_members(members.iter().map(MemberSpec::supports_every_rule))?;
                let members = members.iter().map(|member| {
                    plan.member(entry, data, member, seed).map_err(|e| e.in_member(&member.name))
                });
                let members = members.collect::<Result<_>>()?;
                let file = seed_folder(Path::new(""), &spec.seeds, seed).join(ensemble_file(entry));
                let list =
                    if seed == spec.seed { &mut plan.ensembles } else { &mut plan.replicates };
                list.push(EnsemblePlan { spec: entry, seed, file, data: data.clone(), members });
            }
        }
        Ok(plan)
    }

    pub fn all_ensembles(&self) -> impl Iterator<Item = &EnsemblePlan<'a>> + Clone {
        self.ensembles.iter().chain(&self.replicates)
    }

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
        entry: &ExperimentEnsemble,
        data: &EnsembleData,
        spec: &'a MemberSpec,
        seed: u64,
    ) -> Result<MemberPlan<'a>> {
        let title = match &entry.folder {
            Some(language) => format!("{language}-{}", spec.name),
            None => spec.name.clone(),
        };
        let is_replicated =
            self.spec.seeds.len() > 1 && matches!(spec.origin, MemberOrigin::Untrained(_));
        let seed_suffix = if is_replicated { format!("@seed{seed}") } else { String::new() };
        let marks = &entry.ensemble.marks;
        let mut model = None;
        let mut stages: Vec<(_, Step)> = Vec::new();
        let mut timing_step = None;
        let mut window = None;
        let identity = match &spec.origin {
            MemberOrigin::Untrained(last) => {
                let base = model.insert(ModelInfo::of(&last.base, &self.hub)?);
                let architecture = base.model_config.architecture.derive(last.derivation)?;
                let size = window.insert(spec.window.size(last.recipe.length)?);
                InitialWeights::check(base, spec.stages()[0])
                    .map_err(|e| in_stage(e, spec.stages()[0]))?;
                let mut start = base.digest.clone();
                for stage in last.stages() {
                    architecture.check_length(stage.recipe.length.max(size.length))?;
                    let inputs = self
                        .training_inputs(&spec.name, seed, stage, base, &start, data)
                        .map_err(|e| in_stage(e, stage))?;
                    let title: Vec<_> =
                        ["train", &title].into_iter().chain(stage.stage.as_deref()).collect();
                    let step = Step::new(&self.out, title.join("-"), &inputs);
                    start = step.key.clone();
                    stages.push((stage, step.with_suffix(&seed_suffix)));
                }
                vec![json!(start)]
            }
            MemberOrigin::Checkpoint(location, options) => {
                let checkpoint = model.insert(ModelInfo::of_member(spec, location, &self.hub)?);
                window = Some(checkpoint.window(spec.window)?);
                vec![json!(checkpoint.digest), json!(options)]
            }
            MemberOrigin::Timing(None) => {
                vec![json!(timing_step.insert(self.timing_step(&title, &data.train)?).key)]
            }
            MemberOrigin::Timing(Some(location)) => {
                vec![json!(TimingMember::open(location, marks, &self.hub)?.digest())]
            }
            MemberOrigin::Predictions(path) => vec![json!(self.files_digest(path, spec, data)?)],
        };
        let mut predictions = Vec::new();
        for set in &data.sets {
            let inputs = PredictionInputs {
                member: &identity,
                subtasks: if stages.is_empty() { spec.subtasks } else { None },
                window,
                marks,
                text: &set.digest,
                precision: self.compute.for_prediction(entry.ensemble.int8).precision.to_string(),
                merge_adapters: spec.merge_adapters,
                times: if spec.is_timing() { Some(self.times_digest(set)?.into()) } else { None },
            };
            let title = format!("predict-{}-{}", spec.name, set.name.replace('/', "-"));
            predictions.push(Step::new(&self.out, title, &inputs).with_suffix(&seed_suffix));
        }
        let title = title + &seed_suffix;
        Ok(MemberPlan { spec, predictions, title, seed_suffix, model, stages, timing_step })
    }

    /// A hash of the labels that another system's files in `path` give to the sets.
    fn files_digest(&self, path: &Path, spec: &MemberSpec, data: &EnsembleData) -> Result<String> {
        disk::check_output_outside(&self.out.join("predictions"), path)?;
        let marks = self.spec.marks();
        let files = PredictionFiles::open(path, spec.subtasks, marks, self.monitor)?;
        let mut digest = blake3::Hasher::new();
        for name in data.sets.iter().flat_map(|set| &set.documents) {
            let prediction = files.predict(&self.corpora.read(name, marks)?)?;
            for head in [Head::Mark, Head::SentenceEnd] {
                digest.update(
                    &prediction[head].labels.iter().map(|label| label.0).collect::<Vec<_>>(),
                );
            }
        }
        Ok(digest.finalize().to_string())
    }

    fn timing_step(&self, title: &str, train: &DataSet) -> Result<Step> {
        let Some(times) = self.times_digest(train)? else {
            refuse!(
                "no training document has word times; prepare a corpus from CTM files, or take \
                 this member out"
            );
        };
        let corpora = self.spec.corpora.iter().filter(|corpus| !corpus.unseen);
        let inputs = TimingInputs {
            marks: self.spec.marks(),
            text: train.training_digest(),
            times,
            unlabelled_marks: corpora.map(|corpus| &corpus.unlabelled_marks[..]).collect(),
        };
        Ok(Step::new(&self.out, format!("train-{title}"), &inputs))
    }

    /// A hash of a set's word times, or `None` if it has none.
    fn times_digest(&self, set: &DataSet) -> Result<Option<String>> {
        let digests = set.times_digests(&self.corpora)?;
        Ok((!digests.is_empty()).then(|| digest_of(json!(digests))))
    }

    /// Everything that determines the weights after one stage of a member's training.
    fn training_inputs<'b>(
        &'b self,
        name: &'b str,
        seed: u64,
        stage: &'b TrainingSpec,
        base: &ModelInfo,
        start: &'b str,
        data: &'b EnsembleData,
    ) -> Result<TrainingInputs<'b>> {
        let recipe = &stage.recipe;
        let marks = self.spec.marks();
        self.check_corpus_weights(stage, &data.train)?;
        check_languages(&recipe.augmentation, &data.trained_languages)?;
        let teacher =
            stage.teacher_spec.as_ref().map(|teacher| Teacher::identify(teacher, marks, &self.hub));
        let corpora = self.spec.corpora.iter().filter(|corpus| corpus.is_trained_on());
        let mix = corpora.map(|corpus| {
            (
                stage.corpus_weight(corpus.name.as_deref(), corpus.weight),
                &corpus.unlabelled_marks[..],
            )
        });
        let lexicon = base.training.as_ref().map(|training| &training.lexicon);
        Ok(TrainingInputs {
            name,
            seed,
            start,
            derivation: stage.derivation,
            class_weights: &stage.class_weights,
            recipe,
            marks,
            text: data.train.training_digest(),
            mix: mix.collect(),
            teacher: teacher.transpose().map_err(|e| e.at("teacher"))?,
            dev: recipe
                .evaluation
                .is_some()
                .then(|| data.dev.iter().map(DataSet::training_digest).collect()),
            precision: self.compute.for_training(recipe.int8).precision.to_string(),
            cased_text: recipe.lexicon.then_some(&*data.train.files_digest),
            base_lexicon: lexicon
                .filter(|lexicon| !lexicon.is_empty())
                .map(|lexicon| digest_of(json!(lexicon))),
        })
    }

    /// Refuses weights that name no corpus of the training text, or that cannot be followed.
    fn check_corpus_weights(&self, stage: &TrainingSpec, train: &DataSet) -> Result<()> {
        let has_text = |corpus: &&CorpusSpec| {
            train.documents.iter().any(|name| name.starts_with(&corpus.full_name("")))
        };
        let corpora = self.spec.corpora.iter().filter(has_text);
        let names: Vec<_> = corpora.clone().filter_map(|corpus| corpus.name.as_deref()).collect();
        let listed = &stage.corpus_weights;
        if let Some(name) = listed.keys().find(|name| !names.contains(&name.as_str())) {
            refuse!(
                "corpus_weights names `{name}`, but the corpora with training text and a weight \
                 above 0 are [{}]; take it out, or add it to [corpora]",
                names.join(", ")
            );
        } else if !names.is_empty() && names.iter().all(|&name| listed.get(name) == Some(&0.)) {
            refuse!("corpus_weights leaves no text to train on; give a corpus a weight above 0");
        }
        let weighted =
            self.spec.corpora.iter().find(|corpus| corpus.weight.is_some_and(|w| w > 0.));
        let key = (!listed.is_empty()).then(|| "corpus_weights".into());
        let key = key.or(weighted.map(|corpus| corpus.key("weight")));
        if let (Budget::Epochs(_), Some(key)) = (stage.recipe.budget, key) {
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
            .flat_map(|ensemble| ensemble.members.iter().map(move |member| (ensemble, member)));
        all.filter(move |(ensemble, member)| {
            let title = member.title.strip_suffix(&member.seed_suffix);
            (ensemble.seed == self.spec.seed || !member.seed_suffix.is_empty())
                && only.is_none_or(|name| {
                    member.spec.name == name || member.title == name || title == Some(name)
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
        let precision = self.compute.chosen_precision().map(|precision| precision.to_string());
        let device = self.compute.device.to_string();
        let mut record =
            PlanRecord::new(self.spec.source.clone(), device, precision, entries.collect());
        let built_ins = built_in_members(self.spec)
            .map(|(_, member)| (member.name.clone(), member.pinned_revision()));
        record.built_ins = Some(built_ins.collect());
        record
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
    let members = spec.ensembles.iter().flat_map(|entry| &entry.ensemble.members);
    let teachers = members.flat_map(MemberSpec::stages).flat_map(|stage| &stage.teacher_spec);
    let mut outputs = Vec::new();
    for entry in &spec.ensembles {
        let output = out.join(ensemble_file(entry));
        disk::check_output_outside(&entry.path, &output)?;
        for teacher in teachers.clone() {
            disk::check_output_outside(&teacher.ensemble, &output)?;
        }
        outputs.push(output);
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

/// Refuses to go on with a run whose built-in members this release has retired or retrained.
fn check_built_ins(spec: &ExperimentSpec, out: &Path) -> Result<()> {
    let plan = PlanRecord::read(out)?;
    let mut recorded = Vec::new();
    if let Some(listed) = plan.as_ref().and_then(|plan| plan.built_ins.as_ref()) {
        recorded.extend(
            listed.iter().map(|(name, revision)| spec.built_ins.member(name, revision.as_deref())),
        );
    } else if let Ok(manifest) = Manifest::read(out) {
        recorded = manifest.built_in_members();
    } else if plan.is_some() {
        // Version 0.1.0 began this run and did not finish it, so only the spec names its bases.
        let bases = built_in_members(spec).filter(|(member, _)| member.needs_training());
        recorded.extend(bases.map(|(_, base)| base.clone().as_at_first()));
    }
    for (_, member) in built_in_members(spec) {
        recorded.iter().try_for_each(|recorded| member.check_same_as(recorded)).map_err(|e| {
            let error = e.at(format!("the run in {}", out.display()));
            error
                .then(". To start again with today's weights, choose another output")
                .hint(Setting::Output)
        })?;
    }
    Ok(())
}

fn built_in_members(spec: &ExperimentSpec) -> impl Iterator<Item = (&MemberSpec, &BuiltInMember)> {
    let members = spec.ensembles.iter().flat_map(|entry| &entry.ensemble.members);
    members.filter_map(|member| match member.location()? {
        ModelLocation::BuiltIn(built_in) => Some((member, built_in)),
        _ => None,
    })
}

/// Says in which stage an error arose, if the member has stages.
pub(super) fn in_stage(error: Error, stage: &TrainingSpec) -> Error {
    match &stage.stage {
        Some(name) => error.at(format!("stage `{name}`")),
        None => error,
    }
}

/// The name of a member, or of one of its stages, in notes and estimates.
pub(super) fn stage_title(member: &str, stage: &TrainingSpec) -> String {
    stage.stage.as_ref().map_or(member.into(), |name| format!("{member}, stage {name}"))
}

/// The path of a trained ensemble's spec, relative to the run's folder.
pub fn ensemble_file(entry: &ExperimentEnsemble) -> PathBuf {
    Path::new(entry.folder.as_deref().unwrap_or("")).join("ensemble.toml")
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
        let checkpoint = self
            .checkpoint_step()
            .map(|step| ModelLocation::Folder { folder: step.folder.clone() });
        let origin = match (checkpoint, &self.spec.origin, &self.model) {
            (Some(checkpoint), MemberOrigin::Timing(_), _) => {
                MemberOrigin::Timing(Some(checkpoint))
            }
            (Some(checkpoint), ..) => {
                MemberOrigin::Checkpoint(checkpoint, ClassifierOptions::default())
            }
            (None, MemberOrigin::Checkpoint(_, reading), Some(model)) => {
                MemberOrigin::Checkpoint(model.location.clone(), reading.clone())
            }
            (None, origin, _) => origin.clone(),
        };
        MemberSpec { origin, ..self.spec.clone() }
    }
}
