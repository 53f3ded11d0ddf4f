//! The IWSLT punctuation files: a word and the name of the mark after it on each line.

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::{Label, MarkSet, is_line_break, is_stop, normalise};

use super::drops::{DropCounts, DropReason};
use crate::{
    document::quote,
    rows::{LabelledWord, close},
};

const LABELS: [(&str, Option<char>); 11] = [
    ("O", None),
    ("0", None),
    ("COMMA", Some(',')),
    ("PERIOD", Some('.')),
    ("QUESTION", Some('?')),
    ("QUESTIONMARK", Some('?')),
    ("EXCLAMATION", Some('!')),
    ("EXCLAMATIONMARK", Some('!')),
    ("COLON", Some(':')),
    ("SEMICOLON", Some(';')),
    ("DASH", Some('-')),
];

/// The characters that may separate the columns or pad a row.
const SEPARATORS: [char; 5] = ['\t', ' ', ',', ';', '|'];

/// The most lines above the first row that are skipped as a title.
const TITLE_LINES: u64 = 10;

/// Whether most of a file's first lines are IWSLT rows, with their columns in any order.
pub(crate) fn is_start(start: &str) -> bool {
    let lines = start.split(is_line_break).filter(|line| !is_blank(line)).take(50);
    let has_label = |line: &str| {
        line.split(SEPARATORS)
            .any(|cell| cell != "0" && LABELS.iter().any(|(name, _)| *name == cell))
    };
    let is_row = |line: &&str| {
        cells(line).is_some() || (has_label(line) && line.split_whitespace().count() < 6)
    };
    2 * lines.clone().filter(is_row).count() > lines.count()
}

pub(super) fn ends_sentence(line: &str) -> bool {
    cells(line).is_some_and(|(_, mark)| mark.is_some_and(is_stop))
}

pub(super) fn rows(
    text: &str,
    lines_before: usize,
    marks: &MarkSet,
    drops: &mut DropCounts,
) -> Result<Vec<LabelledWord>> {
    let (mut rows, _) = rows_and_lines(text, lines_before, marks, drops)?;
    close(&mut rows, marks);
    Ok(rows)
}

/// Returns the rows with just the marks that the file has, and the line of each.
pub(crate) fn rows_and_lines(
    text: &str,
    lines_before: usize,
    marks: &MarkSet,
    drops: &mut DropCounts,
) -> Result<(Vec<LabelledWord>, Vec<u32>)> {
    let (mut rows, mut numbers, mut title_lines) = (Vec::<LabelledWord>::new(), Vec::new(), 0);
    let lines = text.split('\n').zip(lines_before + 1..);
    let lines = lines.flat_map(|(line, number)| line.split('\r').map(move |line| (line, number)));
    let label_column = label_column(text);
    for (line, number) in lines.filter(|(line, _)| !is_blank(line)) {
        let Some((spelling, symbol)) =
            cells(&in_order(line, label_column)).map(|(word, mark)| (word.to_owned(), mark))
        else {
            if rows.is_empty() && lines_before == 0 && title_lines < TITLE_LINES {
                title_lines += 1;
                continue;
            }
            refuse!(Setting::Format.to("text") =>
                "line {number}: {} is not a word, a tab and O, COMMA, PERIOD or QUESTION; mend \
                 that line, or have the file read as plain text",
                quote(line)
            );
        };
        let before = rows.len();
        let words =
            spelling.split_whitespace().map(|spelling| (normalise(spelling), spelling.into()));
        rows.extend(
            words.filter(|(word, _)| !word.is_empty()).map(|(word, spelling)| LabelledWord {
                word,
                spelling,
                ..LabelledWord::default()
            }),
        );
        numbers.resize(rows.len(), number as u32);
        drops.add(DropReason::Debris, u64::from(rows.len() == before));
        let mark = symbol.map_or(Label::NONE, |own| marks.nearest(own));
        let ends_sentence = marks.ends_sentence(mark) && symbol != Some(';');
        if let Some(last) = rows.last_mut().filter(|last| last.mark == Label::NONE) {
            (last.mark, last.written_mark, last.ends_sentence) = (mark, symbol, ends_sentence);
        }
    }
    drops.add(DropReason::Title, title_lines);
    Ok((rows, numbers))
}

/// Guesses from the first lines which tab-separated column holds the labels. The default is the
/// second.
fn label_column(text: &str) -> usize {
    let lines = text.split(is_line_break).take(50);
    let count = |&column: &usize| {
        let cells = lines.clone().filter_map(|line| line.split('\t').nth(column));
        cells.filter(|cell| mark_of(cell.trim()).is_some()).count()
    };
    [3, 2, 0, 1].into_iter().max_by_key(count).unwrap_or(1)
}

/// Rewrites a line as a word followed by its label, and drops any other column.
fn in_order(line: &str, label_column: usize) -> String {
    let cell = |column| line.split('\t').nth(column);
    match (cell(label_column.checked_sub(1).unwrap_or(1)), cell(label_column)) {
        (Some(word), Some(label)) => format!("{word}\t{}", label.trim_start_matches('\u{feff}')),
        _ => line.into(),
    }
}

/// Returns the mark that `label` stands for, or `None` if it is not a known label.
fn mark_of(label: &str) -> Option<Option<char>> {
    LABELS.iter().find(|(name, _)| name.eq_ignore_ascii_case(label)).map(|(_, mark)| *mark)
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || SEPARATORS.contains(&c) || "\"`\u{feff}".contains(c))
}

/// A row's word, which may be empty, and its mark.
fn cells(line: &str) -> Option<(&str, Option<char>)> {
    fn bare(cell: &str) -> &str {
        let cell = cell.trim();
        cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
    }
    let row = line.trim_start_matches('\u{feff}').trim_end().trim_end_matches(SEPARATORS);
    let at = row.rfind(SEPARATORS)?;
    let (word, label) = (&row[..at], bare(&row[at + 1..]));
    // A space may follow the separator.
    let word = if row[at..].starts_with(' ') {
        word.trim_end().strip_suffix([',', ';', '|']).unwrap_or(word)
    } else {
        word
    };
    let mark = mark_of(label)?;
    // A cell may hold several words only if the columns are separated by tabs.
    let is_divided = |c: char| c == '\t' || (c.is_whitespace() && !row[at..].starts_with('\t'));
    Some((bare(word), mark)).filter(|(word, _)| !word.contains(is_divided))
}
