//! `KEY=VALUE` overrides, which change a spec without editing its file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::{Table, Value};
use virgule_core::{
    built_in::{self, BuiltIns},
    disk,
    error::{Error, Result},
    message::{Message, Setting},
    refuse,
};

use super::locate::is_folder;

/// What an experiment was loaded from, so that a sweep can load it again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Invocation {
    pub path: PathBuf,
    pub overrides: Vec<String>,
}

impl Invocation {
    /// Whether both have the same spec file and overrides, apart from `slurm` and `save_every`.
    /// Those change only where the work runs and how often it is saved.
    pub fn is_same_experiment(&self, other: &Self) -> bool {
        let matters =
            |change: &&String| !["save_every", "slurm"].iter().any(|key| change.starts_with(key));
        self.path == other.path
            && self.overrides.iter().filter(matters).eq(other.overrides.iter().filter(matters))
    }
}

#[derive(Clone)]
pub(super) struct Override {
    typed: String,
    key: Vec<String>,
    value: Value,
}

impl Override {
    pub(super) fn parse_all(typed: &[String], built_ins: BuiltIns) -> Result<Vec<Self>> {
        typed.iter().map(|typed| Self::parse(typed, built_ins)).collect()
    }

    fn parse(typed: &str, built_ins: BuiltIns) -> Result<Self> {
        let Some((key, text)) = typed.split_once('=') else {
            return Err(
                Error::input("write KEY=VALUE, as in train.words=50000").after(place_of(typed))
            );
        };
        // Splitting at dots lets `label_weights.-` go unquoted. TOML's own key syntax is needed to
        // name the label ".".
        let key = match format!("{key} = 0").parse() {
            Ok(table) => dotted_key(Value::Table(table)),
            Err(_) => key.trim().split('.').map(String::from).collect(),
        };
        let mut value = text.trim().parse().unwrap_or_else(|_| Value::String(text.into()));
        let parts: Vec<_> = key.iter().map(String::as_str).collect();
        let name = value.as_str().unwrap_or(text);
        let is_path = match parts[..] {
            ["ensemble"]
            | ["ensemble", _]
            | ["member", _, "teacher"]
            | ["member", _, "stage", _, "teacher"] => {
                !value.is_table() && !built_ins.has(Path::new(name))
            }
            ["corpus", "path" | "text"]
            | ["corpora", _, "path" | "text"]
            | ["member", _, "predictions"] => true,
            ["member", _, "base" | "checkpoint"] => {
                built_in::normal_path(Path::new(name)).is_none() && is_folder(name, Path::new(name))
            }
            _ => false,
        };
        if is_path && !name.is_empty() {
            value = disk::resolve(Path::new(name)).to_string_lossy().as_ref().into();
        }
        Ok(Self { typed: typed.into(), key, value })
    }

    /// Names this override in an error, in place of a file and a line.
    pub(super) fn place(&self) -> Message {
        place_of(&self.typed)
    }

    /// `KEY=VALUE` with any path made absolute, so that it can be given again from any folder.
    pub(super) fn resolved(&self) -> String {
        format!("{}={}", self.typed.split('=').next().unwrap_or_default(), self.value)
    }

    pub(super) fn is_for_ensemble(&self) -> bool {
        matches!(self.key[0].as_str(), "marks" | "int8" | "vote" | "window" | "member")
    }

    /// The member that this changes, if any.
    pub(super) fn member(&self) -> Option<&String> {
        if self.key[0] == "member" { self.key.get(1) } else { None }
    }

    pub(super) fn touches(&self, key: &str) -> bool {
        self.key.iter().zip(key.split('.')).all(|(ours, theirs)| ours == theirs)
    }

    pub(super) fn apply(&self, spec: &mut Table) -> Result<()> {
        let is_removal = self.value.as_str() == Some("");
        let (mut table, key) = match &self.key[..] {
            [member, name] if member == "member" && is_removal => return remove_member(spec, name),
            [member, name, stage, stage_name, key @ ..]
                if member == "member" && stage == "stage" =>
            {
                (table_named(table_named(spec, member, name)?, stage, stage_name)?, key)
            }
            [member, name, key @ ..] if member == "member" => {
                (table_named(spec, member, name)?, key)
            }
            key => (spec, key),
        };
        let Some((last, tables)) = key.split_last() else {
            refuse!(
                "name one of the member's keys, as in member.NAME.base=…, or drop it with member.NAME="
            );
        };
        for name in tables {
            let inner = table.entry(name).or_insert_with(|| Table::new().into()).as_table_mut();
            table = inner.ok_or_else(|| Error::input(format!("`{name}` has no keys inside it")))?;
        }
        // A training budget is either `words` or `epochs`, so setting one removes the other. The
        // same holds for `seed` and `seeds`.
        match last.as_str() {
            "words" => table.remove("epochs"),
            "epochs" => table.remove("words"),
            "seed" => table.remove("seeds"),
            "seeds" => table.remove("seed"),
            _ => None,
        };
        if is_removal {
            table.retain(|key, _| key != last);
        } else {
            table.insert(last.clone(), self.value.clone());
        }
        Ok(())
    }
}

fn place_of(typed: &str) -> Message {
    Message::new(format!("the override {typed}")).hint(Setting::Override)
}

fn dotted_key(mut value: Value) -> Vec<String> {
    let mut key = Vec::new();
    while let Value::Table(table) = value
        && let Some((part, inner)) = table.into_iter().next()
    {
        key.push(part);
        value = inner;
    }
    if key.is_empty() { vec![String::new()] } else { key }
}

fn remove_member(spec: &mut Table, name: &str) -> Result<()> {
    table_named(spec, "member", name)?;
    if let Some(Value::Array(members)) = spec.get_mut("member") {
        members.retain(|member| member.get("name").and_then(Value::as_str) != Some(name));
    }
    Ok(())
}

/// Finds the table called `name` in the list `kind`, which holds members or stages.
fn table_named<'a>(spec: &'a mut Table, kind: &str, name: &str) -> Result<&'a mut Table> {
    let tables = spec.get_mut(kind).and_then(Value::as_array_mut).into_iter().flatten();
    let mut others = Vec::new();
    for table in tables.filter_map(Value::as_table_mut) {
        match table.get("name").and_then(Value::as_str) {
            Some(found) if found == name => return Ok(table),
            found => others.extend(found.map(String::from)),
        }
    }
    refuse!("no {kind} is named `{name}`; the {kind}s are {}", others.join(", "))
}
