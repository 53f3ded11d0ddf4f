//! Reads a reference or a recogniser's output, in any format, with just the marks that it has.

use std::{collections::BTreeMap, path::Path};

use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_text::{Label, Language, MarkSet, SpacingCheck, TextKind, split};
use virgule_transcript::Format;

use super::{conllu, format::start, iwslt, labelling::Reader, offsets::LineStarts, row::Row};
use crate::{
    document::Document,
    names::{file_name, natural_key},
    sources,
};

/// The extensions that are read from a folder or a zip. Of several files that differ only in their
/// extension, the one that comes first here is read.
pub(crate) const EXTENSIONS: [&str; 15] = [
    "tsv", "txt", "text", "ctm", "srt", "vtt", "json", "jsonl", "json3", "ttml", "xml", "ass",
    "sbv", "lrc", "conllu",
];

/// A dialogue names a speaker within this many words of its start.
const TITLE_WORDS: usize = 50;

/// Maps each document's name, which has no extension, to the one of `files` that holds it.
pub(crate) fn by_stem(files: Vec<String>) -> BTreeMap<String, String> {
    let rank =
        |extension: &str| EXTENSIONS.iter().position(|known| known.eq_ignore_ascii_case(extension));
    let mut ranked: Vec<_> = (files.iter())
        .filter_map(|file| {
            let (stem, extension) = file.rsplit_once('.')?;
            Some((rank(extension)?, stem, file))
        })
        .filter(|(_, stem, file)| !stem.ends_with(".times") && file_name(file) != sources::FILE)
        .collect();
    ranked.sort();
    ranked.into_iter().rev().map(|(_, stem, file)| (stem.into(), file.clone())).collect()
}

/// Whether a line near the start of `text` is a row of the task's three columns.
pub(crate) fn has_task_rows(text: &str) -> bool {
    let is_row = |line: &str| {
        let cells: Vec<_> = line.trim_end().split('\t').collect();
        matches!(cells[..], [_, "0" | "1", mark, ..] if mark.chars().count() == 1)
    };
    start(text).lines().any(is_row)
}

/// Whether a file that is named directly is a transcript, and not a faulty file of the task's rows.
pub(crate) fn is_transcript(path: &Path, text: &str) -> bool {
    let is_named = path.extension().is_some_and(|extension| {
        EXTENSIONS[1..].iter().any(|known| extension.eq_ignore_ascii_case(known))
    });
    !has_task_rows(text) && (is_named || iwslt::is_start(start(text)))
}

impl Document {
    /// Reads `source`, the contents of the file at `path`. Unlike a document that is prepared for
    /// training, it gets no full stop that the file does not have.
    pub fn from_transcript(
        source: &str,
        path: &Path,
        language: &Language,
        marks: &MarkSet,
    ) -> Result<Self> {
        let file = path.display().to_string();
        // The readers point at a setting for the format, which the commands that score do not have.
        let without_hints = |error: Error| Error::input(error.to_string()).at(&file);
        let rows = read(source, path, Reader::new(language, marks)).map_err(without_hints)?;
        let mut document = Self::default().with_lines(&rows, source);
        for row in &rows {
            // An abbreviation's stop also serves to end its sentence.
            let is_written = row.written_mark.is_some() || row.spelling.ends_with('.');
            let mark = if is_written { row.mark } else { Label::NONE };
            let is_stop = marks.ends_sentence(mark) && row.written_mark != Some(';');
            document.words.push(&row.word);
            document.marks.push(mark);
            document.ends.push(is_stop || (is_written && row.ends_sentence));
        }
        if rows.iter().any(|row| row.mark_before != Label::NONE) {
            document.marks_before = rows.iter().map(|row| row.mark_before).collect();
        }
        let has_case = |case: fn(char) -> bool| rows.iter().any(|row| row.spelling.contains(case));
        if has_case(char::is_uppercase) && has_case(char::is_lowercase) {
            document.cases = rows.iter().map(|row| Some(language.case_of(&row.spelling))).collect();
        }
        document.origin.file = file;
        Ok(document)
    }
}

fn read(source: &str, path: &Path, mut reader: Reader) -> Result<Vec<Row>> {
    let format = Format::from_path(path).unwrap_or_else(|| Format::from_start(start(source)));
    if source.contains('\0') {
        refuse!("this is not text; save it as plain text in UTF-8");
    } else if conllu::is_start(start(source)) {
        return reader.conllu(source, 0);
    } else if format == Format::Text && iwslt::is_start(start(source)) {
        return reader.iwslt(source, 0);
    } else if format == Format::Text
        && let Some(name) = Format::unreadable_from_start(start(source))
    {
        refuse!("this is {name}, which cannot be scored; save its words as plain text or CTM");
    }
    let has_labels = format == Format::Text && is_dialogue(source, reader.language)?;
    let kind = if has_labels { TextKind::Transcript } else { TextKind::Subtitles };
    let mut texts = reader.speech(source, format, kind)?;
    texts.retain(|rows| !rows.is_empty());
    if format.has_columns() {
        // A reference and its hypothesis may list their recordings in different orders.
        let columns = if format == Format::Ctm { 2 } else { 1 };
        let line_starts = LineStarts::new(source);
        texts.sort_by_cached_key(|rows| {
            let line = source[line_starts.start_of_line_at(rows[0].offset)..]
                .trim_start_matches('\u{feff}');
            line.split_whitespace().take(columns).map(natural_key).collect::<Vec<_>>()
        });
    }
    let rows: Vec<_> = texts.into_iter().flatten().collect();
    SpacingCheck::all(rows.iter().map(|row| row.word.as_str()))?;
    Ok(rows)
}

/// Whether a word and a colon at the start of a line name a speaker. In other text, they are speech,
/// as in `Secondly: the budget`.
pub(crate) fn is_dialogue(text: &str, language: &Language) -> Result<bool> {
    let pieces = split(text, language, TextKind::Transcript)?;
    let spoken: Vec<_> = pieces.iter().filter(|piece| piece.speaker.is_some()).collect();
    let has_second_label = spoken
        .iter()
        .any(|piece| piece.speaker != spoken[0].speaker || !piece.repeated_labels.is_empty());
    Ok(has_second_label && pieces.iter().take(TITLE_WORDS).any(|piece| piece.speaker.is_some()))
}
