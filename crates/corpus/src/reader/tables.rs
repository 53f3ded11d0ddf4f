//! Tells a table in text from prose, since its ids and other columns would pass for words.

use std::path::Path;

use virgule_table::Fields;

use super::{conllu, format, iwslt};

pub(crate) enum TextTable {
    Csv,
    JsonLines,
}

impl TextTable {
    /// The kind of table that a file is, by its name or by the start of its `text`.
    pub(crate) fn detect(path: &Path, text: &str, fields: &Fields) -> Option<Self> {
        let start = format::start(text);
        if format::is_task_format(start) || iwslt::is_start(start) || conllu::is_start(start) {
            return None;
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut lines =
            text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
        let first = lines.next().unwrap_or_default();
        let has_second_record = lines.next().is_some_and(|line| line.starts_with("{\""));
        let is_json_lines = match extension.as_str() {
            "jsonl" | "ndjson" => true,
            // A single object is a recogniser's reply.
            "json" => first.starts_with('{') && has_second_record,
            _ => {
                serde_json::from_str::<serde_json::Value>(first).is_ok_and(|json| json.is_object())
            }
        };
        let is_csv = match extension.as_str() {
            "csv" => !first.is_empty(),
            "tsv" => start.contains('\t') || fields.is_text(first),
            _ => is_header(first, fields),
        };
        if is_json_lines { Some(Self::JsonLines) } else { is_csv.then_some(Self::Csv) }
    }
}

/// Whether `line` names several columns, of which one is for text.
fn is_header(line: &str, fields: &Fields) -> bool {
    let names: Vec<_> =
        line.trim_end().split([',', ';', '\t']).map(|name| name.trim_matches('"')).collect();
    names.len() > 1
        && names.iter().all(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
        && names.iter().any(|name| fields.is_text(name))
}
