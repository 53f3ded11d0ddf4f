//! The IWSLT punctuation files: a word and the name of the mark after it on each line.

use virgule_core::{error::Result, message::Setting, refuse};
use virgule_text::{Label, is_line_break, is_stop};
use virgule_transcript::range_in;

use super::{drops::DropReason, labelling::Reader, offsets::LineStarts, row::Row};
use crate::document::quote;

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
pub(super) fn is_start(start: &str) -> bool {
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

pub(crate) fn ends_sentence(line: &str) -> bool {
    cells(line).is_some_and(|(_, mark)| mark.is_some_and(is_stop))
}

impl Reader<'_> {
    /// Returns the rows with just the marks that the file has.
    pub(super) fn iwslt(&mut self, text: &str, lines_before: usize) -> Result<Vec<Row>> {
        let mut rows: Vec<Row> = Vec::new();
        let mut title_lines = 0;
        let label_column = label_column(text);
        for line in text.split(['\n', '\r']).filter(|line| !is_blank(line)) {
            let offset = range_in(text, line).start;
            let ordered = in_order(line, label_column);
            let Some((spellings, symbol)) = cells(&ordered) else {
                if rows.is_empty() && lines_before == 0 && title_lines < TITLE_LINES {
                    title_lines += 1;
                    continue;
                }
                refuse!(Setting::Format.to("text") =>
                    "line {}: {} is not a word, a tab and O, COMMA, PERIOD or QUESTION; mend \
                     that line, or have the file read as plain text",
                    lines_before + LineStarts::new(text).line(offset) as usize,
                    quote(line)
                );
            };
            let before = rows.len();
            for spelling in spellings.split_whitespace() {
                let word = self.language.normalise(spelling);
                if !word.is_empty() {
                    rows.push(Row { word, spelling: spelling.into(), offset, ..Row::default() });
                }
            }
            self.drops.add(DropReason::Debris, u64::from(rows.len() == before));
            if let Some(last) = rows.last_mut().filter(|last| last.mark == Label::NONE) {
                last.mark = symbol.map_or(Label::NONE, |symbol| self.marks.nearest(symbol));
                last.written_mark = symbol;
                last.ends_sentence = self.marks.ends_sentence(last.mark) && symbol != Some(';');
            }
        }
        self.drops.add(DropReason::Title, title_lines);
        Ok(rows)
    }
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
    let word = &row[..at];
    // A space may follow the separator.
    let word = if row[at..].starts_with(' ') {
        word.trim_end().strip_suffix([',', ';', '|']).unwrap_or(word)
    } else {
        word
    };
    let mark = mark_of(bare(&row[at + 1..]))?;
    // A cell may hold several words only if the columns are separated by tabs.
    let is_divided = |c: char| c == '\t' || (c.is_whitespace() && !row[at..].starts_with('\t'));
    Some((bare(word), mark)).filter(|(word, _)| !word.contains(is_divided))
}
