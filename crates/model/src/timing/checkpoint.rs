//! A timing member's checkpoint, which is a folder with only a `member.json`.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use virgule_core::{
    disk,
    error::{Error, Result},
    location::ModelLocation,
    model_files::Hub,
    refuse,
};
use virgule_spec::MemberKind;
use virgule_text::MarkSet;

use super::{BINS, TimingMember};
use crate::checkpoint::{METADATA_FILE, METADATA_VERSION, is_timing_member};

/// No training gives a weight near this size, and sums of weights below it cannot overflow.
const MAX_WEIGHT: f64 = 1e3;

impl TimingMember {
    pub fn open(location: &ModelLocation, marks: &MarkSet, hub: &dyn Hub) -> Result<Self> {
        let Some(file) = location.open(hub)?.find(METADATA_FILE)? else {
            refuse!("{location} has no {METADATA_FILE}; name a timing member that Virgule trained");
        };
        let json: Value = file.read_json()?;
        disk::check_version(&file.path, &json, METADATA_VERSION)?;
        if !is_timing_member(&json) {
            refuse!("{location} is not a timing member; take `kind` out");
        }
        let Some(member) = Self::deserialize(json).ok().filter(Self::is_whole) else {
            let path = file.path.display();
            return Err(Error::damaged(format!("{path} is damaged; copy or train it again")));
        };
        if member.labels != *marks {
            refuse!("{location} was trained with other `marks`; list the same, or train it again");
        }
        Ok(member)
    }

    pub fn write(&self, folder: &Path) -> Result<u64> {
        let mut json = json!({ "version": METADATA_VERSION, "kind": MemberKind::Timing });
        if let (Value::Object(header), Value::Object(fields)) = (&mut json, json!(self)) {
            header.extend(fields);
        }
        let path = folder.join(METADATA_FILE);
        disk::write_json(&path, &json)?;
        Ok(path.metadata().map_err(|e| Error::writing(&path, e))?.len())
    }

    /// A digest that identifies this member uniquely.
    pub fn digest(&self) -> String {
        blake3::hash(json!(self).to_string().as_bytes()).to_string()
    }

    fn is_whole(&self) -> bool {
        let fits = |row: &Vec<f64>| {
            row.len() == self.labels.len() && row.iter().all(|weight| weight.abs() < MAX_WEIGHT)
        };
        self.counts.len() == self.labels.len()
            && self.weights.len() == BINS
            && self.weights.iter().all(fits)
    }
}
