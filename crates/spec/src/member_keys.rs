//! `[[member]]` as it is written, and its checks.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use virgule_core::{
    built_in, disk,
    error::{Error, Result},
    location::ModelLocation,
    prediction::Subtasks,
};
use virgule_text::MarkSet;

use super::{
    ClassWeights, ClassifierOptions, Derivation, LabelMapping, LabelPosition, MemberKind,
    MemberOrigin, MemberSpec, Recipe, ScratchEncoder, TrainingSpec, WindowSpec,
    corpus::check_names,
    file::SpecFile,
    locate::{is_folder, is_plain_name},
    recipe::TrainKeys,
    stage::StageKeys,
    vote::{check_weights, is_weight},
};

const MAX_STAGES: usize = 64;

const TRAINING_KEYS: [&str; 9] = [
    "embedding_size",
    "local_attention",
    "layers",
    "encoder",
    "class_weights",
    "train",
    "stage",
    "corpus_weights",
    "teacher",
];

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MemberKeys {
    pub name: String,
    kind: Option<MemberKind>,
    base: Option<String>,
    pub checkpoint: Option<String>,
    predictions: Option<PathBuf>,
    revision: Option<String>,
    embedding_size: Option<usize>,
    local_attention: Option<usize>,
    layers: Option<usize>,
    encoder: Option<ScratchEncoder>,
    subtasks: Option<Subtasks>,
    class_weights: Option<ClassWeights>,
    teacher: Option<PathBuf>,
    teacher_weight: Option<f32>,
    corpus_weights: Option<BTreeMap<String, f64>>,
    labels: Option<LabelMapping>,
    label_on: Option<LabelPosition>,
    weight: Option<f64>,
    pub merge_adapters: Option<bool>,
    pub window: Option<WindowSpec>,
    train: Option<TrainKeys>,
    stage: Option<Vec<StageKeys>>,
}

impl MemberKeys {
    pub(super) fn check(
        self,
        window: WindowSpec,
        train: &TrainKeys,
        marks: &MarkSet,
        source: &SpecFile,
    ) -> Result<MemberSpec> {
        if !is_plain_name(&self.name) || self.name.eq_ignore_ascii_case("ensemble") {
            let remedy = "a name becomes a folder: use up to 64 letters, digits, `-`, `_` and `+`, \
                          and not `ensemble`";
            return Err(source.error(&self.key("name"), remedy));
        }
        self.check_keys_apply(source)?;
        let origin = match (&self.base, &self.checkpoint, &self.predictions) {
            (None, checkpoint, None) if self.kind == Some(MemberKind::Timing) => {
                let locate = |name: &String| self.locate("checkpoint", name, source);
                MemberOrigin::Timing(checkpoint.as_ref().map(locate).transpose()?)
            }
            (Some(base), None, None) => {
                MemberOrigin::Untrained(self.training_spec(base, train, marks, source)?)
            }
            (None, Some(checkpoint), None) => {
                let base = self.locate("checkpoint", checkpoint, source)?;
                MemberOrigin::Checkpoint(base, self.classifier_options(marks, source)?)
            }
            (None, None, Some(folder))
                if source.locate(folder).exists() || !source.needs_members() =>
            {
                MemberOrigin::Predictions(source.locate(folder))
            }
            (None, None, Some(folder)) => {
                return Err(self.no_folder("predictions", &source.locate(folder), source));
            }
            _ => {
                let remedy = "give exactly one of `base`, `checkpoint` and `predictions`";
                return Err(source.error(&format!("member.{}", self.name), remedy));
            }
        };
        let weight = self.weight.unwrap_or(1.);
        source.require(is_weight(weight), &self.key("weight"), "use a number above 0")?;
        let shared_window = if self.kind.is_some() { WindowSpec::default() } else { window };
        let window = self.window.unwrap_or_default().or(shared_window);
        let trained_length = match &origin {
            MemberOrigin::Untrained(training_spec) => Some(training_spec.recipe.length),
            _ => None,
        };
        if let Some(length) = window.length.or(trained_length) {
            let key = if self.window.is_some() { self.key("window") } else { "window".into() };
            window.size(length).map_err(|e| source.error(&key, e))?;
        }
        let member = MemberSpec {
            name: self.name.clone(),
            origin,
            window,
            weight,
            subtasks: self.subtasks,
            merge_adapters: self.merge_adapters == Some(true),
        };
        if let MemberOrigin::Untrained(TrainingSpec { recipe, .. }) = &member.origin {
            let key = self.key("merge_adapters");
            member.check_merging(Some(recipe)).map_err(|e| source.error(&key, e))?;
        }
        Ok(member)
    }

    pub(super) fn is_trained(&self) -> bool {
        self.checkpoint.is_some() || self.predictions.is_some()
    }

    /// The keys of a member that needs no training, with paths relative to `folder`.
    pub(super) fn of_trained(member: &MemberSpec, folder: &Path) -> Self {
        let mut keys = Self {
            name: member.name.clone(),
            weight: Some(member.weight).filter(|&weight| weight != 1.),
            window: Some(member.window).filter(|&window| window != WindowSpec::default()),
            subtasks: member.subtasks,
            merge_adapters: member.merge_adapters.then_some(true),
            ..Self::default()
        };
        match &member.origin {
            MemberOrigin::Checkpoint(base, options) => {
                keys.labels = options.labels.clone();
                keys.label_on = options.label_on;
                keys.set_checkpoint(base, folder);
            }
            MemberOrigin::Timing(Some(location)) => {
                keys.kind = Some(MemberKind::Timing);
                keys.set_checkpoint(location, folder);
            }
            MemberOrigin::Predictions(path) => {
                keys.predictions = Some(disk::relative(path, folder))
            }
            MemberOrigin::Untrained(_) | MemberOrigin::Timing(None) => {
                unreachable!("only trained ensembles are written")
            }
        }
        keys
    }

    fn set_checkpoint(&mut self, location: &ModelLocation, folder: &Path) {
        match location {
            ModelLocation::Hub { name, revision } => {
                self.checkpoint = Some(name.clone());
                self.revision = revision.clone();
            }
            ModelLocation::BuiltIn(member) => {
                self.checkpoint = Some(member.name.clone());
                self.revision = member.pinned_revision();
            }
            ModelLocation::Folder { folder: path } => {
                let path = disk::relative(path, folder);
                let here = if path.starts_with("..") { "" } else { "." };
                self.checkpoint = Some(Path::new(here).join(path).display().to_string());
            }
        }
    }

    /// Refuses a key that would be ignored for this kind of member.
    fn check_keys_apply(&self, source: &SpecFile) -> Result<()> {
        let has_checkpoint = self.checkpoint.is_some();
        let has_files = self.predictions.is_some();
        let lacks_base = self.base.is_none() && (has_checkpoint || has_files);
        let lacks_checkpoint = !has_checkpoint && (self.base.is_some() || has_files);
        let table = toml::Table::try_from(self).map_err(|e| source.error("member", e))?;
        for key in table.keys() {
            let needs = match key.as_str() {
                "name" | "kind" | "checkpoint" | "weight" => continue,
                "revision" if has_checkpoint => continue,
                _ if self.kind == Some(MemberKind::Timing) => {
                    return Err(source.error(&self.key(key), "a timing member has no such key"));
                }
                key if lacks_base && TRAINING_KEYS.contains(&key) => "`base`",
                "teacher_weight" if self.teacher.is_none() => "`teacher`",
                "labels" if lacks_checkpoint => "`checkpoint`",
                "label_on" if lacks_checkpoint => "`checkpoint`; for a base, put it in `train`",
                "revision" if has_files => "a hub name",
                "merge_adapters" if has_files => "`base` or `checkpoint`",
                _ => continue,
            };
            return Err(source.error(&self.key(key), format!("this key goes with {needs}")));
        }
        Ok(())
    }

    fn training_spec(
        &self,
        base: &str,
        shared: &TrainKeys,
        marks: &MarkSet,
        source: &SpecFile,
    ) -> Result<TrainingSpec> {
        let member = StageKeys {
            name: String::new(),
            train: self.train.clone().unwrap_or_default(),
            teacher: self.teacher.clone(),
            teacher_weight: self.teacher_weight,
            corpus_weights: self.corpus_weights.clone(),
        };
        let table = format!("member.{}", self.name);
        member.check(marks, source, &table)?;
        let class_weights = self.class_weights.clone().unwrap_or(ClassWeights::Listed([].into()));
        let build = |stage: &StageKeys, table: &str| -> Result<TrainingSpec> {
            let tables = [&stage.train, &member.train, shared];
            let recipe = TrainKeys::recipe(tables, self.subtasks.unwrap_or_default(), self.encoder);
            if let ClassWeights::Listed(weights) = &class_weights {
                check_weights(weights, &recipe.labels(marks), source, &self.key("class_weights"))?;
            }
            self.check_training(&recipe, source)?;
            let corpus_weights = stage.corpus_weights.as_ref().or(member.corpus_weights.as_ref());
            Ok(TrainingSpec {
                teacher_spec: stage.teacher_spec(&member, &recipe, source, table)?,
                base: self.locate("base", base, source)?,
                derivation: Derivation {
                    embedding_size: self.embedding_size,
                    local_attention: self.local_attention,
                    layers: self.layers,
                    encoder: self.encoder,
                },
                class_weights: class_weights.clone(),
                recipe,
                corpus_weights: corpus_weights.cloned().unwrap_or_default(),
                stage: self.stage.is_some().then(|| stage.name.clone()),
                earlier_stages: Vec::new(),
            })
        };
        let Some(listed) = &self.stage else { return build(&member, &table) };
        if !(1..=MAX_STAGES).contains(&listed.len()) {
            return Err(source.error(&self.key("stage"), format!("list 1 to {MAX_STAGES} stages")));
        }
        let names: Vec<_> = listed.iter().map(|stage| stage.name.clone()).collect();
        check_names(&names, &self.key("stage"), source)?;
        let mut stages: Vec<TrainingSpec> = Vec::new();
        for stage in listed {
            let table = format!("{table}.stage.{}", stage.name);
            stage.check(marks, source, &table)?;
            let next = build(stage, &table)?;
            let needed = stages.last().map(|before| before.recipe.changes_to_undo(&next.recipe));
            if let Some(needed) = needed.filter(|needed| !needed.is_empty()) {
                let remedy =
                    format!("to go on from the stage before, give it {}", needed.join(", "));
                return Err(source.error(&table, remedy));
            }
            stages.push(next);
        }
        let last = stages.pop().expect("there is a stage");
        Ok(TrainingSpec { earlier_stages: stages, ..last })
    }

    fn check_training(&self, recipe: &Recipe, source: &SpecFile) -> Result<()> {
        let require = |holds, key, remedy| source.require(holds, &self.key(key), remedy);
        require(self.embedding_size != Some(0), "embedding_size", "use a size above 0")?;
        if let Some(width) = self.local_attention {
            let remedy = "use an even width above 0: half of it lies on each side of a sub-token";
            require(width > 0 && width % 2 == 0, "local_attention", remedy)?;
            let remedy = "this is for a pretrained encoder; take it out, or `encoder`";
            require(self.encoder.is_none(), "local_attention", remedy)?;
        }
        if let Some(layers) = self.layers {
            require((1..=256).contains(&layers), "layers", "use 1 to 256")?;
            let has_layers = self.encoder != Some(ScratchEncoder::Features);
            require(has_layers, "layers", "this encoder has none; take it out")?;
        }
        let remedy = "a CRF's loss is of whole windows, and has no weights by label; take out one";
        require(self.class_weights.is_none() || !recipe.crf, "class_weights", remedy)
    }

    fn classifier_options(&self, marks: &MarkSet, source: &SpecFile) -> Result<ClassifierOptions> {
        let ours: Vec<_> = match &self.labels {
            Some(LabelMapping::InOrder(labels)) => labels.iter().collect(),
            Some(LabelMapping::ByName(labels)) => labels.values().collect(),
            None => Vec::new(),
        };
        source.check_labels(&self.key("labels"), ours, marks)?;
        Ok(ClassifierOptions { labels: self.labels.clone(), label_on: self.label_on })
    }

    fn locate(&self, key: &str, name: &str, source: &SpecFile) -> Result<ModelLocation> {
        let folder = source.locate(name);
        if let Some(built_in) =
            built_in::normal_path(Path::new(name)).or(built_in::normal_path(&folder))
        {
            let is_digest = |text: &str| {
                (8..=64).contains(&text.len())
                    && text.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
            };
            let remedy = "give the first 8 or more digits of the built-in member's digest";
            source.require(
                self.revision.as_deref().is_none_or(is_digest),
                &self.key("revision"),
                remedy,
            )?;
            Ok(ModelLocation::BuiltIn(source.built_in_member(&built_in, self.revision.as_deref())))
        } else if !is_folder(name, &folder) {
            Ok(ModelLocation::Hub { name: name.into(), revision: self.revision.clone() })
        } else if !folder.is_dir() && source.needs_members() {
            Err(self.no_folder(key, &folder, source))
        } else if self.revision.is_some() {
            Err(source.error(&self.key("revision"), "a folder has no revisions; remove this key"))
        } else {
            Ok(ModelLocation::Folder { folder })
        }
    }

    fn no_folder(&self, key: &str, path: &Path, source: &SpecFile) -> Error {
        let problem = format!(
            "there is no folder {}; a path in a spec starts from that spec's folder",
            path.display()
        );
        source.error(&self.key(key), problem)
    }

    fn key(&self, key: &str) -> String {
        format!("member.{}.{key}", self.name)
    }
}
