//! `[[member.stage]]` as it is written: the settings that may change while a member trains.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use virgule_core::{error::Result, prediction::Subtasks};
use virgule_text::MarkSet;

use super::{Recipe, TeacherSpec, file::SpecFile, recipe::TrainKeys};

const TEACHER_WEIGHT: f32 = 0.7;

/// The keys of a stage. A member has the same keys, which apply wherever a stage leaves one out.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StageKeys {
    pub name: String,
    #[serde(default)]
    pub train: TrainKeys,
    pub teacher: Option<PathBuf>,
    pub teacher_weight: Option<f32>,
    pub corpus_weights: Option<BTreeMap<String, f64>>,
}

impl StageKeys {
    /// Checks each value that is given. `table` is the dotted name of the table that holds them.
    pub(super) fn check(&self, marks: &MarkSet, source: &SpecFile, table: &str) -> Result<()> {
        let key = |key: &str| format!("{table}.{key}");
        self.train.check(source, &key("train"))?;
        self.train.check_marks(marks, source, &key("train"))?;
        let is_share = self.teacher_weight.is_none_or(|weight| weight > 0. && weight <= 1.);
        source.require(is_share, &key("teacher_weight"), "use a share above 0, up to 1")?;
        let mut weights = self.corpus_weights.iter().flat_map(BTreeMap::values);
        let remedy = "use a number above 0, or 0 to leave a corpus out";
        source.require(
            weights.all(|weight| (0. ..=1e9).contains(weight)),
            &key("corpus_weights"),
            remedy,
        )
    }

    pub(super) fn teacher_spec(
        &self,
        member: &Self,
        recipe: &Recipe,
        source: &SpecFile,
        table: &str,
    ) -> Result<Option<TeacherSpec>> {
        let fail = |key: &str, remedy| Err(source.error(&format!("{table}.{key}"), remedy));
        match self.teacher.as_ref().or(member.teacher.as_ref()) {
            None if self.teacher_weight.is_some() => {
                fail("teacher_weight", "this key goes with `teacher`")
            }
            Some(_) if recipe.crf || recipe.subtasks == Subtasks::Ends => fail(
                "teacher",
                "a teacher gives each word's marks; take it out, or `crf` and subtasks = \"ends\"",
            ),
            None => Ok(None),
            Some(name) => Ok(Some(TeacherSpec {
                ensemble: source.locate_ensemble(name, &format!("{table}.teacher"))?,
                weight: self.teacher_weight.or(member.teacher_weight).unwrap_or(TEACHER_WEIGHT),
                built_ins: source.built_ins,
            })),
        }
    }
}
