//! What a command prints: paragraphs and tables, in any of the formats.

use indicatif::HumanCount;
use virgule_core::error::{Error, Result};
use virgule_eval::metrics::{FlaggedMember, Resampling};
use virgule_table::{FrameWriter, TableFormat, is_formula};

use super::{latex, table::Table};

/// The width to which paragraphs are wrapped.
const COLUMNS: usize = 100;

/// The paragraphs and tables that a command prints.
#[derive(Default)]
pub struct Printout {
    parts: Vec<PrintoutPart>,
    /// Everything in one table, for CSV and Parquet.
    pub(super) data: Table,
}

enum PrintoutPart {
    Paragraph(String),
    /// A table, and the caption that it has in LaTeX.
    Table(Table, String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Text,
    Markdown,
    Latex,
}

impl Printout {
    pub(super) fn add_paragraph(&mut self, paragraph: impl Into<String>) {
        self.parts.push(PrintoutPart::Paragraph(paragraph.into()));
    }

    /// Adds a table, whose caption is the paragraph just before it.
    pub fn show(&mut self, table: Table) {
        let caption = match self.parts.last() {
            Some(PrintoutPart::Paragraph(text)) => text.clone(),
            _ => String::new(),
        };
        let caption = caption.strip_suffix(':').map_or(caption.clone(), |text| format!("{text}."));
        self.show_as(caption, table);
    }

    /// Adds a table with a caption of its own. A float stands alone in a paper, so its caption must
    /// repeat what the paragraphs say of it.
    pub(super) fn show_as(&mut self, caption: impl Into<String>, table: Table) {
        self.parts.push(PrintoutPart::Table(table, caption.into()));
    }

    /// The data as a file, with numbers at full precision.
    pub fn file(&self, format: TableFormat) -> Result<Vec<u8>> {
        let frame = &self.data.frame;
        let mut bytes = Vec::new();
        let mut writer = FrameWriter::new(&mut bytes, format, frame.schema(), is_formula)
            .map_err(Error::other)?;
        writer.write(frame.clone()).and_then(|()| writer.finish()).map_err(Error::other)?;
        Ok(bytes)
    }

    pub fn render(&self, style: Markup) -> String {
        let render = |part: &PrintoutPart| match (part, style) {
            (PrintoutPart::Paragraph(text), Markup::Latex) => {
                wrap(&style.escape(text)).lines().map(|line| format!("% {line}\n")).collect()
            }
            (PrintoutPart::Paragraph(text), _) => wrap(&style.escape(text)),
            (PrintoutPart::Table(table, caption), Markup::Latex) => latex::table(table, caption),
            (PrintoutPart::Table(table, _), _) => style.table(table),
        };
        let needs = (style == Markup::Latex).then(|| "% \\usepackage{booktabs,graphicx}\n".into());
        needs.into_iter().chain(self.parts.iter().map(render)).collect::<Vec<_>>().join("\n")
    }
}

impl Markup {
    fn table(self, table: &Table) -> String {
        let is_text = table.is_text();
        let mut rows = table.cells();
        for cell in rows.iter_mut().flatten() {
            *cell = self.escape(cell);
        }
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths: Vec<_> = (0..is_text.len()).map(|column| width(column).unwrap_or(0)).collect();
        let line = |row: &Vec<String>| {
            let pad = |(cell, (&width, &is_text))| {
                if is_text { format!("{cell:width$}") } else { format!("{cell:>width$}") }
            };
            let cells: Vec<_> = row.iter().zip(widths.iter().zip(&is_text)).map(pad).collect();
            match self {
                Self::Markdown => format!("| {} |\n", cells.join(" | ")),
                _ => format!("{}\n", cells.join("  ").trim_end()),
            }
        };
        let header = line(&rows[0]);
        let body = rows[1..].iter().map(line).collect::<String>();
        let align = is_text.iter().map(|&text| if text { "|:--" } else { "|--:" });
        match self {
            Self::Markdown => format!("{header}{}|\n{body}", align.collect::<String>()),
            _ => header + &body,
        }
    }

    /// Keeps a user's text from being read as markup, or as a terminal's control codes.
    fn escape(self, text: &str) -> String {
        let mut escaped = String::new();
        for (at, c) in text.char_indices() {
            match (self, c) {
                _ if c.is_control() => escaped.push(char::REPLACEMENT_CHARACTER),
                (
                    Self::Markdown,
                    '\\' | '`' | '*' | '_' | '<' | '>' | '|' | '&' | '#' | '~' | '$',
                ) => {
                    escaped.extend(['\\', c]);
                }
                // Brackets hold intervals. They make a link only with a parenthesis straight after.
                (Self::Markdown, '(' | ':') if text[..at].ends_with(']') => {
                    escaped.extend(['\\', c])
                }
                _ => escaped.push(c),
            }
        }
        escaped
    }
}

fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < COLUMNS => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n") + "\n"
}

/// Says where the intervals come from, and what the figures are if they are means over `seeds`.
pub(super) fn about_intervals(resampling: &Resampling, seeds: usize) -> String {
    let Resampling { unit, units, resamples, .. } = resampling;
    let (means, also) = match seeds {
        1 => Default::default(),
        _ => (format!("{} ", about_means(seeds)), "the seeds and "),
    };
    if !resampling.is_trusted() {
        return format!(
            "{means}The text has {units} unit(s) to resample ({unit}), too few for intervals or to \
             show that a difference is real."
        );
    }
    format!(
        "{means}Brackets hold 95% intervals, from {resamples} resamples of {also}{units} {unit}."
    )
}

/// Names each flagged member and its problem. It is empty if there is none.
pub(super) fn about_flags(flagged: &[FlaggedMember]) -> String {
    let mut parts: Vec<_> = flagged.iter().map(|flag| format!("{flag}.")).collect();
    if !parts.is_empty() {
        parts.push(
            "Conclude nothing from a vote with a flagged member; train it again, or drop it."
                .into(),
        );
    }
    parts.join(" ")
}

/// A set's name, which says so if the set is unseen.
pub(super) fn set_title(name: &str, unseen: bool) -> String {
    if unseen { format!("{name} (unseen)") } else { name.into() }
}

/// A set's name, if it has one, and its number of words.
pub(super) fn size(set: &str, words: u64) -> String {
    let words = HumanCount(words);
    if set == "." { format!("{words} words") } else { format!("{set}, {words} words") }
}

pub(super) fn yes_or_no(is_so: bool) -> &'static str {
    if is_so { "yes" } else { "no" }
}

pub(super) fn about_means(seeds: usize) -> String {
    format!("Figures are means over {seeds} seeds, ± the standard deviation between them.")
}

/// Joins sentences, of which some may be empty, into a paragraph.
pub(super) fn sentences<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printout() -> Printout {
        let names = ["=1+1", "-x", "-", "a|b_c", "[x](y) <i>", "\\input{a} 5%", "\u{1b}[2J,\"\n"];
        let table = || {
            let numbers = (0..7).map(|n| Some(-f64::from(n)));
            Table::default().text("@name", names.iter()).ratios("n", numbers)
        };
        Printout { parts: vec![PrintoutPart::Table(table(), String::new())], data: table() }
    }

    #[test]
    fn two_columns_may_have_one_title() {
        let mean = |value| [Some(virgule_eval::metrics::Mean { value, sd: Some(value / 10.) })];
        let table =
            Table::default().means("F1", mean(0.5).into_iter()).means("F1", mean(0.7).into_iter());
        assert_eq!(table.cells()[1], ["0.500 ± 0.050", "0.700 ± 0.070"]);
    }

    #[test]
    fn text_stays_text_in_every_format() {
        let csv = String::from_utf8(printout().file(TableFormat::Csv).unwrap()).unwrap();
        assert!(csv.starts_with("'@name,n\n'=1+1,-0.0\n'-x,-1.0\n-,-2.0\n"), "{csv}");
        assert!(csv.ends_with("\"\u{1b}[2J,\"\"\n\",-6.0\n"), "{csv}");
        let markdown = printout().render(Markup::Markdown);
        assert!(markdown.contains(r"a\|b\_c") && markdown.contains(r"[x]\(y) \<i\>"), "{markdown}");
        let latex = printout().render(Markup::Latex);
        assert!(
            latex.contains(r"\textbackslash{}input\{a\} 5\%") && latex.contains("{[}x]"),
            "{latex}"
        );
        let text = printout().render(Markup::Text);
        assert!(!text.contains('\u{1b}') && text.lines().count() == 8, "{text}");
        assert!(text.lines().all(|line| line.chars().count() == 20), "{text}");
    }
}
