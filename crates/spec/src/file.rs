//! A spec's text, kept so that every error can name its line.

use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use virgule_core::{
    built_in::{BuiltInMember, BuiltIns},
    disk,
    error::{Error, Reason, Result},
    refuse,
};
use virgule_text::MarkSet;

use super::{
    locate::{find_ensemble, run_holding},
    overrides::Override,
};

/// The version of the spec format. A spec with no `version` key is of version 1.
pub(super) const VERSION: u32 = 1;

const MAX_BYTES: u64 = 1 << 20;

pub(super) struct SpecFile {
    path: PathBuf,
    text: String,
    overrides: Vec<Override>,
    pub built_ins: BuiltIns,
}

impl SpecFile {
    pub(super) fn read(path: &Path, overrides: Vec<Override>, built_ins: BuiltIns) -> Result<Self> {
        let path = &built_ins.spec_path(path);
        let text = match built_ins.file(path) {
            Some(bytes) => String::from_utf8_lossy(bytes).into(),
            None if fs::metadata(path).is_ok_and(|file| file.len() > MAX_BYTES) => {
                refuse!("{}: a spec is at most 1 MiB; is this the right file?", path.display())
            }
            None => disk::read_text(path)?,
        };
        Ok(Self::new(path, text, overrides, built_ins))
    }

    pub(super) fn new(
        path: &Path,
        text: String,
        overrides: Vec<Override>,
        built_ins: BuiltIns,
    ) -> Self {
        Self { path: path.into(), text, overrides, built_ins }
    }

    /// Whether its members' folders must exist. A finished run is read without them.
    pub(super) fn needs_members(&self) -> bool {
        self.built_ins != BuiltIns::NONE
    }

    /// The spec's keys with the overrides applied, and their types checked.
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let in_file = |e: toml::de::Error| {
            Error::input(explain(e.message())).at(self.place(e.span().map(|span| span.start)))
        };
        let mut table: toml::Table = toml::from_str(&self.text).map_err(in_file)?;
        self.check_version(&table)?;
        let mut parsed = toml::from_str(&self.text).map_err(in_file)?;
        for change in &self.overrides {
            change.apply(&mut table).map_err(|e| e.after(change.place()))?;
            let changed = table.clone().try_into();
            parsed =
                changed.map_err(|e| Error::input(explain(e.message())).after(change.place()))?;
        }
        self.check_version(&table).map(|()| parsed)
    }

    /// The keys of `table` in the order in which they are written. The spec must already parse.
    pub(super) fn keys_of(&self, table: &str) -> Vec<String> {
        let spec: toml::Table = self.parse().unwrap_or_default();
        let table = spec.get(table).and_then(toml::Value::as_table);
        table.into_iter().flat_map(|table| table.keys().cloned()).collect()
    }

    fn check_version(&self, spec: &toml::Table) -> Result<()> {
        let version = spec.get("version").and_then(toml::Value::as_integer);
        let remedy = format!("this release reads specs of version {VERSION}; upgrade Virgule");
        self.require(version.is_none_or(|version| version == i64::from(VERSION)), "version", remedy)
            .map_err(|e| e.because(Reason::NewerFormat))
    }

    /// An error about a dotted `key`. A member appears in the key by name, as in
    /// `member.NAME.base`.
    pub(super) fn error(&self, key: &str, problem: impl Display) -> Error {
        let error = Error::input(format!("{key}: {problem}"));
        match self.override_of(key) {
            Some(change) => error.after(change.place()),
            None => error.at(self.place(self.offset_of(key))),
        }
    }

    pub(super) fn require(&self, holds: bool, key: &str, remedy: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(key, remedy)) }
    }

    /// Refuses `key` if it names a label that `marks` lack.
    pub(super) fn check_labels<'a>(
        &self,
        key: &str,
        symbols: impl IntoIterator<Item = &'a String>,
        marks: &MarkSet,
    ) -> Result<()> {
        for symbol in symbols {
            marks.parse(symbol).map_err(|e| self.error(key, e))?;
        }
        Ok(())
    }

    pub(super) fn check_member(&self, key: &str, name: &str, members: &[&str]) -> Result<()> {
        let problem = format!("`{name}` is not among the members: {}", members.join(", "));
        self.require(members.contains(&name), key, problem)
    }

    pub(super) fn override_of(&self, key: &str) -> Option<&Override> {
        self.overrides.iter().rfind(|change| change.touches(key))
    }

    /// Resolves a path that is written in this spec, relative to the spec's folder.
    pub(super) fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }

    /// Like [`Self::locate`], for what may also be an ensemble's folder or its built-in name.
    pub(super) fn locate_ensemble(&self, name: &Path, key: &str) -> Result<PathBuf> {
        let path = if self.built_ins.has(name) { name.into() } else { self.locate(name) };
        find_ensemble(&path, self.built_ins).map_err(|e| self.error(key, e))
    }

    pub(super) fn built_in_member(&self, name: &str, revision: Option<&str>) -> BuiltInMember {
        match run_holding(&self.path) {
            Some(_) => self.built_ins.member_of_run(name, revision),
            None => self.built_ins.member(name, revision),
        }
    }

    /// The byte offset of `key` or, if it is not written, of the nearest table that encloses it.
    fn offset_of(&self, key: &str) -> Option<usize> {
        let mut value = &DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let mut offset = None;
        for part in key.split('.') {
            let named = |entry: &&toml::Spanned<DeValue>| {
                entry.get_ref().get("name").and_then(|name| name.get_ref().as_str()) == Some(part)
            };
            let inner = match value {
                DeValue::Array(entries) => entries.iter().rfind(named),
                table => table.get(part),
            };
            let Some(inner) = inner else { break };
            value = inner.get_ref();
            offset = Some(inner.span().start);
        }
        offset
    }

    fn place(&self, offset: Option<usize>) -> String {
        let line = |offset| self.text.bytes().take(offset).filter(|&b| b == b'\n').count() + 1;
        match offset {
            Some(offset) => format!("{}:{}", self.path.display(), line(offset)),
            None => self.path.display().to_string(),
        }
    }
}

/// Adds the nearest known name to serde's "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let is_stray = |key: &str, known: &str| {
        message.starts_with(&format!("unknown field `{key}`"))
            && message.contains(&format!("`{known}`"))
    };
    let kind = match message {
        _ if is_stray("ensemble", "member") => {
            return "this is an experiment; name its run's ensemble.toml, or an ensemble's spec"
                .into();
        }
        _ if ["marks", "member", "vote", "window"].iter().any(|key| is_stray(key, "corpus")) => {
            return "this is an ensemble's key; name an experiment, which points at its ensemble"
                .into();
        }
        _ if message.ends_with("expected a sequence") => {
            let remedy = "write a list, as in [\"en\"], which a shell needs in single quotes";
            return format!("{message}; {remedy}");
        }
        _ if message.ends_with("expected u64") || message.ends_with("expected usize") => {
            return format!("{message}; write a whole number in digits, as in 5000");
        }
        _ if message.starts_with("unknown field") => "key",
        _ if message.starts_with("unknown variant") => "value",
        _ => return message.replace("missing field", "missing key"),
    };
    let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let [unknown, known @ ..] = &names[..] else { return message.into() };
    if known.is_empty() {
        return message.into();
    }
    let guess =
        nearest(unknown, known).map_or(".".into(), |name| format!("; did you mean `{name}`?"));
    format!("unknown {kind} `{unknown}`{guess} Known here: {}", known.join(", "))
}

pub(super) fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    let nearest = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.filter(|name| likeness(name) >= 0.75)
}
