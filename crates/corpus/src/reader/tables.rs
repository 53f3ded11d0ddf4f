//! Refuses tables and packed files, whose ids and other columns would pass for words.

use std::path::Path;

use virgule_core::{
    error::{Error, Result},
    message::Setting,
    refuse,
};

/// What the column that holds a table's text is usually called.
const TEXT_COLUMNS: [&str; 5] = ["text", "sentence", "transcript", "transcription", "content"];

/// Refuses a file whose name says that its bytes are not text.
pub(crate) fn check_name(path: &Path) -> Result<()> {
    match extension(path).as_str() {
        "parquet" => refuse!("{}", advice("Parquet", "read_parquet('FILE')")),
        "gz" | "bz2" | "xz" | "zst" => {
            refuse!("this is compressed; unpack it, and name the result")
        }
        _ => Ok(()),
    }
}

/// Refuses a table, by its name or by the `start` of its text.
pub(super) fn check_text(path: &Path, start: &str) -> Result<()> {
    let extension = extension(path);
    let header = start.trim_start_matches('\u{feff}').lines().find(|line| !line.trim().is_empty());
    let header = header.unwrap_or_default();
    let is_record =
        serde_json::from_str::<serde_json::Value>(header).is_ok_and(|json| json.is_object());
    if is_record || matches!(extension.as_str(), "jsonl" | "ndjson") {
        return Err(json_lines());
    }
    if extension == "csv" || (extension == "tsv" && header.contains('\t')) || is_header(header) {
        refuse!(Setting::Format.to("text") =>
            "{}\nIf it holds nothing but text, have it read as that",
            advice("CSV or TSV", "read_csv('FILE', sep=None, engine='python', encoding='utf-8-sig')"));
    }
    Ok(())
}

pub(super) fn json_lines() -> Error {
    Error::input(advice("JSON Lines", "read_json('FILE', lines=True)"))
}

/// Whether `line` names several columns, of which one is for text.
fn is_header(line: &str) -> bool {
    let names: Vec<_> =
        line.trim_end().split([',', ';', '\t']).map(|name| name.trim_matches('"')).collect();
    names.len() > 1
        && names.iter().all(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
        && names.iter().any(|name| TEXT_COLUMNS.contains(&name.to_lowercase().as_str()))
}

fn advice(kind: &str, pandas_call: &str) -> String {
    format!(
        "this is a table in {kind}, which is not read; save its column of text as a plain file, \
         and name that:\n  python -c \"import pandas; print(*pandas.{pandas_call}['text'].dropna(), \
         sep='\\n\\n')\" > text.txt"
    )
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
