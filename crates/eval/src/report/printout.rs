//! What a command prints: paragraphs and tables, in any of the formats.

use virgule_core::error::Result;

use super::table::Table;
use crate::metrics::Resampling;

/// The width to which paragraphs are wrapped.
const COLUMNS: usize = 100;

/// The paragraphs and tables that a command prints.
#[derive(Default)]
pub struct Printout {
    parts: Vec<PrintoutPart>,
    /// Everything in one table, for CSV.
    pub(super) data: Table,
}

enum PrintoutPart {
    Paragraph(String),
    Table(Table),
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

    pub fn show(&mut self, table: Table) {
        self.parts.push(PrintoutPart::Table(table));
    }

    pub fn csv(&self) -> Result<String> {
        self.data.csv()
    }

    pub fn render(&self, style: Markup) -> String {
        let render = |part: &PrintoutPart| match part {
            PrintoutPart::Paragraph(text) => wrap(&style.escape(text)),
            PrintoutPart::Table(table) => style.table(table),
        };
        self.parts.iter().map(render).collect::<Vec<_>>().join("\n")
    }
}

impl Markup {
    fn table(self, table: &Table) -> String {
        let is_text = table.is_text();
        let mut rows = table.cells();
        rows.iter_mut().flatten().for_each(|cell| *cell = self.escape(cell));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let widths: Vec<_> = (0..is_text.len()).map(|column| width(column).unwrap_or(0)).collect();
        let line = |row: &Vec<String>| {
            let pad = |(cell, (&width, &is_text))| {
                if is_text { format!("{cell:width$}") } else { format!("{cell:>width$}") }
            };
            let cells: Vec<_> = row.iter().zip(widths.iter().zip(&is_text)).map(pad).collect();
            match self {
                Self::Text => format!("{}\n", cells.join("  ").trim_end()),
                Self::Markdown => format!("| {} |\n", cells.join(" | ")),
                Self::Latex => format!("{} \\\\\n", cells.join(" & ")),
            }
        };
        let (header, body) = (line(&rows[0]), rows[1..].iter().map(line).collect::<String>());
        let align = |left, right| {
            is_text.iter().map(|&text| if text { left } else { right }).collect::<String>()
        };
        match self {
            Self::Text => header + &body,
            Self::Markdown => format!("{header}{}|\n{body}", align("|:--", "|--:")),
            Self::Latex => format!(
                "\\begin{{tabular}}{{{}}}\n\\hline\n{header}\\hline\n{body}\\hline\n\\end{{tabular}}\n",
                align("l", "r")
            ),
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
                (Self::Latex, '&' | '%' | '$' | '#' | '_' | '{' | '}') => escaped.extend(['\\', c]),
                // After the end of a row, these would be read as part of `\\`.
                (Self::Latex, '[' | '*') if at == 0 => escaped.extend(['{', c, '}']),
                (Self::Latex, '\\') => escaped += "\\textbackslash{}",
                (Self::Latex, '~') => escaped += "\\textasciitilde{}",
                (Self::Latex, '^') => escaped += "\\textasciicircum{}",
                (Self::Latex, '<') => escaped += "\\textless{}",
                (Self::Latex, '>') => escaped += "\\textgreater{}",
                (Self::Latex, '|') => escaped += "\\textbar{}",
                (Self::Latex, '"') => escaped += "\\texttt{\"}",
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

/// A sentence on where the intervals come from.
pub(super) fn about_intervals(resampling: &Resampling) -> String {
    let Resampling { unit, units, resamples, .. } = resampling;
    let warning = if resampling.is_trusted() {
        ""
    } else {
        " That is too few to trust them, or to show that a difference is real."
    };
    format!("Brackets hold 95% intervals, from {resamples} resamples of {units} {unit}.{warning}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::ColumnKind;

    fn printout() -> Printout {
        let names = ["=1+1", "-x", "-", "a|b_c", "[x](y) <i>", "\\input{a} 5%", "\u{1b}[2J,\"\n"];
        let table = || {
            let numbers = (0..7).map(|n| -f64::from(n));
            Table::default().text("@name", names.iter()).numbers("n", ColumnKind::Ratio, numbers)
        };
        Printout { parts: vec![PrintoutPart::Table(table())], data: table() }
    }

    #[test]
    fn text_stays_text_in_every_format() {
        let csv = printout().csv().unwrap();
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
