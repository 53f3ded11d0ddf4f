//! Adds to a finished piece the edits that remove or rewrite its words.

use virgule_text::{
    is_line_break,
    revise::{Change, Ledger, RewriteKind, Rewriting},
};
use virgule_transcript::Edit;

use super::{finished_piece::FinishedPiece, rules::EditRules};

/// Gives the piece the text that the source has, with the edits that `ledger` holds for it.
pub(crate) fn write_revisions(
    finished: &mut FinishedPiece,
    ledger: &mut Ledger,
    rules: &EditRules,
) {
    let changes = ledger.settle(&mut finished.piece);
    replace(finished, changes.replacements);
    correct(finished, rules);
    close(finished, &changes.closing);
    finished.open_with(&changes.opening);
    finished.rewritings.extend(changes.rewritings);
    finished.rewritings.sort_by_key(|rewriting| rewriting.range.start);
    if rules.may_add_lines() {
        break_line(finished);
    }
}

/// Adds the `changes` that no edit has made already, as the digits of a number may have.
fn replace(finished: &mut FinishedPiece, changes: Vec<Change>) {
    let mut added: Vec<Edit> = Vec::new();
    for Change { range, text } in changes {
        let overlaps = |edit: &Edit| edit.range.start < range.end && range.start < edit.range.end;
        if finished.edits.iter().any(overlaps) {
            continue;
        }
        match added.last_mut() {
            Some(last) if last.text.is_empty() && last.range.end >= range.start => {
                last.range.end = last.range.end.max(range.end);
                last.text = text;
            }
            _ => added.push(Edit::new(range, text)),
        }
    }
    finished.edits.append(&mut added);
    finished.sort_edits();
}

/// Puts `signs` between the word and its new mark.
fn close(finished: &mut FinishedPiece, signs: &str) {
    let Some(word) = &finished.piece.word else { return };
    match finished.edits.iter_mut().rfind(|edit| edit.range.end == word.slot) {
        Some(mark) if mark.range.is_empty() => mark.text.insert_str(0, signs),
        Some(edit) => edit.text += signs,
        None if signs.is_empty() => {}
        None => finished.edits.push(Edit::new(word.slot..word.slot, signs)),
    }
    finished.sort_edits();
}

/// Writes the vocabulary's spelling in place of the word.
fn correct(finished: &mut FinishedPiece, rules: &EditRules) {
    let (Some(word), Some(word_edit)) = (&finished.piece.word, &finished.word_edit) else { return };
    let Some(spelling) = &word.correction else { return };
    let spelling = rules.in_position(spelling, word_edit);
    let end = word.marks.iter().filter(|mark| !mark.is_fixed).map(|mark| mark.range.end);
    let end = end.max().unwrap_or(0).max(word.slot);
    let before = finished.shown(0..word.range.start);
    let opening = rules.marks.opening_form(word_edit.mark_before);
    let opening = opening.filter(|&mark| !before.contains(mark)).map(String::from);
    let range = word.range.clone();
    let written = opening.unwrap_or_default() + &finished.respell(range.clone(), end, &spelling);

    let text = &finished.piece.text;
    // Words that have wrapped are joined on the first line, so that the lines and cues stay.
    let mut written = Some(written);
    let mut start = range.start;
    for line in text[start..end].split_inclusive(is_line_break) {
        let words = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
        if !words.is_empty() {
            finished.edits.push(Edit::new(words, written.take().unwrap_or_default()));
        }
        start += line.len();
    }
    if spelling.to_lowercase() != finished.piece.spelling().to_lowercase() {
        finished.rewritings.push(Rewriting {
            kind: RewriteKind::Vocabulary,
            range,
            after: spelling,
        });
    }
    finished.sort_edits();
}

/// Puts a dictated line break in place of the spaces and removed words after the word.
fn break_line(finished: &mut FinishedPiece) {
    let Some(breaks) = finished.dictated_break().map(String::from) else { return };
    let rest = finished.word_end()..finished.piece.text.len();
    if finished.shown(rest.clone()).trim().is_empty() {
        finished.edits.retain(|edit| edit.range.end <= rest.start);
        finished.edits.push(Edit::new(rest, breaks));
    }
}
